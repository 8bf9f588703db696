"""Run a kernel's groups, and write down what went wrong in them."""

from __future__ import annotations

import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from math import prod

from shaderlint import limits
from shaderlint.evaluator.frames import Expr, Frame
from shaderlint.facts import Condition
from shaderlint.findings import Edit
from shaderlint.kernels.evaluator import DeviceEvaluator
from shaderlint.kernels.kernels import KernelKey, body_of, embedded_of
from shaderlint.kernels.machine.calls import Machine
from shaderlint.kernels.machine.conflicts import Pair, Search, flattening
from shaderlint.kernels.machine.control import GaveUp, Mask, Test
from shaderlint.kernels.machine.guards import may_be_meant
from shaderlint.kernels.machine.lanes import (
    DATA,
    FETCHED,
    TICKET,
    UNSEEN,
    Derived,
    Lanes,
    OutOfSteps,
    Threads,
    differ,
    is_known,
    is_vague,
)
from shaderlint.kernels.machine.memory import Event, Meeting, Region
from shaderlint.kernels.machine.trace import Conflict, Point, Setup, Split, Stray, Touch, Trace
from shaderlint.kernels.machine.values import Subscript
from shaderlint.languages import barriers
from shaderlint.queries import Database, query
from shaderlint.source.files import read_source
from shaderlint.source.place import Place
from shaderlint.symbolic.arithmetic import FLOATS, INTEGERS
from shaderlint.symbolic.bounds import bounds
from shaderlint.symbolic.rewrite import subterms, uncast, unknowns
from shaderlint.symbolic.terms import ANY_GROUP, ANY_LOCAL, ZERO, Origin, Term, apply, const, negate

_MANY_GROUPS = 16
"""At least so many, where their number grows with the data."""
_WRAPPED = 1 << 31
_STATEMENT_START = re.compile(r"([ \t]*)(?:(?:if|for|while|switch)\b[ (]*)?")
_ABOVE_STATEMENT = re.compile(r"[ \t]*(?:\[\[?\w+.*\]|#\s*pragma unroll.*|//.*|[A-Z_]+|)\s*")


@query
def trace_of(db: Database, key: KernelKey, setup: Setup) -> Trace:
    trace, found = Trace(), body_of(db, key)
    if found is None:
        return trace
    with DeviceEvaluator(db, found.unit) as ev:
        ev.is_embedded = embedded_of(key) is not None
        frame = ev.calls.root(found)
        ev.survey.of_flow(frame.flow)
        first = _run(ev, frame, setup, setup.groups[0], trace)
        with suppress(OutOfSteps):
            for group in setup.groups[1:]:
                if not trace.gave_up and _may_meet(first, group):
                    _compare(first, _run(ev, frame, setup, group, trace), trace)
    return trace


def _run(ev: DeviceEvaluator, frame: Frame, setup: Setup, group: Point, trace: Trace) -> Machine:
    m = Machine(ev, frame, setup, Lanes(setup.size, group, dict(setup.chosen), 0))
    try:
        m.run_kernel()
    except (GaveUp, OutOfSteps) as error:
        trace.gave_up = str(error) or f"it takes over {limits.MAX_MACHINE_STEPS:,} steps"
        m.log.is_cut_short = True
    # What was seen before the end still counts.
    trace.steps += m.lanes.steps
    m.lanes.steps = 0
    try:
        _judge(m, trace)
    except OutOfSteps:
        trace.gave_up = f"comparing its accesses takes over {limits.MAX_MACHINE_STEPS:,} steps"
    return m


def _judge(m: Machine, trace: Trace) -> None:
    trace.uses_waves |= m.uses_waves
    trace.asks_width |= m.asks_width
    trace.shows_lockstep |= m.uses_waves or "volatile" in m.ev.survey.words()
    trace.bounds += m.lanes.bounds
    for meeting in m.log.meetings:
        trace.splits += islice(_splits(m, meeting), 1)
        trace.barriers.add(meeting.at.place) if meeting.sync.waits == "device" else None
        trace.edges += _open_tests(meeting.mask, ANY_LOCAL)
        if (
            meeting.sync.waits == "device"
            and meeting.mask.sure & 1
            and m.lanes.group == m.setup.groups[0]
        ):
            trace.grid_barriers[meeting.at.origin] = _open_tests(meeting.mask, ANY_GROUP)
    search = Search(m.log, m.setup.wave)
    for region in m.log.regions.values():
        if region.writes:
            trace.written.setdefault(region.name, region.writes[0].at.origin)
        if region.kind == "shared":
            trace.strays += (strays := list(_strays(m, region)))
            if any(each.touch.mode != "read" for each in strays):
                continue  # whatever else is wrong with it follows from that
            trace.unwritten += islice(_unwritten(m, region), 1)
            trace.fill_guards += [c for w in region.writes for c in _open_tests(w.mask, ANY_GROUP)]
        elif length := dict(m.setup.lengths).get(region.name):
            trace.strays += _strays(m, region, m.lanes.integer(length))
        if region.writes and m.lanes.group == m.setup.groups[0]:
            trace.in_place.update(_in_place(region) if region.kind != "shared" else ())
            trace.conflicts += [_conflict(m, pair) for pair in search.within_group(region)]
            trace.scattered += [
                (region.kind, w.touch(0)) for w in region.writes if _is_scattered(m, w)
            ][:1]
    if m.uses_waves and m.setup.has_other_waves and m.lanes.group == m.setup.groups[0]:
        _note_waves(m, trace)


