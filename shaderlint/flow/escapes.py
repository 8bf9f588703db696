"""Writes that cannot be followed, and so leave a number unknown."""

from __future__ import annotations

import re
from collections.abc import Iterator
from itertools import pairwise
from typing import TYPE_CHECKING

from shaderlint.evaluator import sources as src
from shaderlint.evaluator.aggregates import LENGTHS, TUPLES
from shaderlint.evaluator.flow import Flow, Step, flow_of, nested_flows
from shaderlint.evaluator.frames import Expr, Field, Frame, Local, Path, Point, Variable
from shaderlint.evaluator.writes import (
    Write,
    addressed,
    all_writes,
    is_assigned,
    possible_writers,
    root_of,
)
from shaderlint.flow.aliases import assigned_from, is_reference
from shaderlint.flow.effects import called_in
from shaderlint.flow.holders import STORES, assigns_inside, assigns_member, holders
from shaderlint.flow.modelled import name_of, receiver_of
from shaderlint.languages.dialects import DIALECTS
from shaderlint.models.rows import CHEVRONS
from shaderlint.names.lookup import Found
from shaderlint.queries import Database, query
from shaderlint.source.files import read_source
from shaderlint.syntax import ir
from shaderlint.syntax.definitions import Function, Record
from shaderlint.syntax.units import host_unit

if TYPE_CHECKING:
    from shaderlint.flow.host import HostEvaluator


def frames_above(frame: Frame) -> Iterator[Frame]:
    yield frame
    while frame.call is not None:
        frame = frame.call.frame
        yield frame


@query
def _function_pointers(db: Database, path: str) -> frozenset[str]:
    """The outline lacks C's `void (*name)()`."""
    source = read_source(db, path)
    return frozenset(re.findall(r"\(\*(\w+)\) ?\(", source.text) if source else ())


def _head_of(function: Function) -> tuple[str, ...]:
    return *function.scope, function.name, *function.head.texts


@query
def _writers_in(db: Database, path: str, name: str) -> tuple[tuple[object, str, bool], ...]:
    """Each function's head, the word that runs it, and whether it writes another's member."""
    unit, found = host_unit(db, path), []
    for each in unit.mentioning(name) if unit else ():
        if unit and isinstance(each, Function) and not each.is_property:
            flow, head = flow_of(each, DIALECTS[unit.language]), _head_of(each)
            if any(is_assigned(inner, name) for inner in nested_flows(flow)):
                found.append((head, "", False))
            if _assigns_elsewhere(flow, name):
                found.append((head, each.name, True))
            elif not is_assigned(flow, name):
                continue
            elif each.name == "Dispose" and each.scope:
                found.append((head, each.scope[-1], True))  # `using` calls it on what it makes.
            elif each.name != "<top>" and each.scope[-1:] != (each.name,):
                found.append((head, each.name, False))
    return tuple(found)


