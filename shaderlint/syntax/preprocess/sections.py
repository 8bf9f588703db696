"""A C++ or C# file as its functions and the rest, with no comments and no layout.

This is what lets a result outlive an edit to another function. It goes by the text alone, and
whatever is not surely a function counts as the rest, on which every reader of the file depends.
"""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator
from hashlib import sha256
from typing import NamedTuple

from shaderlint.limits import MAX_SCOPE_NESTING
from shaderlint.queries import Database, query
from shaderlint.source.kinds import language_of
from shaderlint.syntax.preprocess.directives import scan_for
from shaderlint.syntax.preprocess.replay import every_branch
from shaderlint.syntax.preprocess.runs import LiveText

REST = ""

_FUNCTION = re.compile(
    r"^[ \t]*+(?:(?:[\w:<>,.?\[\]*&]++[ \t]++)+[*&]*|(?=\w+::))(?:[\w<>,]+::)*~?(?P<name>\w++)\s*+"
    r"\((?P<parameters>(?:[^()]++|\([^()]*+\))*+)\)"
    r"(?:\s*+(?:const|noexcept|override|final))*+\s*+(?::.*\)\s*)?\Z",
    re.MULTILINE | re.DOTALL,
)
_NO_FUNCTION = re.compile(
    r"=|\b(?:operator|virtual|else|new|return|alignas|decltype|__attribute__|__declspec)\b"
    r"|\b(?:class|struct|record)\s+\w+\s*\Z"
)
"""A virtual one bears on its class's layout."""
_CONTAINER = re.compile(r'\b(?:namespace|class|struct|interface)\b[^=]*\Z|\bextern\s+"C"\s*\Z')
_DIRECTIVE = re.compile(r"#\s*(\w*)")
_LOCAL = frozenset({"if", "ifdef", "ifndef", "elif", "else", "endif", "region", "endregion"})
_LONGEST_HEAD = 2000


class Stretch(NamedTuple):
    start: int
    end: int
    owner: str
    """A function's name, or `REST`."""
    first: int
    """How many lines of code its owner has before it."""


class Sections(NamedTuple):
    stretches: tuple[Stretch, ...]
    digests: dict[str, bytes]
    """Of each owner's code. A function's also covers where it stands among the rest."""
    macros: tuple[str, ...]


@query
def sections_of(db: Database, path: str) -> Sections | None:
    """None for a file in another language."""
    language = language_of(db, path) or ""
    scan = scan_for(db, path, language) if language in ("cpp", "csharp") else None
    if scan is None:
        return None
    text, lines_in = scan.text, scan.lexer.code_line.findall
    stretches: list[Stretch] = []
    code: dict[str, list[str]] = {REST: []}
    counts = Counter[str]()

    def add(start: int, end: int, owner: str, lines: list[str]) -> None:
        stretches.append(Stretch(start, end, owner, counts[owner]))
        counts[owner] += len(lines)
        code.setdefault(owner, []).extend(lines)

    def read(start: int, end: int) -> list[str]:
        return [line.rstrip() for line, _ in lines_in(text, start, end) if line]

    done = 0
    for name, before, start, end in _functions(every_branch(scan, language).live, 0, len(text)):
        if _is_self_contained(lines := read(start, end)):
            add(done, start, REST, read(done, start))
            add(start, end, name, lines)
            code[name].append(f"{counts[REST]} {before}")
            done = end
    add(done, len(text), REST, read(done, len(text)))
    digests = {
        owner: sha256("\0".join(lines).encode(errors="surrogatepass")).digest()[:12]
        for owner, lines in code.items()
    }
    return Sections(tuple(stretches), digests, tuple(macro.name for macro in scan.macros))


def _functions(
    live: LiveText, start: int, end: int, around: tuple[str, ...] = ()
) -> Iterator[tuple[str, str, int, int]]:
    """Each one's name, what stands on the lines above it, and its offsets."""
    for opening, after in live.groups(start, end):
        head = live.scan.lexer.literal.sub(_without_comment, live.text[start:opening])
        head = head[head.rfind(";") + 1 :]
        found = _FUNCTION.search(head) if len(head.strip()) < _LONGEST_HEAD else None
        if found and _is_function(found):
            # In C++, whether a class has a constructor bears on its layout.
            if live.scan.lexer.sharp or found["name"] not in "".join(around[-1:]).split():
                first = opening - len(found[0].lstrip())
                yield found["name"], " ".join(head[: found.start()].split()), first, after
        elif _CONTAINER.search(head) and len(around) < MAX_SCOPE_NESTING:
            yield from _functions(live, opening + 1, after - 1, (*around, head.replace(":", " ")))
        start = after


def _without_comment(literal: re.Match[str]) -> str:
    return " " * len(literal[0]) if literal[0][0] == "/" else literal[0].replace(";", " ")


def _is_function(head: re.Match[str]) -> bool:
    """A macro that is not in sight may define a function of any name."""
    name, parameters = head["name"], head["parameters"].strip()
    is_macro = name.isupper() or (parameters.isidentifier() and parameters != "void")
    return not (is_macro or _NO_FUNCTION.search(head.string, 0, head.end("name")))


def _is_self_contained(lines: list[str]) -> bool:
    """Whether its directives bear on nothing outside it."""
    depth = 0
    for directive in filter(None, map(_DIRECTIVE.match, lines)):
        kind = directive[1]
        is_outer = depth == 0 and kind in ("elif", "else", "endif")
        if is_outer or (kind not in _LOCAL and (kind != "pragma" or "pack" in directive.string)):
            return False
        depth += kind.startswith("if") - (kind == "endif")
    return depth == 0
