"""The one comparison: what the launched threads write, against what they are meant to.

What is meant comes from the best evidence that there is: a guard's limit, then a resource's
extent, then the value that the host divided.
"""

from __future__ import annotations

from typing import get_args

from shaderlint.coverage.axes import Axis, Tie, axes, close, comparable
from shaderlint.coverage.extents import one_group, other_extent, unrelated_limit
from shaderlint.coverage.gaps import holes, strided
from shaderlint.coverage.outcome import Kind, Outcome
from shaderlint.coverage.overruns import overrun
from shaderlint.coverage.remainders import tail, where_lost
from shaderlint.coverage.shortages import capped, just_short
from shaderlint.coverage.swaps import is_swapped
from shaderlint.coverage.undivided import fixed, undivided
from shaderlint.coverage.untied import SMALLEST_GROUP_DIVISOR, is_lopsided, untied
from shaderlint.coverage.widening import is_widened
from shaderlint.facts import Run, remembered
from shaderlint.symbolic.division import Reading, leaves
from shaderlint.symbolic.render import name_of
from shaderlint.symbolic.rewrite import uncast
from shaderlint.symbolic.terms import (
    ANY_LOCAL,
    AXES,
    GROUP,
    LOCAL,
    PER_THREAD,
    UNTRACED,
    Origin,
    Term,
)

_ORDER: tuple[Kind, ...] = get_args(Kind)
_FACTORS: tuple[Kind, ...] = ("threads", "skips", "holes", "stride", "surplus", "other-extent")
_SMALLEST_SCALE = 8
"""Of a copy at a lower resolution, as a divisor."""
_SOME_BRANCHES = "the count suits the kernel on only some of the host's branches"
_GUARD_IT = "have the kernel test its index against an extent that the host sets"


@remembered
def outcomes(run: Run) -> list[Outcome]:
    """One for each axis."""
    return [_over_ways([_compare(axis) for axis in ways]) for ways in axes(run)]


def faults(run: Run, *kinds: Kind) -> list[Outcome]:
    """The axes with these faults, unless another fault explains them: one cause, one finding."""
    if run.dispatch.indirect or run.dispatch.commas or any(n.integer == 0 for n in run.counts):
        return []
    found = sorted(outcomes(run), key=lambda outcome: _ORDER.index(outcome.kind))
    if found[0].kind not in kinds or is_swapped(run):
        return []
    return [outcome for outcome in found if outcome.kind in kinds]


def is_miscounted(run: Run) -> bool:
    return bool(faults(run, *_FACTORS))


def _over_ways(found: list[Outcome]) -> Outcome:
    factors = [each for each in found if each.kind in _FACTORS]
    rest = [each for each in found if each.kind not in _FACTORS]
    if factors and (_go_together(found) or not any(map(_suits, rest))):
        return min(factors, key=lambda each: each.extent.value is not None)
    if doubted := [each for each in found if each.rests_on_branch]:
        # Whichever way the host goes, the count rounds a free value down.
        if all(each.rests_on_branch or each.kind == "tail" for each in found):
            return doubted[0]._replace(kind="tail", origin=None)
    if factors:
        rest.append(factors[0]._replace(kind="undecided", reason=_SOME_BRANCHES, origin=None))
    return min(rest, key=lambda outcome: _ORDER.index(outcome.kind))


def _go_together(found: list[Outcome]) -> bool:
    """Whether one choice gives both size and count. Otherwise, branches may be paired unseen."""
    ways = [outcome.trial.way for outcome in found]
    tested = leaves(*(condition for way in ways for condition in way.conditions))
    return len(tested) == 1 and len({way.terms[1] for way in ways}) > 1


def _suits(outcome: Outcome) -> bool:
    axis = outcome.trial
    if not isinstance(axis, Axis) or axis.groups[axis.largest] <= 1:
        return False
    return bool(axis.reached or (axis.matched and not axis.ties))


def _undecided(axis: Axis, reason: str, advice: str = "", origin: Origin | None = None) -> Outcome:
    return Outcome("undecided", axis, axis.number, reason, origin=origin, advice=advice)


def _compare(axis: Axis) -> Outcome:
    if (idle := _unused(axis)) is not None:
        return idle
    if not axis.threads:
        return _undecided(axis, f"the group's size in {AXES[axis.number]} is not known")
    extent = axis.division.extent if axis.division else axis.count
    if extent.value == 0 or any(held.term.value == 0 for held in axis.dispatch.conditions):
        # A member's first value, before there is any data; or a dispatch that is never reached.
        return Outcome("covered", axis, axis.number)
    loop = strided(axis)
    if loop and loop.kind != "undecided":
        return loop
    found = _plain(axis)
    return loop if loop and found.kind != "covered" else found


