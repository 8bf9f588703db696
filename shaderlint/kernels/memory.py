"""The resource and the index that an expression reaches, through pointers and parameters."""

from __future__ import annotations

from functools import partial, reduce
from typing import TYPE_CHECKING, NamedTuple

from shaderlint.evaluator.frames import Expr, Frame, Local, Variable, callee_name
from shaderlint.evaluator.layout import layout_of
from shaderlint.evaluator.types import UNKNOWN, Type
from shaderlint.facts import Resource
from shaderlint.languages import device
from shaderlint.languages.layouts import Array
from shaderlint.symbolic.terms import UNTRACED, ZERO, Term, apply, const, opaque, unknown
from shaderlint.syntax import ir

if TYPE_CHECKING:
    from shaderlint.kernels.evaluator import DeviceEvaluator

_VIEW = "view"


class Location(NamedTuple):
    resource: Resource
    type: Type
    indices: tuple[Term, ...] = ()
    span: int = 1
    member: str = ""


def address_of(resource: Resource) -> Term:
    return unknown(("resource", resource.name), resource.name, "resource", "long", detail=resource)


def viewed(address: Term, element_bytes: int | None) -> Term:
    """An address after a cast to a pointer whose elements have another size."""
    return opaque(_VIEW, (address, const(element_bytes or 0)), "long")


def _split(address: Term) -> tuple[Resource, Term, int] | None:
    """The resource, the offset in its elements, and the elements that one step of a pointer is."""
    if address.role == "resource":
        return address.data.detail, ZERO, 1
    if address.op == "cast":
        return _split(address.args[0])
    if address.op == "opaque" and address.data == _VIEW:
        inner, wanted = _split(address.args[0]), address.args[1].integer
        if inner is None:
            return None
        own = inner[0].element_bytes
        whole = own and wanted and wanted % own == 0
        return inner[0], inner[1], wanted // own if whole and wanted and own else 0
    if address.op in ("+", "-"):
        for base, offset in (address.args, address.args[::-1])[: 2 if address.op == "+" else 1]:
            if inner := _split(base):
                moved = offset if address.op == "+" else apply("neg", offset)
                return inner[0], _advanced(inner[1], moved, inner[2]), inner[2]
    return None


def _advanced(start: Term, steps: Term, scale: int) -> Term:
    if not scale:
        return opaque("offset", (start, steps), "long", steps.origin, UNTRACED)
    if scale > 1:
        steps = apply("*", steps, const(scale), origin=steps.origin)
    if start.value == 0 or steps.value == 0:
        return steps if start.value == 0 else start
    return apply("+", start, steps, origin=steps.origin)


