"""The kernel names that Unity scripts and Unreal shader classes ask for, dispatched or not."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial

from shaderlint.analysis.facts import MissingKernel
from shaderlint.analysis.linking.unreal.built import implementing_files
from shaderlint.checks.applying import apply_rules, merged
from shaderlint.checks.guard import guarded
from shaderlint.findings import Analysis
from shaderlint.hosts.unity import FIND_KERNEL
from shaderlint.index.lookup import files_in_language
from shaderlint.queries import Database, query
from shaderlint.source.files import read_source
from shaderlint.source.kinds import language_of
from shaderlint.syntax.units import host_unit


@query
def naming_files(db: Database) -> tuple[str, ...]:
    return (*files_in_language(db, FIND_KERNEL, "csharp"), *implementing_files(db))


@query
def name_analysis(db: Database, path: str) -> Analysis:
    return guarded(path, partial(_analyse, db, path))


def _analyse(db: Database, path: str) -> Analysis:
    findings = [
        finding if _is_written_whole(db, missing) else finding._replace(fix=None)
        for missing in _missing(db, path)
        for finding in apply_rules("check_name", missing)
    ]
    return Analysis(merged(findings))


def _missing(db: Database, path: str) -> Iterator[MissingKernel]:
    # Imported late: a run in which only a shader has changed needs no host evaluator.
    from shaderlint.analysis.host.evaluator import HostEvaluator
    from shaderlint.analysis.linking.unity.linker import UnityLinker
    from shaderlint.analysis.linking.unreal.classes import classes_in, missing_entry

    if language_of(db, path) == "cpp":
        yield from filter(None, (missing_entry(db, shader) for shader in classes_in(db, path)))
    elif unit := host_unit(db, path):
        yield from UnityLinker(HostEvaluator(db)).missing(unit)


def _is_written_whole(db: Database, missing: MissingKernel) -> bool:
    """A name that is spliced together is no text that a fix could replace."""
    source, place = read_source(db, missing.place.path), missing.place
    return source is not None and source.text[place.start : place.end] == f'"{missing.name}"'
