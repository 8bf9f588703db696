"""One axis of a run: the host's count, and the evidence of how far the kernel means to go."""

from __future__ import annotations

from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

from shaderlint.coverage.cover import ANY_COUNT, Coordinate, Guard, footprint_of
from shaderlint.coverage.folding import unfolded
from shaderlint.coverage.trials import Trial
from shaderlint.coverage.ways import Way, ways
from shaderlint.facts import Run, remembered
from shaderlint.symbolic.arithmetic import Value
from shaderlint.symbolic.division import Reading, leaves
from shaderlint.symbolic.polynomial import polynomial
from shaderlint.symbolic.rewrite import bare, subterms, uncast
from shaderlint.symbolic.terms import ONE, UNTRACED, Origin, Term, apply


class Meant(NamedTuple):
    """How far the kernel means to go: a guard's limit, or the extent of what it indexes."""

    end: Term
    """In the host's values, and counted from the first thread's place."""
    rate: Term
    origin: Origin
    guard: Guard | None = None
    coordinate: Coordinate | None = None
    image: str = ""
    """The image whose own extent this is."""


class Tie(NamedTuple):
    """The count is what is meant, over `assumed`."""

    meant: Meant
    reading: Reading
    assumed: float


class Pace(NamedTuple):
    """How far the threads move for each group, by the access or the guard that shows it best."""

    rate: Term
    origin: Origin
    coordinate: Coordinate | None = None


def close(a: Value | None, b: Value | None) -> bool:
    return a is not None and b is not None and abs(a - b) <= 0.004 * max(abs(a), abs(b))


def comparable(divisor: Term, rate: Term) -> bool:
    """Whether the two are made of the same unknowns."""
    return leaves(divisor).keys() == leaves(rate).keys()


