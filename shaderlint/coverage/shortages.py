"""A count that is made from the right extent by the right divisor, and still stops short."""

from __future__ import annotations

from shaderlint.coverage.axes import Axis, Meant
from shaderlint.coverage.extents import fills_from_corner, other_extent, shortfall
from shaderlint.coverage.outcome import Outcome
from shaderlint.coverage.trials import is_run_time
from shaderlint.symbolic.division import Reading
from shaderlint.symbolic.polynomial import polynomial
from shaderlint.symbolic.render import name_of
from shaderlint.symbolic.rewrite import subterms, uncast
from shaderlint.symbolic.terms import ONE, apply

_HUGE = 2**30
_LIMIT_OF_APIS = 65535


def capped(axis: Axis) -> Outcome | None:
    """The host clamps the count, for a kernel that has no loop to make up for it."""
    reading = axis.division
    if not (reading and axis.matched) or reading.extent.value is not None:
        return None
    is_folded = axis.run.counts[1].value == 1 != axis.dispatch.counts[1].value
    if is_folded or not any(part.op in ("min", "select") for part in subterms(axis.count)):
        return None
    most, by = axis.at_extent(_HUGE).groups[0], axis.value(reading.divisor) or 0
    if not 1 < most < _HUGE / by - 1 or not fills_from_corner(axis):
        return None
    over = axis.at_extent(int(most * by) + 1)
    if over.first_possible(over.sensible) is None:
        return None
    reason = f"the count is capped at {most} groups"
    advice = "have the kernel stride over the rest, or assert that there is none"
    meant = next((tie.meant for tie in axis.ties if tie.meant.guard), None)
    is_free = uncast(reading.extent).op == "unknown" and is_run_time(reading.extent)
    is_sure = is_free and axis.way.is_feasible and not axis.has_unread_check
    if not (meant and is_sure and axis.run.kernel.behaviour.complete) or most >= _LIMIT_OF_APIS:
        return Outcome("undecided", axis, axis.number, reason, advice=advice)
    found = Outcome("other-extent", over, axis.number, reason, reading.extent, 0, by, by)
    return found._replace(origin=meant.origin, meant=meant, advice=advice)


def just_short(axis: Axis) -> Outcome | None:
    """None where the groups get to the end."""
    meant = axis.reached
    if meant is None or not _stops_short(axis, meant):
        return None
    if meant.guard and meant.guard.inclusive and not _is_a_length(axis, meant):
        # `id > n` is a loose test for `id >= n`.
        if not _stops_short(axis, meant._replace(end=apply("-", meant.end, ONE, kind="long"))):
            return None
    elif is_run_time(meant.end) and axis.way.is_feasible and not axis.has_unread_check:
        if fault := other_extent(axis) or _drops_a_run(axis, meant) or _lacks_the_last(axis, meant):
            return fault
    reason = f"the groups may stop just short of {name_of(meant.end)}"
    return other_extent(axis) or Outcome("undecided", axis, axis.number, reason)


def _stops_short(axis: Axis, meant: Meant) -> bool:
    spare = axis.spare(meant) or {}
    return axis.first_possible(case for case in spare if spare[case] < 0) is not None


def _is_a_length(axis: Axis, meant: Meant) -> bool:
    ends = axis.values(meant.end)
    return any(axis.values(each.end) == ends for each in axis.evidence[2])


def _drops_a_run(axis: Axis, meant: Meant) -> Outcome | None:
    """`n / 4` threads, of which each tests every one of its four elements against `n`."""
    guard, inner = meant.guard, axis.readings[-1]
    if not guard or len(axis.readings) != 2 or not inner.divides or inner.padding > 0:
        return None
    alike = {each.position for each in axis.used.write_guards if each.limit == guard.limit}
    if len(alike) < (inner.step.args[1].value or 2) and not axis.used.loop_steps(guard.position):
        return None  # A kernel that takes a whole vector demands a multiple.
    found = shortfall(axis, Reading(inner.extent, inner.step.args[1], inner.step, True), meant)
    return found and found._replace(kind="tail", origin=None)


def _lacks_the_last(axis: Axis, meant: Meant) -> Outcome | None:
    """A count of `n` cells, for a kernel that fills their `n + 1` corners."""
    reading = axis.matched
    if reading is None or not meant.guard or not fills_from_corner(axis):
        return None
    more = (polynomial(meant.end) - polynomial(reading.extent)).value
    return shortfall(axis, reading, meant) if more and more > 0 else None
