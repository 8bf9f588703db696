"""The files worth searching for a function's callers or a variable's writers."""

from __future__ import annotations

import re
from collections.abc import Sequence
from functools import partial
from typing import TYPE_CHECKING

from shaderlint.analysis.evaluator.frames import Frame, Stored
from shaderlint.analysis.evaluator.names import declarator_of
from shaderlint.hosts.dispatches import is_api_source
from shaderlint.index.lookup import files_in_language, is_header
from shaderlint.limits import MAX_FILES_FOR_NAME
from shaderlint.queries import Database, query
from shaderlint.source.files import files_named, read_source
from shaderlint.source.paths import distance, folder_of, is_under, name_of, nearest, without_copies
from shaderlint.source.words import files_with
from shaderlint.syntax.definitions import Function, Unit

if TYPE_CHECKING:
    from shaderlint.analysis.host.evaluator import HostEvaluator

_FEW_FILES = 6
_SHARED_BEYOND_FILE = frozenset({"public", "internal", "protected", "pub", "partial"})


def caller_files(ev: HostEvaluator, frame: Frame, function: Function) -> Sequence[str] | None:
    """None where there are too many."""
    db, language = ev.db, frame.unit.language
    owner = ev.names.own_class(frame)
    if language == "cpp":
        home = owner.definition.path if owner else function.path
        private = not is_header(home) and (owner is not None or "static" in function.head.texts)
    else:
        private = language == "csharp" and _SHARED_BEYOND_FILE.isdisjoint(function.head.texts)
    if private:
        return [function.path]
    holding = without_copies(files_in_language(db, function.name, language), function.path)
    paths = [path for path in holding if not is_api_source(path)]
    if owner is None and language == "cpp" and not is_header(function.path):
        # Another program in the same tree may have its own function of this name.
        if sum(_may_define(db, path, function.name) for path in paths[:MAX_FILES_FOR_NAME]) > 1:
            paths = [path for path in paths if is_under(path, folder_of(function.path))]
        paths = [
            path
            for path in paths
            if path == function.path or not _may_define(db, path, function.name)
        ]
    if len(paths) > MAX_FILES_FOR_NAME and owner is not None:
        family = {f.definition.name for f in ev.lookup.lineage(owner)}
        related = {path for name in family for path in files_with(db, name)}
        paths = [path for path in paths if path in related]
    return paths if len(paths) <= MAX_FILES_FOR_NAME else None


def writer_files(db: Database, variable: Stored, reader: Unit) -> Sequence[str] | None:
    """None where there are too many."""
    anchor = variable.found or variable.owner
    home, unit = (anchor.definition.path, anchor.unit) if anchor else (reader.path, reader)
    declarator = declarator_of(variable.found)
    qualifiers = declarator.qualifiers if declarator else frozenset()
    if unit.language == "cpp":
        private = not is_header(home) and (variable.owner is not None or "static" in qualifiers)
    else:
        private = _SHARED_BEYOND_FILE.isdisjoint(qualifiers) and unit.language == "csharp"
    if private or (variable.found is None and variable.owner is None):
        return [home]
    paths = without_copies(files_in_language(db, variable.name, unit.language), home)
    if unit.language == "csharp" and variable.owner and len(paths) <= 4 * MAX_FILES_FOR_NAME:
        # A bare name in a file that never names the class is some other class's field.
        naming = set(files_with(db, variable.owner.definition.name))
        paths = [
            p
            for p in paths
            if p in (home, reader.path)
            or _may_assign(db, p, variable.name if p in naming else "." + variable.name)
        ]
    if len(paths) <= _FEW_FILES:
        return paths
    scope = variable.found.definition.scope if variable.found else ()
    related = set(files_with(db, scope[-1])) if scope else {home}
    stem = home.rpartition(".")[0]
    near = [p for p in paths if p in related or p.startswith(stem)]
    if len(near) > _FEW_FILES:
        near = [p for p in near if p.startswith(stem) or _may_assign(db, p, variable.name)]
    if len(paths) <= 4 * MAX_FILES_FOR_NAME:
        # Where the class is never named, only `object.field` can be this field.
        marks = (".", "->") if variable.owner else ("",)
        near += [
            path
            for path in paths
            if path not in near and any(_may_assign(db, path, m + variable.name) for m in marks)
        ]
    if unit.language == "cpp" and len(near) > _FEW_FILES:
        near = [path for path in near if _may_include(db, path, home)]
    return near if len(near) <= MAX_FILES_FOR_NAME else None


def sharing_files(db: Database, name: str, unit: Unit) -> list[str]:
    """The nearest other scripts that may assign to one of a script's top-level variables."""
    paths = files_in_language(db, name, unit.language)
    others = [path for path in paths[: 4 * MAX_FILES_FOR_NAME] if path != unit.path]
    writing = [path for path in others if _may_assign(db, path, name)]
    return sorted(writing, key=partial(distance, unit.path))[:_FEW_FILES]


@query
def _may_assign(db: Database, path: str, name: str) -> bool:
    source = read_source(db, path)
    pattern = rf"{re.escape(name)}(?:\.\w+|\[[^\]\n]*\])*\s*(?:[-+*/|&]?=(?!=)|\+\+|--)"
    return source is not None and re.search(pattern, source.text) is not None


@query
def _may_define(db: Database, path: str, name: str) -> bool:
    """Whether a C++ source file has a free function of a name, going by its text."""
    source = None if is_header(path) else read_source(db, path)
    pattern = rf"{re.escape(name)}(?<=[\s*&]{re.escape(name)})\s*\([^;{{}}()]*\)\s*\{{"
    return source is not None and re.search(pattern, source.text) is not None


def _may_include(db: Database, path: str, header: str) -> bool:
    """Of a header's namesakes in other programs of the tree, a file sees the nearest."""
    return header in nearest(files_named(db, name_of(header).lower()) or (header,), path)
