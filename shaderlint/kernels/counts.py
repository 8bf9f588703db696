"""The numbers that a kernel stores at fixed places of its buffers, which may be group counts."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

from shaderlint.evaluator.frames import Expr, Frame, Path, Point, callee_name
from shaderlint.evaluator.layout import WORD
from shaderlint.kernels.declarations import declaration_of
from shaderlint.kernels.evaluator import DeviceEvaluator
from shaderlint.kernels.kernels import EntryKey, body_of
from shaderlint.kernels.memory import Location
from shaderlint.kernels.survey import STORES
from shaderlint.languages import device
from shaderlint.languages.layouts import Array, Layout, Vector
from shaderlint.limits import MAX_EFFECT_DEPTH
from shaderlint.queries import Database, query
from shaderlint.symbolic.terms import Term
from shaderlint.syntax import ir

_MOST_WORDS = 8


class Store(NamedTuple):
    name: str
    """The global's, which tells the binding."""
    offset: int
    value: Term | None
    """None for an atomic that neither sets, raises nor adds."""
    adds: bool
    conditions: tuple[Term, ...]


@dataclass(frozen=True, eq=False)
class Stores:
    every: tuple[Store, ...]


@query
def fixed_stores(db: Database, key: EntryKey) -> Stores:
    found = body_of(db, key)
    if found is None:
        return Stores(())
    with DeviceEvaluator(db, found.unit) as ev:
        return Stores(tuple(_in_frame(ev, key, ev.calls.root(found))))


@query
def stored_buffers(db: Database, key: EntryKey) -> tuple[str, ...]:
    """Plain data, so that a host rests on the body of no kernel but those that write its counts."""
    return tuple(dict.fromkeys(each.name for each in fixed_stores(db, key).every))


def _in_frame(ev: DeviceEvaluator, key: EntryKey, frame: Frame) -> Iterator[Store]:
    for step in frame.flow.codes:
        statement = Point(step, frame).expr
        for expr in map(statement.at, statement.node.walk()):
            node = expr.node
            if isinstance(node, ir.Assign):
                value = None if node.operator else expr.at(node.value)
                yield from _stores(ev, key, ev.memory.locate(expr.at(node.target)), expr, value)
            elif isinstance(node, ir.Call) and node.arguments:
                yield from _of_call(ev, key, expr, node)


def _of_call(ev: DeviceEvaluator, key: EntryKey, call: Expr, node: ir.Call) -> Iterator[Store]:
    name, (first, *rest) = callee_name(node), map(call.at, node.arguments)
    is_store = name in device.ACCESS_METHODS and device.ACCESS_METHODS[name].writes
    if not (is_store or device.ATOMIC_FUNCTION.match(name)) or not rest:
        is_worth = call.frame.depth < MAX_EFFECT_DEPTH and ev.survey.of_name(name) & STORES
        inner = ev.calls.enter(call) if is_worth else None
        yield from _in_frame(ev, key, inner) if inner else ()
        return
    if isinstance(node.callee, ir.Member):
        raw = ev.memory.locate(call.at(node.callee.base))
        span = device.ACCESS_METHODS[name].span if is_store else 1
        place = raw and raw._replace(indices=(ev.value(first),), span=span)
    else:
        place = ev.memory.locate(first)
    adds = name.endswith("Add")
    sets = is_store or device.ATOMIC_FILLS.search(name) or name.endswith("Max")
    value = rest[0] if sets or adds else None
    yield from (each._replace(adds=adds) for each in _stores(ev, key, place, call, value))


def _stores(
    ev: DeviceEvaluator, key: EntryKey, place: Location | None, at: Expr, value: Expr | None
) -> Iterator[Store]:
    indices = [index.integer for index in place.indices] if place else []
    if place is None or place.resource.kind != "buffer" or None in indices:
        return
    if ev.conditions.rules_out(at.point):
        return
    names = place.resource.name.split(".")
    members = place.member.replace("[", ".").replace("]", "").split(".")[1:]
    path = (*names, *(i or 0 for i in indices), *(int(m) if m.isdecimal() else m for m in members))
    declared = declaration_of(ev.db, key, names[0])
    part = declared.part(path) if declared else None
    if declared and not declared.layout and len(indices) == 1 and not members:
        # Raw and typed buffers of words.
        is_raw, width = place.resource.byte_addressed, place.type.width
        shape = Vector("uint", WORD, place.span if is_raw else width)
        part = (indices[0] or 0) * (1 if is_raw else WORD * width), Layout(shape, 0, WORD)
    held = tuple(each.term for each in ev.conditions.around(at)) if part else ()
    for offset, inner in list(_words(*part, ()))[:_MOST_WORDS] if part else ():
        yield Store(names[0], offset, value and ev.component(value, inner), False, held)


def _words(offset: int, layout: Layout, path: Path) -> Iterator[tuple[int, Path]]:
    shape = layout.shape
    if isinstance(shape, Vector) and shape.bytes == WORD and shape.kind != "float":
        for at, axis in enumerate("xyzw"[: shape.width]):
            yield offset + WORD * at, (*path, axis) if shape.width > 1 else path
    elif isinstance(shape, Array) and layout.element:
        for at in range(min(shape.count or 0, _MOST_WORDS)):
            yield from _words(offset + at * layout.stride, layout.element, (*path, at))
    for field in layout.fields:
        yield from _words(offset + field.offset, field.layout, (*path, field.name))
