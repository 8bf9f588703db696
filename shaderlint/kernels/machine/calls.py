"""Calls of the project's own functions, constructors, and the kernel's entry."""

from __future__ import annotations

from shaderlint.evaluator.frames import Expr, Frame, Local, callee_name
from shaderlint.evaluator.types import UNKNOWN, Type
from shaderlint.kernels import survey
from shaderlint.kernels.machine import collectives, library
from shaderlint.kernels.machine.expressions import Expressions
from shaderlint.kernels.machine.lanes import DATA, UNSEEN, WHOLE, ids_in
from shaderlint.kernels.machine.values import (
    Alias,
    Cell,
    Pointer,
    Slot,
    Team,
    Uniform,
    Value,
    function_of,
)
from shaderlint.languages import device, waves
from shaderlint.languages.dialects import OUT_QUALIFIERS
from shaderlint.languages.maths import ELEMENTWISE
from shaderlint.names.lookup import Found
from shaderlint.symbolic.arithmetic import FLOATS
from shaderlint.symbolic.terms import ONE, ZERO, Term
from shaderlint.syntax import ir
from shaderlint.syntax.definitions import Function

_LONGEST_LIST = 256
_LONG_RUN = 400
_SHORT_BODY = 150
"""In tokens. A longer helper that only computes on data is not entered."""


