"""A count that rounds down. Only here does it matter what is known of the divided value."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from shaderlint.coverage.axes import Axis
from shaderlint.coverage.naming import is_a_product
from shaderlint.coverage.outcome import Outcome
from shaderlint.coverage.trials import EXACT_IN_FLOAT, Trial, is_run_time
from shaderlint.coverage.ways import ways
from shaderlint.facts import Dispatch
from shaderlint.symbolic.arithmetic import INTEGERS
from shaderlint.symbolic.division import Reading, leaves, readings, rounds_up
from shaderlint.symbolic.render import name_of, render
from shaderlint.symbolic.rewrite import bare, subterms, uncast, unknowns
from shaderlint.symbolic.sampling import evaluate
from shaderlint.symbolic.terms import Origin, Term

_SMALLEST_LIKELY_GROUP = 8
_LONGEST_RECORD = 4


def tail(axis: Axis, is_suited: bool = False) -> Outcome | None:
    """None where no element is left over. `is_suited` takes the divisor to be right."""
    reading = axis.division
    if reading is None or not (is_suited or _needs_whole_groups(axis, reading)):
        return None
    # A constant end that today's count reaches says nothing about `ceil(n / 8)` on integers.
    is_latent = axis.count.value is not None and ceils_an_integer(axis.count, reading)
    if not is_latent and axis.reached and axis.reached.guard and axis.reaches(axis.reached):
        return None
    found = _shortfall(axis, axis.number, axis.image_axis)
    if found is None or _counts_diagonals(axis, reading):
        return None
    if _is_handled(axis, reading):
        reason = "other code may rule out the remainder, or take it"
        return found._replace(kind="undecided", reason=reason, rests_on_branch=False)
    if _is_stale(axis, reading):
        reason = "only the count's first value rounds down"
        return found._replace(kind="undecided", reason=reason, rests_on_branch=False)
    if found.kind == "undecided" and found.origin and not axis.stands_in:
        limit = next((tie.meant for tie in axis.ties if tie.meant.guard), None)
        if _is_treated_as_ragged(axis, reading):
            return found._replace(kind="tail")
        return found._replace(kind="doubt", meant=limit) if axis.used.guards else found
    return found


def unlinked_tails(dispatch: Dispatch) -> Iterator[Outcome]:
    """With no kernel to go by, only a plain division by a likely group size is one."""
    for number, count in enumerate(dispatch.counts):
        for way in ways([count]) if bare(count).op != "const" else ():
            trial = Trial(dispatch, way)
            reading = trial.division
            if reading is None or reading is not trial.readings[0] or reading.step.op == ">>":
                continue
            by = reading.divisor.value or 0
            is_likely = (
                by >= _SMALLEST_LIKELY_GROUP and by % 4 == 0 and reading.extent.value is None
            )
            if is_likely or ceils_an_integer(count, reading):
                found = _shortfall(trial, number, None)
                is_excused = trial.has_unread_check or _counts_diagonals(trial, reading)
                if found and found.is_fault and not is_excused:
                    yield found
                    break


def where_lost(term: Term) -> Origin | None:
    """The last place where a value that was lost had a name."""
    holders = [part for part in subterms(term) if part.origin and uncast(part).role == "lost"]
    lost = any(part.role == "lost" for part in subterms(term))
    return holders[-1].origin if holders else term.origin if lost else None


def rounds_erratically(trial: Trial, reading: Reading) -> bool:
    """It adds a group for some sizes, and so was meant to round up, whatever the size is."""
    extents, divisors = trial.values(reading.extent), trial.values(reading.divisor)
    return (
        trial.way.is_feasible
        and not reading.padding
        and any(
            1 < (extents[case] or 0) / (divisors[case] or 1) < trial.groups[case]
            for case in trial.sensible
        )
    )


def rounded_up_in(counts: Iterable[Term]) -> Iterator[tuple[str, ...]]:
    """The values that some counts round up, each as `spelling` gives it."""
    for count in counts:
        for way in ways([count]):
            for reading in readings(way.terms[0])[:1]:
                if reading.divides and rounds_up(way.terms[0], reading):
                    yield spelling(reading.extent)


def spelling(extent: Term) -> tuple[str, ...]:
    """A lost value's name; then what tells it from others in its file, with why it was lost."""
    return name_of(extent), name_of(uncast(extent)), *(u.data.label for u in unknowns(extent))


def ceils_an_integer(count: Term, reading: Reading) -> bool:
    if reading.step.kind not in INTEGERS or reading.padding > 0:
        return False
    return any(p.op == "ceil" and uncast(p.args[0]) == reading.step for p in subterms(count))


def _needs_whole_groups(axis: Axis, reading: Reading) -> bool:
    if axis.threads > 1:
        if is_a_product(reading.extent) and not _is_for_threads(axis, reading.divisor):
            return False  # `numel() / 16` is the number of a tensor's matrices.
        return bool(axis.reached or (axis.matched and not _takes_one_record(axis, axis.matched)))
    # One output for each group is a smaller copy, whose extent is the quotient itself.
    writes = [each for each in axis.used.coordinates if each.writes]
    return bool(axis.matched) and {axis.amount(c.index_rate or c.rate) for c in writes} != {1}


def _is_for_threads(axis: Axis, divisor: Term) -> bool:
    is_whole = (axis.value(divisor) or 0) % axis.threads == 0
    return is_whole and leaves(divisor).keys() <= leaves(axis.size).keys()


