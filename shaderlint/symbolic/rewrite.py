"""Walk terms, and rebuild them with some parts replaced."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import reduce
from operator import and_, is_, or_

from shaderlint.symbolic.terms import (
    FALSE,
    TRUE,
    UNTRACED,
    Term,
    apply,
    conjuncts,
    named,
    negate,
    opaque,
)


def subterms(*terms: Term) -> Iterator[Term]:
    """Each distinct part once, parents first, left to right."""
    seen: set[int] = set()
    pending = list(reversed(terms))
    while pending:
        term = pending.pop()
        if term.digest not in seen:
            seen.add(term.digest)
            yield term
            pending.extend(reversed(term.args))


def unknowns(*terms: Term) -> list[Term]:
    return [term for term in subterms(*terms) if term.op == "unknown"]


def bare(term: Term) -> Term:
    """The value, without the names of the variables that it passed through."""
    while term.op == "named":
        term = term.args[0]
    return term


def uncast(term: Term) -> Term:
    """The value under any names and casts."""
    while term.op in ("named", "cast"):
        term = term.args[0]
    return term


class Rewriter:
    """Replaces, from the top down, each part for which a function or a table gives a term."""

    def __init__(self, replace: Callable[[Term], Term | None] | Mapping[Term, Term]) -> None:
        self._replace = replace if callable(replace) else replace.get
        # A table's keys can only be in a term that has their symbols, and is as large.
        self._any_of: int | None = None
        self._all_of = self._least_weight = 0
        if not callable(replace) and all(symbols := [key.symbols for key in replace]):
            self._any_of, self._all_of = reduce(or_, symbols, 0), reduce(and_, symbols, -1)
            self._least_weight = min([key.weight for key in replace], default=0)
        # Keyed by identity, since equal terms differ in where they were written.
        self._done: dict[int, Term] = {}
        self._kept_alive: list[Term] = []

    def __call__(self, term: Term) -> Term:
        if self._any_of is not None and (
            not term.symbols & self._any_of
            or self._all_of & ~term.symbols
            or term.weight < self._least_weight
        ):
            return term
        done = self._done.get(id(term))
        if done is None:
            done = self._done[id(term)] = self._replace(term) or self._rebuild(term)
            self._kept_alive.append(term)
        return done

    def _rebuild(self, term: Term) -> Term:
        if not term.args:
            return term
        args = [self(arg) for arg in term.args]
        if all(map(is_, args, term.args)):
            return term
        if term.op == "named":
            return named(term.data, args[0], term.origin)
        if term.op == "opaque":
            return opaque(term.data, args, term.kind, term.origin, term.ids & UNTRACED)
        kind = None if term.kind == "unknown" else term.kind
        return apply(term.op, *args, kind=kind, origin=term.origin)


def assuming(conditions: Iterable[Term]) -> Rewriter:
    """Simplifies terms, given that the conditions hold."""
    known: dict[Term, Term] = {}
    for condition in conditions:
        for part in conjuncts(condition):
            if part.op == "==" and part.args[1].value is not None and part.args[0].value is None:
                known[bare(part.args[0])] = part.args[1]
            if part.kind == "bool":
                known[part], known[negate(part)] = TRUE, FALSE
            if part.op == "!":
                known[part.args[0]] = FALSE
    return Rewriter(known)


def without_dividends(term: Term, most: int, lost: Callable[[Term], Term]) -> Term:
    """A smaller term that still shows its divisions: each large value under one is `lost`."""

    def under(part: Term) -> Term | None:
        if part.weight <= most or part.value is not None:
            return part
        return lost(part) if part.op in ("named", "select") else None

    def above(part: Term) -> Term | None:
        if part.weight <= most or part.value is not None:
            return part
        return cut(part) if part.op in ("/", "//", ">>") else None

    cut = Rewriter(under)
    return Rewriter(above)(term)