class Machine(Expressions):
    def run_kernel(self) -> None:
        frame = self.root
        for parameter in frame.parameters:
            local = Local(parameter.name, frame, frame.flow.head, parameter)
            declaration = frame.in_head(parameter)
            value = self._built_in(declaration) if frame.dialect.shader else None
            if value is None:
                value = self.load(self.uniform(local, declaration), declaration)
            if type(value) is Pointer and "volatile" in parameter.qualifiers:
                value.to.region.is_coherent = True  # type: ignore[union-attr]
            self.variables[local] = value
        self.run(frame)

    def _built_in(self, declaration: Expr) -> Value:
        """An id, or a struct of them."""
        declarator, of = declaration.node, self.ev.types.of(declaration)
        assert isinstance(declarator, ir.Declarator)
        for attribute in declarator.attributes:
            if attribute.name in ("semantic", "builtin") and attribute.arguments:
                name = getattr(attribute.arguments[0], "name", "").lower()
                if name in waves.NAMES:
                    return self.wave_id(waves.NAMES[name])
                meaning = device.PARAMETER_IDS.get(name, "other")
                return self.converted(
                    self.lanes.unknown() if meaning == "other" else self.id(meaning), of
                )
        parts: dict[str | None, Value] = {}
        for field in self.ev.types.fields(of.record) if of.record else ():
            name = field.definition.name
            inner = self.ev.declaration(self.ev.names.stored(name, [field], declaration.frame))
            if inner and (value := self._built_in(inner)) is not None:
                parts[name] = value
        return {**parts, None: self.lanes.unknown()} if parts else None

    def call(self, expr: Expr, node: ir.Call) -> Value:
        ev = self.ev
        if made := ev.types.constructed(expr):
            return self.made(expr, made)
        name = callee_name(node)
        candidates = ev.calls.candidates(expr)
        if not candidates or name in ELEMENTWISE or library.is_own(self, name):
            if candidates or not isinstance(node.callee, (ir.Name, ir.Lambda)):
                return library.call(self, expr, node, name)
            if not ev.calls.enter(expr):
                return library.call(self, expr, node, name)
        places = {id(each): self.place(expr.at(each)) for each in node.arguments}
        if candidates and (result := self._skipped(expr, candidates, places)) is not None:
            return result
        frame = ev.calls.enter(expr)
        if frame is None:
            is_pure = not ev.survey.of_name(name) & (survey.BARRIERS | survey.IDS | survey.WAVES)
            is_seen = any(getattr(each.definition, "has_body", False) for each in candidates)
            return library.unseen(
                self, expr, list(places.values()), hides=not (is_pure and is_seen)
            )
        receiver = self.place(frame.receiver) if frame.receiver else None
        if receiver is None and frame.function and frame.scope == expr.frame.scope:
            receiver = self.variables.get((expr.frame, "this"), (None,))[0]
        operands = [*places.values(), *([] if receiver is None else [receiver])]
        if self._is_aside(name, frame, operands):
            return self._passed_over(expr, name, frame, places, receiver)
        return self._enter(expr, frame, places, receiver)

    def _is_aside(self, name: str, frame: Frame, operands: list[Value]) -> bool:
        """Whether it is a long helper that touches no memory in use, in a run that is long."""
        tokens = sum(len(step.code.texts) for step in frame.flow.codes)
        if self.lanes.steps + tokens // 4 < _LONG_RUN or tokens < _SHORT_BODY or frame.closure:
            return False
        if self.ev.survey.of_name(name) & survey.BARRIERS or self.ev.survey.shares(name):
            return False
        held = (self.held(each.key) if type(each) is Slot else each for each in operands)
        return not any(map(_holds_address, held))

    def _passed_over(
        self, call: Expr, name: str, frame: Frame, places: dict[int, Value], receiver: Value
    ) -> Value:
        given = [frame.arguments.get(p.name) for p in frame.parameters if _is_written(p)]
        written = [places.pop(id(each.node)) for each in given if each and id(each.node) in places]
        written += [] if receiver is None else [receiver]
        terms = [self.term(self.load(each, call)) for each in (*places.values(), *written)]
        does = self.ev.survey.of_name(name)
        if does & survey.STORES:
            self.keep(*terms)
        if does & survey.WAVES:
            self.log.synchronise(call, collectives.WAVE, self.mask)
        for place in written:
            if type(place) is not Uniform:
                self.store(place, self.lanes.unknown(terms), call)
        return self.lanes.unknown(terms)

    def _skipped(self, call: Expr, candidates: list[Found], places: dict[int, Value]) -> Value:
        """The result of a helper that only computes, where that is of no use as an index."""
        function = candidates[0].definition
        assert isinstance(function, Function)
        signature, name = function.signature, function.name
        if signature is None or signature.returns is None or type(call.node.callee) is not ir.Name:  # type: ignore[attr-defined]
            return None
        if any(_is_written(each) for each in signature.parameters) or not function.has_body:
            return None
        does = self.ev.survey.of_name(name)
        if does & (survey.BARRIERS | survey.STORES | survey.WAVES) or self.ev.survey.shares(name):
            return None
        if self.ev.names.own_class(self.ev.calls.head(candidates[0])):
            return None
        places.update({key: self.load(each, call) for key, each in places.items()})
        values = list(places.values())
        if any(map(_holds_address, values)):
            return None
        returns = self.ev.types.named(self.ev.calls.head(candidates[0]).in_head(signature.returns))
        terms = [self.term(each) for each in values]
        is_long = len(function.body_texts or ()) > _SHORT_BODY
        if returns.kind not in FLOATS and not (is_long and ids_in(terms) & (DATA | UNSEEN)):
            return None
        if does & survey.IDS:
            return self.converted(self.lanes.unknown(terms), returns)
        return self.converted(function_of(name, terms, returns.kind), returns)

    def _enter(self, call: Expr, frame: Frame, places: dict[int, Value], receiver: Value) -> Value:
        opened = len(self.in_scope)
        self.in_scope.append((frame, "this"))
        for parameter in frame.parameters:
            local = Local(parameter.name, frame, frame.flow.head, parameter)
            self.in_scope.append(local)
            given = frame.arguments.get(parameter.name)
            place = places.get(id(given.node)) if given else self.lanes.unknown()
            if place is None:
                assert given is not None
                place = self.place(given)
            if _is_written(parameter) or (parameter.type and parameter.type.reference):
                self.refer(local, place, given or call)
            else:
                value = self.load(place, given or call)
                self.variables[local] = self.converted(value, self.declared(local))
        if type(receiver) is Slot and receiver.type.pointer:
            receiver = self.load(receiver, call)
        if receiver is not None:
            self.variables[frame, "this"] = Alias(receiver)
        self.run(frame)
        result = self.variables.pop(frame, ZERO)
        self.close_scope(opened)
        returns = (
            frame.function.signature.returns
            if frame.function and frame.function.signature
            else None
        )
        if returns and returns.reference:
            return self.lanes.unknown([self.term(result)]) if isinstance(result, Term) else result
        return (
            self.converted(result, self.ev.types.named(frame.in_head(returns)))
            if returns
            else result
        )

    def made(self, expr: Expr, of: Type) -> Value:
        node = expr.node
        assert isinstance(node, (ir.Call, ir.Construct))
        if len(node.arguments) > _LONGEST_LIST:
            return self.lanes.derived((), "unknown", WHOLE)
        if of.record and self.ev.calls.candidates(expr):
            return self._constructed(expr, node, of)
        types = list(self.fields(of).items())
        values = []
        for position, argument in enumerate(map(expr.at, node.arguments)):
            inner = types[position][1] if position < len(types) else of.element or UNKNOWN
            inner = inner if of.is_array or types else UNKNOWN
            is_list = type(argument.node) is ir.Construct and argument.node.type is None
            value = self.made(argument, inner) if is_list else self.value(argument)
            values.append(
                value
                if len(node.arguments) == 1 and not inner.width
                else self.converted(value, inner)
            )
        if of.width or of.pointer:
            return self._vector(values, of)
        if len(values) == 1 and not of.is_array and not (types and types[0][1].width):
            return (
                values[0]
                if type(values[0]) in (Pointer, Team) or of.record
                else self.lanes.unknown([self.term(values[0])])
                if of.columns
                else values[0]
            )
        if types and len(values) == len(types):
            names = node.names or [None] * len(values)
            return {
                name or field: value
                for name, (field, _), value in zip(names, types, values, strict=True)
            }
        if expr.frame.dialect.script and of == UNKNOWN:
            return [self.term(each) for each in values] or ZERO
        if (of.is_array or of == UNKNOWN) and not any(node.names):
            is_flat = (
                of.element and of.element.width != 1 and all(isinstance(v, Term) for v in values)
            )
            if not is_flat:
                is_short = of.is_array and self.length_of(of) not in (None, len(values))
                return {
                    **dict(enumerate(values)),
                    **({None: ZERO} if is_short or not values else {}),
                }
        return function_of(of.name, [self.term(each) for each in values])

    def _vector(self, values: list[Value], of: Type) -> Value:
        if len(values) <= 1 and (of.name != "dim3" or not values or type(values[0]) is list):
            return self.converted(values[0] if values else ZERO, of)
        parts = [part for each in values for part in (each if type(each) is list else [each])]
        parts += [ONE] * (3 - len(parts)) if of.name == "dim3" else []
        if len(parts) < of.width:
            return self.converted(self.term(parts), of)
        return self.converted([self.term(each) for each in parts], of)

    def _constructed(self, expr: Expr, node: ir.Call | ir.Construct, of: Type) -> Value:
        places = {id(each): self.place(expr.at(each)) for each in node.arguments}
        frame = self.ev.calls.enter(expr)
        if frame is None:
            return library.unseen(self, expr, list(places.values()), hides=False)
        self.variables[expr] = self.lanes.unknown()
        self._enter(expr, frame, places, Slot(expr, of))
        return self.variables.pop(expr, ZERO)


def _is_written(parameter: ir.Declarator) -> bool:
    is_reference = parameter.type is not None and parameter.type.reference
    if is_reference and "const" not in parameter.qualifiers:
        return True
    return not OUT_QUALIFIERS.isdisjoint(parameter.qualifiers)


def _holds_address(value: Value) -> bool:
    if type(value) is dict:
        return any(map(_holds_address, value.values()))
    if type(value) is Cell:
        return value.region.kind == "shared" or "RW" in value.type.name or bool(value.region.writes)
    return type(value) in (Pointer, Slot, Team)
