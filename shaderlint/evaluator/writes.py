"""What a simple statement may write, going by its syntax alone."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import Literal, NamedTuple

from shaderlint.evaluator.flow import ASSIGNMENTS, Flow, Step
from shaderlint.languages.dialects import ADDRESS_METHODS
from shaderlint.languages.scalars import numeric_type
from shaderlint.syntax import ir

_MEMBER_OF = frozenset({".", "->", "?.", "!"})
_ONLY_READ_AFTER = frozenset({"+", "-", "/", "%", "<", "<=", ">=", "==", "!=", "?", "<<", "^"})
_ONLY_READ_BEFORE = frozenset(
    {"+", "-", "/", "%", "*", "<=", ">=", "==", "!=", "?", "&&", "||", "&", "|", "^", ">"}
)
_BEFORE_PATTERN = frozenset({"auto", "let", "const", "var", "mut", "for", "in", "case"})
_PLACES = (ir.Name, ir.Member, ir.Index, ir.Unary, ir.Declarator)
_LEAVES = (ir.Name, ir.Number, ir.Text)
_WRITING = (ir.Declarator, ir.Assign, ir.Call)


class Write(NamedTuple):
    kind: Literal["declare", "assign", "argument", "receiver", "call", "unparsed", "unseen"]
    target: ir.Node
    """An access path, or the declarator."""
    end: int
    """The token after which it has happened."""
    value: ir.Node | None = None
    """What is stored; for an argument or a receiver, the call."""
    position: int = -1
    """Which argument."""
    explicit: bool = False
    """The argument is marked as one to write: `&x`, `out x`."""
    conditional: bool = False


def root_of(target: ir.Node) -> ir.Name | ir.Member | None:
    """The variable that an access path starts from: a name, or a member of `this`."""
    while True:
        if isinstance(target, ir.Name):
            return target
        if isinstance(target, ir.Member):
            if isinstance(target.base, ir.Name) and target.base.name == "this":
                return target
            target = target.base
        elif isinstance(target, ir.Index):
            target = target.base
        elif (isinstance(target, ir.Unary) and target.operator in "*&") or (
            isinstance(target, ir.Cast) and target.type.pointer
        ):
            target = target.operand
        else:
            return None


def _root_behind_calls(target: ir.Node) -> ir.Name | ir.Member | None:
    """The `a` of `a.at(i).b` and of `find(a).b`, which may well be parts of it."""
    while (root := root_of(target)) is None and target.children():
        is_function = isinstance(target, ir.Call) and not isinstance(target.callee, ir.Member)
        target = target.children()[-1 if is_function else 0]
    return root


def addressed(argument: ir.Node) -> tuple[ir.Node, bool]:
    """The place that an argument hands over, and whether it is marked as one to write."""
    node = argument
    while True:
        if type(node) in _LEAVES:
            return argument, False
        if isinstance(node, ir.Cast):
            node = node.operand
        elif isinstance(node, ir.Unary) and node.operator == "&":
            return node.operand, True
        elif isinstance(node, ir.Declarator):
            return node, True
        elif isinstance(node, ir.Call) and isinstance(node.callee, ir.Member):
            if node.callee.name in ("data", "begin") and not node.arguments:
                return node.callee.base, False
            if node.callee.name not in ADDRESS_METHODS:
                return argument, False
            return node.callee.base, True
        elif isinstance(node, ir.Call) and node.arguments and _is_standard(node, "ref"):
            return node.arguments[0], True
        elif isinstance(node, ir.Call) and _is_macro_of_one_argument(node):
            # `IID_PPV_ARGS(&x)` and its kin pass the address on to the call around them.
            node = node.arguments[0]
        else:
            return argument, False


def _is_standard(call: ir.Call, name: str) -> bool:
    callee = call.callee
    return isinstance(callee, ir.Name) and callee.name == name and callee.scope in ((), ("std",))


def _unpacked(target: ir.Node, value: ir.Node) -> Iterator[tuple[ir.Node, ir.Node]]:
    """Each place in a pattern, with its part of the value."""
    if isinstance(target, ir.Conditional):
        yield from ((arm, ir.Opaque(value.first, value.last)) for arm in target.children()[1:])
        return
    is_tied = isinstance(target, ir.Call) and _is_standard(target, "tie")
    if not is_tied and not isinstance(target, ir.Construct):
        yield target, value
        return
    assert isinstance(target, (ir.Call, ir.Construct))
    span, offset = (value.first, value.last), 0
    for at, part in enumerate(target.arguments):
        key = target.names[at] if target.names else None
        if isinstance(part, ir.Unary) and part.operator == "...":
            offset = len(target.arguments)  # What follows counts from the end.
            yield part.operand, ir.Opaque(*span)
        elif key:
            yield from _unpacked(part, ir.Member(*span, value, key))
        else:
            position = ir.Number(*span, at - offset, "int")
            yield from _unpacked(part, ir.Index(*span, value, (position,)))


def _is_macro_of_one_argument(call: ir.Call) -> bool:
    callee = call.callee
    return len(call.arguments) == 1 and isinstance(callee, ir.Name) and callee.name.isupper()


def _of_node(node: ir.Node, conditional: bool, whole: ir.Node) -> Iterator[Write]:
    if isinstance(node, ir.Declarator):
        yield Write("declare", node, node.last if node.value else node.first, node.value)
    elif isinstance(node, ir.Assign):
        value = node.value
        if node.operator:
            value = ir.Binary(node.first, node.last, node.operator, node.target, value)
        for place, part in _unpacked(node.target, value):
            is_new = isinstance(place, ir.Declarator)
            yield Write(
                "declare" if is_new else "assign", place, node.last, part, -1, False, conditional
            )
    elif isinstance(node, ir.Call) and (node is whole or not _is_macro_of_one_argument(node)):
        for position, argument in enumerate(node.arguments):
            target, explicit = addressed(argument)
            if type(target) in _PLACES:
                yield Write("argument", target, node.last, node, position, explicit, conditional)
        if isinstance(node.callee, ir.Member):
            yield Write("receiver", node.callee.base, node.last, node, explicit=node is whole)
    elif node is whole:
        stream = node
        while isinstance(stream, ir.Binary) and stream.operator == "<<":
            stream = stream.left
        if stream is not node and isinstance(stream, ir.Name) and not stream.scope:
            yield Write("assign", stream, whole.last, whole)
        # `stream >> a >> b`, which may be tested.
        node = node.operand if isinstance(node, ir.Unary) and node.operator == "!" else node
        while isinstance(node, ir.Binary) and node.operator == ">>":
            yield Write("assign", node.right, whole.last, ir.Opaque(node.first, node.last))
            node = node.left


def all_writes(step: Step) -> Iterator[Write]:
    whole = step.code.node
    pending = [(whole, False)]
    if type(whole) is ir.Opaque and step.code.texts[0] in ("del", "delete"):
        for part in whole.parts:  # The elements after one that is deleted move up.
            target = part.base if isinstance(part, ir.Index) else part
            yield Write("assign", target, whole.last, whole)
    while pending:
        node, conditional = pending.pop()
        kind = type(node)
        if kind in _WRITING or node is whole:
            yield from _of_node(node, conditional, whole)
        branches = kind is ir.Conditional or (
            type(node) is ir.Binary and node.operator in ("&&", "||")
        )
        for child in node.children():
            if type(child) not in _LEAVES:
                pending.append((child, conditional))
            conditional = conditional or branches


def _moment(write: Write) -> tuple[int, bool, bool]:
    """In `n = f(n)` the call and the assignment end at one token, and the call comes first."""
    return write.end, write.kind in ("assign", "declare"), write.explicit


def writes_to(step: Step, name: str) -> Sequence[Write]:
    """The statement's writes to variables of a name, in the order that they happen."""
    if step.writes is None:
        whole = step.code.node
        if isinstance(whole, ir.Unparsed):
            return (Write("unparsed", whole, whole.last),)
        step.writes = {}
        for write in sorted(all_writes(step), key=_moment):
            target = write.target
            root = target if isinstance(target, ir.Declarator) else _root_behind_calls(target)
            if root is not None:
                step.writes.setdefault(root.name, []).append(write)
    return step.writes.get(name, ())


