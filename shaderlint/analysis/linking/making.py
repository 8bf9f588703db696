"""What calls, constructors and partial writes make of the strings that they are given."""

from __future__ import annotations

from collections.abc import Hashable, Sequence
from typing import TYPE_CHECKING

from shaderlint.analysis.evaluator import sources as src
from shaderlint.analysis.evaluator.aggregates import made_part
from shaderlint.analysis.evaluator.frames import Expr, Frame, Path, Stored, callee_name
from shaderlint.analysis.evaluator.types import Type
from shaderlint.analysis.linking.clues import (
    Clue,
    Piece,
    Trail,
    Trails,
    guessed,
    spelt,
    with_clues,
    with_extras,
)
from shaderlint.analysis.linking.pointers import pointees
from shaderlint.analysis.linking.tables import plain
from shaderlint.analysis.linking.texts import as_text, formatted, joined, number_in
from shaderlint.analysis.symbolic.terms import Term
from shaderlint.hosts import loading
from shaderlint.syntax import ir
from shaderlint.syntax.definitions import Function

if TYPE_CHECKING:
    from shaderlint.analysis.linking.tracing import Tracer

_ADDED = "added"
_MAX_OPERANDS = 64
"""Beyond this, a list is data, such as bytecode."""


def name_of_call(call: Expr) -> str:
    node = call.node
    if isinstance(node, ir.Construct):
        return node.type.name if node.type else ""
    return callee_name(node) if isinstance(node, ir.Call) else ""


def operands_of(call: Expr) -> list[Expr]:
    assert isinstance(call.node, (ir.Call, ir.Construct))
    return [call.at(argument) for argument in call.node.arguments[:_MAX_OPERANDS]]


def receiver_of(call: Expr) -> Expr | None:
    callee = call.node.callee if isinstance(call.node, ir.Call) else None
    return call.at(callee.base) if isinstance(callee, ir.Member) else None


def _as_entry(clue: Clue) -> Clue:
    return clue._replace(is_entry=True)


