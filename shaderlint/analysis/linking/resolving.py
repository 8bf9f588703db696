"""From the strings and symbols that a host uses to the shaders and entry points that they mean."""

from __future__ import annotations

import re
from collections.abc import Sequence

from shaderlint.analysis.device.interface import entries_of
from shaderlint.analysis.linking.clues import HOLE, Clue
from shaderlint.hosts import loading
from shaderlint.languages.entries import Stage
from shaderlint.languages.shaders import shader_roots
from shaderlint.queries import Database, query
from shaderlint.source.paths import folder_of, name_of, nearest
from shaderlint.syntax.definitions import ShaderSource

_LONGEST_NAME = 300


def _squeezed(name: str) -> str:
    return re.sub(r"[^a-z0-9]", "", name.lower())


@query
def _roots_by_name(db: Database) -> dict[str, tuple[str, ...]]:
    """Each root under its name with each of its endings taken off in turn, without punctuation."""
    roots: dict[str, list[str]] = {}
    for root in shader_roots(db):
        parts = name_of(root).split(".")
        for count in range(1, len(parts) + 1):
            roots.setdefault(_squeezed("".join(parts[:count])), []).append(root)
    return {name: tuple(paths) for name, paths in roots.items()}


@query
def _roots_called(db: Database, name: str) -> tuple[str, ...]:
    return _roots_by_name(db).get(name, ())


def _shared_folders(written: Sequence[str], root: str) -> int:
    """How many of the folders in a name, from the last, lie on the way to a file."""
    folders = iter(reversed(root.lower().split("/")[:-1]))
    named = [folder for folder in reversed(written) if folder.strip(".")]
    return next((n for n, folder in enumerate(named) if folder not in folders), len(named))


@query
def roots_named(db: Database, text: str, user: str) -> tuple[str, ...]:
    """The shaders that a path means in a host file. Several are one shader in several languages."""
    *folders, name = re.split(r"[\\/]+", text.lower().partition("?")[0])
    name = name.rpartition(HOLE)[2]
    source = name
    while source.endswith(loading.COMPILED_ENDINGS):
        source = source.rpartition(".")[0]
    stem, *endings = source.split(".")
    is_whole = stem[:1].isalnum() or (stem and HOLE + name not in text.lower())
    if not is_whole or not loading.GRAPHICS_STAGES.isdisjoint(endings):
        return ()
    exact = _roots_called(db, _squeezed(source))
    exact = tuple(r for r in exact if name_of(r).lower().startswith(stem + ".")) or exact
    roots: Sequence[str] = exact
    if source != name and endings:
        twins = [r for r in _roots_called(db, _squeezed(stem)) if name_of(r).count(".") == 1]
        taken = set(map(folder_of, exact))
        twins = [r for r in twins if r.endswith(loading.SOURCE_ENDINGS)]
        roots = [*exact, *(root for root in twins if folder_of(root) not in taken)]
    if not roots and name in loading.DEFAULT_OUTPUTS:
        roots = [root for root in shader_roots(db) if root.lower().endswith(f".{stem}")]
    written = [folder.rpartition(HOLE)[2] for folder in folders]
    best = max((_shared_folders(written, root) for root in roots), default=0)
    return tuple(nearest([r for r in roots if _shared_folders(written, r) == best], user))


def roots_of(db: Database, clue: Clue) -> tuple[str, ...]:
    text, user = clue.text, clue.expr.frame.unit.path
    if len(text) > _LONGEST_NAME or "\n" in text or clue.is_entry:
        return ()
    if not clue.is_symbol:
        return roots_named(db, text, user)
    made_from = loading.BYTECODE_SYMBOL.fullmatch(text)
    for name in (text, made_from[1]) if made_from else ():
        if roots := _roots_called(db, _squeezed(name)):
            return tuple(nearest(roots, user))
    # A file of several kernels gives one array for each: `File_Entry`.
    stem, _, entry = text.rpartition("_")
    return tuple(
        root
        for root in nearest(_roots_called(db, _squeezed(stem)) if stem else (), user)
        if any(each.name == entry for each in entries_of(db, ShaderSource(root)))
    )


def names_shader(db: Database, clue: Clue) -> bool:
    """Whether a clue is surely a shader's name: a bare word may be a label or an entry point."""
    text = clue.text
    return (clue.is_symbol or "." in text or "/" in text) and bool(roots_of(db, clue))


def entry_positions(
    db: Database, source: ShaderSource, words: Sequence[str], stage: Stage
) -> list[int]:
    """The entry points that a pipeline may use, given the strings that it was made with."""
    entries = list(enumerate(entries_of(db, source)))
    entries = [(p, e) for p, e in entries if (e.stage == "compute") == (stage == "compute")]
    named = {word for word in words if any(e.name == word for _, e in entries)}
    entries = [(p, e) for p, e in entries if e.name in named or not named]
    plain = {e.name for _, e in entries if e.variant is None}
    return [p for p, e in entries if e.variant is None or e.name not in plain]


def shared_ending(folders: Sequence[str], root: str) -> int:
    """How many of a written path's last folders, in lower case, are also a shader's."""
    pairs = zip(reversed(folders), reversed(root.lower().split("/")[:-1]), strict=False)
    return next((n for n, (a, b) in enumerate(pairs) if a != b), len(folders))
