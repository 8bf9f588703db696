"""One `#define`. Most are never used, so a macro is taken apart only on request."""

from __future__ import annotations

import re
from functools import cached_property, lru_cache
from itertools import pairwise
from typing import NamedTuple

from shaderlint.source.place import Place
from shaderlint.syntax.preprocess.lexer import lexer

CUDA_WORDS = frozenset(
    {
        *("__global__", "__device__", "__host__", "__shared__", "__constant__", "__managed__"),
        *("__launch_bounds__", "__syncthreads", "__syncwarp"),
        *("threadIdx", "blockIdx", "blockDim", "gridDim", "warpSize"),
    }
)
API_FUNCTION = re.compile(r"(?:gl|vk|wgpu|cuda|cu|hip|SDL_)([A-Z]\w+)")
ASSERTION = re.compile("assert|check|verify|ensure", re.IGNORECASE)
_HARMLESS_CALLS = frozenset({"if", "while", "printf", "fprintf", "puts"})
MORE_THAN_AN_ASSERTION = frozenset({"<<<", "return", "continue", "threadIdx", "blockIdx"})


class Shape(NamedTuple):
    parameters: dict[str, int] | None
    """None for an object-like macro. A variadic one's last is `__VA_ARGS__` or its own name."""
    variadic: bool
    body: list[str]
    spaced: list[bool]
    """Whether white space precedes each token of the body."""


class Macro:
    """Compared by identity: roots that include one header share its macros."""

    def __init__(self, name: str, text: str, place: Place | None, weak: bool = False) -> None:
        self.name = name
        self.text = text
        """All that follows the name."""
        self.place = place
        self.weak = weak
        """Defined in a branch that is read only in case the build turns it on."""
        self.written = ""
        """The text at its place, line breaks included."""

    def place_of(self, token: str) -> Place | None:
        """In a definition of several lines, from where a token stands, if it stands only once."""
        place = self.place
        if place is None or "\n" not in self.written or self.written.count(token) != 1:
            return place
        return place._replace(start=min(place.start + self.written.index(token), place.end))

    @cached_property
    def weakened(self) -> Macro:
        return Macro(self.name, self.text, self.place, weak=True)

    @cached_property
    def shape(self) -> Shape:
        text, start = self.text, 0
        parameters, variadic = None, False
        if text.startswith("(") and ")" in text:
            start = text.index(")") + 1
            listed = lexer().texts(text, 1, start - 1)
            names = [name for name in listed if name.isidentifier()]
            variadic = "..." in listed
            if variadic and (len(listed) == 1 or listed[-2] == ","):
                names.append("__VA_ARGS__")
            parameters = {name: index for index, name in enumerate(names)}
        spans = lexer().spans(text, start, len(text))
        spaced = [index > 0 and spans[index - 1][1] < span[0] for index, span in enumerate(spans)]
        return Shape(parameters, variadic, [text[first:last] for first, last in spans], spaced)

    @cached_property
    def is_assert(self) -> bool:
        return self.text.startswith("(") and "assert" in self.name.lower()

    @cached_property
    def hides_meaning(self) -> bool:
        """Whether, in C++, its name tells more than its expansion: a keyword, an API, a check."""
        if self.name in CUDA_WORDS:
            return True
        api = API_FUNCTION.fullmatch(self.name)
        if api and api[1] in self.text and "<<<" not in self.text:
            return True
        if not self.text.startswith("(") or not ASSERTION.search(self.name):
            return False
        parameters, _, body, _ = self.shape
        runs_argument = body[1:2] == [";"] and body[0] in (parameters or ())
        called = {word for word, after in pairwise(body) if after == "(" and word.isidentifier()}
        if "if" in body and called <= _HARMLESS_CALLS and not {"throw", "goto"} & set(body):
            return self.is_assert  # Whatever its name, it may stop nothing.
        return self.is_assert or (MORE_THAN_AN_ASSERTION.isdisjoint(body) and not runs_argument)


ABSENT = Macro("", "", None)
"""Stands for a name that is known not to be defined, whatever the build."""


@lru_cache(maxsize=4096)
def predefined(name: str, value: str) -> Macro:
    """The macro of `-Dname=value`; the name may have parameters."""
    bare, bracket, parameters = name.partition("(")
    return Macro(bare, f"{bracket}{parameters} {value}", None)
