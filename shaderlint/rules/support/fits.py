"""Hold each axis's count to what the kernel covers. Decided once: one cause, one finding."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Literal, NamedTuple

from shaderlint.analysis.cover import Coordinate, Guard, footprint
from shaderlint.analysis.facts import Run, remembered
from shaderlint.analysis.symbolic.arithmetic import FLOATS, Value
from shaderlint.analysis.symbolic.division import Reading, leaves
from shaderlint.analysis.symbolic.rewrite import bare, subterms
from shaderlint.analysis.symbolic.terms import (
    GROUP,
    LOCAL,
    MURKY,
    ONE,
    PER_THREAD,
    Origin,
    Term,
    apply,
)
from shaderlint.lazy import lazy
from shaderlint.rules.support.effects import uncast
from shaderlint.rules.support.naming import counts_elements, counts_items_of, is_namesake
from shaderlint.rules.support.trials import Trial
from shaderlint.rules.support.ways import Way, ways

_SMALLEST_GROUP_DIVISOR = 4
"""Under this, a division that nothing ties to the data may only be halving a count."""
_VECTOR_BYTES = 8
"""A pointer to elements this large may be a cast of the host's array of smaller ones."""


class Extent(NamedTuple):
    """How far the kernel means to go: a guard's limit, or the length of what it indexes."""

    term: Term
    rate: Term
    origin: Origin
    guard: Guard | None = None
    coordinate: Coordinate | None = None
    by_name: bool = False
    """The host's value for the limit was not found, and this is the one that has its name."""


class Tie(NamedTuple):
    """The count is the extent over `assumed`."""

    extent: Extent
    reading: Reading
    assumed: float


class Misfit(NamedTuple):
    kind: Literal["skips", "surplus", "threads"]
    covered: float
    assumed: float
    extent: Term
    case: int
    origin: Origin
    tie: Tie | None = None


def close(a: Value | None, b: Value | None) -> bool:
    return a is not None and b is not None and abs(a - b) <= 0.004 * max(abs(a), abs(b))


