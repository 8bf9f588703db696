"""The function that a call means: by its scope, its receiver, and the overload that fits."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from shaderlint.evaluator.frames import Expr
from shaderlint.evaluator.types import UNKNOWN, Type
from shaderlint.evaluator.writes import root_of
from shaderlint.languages.device import KERNEL_QUALIFIER
from shaderlint.languages.dialects import DIALECTS
from shaderlint.names.lookup import Found, is_overridable, parameters_of
from shaderlint.syntax import ir
from shaderlint.syntax.definitions import Function, Record

if TYPE_CHECKING:
    from shaderlint.evaluator.values import Evaluator

Invocation = ir.Call | ir.Launch | ir.Construct
POST_INIT = "__post_init__"
CALL_OPERATORS = {"cpp": "operator()", "python": "__call__"}


def _spread(
    call: Expr,
    spread: ir.Unary,
    left: Sequence[ir.Declarator],
    later: list[tuple[str | None, ir.Node]],
) -> list[tuple[str | None, ir.Node]]:
    """`...items` as one argument for each parameter that is left; `**items` likewise, by name."""
    span, items = (spread.first, spread.last), spread.operand
    named = [each for each in later if each[0]]
    if call.step.code.texts[items.first - 1] == "**":
        return [*((p.name, ir.Member(*span, items, p.name)) for p in left), *named]
    if len(named) < len(later):
        return [*((None, ir.Opaque(*span)) for _ in left), *named]
    numbers = (ir.Number(*span, at, "int") for at in range(len(left)))
    return [*((None, ir.Index(*span, items, (number,))) for number in numbers), *named]


def _has_body(found: Found) -> bool:
    return isinstance(found.definition, Function) and found.definition.has_body


def _is_specialisation(found: Found) -> bool:
    function = found.definition
    head = tuple(function.head.texts) if isinstance(function, Function) else ()
    return head[:3] == ("template", "<", ">") and KERNEL_QUALIFIER not in head and _has_body(found)


def _spelling(found: Found) -> tuple[str, ...]:
    types = [parameter.type for parameter in parameters_of(found) or ()]
    if found.unit.language == "cpp":
        return tuple([_with_arguments(each) if each else "" for each in types])
    return tuple([each.name if each else "" for each in types])


def _with_arguments(written: ir.TypeName) -> str:
    """`Complex<float>` and `Complex<double>` make two overloads."""
    if not written.arguments:
        return written.name
    return " ".join([written.name, *(getattr(each, "name", "") for each in written.arguments)])


_UNFIT = -3


def _fit(parameter: Type, argument: Type) -> int:
    """How well an argument suits a parameter, for choosing among overloads."""
    wanted, given = parameter.object, argument.object
    if UNKNOWN in (wanted, given):
        return 0
    if wanted.width and given.width:
        return (2 + (wanted.kind == given.kind)) if wanted.width == given.width else _UNFIT
    if wanted.name == given.name:
        held = wanted.element, given.element
        return 3 + (_fit(held[0], held[1]) == 3 if held[0] and held[1] else 0)
    return _UNFIT if bool(wanted.width) != bool(given.width) else -1


class Callees:
    def __init__(self, evaluator: Evaluator) -> None:
        self._ev = evaluator
        self._lookup = evaluator.lookup
        self._candidates: dict[Expr, list[Found]] = {}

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
                own = self._constructors(self._lookup.lineage(record))
                return own or self._lookup.members(record, POST_INIT)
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
            if local and local.frame.name != "<top>":
                return self._call_operator(callee)
            found = self._ev.names.definitions(callee)
            found = found[-1:] if frame.dialect.script else found  # It replaces the others.
            if found and not isinstance(found[0].definition, (Function, Record)):
                return self._call_operator(callee) or found
            return found if node.scope else self._ev.names.as_overridden(frame, found)
        if not isinstance(node, ir.Member):
            return []
        if (scoped := self._ev.scoped(callee)) is not None:
            return scoped
        if callee.at(node.base).text in ("super", "super()", "base") and node.name != "__init__":
            own = self._ev.names.own_class(frame)
            bases = self._lookup.lineage(own)[1:] if own else []
            return next(filter(None, (self._lookup.members(base, node.name) for base in bases)), [])
        receiver = self._ev.types.of(callee.at(node.base)).object
        if receiver.record and (members := self._lookup.members(receiver.record, node.name)):
            if not isinstance(members[0].definition, Function):
                return self._call_operator(callee) or members
            if root_of(node) is node:
                return self._ev.names.as_overridden(frame, members)
            actual = is_overridable(members[0]) and self._ev.types.actual(callee.at(node.base))
            return self._lookup.members(actual, node.name) if actual else members
        if frame.unit.language == "rust" and receiver.name:  # of a trait, for a type with no record
            return [
                Found(each, frame.unit) for each in frame.unit.named_in(receiver.name, node.name)
            ]
        if frame.unit.language == "csharp":
            every = self._lookup.extensions(frame.unit, node.name)
            return [f for f in every if _spelling(f)[:1] == (receiver.name,)]
        return []

    def _call_operator(self, callee: Expr) -> list[Found]:
        name = CALL_OPERATORS.get(callee.frame.unit.language)
        record = self._ev.types.of(callee).record if name else None
        return self._lookup.members(record, name) if record and name else []

    def named_by(self, callee: Expr) -> list[Found]:
        return [each for each in self.functions(callee) if isinstance(each.definition, Function)]

    def best(self, call: Expr, named: list[Found]) -> list[Found]:
        fitting = [found for found in named if self.accepts(call, found, named)]
        fitting = [found for found in fitting if not self._is_unfit_extension(call, found)]
        if len(fitting) > 1 and len({_spelling(found) for found in fitting}) > 1:
            scores = [sum(self._fits(call, found)) for found in fitting]
            fitting = [f for f, score in zip(fitting, scores, strict=True) if score == max(scores)]
        return fitting

    def _is_unfit_extension(self, call: Expr, found: Found) -> bool:
        """A C# call that no extension method's types allow is of the library's own method."""
        first = (parameters_of(found) or ())[:1] if found.unit.language == "csharp" else ()
        is_extension = any("this" in each.qualifiers for each in first)
        return is_extension and _UNFIT in self._fits(call, found)

    def _given(self, call: Expr, found: Found) -> list[tuple[str | None, ir.Node]]:
        node = call.node
        assert isinstance(node, Invocation)
        names = () if isinstance(node, ir.Launch) else node.names
        given = list(zip(names or [None] * len(node.arguments), node.arguments, strict=True))
        parameters = parameters_of(found)
        if isinstance(node, ir.Construct):
            known = {parameter.name for parameter in parameters or ()}
            return [(name, value) for name, value in given if name is None or name in known]
        if parameters and "this" in parameters[0].qualifiers and isinstance(node.callee, ir.Member):
            if self._ev.scoped(call.at(node.callee)) is None:
                given.insert(0, (None, node.callee.base))
        return given

    def accepts(self, call: Expr, found: Found, overloads: Sequence[Found] = ()) -> bool:
        parameters = parameters_of(found)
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
        needed = min(sum(p.value is None for p in parameters_of(twin) or ()) for twin in twins)
        return needed - variadic <= count

    def _fits(self, call: Expr, found: Found) -> list[int]:
        head, types = self._ev.calls.head(found), self._ev.types
        bound = self._bind(call, found)
        return [
            _fit(types.of(head.in_head(parameter)), types.of(bound[parameter.name]))
            for parameter in parameters_of(found) or ()
            if parameter.name in bound
        ]

    def _bind(self, call: Expr, found: Found) -> dict[str, Expr]:
        parameters, given = parameters_of(found) or (), self._given(call, found)
        bound = {}
        span = call.node.first, call.node.last
        rest = [
            p for p in parameters if p.qualifiers & {"...", "params"} and "**" not in p.qualifiers
        ]
        star = parameters.index(rest[0]) if rest else len(parameters)
        for at, (name, value) in enumerate(given):
            if not name and isinstance(value, ir.Unary) and value.operator == "..." and at < star:
                given[at:] = _spread(call, value, parameters[at:star], given[at + 1 :])
                break
        extra = tuple(value for name, value in given[star:] if not name)
        if rest and not (len(extra) == 1 and found.unit.language == "csharp"):
            bound[rest[0].name] = call.at(ir.Construct(*span, None, extra))
            given = [each for at, each in enumerate(given) if each[0] or at < star]
        for keywords in (p for p in parameters if "**" in p.qualifiers):
            named = {n: v for n, v in given if n and n not in [p.name for p in parameters]}
            if not any(text == "**" for text in call.step.code.texts[span[0] : span[1]]):
                made = ir.Construct(*span, None, tuple(named.values()), tuple(named))
                bound[keywords.name] = call.at(made)
        for position, (name, value) in enumerate(given):
            if name or position < len(parameters):
                bound[name or parameters[position].name] = call.at(value)
        return bound

    def definition(self, call: Expr) -> Found | None:
        """The one function with a body that a call runs."""
        return self.with_body(self.candidates(call))

    def with_body(self, declarations: list[Found]) -> Found | None:
        if not declarations or (declarations[1:] and len(set(map(_spelling, declarations))) > 1):
            return None
        if declarations[1:] and any(map(_is_specialisation, declarations)):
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

    def _constructors(self, line: list[Found]) -> list[Found]:
        """Those of the first class that has any."""
        each = (self._lookup.members(record, record.definition.name) for record in line)
        return next(filter(None, each), [])
