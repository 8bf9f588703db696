"""A file scanned once into its directives. What lies between them is left unread."""

from __future__ import annotations

import re
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import TYPE_CHECKING

from shaderlint.queries import Database, query
from shaderlint.source.chevrons import with_joined_chevrons
from shaderlint.source.files import read_source
from shaderlint.source.place import Place
from shaderlint.syntax.preprocess.lexer import SPLICE, lexer, split
from shaderlint.syntax.preprocess.macros import Macro

if TYPE_CHECKING:
    from shaderlint.syntax.preprocess.replay import Reading
    from shaderlint.syntax.preprocess.runs import LiveText

OPENERS = frozenset({"if", "ifdef", "ifndef"})
ALTERNATIVES = frozenset({"elif", "elifdef", "elifndef", "else"})
CHANGE_MACROS = frozenset({"define", "undef", "include", "include_with_pragmas", "import"})
SEARCHES_BEFORE_INDEXING = 48

NAME = re.compile(r"\w*")
SPLICES = re.compile(SPLICE)
GODOT_SECTION = re.compile(r"\[(\w+)\]\s*$")
SLANG_IMPORT = re.compile(
    r'^[ \t]*+(?:\w++[ \t]++)?(?:import|__include)[ \t]++([\w.]++|"[^"\n]*+")[ \t]*+;', re.MULTILINE
)
WORDS_APART = bytes(c if c > 127 or chr(c).isalnum() or c == 95 else 32 for c in range(256))


class Directive:
    __slots__ = ("end", "following", "kind", "macro", "start", "text")

    def __init__(self, kind: str, text: str, start: int, end: int) -> None:
        self.kind = kind
        self.text = text
        """What follows the keyword, with continued lines joined."""
        self.start = start
        self.end = end
        self.following = -1
        """For a branch, the index of the next branch or of the `#endif`."""
        self.macro: Macro | None = None

    @property
    def name(self) -> str:
        return _leading_name(self.text)