class Fit(Trial):
    """One axis of one run, on one way through the host's branches."""

    def __init__(self, run: Run, axis: int, way: Way) -> None:
        super().__init__(run.dispatch, way)
        self.run = run
        self.axis = axis
        self.size = way.terms[1]
        self.used = footprint(run.kernel.behaviour, axis)

    def bind(self, term: Term) -> Term:
        """One of the kernel's terms, in the host's values."""
        return term if term.value is not None else self.way.follow(self.run.bind(term))

    @lazy
    def adapts(self) -> bool:
        return self.used.adapts(self.bind)

    @lazy
    def main(self) -> Coordinate | None:
        """The access that best shows what a group covers."""
        placed = (c for c in self.used.coordinates if c.per_thread and not c.position.ids & MURKY)
        return next((c for c in placed if (self.value(self.bind(c.rate)) or 0) > 1), None)

    @property
    def image_axis(self) -> int | None:
        return self.axis if self.main and self.main.access.resource.kind == "image" else None

    def same(self, divisor: Term, rate: Term) -> bool:
        return close(self.value(divisor), self.value(rate)) and self._comparable(divisor, rate)

    def _comparable(self, divisor: Term, rate: Term) -> bool:
        return leaves(divisor).keys() == leaves(rate).keys()

    @lazy
    def matched(self) -> Reading | None:
        """The first reading whose divisor is something that a group covers."""
        for reading in self.readings:
            if (self.value(reading.divisor) or 0) > 1 and any(
                self.same(reading.divisor, self.bind(rate)) for rate in self.used.rates
            ):
                return reading
        return None

    @lazy
    def extents(self) -> list[Extent]:
        """Guards first. A length counts only where nothing else decides which threads write."""
        found: dict[tuple[Term, Term], Extent] = {}
        for guard in self.used.guards:
            limit, start = self.bind(guard.limit), self.bind(self.used.start(guard.position))
            namesakes = (r.extent for r in self.readings if is_namesake(r.extent, limit))
            namesake = next(namesakes, None) if limit is guard.limit else None
            limit = namesake or limit
            limit = limit if start.value == 0 else apply("-", limit, start, kind="long")
            limit = apply("+", limit, ONE, kind="long") if guard.inclusive else limit
            rate = self.bind(guard.rate)
            extent = Extent(limit, rate, guard.origin, guard, by_name=namesake is not None)
            found.setdefault((limit, rate), extent)
        for coordinate in self.used.coordinates if self.run.lengths else ():
            access = coordinate.access
            lengths = self.run.lengths.get(access.resource.name, ())
            if (
                coordinate.index_rate
                and coordinate.per_thread
                and len(lengths) >= len(access.indices)
                and (len(access.indices) > 1 or len(lengths) == 1)
                and not access.resource.byte_addressed
                and not any(test.term.ids & (PER_THREAD | MURKY) for test in access.conditions)
            ):
                length = self.way.follow(lengths[coordinate.dimension])
                rate = self.bind(coordinate.index_rate)
                offset = self.bind(self.used.start(coordinate.whole)).value
                if offset is not None and abs(offset) < (rate.value or 1):
                    extent = Extent(length, rate, access.origin, None, coordinate)
                    found.setdefault((length, rate), extent)
        return list(found.values())

    def reaches(self, extent: Extent) -> bool:
        """In every case the groups get to the extent, with at most a group or two to spare."""
        ends, rates = self.values(extent.term), self.values(extent.rate)
        for case in self.sensible:
            end, rate = ends[case], rates[case]
            if end is None or rate is None or not 0 <= self.groups[case] * rate - end <= 2 * rate:
                return False
        return bool(self.sensible)

    def tie(self, extent: Extent) -> Tie | None:
        if (self.value(extent.rate) or 0) <= 0:
            return None
        for reading in (*self.readings, Reading(self.count, ONE, self.count, False)):
            scale, divisor = self._scale(reading.extent, extent.term), self.value(reading.divisor)
            if scale and divisor and (reading.step is self.count or self.follows(reading)):
                assumed = divisor / scale
                whole = round(assumed)
                return Tie(extent, reading, whole if close(whole, assumed) else assumed)
        return None

    def _scale(self, host: Term, kernel: Term) -> float | None:
        """The factor between two extents that are one quantity, apart from a small border."""
        if bare(host) == bare(kernel):
            return 1
        if host.value is not None or kernel.value is not None:
            return 1 if host.value == kernel.value else None
        ours, theirs = self.values(host), self.values(kernel)
        pairs = [(ours[case], theirs[case]) for case in self.sensible]
        known = sorted((a, b) for a, b in pairs if a is not None and b is not None)
        if len(known) < max(len(pairs), 3):
            return None
        (a0, b0), (a1, b1) = known[0], known[-1]
        if a1 - a0 < 1000 or b1 - b0 < 250:
            return None
        scale = (a1 - a0) / (b1 - b0)
        steady = all(abs(a - a0 - scale * (b - b0)) <= 2 * scale + 2 for a, b in known)
        return scale if steady and abs(a0 - scale * b0) <= 32 * max(scale, 1) else None

    @lazy
    def ties(self) -> list[Tie]:
        found = [tie for extent in self.extents if (tie := self.tie(extent))]
        # A name is too little to say that work is skipped: it may mean a smaller copy of the data.
        found = [
            tie
            for tie in found
            if not tie.extent.by_name or tie.assumed <= (self.value(tie.extent.rate) or 0)
        ]
        return [tie for tie in found if tie.extent.guard] or found

    @lazy
    def is_confirmed(self) -> bool:
        """The kernel's own guards or buffers show that the count is the right one."""
        guarded = any(tie.extent.guard for tie in self.ties)
        extents = (extent for extent in self.extents if extent.guard or not guarded)
        return any(close(tie.assumed, self.value(tie.extent.rate)) for tie in self.ties) or any(
            map(self.reaches, extents)
        )

    @lazy
    def misfit(self) -> Misfit | None:
        if not self.sensible or not self.value(self.size) or self.adapts or self.is_confirmed:
            return None
        if self.ties:
            return self._tied_misfit(self.ties[0])
        if self.matched:
            return None
        return self._undivided() or self._untied_misfit()

    def _tied_misfit(self, tie: Tie) -> Misfit | None:
        extent, assumed = tie.extent, tie.assumed
        rate = self.value(extent.rate) or 0
        undivided = close(assumed, 1)
        if not undivided and not self._comparable(tie.reading.divisor, extent.rate):
            return None
        if extent.guard and self._mixes_axes(extent.guard.position, assumed):
            return None
        ends = [end or 0 for end in self.values(extent.term)]
        covered = [n * (r or 0) for n, r in zip(self.groups, self.values(extent.rate), strict=True)]
        cases = self.witnesses(self.image_axis)
        if assumed > rate:
            # A division that matches, under a second one, takes a part of the data on purpose.
            outer = self.readings[: self.readings.index(tie.reading)] if self.division else []
            if any(self.same(reading.divisor, extent.rate) for reading in outer):
                return None
            if assumed % rate == 0 and self._reaches_further(self.value(extent.term)):
                return None
            case = self.first_possible(c for c in cases if 0 < covered[c] < ends[c])
            kind: Literal["skips", "surplus", "threads"] = "skips"
        else:
            if not self._bounds_every_write(tie):
                return None
            case = self.first_possible(c for c in cases if covered[c] >= ends[c] + 2 * rate)
            kind = "threads" if undivided and (self.value(self.size) or 0) > 1 else "surplus"
        if case is None:
            return None
        same = self.values(tie.reading.extent) == self.values(extent.term)
        shown = tie.reading.extent if same else extent.term
        return Misfit(kind, rate, assumed, shown, case, extent.origin, tie)

    def _mixes_axes(self, position: Term, assumed: float) -> bool:
        """The count suits the threads that the index uses, so the fault is the index's stride."""
        return not position.ids & LOCAL[self.axis] and any(
            position.ids & LOCAL[other] and self.run.size[other].value == assumed
            for other in range(3)
        )

    def _bounds_every_write(self, tie: Tie) -> bool:
        """Whether threads past the extent have nothing else to do."""
        if tie.extent.coordinate:
            placed = (other.extent.coordinate for other in self.ties)
            return any(coordinate and coordinate.writes for coordinate in placed)
        return self.guards_every_write()

    def guards_every_write(self) -> bool:
        """With a limit that is the very extent that the count comes from."""
        limits = {other.extent.guard.limit for other in self.ties if other.extent.guard}
        return bool(limits) and all(
            any(guard.limit in limits for guard in self.used.guards_of(write))
            for write in self.used.writes
        )

    def _reaches_further(self, end: Value | None = None) -> bool:
        """Whether a thread also takes elements beyond its group's, as in `a[i + half]`."""
        for distance, rate in self._distances():
            value, reach = self.value(self.bind(distance)), self.value(self.bind(rate))
            if value is None or reach is None or reach <= abs(value) < (end or 2**63):
                return True
        return False

    def _distances(self) -> Iterator[tuple[Term, Term]]:
        starts: dict[tuple[str, int], Term] = {}
        for coordinate in self.used.coordinates:
            access, rate = coordinate.access, coordinate.index_rate
            if rate and (coordinate.writes or len(access.indices) == 1):
                start = self.used.start(coordinate.whole)
                first = starts.setdefault((access.resource.name, coordinate.dimension), start)
                if start != first:
                    yield apply("-", start, first, kind="long"), rate
                if step := self.used.loop_step(coordinate.whole):
                    yield step, rate
        for guard in (guard for write in self.used.writes for guard in self.used.guards_of(write)):
            if step := self.used.loop_step(guard.position):
                yield step, guard.rate

    def _main_rate(self, main: Coordinate) -> Term:
        """In `id * 4 + k`, a guard on the sum shows that a thread takes four elements."""
        guards = list(self.used.guards_of(main.access))
        on_index = len(guards) == 1 and guards[0].position in subterms(main.whole)
        is_larger = on_index and main.position in subterms(guards[0].position)
        return self.bind(guards[0].rate if is_larger else main.rate)

    def _undivided(self) -> Misfit | None:
        """An element count passed as it is, where no guard or length proves that."""
        main, size = self.main, self.value(self.size) or 0
        if main is None or size <= 1 or self.value(self._main_rate(main)) != size:
            return None
        rates = (self.value(self.bind(rate)) for rate in self.used.rates)
        if any(rate is not None and rate < size for rate in rates) or not all(
            coordinate.per_thread for coordinate in self.used.coordinates
        ):
            return None
        if self.division is None:
            guards = self.used.guards
            if any(self.bind(guard.limit) is not guard.limit for guard in guards):
                return None
            buffer = main.access.resource.name
            # With a size of its own, a shader seldom gives each group one whole record.
            is_its_length = self.run.kernel.size and buffer not in self.run.lengths
            if not counts_elements(self.count, [g.limit for g in guards], self.image_axis) and not (
                is_its_length and counts_items_of(self.count, buffer)
            ):
                return None
            extent = self.count
        elif (
            self.division is not self.readings[0]
            and close(self.value(self.division.divisor), 1)
            and close(self.value(self.readings[0].divisor), 1 / size)
        ):
            extent = self.division.extent
        else:
            return None
        case = self.first_possible(self.witnesses(self.image_axis))
        return (
            None if case is None else Misfit("threads", size, 1, extent, case, main.access.origin)
        )

    def _untied_misfit(self) -> Misfit | None:
        main, reading = self.main, self.division
        if main is None or reading is None or reading is not self.readings[0]:
            return None
        rate = self._main_rate(main)
        covered, assumed = self.value(rate) or 0, self.value(reading.divisor) or 0
        if assumed < _SMALLEST_GROUP_DIVISOR or not self._comparable(reading.divisor, rate):
            return None
        if covered < (self.value(self.size) or 0) < assumed:
            return None  # the output of a reduction, which says nothing of what was read
        if not main.writes and not all(other.per_thread for other in self.used.coordinates):
            return None
        if assumed % covered == 0 and self._may_cover_more(reading, main, covered, assumed):
            return None
        if not self.follows(reading):
            return None
        ends = [end or 0 for end in self.values(reading.extent)]
        cases = self.witnesses(self.image_axis)
        if assumed > covered:
            case = self.first_possible(c for c in cases if 0 < self.groups[c] * covered < ends[c])
        else:
            case = self.first_possible(
                c for c in cases if (self.groups[c] - 2) * covered >= ends[c]
            )
        if case is None:
            return None
        kind: Literal["skips", "surplus"] = "skips" if assumed > covered else "surplus"
        return Misfit(kind, covered, assumed, reading.extent, case, main.access.origin)

    def _may_cover_more(
        self, reading: Reading, main: Coordinate, covered: float, assumed: float
    ) -> bool:
        """Signs that the extent is in other units than the index, or is shared out further."""
        divisor = uncast(reading.divisor)
        if divisor.op == "*" and any(self.value(factor) == covered for factor in divisor.args):
            return True
        resource = main.access.resource
        if resource.kind == "pointer" and (resource.element_bytes or 0) >= _VECTOR_BYTES:
            return True
        return self._reaches_further() or self._scales_unseen(assumed)

    def _scales_unseen(self, assumed: float) -> bool:
        """Whether some access may move at the divisor's rate, by a factor that is not known."""
        if self.run.kernel.behaviour.samples and self._reduces_both_axes(assumed):
            return True
        for coordinate in self.used.coordinates:
            if coordinate.index_rate and self.value(self.bind(coordinate.index_rate)) is None:
                through_float = any(
                    part.kind in FLOATS and part.ids & GROUP[self.axis]
                    for part in subterms(coordinate.whole)
                )
                if not through_float or self._reduces_both_axes(assumed):
                    return True
        return False

    def _reduces_both_axes(self, assumed: float) -> bool:
        """A sampler hides its texture's size, so a half-size pass shows only in the other axis."""
        ratio = assumed / (self.value(self.size) or 1)
        return self.axis < 2 and any(
            other.division
            and close(other.value(other.division.divisor), ratio * (other.value(other.size) or 0))
            for other in fits(self.run)[1 - self.axis]
        )


@remembered
def fits(run: Run) -> tuple[list[Fit], ...]:
    """For each axis, one for each way that its count can go. None for a plain 1."""
    return tuple(
        [
            Fit(run, axis, way)
            for way in ways((run.counts[axis], run.size[axis]))
            if bare(way.terms[0]).op != "const" or (way.terms[0].value or 0) > 1
        ]
        for axis in range(3)
    )


def misfits(run: Run) -> list[tuple[Fit, Misfit]]:
    """At most one an axis. Branches may go together unseen, so one way that fits clears it."""
    found = []
    if run.dispatch.indirect or run.dispatch.commas:
        return []
    for axis in fits(run):
        faulty = [(fit, fit.misfit) for fit in axis if fit.misfit]
        if faulty and not any(fit.misfit is None and fit.sensible for fit in axis):
            found.append(faulty[0])
    return found
