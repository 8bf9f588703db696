"""The values of operators, with each language's conversions."""

from __future__ import annotations

from functools import partial, reduce
from typing import TYPE_CHECKING

from shaderlint.evaluator import sources as src
from shaderlint.evaluator.aggregates import LENGTHS
from shaderlint.evaluator.frames import (
    Expr,
    Path,
)
from shaderlint.evaluator.maths import round_up
from shaderlint.evaluator.numbers import NULL, UNDEFINED, or_default, special_binary
from shaderlint.evaluator.reaching import is_text
from shaderlint.evaluator.types import STRING
from shaderlint.languages.maths import ELEMENTWISE
from shaderlint.symbolic.arithmetic import (
    COMPARISONS,
    INTEGERS,
    OPERATORS,
    Kind,
    common_kind,
)
from shaderlint.symbolic.rewrite import bare
from shaderlint.symbolic.terms import (
    UNTRACED,
    ZERO,
    Term,
    apply,
    cast,
    const,
    negate,
)
from shaderlint.syntax import ir

if TYPE_CHECKING:
    from shaderlint.evaluator.values import Evaluator

_SPELT_OTHERWISE = {"**": "pow", ">>>": ">>", "===": "==", "!==": "!="}
_METHODS = {
    "python": {"+": "__add__", "*": "__mul__", "/": "__truediv__", "//": "__floordiv__"},
    "rust": {"+": "add", "-": "sub", "*": "mul", "/": "div"},
}
_OF_STRINGS = frozenset({"+", "%", "/", "<<"})


def binary(ev: Evaluator, expr: Expr, node: ir.Binary, path: Path) -> Term:
    operator = _SPELT_OTHERWISE.get(node.operator, node.operator)
    left, right, origin = expr.at(node.left), expr.at(node.right), expr.origin
    if operator == ",":
        return ev.component(right, path).at(origin)
    if operator == "||" and isinstance(node.left, ir.Member) and left.frame.dialect.script:
        operator = "??" if ev.is_absent(left) else operator
    if operator in ("&&", "||") and not path:
        if expr.frame.dialect.script and not _are_tests(ev, left, right):
            first, second = ev.value(left), ev.value(right)
            pair = (first, second) if operator == "||" else (second, first)
            return apply("select", ev.truth(left), *pair, origin=origin)
        return apply(operator, ev.truth(left), ev.truth(right), origin=origin)
    if operator == "??":
        term = ev.value(right if ev.is_absent(left) else left, path)
        for empty in (NULL, UNDEFINED):
            if or_default(term, ZERO, empty) is not term:
                term = or_default(term, ev.value(right, path), empty)
        return term
    if operator in ("==", "!=") and expr.frame.unit.language == "glsl":
        if (width := ev.types.of(left).width) > 1:
            return _vectors_compared(ev, left, right, operator, width)
    may_join = ev.has_strings and operator in _OF_STRINGS
    if operator not in OPERATORS or (may_join and ev.types.of(expr) is STRING):
        return ev.unfollowed(expr, path)
    if operator == "|" and path and expr.frame.unit.language == "python":
        return ev.value(left if ev.is_absent(right, path) else right, path)  # of dictionaries
    if path and ev.follows_pointers and (own := _of_whole(ev, expr, node, path)):
        return own
    a, b = ev.component(left, path), ev.component(right, path)
    if operator in ("==", "!=") and is_text(bare(a)) and is_text(bare(b)):
        return const((bare(a) == bare(b)) == (operator == "=="), "bool", origin)
    if special := special_binary(expr, node.operator, a, b):
        return special
    kind: Kind | None = None
    if operator == "/" and (
        expr.frame.dialect.float_division or _is_cast_for_ceil(ev, left, right)
    ):
        kind = "double"
    elif operator in ("<<", ">>", "&", "|", "^", "//") and not {a.kind, b.kind} <= INTEGERS:
        kind = "long"
    elif a.kind == b.kind == "bool" and operator in "&|":
        operator *= 2
    elif operator in COMPARISONS and {a.kind, b.kind} == {"int", "uint"}:
        a, b = (t if t.value is not None and t.value >= 0 else cast(t, "uint") for t in (a, b))
    return apply(operator, a, b, kind=kind, origin=origin)


