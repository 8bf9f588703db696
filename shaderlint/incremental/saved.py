"""A project's records and word index, loaded from the cache and saved there."""

from __future__ import annotations

import marshal
import sys
from functools import cache, partial
from itertools import filterfalse
from typing import Any, NamedTuple

from shaderlint.checks.project import analyse, overview
from shaderlint.findings import Analysis
from shaderlint.incremental.plain import Codec
from shaderlint.incremental.records import FILE_READERS, INPUTS, Input, Record, Version
from shaderlint.incremental.shelf import Shelf, digest
from shaderlint.incremental.stamps import PACKAGE, Stamp, code_stamp, settled_stamp
from shaderlint.incremental.store import Store
from shaderlint.queries import Database, key_for
from shaderlint.source.kinds import source_files
from shaderlint.source.settings import Settings
from shaderlint.source.words import WordIndex, current_index, index_of, indexed_files

_MOST_OUTDATED = 0.05
"""The share of the files that may be read again on each run before the word index is remade."""
_MOST_COMPARED = 20
"""Edited files past which it is quicker to look every word up again."""
_MOST_LATER = 0.25
"""The share of the records that each run may write before they are all written again."""
_ALWAYS_NEEDED = (key_for(analyse), key_for(overview))


class _Head(NamedTuple):
    """What each run writes. It leads to the large blobs, which most runs leave as they are."""

    inputs: dict[Version, Input]
    stamps: dict[str, Stamp | None]
    records: int
    """The digest of the records. Those that a later edit has outdated are simply in doubt."""
    later_records: dict[Version, Record]
    words: tuple[int, ...]
    """The digests of the word index: its files, then each of its large parts."""
    later_words: dict[str, set[bytes]]
    """Those of each file that has changed since the index was made."""
    whole: Version | None = None
    """The whole analysis, if it was known. It holds for as long as all of `inputs` do."""


def shelf_for(settings: Settings) -> Shelf:
    return Shelf((PACKAGE, sys.version, settings))


