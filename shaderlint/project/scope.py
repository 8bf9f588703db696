"""Which of a project's files a run reports on."""

from __future__ import annotations

import os
import re
from collections.abc import Iterable, Iterator

from shaderlint.project.config import Config
from shaderlint.queries import Database, query
from shaderlint.source.files import disk_listing, read_source
from shaderlint.source.paths import is_under
from shaderlint.source.patterns import matches
from shaderlint.source.walk import listed_name

_VENDORED_NAMES = frozenset(
    {"thirdparty", "3rdparty", "external", "externals", "extern", "vendor", "vendored"}
)


class Scope:
    """The files under the named paths, less what is excluded, vendored or another project's."""

    def __init__(
        self, db: Database, config: Config, paths: Iterable[str], nested: Iterable[str] = ()
    ) -> None:
        self._config = config
        self._root = config.settings.root
        self._named = _with_other_names(db, frozenset(paths))
        self._starts = tuple(self._named)
        self.is_whole = self._root in self._named
        self._nested = tuple(nested)
        self.needs_sources = config.needs_sources and not self._nested
        self._submodules = _submodules(db)
        self._held: dict[str, bool] = {}
        self._counted: tuple[tuple[str, ...], int] = (), 0

    @property
    def folders(self) -> list[str]:
        return sorted(filter(os.path.isdir, self._named))

    def __contains__(self, path: str) -> bool:
        if path not in self._held:
            named = self._named_above(path) if path.startswith(self._starts) else None
            self._held[path] = (
                named is not None and not self.bars(path) and not self._hides(path, named)
            )
        return self._held[path]

    def count(self, paths: tuple[str, ...]) -> int:
        """How many of some files it holds. An editor asks about the same ones at each keystroke."""
        if paths is not self._counted[0]:
            near = [path for path in paths if path.startswith(self._starts)]
            self._counted = paths, sum(map(self.__contains__, near))
        return self._counted[1]

    def reaches(self, path: str) -> bool:
        """Like `in`, but vendored files count."""
        return self._named_above(path) is not None and not self.bars(path)

    def bars(self, path: str) -> bool:
        """Whether findings here stay unreported, wherever their other end is."""
        return matches(self._config.settings.exclude, self._root, path) or self._is_nested(path)

    def names_nested(self, path: str) -> bool:
        """Whether a file was named that lies in another project, inside this one."""
        return path in self._named and self._is_nested(path) and not self._hides(path, path)

    def _is_nested(self, path: str) -> bool:
        return any(is_under(path, folder) for folder in self._nested)

    def _named_above(self, path: str) -> str | None:
        if len(self._starts) == 1:
            return self._starts[0] if is_under(path, self._starts[0]) else None
        return next((above for above in _upwards(path) if above in self._named), None)

    def _hides(self, path: str, named: str) -> bool:
        if not self._is_vendored(path):
            return False
        # The slash lets a named folder match as the folder that it is.
        inside = named if named == path else named + "/."
        return self._config.skip_vendored or not self._is_vendored(inside)

    def _is_vendored(self, path: str) -> bool:
        if self._config.vendored is not None:
            return matches(self._config.vendored, self._root, path)
        if not is_under(path, self._root):
            return False
        folders = path[len(self._root) :].lower().replace("_", "").replace("-", "").split("/")[:-1]
        return not _VENDORED_NAMES.isdisjoint(folders) or any(
            is_under(path, submodule) for submodule in self._submodules
        )


def _with_other_names(db: Database, paths: frozenset[str]) -> frozenset[str]:
    """A finding in a file with two names is reported under one, whichever was asked about."""
    if db.settings.root in paths:
        return paths
    listing = disk_listing(db)
    named = {listed_name(path, listing.folder_aliases) for path in paths}
    for link, target in (*listing.folder_aliases, *listing.file_aliases):
        if not named.isdisjoint(_upwards(link)):
            named.add(target)
    return frozenset(named)


def _upwards(path: str) -> Iterator[str]:
    while path:
        yield path
        path = path.rpartition("/")[0]
        yield path + "/"


@query
def _submodules(db: Database) -> tuple[str, ...]:
    root = db.settings.root.rstrip("/")
    source = read_source(db, f"{root}/.gitmodules")
    paths = re.findall(r"(?m)^[ \t]*path[ \t]*=(.+)", source.text) if source else ()
    return tuple(root + "/" + path.strip(' \t"/') for path in paths)
