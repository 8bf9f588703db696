"""Query results as records, each with the versions of what it read.

A record of another state of the project holds if each thing that it read, in order, is as it was.
An input is looked at again. A result whose own record fails is computed again and compared, so a
change stops where it makes no difference. A result that is not plain data has a record of its reads
alone, through which its readers are checked.
"""

from __future__ import annotations

import marshal
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from itertools import islice
from typing import Any, NamedTuple

from shaderlint.incremental.places import Fixed, Moving
from shaderlint.incremental.plain import Codec
from shaderlint.incremental.records import (
    FILE_READERS,
    INPUTS,
    WORK,
    Input,
    Name,
    Record,
    Version,
    input_as_data,
    role_of,
)
from shaderlint.incremental.shelf import Shelf, digest
from shaderlint.queries import NOT_KEPT, Database, Key, Memo, key_for
from shaderlint.source.files import read_source

_POSITIONS = {function: position for position, function in enumerate(INPUTS)}
Blob = tuple[bytes, bytes]
"""A query and its result."""


def _reads_unit(memo: Memo) -> bool:
    """By name, as a run that the cache answers imports no parser."""
    return any(read.key[0].__name__ == "host_unit" for read in memo.reads)


def _distinct(versions: Iterable[Version | None]) -> tuple[Version, ...]:
    return tuple(dict.fromkeys(filter(None, versions)))


class Batch(NamedTuple):
    """Records that pass between processes."""

    records: dict[Version, Record]
    inputs: dict[Version, Input]
    blobs: dict[Version, bytes]