def _of_whole(ev: Evaluator, expr: Expr, node: ir.Binary, path: Path) -> Term | None:
    """For a pointer, a list or the project's own operator. Any other works on each part."""
    left, span = expr.at(node.left), (node.first, node.last)
    of = ev.types.of(left)
    is_list = expr.frame.dialect.script and ir.Construct in map(type, node.children())
    is_list &= path[0] not in LENGTHS
    if is_list or of.pointer or (of.is_array and expr.frame.unit.language == "cpp"):
        return ev.unfollowed(expr, path)
    if not (record := of.record):
        return None
    texts = expr.step.code.texts
    if node.operator * 2 in (texts[node.first], texts[node.last]):  # `++` or `--`
        return ev.unfollowed(expr, path)
    is_compound = node.operator + "=" in texts[node.left.last + 1 :][:1]
    name = _METHODS.get(record.unit.language, {}).get(node.operator, "operator" + node.operator)
    method = ir.Member(*span, node.left, name + "=" * is_compound)
    call = expr.at(ir.Call(*span, method, (node.right,)))
    if is_compound and ev.calls.enter(call):
        before = partial(src.Assigned, left, path)
        return ev.variables.value(src.Passed(call, src.RECEIVER, path, (), True, before))
    function = expr.at(ir.Call(*span, ir.Name(*span, name), (node.left, node.right)))
    static = ev.calls.with_body(ev.calls.best(function, ev.lookup.members(record, name)))
    call = expr.at(ir.Call(*span, ir.Member(*span, node.left, name), (node.right,)))
    is_static = static and not expr.frame.dialect.explicit_this
    frame = static and ev.calls.enter_as(function, static) if is_static else None
    frame = frame or ev.calls.enter(call) or ev.calls.enter(function)
    term = ev.result(frame, path) if frame else None
    return term if term and not term.ids & UNTRACED else None


def _vectors_compared(ev: Evaluator, left: Expr, right: Expr, operator: str, width: int) -> Term:
    """GLSL gives one truth value for the whole vectors."""
    pairs = ([ev.component(side, (axis,)) for side in (left, right)] for axis in "xyzw"[:width])
    tests = (apply(operator, *pair, origin=left.origin) for pair in pairs)
    return reduce(partial(apply, "&&" if operator == "==" else "||", origin=left.origin), tests)


def _is_cast_for_ceil(ev: Evaluator, *operands: Expr) -> bool:
    """In `ceil((Real)n / 64)`, a type that is not in the tree can only be a fraction."""
    for operand in operands:
        if type(operand.node) is ir.Cast and not ev.types.of(operand).width:
            before = operand.step.code.texts[max(operand.node.first - 4, 0) : operand.node.first]
            return "ceil" in map(ELEMENTWISE.get, before)
    return False


def _are_tests(ev: Evaluator, left: Expr, right: Expr) -> bool:
    """Whether a script's `a || b` is a truth value, and not one of its operands."""
    first = ev.value(left)
    return ev.value(right).kind == "bool" and (first.kind == "bool" or first.value is None)


def unary(ev: Evaluator, expr: Expr, node: ir.Unary, path: Path) -> Term:
    operand = expr.at(node.operand)
    if node.operator == "!" and not path:
        if expr.frame.unit.language == "rust" and ev.types.of(operand).kind in INTEGERS - {"bool"}:
            return apply("~", ev.value(operand), origin=expr.origin)
        return negate(ev.truth(operand))
    term = ev.value(operand, path)
    if node.operator == "-" and (quotient := bare(term)).op == "//":
        total, by = quotient.args
        if (total.op == "neg") != (by.op == "neg"):  # `-(-n // d)` and `-(n // -d)` round up.
            total, by = (each.args[0] if each.op == "neg" else each for each in (total, by))
            return round_up(total, by, expr.origin)
    operator = {"-": "neg", "~": "~", "!": "!"}.get(node.operator)
    return apply(operator, term, origin=expr.origin) if operator else term


def converted_by_cast(ev: Evaluator, expr: Expr, node: ir.Cast, path: Path) -> Term:
    term = ev.converted(expr.at(node.operand), path, ev.types.of(expr))
    return term.at(expr.origin) if term.op == "cast" else term


def conditional(ev: Evaluator, expr: Expr, node: ir.Conditional, path: Path) -> Term:
    test = expr.at(node.condition)
    is_vector = expr.frame.dialect.shader and ev.types.of(test).width > 1
    holds = ev.value(test, path) if is_vector else ev.truth(test)
    if holds.value is not None:
        taken, other = (node.then, node.otherwise)[:: 1 if holds.value else -1]
        term = ev.component(expr.at(taken), path)
        if path or expr.frame.dialect.script or term.kind in ("unknown", "bool"):
            return term
        # The arm that is not taken still has a say in the type.
        kind = ev.types.of(expr.at(other)).kind
        kind = ev.value(expr.at(other)).kind if kind == "unknown" else kind
        return cast(term, common_kind(term.kind, kind))
    then, otherwise = (ev.component(expr.at(arm), path) for arm in (node.then, node.otherwise))
    return apply("select", holds, then, otherwise, origin=expr.origin)


def assignment(ev: Evaluator, expr: Expr, node: ir.Assign, path: Path) -> Term:
    if not node.operator:
        return ev.component(expr.at(node.value), path)
    if node.postfix:
        return ev.value(expr.at(node.target), path)
    updated = ir.Binary(node.first, node.last, node.operator, node.target, node.value)
    return binary(ev, expr, updated, path)
