"""The files that implement shader classes, and the kernels that those build."""

from __future__ import annotations

from shaderlint.analysis.device.kernels import EntryKey
from shaderlint.hosts import unreal as api
from shaderlint.queries import Database, query
from shaderlint.source.kinds import language_of
from shaderlint.source.words import files_with


@query
def implementing_files(db: Database) -> tuple[str, ...]:
    paths = {path for macro in api.IMPLEMENTING_MACROS for path in files_with(db, macro)}
    return tuple(sorted(path for path in paths if language_of(db, path) == "cpp"))


@query
def _kernels_by_root(db: Database) -> dict[str, list[EntryKey]]:
    kernels: dict[str, list[EntryKey]] = {}
    for path in implementing_files(db):
        # Imported late, since most projects have no such file.
        from shaderlint.analysis.linking.unreal.classes import classes_in, keys_of

        try:
            keys = [key for shader in classes_in(db, path) for key in keys_of(db, shader)]
        except Exception:
            # That file's own analysis reports it.
            continue
        for key in keys:
            kernels.setdefault(key.source.path, []).append(key)
    return kernels


@query
def built_from(db: Database, root: str) -> tuple[EntryKey, ...]:
    """The kernels that shader classes make of a file, dispatched or not."""
    return tuple(dict.fromkeys(_kernels_by_root(db).get(root, ())))
