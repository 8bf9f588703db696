"""A project's records and word index, loaded from the cache folder and saved there."""

from __future__ import annotations

from typing import Any

from shaderlint.cache.contents import Contents
from shaderlint.cache.stamps import Entry
from shaderlint.cache.store import RESULT, Store
from shaderlint.queries import Database
from shaderlint.source.kinds import source_files
from shaderlint.source.words import current_index, index_of

_MOST_OUTDATED = 0.05
"""The share of the files that may be read again on each run before the word index is remade."""


class Saved:
    """Gives a new database a store that starts from where the last run ended."""

    def __init__(self, db: Database) -> None:
        self._db = db
        self._results = Entry("results", db.settings)
        settings = db.settings
        self._words = Entry("words", (settings.root, settings.read, settings.extensions))
        self._seen, records = _parts(self._results.load(), dict, dict) or ({}, {})
        self.store = Store(db, Contents(self._seen), records)
        self._has_words = self._load_words()

    def _load_words(self) -> bool:
        digest_now = self.store.contents.digest_now
        now = {path: digest_now(path) for path in source_files(self._db)}
        before, packed = _parts(self._words.load(), dict, tuple) or ({}, None)
        outdated = [path for path, digest in now.items() if before.get(path) != digest]
        if packed is None or len(outdated) > _MOST_OUTDATED * len(now):
            return False
        index_of(self._db).start_from(packed, [*outdated, *self._db.overlays])
        return True

    def save(self) -> None:
        store, contents = self.store, self.store.contents
        if store.is_edited or self._db.overlays:
            return
        # Another command may want what this one did not.
        for name, (kind, _, _) in store.earlier.items():
            if kind == RESULT and name not in store.current:
                store.holds_cheaply(name, ("shaderlint",))
        store.record_new()
        seen = contents.settled()
        is_new = store.current != store.earlier or seen != self._seen
        if (not is_new and self._has_words) or contents.have_moved():
            return
        if not self._has_words:
            digests = {path: seen[path][1] for path in source_files(self._db) if path in seen}
            self._words.save((digests, current_index(self._db).pack()))
            self._has_words = True
        self._results.save((seen, store.current))


def _parts(data: object, *kinds: type) -> tuple[Any, ...] | None:
    return data if isinstance(data, tuple) and tuple(map(type, data)) == kinds else None
