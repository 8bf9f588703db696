"""What is kept of a query: a digest of its result, and of each result that it read."""

from __future__ import annotations

from collections.abc import Hashable
from typing import Any

from shaderlint.queries import Memo, key_for
from shaderlint.source.compile_commands import compile_flags
from shaderlint.source.files import (
    disk_listing,
    file_in_any_case,
    is_file,
    project_files,
    read_source,
)
from shaderlint.source.kinds import language_of
from shaderlint.source.unity_assets import read_asset
from shaderlint.source.words import indexed_files, troubled_files

Name = int
"""The digest of a query with its arguments."""
Version = int
"""The digest of a query with its arguments and its result."""
Record = tuple[Name, int, tuple[Version, ...]]
"""A version's name, its role, and what it read, in order."""
Input = tuple[int, tuple[Hashable, ...]]
"""A position in `INPUTS`, and the arguments."""

FILE_READERS = [key_for(asked)[0] for asked in (read_source, read_asset)]
_LISTERS = (is_file, file_in_any_case, disk_listing, project_files, indexed_files, troubled_files)
INPUTS = [*FILE_READERS, *(key_for(asked)[0] for asked in (*_LISTERS, compile_flags))]
"""Every query that sees the outside world."""

WORK, SEARCH, SURVEY = range(3)
"""How much a result owes to the files that it read."""
_LANGUAGE_OF = key_for(language_of)[0]


def role_of(memo: Memo) -> int:
    """A search passes over most files that it reads. A survey only sorts or lists them."""
    function, arguments = memo.key
    if function is _LANGUAGE_OF:
        return SURVEY
    if not arguments:
        return WORK if isinstance(memo.value, bool) else SURVEY
    finds_files = function.__module__.startswith("shaderlint.source.")
    return SEARCH if finds_files or memo.value is False else WORK


def input_as_data(value: Any) -> object:
    """A file's text stands for all that is made of it."""
    return getattr(value, "text", value)
