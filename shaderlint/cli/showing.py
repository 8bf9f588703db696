"""How a report is to look on this terminal. Click is not needed for that."""

from __future__ import annotations

import os
import sys
from collections.abc import Iterable

from shaderlint.findings import Problem
from shaderlint.reports.view import View, printable
from shaderlint.source.paths import absolute


def view_for(color: str, output: str | None) -> View:
    is_terminal = output is None and sys.stdout.isatty() and os.environ.get("TERM") != "dumb"
    by_default = is_terminal and not os.environ.get("NO_COLOR")
    return View(absolute("."), colour=color == "always" or (color == "auto" and by_default))


def problem_lines(problems: Iterable[Problem], view: View) -> str:
    return "".join(
        printable(f"{'error' if is_fatal else 'warning'}: {view.path(path)}: {message}") + "\n"
        for path, message, is_fatal in problems
    )


def needs_click(view: View) -> bool:
    """Only click knows how to colour an old Windows console, and it takes ASCII to mean UTF-8."""
    return (view.colour and os.name == "nt") or sys.stdout.encoding == "ascii"
