"""The C family's tokens, and patterns that jump over text to the next directive or brace.

Every pattern is possessive and lets an unfinished comment or string run out, so none backtracks.
"""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from functools import cache, cached_property, lru_cache
from sys import intern

SPLICE = r"\\[ \t]*+\n"
BLOCK_COMMENT = r"/\*[^*]*+(?>(?:\*(?!/)[^*]*+)*)(?:\*/)?"
# After a character outside ASCII, a backslash is the second byte of one in Shift-JIS, GBK or Big5.
LINE_COMMENT = r"//[^\n]*+(?>(?:(?<=[\x00-\x7f]\\)\n[^\n]*+)*)"
STRING_TAIL = r'[^"\\\n]*+(?>(?:\\.[^"\\\n]*+)*)"?'
CHARACTER = r"'(?>(?:[^'\\\n]|\\.){1,10})'"
RAW_OPENING = r'"[^\s()\\]{0,16}+\('
RAW_STRING = r'"(?P<tag>[^\s()\\]{0,16}+)\(.*?(?:\)(?P=tag)"|\Z)'
NUMBER = r"\.?\d(?>(?:[eEpP][+-]|[\w.]|'(?=\w))*)"
OPERATOR = r"<<<|>>>|<<=|>>=|\.\.\.|::|->|\+\+|--|<<|>>|&&|\|\||\#\#|[-+*/%&|^!=<>]="

SHARP_HOLE = rf'\{{(?>(?:[^{{}}"\n]++|"{STRING_TAIL}|\{{[^{{}}\n]*+\}}?)*)\}}?'
SHARP_STRING = (
    r'(?:(?<=@)|(?<=@\$))"(?>(?:[^"]++|"")*)"?'
    r'|""""".*?(?:"""""|\Z)|"""".*?(?:""""|\Z)|""".*?(?:"""|\Z)'
    rf'|(?<=\$)"(?>(?:[^"\\{{\n]++|\\.|\{{\{{|{SHARP_HOLE})*)"?'
    rf'|"{STRING_TAIL}'
)
SHARP_NUMBER = r"\.?\d(?>(?:[eE][+-]|\w|\.(?=\d))*)"
SHARP_OPERATOR = r"=>|\?\?=?|\?\.(?!\d)|\.\.(?!\.)"

_LONGEST_REMEMBERED = 1000

WORD = re.compile(r"[^\W\d]\w*")