def after_path(texts: Sequence[str], at: int) -> int:
    """The token after the members and indices that follow the name at a position."""
    at += 1
    while at < len(texts):
        if texts[at] in _MEMBER_OF:
            at += 2
        elif texts[at] == "[":
            depth = 0
            while at < len(texts):
                depth += (texts[at] == "[") - (texts[at] == "]")
                at += 1
                if not depth:
                    break
        else:
            break
    return at


def _is_only_read_in_brackets(texts: Sequence[str], at: int) -> bool:
    """Whether the brackets around a token are an index, a conversion or plain arithmetic."""
    depth = 0
    for opener in range(at - 1, 0, -1):
        text = texts[opener]
        if text in (")", "]", "}"):
            depth += 1
        elif text in ("(", "[", "{"):
            if not depth:
                before = texts[opener - 1]
                if text == "[":
                    return before.isidentifier() and before not in _BEFORE_PATTERN
                return text == "(" and (before == "sizeof" or bool(numeric_type(before)))
            depth -= 1
    return False


def _may_write(texts: Sequence[str], name: str) -> bool:
    at = -1
    for _ in range(texts.count(name)):
        at = texts.index(name, at + 1)
        before = texts[at - 1] if at else ""
        if before in (".", "->") and texts[at - 2] not in ("this", "self"):
            continue
        end = after_path(texts, at)
        after = texts[end] if end < len(texts) else ""
        if (
            after in ASSIGNMENTS
            or before in ("++", "--")
            or (texts[0] in "*(" and "=" in texts[at:])
        ):
            return True
        if before in _ONLY_READ_AFTER or after in _ONLY_READ_BEFORE:
            continue
        if after == "(":
            return True
        if before in ("=", "return") or (after == ">>" and before != ">>"):
            continue
        if before in ("(", "[", ",", "*", ">>") and _is_only_read_in_brackets(texts, at):
            continue
        return True
    return False


def possible_writers(flow: Flow, name: str) -> list[Step]:
    """The statements whose tokens allow a write to a name: the only ones worth parsing."""
    steps = flow.writers.get(name)
    if steps is None:
        steps = [step for step in flow.holding(name) if _may_write(step.code.texts, name)]
        flow.writers[name] = steps
    return steps


def is_assigned(flow: Flow, name: str) -> bool:
    """Whether a statement assigns to a name, or to a part of it, after its declaration."""
    if name not in flow.assigned:
        writes = (write for step in possible_writers(flow, name) for write in writes_to(step, name))
        flow.assigned[name] = any(write.kind == "assign" for write in writes)
    return flow.assigned[name]
