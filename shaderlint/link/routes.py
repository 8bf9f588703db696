"""Each dispatch, followed out through its callers until its kernel and its count are chosen."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import chain, filterfalse, groupby

from shaderlint.evaluator.flow import Step
from shaderlint.evaluator.frames import Expr, Frame, Point
from shaderlint.evaluator.values import GIVEN_UP
from shaderlint.facts import Triple
from shaderlint.findings import Assumption
from shaderlint.flow.checks import Checks
from shaderlint.flow.engine import Engine
from shaderlint.flow.modelled import name_of
from shaderlint.flow.objects import compatible
from shaderlint.flow.references import DefinitionId, FunctionId
from shaderlint.flow.stores import called_from
from shaderlint.kernels.kernels import root_of
from shaderlint.languages.cuda import is_hip
from shaderlint.languages.scalars import COMPONENTS
from shaderlint.limits import MAX_BLIND_CALLERS, MAX_DISPATCH_STEPS, MAX_LINK_STEPS
from shaderlint.link import counts as numbers
from shaderlint.link.comments import any_stated
from shaderlint.link.interfaces.dispatches import interface_at
from shaderlint.link.launches import Batch, Launch, Outcome, Outcomes, Pairing, Route
from shaderlint.link.linker import Linker
from shaderlint.link.links import Link, Linking
from shaderlint.link.resources.given import given_to
from shaderlint.link.resources.indirect import written_counts
from shaderlint.link.signatures import may_dispatch
from shaderlint.link.sites import Site, name_tokens, site_at
from shaderlint.models import members
from shaderlint.models.loading import BINDER_NAME
from shaderlint.queries import Database, query
from shaderlint.symbolic.packing import Packer
from shaderlint.symbolic.rewrite import bare, unknowns
from shaderlint.symbolic.terms import Term
from shaderlint.syntax import ir

_DIVISIONS = ("/", "//")


@query
def read_batch(db: Database, batch: Batch) -> Outcomes:
    packer = Packer()
    outcomes: list[Outcome] = []
    while left := batch.routes[len(outcomes) :]:
        with Engine(db) as ev:
            for (open_in, pinning), routes in groupby(left, _viewpoint):
                ev.start_over(open_in if batch.may_open else None, pinning is not None)
                outcomes += map(_Reader(ev, packer, batch).outcome, routes)
                if ev.is_spent:
                    break
    return Outcomes(tuple(outcomes), packer.packed())


def _viewpoint(route: Route) -> tuple[DefinitionId, Route | None]:
    """What a route takes to be a writer's only call must not leak into other routes."""
    return route.last.function.definition, None if route.is_chain else route


