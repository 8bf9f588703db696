"""A field that a function sets and then puts right, as in `n = a / 64; if (a % 64) n++;`."""

from __future__ import annotations

from typing import TYPE_CHECKING

from shaderlint.analysis.evaluator import sources as src
from shaderlint.analysis.evaluator.flow import Step
from shaderlint.analysis.evaluator.frames import Expr, Path, Point, Stored
from shaderlint.syntax import ir

if TYPE_CHECKING:
    from shaderlint.analysis.evaluator.values import Evaluator


def as_adjusted(
    ev: Evaluator, variable: Stored, path: Path, writes: list[src.Source]
) -> list[src.Source]:
    """The writes, with each one and its adjustments made into the value that they leave."""
    merged: list[src.Source] = []
    first: Expr | None = None
    for write in writes:
        value = write.value if isinstance(write, src.Assigned) else None
        if first and value and (step := _adjusting(first, value, variable.name)):
            # None where it is another object's field, which is not followed through a function.
            after = ev.reaching.through(Point(step, first.frame), variable, path)
            label = f"`{variable.name}`, which is adjusted after it is set"
            merged[-1] = after or src.Given(ev.lost((variable, path), label))
        else:
            first = value
            merged.append(write)
    return merged


def _adjusting(first: Expr, later: Expr, name: str) -> Step | None:
    """The statement beside a write in which a later one builds on it, or may replace it."""
    if later.frame is not first.frame or later.step.number <= first.step.number:
        return None
    step: Step | None = later.step
    while step is not None and step.parent is not first.step.parent:
        step = step.parent
    names = (node.name for node in later.node.walk() if isinstance(node, (ir.Name, ir.Member)))
    return step if step is not later.step or name in names else None
