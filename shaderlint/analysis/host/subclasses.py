"""What a field holds in one class of a family, where its relatives write it too."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from shaderlint.analysis.evaluator import sources as src
from shaderlint.analysis.evaluator.frames import Expr, Frame, Point, Stored
from shaderlint.index.lookup import MAX_BASES, Found
from shaderlint.source.words import files_with
from shaderlint.syntax import ir
from shaderlint.syntax.definitions import Function

if TYPE_CHECKING:
    from shaderlint.analysis.host.evaluator import HostEvaluator


def chained_call(frame: Frame) -> Expr | None:
    """The `: base(…)` or `: this(…)` of a C# constructor."""
    for step in frame.flow.codes[:1] if frame.unit.language == "csharp" else ():
        if tuple(step.code.texts[:2]) in (("base", "("), ("this", "(")):
            return Point(step, frame).expr if isinstance(step.code.node, ir.Call) else None
    return None


def seen_by(
    ev: HostEvaluator, reader: Found, field: Stored, writes: Sequence[src.Source]
) -> list[src.Source]:
    """The writes that can reach a field of an instance of `reader`."""
    family = {each.identity for each in ev.lookup.lineage(reader)}
    if field.owner is None or field.owner.identity not in family - {reader.identity}:
        return list(writes)
    seen: list[src.Source] = []
    for write in writes:
        writer = ev.names.own_class(write.value.frame) if isinstance(write, src.Assigned) else None
        if writer is None or not isinstance(write, src.Assigned):
            seen.append(write)
            continue
        frame, ancestors = write.value.frame, {e.identity for e in ev.lookup.lineage(writer)}
        if writer.identity in family and ev.calls.is_constructor(frame) and frame.call is None:
            runs = [run for run in _constructions(ev, reader) if run.function is frame.function]
            moved = [src.Assigned(write.value._replace(frame=run), write.path) for run in runs]
            seen += moved or [write]
            continue
        in_line = writer.identity in family or reader.identity in ancestors
        is_sibling = field.owner.identity in ancestors and not in_line
        if not (is_sibling and _writes_own(write.value, field.name)):
            seen.append(write)
    return seen


def _writes_own(value: Expr, name: str) -> bool:
    texts = value.step.code.texts
    return texts[0] == name or (texts[0] == "this" and name in texts[2:3])


def _constructions(ev: HostEvaluator, made: Found) -> Iterator[Frame]:
    """The constructors of a class's bases, as its own constructors call them."""
    for found in ev.lookup.members(made, made.definition.name):
        frame = ev.calls.root(found) if isinstance(found.definition, Function) else None
        for _ in range(MAX_BASES):
            call = chained_call(frame) if frame else None
            frame = ev.calls.enter(call) if call else None
            if frame is None:
                break
            yield frame


def is_overridden(ev: HostEvaluator, call: Expr) -> bool:
    """A C++ base class's constant may only be the default for those that derive from it."""
    for function, unit in ev.calls.candidates(call)[:1]:
        is_cpp = unit.language == "cpp"
        if is_cpp and isinstance(function, Function) and "virtual" in function.head.texts:
            scopes = {each.scope for each in unit.named(function.name)}
            naming = set(files_with(ev.db, function.name)) - {function.path}
            is_elsewhere = not naming.isdisjoint(files_with(ev.db, "override"))
            return len(scopes) > 1 or is_elsewhere
    return False
