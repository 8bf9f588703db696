"""Where each part of a type lies in memory, under each of the rules that languages pack by.

A `Shape` is a type with its names looked up and its lengths worked out. It says nothing of
packing, so one shape can be laid out as the host and as the shader would.
"""

from __future__ import annotations

from collections.abc import Collection
from functools import lru_cache
from typing import Literal, NamedTuple

from shaderlint.source.place import Place

Packing = Literal[
    "c",
    "std140",
    "std430",
    "relaxed std140",
    "relaxed std430",
    "scalar",
    "cbuffer",
    "structured",
    "wgsl",
    "tight",
]
"""`c` is what GCC, Clang and nvcc do on 64-bit Linux and macOS. The relaxed ones are what DXC makes
of HLSL for Vulkan. `tight` has no padding: it is the least that a driver can give a variable whose
layout is its own choice."""

POINTER_BYTES = 8
_REGISTER = 16
_BY_REGISTER = ("std140", "relaxed std140", "cbuffer")


class Vector(NamedTuple):
    """A scalar is a vector of one."""

    kind: str
    bytes: int
    """Of one component."""
    width: int = 1
    alignment: int = 0
    """In C, where it is not that of a component."""
    is_exact: bool = True
    """False where a compiler's switch may make it wider, as for HLSL's `half`."""


class Matrix(NamedTuple):
    element: Vector
    rows: int
    columns: int


class Array(NamedTuple):
    element: Shape
    count: int | None  # type: ignore[assignment]
    """None where the buffer that ends in it decides."""


class Member(NamedTuple):
    name: str
    """Empty for an anonymous union or struct, and for a bit-field that only pads."""
    shape: Shape
    alignment: int = 0
    offset: int | None = None
    size: int = 0
    bits: int | None = None
    is_packed: bool = False
    row_major: bool | None = None
    is_base: bool = False
    place: Place | None = None


class Struct(NamedTuple):
    name: str
    members: tuple[Member, ...]
    is_union: bool = False
    alignment: int = 0
    pack: int = 0
    """The most that `#pragma pack` lets a member be aligned to."""
    is_plain: bool = True
    """C could have declared it. Otherwise compilers differ on whether its padding is reused."""
    size: int = 0
    """As stated by C#'s `StructLayout`."""
    place: Place | None = None


Shape = Vector | Matrix | Array | Struct


class Field(NamedTuple):
    name: str
    offset: int
    layout: Layout
    bits: tuple[int, int] | None = None
    """A bit-field's first bit in the byte at `offset`, and its width."""
    place: Place | None = None


class Layout(NamedTuple):
    shape: Shape
    size: int
    alignment: int
    fields: tuple[Field, ...] = ()
    """Those of a base or of an anonymous member stand among the struct's own."""
    element: Layout | None = None
    """An array's element, or the column or row that a matrix is stored by."""
    stride: int = 0


def stated_packing(words: Collection[str]) -> Packing:
    """That of a GLSL push constant or shared block, given the words of its declaration."""
    return "std140" if "std140" in words else "scalar" if "scalar" in words else "std430"


