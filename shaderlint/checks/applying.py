"""Hand facts to the rules, and merge what they say."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cache, partial
from importlib import import_module
from os.path import islink, realpath
from typing import Any

from shaderlint.facts import Dispatch, Kernel, MissingKernel, Run, Usage
from shaderlint.findings import Claim, Finding, Label
from shaderlint.models.raised_limits import opts_in_to_shared_memory, raises_webgpu_limits
from shaderlint.queries import Database
from shaderlint.rules.catalog import RULES
from shaderlint.rules.context import Context
from shaderlint.rules.gate import LEVELS, admitted, gated
from shaderlint.source.settings_for import settings_for
from shaderlint.syntax.damage import damage_in
from shaderlint.targets import Target, targets_for

_ON_SHARED_COUNTS = ("divisor-mismatch", "truncating-division", "threads-as-groups")


@cache
def _checks(name: str) -> list[Callable[..., Iterable[Claim]]]:
    modules = (import_module(f"shaderlint.rules.{rule.module}") for rule in RULES)
    return [getattr(module, name) for module in modules if hasattr(module, name)]


def _claims(name: str, *facts: Any) -> list[Claim]:
    return [claim for check in _checks(name) for claim in check(*facts)]


def check_dispatch(dispatch: Dispatch, runs: Sequence[Run], context: Context) -> Iterator[Finding]:
    return gated(
        lambda some: _claims("check_dispatch", dispatch, some, context), runs, dispatch.assumptions
    )


def check_kernel(usage: Usage, context: Context) -> Iterator[Finding]:
    def check(some: Sequence[Run]) -> list[Claim]:
        fewer = replace(usage, runs=tuple(some), all_runs_known=False)
        return _claims("check_kernel", usage if some is usage.runs else fewer, context)

    return gated(check, usage.runs)


def check_name(db: Database, missing: MissingKernel) -> list[Finding]:
    if damage_in(db, missing.shader):
        return []  # The kernel may lie in the part that could not be read.
    return [admitted(claim, missing.assumptions) for claim in _claims("check_name", missing)]


def _targets(db: Database, kernel: Kernel | None, dispatch: Dispatch | None) -> Sequence[Target]:
    api = dispatch.api if dispatch else ""
    path = kernel.root if kernel else dispatch.place.path if dispatch else db.settings.root
    language = kernel.language if kernel else api if api in ("cuda", "hip") else ""
    stage = kernel.stage if kernel else dispatch.stage if dispatch else "compute"
    chosen = settings_for(db, path).targets
    platform = kernel.platform if kernel else ""
    targets = targets_for(api, platform, language, stage, chosen, db.settings.custom_targets)
    host = dispatch.call.path if dispatch else None
    return [_as_requested(db, target, host, bool(chosen)) for target in targets]


def _as_requested(db: Database, target: Target, host: str | None, is_chosen: bool) -> Target:
    if target.limits.shared_opt_in and not opts_in_to_shared_memory(db):
        return target._replace(opted_in=False)
    if target.name == "webgpu" and target.generous and not is_chosen:
        if raises_webgpu_limits(db, host):
            return target._replace(limits=target.generous, generous=None)
    return target


def context_for(db: Database) -> Context:
    return Context(partial(_targets, db))


def merged(findings: Iterable[Finding]) -> tuple[Finding, ...]:
    """One finding for a rule at a place: the gravest, with the others' related places."""
    kept: dict[tuple[str, int, str, str], Finding] = {}
    is_link, real = cache(islink), cache(realpath)
    for finding in sorted(
        findings, key=lambda f: (LEVELS.index(f.level), f.opt_in, is_link(f.place.path))
    ):
        # A file may have several names.
        route = repr(finding.cause) if finding.rule == "unresolved" else ""
        key = real(finding.place.path), finding.place.start, finding.rule, route
        first = kept.setdefault(key, finding)
        if first is not finding and first.level == finding.level:
            places = {label.place for label in first.related}
            more = tuple(label for label in finding.related if label.place not in places)
            kept[key] = first._replace(related=first.related + more)
    return _one_for_each_cause(kept[key] for key in sorted(kept))


def _one_for_each_cause(findings: Iterable[Finding]) -> tuple[Finding, ...]:
    """Findings with one cause become one, which names the others' places."""
    left = list(findings)
    # One wrong count may serve many kernels, and one wrong size many counts.
    for is_other in (False, True):
        groups: dict[object, list[Finding]] = {}
        for position, each in enumerate(left):
            cause = each.other_cause if is_other else each.cause
            words = each.message if is_other or each.level == "note" else ""
            key = (each.rule, each.level, words, cause) if cause else position
            groups.setdefault(key, []).append(each)
        left = [_joined(*group) for group in groups.values()]
    return tuple(left)


def _joined(first: Finding, *others: Finding) -> Finding:
    """It points at the line that computes what they share, where that is in the same file."""
    if not others:
        return first
    is_shared = first.cause and all(each.cause == first.cause for each in others)
    shared = first.cause[0] if is_shared else first.place
    is_own_line = len(first.cause) == 1 and shared.path == first.place.path and not shared.macro
    place = shared if is_own_line and first.rule in _ON_SHARED_COUNTS else first.place
    related = {label.place: label for label in first.related}
    for each in (first, *others):
        alike = each.message == first.message
        related[each.place] = Label(each.place, "the same fault here" if alike else each.message)
    for label in (label for each in others for label in each.related):
        related.setdefault(label.place, label)
    related.pop(place, None)
    return first._replace(place=place, related=tuple(related.values()))