class Making:
    def __init__(self, tracer: Tracer) -> None:
        self._tracer = tracer
        self._ev = tracer.ev

    def may_hold_shader(self, expr: Expr) -> bool:
        if isinstance(expr.node, (ir.Number, ir.SizeOf, ir.Lambda)):
            return False
        of = self._ev.types.of(expr).object
        if of.width > 1 or of.kind in ("float", "double", "bool"):
            return False
        if of.width and not self._tracer.numbers_are_handles and not self._tracer.is_text(expr):
            return bool(loading.HANDLE_NAME.search(f"{of.name} {expr.text}"))
        return not (loading.CONTEXT_TYPE.search(of.name) or loading.RESOURCE_TYPE.search(of.name))

    def _may_hold_defines(self, expr: Expr) -> bool:
        of = self._ev.types.of(expr)
        for _ in range(3):
            if loading.DEFINES_NAME.search(of.name) or loading.TEXT_TYPE.search(of.name):
                return True
            of = of.element or Type()
        return bool(loading.DEFINES_NAME.search(expr.text))

    def of_all(self, operands: Sequence[Expr], call: Expr) -> Trails:
        """Strings first, as they cost least."""
        tracer, is_list = self._tracer, isinstance(call.node, ir.Construct)
        traced = {each: self._of_operand(each, call) for each in operands if tracer.is_text(each)}
        for operand in operands:
            if operand in traced:
                continue
            settled = any(
                tracer.names_shader(c) for ts in traced.values() for t in ts for c in t.clues
            )
            if not settled or is_list:
                wanted = self.may_hold_shader(operand)
            else:
                wanted = self._may_hold_defines(operand)
            if wanted:
                traced[operand] = self._of_operand(operand, call)
        found = [traced[each] for each in operands if traced.get(each)]
        named = [trails for trails in found if tracer.decisive(trails)]
        if name_of_call(call) in loading.TAKES_ONLY_SOURCE:
            named = named[:1]
        if len(named) > 1:
            # What an earlier call of this function only read is not what it made.
            own = "out", name_of_call(call)
            named = [trails for trails in named if trails[0].slot != own] or named
        result = [t for trails in named for t in tracer.decisive(trails)] or next(iter(found), [])
        if len(named) > 1:
            result = guessed(result)
        for others in found if named else found[1:]:
            if not tracer.decisive(others):
                result = with_extras(result, others)
        return [
            trail._replace(
                clues=tuple(clue._replace(slot=None) for clue in trail.clues),
                calls=(*trail.calls, call),
                slot=None,
            )
            for trail in result
        ]

    def _of_operand(self, operand: Expr, call: Expr) -> Trails:
        """With what its place among the arguments says of it."""
        trails, node = self._tracer.of(operand), call.node
        assert isinstance(node, (ir.Call, ir.Construct))
        for local in pointees(self._ev, operand):
            now = self._tracer.of_source(self._ev.reaching.at(operand, local, ()))
            if named := self._tracer.decisive(now):
                return named
        if not trails or any(len(t.clues) > 1 or t.calls for t in trails):
            return trails
        position = next(n for n, each in enumerate(node.arguments) if each is operand.node)
        if self._names_entry(call, position):
            return with_clues(trails, _as_entry)
        if position == 0 and len(node.arguments) == 2:
            value = call.at(node.arguments[1])
            return with_clues(trails, lambda clue: clue._replace(beside=clue.beside or value))
        return trails

    def _names_entry(self, call: Expr, position: int) -> bool:
        node = call.node
        assert isinstance(node, (ir.Call, ir.Construct))
        name = node.names[position] if node.names else None
        if name is None and len(node.arguments) > 1:
            for found in self._ev.calls.candidates(call)[:1]:
                assert isinstance(found.definition, Function)
                signature = found.definition.signature
                given = signature.parameters[position:] if signature else ()
                # A parameter called `pName` is as likely a label.
                name = given[0].name if given and "entry" in given[0].name.lower() else ""
        if name is None:
            return loading.ENTRY_ARGUMENTS.get(name_of_call(call)) == position
        return bool(loading.ENTRY_NAME.fullmatch(name))

    def of_call(self, call: Expr, path: Path) -> Trails:
        tracer, ev, node = self._tracer, self._ev, call.node
        name, operands, receiver = name_of_call(call), operands_of(call), receiver_of(call)
        if (known := self._of_library(call, name, path)) is not None:
            return known
        made = ev.types.of(call) if isinstance(node, ir.Construct) else ev.types.constructed(call)
        is_literal = made is not None and not ev.calls.candidates(call)
        if made and is_literal and (part := made_part(ev, call, made, path)):
            return tracer.of_source(part)
        if made and is_literal and path and not isinstance(path[0], str):
            if not made.record and (not made.name or made.is_array):
                return guessed([t for each in operands for t in tracer.of(each, path[1:])])
        given = self.of_all(operands, call)
        if tracer.decisive(given):
            given = self._for_field(given, made or ev.types.of(call), path) if path else given
            if given:
                return self._with_builder(given, receiver)
        if frame := ev.calls.enter(call):
            inner = self._of_object(frame, path) if made else self._of_result(frame, path)
            if tracer.decisive(inner) or (inner and not given):
                return inner
        if receiver and self.may_hold_shader(receiver) and (held := tracer.of(receiver)):
            if tracer.decisive(held) or not given:
                held = [trail._replace(calls=(*trail.calls, call)) for trail in held]
                return with_extras(held, given)
            return with_extras(given, held)
        return given

    def _of_result(self, frame: Frame, path: Path) -> Trails:
        return self._tracer.of_source(self._ev.returned(frame, path))

    def _with_builder(self, given: Trails, receiver: Expr | None) -> Trails:
        """In a chain of setters, what the earlier ones were given counts too."""
        held = self._tracer.of(receiver) if receiver and isinstance(receiver.node, ir.Call) else []
        named = self._tracer.decisive(held)
        return guessed([*named, *given]) if named else with_extras(given, held)

    def _of_library(self, call: Expr, name: str, path: Path) -> Trails | None:
        """The standard libraries' strings and containers."""
        tracer, operands, receiver = self._tracer, operands_of(call), receiver_of(call)
        if name in ("to_string", "to_wstring", "ToString") and (operands or receiver):
            number = receiver or operands[0]
            if not tracer.is_text(number):
                return spelt(number_in(tracer, number), call)
        if name in loading.FORMATTERS and (text := formatted(tracer, operands)):
            return text
        if name in loading.PATH_JOINERS and len(operands) > 1 and "Path" in call.text[:20]:
            parts = [each for o in operands for each in (spelt("/", o), as_text(tracer, o))]
            return joined(tracer, parts[1:])
        is_access = name in loading.SAME_AS_RECEIVER or name in loading.ELEMENT_GETTERS
        if receiver is None or not is_access or self._ev.calls.candidates(call):
            return None
        if not operands:
            return tracer.of(receiver, path)
        return tracer.of_element(receiver, operands[0], path) if len(operands) == 1 else None

    def _of_object(self, constructor: Frame, path: Path) -> Trails:
        tracer, names = self._tracer, self._ev.names
        if path and isinstance(path[0], str):
            field = names.field(names.own_class(constructor), path[0], constructor)
            if self._ev.reaching.writes_in(constructor, field, path[1:]):
                return tracer.of_source(self._ev.reaching.at_exit(constructor, field, path[1:]))
        # A class for one kernel hands its shader's name to its base.
        for step in constructor.flow.codes[:1]:
            node = step.code.node
            if isinstance(node, ir.Assign) and isinstance(node.target, ir.Member):
                owner = names.own_class(constructor)
                bases = self._ev.lookup.lineage(owner)[1:] if owner else []
                if node.target.name in ("base", *(base.definition.name for base in bases)):
                    return tracer.decisive(tracer.of(Expr(node.value, step, constructor)))
        return []

    def _for_field(self, given: Trails, holder: Type, path: Path) -> Trails:
        """Of the shaders that an object was handed, those that can end up in one of its fields."""
        tracer, ev, record = self._tracer, self._ev, holder.object.record
        if not record or not isinstance(path[0], str) or not ev.lookup.members(record, path[0]):
            return given
        frame = ev.calls.file(record)
        field = ev.names.field(record, path[0], frame)
        if not isinstance(field, Stored):
            return given
        held = tracer.decisive(tracer.of_stored(field, path[1:], src.Initial(field, (), frame)))
        places = {c.expr.place for trail in held for c in trail.clues if tracer.is_shader(c)}
        kept = [trail for trail in given if any(c.expr.place in places for c in trail.clues)]
        return kept or ([] if held and not any(trail.from_caller for trail in held) else given)

    def of_altered(self, source: src.Altered) -> Trails:
        matters = source.path or self.may_hold_shader(source.value)
        written = self._tracer.of(source.value, source.path) if matters else []
        inside = tuple(map(plain, source.inside))
        key = inside[-1] if inside else None
        if isinstance(key, str) and loading.ENTRY_NAME.fullmatch(key):
            written = with_clues(written, _as_entry)
        elif isinstance(key, str) and key.isupper() and not self._tracer.decisive(written):
            written = [Trail((Clue((Piece(key, source.value),), beside=source.value),))]
        varies = not inside or any(isinstance(part, Term) for part in inside)
        return self._after(written, source.previous, _ADDED if varies else inside)

    def together(self, first: Trails, more: Trails, writes: Sequence[object] = ()) -> Trails:
        """Strings that some statements, which may not all run, add to a list or an object."""
        if not first or not more:
            return first or more if len(writes) < 2 else with_extras([Trail(())], _all_of(more))
        return with_extras(first, _all_of(more))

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
            loading.STORING_CALL.search(name) and self.may_hold_shader(receiver)
        )
        given = self.of_all(operands, call) if keeps else []
        if path and not passed.inside and tracer.decisive(given):
            given = self._for_field(given, ev.types.of(receiver), path)
        if not tracer.decisive(given) and path and ev.calls.enter(call):
            if tracer.decisive(inner := tracer.of_source(ev.variables.effect(passed))):
                return inner
        if loading.ENTRY_NAME.fullmatch(name.removeprefix("set").removeprefix("Set")):
            given = with_clues(given, _as_entry)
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
            key, added = position_of(call), self.of_all(operands, call)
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
        marked = passed.explicit or fills or self._is_buffer(call, position)
        if position >= len(operands) or not self.may_hold_shader(operands[position]):
            return tracer.of_source(passed.previous())
        if not marked and not ev.variables.may_write_argument(passed):
            return tracer.of_source(passed.previous())
        # Addresses after this one are the call's other results.
        others = [
            operand
            for at, operand in enumerate(operands)
            if at < position or (at > position and (fills or not _is_address(operand.node)))
        ]
        given = self.of_all(others if marked else list(filter(tracer.is_text, others)), call)
        if not tracer.decisive(given) and (frame := ev.calls.enter(call)):
            parameter = ev.variables.parameter_for(passed, frame)
            if parameter and ev.reaching.writes_in(frame, parameter, passed.path):
                if tracer.decisive(inner := tracer.of_source(ev.variables.effect(passed))):
                    return inner
        receiver = receiver_of(call)
        if marked and not tracer.decisive(given) and receiver and self.may_hold_shader(receiver):
            given = with_extras(tracer.decisive(tracer.of(receiver)), given) or given
        if "Attach" in name or "ProgramStages" in name:
            return self._after(given, passed.previous, _ADDED)
        if passed.inside:
            varies = any(isinstance(part, Term) for part in passed.inside)
            return self._after(given, passed.previous, _ADDED if varies else passed.inside)
        if named := tracer.decisive(given):
            return [trail._replace(slot=("out", name)) for trail in named]
        return self._after(given if marked else [], passed.previous, ("out", name))

    def _is_buffer(self, call: Expr, position: int) -> bool:
        """Whether a library reads a file into an argument: `file.read(code.data(), size)`."""
        return position == 0 and name_of_call(call) in ("read", "Read") and bool(receiver_of(call))


def _all_of(trails: Trails) -> Trails:
    clues = dict.fromkeys(clue for trail in trails for clue in trail.clues)
    return [Trail(tuple(clue._replace(maybe=True) for clue in clues))] if clues else []


def position_of(append: Expr, alone: bool = False) -> int | None:
    """Which element a call adds, where a plain run of such calls fills the list."""
    assert isinstance(append.node, ir.Call)
    step, callee = append.step, append.node.callee
    spelling = step.code.texts[callee.first : callee.last + 1]
    same = [
        other
        for other in append.frame.flow.holding(spelling[-1])
        if other.code.texts[: len(spelling)] == spelling
    ]
    in_line = not step.loops() and all(other.parent is step.parent for other in same)
    return same.index(step) if in_line and step in same and (alone or len(same) > 1) else None


def _is_address(argument: ir.Node) -> bool:
    return any(isinstance(node, ir.Unary) and node.operator == "&" for node in argument.walk())
