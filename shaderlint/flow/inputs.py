"""Functions that read a file or the command line: what they give is known only at run time."""

from __future__ import annotations

from shaderlint.evaluator.flow import Flow, flow_of
from shaderlint.evaluator.frames import Frame
from shaderlint.flow.effects import called_in
from shaderlint.models.members import INPUT_WORDS
from shaderlint.syntax.definitions import Function

_CALLS_DEEP = 2
_MOST_CALLS = 12


def reads_input(frame: Frame) -> bool:
    return _reads(frame, frame.flow, _CALLS_DEEP)


def _reads(frame: Frame, flow: Flow, depth: int) -> bool:
    # One that takes a remainder may check or round what it read.
    if "%" in flow.words:
        return False
    if not INPUT_WORDS.isdisjoint(flow.words):
        return True
    called = {each.name: None for step in flow.codes for each in called_in(step)} if depth else {}
    return len(called) <= _MOST_CALLS and any(
        _reads(frame, flow_of(function, frame.dialect), depth - 1)
        for name in called
        for function in frame.unit.named(name)
        if isinstance(function, Function) and not function.scope
    )
