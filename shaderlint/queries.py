"""Memoised queries that record what they read.

A query is a function of a `Database` and hashable arguments. Whatever it reads, it reads through
other queries, so after an input changes only the results that depended on it are computed again.
A result that comes out equal to the old one stops the change from spreading.

A result may be lazy inside, but only over what its query has already read: a read made after the
query returned would be charged to whoever happened to ask first. A result that is plain data may
come back from the cache as an equal copy, so it must not be changed or compared by identity.
"""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterator
from contextlib import contextmanager, suppress
from functools import wraps
from typing import TYPE_CHECKING, Any, Concatenate, ParamSpec, Protocol, TypeVar

if TYPE_CHECKING:
    from shaderlint.source.settings import Settings

P = ParamSpec("P")
R = TypeVar("R")
Key = tuple[Callable[..., Any], tuple[Hashable, ...]]

Asked = str | tuple[str, str]
"""A name that a host's unit was asked for, or a file and a word that was sought in it."""

NOT_KEPT = object()


class Keeper(Protocol):
    """Where results may be had without computing them."""

    def recall(self, key: Key) -> Any:
        """A result that still holds, or `NOT_KEPT`."""

    def note_edit(self, key: Key) -> list[Key]:
        """Hear that an input has changed, and name the results that were recalled so far."""


class Cancelled(BaseException):
    """The caller no longer wants the answer. Not an `Exception`, so no error handler eats it."""


class Postponed(Cancelled):
    """The caller would rather have other work done first, and will ask again."""


class Memo:
    """One result, what it read, and who read it."""

    __slots__ = (
        *("asked", "changed_at", "checked_at", "key", "readers"),
        *("reads", "stale", "suspect", "value"),
    )

    def __init__(self, key: Key) -> None:
        self.key = key
        self.value: Any = None
        self.reads: dict[Memo, None] = {}
        self.readers: set[Memo] = set()
        self.asked: tuple[Asked, ...] = ()
        self.changed_at = -1
        self.checked_at = -1
        self.stale = True
        self.suspect = False


