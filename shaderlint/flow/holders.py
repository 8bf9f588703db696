"""The other names through which a function may change a variable: pointers, lists, closures."""

from __future__ import annotations

import re
from collections.abc import Iterator

from shaderlint.evaluator.flow import Flow, Step, flow_of, nested_flows
from shaderlint.evaluator.frames import callee_name
from shaderlint.evaluator.writes import (
    Write,
    addressed,
    after_path,
    all_writes,
    is_assigned,
    possible_writers,
    root_of,
    writes_to,
)
from shaderlint.limits import MAX_OBJECTS
from shaderlint.syntax import ir

_ENDS_OPERAND = frozenset({"", ",", ")", "]", "}", ":", "=", "||", "??", "or"})
STORES = re.compile("(?i)push|add|append|insert|emplace|enqueue|connect")
_LENDS = frozenset({"ref", "iter_mut", "as_mut", "get_mut", "Self"})
_MARKS = frozenset({"&", "*", *_LENDS})
SHARER, POINTER, CLOSURE = range(3)
"""A holder may share an object with the variable, have its address, or run what assigns to it."""


def holders(flow: Flow, name: str) -> dict[str, int]:
    if name not in flow.holders:
        found = flow.holders[name] = {}
        pending = [name]
        for held in pending:
            closures = [step for step in flow.nesting if assigns_inside(step, flow, held)]
            for step in (*closures, *(s for s in flow.holding(held) if _may_share(s, held, flow))):
                for other, kind in _sharing(step, held, flow):
                    if other not in pending and len(pending) < MAX_OBJECTS:
                        found[other] = max(kind, found.get(held, SHARER))
                        pending.append(other)
    return flow.holders[name]


def assigns_inside(step: Step, flow: Flow, name: str) -> bool:
    """Whether a statement makes a function that assigns to a variable from outside it."""
    for function in step.code.functions:
        outer = flow_of(function, flow.dialect)
        for inner in (outer, *nested_flows(outer)):
            if is_assigned(inner, name) and not function.copies(name):
                return True
            # A copy of a reference leads to the same object.
            steps = possible_writers(inner, name) if flow.dialect.shares_objects else ()
            writes = (write for each in steps for write in writes_to(each, name))
            if any(w.kind == "assign" and root_of(w.target) is not w.target for w in writes):
                return True
    return False


def assigns_member(flow: Flow, names: set[str]) -> bool:
    """Whether a function assigns to a member of one of some names, or through a pointer."""
    return not flow.before_assignments.isdisjoint(("*", "]", *names))


def _may_share(step: Step, name: str, flow: Flow) -> bool:
    """Going by the tokens."""
    texts = step.code.texts
    ends = (after_path(texts, at) for at, text in enumerate(texts) if text == name)
    following = {texts[end] if end < len(texts) else "" for end in ends}
    if not _MARKS.isdisjoint(texts) and not following.isdisjoint((*_ENDS_OPERAND, "(")):
        return True
    is_copy = "=" in texts and "" in following
    return is_copy or (flow.dialect.shares_objects and not following.isdisjoint(_ENDS_OPERAND))


def _sharing(step: Step, name: str, flow: Flow) -> Iterator[tuple[str, int]]:
    shares = flow.dialect.shares_objects
    for write in all_writes(step):
        target = write.target if isinstance(write.target, ir.Declarator) else root_of(write.target)
        if target is None or write.value is None or write.kind == "argument":
            continue
        if isinstance(call := write.value, ir.Call) and write.kind == "receiver":
            if not (shares or step.code.functions) or not STORES.match(callee_name(call)):
                continue
        is_reference = _is_reference(write, step)
        for node, is_address, is_whole in _parts(
            write.value, is_reference, is_any_kept=flow.dialect.script
        ):
            is_itself = root_of(node) is node or getattr(node, "name", "") == "buffer"
            if isinstance(node, ir.Lambda):
                if assigns_inside(step, flow, name):
                    yield target.name, CLOSURE
            elif (root := root_of(node)) and (is_address or is_whole or (shares and is_itself)):
                if root.name == name:
                    yield target.name, POINTER if is_address else SHARER
                elif target.name == name and root is node and shares:
                    yield root.name, SHARER


def _is_reference(write: Write, step: Step) -> bool:
    declarator = write.target
    if not isinstance(declarator, ir.Declarator) or "const" in declarator.qualifiers:
        return False
    is_declared = declarator.type and (declarator.type.reference or declarator.type.pointer)
    return bool(is_declared) or not _LENDS.isdisjoint(step.code.texts)


def _parts(
    value: ir.Node, is_address: bool, is_whole: bool = True, is_any_kept: bool = False
) -> Iterator[tuple[ir.Node, bool, bool]]:
    """What a value may hold: each part, whether by its address, and whether it is all of it."""
    place, is_marked = addressed(value)
    if isinstance(place, ir.Lambda) or root_of(place):
        yield place, is_address or is_marked, is_whole
    elif isinstance(place, ir.Binary):
        yield from (each for each in _parts(place.right, False) if isinstance(each[0], ir.Lambda))
    elif isinstance(place, (ir.Conditional, ir.Cast)):
        for part in place.children():
            yield from _parts(part, is_address, is_whole)
    elif isinstance(place, (ir.Call, ir.Construct)):
        if isinstance(place, ir.Call) and isinstance(place.callee, ir.Member) and is_address:
            yield from _parts(place.callee.base, True)
        # A function may keep what it is handed, but only a constructor is likely to.
        name = callee_name(place) if isinstance(place, ir.Call) else "Constructor"
        is_kept = is_any_kept or name[:1].isupper() or STORES.match(name)
        for part in place.arguments:
            is_lent = isinstance(place, ir.Call) and isinstance(part, ir.Unary)
            if (is_kept and not is_lent) or isinstance(part, (ir.Call, ir.Lambda)):
                yield from _parts(part, False, False)
