"""The struct that a script makes of a typed array, or of bytes, as far as it writes that out."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from math import prod

from shaderlint.evaluator.frames import Expr, Point
from shaderlint.flow.engine import Engine
from shaderlint.flow.modelled import name_of, operands_of, receiver_of
from shaderlint.languages.layouts import Array, Member, Shape, Struct, Vector, lay_out
from shaderlint.limits import MAX_VIEWS
from shaderlint.link.interfaces.facts import ANY
from shaderlint.link.resources.data import shape_of, unwrapped
from shaderlint.link.resources.handles import pointee
from shaderlint.link.resources.words import bytes_behind, element_kind, writes_in
from shaderlint.syntax import ir

_WORD = 4
_KINDS = {"f": "float", "i": "int", "I": "uint"}
_PACKED = {"PackedColorArray": 4, **{f"PackedVector{n}Array": n for n in (2, 3, 4)}}
_NUMPY_MAKERS = ("zeros", "empty", "ones")
_NUMPY_SHAPERS = ("reshape", "random", "uniform", "normal", "standard_normal")
_NUMPY_CODES = {"f4": "float", "i4": "int", "u4": "uint"}
_FORMAT = re.compile(r"[<=@]?(?: ?\d{0,3}[fiI]){1,256}")
_APPENDING = ("push_back", "append")
_SENDING = ("writeBuffer", "write_buffer", "buffer_update", "compute_list_set_push_constant")


def shape_sent(ev: Engine, data: Expr) -> tuple[Shape, bool] | None:
    """And whether those are all of its bytes."""
    data = unwrapped(ev, data)
    if element := _element(ev, data):
        return Array(element, None), False
    if listed := _appended(ev, data) or _listed(ev, data):
        return Struct("", tuple(listed)), True
    filled = _with_gaps(list(_filled(ev, data)))
    return (Struct("", tuple(filled)), False) if filled else None


def _maker(ev: Engine, value: Expr) -> Expr:
    makers = ev.objects.makers(value, enters=False) or ev.objects.makers(value)
    return makers[0] if len(makers) == 1 else value


def _element(ev: Engine, data: Expr) -> Shape | None:
    """Of one of Godot's arrays of vectors, or of a NumPy array that has rows or fields."""
    made = _maker(ev, data)
    if name_of(made) in ("tobytes", "to_byte_array"):
        data = receiver_of(made) or data
        made = _maker(ev, data)
    if packed := _PACKED.get(ev.types.of(data).name) or _PACKED.get(name_of(made)):
        return Vector("float", _WORD, packed)
    if made.frame.unit.language != "python":
        return None
    if name_of(made) == "astype" and (rows := receiver_of(made)) and operands_of(made):
        return _row(ev, _sides_of(_maker(ev, rows)), operands_of(made)[0])
    if name_of(made) not in _NUMPY_MAKERS:
        return None
    sides, *rest = operands_of(made) or [made]
    dtype = _maker(ev, rest[0]) if len(rest) == 1 else made
    if name_of(dtype) == "dtype" and len(operands_of(dtype)) == 1:
        dtype = operands_of(dtype)[0]
    if fields := _items(dtype, nested=True):
        members = [_numpy_field(ev, *operands_of(each)) for each in fields if operands_of(each)[1:]]
        struct = Struct("dtype", tuple(filter(None, members)), place=dtype.place)
        return struct if len(struct.members) == len(fields) else None
    return _row(ev, _items(sides), dtype)


def _sides_of(made: Expr) -> list[Expr]:
    """Of an array that NumPy makes or reshapes, where they come last among the arguments."""
    name, given = name_of(made), operands_of(made)
    listed = _items(given[-1]) if given and name in _NUMPY_SHAPERS + _NUMPY_MAKERS else []
    return listed or (given if name in ("rand", "randn", "reshape") else [])


def _row(ev: Engine, sides: Sequence[Expr], dtype: Expr) -> Vector | None:
    width, kind = ev.known(sides[1]).integer if len(sides) == 2 else None, _numpy_kind(dtype)
    return Vector(kind, _WORD, width) if kind and width and 1 < width <= 4 else None


def _numpy_kind(dtype: Expr) -> str | None:
    return _NUMPY_CODES.get(dtype.text.strip("'\"<=")) or element_kind(dtype.text)


def _numpy_field(ev: Engine, name: Expr, dtype: Expr, *counts: Expr) -> Member | None:
    kind, sides = _numpy_kind(dtype), [s for each in counts for s in _items(each) or [each]]
    count = prod(ev.known(each).integer or 0 for each in sides)
    if kind is None or not count or not isinstance(name.node, ir.Text):
        return None
    return Member(name.node.value, _numbers(kind, count), place=name.place)


def _numbers(kind: str, count: int) -> Shape:
    return Vector(kind, _WORD, count) if count <= 4 else Array(Vector(kind, _WORD), count)


def _member(item: Expr, kind: str, offset: int | None = None) -> Member:
    """A zero is the same in any type, and a call may give a float's bits as a whole number."""
    node = item.node
    is_zero = isinstance(node, ir.Number) and not node.value
    is_bits = isinstance(node, ir.Call) and kind != "float"
    is_field = isinstance(node, ir.Member) and len(node.name) > 1
    name = node.name if is_field and isinstance(node, ir.Member) else item.text
    shape = Vector(ANY.kind if is_zero or is_bits else kind, _WORD)
    return Member(name, shape, offset=offset, place=item.place)


