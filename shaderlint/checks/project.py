"""The analysis of a whole project, and the steps that it can be taken in."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from typing import NamedTuple

from shaderlint.analysis.host.launchers import dispatch_words
from shaderlint.checks.applying import merged
from shaderlint.checks.hosts import host_analysis
from shaderlint.checks.kernels import helper_files, root_analysis
from shaderlint.checks.names import name_analysis, naming_files
from shaderlint.checks.usages import kernel_roots, launch_map, launchers, launches_from
from shaderlint.findings import Analysis
from shaderlint.limits import allow_deep_recursion, on_roomy_stack
from shaderlint.queries import Database, Key, key_for, query


class Step(NamedTuple):
    ask: Callable[[Database, str], object]
    path: str
    follows: tuple[str, ...] = ()
    """The files whose steps leave in memory much of what this one needs."""


@query
@on_roomy_stack
def analyse(db: Database) -> Analysis:
    allow_deep_recursion()
    parts = [host_analysis(db, path) for path in dispatch_words(db)]
    parts += [name_analysis(db, path) for path in naming_files(db)]
    parts += [root_analysis(db, root) for root in kernel_roots(db)]
    return Analysis(
        merged(finding for part in parts for finding in part.findings),
        tuple(row for part in parts for row in part.kernels),
        tuple(dict.fromkeys(row for part in parts for row in part.dispatches)),
        tuple(dict.fromkeys(problem for part in parts for problem in part.problems)),
    )


def stages(db: Database, is_shared: Callable[[], bool]) -> Iterator[list[Step]]:
    """The work behind `analyse`. A stage's steps need earlier stages, but not each other."""
    hosts = [Step(host_analysis, path) for path in dispatch_words(db)]
    hosts += [Step(name_analysis, path) for path in naming_files(db)]
    yield sorted(hosts, key=lambda step: step.path)
    roots = [Step(root_analysis, r, (r, *launchers(db, r).hosts)) for r in kernel_roots(db)]
    if is_shared():
        # One root may ask this of all the others, which each process would then work out anew.
        yield [step._replace(ask=helper_files) for step in roots]
    yield roots


def steps_after(db: Database, taken: list[Step]) -> tuple[dict[Key, object], list[Step]]:
    """What the project would answer if it had only the hosts of some steps, and what is next."""
    launches = launches_from(db, [step.path for step in taken if step.ask is host_analysis])
    roots = tuple(sorted(launches[0]))
    guesses: dict[Key, object] = {key_for(launch_map): launches, key_for(kernel_roots): roots}
    return guesses, [Step(ask, root) for root in roots for ask in (helper_files, root_analysis)]
