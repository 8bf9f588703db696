"""What a value holds after a write to one part of it, or after a call that may change it."""

from __future__ import annotations

from collections.abc import Hashable, Sequence
from typing import TYPE_CHECKING

from shaderlint.analysis.evaluator import sources as src
from shaderlint.analysis.evaluator.frames import Expr
from shaderlint.analysis.host.call_parts import name_of_call, operands_of, position_of, receiver_of
from shaderlint.analysis.linking.clues import (
    Clue,
    Piece,
    Trail,
    Trails,
    as_entry,
    guessed,
    spelt,
    with_clues,
    with_extras,
)
from shaderlint.analysis.linking.tables import plain
from shaderlint.analysis.linking.texts import as_text, formatted, joined
from shaderlint.analysis.symbolic.terms import Term
from shaderlint.hosts import loading
from shaderlint.syntax import ir

if TYPE_CHECKING:
    from shaderlint.analysis.linking.tracing import Tracer

_ADDED = "added"
"""The slot of a write that replaces nothing, such as an append."""


class Altering:
    def __init__(self, tracer: Tracer) -> None:
        self._tracer = tracer
        self._ev = tracer.ev
        self._making = tracer.making

    def of_altered(self, source: src.Altered) -> Trails:
        matters = source.path or self._making.may_hold_shader(source.value)
        written = self._tracer.of(source.value, source.path) if matters else []
        inside = tuple(map(plain, source.inside))
        key = inside[-1] if inside else None
        if isinstance(key, str) and loading.ENTRY_NAME.fullmatch(key):
            written = as_entry(written)
        elif isinstance(key, str) and key.isupper() and not self._tracer.decisive(written):
            written = [Trail((Clue((Piece(key, source.value),), beside=source.value),))]
        varies = not inside or any(isinstance(part, Term) for part in inside)
        return self._after(written, source.previous, _ADDED if varies else inside)

    def _after(self, written: Trails, previous: src.Later, slot: Hashable) -> Trails:
        """A write to one part of something replaces what that part held, and leaves the others."""
        tracer = self._tracer
        earlier = tracer.of_source(previous())
        named = tracer.decisive(written)
        if slot != _ADDED:
            earlier = [self._without(trail, slot, bool(named)) for trail in earlier]
        if not any(trail.clues for trail in earlier):
            earlier = []
        if not named:
            written = with_clues(written, lambda clue: clue._replace(slot=slot))
            return with_extras(earlier, written) if earlier else written
        named = [trail._replace(slot=slot) for trail in named]
        if kept := tracer.decisive(earlier):
            return [*kept, *named] if slot == _ADDED else guessed([*kept, *named])
        return with_extras(named, earlier)

    def _without(self, trail: Trail, slot: Hashable, is_shader: bool) -> Trail:
        whole = trail.slot is None or (isinstance(trail.slot, tuple) and trail.slot[0] == "out")
        if isinstance(slot, tuple) and isinstance(trail.slot, tuple):
            whole = whole or all(a == b for a, b in zip(slot, trail.slot, strict=False))
        replaced = (trail.slot == slot or (is_shader and whole)) and self._tracer.decisive([trail])
        clues = (c for c in trail.clues if c.slot != slot and not (replaced and c.slot is None))
        return trail._replace(clues=tuple(clues))

    def of_passed(self, passed: src.Passed) -> Trails:
        return self._of_receiver(passed) if passed.position < 0 else self._of_argument(passed)

    def _of_receiver(self, passed: src.Passed) -> Trails:
        tracer, ev, call, path = self._tracer, self._ev, passed.call, passed.path
        name, operands, receiver = name_of_call(call), operands_of(call), receiver_of(call)
        assert receiver is not None
        if name in loading.EMPTYING_METHODS and not passed.inside:
            return []
        if (stored := self._of_insert(passed, name, operands)) is not None:
            return stored
        if not passed.explicit and not any(map(tracer.is_text, operands)):
            return tracer.of_source(passed.previous())
        if name in ("append", "Append", "AppendLine") and len(operands) == 1 and not path:
            before = [t for t in tracer.of_source(passed.previous()) if t.clues]
            return joined(tracer, [before or spelt("", call), as_text(tracer, operands[0])])
        # An object that is only asked to use a pipeline does not keep it in its fields.
        keeps = any(map(tracer.is_text, operands)) or (
            loading.STORING_CALL.search(name) and self._making.may_hold_shader(receiver)
        )
        given = self._making.of_all(operands, call) if keeps else []
        if path and not passed.inside and tracer.decisive(given):
            given = self._making.for_field(given, ev.types.of(receiver), path)
        if not tracer.decisive(given) and path and ev.calls.enter(call):
            if tracer.decisive(inner := tracer.of_source(ev.variables.effect(passed))):
                return inner
        if loading.ENTRY_NAME.fullmatch(name.removeprefix("set").removeprefix("Set")):
            given = as_entry(given)
        # A setter that is told which stage, or which name, has a slot for each.
        told = [each.text for each in operands[:-1][:1] if isinstance(each.node, ir.Name)]
        stage = [text for text in told if "::" in text or text.isupper()]
        slot = _ADDED if loading.ADDING_CALL.match(name) else (*passed.inside, name, *stage)
        is_pair = len(operands) == 2 and not tracer.decisive(given) and tracer.is_text(operands[0])
        return self._after(given, passed.previous, _ADDED if is_pair else slot)

    def _of_insert(self, passed: src.Passed, name: str, operands: list[Expr]) -> Trails | None:
        """An element of a list or a map, after a call that adds one."""
        tracer, ev, call, path = self._tracer, self._ev, passed.call, passed.path
        is_insert = name in loading.KEYED_INSERTS or name in loading.APPENDING_METHODS
        if not path or not is_insert or passed.inside or ev.calls.candidates(call):
            return None
        if name == "insert" and len(operands) == 1 and isinstance(operands[0].node, ir.Construct):
            operands = operands_of(operands[0])
        key: object
        if len(operands) == 2 and name != "emplace_back":
            key, added = plain(ev.index(operands[0])), tracer.of(operands[1], path[1:])
        elif len(operands) == 1:
            key, added = position_of(call), tracer.of(operands[0], path[1:])
        else:
            key, added = position_of(call), self._making.of_all(operands, call)
        if isinstance(key, (int, str)) and not isinstance(path[0], Term):
            return added if key == path[0] else tracer.of_source(passed.previous())
        every = self._after(added, passed.previous, _ADDED)
        return every if isinstance(path[0], Term) else guessed(every)

    def _of_argument(self, passed: src.Passed) -> Trails:
        tracer, ev, call, position = self._tracer, self._ev, passed.call, passed.position
        name, operands = name_of_call(call), operands_of(call)
        if position == 0 and not passed.inside:
            if loading.PRINTS_TO_FIRST_ARGUMENT.fullmatch(name):
                return formatted(tracer, operands[1:])
            if name in loading.APPENDS_TO_FIRST_ARGUMENT:
                before = [t for t in tracer.of_source(passed.previous()) if t.clues]
                return joined(tracer, [before or spelt(None, call), as_text(tracer, operands[-1])])
        fills = position == 0 and name in loading.FILLS_FIRST_ARGUMENT
        marked = passed.explicit or fills or _is_buffer(call, position)
        if position >= len(operands) or not self._making.may_hold_shader(operands[position]):
            return tracer.of_source(passed.previous())
        if not marked and not ev.variables.may_write_argument(passed):
            return tracer.of_source(passed.previous())
        # Addresses after this one are the call's other results.
        others = [
            operand
            for at, operand in enumerate(operands)
            if at < position or (at > position and (fills or not _is_address(operand.node)))
        ]
        given = self._making.of_all(
            others if marked else list(filter(tracer.is_text, others)), call
        )
        if not tracer.decisive(given) and (frame := ev.calls.enter(call)):
            parameter = ev.variables.parameter_for(passed, frame)
            if parameter and ev.reaching.writes_in(frame, parameter, passed.path):
                if tracer.decisive(inner := tracer.of_source(ev.variables.effect(passed))):
                    return inner
        receiver = receiver_of(call)
        if (
            marked
            and not tracer.decisive(given)
            and receiver
            and self._making.may_hold_shader(receiver)
        ):
            given = with_extras(tracer.decisive(tracer.of(receiver)), given) or given
        if "Attach" in name or "ProgramStages" in name:
            return self._after(given, passed.previous, _ADDED)
        if passed.inside:
            varies = any(isinstance(part, Term) for part in passed.inside)
            return self._after(given, passed.previous, _ADDED if varies else passed.inside)
        if named := tracer.decisive(given):
            return [trail._replace(slot=("out", name)) for trail in named]
        return self._after(given if marked else [], passed.previous, ("out", name))


def together(first: Trails, more: Trails, writes: Sequence[object] = ()) -> Trails:
    """Strings that some statements, which may not all run, add to a list or an object."""
    if not first or not more:
        return first or more if len(writes) < 2 else with_extras([Trail(())], _all_of(more))
    return with_extras(first, _all_of(more))


def _all_of(trails: Trails) -> Trails:
    clues = dict.fromkeys(clue for trail in trails for clue in trail.clues)
    return [Trail(tuple(clue._replace(maybe=True) for clue in clues))] if clues else []


def _is_address(argument: ir.Node) -> bool:
    return any(isinstance(node, ir.Unary) and node.operator == "&" for node in argument.walk())


def _is_buffer(call: Expr, position: int) -> bool:
    """Whether a library reads a file into an argument: `file.read(code.data(), size)`."""
    return position == 0 and name_of_call(call) in ("read", "Read") and bool(receiver_of(call))
