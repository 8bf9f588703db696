"""`check` on files with no flags, as a commit hook runs it, without the time that click takes."""

from __future__ import annotations

from shaderlint.cache.replay import print_answer
from shaderlint.cli.endings import status_of
from shaderlint.cli.progress import ProgressLine
from shaderlint.cli.showing import needs_click, problem_lines, view_for
from shaderlint.config import Options
from shaderlint.linting import Run
from shaderlint.reports import render
from shaderlint.workspace import Workspace


def check_files(paths: list[str], skip_vendored: bool) -> int | None:
    """The exit status; None, with nothing done, where click must do the printing."""
    view = view_for("auto", None)

    def check() -> int:
        options = Options(skip_vendored=skip_vendored, cache=True, jobs=None)
        with ProgressLine() as progress:
            report = Run(paths, options, None, progress).report(Workspace.check)
        print_answer(render("text", report, view), problem_lines(report.problems, view))
        return report.exit_status

    return None if needs_click(view) else status_of(check)
