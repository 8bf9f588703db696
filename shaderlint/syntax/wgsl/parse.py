"""Stretches of WGSL tokens as `Code`, parsed when first asked."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cache

from shaderlint.syntax.code import Code
from shaderlint.syntax.ir import Node
from shaderlint.syntax.lalr import Parser
from shaderlint.syntax.scanning import Bracketed
from shaderlint.syntax.text_tokens import PlainCode
from shaderlint.syntax.wgsl import builders
from shaderlint.syntax.wgsl.lexer import is_placeholder

STARTS = ("statement", "head", "field", "attribute")


@cache
def _parser() -> Parser:
    return Parser("wgsl", STARTS, builders)


def _kind(text: str) -> str:
    if text in _parser().literals:
        return text
    if text[:1].isdigit() or text[:1] == "." or text in ("true", "false"):
        return "NUMBER"
    return "NAME" if text.isidentifier() or is_placeholder(text) else "OTHER"


def code_of(
    tokens: Bracketed,
    start: int,
    end: int,
    rule: str = "statement",
    texts: Sequence[str] | None = None,
) -> Code:
    def parse(code: Code) -> Node:
        kinds = [
            ("_OPEN" if text == "<" else "_CLOSE") if index in tokens.angles else _kind(text)
            for index, text in enumerate(code.texts, start)
        ]
        return _parser().parse(rule, kinds, code.texts)

    indices = range(start, max(end, start + 1))
    return PlainCode(tokens, indices, parse, texts=texts or tokens.texts[start:end])
