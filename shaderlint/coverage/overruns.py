"""Spare threads of the last group that write past the end of a buffer."""

from __future__ import annotations

from shaderlint.coverage.axes import Axis
from shaderlint.coverage.cover import Coordinate, Guard
from shaderlint.coverage.outcome import Outcome
from shaderlint.coverage.trials import is_run_time
from shaderlint.symbolic.division import Reading, leaves, rounds_up
from shaderlint.symbolic.render import name_of
from shaderlint.symbolic.rewrite import bare, subterms, uncast
from shaderlint.symbolic.sampling import Sample, Sampler
from shaderlint.symbolic.terms import ANY_GROUP, GROUP, LOCAL, UNTRACED, Term, conjuncts, thread_id

_HOLDING_BACK = ("min", "select", "/", "//", ">>")
_DISCARDS = ("d3d11",)


def overrun(axis: Axis) -> Outcome | None:
    """None where every write stays inside, or is discarded."""
    reading = axis.division
    if reading is None or axis.dispatch.api in _DISCARDS or not axis.follows(reading):
        return None
    writes = [
        coordinate
        for coordinate in axis.used.coordinates
        if coordinate.writes
        and coordinate.per_thread
        and coordinate.access.resource.kind != "image"
        and not coordinate.access.resource.is_typed
        and not any(map(_is_strict, axis.used.guards_of(coordinate.access)))
        and not _is_held_back(coordinate, axis)
        and not _fits(coordinate, axis)
    ]
    extents, divisors = axis.values(reading.extent), axis.values(reading.divisor)
    case = axis.first_possible(
        case
        for case in (axis.witnesses() if writes else ())
        if axis.groups[case] * (divisors[case] or 0) >= (extents[case] or 0) + 1
    )
    if case is None:
        return None
    judged = [(write, _strays(axis, reading, write, case)) for write in writes]
    stray = tuple(write for write, strays in judged if strays)
    by = axis.value(reading.divisor, case) or 0
    found = Outcome("overrun", axis, axis.number, "", reading.extent, case, by, by, writes=stray)
    if stray and _can_occur(axis, reading) and axis.run.kernel.behaviour.complete:
        return found
    if all(strays is False for _, strays in judged):
        return None
    buffer = writes[0].access.resource.name
    reason = f"threads past {name_of(reading.extent)} may write {buffer}"
    return found._replace(kind="undecided", reason=reason, advice="guard the write")


def _can_occur(axis: Axis, reading: Reading) -> bool:
    """A host that rounds up expects a remainder, whether or not its value was traced."""
    if axis.has_unread_check:
        return False
    extent = reading.extent
    if extent.value is not None:
        return axis.way.is_certain or extent.value > (axis.value(reading.divisor) or 0)
    # `max(1, n / 64)` has spare threads only under one group, which an untraced n may never be.
    is_floored = any(part.op == "max" for part in subterms(axis.count)) and not (
        reading.padding > 0 or rounds_up(axis.count, reading)
    )
    return not axis.stands_in and (not is_floored or is_run_time(extent))


def _is_strict(guard: Guard) -> bool:
    limit = bare(guard.limit)
    is_one_over = limit.op == "+" and any(part.value == 1 for part in limit.args)
    return not guard.inclusive and not is_one_over


def _fits(write: Coordinate, axis: Axis) -> bool:
    """The buffer was made for whole groups, or a test holds an index of several axes."""
    lengths = axis.run.lengths.get(write.access.resource.name, ())
    if len(lengths) == 1 and write.index_rate and axis.used.start(write.whole).value == 0:
        spare = axis.past(axis.way.follow(lengths[0]), axis.bind(write.index_rate))
        if spare and not any(spare.values()) and not axis.used.loop_steps(write.whole):
            return True
    tests = (bare(part) for held in write.access.conditions for part in conjuncts(held.term))
    return write.index_rate is None and any(
        test.op == "<" and test.args[0] == write.whole and not test.args[1].ids for test in tests
    )


def _is_held_back(write: Coordinate, axis: Axis) -> bool:
    """The index is clamped, or several threads share one element."""
    bit = GROUP[axis.number]
    return any(part.op in _HOLDING_BACK and part.ids & bit for part in subterms(write.whole))


