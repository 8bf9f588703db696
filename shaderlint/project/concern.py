"""Which findings rest on the files that a run was given, though neither of their ends is there.

A header's switch, a renamed kernel or a removed caller can break a dispatch elsewhere, and a hook
that is handed only that file must show it. The recorded reads of the queries tell.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Collection
from functools import cached_property

from shaderlint.checks.project import NAMES, ROOT, Part, overview, verdict_on
from shaderlint.findings import Finding
from shaderlint.incremental.readers import readers_of
from shaderlint.incremental.records import SEARCH, WORK
from shaderlint.limits import MAX_FILES_FOR_OBJECT
from shaderlint.project.changed import DATA_EXTENSIONS, ChangedFiles
from shaderlint.project.results import places_of
from shaderlint.queries import Database, Key, key_for
from shaderlint.source.extensions import HOST_LANGUAGES
from shaderlint.source.files import files_named, read_source
from shaderlint.source.kinds import language_of
from shaderlint.source.paths import extension_of, folder_of, is_under, name_of, nearest
from shaderlint.source.place import Place
from shaderlint.source.unity_assets import read_asset, saved_references
from shaderlint.source.words import files_with, indexed_files

_NEED_EVERY_LAUNCH = frozenset({"axis-always-zero", "needless-multidim-index"})
"""These rules report what no launch does, so a host file that has none may be the cause."""
_SHADER_FIELD = re.compile(r"\b(\w+): \{fileID: 7200000,")

_Test = Callable[[Key], bool]


class Concern:
    """Make it once the analysis is up to date."""

    def __init__(self, db: Database, changed: ChangedFiles) -> None:
        self._db, self._changed = db, changed

    def includes(self, finding: Finding) -> bool:
        places, origins = list(places_of(finding)), overview(self._db).origins
        parts = [part for at in places for part in origins.get((finding.rule, *at[:2]), ())]
        if not parts:
            return self.bears_on(finding.place.path)
        if finding.rule in _NEED_EVERY_LAUNCH:
            if self._is_named(finding.place.path) or any(map(self._has_host_around, places)):
                return True
        if not any(map(self._rests, parts)):
            return False
        # A wrapper's dispatches are read together, so each has read the shaders of all.
        if not any(self._is_root(place.path) for place in places):
            return True
        return any(
            self._rests(part, is_apart=True) or self._is_indirect(part, places) for part in parts
        )

    def bears_on(self, path: str) -> bool:
        """For what is said of a whole file: that it is unchecked, or has an idle suppression."""
        return self._is_named(path) or any(map(self._rests, overview(self._db).homes.get(path, ())))

    def _rests(self, part: Part, is_apart: bool = False) -> bool:
        """`is_apart` is for a finding on one shader's kernel, to which the others are nothing."""
        (kind, path), key = part, key_for(verdict_on, part)
        used = self._used_by_all if is_apart else self._used
        return used(key) or self._sought(key) or (kind == ROOT and self._is_named(path))

    def _is_indirect(self, part: Part, places: Collection[Place]) -> bool:
        """Whether a finding is at a dispatch whose counts any other kernel may write."""
        from shaderlint.checks.parts import analysis_of  # Late, as a warm run needs no rules.

        rows = analysis_of(self._db, part).dispatches
        return any(row.indirect and row.place in places for row in rows)

    def _is_root(self, path: str) -> bool:
        return (ROOT, path) in overview(self._db).homes.get(path, ())

    def _stands_alone(self, path: str) -> bool:
        """Whether a file has kernels, and no host code, and nothing includes it."""
        db, name = self._db, name_of(path)
        if not self._is_root(path) or language_of(db, path) in HOST_LANGUAGES:
            return False
        word = max(re.findall(r"[A-Za-z_]\w*", name.rpartition(".")[0]), key=len, default="")
        sources = (read_source(db, each) for each in files_with(db, word))
        included = re.compile(rf"(?i)(?:include|import|use)\b[^\n]*{word}")
        return bool(word) and not any(included.search(each.text) for each in sources if each)

    @cached_property
    def _used(self) -> _Test:
        return self._readers(self._changed.readable)

    @cached_property
    def _used_by_all(self) -> _Test:
        shared = [path for path in self._changed.readable if not self._stands_alone(path)]
        return self._used if len(shared) == len(self._changed.readable) else self._readers(shared)

    def _readers(self, changed: Collection[str]) -> _Test:
        """The results that were worked out from the files. A search that passed them by is not."""
        # Unity keeps a file's identity beside it.
        paths = {*changed, *(path.removesuffix(".meta") for path in changed)}
        keys = [key_for(reader, path) for path in paths for reader in (read_source, read_asset)]
        return readers_of(self._db, keys, [WORK])

    @cached_property
    def _sought(self) -> _Test:
        """The results that searched the project for what a file has lost, or a scene sets."""
        db, changed = self._db, self._changed
        words = (w for w in changed.lost_words() if len(files_with(db, w)) <= MAX_FILES_FOR_OBJECT)
        keys = [key_for(indexed_files, word) for word in words]
        for path in changed.readable:
            if extension_of(path) in DATA_EXTENSIONS:
                fields = {reference.field for reference in read_asset(db, path).references}
                fields.update(_SHADER_FIELD.findall(changed.both_texts(path)))
                keys += [key_for(saved_references, field) for field in fields]
        return readers_of(db, keys, [WORK, SEARCH])

    def _has_host_around(self, place: Place) -> bool:
        """Whether a changed host file is in a place's folder, or above or below that."""
        return any(
            language_of(self._db, path) in HOST_LANGUAGES
            for path in self._changed.readable
            if is_under(path, folder_of(place.path)) or is_under(place.path, folder_of(path))
        )

    def _is_named(self, path: str) -> bool:
        """Whether a changed file names one that it may build, launch or include, or did so."""
        name = name_of(path)
        namesakes = files_named(self._db, name.lower()) or (path,)
        return any(
            path in nearest(namesakes, user)
            and re.search(rf"(?<!\w){re.escape(name)}[\"'>.]", text)
            for user, text in self._users.items()
            if name in text
        )

    @cached_property
    def _users(self) -> dict[str, str]:
        """The changed files, and the files of shader classes that are made from them."""
        parts = (part for parts in overview(self._db).homes.values() for part in parts)
        classes = [p[1] for p in parts if p[0] == NAMES and self._used(key_for(verdict_on, p))]
        return {
            path: self._changed.both_texts(path) for path in (*self._changed.readable, *classes)
        }
