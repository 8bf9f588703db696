"""What an expression gives, and the places that hold such things.

A scalar is a `Term` and a vector a list of them. A struct or a thread's own array is a dictionary,
whose key None stands for all the other parts. Values are never changed, only replaced.
"""

from __future__ import annotations

from collections.abc import Callable, Hashable
from functools import lru_cache
from typing import TYPE_CHECKING, Any, NamedTuple

from shaderlint.evaluator.frames import Part, Path
from shaderlint.evaluator.types import Type
from shaderlint.kernels.machine.lanes import VARIES, WHOLE, wrapped
from shaderlint.symbolic.arithmetic import Kind
from shaderlint.symbolic.terms import ZERO, Origin, Term, apply, const, named, opaque

if TYPE_CHECKING:
    from shaderlint.kernels.machine.memory import Region

Value = Any
"""A term, a list, a dictionary, or one of the tuples below."""


class Subscript(NamedTuple):
    term: Term
    length: int | None
    stride: int = 0
    """The bytes of one element."""


class Cell(NamedTuple):
    """A place in memory that threads share. As a value, a whole array or a resource."""

    region: Region
    type: Type
    size: int
    offset: Term = ZERO
    path: tuple[Subscript | str, ...] = ()
    """As the code reached it; empty behind a pointer."""
    is_whole: bool = False


class Slot(NamedTuple):
    """A thread's own variable, or a part of one."""

    key: Hashable
    type: Type
    path: Path = ()


class Uniform(NamedTuple):
    """What the host gives, before it is narrowed to a number."""

    read: Callable[[Path], Term]
    name: str
    type: Type
    path: Path = ()


class Pointer(NamedTuple):
    to: Cell | Slot


class Alias(NamedTuple):
    """What a reference holds."""

    place: Value


class Team(NamedTuple):
    """One of cooperative groups' handles."""

    name: str
    lanes: int | None = None


number = lru_cache(maxsize=4096, typed=True)(const)


def computed(op: str, *args: Term, kind: Kind | None = None, origin: Origin | None = None) -> Term:
    """A constant drops its tree, so that a loop's counter does not grow one."""
    term = apply(op, *args, kind=kind, origin=origin)
    if term.value is None or not term.args:
        return term
    return number(wrapped(term.value, term.kind), term.kind)


def as_kind(term: Term, kind: Kind) -> Term:
    return term if kind in ("unknown", term.kind) else computed("cast", term, kind=kind)


def as_scalar(term: Term, to: Type) -> Term:
    if term.ids & WHOLE:
        term = named("scalar", term)
        term.ids &= ~WHOLE
    term = as_kind(term, to.kind)
    if to.kind == "int" and to.bytes in (1, 2) and to.name.startswith(("u", "byte")):
        return computed("&", term, number((1 << 8 * to.bytes) - 1))
    return term


def function_of(name: str, args: list[Term], kind: Kind = "unknown", ids: int = WHOLE) -> Term:
    """Equal where its arguments are, and otherwise not known."""
    return opaque(name, args, kind, ids=ids)


def part_of(term: Term, part: Part) -> Term:
    if isinstance(part, Term):
        return function_of("[]", [term, part])
    return function_of(f".{part}", [term], term.kind) if term.ids & WHOLE else term


def moved(offset: Term, index: Term, size: int) -> Term:
    if index.kind in ("float", "double"):
        index = as_kind(index, "long")
    step = index if size == 1 else computed("*", index, number(size, "long"), kind="unknown")
    if offset.value == 0 or step.value == 0:
        return step if offset.value == 0 else offset
    return computed("+", offset, step, kind="unknown")


def may_vary(value: Value) -> bool:
    if isinstance(value, Term):
        return bool(value.ids & VARIES)
    parts = value.values() if isinstance(value, dict) else value
    is_plain = isinstance(value, (dict, list, Cell, Pointer))
    return is_plain and any(map(may_vary, parts))
