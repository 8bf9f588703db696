"""The host's evaluator with the whole project in reach: callers and stores close its entries."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from shaderlint.evaluator.frames import Expr, Field, Frame, Point, Stored, wants_object
from shaderlint.evaluator.sources import NOTHING, Initial
from shaderlint.evaluator.variables import chained
from shaderlint.facts import Condition
from shaderlint.flow.entries import Entries, Ways, without
from shaderlint.flow.host import AnyInstance, HostEvaluator, relabelled
from shaderlint.flow.objects import Objects
from shaderlint.flow.references import DefinitionId
from shaderlint.limits import (
    MAX_ALTERNATIVES,
    MAX_FIELD_DEPTH,
    MAX_HOST_TERM,
    MAX_JUMPS,
    MAX_JUMPS_FOR_TEST,
)
from shaderlint.models.members import EXTENT
from shaderlint.queries import Database
from shaderlint.symbolic.rewrite import Rewriter, bare, subterms, uncast, unknowns
from shaderlint.symbolic.terms import Term, apply, cast, const, unknown


class _Closed(NamedTuple):
    term: Term
    points: tuple[Point, ...] = ()
    """The calls and the writes that supplied it."""


class _Reach(NamedTuple):
    parameters: bool = True
    is_near: bool = False
    """Writers are sought only where they are few. Tests lead all over a project otherwise."""


class Engine(HostEvaluator):
    def __init__(self, db: Database) -> None:
        super().__init__(db)
        self.entries = Entries(self)
        self.is_spent = False
        """It has entered a function that only a pinned call supplies, and cannot forget that."""
        self.ensured: dict[tuple[Expr, bool], tuple[list[Condition], list[Frame]]] = {}
        """What holds once a statement's calls have returned."""
        self._open_in: DefinitionId | None = None
        self._closed: dict[tuple[Term, _Reach], _Closed] = {}
        self._jumps = self._near_jumps = 0

    def start_over(self, open_in: DefinitionId | None, pins: bool) -> None:
        """Leave the parameters of `open_in`, and of the functions in it, to each caller."""
        self._open_in, self.objects = open_in, Objects(self)
        if self.references.pinned or pins:
            self.references.pinned.clear()
            self.entries, self._closed, self.ensured = Entries(self), {}, {}

    def function_in(self, callee: Expr) -> Expr | None:
        found = super().function_in(callee)
        self.is_spent |= bool(found and self.references.pinned and found.frame is not callee.frame)
        return found

    def is_open(self, entry: Term) -> bool:
        frame = self.parameter_of(entry)
        function = self.references.id_of(frame) if frame else None
        if function is None or function.definition != self._open_in:
            return False
        return bool(self.entries.callers(function, None).calls) and not self.is_kept(entry)

    def is_kept(self, parameter: Term) -> bool:
        """Whether it is a field of an object that its callers only keep, and do not fill in."""
        source = parameter.data.detail
        depth = sum(isinstance(part, Field) for part in source.path)
        if not depth or self.entries.is_in_context(source):
            return depth > 0
        passed = [bare(term) for term in self.entries.ways(parameter).terms]
        kept = [term.data.detail for term in passed if term.role == "entry"]
        return len(kept) == len(passed) and all(
            isinstance(each, Initial)
            and (isinstance(each.variable, Stored) or depth >= MAX_FIELD_DEPTH)
            and not any(isinstance(part, Term) for part in each.path)
            and not wants_object(each.path)
            for each in kept
        )

    def ways_into(self, entry: Term) -> Term | None:
        if entry.role != "entry":
            return entry
        ways = self.entries.ways(entry)
        if len(ways.terms) < 2:
            return next(iter(ways.terms), NOTHING)
        tests = (apply("==", ways.choice, const(at)) for at in range(len(ways.terms) + 1))
        return chained(list(zip(tests, [*ways.terms, NOTHING], strict=True)))

    def closed(self, term: Term, parameters: bool = True) -> Term:
        """Without `parameters`, those stay entries, and only fields and globals are closed."""
        return self._close(term, _Reach(parameters)).term

    def closed_test(self, term: Term) -> Term:
        return self._close(term, _Reach(is_near=True)).term

    def suppliers(self, terms: Sequence[Term]) -> list[Point]:
        """The calls and the writes from which the entries in some terms have their values."""
        return list(dict.fromkeys(p for term in terms for p in self._close(term, _Reach()).points))

    def _close(self, term: Term, reach: _Reach) -> _Closed:
        if term.value is not None:
            return _Closed(term)
        points: list[Point] = []
        near = _Reach(reach.parameters, True)

        def replace(part: Term) -> Term | None:
            if part.role == "entry" and (reach.parameters or not self.parameter_of(part)):
                closed = self._of_entry(part, reach)
                points.extend(closed.points)
                return relabelled(closed.term, part.data.label)
            if part.op != "select":
                return part if part.value is not None else None
            test, then, otherwise = part.args
            if (taken := self._close(test, near).term.value) is not None:
                return rewrite(then if taken else otherwise)
            arms = rewrite(then), rewrite(otherwise)
            # Again, as the test may be of a value that an arm has since followed in full.
            return apply("select", self._close(test, near).term, *arms, origin=part.origin)

        rewrite = Rewriter(replace)
        closed = _Closed(rewrite(term), tuple(points))
        vars(rewrite).clear()  # It and `replace` hold each other, and so every term on the way.
        return closed

    def _of_entry(self, entry: Term, reach: _Reach) -> _Closed:
        key, label = (entry, reach), f"`{entry.data.label}`"
        if known := self._closed.get((entry, _Reach(reach.parameters))) or self._closed.get(key):
            return known
        if self._jumps >= MAX_JUMPS or self._near_jumps >= MAX_JUMPS_FOR_TEST:
            return _Closed(self._unknown(entry, f"{label}, which comes from too far away"))
        if reach.is_near and not self.entries.is_near(entry):
            return _Closed(self._unknown(entry, f"{label}, which may be set in many places"))
        self._closed[key] = _Closed(self._unknown(entry, f"{label}, which depends on itself"))
        self._jumps += 1
        self._near_jumps += reach.is_near
        try:
            term, points = self._of_ways(entry, self.entries.ways(entry), reach)
        finally:
            self._jumps -= 1
            self._near_jumps -= reach.is_near
        if term.weight > MAX_HOST_TERM and term.value is None:
            term = self.reduced(term) or self._unknown(entry, f"{label}, which is too involved")
        elif entry.kind == "bool" and any(each.role == "lost" for each in unknowns(term)):
            term = self._unknown(entry, label)
        self._closed[key] = _Closed(cast(term, entry.kind), points)
        return self._closed[key]

    def _unknown(self, entry: Term, why: str) -> Term:
        if entry.kind == "bool":
            return unknown(("flag", entry.digest), entry.data.label, "flag", "bool")
        return self.lost(entry, why, entry.kind)

    def _of_ways(self, entry: Term, ways: Ways, reach: _Reach) -> _Closed:
        source = entry.data.detail
        if isinstance(source, AnyInstance):
            return _Closed(self._agreed(entry, source, ways))
        closed = [self._close(term, reach) for term in ways.terms]
        points = (*ways.points, *(point for each in closed for point in each.points))
        arms = [(at, arm) for at, each in enumerate(closed) if (arm := without(each.term, NOTHING))]
        if ways.resets:
            arms = [
                (at, term) for at, term in arms if term.value != 0 or term.kind == "bool"
            ] or arms
        distinct = dict.fromkeys(_plain(term) for _, term in arms)
        if len(distinct) < 2:
            never = self._unknown(entry, f"`{entry.data.label}`, which is never set")
            return _Closed(arms[0][1] if arms else never, points)
        if len(arms) > MAX_ALTERNATIVES:
            # The rest stay possible, so more callers can cost a finding but never cause one.
            first = {_plain(term): (at, term) for at, term in reversed(arms)}
            rest = self._unknown(entry, f"`{entry.data.label}`, which has too many values")
            ranked = sorted(first.values(), key=lambda arm: (arm[1].value is None, arm[0]))
            arms = [*ranked[:MAX_ALTERNATIVES], (-1, rest)]
        tests = [(apply("==", ways.choice, const(at)), term) for at, term in arms]
        return _Closed(chained(tests) or NOTHING, points)

    def _agreed(self, entry: Term, instance: AnyInstance, ways: Ways) -> Term:
        """What can be said of one instance's field, given that field in all of them."""
        every, points = self._close(ways.terms[0], _Reach(is_near=True))
        roles = {each.role for each in unknowns(every)}
        # A zero that nothing in sight replaces is there to be filled in.
        if every.value is not None and not points and not self.constant(instance.field, ()):
            if every.value == 0 and entry.kind != "bool" and not instance.path:
                every, roles = NOTHING, {"lost"}
        if every.value is not None or not (roles & {"choice", "lost"} or _is_plain(every)):
            return every
        words = [part for part in (instance.field.name, *instance.path) if isinstance(part, str)]
        is_open = instance.is_free or EXTENT.fullmatch(words[-1])
        is_unset = is_open and roles == {"lost"} and not points
        if is_unset or (roles & {"input", "length"} and not _is_padded(every)):
            return unknown(("host", self.key(instance.key)), instance.label, "input", entry.kind)
        return self._unknown(entry, f"`{instance.label}`, which varies")


def _plain(term: Term) -> object:
    return bare(term) if term.value is None else term.value


def _is_plain(term: Term) -> bool:
    """Whether a term is one unknown under some names, and so says nothing about any instance."""
    return all(part.op in ("named", "cast", "unknown") for part in subterms(term))


def _is_padded(term: Term) -> bool:
    """Whether some instance's value is rounded to a multiple, so that none is surely free."""
    return any(
        (part.op in ("%", "&") and part.args[1].value is not None)
        or (part.op == "*" and any(uncast(factor).op in ("/", "//") for factor in part.args))
        for part in subterms(term)
        if part.value is None
    )