class _Reader:
    def __init__(self, evaluator: Engine, packer: Packer, batch: Batch) -> None:
        self._ev = evaluator
        self._packer = packer
        self._may_open = batch.may_open
        self._follows_numbers = batch.may_open and not batch.is_crowded
        self._linker = Linker(evaluator)

    def outcome(self, route: Route) -> Outcome:
        ev = self._ev
        ev.effort.steps = 0
        calls = self._calls(route)
        site = site_at(ev, calls[0]) if calls else None
        if site is None or not may_dispatch(ev, site) or (route.steps and self._is_dead(site)):
            return Outcome()
        counts, size = numbers.counts_of(ev, site), numbers.size_of(ev, site)
        outermost = self._outermost(site)
        terms = [*counts, *(size or ())]
        opened = [ev.closed(term, parameters=False) for term in terms]
        followed = filterfalse(_is_given_up, opened) if self._follows_numbers else ()
        for leaf in chain(*map(_deciding, followed)):
            frame = ev.parameter_of(leaf)
            is_aside = frame not in (outermost, *_frames_around(outermost))
            # What a constructor stores holds for one object, and says nothing of a queued job.
            if frame and is_aside and (ev.calls.is_constructor(frame) or not route.is_chain):
                continue
            if frame and ev.is_kept(leaf):
                continue
            # A bind that notes its pipeline queues no job: the dispatch's own callers made it.
            if frame and is_aside and outermost.parameters and BINDER_NAME.fullmatch(frame.name):
                continue
            if function := self._to_follow(frame, route):
                return Outcome(None, function, chooses=True)
        ev.effort.steps = MAX_DISPATCH_STEPS - MAX_LINK_STEPS
        linking = self._linker.link(site)
        plain = (leaf for leaf in unknowns(*opened) if ev.parameter_of(leaf) is outermost)
        is_handed = any(map(_is_plain, plain)) if site.launch.groups else bool(outermost.parameters)
        chooses = is_handed and route.chooser == len(route.steps)
        if route.chooser:
            # The wrapper's caller is reached, so only a kernel that is not in sight is sought.
            reach = MAX_BLIND_CALLERS if site.launch.stage == "compute" else 1
            is_near = len(route.steps) - route.chooser < reach and not _is_given_up(opened[0])
            is_open = linking.is_open and not linking.links and is_near
        else:
            is_open = linking.is_open and len({k.key for k in linking.links}) != 1
            is_open = is_open or self._depends(linking)
        frames = [outermost, *_frames_around(outermost)]
        function = (
            next(filter(None, (self._to_follow(each, route) for each in frames)), None)
            if self._may_open and is_open
            else None
        )
        if function:
            return Outcome(None, function, chooses)
        ev.effort.steps = 0
        closed = [ev.closed(term) for term in terms]
        linking = self._linker.settled(linking, site, closed)
        if numbers.may_be_threads(site, closed):
            if not linking.links:
                return Outcome()
            if any(each.value != 1 for each in closed):
                why = "a count that may be of threads"
                x, y, z = (ev.lost((site.call, n), why) for n in range(3))
                counts = x, y, z
        launch = self._launch(site, [*calls], route, linking, counts, size)
        is_unsure = not linking.missing and (
            not linking.links or any(k.guess and not k.is_variant for k in linking.links)
        )
        is_worth = bool(outermost.parameters or ev.names.own_class(outermost))
        reach = 0 if route.chooser else 1 if linking.links else MAX_BLIND_CALLERS
        if any_stated(ev.db):
            is_worth, reach = True, MAX_BLIND_CALLERS
        is_near = len(route.steps) - route.chooser < reach and route.is_chain
        is_named = isinstance(site.call.node, ir.Launch)
        if self._may_open and is_unsure and is_worth and is_near and not is_named:
            return Outcome(launch, ev.references.id_of(outermost), chooses)
        return Outcome(launch)

    def _depends(self, linking: Linking) -> bool:
        """Whether the caller decides among several kernels."""
        conditions = [term for link in linking.links for term in link.conditions]
        several = len({link.key for link in linking.links}) > 1
        passed = filter(self._ev.is_open, unknowns(*conditions) if several else ())
        return any(_is_fixed_somewhere(self._ev.closed_test(leaf)) for leaf in passed)

    def _calls(self, route: Route) -> list[Expr]:
        """The dispatch, and each call of the route, where those run each other."""
        ev = self._ev
        pinned = ev.references.pinned
        try:
            calls = []
            for function, caller in reversed(route.steps):
                frame = called_from(ev, caller, function)
                if frame is None or frame.call is None:
                    return []
                pinned[function] = frame
                calls.append(frame.call)
            first = ev.references.call(route.site)
            return [first, *reversed(calls)] if first else []
        finally:
            if route.is_chain:
                pinned.clear()

    def _outermost(self, site: Site) -> Frame:
        return site.chain[-1].frame

    def _to_follow(self, frame: Frame | None, route: Route) -> FunctionId | None:
        function = self._ev.references.id_of(frame) if frame and frame.call is None else None
        if function is None or any(function == each for each, _ in route.steps):
            return None
        return function if self._ev.entries.callers(function, None).calls else None

    def _is_dead(self, site: Site) -> bool:
        """Whether what a caller passes keeps the dispatch from running."""
        return any(self._ev.conditions.rules_out(call.point) for call in site.chain)

    def _launch(
        self,
        site: Site,
        calls: list[Expr],
        route: Route,
        linking: Linking,
        counts: Triple,
        size: Triple | None,
    ) -> Launch:
        ev, packer = self._ev, self._packer
        checks = Checks(ev, [*counts, *(size or ())])
        conditions = (
            *checks.conditions(site.chain),
            *(checks.never_true(site.call) if size else ()),
        )
        written = None if site.launch.groups else written_counts(ev, site, self._linker.link)
        closed = [ev.closed(term) for term in written or counts]
        sized = [ev.closed(term) for term in size or ()]
        shared = numbers.shared_bytes_of(ev, site)
        commas = numbers.commas_in([closed[0], sized[0]]) if sized and site.launch.is_packed else ()
        places = [call.step.code.place(*name_tokens(call)) for call in calls]
        is_hip_too = isinstance(site.call.node, ir.Launch) and is_hip(
            ev.db, site.call.frame.unit.path
        )
        assumed = self._told_apart(site, route) + self._linker.bindings.kept(site)
        by_words = Assumption("api-by-words", f"`{name_of(site.call)}` is the API's own call")
        return Launch(
            api="hip" if is_hip_too else site.api,
            call=places[0],
            place=places[route.chooser],
            counts=packer.terms(closed),
            via=tuple(places[1:]),
            size=packer.terms(sized) if size else None,
            shared_bytes=packer.term(ev.closed(shared)) if shared else None,
            conditions=tuple(
                (packer.term(term), packer.origin(origin), cause)
                for term, origin, cause in conditions
            ),
            has_unread_check=checks.has_unread_check(site.call),
            indirect=not (site.launch.groups or written),
            is_counted_by_kernel=bool(written),
            stage=site.launch.stage,
            commas=tuple(map(packer.origin, commas)),
            unlinked=linking.unlinked,
            missing=linking.missing,
            assumptions=(by_words,) * site.modelled.is_by_words,
            counts_threads=site.launch.threads,
            pairings=tuple(
                self._pairing(site, link._replace(assumptions=link.assumptions + assumed), closed)
                for link in linking.links
                if compatible(link.conditions, [held.term for held in conditions])
            ),
            interface=interface_at(self._linker, site, linking, closed),
        )

    def _told_apart(self, site: Site, route: Route) -> tuple[Assumption, ...]:
        """Where callers bind and a branch picks the numbers, the pairs may not be known."""
        call = next(iter(site.chain[route.chooser : -1]), None)
        arm = call and _arm_among_dispatches(call)
        if call is None or arm is None:
            return ()
        taken = self._ev.conditions.taken(Point(arm, call.frame))
        if self._ev.closed_test(taken).value is not None:
            return ()
        return (Assumption("incomplete", "this caller's kernel is dispatched on this branch"),)

    def _pairing(self, site: Site, link: Link, counts: Sequence[Term]) -> Pairing:
        ev, packer, key = self._ev, self._packer, link.key
        db = ev.db
        ev.effort.steps = 0
        given = given_to(ev, link, counts, not site.launch.groups)
        root = root_of(db, key)
        queried = [
            (
                packer.term(term),
                tuple(self._linker.queried(ev.library.size_queries[term], site, root)),
            )
            for term in unknowns(*counts)
            if term.role == "queried-size"
        ]
        return Pairing(
            key,
            root,
            link.evidence,
            link.guess,
            link.assumptions,
            packer.terms(link.conditions),
            tuple((each, packer.term(value)) for each, value in given.arguments),
            given.keeps_defaults,
            tuple((name, packer.terms(extents)) for name, extents in given.lengths),
            tuple(queried),
            given.identities,
        )


