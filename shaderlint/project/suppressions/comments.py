"""Tell a file's comments from its strings, and read the suppressions in them."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import NamedTuple

from shaderlint.source.text import SourceText

Span = tuple[int, int]

HASH_LANGUAGES = ("python", "gdscript")

_SLASHES = r"//[^\n]*|/\*(?s:.*?)(?:\*/|\Z)"
_DOUBLE = r'"(?>(?:[^"\\\n]|\\(?s:.))*)"?'
_SINGLE = r"'(?>(?:[^'\\\n]|\\(?s:.))*)'?"
_CHARACTER = r"'(?:[^'\\\n]|\\[^\n][^'\n]{0,8})'"
_TRIPLE = r"(?P<quotes>\"{3}|'{3})(?s:\\.|.)*?(?:(?P=quotes)|\Z)"
_RAW_CPP = r'(?<![A-Za-z_]{3})R"(?P<tag>[^\s()\\]{0,16})\((?s:.*?)(?:\)(?P=tag)"|\Z)'
_RAW_CSHARP = r'(?P<quotes>"{3,}+)(?s:.*?)(?:(?P=quotes)|\Z)|@\$?"(?>(?:[^"]|"")*)"?'
_RAW_RUST = r'\b[bc]?r(?P<hashes>#*+)"(?s:.*?)(?:"(?P=hashes)|\Z)|"(?>(?s:[^"\\]|\\.)*)"?'
_TEMPLATE = r"`(?>(?s:[^`\\]|\\.)*)`?"
_REGULAR_EXPRESSION = r"[=(,:] ?/(?![/*])(?>(?:[^/\\\n]|\\.){1,200})/"
_STRINGS = {
    "cpp": (_RAW_CPP, _DOUBLE, _CHARACTER),
    "csharp": (_RAW_CSHARP, _DOUBLE, _CHARACTER),
    "rust": (_RAW_RUST, _CHARACTER),
    "javascript": (_TEMPLATE, _DOUBLE, _SINGLE, _REGULAR_EXPRESSION),
    "python": (_TRIPLE, _DOUBLE, _SINGLE),
    "gdscript": (_TRIPLE, _DOUBLE, _SINGLE),
}
_DIRECTIVE = r"\bshaderlint:[ \t]*ignore(?P<file>-file)?(?![\w-])(?: ?\[(?P<rules>[^][\n]*)\])?"


class Suppression(NamedTuple):
    rules: tuple[str, ...]
    """As they are spelt."""
    lines: tuple[int, ...] | None
    """The lines that it silences; None for the whole file."""
    directive: Span
    rule_list: Span
    comment: Span
    string: Span | None = None
    """The embedded shader that the comment is part of, and outside which it has no say."""


def comments_and_strings(text: str, language: str | None) -> Iterator[tuple[bool, Span]]:
    """Each comment (True) and string (False), in order."""
    comment = r"#[^\n]*" if language in HASH_LANGUAGES else _SLASHES
    strings = "|".join(_STRINGS.get(language or "", (_DOUBLE,)))
    for match in re.compile(f"(?P<comment>{comment})|{strings}").finditer(text):
        yield match["comment"] is not None, match.span()


def read_suppressions(source: SourceText, language: str | None) -> tuple[Suppression, ...]:
    text = source.text
    if "shaderlint:" not in text:
        return ()
    found: list[Suppression] = []
    for is_comment, (start, end) in comments_and_strings(text, language):
        if text.find("shaderlint:", start, end) < 0:
            continue
        if is_comment:
            found += _in_comment(source, (start, end), None)
        elif text.find("\n", start, end) >= 0:
            for comment in re.compile(_SLASHES).finditer(text, start, end):
                found += _in_comment(source, comment.span(), (start, end))
    return _stacked(found)


def _in_comment(source: SourceText, comment: Span, string: Span | None) -> Iterator[Suppression]:
    first, column = source.position(comment[0])
    last, end_column = source.position(comment[1])
    around = source.line(first)[: column - 1] + source.line(last)[end_column - 1 :]
    lines: tuple[int, ...] = (first,) if first == last else (first, last)
    if not around.strip(" \t\\"):
        lines += (last + 1,)
    for match in re.compile(_DIRECTIVE).finditer(source.text, *comment):
        rules = tuple((match["rules"] or "").replace(",", " ").split())
        reach = None if match["file"] else lines
        yield Suppression(rules, reach, match.span(), match.span("rules"), comment, string)


def _stacked(found: list[Suppression]) -> tuple[Suppression, ...]:
    """Let each of several comments, one above another, reach the code below the last."""
    below: dict[int, int] = {}
    for index in reversed(range(len(found))):
        lines = found[index].lines
        if lines is not None:
            target = below[lines[0]] = below.get(lines[-1], lines[-1])
            found[index] = found[index]._replace(lines=(*lines, target))
    return tuple(found)
