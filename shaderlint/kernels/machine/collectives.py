"""What the threads of a wave do together: sums, shuffles, votes, and cooperative groups."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from functools import cache, partial
from itertools import accumulate, groupby
from typing import TYPE_CHECKING, Any

from shaderlint.evaluator.frames import Expr, Local, Stored
from shaderlint.kernels.barriers import sync_of_group
from shaderlint.kernels.machine.lanes import DATA, WHOLE, Threads, fingerprint, is_known
from shaderlint.kernels.machine.values import (
    Cell,
    Slot,
    Team,
    Value,
    computed,
    moved,
    number,
)
from shaderlint.languages import barriers, device, waves
from shaderlint.symbolic.terms import ANY_LOCAL, TRUE, ZERO, Term

if TYPE_CHECKING:
    from shaderlint.kernels.machine.calls import Machine

WAVE = barriers.BY_GROUP_TYPE["coalesced_group"]
_GATHERING = ("sum", "same", "xor", "down")
_SOURCES: dict[str, Callable[[int, int], int]] = {
    "at": lambda lane, given: given,
    "xor": lambda lane, given: lane ^ given,
    "up": lambda lane, given: lane - given,
    "down": lambda lane, given: lane + given,
}


def call(m: Machine, expr: Expr, name: str, places: list[Value], values: list[Value]) -> Value:
    """None where the call is not one of them."""
    if name in device.GROUP_MAKERS and not values:
        return Team(device.GROUP_MAKERS[name])
    if name == barriers.TILE_MAKER and values:
        return Team(barriers.TILE_TYPE, _tile_size(m, expr, values))
    if values and type(values[0]) is Team:
        return _of_team(m, expr, name, values[0], values[1:])
    if name in waves.NAMES and not values:
        return m.wave_id(waves.NAMES[name])
    if name in waves.MATRIX_ACCESSES and len(values) > 2:
        return _matrix(m, expr, name, places, values)
    meaning = waves.meaning_of(name)
    if meaning is None:
        return None
    m.uses_waves = True
    m.tells_lanes |= waves.tells_lanes(name)
    if name.endswith("_sync"):
        values = values[1:]
    is_cut = name.startswith(("__shfl", "shfl")) and values[2:]
    width = m.lanes.integer(m.term(values[2])) if is_cut else m.setup.wave
    return _across(m, expr, meaning, values, width)


def _tile_size(m: Machine, call: Expr, values: list[Value]) -> int | None:
    """An argument, or a template's."""
    if values[1:]:
        return m.lanes.integer(m.term(values[-1]))
    length = m.ev.library_type(call).length
    return m.lanes.integer(m.bind(m.ev.value(length))) if length else None


def _of_team(m: Machine, expr: Expr, name: str, team: Team, values: list[Value]) -> Value:
    is_block, lanes = team.name == device.BLOCK_TYPE, team.lanes
    sync = sync_of_group(team.name, lanes)
    m.uses_waves |= sync.waits == "wave"
    if name in barriers.COLLECTIVES:
        m.log.synchronise(expr, sync, m.mask)
        return ZERO
    methods = device.GROUP_METHODS.get(team.name, {})
    if name in methods:
        return m.id(methods[name])
    if lanes and name in waves.TILE_METHODS:
        return m.wave_id(waves.TILE_METHODS[name], lanes)
    if lanes and sync.waits == "wave":
        meaning = waves.meaning_of(f"__{name}") or "other"
        return _across(m, expr, meaning, values, lanes)
    if name not in waves.TILE_METHODS:
        m.log.synchronise(expr, barriers.UNKNOWN_SYNC if is_block or lanes else WAVE, m.mask)
    return m.lanes.unknown([m.term(each) for each in values])