class Memory:
    def __init__(self, evaluator: DeviceEvaluator) -> None:
        self._ev = evaluator
        self._located: dict[Expr | Variable, Location | None] = {}
        self.shared: dict[Variable, None] = {}

    def element_bytes(self, of: Type, frame: Frame) -> int | None:
        shape = self._ev.shapes.of_type(of, frame)
        layout = layout_of(shape and Array(shape, 1), self._ev.packing)
        return 1 if of.name == "void" else layout.stride if layout else None

    def locate(self, expr: Expr) -> Location | None:
        key = self._ev.names.variable(expr) if type(expr.node) is ir.Name else expr
        if key not in self._located:
            self._located[key] = None
            self._located[key] = (
                self._locate(expr) if isinstance(key, Expr) else self._of_variable(expr, key)
            )
        return self._located[key]

    def _locate(self, expr: Expr) -> Location | None:
        node = expr.node
        if isinstance(node, ir.Unary) and node.operator in "*&":
            operand = expr.at(node.operand)
            if expr.frame.dialect.shader:
                return self.locate(operand)
            return self.pointed_at(operand, ZERO) if node.operator == "*" else None
        if isinstance(node, ir.Member):
            return self._of_member(expr.at(node.base), node.name)
        if isinstance(node, ir.Index):
            return self._of_element(expr.at(node.base), [expr.at(i) for i in node.indices])
        return None

    def _of_member(self, base: Expr, name: str) -> Location | None:
        types = self._ev.types
        outer = self.pointed_at(base, ZERO) if types.of(base).pointer else self.locate(base)
        if outer is None or (base.frame.dialect.script and name in device.ARRAY_PROPERTIES):
            return None
        inner = types.part(outer.type, (name,))
        if inner.pointer:
            return None
        if outer.indices:
            return outer._replace(type=inner, member=f"{outer.member}.{name}")
        full = f"{outer.resource.name}.{name}"
        return Location(self._shaped(outer.resource._replace(name=full), inner, base), inner)

    def _of_element(self, base: Expr, indices: list[Expr]) -> Location | None:
        ev = self._ev
        outer = None if ev.types.of(base).pointer else self.locate(base)
        if outer is None:
            if len(indices) != 1:
                return None
            if base.frame.dialect.shader:
                return self._of_unseen_image(base, indices[0])
            return self.pointed_at(base, indices[0])
        inner = ev.types.part(outer.type, (0,))
        if outer.type.is_array and resource_kind(inner):
            # One of an array of resources.
            name = f"{outer.resource.name}[{indices[0].text}]"
            return Location(self._shaped(outer.resource._replace(name=name), inner, base), inner)
        nested = outer.type.is_array or outer.type == UNKNOWN
        if outer.member or (outer.indices and not nested):
            return outer._replace(type=inner, member=f"{outer.member}[{indices[0].text}]")
        coordinates = [term for index in indices for term in self.coordinates(index, outer)]
        return outer._replace(type=inner, indices=(*outer.indices, *coordinates))

    def _of_unseen_image(self, base: Expr, index: Expr) -> Location | None:
        """Only an image takes a vector for an index, however the shader came by it."""
        if self._ev.types.of(index).width < 2 or self._ev.types.of(base).record:
            return None
        image = Location(Resource(base.text, "image"), UNKNOWN)
        return image._replace(indices=tuple(self.coordinates(index, image)))

    def coordinates(self, index: Expr, into: Location) -> list[Term]:
        width = 1 if index.frame.unit.language == "cpp" else self._ev.types.of(index).width
        if into.resource.kind == "image":
            name = into.type.name.lower()
            rank = next((n for n in (1, 2, 3) if f"{n}d" in name), 0)
            width = rank + ("array" in name and index.frame.unit.language != "wgsl") or width
        if width <= 1:
            return [self._ev.value(index)]
        return [self._ev.component(index, (axis,)) for axis in "xyzw"[:width]]

    def pointed_at(self, pointer: Expr, index: Expr | Term) -> Location | None:
        parts = _split(self._ev.value(pointer))
        if parts is None:
            return None
        resource, offset, scale = parts
        steps = index if isinstance(index, Term) else self._ev.value(index)
        element = self._ev.types.of(pointer).element or UNKNOWN
        if len(resource.dimensions) > 1:
            # Reached as a flat pointer, an array of arrays has one dimension.
            resource = resource._replace(
                dimensions=(reduce(partial(apply, "*"), resource.dimensions),)
            )
        return Location(resource, element, (_advanced(offset, steps, scale),), max(scale, 1))

    def _of_variable(self, expr: Expr, variable: Variable) -> Location | None:
        ev = self._ev
        declaration = ev.declaration(variable)
        declarator = declaration.node if declaration else None
        qualifiers = declarator.qualifiers if isinstance(declarator, ir.Declarator) else frozenset()
        of = ev.types.of_variable(variable)
        if qualifiers & device.SHARED_QUALIFIERS:
            self.shared[variable] = None
            return Location(self._shaped(Resource(variable.name, "shared"), of, expr), of)
        if isinstance(variable, Local):
            return self._of_local(expr, variable, of)
        kind = resource_kind(of) or ("buffer" if qualifiers & device.BUFFER_QUALIFIERS else None)
        if kind is None or not isinstance(declarator, ir.Declarator) or of.pointer:
            return None
        assert declaration is not None
        binding = ev.attribute(declaration, "binding")
        resource = Resource(
            variable.name, "image" if kind == "image" else "buffer", binding=binding
        )
        return Location(self._shaped(resource, of, expr), of)

    def _of_local(self, expr: Expr, local: Local, of: Type) -> Location | None:
        """A parameter or a variable that is another name for a resource."""
        declarator = local.declarator
        if of.pointer or (
            of.width and not (declarator and declarator.type and declarator.type.reference)
        ):
            return None
        value = local.frame.arguments.get(local.name) if local.is_parameter else None
        if local.is_parameter and local.frame.call is None:
            if local.frame.dialect.shader:
                kind = resource_kind(of)
                resource = Resource(local.name, "image" if kind == "image" else "buffer")
                return Location(self._shaped(resource, of, expr), of) if kind else None
            # An array object, such as Numba's.
            is_object = local.frame.dialect.script
            return Location(Resource(local.name, "pointer"), of) if is_object else None
        if value is None and declarator is not None and declarator.value is not None:
            value = Expr(declarator.value, local.step, local.frame)
        if declarator is None:
            if (array := jit_shared_array(self._ev, local)) is None:
                return None
            self.shared[local] = None
            lengths = tuple(map(self._ev.value, array[0]))
            known = all(length.value for length in lengths)
            return Location(Resource(local.name, "shared", lengths if known else ()), UNKNOWN)
        aliased = self.locate(value) if value else None
        if aliased is None and local.frame.dialect.shader and (kind := resource_kind(of)):
            # Taken from a descriptor heap, or handed over by a helper that looks it up.
            resource = Resource(local.name, "image" if kind == "image" else "buffer")
            return Location(self._shaped(resource, of, expr), of)
        by_reference = declarator.type is not None and declarator.type.reference
        return aliased if aliased and (by_reference or not aliased.indices) else None

    def _shaped(self, resource: Resource, of: Type, use: Expr) -> Resource:
        lengths = []
        while of.is_array and of.element and not resource_kind(of.element):
            lengths.append(self._ev.value(of.length) if of.length else None)
            of = of.element
        raw = "ByteAddress" in of.name
        element = of.element or UNKNOWN if resource_kind(of) else of
        return resource._replace(
            dimensions=() if None in lengths else tuple(n for n in lengths if n),
            element_bytes=1 if raw else self.element_bytes(element, use.frame),
            byte_addressed=raw,
            is_typed=of.name == "RWBuffer",
        )


