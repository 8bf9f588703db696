"""A run of tokens with its brackets matched, from which pieces of `Code` are cut."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import cache

from shaderlint.source.place import Place
from shaderlint.syntax.code import Code, Tokens
from shaderlint.syntax.definitions import Function
from shaderlint.syntax.ir import Node
from shaderlint.syntax.text_tokens import PlainCode, match_brackets


class Stretch(Tokens):
    """Indices count from the stretch's first token. `texts` ends with some empty sentinels."""

    __slots__ = ("_offset", "_tokens", "language", "partners", "path", "scope", "texts")

    def __init__(
        self,
        tokens: Tokens,
        first: int,
        last: int,
        language: str,
        path: str = "",
        scope: tuple[str, ...] = (),
    ) -> None:
        self.texts: tuple[str, ...] = (*tokens.texts[first : last + 1], "", "", "")
        self.partners = match_brackets(self.texts)
        self.language = language
        self.path = path
        self.scope = scope
        self._tokens = tokens
        self._offset = first

    def place(self, first: int, last: int) -> Place:
        final = max(len(self.texts) - 4, 0)
        return self._tokens.place(min(first, final) + self._offset, min(last, final) + self._offset)

    def skip(self, index: int) -> int:
        """The token after this one, or after the bracket that this one opens."""
        partner = self.partners.get(index, index)
        return (partner if partner > index else index) + 1

    def find(self, wanted: str, index: int, end: int) -> int:
        """The first such token outside brackets, or `end`."""
        while index < end and self.texts[index] != wanted:
            index = self.skip(index)
        return min(index, end)


def make_code(
    tokens: Tokens,
    language: str,
    role: str,
    indices: Sequence[int],
    texts: tuple[str, ...],
    functions: Sequence[Function] = (),
) -> Code:
    return PlainCode(tokens, indices, _parser(language, role), functions, texts)


@cache
def _parser(language: str, role: str) -> Callable[[Code], Node]:
    def parse(code: Code) -> Node:
        # Many runs split bodies and parse nothing.
        from shaderlint.syntax.cfamily.dialects import parse_tokens

        return parse_tokens(language, role, tuple(code.texts))

    return parse
