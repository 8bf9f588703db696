"""The shape of a type as the code declares it, and so its size and its fields' offsets.

`languages.layouts` has the rules of packing. Anything that was not read whole gives None.
"""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from functools import lru_cache
from typing import TYPE_CHECKING

from shaderlint.evaluator.frames import Expr, Frame, Local, Variable, callee_name
from shaderlint.evaluator.types import UNKNOWN, Type
from shaderlint.languages import libraries, shapes
from shaderlint.languages.layouts import (
    Array,
    Layout,
    Matrix,
    Member,
    Packing,
    Shape,
    Struct,
    Vector,
    is_plain,
    lay_out,
    unplaced,
)
from shaderlint.names.lookup import Found
from shaderlint.syntax import definitions, ir
from shaderlint.syntax.code import Code
from shaderlint.syntax.definitions import Body, Declared, Record

if TYPE_CHECKING:
    from shaderlint.evaluator.values import Evaluator

WORD = 4
_MAX_NESTING = 24
_MAX_PARTS = 4096
"""Written out as a tree, which a few structs that each hold two of the last make huge."""
_MEASURING = ("SizeOf", "size_of", "size_of_val")
_REGISTER = re.compile(r"c(\d{1,5})")


def size_of(ev: Evaluator, operand: Expr) -> int | None:
    """What `sizeof` gives for a type or an expression."""
    layout = layout_of(ev.shapes.of(operand), "tight" if operand.frame.dialect.shader else "c")
    return layout.size if layout else None


def measured_by(call: Expr) -> Expr | None:
    """The type in C#'s `Marshal.SizeOf<T>()` and its kin, or in Rust's `size_of::<T>()`."""
    node = call.node
    callee = node.callee if isinstance(node, ir.Call) else None
    if not isinstance(callee, (ir.Name, ir.Member)) or callee.name not in _MEASURING:
        return None
    given = (*callee.type_arguments, *node.children()[1:])
    if len(given) != 1:
        return None
    is_typeof = isinstance(given[0], ir.Call) and callee_name(given[0]) == "typeof"
    return call.at(given[0].children()[-1] if is_typeof else given[0])


def measure(ev: Evaluator, call: Expr) -> int | None:
    """What one of those gives."""
    operand = measured_by(call)
    shape = ev.shapes.of(operand) if operand else None
    if shape and "Marshal" in call.step.code.texts[call.node.first : call.node.last]:
        shape = marshalled(shape)
    layout = layout_of(shape, "c")
    return layout.size if layout else None


def marshalled(shape: Shape) -> Shape:
    """As .NET hands it to native code, where a `bool` is a Windows `BOOL`."""
    if isinstance(shape, Struct):
        members = (each._replace(shape=marshalled(each.shape)) for each in shape.members)
        return shape._replace(members=tuple(members))
    return Vector("bool", WORD) if shape == Vector("bool", 1) else shape


def layout_of(shape: Shape | None, packing: Packing, row_major: bool = False) -> Layout | None:
    return lay_out(shape, packing, row_major) if shape else None


def _parts(shape: Shape) -> int:
    if isinstance(shape, Struct):
        return 1 + sum(_parts(member.shape) for member in shape.members)
    return _parts(shape.element) if isinstance(shape, Array) else 1


@lru_cache(maxsize=4096)
def _plain_member(declared: Declared, language: str) -> Member | None:
    """One of a shader's built-in type, which is the same in each root that includes it."""
    code, declarator, bits, body = declared
    of = declarator.type
    if of is None or bits or body or declarator.attributes or declarator.qualifiers:
        return None
    if of.arguments or of.dimensions or of.pointer or shapes.may_be_own(language, of.name):
        return None
    shape, at = shapes.built_in_shape(language, of.name), declarator.name_token
    return shape and Member(declared.name, shape, place=code.place(at, at))


