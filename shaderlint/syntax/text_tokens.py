"""The tokens of a text that no preprocessor has been through, and code made of some of them."""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Callable, Sequence
from functools import cached_property

from shaderlint.source.place import Place
from shaderlint.syntax.code import Code, Tokens
from shaderlint.syntax.definitions import (
    Embedded,
    Function,
)
from shaderlint.syntax.ir import Node
from shaderlint.syntax.positions import positions_of

Spans = Sequence[tuple[int, int]]

_OPENER_OF = {")": "(", "]": "[", "}": "{"}
_BRACKETS = frozenset("()[]{}")


def match_brackets(texts: Sequence[str]) -> dict[int, int]:
    """Each bracket's partner, both ways. A bracket with no partner is left out.

    A closer gives up on the brackets opened since its opener, but only `}` reaches past a `{`,
    so a stray parenthesis damages one block at most.
    """
    partners: dict[int, int] = {}
    opened: list[int] = []
    open_braces = 0
    for index in [index for index, text in enumerate(texts) if text in _BRACKETS]:
        text = texts[index]
        if text not in _OPENER_OF:
            opened.append(index)
            open_braces += text == "{"
            continue
        if text == "}" and open_braces:
            open_braces -= 1
            while texts[opened[-1]] != "{":
                opened.pop()
        elif not opened or texts[opened[-1]] != _OPENER_OF[text]:
            continue
        opener = opened.pop()
        partners[opener] = index
        partners[index] = opener
    return partners


def place_in(path: str, embedded: Embedded | None, start: int, end: int) -> Place:
    """A stretch of a text as a stretch of its file, which for embedded text is the host's."""
    if embedded is None or not embedded.origins:
        return Place(path, start, end)
    path, host_start = _origin(embedded, start)
    last_path, host_last = _origin(embedded, max(start, end - 1))
    if last_path != path or host_last < host_start:
        # The end was pasted in from elsewhere.
        return Place(path, host_start, host_start + 1)
    return Place(path, host_start, host_last + (end > start))


def _origin(embedded: Embedded, offset: int) -> tuple[str, int]:
    piece = max(0, bisect_right(embedded.origins, offset, key=lambda origin: origin[0]) - 1)
    begins, there = embedded.origins[piece]
    return there.path, max(0, there.start + offset - begins)


class TextTokens(Tokens):
    """The tokens of one text. `spans` gives each one's start and end."""

    def __init__(
        self,
        texts: Sequence[str],
        spans: Callable[[], Spans],
        path: str,
        embedded: Embedded | None = None,
    ) -> None:
        self.texts = texts
        self.path = path
        self._find_spans = spans
        self._embedded = embedded

    @cached_property
    def spans(self) -> Spans:
        return self._find_spans()

    @cached_property
    def partners(self) -> dict[int, int]:
        return match_brackets(self.texts)

    def place(self, first: int, last: int) -> Place:
        spans = self.spans
        if not spans:
            return place_in(self.path, self._embedded, 0, 0)
        first = max(0, min(first, len(spans) - 1))
        last = max(first, min(last, len(spans) - 1))
        return place_in(self.path, self._embedded, spans[first][0], spans[last][1])

    def positions(self, word: str) -> list[int]:
        """The index of every token that is this word."""
        return positions_of(self.texts, word)


class PlainCode(Code):
    """Some of a text's tokens, which `indices` picks. `texts` may spell them otherwise."""

    __slots__ = ("_indices", "_node", "_parse", "_tokens", "functions", "texts")

    def __init__(
        self,
        tokens: Tokens,
        indices: Sequence[int],
        parse: Callable[[Code], Node],
        functions: Sequence[Function] = (),
        texts: Sequence[str] | None = None,
    ) -> None:
        self.texts = [tokens.texts[index] for index in indices] if texts is None else texts
        self.functions = functions
        self._tokens = tokens
        self._indices = indices
        self._parse = parse
        self._node: Node | None = None

    @property
    def node(self) -> Node:
        if self._node is None:
            self._node = self._parse(self)
        return self._node

    def place(self, first: int, last: int) -> Place:
        indices = self._indices or (0,)
        final = len(indices) - 1
        return self._tokens.place(
            indices[max(0, min(first, final))], indices[max(0, min(last, final))]
        )