def jit_shared_array(ev: DeviceEvaluator, local: Local) -> tuple[tuple[Expr, ...], Expr] | None:
    """The lengths and the type in Numba's `cuda.shared.array` or CuPy's `jit.shared_memory`."""
    node, texts = getattr(local.step.code.node, "value", None), local.step.code.texts
    if not isinstance(node, ir.Call) or {"shared", "shared_memory"}.isdisjoint(texts):
        return None
    parameters = device.SHARED_ARRAY_MAKERS.get(callee_name(node), ())
    names = [name or at for at, name in enumerate(node.names or [None] * len(node.arguments))]
    given = dict(zip(names, node.arguments, strict=True))
    bound = {name: given.get(name) or given.get(at) for at, name in enumerate(parameters)}
    shape, dtype = bound.get("shape") or bound.get("size"), bound.get("dtype")
    if shape is None or dtype is None:
        return None
    call = Expr(node, local.step, local.frame)
    lengths = shape.arguments if isinstance(shape, ir.Construct) else (shape,)
    return tuple(map(call.at, lengths)), call.at(dtype)


def resource_kind(of: Type) -> str | None:
    if of.is_array and of.element:
        return resource_kind(of.element)
    if device.IMAGE_TYPE.match(of.name):
        return "image"
    return "buffer" if device.BUFFER_TYPE.match(of.name) and not of.record else None
