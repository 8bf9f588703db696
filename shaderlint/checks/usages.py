"""Each kernel with everything that launches it."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from functools import partial
from typing import NamedTuple

from shaderlint.checks.fallbacks import has_fallback_size
from shaderlint.checks.hosts import host_analysis
from shaderlint.facts import Kernel, Run, Usage
from shaderlint.kernels.kernels import (
    EntryKey,
    FunctionKey,
    KernelKey,
    embedded_functions,
    ids_read_by,
    kernel_at,
    kernel_functions,
    name_place_of,
)
from shaderlint.kernels.machine.trace import Setup, Trace
from shaderlint.languages.device import KERNEL_QUALIFIER
from shaderlint.languages.shaders import read_shader, shader_roots
from shaderlint.link.embedded.generators import generator_inputs
from shaderlint.link.embedded.hosts import hosts_with_shaders, shaders_in
from shaderlint.link.following import launch_at, launches_in
from shaderlint.link.launchers import dispatch_words
from shaderlint.link.launches import LaunchId
from shaderlint.link.runs import run_at
from shaderlint.link.unreal.classes import built_from
from shaderlint.queries import Database, query
from shaderlint.source.kinds import language_of
from shaderlint.source.paths import folder_of, is_under
from shaderlint.source.words import files_with
from shaderlint.symbolic.rewrite import subterms
from shaderlint.symbolic.terms import GROUP, LOCAL, PER_THREAD, UNTRACED
from shaderlint.syntax.definitions import ShaderSource


class Launchers(NamedTuple):
    hosts: tuple[str, ...] = ()
    """The files with a dispatch that is linked to one of a root's kernels."""
    all_known: bool = True


@query
def launch_map(db: Database) -> tuple[dict[str, list[str]], list[tuple[str, bool]]]:
    return launches_from(db, dispatch_words(db))


def launches_from(
    db: Database, paths: Iterable[str]
) -> tuple[dict[str, list[str]], list[tuple[str, bool]]]:
    """Each root's hosts; and each unlinked dispatch's folder, and whether it is CUDA's."""
    hosts: dict[str, list[str]] = {}
    loose: dict[tuple[str, bool], None] = {}
    for path in paths:
        roots, unlinked = _launched_by(db, path)
        for root in roots:
            hosts.setdefault(root, []).append(path)
        loose.update(dict.fromkeys(unlinked))
    return hosts, list(loose)


@query
def _launched_by(db: Database, path: str) -> tuple[tuple[str, ...], tuple[tuple[str, bool], ...]]:
    """A query, so that a new size or finding does not reach the map of the whole project."""
    rows = host_analysis(db, path).dispatches
    roots = dict.fromkeys(link.root for row in rows for link in row.kernels)
    loose = dict.fromkeys(
        (folder_of((row.via or (row.place,))[-1].path), row.api in ("cuda", "hip"))
        for row in rows
        if not row.kernels
    )
    return tuple(roots), tuple(loose)


@query
def launchers(db: Database, root: str) -> Launchers:
    hosts, loose = launch_map(db)
    own = tuple(hosts.get(root, ()))
    is_cuda = language_of(db, root) in ("cpp", "python")
    # An unlinked dispatch may reach any kernel of its own program: the folders around it.
    folders = {folder_of(path) for path in (root, *own)}
    reached = any(
        is_under(folder, other) or is_under(other, folder)
        for folder, cuda in loose
        if cuda == is_cuda
        for other in folders
    )
    return Launchers(own, not reached)


@query
def kernel_roots(db: Database) -> tuple[str, ...]:
    functions = [p for p in files_with(db, KERNEL_QUALIFIER) if language_of(db, p) == "cpp"]
    return tuple(
        sorted({*shader_roots(db), *functions, *hosts_with_shaders(db), *launch_map(db)[0]})
    )


def _declared(db: Database, root: str) -> Iterator[KernelKey]:
    language = language_of(db, root)
    if language == "cpp":
        yield from kernel_functions(db, root)
    elif language in ("hlsl", "glsl", "slang", "wgsl") and root not in generator_inputs(db):
        source = ShaderSource(root)
        yield from (EntryKey(source, n) for n in range(len(read_shader(db, source).entries)))
    for source in shaders_in(db, root) if root in hosts_with_shaders(db) else ():
        if source.embedded and source.embedded.language == "cpp":
            yield from embedded_functions(db, source)
        else:
            entries = enumerate(read_shader(db, source).entries)
            yield from (EntryKey(source, n) for n, e in entries if e.function and e.sizes)