def _across(m: Machine, at: Expr, meaning: str, values: list[Value], width: int | None) -> Value:
    m.log.synchronise(at, WAVE, m.mask)
    if not width or meaning == "unknown" or (not values and meaning != "elect"):
        return m.lanes.unknown([m.term(each) for each in values])
    if meaning == "ballot":
        words = [_wave_value(m, partial(_ballot, n), m.truth(values[0]), width) for n in range(2)]
        if at.frame.dialect.shader:
            m.ballots.append((words, at))
            return [*words, number(0, "uint"), number(0, "uint")]
        return words[0] if width <= 32 else m.lanes.unknown(words)
    if meaning in _GATHERING and (given := m.term(_first(values[0]))).ids & DATA:
        m.gathers.setdefault(at, (given, m.mask.sure))
    if meaning in _SOURCES and values[1:]:
        m.shuffles = True
        shuffle = partial(_shuffled, m, _SOURCES[meaning], m.term(values[1]), width)
        return m.each(lambda one: shuffle(m.term(one)), values[0])
    combine = _COMBINE.get(meaning, _COMBINE["other"])
    return m.each(
        lambda one: _wave_value(m, combine, m.term(one), width), values[0] if values else TRUE
    )


def _first(value: Value) -> Value:
    return value[0] if type(value) is list else value


def _ballot(word: int, flags: list[Any], places: list[int]) -> list[Any]:
    if not all(map(is_known, flags)):
        return [fingerprint((word, *flags))] * len(flags)
    bits = sum(1 << place for flag, place in zip(flags, places, strict=True) if flag)
    return [bits >> 32 * word & 0xFFFFFFFF] * len(flags)


def _vote(decisive: bool, flags: list[Any], _: list[int]) -> list[Any]:
    if any(is_known(flag) and bool(flag) == decisive for flag in flags):
        return [decisive] * len(flags)
    return [not decisive if all(map(is_known, flags)) else fingerprint(tuple(flags))] * len(flags)


def _sums(numbers: list[Any]) -> list[Any]:
    if not all(map(is_known, numbers)):
        numbers = [fingerprint(n, False) if type(n) is float and n else int(n) for n in numbers]
    return list(accumulate(numbers, initial=0))


_COMBINE: dict[str, Callable[[list[Any], list[int]], list[Any]]] = {
    "sum": lambda numbers, _: _sums(numbers)[-1:] * len(numbers),
    "sum before": lambda numbers, _: _sums(numbers)[:-1],
    "sum through": lambda numbers, _: _sums(numbers)[1:],
    "first": lambda numbers, _: numbers[:1] * len(numbers),
    "elect": lambda _, places: [place == places[0] for place in places],
    "any": partial(_vote, True),
    "all": partial(_vote, False),
    "same": lambda numbers, _: [fingerprint(tuple(numbers))] * len(numbers),
    "other": lambda numbers, places: [fingerprint((place, *numbers[:2])) for place in places],
}
_REACH = {_COMBINE["sum before"]: 0, _COMBINE["sum through"]: 1}
"""A prefix sum takes in no lane from this far past its own."""


