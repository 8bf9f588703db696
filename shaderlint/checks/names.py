"""The kernel names that Unity scripts and Unreal shader classes ask for, dispatched or not."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial

from shaderlint.checks.applying import check_name, merged
from shaderlint.checks.guard import guarded
from shaderlint.facts import MissingKernel
from shaderlint.findings import Analysis
from shaderlint.flow.engine import Engine
from shaderlint.link.unity.linker import UnityLinker
from shaderlint.link.unreal.classes import classes_in, implementing_files, missing_entry
from shaderlint.models.unity import FIND_KERNEL
from shaderlint.names.lookup import files_in_language
from shaderlint.queries import Database, query
from shaderlint.source.files import read_source
from shaderlint.source.kinds import language_of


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
        for finding in check_name(db, missing)
    ]
    return Analysis(merged(findings))


def _missing(db: Database, path: str) -> Iterator[MissingKernel]:
    if language_of(db, path) == "cpp":
        yield from filter(None, (missing_entry(db, shader) for shader in classes_in(db, path)))
    else:
        yield from UnityLinker(Engine(db)).missing(path)


def _is_written_whole(db: Database, missing: MissingKernel) -> bool:
    """A name that is spliced together is no text that a fix could replace."""
    source, place = read_source(db, missing.place.path), missing.place
    return source is not None and source.text[place.start : place.end] == f'"{missing.name}"'