def _identity(key: KernelKey, kernel: Kernel) -> object:
    """A kernel in a header is one kernel, whichever file includes it."""
    return key if isinstance(key, EntryKey) else kernel.name_place


@query
def _pairings_by_root(db: Database, path: str) -> dict[str, list[tuple[LaunchId, int, KernelKey]]]:
    found: dict[str, list[tuple[LaunchId, int, KernelKey]]] = {}
    for launch in launches_in(db, path):
        for position, pairing in enumerate(launch_at(db, launch).pairings):
            found.setdefault(pairing.root, []).append((launch, position, pairing.key))
    return found


@query
def _pairings_of(db: Database, path: str, root: str) -> tuple[tuple[LaunchId, int, KernelKey], ...]:
    """A query, so that one changed dispatch does not reach every kernel of its file."""
    return tuple(_pairings_by_root(db, path).get(root, ()))


def _runs_of(db: Database, path: str, root: str) -> Iterator[tuple[KernelKey, Run]]:
    for launch, position, key in _pairings_of(db, path, root):
        if run := run_at(db, launch, position):
            yield key, run


@query
def usages_in(db: Database, root: str) -> tuple[Usage, ...]:
    known = launchers(db, root)
    groups: dict[object, tuple[KernelKey, Kernel, list[Run]]] = {}
    for path in known.hosts:
        for key, run in _runs_of(db, path, root):
            groups.setdefault(_identity(key, run.kernel), (key, run.kernel, []))[2].append(run)
    compiled = set()
    for built_key in built_from(db, root):
        if built_kernel := kernel_at(db, built_key):
            compiled.add(built_kernel.entry)
            groups.setdefault(built_key, (built_key, built_kernel, []))
    # Where the host gives a shader its defines, the shader without them is never built.
    built = {
        k.entry for key, k, _ in groups.values() if isinstance(key, EntryKey) and key.source.defines
    }
    # A text that the host puts together is known better than the piece that was found alone.
    assembled = {k.name_place for key, k, _ in groups.values() if _is_embedded(key)}
    for key in _declared(db, root):
        if isinstance(key, FunctionKey) and name_place_of(db, key) in groups:
            continue
        kernel = kernel_at(db, key)
        if kernel and kernel.entry in compiled:
            continue
        if kernel and (kernel.name_place in assembled or kernel.root != root):
            continue
        if kernel and (kernel.entry not in built or _has_own_size(kernel)):
            groups.setdefault(_identity(key, kernel), (key, kernel, []))
    return tuple(
        Usage(
            kernel,
            tuple(runs),
            known.all_known and not any(run.dispatch.indirect for run in runs),
            *_reads(db, key, kernel, runs),
            trace=partial(_trace, db, key),
            has_fallback_size=partial(has_fallback_size, db, key),
        )
        for key, kernel, runs in groups.values()
    )


def _trace(db: Database, key: KernelKey, setup: Setup) -> Trace:
    from shaderlint.kernels.machine.running import trace_of  # late, as most kernels need no run

    return trace_of(db, key, setup)


def _is_embedded(key: KernelKey) -> bool:
    return (key.source if isinstance(key, EntryKey) else key).embedded is not None


def _has_own_size(kernel: Kernel) -> bool:
    return kernel.size is not None and all(axis.value is not None for axis in kernel.size)


def _reads(
    db: Database, key: KernelKey, kernel: Kernel, runs: list[Run]
) -> tuple[int, Callable[[], int]]:
    """The whole kernel is read only where an axis that matters was not seen in use already."""
    seen = 0
    for read in kernel.behaviour.id_reads:
        seen |= read.ids if read.flat else 0
    for access in kernel.behaviour.accesses:
        for term in (*access.indices, *(held.term for held in access.conditions)):
            # An atomic's or a wave's result differs between threads, but reads no id.
            read_in = [p for p in subterms(term) if p.op == "id"] if term.ids & UNTRACED else [term]
            for part in read_in:
                seen |= part.ids & PER_THREAD
    sizes = [run.size for run in runs] or ([kernel.size] if kernel.size else [])
    needed = 0
    for axis in range(3):
        needed |= LOCAL[axis] if any(size[axis].value != 1 for size in sizes) else 0
        needed |= GROUP[axis] if any(run.counts[axis].value != 1 for run in runs) else 0
    settled = seen and not needed & ~seen
    return seen, (lambda: 0) if settled else partial(ids_read_by, db, key)
