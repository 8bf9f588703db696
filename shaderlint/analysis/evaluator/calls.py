"""The function that a call means, and the frame in which it runs."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from typing import TYPE_CHECKING

from shaderlint import limits
from shaderlint.analysis.evaluator import sources as src
from shaderlint.analysis.evaluator.flow import Flow, flow_of, lone_step
from shaderlint.analysis.evaluator.frames import Expr, Frame, Local, Point, callee_name
from shaderlint.analysis.evaluator.types import UNKNOWN, Type
from shaderlint.analysis.evaluator.writes import root_of
from shaderlint.index.lookup import Found
from shaderlint.languages.dialects import DIALECTS
from shaderlint.syntax import ir
from shaderlint.syntax.code import Code
from shaderlint.syntax.definitions import Function, Record, Unit

if TYPE_CHECKING:
    from shaderlint.analysis.evaluator.values import Evaluator

Invocation = ir.Call | ir.Launch | ir.Construct


def _parameters(found: Found) -> tuple[ir.Declarator, ...] | None:
    assert isinstance(found.definition, Function)
    signature = found.definition.signature
    if signature is None:
        return None
    parameters = signature.parameters
    if len(parameters) == 1 and not parameters[0].name:
        return () if parameters[0].type and parameters[0].type.name == "void" else parameters
    return parameters


def _has_body(found: Found) -> bool:
    return isinstance(found.definition, Function) and found.definition.has_body


def _spelling(found: Found) -> tuple[str, ...]:
    return tuple([p.type.name if p.type else "" for p in _parameters(found) or ()])


def _fit(parameter: Type, argument: Type) -> int:
    """How well an argument suits a parameter, for choosing among overloads."""
    wanted, given = parameter.object, argument.object
    if UNKNOWN in (wanted, given):
        return 0
    if wanted.width and given.width:
        return (2 + (wanted.kind == given.kind)) if wanted.width == given.width else -3
    if wanted.name == given.name:
        return 3
    return -3 if bool(wanted.width) != bool(given.width) else -1


class Calls:
    def __init__(self, evaluator: Evaluator) -> None:
        self._ev = evaluator
        self._lookup = evaluator.lookup
        self._count = 0
        self._inlined: Counter[Expr] = Counter()
        self._frames: dict[object, Frame | None] = {}
        self._candidates: dict[Expr, list[Found]] = {}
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
        function = found.definition
        assert isinstance(function, Function)
        frame = self._frames.get(found)
        if frame is None:
            frame = self._frames[found] = self._new(found.unit, function, function.scope)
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

    def probe(self, like: Frame) -> Frame:
        frame = self._new(like.unit, like.function, like.scope)
        frame.closure, frame.is_probe = like.closure, True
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
            for parameter in signature.template_parameters if signature else ():
                if parameter.name == name:
                    return Local(name, frame, frame.flow.head, parameter)
            if frame.closure is None:
                return None
            frame = frame.closure.frame

    def candidates(self, call: Expr) -> list[Found]:
        """The project's functions that a call can mean, the best fit first."""
        found = self._candidates.get(call)
        if found is None:
            self._candidates[call] = []
            named = [f for f in self._named(call) if isinstance(f.definition, Function)]
            found = self._candidates[call] = self.best(call, named)
        return found

    def _named(self, call: Expr) -> list[Found]:
        node = call.node
        assert isinstance(node, Invocation)
        if chained := self._chained_class(call):
            return self._lookup.members(chained, chained.definition.name)
        made = self._ev.types.constructed(call) if isinstance(node, ir.Call) else None
        if isinstance(node, ir.Construct) or made:
            record = (made or self._ev.types.of(call)).record
            if record and call.frame.dialect.script:
                return self._constructors(self._lookup.lineage(record))
            return self._lookup.members(record, record.definition.name) if record else []
        return self.functions(call.at(node.callee))

    def _chained_class(self, call: Expr) -> Found | None:
        """The class whose constructor C#'s `: base(…)` or `: this(…)` runs."""
        callee = call.node.callee if isinstance(call.node, ir.Call) else None
        if call.frame.unit.language != "csharp" or not isinstance(callee, ir.Name):
            return None
        owner = self._ev.names.own_class(call.frame) if callee.name in ("base", "this") else None
        family = self._lookup.lineage(owner) if owner else []
        return next(iter(family[1:] if callee.name == "base" else family), None)

    def functions(self, callee: Expr) -> list[Found]:
        """What an expression names, where it is used as a function."""
        node, frame = callee.node, callee.frame
        if isinstance(node, (ir.Unary, ir.Cast)):
            return self.functions(callee.at(node.operand))
        if isinstance(node, ir.Name):
            local = (
                None if node.scope else self._ev.names.local(callee.point, node.name, node.first)
            )
            return (
                [] if local and local.frame.name != "<top>" else self._ev.names.definitions(callee)
            )
        if not isinstance(node, ir.Member):
            return []
        if (found := self._ev.scoped(callee)) is not None:
            return found
        receiver = self._ev.types.of(callee.at(node.base)).object
        if receiver.record and (members := self._lookup.members(receiver.record, node.name)):
            return members
        if frame.unit.language == "csharp":
            every = self._lookup.extensions(frame.unit, node.name)
            return [f for f in every if _spelling(f)[:1] == (receiver.name,)]
        return []

    def best(self, call: Expr, named: list[Found]) -> list[Found]:
        fitting = [found for found in named if self.accepts(call, found, named)]
        if len(fitting) > 1 and len({_spelling(found) for found in fitting}) > 1:
            scores = [self._score(call, found) for found in fitting]
            fitting = [f for f, score in zip(fitting, scores, strict=True) if score == max(scores)]
        return fitting

    def _given(self, call: Expr, found: Found) -> list[tuple[str | None, ir.Node]]:
        node = call.node
        assert isinstance(node, Invocation)
        names = () if isinstance(node, ir.Launch) else node.names
        given = list(zip(names or [None] * len(node.arguments), node.arguments, strict=True))
        parameters = _parameters(found)
        if isinstance(node, ir.Construct):
            known = {parameter.name for parameter in parameters or ()}
            return [(name, value) for name, value in given if name is None or name in known]
        if parameters and "this" in parameters[0].qualifiers and isinstance(node.callee, ir.Member):
            if self._ev.scoped(call.at(node.callee)) is None:
                given.insert(0, (None, node.callee.base))
        return given

    def accepts(self, call: Expr, found: Found, overloads: Sequence[Found] = ()) -> bool:
        parameters = _parameters(found)
        if parameters is None:
            return False
        if DIALECTS[found.unit.language].script:
            return True
        count = len(self._given(call, found))
        if count == len(parameters):
            return True
        assert isinstance(found.definition, Function)
        variadic = not {"...", "params"}.isdisjoint(found.definition.head.texts)
        if count > len(parameters):
            return variadic
        spelling = _spelling(found)
        twins = [other for other in (found, *overloads) if _spelling(other) == spelling]
        needed = min(sum(p.value is None for p in _parameters(twin) or ()) for twin in twins)
        return needed - variadic <= count

    def _score(self, call: Expr, found: Found) -> int:
        head, types = self.head(found), self._ev.types
        bound = self._bind(call, found)
        return sum(
            _fit(types.of(head.in_head(parameter)), types.of(bound[parameter.name]))
            for parameter in _parameters(found) or ()
            if parameter.name in bound
        )

    def _bind(self, call: Expr, found: Found) -> dict[str, Expr]:
        parameters = _parameters(found) or ()
        return {
            name or parameters[position].name: call.at(value)
            for position, (name, value) in enumerate(self._given(call, found))
            if name or position < len(parameters)
        }

    def definition(self, call: Expr) -> Found | None:
        """The one function with a body that a call runs."""
        return self.with_body(self.candidates(call))

    def with_body(self, declarations: list[Found]) -> Found | None:
        if not declarations or (declarations[1:] and len(set(map(_spelling, declarations))) > 1):
            return None
        best = next(filter(_has_body, declarations), declarations[0])
        assert isinstance(best.definition, Function)
        if _has_body(best) or best.unit.language != "cpp":
            return best if _has_body(best) else None
        bodies = [
            f for f in self._lookup.body_of(best) if len(_spelling(f)) == len(_spelling(best))
        ]
        return next(
            (f for f in bodies if _spelling(f) == _spelling(best)), next(iter(bodies), None)
        )

    def enter(self, call: Expr) -> Frame | None:
        """The frame in which a call of one of the project's functions runs."""
        if call not in self._frames:
            self._frames[call] = None
            if found := self.definition(call):
                self._frames[call] = self.enter_as(call, found)
            elif isinstance(call.node, ir.Call) and (
                made := self.closure(call.at(call.node.callee))
            ):
                point, function = made
                self._frames[call] = self.enter_as(call, Found(function, point.frame.unit), point)
        return self._frames[call]

    def closure(self, callee: Expr) -> tuple[Point, Function] | None:
        """The nested function that an expression holds, and where it was made."""
        for _ in range(limits.MAX_CALL_DEPTH):
            node = callee.node
            if isinstance(node, ir.Lambda):
                return callee.point, callee.step.code.functions[node.index]
            if not isinstance(node, ir.Name) and root_of(node) is not node:
                return None
            variable = self._ev.names.variable(callee)
            declaration = self._ev.declaration(variable)
            if (
                declaration
                and isinstance(declaration.node, ir.Declarator)
                and declaration.node.value
            ):
                callee = declaration.at(declaration.node.value)
            elif isinstance(variable, Local) and variable.name in variable.frame.arguments:
                callee = variable.frame.arguments[variable.name]
            elif isinstance(source := self._ev.reaching.at(callee, variable, ()), src.Assigned):
                callee = source.value
            else:
                return None
        return None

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
        self._add_defaults(frame, self.candidates(call))
        if not isinstance(node, ir.Construct):
            callee = node.callee
            if isinstance(callee, ir.Member) and self._ev.scoped(call.at(callee)) is None:
                frame.receiver = call.at(callee.base)
            if isinstance(callee, (ir.Name, ir.Member)):
                self.bind_templates(frame, [call.at(given) for given in callee.type_arguments])
        return frame

    def _add_defaults(self, frame: Frame, declarations: list[Found]) -> None:
        """C++ keeps default arguments on the prototype."""
        for position, parameter in enumerate(frame.parameters):
            if parameter.name in frame.arguments:
                continue
            if parameter.value is not None:
                frame.arguments[parameter.name] = frame.in_head(parameter.value)
            for found in declarations:
                twins = _parameters(found) or ()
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

    def base_constructor(self, frame: Frame) -> Frame | None:
        """What `super(…)` or `super().__init__(…)` runs, for a script's constructor."""
        if not frame.dialect.script or not self.is_constructor(frame):
            return None
        for step in frame.flow.holding("super"):
            call = Point(step, frame).expr
            if isinstance(call.node, ir.Call) and callee_name(call.node) in ("super", "__init__"):
                owner = self._ev.names.own_class(frame)
                found = self._constructors(self._lookup.lineage(owner)[1:] if owner else [])
                if call not in self._frames or self._frames[call] is None:
                    self._frames[call] = self.enter_as(call, found[0]) if found else None
                return self._frames[call]
        return None

    def _constructors(self, line: list[Found]) -> list[Found]:
        """Those of the first class that has any."""
        each = (self._lookup.members(record, record.definition.name) for record in line)
        return next(filter(None, each), [])

    def is_constructor(self, frame: Frame) -> bool:
        owner = self._ev.names.own_class(frame)
        return bool(
            owner and isinstance(owner.definition, Record) and frame.name == frame.scope[-1]
        )


def _outermost(call: Expr) -> Expr:
    while call.frame.call is not None:
        call = call.frame.call
    return call


def _is_running(function: Function, frame: Frame) -> bool:
    while frame.function is not function:
        if frame.call is None:
            return False
        frame = frame.call.frame
    return True