def _frames_around(frame: Frame) -> Iterator[Frame]:
    while frame.closure is not None and frame.closure.step.kind == "code":
        frame = frame.closure.frame
        yield frame


def _is_given_up(count: Term) -> bool:
    """Then each caller would cost as much again, and decide nothing."""
    return any(leaf.role == "lost" for leaf in _deciding(count))


def _deciding(term: Term, is_divisor: bool = False) -> Iterator[Term]:
    """What is open, or given up, in a count, and is not merely the extent that it divides."""
    if term.role == "lost" and term.data.detail == GIVEN_UP:
        yield term
    elif term.role == "entry":
        words = [part for part in term.data.detail.path if isinstance(part, str)]
        if is_divisor or not (words and members.EXTENT.fullmatch(words[-1])):
            yield term
    elif term.value is None and term.op != ">>":
        is_scaled = term.op == "*" and any(0 < (each.value or 0) < 1 for each in term.args)
        for part in () if is_scaled else term.args[term.op in (*_DIVISIONS, "select") :]:
            yield from _deciding(part, is_divisor or term.op in _DIVISIONS)


def _is_fixed_somewhere(term: Term) -> bool:
    """Whether some caller passes a constant. What the others pass is no better known there."""
    term = bare(term)
    if term.op == "select" and any(leaf.data.detail == "caller" for leaf in unknowns(term.args[0])):
        return any(map(_is_fixed_somewhere, term.args[1:]))
    return term.value is not None or (term.op == "opaque" and not term.args)


def _is_plain(parameter: Term) -> bool:
    path = parameter.data.detail.path
    return not path or path[0] in COMPONENTS


def _arm_among_dispatches(call: Expr) -> Step | None:
    """The arm that a call lies in, of a branch with a like call in another arm."""
    name = call.text.partition("(")[0].rstrip("0123456789D")
    step = call.step
    while (parent := step.parent) is not None:
        if parent.kind == "branch":
            for other in call.frame.flow.codes:
                if parent.holds(other) and not step.holds(other):
                    if "".join(other.code.texts[:8]).startswith(name):
                        return step
        step = parent
    return None
