"""A table from words to bytes, packed so that it is small and needs no unpacking to be searched."""

from __future__ import annotations

from array import array
from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Mapping
from itertools import accumulate

Parts = tuple[bytes | memoryview, ...]
"""The sorted words joined, where each starts, their values joined, and where each starts."""


class Postings:
    def __init__(self, parts: Parts) -> None:
        self.parts = parts
        self._words, self._values = parts[0], parts[2]
        self._word_starts = memoryview(parts[1]).cast("I")
        self._value_starts = memoryview(parts[3]).cast("I")
        self._positions = range(len(self._word_starts) - 1)

    @classmethod
    def of(cls, table: Mapping[bytes, bytearray]) -> Postings:
        words = sorted(table)
        return cls((*_joined(words), *_joined(list(map(table.__getitem__, words)))))

    def words(self) -> Iterator[bytes]:
        return map(self._word, self._positions)

    def get(self, word: bytes) -> bytes:
        at = bisect_left(self._positions, word, key=self._word)
        if at not in self._positions or self._word(at) != word:
            return b""
        return bytes(self._values[self._value_starts[at] : self._value_starts[at + 1]])

    def words_holding(self, item: bytes) -> Iterator[bytes]:
        """For values that are lists of items of one length."""
        at, values = -1, bytes(self._values)
        while (at := values.find(item, at + 1)) >= 0:
            if at % len(item) == 0:
                yield self._word(bisect_right(self._value_starts, at) - 1)

    def _word(self, at: int) -> bytes:
        return bytes(self._words[self._word_starts[at] : self._word_starts[at + 1]])


def _joined(pieces: list[bytes] | list[bytearray]) -> tuple[bytes, bytes]:
    return b"".join(pieces), array("I", accumulate(map(len, pieces), initial=0)).tobytes()
