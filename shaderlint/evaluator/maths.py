"""Values of the library functions that `languages.maths` lists."""

from __future__ import annotations

from functools import reduce
from typing import TYPE_CHECKING

from shaderlint.evaluator.frames import Expr, Local, Path
from shaderlint.evaluator.numbers import rounded, stored_as
from shaderlint.evaluator.writes import possible_writers, writes_to
from shaderlint.languages.maths import (
    ELEMENTWISE,
    NAMESPACES,
    OF_CONSTANTS,
    OF_PACKAGES,
    REDUCTIONS,
    TEST_COMES_LAST,
)
from shaderlint.symbolic.arithmetic import INTEGERS, OPERATORS
from shaderlint.symbolic.terms import ONE, ZERO, Origin, Term, apply, cast, const
from shaderlint.syntax import ir
from shaderlint.syntax.definitions import Record

if TYPE_CHECKING:
    from shaderlint.evaluator.values import Evaluator

_ROUNDINGS = frozenset({"ceil", "floor", "round", "trunc"})
_ONE_OPERAND = _ROUNDINGS | {"abs", "sqrt", "log2", "!"}


def round_up(total: Term, divisor: Term, origin: Origin | None) -> Term:
    """`ceil(total / divisor)` on integers."""
    total, divisor = (cast(t, "int") if t.kind == "unknown" else t for t in (total, divisor))
    padded = apply("-", apply("+", total, divisor, origin=origin), ONE, origin=origin)
    return apply("/", padded, divisor, origin=origin)


def _library_name(ev: Evaluator, name: Expr) -> str:
    """What a library calls the function or the module that is given another name here."""
    node, unit = name.node, name.frame.unit
    if isinstance(node, ir.Name) and name.frame.dialect.script:
        variable = ev.names.variable(name)
        if isinstance(variable, Local) and not variable.is_parameter:
            written = [
                w.value
                for s in possible_writers(variable.frame.flow, node.name)
                for w in writes_to(s, node.name)
                if w.kind in ("assign", "declare")
            ]
            return (
                written[0].name if len(written) == 1 and isinstance(written[0], ir.Member) else ""
            )
        if imported := unit.imported(node.name):
            return imported.member or imported.module
    if isinstance(node, ir.Name) and unit.language == "csharp":
        aliases = (each for each in unit.named(node.name) if isinstance(each, Record))
        return next((each.bases[0] for each in aliases if each.kind == "alias"), node.name)
    return getattr(node, "name", "")


def _operands(ev: Evaluator, call: Expr) -> list[Expr]:
    assert isinstance(call.node, ir.Call)
    operands, callee = list(call.node.arguments), call.node.callee
    if isinstance(callee, ir.Member):
        base = callee.base
        names = getattr(base, "name", ""), _library_name(ev, call.at(base))
        if NAMESPACES.isdisjoint(names) and not ev.scoped(call.at(callee)):
            operands.insert(0, base)
    return [call.at(operand) for operand in operands]


def maths_value(ev: Evaluator, call: Expr, path: Path) -> Term | None:
    assert isinstance(call.node, ir.Call)
    name = _library_name(ev, call.at(call.node.callee))
    if name in REDUCTIONS:
        return _reduction(ev, call, name)
    meaning = ELEMENTWISE.get(name)
    if meaning is None and name in OF_CONSTANTS and not ev.calls.candidates(call):
        values = [ev.component(operand, path).integer or 0 for operand in _operands(ev, call)]
        is_known = len(values) == 1 and values[0] > 0
        return const(OF_CONSTANTS[name](values[0]), origin=call.origin) if is_known else None
    if meaning is None:
        callee = call.node.callee
        scope = getattr(callee, "scope", ())[-1:] or [
            getattr(getattr(callee, "base", 0), "name", "")
        ]
        meaning = OF_PACKAGES.get(f"{scope[0]}.{name}")
        meaning = None if meaning and ev.calls.candidates(call) else meaning
    if meaning is None:
        return None
    given = _operands(ev, call)
    if meaning in ("min", "max") and len(given) == 1 and isinstance(given[0].node, ir.Construct):
        given = [call.at(each) for each in given[0].node.arguments]
    operands = [ev.component(operand, path) for operand in given]
    callee = call.node.callee
    if isinstance(callee, ir.Name) and len(callee.type_arguments) == 1 and not path:
        stated = ev.types.named(call.at(callee.type_arguments[0]))
        if stated.width == 1:
            operands = [stored_as(operand, stated, call.frame) for operand in operands]
    if meaning in ("round", "int round"):
        operands = [rounded(call, operand) for operand in operands]
    if meaning == "select" and call.frame.unit.language in TEST_COMES_LAST:
        operands.reverse()
    if meaning in _ROUNDINGS and len(operands) == 1 and operands[0].kind in INTEGERS:
        if call.frame.unit.language in ("cpp", "csharp"):
            # These have no rounding of integers, so `ceil(n) / 2` is a fraction.
            return apply(meaning, operands[0], kind="double", origin=call.origin)
    return elementwise(meaning, operands, call.origin) if operands else None


def elementwise(meaning: str, operands: list[Term], origin: Origin) -> Term | None:
    match meaning, operands:
        case ("min" | "max", [_, _, *_]):
            return reduce(lambda a, b: apply(meaning, a, b, origin=origin), operands)
        case ("clamp", [value, low, high]):
            return apply("min", apply("max", value, low, origin=origin), high, origin=origin)
        case ("mad", [a, b, c]):
            return apply("+", apply("*", a, b, origin=origin), c, origin=origin)
        case ("round up", [total, divisor]):
            return round_up(total, divisor, origin)
        case ("align", [total, divisor]):
            return apply("*", round_up(total, divisor, origin), divisor, origin=origin)
        case ("multiple", [total, divisor]):
            return apply("==", apply("%", total, divisor, origin=origin), ZERO, origin=origin)
        case ("same", [value]):
            return None if value.ids else value
        case (_, [value]) if meaning.startswith("int "):
            return cast(apply(meaning[4:], value, origin=origin), "int", origin)
    wanted = 3 if meaning == "select" else 1 if meaning in _ONE_OPERAND else 2
    if meaning in OPERATORS and len(operands) == wanted:
        return apply(meaning, *operands, origin=origin)
    return None


def _reduction(ev: Evaluator, call: Expr, name: str) -> Term | None:
    operands = _operands(ev, call)
    if len(operands) != (2 if name == "dot" else 1):
        return None
    width = min(ev.types.of(operand).width for operand in operands)
    if not width:
        return None
    origin = call.origin
    columns = [[ev.component(operand, (axis,)) for operand in operands] for axis in "xyzw"[:width]]
    if name != "dot":
        joint = "||" if name == "any" else "&&"
        return reduce(lambda a, b: apply(joint, a, b, origin=origin), (c[0] for c in columns))
    if call.frame.unit.language == "glsl":
        # GLSL has no integer `dot`: its operands are converted.
        columns = [
            [t if t.kind == "double" else cast(t, "float", origin) for t in c] for c in columns
        ]
    products = (apply("*", *column, origin=origin) for column in columns)
    return reduce(lambda a, b: apply("+", a, b, origin=origin), products)