def _in_place(region: Region) -> list[Term]:
    own = {each.cell.offset for each in region.writes}
    reads = [e for e in region.events if e.mode == "read" and e.cell.offset not in own]
    reads = [each for each in reads if not each.cell.offset.ids & (DATA | FETCHED)][:2]
    return unknowns(*(e.cell.offset for e in reads), *(t.term for e in reads for t in e.mask.tests))


def _open_tests(mask: Mask, ids: int) -> list[Condition]:
    return [_condition(test) for test in mask.tests if test.term.ids & ids]


def _condition(test: Test) -> Condition:
    term = negate(test.term.args[0]) if test.term.op == "!" else test.term
    return Condition(term, test.at.origin, test.cause)


def _may_meet(m: Machine, group: Point) -> bool:
    """Whether another group, running the same accesses, would touch what this one writes."""
    theirs = Lanes(m.setup.size, group, dict(m.setup.chosen), 0)
    for region in m.log.regions.values():
        events = {
            (e.cell.offset, e.mask.likely, e.writes): e for e in region.events if e.mask.likely
        }
        if region.kind == "shared":
            if any(offset.ids & ANY_GROUP for offset, _, _ in events):
                return True
        elif any(each.mode == "write" for each in events.values()):
            if m.passes_over and len({each.at for each in events.values()}) > 1:
                return True
            sides: list[tuple[set[float], set[float]]] = [(set(), set()), (set(), set())]
            for offset, threads, writes in events:
                for lanes, side in zip((m.lanes, theirs), sides, strict=True):
                    if not offset.ids & (DATA | FETCHED | UNSEEN) and not _is_derived(offset):
                        side[writes].update(lanes.each(offset, threads))
            if any(a[1] & (b[0] | b[1]) for a, b in (sides, sides[::-1])):
                return True
    return False


def _is_derived(term: Term) -> bool:
    return any(type(each) is Derived for each in subterms(term))


def _compare(first: Machine, other: Machine, trace: Trace) -> None:
    ours, theirs = (Search(m.log, m.setup.wave) for m in (first, other))
    for key, region in first.log.regions.items():
        twin = other.log.regions.get(key)
        if twin and region.kind != "shared" and (region.writes or twin.writes):
            trace.conflicts += [
                _conflict(first, p) for p in ours.between_groups(region, twin, theirs)
            ]


def _conflict(m: Machine, pair: Pair) -> Conflict:
    earlier, later = pair.earlier, pair.later
    in_group = pair.reach != "groups"
    barrier = later.clock.barrier if in_group and later.clock.waits != earlier.clock.waits else None
    has_gap = in_group and later.gap is not None and later.gap[0] >= earlier.moment
    total = flattening(pair)
    return Conflict(
        earlier.cell.region.kind,
        _with_line(m, earlier.touch(pair.threads[0])),
        _with_line(m, later.touch(pair.threads[1])),
        pair.is_proved and not barrier,
        pair.reach,
        earlier.clock.interval,
        barrier,
        _barrier_before(m, later.gap[1])
        if has_gap and later.gap and earlier.cell.region.kind == "shared"
        else None,
        total.origin if total else None,
        earlier.cell.region.kind != "shared" and may_be_meant(earlier, later, pair.threads),
        earlier is later,
    )


def _with_line(m: Machine, touch: Touch) -> Touch:
    place = touch.origin.place
    source = read_source(m.ev.db, place.path)
    return touch._replace(line=source.position(place.start)[0] if source else 0)


