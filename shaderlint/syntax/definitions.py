"""What a file defines, and the unit: a file as its compiler would see it."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

from shaderlint.source.place import Place
from shaderlint.source.settings import Defines
from shaderlint.syntax.code import Block, Code
from shaderlint.syntax.ir import Declarator, Signature


class Definition:
    """A unit gives the same object each time it is asked for the same definition.

    Not an `ABC`, whose `isinstance` is several times slower.
    """

    name: str
    scope: tuple[str, ...]
    """The namespaces and classes around it, `A::` before a method's name included."""
    path: str

    @property
    @abstractmethod
    def place(self) -> Place:
        """Its name."""


class Function(Definition):
    """A function, a method, a lambda, a C# property's getter, or a script's top level.

    A constructor is named as its class, in every language, and its initialiser list stands at the
    start of its body as assignments to `this.member`. A lambda's name is empty. A named function
    inside another is a `Declare` of a `Lambda` there, and keeps its name.
    """

    is_property: bool = False
    captures: Sequence[str] = ()
    """A lambda's, each spelt as in C++: `=`, `name` or `&name`."""

    @property
    @abstractmethod
    def head(self) -> Code:
        """The code that the signature's nodes belong to."""

    @cached_property
    def signature(self) -> Signature | None:
        node = self.head.node
        return node if isinstance(node, Signature) else None

    @property
    @abstractmethod
    def body(self) -> Block | None:
        """None for a prototype."""

    @property
    def has_body(self) -> bool:
        return self.body is not None

    def copies(self, name: str) -> bool:
        """Whether a lambda has its own copy of a variable around it, from when it was made."""
        return name in self.captures or ("=" in self.captures and f"&{name}" not in self.captures)

    @property
    def body_texts(self) -> tuple[str, ...] | None:
        """Tokens that decide the body, where they cost less than it does."""
        return None

    @property
    def local_types(self) -> dict[str, Body | None]:
        """The records that its body defines, by name; an unnamed one by its variables' names."""
        return {}


UNNAMED = "__unnamed"


class Declared(NamedTuple):
    """One thing that a record stores, or a type that it is made from."""

    code: Code
    declarator: Declarator
    bits: Code | None = None
    """A bit-field's width."""
    body: Body | None = None
    """Its type, where that is defined on the spot."""

    @property
    def name(self) -> str:
        return "" if self.declarator.name == UNNAMED else self.declarator.name


class Body(NamedTuple):
    """All that decides a record's layout."""

    kind: str
    members: tuple[Declared, ...] = ()
    bases: tuple[Declared, ...] = ()
    """For an alias, its target; for an enum, its base type."""
    head: Declared | None = None
    """Carries the record's own attributes."""
    template: Code | None = None
    pack: int = 0
    is_plain: bool = True
    is_virtual: bool = False
    size: int = 0
    """The least, by C#'s `StructLayout`."""
    alignment: int = 0


def body_from(kind: str, fields: Sequence[Variable]) -> Body | None:
    found = [Declared(each.code, each.declarator) for each in fields if each.declarator]
    if not found or len(found) < len(fields):
        return None
    if kind == "alias":
        return Body(kind, bases=tuple(found))
    stored = (each for each in found if "static" not in each.declarator.qualifiers)
    return Body(kind, tuple(stored))


class Variable(Definition):
    """A global, a field, a constant, an enumerator, or a C# auto-property.

    An enumerator has the qualifiers `const` and `enumerator`, its enum as the last part of its
    scope, and always a value. A member of a `cbuffer` or of a GLSL block without an instance name
    is a global with the block's qualifiers and attributes added to its own.
    """

    block: str = ""
    """The name of the `cbuffer` or GLSL block that it lies in."""
    is_property: bool = False

    @property
    @abstractmethod
    def code(self) -> Code: ...

    @property
    @abstractmethod
    def declarator(self) -> Declarator | None:
        """None where the declaration did not parse."""

    @property
    def block_body(self) -> Body | None:
        """All the members of its `block`."""
        return None

    @property
    def block_place(self) -> Place | None:
        """The name of its `block`."""
        return None


class Record(Definition):
    """A class, struct or enum, a GLSL block's type, or an alias, whose one base is its target."""

    kind: str
    """`class`, `union`, `enum`, `alias`, or `block` for GLSL's."""
    is_struct: bool = False
    template: Code | None = None
    """A signature that has its template parameters."""
    specialised: Code | None = None
    """For `template <> struct Traits<float>`, a declaration of the type `Traits<float>`."""
    base_types: Sequence[Code] = ()
    """In C++, a declaration of each base's type."""

    def holds(self, member: Definition) -> bool:
        """Whether a member is its own, and not that of another specialisation."""
        return True

    @property
    @abstractmethod
    def bases(self) -> Sequence[str]:
        """Unqualified names, without template arguments."""

    @property
    @abstractmethod
    def fields(self) -> Sequence[Variable]:
        """In the order declared."""

    @property
    def body(self) -> Body | None:
        """None where any of it was not understood."""
        return body_from(self.kind, self.fields)


class Import(NamedTuple):
    """What a name in a script stands for: `member` of `module`, or the whole module."""

    module: str
    member: str | None
    place: Place


class Unit(ABC):
    """One root file with everything that it includes, under one set of defines."""

    path: str
    language: str
    files: Sequence[str]
    """The root first."""
    missing: Sequence[tuple[str, Place]] = ()
    """Includes that were not found."""
    problems: Sequence[str] = ()
    """Limits that were passed, and damage such as merge-conflict markers."""

    @abstractmethod
    def named(self, name: str) -> Sequence[Definition]:
        """The live definitions of an unqualified name, in any scope of any of the files."""

    def named_in(self, owner: str, name: str) -> Sequence[Definition]:
        """Those whose innermost scope is called `owner`."""
        return [each for each in self.named(name) if each.scope[-1:] == (owner,)]

    @abstractmethod
    def mentioning(self, word: str) -> Sequence[Function | Variable]:
        """The root file's outermost functions and variables that hold a token.

        A token in a nested function counts, and so does one that a macro brings in. Calls of
        unknown macros at file or class scope are the statements of `top_level`.
        """

    @property
    def top_level(self) -> Function | None:
        """The statements outside every function, as a function named `<top>`.

        A script's top-level variables are statements here, and `named` finds them too.
        """
        return None

    def imported(self, name: str) -> Import | None:
        return None


GAP_NAME = "host_value_"
"""Starts the name that stands for a value which the host puts into a shader's text."""


class Embedded(NamedTuple):
    """Shader text that is written in a host file."""

    text: str
    origins: tuple[tuple[int, Place], ...]
    """Rising offsets in the text, each with the place from which a piece runs on."""
    language: str
    gaps: str = ""
    """The most that may be missing: `code` in a function, `declarations`, or only `values`.

    `unseen` is for a text whose way to the compiler was not followed.
    """


class ShaderSource(NamedTuple):
    """What a shader compiler would be given."""

    path: str
    defines: Defines = ()
    embedded: Embedded | None = None
