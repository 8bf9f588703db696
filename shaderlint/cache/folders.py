"""What each of a project's folders held when it was last listed."""

from __future__ import annotations

from typing import Any

from shaderlint.cache.stamps import Entry, Stamp, is_settled, now, stamp_of
from shaderlint.settings import Settings
from shaderlint.source.walk import Folder, FolderMemory


class SavedFolders(FolderMemory):
    """Serves one walk."""

    def __init__(self, settings: Settings) -> None:
        self._entry = Entry("folders", (settings.root, settings.read, settings.exclude))
        loaded = self._entry.load()
        self._earlier: dict[str, Any] = loaded if isinstance(loaded, dict) else {}
        self._current: dict[str, Any] = {}
        self._stamp: Stamp = None
        self._started = now()

    def recall(self, folder: str) -> tuple[Folder, int] | None:
        self._stamp = stamp_of(folder + "/")
        row = self._earlier.get(folder)
        if row is None or row[0] != self._stamp:
            return None
        self._current[folder] = row
        return Folder._make(row[1]), row[2]

    def keep(self, folder: str, held: Folder, rules: int) -> None:
        """With the stamp from before the listing, which a change during it has moved."""
        if self._stamp and is_settled(self._stamp, self._started):
            self._current[folder] = self._stamp, tuple(held), rules

    def save(self) -> None:
        if self._current and self._current != self._earlier:
            self._entry.save(self._current)
