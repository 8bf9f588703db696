"""A host's terms as plain data, so that they outlive its syntax and can be cached.

An origin keeps its place, its statement's tokens, and as much of its expression as a fix rewrites.
"""

from __future__ import annotations

import marshal
from collections.abc import Hashable, Sequence
from typing import Any

from shaderlint.source.place import Place
from shaderlint.symbolic.terms import (
    Origin,
    Term,
    apply,
    const,
    named,
    opaque,
    thread_id,
    unknown,
)
from shaderlint.syntax import ir
from shaderlint.syntax.code import Code

_REWRITTEN = ("/", "//", ",")
"""The operators around which a fix asks for the places of single tokens."""
_CANONICAL = 2
"""Later versions of marshal write equal values differently."""

_Row = tuple[Any, ...]
_Places = dict[tuple[int, int], int]
Packed = tuple[bytes, tuple[Place, ...]]
"""The places stand apart, as the cache moves them with an edit."""


class Packer:
    """Gives each term and origin a number. Equal terms that were written apart stay apart."""

    def __init__(self) -> None:
        self._terms: list[_Row] = []
        self._origins: list[_Row] = []
        self._numbered: dict[int, tuple[int, Term]] = {}
        self._origin_numbers: dict[Origin, int] = {}
        self._unknowns: dict[Term, int] = {}
        self._codes: dict[Code, tuple[int, _Places]] = {}
        self._places: dict[Place, int] = {}

    def packed(self) -> Packed:
        codes = [(tuple(code.texts), places) for code, (_, places) in self._codes.items()]
        return marshal.dumps((codes, self._origins, self._terms), _CANONICAL), tuple(self._places)

    def terms(self, terms: Sequence[Term]) -> tuple[int, ...]:
        return tuple([self.term(term) for term in terms])

    def term(self, term: Term) -> int:
        known = self._numbered.get(id(term))
        if known is None:
            data = term.data
            if term.op == "unknown":
                number = self._unknowns.setdefault(term, len(self._unknowns))
                detail = data.detail if type(data.detail) in (int, str) else 0
                data = number, data.label, data.role, detail
            elif term.op == "opaque":
                data = data, term.ids
            arguments = self.terms(term.args)
            origin = self.origin(term.origin) if term.origin else None
            known = self._numbered[id(term)] = len(self._terms), term
            self._terms.append((term.op, term.kind, data, arguments, origin))
        return known[0]

    def origin(self, origin: Origin) -> int:
        number = self._origin_numbers.get(origin)
        if number is None:
            code, node, function, caller = origin
            above = self.origin(caller) if caller else None
            if code not in self._codes:
                self._codes[code] = len(self._codes), {}
            code_number, places = self._codes[code]
            for ends in _ranges_asked(code, node):
                if ends not in places:
                    places[ends] = self._places.setdefault(code.place(*ends), len(self._places))
            number = self._origin_numbers[origin] = len(self._origins)
            self._origins.append((code_number, _sketch(node), function, above))
        return number


def _ranges_asked(code: Code, node: ir.Node) -> list[tuple[int, int]]:
    ranges = [(node.first, node.last), (0, len(code.texts) - 1)]
    if type(node) is ir.Binary and node.operator in _REWRITTEN:
        ranges += [(at, at) for at in range(max(node.first - 1, 0), node.last + 1)]
    return ranges


def _sketch(node: ir.Node) -> _Row:
    if type(node) is ir.Number:
        return node.first, node.last, "number", node.value, node.kind
    if type(node) is ir.Name:
        return node.first, node.last, "name", node.name
    if type(node) is ir.Binary and node.operator in _REWRITTEN:
        return node.first, node.last, node.operator, _sketch(node.left), _sketch(node.right)
    return node.first, node.last, ""


def _node(first: int, last: int, kind: str, *parts: Any) -> ir.Node:
    if kind == "number":
        return ir.Number(first, last, *parts)
    if kind == "name":
        return ir.Name(first, last, *parts)
    if kind:
        return ir.Binary(first, last, kind, _node(*parts[0]), _node(*parts[1]))
    return ir.Opaque(first, last)


class _UnpackedCode(Code):
    functions = ()

    def __init__(self, texts: tuple[str, ...], places: _Places, every: Sequence[Place]) -> None:
        self.texts = texts
        self._places = places
        self._every = every

    @property
    def node(self) -> ir.Node:
        return ir.Unparsed(0, len(self.texts) - 1)

    def place(self, first: int, last: int) -> Place:
        """A range that was not kept is the statement, as if from a macro, so no fix edits it."""
        if (first, last) in self._places:
            return self._every[self._places[first, last]]
        whole = self._every[self._places[0, len(self.texts) - 1]]
        return whole._replace(macro=whole)


class Unpacker:
    """Builds only what is asked for. `owner` keeps its unknowns apart from another host's."""

    def __init__(self, packed: Packed, owner: Hashable) -> None:
        rows, self._places = packed
        self._code_rows, self._origin_rows, self._term_rows = marshal.loads(rows)
        self._owner = owner
        self._codes: dict[int, Code] = {}
        self._origins: dict[int, Origin] = {}
        self._terms: dict[int, Term] = {}

    def terms(self, numbers: Sequence[int]) -> tuple[Term, ...]:
        return tuple([self.term(number) for number in numbers])

    def term(self, number: int) -> Term:
        term = self._terms.get(number)
        if term is None:
            term = self._terms[number] = self._built(*self._term_rows[number])
        return term

    def _built(self, op: str, kind: Any, data: Any, parts: Sequence[int], at: int | None) -> Term:
        origin = None if at is None else self.origin(at)
        if op == "const":
            return const(data, kind, origin)
        if op == "named":
            return named(data, self.term(parts[0]), origin)
        if op == "unknown":
            number, label, role, detail = data
            return unknown((self._owner, number), label, role, kind, origin, detail)
        if op == "opaque":
            return opaque(data[0], self.terms(parts), kind, origin, data[1])
        if op == "id":
            return thread_id(data, origin)
        return apply(op, *self.terms(parts), kind=kind, origin=origin)

    def origin(self, number: int) -> Origin:
        if number not in self._origins:
            code, sketch, function, above = self._origin_rows[number]
            if code not in self._codes:
                texts, places = self._code_rows[code]
                self._codes[code] = _UnpackedCode(texts, places, self._places)
            caller = None if above is None else self.origin(above)
            self._origins[number] = Origin(self._codes[code], _node(*sketch), function, caller)
        return self._origins[number]
