"""How a stored result keeps its places."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from shaderlint.incremental.plain import Codec
from shaderlint.queries import Database, key_for
from shaderlint.source.place import Place

if TYPE_CHECKING:
    from shaderlint.incremental.footprints import Anchors


class Moving(Codec):
    """A place in C++ or C# follows its code through edits to the rest of the file."""

    def __init__(self, db: Database) -> None:
        self._db = db

    def stored(self, place: Place) -> tuple[Any, ...]:
        path, start, end, _ = place
        anchors = self._anchors(path) if end else None
        if anchors is None:
            return path, start, end
        return path, anchors.anchor(start, False), anchors.anchor(end, end > start)

    def located(self, stored: tuple[Any, ...]) -> tuple[Any, ...]:
        path, start, end = stored
        if type(start) is int:
            return stored
        if (anchors := self._anchors(path)) is None:
            raise LookupError(path)
        return path, anchors.offset(*start), anchors.offset(*end)

    def _anchors(self, path: str) -> Anchors | None:
        # Imported late: a run that the cache answers needs no preprocessor.
        from shaderlint.incremental.footprints import anchors_in

        anchors: Anchors | None = self._db.aside(key_for(anchors_in, path)).value
        return anchors


class Fixed(Codec):
    """For a result that must load with no file read. It holds only while its `files` do."""

    def __init__(self) -> None:
        self.files: dict[str, None] = {}

    def stored(self, place: Place) -> tuple[Any, ...]:
        if place.end:
            self.files[place.path] = None
        return place[:3]
