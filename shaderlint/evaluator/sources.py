"""Where the value in a variable came from: one step back along the flow of data."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from shaderlint.evaluator.flow import Step
from shaderlint.evaluator.frames import Expr, Frame, Path, Variable
from shaderlint.symbolic.terms import Term, unknown

if TYPE_CHECKING:
    from shaderlint.evaluator.types import Type


@dataclass(eq=False, slots=True)
class Assigned:
    """It is the part of an expression's value at a path."""

    value: Expr
    path: Path
    into: Callable[[], Type] | None = None
    """The type of the field or the element that it is stored in."""


@dataclass(eq=False, slots=True)
class Unset:
    """Declared with no value."""

    variable: Variable
    path: Path


@dataclass(eq=False, slots=True)
class Altered:
    """Something inside it was written, or an element that may or may not be it."""

    value: Expr
    path: Path
    """The part of the value that matters."""
    inside: Path
    """Where in it the write went; empty for an element that may be it."""
    previous: Later
    same: Callable[[], Term] | None = None
    """For an element, the condition that it is the one."""


RECEIVER, BELOW = -1, -2
NOTHING = unknown("nothing", "an element that is never written", "lost")
"""Stands in a choice for the way on which nothing was written."""


@dataclass(eq=False, slots=True)
class Passed:
    """A call was given it, or what holds it, and may have written it."""

    call: Expr
    position: int
    """The argument; `RECEIVER`; or `BELOW`, where the callee reaches the variable by itself."""
    path: Path
    inside: Path
    """Not empty where only a part of it was given."""
    explicit: bool
    """An argument marked as one to write, or a receiver in a call whose result is not used."""
    previous: Later
    variable: Variable | None = None
    """With `BELOW`."""


@dataclass(eq=False, slots=True)
class Branched:
    """It comes from the first arm whose test holds, or else from the last."""

    arms: Sequence[tuple[Callable[[], Term], Later]]


@dataclass(eq=False, slots=True)
class Several:
    """Any of several callers or writers supplied it. Equal keys mean the same choice."""

    key: object
    label: str
    sources: Sequence[Source]
    otherwise: Later
    """Where it comes from if none of them turns out to write it."""
    of: str | None = None
    """`enumerator`, where each is a value that the program's user may choose."""


@dataclass(eq=False, slots=True)
class Carried:
    """A loop may have written it, in an earlier round or before it ended."""

    loop: Step
    frame: Frame
    variable: Variable
    path: Path
    writes: Sequence[tuple[Step, Source]]
    """Each taken alone, with nothing before it."""
    entry: Later
    ended: bool


@dataclass(eq=False, slots=True)
class Initial:
    """It is as it was when the function was entered."""

    variable: Variable
    path: Path
    frame: Frame


@dataclass(eq=False, slots=True)
class Given:
    """It comes from outside the code, or from code that could not be followed."""

    term: Term


Source = Assigned | Unset | Altered | Passed | Branched | Several | Carried | Initial | Given
Later = Callable[[], Source | None]
"""Looks further back when asked. None means that nothing wrote the value."""


def nothing() -> None:
    return None
