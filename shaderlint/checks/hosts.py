"""The findings and the rows for one host file's dispatches."""

from __future__ import annotations

from functools import partial

from shaderlint.checks.applying import check_dispatch, check_name, context_for, merged
from shaderlint.checks.capacities import is_capped
from shaderlint.checks.guard import guarded
from shaderlint.checks.interfaces import interface_findings
from shaderlint.checks.problems import unread_in
from shaderlint.checks.sharing import may_share_work
from shaderlint.checks.surplus import idles_past
from shaderlint.coverage.cover import cover
from shaderlint.coverage.remainders import rounded_up_in
from shaderlint.coverage.verdicts import verdict
from shaderlint.facts import Run, constants
from shaderlint.findings import Analysis, DispatchRow, LinkRow
from shaderlint.limits import MAX_FILES_FOR_NUMBER
from shaderlint.link.following import launches_in
from shaderlint.link.launchers import dispatch_words
from shaderlint.link.launches import LaunchId
from shaderlint.link.runs import Launched, dispatch_at, launched_at
from shaderlint.queries import Database, query
from shaderlint.rules.analysis.unresolved import lost_size, undecided
from shaderlint.rules.gate import admitted
from shaderlint.source.words import files_with
from shaderlint.symbolic.render import name_of, render
from shaderlint.symbolic.rewrite import uncast
from shaderlint.symbolic.terms import Term
from shaderlint.syntax.units import host_unit

_ON_COUNTS = {
    *("divisor-mismatch", "truncating-division", "threads-as-groups", "missing-bounds-check"),
    *("swapped-launch-arguments", "comma-in-dim3", "incomplete-coverage", "buffer-too-small"),
    *("empty-dispatch", "too-many-groups"),
}


@query
def host_analysis(db: Database, path: str) -> Analysis:
    return guarded(path, partial(_analyse, db, path))


def _analyse(db: Database, path: str) -> Analysis:
    launches, unit = launches_in(db, path), host_unit(db, path)
    parts = [_launch_analysis(db, path, launch) for launch in launches]
    parts.append(unread_in(db, path, unit.problems if unit else (), matters=bool(launches)))
    return Analysis(
        merged(finding for part in parts for finding in part.findings),
        (),
        tuple(dict.fromkeys(row for part in parts for row in part.dispatches)),
        tuple(dict.fromkeys(problem for part in parts for problem in part.problems)),
    )


@query
def _launch_analysis(db: Database, path: str, launch: LaunchId) -> Analysis:
    return guarded(path, partial(_check_launch, db, path, launch))


def _check_launch(db: Database, path: str, launch: LaunchId) -> Analysis:
    dispatch, runs = launched = launched_at(db, launch)
    context = context_for(db)._replace(
        may_share_work=partial(may_share_work, db),
        is_rounded_up=partial(_is_rounded_up, db, path),
        idles_past=partial(idles_past, db),
        is_capped=partial(is_capped, db),
    )
    findings = list(check_dispatch(dispatch, runs, context))
    on_counts = [each for each in findings if each.rule in _ON_COUNTS]
    row = _row(launched)._replace(coverage=verdict(dispatch, runs, on_counts))
    if row.coverage.verdict == "undecided":
        findings.append(admitted(undecided(row)))
    elif claim := lost_size(dispatch.size or (), dispatch.place, "this launch"):
        findings.append(admitted(claim))
        row = row._replace(has_lost_size=True)
    findings += [found for name in dispatch.missing for found in check_name(db, name)]
    findings += interface_findings(db, launch)
    return Analysis(tuple(findings), (), (row,))


def _is_rounded_up(db: Database, path: str, value: tuple[str, ...]) -> bool:
    """In its own file; or in another, for a member that is reached by the same names."""
    holder, _, member = value[0].rpartition(".")
    others = files_with(db, member) if holder and member.isidentifier() else ()
    hosts = [each for each in others if each in dispatch_words(db)]
    near = hosts if len(hosts) <= MAX_FILES_FOR_NUMBER else ()
    names = (theirs[0] for each in near for theirs in _rounded_up(db, each))
    # Where a whole object was lost, only the full name tells its members apart.
    start = 0 if value[0].startswith(f"{value[1]}.") else 1
    return any(value[start:] == own[start:] for own in _rounded_up(db, path)) or value[0] in names


@query
def _rounded_up(db: Database, path: str) -> frozenset[tuple[str, ...]]:
    dispatches = (dispatch_at(db, launch) for launch in launches_in(db, path))
    return frozenset(rounded_up_in(count for each in dispatches for count in each.counts))


def shared_bytes(run: Run) -> int | None:
    sizes = [shared.bytes for shared in run.kernel.behaviour.shared if not shared.is_dynamic]
    known = [run.bind(size).integer if size else None for size in sizes]
    if run.dispatch.shared_bytes is not None:
        known.append(run.dispatch.shared_bytes.integer)
    return None if None in known else sum(size or 0 for size in known)


def _shown(extent: Term) -> str:
    return "?" if uncast(extent).role == "lost" else name_of(extent)


def _row(launched: Launched) -> DispatchRow:
    dispatch, runs = launched
    counts = runs[0].counts if len({run.counts for run in runs}) == 1 else dispatch.counts
    x, y, z = (None if dispatch.indirect else render(count) for count in counts)
    links = (
        LinkRow(
            run.kernel.root,
            run.kernel.entry,
            run.kernel.size_place,
            constants(run.size),
            run.evidence,
            cover(run),
            shared_bytes(run),
            run.guess,
            run.assumptions,
            tuple((name, tuple(map(_shown, sides))) for name, sides in run.lengths.items()),
        )
        for run in runs
    )
    return DispatchRow(
        dispatch.call,
        dispatch.api,
        (x, y, z),
        constants(counts),
        dispatch.via,
        tuple(dict.fromkeys(links)),
        dispatch.indirect or dispatch.is_counted_by_kernel,
        "" if runs else dispatch.unlinked or "the conditions on the way to it never hold",
    )
