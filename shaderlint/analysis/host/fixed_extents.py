"""Images that the project makes at a size of its own, such as look-up tables."""

from __future__ import annotations

from typing import TYPE_CHECKING

from shaderlint.analysis.evaluator import sources as src
from shaderlint.analysis.evaluator.frames import Expr, Stored
from shaderlint.syntax import ir

if TYPE_CHECKING:
    from shaderlint.analysis.host.evaluator import HostEvaluator

_SIDES = ("width", "height", "depth")
_MOST_USES = 32
"""Statements that only use the image, between its making and the dispatch."""
_LEAST_SIDE = 8
"""A smaller number among the arguments is more likely a count of levels or samples."""


def may_be_fixed(ev: HostEvaluator, image: Expr, getter: str) -> bool:
    """Whether the calls that make an image, which can't be followed, are all given its size."""
    if not getter.lower().endswith(_SIDES) or not isinstance(image.node, ir.Name):
        return False
    variable = ev.names.variable(image)
    source: src.Source | None = ev.reaching.at(image, variable, ())
    for _ in range(_MOST_USES):
        if isinstance(source, (src.Passed, src.Altered)):
            source = source.previous()
    sources: list[src.Source | None] = [source]
    if isinstance(source, src.Initial) and isinstance(variable, Stored):
        sources = list(ev.field_writes(variable, ()))
    values = [each.value for each in sources if isinstance(each, src.Assigned)]
    calls = [value for value in values if getattr(value.node, "arguments", ())]
    with ev.effort.glance():
        return bool(calls) and all(_is_given_size(ev, call) for call in calls)


def _is_given_size(ev: HostEvaluator, call: Expr) -> bool:
    assert isinstance(call.node, (ir.Call, ir.Construct))
    arguments = [call.at(argument) for argument in call.node.arguments]
    numbers = [ev.value(each).value for each in arguments if ev.is_scalar(each)]
    if len(numbers) > 1 and all((number or 0) >= _LEAST_SIDE for number in numbers[:2]):
        return True
    described = (each for each in arguments if not ev.is_scalar(each))
    return any(ev.value(each, (side,)).value for each in described for side in ("width", "Width"))
