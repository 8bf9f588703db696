"""The `shaderlint` command. The commonest idle runs are answered before anything is imported."""

import gc
import os
import sys

from shaderlint import __version__

TYPE_CHECKING = False
if TYPE_CHECKING:
    from shaderlint.cache.replay import Replay

_INTERRUPTED = 130
_PIPE_CLOSED = 141


def main() -> int:
    for name in ("stdout", "stderr"):
        if getattr(sys, name) is None:  # closed by whoever started us
            setattr(sys, name, open(os.devnull, "w", encoding="utf-8"))  # noqa: SIM115
    try:
        status = _run(sys.argv[1:])
        sys.stdout.flush()
    except KeyboardInterrupt:
        return _INTERRUPTED
    except BrokenPipeError:
        # Python flushes again on its way out, and would complain.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return _PIPE_CLOSED
    return status


def command() -> None:
    """The program. A check's work is flushed by now, and taking it apart would only cost time."""
    status = main()
    if not gc.isenabled() and status not in (_INTERRUPTED, _PIPE_CLOSED):
        sys.stderr.flush()
        os._exit(status)
    sys.exit(status)


def _run(arguments: list[str]) -> int:
    if arguments == ["--version"]:
        print(f"shaderlint {__version__}")
        return 0
    from shaderlint.source.extensions import NO_SOURCE_FILES

    files = _plain_files(arguments)
    if files and not _may_matter(files):
        print(NO_SOURCE_FILES)
        return 0
    from shaderlint.importing import take_short_way

    take_short_way()
    if arguments[:1] != ["server"]:
        # A run keeps nearly all that it builds, and collects by itself where it drops much.
        gc.disable()
    status = _without_click(files, "--skip-vendored" in arguments) if files else None
    if status is None:
        replay = _replay_for(arguments)
        status = replay.repeat() if replay else None
    if status is None:
        from shaderlint.cli.app import run

        status = run(arguments, replay)
    gc.freeze()  # or the collector would go through the whole analysis on the way out
    return status


def _without_click(files: list[str], skip_vendored: bool) -> int | None:
    from shaderlint.cli import COMPLETE_VARIABLE
    from shaderlint.cli.hook import check_files

    try:
        return None if COMPLETE_VARIABLE in os.environ else check_files(files, skip_vendored)
    except FileNotFoundError:
        return None  # The working directory is gone, which the full run reports.


def _replay_for(arguments: list[str]) -> "Replay | None":
    from shaderlint.cache.replay import Replay
    from shaderlint.cli import COMPLETE_VARIABLE

    if "--no-cache" in arguments or COMPLETE_VARIABLE in os.environ:
        return None
    try:
        return Replay(arguments)
    except OSError:
        return None  # The working directory is gone, which the full run reports.


def _plain_files(arguments: list[str]) -> list[str]:
    """The files of a check that names only files, and has no flag but `--skip-vendored`."""
    paths = arguments[1:] if arguments[:1] == ["check"] else arguments
    paths = [path for path in paths if path != "--skip-vendored"]
    # A word without a dot may be a subcommand, whatever file happens to share its name.
    if paths and paths[0] is arguments[0] and "." not in paths[0]:
        return []
    return paths if all(path[:1] != "-" and os.path.isfile(path) for path in paths) else []


def _may_matter(paths: list[str]) -> bool:
    """Whether one of them is a configuration, or some configuration could make it source."""
    from shaderlint.source.extensions import BY_CONTENT, CONFIG_NAMES, SETTLED

    if any(os.path.basename(path) in CONFIG_NAMES for path in paths):
        return True
    extensions = {"." + path.rpartition(".")[2].lower() for path in paths}
    return not extensions.isdisjoint({*SETTLED, *BY_CONTENT}) or _may_add_extensions(paths)


def _may_add_extensions(paths: list[str]) -> bool:
    from shaderlint.source.extensions import CONFIG_NAMES

    folders: set[str] = set()
    for path in paths:
        folder = os.path.dirname(os.path.abspath(path))
        while folder not in folders:
            folders.add(folder)
            folder = os.path.dirname(folder)
    files = [os.path.join(folder, name) for folder in folders for name in CONFIG_NAMES]
    try:
        for path in filter(os.path.isfile, files):
            with open(path, "rb") as file:
                if b"extensions" in file.read().replace(b"\0", b""):
                    return True
    except OSError:
        return True
    return False


if __name__ == "__main__":
    command()
