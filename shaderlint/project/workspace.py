"""One project, kept up to date as its files and buffers change."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable, Sequence

from shaderlint.checks import analyse
from shaderlint.findings import Analysis, DispatchRow, Finding, KernelRow
from shaderlint.incremental.runner import Runner
from shaderlint.project import baseline, unread
from shaderlint.project.changed import ChangedFiles
from shaderlint.project.concern import Concern
from shaderlint.project.config import Config
from shaderlint.project.config.selection import Selection
from shaderlint.project.macros import with_macro_definitions, without_shared_fix
from shaderlint.project.results import SEVERITY, Report, Summary, places_of
from shaderlint.project.scope import Scope
from shaderlint.project.suppressions import Silencer
from shaderlint.queries import Database
from shaderlint.source import changes
from shaderlint.source.files import read_source
from shaderlint.source.kinds import source_files
from shaderlint.source.paths import absolute
from shaderlint.source.text import SourceText
from shaderlint.source.words import files_with

AnyPath = str | os.PathLike[str]


class Workspace:
    """Not safe to share between threads."""

    def __init__(
        self,
        config: Config,
        analyse: Callable[[Database], Analysis] = analyse,
        runner: Runner | None = None,
    ) -> None:
        """A `runner` takes the place of `analyse`, and brings the cache and worker processes."""
        self.config = config
        self.db = Database(config.settings)
        self.nested_projects: tuple[str, ...] = ()
        """Folders that have a configuration of their own, and are reported on under that."""
        self.baseline_file = baseline.file_of(config)
        self._analyse, self._runner = runner.analyse if runner else analyse, runner
        self._selection = Selection(config)

    def set_overlay(self, path: AnyPath, text: str | None) -> None:
        """Check `text` in place of a file from now on; None goes back to the disk."""
        changes.set_overlay(self.db, absolute(path), text)

    def files_changed(self, paths: Iterable[AnyPath]) -> None:
        """Take in files or folders that were written, made or removed on disk."""
        changes.files_changed(self.db, map(absolute, paths))

    def source(self, path: AnyPath) -> SourceText | None:
        return read_source(self.db, absolute(path))

    def analysis(self) -> Analysis:
        """Everything in the project, before selection and suppression."""
        return self._analyse(self.db)

    def scope(self, paths: Iterable[AnyPath] | None = None) -> Scope:
        named = [self.config.settings.root] if paths is None else map(absolute, paths)
        return Scope(self.db, self.config, named, self.nested_projects)

    def check(self, paths: Iterable[AnyPath] | None = None) -> Report:
        """The findings with an end under `paths`, or that rest on a file among them."""
        scope = asked = self.scope(paths)
        named = [] if asked.is_whole else [absolute(path) for path in paths or ()]
        changed = ChangedFiles(self.db, named)
        if self._runner and changed.paths:
            self._runner.open(self.db)
        if changed.configure(self.config, self.baseline_file):
            scope = self.scope([self.config.settings.root, *named])
        files = scope.count(source_files(self.db))
        if not (files or changed.readable):
            return Report(self.source, problems=tuple(unread.folder_problems(self.db, asked)))
        analysis = self._analysis_for(scope)
        problems = unread.problems_in(self.db, analysis, scope)
        concern = Concern(self.db, changed) if changed.readable and not scope.is_whole else None
        selected, suppressed = self._select(analysis, scope, concern, {p.path for p in problems})
        files = files or len({finding.place.path for finding in selected})
        kernels, dispatches = _rows(analysis, scope.__contains__)
        summary = _summary(files, kernels, dispatches)._replace(suppressed=suppressed)
        report = Report(self.source, tuple(selected), kernels, dispatches, problems, summary)
        if self.config.use_baseline:
            report = baseline.without_known(self.db, self.config, scope, report)
        least = SEVERITY[self.config.fail_on]
        return report._replace(failed=any(SEVERITY[f.level] >= least for f in report.findings))

    def inspect(self, paths: Iterable[AnyPath] | None = None) -> Report:
        """The kernels and dispatches under `paths`, vendored ones too, and no findings."""
        scope = self.scope(paths)
        files = sum(map(scope.reaches, source_files(self.db)))
        if not files:
            return Report(self.source, problems=tuple(unread.folder_problems(self.db, scope)))
        analysis = self.analysis()
        kernels, dispatches = _rows(analysis, scope.reaches)
        summary = _summary(files, kernels, dispatches)
        return Report(
            self.source,
            (),
            kernels,
            dispatches,
            unread.problems_in(self.db, analysis, scope),
            summary,
        )

    def write_baseline(self, paths: Sequence[AnyPath]) -> Report:
        """Record the findings under `paths` as known. Needs `use_baseline` to be off."""
        report = self.check(paths)
        baseline.record(self.db, self.config, self.scope(paths), report)
        return report

    def _analysis_for(self, scope: Scope) -> Analysis:
        """Every finding, and at least the rows that a report or a suppression needs."""
        if self._runner is None:
            return self.analysis()
        if scope.is_whole:
            return self._runner.unchanged_analysis(self.db) or self.analysis()
        return self._runner.analyse(
            self.db, lambda path: path in scope or path in files_with(self.db, "shaderlint")
        )

    def _select(
        self, analysis: Analysis, scope: Scope, concern: Concern | None, incomplete: set[str]
    ) -> tuple[list[Finding], int]:
        """The findings to show, and how many more were silenced by comments."""
        silencer = Silencer(self.db, analysis)
        whole = self.scope()
        shown: dict[Finding, None] = {}
        commented = files_with(self.db, "shaderlint")
        suppressed = 0

        def is_wanted(finding: Finding) -> bool:
            paths = [place.path for place in places_of(finding)]
            if any(path in scope for path in paths):
                return True
            # Vendored findings stay out, as they do from a run on the whole project.
            if concern is None or not any(path in whole for path in paths):
                return False
            return any(map(scope.names_nested, paths)) or concern.includes(finding)

        def consider(finding: Finding) -> None:
            nonlocal suppressed
            chosen = self._selection.apply(finding)
            # Asked even for a rule that is off, so that its comments do not look unused.
            is_silenced = bool(commented) and silencer.silences(finding)
            if chosen is None or scope.bars(finding.place.path) or not is_wanted(finding):
                return
            if is_silenced:
                suppressed += 1
            else:
                shown[without_shared_fix(self.db, chosen)] = None

        for finding in analysis.findings:
            consider(with_macro_definitions(finding))
        for path in commented:
            is_judged = path in scope or (concern and path in whole and concern.bears_on(path))
            if is_judged and path not in incomplete:
                for finding in silencer.unused_in(path):
                    consider(finding)
        return sorted(shown, key=finding_order), suppressed


def finding_order(finding: Finding) -> tuple[str, int, str, str]:
    return finding.place.path, finding.place.start, finding.rule, finding.message


def _rows(
    analysis: Analysis, is_wanted: Callable[[str], bool]
) -> tuple[tuple[KernelRow, ...], tuple[DispatchRow, ...]]:
    kernels = [k for k in analysis.kernels if is_wanted(k.root) or is_wanted(k.place.path)]
    dispatches = [
        dispatch
        for dispatch in analysis.dispatches
        if is_wanted(dispatch.place.path)
        or any(is_wanted(place.path) for place in dispatch.via)
        or any(is_wanted(k.root) or is_wanted(k.place.path) for k in dispatch.kernels)
    ]
    kernels.sort(key=lambda kernel: (kernel.root, kernel.place[:2], kernel.entry))
    dispatches.sort(key=lambda dispatch: [place[:2] for place in (dispatch.place, *dispatch.via)])
    return tuple(kernels), tuple(dispatches)


def _summary(
    files: int, kernels: tuple[KernelRow, ...], dispatches: tuple[DispatchRow, ...]
) -> Summary:
    verdicts = [dispatch.coverage.verdict for dispatch in dispatches]
    # Where the launch gives the size, the dispatch speaks of it.
    sizes = {k.place for k in kernels if k.unresolved and k.language not in ("cuda", "hip")}
    return Summary(
        files,
        kernels=len({(kernel.root, kernel.entry, kernel.name_place) for kernel in kernels}),
        dispatches=len(dispatches),
        linked=sum(bool(dispatch.kernels) for dispatch in dispatches),
        unresolved=len(sizes)
        + verdicts.count("undecided")
        + sum(each.has_lost_size for each in dispatches),
        proved=verdicts.count("proved"),
        faulty=verdicts.count("faulty"),
        undecided=verdicts.count("undecided"),
    )
