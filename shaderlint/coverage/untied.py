"""A count that nothing ties to the kernel's data: all that is meant is what the host divided."""

from __future__ import annotations

from shaderlint.coverage.axes import Axis, close, comparable
from shaderlint.coverage.outcome import Kind, Outcome
from shaderlint.coverage.remainders import tail
from shaderlint.coverage.widening import may_scale_unseen
from shaderlint.symbolic.division import Reading, leaves, readings
from shaderlint.symbolic.rewrite import subterms

SMALLEST_GROUP_DIVISOR = 4
"""Under this, a division that nothing ties to the data may only be halving a count."""


def is_lopsided(axis: Axis, reading: Reading) -> bool:
    """Only an image that is read suits the divisor, while the other side counts what is written."""
    pace, by = axis.pace, axis.value(reading.divisor)
    if pace is None or axis.image_axis is None or close(axis.value(pace.rate), by):
        return False
    suited = [c for c in axis.used.coordinates if close(axis.amount(c.index_rate or c.rate), by)]
    sources = {id(each.access) for each in suited}
    if not suited or any(each.writes or each.access.resource.kind != "image" for each in suited):
        return False
    # A tile that is loaded at a rate of its own is no larger image.
    own = pace.coordinate.position if pace.coordinate else pace.rate
    is_scaled = any(own in subterms(each.whole) for each in suited)
    for other in axis.beside():
        if other.pace and other.division and other.same(other.division.divisor, other.pace.rate):
            rates = [c.index_rate for c in other.used.coordinates if id(c.access) in sources]
            amounts = {rate and other.amount(rate) for rate in rates}
            if amounts and None not in amounts:
                return not is_scaled or other.value(other.pace.rate) not in amounts
    return False


def untied(axis: Axis) -> Outcome | None:
    pace = axis.pace or axis.rows()
    reading = axis.division
    if pace is None or reading is None or reading is not axis.readings[0]:
        return None
    covers, assumed = axis.value(pace.rate) or 0, axis.value(reading.divisor) or 0
    if assumed < SMALLEST_GROUP_DIVISOR or not comparable(reading.divisor, pace.rate):
        return None
    if not leaves(reading.divisor).keys().isdisjoint(leaves(reading.extent)):
        return None
    if 2 * covers <= axis.threads < assumed or not axis.follows(reading):
        return None  # The output of a reduction says nothing of what was read.
    if _suits_a_smaller_copy(axis, assumed):
        return None
    if assumed % covers == 0 and may_scale_unseen(axis, reading, pace):
        short = tail(axis, is_suited=True)
        return short if short and short.is_fault else None
    ends = [end or 0 for end in axis.values(reading.extent)]
    if all(axis.groups[case] > ends[case] / assumed + 1 for case in axis.sensible):
        return None  # No rounding adds so much: this counts the posts along a length.
    cases = axis.witnesses(axis.image_axis)
    if assumed > covers:
        case = axis.first_possible(c for c in cases if 0 < axis.groups[c] * covers < ends[c])
    else:
        case = axis.first_possible(c for c in cases if (axis.groups[c] - 2) * covers >= ends[c])
    if case is None:
        return None
    kind: Kind = "skips" if assumed > covers else "surplus"
    return Outcome(
        kind, axis, axis.number, "", reading.extent, case, covers, assumed, pace.origin, reading
    )


def _suits_a_smaller_copy(axis: Axis, assumed: float) -> bool:
    """What is written was made smaller, by as much as the divisor is larger than a group."""
    return any(
        each.divides and close((axis.value(each.divisor) or 0) * (meant.rate.value or 0), assumed)
        for meant in axis.evidence[2]
        for each in readings(meant.end)
    )
