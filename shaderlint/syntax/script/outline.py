"""Gathers what a script defines into its unit."""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Callable, Mapping, Sequence
from operator import itemgetter

from shaderlint.source.place import Place
from shaderlint.syntax.code import Block
from shaderlint.syntax.definitions import Definition, Function, Import, Variable
from shaderlint.syntax.ir import Signature
from shaderlint.syntax.plain import PlainFunction, PlainUnit
from shaderlint.syntax.text_tokens import PlainCode, TextTokens


class ScriptUnit(PlainUnit):
    wildcard_imports: Sequence[Import] = ()
    """The modules of `from m import *` and `export * from "m"`."""

    def export_as(self, local_names: Mapping[str, str]) -> None:
        """Lets `named` find module-level definitions by the names that they are exported under."""
        found = {
            name: [definition for definition in self.named(local) if not definition.scope]
            for name, local in local_names.items()
            if name != local
        }
        for name, definitions in found.items():
            if definitions:
                self._by_name.setdefault(name, []).extend(definitions)
        self.declared_names = frozenset(self._by_name)


class Outline:
    def __init__(self, tokens: TextTokens, language: str) -> None:
        self.tokens = tokens
        self.language = language
        self.definitions: list[Definition] = []
        self.imports: dict[str, Import] = {}
        self.wildcard_imports: list[Import] = []
        self.problems: list[str] = []
        self._owned: list[tuple[int, int, Function | Variable]] = []
        self._excluded: list[tuple[int, int]] = []

    def define(self, definition: Function | Variable, first: int, last: int) -> None:
        """Adds a definition whose tokens are its own, not the top level's."""
        self.definitions.append(definition)
        self._owned.append((first, last, definition))

    def exclude(self, first: int, last: int) -> None:
        """Marks tokens that are in no statement: an import, a type, a class. None may overlap."""
        self._excluded.append((first, last))

    def unit(self, statements: Block) -> ScriptUnit:
        tokens, path = self.tokens, self.tokens.path
        head = PlainCode(tokens, (), lambda _: Signature(0, 0, ()))
        top = PlainFunction(
            "<top>", (), path, lambda: Place(path, 0, 0), lambda: head, lambda: statements
        )
        start = itemgetter(0)
        owned, excluded = sorted(self._owned, key=start), sorted(self._excluded)

        def mentioning(word: str) -> Sequence[Function | Variable]:
            found: dict[Function | Variable, None] = {}
            for position in tokens.positions(word):
                owner = bisect_right(owned, position, key=start) - 1
                gap = bisect_right(excluded, position, key=start) - 1
                if owner >= 0 and position <= owned[owner][1]:
                    found[owned[owner][2]] = None
                elif gap < 0 or position > excluded[gap][1]:
                    found[top] = None
            return tuple(found)

        unit = ScriptUnit(
            path,
            self.language,
            self.definitions,
            mentioning,
            lambda: self.imports,
            top,
            self.problems,
        )
        unit.wildcard_imports = self.wildcard_imports
        return unit


def place_of_token(tokens: TextTokens, index: int) -> Callable[[], Place]:
    return lambda: tokens.place(index, index)
