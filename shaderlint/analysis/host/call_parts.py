"""The parts of a call, and the calls around it."""

from __future__ import annotations

from shaderlint.analysis.evaluator.frames import Expr, Frame, callee_name
from shaderlint.syntax import ir

_MAX_OPERANDS = 64
"""Beyond this, a list is data, such as bytecode."""


def name_of_call(call: Expr) -> str:
    node = call.node
    if isinstance(node, ir.Construct):
        return node.type.name if node.type else ""
    return callee_name(node) if isinstance(node, ir.Call) else ""


def operands_of(call: Expr) -> list[Expr]:
    assert isinstance(call.node, (ir.Call, ir.Construct))
    return [call.at(argument) for argument in call.node.arguments[:_MAX_OPERANDS]]


def receiver_of(call: Expr) -> Expr | None:
    callee = call.node.callee if isinstance(call.node, ir.Call) else None
    return call.at(callee.base) if isinstance(callee, ir.Member) else None


def calls_above(frame: Frame) -> list[Expr]:
    """The calls that led to a frame, innermost first."""
    calls = []
    while frame.call is not None:
        calls.append(frame.call)
        frame = frame.call.frame
    return calls


def position_of(append: Expr, alone: bool = False) -> int | None:
    """Which element a call adds, where a plain run of such calls fills the list."""
    assert isinstance(append.node, ir.Call)
    step, callee = append.step, append.node.callee
    spelling = step.code.texts[callee.first : callee.last + 1]
    same = [
        other
        for other in append.frame.flow.holding(spelling[-1])
        if other.code.texts[: len(spelling)] == spelling
    ]
    in_line = not step.loops() and all(other.parent is step.parent for other in same)
    return same.index(step) if in_line and step in same and (alone or len(same) > 1) else None