class Database:
    """Every memoised result for one project under one set of settings."""

    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self.overlays: dict[str, str] = {}
        self.should_stop: Callable[[], bool] | None = None
        self.only_root: str | None = None
        """If set, work on all of a project's other kernels raises `Postponed`."""
        self.keeper: Keeper | None = None
        self.lasting: dict[object, Any] = {}
        """What an input keeps up to date by itself, and is too costly to forget."""
        self.revision = 0
        self.memos: dict[Key, Memo] = {}
        self.asked: set[Asked] = set()
        """By the query that is running. A keeper can hold it to less than whole files."""
        self._reads: dict[Memo, None] = {}
        self._let_go: set[Memo] = set()

    def get(self, key: Key) -> Any:
        memo = self.memos.get(key)
        if memo is None:
            memo = self.memos[key] = Memo(key)
        self._reads[memo] = None
        if memo.stale or memo.suspect:
            self._refresh(memo)
        return memo.value

    def aside(self, key: Key) -> Memo:
        """Bring a result up to date, and charge it to no reader."""
        memo = self.memos.get(key)
        if memo is None:
            memo = self.memos[key] = Memo(key)
        if memo.stale or memo.suspect:
            self._refresh(memo)
        return memo

    def invalidate(self, asked: Callable[..., Any], *arguments: Hashable) -> None:
        """Say that an input query, one that reads the outside world, may now answer otherwise."""
        key = key_for(asked, *arguments)
        # What was recalled has no reads here, so any change may concern it.
        for stale in (*(self.keeper.note_edit(key) if self.keeper else ()), key):
            self._mark_stale(stale)

    @contextmanager
    def containing(self, asked: Callable[..., Any], *arguments: Hashable) -> Iterator[None]:
        """Invalidate inside this to spare the readers of a cheap query that seldom changes.

        It is answered again at once, and they are disturbed only if the answer differs.
        """
        memo = self.memos.get(key_for(asked, *arguments))
        if memo is None or memo.stale or memo.suspect:
            yield
            return
        readers, memo.readers, changed_at = memo.readers, set(), memo.changed_at
        try:
            yield
            with suppress(Exception):  # Its readers meet the error in their turn.
                self._refresh(memo)
        finally:
            memo.readers |= readers
            if memo.stale or memo.suspect or memo.changed_at != changed_at:
                _doubt_readers(memo)

    def assume(self, key: Key, value: object) -> Memo:
        """Answer a query with a guess, until `forget`."""
        memo = self.memos[key] = Memo(key)
        memo.value, memo.stale, memo.changed_at = value, False, self.revision
        return memo

    def answered(self) -> list[Memo]:
        """The results that were asked for from outside any query, and still hold."""
        return [memo for memo in self._reads if not (memo.stale or memo.suspect)]

    def forget(self) -> None:
        """Drop every result. Not for use inside a query."""
        self.memos, self._reads, self._let_go = {}, {}, set()

    def drop_unread(self) -> None:
        """Drop the results that lost their last reader. Not for use inside a query."""
        while self._let_go:
            memo = self._let_go.pop()
            if not memo.readers and memo not in self._reads and self.memos.get(memo.key) is memo:
                del self.memos[memo.key]
                self._stop_reading(memo)

    def _stop_reading(self, memo: Memo) -> None:
        for read in memo.reads:
            read.readers.discard(memo)
            if not read.readers:
                self._let_go.add(read)

    def _mark_stale(self, key: Key) -> None:
        memo = self.memos.get(key)
        if memo is None:
            return
        self.revision += 1
        memo.stale = True
        _doubt_readers(memo)

    def _refresh(self, memo: Memo) -> None:
        if memo.stale or self._any_read_changed(memo):
            self._compute(memo)
        memo.stale = memo.suspect = False
        memo.checked_at = self.revision

    def _any_read_changed(self, memo: Memo) -> bool:
        for read in memo.reads:
            if read.stale or read.suspect:
                try:
                    self._refresh(read)
                except Exception:
                    # Run the reader again: it may be the one that handles this error.
                    return True
            if read.changed_at > memo.checked_at:
                return True
        return False

    def _compute(self, memo: Memo) -> None:
        if self.should_stop is not None and self.should_stop():
            raise Cancelled
        function, arguments = memo.key
        outer, self._reads = self._reads, {}
        asked, self.asked = self.asked, set()
        memo.stale = True
        try:
            value = NOT_KEPT
            if self.keeper is not None:
                value = self.keeper.recall(memo.key)
                self._reads = {}
            if value is NOT_KEPT:
                value = function(self, *arguments)
        except Exception:
            # A reader may handle the error, and must hear of whatever comes in its place.
            memo.changed_at, memo.suspect = -1, False
            raise
        except Cancelled:
            self._reads.update(memo.reads)
            raise
        finally:
            self._stop_reading(memo)
            memo.reads, self._reads = self._reads, outer
            memo.asked, self.asked = tuple(self.asked), asked
            for read in memo.reads:
                read.readers.add(memo)
        if memo.changed_at < 0 or value != memo.value:
            memo.value = value
            memo.changed_at = self.revision


def _doubt_readers(memo: Memo) -> None:
    pending = list(memo.readers)
    while pending:
        reader = pending.pop()
        if not reader.suspect:
            reader.suspect = True
            pending.extend(reader.readers)


def key_for(asked: Callable[..., Any], *arguments: Hashable) -> Key:
    return asked.__wrapped__, arguments  # type: ignore[attr-defined]


def query(
    function: Callable[Concatenate[Database, P], R],
) -> Callable[Concatenate[Database, P], R]:
    """Memoise `function(db, *arguments)`. Arguments are positional; no query may ask itself."""

    @wraps(function)
    def ask(db: Database, /, *arguments: P.args, **_: P.kwargs) -> R:
        result: R = db.get((function, arguments))
        return result

    return ask
