"""What one group covers: how far a kernel's accesses move when the group id grows by one."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from functools import cached_property
from typing import NamedTuple

from shaderlint.facts import Access, Behaviour, Condition, Run, remembered
from shaderlint.findings import Size
from shaderlint.symbolic.arithmetic import FLOATS, INTEGERS
from shaderlint.symbolic.division import leaves
from shaderlint.symbolic.polynomial import Polynomial, polynomial
from shaderlint.symbolic.rewrite import Rewriter, bare, subterms, uncast
from shaderlint.symbolic.slopes import Slopes
from shaderlint.symbolic.terms import (
    ANY_GROUP,
    ANY_LOCAL,
    COUNT,
    GROUP,
    LOCAL,
    ONE,
    PER_THREAD,
    SIZE,
    UNTRACED,
    ZERO,
    Origin,
    Term,
    apply,
    conjuncts,
    thread_id,
)

ANY_COUNT = sum(COUNT)
_ANY_SIZE = sum(SIZE)
_MIRRORED = {">": "<", ">=": "<="}


class Coordinate(NamedTuple):
    """An index of an access that moves steadily along the axis."""

    access: Access
    dimension: int
    position: Term
    """The smallest part of the index that tells this axis's threads apart."""
    rate: Term
    """How far `position` moves for each group."""
    index_rate: Term | None
    """How far the whole index moves, unless it also depends on another axis's group."""

    @property
    def whole(self) -> Term:
        return self.access.indices[self.dimension]

    @property
    def per_thread(self) -> bool:
        """False where the group id alone places the access."""
        return bool(self.position.ids & ANY_LOCAL)

    @property
    def writes(self) -> bool:
        return self.access.mode != "read"


class Guard(NamedTuple):
    """`position < limit`, where the position moves along this axis only."""

    position: Term
    limit: Term
    inclusive: bool
    rate: Term
    origin: Origin

    @property
    def per_thread(self) -> bool:
        return bool(self.position.ids & ANY_LOCAL)