class Axis(Trial):
    """On one way through the host's branches."""

    def __init__(self, run: Run, number: int, way: Way, *others: Term) -> None:
        super().__init__(run.dispatch, way, *others)
        self.run = run
        self.number = number
        self.size = way.terms[1]
        self.used = footprint_of(run, number)

    def bind(self, term: Term) -> Term:
        """One of the kernel's terms, in the host's values."""
        return term if term.value is not None else self.way.follow(self.run.bind(term))

    def amount(self, term: Term) -> Value | None:
        """The value of one of the kernel's terms."""
        return self.value(self.bind(term))

    def same(self, divisor: Term, rate: Term) -> bool:
        return close(self.value(divisor), self.value(rate)) and comparable(divisor, rate)

    @cached_property
    def threads(self) -> Value:
        return self.value(self.size) or 0

    @cached_property
    def pace(self) -> Pace | None:
        """Writes come first, unless they are a reduction's few results."""
        found = [
            Pace(self.bind(self._guarded_rate(each)), each.access.origin, each)
            for each in self.used.coordinates
            if each.per_thread and not each.position.ids & UNTRACED
        ]
        found += [Pace(self.bind(g.rate), g.origin) for g in self.used.guards if g.per_thread]
        if not found and self.run.kernel.behaviour.complete and self.used.has_one_place:
            found = [Pace(self.bind(rate), origin) for rate, origin in self.used.places]
        found = [each for each in found if (self.value(each.rate) or 0) > 1]
        return min(found, key=lambda p: (self.value(p.rate) or 0) < self.threads, default=None)

    def rows(self) -> Pace | None:
        """With groups of 64×1, an image's height that is divided by 64 as its width is."""
        by = self.division and self.division.divisor.value
        if self.threads != 1 or not by or by not in [size.value for size in self.run.size]:
            return None
        rows = (c for c in self.used.coordinates if c.writes and c.access.resource.kind == "image")
        row = next((each for each in rows if self.amount(each.rate) == 1), None)
        return row and Pace(self.bind(row.rate), row.access.origin, row)

    def _guarded_rate(self, coordinate: Coordinate) -> Term:
        """In `id * 4 + k`, a guard on the sum shows that a thread takes four elements."""
        guards = list(self.used.guards_of(coordinate.access))
        on_index = len(guards) == 1 and guards[0].position in subterms(coordinate.whole)
        is_larger = on_index and coordinate.position in subterms(guards[0].position)
        return guards[0].rate if is_larger else coordinate.rate

    @property
    def image_axis(self) -> int | None:
        """The side of an image that the threads go along, if they do."""
        placed = self.pace and self.pace.coordinate
        is_image = placed and placed.access.resource.kind == "image"
        return min(placed.dimension, 2) if placed and is_image else None

    @cached_property
    def matched(self) -> Reading | None:
        """The first reading whose divisor is something that a group covers."""
        for reading in (each for each in self.readings if each.divides):
            if (self.value(reading.divisor) or 0) > 1 and any(
                self.same(reading.divisor, self.bind(rate)) for rate in self.used.rates
            ):
                return reading
        return None

    @cached_property
    def evidence(self) -> list[list[Meant]]:
        """The best first: the guards of writes, other guards, then what is written and read."""
        # A limit that is made from the count holds for any count.
        guards = [guard for guard in self.used.guards if not guard.limit.ids & ANY_COUNT]
        of_writes = [guard for guard in guards if guard in self.used.write_guards]
        others = [guard for guard in guards if guard not in of_writes]
        extents = list(self._extents())
        tiers = (
            map(self._limit, of_writes),
            map(self._limit, others),
            (each for each in extents if each.coordinate and each.coordinate.writes),
            (each for each in extents if each.coordinate and not each.coordinate.writes),
        )
        distinct = ({each[:2]: each for each in reversed(list(tier))} for tier in tiers)
        return [list(reversed(tier.values())) for tier in distinct]

    @property
    def meant(self) -> list[Meant]:
        return [each for tier in self.evidence for each in tier]

    def _limit(self, guard: Guard) -> Meant:
        end, start = self.bind(guard.limit), self.bind(self.used.start(guard.position))
        # The threads of an apron lie before the group's first element, and as far past its last.
        spare = self.threads - (self.amount(guard.rate) or self.threads)
        is_at_zero = start.value is not None and min(-spare, 0) <= start.value <= 0
        end = end if is_at_zero else apply("-", end, start, kind="long")
        end = apply("+", end, ONE, kind="long") if guard.inclusive else end
        if self.stands_in and self.division and polynomial(end) == polynomial(self.division.extent):
            end = self.division.extent
        limit = uncast(guard.limit)
        measured = limit.data.detail[0] if limit.role == "length" else ""
        resources = (access.resource for access in self.used.writes)
        is_image = any(each.name == measured and each.kind == "image" for each in resources)
        return Meant(end, self.bind(guard.rate), guard.origin, guard, None, measured * is_image)

    def _extents(self) -> Iterator[Meant]:
        for coordinate in self.used.coordinates if self.run.lengths else ():
            access, resource = coordinate.access, coordinate.access.resource
            lengths = self.run.lengths.get(resource.name, ())
            if (
                coordinate.index_rate
                and coordinate.per_thread
                and len(lengths) >= len(access.indices)
                and (len(access.indices) > 1 or len(lengths) == 1)
                and not resource.byte_addressed
            ):
                rate = self.bind(coordinate.index_rate)
                offset = self.bind(self.used.start(coordinate.whole)).value
                if offset is not None and abs(offset) < (rate.value or 1):
                    end = self.way.follow(lengths[coordinate.dimension])
                    image = resource.name * (resource.kind == "image")
                    yield Meant(end, rate, access.origin, None, coordinate, image)

    def spare(self, meant: Meant) -> dict[int, float] | None:
        return self.past(meant.end, meant.rate)

    def past(self, extent: Term, each: Term) -> dict[int, float] | None:
        """In each case, the groups that lie past the end. None where the end is not known."""
        ends, rates = self.values(extent), self.values(each)
        found = {}
        for case in self.sensible:
            end, rate = ends[case], rates[case]
            if end is None or not rate or rate < 0:
                return None
            found[case] = self.groups[case] - end / rate
        return found or None

    def reaches(self, meant: Meant) -> bool:
        """In every case the groups get to the end, with at most a group or two to spare."""
        spare = self.spare(meant)
        return spare is not None and all(0 <= each <= 2 for each in spare.values())

    def tie(self, meant: Meant) -> Tie | None:
        if (self.value(meant.rate) or 0) <= 0:
            return None
        for reading in (*self.readings, Reading(self.count, ONE, self.count, False)):
            scale, divisor = self._scale(reading.extent, meant.end), self.value(reading.divisor)
            if scale and divisor and (reading.step is self.count or self.follows(reading)):
                assumed = divisor / scale
                whole = round(assumed)
                return Tie(meant, reading, whole if close(whole, assumed) else assumed)
        return None

    def _scale(self, host: Term, kernel: Term) -> float | None:
        """The factor between two extents that are one quantity, apart from a small border."""
        if uncast(host) == uncast(kernel):
            return 1
        if host.value is not None or kernel.value is not None:
            return 1 if host.value == kernel.value else None
        if self.stands_in and not any(part == bare(host) for part in subterms(kernel)):
            return None  # The two were given their values apart.
        ours, theirs = self.values(host), self.values(kernel)
        pairs = [(ours[case], theirs[case]) for case in self.sensible]
        known = sorted((a, b) for a, b in pairs if a is not None and b is not None)
        if len(known) < max(len(pairs), 3):
            return None
        (a0, b0), (a1, b1) = known[0], known[-1]
        if a1 - a0 < 1000 or b1 - b0 < 250:
            return None
        scale = (a1 - a0) / (b1 - b0)
        padding = 2 * scale + max(2, self.value(self.division.divisor) or 0 if self.division else 0)
        steady = all(abs(a - a0 - scale * (b - b0)) <= padding for a, b in known)
        return scale if steady and abs(a0 - scale * b0) <= 32 * max(scale, 1) + padding else None

    @cached_property
    def ties(self) -> list[Tie]:
        """Those of the best evidence that the count has anything to do with."""
        for tier in self.evidence:
            found = [tie for meant in tier if (tie := self.tie(meant))]
            if found or any(map(self.reaches, tier)):
                return found
        return []

    @cached_property
    def reached(self) -> Meant | None:
        """The evidence that the count is the right one, rounding aside."""
        for tier in self.evidence:
            ties = [tie for tie in self.ties if tie.meant in tier]
            suited = (tie.meant for tie in ties if close(tie.assumed, self.value(tie.meant.rate)))
            found = next(filter(self.reaches, tier), None) or next(suited, None)
            if found or ties:
                return found
        return None

    def beside(self) -> Iterator[Axis]:
        """The run's other axes."""
        for number, others in enumerate(axes(self.run)):
            yield from others if number != self.number else ()


@remembered
def axes(run: Run) -> tuple[list[Axis], ...]:
    """For x, y and z, one for each way that the count can go."""
    run = unfolded(run)
    return tuple([Axis(run, n, way) for way in _open_ways(run, n)] for n in range(3))


def _open_ways(run: Run, number: int) -> list[Way]:
    """Where the host's tests would rule out every one, they were made at different times."""
    every = ways((run.counts[number], run.size[number]))
    return [way for way in every if not way.contradicts(run.dispatch)] or every
