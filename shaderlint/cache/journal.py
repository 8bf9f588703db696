"""A large table in the cache folder, to which a small change is saved as a small file."""

from __future__ import annotations

import os
from typing import Any

from shaderlint.cache.stamps import Entry

_MOST_CHANGED = 0.1
"""The share of the rows that may differ from the whole table's before it is written again."""

Table = dict[Any, Any]


class Journal:
    """The whole table is sound without its changes, and changes to another one are ignored."""

    def __init__(self, kind: str, question: object) -> None:
        self._whole, self._changes = Entry(kind, question), Entry(f"new{kind}", question)
        self._mark = b""
        self._table: Table = {}

    def load(self) -> tuple[Table, object]:
        """The table, and what was saved beside it."""
        match self._whole.load():
            case (bytes(mark), dict(whole), beside):
                self._mark, self._table, table = mark, whole, dict(whole)
                match self._changes.load():
                    case (self._mark, dict(changed), list(removed), later):
                        for key in removed:
                            table.pop(key, None)
                        return table | changed, later
                return table, beside
        return {}, None

    def save(self, table: Table, beside: object) -> None:
        before = self._table
        changed = {k: row for k, row in table.items() if before.get(k) != row} if before else table
        removed = list(before.keys() - table.keys())
        if len(changed) + len(removed) < _MOST_CHANGED * len(before):
            self._changes.save((self._mark, changed, removed, beside))
        else:
            self._mark = os.urandom(8)
            self._whole.save((self._mark, table, beside))
            self._table = dict(table)
