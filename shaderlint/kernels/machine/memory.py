"""Shared memory, buffers and images: the log of accesses, and what a load finds."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property, partial
from itertools import islice, repeat
from typing import TYPE_CHECKING, Any, NamedTuple

from shaderlint.evaluator.frames import Expr
from shaderlint.facts import Mode
from shaderlint.kernels.machine.lanes import (
    DATA,
    FETCHED,
    KNOWN,
    LUMPED,
    PASSES_FEW,
    TICKET,
    UNSEEN,
    VAGUE,
    VARIES,
    WHOLE,
    Derived,
    Lanes,
    Row,
    Threads,
    fingerprint,
    is_known,
)
from shaderlint.kernels.machine.trace import Touch
from shaderlint.kernels.machine.values import Cell
from shaderlint.languages.barriers import EVERYTHING, SHARED, Memory, Sync
from shaderlint.symbolic.rewrite import subterms
from shaderlint.symbolic.terms import ZERO, Origin, Term

if TYPE_CHECKING:
    from shaderlint.kernels.machine.control import Mask

_NEAR = 60
"""How many parts of a stored value are searched for the element's old value."""
Source = tuple["Event", int]


@dataclass(eq=False)
class Region:
    name: str
    kind: Memory
    bytes: int | None = None
    is_coherent: bool = False
    events: list[Event] = field(default_factory=list)
    writes: list[Event] = field(default_factory=list)
    cells: dict[Any, Source] = field(default_factory=dict)
    """In shared memory, the last write to each address, and its thread."""
    sizes: set[int] = field(default_factory=set)
    stale: int = -1
    """What was written before this moment may have been overwritten at an unknown index."""
    is_blurred: bool = False
    """Any element may have been written."""
    is_packed: bool = False
    """Atomics clear some bits of its words, so two threads may each have their own in one."""
    may_take_turns: bool = False
    """Threads exchange its elements, or wait for them."""
    ticket: int = 0
    """`TICKET`, once an atomic's result has been stored in it."""
    is_lost: bool = False
    """Code that was not followed may read and write it."""


class Clock(NamedTuple):
    """How many times threads have been ordered, in each way."""

    interval: int
    wave: int
    grid: int
    waits: int
    barrier: Origin | None
    """The last at which the group waited, whatever memory it orders."""


@dataclass(eq=False)
class Event:
    """An access by all the threads that run a statement."""

    lanes: Lanes
    cell: Cell
    mode: Mode
    mask: Mask
    at: Expr
    moment: int
    clock: Clock
    gap: tuple[int, Expr] | None
    """The last statement before it that every thread began, and when."""
    value: Term | None = None
    """What is stored, or loaded."""
    before: list[Source | None] = field(default_factory=list)
    """In shared memory, the write that each of the threads that may run finds there."""
    is_exact: bool = True
    """Those writes are surely the last."""
    is_unwritten: bool = False
    writes: bool = False
    is_unused: bool = False
    fields: set[str] | None = None
    """Those that are used, of a struct that is loaded and only ever taken apart."""
    is_collective: bool = False
    """One thread stands for its wave."""
    is_plain: bool = False
    """It is an atomic that only loads or only stores."""

    @cached_property
    def addresses(self) -> list[Any]:
        return self.lanes.each(self.cell.offset, self.mask.may)

    @cached_property
    def _sure(self) -> bytes:
        return self.mask.sure.to_bytes(self.lanes.count, "little")

    @cached_property
    def is_update(self) -> bool:
        """Whether what is stored was made from the element's old value."""
        address = self.cell.region.name, self.cell.offset
        is_store = self.mode == "write" or (self.is_plain and self.writes)
        parts = islice(subterms(self.value), _NEAR) if self.value and is_store else ()
        return any(type(part) is Derived and (part.data, *part.args) == address for part in parts)

    @property
    def doubt(self) -> int:
        is_guessed = self.lanes.assumed.get(self.cell.offset.digest, 0) & PASSES_FEW
        return 2 if is_guessed else self.mask.doubt

    def is_sure(self, thread: int) -> bool:
        return bool(self._sure[thread])

    def stored(self, thread: int) -> Any:
        assert self.value is not None
        return self.lanes.at(self.value, thread)

    def keeps(self, thread: int) -> bool:
        """Whether a thread stores what the element already holds."""
        source = self.before and self.before[self.lanes.numbers(self.mask.may).index(thread)]
        if not source or not self.is_exact or not _is_certain(self, *source):
            return False
        is_earlier = source[0].clock.interval != self.clock.interval
        return is_earlier and source[0].stored(source[1]) == self.stored(thread)

    def is_raced(self) -> bool:
        """Whether a write follows in the same interval, which the read may well see."""
        later = (each for each in self.cell.region.writes if each.moment > self.moment)
        return any(
            each.clock.interval == self.clock.interval and not each.is_update for each in later
        )

    def touch(self, thread: int) -> Touch:
        cell, lanes = self.cell, self.lanes
        element = cell.region.name
        if not cell.path and not cell.is_whole:
            address = lanes.at(cell.offset, thread)
            element += f"[{address // cell.size}]" if is_known(address) else "[?]"
        for part in cell.path:
            index = part if isinstance(part, str) else lanes.at(part.term, thread)
            element += index if isinstance(index, str) else f"[{_text(index)}]"
        if cell.region.kind == "image":
            element = element.replace("][", ", ")
        mode = "update" if self.is_update else "write" if self.is_plain else self.mode
        shown = "" if "?" in element else element
        mode = mode if self.writes else "read"
        return Touch(
            self.at.origin, mode, lanes.points[thread], lanes.group, cell.region.name, shown
        )


