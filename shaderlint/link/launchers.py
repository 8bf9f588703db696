"""The host files that may launch a kernel, going by their words."""

from __future__ import annotations

import re
from collections.abc import Iterator

from shaderlint.languages.shaders import shader_roots
from shaderlint.models.catalog import catalog_for, is_api_source
from shaderlint.models.rows import CHEVRONS, Row
from shaderlint.queries import Database, query
from shaderlint.source.files import read_source
from shaderlint.source.kinds import language_of
from shaderlint.source.words import files_with
from shaderlint.syntax.units import macros_holding

MAKE_KERNELS = ("RawKernel", "get_function")
"""CuPy's and PyCUDA's."""
_JIT_PACKAGES = ("numba", "cupyx")
_MANY_FILES = 12


def _may_hold(db: Database, row: Row, name: str) -> Iterator[str]:
    """Where a name is a common one, its API must show in the file or in the one beside it."""
    if row.is_convention and not shader_roots(db):
        return
    paths, shown = files_with(db, name), None
    if row.receiver and len(paths) > _MANY_FILES and not name[0].isupper():
        words = (*row.evidence, *re.findall(r"[A-Z]\w{9,}|^[a-z]+(?=\||$)", row.receiver))
        shown = {path.rpartition(".")[0] for word in words for path in files_with(db, word)}
    for path in paths:
        if shown is None or path.rpartition(".")[0] in shown:
            if language_of(db, path) in row.languages and not is_api_source(path):
                yield path


@query
def dispatch_words(db: Database) -> dict[str, tuple[str, ...]]:
    """For each host file that may launch a kernel, the words that say so."""
    words: dict[str, dict[str, None]] = {}
    for row in catalog_for(db).rows:
        # Python calls the kernel itself, whose name is the word to look for.
        is_by_kernel = row.languages == ("python",) and row.api == "cuda"
        for name in row.names if row.launch and not is_by_kernel else ():
            for path in _may_hold(db, row, name) if name.isidentifier() or name == CHEVRONS else ():
                words.setdefault(path, {})[name] = None
    for path, own in list(words.items()):
        for word in list(own) if language_of(db, path) == "cpp" else ():
            for macro in _macros_with(db, path, word):
                for user in files_with(db, macro):
                    if language_of(db, user) == "cpp":
                        words.setdefault(user, {})[word] = None
    for path in {path for word in MAKE_KERNELS for path in files_with(db, word)}:
        if language_of(db, path) == "python":
            calls = (*MAKE_KERNELS, "block", "prepared_call", "prepared_async_call")
            words.setdefault(path, {}).update(dict.fromkeys(calls))
    for name in (*_numba_kernels(db), *_kernel_objects(db)):
        for path in files_with(db, name):
            if language_of(db, path) == "python":
                words.setdefault(path, {})[name] = None
    return {path: tuple(words[path]) for path in sorted(words)}


def _macros_with(db: Database, path: str, word: str) -> tuple[str, ...]:
    try:
        return macros_holding(db, path, word)
    except Exception:
        # The file's own analysis reads the same macros, and reports it.
        return ()


@query
def _numba_kernels(db: Database) -> tuple[str, ...]:
    pattern = re.compile(r"@[\w.]*(?:cuda\.jit|rawkernel)\b(?s:.{0,800}?)\bdef (\w+)")
    paths = {path for word in _JIT_PACKAGES for path in files_with(db, word)}
    sources = (read_source(db, path) for path in sorted(paths) if language_of(db, path) == "python")
    return tuple(sorted({name for s in sources if s for name in pattern.findall(s.text)}))


@query
def _kernel_objects(db: Database) -> tuple[str, ...]:
    """The variables that hold a kernel of CuPy's or PyCUDA's, and the functions that return one."""
    made = rf"[\w.]*(?:\([^\n]{{0,200}}\)\.)?\b(?:{'|'.join(MAKE_KERNELS)})\("
    pattern = re.compile(rf"\b(\w+) *= *{made}|^ *def (\w+)|\breturn {made}", re.MULTILINE)
    users = {path for word in ("cupy", "pycuda") for path in files_with(db, word)}
    names = set()
    for path in users & {path for word in MAKE_KERNELS for path in files_with(db, word)}:
        source, function = read_source(db, path), ""
        for variable, defined in pattern.findall(source.text) if source else ():
            function = defined or function
            names.add("" if defined else variable or function)
    return tuple(sorted(names - {""}))


@query
def words_of(db: Database, path: str) -> tuple[str, ...]:
    return dispatch_words(db).get(path, ())