class Footprint:
    """How a kernel uses one axis's group id. Sizes and uniforms are still symbols."""

    def __init__(self, behaviour: Behaviour, axis: int) -> None:
        self.axis = axis
        self.slope = Slopes(GROUP[axis])
        self._bit = GROUP[axis]
        self._others = ANY_GROUP & ~self._bit
        self._strides = behaviour.strides
        self._tests = behaviour.tests
        self._places = behaviour.places
        self._count_reads = len(
            {read.origin.node for read in behaviour.id_reads if read.ids & COUNT[axis]}
        )
        self.accesses = [one for one in behaviour.accesses if one.resource.kind != "shared"]
        self._all_accesses = behaviour.accesses
        self._guards_in: dict[int, list[Guard]] = {}
        self._first = _zeroed(PER_THREAD, loops=True)

    @cached_property
    def coordinates(self) -> list[Coordinate]:
        """Writes come first."""
        found = []
        for access in self.accesses:
            for dimension, index in enumerate(access.indices):
                if index.ids & self._bit and (whole := self.slope(index)):
                    position = self._position(index)
                    if index.ids & ANY_LOCAL and not position.ids & ANY_LOCAL:
                        position = self._gathered(index) or position
                    index_rate = None if index.ids & self._others else whole
                    if rate := self.slope(position):
                        found.append(Coordinate(access, dimension, position, rate, index_rate))
        return sorted(found, key=lambda coordinate: not coordinate.writes)

    @cached_property
    def guards(self) -> list[Guard]:
        held = (*(access.conditions for access in self._all_accesses), self._tests)
        found = (guard for conditions in held for guard in self._among(conditions))
        return list({id(guard): guard for guard in found}.values())

    def guards_of(self, access: Access) -> Iterator[Guard]:
        return self._among(access.conditions)

    def _among(self, conditions: Iterable[Condition]) -> Iterator[Guard]:
        for condition in conditions:
            term = condition.term
            if term.ids & self._bit and condition.cause != "assert":
                if term.digest not in self._guards_in:
                    parts = (self._guard(part, condition.origin) for part in conjuncts(term))
                    self._guards_in[term.digest] = [guard for guard in parts if guard]
                yield from self._guards_in[term.digest]

    @cached_property
    def writes(self) -> list[Access]:
        """Those whose place depends on the group."""
        return [
            access
            for access in self.accesses
            if access.mode != "read" and any(i.ids & (self._bit | UNTRACED) for i in access.indices)
        ]

    @cached_property
    def rates(self) -> list[Term]:
        """Of every part of every index and guard: each is a way to count what a group covers."""
        found: dict[Term, None] = {}
        seen: set[int] = set()
        pending = [index for access in self.accesses for index in access.indices]
        pending += [*self._places, *(guard.position for guard in self.guards)]
        pending += [coordinate.position for coordinate in self.coordinates]
        while pending:
            term = pending.pop()
            if term.ids & self._bit and term.digest not in seen:
                seen.add(term.digest)
                pending.extend(term.args)
                if (rate := self.slope(term)) and rate is not ONE:
                    found[rate] = None
        return list(found)

    @cached_property
    def places(self) -> list[tuple[Term, Origin]]:
        """The rates of threads' places that no index shows: a sampler or a fold hides them."""
        found: dict[Term, Origin] = {}
        wholes = [(index, each.origin) for each in self.accesses for index in each.indices]
        for whole, origin in (*wholes, *((each, each.origin) for each in self._places)):
            for part in subterms(whole) if whole.ids & self._bit and origin else ():
                is_own = part.ids & self._bit and part.ids & ANY_LOCAL and part.kind not in FLOATS
                if is_own and origin and not part.ids & (self._others | UNTRACED):
                    if rate := self.slope(part):
                        found.setdefault(rate, origin)
        return list(found.items())

    @property
    def has_one_place(self) -> bool:
        """No buffer's index spreads it, as the pairs of a sorting network do."""
        buffers = (each for each in self.accesses if each.resource.kind != "image")
        parts = subterms(*(index for each in buffers for index in each.indices))
        scaled = (
            p for p in parts if p.op == "<<" or (p.op == "*" and any(a.value for a in p.args))
        )
        return len(self.places) == 1 and all(self.slope(p) for p in scaled if p.ids & self._bit)

    @cached_property
    def is_for_one_group(self) -> bool:
        """No group could do other work than the first, or the id indexes a shared array."""
        shared = (each for each in self._all_accesses if each.resource.kind == "shared")
        if any(self.slope(i) for each in shared for i in each.indices if i.ids & self._bit):
            return True
        terms = [*self._places, *(each.term for each in self._tests)]
        for each in self.accesses:
            terms += (*each.indices, *(held.term for held in each.conditions))
        return not any(term.ids & self._bit for term in terms)

    def start(self, term: Term) -> Term:
        """Its value for the very first thread, the first time round every loop."""
        return self._first(term)

    def loop_steps(self, term: Term) -> list[Term]:
        """How far it moves the next time round each loop that it depends on."""
        loops = (leaf for leaf in leaves(term) if leaf.role == "iteration")
        seconds = (self._first(Rewriter({loop: ONE})(term)) for loop in loops)
        return [(polynomial(each) - polynomial(self._first(term))).term() for each in seconds]

    @cached_property
    def write_guards(self) -> list[Guard]:
        """Those of the writes that move along the axis."""
        found = (guard for write in self.writes for guard in self.guards_of(write))
        return list({id(guard): guard for guard in found}.values())

    @cached_property
    def grid_strides(self) -> list[tuple[Guard, Term]]:
        """The loops that step by some multiple of the count, each with its step."""
        return [
            (guard, step)
            for guard in self.guards
            if guard.position.ids & ANY_COUNT
            for step in self.loop_steps(guard.position)
            if step.ids & ANY_COUNT
        ]

    def adapts(self, bind: Callable[[Term], Term]) -> bool:
        """Whether any count covers everything, as with a grid-stride loop."""
        for stride in self._strides:
            if not stride.start.ids & self._bit:
                continue
            if stride.step.ids & ANY_COUNT:
                return True
            step, slope = bind(stride.step).value, self.slope(stride.start)
            if slope is None or stride.start.kind in FLOATS:
                continue  # A ray that starts at the thread's pixel shares out no work.
            if step is None and any(not leaf.ids & _ANY_SIZE for leaf in leaves(stride.step)):
                if self._has_plain_write:
                    continue  # It walks along a row or a column of what is read.
                return True
            rate = bind(slope)
            if rate == bind(stride.step) or (step or 0) >= (rate.value or 2**63):
                return True
        return self._works_from_count and not self._has_plain_write

    @cached_property
    def _has_plain_write(self) -> bool:
        """Each thread writes one pixel, or one guarded element, whatever the count is."""
        for each in self.coordinates:
            guards = [term for guard in self.guards_of(each.access) for term in guard[:2]]
            is_pixel = each.access.resource.kind == "image" or each.index_rate is None
            if each.writes and each.per_thread and (guards or is_pixel):
                terms = (each.whole, *guards)
                is_plain = not any(term.ids & (ANY_COUNT | UNTRACED) for term in terms)
                if is_plain and not any(map(self.loop_steps, terms)):
                    return True
        return False

    @cached_property
    def _works_from_count(self) -> bool:
        indices = (index for access in self.accesses for index in access.indices)
        is_in_sight = self._count_reads == 1 and any(i.ids & COUNT[self.axis] for i in indices)
        for access in self.accesses:
            for term in (*access.indices, *(condition.term for condition in access.conditions)):
                if term.ids & COUNT[self.axis] and not _is_row_length(term, self.axis):
                    return True
                if term.ids & UNTRACED and self._count_reads and not is_in_sight:
                    return True
        return False

    def _position(self, index: Term) -> Term:
        """Goes down an index as long as one part holds this group id, and local ids with it."""
        term, best = index, None
        while True:
            if not term.ids & self._others:
                if best is not None and best.ids & ANY_LOCAL and not term.ids & ANY_LOCAL:
                    return best
                best = term
            parts = term.args[1:] if term.op == "select" else term.args
            moving = [part for part in parts if part.ids & self._bit]
            if not moving or (len(moving) > 1 and best is not None):
                return best or term
            term = moving[0]

    def _gathered(self, index: Term) -> Term | None:
        """The place in `w * 32 * group.y + … + w * local.y`, whose parts were written apart."""
        parts = {m: factor for m, factor in polynomial(index).parts.items() if m}
        moving = [m for m in parts if any(atom.ids & self._bit for atom in m)]
        if len(moving) != 1 or thread_id(self._bit) not in moving[0]:
            return None
        pitches = {
            m: [atom for atom in m if atom.role == "uniform" and atom in moving[0]]
            for m in parts
            if any(atom.ids & ANY_LOCAL for atom in m) and not any(a.ids & ANY_GROUP for a in m)
        }
        pitch = max(pitches.values(), key=len, default=[])
        own = [m for m in pitches if pitches[m] == pitch and (pitch or len(m) == 1)]
        # With no pitch and no constant to it, the step is the length of a row.
        is_row = not pitch and (self.axis > 0 or (parts[moving[0]] == 1 and len(pitches) == 1))
        place = Polynomial({m: parts[m] for m in (*moving, *own)})
        for atom in pitch:
            place = place.coefficient(atom)
        return None if is_row or not own else place.term()

    def _guard(self, condition: Term, origin: Origin) -> Guard | None:
        condition = bare(condition)
        if condition.op not in ("<", "<=", ">", ">="):
            return None
        op, (left, right) = condition.op, condition.args
        if op in _MIRRORED:
            op, left, right = _MIRRORED[op], right, left
        if not left.ids & self._bit or left.ids & self._others or right.ids & PER_THREAD:
            return None
        # `id / width < height` holds the id under their product.
        while op == "<" and (row := uncast(left)).op == "/" and row.kind in INTEGERS:
            if row.args[1].value is not None or row.args[1].ids:
                break
            left, right = row.args[0], apply("*", right, row.args[1], origin=right.origin)
        rate = self.slope(left)
        return Guard(left, right, op == "<=", rate, condition.origin or origin) if rate else None


