"""The top of the command line: pick the command, and turn every ending into an exit status."""

from __future__ import annotations

import os
from importlib import import_module
from typing import TYPE_CHECKING

import click

from shaderlint.cli import COMPLETE_VARIABLE
from shaderlint.cli.endings import status_of
from shaderlint.reports.view import printable

if TYPE_CHECKING:
    from click.shell_completion import CompletionItem

    from shaderlint.cache.replay import Replay

# Each command, and the module of this package that defines it; imported only when it is used.
COMMANDS = {
    "check": "check",
    "inspect": "inspect",
    "rules": "rules",
    "explain": "rules",
    "occupancy": "occupancy",
    "targets": "targets",
    "server": "server",
    "completion": "completion",
}


class _Commands(click.Group):
    """A group in which `check` may be left unsaid."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            return None
        module = import_module(f"shaderlint.cli.{COMMANDS[cmd_name]}")
        command: click.Command = getattr(module, cmd_name)
        return command

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        is_completing_first_word = ctx.resilient_parsing and not args
        if not is_completing_first_word and not (args and args[0] in COMMANDS):
            args = ["check", *args]
        return super().parse_args(ctx, args)

    def shell_complete(self, ctx: click.Context, incomplete: str) -> list[CompletionItem]:
        from click.shell_completion import CompletionItem

        check = self.get_command(ctx, "check")
        if check and incomplete.startswith("-"):
            return check.shell_complete(click.Context(check, ctx), incomplete)
        return super().shell_complete(ctx, incomplete) or [CompletionItem(incomplete, type="file")]


shaderlint = _Commands("shaderlint", context_settings={"help_option_names": ["-h", "--help"]})


def run(arguments: list[str], replay: Replay | None = None) -> int:
    """Run one command and return its exit status. `replay` is told what a check printed."""
    return status_of(lambda: _invoke(arguments, replay))


def _invoke(arguments: list[str], replay: Replay | None) -> int:
    if COMPLETE_VARIABLE in os.environ:
        shaderlint.main(arguments, "shaderlint", COMPLETE_VARIABLE)
    try:
        # Not `main`: it would give Ctrl-C and a closed pipe the status that means "findings".
        with shaderlint.make_context("shaderlint", list(arguments), obj=replay) as context:
            shaderlint.invoke(context)
    except click.exceptions.Exit as ending:
        return ending.exit_code
    except click.ClickException as error:
        click.echo(f"error: {printable(' '.join(error.format_message().split()))}", err=True)
        if isinstance(error, click.UsageError) and error.ctx:
            click.echo(f"See `{error.ctx.command_path} --help`.", err=True)
        return 2
    return 0
