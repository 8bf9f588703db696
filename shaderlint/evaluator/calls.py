"""The frame in which a call runs."""

from __future__ import annotations

import re
from collections import Counter
from itertools import zip_longest
from typing import TYPE_CHECKING

from shaderlint import limits
from shaderlint.evaluator.callees import CALL_OPERATORS, Callees, Invocation
from shaderlint.evaluator.flow import Flow, Step, flow_of, lone_step, nested_flows
from shaderlint.evaluator.frames import Expr, Frame, Local, Point, callee_name
from shaderlint.evaluator.writes import is_assigned
from shaderlint.languages.dialects import DIALECTS
from shaderlint.names.lookup import Found, parameters_of
from shaderlint.syntax import ir
from shaderlint.syntax.code import Code
from shaderlint.syntax.definitions import Function, Record, Unit, Variable

if TYPE_CHECKING:
    from shaderlint.evaluator.values import Evaluator

_HANDS_ON = re.compile(r"\( (\w+ , )?\* \w+( , \*\* \w+)? \)$")


class Calls(Callees):
    def __init__(self, evaluator: Evaluator) -> None:
        super().__init__(evaluator)
        self._count = 0
        self._inlined: Counter[Expr] = Counter()
        self._frames: dict[object, Frame | None] = {}
        self._listed: dict[ir.Node, ir.Construct] = {}
        self._codes: dict[tuple[Code, Frame], Point] = {}

    def _new(self, unit: Unit, function: Function | None, scope: tuple[str, ...]) -> Frame:
        self._count += 1
        dialect = DIALECTS[unit.language]
        flow = flow_of(function, dialect) if function else Flow(None, dialect)
        name = function.name if function else ""
        frame = Frame(self._count, unit, dialect, scope, flow, function, name)
        if dialect.script and function is not unit.top_level:
            frame.closure = self.script(unit)
        return frame

    def root(self, found: Found) -> Frame:
        """A function's frame where nothing is known of its caller."""
        definition, frame = found.definition, self._frames.get(found)
        if frame is None:
            function = definition if isinstance(definition, Function) else None
            frame = self._frames[found] = self._new(found.unit, function, definition.scope)
            if isinstance(definition, Variable):
                frame.flow.head = lone_step(definition.code)
        return frame

    def head(self, found: Found) -> Frame:
        """A frame for the types in a function's head, which leaves its body unread."""
        function = found.definition
        assert isinstance(function, Function)
        if found in self._frames or DIALECTS[found.unit.language].script:
            return self.root(found)
        frame = self._frames.get((found, "head"))
        if frame is None:
            frame = self._frames[found, "head"] = self._new(found.unit, None, function.scope)
            frame.function, frame.name = function, function.name
            frame.flow = Flow(function, frame.dialect, head_only=True)
        return frame

    def nested(self, point: Point, function: Function) -> Frame:
        """The same, for a function that a statement makes."""
        frame = self._frames.get((point, function))
        if frame is None:
            outer = point.frame
            frame = self._frames[point, function] = self._new(outer.unit, function, outer.scope)
            frame.closure, frame.depth, frame.origin = point, outer.depth, outer.origin
        return frame

    def script(self, unit: Unit) -> Point | None:
        """The end of a script's top level, whose variables its functions see."""
        if not DIALECTS[unit.language].script or (top := unit.top_level) is None:
            return None
        frame = self.root(Found(top, unit))
        return Point(frame.flow.exit, frame)

    def file(self, found: Found) -> Frame:
        """The frame for what stands beside a definition, outside any function."""
        return self.outside(found.unit, found.definition.scope)

    def outside(self, unit: Unit, scope: tuple[str, ...] = ()) -> Frame:
        frame = self._frames.get((unit, scope))
        if frame is None:
            frame = self._frames[unit, scope] = self._new(unit, None, scope)
        return frame

    def apart(self, outside: Frame) -> Frame:
        """Another frame for the same scope, which can have template arguments of its own."""
        return self._new(outside.unit, None, outside.scope)

    def lone(self, code: Code, frame: Frame) -> Point:
        """The point for code that lies in no body."""
        if (code, frame) not in self._codes:
            self._codes[code, frame] = Point(lone_step(code), frame)
        return self._codes[code, frame]

    def template(self, frame: Frame, name: str) -> Expr | None:
        while name not in frame.templates:
            if frame.closure is None:
                return None
            frame = frame.closure.frame
        return frame.templates[name]

    def is_template(self, frame: Frame, name: str) -> bool:
        return self.template_parameter(frame, name) is not None

    def template_parameter(self, frame: Frame, name: str) -> Local | None:
        while True:
            signature = frame.function.signature if frame.function else None
            owner = (
                self._ev.names.own_class(frame)
                if signature and frame.unit.language == "cpp"
                else None
            )
            outer = _template_parameters(getattr(owner and owner.definition, "template", None))
            for parameter in (*signature.template_parameters, *outer) if signature else ():
                if parameter.name == name:
                    return Local(name, frame, frame.flow.head, parameter)
            if frame.closure is None:
                return None
            frame = frame.closure.frame

    def enter(self, call: Expr) -> Frame | None:
        """The frame in which a call of one of the project's functions runs."""
        if call not in self._frames:
            self._frames[call] = None
            if found := self.definition(call):
                is_closed = self.is_wrapped(found) or _is_too_long(found)
                self._frames[call] = None if is_closed else self.enter_as(call, found)
            elif isinstance(call.node, ir.Call) and not self.candidates(call):
                self._frames[call] = self.enter_value(call, call.at(call.node.callee))
        return self._frames[call]

    def is_wrapped(self, found: Found) -> bool:
        """Whether a decorator of the project's does more than hand a call on."""
        function, unit = found
        signature = getattr(function, "signature", None) if unit.language == "python" else None
        for attribute in signature.attributes if signature else ():
            for decorator in self._lookup.find(unit, attribute.name, function.scope):
                is_function = isinstance(decorator.definition, Function)
                inner = nested_flows(self.root(decorator).flow) if is_function else ()
                texts = [" ".join(step.code.texts) for flow in inner for step in flow.codes]
                if texts and not any(map(_HANDS_ON.search, texts)):
                    return True
        return False

    def enter_value(self, call: Expr, callee: Expr) -> Frame | None:
        """For a call of whatever function an expression holds."""
        made = self._ev.function_in(callee)
        if made is not None and isinstance(made.node, ir.Call):
            return self._enter_bound(call, made)
        if made is not None and isinstance(made.node, ir.Lambda):
            function = made.step.code.functions[made.node.index]
            return self.enter_as(call, Found(function, made.frame.unit), made.point)
        found = self.with_body(self.best(call, self.named_by(made))) if made else None
        frame = self.enter_as(call, found) if found else None
        if frame and made and isinstance(made.node, (ir.Name, ir.Member)):
            frame.receiver = self.receiver_in(made)
            self.bind_templates(frame, [made.at(given) for given in made.node.type_arguments])
        return frame

    def _enter_bound(self, call: Expr, begun: Expr) -> Frame | None:
        """For a function that was given its first arguments earlier, as by `partial`."""
        frame = self.enter_value(call, begun.at(begun.node.children()[0]))
        if frame is None:
            return None
        given = [
            (name, each.at(value))
            for each in (begun, call)
            if isinstance(node := each.node, ir.Call)
            for name, value in zip_longest(node.names, node.arguments)
            if getattr(value, "operator", "") != "..." or each is call
        ]
        if any(getattr(value.node, "operator", "") == "..." for _, value in given):
            return None
        unnamed = (value for name, value in given if not name)
        frame.arguments = dict(zip((p.name for p in frame.parameters), unnamed, strict=False))
        frame.arguments |= {name: value for name, value in given if name}
        self._add_defaults(frame, [])
        return frame

    def receiver_in(self, callee: Expr) -> Expr | None:
        node = callee.node
        is_method = isinstance(node, ir.Member) and self._ev.scoped(callee) is None
        return callee.at(node.base) if isinstance(node, ir.Member) and is_method else None

    def enter_as(self, call: Expr, found: Found, closure: Point | None = None) -> Frame | None:
        """The frame for a call, given which function it runs. None past the limit on depth."""
        function, node, caller = found.definition, call.node, call.frame
        assert isinstance(function, Function)
        if caller.depth >= limits.MAX_CALL_DEPTH or _is_running(function, caller):
            return None
        outermost = _outermost(call)
        self._inlined[outermost] += 1
        if outermost is not call and self._inlined[outermost] > limits.MAX_INLINED_CALLS:
            return None
        # A script's methods have its top level for a closure, and are not nested in it.
        is_nested = closure is not None and closure.step.kind == "code"
        scope = closure.frame.scope if closure and is_nested else function.scope
        frame = self._new(found.unit, function, scope)
        frame.call, frame.depth, frame.origin = call, caller.depth + 1, call.origin
        frame.closure = closure or frame.closure
        if isinstance(node, ir.Member):
            frame.receiver = call.at(node.base)
        if not isinstance(node, Invocation):
            return frame
        frame.arguments = self._bind(call, found)
        if found.unit.language == "javascript":
            self._leave_undefined(frame, call)
        self._add_defaults(frame, self.candidates(call))
        if not isinstance(node, ir.Construct):
            callee = node.callee
            is_functor = function.name in CALL_OPERATORS.values()
            frame.receiver = call.at(callee) if is_functor else self.receiver_in(call.at(callee))
            if function.scope and found.unit.language == "cpp" and not is_nested:
                frame.instance = self._ev.names.instance_of(call.at(callee))
                frame.templates |= frame.instance.frame.templates if frame.instance else {}
            if isinstance(callee, (ir.Name, ir.Member)):
                self.bind_templates(frame, [call.at(given) for given in callee.type_arguments])
        return frame

    def _leave_undefined(self, frame: Frame, call: Expr) -> None:
        """An argument that is left out is `undefined`, and that one is as good as left out."""
        if any(isinstance(a, ir.Unary) and a.operator == "..." for a in call.node.children()):
            return
        for parameter in frame.parameters:
            given = frame.arguments.get(parameter.name)
            if parameter.value is not None:
                if given and self._is_undefined(given):
                    del frame.arguments[parameter.name]
            elif given is None and "..." not in parameter.qualifiers:
                blank = ir.Name(call.node.first, call.node.last, "null")
                frame.arguments[parameter.name] = call.at(blank)

    def _is_undefined(self, given: Expr) -> bool:
        """As written, or as a wrapper hands it on."""
        while isinstance(given.node, ir.Name) and given.node.name != "null":
            frame, name = given.frame, given.node.name
            if name not in frame.arguments or is_assigned(frame.flow, name):
                return False
            if (outer := frame.arguments[name]).frame is frame:
                return False
            given = outer
        return isinstance(given.node, ir.Name) and given.text != "null"

    def _add_defaults(self, frame: Frame, declarations: list[Found]) -> None:
        """C++ keeps default arguments on the prototype."""
        for position, parameter in enumerate(frame.parameters):
            if parameter.name in frame.arguments:
                continue
            if parameter.value is not None:
                frame.arguments[parameter.name] = frame.in_head(parameter.value)
            for found in declarations:
                twins = parameters_of(found) or ()
                if len(twins) == len(frame.parameters) and (default := twins[position].value):
                    frame.arguments.setdefault(parameter.name, self.root(found).in_head(default))

    def bind_templates(self, frame: Frame, given: list[Expr]) -> None:
        signature = frame.function.signature if frame.function else None
        for position, parameter in enumerate(signature.template_parameters if signature else ()):
            deduced = (
                frame.arguments[p.name]
                for p in frame.parameters
                if p.type and p.type.name == parameter.name and not p.type.pointer
                if p.name in frame.arguments and frame.arguments[p.name].frame is not frame
            )
            default = frame.in_head(parameter.value) if parameter.value else None
            bound = given[position] if position < len(given) else next(deduced, default)
            if bound is not None:
                frame.templates[parameter.name] = bound

    def bind(self, frame: Frame, head: Code | None, given: list[Expr]) -> None:
        """Gives a class template its arguments."""
        for position, parameter in enumerate(_template_parameters(head)):
            if position < len(given):
                frame.templates[parameter.name] = given[position]
            elif head and parameter.value:
                frame.templates[parameter.name] = Expr(parameter.value, *self.lone(head, frame))

    def within(self, point: Point, values: dict[str, Expr]) -> Frame:
        """For part of a statement that has variables of its own, as a comprehension does."""
        frame = self._new(point.frame.unit, None, point.frame.scope)
        frame.closure, frame.arguments, frame.origin = point, values, point.frame.origin
        frame.depth = point.frame.depth + 1
        return frame

    def constructor_for(self, call: Expr, record: Found) -> Found | None:
        """The constructor of a class, with its body, that a call's arguments fit best."""
        members = self._lookup.members(record, record.definition.name)
        made = [each for each in members if isinstance(each.definition, Function)]
        return self.with_body(self.best(call, made))

    def base_call(self, frame: Frame) -> Expr | None:
        """Where a constructor hands on to another: `: Base(…)`, `: base(…)` or `super(…)`."""
        steps = frame.flow.holding("super") if frame.dialect.script else frame.flow.codes[:1]
        for step in steps if self.is_constructor(frame) else ():
            call = Point(step, frame).expr
            if isinstance(call.node, ir.Assign) and self._base_named(step, frame):
                value = call.node.value
                if not isinstance(value, ir.Construct) or value.type:  # `Base(a)` is `Base = a`
                    listed = ir.Construct(value.first, value.last, None, (value,))
                    value = self._listed.setdefault(value, listed)
                return call.at(value)
            if isinstance(call.node, ir.Call):
                is_chained = callee_name(call.node) in ("super", "__init__", "base", "this")
                if is_chained or self._base_named(step, frame):
                    return call
        return None

    def _base_named(self, step: Step, frame: Frame) -> Found | None:
        owner = self._ev.names.own_class(frame) if frame.unit.language == "cpp" else None
        bases = self._lookup.lineage(owner) if owner else []
        name = getattr(next(iter(step.code.node.children()), None), "name", "")
        return next((each for each in bases if each.definition.name == name), None)

    def base_constructor(self, frame: Frame) -> Frame | None:
        """The frame in which that other one runs."""
        call = self.base_call(frame)
        if call is None or frame.unit.language == "csharp":
            return call and self.enter(call)
        if self._frames.get(call) is None:
            bases = self._lookup.ancestors(self._ev.names.own_class(frame))
            named = self._base_named(call.step, frame)
            inherited = next(iter(self._constructors(bases)), None)
            found = self.constructor_for(call, named) if named else inherited
            self._frames[call] = self.enter_as(call, found) if found else None
        return self._frames[call]

    def is_constructor(self, frame: Frame) -> bool:
        owner = self._ev.names.own_class(frame)
        return bool(
            owner and isinstance(owner.definition, Record) and frame.name == frame.scope[-1]
        )


def _template_parameters(head: Code | None) -> tuple[ir.Declarator, ...]:
    return head.node.template_parameters if head and isinstance(head.node, ir.Signature) else ()


def _outermost(call: Expr) -> Expr:
    while call.frame.call is not None:
        call = call.frame.call
    return call


def _is_too_long(found: Found) -> bool:
    assert isinstance(found.definition, Function)
    flow = flow_of(found.definition, DIALECTS[found.unit.language])
    return len(flow.codes) > limits.MAX_INLINED_STATEMENTS


def _is_running(function: Function, frame: Frame) -> bool:
    while frame.function is not function:
        if frame.call is None:
            return False
        frame = frame.call.frame
    return True