def _is_row_length(term: Term, axis: int) -> bool:
    """Beside another axis's id, the count is only that."""
    return bool(term.ids & PER_THREAD & ~(GROUP[axis] | LOCAL[axis]))


def _zeroed(ids: int, loops: bool) -> Rewriter:
    def change(term: Term) -> Term | None:
        if term.op == "id":
            return ZERO if term.ids & ids else term
        # Dropped whole, so that an unknown size or pitch leaves no trace in `0 * size`.
        if term.op == "*" and any(rewrite(factor).value == 0 for factor in term.args):
            return ZERO
        if loops and term.op == "-" and term.kind == "uint":
            # A place before the first is negative, and does not wrap.
            return apply("-", *map(rewrite, term.args), kind="long")
        return ZERO if loops and term.role == "iteration" else None

    rewrite = Rewriter(change)
    return rewrite


@remembered
def footprint(behaviour: Behaviour, axis: int) -> Footprint:
    return Footprint(behaviour, axis)


def footprint_of(run: Run, axis: int) -> Footprint:
    """Where an id is flattened over axes that have only one group, those are left out of it."""
    idle = sum(GROUP[n] for n in range(3) if n != axis and run.counts[n].value == 1)
    return footprint(_without(run.kernel.behaviour, idle, GROUP[axis]), axis)


@remembered
def _without(behaviour: Behaviour, idle: int, bit: int) -> Behaviour:
    accesses = behaviour.accesses
    terms = [held.term for each in accesses for held in each.conditions]
    terms += [index for each in accesses for index in each.indices if index.ids & ANY_COUNT]
    terms += [held.term for held in behaviour.tests]
    if not any(term.ids & idle and term.ids & bit and not term.ids & UNTRACED for term in terms):
        return behaviour
    rewrite = _zeroed(idle, loops=False)

    def rewritten(conditions: tuple[Condition, ...]) -> tuple[Condition, ...]:
        return tuple(each._replace(term=rewrite(each.term)) for each in conditions)

    return replace(
        behaviour,
        accesses=tuple(
            each._replace(
                indices=tuple(map(rewrite, each.indices)), conditions=rewritten(each.conditions)
            )
            for each in accesses
        ),
        tests=rewritten(behaviour.tests),
        places=tuple(rewrite(each).at(each.origin) for each in behaviour.places),
    )


def cover(run: Run) -> Size:
    """The elements that one group covers on each axis; None where that is unknown or unbounded."""
    return _axis_cover(run, 0), _axis_cover(run, 1), _axis_cover(run, 2)


def _axis_cover(run: Run, axis: int) -> int | None:
    used = footprint_of(run, axis)
    if used.adapts(run.bind):
        return None
    placed = sorted(used.coordinates, key=lambda coordinate: not coordinate.per_thread)
    for rate in (*(g.rate for g in used.guards), *(c.index_rate or c.rate for c in placed)):
        value = run.bind(rate).value
        if value is not None and value >= 1 and value == int(value):
            return int(value)
    return None
