"""The static type of an expression, as far as the declarations in the tree tell."""

from __future__ import annotations

from functools import cache, lru_cache
from typing import TYPE_CHECKING, NamedTuple

from shaderlint.evaluator import sources as src
from shaderlint.evaluator.frames import (
    Expr,
    Frame,
    Local,
    Path,
    Point,
    Variable,
    callee_name,
)
from shaderlint.evaluator.names import declarator_of, sole_signature
from shaderlint.evaluator.writes import is_assigned, root_of, writes_to
from shaderlint.languages import dialects
from shaderlint.languages.barriers import TILE_TYPE
from shaderlint.languages.maths import ELEMENTWISE, REDUCTIONS
from shaderlint.languages.scalars import numeric_type, swizzle
from shaderlint.models.members import LAUNCH_MEMBERS
from shaderlint.models.unity import ENGINE_MEMBERS, OBJECT_FINDERS
from shaderlint.names.lookup import Found
from shaderlint.symbolic.arithmetic import COMPARISONS, Kind, common_kind
from shaderlint.syntax import ir
from shaderlint.syntax.definitions import Function, Record

if TYPE_CHECKING:
    from shaderlint.evaluator.values import Evaluator

_MAX_NESTING = 40
_LIBRARY_MEMBERS = ENGINE_MEMBERS | LAUNCH_MEMBERS
_MAKERS = dialects.CONSTRUCTING_FUNCTIONS | {
    *("GetComponent", "resource", "resource_mut", "get_resource", "get_resource_mut")
}


class Type(NamedTuple):
    name: str = ""
    kind: Kind = "unknown"
    width: int = 0
    """1 for a scalar, more for a vector, 0 for anything else."""
    bytes: int = 0
    """Of one component."""
    record: Found | None = None
    element: Type | None = None
    """What a pointer points at, or an array, a matrix or a generic type holds."""
    pointer: bool = False
    length: Expr | None = None
    columns: int = 0
    written: Expr | None = None
    """Where a class template or a tuple is named, with its arguments."""

    @property
    def scalar(self) -> Type:
        return _unnamed(self.kind, 1, self.bytes)

    @property
    def object(self) -> Type:
        """What a member access looks into."""
        return self.element.object if self.pointer and self.element else self

    @property
    def is_array(self) -> bool:
        return self.name == "[]"


UNKNOWN = Type()
STRING = Type("string")


@lru_cache(maxsize=4096)
def numeric(name: str) -> Type | None:
    found = numeric_type(name)
    if found is None:
        return None
    vector = Type(name, found.kind, found.width, found.bytes)
    return vector if found.columns == 1 else Type(name, element=vector, columns=found.columns)


