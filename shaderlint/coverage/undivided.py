"""Counts that the host did not divide: a number of elements, or a plain constant."""

from __future__ import annotations

from math import prod

from shaderlint.coverage.axes import Axis, Meant, close
from shaderlint.coverage.naming import may_count_groups
from shaderlint.coverage.outcome import Outcome
from shaderlint.coverage.trials import is_run_time
from shaderlint.coverage.untied import SMALLEST_GROUP_DIVISOR
from shaderlint.coverage.widening import is_widened
from shaderlint.symbolic.division import leaves
from shaderlint.symbolic.rewrite import uncast


def undivided(axis: Axis) -> Outcome | None:
    """A number of elements passed as it is, where no guard or extent is tied to it."""
    pace, size, division = axis.pace, axis.threads, axis.division
    if pace is None or size <= 1 or axis.value(pace.rate) != size:
        return None
    extent = axis.count
    if division and division is not axis.readings[0]:
        is_padded = close(axis.value(division.divisor), 1)
        if not (is_padded and close(axis.value(axis.readings[0].divisor), 1 / size)):
            return None
        extent = division.extent
    elif (
        (division and (axis.value(division.divisor) or 0) >= SMALLEST_GROUP_DIVISOR)
        or (extent.value is not None and extent.value <= size)
        or not (_neighbour_is_divided(axis) or _is_guarded_amount(axis))
    ):
        return None
    case = axis.first_possible(axis.witnesses(axis.image_axis))
    if case is None:
        return None
    return Outcome("threads", axis, axis.number, "", extent, case, size, 1, pace.origin)


def _neighbour_is_divided(axis: Axis) -> bool:
    """The kernel takes both axes alike, and the host divides only one by the group's size."""
    count = axis.count
    for other in axis.beside():
        if other.matched and other.same(other.matched.divisor, other.size):
            theirs = other.matched.extent
            is_alike = (count.value is None) == (theirs.value is None)
            if _has_group_places(axis) and not _has_group_places(other):
                continue
            if uncast(count) == uncast(theirs) or may_count_groups(count):
                return uncast(count) == uncast(theirs)
            if count.value is None and theirs.value is None:
                return True
            if is_alike and axis.image_axis is not None and other.image_axis is not None:
                return count.value is None or 2 * count.value >= (theirs.value or 0)
    return False


def _has_group_places(axis: Axis) -> bool:
    """Whether something is placed by the group, or by a part of it, as a row or an object is."""
    rates = (axis.amount(rate) for rate in axis.used.rates)
    return any(rate is not None and rate < axis.threads for rate in rates) or not all(
        each.per_thread for each in axis.used.coordinates
    )


def _is_guarded_amount(axis: Axis) -> bool:
    """A free value, where the kernel holds its global id to a limit or to an image."""
    count, limits = axis.count, [meant for meant in axis.meant if meant.guard]
    if axis.division or _has_group_places(axis) or may_count_groups(count):
        return False
    if any(each.guard and axis.bind(each.guard.limit) is not each.guard.limit for each in limits):
        return False
    is_free = is_run_time(count) and len(leaves(count)) == 1 and not axis.readings
    is_limited = any(each.end.value is None for each in limits)
    return is_free and (is_limited or axis.image_axis is not None)


def fixed(axis: Axis) -> Outcome | None:
    """A constant count against a constant end, with no division to show what the host assumed."""
    groups = axis.count.integer
    known = [m for m in axis.evidence[0] or axis.evidence[2] if m.end.value and m.rate.value]
    if groups is None or axis.division or not known:
        return None
    meant = min(known, key=lambda each: (each.end.value or 0) / (each.rate.value or 1))
    end, rate = meant.end.value or 0, meant.rate.value or 1
    found = Outcome("skips", axis, axis.number, "", meant.end, 0, rate, end / groups, meant.origin)
    if meant.image and axis.threads > 1 and groups * rate >= 2 * max(end, rate) and len(known) == 1:
        return found._replace(kind="surplus") if axis.way.is_certain else None
    if groups * rate >= end:
        return Outcome("covered", axis, axis.number, meant=meant) if meant.guard else None
    if len(known) < len(axis.evidence[0]) or not _is_all_meant(axis, meant) or _fills_all(axis):
        return None
    if uncast(axis.count).op != "const" or groups * rate + rate > end:
        return None  # Another launch takes the first group, or the last few elements.
    if is_widened(axis, end / (groups * rate), meant.end) or not axis.way.is_certain:
        return None
    return found._replace(meant=meant)


def _fills_all(axis: Axis) -> bool:
    """There is a thread for every element of each buffer that is written."""
    threads = prod(each.integer or 0 for each in (*axis.run.counts, *axis.run.size))
    lengths = [axis.run.lengths.get(each.resource.name, ()) for each in axis.used.writes]
    sizes = [each[0].value if len(each) == 1 else None for each in lengths]
    return bool(sizes) and all(size and size <= threads for size in sizes)


def _is_all_meant(axis: Axis, meant: Meant) -> bool:
    """A kernel's own constant may be a capacity, and so may a length that is not just double."""
    if meant.guard is None:
        is_twice = meant.end.value == 2 * (axis.count.value or 0) * (meant.rate.value or 0)
        placed = meant.coordinate and axis.used.start(meant.coordinate.whole).value == 0
        return bool(placed and (meant.image or is_twice)) and not axis.used.guards
    limit = uncast(meant.guard.limit)
    from_zero = axis.used.start(meant.guard.position).value == 0
    return from_zero and (limit.role == "uniform" or bool(meant.image))
