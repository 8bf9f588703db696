"""How many bytes a type takes."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING, Literal

from shaderlint.analysis.evaluator.frames import Path
from shaderlint.analysis.evaluator.types import Type
from shaderlint.analysis.symbolic.terms import Term, apply, const
from shaderlint.index.lookup import Found
from shaderlint.syntax.definitions import Record

if TYPE_CHECKING:
    from shaderlint.analysis.evaluator.values import Evaluator

Packing = Literal["c", "packed", "wgsl"]
"""HLSL and GLSL leave padding to the driver, so `packed` is the least that any of them uses."""

WORD = 4
_POINTER_BYTES = 8
_MAX_NESTING = 16


def aligned(size: Term, alignment: int) -> Term:
    if size.integer is not None:
        return const(-(-size.integer // alignment) * alignment, "long")
    if alignment == 1:
        return size
    step = const(alignment, "long")
    return apply("*", apply("/", apply("+", size, const(alignment - 1)), step), step)


def size_of(ev: Evaluator, of: Type, packing: Packing = "c") -> Term | None:
    measured = _measure(ev, of, packing, 0)
    return measured[0] if measured else None


def _measure(ev: Evaluator, of: Type, packing: Packing, depth: int) -> tuple[Term, int] | None:
    """The size and the alignment."""
    if depth > _MAX_NESTING:
        return None
    if of.pointer:
        return const(_POINTER_BYTES, "long"), _POINTER_BYTES
    if of.width:
        unit = 1 if of.kind == "bool" and packing == "c" else of.bytes
        lanes = {
            "packed": 1,
            "c": 1 if of.width == 3 else of.width,
            "wgsl": of.width + of.width // 3,
        }
        alignment = 1 if packing == "packed" else min(unit * lanes[packing], 16)
        return (const(unit * of.width, "long"), alignment) if unit else None
    if of.record:
        return _of_record(ev, of, packing, depth)
    count = const(of.columns) if of.columns else ev.value(of.length) if of.length else None
    element = _measure(ev, of.element, packing, depth + 1) if of.element and count else None
    if element is None or count is None:
        return None
    return apply("*", aligned(*element), count, kind="long"), element[1]


def _of_record(ev: Evaluator, of: Type, packing: Packing, depth: int) -> tuple[Term, int] | None:
    assert of.record is not None and isinstance(of.record.definition, Record)
    fields, frame = ev.types.fields(of.record), ev.calls.file(of.record)
    if not fields or of.record.definition.bases:
        return None
    total, widest = const(0, "long"), 1
    for field in fields:
        variable = ev.names.stored(field.definition.name, [field], frame)
        measured = _measure(ev, ev.types.declared(variable), packing, depth + 1)
        if measured is None:
            return None
        size, alignment = measured
        overlaid = of.record.definition.kind == "union"
        total = (
            apply("max", total, size) if overlaid else apply("+", aligned(total, alignment), size)
        )
        widest = max(widest, alignment)
    return aligned(total, widest), widest


def _fields(ev: Evaluator, record: Found) -> Iterator[tuple[str, Type]]:
    for field in ev.types.fields(record):
        name = field.definition.name
        yield name, ev.types.declared(ev.names.stored(name, [field], ev.calls.file(record)))


def words_of(ev: Evaluator, record: Found | None, aligned: bool) -> list[Path | None]:
    """The scalar in each word of a struct, up to the first field whose layout is not plain."""
    words: list[Path | None] = []
    for name, of in _fields(ev, record) if record else ():
        if not of.width or of.bytes != WORD or (of.kind == "bool" and not aligned):
            break
        words += [None] * (
            -len(words) % (of.width + of.width % 2) if aligned and of.width > 1 else 0
        )
        words += [(name, axis) if of.width > 1 else (name,) for axis in "xyzw"[: of.width]]
    return words