class Scan:
    """One text's directives, and the results that every root including it can share."""

    def __init__(
        self, path: str, text: str, language: str, origins: tuple[tuple[int, Place], ...] = ()
    ) -> None:
        self.path = path
        self.text = with_joined_chevrons(text)
        self.lexer = lexer(language == "csharp")
        self._origins = origins
        self.directives = list(self._find_directives())
        if language == "slang":
            self.directives = sorted([*self.directives, *self._imports()], key=lambda d: d.start)
        self._link_branches()
        self.readings: list[Reading] = []
        self.live_texts: dict[tuple[tuple[int, int], ...], LiveText] = {}
        self._offsets: dict[re.Pattern[str], list[int]] = {}
        self._spellings: dict[str, frozenset[str]] = {}
        self._holds: dict[str, bool] = {}
        self._macros_holding: dict[str, tuple[str, ...]] = {}

    def place(self, start: int, end: int, macro: Place | None = None) -> Place:
        if not self._origins:
            return Place(self.path, start, end, macro)
        path, first = self._origin(start)
        last_path, last = self._origin(max(start, end - 1))
        return Place(path, first, max(first, last if last_path == path else first) + 1, macro)

    def written(self, place: Place) -> str:
        """The text at a place; all of it for an embedded shader, whose places are its host's."""
        return self.text if self._origins else self.text[place.start : place.end]

    def holds(self, word: str) -> bool:
        """False only if the word is nowhere in the text."""
        found = self._holds.get(word)
        if found is None:
            if len(self._holds) < SEARCHES_BEFORE_INDEXING or not word.isidentifier():
                found = self._holds[word] = word in self.text
            else:
                found = word.encode(errors="replace") in self.words
        return found

    @cached_property
    def words(self) -> frozenset[bytes]:
        return frozenset(self.text.encode(errors="replace").translate(WORDS_APART).split())

    def offsets_of(self, pattern: re.Pattern[str]) -> list[int]:
        if pattern not in self._offsets:
            self._offsets[pattern] = [match.start() for match in pattern.finditer(self.text)]
        return self._offsets[pattern]

    def spellings(self, word: str) -> frozenset[str]:
        """How the text writes a lower-case word, in any case."""
        if word not in self._spellings:
            times = self.text.lower().count(word)
            is_mixed = times != self.text.count(word)
            found = re.findall(word, self.text, re.IGNORECASE) if is_mixed else [word][:times]
            self._spellings[word] = frozenset(found)
        return self._spellings[word]

    def branches_around(self, offsets: Sequence[int]) -> Iterator[list[list[Directive]]]:
        """For rising offsets: each enclosing `#if`, as its branches up to the one that encloses."""
        chains: list[list[Directive]] = []
        index = 0
        for offset in offsets:
            while index < len(self.directives) and self.directives[index].end <= offset:
                directive = self.directives[index]
                index += 1
                if directive.kind in OPENERS:
                    chains.append([directive])
                elif directive.kind in ALTERNATIVES:
                    chains[-1].append(directive)
                elif directive.kind == "endif":
                    chains.pop()
            yield chains

    def macros_holding(self, word: str) -> tuple[str, ...]:
        """The macros defined here, in any branch, whose body holds a token."""
        if word not in self.macro_text:
            return ()
        if word not in self._macros_holding:
            self._macros_holding[word] = tuple(
                dict.fromkeys(
                    macro.name
                    for macro in self.macros
                    if word in macro.text
                    and word in macro.shape.body
                    and word not in (macro.shape.parameters or ())
                )
            )
        return self._macros_holding[word]

    @cached_property
    def macros(self) -> list[Macro]:
        return [each.macro for each in self.directives if each.macro is not None]

    @cached_property
    def macro_changes(self) -> list[int]:
        """The offsets at which the set of macros may change."""
        return [each.start for each in self.directives if each.kind in CHANGE_MACROS]

    @cached_property
    def guard(self) -> str | None:
        """The macro of an `#ifndef` around the whole file."""
        if not self.directives:
            return None
        first, last = self.directives[0], self.directives[-1]
        if first.kind != "ifndef" or first.following != len(self.directives) - 1:
            return None
        if split(self.text[: first.start]) or split(self.text[last.end :]):
            return None
        return first.name

    def is_balanced(self, branch: Directive) -> bool:
        """Whether a branch closes the brackets that it opens."""
        body = self.text[branch.end : self.directives[branch.following].start]
        return body.count("{") == body.count("}") and body.count("(") == body.count(")")

    @cached_property
    def macro_text(self) -> str:
        return "\n".join([macro.text for macro in self.macros])

    def _origin(self, offset: int) -> tuple[str, int]:
        index = bisect_right(self._origins, offset, key=lambda origin: origin[0])
        start, there = self._origins[max(index - 1, 0)]
        return there.path, there.start + offset - start

    def _find_directives(self) -> Iterator[Directive]:
        text = self.text
        sections = 0
        for match in self.lexer.directive.finditer(text) if "#" in text else ():
            kind, rest = match.group(2, 3)
            if kind is None:
                continue
            start, end = match.span(1)
            if start and text[start - 1] != "\n":
                before = text[text.rfind("\n", 0, start) + 1 : start].strip()
                if before and not before.endswith("*/"):
                    continue
            if "\n" in rest:
                rest = SPLICES.sub("", rest)
            directive = Directive(kind, rest, start, end)
            if kind == "define":
                name = _leading_name(rest)
                directive.macro = Macro(name, rest[len(name) :], self.place(match.start(3), end))
                directive.macro.written = self.text[match.start(3) : end]
            elif not kind and (section := GODOT_SECTION.match(rest)):
                directive.kind = "elif" if sections else "if"
                directive.text = "1" if section[1] == "compute" else "0"
                sections += 1
            yield directive

    def _imports(self) -> Iterator[Directive]:
        text, seen, commented = self.text, 0, False
        starts = [each.start for each in self.directives]
        for match in SLANG_IMPORT.finditer(text) if "import" in text or "__inc" in text else ():
            start = match.start()
            opened, closed = text.rfind("/*", seen, start), text.rfind("*/", seen, start)
            commented, seen = commented if opened == closed else opened > closed, start
            before = bisect_right(starts, start)
            if commented or (before and self.directives[before - 1].end > start):
                continue
            name = match[1]
            name = name.strip('"') if name.startswith('"') else name.replace(".", "/")
            yield Directive("import", name.removesuffix(".slang") + ".slang", start, match.end())

    def _link_branches(self) -> None:
        unclosed: list[Directive] = []
        for index, directive in enumerate(self.directives):
            kind = directive.kind
            if kind in OPENERS:
                unclosed.append(directive)
            elif kind == "endif" or kind in ALTERNATIVES:
                if not unclosed:
                    directive.kind, directive.text = "stray", kind
                    continue
                unclosed.pop().following = index
                if kind != "endif":
                    unclosed.append(directive)
        while unclosed:
            unclosed.pop().following = len(self.directives)
            self.directives.append(Directive("endif", "", len(self.text), len(self.text)))


def _leading_name(text: str) -> str:
    match = NAME.match(text)
    return match[0] if match else ""


def scan_for(db: Database, path: str, language: str) -> Scan | None:
    """Languages that spell their directives alike share one scan."""
    return scan_in(db, path, language if language in ("csharp", "slang") else "cpp")


@query
def scan_in(db: Database, path: str, language: str) -> Scan | None:
    source = read_source(db, path)
    return None if source is None else Scan(path, source.text, language)
