"""Code put together from a file's tokens and a few added ones, and parsed when first asked."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import cache
from typing import Self

from shaderlint.syntax.code import Code
from shaderlint.syntax.definitions import Function
from shaderlint.syntax.ir import Node, Unparsed
from shaderlint.syntax.lalr import Parser
from shaderlint.syntax.rust.builders import FORMATS, Builders
from shaderlint.syntax.rust.lexer import is_label, is_name, is_string
from shaderlint.syntax.rust.literals import captured_names
from shaderlint.syntax.scanning import Bracketed
from shaderlint.syntax.text_tokens import PlainCode

STARTS = ("statement", "head", "field")

# Variables that would otherwise take the IR's names for `self` and `None`.
_RENAMED = {"self": "this", "this": "this_", "null": "null_"}


@cache
def _parser() -> Parser:
    return Parser("rust", STARTS, Builders)


def _kind(text: str) -> str:
    if text in _parser().literals:
        return text
    if text[:1].isdigit() or text in ("true", "false") or (len(text) > 2 and text[-1] == "'"):
        return "NUMBER"
    if is_name(text) or text[:1] == "<":
        return "NAME"
    if is_string(text):
        return "STRING"
    return "_LIFETIME" if is_label(text) else "OTHER"


class Draft:
    """An added name is spelt `<like this>`, so that no name in the source can meet it."""

    def __init__(self, tokens: Bracketed, own_type: str) -> None:
        self.functions: list[Function] = []
        self._tokens = tokens
        self._own_type = own_type
        self._texts: list[str] = []
        self._indices: list[int] = []
        self._kinds: dict[int, str] = {}

    def add(self, index: int, *texts: str, kind: str = "") -> Self:
        """Tokens that stand at the place of the file's token `index`."""
        if kind:
            self._kinds[len(self._texts)] = kind
        self._texts += texts
        self._indices += [index] * len(texts)
        return self

    def jump(self, index: int, word: str) -> Self:
        return self.add(index, word, kind="ADDED_JUMP" if word in ("throw", "goto") else word)

    def copy(self, start: int, end: int) -> Self:
        tokens = self._tokens
        texts = list(tokens.texts[start:end])
        for at, text in enumerate(texts, start):
            if text == "Self":
                texts[at - start] = self._own_type or text
            elif text in _RENAMED and "::" not in (tokens.at(at - 1), tokens.at(at + 1)):
                texts[at - start] = _RENAMED[text]
        self._texts += texts
        self._indices += range(start, start + len(texts))
        return self

    def function(self, function: Function, start: int, end: int, *, called: bool = False) -> Self:
        self.add(start, f"{{{len(self.functions)}", kind="INLINED" if called else "CLOSURE")
        self.functions.append(function)
        return self.add(end - 1, "}")

    def code(self, rule: str = "statement", finish: Callable[[Node], Node] | None = None) -> Code:
        texts, indices, known = self._texts, self._indices, self._kinds
        count = len(texts)
        if not FORMATS.isdisjoint(texts):
            # Past the end of what is parsed: the names that only a format string mentions.
            for at in range(3, count):
                if texts[at - 3] in FORMATS:
                    self.add(indices[at], *captured_names(texts[at]))

        def parse(_: Code) -> Node:
            kinds = [known.get(at) or _kind(texts[at]) for at in range(count)]
            node = _parser().parse(rule, kinds, texts)
            if isinstance(node, Unparsed) and "!" in kinds:
                kinds, positions = _without_macro_arguments(kinds)
                node = _parser().parse(rule, kinds, texts, positions)
            return finish(node) if finish else node

        return PlainCode(self._tokens, indices, parse, self.functions, texts)


def _without_macro_arguments(kinds: Sequence[str]) -> tuple[list[str], list[int]]:
    kept: list[str] = []
    positions: list[int] = []
    depth = 0
    for at, kind in enumerate(kinds):
        if depth:
            depth += kind in ("(", "[", "{", "_BLOCK", "CLOSURE", "INLINED")
            depth -= kind in (")", "]", "}")
            if depth:
                continue
            kept.append("SKIPPED")
            positions.append(at - 1)
        elif kind in ("(", "[", "{") and kept[-2:] == ["NAME", "!"]:
            depth = 1
        kept.append(kind)
        positions.append(at)
    return kept, positions
