"""The evaluator inside a kernel, where ids, uniforms and memory lie outside the code."""

from __future__ import annotations

from collections.abc import Hashable

from shaderlint.evaluator import sources as src
from shaderlint.evaluator.frames import (
    WHOLE,
    Expr,
    Local,
    Path,
    Stored,
    Variable,
    callee_name,
)
from shaderlint.evaluator.types import UNKNOWN, Type
from shaderlint.evaluator.values import Evaluator
from shaderlint.facts import IdRead, Resource
from shaderlint.kernels.ids import SCALAR_IDS, id_term
from shaderlint.kernels.memory import Location, Memory, address_of, viewed
from shaderlint.kernels.survey import Survey
from shaderlint.languages import barriers, device
from shaderlint.languages.cuda import device_unit
from shaderlint.languages.device import Id
from shaderlint.languages.layouts import Packing
from shaderlint.languages.scalars import COMPONENTS, swizzle
from shaderlint.queries import Database
from shaderlint.symbolic.arithmetic import Kind
from shaderlint.symbolic.terms import (
    ANY_LOCAL,
    PER_THREAD,
    UNTRACED,
    Term,
    apply,
    cast,
    const,
    opaque,
    unknown,
)
from shaderlint.syntax import ir
from shaderlint.syntax.definitions import GAP_NAME, Unit

_PACKING: dict[str, Packing] = {"cpp": "c", "python": "c", "wgsl": "wgsl"}
_PUT_IN = "a value that the host puts into the text"
_SPECIALIZING = ("constant_id", "SpecializationConstant", "specialization_constant")
_OF_TILES: dict[str, tuple[str, Id | None]] = {
    "thread_rank": ("%", "index"),
    "meta_group_rank": ("/", "index"),
    "meta_group_size": ("/", "threads"),
    "size": ("", None),
    "num_threads": ("", None),
}
"""The methods of a block's tile, from the block's own id and the tile's lanes."""


def extent_of(resource: str, axis: int) -> Term:
    """A buffer's length or an image's extent, as the kernel asks for it."""
    label = f"the {('width', 'height', 'depth', 'levels')[axis % 4]} of {resource}"
    return unknown(("extent", resource, axis), label, "length", "uint", detail=(resource, axis))


def specialization(key: int | str, label: str, default: Term | None) -> Term:
    kind, label = default.kind if default else "uint", _PUT_IN if GAP_NAME in label else label
    return unknown(("specialization", key), label, "specialization", kind, detail=(key, default))


