"""The conditions of `#if` and of WESL's `@if`."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence

from shaderlint.limits import LimitExceeded
from shaderlint.syntax.preprocess.conditions import UNKNOWN, evaluate
from shaderlint.syntax.scanning import Bracketed, Token
from shaderlint.syntax.wgsl.lexer import DECLARING, find_templates
from shaderlint.syntax.wgsl.statements import after_attributes

Macros = Mapping[str, Sequence[str]]
Skipped = list[tuple[tuple[str, ...], list[Token]]]
"""Stretches that were left out, each with the undefined names that decided it."""

_SUFFIX = re.compile(r"(?<=\d)i$|\.0*[fh]?$")
"""What WGSL writes after a whole number, and C does not."""
_ENDS_IN_A_BLOCK = frozenset(
    ("{", "fn", "struct", "if", "for", "while", "loop", "switch", "case", "default", "continuing")
)


def holds(condition: Sequence[str], macros: Macros) -> bool:
    """As in C, a name that is not defined is 0. One that is defined as nothing is true."""
    texts: list[str] = []
    asks_if_defined = False
    for text in condition:
        if text == "defined":
            asks_if_defined = True
        elif not text.isidentifier() or text in ("true", "false"):
            texts.append(text)
        elif asks_if_defined or text not in macros:
            texts.append(str(int(text in macros)))
            asks_if_defined = False
        else:
            texts += macros[text] or ("1",)
    try:
        return bool(evaluate([_SUFFIX.sub("", text) for text in texts], lambda _: UNKNOWN).number)
    except LimitExceeded:
        return False


def undefined_names(condition: Sequence[str], macros: Macros) -> tuple[str, ...]:
    """The names whose definition could make a condition true."""
    names = []
    negated = False
    for text in condition:
        if text == "!":
            negated = True
        elif text.isidentifier() and text not in ("defined", "true", "false"):
            if not negated and text not in macros:
                names.append(text)
            negated = False
    return tuple(names)


def apply_if_attributes(tokens: list[Token], macros: Macros, skipped: Skipped) -> list[Token]:
    """Drop each `@if`, `@elif` and `@else`, and what follows those that do not hold."""
    tokens, angles = find_templates(tokens)
    source = Bracketed(tokens, angles, "")
    kept: list[Token] = []
    # For each open bracket: whether a branch of its latest chain was taken, and what it tested.
    chains: list[tuple[bool, tuple[str, ...]]] = [(False, ())]
    at = 0
    while at < len(tokens):
        word = source.at(at + 1) if tokens[at][0] == "@" else ""
        if word not in ("if", "elif", "else"):
            if source.partners.get(at, at) > at:
                chains.append((False, ()))
            elif at in source.partners and len(chains) > 1:
                chains.pop()
            kept.append(tokens[at])
            at += 1
            continue
        start = at + 2 if word == "else" else source.after(at + 2)
        condition = source.texts[at + 2 : start]
        taken, tested = (False, ()) if word == "if" else chains[-1]
        live = not taken and (word == "else" or holds(condition, macros))
        if word != "else":
            tested = tuple(text for text in condition if text.isidentifier())[:8]
        chains[-1] = (taken or live, tested)
        at = start
        if not live:
            at = _node_end(source, start)
            # Attributes before the condition belong to the same node.
            del kept[_attributes_start(kept) :]
            names = undefined_names(condition or tested, macros)
            skipped.append((names, tokens[start:at]))
    return kept


def _attributes_start(kept: list[Token]) -> int:
    start = at = len(kept)
    while at > 1:
        if kept[at - 1][0] == ")":
            while at > 0 and kept[at - 1][0] not in ("(", ";", "{", "}", "@"):
                at -= 1
            at -= 1
        if at < 2 or kept[at - 2][0] != "@":
            break
        start = at = at - 2
    return start


def _node_end(source: Bracketed, start: int) -> int:
    end = len(source.texts)
    start = after_attributes(source, start)
    if source.at(start) in _ENDS_IN_A_BLOCK:
        while True:
            start = source.after(source.find(("{", "}"), start, end))
            if source.at(start) != "else":
                return start
    stops = (";", "}") if source.at(start) in DECLARING else (";", ",", ")", "}")
    stop = source.find(stops, start, end)
    return stop + (source.at(stop) in (";", ","))