def _barrier_before(m: Machine, statement: Expr) -> Edit | None:
    """Only where the statement begins a line, and is not the lone body of another."""
    place, language = statement.step.code.place(0, 0), statement.frame.unit.language
    source = None if m.ev.is_embedded else read_source(m.ev.db, place.path)
    if source is None or place.macro:
        return None
    *above, line = source.text[: place.start].split("\n")
    start = place.start - len(line)
    while language != "python" and above and _ABOVE_STATEMENT.fullmatch(above[-1]):
        start -= len(above.pop()) + 1
    is_in_list = language == "python" or "".join(above[-1:]).split("//")[0].rstrip()[-1:] in tuple(
        ";{}"
    )
    if not is_in_list or not (match := _STATEMENT_START.fullmatch(line)):
        return None
    if language == "python" and "cuda" not in statement.frame.flow.words:
        return None
    return Edit(Place(place.path, start, start), f"{match[1]}{barriers.USUAL[language]}\n")


def _splits(m: Machine, meeting: Meeting) -> Iterator[Split]:
    lanes, mask = m.lanes, meeting.mask
    for test in mask.tests:
        yes, no, free, _ = lanes.truth(test.term)
        present, absent = lanes.numbers(mask.may & yes), lanes.numbers(test.among & no)
        if not (present and absent) and not lanes.assumed.get(test.term.digest):
            present = lanes.numbers(mask.may & free)
            first = lanes.at(test.term, present[0]) if present else 0
            absent = [n for n in present if differ(lanes.at(test.term, n), first)]
        if present and absent:
            later = [each for each in m.log.meetings if each.moment > meeting.moment]
            arrives = [
                each for each in m.log.meetings if each.sync.is_numbered and each is not meeting
            ]
            masks = [each.mask for each in later] + [
                mask for _, mask, at in m.log.results if at > meeting.moment
            ]
            if meeting.sync.is_numbered and any(
                each.mask.may >> 8 * absent[0] & 1 for each in arrives
            ):
                continue
            goes_on = any(
                each.may >> 8 * absent[0] & 1 and test not in each.tests for each in masks
            )
            points = lanes.points[present[0]], lanes.points[absent[0]]
            yield Split(meeting.at.origin, _condition(test), *points, lanes.group, goes_on)


def _strays(m: Machine, region: Region, length: int | None = None) -> Iterator[Stray]:
    seen = set()
    for event in region.events:
        if not event.mask.sure or event.doubt > 1 or event.at in seen:
            continue
        if (found := _outside(event, event.mask.sure, region, length)) is not None:
            threads, lengths, is_before = found
            used = m.log.readers(event, surely=True) if not event.writes else event.mask.sure
            thread = next((n for n in threads if used >> 8 * n & 1), None)
            # `select` reads both its arms, and what a thread then drops does no harm.
            kept = used if thread is not None or event.writes else m.log.readers(event)
            if thread is not None or (not is_before and any(kept >> 8 * n & 1 for n in threads)):
                seen.add(event.at)
                touch = event.touch(threads[0] if thread is None else thread)
                others = tuple(_doubtful_strays(region, length))
                yield Stray(region.kind, touch, lengths, thread is not None, is_before, others)


def _doubtful_strays(region: Region, length: int | None) -> Iterator[Touch]:
    for event in region.events if region.kind == "shared" else ():
        if event.writes and event.mask.may and not event.mask.sure:
            if found := _outside(event, event.mask.may, region, length):
                yield event.touch(found[0][0])


