"""Answer a command with what it printed last time, if nothing that it looked at has changed."""

import os
import sys

from shaderlint.cache.stamps import Entry, is_settled, kind_of, now, stamp_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable

_VARIABLES = ("NO_COLOR", "TERM", "HOME", "USERPROFILE", "TMPDIR", "TEMP", "SHADERLINT_DEBUG")


class Replay:
    """One command line. Make it before the command reads anything."""

    def __init__(self, arguments: list[str]) -> None:
        self._started = now()
        stream = sys.stdout
        surroundings = os.getcwd(), stream.isatty(), stream.encoding, *map(os.getenv, _VARIABLES)
        self._entry = Entry("run", (arguments, surroundings))

    def repeat(self) -> int | None:
        """Print the last answer and return its exit status, if it still holds."""
        match self._entry.load():
            case (int(status), str(out), str(err), dict(stamps), dict(kinds)):
                for look, seen in (kind_of, kinds), (stamp_of, stamps):
                    if any(look(path) != before for path, before in seen.items()):
                        return None
                print_answer(out, err)
                return status
        return None

    def remember(
        self, status: int, out: str, err: str, read: "Iterable[str]", probed: "Iterable[str]"
    ) -> None:
        """`read` are files and folders whose contents matter; `probed`, only what they are."""
        stamps = {path: stamp_of(path) for path in read}
        if all(is_settled(stamp, self._started) for stamp in stamps.values()):
            kinds = {path: kind_of(path) for path in probed if path not in stamps}
            self._entry.save((status, out, err, stamps, kinds))


def print_answer(out: str, err: str) -> None:
    for stream, text in (sys.stderr, err), (sys.stdout, out):
        encoding = stream.encoding or "utf-8"
        stream.write(text.encode(encoding, "backslashreplace").decode(encoding))
        stream.flush()
