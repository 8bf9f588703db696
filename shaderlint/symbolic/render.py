"""Terms as short text, in the words of the code that they came from."""

from __future__ import annotations

from shaderlint.symbolic.arithmetic import INTEGERS, Value
from shaderlint.symbolic.division import readings, rounds_up
from shaderlint.symbolic.rewrite import uncast
from shaderlint.symbolic.terms import AXES, COUNT, GROUP, LOCAL, SIZE, Term

_LEVELS = ("||", "&&", "|", "^", "&", "== !=", "< <= > >=", "<< >>", "+ -", "* / // %")
_PRECEDENCE = {op: level for level, ops in enumerate(_LEVELS, 1) for op in ops.split()}
_ATOM = len(_LEVELS) + 1
_PREFIXES = {"neg": "-", "!": "!", "~": "~"}
_IDS = {
    bit: f"{name}.{axis}"
    for name, bits in (("local", LOCAL), ("group", GROUP), ("size", SIZE), ("count", COUNT))
    for axis, bit in zip(AXES, bits, strict=True)
}
_AROUND_LOST = ("involved", "carried")
"""The evaluator's own names for a variable that it gave up on."""
_DEEPEST = 6
_LONGEST = 80
_LONGEST_INSIDES = 32


def render(term: Term) -> str:
    """A count shows its arithmetic, even where a variable holds it; its extent shows its name."""
    if term.value is not None:
        return number(term.value)
    inner = uncast(term)
    divided = any(reading.divides for reading in readings(inner))
    text = _text(inner if divided or inner.op == "select" else term, 0)[0]
    # Each thing that a variable may hold, at length, says less than the variable's name.
    longest = _LONGEST_INSIDES if not divided and _is_choice(inner) else _LONGEST
    return text if len(text) <= longest else name_of(term)


def name_of(term: Term) -> str:
    """Like `render`, but a variable is always its name."""
    return _shortened(_text(term, 0)[0])


def number(value: Value) -> str:
    return str(int(value)) if value == int(value) else f"{value:.6g}"


def _is_choice(term: Term) -> bool:
    """Among the callers or the writers of a value."""
    test = term.args[0] if term.op == "select" else None
    return test is not None and any(part.role == "choice" for part in (test, *test.args))


def _shortened(text: str) -> str:
    return text if len(text) <= _LONGEST else text[: _LONGEST - 1] + "…"


def _text(term: Term, depth: int) -> tuple[str, int]:
    """The text, and the precedence of its outermost operator."""
    op, args = term.op, term.args
    if term.value is not None:
        return number(term.value), _ATOM
    if op == "id":
        return _IDS[term.data], _ATOM
    if op == "unknown":
        # What was lost is labelled "`name`, and why".
        label: str = term.data.label
        return label.split("`")[1] if label.startswith("`") else label, _ATOM
    if op == "named":
        return _variable(term, depth)
    if op == "cast":
        return _text(args[0], depth)
    if op == "opaque" and term.data in _AROUND_LOST:
        if lost := next((arg for arg in args if arg.role == "lost"), None):
            return _text(lost, depth)
    if depth > _DEEPEST:
        return "…", _ATOM
    if rounded := _round_up(term, depth):
        return rounded, _ATOM
    if op == "select":
        yes, no = (_operand(arm, 1, depth) for arm in args[1:])
        if _is_choice(term):
            return f"{yes} or {_text(args[2], depth + 1)[0]}", 0
        return f"{_operand(args[0], 1, depth)} ? {yes} : {no}", 0
    if op in _PREFIXES:
        return _PREFIXES[op] + _operand(args[0], _ATOM, depth), _ATOM
    if op in _PRECEDENCE:
        if op in ("*", "/") and args[1].value == 1:
            return _text(args[0], depth)
        level = _PRECEDENCE[op]
        left, right = _operand(args[0], level, depth), _operand(args[1], level + 1, depth)
        return f"{left} {op} {right}", level
    if op in ("ceil", "floor") and uncast(args[0]).kind in INTEGERS:
        # Showing a rounding that does nothing would pass a truncated count off as rounded up.
        return _text(args[0], depth)
    listed = ", ".join(_text(arg, depth + 1)[0] for arg in args)
    return f"{term.data if op == 'opaque' else op}({listed})", _ATOM


def _operand(term: Term, at_least: int, depth: int) -> str:
    text, level = _text(term, depth + 1)
    return text if level >= at_least else f"({text})"


def _variable(term: Term, depth: int) -> tuple[str, int]:
    """The first name that the value had. A helper's name for it says less than its insides do."""
    first = term
    while term.op in ("named", "cast"):
        first = term if term.op == "named" else first
        term = term.args[0]
    if term.op == "unknown" and term.role != "lost":
        return term.data.label, _ATOM
    if first.origin is not None and first.origin.caller is not None and not _is_lost(term):
        insides = _text(term, depth + 1)
        if len(insides[0]) <= _LONGEST_INSIDES:
            return insides
    return first.data, _ATOM


def _is_lost(term: Term) -> bool:
    return term.op == "unknown" or (term.op == "opaque" and term.data in _AROUND_LOST)


def _round_up(term: Term, depth: int) -> str:
    for reading in readings(term)[:1]:
        if reading.divides and reading.extent.value is None and rounds_up(term, reading):
            level = _PRECEDENCE["/"]
            extent = _operand(reading.extent, level, depth)
            return f"ceil({extent} / {_operand(reading.divisor, level + 1, depth)})"
    return ""