def _outside(
    event: Event, among: Threads, region: Region, length: int | None
) -> tuple[list[int], tuple[int, ...], bool] | None:
    """The threads whose access lies outside its array, and that array's lengths."""
    lanes, cell = event.lanes, event.cell
    subscripts = [part for part in cell.path if type(part) is Subscript]
    checks = [(each.term, each.length) for each in subscripts if each.length]
    lengths = tuple(end for _, end in checks)
    if length and subscripts:
        checks, lengths = [(subscripts[0].term, length)], (length,)
    elif length and not cell.is_whole:
        checks, lengths = [(cell.offset, length * cell.size)], (length,)  # through a pointer
    elif len(checks) > 1 and all(index.value == 0 for index, _ in checks[:-1]):
        checks = [(checks[-1][0], prod(lengths))]  # `tile[0][i]` walks the whole array
    elif len(checks) < max(len(subscripts), 1) and region.bytes and cell.size <= region.bytes:
        stride = subscripts[0].stride if subscripts else cell.size
        checks = [(cell.offset, region.bytes - cell.size + 1)]
        lengths = (region.bytes // max(stride, 1),)
    for index, end in checks:
        values = lanes.each(index, among)
        if min(values) < 0 or max(values) >= end:
            pairs = [
                (n, at) for n, at in zip(lanes.numbers(among), values, strict=True) if is_known(at)
            ]
            if past := [n for n, at in pairs if end <= at < _WRAPPED]:
                return past, lengths, False
            if before := [n for n, at in pairs if not 0 <= at < _WRAPPED]:
                return before, lengths, True
    return None


def _unwritten(m: Machine, region: Region) -> Iterator[Touch]:
    if region.is_lost:
        return
    for event in region.events:
        if not event.is_unwritten or event.writes or not event.mask.sure or event.doubt > 1:
            continue
        if _outside(event, event.mask.sure, region, None) or event.is_raced():
            continue
        used = m.log.readers(event, surely=True) & event.mask.sure
        found = event.before or [None] * len(event.addresses)
        for thread, source in zip(m.lanes.numbers(event.mask.may), found, strict=True):
            if source is None and used >> 8 * thread & 1:
                yield event.touch(thread)


def _is_scattered(m: Machine, write: Event) -> bool:
    """Whether an update's index is data, rounded from a position or held to a few elements."""
    offset = write.cell.offset
    if not offset.ids & DATA or offset.ids & (ANY_LOCAL | TICKET) or write.mode != "write":
        return False
    if write.mask.likely.bit_count() < 2 or not write.is_update or write.value is None:
        return False
    if uncast(write.value).op in ("|", "&") and not write.value.args[1].ids & DATA:
        return False
    indices = [part for part in write.cell.path if type(part) is Subscript]
    indices = indices or [Subscript(apply("//", offset, const(write.cell.size)), None)]
    ranges = [bounds(each.term) for each in indices]
    elements = prod(
        min(r.high - max(r.low, 0) + 1, each.length or r.high + 1)
        for r, each in zip(ranges, indices, strict=True)
    )
    region = write.cell.region
    updates = sum(each.mask.likely.bit_count() for each in region.writes if each.at == write.at)
    if region.kind != "shared" and m.setup.groups[1:]:
        updates *= m.setup.counts[0].integer or _MANY_GROUPS
    length = m.lanes.integer(dict(m.setup.lengths).get(region.name, ZERO)) or updates
    # A guard may hold back some of the threads, though hardly three in four.
    return elements < updates or 4 * length <= updates or _is_quantised(offset)


def _is_quantised(term: Term) -> bool:
    if not term.ids & DATA or type(term) is Derived:
        return False
    if term.op == "cast" and term.kind in INTEGERS and term.args[0].kind in FLOATS:
        return uncast(term).op not in ("opaque", "round")
    return any(map(_is_quantised, term.args))


def _note_waves(m: Machine, trace: Trace) -> None:
    trace.wave_divisions = m.wave_divisions
    is_shared = any(each.kind == "shared" for each in m.log.regions.values())
    is_faulty = trace.conflicts or trace.splits or trace.strays or trace.unwritten
    # Code that asks for the width is seldom wrong at a larger one, so it gets only a short run.
    for at, (given, threads) in m.gathers.items() if not (m.asks_width or trace.gave_up) else ():
        if used := m.log.live().get(given.digest, 0) & threads:
            dropped = m.lanes.numbers(threads & ~used)
            trace.gathered[at.origin] = m.lanes.points[dropped[0]] if dropped else None
    is_partial = any(trace.gathered.values()) or (m.shuffles and bool(trace.gathered))
    may_assume = is_partial or (m.tells_lanes and (is_shared or m.wave_divisions or m.ballots))
    may_assume = may_assume and not (m.asks_width and trace.steps > limits.MAX_REPEATED_STEPS)
    trace.hangs_on_width = bool(is_faulty or (may_assume and not trace.gave_up))
    if m.asks_width or m.log.is_cut_short or not trace.hangs_on_width:
        return
    for (low, high), at in m.ballots if m.setup.wave > 32 < m.lanes.count else ():
        if low.digest in m.log.live() and high.digest not in m.log.live():
            trace.half_ballot = trace.half_ballot or at.origin
    results: dict[tuple[str, float], tuple[float, Origin]] = {}
    for region in m.log.regions.values() if m.wave_divisions else ():
        for write in region.writes if region.kind != "shared" else ():
            for thread, address in zip(
                m.lanes.numbers(write.mask.may), write.addresses, strict=True
            ):
                value = write.stored(thread) if write.is_sure(thread) else 1 << 500
                if write.mode == "atomic":
                    value = (
                        value + results.get((region.name, address), (0,))[0]
                        if "Add" in write.at.text
                        else 1 << 500
                    )
                results[region.name, address] = value, write.at.origin
    trace.results = {key: each for key, each in results.items() if not is_vague(each[0])}
    trace.hangs_on_width = bool(is_faulty or is_shared or is_partial or m.ballots or trace.results)
