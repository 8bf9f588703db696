"""From the strings and symbols that a host uses to the shaders and entry points that they mean."""

from __future__ import annotations

import re
from collections.abc import Sequence

from shaderlint.flow.pieces import GAP
from shaderlint.kernels.interface import entries_of
from shaderlint.languages.entries import Stage
from shaderlint.languages.shaders import shader_roots
from shaderlint.link.embedded.files import shader_named
from shaderlint.link.embedded.sources import SIGN
from shaderlint.link.recipes import Ingredient
from shaderlint.models import loading
from shaderlint.queries import Database, query
from shaderlint.source.kinds import language_of
from shaderlint.source.paths import folder_of, name_of, nearest
from shaderlint.syntax.definitions import ShaderSource
from shaderlint.syntax.units import C_HOSTS

_LONGEST_NAME = 300
_CUDA = (".cu", ".cuh", ".ptx", ".cubin", ".fatbin", ".hsaco")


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
    name = name.rpartition(GAP)[2]
    source = name
    while source.endswith(loading.COMPILED_ENDINGS):
        source = source.rpartition(".")[0]
    stem, *endings = source.split(".")
    is_whole = stem[:1].isalnum() or (stem and GAP + name not in text.lower())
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
    if not roots and source != name:
        roots = _roots_called(db, _squeezed(loading.STAGE_AFFIX.sub("", source)))
    if not roots and name in loading.DEFAULT_OUTPUTS:
        roots = [root for root in shader_roots(db) if root.lower().endswith(f".{stem}")]
    written = [folder.rpartition(GAP)[2] for folder in folders]
    best = max((_shared_folders(written, root) for root in roots), default=0)
    return tuple(nearest([r for r in roots if _shared_folders(written, r) == best], user))


def file_named(db: Database, name: Ingredient) -> str | None:
    """The one source file that a path means, as against one that is built from it."""
    if name.is_symbol or name.is_entry or len(name.text) > _LONGEST_NAME:
        return None
    _, gap, rest = name.text.rpartition(GAP)
    if gap and not rest.startswith(("/", "\\")) and "/" in rest:
        rest = rest.partition("/")[2]
    return shader_named(db, rest, name.written_in)


def namesakes(db: Database, name: Ingredient) -> tuple[str, ...]:
    """The shaders that a word is the stem of."""
    is_word = len(name.text) < _LONGEST_NAME and "\n" not in name.text
    return _roots_called(db, _squeezed(name_of(name.text).partition(".")[0])) if is_word else ()


def roots_of(db: Database, name: Ingredient) -> tuple[str, ...]:
    text, user = name.text, name.written_in
    if len(text) > _LONGEST_NAME or "\n" in text or name.is_entry:
        return ()
    if not name.is_symbol:
        is_exact = language_of(db, user) not in C_HOSTS or "://" in text or text.endswith(_CUDA)
        if is_exact and (path := file_named(db, name)):
            return (path,)
        is_source = "/" in text and not text.lower().endswith(loading.COMPILED_ENDINGS)
        return () if is_exact and is_source else roots_named(db, text, user)
    made_from = loading.BYTECODE_SYMBOL.fullmatch(text)
    for word in (text, made_from[1]) if made_from else ():
        if roots := _roots_called(db, _squeezed(word)):
            return tuple(nearest(roots, user))
    # A file of several kernels gives one array for each: `File_Entry`.
    stem, _, entry = text.rpartition("_")
    return tuple(
        root
        for root in nearest(_roots_called(db, _squeezed(stem)) if stem else (), user)
        if any(each.name == entry for each in entries_of(db, ShaderSource(root)))
    )


def is_shader(db: Database, given: Ingredient) -> bool:
    """Whether a string is surely a shader, or names one: a bare word may be a label."""
    text = given.text
    if given.is_entry:
        return False
    if any(piece.kind == "file" for piece in given.pieces) or SIGN.search(text):
        return True
    if not given.is_symbol and loading.SHADER_FILE.fullmatch(text):
        return True
    # bgfx's loaders are given the stem, and add a folder for the back end.
    if text.startswith("cs_") and any(root.endswith(".sc") for root in namesakes(db, given)):
        return True
    return (given.is_symbol or "." in text or "/" in text) and bool(roots_of(db, given))


def entry_positions(
    db: Database, source: ShaderSource, words: Sequence[str], stage: Stage, has_variants: bool
) -> list[int]:
    """The entry points that a pipeline may use, given the strings that it was made with."""
    entries = list(enumerate(entries_of(db, source)))
    entries = [(p, e) for p, e in entries if (e.stage == "compute") == (stage == "compute")]
    named = {word for word in words if any(e.name == word for _, e in entries)}
    entries = [(p, e) for p, e in entries if e.name in named or not named]
    plain = set() if has_variants else {e.name for _, e in entries if e.variant is None}
    return [p for p, e in entries if e.variant is None or e.name not in plain]


def shared_ending(folders: Sequence[str], root: str) -> int:
    """How many of a written path's last folders, in lower case, are also a shader's."""
    pairs = zip(reversed(folders), reversed(root.lower().split("/")[:-1]), strict=False)
    return next((n for n, (a, b) in enumerate(pairs) if a != b), len(folders))