def _items(listed: Expr | None, nested: bool = False) -> list[Expr]:
    given = operands_of(listed) if listed and isinstance(listed.node, ir.Construct) else []
    is_list = listed is not None and getattr(listed.node, "type", "") is None
    return (
        given if is_list and not any(each.text[0] in ".*["[: 3 - nested] for each in given) else []
    )


def _listed(ev: Engine, data: Expr) -> list[Member]:
    """An array that is written out and left as it is, or what `struct.pack` gives."""
    made = None
    for _ in range(MAX_VIEWS):
        data = unwrapped(ev, pointee(data))
        ends = ev.objects.of(data, enters=False)
        made = ends[0].made if len(ends) == 1 else None
        if made is None or made == data:
            break
        data = made
    if made is None or not isinstance(made.node, (ir.Call, ir.Construct)):
        return []
    if made.text.startswith("struct.pack("):
        return _packed(operands_of(made))
    call, whole = ev.models.of(made), shape_of(ev, made)
    if not (call and isinstance(whole, Array) and isinstance(whole.element, Vector)):
        return []
    return [_member(each, whole.element.kind) for each in _items(call.expr(call.row.returns))]


def _appended(ev: Engine, data: Expr) -> list[Member]:
    """One of Godot's arrays that starts empty, and grows by a word in each statement."""
    local = (
        ev.names.local(data.point, data.text) if data.frame.unit.language == "gdscript" else None
    )
    declarator = local.declarator if local else None
    if local is None or declarator is None or declarator.value is None:
        return []
    made = Expr(declarator.value, local.step, local.frame)
    kind = element_kind(name_of(made)) or element_kind(ev.types.of(data).name)
    steps = local.frame.flow.holding(data.text)
    calls = [
        Point(s, local.frame).expr for s in steps if local.step.number < s.number < data.step.number
    ]
    is_plain = all(
        each.step.parent is local.step.parent and name_of(each) in _APPENDING for each in calls
    )
    if kind is None or not is_plain or not made.text.endswith(("()", "[]")):
        return []
    return [_member(item, kind) for each in calls for item in operands_of(each)]


def _packed(arguments: Sequence[Expr]) -> list[Member]:
    text = arguments[0].node.value if arguments and isinstance(arguments[0].node, ir.Text) else ""
    runs = re.findall(r"(\d*)([a-zA-Z])", text) if _FORMAT.fullmatch(text) else []
    codes = "".join(code * int(count or 1) for count, code in runs)
    if len(codes) != len(arguments) - 1 or any(each.text[0] == "*" for each in arguments):
        return []
    return [_member(item, _KINDS[code]) for item, code in zip(arguments[1:], codes, strict=True)]


def _filled(ev: Engine, data: Expr) -> Iterator[Member]:
    """The words that its function writes before it sends the bytes, or the views with names."""
    whole = bytes_behind(ev, data) if data.frame.unit.language != "python" else None
    if whole is None or whole.start != 0:
        return
    if views := list(_views(ev, data, whole.maker)):
        yield from views
        return
    for step in reversed(
        [each for each in data.frame.flow.codes if each.number < data.step.number]
    ):
        statement = Point(step, data.frame).expr
        if data.text in step.code.texts and name_of(statement) in _SENDING:
            return  # scratch space, which held another block until here
        for view, offset, value, kind in writes_in(ev, statement):
            if view.maker is whole.maker and offset is not None:
                yield _member(value, kind, offset)


def _views(ev: Engine, data: Expr, maker: ir.Node) -> Iterator[Member]:
    local = ev.names.local(data.point, data.text)
    for step in local.frame.flow.holding(data.text) if local else ():
        assert local is not None
        parts = (Expr(node, step, local.frame) for node in step.code.node.walk())
        for name, view in (pair for each in parts for pair in _named_parts(each)):
            own, kind = bytes_behind(ev, view), element_kind(name_of(view))
            count = next((ev.known(each).integer for each in operands_of(view)[2:]), None)
            if own and own.maker is maker and own.start is not None and kind and count:
                yield Member(name, _numbers(kind, count), offset=own.start, place=view.place)


def _named_parts(expr: Expr) -> Iterator[tuple[str, Expr]]:
    """What a declaration, or an object's literal, makes with `new`."""
    node = expr.node
    names = (node.name,) if isinstance(node, ir.Declarator) else getattr(node, "names", ())
    parts = node.children() if isinstance(node, (ir.Declarator, ir.Construct)) else ()
    for name, part in zip(names, parts, strict=False):
        if name and isinstance(part, ir.Construct) and part.type:
            yield name, expr.at(part)


def _with_gaps(written: list[Member]) -> list[Member]:
    """The rest may be written in ways that were not followed."""
    distinct = {(each.offset or 0, each.shape): each for each in written if (each.offset or 0) >= 0}
    members, end = [], 0
    for (offset, shape), member in sorted(distinct.items(), key=lambda each: each[0][0]):
        if offset > end:
            members.append(Member("…", Array(ANY, offset - end), offset=end))
        members.append(member)
        layout = lay_out(shape, "c")
        end = max(end, offset + (layout.size if layout else 0))
    return members
