"""Inputs and groups at which a kernel's bounds fall inside a group."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from shaderlint.facts import Condition
from shaderlint.kernels.machine.lanes import DATA, UNSEEN, Derived
from shaderlint.kernels.machine.trace import Setup
from shaderlint.rules.support.crossing import crossings
from shaderlint.rules.support.effects import upper_bound
from shaderlint.rules.support.scenes import (
    GROUP_IDS,
    LOCAL_IDS,
    Point,
    Scene,
    axes_in,
    local_ids,
    threads_of,
)
from shaderlint.rules.support.traces import Traced
from shaderlint.symbolic.render import name_of
from shaderlint.symbolic.rewrite import subterms, uncast, unknowns
from shaderlint.symbolic.sampling import Sample, Sampler, spread
from shaderlint.symbolic.terms import ANY_GROUP, ANY_LOCAL, GROUP, UNTRACED, Term

TRIAL_VALUES = (1001, 131, 3)
"""For what is only known at run time: multiples of no usual size, over any wave, and under."""
_DIVISIONS = ("/", "//", "%", ">>")
_MOST_GROUPS = 3


def at_edges(scene: Scene, setup: Setup, conditions: Sequence[Condition]) -> Iterator[Setup]:
    """Runs in which some tests may let only a part of a group through."""
    tests = list(dict.fromkeys(c.term for c in conditions if _is_decidable(scene, c.term)))
    inputs = list(dict.fromkeys(_inputs(*tests)))
    for value in TRIAL_VALUES if inputs else TRIAL_VALUES[: bool(tests)]:
        chosen = dict.fromkeys(inputs, value)
        if (counts := counts_with(scene, setup, chosen)) is None:
            continue
        env: dict[Term, Sample] = {**chosen, **dict.fromkeys(LOCAL_IDS + GROUP_IDS, 0)}
        groups: list[Point] = [(0, 0, 0)]
        for axis, count in enumerate(counts):
            found = [
                at for at in crossings(tests, GROUP_IDS[axis], env) if count is None or at < count
            ]
            groups += [
                (at * (axis == 0), at * (axis == 1), at * (axis == 2))
                for at in found[:_MOST_GROUPS]
            ]
        for group in groups:
            if _may_part(tests, {**env, **dict(zip(GROUP_IDS, group, strict=True))}, setup.size):
                yield setup._replace(groups=(group,), chosen=tuple(chosen.items()))


def _may_part(tests: Sequence[Term], env: dict[Term, Sample], size: Point) -> bool:
    threads = threads_of(size, ANY_LOCAL)
    sample = Sampler({**env, **local_ids(threads)})
    return any(len(set(spread(sample(test), 1))) > 1 or sample(test) is None for test in tests)


def counts_with(scene: Scene, setup: Setup, chosen: dict[Term, int]) -> list[int | None] | None:
    """None where the host would not dispatch with these values."""
    host = Sampler(chosen)
    conditions = scene.run.dispatch.conditions if scene.run else ()
    values = [host(count) for count in setup.counts]
    counts = [int(each) if isinstance(each, int | float) else None for each in values]
    is_refused = any(host(each.term) == 0 for each in conditions)
    return None if is_refused or any(each is not None and each < 1 for each in counts) else counts


def last_group(traced: Traced) -> Setup | None:
    """The one in which the data ends, where the host rounds its count up to get it."""
    scene, guards = traced.scene, traced.trace.fill_guards
    if scene.run is None or scene.run.dispatch.has_unread_check:
        return None
    free = {each for each in unknowns(*scene.run.counts) if each.role in ("input", "length")}
    tests = [each for each in guards if upper_bound(each.term) and set(unknowns(each.term)) <= free]
    for setup in at_edges(scene, traced.setup, tests):
        if None not in (counts_with(scene, setup, dict(setup.chosen)) or [None]):
            return setup
    return None


def at_one_extent(traced: Traced) -> Setup | None:
    """A run whose counts come from one choice of the host's extents, for a kernel that works in
    place at a distance which only they decide."""
    scene, setup = traced.scene, traced.setup
    if scene.run is None or scene.run.dispatch.has_unread_check or not setup.groups[1:]:
        return None
    free = [each for each in unknowns(*setup.counts) if each.role in ("input", "length")]
    if traced.trace.gave_up or traced.trace.conflicts or traced.trace.in_place.isdisjoint(free):
        return None
    chosen = dict.fromkeys(free, 4 * max(setup.size))
    x, y, z = counts_with(scene, setup, chosen) or [None] * 3
    if not (x and y and z):
        return None
    groups = (0, 0, 0), (min(x - 1, 1), 0, 0), (0, min(y - 1, 1), 0), (x - 1, y - 1, z - 1)
    return setup._replace(groups=tuple(dict.fromkeys(groups)), chosen=tuple(chosen.items()))


def given_text(setup: Setup) -> str:
    named = [(term, value) for term, value in setup.chosen if term.op == "unknown"]
    given = " and ".join(f"{name_of(term)} = {value}" for term, value in named[:3])
    return f"with {given}, " if given else ""


def _inputs(*terms: Term) -> Iterator[Term]:
    """The run-time values that all of a group's threads share."""
    for term in terms:
        if term.op == "unknown" or (term.op == "opaque" and not term.ids & (ANY_LOCAL | DATA)):
            if (
                term.role not in ("limit", "choice", "queried-size")
                and getattr(term, "feeds", None) is None
            ):
                if term.data != "?":
                    yield term
        elif term.weight < 400 and type(term) is not Derived:
            yield from _inputs(*term.args)


def _is_decidable(scene: Scene, test: Term) -> bool:
    sides = upper_bound(test)
    is_bounds_check = sides is not None and bool(sides[0].ids & ANY_GROUP)
    # A check of the global id parts the last group, wherever its bound came from.
    if test.ids & (UNTRACED | UNSEEN) and not (
        sides and is_bounds_check and not sides[0].ids & (UNTRACED | UNSEEN)
    ):
        return False
    if test.ids & DATA or (sides and is_bounds_check and _stops_short(scene, *sides)):
        return False
    parts = list(subterms(test))
    # Between whole numbers it would round, and `n / 32 * 32` keeps a warp together.
    if any(part.op == "/" and part.kind == "unknown" for part in parts):
        return False
    # A row's length may well be a multiple of the group's size.
    return not any(
        part.op in _DIVISIONS and part.ids & ANY_LOCAL and part.args[1].value is None
        for part in parts
    )


def _stops_short(scene: Scene, position: Term, extent: Term) -> bool:
    """Whether no thread gets to a bound of unknown value, since the count is not rounded up."""
    if scene.run is None or extent.value is not None:
        return False
    if any(each.role in ("input", "length") for each in unknowns(extent)) and extent.op != "opaque":
        return False
    counts = [uncast(scene.run.counts[axis]) for axis in axes_in(position.ids, GROUP)]
    return all(
        count.op in ("/", "//", ">>") and uncast(count.args[0]).op not in ("+", "-")
        for count in counts
    )
