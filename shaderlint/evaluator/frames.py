"""Where the evaluator stands: a call of a function, a statement in it, an expression there."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import NamedTuple

from shaderlint.evaluator.flow import Flow, Step
from shaderlint.languages.dialects import Dialect
from shaderlint.names.lookup import Found
from shaderlint.source.place import Place
from shaderlint.symbolic.terms import Origin, Term
from shaderlint.syntax import ir
from shaderlint.syntax.definitions import Function, Unit

Part = str | int | Term
Path = tuple[Part, ...]
"""The fields, components and indices that lead from a value to one scalar in it."""

_make = tuple.__new__
"""Twice as quick as calling a named tuple's class, which the evaluator does most of all."""

WHOLE = "*"
"""Ends a path that asks for no one scalar, only for what the whole value depends on."""
OBJECT = "@"
"""Ends a path that asks for no number, but for what made the value: a literal, a call."""
AS_WRITTEN = "="
"""Before `OBJECT`: the expression that was stored, even if that only names a variable."""


@dataclass(eq=False, slots=True)
class Frame:
    number: int
    unit: Unit
    dialect: Dialect
    scope: tuple[str, ...]
    flow: Flow
    function: Function | None = None
    name: str = ""
    call: Expr | None = None
    """The call that made it; None where the callers are not known."""
    arguments: dict[str, Expr] = field(default_factory=dict)
    templates: dict[str, Expr] = field(default_factory=dict)
    receiver: Expr | None = None
    closure: Point | None = None
    """Where a nested function was made."""
    instance: Instance | None = None
    """The class template that it lies in, with the arguments that it has here."""
    depth: int = 0
    origin: Origin | None = None

    @property
    def parameters(self) -> tuple[ir.Declarator, ...]:
        return self.flow.parameters

    def declaring(self, type_name: str) -> Frame | None:
        """This function, or one around it, if its body declares a type."""
        if self.function and type_name in self.function.local_types:
            return self
        return self.closure.frame.declaring(type_name) if self.closure else None

    def in_head(self, node: ir.Node) -> Expr:
        return _make(Expr, (node, self.flow.head, self))


class Instance(NamedTuple):
    record: Found
    frame: Frame
    """Inside the class, with its template's arguments."""


class Point(NamedTuple):
    step: Step
    frame: Frame

    @property
    def expr(self) -> Expr:
        return _make(Expr, (self[0].code.node, *self))


class Expr(NamedTuple):
    node: ir.Node
    step: Step
    frame: Frame

    def at(self, node: ir.Node) -> Expr:
        """Another node of the same statement."""
        return _make(Expr, (node, self[1], self[2]))

    @property
    def point(self) -> Point:
        return _make(Point, self[1:])

    @property
    def origin(self) -> Origin:
        node, step, frame = self
        return _make(Origin, (step.code, node, frame.name, frame.origin))

    @property
    def place(self) -> Place:
        return self.step.code.place_of(self.node)

    @property
    def text(self) -> str:
        """Its tokens, as a label for messages."""
        text = ""
        for token in self.step.code.texts[self.node.first : self.node.last + 1]:
            spaced = text[-1:] == "," or (text[-1:].isalnum() and token[:1].isalnum())
            text += " " + token if spaced else token
        return text if len(text) <= 60 else text[:59] + "…"


class Local(NamedTuple):
    """A local variable, or a parameter, which is declared at its function's head."""

    name: str
    frame: Frame
    step: Step
    declarator: ir.Declarator | None

    @property
    def is_parameter(self) -> bool:
        return self.step is self.frame.flow.head


@dataclass(frozen=True, slots=True)
class Stored:
    """A global or a field. One with no definition is known by its name and class alone."""

    name: str
    identity: object
    found: Found | None = field(default=None, compare=False)
    owner: Found | None = field(default=None, compare=False)
    """The class whose instances each have one."""
    within: Frame | None = field(default=None, compare=False)
    """For a template's constant, where its initialiser is valued."""

    @classmethod
    def of(cls, found: Found) -> Stored:
        return cls(found.definition.name, found.identity, found)


Variable = Local | Stored


class Field(str):
    """A part of a path that is known to be a field of one of the project's classes."""

    variable: Stored

    def __new__(cls, variable: Stored) -> Field:
        part = super().__new__(cls, variable.name)
        part.variable = variable
        return part


class Made(NamedTuple):
    """The expression that made a value, and the part of that value which was asked for."""

    expr: Expr
    path: Path = ()


def wants_object(path: Path) -> bool:
    return bool(path) and path[-1] is OBJECT


def callee_name(call: ir.Call | ir.Launch) -> str:
    callee = call.callee
    return callee.name if isinstance(callee, (ir.Name, ir.Member)) else ""


def label_of(name: str, path: Path) -> str:
    parts = (
        f".{p}" if isinstance(p, str) else f"[{p}]" if isinstance(p, int) else "[…]"
        for p in path
        if p is not OBJECT
    )
    return name + "".join(parts)
