"""Parses one simple statement, expression or function head, in any C-family language."""

from __future__ import annotations

from dataclasses import replace
from functools import cache, lru_cache
from types import SimpleNamespace

from shaderlint.syntax.cfamily import build_declarations, build_expressions
from shaderlint.syntax.cfamily.angles import mark_angles
from shaderlint.syntax.cfamily.marks import Marker
from shaderlint.syntax.cfamily.tape import END
from shaderlint.syntax.cfamily.tidy import TIDIED, tidy
from shaderlint.syntax.cfamily.words import ATTRIBUTE_KEYWORDS, LAMBDA_PREFIX, Spelling, is_word
from shaderlint.syntax.ir import Declare, Node, Opaque, Signature, Unparsed
from shaderlint.syntax.lalr import Parser

STARTS = ("statement", "declaration", "signature")
GRAMMARS = {"hlsl": "hlsl", "glsl": "glsl", "slang": "slang", "cpp": "cuda", "csharp": "csharp"}

_MOST_REMEMBERED_TOKENS = 100_000
# Keywords of C++ and C# that C and older C# allow as names.
_SOFT_KEYWORDS = dict.fromkeys(("new", "delete", "using", "await", "yield", "nameof"), "NAME")

_LONGEST_TABLE = 2000
_LONGEST_REMEMBERED = 200


class _Kinds(dict[str, str]):
    """Each token text's kind, worked out when first met."""

    def __init__(self, fixed: dict[str, str]) -> None:
        super().__init__(fixed)
        self._fixed = fixed

    def __missing__(self, text: str) -> str:
        if is_word(text):
            kind = "NAME"
        elif text[:1].isdigit() or (text[:1] == "." and text[1:2].isdigit()):
            kind = "NUMBER"
        elif text.endswith("'"):
            kind = "CHARACTER"
        elif '"' in text:
            return "STRING"
        else:
            return "LAMBDA" if text.startswith(LAMBDA_PREFIX) else "<other>"
        if len(self) > _MOST_REMEMBERED_TOKENS:
            self.clear()
            self.update(self._fixed)
        self[text] = kind
        return kind


def builders(language: str) -> SimpleNamespace:
    found = vars(build_expressions) | vars(build_declarations)
    if language == "csharp":
        from shaderlint.syntax.cfamily import build_csharp

        found |= vars(build_csharp)
    return SimpleNamespace(**found, type=build_declarations.whole_type)


@cache
def _marker(language: str) -> type[Marker]:
    if language != "csharp":
        return Marker
    from shaderlint.syntax.cfamily.marks_csharp import CSharpMarker

    return CSharpMarker


@cache
def _dialect(language: str) -> tuple[Parser, _Kinds]:
    parser = Parser(GRAMMARS[language], STARTS, builders(language), _SOFT_KEYWORDS)
    fixed = {text: text for text in (*parser.literals, "<<<", ">>>", ";")}
    fixed |= dict.fromkeys(("layout",) if language == "glsl" else ATTRIBUTE_KEYWORDS, "ATTRIBUTE")
    fixed["?."] = "."
    return parser, _Kinds(fixed)


def parse_tokens(language: str, role: str, tokens: tuple[str, ...]) -> Node:
    """`role` is `statement`, `expression`, `condition`, `each`, `signature` or `unparsed`."""
    return (_remembered if len(tokens) <= _LONGEST_REMEMBERED else _parse)(language, role, tokens)


@lru_cache(maxsize=1 << 15)
def _remembered(language: str, role: str, tokens: tuple[str, ...]) -> Node:
    """Statements with equal tokens share a tree, which outlasts an edit or a release of memory."""
    return _parse(language, role, tokens)


def _parse(language: str, role: str, tokens: tuple[str, ...]) -> Node:
    if role == "unparsed" or not tokens:
        return Unparsed(0, max(len(tokens) - 1, 0))
    if tokens[0] == "namespace" and language == "cpp":
        return Declare(0, len(tokens) - 1, ())
    if len(tokens) > _LONGEST_TABLE and (table := _data_table(language, role, tokens)):
        return table
    node = _attempt(language, role, tokens, lenient=False)
    if isinstance(node, Unparsed):
        node = _attempt(language, role, tokens, lenient=True)
    if isinstance(node, Unparsed):
        if role == "statement" and _declares_no_variable(language, tokens):
            return Declare(0, len(tokens) - 1, ())
        return Unparsed(0, len(tokens) - 1)
    if isinstance(node, Declare):
        if role == "condition" and len(node.declarators) == 1:
            return node.declarators[0]
    return node


def _data_table(language: str, role: str, tokens: tuple[str, ...]) -> Node | None:
    """A long list of numbers, such as an embedded file, is declared without being read."""
    start = tokens.index("{") if "{" in tokens[:64] and tokens[-1] == "}" else 0
    if tokens[start - 1] != "=" or any(map(str.isidentifier, set(tokens[start:]))):
        return None
    node = _attempt(language, role, tokens[: start - 1], lenient=False)
    if not isinstance(node, Declare) or len(node.declarators) != 1:
        return None
    last = len(tokens) - 1
    declarator = replace(node.declarators[0], last=last, value=Opaque(start, last))
    return replace(node, last=last, declarators=(declarator,))


def _attempt(language: str, role: str, tokens: tuple[str, ...], lenient: bool) -> Node:
    parser, kind_of = _dialect(language)
    texts = Spelling(tokens, language)
    kinds = list(map(kind_of.__getitem__, tokens))
    positions = list(range(len(kinds)))
    if not TIDIED.isdisjoint(tokens) or "STRING" in kinds:
        kinds, positions = tidy(texts, kinds, role)
    kinds.append(END)
    positions.append(0)
    if "<" in kinds or "<<<" in kinds:
        kinds, positions = mark_angles(kinds, positions, texts, lenient or role == "signature")
    marker = _marker(language)(texts, kinds, positions, lenient)
    if not marker.match_brackets():
        return Unparsed(0, 0)
    start = marker.mark("statement" if role == "each" else role)
    kinds, positions = marker.result()
    return parser.parse(start, kinds, texts, positions)


def _declares_no_variable(language: str, tokens: tuple[str, ...]) -> bool:
    """A using-directive, a prototype, or an alias for a type that is beyond the grammar."""
    if tokens[0] in ("using", "typedef", "static_assert"):
        return language != "csharp"
    if tokens[-1] != ")" or "=" in tokens:
        return False
    head = parse_tokens(language, "signature", tokens)
    return isinstance(head, Signature) and head.returns is not None
