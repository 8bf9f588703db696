"""Two threads at one address, with nothing that orders them."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import compress, groupby, product, repeat
from math import gcd, inf
from typing import Any, Literal, NamedTuple

from shaderlint.kernels.machine.guards import (
    exclude_each_other,
    holds_ticket,
    is_chosen,
    keeps_extreme,
)
from shaderlint.kernels.machine.indices import trials, unknowns_in
from shaderlint.kernels.machine.lanes import (
    DATA,
    TICKET,
    VARIES,
    Threads,
    differ,
    is_known,
    is_vague,
)
from shaderlint.kernels.machine.memory import Event, Log, Region
from shaderlint.kernels.machine.values import Subscript
from shaderlint.symbolic.rewrite import uncast
from shaderlint.symbolic.terms import ANY_LOCAL, PER_THREAD, Term

_MOST_PIECES = 64
_IDEMPOTENT = ("|", "&", "||", "&&", "min", "max", "select")
_WORD = 4
_OUTSIDE = 1 << 31
Reach = Literal["wave", "group", "groups"]


class Pair(NamedTuple):
    earlier: Event
    later: Event
    threads: tuple[int, int]
    is_proved: bool
    reach: Reach


class Footprint:
    """The addresses that an event's likely threads touch, cut to the smallest size in use."""

    def __init__(self, event: Event, piece: int, threads: Threads) -> None:
        self.event, self.piece = event, piece
        self.threads = event.lanes.numbers(threads)
        self.addresses = event.lanes.each(event.cell.offset, threads)
        pieces = event.cell.size // piece
        if 1 < pieces <= _MOST_PIECES:
            self.threads = [thread for thread in self.threads for _ in range(pieces)]
            self.addresses = [at + n * piece for at in self.addresses for n in range(pieces)]
        event.lanes.spend(1 + len(self.threads) // 128)

    @cached_property
    def touched(self) -> set[Any]:
        return set(self.addresses)

    @cached_property
    def ends(self) -> dict[Any, tuple[int, int]]:
        """The first and the last thread at each address."""
        first = dict(zip(reversed(self.addresses), reversed(self.threads), strict=True))
        last = dict(zip(self.addresses, self.threads, strict=True))
        self.event.lanes.spend(1 + len(self.threads) // 32)
        return {address: (first[address], thread) for address, thread in last.items()}

    def threads_at(self, address: Any) -> list[int]:
        if address not in self.ends:
            return []
        first, last = self.ends[address]
        return (
            [first]
            if first == last
            else list(compress(self.threads, map(address.__eq__, self.addresses)))
        )


class Search:
    def __init__(self, log: Log, wave: int) -> None:
        self._log, self._wave = log, wave

    def within_group(self, region: Region) -> Iterator[Pair]:
        """The gravest pair of each interval."""
        piece = _piece(region.events)
        likely = [event for event in region.events if event.mask.likely]
        for _, interval in groupby(likely, lambda event: event.clock.interval):
            events = _distinct(list(interval))
            if not any(event.writes for event in events):
                continue
            prints = [Footprint(event, piece, event.mask.likely) for event in events]
            pairs = (self._pair(*each) for each in self._suspects(prints, region))
            if pair := _gravest(pairs) or self._at_any_index(region, prints):
                yield pair

    def _suspects(
        self, prints: list[Footprint], region: Region
    ) -> Iterator[tuple[Footprint, Footprint, Any]]:
        owners: dict[Any, int] = {}
        writes = [each for each in prints if each.event.writes]
        if all(each.event.mode == "atomic" and not each.event.is_plain for each in prints):
            return
        shared = [list(map(owners.setdefault, w.addresses, w.threads)) != w.threads for w in writes]
        clash = any(shared)
        reads = [each for each in prints if not each.event.writes]
        if not clash:
            reads = [r for r in reads if list(map(owners.get, r.addresses, r.threads)) != r.threads]
        else:
            reads = [r for r in reads if not owners.keys().isdisjoint(r.addresses)]
        used = [Footprint(r.event, r.piece, self._log.readers(r.event)) for r in reads]
        # A lost update says more than the read that begins it, and is another rule's.
        ordered = writes + used
        if region.kind == "shared":
            ordered.sort(key=lambda each: each.event.moment)
        for at, later in enumerate(ordered if clash or used else ()):
            self._log.lanes.spend(at // 16)
            for earlier in reversed(ordered[: at + 1]):
                count = earlier.event.writes + later.event.writes
                if count == 1 or (count == 2 and clash):
                    if not earlier.touched.isdisjoint(later.touched):
                        first, second = sorted((earlier, later), key=lambda e: e.event.moment)
                        yield first, second, writes

    def between_groups(self, region: Region, other: Region, theirs: Search) -> Iterator[Pair]:
        sides = [_distinct([e for e in each.events if e.mask.likely]) for each in (region, other)]
        piece = _piece(sides[0] + sides[1])
        prints = [[Footprint(e, piece, e.mask.likely) for e in side] for side in sides]
        written = [{at for f in side if f.event.writes for at in f.addresses} for side in prints]
        for at, search in enumerate((self, theirs)):
            prints[at] = [
                f if f.event.writes else Footprint(f.event, piece, search._log.readers(f.event))
                for f in prints[at]
                if f.event.writes or not written[1 - at].isdisjoint(f.addresses)
            ]
        writes = [each for side in prints for each in side if each.event.writes]
        pairs = (
            self._pair(a, b, writes)
            for a, b in sorted(
                product(*prints), key=lambda p: not (p[0].event.writes and p[1].event.writes)
            )
            if (a.event.writes or b.event.writes) and a.event.clock.grid == b.event.clock.grid
        )
        if not region.is_coherent and (pair := _gravest(pairs)):
            yield pair

    def _pair(self, a: Footprint, b: Footprint, writes: list[Footprint]) -> Pair | None:
        one, other = a.event, b.event
        one.lanes.spend(1)
        if not _may_meet(one, other):
            return None
        found = None
        small, large = sorted((a.ends, b.ends), key=len)
        common = [address for address in small if address in large]
        one.lanes.spend(len(small) // 128)
        for address in common if len(common) <= 16 else common[:: len(common) // 8] + common[-2:]:
            for threads in dict.fromkeys(product(a.ends[address], b.ends[address])):
                reach = self._reach(one, other, *threads)
                if reach and not (found and reach == "wave"):
                    if _matters(one, other, threads, address, writes):
                        found = Pair(
                            one, other, threads, self._is_proved(one, other, threads), reach
                        )
                        if reach != "wave":
                            return found
        return found

    def _reach(self, one: Event, other: Event, first: int, second: int) -> Reach | None:
        if one.lanes is not other.lanes:
            return "groups"
        if first // self._wave != second // self._wave:
            return "group"
        is_ordered = one.clock.wave != other.clock.wave or (
            one.is_collective and other.is_collective
        )
        return None if first == second or is_ordered else "wave"

    def _is_proved(self, one: Event, other: Event, threads: tuple[int, int]) -> bool:
        return all(
            event.is_sure(thread)
            and not event.doubt
            and not (event.is_collective or event.is_unused or event.is_plain)
            for event, thread in zip((one, other), threads, strict=True)
        )

    def _at_any_index(self, region: Region, prints: list[Footprint]) -> Pair | None:
        """An access at an index that is not known, against others at every element it may mean."""
        if region.kind != "shared" or region.is_lost:
            return None
        known = [each for each in prints if all(map(is_known, each.addresses))]
        blind = [each.event for each in prints if known and not is_known(each.addresses[0])]
        # Of a loop's rounds, the first and the last.
        ends = (each for way in (blind, blind[::-1]) for each in {e.at: e for e in way}.values())
        return _gravest(self._blindly(region, each, known) for each in dict.fromkeys(ends))

    def _blindly(self, region: Region, event: Event, known: list[Footprint]) -> Pair | None:
        piece, owners = known[0].piece, dict[Any, tuple[Event, int]]()
        for each in known:
            other = each.event
            first, second = sorted((event, other), key=lambda e: e.moment)
            if (event.writes or other.writes) and _may_meet(first, second):
                owners.update(zip(each.addresses, zip(repeat(other), each.threads), strict=True))
        leaves = unknowns_in(event) if owners else set()
        # An unknown offset may lead to a part of the array that nothing else touches.
        if not all(leaf.ids & (DATA | TICKET) for leaf in leaves):
            if event.mode == "write" and not event.is_update:
                if len(owners) * piece < (region.bytes or inf):
                    return None
            elif not _filled(region, event, piece) <= owners.keys():
                return None
        if not leaves:
            return None
        threads = event.mask.likely if event.writes else self._log.readers(event)
        found = []
        for addresses in trials(event, leaves, threads):
            pairs = (
                self._blind_pair(event, thread, *owners[address])
                for thread, address in zip(event.lanes.numbers(threads), addresses, strict=True)
                if address in owners
            )
            if not owners.keys().isdisjoint(addresses):
                found.append(_gravest(pairs))
        hits = list(filter(None, found))
        return hits[0] if len(hits) * 2 > len(found) else None

    def _blind_pair(self, event: Event, thread: int, other: Event, owner: int) -> Pair | None:
        reach = self._reach(event, other, thread, owner)
        if reach is None:
            return None
        if event.mode == other.mode == "write" and not event.is_update:
            if not differ(event.stored(thread), other.stored(owner)):
                return None
        if not other.writes and not self._log.readers(other) >> 8 * owner & 1:
            return None
        if other.moment < event.moment:
            return Pair(other, event, (owner, thread), False, reach)
        return Pair(event, other, (thread, owner), False, reach)


def _filled(region: Region, event: Event, piece: int) -> set[Any]:
    """Where a load may find a value, with None for anywhere."""
    found: set[Any] = set()
    for write in region.writes:
        is_fill = write.mode == "write" and not write.is_update and write.mask.likely
        if is_fill and write.clock.interval <= event.clock.interval:
            addresses = Footprint(write, piece, write.mask.likely).addresses
            found.update(addresses if all(map(is_known, addresses)) else [None])
    return found


def _piece(events: list[Event]) -> int:
    """The most bytes that any two accesses share wholly or not at all."""
    piece = gcd(*(event.cell.size for event in events))
    for event in events if piece > _WORD else ():
        if not event.cell.path and event.lanes.all_known(event.cell.offset, event.mask.may):
            piece = gcd(piece, *map(int, event.addresses))
    return piece


def _distinct(events: list[Event]) -> list[Event]:
    """A loop may read one element many times."""
    kept: dict[object, Event] = {}
    for event in events:
        key = event.at, event.cell.offset, event.mask[:2], event.clock, event.mask.path
        kept.setdefault(event if event.mode == "write" else key, event)
    return list(kept.values())


def _gravest(pairs: Iterator[Pair | None]) -> Pair | None:
    """The first, unless it lies within a wave and a later one does not."""
    first = None
    for pair in filter(None, pairs):
        if pair.reach != "wave":
            return pair
        first = first or pair
    return first


def _may_meet(one: Event, other: Event) -> bool:
    modes = {one.mode, other.mode}
    region = one.cell.region
    if _is_passed_over(one, other) or _is_passed_over(other, one):
        return False
    if modes == {"atomic"} and not _are_out_of_turn(one, other):
        return False
    if modes == {"atomic", "read"} and (region.kind != "shared" or region.is_packed):
        return False
    if "atomic" in modes and "write" not in modes and not (one.writes or other.writes):
        return False
    if one.lanes is other.lanes and not one.writes and one.clock.waits != other.clock.waits:
        return False  # to overwrite what was read, it is enough to have waited
    if region.kind != "shared" and any(map(holds_ticket, (one, other))):
        return False
    a, b = one.mask.path, other.mask.path
    if one.lanes is not other.lanes and any(map(is_vague, a ^ b)):
        return False  # it may be the last group to finish
    return a <= b or b <= a


def _is_passed_over(read: Event, write: Event) -> bool:
    """Whether a struct is copied whole, and the field that is written is not used."""
    if read.fields is None or write.cell.size >= read.cell.size:
        return False
    inside = write.cell.path[len(read.cell.path) or 1 :]
    return bool(inside) and isinstance(inside[0], str) and inside[0] not in read.fields


def _are_out_of_turn(earlier: Event, later: Event) -> bool:
    """WGSL can only clear a counter, or read its total, by an atomic."""
    if earlier.cell.region.may_take_turns:
        return False
    if earlier.is_plain == later.is_plain:
        return earlier.is_update and later.is_update and not _only_grows(later)
    plain = earlier if earlier.is_plain else later
    return plain.writes or (plain is later and plain.cell.region.kind == "shared")


def _matters(
    one: Event, other: Event, threads: tuple[int, int], address: Any, writes: Sequence[Footprint]
) -> bool:
    """Whether the outcome hangs on which of two threads comes first."""
    sides = list(zip((one, other), threads, strict=True))
    if not all(_is_inside(*side) for side in sides):
        return False
    sure = sum(event.is_sure(thread) for event, thread in sides)
    if sure < 2 and exclude_each_other(sides):
        return False
    is_shared = one.cell.region.kind == "shared"
    if one.writes and other.writes:
        if "atomic" in (one.mode, other.mode):
            return sure > 0
        values = [event.stored(thread) for event, thread in sides]
        if any(event.is_update or keeps_extreme(event) for event, _ in sides):
            if not sure and any(map(is_chosen, (one, other))):
                return False
            if any(event.is_update and not _only_grows(event) for event, _ in sides):
                return True
        elif not sure:
            return False
        return one.cell.size == other.cell.size and differ(*values)
    (read, reader), (write, writer) = sides[::-1] if one.writes else sides
    if not sure and not is_shared:
        return False
    if read.at.step is write.at.step and read.clock == write.clock and _only_grows(write):
        if read.moment < write.moment and read.mask is write.mask:
            return False
    for own in writes:
        if own.event.lanes is read.lanes and reader in own.threads_at(address):
            if own.event.mode == "atomic":
                if own.event.moment > read.moment:
                    return False  # the first guess of a compare-and-swap loop
            elif write.mode == "write" and not differ(
                own.event.stored(reader), write.stored(writer)
            ):
                if own.event.moment < read.moment or own.event is write:
                    return False
    if write.mode == "write" and write.cell.size == read.cell.size:
        return not (
            write.keeps(writer) if is_shared else write.stored(writer) == read.stored(reader)
        )
    return True


def _only_grows(write: Event) -> bool:
    """As a maximum does, so that to take in the old value or the new comes to the same."""
    return write.is_update and write.value is not None and uncast(write.value).op in _IDEMPOTENT


def _is_inside(event: Event, thread: int) -> bool:
    """An access before an image's or a buffer's start is dropped, or is another fault."""
    indices = (part.term for part in event.cell.path if type(part) is Subscript)
    values = (event.lanes.at(index, thread) for index in indices)
    return all(0 <= value < _OUTSIDE or not is_known(value) for value in values)


def flattening(pair: Pair) -> Term | None:
    """The sum in one write's index whose parts differ between two threads, while it does not."""
    event, (first, second) = pair.earlier, pair.threads
    if (
        event.at != pair.later.at
        or not event.writes
        or event.cell.offset.ids & (VARIES & ~ANY_LOCAL)
    ):
        return None
    pending = [part.term for part in event.cell.path if type(part) is Subscript] or [
        event.cell.offset
    ]
    is_one_round = pair.later.cell.offset == event.cell.offset
    if not is_one_round and (event.is_update or event.clock != pair.later.clock):
        return None
    while pending:
        term = pending.pop()
        if not term.ids & PER_THREAD or term.op not in ("+", "*", "cast", "named", "<<"):
            continue
        if term.op == "+" and term.origin:
            if not is_one_round or differ(
                event.lanes.at(term.args[0], first), pair.later.lanes.at(term.args[0], second)
            ):
                return term
        pending += term.args
    return None
