"""Writes that are followed through a setter, a returned reference or an object's pointer."""

from __future__ import annotations

from typing import TYPE_CHECKING

from shaderlint.evaluator import sources as src
from shaderlint.evaluator.flow import flow_of
from shaderlint.evaluator.frames import Expr, Field, Path, Point, Stored, Variable
from shaderlint.evaluator.writes import Write, is_assigned, root_of
from shaderlint.languages.dialects import DIALECTS, Dialect
from shaderlint.queries import Database, query
from shaderlint.syntax import ir
from shaderlint.syntax.definitions import Function
from shaderlint.syntax.units import host_unit

if TYPE_CHECKING:
    from shaderlint.flow.host import HostEvaluator

_SETTER = "set "
UNCHANGED = src.Given(src.NOTHING)
"""Stands for a write that is seen to leave a variable alone."""


class Accessors:
    def __init__(self, evaluator: HostEvaluator) -> None:
        self._ev = evaluator
        self._calls: dict[Expr, ir.Call] = {}

    def written(
        self, write: Write, point: Point, variable: Variable, path: Path, previous: src.Later
    ) -> src.Source | None:
        """None for a write of any other kind."""
        ev, target = self._ev, Expr(write.target, *point)
        if write.value is None:
            return None
        if call := self._as_call(write, target):
            return ev.reaching.of_write(call, point, variable, path, previous) or UNCHANGED
        if write.kind == "receiver":
            if found := self._by_method(target.at(write.value), target, variable, path, previous):
                return found
        if root_of(write.target) is None:
            held, part = ev.aliases.place_of(target, point.frame) or (None, ())
            if held == variable:
                return ev.reaching.overlap(write, target, part, path, previous) or UNCHANGED
        elif write.kind == "assign" and target.text in ("*this", "*self"):
            if isinstance(variable, Stored) and variable.owner:
                return ev.reaching.overlap(write, target, (), (Field(variable), *path), previous)
        return None

    def _by_method(
        self, call: Expr, receiver: Expr, variable: Variable, path: Path, previous: src.Later
    ) -> src.Source | None:
        """Of an object that keeps the variable; or, in Rust, of the number itself."""
        ev = self._ev
        for field, (held, part) in ev.aliases.kept_by(receiver).items():
            if held == variable and path[: len(part)] == part and ev.calls.enter(call):
                inner = (field, *path[len(part) :])
                return src.Passed(call, src.RECEIVER, inner, (), True, previous)
        is_itself = call.frame.unit.language == "rust" and receiver.text == variable.name
        frame = ev.calls.enter(call) if is_itself and not path else None
        if frame is None or not is_assigned(frame.flow, "this"):
            return None
        only = Point(frame.flow.codes[0], frame).expr
        if frame.flow.codes[1:] or not isinstance(only.node, ir.Assign):
            return src.Given(ev.unfollowed(call, path))
        return src.Assigned(only, ())

    def _as_call(self, write: Write, target: Expr) -> Write | None:
        """An assignment to a property is a call of its setter."""
        ev, node, frame = self._ev, target.node, target.frame
        if not frame.dialect.shares_objects or not isinstance(node, (ir.Name, ir.Member)):
            return None
        if write.kind != "assign" or write.value is None or frame.name == _SETTER + node.name:
            return None
        if isinstance(node, ir.Member):
            base, record = node.base, ev.types.of(target.at(node.base)).record
        else:
            base = ir.Name(node.first, node.last, "this")
            record = getattr(ev.names.variable(target), "owner", None)
        if record is None or not ev.lookup.members(record, _SETTER + node.name):
            return None
        method = ir.Member(node.first, node.last, base, _SETTER + node.name)
        call = ir.Call(node.first, write.end, method, (write.value,))
        call = self._calls.setdefault(target, call)
        if getattr(base, "name", "") == "this":
            return Write("call", call, write.end, call)
        return Write("receiver", base, write.end, call)


@query
def accessors_in(db: Database, path: str, name: str) -> tuple[str, ...]:
    """The names of a file's functions that may lead to a global or a field."""
    unit = host_unit(db, path)
    return tuple(
        each.name.removeprefix(_SETTER)
        for each in (unit.mentioning(name) if unit else ())
        if unit and isinstance(each, Function)
        if each.name.startswith(_SETTER) or _lends(each, DIALECTS[unit.language], name)
    )


def _lends(function: Function, dialect: Dialect, name: str) -> bool:
    if dialect.shares_objects or "const" in function.head.texts:
        return False
    if {"&", "*"}.isdisjoint(function.head.texts):
        return False
    return any(step.code.texts[-1] == name for step in flow_of(function, dialect).returns)
