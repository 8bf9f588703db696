"""Elements that lie between the groups, or between the rounds of a stride loop."""

from __future__ import annotations

import math
from itertools import islice, product

from shaderlint.coverage.axes import Axis, close
from shaderlint.coverage.cover import ANY_COUNT, Coordinate, Guard
from shaderlint.coverage.outcome import Outcome
from shaderlint.facts import constants
from shaderlint.symbolic.division import leaves
from shaderlint.symbolic.polynomial import Polynomial, polynomial
from shaderlint.symbolic.render import name_of
from shaderlint.symbolic.rewrite import Rewriter, subterms
from shaderlint.symbolic.sampling import Sample, Sampler, spread
from shaderlint.symbolic.terms import (
    ANY_GROUP,
    ANY_LOCAL,
    COUNT,
    GROUP,
    LOCAL,
    ONE,
    UNTRACED,
    Term,
    const,
    thread_id,
)

_MOST_ROUNDS = 33
_MOST_POINTS = 8193
_SHORTEST_RUN = 8
_PITCH = 64


def strided(axis: Axis) -> Outcome | None:
    """A stride loop covers everything, if its step is the number of threads launched."""
    used, number = axis.used, axis.number
    for guard, step in used.grid_strides:
        if step.ids & ANY_COUNT != COUNT[number]:
            continue
        each = axis.amount(Rewriter({thread_id(COUNT[number]): ONE})(step))
        rate = axis.amount(guard.rate)
        if close(each, rate):
            return Outcome("covered", axis, number)
        if each and rate and 0 < rate < each and _takes_one_element(axis, guard):
            if stale := _stale(axis, guard, rate, each):
                return stale
    if not used.grid_strides and not used.adapts(axis.bind):
        return None
    for guard in used.guards:
        rates = axis.values(axis.bind(guard.rate))
        for steps in map(axis.values, map(axis.bind, used.loop_steps(guard.position))):
            if all(steps[case] == axis.groups[case] * (rates[case] or 0) for case in axis.sensible):
                return Outcome("covered", axis, number)
            length, groups, rate = steps[0], axis.count.integer, rates[0]
            if length and groups and rate and len({*steps}) == 1 and length > groups * rate:
                is_alone = all(count.value == 1 for count in axis.run.counts[1:]) and number == 0
                if is_alone and guard.per_thread and _takes_one_element(axis, guard):
                    if stale := _stale(axis, guard, rate, length / groups):
                        return stale
    if any(map(axis.reaches, axis.evidence[0])):
        return Outcome("covered", axis, number)
    reason = f"the kernel shares its work among {name_of(axis.count)} groups in its own way"
    return Outcome("undecided", axis, number, reason)


def _stale(axis: Axis, guard: Guard, rate: float, each: float) -> Outcome | None:
    """Where the first round is enough, the step does not matter."""
    end = axis.bind(guard.limit)
    ends = axis.values(end)
    needed = (c for c in axis.witnesses() if 0 < axis.groups[c] * rate < (ends[c] or math.inf))
    if (case := axis.first_possible(needed)) is None or any(map(axis.reaches, axis.meant)):
        return None
    return Outcome("stride", axis, axis.number, "", end, case, rate, each, guard.origin)


def _takes_one_element(axis: Axis, guard: Guard) -> bool:
    """Each time round, a thread touches only the element that the loop is at."""
    loops = [leaf for leaf in leaves(guard.position) if leaf.role == "iteration"]
    inside = [access for access in axis.used.accesses if guard in axis.used.guards_of(access)]
    indices = {(access.resource.name, access.indices) for access in inside}
    terms = [index for _, each in indices for index in each]
    return (
        axis.run.kernel.behaviour.complete
        and len(indices) == len({name for name, _ in indices})
        and any(access.mode != "read" or guard.per_thread for access in inside)
        and not any(index.ids & UNTRACED for index in terms)
        and [leaf for leaf in leaves(*terms) if leaf.role == "iteration"] == loops
        and any(guard.position in subterms(index) for index in terms)
    )


def holes(axis: Axis) -> Outcome | None:
    """A group that writes runs of elements, which do not fill the step to the next group."""
    pace, behaviour = axis.pace, axis.run.kernel.behaviour
    placed, rate = pace and pace.coordinate, pace and pace.rate.integer
    if not pace or not placed or not rate or rate == axis.threads:
        return None
    suited = axis.reached.rate if axis.reached else axis.matched and axis.matched.divisor
    if not suited or suited.value != rate or axis.amount(placed.rate) != rate:
        return None
    alike = [each for each in axis.used.coordinates if axis.amount(each.rate) == rate]
    written = {each.access.resource.name for each in alike if each.writes}
    alike = [each for each in alike if each.access.resource.name in written or not written]
    indices = (index for write in axis.used.writes for index in write.indices)
    if not behaviour.complete or any(index.ids & UNTRACED for index in indices):
        return _unfilled(axis, alike, rate)
    touched: set[int] = set()
    for coordinate in {each.whole: each for each in alike}.values():
        offsets = _offsets(axis, coordinate, rate)
        if offsets is None:
            return _unfilled(axis, alike, rate)
        touched |= {offset % rate for offset in offsets}
    runs = sum((offset + 1) % rate not in touched for offset in touched)
    cases = (case for case in axis.witnesses(axis.image_axis) if axis.groups[case] > 1)
    # Short runs are a pattern that is meant, such as one field of each record.
    shortest = 2 if runs == 1 else min(max(axis.threads, 2), _SHORTEST_RUN)
    if len(touched) < shortest * runs:
        return Outcome(
            "undecided", axis, axis.number, "each group writes only some of its elements"
        )
    if not runs:
        return None
    if (case := axis.first_possible(cases)) is None:
        return None
    extent = axis.division.extent if axis.division else axis.count
    return Outcome("holes", axis, axis.number, "", extent, case, len(touched), rate, pace.origin)