class Store:
    """The records behind one database, which asks here before it computes anything."""

    def __init__(self, db: Database, shelf: Shelf | None = None) -> None:
        self.db, self.shelf = db, shelf
        self.records: dict[Version, Record] = {}
        self.inputs: dict[Version, Input] = {}
        self.blobs: dict[Version, bytes] = {}
        """Each query with its result, unless the shelf has it."""
        self.current: dict[Name, Version] = {}
        """What is known to hold, each after what it read."""
        self.earlier: dict[Name, Version] = {}
        """What held once, and may still."""
        self.is_mixed = False
        """Whether the project was edited in memory, or was seen to change during the run."""
        self._has_others = False
        """Whether there are records of results that the database does not hold."""
        self._unchanged: set[Version] = set()
        """The inputs that are known to hold without a look."""
        self._failed: set[Version] = set()
        self._lost: set[Version] = set()
        self._recalled: dict[Key, Version] = {}
        self._versions: dict[Memo, Version | None] = {}
        self._units: dict[Memo, Version | None] = {}
        self._moving = Moving(db)
        db.keeper = self

    def start_from(self, inputs: dict[Version, Input], unchanged: set[Version]) -> None:
        """Take in an earlier run's inputs, and look at those not known to be `unchanged`."""
        self.inputs, self._unchanged = inputs, unchanged
        for version in inputs.keys() - unchanged:
            self._ask_again(version)

    def sift(self, records: dict[Version, Record]) -> None:
        """Confirm in one pass all that rests only on what holds, and doubt the rest."""
        self.records.update(records)
        self._has_others |= bool(records)
        current, earlier, held = self.current, self.earlier, {*self.current.values()}
        for version, (name, _, reads) in records.items():
            if held.issuperset(reads) if reads else version in self._unchanged:
                held.add(version)
                current.setdefault(name, version)
            else:
                earlier[name] = version

    def sift_again(self) -> None:
        """Far quicker than asking about each result, once a change has proved to stop."""
        doubted = (version for name, version in self.earlier.items() if name not in self.current)
        self.sift({version: self.records[version] for version in doubted})

    def recall(self, key: Key) -> Any:
        version = None if key[0] in _POSITIONS else self.confirm(key)
        blob = version and self._blob(version)
        if not version or not blob:
            return NOT_KEPT
        try:
            value = self._codec(key).decode(marshal.loads(blob)[1])
        except LookupError:
            return NOT_KEPT
        self._recalled[key] = version
        return value

    def _codec(self, key: Key) -> Codec:
        """What concerns the whole project is what a run with no changes loads."""
        return self._moving if key[1] else Fixed()

    def _name_of(self, key: Key) -> Name | None:
        question = self._moving.name_of(key)
        return None if question is None else digest(question)

    def version_of(self, key: Key) -> Version | None:
        """Of a result that is known to hold, with no further work."""
        return self.current.get(self._name_of(key) or 0)

    def confirm(self, key: Key) -> Version | None:
        """A result's version if a record of it holds, which may take work on what it read."""
        name = self._name_of(key) if self._has_others or self.earlier else None
        if name is None:
            return None
        if name not in self.current and name in self.earlier:
            self._check(self.earlier[name])
        return self.current.get(name)

    def note_edit(self, key: Key) -> list[Key]:
        """Doubt every record again, and return the queries that were answered from one."""
        # Only a file's readers are always told of a change.
        inputs = ((version, *self.inputs[version]) for version in self._unchanged)
        self._unchanged = {
            v for v, at, given in inputs if at < len(FILE_READERS) and given != key[1]
        }
        recalled = list(self._recalled)
        self.earlier |= self.current
        self.current, self._failed = {}, set()
        self._recalled, self._versions, self._units = {}, {}, {}
        self.is_mixed = True
        return recalled

    def _blob(self, version: Version) -> bytes | None:
        blob = self.blobs.get(version) or (self.shelf.get(version) if self.shelf else None)
        if blob is None:
            self._lost.add(version)
        return blob

    def _check(self, version: Version) -> bool:
        name, _, reads = self.records[version]
        if version in self._failed:
            return False
        if all(map(self._holds, reads)) if reads else version in self._unchanged:
            self.current.setdefault(name, version)
            return True
        self._failed.add(version)
        return False

    def _holds(self, version: Version) -> bool:
        if version not in self.records:
            return False  # A worker saw a file change.
        name = self.records[version][0]
        if name not in self.current and not self._check(version) and name != version:
            self._ask_again(version)
        return self.current.get(name) == version

    def _ask_again(self, version: Version) -> None:
        try:
            if version in self.inputs:
                position, arguments = self.inputs[version]
                key: Key = INPUTS[position], arguments
            elif blob := self._blob(version):
                key = self._moving.key_of(marshal.loads(blob)[0])
            else:
                return
            self.db.get(key)
        except Exception:
            return  # Its reader runs again, and may be the one that handles this error.
        self._record(self.db.memos[key])

    def record_new(self) -> None:
        """Make records of all that the database was asked, and of what lies below."""
        for memo in self.db.answered():
            self._record(memo)

    def _record(self, memo: Memo) -> Version | None:
        """None for a result that rests on the settings alone."""
        if memo not in self._versions:
            self._versions[memo] = self._recalled.get(memo.key)
            if memo.key not in self._recalled:
                self._versions[memo] = self._new_record(memo)
        return self._versions[memo]

    def _new_record(self, memo: Memo) -> Version | None:
        function, arguments = memo.key
        if function in _POSITIONS:
            value = None if memo.stale else input_as_data(memo.value)
            version = self._keep(memo, self._as_blob(memo.key, value, Codec()), ())
            self.inputs[version] = _POSITIONS[function], arguments
            return version
        codec = self._codec(memo.key)
        blob = None if memo.stale else self._as_blob(memo.key, memo.value, codec)
        if blob is None:
            return self._joined(role_of(memo), map(self._record, memo.reads))
        reads = self._footprint(memo) if _reads_unit(memo) else [*map(self._record, memo.reads)]
        for path in codec.files if isinstance(codec, Fixed) else ():
            reads.append(self._record(self.db.aside(key_for(read_source, path))))
        return self._keep(memo, blob, _distinct(reads)) if any(reads) else None

    def _footprint(self, memo: Memo) -> list[Version | None]:
        """Its reads, with a host's functions narrowed to those that it asked for."""
        from shaderlint.incremental.footprints import functions_read, is_unit, outside_functions

        def record(each: Memo | Key) -> Version | None:
            return self._record(each if isinstance(each, Memo) else self.db.aside(each))

        units = [read for read in memo.reads if is_unit(read)]
        for unit in units:
            if unit not in self._units:
                self._units[unit] = self._joined(WORK, map(record, outside_functions(unit)))
        reads = [self._units.get(read) or self._record(read) for read in memo.reads]
        return [*reads, *map(record, functions_read(memo, units))]

    def _joined(self, role: int, versions: Iterable[Version | None]) -> Version | None:
        """A record of reads alone."""
        reads = _distinct(versions)
        if not reads or (len(reads) == 1 and role == WORK):
            return next(iter(reads), None)
        version = digest(marshal.dumps((role, reads), 2))
        self._add(version, (version, role, reads))
        return version

    def _as_blob(self, key: Key, value: object, codec: Codec) -> Blob | None:
        """None unless the query and its result are plain data."""
        answer = codec.encode(value)
        question = answer and self._moving.name_of(key)
        return (question, answer) if question and answer else None

    def _keep(self, memo: Memo, parts: Blob | None, reads: tuple[Version, ...]) -> Version:
        assert parts is not None, "an input, and a guess, is plain data"
        blob = marshal.dumps(parts, 2)
        version = digest(blob)
        if memo.key[0] not in _POSITIONS and (version not in self.records or version in self._lost):
            self.blobs[version] = blob
        self._add(version, (digest(parts[0]), role_of(memo), reads))
        return version

    def _add(self, version: Version, record: Record) -> None:
        if self.current.get(record[0]) != version:
            self.is_mixed |= self.current.setdefault(record[0], version) != version
            self.records[version] = record

    def since(self, count: int) -> Batch:
        """What was found to hold after the first so many."""
        versions = list(islice(self.current.values(), count, None))
        return Batch(
            {version: self.records[version] for version in versions},
            {version: self.inputs[version] for version in versions if version in self.inputs},
            {version: self.blobs[version] for version in versions if version in self.blobs},
        )

    def needed(self, kept: Iterable[Key]) -> list[Version]:
        """What holds and lies below the results that were asked for, or some others."""
        needed = {*map(self._record, self.db.answered())}
        needed.update(map(self.version_of, kept))
        for version in reversed(self.current.values()):
            if version in needed:
                needed.update(self.records[version][2])
        return [version for version in self.current.values() if version in needed]

    def merge(self, batch: Batch) -> None:
        """Take in what another process found to hold in this same run."""
        for version, record in batch.records.items():
            self._add(version, record)
        self._has_others = True
        self.inputs |= batch.inputs
        self.blobs |= batch.blobs

    @contextmanager
    def assuming(self, guesses: dict[Key, object]) -> Iterator[None]:
        """Compute on guesses. The results count as an earlier run's, so each is checked at use.

        Everything in memory is released at the end.
        """
        self.record_new()
        certain = dict(self.current)
        for key, value in guesses.items():
            memo = self.db.assume(key, value)
            self._versions[memo] = self._keep(memo, self._as_blob(key, value, self._codec(key)), ())
        try:
            yield
        finally:
            self.release()
            self.earlier |= islice(self.current.items(), len(certain), None)
            self.current, self._failed = certain, set()

    def release(self) -> None:
        """Let the database forget all that it holds. What is plain data comes back from here."""
        self.record_new()
        self.db.forget()
        self._recalled, self._versions, self._units, self._has_others = {}, {}, {}, True
