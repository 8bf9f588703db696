"""Whether a thread takes more elements than its place moves by."""

from __future__ import annotations

from shaderlint.coverage.axes import Axis, Pace
from shaderlint.symbolic.arithmetic import FLOATS
from shaderlint.symbolic.division import Reading, leaves
from shaderlint.symbolic.polynomial import polynomial
from shaderlint.symbolic.rewrite import subterms, uncast
from shaderlint.symbolic.terms import GROUP, Term

_SCALAR_BYTES = 4
_PIXELS_IN_A_TILE = 16
"""So large a factor is no slip: each thread takes a tile or a bin."""


def is_widened(axis: Axis, times: float, end: Term | None = None, is_tied: bool = True) -> bool:
    """Whether it also writes beyond its group's elements, as in `a[i + half]`, often enough.

    Reads count only where no thread has a place of its own to write.
    """
    used = axis.used
    # A place that a test or a float picks is this thread's own, or its neighbour's.
    plain = [each for each in used.coordinates if not _is_picked(axis, each.whole)]
    own = [each for each in plain if each.writes and each.per_thread]

    def is_far(distance: Term, rate: Term) -> bool:
        value, reach = axis.amount(distance), axis.amount(rate)
        if value is None or reach is None:
            # An end that is known is not made of a distance that is not.
            return end is None or not is_tied or not used.guards
        return reach <= abs(value) < ((end and axis.value(end)) or 2**63)

    starts: dict[tuple[str, int], dict[Term, None]] = {}
    for coordinate in own or plain:
        rate = coordinate.index_rate or (coordinate.rate if axis.number == 0 else None)
        # An index that moves faster than the thread's place is into that place's own record.
        if rate is None or (
            own and (axis.amount(rate) or 0) > 4 * (axis.amount(coordinate.rate) or 0)
        ):
            continue
        if any(is_far(step, rate) for step in used.loop_steps(coordinate.whole)):
            return True
        start = used.start(coordinate.whole)
        seen = starts.setdefault((coordinate.access.resource.name, coordinate.dimension), {})
        if not seen or is_far((polynomial(start) - polynomial(next(iter(seen)))).term(), rate):
            seen[start] = None
    return any(len(seen) >= max(times, 2) for seen in starts.values()) or any(
        is_far(step, guard.rate)
        for guard in used.write_guards
        for step in used.loop_steps(guard.position)
    )


def may_scale_unseen(axis: Axis, reading: Reading, pace: Pace) -> bool:
    """Signs that the divided value is in other units than the index, or is shared out further."""
    covers = axis.value(pace.rate) or 1
    times, divisor = (axis.value(reading.divisor) or 0) / covers, uncast(reading.divisor)
    resource = pace.coordinate and pace.coordinate.access.resource
    behaviour = axis.run.kernel.behaviour
    may_read_unseen = behaviour.samples or not behaviour.complete
    if times >= _PIXELS_IN_A_TILE and covers > 1:
        return True
    if divisor.op == "*" and any(axis.value(factor) == covers for factor in divisor.args):
        # A factor that is spelt out is meant: for a share of a pointer's data, or a smaller copy.
        is_plain = any(
            o.pace and o.matched and o.same(o.matched.divisor, o.pace.rate) for o in axis.beside()
        )
        is_pointer = axis.run.kernel.size is None and not axis.used.guards
        if (is_pointer or may_read_unseen) and not is_plain:
            return True
    # A pointer to vectors may be a cast of the host's array of numbers.
    if resource and resource.kind == "pointer" and not axis.used.write_guards:
        if (resource.element_bytes or 0) >= _SCALAR_BYTES * times:
            return True
    guards = axis.used.write_guards or axis.used.guards
    whole = (guard for guard in guards if guard.position.kind not in FLOATS)
    if any(axis.amount(guard.rate) is None for guard in whole):
        return True
    runs = (
        each.whole
        for each in axis.used.coordinates
        if each.index_rate and axis.amount(each.index_rate) is None
        if any(leaf.role == "iteration" for leaf in leaves(each.whole))
    )
    if not axis.used.write_guards and not all(_through_float(axis, index) for index in runs):
        return True
    # What a group reduces to one result, it may read through a sampler or a helper.
    reduces = any(each.writes and not each.per_thread for each in axis.used.coordinates)
    is_read = not (pace.coordinate and pace.coordinate.writes)
    if reduces and is_read and may_read_unseen:
        return True
    # The source of a chain of mips is one level above the largest that is written.
    levels = (axis.amount(each.rate) for each in axis.used.coordinates if each.writes)
    if times == 2 and may_read_unseen and covers / 2 in levels:
        return True
    return is_widened(axis, times, reading.extent, is_tied=False)


def _is_picked(axis: Axis, index: Term) -> bool:
    tests = (part.args[0] for part in subterms(index) if part.op == "select")
    return _through_float(axis, index) or any(test.op == "==" for test in tests)


def _through_float(axis: Axis, index: Term) -> bool:
    return any(part.kind in FLOATS and part.ids & GROUP[axis.number] for part in subterms(index))
