"""Values that the host's code treats as powers of two, as it does the side of an FFT."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence

from shaderlint.facts import Condition
from shaderlint.queries import Database, query
from shaderlint.source.files import read_source
from shaderlint.source.paths import folder_of
from shaderlint.source.place import Place
from shaderlint.source.words import files_with
from shaderlint.symbolic.division import leaves, readings
from shaderlint.symbolic.terms import ONE, ZERO, Term, apply

_CAST = r"(?:\([\w: ]{1,24}\) ?|(?:static_cast<\w+>|float|double|f32|f64)\()?"
_VALUE = r"(?:\w{1,60}(?:\.|->)){0,3}(\w{1,60})(?: as f(?:32|64))?"
_USES = re.compile(
    # A logarithm that is floored, raised or added to counts the mips of any size.
    rf"(?i:(floor|ceil)\w{{0,6}}\([\w:.]{{0,6}})?(?i:log2f?|Log(?=\([\w.]+, ?2f?\)))"
    rf"\({_CAST}{_VALUE}(?:, ?2f?)?\)++(?! ?\+)"
    rf"|& ?\({_VALUE} ?- ?1[uU]?\)"
)
_MAKERS = re.compile(
    r"`[\w.:]*?(?i:(next|closest|ceil|round_?up_?to)_?pow(er_?of)?_?(two|2)|bit_ceil|nearest_po2)\("
)
_SAYS = re.compile(
    r"(?i)(?:must|should|has to|needs to|always|(?:expect|assum)[\w ]{0,40}?) (?:be )?(?:an? )?"
    r"power[ -]of[ -](?:2|two)\b"
)
_BELOW = re.compile(r"[^\n]*\n(?:[ \t]*(?://|#|\[[^\n]*\]\s*?(?=\n))[^\n]*\n){0,4}")
_DECLARED = re.compile(r"[ \t]*(?:\[[^\n]*?\] ?|@\w+ )?(?:\w+ ){1,5}(\w+) ?(?::[\w ]*)?(?:=|;)")


@query
def _treated_so(db: Database, path: str) -> frozenset[str]:
    source = read_source(db, path)
    uses = _USES.findall(source.text) if source else ()
    return frozenset(logged or masking for rounded, logged, masking in uses if not rounded)


@query
def _said_so(db: Database, path: str) -> frozenset[str]:
    """The variables whose declaration has a comment or a tooltip that asks for a power of two."""
    source, names = read_source(db, path), set()
    for said in _SAYS.finditer(source.text) if source else ():
        text = said.string
        before = text[text.rfind("\n", 0, said.start()) + 1 : said.start()]
        below = _BELOW.match(text, said.end())
        declared = _DECLARED.match(before) or (below and _DECLARED.match(text, below.end()))
        names |= {declared[1]} if declared else set()
    return frozenset(names)


@query
def _is_said(db: Database, name: str, user: str) -> bool:
    beside = (path for path in files_with(db, name) if folder_of(path) == folder_of(user))
    return any(name in _said_so(db, path) for path in beside)


def powers_of_two(db: Database, counts: Sequence[Term]) -> Iterator[Condition]:
    """By name, in the file that divides the value: so this may silence, and never proves."""
    for count in counts:
        places = [part.origin.place for part in _divisions(count) if part.origin]
        files = {place.path for place in places}
        names = frozenset().union(*(_treated_so(db, path) for path in sorted(files)))
        is_noted = any(_is_under_comment(db, place) for place in places)
        for leaf in leaves(count):
            label = leaf.data.label if leaf.op == "unknown" else ""
            name = (label.split("`")[1] if label.startswith("`") else label).rpartition(".")[2]
            is_said = name.isidentifier() and any(_is_said(db, name, path) for path in files)
            is_said |= is_noted and leaf.role not in ("choice", "flag")
            if (name in names or is_said or _MAKERS.match(label)) and count.origin:
                lowest_bit_cleared = apply("&", leaf, apply("-", leaf, ONE), kind="long")
                yield Condition(apply("==", lowest_bit_cleared, ZERO), count.origin, "assert")


@query
def _is_under_comment(db: Database, division: Place) -> bool:
    source = read_source(db, division.path)
    above = source.text[: division.start].rsplit("\n", 2)[1:] if source else ()
    return any(map(_SAYS.search, above))


def _divisions(count: Term) -> Iterator[Term]:
    """Only those that drop a remainder."""
    return (each.step for each in readings(count) if each.divides and each.padding <= 0)
