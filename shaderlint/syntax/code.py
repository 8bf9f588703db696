"""Statements: split by their brackets at once, parsed only when someone asks."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from shaderlint.source.place import Place
from shaderlint.syntax.ir import Node

if TYPE_CHECKING:
    from shaderlint.syntax.definitions import Function


class Tokens(ABC):
    """A run of tokens after macro expansion. A token is its text; its place is found on request."""

    __slots__ = ()

    texts: Sequence[str]

    @abstractmethod
    def place(self, first: int, last: int) -> Place:
        """From the start of one token to the end of another; for a macro's tokens, its use."""


class Code(Tokens):
    """One simple statement, condition, declaration or function head.

    `texts` leaves out the inside of nested functions, which are in `functions`. In every language
    it holds each identifier, operator and string literal of the code, so that the evaluator can
    tell from the tokens alone that a statement is of no interest.
    """

    __slots__ = ()

    functions: Sequence[Function]

    @property
    @abstractmethod
    def node(self) -> Node:
        """The parsed form, or `Unparsed`. Never raises."""

    def place_of(self, node: Node) -> Place:
        return self.place(node.first, node.last)


@dataclass(slots=True, eq=False)
class Block:
    """A scope. `try`, `using`, `with` and `lock` are blocks; a handler is an `If` with no test."""

    statements: Sequence[Statement]
    is_tried: bool = False
    """Control may go from anywhere in it to the handlers that follow it."""


@dataclass(slots=True, eq=False)
class If:
    condition: Code | None
    """None where the language gives no expression for it."""
    then: Block
    otherwise: Block | None = None


@dataclass(slots=True, eq=False)
class Loop:
    """`for`, `while`, `do` and `loop`.

    A loop over a collection has `each`: a `Declare` whose declarator's value is the collection.
    A range (`range(a, b, step)`, `a..b`) is there a `Call` of `range`.
    """

    body: Block
    start: Code | None = None
    condition: Code | None = None
    step: Code | None = None
    each: Code | None = None
    tests_first: bool = True


@dataclass(slots=True, eq=False)
class Case:
    labels: Sequence[Code]
    """Empty for the default. A pattern that is no expression has one of unknown value."""
    body: Block


@dataclass(slots=True, eq=False)
class Switch:
    subject: Code
    cases: Sequence[Case]
    falls_through: bool = True


Statement = Code | Block | If | Loop | Switch
