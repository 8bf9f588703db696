"""A file's dispatch calls, each followed out to the callers that choose its kernel and count."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence

from shaderlint.flow.callers import callers_of
from shaderlint.flow.references import FunctionId
from shaderlint.limits import (
    MAX_FILES_FOR_OBJECT,
    MAX_ROUTES,
    MAX_ROUTES_IN_CLOSURE,
    MAX_ROUTES_MEETING,
    MAX_WRAPPER_DEPTH,
    LimitExceeded,
)
from shaderlint.link.launchers import words_of
from shaderlint.link.launches import Batch, Launch, LaunchId, Outcome, Route
from shaderlint.link.routes import read_batch
from shaderlint.link.sites import candidates_in
from shaderlint.queries import Database, query
from shaderlint.source.words import files_with
from shaderlint.syntax.units import declares

_BATCH = 24
"""A batch is part of many queries' keys."""


@query
def launches_in(db: Database, path: str) -> tuple[LaunchId, ...]:
    calls = candidates_in(db, path)
    routes = [Route(call) for call in calls if not _has_twin(db, call.function)]
    return tuple(each for found in _followed(db, routes).values() for each in found)


@query
def _has_twin(db: Database, function: FunctionId) -> bool:
    """Whether another back end's method has the same callers, and speaks for both."""
    own = function.definition
    if not own.scope or function.nesting:
        return False
    naming = [path for path in files_with(db, own.name) if words_of(db, path)]
    ahead = [path for path in naming if _rank(db, path) < _rank(db, own.unit)]
    # Scenes and passes override one method too, but they all call the same API.
    words, is_other = set(words_of(db, own.unit)), _rank(db, own.unit)[0]
    ahead = [p for p in ahead if _rank(db, p)[0] != is_other or words.isdisjoint(words_of(db, p))]
    twins = {
        call.function
        for path in ahead
        if declares(db, path, own.name)
        for call in candidates_in(db, path)
        if call.function.definition.name == own.name
    }
    calls = set(callers_of(db, function).calls) if twins else None
    return any(calls and calls <= set(callers_of(db, twin).calls) for twin in twins)


def _rank(db: Database, path: str) -> tuple[bool, str]:
    """Vulkan goes first: it forgives least, so what is right on it is right on the others."""
    return not any(word.startswith("vkCmd") for word in words_of(db, path)), path


def launch_at(db: Database, wanted: LaunchId) -> Launch:
    launch = _outcome(db, wanted).launch
    assert launch is not None
    return launch


def _outcome(db: Database, wanted: LaunchId) -> Outcome:
    return read_batch(db, wanted.batch).outcomes[wanted.number]


def _batched(routes: Sequence[Route], may_open: bool) -> dict[Route, LaunchId]:
    meeting = Counter(route.last.function for route in routes)
    groups: dict[tuple[str, bool], list[Route]] = {}
    for route in sorted(routes, key=lambda each: each.last.function.definition):
        function = route.last.function
        most = MAX_ROUTES_IN_CLOSURE if function.nesting else MAX_ROUTES_MEETING
        is_crowded = meeting[function] > most
        groups.setdefault((function.definition.unit, is_crowded), []).append(route)
    batches = [
        Batch(tuple(group[at : at + _BATCH]), may_open, is_crowded)
        for (_, is_crowded), group in groups.items()
        for at in range(0, len(group), _BATCH)
    ]
    return {r: LaunchId(batch, n) for batch in batches for n, r in enumerate(batch.routes)}


def _longer(db: Database, route: Route, outcome: Outcome) -> list[Route]:
    function = outcome.function
    if function is None:
        return []
    calls = callers_of(db, function, MAX_FILES_FOR_OBJECT if outcome.launch else None).calls
    inside = {function, *(each for each, _ in route.steps)}
    chooser = len(route.steps) + 1 if outcome.chooses else route.chooser
    return [
        Route(route.site, (*route.steps, (function, call)), chooser)
        for call in calls
        if call.function not in inside
    ]


def _followed(db: Database, routes: Sequence[Route]) -> dict[Route, list[LaunchId]]:
    """The routes are all of one length."""
    if len(routes) > MAX_ROUTES:
        raise LimitExceeded(f"over {MAX_ROUTES} chains of calls lead to its dispatches")
    ids = _batched(routes, bool(routes) and len(routes[0].steps) < MAX_WRAPPER_DEPTH)
    outcomes = {route: _outcome(db, ids[route]) for route in routes}
    longer = {route: _longer(db, route, outcomes[route]) for route in routes}
    every = [each for group in longer.values() for each in group]
    above = _followed(db, every) if every else {}
    found = {route: [i for each in longer[route] for i in above[each]] for route in routes}
    for route, (launch, _, _) in outcomes.items():
        launches = (launch_at(db, each) for each in found[route])
        if launch and not any(each.pairings or each.missing for each in launches):
            found[route] = [ids[route]]
    stranded = [route for route in routes if outcomes[route].function and not found[route]]
    for route, own in _batched([route for route in stranded if not longer[route]], False).items():
        found[route] = [own] if _outcome(db, own).launch else []
    return found