def _plain(axis: Axis) -> Outcome:
    if axis.first_possible(axis.sensible) is None:
        if axis.sensible and (always := _plain(axis.unchecked())).kind == "covered":
            return always
        return _undecided(axis, "no size was found that the checks before it let through")
    if axis.reached:
        return _rounding(axis)
    if axis.ties:
        return _tied(axis, axis.ties[0]) or other_extent(axis) or _no_evidence(axis)
    if axis.matched and not is_lopsided(axis, axis.matched):
        return other_extent(axis) or _rounding(axis)
    if any(each.divides and _is_a_rate(axis, each.step.args[1]) for each in axis.readings[1:]):
        # `(w - 1) / 32 / 2 + 1` counts the groups of a smaller copy.
        return tail(axis, is_suited=True) or Outcome("covered", axis, axis.number)
    return undivided(axis) or untied(axis) or fixed(axis) or one_group(axis) or _no_evidence(axis)


def _is_a_rate(axis: Axis, divisor: Term) -> bool:
    outer = axis.division and axis.value(axis.division.divisor)
    # Of two divisors, the smaller is the scale.
    is_small = 1 < (outer or 0) <= min(_SMALLEST_SCALE, axis.threads)
    return is_small and axis.pace is not None and axis.same(divisor, axis.pace.rate)


def _unused(axis: Axis) -> Outcome | None:
    """An axis that places nothing."""
    behaviour, ids = axis.run.kernel.behaviour, GROUP[axis.number] | LOCAL[axis.number]
    if axis.count.integer != 1:
        return Outcome("covered", axis, axis.number) if _is_flat_in_depth(axis) else None
    if axis.threads == 1:
        ends = (meant.end.value for meant in axis.evidence[0])
        is_spanned = any(end is None or end > 1 for end in ends)
        return None if is_spanned and not axis.reached else Outcome("covered", axis, axis.number)
    # Beside an axis with many groups, this one only tells a group's threads apart.
    moves = axis.used.coordinates or axis.used.guards
    is_flat = any(other.count.integer != 1 for other in axis.beside())
    writes = [access for access in axis.used.accesses if access.mode != "read"]
    is_summary = writes and behaviour.complete and not any(i.ids for w in writes for i in w.indices)
    is_read = any(read.ids & ids for read in behaviour.id_reads)
    is_open = moves or (is_read and not is_flat and not is_summary)
    if is_open and not (behaviour.complete and axis.used.is_for_one_group):
        return None
    return Outcome("covered", axis, axis.number)


def _is_flat_in_depth(axis: Axis) -> bool:
    """A helper that divides every texture's depth also serves the kernels of 2D images."""
    behaviour = axis.run.kernel.behaviour
    writes = [access for access in axis.used.accesses if access.mode != "read"]
    return (
        (axis.number, axis.threads) == (2, 1)
        and behaviour.complete
        and axis.used.is_for_one_group
        and bool(writes)
        and all(each.resource.kind == "image" and len(each.indices) == 2 for each in writes)
    )


def _rounding(axis: Axis) -> Outcome:
    """The factor is right, so what is left to go wrong lies between groups or at the end."""
    if cap := capped(axis):
        return cap
    gaps = holes(axis)
    found = gaps if gaps and gaps.is_fault else tail(axis) or gaps
    if found and found.kind != "undecided":
        return found
    stray = overrun(axis)
    if stray and stray.is_fault:
        return stray
    if short := just_short(axis):
        return found or short
    if not axis.reached and (limit := unrelated_limit(axis)):
        reason = f"nothing ties the count to {name_of(limit.end)}, to which the kernel runs"
        return found or _undecided(axis, reason, "assert that the two extents are equal")
    if not (found or stray or axis.used.coordinates or axis.used.guards) and _may_stray(axis):
        return _no_evidence(axis)
    return found or stray or Outcome("covered", axis, axis.number, meant=axis.reached)


def _may_stray(axis: Axis) -> bool:
    """Spare threads, which no guard stops, may write a buffer at a place that is not known."""
    spare = axis.division and axis.past(axis.division.extent, axis.division.divisor)
    return bool(spare and max(spare.values()) > 0) and (
        not axis.run.kernel.behaviour.complete
        or any(each.resource.kind != "image" for each in axis.used.writes)
    )


