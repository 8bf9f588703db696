"""The built-in number and vector types of every language and its usual maths libraries."""

from __future__ import annotations

import re
from functools import cache
from typing import Literal, NamedTuple

from shaderlint.syntax.ir import NumberKind


class Numeric(NamedTuple):
    kind: NumberKind | Literal["unknown"]
    bytes: int
    """Of one component."""
    width: int = 1
    columns: int = 1


def _each(names: str, numeric: Numeric) -> dict[str, Numeric]:
    return dict.fromkeys(names.split(), numeric)


_SCALARS = {
    **_each("bool BOOL boolean", Numeric("bool", 4)),
    **_each("int i32 int32 int32_t Int32 INT GLint GLsizei LONG min16int", Numeric("int", 4)),
    **_each(
        "uint u32 uint32 uint32_t UInt32 Uint32 UINT UINT32 GLuint DWORD dword min16uint",
        Numeric("uint", 4),
    ),
    **_each(
        "long ulong longlong ulonglong i64 u64 usize isize size_t ssize_t ptrdiff_t int64 uint64 "
        "int64_t uint64_t Int64 UInt64 UINT64 SIZE_T VkDeviceSize uintptr_t intptr_t",
        Numeric("long", 8),
    ),
    **_each("short ushort i16 u16 int16 uint16 int16_t uint16_t", Numeric("int", 2)),
    **_each("char uchar byte sbyte i8 u8 int8 uint8 int8_t uint8_t", Numeric("int", 1)),
    **_each("float f32 float32 float32_t Single FLOAT GLfloat min16float", Numeric("float", 4)),
    **_each("half __half f16 float16_t __nv_bfloat16 nv_bfloat16", Numeric("float", 2)),
    **_each("double f64 float64 float64_t Double decimal Decimal", Numeric("double", 8)),
}
_VECTORS = {
    "dim3": Numeric("uint", 4, 3),
    "FIntPoint": Numeric("int", 4, 2),
    "FIntVector": Numeric("int", 4, 3),
    "FVector2D": Numeric("double", 8, 2),
}
_PREFIXED = re.compile(r"(?P<of>[iubd]|[iuf](?:8|16|32|64))?vec(?P<n>[234])(?P<suffix>[iufh])?")
_MATRIX = re.compile(r"(?P<of>d|f16)?mat(?P<columns>[234])(?:x(?P<n>[234]))?[fh]?")
_SUFFIXED = re.compile(r"(?P<of>\w+?)(?P<n>[1-4])(?:x(?P<columns>[1-4]))?")
_LIBRARY = re.compile(
    r"(?:XM(?P<xm>FLOAT|UINT|INT)|(?P<sign>[IU]|FInt|FUint)?Vec(?:tor)?)(?P<n>[234])(?P<i>Int|[iI])?"
)
_LETTERS = {"i": "int", "u": "uint", "b": "bool", "d": "double", "f": "float", "h": "half"}


def _element(letters: str | None) -> Numeric:
    return _SCALARS.get(_LETTERS.get(letters or "f", letters or ""), _SCALARS["half"])


def _keywords(words: list[str]) -> Numeric | None:
    for word in ("double", "char", "short", "long"):
        if word in words:
            return _SCALARS[word]
    if "unsigned" in words:
        return _SCALARS["uint"]
    return _SCALARS["int"] if "signed" in words else None


@cache
def numeric_type(name: str) -> Numeric | None:
    if known := _SCALARS.get(name) or _VECTORS.get(name) or _keywords(name.split()):
        return known
    if match := _PREFIXED.fullmatch(name):
        return _element(match["of"] or match["suffix"])._replace(width=int(match["n"]))
    if match := _MATRIX.fullmatch(name):
        columns = int(match["columns"])
        return _element(match["of"])._replace(width=int(match["n"] or columns), columns=columns)
    if match := _LIBRARY.fullmatch(name):
        whole = match["sign"] or match["i"] or match["xm"] in ("UINT", "INT")
        return _SCALARS["int" if whole else "float"]._replace(width=int(match["n"]))
    if (match := _SUFFIXED.fullmatch(name)) and match["of"] in _SCALARS:
        columns = int(match["columns"] or 1)
        return _SCALARS[match["of"]]._replace(width=int(match["n"]), columns=columns)
    return None


COMPONENTS: dict[object, int] = {
    **{letter: axis for axis, letter in enumerate("xyzw")},
    **{letter: axis for axis, letter in enumerate("XYZW")},
}


def swizzle(name: str) -> str | None:
    """A vector's member in `xyzw` letters, if it is a choice of components."""
    for letters in ("xyzw", "rgba", "stpq", "XYZW") if len(name) <= 4 else ():
        if not name.strip(letters):
            return "".join("xyzw"[letters.index(letter)] for letter in name)
    return None
