"""The findings and the rows for the kernels of one file."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import partial

from shaderlint.checks.applying import check_kernel, check_name, context_for, merged
from shaderlint.checks.guard import guarded
from shaderlint.checks.hosts import shared_bytes
from shaderlint.checks.interfaces import header_findings
from shaderlint.checks.problems import unread_in
from shaderlint.checks.usages import kernel_roots, usages_in
from shaderlint.facts import MissingKernel, Usage, constants
from shaderlint.findings import Analysis, Finding, KernelRow
from shaderlint.languages.shaders import read_shader
from shaderlint.languages.waves import HOST_WORDS
from shaderlint.models.catalog import is_api_source
from shaderlint.queries import Database, Postponed, query
from shaderlint.rules.context import Context
from shaderlint.rules.support.traces import traces
from shaderlint.source.kinds import language_of
from shaderlint.source.words import files_with
from shaderlint.symbolic.branches import alternatives
from shaderlint.symbolic.rewrite import unknowns
from shaderlint.syntax.definitions import ShaderSource
from shaderlint.syntax.units import host_unit

_SHADERS = ("hlsl", "glsl", "slang", "wgsl")
_RACES = ("shared-memory-race", "write-race", "cross-group-race")
_CAUSES_OF_RACES = ("bad-flatten", "helper-assumes-1d")


@query
def root_analysis(db: Database, root: str) -> Analysis:
    return guarded(root, partial(_analyse, db, root))


def _analyse(db: Database, root: str) -> Analysis:
    usages = usages_in(db, root)
    context = context_for(db)._replace(
        siblings=usages,
        helper_users=partial(_helper_users, db),
        knows_wave_size=partial(_knows_wave_size, db),
    )
    findings = [f for each in usages for f in _most_specific(list(check_kernel(each, context)))]
    unit = host_unit(db, root)
    messages = list(unit.problems if unit else ())
    if language_of(db, root) in _SHADERS:
        shader = read_shader(db, ShaderSource(root))
        apis = {run.dispatch.api for usage in usages for run in usage.runs}
        findings += header_findings(db, root, apis)
        messages += shader.problems
        messages += (problem for entry in shader.entries for problem in entry.unit.problems)
        for name, place, defined in shader.kernel_names:
            if defined is False:
                missing = MissingKernel(name, place, root, shader.function_names)
                findings += check_name(db, missing)
    rows = dict.fromkeys(row for usage in usages for row in _rows(usage, context))
    unread = unread_in(db, root, messages, matters=bool(rows))
    return Analysis(merged([*findings, *unread.findings]), tuple(rows), (), unread.problems)


def _most_specific(findings: list[Finding]) -> list[Finding]:
    """A race is not reported where another rule names the index that causes it."""
    rules = {each.rule for each in findings}
    explained = {
        place
        for f in findings
        if f.rule in _CAUSES_OF_RACES
        for place in (f.place, *(label.place for label in f.related[:1]))
    }
    return [
        each
        for each in findings
        if each.rule not in _RACES
        or (
            rules.isdisjoint(("axis-never-read", "mixed-axes"))
            and explained.isdisjoint((each.place, *(label.place for label in each.related[:1])))
        )
    ]


@query
def _knows_wave_size(db: Database) -> bool:
    paths = (path for word in HOST_WORDS for path in files_with(db, word))
    return any(language_of(db, path) not in _SHADERS and not is_api_source(path) for path in paths)


@query
def helper_files(db: Database, root: str) -> frozenset[str]:
    """The files in which a root's kernels read an id below their entry point."""
    if db.only_root not in (None, root):
        raise Postponed
    try:
        usages = usages_in(db, root)
    except Exception:
        # That root's own analysis reports it.
        return frozenset()
    reads = (read for usage in usages for read in usage.kernel.behaviour.id_reads)
    return frozenset(read.origin.place.path for read in reads if read.origin.caller)


@query
def _roots_using(db: Database, path: str) -> tuple[str, ...]:
    return tuple(root for root in kernel_roots(db) if path in helper_files(db, root))


def _helper_users(db: Database, path: str) -> Sequence[Usage]:
    return [usage for root in _roots_using(db, path) for usage in usages_in(db, root)]


def _rows(usage: Usage, context: Context) -> Iterator[KernelRow]:
    kernel = usage.kernel
    dispatch = usage.runs[0].dispatch if usage.runs else None
    sizes = [size.bytes.integer if size.bytes else None for size in kernel.behaviour.shared]
    row = KernelRow(
        kernel.root,
        kernel.entry,
        kernel.language,
        kernel.stage,
        kernel.size_place,
        kernel.name_place,
        (None, None, None),
        kernel.host_defines + (kernel.variant or ()) or None,
        None if None in sizes else sum(size or 0 for size in sizes),
        size_is_literal=kernel.size_is_literal,
        undecided=next((t.trace.gave_up for t in traces(usage, context) if t.trace.gave_up), ""),
        targets=tuple(target.name for target in context.targets(kernel, dispatch)),
    )
    if kernel.size is not None and (None not in constants(kernel.size) or not usage.runs):
        missing = [each.data.label for each in unknowns(*kernel.size)]
        yield row._replace(
            size=constants(kernel.size), unresolved=", ".join(dict.fromkeys(missing))
        )
    elif not usage.runs:
        yield row
    else:
        for run in usage.runs:
            for _, (x, y, z) in alternatives(run.size) or [((), run.size)]:
                lost = [each.data.label for each in unknowns(x, y, z) if each.role == "lost"]
                size, why = constants((x, y, z)), ", ".join(dict.fromkeys(lost))
                yield row._replace(size=size, shared_bytes=shared_bytes(run), unresolved=why)