def round_up(size: int, alignment: int) -> int:
    return -(-size // alignment) * alignment


@lru_cache(maxsize=512)
def lay_out(shape: Shape, packing: Packing, row_major: bool = False) -> Layout | None:
    """None where it cannot be known. `row_major` is for the matrices that state no order."""
    if isinstance(shape, Vector):
        return _of_vector(shape, packing)
    if isinstance(shape, Struct):
        return _of_struct(shape, packing, row_major)
    if isinstance(shape, Array):
        return _repeated(shape, lay_out(shape.element, packing, row_major), shape.count, packing)
    width, count = (shape.columns, shape.rows) if row_major else (shape.rows, shape.columns)
    line = _of_vector(shape.element._replace(width=width), packing)
    if line and count == 1:
        return line._replace(shape=shape, element=line, stride=line.size)
    return _repeated(shape, line, count, packing)


def _of_vector(vector: Vector, packing: Packing) -> Layout | None:
    size, alignment = vector.bytes * vector.width, vector.bytes
    if packing == "tight":
        return Layout(vector, size, 1)
    if packing == "c":
        alignment = vector.alignment or alignment
        size = round_up(size, alignment)
    elif packing == "wgsl" or "std" in packing:
        alignment *= 4 if vector.width == 3 else vector.width
    return Layout(vector, size, alignment) if vector.is_exact else None


def _repeated(
    shape: Shape, one: Layout | None, count: int | None, packing: Packing
) -> Layout | None:
    if one is None:
        return None
    alignment = max(one.alignment, _REGISTER if packing in _BY_REGISTER else 1)
    stride = round_up(one.size, alignment)
    size = stride * (count or 0)
    if count and packing in ("cbuffer", "scalar"):
        size -= stride - one.size  # what follows may lie in the last element's padding
    return Layout(shape, size, alignment, element=one, stride=stride)


def _of_struct(struct: Struct, packing: Packing, row_major: bool) -> Layout | None:
    fields: list[Field] = []
    end, widest = 0, max(struct.alignment, _REGISTER if packing in _BY_REGISTER else 1)
    for member in struct.members:
        order = row_major if member.row_major is None else member.row_major
        layout = lay_out(member.shape, packing, order)
        if layout is None or (packing == "c" and _is_disputed(struct, member, layout)):
            return None
        if member.bits is not None and packing != "c" and layout.size != 4:
            return None
        is_packed = member.is_packed and not (member.bits and struct.pack)
        alignment = max(1 if is_packed else layout.alignment, member.alignment)
        alignment = min(alignment, struct.pack or alignment)
        start = _first_bit(struct, member, layout, alignment, 0 if struct.is_union else end)
        if member.offset is None and member.bits is None:
            if packing == "cbuffer":
                start = _within_register(start // 8, layout.size) * 8
            elif "relaxed" in packing and isinstance(member.shape, Vector):
                after = round_up(end, 8 * member.shape.bytes) // 8
                start = _within_register(after, layout.size) * 8
        if member.name:
            bits = None if member.bits is None else (start % 8, member.bits)
            fields.append(Field(member.name, start // 8, layout, bits, member.place))
        elif member.is_base and not isinstance(member.shape, Struct):
            fields.append(Field("", start // 8, layout))  # a library's vector
        else:
            fields += [each._replace(offset=each.offset + start // 8) for each in layout.fields]
        taken = 8 * max(layout.size, member.size) if member.bits is None else member.bits
        end = max(end, start + (0 if member.is_base and _is_empty(member.shape) else taken))
        if member.name or member.bits is None:
            widest = max(widest, alignment)
    size = max(round_up(end, 8) // 8, packing == "c")
    is_padded = packing not in ("cbuffer", "scalar")
    whole = round_up(size, widest) if is_padded else size
    if 0 < struct.size < size:
        return None  # the runtimes of C# differ
    return Layout(struct, struct.size or whole, widest, tuple(fields))


def _first_bit(struct: Struct, member: Member, layout: Layout, alignment: int, end: int) -> int:
    if member.offset is not None:
        return 8 * member.offset if not member.alignment else 8 * round_up(member.offset, alignment)
    if member.bits is None:
        return round_up(end, 8 * alignment)
    unit = 8 * layout.alignment
    straddles = end % unit + member.bits > unit and not (member.is_packed or struct.pack)
    return round_up(end, unit) if straddles or not member.bits else end


def _within_register(offset: int, size: int) -> int:
    return round_up(offset, _REGISTER) if offset % _REGISTER + size > _REGISTER else offset


def _is_empty(shape: Shape) -> bool:
    return isinstance(shape, Struct) and all(
        m.is_base and _is_empty(m.shape) for m in shape.members
    )


def _holds_empty(shape: Shape) -> bool:
    if isinstance(shape, Array):
        return _holds_empty(shape.element)
    parts = shape.members if isinstance(shape, Struct) else ()
    return _is_empty(shape) or any(_holds_empty(each.shape) for each in parts)


@lru_cache(maxsize=512)
def unplaced(shape: Shape) -> Shape:
    """The same for two declarations that say the same."""
    if isinstance(shape, Array):
        return shape._replace(element=unplaced(shape.element))
    if not isinstance(shape, Struct):
        return shape
    members = (each._replace(shape=unplaced(each.shape), place=None) for each in shape.members)
    return shape._replace(members=tuple(members), place=None)


def is_plain(shape: Shape) -> bool:
    if isinstance(shape, Array):
        return is_plain(shape.element)
    return not isinstance(shape, Struct) or shape.is_plain


def _is_disputed(struct: Struct, member: Member, layout: Layout) -> bool:
    """Whether C++ compilers place a member, or what follows it, each in its own way."""
    if member.is_packed and not is_plain(member.shape):
        return True
    if member.bits is not None:
        return bool(member.alignment) or member.bits > 8 * layout.size
    if not member.is_base:
        return False
    if _is_empty(member.shape):
        others = (each for each in struct.members if each is not member)
        return layout.size > 1 or any(each.is_base or _holds_empty(each.shape) for each in others)
    ends = (each.offset + each.layout.size for each in layout.fields if each.bits is None)
    return not is_plain(member.shape) and max(ends, default=0) < layout.size