class Saved:
    """Gives a new database a store that starts from where the last run ended."""

    def __init__(self, db: Database, started: int) -> None:
        """`started` is a moment before the run read any file."""
        self._db, self._shelf = db, shelf_for(db.settings)
        self._stamp = cache(partial(settled_stamp, moment=started))
        self.store = Store(db, self._shelf)
        code, *head = self._load(self._shelf.head) or (None,)
        self._head = _Head(*head) if code == code_stamp() else _Head({}, {}, 0, {}, (), {})
        self._has_index = False
        # Before they are read, so that a write meanwhile shows whatever the disk's clock says.
        self._untouched = set(filter(self._is_untouched, source_files(db)))
        unchanged = self._unchanged_inputs(self._load_index())
        self.store.start_from(dict(self._head.inputs), unchanged)
        self._inputs_hold = (
            not self._head.inputs.keys() - unchanged - {*self.store.current.values()}
        )
        self._records: dict[Version, Record] = {}
        self._still_held: slice | None = None

    def unchanged_analysis(self) -> Analysis | None:
        """The last run's, if nothing has been touched since. Then no record need be loaded."""
        is_same = (
            self._inputs_hold
            and self._has_index
            and not (self.store.is_mixed or self._db.overlays)
            and len(self._untouched) == len(source_files(self._db))
            and all(self._stamp(path) == stamp for path, stamp in self._head.stamps.items())
        )
        stored = self._load(self._head.whole) if is_same else None
        return Codec().decode(stored[1]) if stored else None

    def load_records(self) -> None:
        if self._still_held is not None:
            return
        self._records = self._load(self._head.records) or {}
        looked_at = len(self.store.current)
        self.store.sift(self._records)
        self._still_held = slice(looked_at, len(self.store.current))
        later = self._head.later_records.items()
        self.store.sift({v: record for v, record in later if record[0] not in self.store.current})

    def _load(self, wanted: int | None) -> Any:
        stored = self._shelf.get(wanted)
        return stored and marshal.loads(stored)

    def _is_untouched(self, path: str) -> bool:
        stamp = self._stamp(path)
        return (
            bool(stamp) and stamp == self._head.stamps.get(path) and path not in self._db.overlays
        )

    def _load_index(self) -> set[bytes] | None:
        """The words that have come into or left a file since the last run, if that can be told."""
        pieces = [piece for piece in map(self._shelf.get, self._head.words) if piece is not None]
        if not pieces or len(pieces) < len(self._head.words):
            return None
        paths, changed, troubles = marshal.loads(pieces[0])
        sources, before = source_files(self._db), self._head.later_words
        indexed = set(paths).difference(before)
        outdated = list(filterfalse((indexed & self._untouched).__contains__, sources))
        if len(outdated) > _MOST_OUTDATED * len(sources):
            return None
        index_of(self._db).start_from((paths, changed, troubles, tuple(pieces[1:])), outdated)
        self._has_index = True
        index = current_index(self._db)
        after = {path: set[bytes]() for path in before} | index.changed_words()
        edited = {path: words for path, words in after.items() if words != before.get(path)}
        if len(edited) > _MOST_COMPARED:
            return None
        moved: set[bytes] = set()
        for path, words in edited.items():
            moved |= words ^ (
                index.first_words(path) if path in indexed else before.get(path, set())
            )
        return moved

    def _unchanged_inputs(self, moved: set[bytes] | None) -> set[Version]:
        """Those that need not be looked at."""
        unchanged, look_up = set(), key_for(indexed_files)[0]
        for version, (position, arguments) in self._head.inputs.items():
            function = INPUTS[position]
            if function in FILE_READERS:
                is_same = arguments[0] in self._untouched or self._is_untouched(str(arguments[0]))
            elif function is look_up:
                is_same = moved is not None and str(arguments[0]).encode() not in moved
            else:
                is_same = False
            if is_same:
                unchanged.add(version)
        return unchanged

    def save(self) -> None:
        store = self.store
        if self._still_held and not (store.is_mixed or self._db.overlays):
            index = current_index(self._db)
            store.record_new()
            if not store.is_mixed:
                self._save(index, self._still_held)

    def close(self) -> None:
        self._shelf.close()

    def _save(self, index: WordIndex, still_held: slice) -> None:
        store, old = self.store, self._head
        later = list(store.current.values())
        del later[still_held]
        later = list(filterfalse((store.inputs.keys() & self._records.keys()).__contains__, later))
        is_rewritten = len(later) > _MOST_LATER * len(self._records) or not self._has_index
        needed = store.needed(_ALWAYS_NEEDED) if is_rewritten else later
        records = {version: store.records[version] for version in needed}
        held = records.keys() if is_rewritten else set(store.current.values())
        blobs = {version: blob for version, blob in store.blobs.items() if version in held}
        new = old._replace(
            inputs={version: each for version, each in store.inputs.items() if version in held},
            records=_added(blobs, marshal.dumps(records)) if is_rewritten else old.records,
            later_records={} if is_rewritten else records,
            later_words=index.changed_words(),
            whole=store.version_of(key_for(analyse)),
        )
        if not self._has_index:
            *files, parts = index.pack()
            pieces = marshal.dumps(files), *map(bytes, parts)
            new = new._replace(words=tuple(_added(blobs, piece) for piece in pieces))
        read = (str(given[0]) for at, given in new.inputs.values() if INPUTS[at] in FILE_READERS)
        new = new._replace(stamps={p: self._stamp(p) for p in (*source_files(self._db), *read)})
        if new != old or blobs:
            before = {old.records, *old.words, *old.later_records}
            removed = before - {new.records, *new.words} - records.keys()
            if is_rewritten:
                removed |= self._records.keys() - records.keys()
            else:
                removed = set(filterfalse(self._records.__contains__, removed))
            head = marshal.dumps((code_stamp(), *new))
            self._shelf.save(head, blobs, removed if self._records else None)


def _added(blobs: dict[int, bytes], blob: bytes) -> int:
    blobs[key := digest(blob)] = blob
    return key
