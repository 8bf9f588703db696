"""The call that a callee makes of a function that it is handed."""

from __future__ import annotations

from typing import TYPE_CHECKING

from shaderlint.evaluator.frames import Expr
from shaderlint.evaluator.writes import root_of
from shaderlint.flow.modelled import name_of, operands_of
from shaderlint.languages.dialects import CONSTRUCTING_FUNCTIONS
from shaderlint.limits import MAX_EFFECT_DEPTH
from shaderlint.syntax import ir
from shaderlint.syntax.definitions import Function

if TYPE_CHECKING:
    from shaderlint.flow.host import HostEvaluator

LAMBDA = "<lambda>"


def invocation(ev: HostEvaluator, call: Expr, function: Function) -> Expr:
    """A call; or the one that its callee makes of a function that it is handed."""
    if modelled := ev.models.of(call):
        return ev.library.run_by(modelled) or call
    handed = [each for each in operands_of(call) if means(each, function)]
    return (handed and _call_back(ev, call, handed[0], function)) or call


def means(value: Expr, function: Function) -> bool:
    node = value.node.operand if isinstance(value.node, ir.Unary) else value.node
    if isinstance(node, ir.Lambda):
        return value.step.code.functions[node.index] is function
    return bool(function.name) and word_of(node) == function.name


def _call_back(ev: HostEvaluator, call: Expr, handed: Expr, function: Function) -> Expr | None:
    """None unless the callee's one use of a function is to call it, or to hand it on for that."""
    frame = ev.calls.enter(call) if call.frame.depth < MAX_EFFECT_DEPTH else None
    names = [name for name, given in frame.arguments.items() if given == handed] if frame else []
    if frame is None or not names:
        return None
    uses = [
        Expr(node, step, frame)
        for step in frame.flow.holding(names[0])
        for node in step.code.node.walk()
        if isinstance(node, ir.Call)
        if names[0] in (word_of(root_of(part) or part) for part in node.children())
    ]
    for use in uses if len(uses) == 1 else ():
        passed = [each for each in operands_of(use) if word_of(each.node) == names[0]]
        use = invocation(ev, use, function)
        if called_words(use) == names:
            return use
        return _call_back(ev, use, passed[0], function) if passed else None
    return None


def word_of(node: ir.Node) -> str:
    if isinstance(node, ir.Lambda):
        return LAMBDA
    return node.name if isinstance(node, (ir.Name, ir.Member, ir.TypeName)) else ""


def called_words(call: Expr) -> list[str]:
    node = call.node
    called = node.type if isinstance(node, ir.Construct) else getattr(node, "callee", None)
    if isinstance(called, ir.Name) and called.name in CONSTRUCTING_FUNCTIONS:
        called = next(iter(called.type_arguments), called)
    if isinstance(called, ir.Member) and called.name in ("__init__", "new"):
        return [called.name, name_of(call.at(called.base)) or word_of(called.base)]
    return [word_of(called)] if called else []