def _unfilled(axis: Axis, alike: list[Coordinate], rate: int) -> Outcome | None:
    """Where not every write is known, the places that are must not leave any out."""
    for each in alike:
        count = _places(axis, each) if each.per_thread else rate
        if count < rate and len(_offsets(axis, each, rate) or ()) < rate:
            reason = f"nothing shows that a group takes all {rate} of its elements"
            return Outcome("undecided", axis, axis.number, reason, origin=each.access.origin)
    return None


def _places(axis: Axis, coordinate: Coordinate) -> int:
    """How many a group's threads tell apart, before any loop goes round."""
    parts = polynomial(axis.bind(coordinate.whole)).parts
    atoms = {atom for each in parts for atom in each if atom.ids & ANY_LOCAL}
    points = list(islice(product(*(range(n or 1) for n in constants(axis.run.size))), _MOST_POINTS))
    ids = map(list, zip(*points, strict=True))
    sample = Sampler(dict(zip(map(thread_id, LOCAL), ids, strict=True)))
    columns = [spread(sample(atom), len(points)) for atom in atoms]
    return len(set(zip(*columns, strict=True))) * coordinate.access.span


def _offsets(axis: Axis, coordinate: Coordinate, rate: int) -> set[int] | None:
    """The places along the axis that one group's threads may touch. None where not known."""
    whole, slope = _along(axis, coordinate.whole), axis.used.slope(coordinate.whole)
    if slope is None:
        return None
    loops = [leaf for leaf in leaves(whole) if leaf.role == "iteration"]
    size = constants(axis.run.size)
    ranges = {thread_id(LOCAL[n]): size[n] or 0 for n in range(3) if whole.ids & LOCAL[n]}
    ranges |= dict.fromkeys(loops, _MOST_ROUNDS)
    points = list(islice(product(*map(range, ranges.values())), _MOST_POINTS))
    if not 0 < len(points) < _MOST_POINTS:
        return None
    # A pitch that is a whole number of groups leaves each row's gaps where they are.
    pitches = dict.fromkeys(_pitches(whole), const(_PITCH * rate, "long"))
    place, step = (axis.bind(Rewriter(pitches)(term)) for term in (whole, slope))
    env: dict[Term, Sample] = dict.fromkeys(map(thread_id, GROUP), 1)
    env |= dict(zip(ranges, map(list, zip(*points, strict=True)), strict=True))
    sample = Sampler(env)
    places = spread(sample(place), len(points))
    held = (c.term for c in coordinate.access.conditions if c.cause == "loop")
    tests = [spread(sample(axis.bind(t)), len(points)) for t in held if not t.ids & ANY_GROUP]
    if not step.integer or step.integer < rate or step.integer % rate:
        return None
    found: set[int] = set()
    for at, value in enumerate(places):
        if all(test[at] != 0 for test in tests):
            if value is None or (loops and _MOST_ROUNDS - 1 in points[at][-len(loops) :]):
                return None
            first = int(value) // (step.integer // rate)
            found.update(range(first, first + coordinate.access.span))
    return found


def _along(axis: Axis, index: Term) -> Term:
    """An index without its clamps, and for x, without the parts that only choose a row."""

    def unclamp(term: Term) -> Term | None:
        moving = [arg for arg in term.args if arg.ids & GROUP[axis.number]]
        return rewrite(moving[0]) if term.op in ("min", "max") and len(moving) == 1 else None

    rewrite = Rewriter(unclamp)
    parts = polynomial(rewrite(index)).parts
    rows = [each for each in parts if any(atom.ids & (GROUP[1] | GROUP[2]) for atom in each)]
    pitches = {atom for each in rows for atom in each if atom.role == "uniform"}
    pitches -= {atom for each in parts if thread_id(GROUP[0]) in each for atom in each}
    if axis.number == 0:
        parts = {each: factor for each, factor in parts.items() if pitches.isdisjoint(each)}
    return Polynomial(parts).term()


def _pitches(index: Term) -> list[Term]:
    """The uniforms that multiply both a group's id and a thread's along y or z."""
    products = polynomial(index).parts

    def beside(ids: int) -> set[Term]:
        return {atom for each in products if any(a.ids & ids for a in each) for atom in each}

    shared = beside(GROUP[1] | GROUP[2]) & beside(LOCAL[1] | LOCAL[2])
    return [leaf for leaf in leaves(index) if leaf in shared and leaf.role == "uniform"]