class DeviceEvaluator(Evaluator):
    def __init__(self, db: Database, unit: Unit, hip: bool = False) -> None:
        super().__init__(db)
        self.lookup.unit_of = device_unit
        self.packing: Packing = _PACKING.get(unit.language, "tight")
        self.memory = Memory(self)
        self.operand_steps = 30
        self.survey = Survey(unit)
        self.id_reads: dict[tuple[Expr, int], IdRead] = {}
        self._ids: dict[Term, tuple[Id, int]] = {}
        self._wave_size = unknown("warpSize", "warpSize", "limit", "int") if hip else const(32)
        self.is_embedded = False
        self._numba = unit.language == "python"

    def lost(
        self, key: Hashable, label: str, kind: Kind = "unknown", detail: object = None
    ) -> Term:
        return super().lost(key, _PUT_IN if GAP_NAME in label else label, kind, detail)

    def attribute(self, declaration: Expr, name: str) -> int | None:
        """The number in `@name(n)`, `[[vk::name(n)]]` or `layout(name = n)`."""
        assert isinstance(declaration.node, ir.Declarator)
        for attribute in declaration.node.attributes:
            if attribute.name == name and attribute.arguments:
                return self.value(declaration.at(attribute.arguments[0])).integer
            if name in attribute.names:
                argument = attribute.arguments[attribute.names.index(name)]
                return self.value(declaration.at(argument)).integer
        return None

    def _id(self, meaning: Id, expr: Expr, path: Path, width: int = 3) -> Term:
        axis = COMPONENTS.get(path[0], path[0]) if path else None
        if meaning in SCALAR_IDS or width == 1:
            axis = 0
        if not isinstance(axis, int) or axis > 2:
            return opaque("parts", [self._id(meaning, expr, (each,)) for each in range(width)])
        term = id_term(meaning, axis, expr.origin)
        self._ids[term] = meaning, axis
        return term

    def _noted(self, expr: Expr, term: Term, flat: bool = False) -> Term:
        self.id_reads[expr, term.ids] = IdRead(term.ids, expr.origin, flat)
        return term

    def labelled(self, expr: Expr, path: Path, term: Term) -> Term:
        """An id counts as read where its axis is picked."""
        node = expr.node
        picks_axis = isinstance(node, ir.Member) and swizzle(node.name)
        if picks_axis and term in self._ids and self.types.of(expr.at(node.base)).width > 1:  # type: ignore[attr-defined]
            return self._noted(expr, id_term(*self._ids[term], expr.origin))
        return term

    def builtin_type(self, name: ir.Name) -> Type | None:
        meaning = device.ID_NAMES.get(name.name)
        if meaning is None:
            scalar = name.name in device.AXIS_NAMES or name.name == "warpSize"
            return Type("", "uint", 1, 4) if scalar else None
        return Type("", "uint", 1 if meaning in SCALAR_IDS else 3, 4)

    def library_type(self, call: Expr) -> Type:
        assert isinstance(call.node, ir.Call)
        name = callee_name(call.node)
        if name in device.EXTENT_FUNCTIONS and call.node.arguments:
            of = self.types.of(call.at(call.node.arguments[0])).name.lower()
            rank = next((n for n in (1, 2, 3) if f"{n}d" in of), 1)
            return Type("", "uint", rank + ("array" in of and "_" not in of), 4)
        if name == barriers.TILE_MAKER:
            lanes = getattr(call.node.callee, "type_arguments", ()) or call.node.arguments[1:]
            return Type(barriers.TILE_TYPE, length=call.at(lanes[0]) if lanes else None)
        return Type(device.GROUP_MAKERS[name]) if name in device.GROUP_MAKERS else UNKNOWN

    def builtin_value(self, expr: Expr, path: Path) -> Term | None:
        node = expr.node
        if isinstance(node, ir.Name):
            return self._of_name(expr, node, path)
        if isinstance(node, ir.Call):
            return self._of_call(expr, node, path)
        if isinstance(node, ir.Cast):
            target = self.types.of(expr)
            if not target.pointer or target.element is None:
                return None
            size = self.memory.element_bytes(target.element, expr.frame)
            return viewed(self.value(expr.at(node.operand)), size)
        if isinstance(node, ir.Unary) and node.operator == "&" and not expr.frame.dialect.shader:
            return None if path else self._address(expr.at(node.operand))
        if isinstance(node, ir.Member):
            if self._numba and node.name in device.ID_NAMES:
                return self._noted(expr, self._id(device.ID_NAMES[node.name], expr, path))
            if not self.types.of(expr.at(node.base)).pointer:
                return None
        location = self.memory.locate(expr)
        return self._loaded(expr, location, path) if location and location.indices else None

    def _of_name(self, expr: Expr, node: ir.Name, path: Path) -> Term | None:
        if self.builtin_type(node) and not isinstance(self.names.variable(expr), Local):
            if node.name == "warpSize":
                return self._wave_size.at(expr.origin)
            if node.name in device.AXIS_NAMES:
                meaning, axis = device.AXIS_NAMES[node.name]
                return self._noted(expr, self._id(meaning, expr, (axis,)))
            meaning = device.ID_NAMES[node.name]
            term = self._id(meaning, expr, path)
            return self._noted(expr, term, flat=True) if meaning in SCALAR_IDS else term
        if node.name in barriers.CONSTANTS and expr.frame.dialect.shader:
            if self.declaration(self.names.variable(expr)) is None:
                return const(barriers.CONSTANTS[node.name], "uint", expr.origin)
        if not expr.frame.dialect.shader and not path and self.types.of(expr).is_array:
            location = self.memory.locate(expr)
            return address_of(location.resource) if location and not location.indices else None
        return None

    def _address(self, place: Expr) -> Term | None:
        location = self.memory.locate(place)
        if location is None or location.member or len(location.indices) != 1:
            return location and opaque("address", location.indices, "long", ids=UNTRACED)
        if len(location.resource.dimensions) > 1:
            return opaque("address", location.indices, "long", ids=UNTRACED)
        address = apply("+", address_of(location.resource), location.indices[0])
        own = location.resource.element_bytes
        return viewed(address, own * location.span) if own and location.span > 1 else address

    def _loaded(self, expr: Expr, location: Location, path: Path) -> Term:
        resource = location.resource
        name = f"{resource.name}{location.member}{[p for p in path if not isinstance(p, Term)]}"
        indices = (*location.indices, *(part for part in path if isinstance(part, Term)))
        kind = self.types.part(location.type, path).kind
        return opaque(
            name, indices, kind, expr.origin, UNTRACED if resource.kind == "shared" else 0
        )

    def id_method(self, group: Expr, name: str) -> Id | None:
        """The id that a method gives, of one of cooperative groups' handles."""
        is_known = any(name in methods for methods in device.GROUP_METHODS.values())
        methods = device.GROUP_METHODS.get(self.types.of(group).name) if is_known else None
        return methods.get(name) if methods else None

    def _of_call(self, expr: Expr, node: ir.Call, path: Path) -> Term | None:
        name, callee = callee_name(node), node.callee
        base = expr.at(callee.base) if isinstance(callee, ir.Member) else None
        if base and (meaning := self.id_method(base, name)):
            return self._noted(expr, self._id(meaning, expr, path), meaning in SCALAR_IDS)
        if base and name in _OF_TILES and (tile := self.types.of(base)).name == barriers.TILE_TYPE:
            if tile.length and (lanes := self.value(tile.length)).value:
                op, whole = _OF_TILES[name]
                if whole is None:
                    return lanes
                return apply(op, self._noted(expr, self._id(whole, expr, ()), True), lanes)
        if name in device.ID_FUNCTIONS and (self._numba or not node.arguments):
            rank = self.value(expr.at(node.arguments[0])).integer if node.arguments else 3
            if rank is None or 1 <= rank <= 3:
                return self._noted(expr, self._id(device.ID_FUNCTIONS[name], expr, path, rank or 3))
        measured = base if name == "length" and not node.arguments else None
        if name in device.EXTENT_FUNCTIONS and node.arguments:
            measured = expr.at(node.arguments[0])
        if measured and (location := self.memory.locate(measured)):
            if location.resource.dimensions:
                return location.resource.dimensions[0]
            return extent_of(location.resource.name, COMPONENTS.get(path[0], 0) if path else 0)
        return None

    def library_value(self, call: Expr, path: Path) -> Term:
        node = call.node
        assert isinstance(node, (ir.Call, ir.Construct))
        name = callee_name(node) if isinstance(node, ir.Call) else ""
        operands = list(node.arguments)
        if isinstance(node, ir.Call) and isinstance(node.callee, ir.Member):
            operands.append(node.callee.base)
        ids = 0
        if device.WAVE_FUNCTION.match(name) or device.ATOMIC_FUNCTION.match(name):
            ids = UNTRACED | ANY_LOCAL
        elif name in device.COUNTER_METHODS:
            ids = UNTRACED | PER_THREAD
        elif name in barriers.MAY_STOP_GROUP or self.may_hide_ids(call):
            ids = UNTRACED
        # The result is opaque anyway, and behind it may lie all of a shader's lighting.
        with self.effort.bounded(self.operand_steps):
            parts = [self.whole(call.at(operand)) for operand in operands]
        parts += [part for part in path if isinstance(part, Term)]
        label = f"{name}{[part for part in path if not isinstance(part, Term)]}"
        return opaque(label, parts, origin=call.origin, ids=ids)

    def may_hide_ids(self, call: Expr) -> bool:
        """Whether a call that is not followed could read an id by itself."""
        node, unit = call.node, call.frame.unit
        if not isinstance(node, ir.Call) or self.types.constructed(call):
            return False
        if self.calls.candidates(call):
            return True
        if call.frame.dialect.shader:
            return unit.language == "glsl" and bool(unit.missing)
        return not device.CUDA_LIBRARY.fullmatch(callee_name(node))

    def written_outside(self, passed: src.Passed) -> src.Source | None:
        call = passed.call
        assert isinstance(call.node, ir.Call)
        name, callee = callee_name(call.node), call.node.callee
        # Writing an element leaves the pointer as it was.
        if passed.position < 0 or (passed.inside and not passed.path):
            return passed.previous()
        if name == "GetDimensions" and isinstance(callee, ir.Member) and not passed.path:
            location = self.memory.locate(call.at(callee.base))
            if location and (location.resource.kind == "image" or passed.position == 0):
                if len(call.node.arguments) <= 3:
                    return src.Given(extent_of(location.resource.name, passed.position))
        last = passed.position == len(call.node.arguments) - 1 and passed.position > 1
        writes = name in device.WRITES_ARGUMENTS or (last and device.ATOMIC_FUNCTION.match(name))
        if writes or passed.explicit or self.calls.candidates(call):
            label = f"what `{name}` wrote"
            return src.Given(self.lost((call, passed.position, passed.path), label))
        return passed.previous()

    def is_memory(self, target: Expr) -> bool:
        return not target.frame.dialect.shader and self.memory.locate(target) is not None

    def constant(self, variable: Stored, path: Path) -> src.Source | None:
        declaration = self.declaration(variable)
        if declaration is None:
            return None
        declarator = declaration.node
        assert isinstance(declarator, ir.Declarator)
        if self.is_specialized(declarator):
            given = self.value(declaration.at(declarator.value)) if declarator.value else None
            kind = self.types.declared(variable).kind
            key = self.attribute(
                declaration, "id" if "override" in declarator.qualifiers else "constant_id"
            )
            default = cast(given, kind) if given else None
            return src.Given(
                specialization(variable.name if key is None else key, variable.name, default)
            )
        if self.survey.may_assign(variable.name) and self.is_private(declaration):
            return src.Given(
                self.lost((variable, path), f"`{variable.name}`, which helpers change")
            )
        return super().constant(variable, path)

    def is_specialized(self, declarator: ir.Declarator) -> bool:
        """Whether the host may override a constant."""
        return "override" in declarator.qualifiers or any(
            each.name in _SPECIALIZING or "constant_id" in each.names
            for each in declarator.attributes
        )

    def is_private(self, declaration: Expr) -> bool:
        """Whether a global is each thread's own, and starts from its initialiser."""
        assert isinstance(declaration.node, ir.Declarator)
        qualifiers = declaration.node.qualifiers
        outside = device.UNIFORM_QUALIFIERS | device.BUFFER_QUALIFIERS | device.SHARED_QUALIFIERS
        if declaration.frame.unit.language in ("hlsl", "slang"):
            return "static" in qualifiers and not qualifiers & outside
        return declaration.frame.dialect.shader and not qualifiers & outside

    def unset(self, source: src.Unset) -> src.Source | None:
        return super().unset(source) or src.Given(
            self.lost((source.variable, source.path), f"`{source.variable.name}`, which is not set")
        )

    def from_outside(self, source: src.Initial) -> src.Source | None:
        variable, path = source.variable, source.path
        declaration = self.declaration(variable)
        if isinstance(variable, Local) and variable.frame is not source.frame:
            closure = source.frame.closure
            return self.reaching.before(closure, variable, path) if closure else None
        if declaration is None:
            return src.Given(
                self.lost((variable, path), f"`{variable.name}`, which is not defined")
            )
        declarator = declaration.node
        assert isinstance(declarator, ir.Declarator)
        if isinstance(variable, Local):
            if term := self.parameter_id(declaration, path):
                return src.Given(term)
        elif declarator.qualifiers & device.SHARED_QUALIFIERS:
            self.memory.shared[variable] = None
            return src.Given(self.lost((variable, path), f"`{variable.name}`, which is shared"))
        elif self.is_private(declaration):
            return (
                src.Assigned(declaration.at(declarator.value), path) if declarator.value else None
            )
        return src.Given(self.uniform(variable, declaration, path))

    def parameter_id(self, declaration: Expr, path: Path) -> Term | None:
        declarator, of = declaration.node, self.types.of(declaration)
        assert isinstance(declarator, ir.Declarator)
        for attribute in declarator.attributes:
            argument = attribute.arguments[0] if attribute.arguments else None
            if attribute.name in ("semantic", "builtin") and isinstance(argument, ir.Name):
                if meaning := device.PARAMETER_IDS.get(argument.name.lower()):
                    term = self._id(meaning, declaration, path, min(of.width, 3) or 3)
                    return self._noted(declaration, term, True) if of.width == 1 else term
        if not of.record or not declaration.frame.dialect.shader:
            return None
        terms = []
        for field in self.types.fields(of.record):
            name = field.definition.name
            inner = self.declaration(self.names.stored(name, [field], declaration.frame))
            if inner and path[:1] == (name,):
                return self.parameter_id(inner, path[1:])
            if inner and path in ((), (WHOLE,)) and (whole := self.parameter_id(inner, path)):
                terms.append(whole)
        return opaque("parts", terms) if terms else None

    def uniform(self, variable: Variable, declaration: Expr, path: Path) -> Term:
        of = self.types.part(self.types.of(declaration), path)
        fixed = (variable.name, *(part for part in path if not isinstance(part, Term)))
        label = ".".join(map(str, fixed))
        if len(fixed) <= len(path):
            return opaque(label, [part for part in path if isinstance(part, Term)], of.kind)
        if of.pointer and of.element is not None:
            element = self.memory.element_bytes(of.element, declaration.frame)
            return address_of(Resource(label, "pointer", element_bytes=element))
        kind = "int" if self._numba and fixed[1:2] in (("shape",), ("size",)) else of.kind
        return unknown(("uniform", label), label, "uniform", kind, declaration.origin, fixed)