class Shapes:
    def __init__(self, evaluator: Evaluator, switched: bool | None = None) -> None:
        """Unless `switched` says which to take, a type that a build may change is not known."""
        self._ev = evaluator
        self._switched = switched
        self._records: dict[tuple[Found, Frame], Shape | None] = {}
        self._depth = 0

    def of(self, expr: Expr) -> Shape | None:
        """Of a type's name, or of a value."""
        ev, node = self._ev, expr.node
        if isinstance(node, ir.TypeName):
            return self.written(expr)
        if isinstance(node, ir.Name):
            variable = ev.names.variable(expr)
            if ev.declaration(variable) and not ev.calls.is_template(expr.frame, node.name):
                return self.of_variable(variable)
            return self.written(expr)
        if isinstance(node, ir.Index) and isinstance(whole := self.of(expr.at(node.base)), Array):
            return whole.element
        if isinstance(node, ir.Member) and (owner := ev.types.of(expr.at(node.base)).object.record):
            return self.of_variable(ev.names.field(owner, node.name, expr.frame))
        return self.of_type(ev.types.of(expr), expr.frame)

    def of_variable(self, variable: Variable) -> Shape | None:
        declaration = self._ev.declaration(variable)
        written = getattr(declaration.node, "type", None) if declaration else None
        if declaration is None or written is None:
            return None
        function = declaration.frame.function
        is_inferred = written.name == "auto" and getattr(declaration.node, "value", None)
        if is_inferred and not (function and variable.name in function.local_types):
            return self.of_type(self._ev.types.of_variable(variable), declaration.frame)
        shape = self.written(declaration.at(written))
        is_passed = isinstance(variable, Local) and variable.is_parameter
        decays = is_passed and not written.reference and declaration.frame.unit.language == "cpp"
        return shapes.POINTER if decays and isinstance(shape, Array) else shape

    def of_type(self, of: Type, frame: Frame) -> Shape | None:
        """Where only the inferred type is at hand."""
        if of.pointer:
            return shapes.POINTER
        if of.record:
            language, home = of.record.unit.language, [of.record.definition.path]
            if libraries.shapes_of(self._ev.db, language, of.name, (), home):
                return self._named(frame, of.name, (), ())
            return self.of_record(of.record)
        if of.is_array:
            element = self.of_type(of.element or UNKNOWN, frame)
            return self._array(element, of.length) if of.length else None
        if of.written and of.written.frame.declaring(of.name):
            return self._base(of.written, of.name, (), ())
        named = self._named(frame, of.name, (), ()) if of.name else None
        if of.width and of.bytes and (not of.name or frame.unit.language == "wgsl"):
            return Vector(of.kind, of.bytes, of.width)
        if isinstance(named, Matrix) and of.bytes:
            return named._replace(element=Vector(of.kind, of.bytes))
        return named

    def of_block(self, member: Found) -> Shape | None:
        """The `cbuffer`, or the GLSL block with no instance name, that a variable lies in."""
        variable = member.definition
        assert isinstance(variable, definitions.Variable)
        body = variable.block_body
        shape = body and self._struct(variable.block, body, self._ev.calls.file(member))
        return shape._replace(place=variable.block_place) if isinstance(shape, Struct) else None

    def written(self, expr: Expr, dimensions: bool = True) -> Shape | None:
        node = expr.node
        if not isinstance(node, (ir.TypeName, ir.Name)) or self._depth > _MAX_NESTING:
            return None
        self._depth += 1
        try:
            if isinstance(node, ir.Name):
                return self._base(expr, node.name, node.scope, node.type_arguments)
            base = (
                self._base(expr, node.name, node.scope, node.arguments)
                if not node.pointer
                else None
            )
        finally:
            self._depth -= 1
        return self._decorated(expr, base, dimensions)

    def _decorated(self, expr: Expr, shape: Shape | None, dimensions: bool = True) -> Shape | None:
        assert isinstance(expr.node, ir.TypeName)
        shape = shapes.POINTER if expr.node.pointer else shape
        for length in reversed(expr.node.dimensions if dimensions else ()):
            shape = self._array(shape, expr.at(length) if length else None)
        return shape

    def _array(self, element: Shape | None, length: Expr | None) -> Shape | None:
        count = self._number(length) if length else None
        return Array(element, count) if element and (count is not None or not length) else None

    def _number(self, expr: Expr) -> int | None:
        number = self._ev.value(expr).integer
        return number if number is not None and number >= 0 else None

    def _base(
        self, expr: Expr, name: str, scope: tuple[str, ...], arguments: Sequence[ir.Node]
    ) -> Shape | None:
        ev, frame = self._ev, expr.frame
        own = frame.function.local_types if frame.function and not scope else {}
        if name == "auto" and own:
            # An unnamed record, whose variable follows it.
            name = next(filter(own.__contains__, expr.step.code.texts[expr.node.last :]), name)
        if not scope and (home := frame.declaring(name)) and home.function:
            return (body := home.function.local_types[name]) and self._struct(name, body, home)
        if not scope and (bound := ev.calls.template(frame, name)):
            return self.of(bound)
        if not scope and (local := ev.names.local(expr.point, name, expr.node.first)):
            is_alias = local.declarator and "typedef" in local.declarator.qualifiers
            if is_alias or ev.calls.is_template(frame, name):
                return self.of_variable(local) if is_alias else None
        if ev.calls.is_template(frame, name):
            return None
        return self._named(frame, name, scope, [expr.at(each) for each in arguments])

    def _named(
        self, frame: Frame, name: str, scope: tuple[str, ...], arguments: Sequence[Expr]
    ) -> Shape | None:
        unit, language = frame.unit, frame.unit.language
        own = (
            self._ev.lookup.find(unit, name, frame.scope, scope)
            if shapes.may_be_own(language, name)
            else []
        )
        records = [each for each in own if isinstance(each.definition, Record)]
        homes = [each.definition.path for each in records]
        if ways := libraries.shapes_of(self._ev.db, language, name, scope, homes):
            is_open = len(ways) > 1 and self._switched is None
            return None if is_open or arguments else ways[-1 if self._switched else 0]
        if records:
            # Specialisations, and the branches of an `#if` that a build decides, share a name.
            found = [self.of_record(each, arguments, frame) for each in records]
            is_one = len(found) == 1 or len({each and unplaced(each) for each in found}) == 1
            return found[0] if is_one else None
        if arguments:
            return self._generic(language, name, scope, arguments)
        if language == "cpp" and self._switched is not None:
            return shapes.of_graphics_host(name, is_windows=self._switched)
        return shapes.built_in_shape(language, name)

    def _generic(
        self, language: str, name: str, scope: tuple[str, ...], arguments: Sequence[Expr]
    ) -> Shape | None:
        held = self.of(arguments[0])
        numbers = [self._number(each) for each in arguments[1:]]
        return held and shapes.generic_shape(language, name, scope, held, numbers)

    def of_record(
        self, record: Found, arguments: Sequence[Expr] = (), user: Frame | None = None
    ) -> Shape | None:
        definition, calls = record.definition, self._ev.calls
        assert isinstance(definition, Record)
        body = definition.body
        if body is None:
            return None
        is_alias = body.kind == "alias"
        scope = definition.scope if is_alias else (*definition.scope, definition.name)
        frame = calls.outside(record.unit, scope)
        outer = user.templates if user and user.function is None else {}
        if body.template or (outer and user and user.scope == definition.scope):
            frame = calls.apart(frame)
            frame.templates.update(outer if not body.template else {})
            if body.template and not self._bind(frame, body.template, arguments):
                return None
        if (record, frame) not in self._records:
            self._records[record, frame] = None
            shape = self._struct(definition.name, body, frame)
            if isinstance(shape, Struct) and not is_alias:
                shape = shape._replace(place=definition.place)
            self._records[record, frame] = shape
        return self._records[record, frame]

    def _bind(self, frame: Frame, head: Code, arguments: Sequence[Expr]) -> bool:
        parameters = getattr(head.node, "template_parameters", ())
        for position, parameter in enumerate(parameters):
            if position < len(arguments):
                frame.templates[parameter.name] = arguments[position]
            elif parameter.value:
                frame.templates[parameter.name] = self._in(head, parameter.value, frame)
        return len(frame.templates) == len(parameters) >= max(len(arguments), 1)

    def _in(self, code: Code, node: ir.Node, frame: Frame) -> Expr:
        return Expr(node, *self._ev.calls.lone(code, frame))

    def _struct(self, name: str, body: Body, frame: Frame, pack: int = 0) -> Shape | None:
        pack = body.pack or pack
        head = self._member(body.head, frame, pack) if body.head else Member("", shapes.INT)
        parts = [self._member(each, frame, pack) for each in (*body.bases, *body.members)]
        members = [each for each in parts if each]
        if head is None or len(members) < len(parts):
            return None
        if body.kind in ("alias", "enum"):
            only = members[0] if members else head
            return None if only.alignment or head.alignment or head.is_packed else only.shape
        bases = [each._replace(is_base=True) for each in members[: len(body.bases)]]
        members = [each._replace(is_packed=each.is_packed or head.is_packed) for each in members]
        members[: len(bases)] = bases
        tables = [each for each in bases if shapes.has_vtable(each.shape)]
        if tables != bases[: len(tables)] or (body.is_virtual and bases and not tables):
            return None  # compilers put them in different orders
        if body.is_virtual and not tables:
            members.insert(0, shapes.VTABLE._replace(is_packed=head.is_packed))
        plain = body.is_plain and all(is_plain(each.shape) for each in members)
        alignment, is_union = max(head.alignment, body.alignment), body.kind == "union"
        struct = Struct(name, tuple(members), is_union, alignment, pack, plain, body.size)
        return struct if _parts(struct) <= _MAX_PARTS else None

    def _member(self, declared: Declared, frame: Frame, pack: int) -> Member | None:
        declarator, language = declared.declarator, frame.unit.language
        if frame.dialect.shader and (plain := _plain_member(declared, language)):
            return plain
        if declarator.type is None or not shapes.are_understood(language, declarator.qualifiers):
            return None
        written = self._in(declared.code, declarator.type, frame)
        if declared.body:
            shape = self._decorated(written, self._struct("", declared.body, frame, pack))
        else:
            shape = shapes.POINTER if declarator.type.reference else self.written(written)
        bits = declared.bits and self._number(self._in(declared.bits, declared.bits.node, frame))
        if shape is None or (declared.bits and not isinstance(bits, int)):
            return None
        if language in ("csharp", "rust") and isinstance(shape, Array) and shape.count is None:
            return None  # a reference
        place = declared.code.place(declarator.name_token, declarator.name_token)
        width = bits if isinstance(bits, int) else None
        member = Member(declared.name, shape, bits=width, place=place)
        return self.with_attributes(member, written.at(declarator))

    def with_attributes(self, member: Member, declaration: Expr) -> Member | None:
        """As a declaration's attributes and qualifiers place it."""
        declarator, language = declaration.node, declaration.frame.unit.language
        assert isinstance(declarator, ir.Declarator)
        for word, operand in _settings(declarator):
            role = shapes.ATTRIBUTES.get(word)
            number = self._setting(word, declaration.at(operand)) if role and operand else None
            if role in ("row_major", "column_major"):
                member = member._replace(row_major=role == "row_major")
            elif role == "packed":
                member = member._replace(is_packed=language == "cpp")
            elif role == "alignment" and number is not None:
                member = member._replace(alignment=max(member.alignment, number))
            elif role == "offset" and number is not None:
                member = member._replace(offset=number)
            elif role == "size" and number is not None:
                member = member._replace(size=number)
            elif role or (language == "cpp" and word not in shapes.HARMLESS_ATTRIBUTES):
                return None
        return member

    def _setting(self, word: str, operand: Expr) -> int | None:
        node = operand.node
        if word == "packoffset":
            base, axis = (node.base, node.name) if isinstance(node, ir.Member) else (node, "x")
            register = _REGISTER.fullmatch(getattr(base, "name", ""))
            is_known = register and axis in tuple("xyzw")
            return (
                16 * int(register[1]) + WORD * "xyzw".index(axis) if register and is_known else None
            )
        number = self._number(operand)
        if number is None and word in ("alignas", "_Alignas"):
            layout = layout_of(self.written(operand), "c")
            return layout.alignment if layout else None
        return number


def _settings(declarator: ir.Declarator) -> Iterable[tuple[str, ir.Node | None]]:
    """`aligned(16)`, and each item of a `layout(…)` or a `__declspec(…)`, as a word and a value."""
    yield from ((word, None) for word in declarator.qualifiers if word.endswith("_major"))
    for attribute in declarator.attributes:
        arguments = attribute.arguments
        if attribute.name not in ("layout", "__declspec"):
            yield attribute.name, arguments[0] if arguments else None
            continue
        for name, item in zip(attribute.names or (None,) * len(arguments), arguments, strict=True):
            if isinstance(item, ir.Call) and not name:
                yield getattr(item.callee, "name", ""), next(iter(item.arguments), None)
            else:
                yield (name, item) if name else (getattr(item, "name", ""), None)
