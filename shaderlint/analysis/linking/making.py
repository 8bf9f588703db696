"""What calls and constructors make of the strings that they are given."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from shaderlint.analysis.evaluator import sources as src
from shaderlint.analysis.evaluator.aggregates import made_part
from shaderlint.analysis.evaluator.frames import Expr, Frame, Path, Stored
from shaderlint.analysis.evaluator.types import Type
from shaderlint.analysis.host.call_parts import name_of_call, operands_of, receiver_of
from shaderlint.analysis.linking.clues import (
    Clue,
    Piece,
    Trails,
    as_entry,
    guessed,
    spelt,
    with_clues,
    with_extras,
)
from shaderlint.analysis.linking.pointers import pointees
from shaderlint.analysis.linking.texts import as_text, formatted, joined, number_in
from shaderlint.hosts import loading
from shaderlint.source.place import Place
from shaderlint.syntax import ir
from shaderlint.syntax.definitions import Function

if TYPE_CHECKING:
    from shaderlint.analysis.linking.tracing import Tracer


class Making:
    def __init__(self, tracer: Tracer) -> None:
        self._tracer = tracer
        self._places: dict[tuple[Piece, ...], Place] = {}
        self._ev = tracer.ev

    def may_hold_shader(self, expr: Expr) -> bool:
        if isinstance(expr.node, (ir.Number, ir.SizeOf, ir.Lambda)):
            return False
        whole = self._ev.types.of(expr)
        of = whole.object
        if of.width > 1 or of.kind in ("float", "double", "bool"):
            return False
        if whole.pointer and of.width and isinstance(expr.node, ir.Name):
            return True  # SPIR-V is passed as its words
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
                clues=tuple([c if c.slot is None else c._replace(slot=None) for c in trail.clues]),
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
            return as_entry(trails)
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
            given = self.for_field(given, made or ev.types.of(call), path) if path else given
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

    def for_field(self, given: Trails, holder: Type, path: Path) -> Trails:
        """Of the shaders that an object was handed, those that can end up in one of its fields."""
        tracer, ev, record = self._tracer, self._ev, holder.object.record
        if not record or not isinstance(path[0], str) or not ev.lookup.members(record, path[0]):
            return given
        frame = ev.calls.file(record)
        field = ev.names.field(record, path[0], frame)
        if not isinstance(field, Stored):
            return given
        held = tracer.decisive(tracer.of_stored(field, path[1:], src.Initial(field, (), frame)))
        places = {self._place(c) for trail in held for c in trail.clues if tracer.is_shader(c)}
        kept = [t for t in given if places and not places.isdisjoint(map(self._place, t.clues))]
        return kept or ([] if held and not any(trail.from_caller for trail in held) else given)

    def _place(self, clue: Clue) -> Place:
        if clue.pieces not in self._places:
            self._places[clue.pieces] = clue.expr.place
        return self._places[clue.pieces]
