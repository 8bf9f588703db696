"""Which results rest on some others, whether they were computed here, by a worker or long ago."""

from __future__ import annotations

from collections.abc import Callable, Collection

from shaderlint.incremental.records import role_of
from shaderlint.incremental.store import Store
from shaderlint.queries import Database, Key


def readers_of(
    db: Database, read: Collection[Key], roles: Collection[int]
) -> Callable[[Key], bool]:
    """A test for the results that read one of `read`, directly or through queries in `roles`.

    Ask after the results in question are up to date.
    """
    if not read:
        return lambda key: False
    if not isinstance(store := db.keeper, Store):
        return _in_memory(db, read, roles).__contains__
    store.record_new()
    current, records = store.current, store.records
    reached = set(filter(None, map(store.version_of, read)))
    for version in current.values() if reached else ():
        _, role, reads = records[version]
        if not reached.isdisjoint(reads) and role in roles:
            reached.add(version)
    return lambda key: store.version_of(key) in reached


def _in_memory(db: Database, read: Collection[Key], roles: Collection[int]) -> set[Key]:
    reached = set(read)
    pending = [db.memos[key] for key in read if key in db.memos]
    for memo in pending:
        for reader in memo.readers:
            if reader.key not in reached and role_of(reader) in roles:
                reached.add(reader.key)
                pending.append(reader)
    return reached