def _strays(axis: Axis, reading: Reading, write: Coordinate, case: int) -> bool | None:
    """Whether the first thread past the extent gets to this write, outside the buffer."""
    end, by = axis.value(reading.extent, case) or 0, axis.value(reading.divisor, case) or 0
    size = int(axis.value(axis.size, case) or 0)
    if size <= 1 or write.whole.ids & UNTRACED:
        return None
    guards = list(axis.used.guards_of(write.access))
    rates = (write.rate, *(guard.rate for guard in guards))
    if not any(axis.same(reading.divisor, axis.bind(rate)) for rate in rates):
        return None
    group, local = divmod(int(-(-end * size // by)), size)
    if group >= axis.groups[case]:
        return None
    conditions = [condition.term for condition in write.access.conditions]
    sample = Sampler(_spare_thread(axis, reading, case, group, local, [write.whole, *conditions]))
    places = [sample(axis.bind(term)) for term in (write.position, *(g.position for g in guards))]
    if not any(isinstance(place, int | float) and place >= end for place in places):
        return None
    lengths = axis.run.lengths.get(write.access.resource.name)
    for condition in conditions:
        holds = sample(axis.bind(condition))
        if holds == 0:
            return False
        if holds is None and condition.ids & (GROUP[axis.number] | UNTRACED):
            is_loose = (guards or lengths) and _only_tests_data(condition)
            if not is_loose and not _is_met_by_other_axis(condition, axis.number):
                return None
    if lengths and len(lengths) == 1:
        past = _past_length(axis, write, sample, axis.way.follow(lengths[0]))
        if past is not None or not guards:
            return past
    # Buffers that one index runs through are nearly always made with one capacity.
    others = (m.end for m in axis.meant if m.coordinate and not m.image)
    if not guards and any(
        isinstance(n := sample(each), int | float) and n > end for each in others
    ):
        return None
    if guards and reading.extent.value is None and not rounds_up(axis.count, reading):
        return False  # `i <= n` and a count that covers n + 1, as for the corners of n cells
    # A kernel that guards other writes has left this one open on purpose, into a padded buffer.
    return True if guards or not axis.used.guards else None


def _only_tests_data(condition: Term) -> bool:
    return all(leaf.op != "id" and not leaf.ids & UNTRACED for leaf in leaves(condition))


def _is_met_by_other_axis(condition: Term, axis: int) -> bool:
    """In the first row, `x < width || y < height` lets every x through."""
    sides = [bare(side) for side in condition.args] if condition.op == "||" else []
    positions = [side.args[0].ids & (ANY_GROUP | UNTRACED) for side in sides if side.op == "<"]
    return len(positions) == 2 and any(ids in GROUP and ids != GROUP[axis] for ids in positions)


def _spare_thread(
    axis: Axis, reading: Reading, case: int, group: int, local: int, terms: list[Term]
) -> dict[Term, Sample]:
    env = axis.at(case)
    for number in range(3):
        env[thread_id(GROUP[number])] = group if number == axis.number else 0
        env[thread_id(LOCAL[number])] = local if number == axis.number else 0
    env.update((leaf, 0) for leaf in leaves(*terms) if leaf.role == "iteration")
    for guard in axis.used.guards:
        limit = uncast(axis.bind(guard.limit))
        if limit.role == "length":
            env.setdefault(limit, axis.value(reading.extent, case))
    return env


def _past_length(axis: Axis, write: Coordinate, sample: Sampler, length: Term) -> bool | None:
    if write.index_rate is None:
        # In a flattened grid, the thread past one row's end writes the start of the next.
        return not leaves(length).keys() & leaves(axis.count).keys() or not any(
            part == bare(axis.count) for part in subterms(length)
        )
    index, end = sample(axis.bind(write.whole)), sample(length)
    if length.value is not None and axis.count.value is None:
        return None
    if isinstance(index, int | float) and isinstance(end, int | float):
        return index >= end
    # Made from the data's own length, and an element's size that is not known.
    extent = uncast(axis.division.extent) if axis.division else None
    factors = (uncast(arg) for part in subterms(length) if part.op == "*" for arg in part.args)
    return any(factor == extent for factor in factors) or None
