"""A project's records and word index, loaded from the cache folder and saved there."""

from __future__ import annotations

from typing import Any

from shaderlint.cache.contents import Contents, digest
from shaderlint.cache.journal import Journal
from shaderlint.cache.stamps import Entry
from shaderlint.cache.store import RESULT, Store
from shaderlint.queries import Database
from shaderlint.source.kinds import source_files
from shaderlint.source.words import current_index, index_of

_MOST_OUTDATED = 0.05
"""The share of the files that may be read again on each run before the word index is remade."""
_MOST_COMPARED = 20
"""Edited files past which it is quicker to look every word up again."""


class Saved:
    """Gives a new database a store that starts from where the last run ended."""

    def __init__(self, db: Database) -> None:
        self._db = db
        self._results = Journal("results", db.settings)
        settings = db.settings
        self._words = Entry("words", (settings.root, settings.read, settings.extensions))
        records, beside = self._results.load()
        self._seen, self._listed, self._changed_words = _parts(beside, dict, bytes, dict) or (
            {},
            b"",
            {},
        )
        self.store = Store(db, Contents(self._seen), records)
        self._has_words = self._load_words()
        self.store.take_over()

    def _load_words(self) -> bool:
        digest_now = self.store.contents.digest_now
        now = {path: digest_now(path) for path in source_files(self._db)}
        before, packed = _parts(self._words.load(), dict, tuple) or ({}, None)
        outdated = [path for path, digest in now.items() if before.get(path) != digest]
        if packed is None or len(outdated) > _MOST_OUTDATED * len(now):
            return False
        index_of(self._db).start_from(packed, [*outdated, *self._db.overlays])
        if not self._db.overlays and self._listed == self._listing():
            self.store.moved_words = self._moved_words(now, before)
        return True

    def _listing(self) -> bytes:
        return digest(ascii(source_files(self._db)).encode())

    def _moved_words(self, now: dict[str, bytes], indexed: dict[str, bytes]) -> set[bytes] | None:
        """Those that have come into or left a file since the last run, if that can be told."""
        index, moved = current_index(self._db), set[bytes]()
        edited = [path for path in now if self._seen.get(path, (None, None))[1] != now[path]]
        if len(edited) > _MOST_COMPARED:
            return None
        for path in edited:
            if path not in self._seen:
                return None
            if path in self._changed_words:
                old = self._changed_words[path]
            elif indexed.get(path) == self._seen[path][1]:
                old = index.first_words(path)
            else:
                return None
            changed = index.changed_words()
            moved |= old ^ (changed[path] if path in changed else index.first_words(path))
        return moved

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
        changed = current_index(self._db).changed_words()
        self._results.save(store.current, (seen, self._listing(), changed))


def _parts(data: object, *kinds: type) -> tuple[Any, ...] | None:
    return data if isinstance(data, tuple) and tuple(map(type, data)) == kinds else None
