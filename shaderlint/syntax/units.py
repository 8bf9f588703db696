"""The way from a file to its unit, whatever its language."""

from __future__ import annotations

from importlib import import_module

from shaderlint.queries import Database, query
from shaderlint.source.files import read_source
from shaderlint.source.kinds import language_of
from shaderlint.source.settings import Defines
from shaderlint.source.settings_for import settings_for
from shaderlint.syntax.definitions import Embedded, ShaderSource, Unit
from shaderlint.syntax.outline.unit import OutlinedUnit
from shaderlint.syntax.preprocess.directives import Scan, scan_for
from shaderlint.syntax.preprocess.includes import SDK_FILE
from shaderlint.syntax.preprocess.predefined import initial_macros
from shaderlint.syntax.preprocess.replay import Replay, every_branch
from shaderlint.syntax.preprocess.views import Preprocessed

C_HOSTS = ("cpp", "csharp")
C_SHADERS = ("hlsl", "glsl", "slang")
SCRIPT_HOSTS = ("rust", "javascript", "python", "gdscript")
_BEFORE_A_USE = (".", "->", "(", "=", "!", "+", "-", "|", " return", "\treturn")


@query
def host_unit(db: Database, path: str) -> Unit | None:
    """None for a file that is in no host language, cannot be read, or is a copy of an SDK's."""
    language = language_of(db, path)
    if language in SCRIPT_HOSTS:
        return _script_unit(db, path, language)
    is_read = language in C_HOSTS and not SDK_FILE.search(path)
    scan = scan_for(db, path, language) if language and is_read else None
    return (
        OutlinedUnit(_preprocess(db, scan, language), language, db) if scan and language else None
    )


@query
def shader_unit(db: Database, source: ShaderSource) -> Unit | None:
    language = shader_language(db, source)
    if language == "wgsl":
        from shaderlint.syntax.wgsl.imports import read_program

        return read_program(db, source)
    if language not in (*C_SHADERS, "cpp") or language is None:
        return None
    if source.embedded is None:
        scan = scan_for(db, source.path, language)
    else:
        scan = _embedded_scan(db, source.path, source.embedded)
    return OutlinedUnit(_preprocess(db, scan, language, source.defines), language) if scan else None


def shader_language(db: Database, source: ShaderSource) -> str | None:
    return source.embedded.language if source.embedded else language_of(db, source.path)


@query
def declared_names(db: Database, path: str) -> frozenset[str]:
    """The functions, variables, records and enumerators that a file's own text defines."""
    language = language_of(db, path)
    if language in (*SCRIPT_HOSTS, "wgsl"):
        unit = shader_unit(db, ShaderSource(path)) if language == "wgsl" else host_unit(db, path)
        return frozenset(getattr(unit, "declared_names", ()))
    scan = scan_for(db, path, language) if language and not SDK_FILE.search(path) else None
    if scan is None or language is None:
        return frozenset()
    return frozenset(unpreprocessed(scan, language).own_names(("function", "variable", "record")))


@query
def declares(db: Database, path: str, name: str) -> bool:
    """Whether a name is among a file's `declared_names`. Most files that hold one only use it."""
    source = read_source(db, path)
    if source is None or (language_of(db, path) in C_HOSTS and _is_only_used(source.text, name)):
        return False
    return name in declared_names(db, path)


def _is_only_used(text: str, name: str) -> bool:
    at = text.find(name)
    while at >= 0:
        end = at + len(name)
        if not (text[at - 1 : at].isidentifier() or text[end : end + 1].isidentifier()):
            if not text[max(at - 16, 0) : at].rstrip(" \t").endswith(_BEFORE_A_USE):
                return False
        at = text.find(name, end)
    return name.isidentifier() and name in text


@query
def macros_holding(db: Database, path: str, word: str) -> tuple[str, ...]:
    """The macros that a file defines, in any branch, whose body holds a word."""
    language = language_of(db, path)
    scan = scan_for(db, path, language) if language in (*C_HOSTS, *C_SHADERS) else None
    return scan.macros_holding(word) if scan else ()


def unpreprocessed(scan: Scan, language: str) -> OutlinedUnit:
    """A file alone, with all its branches and no macros."""
    return OutlinedUnit(Preprocessed(every_branch(scan, language), [], [], 0), language)


def _preprocess(db: Database, scan: Scan, language: str, defines: Defines = ()) -> Preprocessed:
    settings = settings_for(db, scan.path)
    macros = initial_macros(db, scan, language, settings.defines, defines)
    replay = Replay(db, scan, language, macros, settings.include_paths)
    return Preprocessed(replay.root, replay.names, replay.values, replay.start)


@query
def _embedded_scan(_: Database, path: str, embedded: Embedded) -> Scan:
    return Scan(path, embedded.text, embedded.language, embedded.origins)


def _script_unit(db: Database, path: str, language: str) -> Unit | None:
    # Imported on demand: most projects use none of these languages.
    read_unit = import_module(f"shaderlint.syntax.{language}.unit").read_unit
    source = read_source(db, path)
    return None if source is None else read_unit(source.text, path)
