"""Blocks of constants that a host copies to a shader, matched word by word."""

from __future__ import annotations

from collections.abc import Iterator

from shaderlint.analysis.device.evaluator import DeviceEvaluator
from shaderlint.analysis.evaluator.frames import Expr, Path
from shaderlint.analysis.evaluator.types import UNKNOWN, Type
from shaderlint.analysis.evaluator.values import Evaluator
from shaderlint.analysis.symbolic.terms import Term
from shaderlint.index.lookup import Found
from shaderlint.queries import Database
from shaderlint.syntax import ir
from shaderlint.syntax.definitions import Unit, Variable

WORD = 4
_MAX_WORDS = 64


def _fields(ev: Evaluator, record: Found) -> Iterator[tuple[str, Type]]:
    for field in ev.types.fields(record):
        name = field.definition.name
        yield name, ev.types.declared(ev.names.stored(name, [field], ev.calls.file(record)))


def _words(ev: Evaluator, record: Found | None, aligned: bool) -> list[Path | None]:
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


def pointee(data: Expr) -> Expr:
    """What a pointer argument points at."""
    node = data.node
    if isinstance(node, (ir.Cast, ir.Unary)):
        return pointee(data.at(node.operand))
    if isinstance(node, ir.Call) and isinstance(node.callee, ir.Member) and not node.arguments:
        return data.at(node.callee.base) if node.callee.name == "data" else data
    given = data.frame.arguments.get(node.name) if isinstance(node, ir.Name) else None
    return pointee(given) if given else data


def host_word(ev: Evaluator, data: Expr, offset: int | None) -> Term | None:
    """The value at a byte offset of the data that a pointer argument points at."""
    if offset is None or offset % WORD or not 0 <= offset < _MAX_WORDS * WORD:
        return None
    whole, index = pointee(data), offset // WORD
    of = ev.types.of(whole).object
    element = of.element or UNKNOWN
    paths: list[Path | None] = _words(ev, of.record, aligned=False)
    if of.width and of.bytes == WORD:
        paths = [(axis,) if of.width > 1 else () for axis in "xyzw"[: of.width]]
    elif of.is_array and element.width == 1 and element.bytes == WORD:
        return ev.value(whole, (index,))
    path = paths[index] if index < len(paths) else None
    return None if path is None else ev.value(whole, path)


def push_constant_offset(db: Database, unit: Unit, path: Path) -> int | None:
    """Where a uniform lies in a shader's push constants, if it is one."""
    variable = next((d for d in unit.named(str(path[0])) if isinstance(d, Variable)), None)
    declarator = variable.declarator if variable else None
    if variable is None or declarator is None:
        return None
    marks = {a.name for a in declarator.attributes} | {*variable.code.texts}
    marks |= {getattr(n, "name", "") for a in declarator.attributes for n in a.arguments}
    if "push_constant" not in marks:
        return None
    ev = DeviceEvaluator(db, unit)
    found = Found(variable, unit)
    record = ev.types.declared(ev.names.stored(variable.name, [found], ev.calls.file(found))).record
    if variable.block:
        record = ev.lookup.record(unit, variable.block, ())
    fields = ev.types.fields(record) if record else []
    if any(
        isinstance(f.definition, Variable) and "offset" in f.definition.code.texts for f in fields
    ):
        return None
    words, wanted = _words(ev, record, aligned=True), path if variable.block else path[1:]
    return WORD * words.index(wanted) if wanted in words else None
