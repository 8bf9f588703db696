"""A count whose divisor is right, and that is made from another extent than the one meant."""

from __future__ import annotations

from shaderlint.coverage.axes import Axis, Meant
from shaderlint.coverage.naming import may_be_capacity, variable_name
from shaderlint.coverage.outcome import Outcome
from shaderlint.coverage.trials import is_run_time
from shaderlint.coverage.widening import is_widened
from shaderlint.symbolic.division import Reading, leaves, readings, rounds_up
from shaderlint.symbolic.rewrite import subterms, uncast
from shaderlint.symbolic.terms import GROUP, UNTRACED, Term

_SIDE_OF_A_TILE = 8
"""Fewer threads along y may well be all the channels that there are."""


def other_extent(axis: Axis) -> Outcome | None:
    reading = axis.matched
    wanted = axis.evidence[0] or ([] if axis.used.guards else axis.evidence[2])
    if reading is None or not wanted or not fills_from_corner(axis):
        return None
    found = [_short_of(axis, reading, meant) for meant in wanted]
    # Of several limits, the nearest holds.
    return found[0] if all(found) else None


def unrelated_limit(axis: Axis) -> Meant | None:
    """A guard's limit that the host supplies, and that the groups may stop short of."""
    known = [m for m in axis.evidence[0] if m.end.value or is_run_time(m.end)]
    supplied = [m for m in known if m.guard and axis.bind(m.guard.limit) is not m.guard.limit]
    if not supplied or len(supplied) < len(axis.evidence[0]):
        return None
    trials = ((Axis(axis.run, axis.number, axis.way, m.end), m) for m in supplied)
    is_short = all(_first_short(trial, meant) is not None for trial, meant in trials)
    return supplied[0] if is_short else None


def fills_from_corner(axis: Axis) -> bool:
    """Not where the kernel is given an offset or a region."""
    used = axis.used
    for write in used.writes:
        guards = {id(guard.origin) for guard in used.guards_of(write)}
        tests = (c.term for c in write.conditions if c.term.ids & GROUP[axis.number])
        if not guards and any(not any(t.op == "opaque" for t in leaves(test)) for test in tests):
            return False
    placed = [each for each in used.coordinates if each.writes]
    starts = [
        used.start(each.whole if each.access.resource.kind == "image" else each.position)
        for each in placed
    ]
    starts += [used.start(guard.position) for guard in used.write_guards]
    is_traced = not any(index.ids & UNTRACED for write in used.writes for index in write.indices)
    return is_traced and all(start.value == 0 for start in starts) and not is_widened(axis, 2)


def _first_short(trial: Axis, meant: Meant) -> int | None:
    spare = trial.spare(meant) or {}
    cases = trial.witnesses(trial.image_axis)
    return trial.first_possible(c for c in cases if spare.get(c, 0) < 0 < trial.groups[c])


def _short_of(axis: Axis, reading: Reading, meant: Meant) -> Outcome | None:
    if not axis.same(reading.divisor, meant.rate) or not _differs(axis, reading, meant):
        return None
    return shortfall(axis, reading, meant)


def shortfall(axis: Axis, reading: Reading | None, meant: Meant) -> Outcome | None:
    trial = Axis(axis.run, axis.number, axis.way, meant.end)
    if (case := _first_short(trial, meant)) is None:
        return None
    rate = trial.value(meant.rate) or 0
    return Outcome(
        "other-extent",
        trial,
        axis.number,
        "",
        meant.end,
        case,
        rate,
        rate,
        meant.origin,
        reading,
        meant,
    )


def _differs(axis: Axis, reading: Reading, meant: Meant) -> bool:
    """Evidence that the two extents are not equal by construction."""
    ours, theirs = reading.extent, meant.end
    is_known = all(each.value is not None or is_run_time(each) for each in (ours, theirs))
    if not is_known or not axis.way.is_certain or axis.stands_in:
        return False
    if leaves(ours).keys() & leaves(theirs).keys():
        # One halving rounds down and the other up.
        is_halved = all(any(r.divides for r in readings(each)) for each in (ours, theirs))
        factors = map(uncast, uncast(theirs).args) if uncast(theirs).op == "*" else ()
        is_a_side = uncast(ours) in factors and not any(other.pace for other in axis.beside())
        if axis.tie(meant):
            return is_halved and (meant.image != "" or axis.reached is not None)
        return is_a_side and meant.guard is not None
    if _is_side_of_square(ours, theirs) and not any(other.pace for other in axis.beside()):
        return True
    if meant.guard and _are_independent(axis, reading, meant):
        return True
    if meant.image and theirs.value is not None:
        return ours.value is not None or all(leaf.role == "length" for leaf in leaves(ours))
    # A size that was only asked of a texture says nothing of how that was made.
    is_asked = uncast(theirs).role == "length"
    for other in axis.beside():
        if other.reached and uncast(other.reached.end) == uncast(ours) and other.division:
            # One variable for both sides says that the texture is square.
            is_shared = other.division.step.origin == reading.step.origin or _is_a_copy(ours)
            return not (is_asked and is_shared) and (ours.value is None or theirs.value is not None)
    if is_asked:
        return False
    return bool(meant.image) and any(
        each.image and uncast(each.end) == uncast(ours) and _is_resampled(axis, each)
        for each in axis.evidence[3]
    )


def _is_side_of_square(side: Term, area: Term) -> bool:
    """Of named constants, whose values alone would not tell an area from a capacity."""
    products = (part.args for part in subterms(area) if part.op == "*")
    return side.op == "named" and any(left == right == side for left, right in products)


def _are_independent(axis: Axis, reading: Reading, meant: Meant) -> bool:
    """Two numbers that a caller or an editor sets apart; an object's members may well agree."""
    ours, theirs = uncast(reading.extent), uncast(meant.end)
    is_plain = all(
        each.role == "input" and each.data.label.isidentifier() for each in (ours, theirs)
    )
    return is_plain and rounds_up(axis.count, reading) and not may_be_capacity(ours)


def _is_a_copy(extent: Term) -> bool:
    names = (part.data for part in subterms(extent) if part.op == "named")
    return len({name.rpartition(".")[2] for name in (*names, variable_name(extent))}) > 1


def one_group(axis: Axis) -> Outcome | None:
    """A grid that was left flat, for a kernel that takes this side as it does the first."""
    wanted = axis.evidence[0] or ([] if axis.used.guards else axis.evidence[2])
    first = next((other for other in axis.beside() if other.reached and other.division), None)
    if axis.count.value != 1 or len(wanted) != 1 or not first or not first.reached:
        return None
    meant = wanted[0]
    is_alike = axis.number == 1 and axis.threads >= _SIDE_OF_A_TILE
    if not (is_alike or uncast(meant.end) == uncast(first.reached.end)) or axis.threads <= 1:
        return None
    if not is_run_time(meant.end) or not fills_from_corner(axis):
        return None
    return shortfall(axis, None, meant)


def _is_resampled(axis: Axis, source: Meant) -> bool:
    """A source that is read at the very place that is written has the target's size."""
    return not axis.same(source.rate, axis.size)