class Types:
    def __init__(self, evaluator: Evaluator) -> None:
        self._ev = evaluator
        self._known: dict[Expr | Variable, Type] = {}
        self._declared: dict[Variable, Type] = {}
        self._constructed: dict[Expr, Type | None] = {}
        self._depth = 0

    def of(self, expr: Expr) -> Type:
        known = self._known.get(expr)
        if known is None:
            if self._depth > _MAX_NESTING:
                return UNKNOWN
            self._known[expr] = UNKNOWN
            self._depth += 1
            try:
                known = self._known[expr] = self._infer(expr)
            finally:
                self._depth -= 1
        return known

    def _infer(self, expr: Expr) -> Type:
        node = expr.node
        if type(node) is ir.Name:
            return self._of_name(expr, node)
        if type(node) is ir.Number:
            return _unnamed(node.kind, 1, 0)
        match node:
            case ir.Binary():
                left, right = self.of(expr.at(node.left)), self.of(expr.at(node.right))
                return right if node.operator == "," else _combined(node.operator, left, right)
            case ir.Member():
                if root_of(node) is node:
                    return self.of_variable(self._ev.names.variable(expr))
                if member := self._ev.qualified(expr):
                    return self.of_variable(member)
                return self.part(self.of(expr.at(node.base)), (node.name,))
            case ir.Index(base=ir.Construct(type=None) as listed, indices=(ir.Number() as at,)):
                return next(
                    (self.of(expr.at(each)) for each in listed.arguments[int(at.value) :]), UNKNOWN
                )
            case ir.Index():
                path = self._ev.indices(expr)[:1] if ir.is_unpacked(node) else (0,)
                return self.part(self.of(expr.at(node.base)), tuple(path))
            case ir.Declarator() if "..." in node.qualifiers:
                return UNKNOWN
            case ir.Declarator() if (
                "enumerator" in node.qualifiers and expr.frame.unit.language in ("rust", "csharp")
            ):
                return Type(expr.frame.scope[-1], "int", 1, 4)
            case ir.Cast() | ir.Construct() | ir.Declarator():
                return self.named(expr.at(node.type)) if node.type else UNKNOWN
            case ir.Unary():
                operand = self.of(expr.at(node.operand))
                if node.operator == "&":
                    return Type("*", element=operand, pointer=True)
                return operand.element or operand if node.operator == "*" else operand
            case ir.Text() | ir.Template():
                return STRING
            case ir.Conditional():
                then, otherwise = self.of(expr.at(node.then)), self.of(expr.at(node.otherwise))
                return then if then.name or then.width > otherwise.width else otherwise
            case ir.Assign():
                return self.of(expr.at(node.target))
            case ir.Call():
                return self._of_call(expr, node)
            case ir.SizeOf():
                return Type("", "long", 1)
        return UNKNOWN

    def _of_name(self, expr: Expr, node: ir.Name) -> Type:
        if node.name == "this":
            return self.of_record(self._ev.names.own_class(expr.frame))
        variable = self._ev.names.variable(expr)
        if isinstance(variable, Local):
            return self.of_variable(variable)
        if template := self._ev.calls.template(expr.frame, node.name):
            return self.of(template)
        return self._ev.builtin_type(node) or self.of_variable(variable)

    def _of_call(self, expr: Expr, node: ir.Call) -> Type:
        if made := self.constructed(expr):
            return made
        name, callee = callee_name(node), node.callee
        if name in REDUCTIONS:
            return Type("", REDUCTIONS[name], 1)
        if name in ELEMENTWISE and node.arguments:
            widest = max((self.of(expr.at(a)) for a in node.arguments), key=lambda t: t.width)
            return widest._replace(kind="unknown", name="")
        if stated := self._stated_result(self._ev.calls.candidates(expr)):
            return stated
        if frame := self._ev.calls.enter(expr):
            return self.returned(frame)
        for found in self._ev.calls.candidates(expr)[:1]:
            return self.returned(self._ev.calls.root(found))
        gives_named = name in _MAKERS or name in OBJECT_FINDERS
        if gives_named and isinstance(callee, (ir.Name, ir.Member)) and callee.type_arguments:
            return self.named(expr.at(callee.type_arguments[0]))
        if isinstance(callee, ir.Member) and name in dialects.UNWRAPPING_METHODS:
            return self.of(expr.at(callee.base))
        return self._ev.library_type(expr)

    def _stated_result(self, candidates: list[Found]) -> Type | None:
        """What a function's head says for every call, so that its body need not be found."""
        signature = sole_signature(candidates)
        if signature is None or signature.returns is None or signature.template_parameters:
            return None
        stated = self.named(self._ev.calls.head(candidates[0]).in_head(signature.returns))
        return None if stated == UNKNOWN else stated

    def returned(self, frame: Frame) -> Type:
        signature = frame.function.signature if frame.function else None
        if signature and signature.returns:
            declared = self.named(frame.in_head(signature.returns))
            if declared != UNKNOWN:
                return declared
        for step in frame.flow.returns[:1]:
            statement = Point(step, frame).expr
            if isinstance(statement.node, ir.Jump) and statement.node.value:
                return self.of(statement.at(statement.node.value))
        return UNKNOWN

    def constructed(self, call: Expr) -> Type | None:
        """The type that a call makes, where its callee is a type."""
        if call not in self._constructed:
            self._constructed[call] = self._made_by(call)
        return self._constructed[call]

    def _made_by(self, call: Expr) -> Type | None:
        assert isinstance(call.node, ir.Call)
        callee = call.node.callee
        if isinstance(callee, ir.TypeName):
            return self.named(call.at(callee))
        if isinstance(callee, ir.Member) and callee.name == "new":
            callee = callee.base
        if not isinstance(callee, ir.Name):
            return None
        if self._ev.names.local(call.point, callee.name, callee.first):
            return None
        if made := numeric(callee.name.removeprefix("make_")):
            return self.named(call.at(callee)) if callee.type_arguments else made
        if callee.name in ("new", "splat") and callee.scope and (made := numeric(callee.scope[-1])):
            return made
        if callee.name == "Self" or (callee.name == "vector" and callee.scope == ("std",)):
            return self.named(call.at(callee))
        if callee.name == "this" and call.frame.unit.language == "python":
            is_class = call.frame.function and "classmethod" in call.frame.function.head.texts
            return self.of_record(self._ev.names.actual_class(call.frame)) if is_class else None
        if callee.name in dialects.CONSTRUCTING_FUNCTIONS and callee.type_arguments:
            made = self.named(call.at(callee.type_arguments[0]))
            return made if made.record else None
        if callee.name == "array" and call.frame.dialect.shader:
            return Type("[]")
        if self._ev.calls.template(call.frame, callee.name):
            return self.named(call.at(callee))
        if any(
            isinstance(f.definition, Record) for f in self._ev.names.definitions(call.at(callee))
        ):
            return self.named(call.at(callee))
        return None

    def of_variable(self, variable: Variable) -> Type:
        known = self._known.get(variable)
        if known is None:
            self._known[variable] = UNKNOWN
            known = self._known[variable] = self._of_variable(variable)
        return known

    def declared(self, variable: Variable) -> Type:
        """The type that is written in the declaration, which values are converted to."""
        known = self._declared.get(variable)
        if known is None:
            declaration = self._ev.declaration(variable)
            known = self.of(declaration) if declaration else UNKNOWN
            # Inside another inference, unknown may only mean that this one is under way.
            if known is not UNKNOWN or not self._depth:
                self._declared[variable] = known
        return known

    def _of_variable(self, variable: Variable) -> Type:
        declared = self.declared(variable)
        if declared.object != UNKNOWN:
            return declared
        if isinstance(variable, Local):
            if variable.is_parameter and variable.name in variable.frame.arguments:
                return self.of(variable.frame.arguments[variable.name])
            if variable.declarator is None:
                assigned = writes_to(variable.step, variable.name)[0].value
                return (
                    self.of(Expr(assigned, variable.step, variable.frame)) if assigned else UNKNOWN
                )
        elif variable.found and isinstance(variable.found.definition, Function):
            getter = variable.found.definition.is_property
            return self.returned(self._ev.calls.root(variable.found)) if getter else UNKNOWN
        declaration = self._ev.declaration(variable)
        if declaration and isinstance(declaration.node, ir.Declarator) and declaration.node.value:
            value = self.of(declaration.at(declaration.node.value))
            if declaration.step.is_each and ir.is_unpacked(declaration.node.value):
                return UNKNOWN
            return value.element or UNKNOWN if declaration.step.is_each else value
        if declaration and declaration.frame.unit.language == "csharp":
            return self._of_out_variable(declaration) or declared
        if not isinstance(variable, Local) and variable.owner and not declaration:
            for source in self._ev.field_writes(variable, ()):
                if isinstance(source, src.Assigned) and not source.path:
                    if (assigned_type := self.of(source.value)) != UNKNOWN:
                        return assigned_type
        return declared

    def actual(self, holder: Expr) -> Found | None:
        """The class of an object, where a local that is set once shows it to be a derived one."""
        record, node = self.of(holder).object.record, holder.node
        is_name = record and isinstance(node, ir.Name)
        local = self._ev.names.local(holder.point, getattr(node, "name", "")) if is_name else None
        value = local.declarator.value if local and local.declarator else None
        if (
            local
            and value
            and not local.is_parameter
            and not is_assigned(local.frame.flow, local.name)
        ):
            made = self.of(Expr(value, local.step, local.frame)).object.record
            return made if record in self._ev.lookup.ancestors(made) else record
        return record

    def _of_out_variable(self, declaration: Expr) -> Type | None:
        """In `AddComputePass<T>(name, out var data)` and its kin, the variable is a T."""
        for node in declaration.step.code.node.walk():
            if isinstance(node, ir.Call) and isinstance(node.callee, (ir.Name, ir.Member)):
                given = node.callee.type_arguments
                inside = (n for each in node.arguments for n in (each, *each.children()))
                if len(given) == 1 and declaration.node in inside:
                    return self.named(declaration.at(given[0]))
        return None

    def part(self, whole: Type, path: Path) -> Type:
        for part in path:
            if not isinstance(part, str):
                whole = whole.scalar if whole.width else whole.element or UNKNOWN
                continue
            whole = whole.object
            if whole.width and (letters := swizzle(part)):
                whole = _unnamed(whole.kind, len(letters), whole.bytes)
            elif whole.record:
                field = self._ev.names.field(whole.record, part, self._ev.calls.file(whole.record))
                whole = self.of_variable(field)
            elif member := _LIBRARY_MEMBERS.get(whole.name, {}).get(part):
                whole = numeric(member) or UNKNOWN
            else:
                return UNKNOWN
        return whole

    def of_record(self, record: Found | None) -> Type:
        return Type(record.definition.name, record=record) if record else UNKNOWN

    def named(self, expr: Expr) -> Type:
        """The type that a `TypeName`, or a name used as one, stands for."""
        node = expr.node
        if isinstance(node, ir.Name):
            return self._plain(expr, node.name, node.scope, node.type_arguments)
        if not isinstance(node, ir.TypeName):
            return UNKNOWN
        made = self._plain(expr, node.name, node.scope, node.arguments)
        if node.pointer:
            made = Type("*", element=made, pointer=True)
        for length in reversed(node.dimensions):
            made = Type("[]", element=made, length=expr.at(length) if length else None)
        return made

    def _plain(
        self, expr: Expr, name: str, scope: tuple[str, ...], arguments: tuple[ir.Node, ...]
    ) -> Type:
        frame = expr.frame
        if name == "auto" or (name == "number" and frame.dialect.float_division):
            return UNKNOWN
        held = self.named(expr.at(arguments[0])) if arguments else None
        if name == "ptr" and arguments[1:]:
            return self.named(expr.at(arguments[1]))
        if built_in := numeric(name):
            return built_in._replace(kind=held.kind, bytes=held.bytes) if held else built_in
        if held and name in dialects.WRAPPER_TYPES:
            return held
        if held and name == "vector" and frame.dialect.shader and arguments[1:]:
            return held._replace(width=self._ev.value(expr.at(arguments[1])).integer or 0)
        if held and name in dialects.SEQUENCE_TYPES:
            return Type("[]", element=held, length=expr.at(arguments[1]) if arguments[1:] else None)
        if name == TILE_TYPE and arguments:
            return Type(name, length=expr.at(arguments[0]))
        if self._ev.calls.is_template(frame, name):
            bound = self._ev.calls.template(frame, name)
            return UNKNOWN if bound is None else self._bound(bound)
        if not scope and frame.unit.language == "cpp" and frame.declaring(name):
            return Type(name, written=expr)  # No namesake outside the function is meant.
        if name == "Self":
            return self.of_record(self._ev.names.own_class(frame))
        record = self._ev.lookup.record(frame.unit, name, frame.scope, scope)
        made = self._of_definition(record, held) if record else Type(name, element=held)
        is_generic = (
            made.record and frame.unit.language == "cpp" and (arguments or made.record != record)
        )
        return made._replace(written=expr) if is_generic or name == "ValueTuple" else made

    def _bound(self, argument: Expr) -> Type:
        """A type parameter is bound to a type, or to the argument that it is deduced from."""
        if isinstance(argument.node, ir.TypeName):
            return self.named(argument)
        found = self.of(argument)
        return self.named(argument) if found == UNKNOWN else found

    def _of_definition(self, record: Found, held: Type | None) -> Type:
        for found in self._ev.lookup.lineage(record):
            definition = found.definition
            assert isinstance(definition, Record)
            if definition.kind == "enum":
                return Type(definition.name, "int", 1, 4)
            if definition.kind != "alias":
                return Type(definition.name, record=found, element=held)
            target = definition.bases[0] if definition.bases else ""
            if built_in := numeric(target):
                return built_in
        return Type(target)

    def positional(self, record: Found) -> list[str]:
        """The names of a record's fields, in the order that a pattern takes them."""
        if record.unit.language != "csharp":
            return [found.definition.name for found in self.fields(record)]
        made_by = self._ev.lookup.members(record, record.definition.name)
        signature = sole_signature(made_by)
        names = [each.name for each in signature.parameters] if signature else []
        return names if all(self._ev.lookup.members(record, name) for name in names) else []

    def fields(self, record: Found) -> list[Found]:
        """Those that each instance has, in order."""
        assert isinstance(record.definition, Record)
        every = [Found(field, record.unit) for field in record.definition.fields]
        return [f for f in every if (d := declarator_of(f)) is None or "static" not in d.qualifiers]


@cache
def _unnamed(kind: Kind, width: int, size: int) -> Type:
    return Type("", kind, width, size)


def _combined(operator: str, left: Type, right: Type) -> Type:
    if not (left.width and right.width):
        for side in (left, right):
            if side is STRING or side.pointer or side.is_array:
                return _unnamed("bool", 1, 0) if operator in COMPARISONS else side
    width = max(left.width, right.width)
    if width == 1 and not (left.width and right.width):
        width = 0
    if operator in COMPARISONS or operator in ("&&", "||"):
        return _unnamed("bool", width, 0)
    return _unnamed(common_kind(left.kind, right.kind), width, max(left.bytes, right.bytes))
