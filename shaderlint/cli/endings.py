"""Turn an error that ends a command into a message and an exit status."""

from __future__ import annotations

import io
import os
import sys
from collections.abc import Callable

from shaderlint.config import ConfigError
from shaderlint.reports.view import printable


def status_of(command: Callable[[], int]) -> int:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
    try:
        return command()
    except BrokenPipeError:
        raise
    except (ConfigError, OSError) as error:
        message = printable(str(error))
    except Exception as error:
        if os.environ.get("SHADERLINT_DEBUG"):
            raise
        advice = "please report it; SHADERLINT_DEBUG=1 shows where it happened"
        message = f"internal error: {printable(repr(error))}; {advice}"
    import click

    click.echo(f"error: {message}", err=True)
    return 2
