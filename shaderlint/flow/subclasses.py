"""What a field holds in one class of a family, where its relatives write it too."""

from __future__ import annotations

from collections.abc import Iterator

from shaderlint.evaluator import sources as src
from shaderlint.evaluator.frames import Expr, Frame, Point, Stored
from shaderlint.evaluator.names import declarator_of
from shaderlint.flow.callers import is_same_function
from shaderlint.flow.host import HostEvaluator
from shaderlint.flow.modelled import name_of
from shaderlint.names.lookup import MAX_BASES, Found, parameters_of
from shaderlint.syntax import ir
from shaderlint.syntax.definitions import Function


def seen_by(ev: HostEvaluator, read: src.Initial, write: Point) -> list[Point]:
    """A write, as it can reach the field of the class that reads it."""
    field = read.variable
    reader = ev.names.own_class(read.frame)
    writer = ev.names.own_class(write.frame)
    if not isinstance(field, Stored) or field.owner is None or reader is None or writer is None:
        return [write]
    family = {each.identity for each in ev.lookup.lineage(reader)}
    if field.owner.identity not in family - {reader.identity}:
        return [write]
    if writer.identity in family:
        runs = [run for each in _constructions(ev, reader) for run in _runs_of(ev, write, each)]
        return [Point(write.step, run) for run in runs] or [write]
    ancestors = {each.identity for each in ev.lookup.lineage(writer)}
    is_sibling = field.owner.identity in ancestors and reader.identity not in ancestors
    texts = write.step.code.texts
    is_own = texts[0] == field.name or (texts[0] in ("this", "self") and field.name in texts[2:3])
    return [] if is_sibling and is_own else [write]


def _runs_of(ev: HostEvaluator, write: Point, constructor: Frame) -> Iterator[Frame]:
    """The constructor itself, or its calls of the method that holds a write."""
    steps = (Point(step, constructor).expr for step in constructor.flow.holding(write.frame.name))
    calls = (s.at(node) for s in steps for node in s.node.walk() if isinstance(node, ir.Call))
    for frame in (constructor, *map(ev.calls.enter, calls)):
        if frame is not None and is_same_function(frame.function, write.frame.function):
            yield frame


def _constructions(ev: HostEvaluator, made: Found) -> Iterator[Frame]:
    """The constructors of a class's bases, as its own constructors call them."""
    for found in ev.lookup.members(made, made.definition.name):
        body = ev.calls.with_body([found]) if isinstance(found.definition, Function) else None
        frame = ev.calls.root(body) if body else None
        for _ in range(MAX_BASES):
            if frame is None or (frame := ev.calls.base_constructor(frame)) is None:
                break
            yield frame


def tuple_structs(ev: HostEvaluator, method: Frame) -> list[Expr]:
    """A tuple struct's fields have no names to search for, so each call that makes one is taken."""
    owner = ev.names.own_class(method) if method.unit.language == "rust" else None
    return [
        call
        for word in (("Self", owner.definition.name) if owner else ())
        for call in ev.references.calls_in(method.unit.path, word)
        if isinstance(call.node, ir.Call) and name_of(call) == word
        if (made := ev.types.constructed(call)) and made.record == owner
    ]


def is_set_when_made(ev: HostEvaluator, field: Stored, writers: list[Point]) -> bool:
    """Whether every constructor replaces what a field's declaration gives it, or may."""
    owner, declarator = field.owner, declarator_of(field.found)
    if owner is None or declarator is None or declarator.value is None:
        return False
    named = ev.lookup.members(owner, owner.definition.name)
    made_by = [found.definition for found in named if isinstance(found.definition, Function)]
    if owner.unit.language in ("javascript", "python") and made_by:
        if not {"assign", "setattr", "__dict__"}.isdisjoint(ev.calls.root(named[0]).flow.words):
            return True
    setting = {
        frame.function
        for step, frame in writers
        if ev.calls.is_constructor(frame) and step.parent is frame.flow.root
        if isinstance(node := step.code.node, ir.Assign) and not node.operator
    }
    return bool(setting) and len(setting) >= len(
        {len(parameters_of(each) or ()) for each in named if each.definition in made_by}
    )
