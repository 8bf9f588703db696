"""Read a group count as "some extent, divided by something", however it is spelt."""

from __future__ import annotations

from typing import NamedTuple

from shaderlint.symbolic.rewrite import bare, uncast
from shaderlint.symbolic.sampling import Sample, Sampler, evaluate, spread
from shaderlint.symbolic.terms import ONE, Term, apply

_ROUNDINGS = frozenset({"named", "cast", "ceil", "floor", "trunc", "round"})
_LEAVES = frozenset({"unknown", "opaque", "id"})
_DEEPEST = 4
_MOST_GROUPS = 65535
"""The usual limit on an axis, at which hosts wrap a count."""
_STAND_IN = 32
"""The value that an unknown divisor is tried with."""


class Reading(NamedTuple):
    """The count is about `extent / divisor`. `(w / 2 + 7) / 8` is `w / 2` by 8, and `w` by 16."""

    extent: Term
    divisor: Term
    step: Term
    """The division or multiplication that this reading adds to the one before it."""
    divides: bool
    padding: float = 0
    """What is added to the extent before that step, for a divisor that is constant."""


def leaves(*terms: Term) -> dict[Term, None]:
    """The values that some terms are computed from, as an ordered set."""
    found: dict[Term, None] = {}
    seen: set[int] = set()
    pending = list(reversed(terms))
    while pending:
        term = pending.pop()
        if term.value is None and term.digest not in seen:
            seen.add(term.digest)
            if term.op in _LEAVES:
                found[term] = None
            else:
                pending.extend(reversed(term.args))
    return found


def readings(count: Term) -> list[Reading]:
    """From the outside in."""
    found: list[Reading] = []
    term, total = count, None
    while len(found) < _DEEPEST and (step := _outermost_step(term)):
        operand, factor, divides = _split(step)
        total = factor if total is None else apply("*", total, factor, kind="double")
        term, padding = _unpadded(operand, factor) if divides else (operand, 0)
        found.append(Reading(term, total, step, divides, padding))
    return found


def rounds_up(count: Term, reading: Reading) -> bool:
    """Whether the count is exactly the extent over the divisor, rounded up."""
    extent = bare(reading.extent)
    env: dict[Term, Sample] = dict.fromkeys(leaves(reading.divisor), _STAND_IN)
    by = evaluate(reading.divisor, env)
    if not isinstance(by, (int, float)) or by <= 1 or by != int(by):
        return False
    by = int(by)
    sizes = [1, by - 1, by, by + 1, 5 * by - 1, 5 * by, 5 * by + 1, 70001 * by]
    counts = spread(Sampler({**env, extent: sizes})(count), len(sizes))
    return all(
        groups is not None and int(groups) == -(-size // by)
        for size, groups in zip(sizes, counts, strict=True)
    )


def _outermost_step(term: Term) -> Term | None:
    while term.op in _ROUNDINGS:
        term = term.args[0]
    op, args = term.op, term.args
    if op in ("/", "//", ">>"):
        return term
    if op == "%" and (args[1].value or 0) >= _MOST_GROUPS:
        return _outermost_step(args[0])
    if op == "*":
        return term if _scale(term) else None
    if op == "<<":
        return term if args[1].value is not None and args[0].value is None else None
    if op in ("+", "min", "max", "select"):
        # What stands beside the division rounds or clamps it; callers check that by evaluating.
        arms = args[1:] if op == "select" else args
        steps = [step for arm in arms if (step := _outermost_step(arm))]
        varying = [step for step in steps if step.value is None]
        if op == "+" and any(uncast(arm).op == "unknown" for arm in arms):
            steps = []  # In `n + 63 / 64`, nothing divides n.
        return next(iter(varying or steps), None)
    return None


def _scale(product: Term) -> tuple[Term, Term] | None:
    """A product as (what is scaled, the constant that scales it)."""
    left, right = product.args
    if left.value is not None and (right.value is None or abs(left.value) < 1):
        left, right = right, left
    return (left, right) if right.value is not None and right.value > 0 else None


def _split(step: Term) -> tuple[Term, Term, bool]:
    """What a step works on, what it divides that by, and whether it is written to shrink it."""
    left, right = step.args
    if step.op in ("/", "//"):
        return left, right, True
    if step.op == ">>":
        return left, apply("<<", ONE, right, kind="long", origin=right.origin), True
    if step.op == "<<":
        right = apply("<<", ONE, right, kind="long")
    else:
        left, right = _scale(step) or (left, right)
    return left, apply("/", ONE, right, kind="double", origin=right.origin), (right.value or 1) < 1


def _unpadded(numerator: Term, divisor: Term) -> tuple[Term, float]:
    """Takes off what was added for rounding, but not the `- 2` of `(w - 2 + 7) / 8`."""
    own = leaves(divisor)
    sample = Sampler(dict.fromkeys(own, _STAND_IN))
    by = sample(divisor)
    best: tuple[Term, float] = numerator, 0
    if not isinstance(by, (int, float)):
        return best
    term, padding, behind_name = numerator, 0.0, False
    while padding != by - 1:
        while term.op in ("named", "cast"):
            behind_name |= term.op == "named"
            term = term.args[0]
        if term.op not in ("+", "-"):
            break
        left, right = term.args
        first, second = sample(left), sample(right)
        swap = term.op == "+" and first in (by, by - 1) and second not in (by, by - 1)
        if swap or (second is None and term.op == "+"):
            left, second = right, first
        if not isinstance(second, (int, float)):
            break
        padding += second if term.op == "+" else -second
        term = left
        if padding >= by - 1 or (not behind_name and (padding > 0 or padding == -1)):
            best = term, padding
    return best
