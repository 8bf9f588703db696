"""Send a report to the terminal or a file, and problems to standard error."""

from __future__ import annotations

import os
from collections.abc import Iterable

import click

from shaderlint.cli.showing import problem_lines
from shaderlint.findings import Problem
from shaderlint.reports.view import View
from shaderlint.source.writing import write_atomically


def emit(text: str, output: str | None, view: View) -> None:
    if output is None:
        click.echo(text, nl=False, color=view.colour)
        return
    try:
        os.makedirs(os.path.dirname(os.path.abspath(output)), exist_ok=True)
        write_atomically(output, text.encode("utf-8", "backslashreplace"))
    except OSError as error:
        raise click.ClickException(f"{output}: cannot be written: {error.strerror}") from None


def tell_problems(problems: Iterable[Problem], view: View) -> None:
    click.echo(problem_lines(problems, view), nl=False, err=True)
