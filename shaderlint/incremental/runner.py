"""Get a project's analysis from the cache, as far as that holds, and save what was added."""

from __future__ import annotations

from collections.abc import Callable

from shaderlint.checks import project
from shaderlint.findings import Analysis
from shaderlint.incremental import stamps
from shaderlint.incremental.saved import Saved
from shaderlint.incremental.store import Store
from shaderlint.limits import allow_deep_recursion
from shaderlint.queries import Database, key_for

Progress = Callable[[int, int], None]
"""Told the steps done, and the steps known so far."""


class Runner:
    """The analysis of one workspace. Make it before any of the project is read."""

    def __init__(self, use_cache: bool, jobs: int | None, progress: Progress | None = None) -> None:
        self._use_cache = use_cache
        self._jobs = jobs
        self._progress = progress
        self._started = stamps.now()
        self._saved: Saved | None = None
        self._analysis: Analysis | None = None

    def open(self, db: Database) -> Store:
        """Load the cache. Call it before any word is looked up, or the whole project is read."""
        if not isinstance(db.keeper, Store):
            self._saved = Saved(db, self._started) if self._use_cache else None
            return self._saved.store if self._saved else Store(db)
        return db.keeper

    def unchanged_analysis(self, db: Database) -> Analysis | None:
        """For a caller that will ask nothing more of the analysis."""
        self.open(db)
        return self._saved.unchanged_analysis() if self._saved else None

    def analyse(self, db: Database, is_wanted: Callable[[str], bool] | None = None) -> Analysis:
        """With `is_wanted`, rows that name no such file may be left out."""
        allow_deep_recursion()
        store = self.open(db)
        if self._saved:
            self._saved.load_records()
        if self._analysis is None and not store.version_of(key_for(project.overview)):
            # Imported late: a run that the cache answers needs neither parsers nor rules.
            from shaderlint.incremental.schedule import Schedule

            Schedule(store, self._jobs, self._progress).run()
        self._analysis = project.analyse_near(db, is_wanted) if is_wanted else project.analyse(db)
        return self._analysis

    def save(self) -> None:
        if self._saved is None:
            return
        analysis = self._analysis
        # Running out of memory says nothing about the files.
        if analysis and not any("MemoryError" in each.message for each in analysis.problems):
            self._saved.save()
        self._saved.close()
