"""What a result owes to the C++ and C# files that it read: less than their whole text.

A stored result rests on the functions whose names it asked a unit for, and on all that lies outside
functions. Its places are stored by function and line of code, so they move with an edit.
"""

from __future__ import annotations

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from operator import itemgetter

from shaderlint.incremental.shelf import digest
from shaderlint.queries import Database, Key, Memo, key_for, query
from shaderlint.source.files import read_source
from shaderlint.source.kinds import language_of
from shaderlint.syntax.outline.unit import OutlinedUnit
from shaderlint.syntax.preprocess.directives import scan_for, scan_in
from shaderlint.syntax.preprocess.lexer import lexer
from shaderlint.syntax.preprocess.sections import REST, Sections, Stretch, sections_of
from shaderlint.syntax.units import host_unit

Anchor = tuple[str, int, int]
"""An owner, one of its lines of code, and the distance from that line's start."""

_HOST_UNIT, _SCAN = key_for(host_unit)[0], key_for(scan_in)[0]


def is_unit(memo: Memo) -> bool:
    return memo.key[0] is _HOST_UNIT and not memo.stale and isinstance(memo.value, OutlinedUnit)


def outside_functions(unit: Memo) -> Iterator[Memo | Key]:
    """What a unit read, with the text of its files' functions left out."""
    for read in unit.reads:
        yield key_for(_rest_of, read.key[1][0]) if read.key[0] is _SCAN else read


def functions_read(reader: Memo, units: list[Memo]) -> Iterator[Key]:
    names = sorted(each for each in reader.asked if isinstance(each, str))
    if units and names:
        yield key_for(
            _functions_named, tuple(sorted(unit.value.path for unit in units)), " ".join(names)
        )
    searches: dict[str, list[str]] = {}
    for path, word in sorted(each for each in reader.asked if isinstance(each, tuple)):
        searches.setdefault(path, []).append(word)
    yield from (key_for(_functions_holding, path, tuple(words)) for path, words in searches.items())


@query
def _rest_of(db: Database, path: str) -> bytes | int | None:
    if sections := sections_of(db, path):
        return sections.digests[REST]
    source = read_source(db, path)
    return None if source is None else digest(source.text.encode(errors="surrogatepass"))


@query
def _files_of(db: Database, path: str) -> tuple[str, ...]:
    unit = host_unit(db, path)
    return tuple(unit.files) if unit else ()


class _Functions:
    """Those of one unit. Not plain data, which would be stored again for each unit."""

    def __init__(self, files: list[Sections]) -> None:
        self.digests = [each.digests for each in files if len(each.digests) > 1]
        macros = {name for each in files for name in each.macros}
        self.renamed = {name for each in self.digests for name in macros.intersection(each)}
        """A macro may give these any name."""


@query
def _functions_of(db: Database, path: str) -> _Functions:
    return _Functions([found for file in _files_of(db, path) if (found := sections_of(db, file))])


@query
def _functions_named(db: Database, units: tuple[str, ...], names: str) -> int:
    every = [_functions_of(db, unit) for unit in units]
    wanted = set(names.split()).union(*(each.renamed for each in every))
    files = {id(digests): digests for each in every for digests in each.digests}
    found = (digests[name] for digests in files.values() for name in digests.keys() & wanted)
    return digest(b"".join(sorted(found)))


@query
def _functions_holding(db: Database, path: str, words: tuple[str, ...]) -> tuple[str, ...]:
    scan, sections = scan_for(db, path, language_of(db, path) or ""), sections_of(db, path)
    return tuple(
        f"{owner} {word}"
        for word in words
        for spelt in [re.compile(rf"{re.escape(word)}(?!\w)(?<!\w{re.escape(word)})")]
        for start, end, owner, _ in (sections.stretches if sections else ())
        if scan and owner != REST and spelt.search(scan.text, start, end)
    )


class Anchors:
    """Turns one file's offsets into anchors, and back."""

    def __init__(self, text: str, sharp: bool, stretches: tuple[Stretch, ...]) -> None:
        self._text, self._pattern, self._stretches = text, lexer(sharp).code_line, stretches
        self._starts: dict[Stretch, list[int]] = {}
        self._owned: dict[str, list[Stretch]] = {}
        for stretch in stretches:
            self._owned.setdefault(stretch.owner, []).append(stretch)

    def anchor(self, offset: int, is_end: bool) -> Anchor:
        search = bisect_left if is_end else bisect_right
        for at in reversed(range(search(self._stretches, offset, key=itemgetter(0)))):
            stretch = self._stretches[at]
            starts = self._lines(stretch)
            if line := search(starts, offset):
                return stretch.owner, stretch.first + line - 1, offset - starts[line - 1]
        return REST, -1, offset

    def offset(self, owner: str, line: int, distance: int) -> int:
        """Raises `LookupError` where the file no longer has that line."""
        if line < 0:
            return distance
        owned = self._owned[owner]
        stretch = owned[bisect_right(owned, line, key=itemgetter(3)) - 1]
        return self._lines(stretch)[line - stretch.first] + distance

    def _lines(self, stretch: Stretch) -> list[int]:
        if stretch not in self._starts:
            found = self._pattern.finditer(self._text, stretch.start, stretch.end)
            self._starts[stretch] = [line.start(1) for line in found if line[1]]
        return self._starts[stretch]


@query
def anchors_in(db: Database, path: str) -> Anchors | None:
    sections = sections_of(db, path)
    source = read_source(db, path) if sections else None
    if sections is None or source is None:
        return None
    return Anchors(source.text, language_of(db, path) == "csharp", sections.stretches)