class Lexer:
    """The patterns of one dialect, each compiled when first used."""

    def __init__(self, sharp: bool) -> None:
        self.sharp = sharp
        self._comment = BLOCK_COMMENT + "|" + (r"//[^\n]*+" if sharp else LINE_COMMENT)

    def texts(self, text: str, start: int, end: int) -> list[str]:
        if self._may_hold_raw(text, start, end):
            return [text[first:last] for first, last in self.spans(text, start, end)]
        found: list[str] = self._token.findall(text, start, end)
        while found and not found[-1]:
            found.pop()
        return found

    def interned(self, text: str, start: int, end: int) -> Iterable[str]:
        """Equal tokens as one object take a fraction of the memory, and compare at once."""
        if end - start > _LONGEST_REMEMBERED:
            return map(intern, self.texts(text, start, end))
        return _remembered(self, text[start:end])

    def spans(self, text: str, start: int, end: int) -> list[tuple[int, int]]:
        pattern = self._token_or_raw if self._may_hold_raw(text, start, end) else self._token
        found = [match.span(1) for match in pattern.finditer(text, start, end)]
        while found and found[-1][0] == found[-1][1]:
            found.pop()
        return found

    def ends(self, text: str, start: int, end: int) -> Iterator[int]:
        """Where each token ends."""
        pattern = self._token_or_raw if self._may_hold_raw(text, start, end) else self._token
        return map(re.Match.end, pattern.finditer(text, start, end))

    @cached_property
    def directive(self) -> re.Pattern[str]:
        """Up to the end of the next `#` line: the whole, its keyword, and the rest."""
        gap = r"[ \t]*+" if self.sharp else rf"(?>(?:[ \t]++|{SPLICE}|{BLOCK_COMMENT})*)"
        return self._up_to("#", rf"(\#{gap}(\w*+){gap}({self._rest_of_directive}))")

    @cached_property
    def code_line(self) -> re.Pattern[str]:
        """The next directive, or code with no comment and no line break outside its strings."""
        code = rf"""(?>(?:[^\n/"']++|{self._string}|(?<!\d){CHARACTER}|/(?![/*])|')+)"""
        gap = rf"\s*+(?>(?:(?:{self._comment})\s*+)*)"
        return re.compile(rf"{gap}(\#{self._rest_of_directive}|{code}|{RAW_STRING}|\Z)", re.DOTALL)

    @cached_property
    def brace(self) -> re.Pattern[str]:
        return self._up_to("{}", r"(\{)|(\})")

    @cached_property
    def literal(self) -> re.Pattern[str]:
        """A comment, a string or a character."""
        string = SHARP_STRING if self.sharp else rf'(?<=R){RAW_STRING}|"{STRING_TAIL}'
        character = rf"(?:(?<!\w)|(?<=\bu8)|(?<=\b[uUL])|(?<=\bcase)|(?<=\breturn)){CHARACTER}"
        return re.compile(rf"""(?=[/"'])(?:{self._comment}|{string}|{character})""", re.DOTALL)

    @property
    def _rest_of_directive(self) -> str:
        if self.sharp:
            return r"[^\n]*+"
        literal = rf'"{STRING_TAIL}|{CHARACTER}'
        return rf"""(?>(?:[^\n\\/"']++|{SPLICE}|{self._comment}|{literal}|[\\/'])*)"""

    @property
    def _string(self) -> str:
        """A raw string ends a match, since a group inside a possessive loop is not reliable."""
        return SHARP_STRING if self.sharp else rf'(?!(?<=R){RAW_OPENING})"{STRING_TAIL}'

    def _up_to(self, stops: str, wanted: str) -> re.Pattern[str]:
        literal = rf"{self._string}|(?<!\d){CHARACTER}"
        skip = rf"""(?>(?:[^{stops}/"']++|{self._comment}|{literal}|[/'])*)"""
        return re.compile(rf"{skip}(?:{wanted}|{RAW_STRING}|\Z)", re.DOTALL)

    def _may_hold_raw(self, text: str, start: int, end: int) -> bool:
        return not self.sharp and text.find('R"', start, end) >= 0

    @cached_property
    def _token(self) -> re.Pattern[str]:
        if self.sharp:
            return self._tokens(
                rf"@?[^\W\d]\w*+|{SHARP_NUMBER}|[$@]*+(?:{SHARP_STRING})|\$++|{CHARACTER}"
                rf"|{SHARP_OPERATOR}"
            )
        return self._tokens(self._c_words)

    @cached_property
    def _token_or_raw(self) -> re.Pattern[str]:
        return self._tokens(rf"(?:u8|[uUL])?R{RAW_STRING}|{self._c_words}")

    @property
    def _c_words(self) -> str:
        literal = rf'"{STRING_TAIL}|{CHARACTER}'
        return rf"""[^\W\d]\w*+(?!["'])|{NUMBER}|(?:u8|[uUL])?(?:{literal})|\w++"""

    def _tokens(self, words: str) -> re.Pattern[str]:
        gap = rf"\s*+(?>(?:(?=[/\\])(?:{self._comment}|{SPLICE})\s*+)*)"
        return re.compile(rf"{gap}([(),;\[\]{{}}]|{words}|{OPERATOR}|.|\Z)", re.DOTALL)


@lru_cache(maxsize=4096)
def _remembered(lexer: Lexer, text: str) -> tuple[str, ...]:
    """An edit leaves most of a file's functions as they were."""
    return tuple(map(intern, lexer.texts(text, 0, len(text))))


@cache
def lexer(sharp: bool = False) -> Lexer:
    return Lexer(sharp)


def split(text: str) -> list[str]:
    """The tokens of a short piece of C."""
    return lexer().texts(text, 0, len(text))