def _text(index: float) -> str:
    return str(int(index)) if is_known(index) else "?"


class Meeting(NamedTuple):
    at: Expr
    sync: Sync
    mask: Mask
    moment: int


class Log:
    def __init__(self, lanes: Lanes) -> None:
        self.lanes = lanes
        self.regions: dict[object, Region] = {}
        self.meetings: list[Meeting] = []
        self.results: list[tuple[Term, Mask, int]] = []
        """What leaves the kernel, or decides where something is written."""
        self.moment = 0
        self.gap: tuple[int, Expr] | None = None
        self.forgotten = -1
        """When code last ran that may have written any memory."""
        self.clocks = dict.fromkeys(EVERYTHING, Clock(0, 0, 0, 0, None))
        self.last_shared = self.last_change = 0
        """When shared memory was last touched or ordered, and when it was last written."""
        self.is_cut_short = False
        self.may_have_waited = False
        """Since the last barrier, a function with no body has run that seems only to compute."""
        self._live: dict[bool, dict[int, Threads]] = {}
        self._reads: dict[tuple[Expr, Region], list[Event]] = {}
        self._locked: set[Memory] = set()
        self._fenced: set[Memory] = set()
        self._waited: set[Memory] = set()

    def lock(self) -> None:
        """Threads wait on an atomic, so from here they may be taking turns."""
        self._locked |= EVERYTHING
        for region in self.regions.values():
            region.may_take_turns = True

    def synchronise(self, at: Expr, sync: Sync, mask: Mask) -> None:
        """A wait and a fence end an interval together, in either order."""
        self.moment += 1
        stops = sync.stops_group or sync.waits == "unknown"
        if sync.stops_group:
            self.may_have_waited = False
            self.last_shared = self.moment
            self.meetings.append(Meeting(at, sync, mask, self.moment))
        self._fenced |= sync.orders if sync.scope not in ("none", "wave") else set()
        self._waited |= EVERYTHING if stops else set()
        ended = self._fenced & self._waited
        self._locked -= ended & SHARED
        self._fenced -= ended
        self._waited -= ended
        is_wide = sync.waits in ("cluster", "device", "unknown")
        for memory, (interval, wave, grid, waits, barrier) in self.clocks.items():
            self.clocks[memory] = Clock(
                interval + (memory in ended),
                wave + (stops or sync.waits == "wave" or sync.scope == "wave"),
                grid + is_wide,
                waits + stops,
                at.origin if stops else barrier,
            )

    def _event(self, cell: Cell, mode: Mode, mask: Mask, at: Expr) -> Event:
        region = cell.region
        self.moment += 1
        clock = self.clocks[region.kind]
        if region.kind == "shared" and mode == "read":
            mask = self._opened(mask)
        if self.may_have_waited:
            mask = mask._replace(doubt=max(mask.doubt, 1))
        if region.kind in self._locked:
            mask = mask._replace(sure=0, likely=0)
        event = Event(self.lanes, cell, mode, mask, at, self.moment, clock, self.gap)
        region.events.append(event)
        if region.kind == "shared":
            if not region.is_lost:
                self.last_shared = self.moment
                self.last_change = self.last_change if mode == "read" else self.moment
            self.lanes.spend(self.lanes.row_cost)
            if mode != "read":
                region.sizes.add(cell.size)
            is_plain = region.sizes <= {cell.size} and not region.is_lost
            if region.cells:
                event.before = list(map(region.cells.get, event.addresses))
            event.is_exact = is_plain
            is_seen = not (region.is_blurred or region.is_lost or self.forgotten >= 0)
            event.is_unwritten = is_seen and (
                not region.cells or (is_plain and None in event.before and self._is_known(event))
            )
            if not is_seen or region.stale >= 0:
                oldest = max(region.stale, self.forgotten)
                event.before = [s if s and s[0].moment >= oldest else None for s in event.before]
        return event

    def may_race(self, mask: Mask) -> bool:
        """Whether some threads are likely to run, or to read what was stored since a barrier."""
        if mask.likely or self.last_change <= (self.meetings[-1].moment if self.meetings else 0):
            return bool(mask.likely)
        return bool(self._opened(mask).likely)

    def _opened(self, mask: Mask) -> Mask:
        """Unknown inputs may let a thread through as well as its data may."""
        is_open = mask.likely != mask.may and all(self.lanes.is_open(t.term) for t in mask.tests)
        return mask._replace(likely=mask.may) if is_open else mask

    def _is_known(self, event: Event) -> bool:
        return self.lanes.all_known(event.cell.offset, event.mask.may)

    def load(self, cell: Cell, mask: Mask, at: Expr, mode: Mode = "read") -> Term:
        region, offset, lanes = cell.region, cell.offset, self.lanes
        event = self._event(cell, mode, mask, at)
        self._reads.setdefault((at, region), []).append(event)
        kind = cell.type.kind
        ids = 0 if cell.type.width == 1 else WHOLE
        if region.kind == "shared":
            ids |= (DATA if offset.ids & VARIES else FETCHED) | offset.ids & (UNSEEN | TICKET)
            term = lanes.derived([offset], kind, ids | region.ticket, partial(self._found, event))
            term.feeds = partial(self._stored, event)
            term.scrambled = partial(self._is_scrambled, event)
        else:
            version = region.name, len(region.writes), cell.size
            ids |= TICKET if region.is_coherent or mode == "atomic" else 0
            term = lanes.loaded(version, [offset], kind, ids, bool(region.writes))
        term.data, event.value = region.name, term
        return term

    def _is_scrambled(self, read: Event) -> int:
        addresses, sorts = read.addresses, set()
        if (
            addresses[0] == addresses[-1] and len(addresses) > 1
        ) or read.cell.offset.value is not None:
            return KNOWN
        if not read.before or None in read.before:
            return KNOWN if any(read.before) else VAGUE
        for write in {source[0] for source in read.before if source}:
            is_certain = (
                read.is_exact
                and read.cell.type.width <= 1
                and write.mask.sure
                and _is_seen(read, write)
            )
            sorts.add(self.lanes.scrambled(write.value) if is_certain and write.value else VAGUE)
        return max(sorts) if all(sorts) else KNOWN

    def _found(self, read: Event) -> Row:
        lanes, threads = self.lanes, self.lanes.numbers(read.mask.may)
        values: dict[Any, Any] = {}
        for address, source in dict(zip(read.addresses, read.before or repeat(None))).items():  # noqa: B905
            if (
                source
                and read.is_exact
                and not read.cell.type.record
                and _is_certain(read, *source)
            ):
                assert source[0].value is not None
                values[address] = lanes.at(source[0].value, source[1])
            else:
                version = source[0].moment if source else -read.moment
                values[address] = fingerprint((version, address, lanes.group))
        row = [values[read.addresses[0]]] * lanes.count
        for thread, address in zip(threads, read.addresses, strict=True):
            row[thread] = values[address]
        lanes.spend(3 * lanes.row_cost)
        return row

    def _stored(
        self, read: Event, threads: Threads, surely: bool
    ) -> Iterator[tuple[Term, Threads]]:
        """The writes that some threads' loads may have found."""
        lanes, region = self.lanes, read.cell.region
        yield read.cell.offset, threads
        found = dict(zip(lanes.numbers(read.mask.may), read.before, strict=False))
        writers: dict[Event, Threads] = {}
        for source in {found.get(thread) for thread in lanes.numbers(threads & read.mask.may)}:
            if source is None or not read.is_exact:
                if not read.is_unwritten and not surely:
                    # At a known index, it is one that was made at an unknown index.
                    is_any = not read.is_exact or not self._is_known(read)
                    earlier = (w for w in region.writes if w.moment < read.moment)
                    writers |= {w: w.mask.may for w in earlier if is_any or not self._is_known(w)}
                    break
            else:
                write, thread = source
                writers[write] = writers.get(write, 0) | 1 << 8 * thread
        lanes.spend(lanes.row_cost)
        for write, theirs in writers.items():
            if surely and write.value and write.value.ids & (LUMPED | UNSEEN):
                continue
            terms = (write.value, write.cell.offset, *(test.term for test in write.mask.tests))
            yield from ((term, theirs) for term in terms if term)

    def store(
        self,
        cell: Cell,
        value: Term,
        mask: Mask,
        at: Expr,
        mode: Mode = "write",
        fills: bool = True,
    ) -> Event:
        region = cell.region
        event = self._event(cell, mode, mask, at)
        event.value, event.writes = value, True
        if mask.likely != mask.may and region.kind not in self._locked and event.is_update:
            if not cell.offset.ids & VARIES:
                event.mask = self._opened(event.mask)
        region.writes.append(event)
        if region.kind != "shared" or mode == "atomic":
            self.results += [(value, mask, self.moment), (cell.offset, mask, self.moment)]
        if region.kind == "shared":
            self.results.append((ZERO, mask, self.moment))
            region.ticket |= value.ids & TICKET if cell.is_whole and mode == "write" else 0
            if not self._is_known(event):
                region.stale = self.moment
                region.is_blurred |= fills and not event.is_update
            if (fills and (region.stale < self.moment or region.is_blurred)) or event.before:
                sources = zip(repeat(event), self.lanes.numbers(mask.may))
                written = dict(zip(event.addresses, sources, strict=True))
                kept = written.keys() if fills else written.keys() & region.cells.keys()
                region.cells.update(written if fills else {at: written[at] for at in kept})
        return event

    def readers(self, read: Event, surely: bool = False) -> Threads:
        """The threads that use what they read, or may. Where none ever does, the code says nothing
        of which are meant to, and all of them may."""
        live, used = self.live(surely), 0
        twins = self._reads[read.at, read.cell.region]
        if read.cell.type.record:
            uses = {use for each in twins if each.value for use in self._uses.get(each.value, ())}
            read.fields = uses if uses and all(use[:1] == "." for use in uses) else None
        for each in twins:
            if each.value and each.clock == read.clock and each.cell.offset == read.cell.offset:
                used |= live.get(each.value.digest, 0) & each.mask.likely
        if not (surely or used or any(e.value and e.value.digest in live for e in twins)):
            read.is_unused = True
            return read.mask.likely
        return used & read.mask.likely

    @cached_property
    def _uses(self) -> dict[Term, set[str]]:
        """For each struct that is loaded, the fields taken from it; "" for any other use."""
        events = [each for region in self.regions.values() for each in region.events]
        masks = [each.mask for each in events] + [each.mask for each in self.meetings]
        masks += [mask for _, mask, _ in self.results]
        roots = [term for term, _, _ in self.results] + [each.cell.offset for each in events]
        roots += [each.value for each in events if each.writes and each.value]
        roots += [test.term for mask in {id(m): m for m in masks}.values() for test in mask.tests]
        uses = {e.value: set[str]() for e in events if e.value and e.cell.type.record}
        for term in uses.keys() & roots:
            uses[term].add("")
        for term in subterms(*roots):
            for whole in uses.keys() & term.args:
                uses[whole].add(term.data if term.op == "opaque" else "")
        return uses

    def live(self, surely: bool = False) -> dict[int, Threads]:
        """For each value, the threads in which it reaches a result."""
        if surely not in self._live:
            results = [(term, mask) for term, mask, _ in self.results]
            for region in self.regions.values():
                results += [(w.value, w.mask) for w in region.writes if region.is_lost and w.value]
            masks = [mask for _, mask in results] + [each.mask for each in self.meetings]
            distinct = {id(mask): mask for mask in masks}.values()
            tests = [(test.term, mask.may) for mask in distinct for test in mask.tests]
            values = [(term, mask.may) for term, mask in results]
            self._live[surely] = self.lanes.used(tests + values, surely)
        return self._live[surely]


def _is_certain(read: Event, write: Event, thread: int) -> bool:
    """Whether a load finds just what one thread stored."""
    return write.is_sure(thread) and _is_seen(read, write)


def _is_seen(read: Event, write: Event) -> bool:
    return write.mode == "write" and write.mask.path <= read.mask.path