def _tied(axis: Axis, tie: Tie) -> Outcome | None:
    """The count and the kernel's end come from one value, and differ by a factor."""
    meant, assumed = tie.meant, tie.assumed
    rate = axis.value(meant.rate) or 0
    is_undivided = close(assumed, 1)
    if not is_undivided and not comparable(tie.reading.divisor, meant.rate):
        return None
    if meant.guard and _mixes_axes(axis, meant.guard.position, assumed):
        return None
    suits = any(each.divides and axis.same(each.divisor, meant.rate) for each in axis.readings)
    spare, cases = axis.spare(meant) or {}, axis.witnesses(axis.image_axis)
    kind: Kind
    if assumed > rate:
        if assumed % rate == 0 and is_widened(axis, assumed / rate, meant.end):
            return None
        if suits and _takes_a_part(axis, tie):
            return None
        kind = "other-extent" if suits and meant.image else "skips"
        case = axis.first_possible(c for c in cases if spare.get(c, 0) < 0 < axis.groups[c])
    else:
        if not _bounds_every_write(axis, tie):
            return None
        if suits and not any(_multiplies(each) for each in axis.readings):
            # One grid may serve a longer resource too.
            return Outcome("covered", axis, axis.number, meant=meant) if meant.guard else None
        kind = "threads" if is_undivided and axis.threads > 1 else "surplus"
        case = axis.first_possible(c for c in cases if spare.get(c, 0) >= 2)
    if case is None:
        return None
    is_same = axis.values(tie.reading.extent) == axis.values(meant.end)
    shown = tie.reading.extent if is_same else meant.end
    return Outcome(
        kind, axis, axis.number, "", shown, case, rate, assumed, meant.origin, tie.reading, meant
    )


def _multiplies(reading: Reading) -> bool:
    """As bytes are made from items."""
    return not reading.divides and reading.step.args[1].value != 1


def _takes_a_part(axis: Axis, tie: Tie) -> bool:
    """The kernel is given an offset, the data is capacity, or a named number shares it out."""
    guard = tie.meant.guard
    place = guard.position if guard else tie.meant.coordinate and tie.meant.coordinate.whole
    if place and axis.used.start(place).value is None:
        return True
    # Each thread may take a pair, under a guard that is only generous.
    own = (i for each in axis.used.writes for i in each.indices[:1] if i.ids & ANY_LOCAL)
    slopes = map(axis.used.slope, own)
    if axis.number == 0 and not all(s and axis.same(axis.bind(s), tie.meant.rate) for s in slopes):
        return True
    if not tie.meant.image and (not guard or uncast(guard.limit).role == "length"):
        return True
    shares = (reading.step.args[1] for reading in axis.readings[1:] if reading.divides)
    return any(uncast(share).value is None or share.op == "named" for share in shares)


def _mixes_axes(axis: Axis, position: Term, assumed: float) -> bool:
    """The count suits the threads that the index uses, so the fault is the index's stride."""
    return not position.ids & LOCAL[axis.number] and any(
        position.ids & LOCAL[other] and axis.run.size[other].value == assumed for other in range(3)
    )


def _bounds_every_write(axis: Axis, tie: Tie) -> bool:
    """Whether threads past the end have nothing else to do."""
    if tie.meant.coordinate:
        return tie.meant.coordinate.writes
    limits = {other.meant.guard.limit for other in axis.ties if other.meant.guard}
    return all(
        any(guard.limit in limits for guard in axis.used.guards_of(write))
        for write in axis.used.writes
    )


def _no_evidence(axis: Axis) -> Outcome:
    name, behaviour = AXES[axis.number], axis.run.kernel.behaviour
    lost = next((leaf for leaf in leaves(axis.count) if leaf.role in ("lost", "entry")), None)
    rates = {axis.amount(each.rate) for each in axis.used.coordinates}
    rates |= {axis.amount(each.rate) for each in axis.used.guards}
    by = axis.value(axis.division.divisor) or 0 if axis.division else 1
    # Where no thread has a place of its own, a division is a part of how the objects are counted.
    is_shared = not axis.used.places and behaviour.complete and not behaviour.samples
    is_small = axis.division and (
        by < SMALLEST_GROUP_DIVISOR or axis.division.divisor.value is None
    )
    is_whole = by == 1 or (is_shared and (axis.threads > 1 or is_small))
    by_rows = any(uncast(each.rate).role == "uniform" for each in axis.used.coordinates)
    is_each = (
        1 in rates
        or (axis.threads == 1 and (rates or by == 1))
        or (by_rows and axis.threads not in rates)
    )
    if is_whole and is_each and not axis.ties:
        # A group for each row or object: the count is the extent itself.
        return Outcome("covered", axis, axis.number)
    if not axis.used.coordinates and not axis.used.guards:
        if axis.count.value == 1:
            return _undecided(axis, "it launches one group, and nothing shows that one is enough")
        terms = (index for access in behaviour.accesses for index in access.indices)
        from_data = any(index.ids & (UNTRACED | PER_THREAD) for index in terms)
        how = "come from data or were not followed" if from_data else "were not found"
        return _undecided(axis, f"the kernel's indices along {name} {how}")
    if lost and not axis.division:
        reason = f"the count in {name} depends on {lost.data.label}"
        return _undecided(
            axis, reason, "divide by the group's size beside the dispatch", where_lost(axis.count)
        )
    if axis.division is None:
        return _undecided(axis, f"nothing shows how many elements are meant in {name}", _GUARD_IT)
    return _undecided(axis, f"nothing shows what the divisor in {name} stands for", _GUARD_IT)