def _waves(m: Machine, threads: Threads, width: int) -> Iterator[list[int]]:
    return (list(wave) for _, wave in groupby(m.lanes.numbers(threads), lambda n: n // width))


def _wave_value(
    m: Machine, combine: Callable[[list[Any], list[int]], list[Any]], term: Term, width: int
) -> Term:
    lanes, mask = m.lanes, m.mask

    def compute() -> list[Any]:
        lanes.spend(3 * lanes.row_cost)
        given, row = lanes.each(term), [0] * lanes.count
        for wave in _waves(m, mask.may, width):
            results = combine([given[n] for n in wave], [n % width for n in wave])
            if not all(mask.sure >> 8 * n & 1 for n in wave):
                # Who takes part is not known; what all of them would get stays one value.
                results = [
                    fingerprint((result.digest, lanes.group, wave[0], each)) for each in results
                ]
                if combine is _COMBINE["elect"]:
                    results = [fingerprint((result.digest, lanes.group, n)) for n in wave]
            for n, each in zip(wave, results, strict=True):
                row[n] = each
        first = row[lanes.numbers(mask.may)[0]]
        return [each if mask.may >> 8 * n & 1 else first for n, each in enumerate(row)]

    def feeds(threads: Threads, _: bool) -> Iterator[tuple[Term, Threads]]:
        ends = {n // width: n + _REACH.get(combine, width) for n in lanes.numbers(threads)}
        yield term, lanes.threads(n for n in lanes.numbers(mask.may) if n < ends.get(n // width, 0))

    kind = "bool" if combine in (_COMBINE["elect"], _COMBINE["any"], _COMBINE["all"]) else term.kind
    result = lanes.derived(
        [term], "uint" if kind == term.kind == "bool" else kind, term.ids | ANY_LOCAL & 1, compute
    )
    result.feeds = feeds
    return result


def _shuffled(
    m: Machine, source: Callable[[int, int], int], given: Term, width: int, term: Term
) -> Term:
    lanes, may = m.lanes, m.mask.may

    @cache
    def sources() -> list[int | None]:
        lanes.spend(3 * lanes.row_cost)
        found: list[int | None] = []
        for n, other in enumerate(lanes.each(given)):
            lane = source(n % width, int(other)) if is_known(other) else None
            at = None if lane is None else n - n % width + lane if 0 <= lane < width else n
            found.append(at if at is not None and may >> 8 * at & 1 else None)
        return found

    def compute() -> list[Any]:
        row, others = lanes.each(term), lanes.each(given)
        return [
            fingerprint((result.digest, lanes.group, n // width, others[n]))
            if at is None
            else row[at]
            for n, at in enumerate(sources())
        ]

    def feeds(threads: Threads, _: bool) -> Iterator[tuple[Term, Threads]]:
        found = sources()
        wanted = {found[n] for n in lanes.numbers(threads)}
        yield given, threads
        yield (
            term,
            lanes.threads(n for n in wanted if n is not None)
            if lanes.all_known(given, threads)
            else may,
        )

    result = lanes.derived(
        [term, given], term.kind, term.ids | given.ids & ~WHOLE | ANY_LOCAL & 1, compute
    )
    result.feeds = feeds
    return result


def _matrix(m: Machine, at: Expr, name: str, places: list[Value], values: list[Value]) -> Value:
    """GLSL's cooperative matrices. Which thread touches an element is the driver's choice."""
    matrix, array = places[0], values[1]
    key = matrix.key if type(matrix) is Slot else None
    declaration = m.ev.declaration(key) if isinstance(key, (Local, Stored)) else None
    written = getattr(getattr(declaration, "node", None), "type", None)
    if declaration is None or written is None or type(array) is not Cell or len(values) < 5:
        return None
    if len(written.arguments) < 4:
        return None
    of, scope, *shape = map(declaration.at, written.arguments[:4])
    rows, columns, by_column = (
        m.lanes.integer(m.term(each))
        for each in (*(m.bind(m.ev.value(e)) for e in shape), values[4])
    )
    first, size = m.element(array, values[2]), m.size_of(m.ev.types.named(of))
    if not rows or not columns or by_column is None or type(first) is not Cell:
        return None
    if by_column:
        rows, columns = columns, rows
    is_wave = m.ev.value(scope).value == barriers.CONSTANTS["gl_ScopeSubgroup"]
    m.uses_waves, m.tells_lanes, before = True, True, m.mask
    lane = m.wave_id("lane") if is_wave else m.id("index")
    mask, loaded = m.narrowed(before, computed("==", lane, ZERO), at, "branch"), []
    for row in range(rows if mask.may else 0):
        offset = moved(first.offset, computed("*", m.term(values[3]), number(row)), first.size)
        cell = Cell(first.region, first.type._replace(width=0), columns * size, offset)
        if waves.MATRIX_ACCESSES[name]:
            m.log.store(cell, m.term(values[0]), mask, at)
        else:
            loaded.append(m.log.load(cell, mask, at))
        first.region.events[-1].is_collective = True
    if loaded:
        m.store(matrix, m.lanes.unknown(loaded), at)
    return ZERO