class Escapes:
    def __init__(self, evaluator: HostEvaluator) -> None:
        self._ev = evaluator
        self._writers: dict[tuple[Frame, str], dict[str, bool]] = {}
        self._changed: dict[tuple[Point, Local, Path], bool] = {}

    def may_run_writer(self, point: Point, variable: Variable) -> bool:
        """By reflection, by handing it on, or in another object's method."""
        (step, frame), name = point, variable.name
        texts, called = step.code.texts, called_in(step)
        is_reflective = not frame.dialect.reflection.isdisjoint(texts) and not any(
            each.on_other and each.name in ("set", "call") and "Reflect" not in texts
            for each in called
        )
        if isinstance(variable, Local) and variable.frame.name != "<top>":
            return is_reflective and name in texts and "emit" not in texts
        if is_reflective and not {f'"{name}"', f"'{name}'"}.isdisjoint(texts):
            return True
        if not (writers := self._other_writers(frame, name)):
            return False
        if is_reflective or any(writers.get(each.name) for each in called):
            return True
        return any(word in writers and after in (",", ")") for word, after in pairwise(texts))

    def values_called(self, point: Point, variable: Variable) -> list[Expr]:
        """The calls of what a variable holds, where that may be one of its file's writers."""
        is_local = isinstance(variable, Local) and variable.frame.name != "<top>"
        if is_local or not self._other_writers(point.frame, variable.name):
            return []
        calls = (point.expr.at(n) for n in point.step.code.node.walk() if type(n) is ir.Call)
        return list(filter(self._calls_unknown_value, calls))

    def _calls_unknown_value(self, call: Expr) -> bool:
        ev, callee = self._ev, call.node.children()[0]
        if root_of(callee) is not callee or ev.calls.candidates(call) or ev.models.of(call):
            return False
        variable = ev.names.variable(call.at(callee))
        if isinstance(variable, Local):
            return variable.is_parameter or not variable.step.code.functions
        if variable.found or variable.owner:
            return True
        return variable.name in _function_pointers(ev.db, call.frame.unit.path)

    def _other_writers(self, frame: Frame, name: str) -> dict[str, bool]:
        """The file's functions that assign to a name, and whether as another object's member.

        With no write in sight, a value is sought among all its writers, so none is listed.
        """
        if (frame, name) not in self._writers:
            above = [each for each in frames_above(frame) if is_set_in(each.flow, name)]
            own = {_head_of(each.function) for each in above if each.function}
            every = _writers_in(self._ev.db, frame.unit.path, name) if above else ()
            self._writers[frame, name] = {word: how for head, word, how in every if head not in own}
        return self._writers[frame, name]

    def is_changed_where_kept(self, read: Point, local: Local, path: Path) -> bool:
        """Whether earlier code gave it to be kept, under a name that something writes through."""
        if read.frame.dialect.shares_objects and not path:
            return False
        for step in _handing(read.frame.flow, local.name):
            if step.number < read.step.number and step is not local.step:
                key = Point(step, read.frame), local, path
                if key not in self._changed:
                    self._changed[key] = False
                    self._changed[key] = self._is_changed_by(*key)
                if self._changed[key]:
                    return True
        return False

    def _is_changed_by(self, point: Point, local: Local, path: Path) -> bool:
        members = {part for part in path if isinstance(part, str)}
        for call in map(point.expr.at, point.step.code.node.walk()):
            is_call = isinstance(call.node, (ir.Call, ir.Construct))
            if is_call and self._is_followed(call, local):
                continue
            for position, argument in enumerate(
                getattr(call.node, "arguments", ()) if is_call else ()
            ):
                place, is_marked = addressed(argument)
                if isinstance(place, ir.Name) and place.name == local.name:
                    passed = src.Passed(call, position, path, (), is_marked, src.nothing)
                    if self._is_kept_and_written(passed, members):
                        return True
                elif point.frame.dialect.shares_objects and isinstance(place, ir.Construct):
                    names = (getattr(each, "name", "") for each in place.arguments)
                    inside = self._ev.calls.enter(call) if local.name in names else None
                    if inside and assigns_member(inside.flow, members):
                        return True
        return False

    def _is_followed(self, made: Expr, local: Local) -> bool:
        """Whether it makes an object that keeps a local, and whose writes are all seen."""
        aliases, writes = self._ev.aliases, all_writes(made.step)
        is_used = any(write.kind == "receiver" and write.target is made.node for write in writes)
        if not is_used and not any(name in made.step.code.texts for name in aliases.keepers(local)):
            return False
        return any(held == local for held, _ in aliases.kept_by(made).values())

    def _is_kept_and_written(self, passed: src.Passed, members: set[str]) -> bool:
        ev, call = self._ev, passed.call
        if ev.variables.is_copied(passed):
            return False
        frame = ev.calls.enter(call)
        if frame is None and isinstance(call.node, ir.Construct):
            record = ev.types.of(call).record
            fields = ev.types.fields(record)[passed.position :][:1] if record else []
            kept = [each for each in fields if passed.explicit or is_reference(each)]
            return any(
                self._is_written(f.definition.name, f, f.definition.path, members) for f in kept
            )
        if frame is None or frame.function is None:
            holder = receiver_of(call) if passed.explicit and STORES.match(name_of(call)) else None
            root = root_of(holder.node) if holder and not members else None
            return root is not None and not isinstance(ev.names.variable(call.at(root)), Local)
        inner = ev.variables.seen_inside(passed, frame)
        if inner and any(
            assigns_inside(step, frame.flow, inner[0].name) for step in frame.flow.nesting
        ):
            return True
        for target, is_marked in assigned_from(frame, inner[0].name) if inner else ():
            variable = ev.names.variable(target)
            field = getattr(variable, "found", None)
            is_shared = is_marked or passed.explicit or frame.dialect.shares_objects
            if getattr(variable, "frame", None) is not frame and (is_shared or is_reference(field)):
                if self._is_written(variable.name, field, frame.function.path, members):
                    return True
        return False

    def _is_written(self, name: str, field: Found | None, file: str, members: set[str]) -> bool:
        for _, (step, frame) in self._ev.references.in_file(file, name):
            for write in all_writes(step):
                root, target = root_of(write.target), write.target
                if write.kind != "assign" or root is None or root.name != name:
                    continue
                if root is target:
                    if is_reference(field) and not self._ev.calls.is_constructor(frame):
                        return True
                elif not isinstance(target, ir.Member) or target.name in members:
                    return True
        return False

    def is_assigned_by_override(self, call: Expr, name: str) -> bool:
        ev = self._ev
        others = (each for f in ev.calls.candidates(call)[:1] for each in ev.lookup.overrides(f))
        bodies = filter(None, (ev.calls.with_body([each]) for each in others))
        return any(is_assigned(ev.calls.root(each).flow, name) for each in bodies)

    def is_indirect(self, write: Write, point: Point, variable: Variable, path: Path) -> bool:
        """Whether a write may change a variable in a way that cannot be followed."""
        ev, target = self._ev, write.target
        if isinstance(target, ir.Declarator) or write.value is None:
            return False
        root, call = root_of(target), Expr(write.value, *point)
        members = {part for part in path if isinstance(part, str)}
        if write.kind != "assign" and path:
            handed = (flow_of(each, point.frame.dialect) for each in point.step.code.functions)
            if any(assigns_member(flow, members) for flow in handed):
                return True
        members.add(variable.name)
        if root is not None and root.name == variable.name:
            if write.kind == "receiver" and path and isinstance(path[0], str):
                return self.is_assigned_by_override(call, path[0])
            if write.kind == "argument" and path and (modelled := ev.models.of(call)):
                inside = ev.calls.enter(run) if (run := ev.library.run_by(modelled)) else None
                return inside is not None and assigns_member(inside.flow, members)
            return (
                write.kind == "assign" and bool(path) and self._is_overlaid(call.at(target), path)
            )
        is_address = bool(root and holders(point.frame.flow, variable.name).get(root.name))
        if root is not None and not self._may_hold(call.at(root), variable, path, is_address):
            return False
        if write.kind == "assign" and root is target:
            if path and point.frame.unit.language == "python" and write.value.first == root.first:
                return True  # `+=` changes a list in place.
            declared = ev.declaration(ev.names.variable(call.at(target))) if is_address else None
            return bool(declared and getattr(getattr(declared.node, "type", 0), "reference", 0))
        if write.kind == "assign":
            stored = point.step.code.texts[write.value.first : write.value.last + 1]
            is_element = isinstance(target, ir.Index) and target.base is root
            if is_element and not is_address and variable.name in stored:
                return False  # This is how the list comes to hold it.
            is_field = bool(path) and all(isinstance(p, str) and p not in LENGTHS for p in path)
            if is_element and is_field and point.frame.unit.language == "csharp":
                return False  # An element's place holds no other object's field.
            is_other = isinstance(target, ir.Member) and target.name not in members
            return not is_other or (is_address and not path)
        is_handed = is_address and write.kind == "argument"
        if inside := ev.calls.enter(call):
            return is_handed or assigns_member(inside.flow, members)
        if write.kind == "receiver" and ev.calls.candidates(call):
            return write.explicit
        return (is_handed or (is_address and write.explicit)) and ev.models.of(call) is None

    def _may_hold(self, name: Expr, variable: Variable, path: Path, is_address: bool) -> bool:
        """Whether a name may lead to a variable, other than as an alias that is followed."""
        ev, frame, texts = self._ev, name.frame, name.step.code.texts
        holder = ev.names.variable(name)
        if isinstance(holder, Local) and ev.aliases.through(holder, ("?",))[0] == variable:
            return False
        if is_address:
            return True
        if not (path or "this" in texts or holder.name in holders(frame.flow, "this")):
            return False
        if frame.dialect.shares_objects:
            return ev.variables.is_shared(name, unless_known=True)
        return "->" in texts

    def _is_overlaid(self, target: Expr, path: Path) -> bool:
        """Whether it may be what a path reads, by another name: a union's, or an operator's."""
        node = target.node
        if not isinstance(node, (ir.Member, ir.Index)) or root_of(node) is node:
            return False
        of = self._ev.types.of(target.at(node.base))
        if of.record is None or not isinstance(record := of.record.definition, Record):
            return of.name in TUPLES and isinstance(node, ir.Member) == isinstance(path[0], int)
        if isinstance(node, ir.Index):
            language = of.record.unit.language
            return language != "javascript" and (language != "cpp" or type(path[0]) is Field)
        if of.record.unit.language != "cpp" or node.name in path:
            return False
        unnamed = (
            (each.body for each in record.body.members if not each.name) if record.body else ()
        )
        shared = (
            {each.name for each in body.members}
            for body in unnamed
            if body and body.kind == "union"
        )
        return record.kind == "union" or any(node.name in s and path[-1] in s for s in shared)


def is_set_in(flow: Flow, name: str) -> bool:
    """By its bare name, or as `Class.name`."""
    if (member := f".{name}") not in flow.assigned:
        heads = (tuple(step.code.texts[:4]) for step in flow.holding(name))
        flow.assigned[member] = any(h[1:] == (".", name, "=") and h[0] != "self" for h in heads)
    return is_assigned(flow, name) or flow.assigned[member]


def _handing(flow: Flow, name: str) -> list[Step]:
    """The statements that may pass a variable itself, and not something made from it."""
    if name not in flow.handing:
        flow.handing[name] = [
            step
            for step in possible_writers(flow, name)
            if any(a == name and b in (",", ")", "}") for a, b in pairwise(step.code.texts))
            if CHEVRONS not in step.code.texts
        ]
    return flow.handing[name]


def _assigns_elsewhere(flow: Flow, name: str) -> bool:
    """As in `owner->name = 1` and `Class::name = 1`."""
    return any(
        isinstance(target := write.target, (ir.Name, ir.Member))
        and target.name == name
        and (root_of(target) is not target or bool(getattr(target, "scope", ())))
        for step in flow.holding(name)
        if "=" in step.code.texts
        for write in all_writes(step)
        if write.kind == "assign"
    )