def _takes_one_record(axis: Axis, reading: Reading) -> bool:
    """A whole group reads one pair or triple of a flat list, of which no part can be left."""
    if (axis.value(reading.divisor) or 0) > _LONGEST_RECORD:
        return False
    rates = ((each, axis.bind(each.index_rate or each.rate)) for each in axis.used.coordinates)
    alike = [each for each, rate in rates if axis.same(reading.divisor, rate)]
    return bool(alike) and not any(each.per_thread or each.writes for each in alike)


def _is_handled(axis: Axis, reading: Reading) -> bool:
    """The host branches on what is left over, tells the kernel, or cuts the data to fit."""
    extent, run = bare(reading.extent), axis.run
    cut = {uncast(reading.step), uncast(reading.divisor)}
    lengths = (length for each in run.lengths.values() for length in each)
    return axis.has_unread_check or any(
        (part.op == "%" and bare(part.args[0]) == extent)
        or (part.op == "*" and set(map(uncast, part.args)) == cut)
        for part in subterms(*map(axis.way.follow, (*run.arguments.values(), *lengths)))
    )


def _is_stale(axis: Axis, reading: Reading) -> bool:
    """A variable's first value may be worked out before its extent ever changes."""
    if axis.way.is_certain:
        return False
    others = (Trial(axis.dispatch, way) for way in ways([axis.run.counts[axis.number]]))
    return any(
        other.division
        and bare(other.division.extent) == bare(reading.extent)
        and rounds_up(other.count, other.division)
        for other in others
    )


def _is_treated_as_ragged(axis: Axis, reading: Reading) -> bool:
    """The same call rounds up this very value, or the other side of a guarded grid or an image."""
    for other in axis.beside():
        theirs = other.matched
        if theirs and theirs.extent.value is None and rounds_up(other.count, theirs):
            if uncast(theirs.extent) == uncast(reading.extent):
                return True
            if axis.used.guards and other.used.guards:
                return True
            if {axis.image_axis, other.image_axis} == {0, 1}:
                return True
    return False


def _shortfall(trial: Trial, axis: int, image_axis: int | None) -> Outcome | None:
    reading = trial.division
    if reading is None or (by := trial.value(reading.divisor) or 0) <= 1:
        return None
    extents, divisors = trial.values(reading.extent), trial.values(reading.divisor)
    left = {
        case: (extents[case] or 0) - trial.groups[case] * (divisors[case] or 0)
        for case in trial.sensible
        if (extents[case] or 0) <= EXACT_IN_FLOAT or reading.step.kind != "float"
    }
    short = [case for case, rest in left.items() if rest >= 1]
    is_futile = ceils_an_integer(trial.count, reading) and _drops_remainder(trial, reading)
    if not (short or is_futile):
        return None
    # A witness with no group at all is true, but the next one shows the fault better.
    ranked = sorted(trial.witnesses(image_axis), key=lambda case: trial.groups[case] == 0)
    case = trial.first_possible(case for case in ranked if case in short)
    if case is None and not is_futile:
        return None
    found = Outcome("tail", trial, axis, "", reading.extent, case, by, by, None, reading)
    most = min(reading.padding, 0)
    if not trial.follows(reading) or any(left[c] + most >= (divisors[c] or 0) for c in short):
        return found._replace(kind="undecided", reason="the count is capped")
    # Padding that is wrong is wrong whatever it pads.
    is_misjudged = reading.padding and reading.padding < by - 1 and reading.extent.value is None
    is_free = _may_be_any_size(trial, reading)
    # The wrong remainder test does harm, whatever is known of the size, where no group runs.
    is_botched = rounds_erratically(trial, reading) and trial.at_extent(1).groups[0] == 0
    if is_misjudged or is_botched or (is_free and trial.way.is_feasible):
        return found
    if is_futile:
        # The `ceil` does nothing whatever it is given, but no size is known to leave a remainder.
        return found._replace(case=None)
    found = found._replace(rests_on_branch=is_free and reading.extent.value is None)
    name = name_of(reading.extent)
    reason = f"{name} may be no multiple of {render(reading.divisor)}"
    found = found._replace(advice="assert that it is one before the dispatch, or round up")
    return found._replace(kind="undecided", reason=reason, origin=where_lost(reading.extent))


def _counts_diagonals(trial: Trial, reading: Reading) -> bool:
    """`(w + h + 62) / 64` rounds up `w + h - 1`, which is also a full convolution's length."""
    extent = bare(reading.extent)
    is_sum = extent.op == "+" and all(part.value is None for part in extent.args)
    is_guarded = isinstance(trial, Axis) and any(tie.meant.guard for tie in trial.ties)
    return is_sum and reading.padding == (trial.value(reading.divisor) or 0) - 2 and not is_guarded


def _may_be_any_size(trial: Trial, reading: Reading) -> bool:
    extent = reading.extent
    if extent.value is not None:
        # Beside other values, a tiny one is a member's placeholder.
        return trial.way.is_certain or extent.value > (trial.value(reading.divisor) or 0)
    if uncast(reading.divisor).role == "length":
        return False  # Data's total and the length of its rows do not vary apart.
    # Padding with a division of unknown type would be taken for a float's, which pads nothing.
    vague = any(part.op == "/" and part.kind == "unknown" for part in subterms(extent))
    # Of three factors, one is nearly always held to a multiple somewhere out of sight.
    return not (trial.stands_in or trial.is_volume or vague) and is_run_time(extent)


def _drops_remainder(trial: Trial, reading: Reading) -> bool:
    """Whether the count falls short for one element over a multiple, whatever today's extent is."""
    by = trial.value(reading.divisor) or 0
    groups = evaluate(trial.count, {**trial.at(trial.largest), reading.step: 3})
    return isinstance(groups, int | float) and groups * by < 3 * by + 1
