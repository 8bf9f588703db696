"""Where words stand in a sequence of them."""

from __future__ import annotations

from collections.abc import Iterable, Sequence


def positions_of(texts: Sequence[str], word: str) -> list[int]:
    found = [-1]
    try:
        while True:
            found.append(texts.index(word, found[-1] + 1))
    except ValueError:
        return found[1:]


def positions_by_word(texts: Iterable[str]) -> dict[str, list[int]]:
    index: dict[str, list[int]] = {}
    for at, text in enumerate(texts):
        index.setdefault(text, []).append(at)
    return index
