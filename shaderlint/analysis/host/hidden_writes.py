"""Writes that the reader's own statements do not show: by an alias, a closure or a callee."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

from shaderlint.analysis.evaluator import sources as src
from shaderlint.analysis.evaluator.flow import Step, earlier
from shaderlint.analysis.evaluator.frames import Expr, Local, Path, Point, Stored, Variable
from shaderlint.analysis.evaluator.writes import (
    Write,
    is_assigned,
    possible_writers,
    root_of,
    writes_to,
)
from shaderlint.syntax import ir

if TYPE_CHECKING:
    from shaderlint.analysis.host.evaluator import HostEvaluator


class HiddenWrites:
    def __init__(self, evaluator: HostEvaluator) -> None:
        self._ev = evaluator
        self._first: dict[tuple[Local, Path], int | None] = {}

    def may_reach(self, read: Expr, variable: Variable, path: Path) -> bool:
        if isinstance(variable, Stored):
            return self._by_callee(read, variable, path)
        if variable.frame is not read.frame:
            return False
        if self._by_earlier_call(variable):
            return True
        if (variable, path) not in self._first:
            self._first[variable, path] = None
            steps = (*self._by_alias(variable, path), *self._by_closure(variable, path))
            self._first[variable, path] = min((step.number for step in steps), default=None)
        first = self._first[variable, path]
        return first is not None and first < read.step.number

    def _by_callee(self, read: Expr, variable: Stored, path: Path) -> bool:
        """`count = 0; load(); dispatch(count)`, where `load` sets the field."""
        own = self._ev.reaching.at(read, variable, path)
        if not isinstance(own, src.Assigned) or self._ev.constant(variable, path):
            return False
        writes = self._ev.field_writes(variable, path)
        writers = {each.value.frame.name for each in writes if isinstance(each, src.Assigned)}
        after = own.value.step.number + 1
        return any(
            earlier(calls, read.step.number) > earlier(calls, after)
            for calls in map(read.frame.flow.holding, writers - {read.frame.name})
        )

    def _by_earlier_call(self, variable: Local) -> bool:
        if variable.declarator is None or "static" not in variable.declarator.qualifiers:
            return False
        return is_assigned(variable.frame.flow, variable.name)

    def _by_closure(self, variable: Local, path: Path) -> Iterator[Step]:
        """The statements that make or call a function that assigns to the variable."""
        frame = variable.frame
        is_top = frame.function is frame.unit.top_level
        if not (frame.flow.nesting or is_top):
            return
        if not path and variable.declarator and "const" in variable.declarator.qualifiers:
            return
        for point, source in self._ev.mentions.captured_writes(variable, path):
            if point.frame is frame or not isinstance(source, src.Assigned):
                continue
            while (maker := point.frame.closure) and maker.frame is not frame:
                point = maker
            if maker and maker.step.kind == "code":
                yield maker.step
            else:
                yield from frame.flow.holding(point.frame.name)

    def _by_alias(self, variable: Local, path: Path) -> Iterator[Step]:
        frame = variable.frame
        if frame.unit.language != "cpp" and not (frame.dialect.script and path):
            return
        for step in frame.flow.holding(variable.name):
            texts = step.code.texts
            at = texts.index("=") if "=" in texts else 0
            if not at or variable.name not in texts[at + 1 : at + 3] or "(" in texts:
                continue
            if frame.unit.language == "cpp" and "&" not in texts[: at + 2]:
                continue
            for made in writes_to(step, texts[at - 1]):
                yield from self._through(Point(step, frame), made, texts[at - 1], variable, path)

    def _through(
        self, point: Point, made: Write, alias: str, variable: Local, path: Path
    ) -> Iterator[Step]:
        """The statements that write a part of a variable by another name that it was given."""
        ev, value = self._ev, made.value
        root = root_of(value) if value else None
        if not value or not root or ev.names.variable(Expr(root, *point)) != variable:
            return
        start = ev.reaching.path_of(Expr(value, *point), root)
        declared = made.target.type if isinstance(made.target, ir.Declarator) else None
        is_reference = declared is not None and declared.reference
        for step in possible_writers(point.frame.flow, alias):
            for write in writes_to(step, alias) if step.number > point.step.number else ():
                rebinds = isinstance(write.target, ir.Name) and not is_reference
                if write.kind == "assign" and not rebinds and (name := root_of(write.target)):
                    target = Expr(write.target, step, point.frame)
                    written = (*start, *ev.reaching.path_of(target, name))
                    if ev.reaching.overlap(write, target, written, path, src.nothing):
                        yield step
