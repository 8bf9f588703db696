"""A short way to the package's own bytecode.

A hook imports some 250 modules, and Python's general way of finding them takes a tenth of its time.
"""

from __future__ import annotations

import marshal
import os
import sys
from functools import cache
from importlib.machinery import ModuleSpec, SourceFileLoader
from importlib.util import MAGIC_NUMBER, cache_from_source

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence
    from types import CodeType

_FOUR_BYTES = 0xFFFFFFFF


class _Loader(SourceFileLoader):
    def __init__(self, name: str, path: str, code: CodeType) -> None:
        super().__init__(name, path)
        self._code = code

    def get_code(self, fullname: str) -> CodeType:
        return self._code


class OwnModules:
    """Finds a module of this package whose bytecode is up to date. Python finds all others."""

    def find_spec(
        self, name: str, path: Sequence[str] | None, target: object = None
    ) -> ModuleSpec | None:
        package, _, own = name.rpartition(".")
        if not path or package.partition(".")[0] != __package__:
            return None
        source = f"{path[0]}{os.sep}{own}.py"
        compiled = f"{_bytecode_folder(path[0])}{os.sep}{own}.{sys.implementation.cache_tag}.pyc"
        try:
            heading = _heading(os.stat(source))
            with open(compiled, "rb", buffering=0) as file:
                data = file.readall()
            if not data.startswith(heading):
                return None
            code = marshal.loads(data[len(heading) :])
        except (OSError, EOFError, ValueError):
            return None
        spec = ModuleSpec(name, _Loader(name, source, code), origin=source)
        spec.has_location, spec.cached = True, compiled
        return spec


def take_short_way() -> None:
    """For the command's own process, not for a program that uses the library."""
    if not any(isinstance(finder, OwnModules) for finder in sys.meta_path):
        sys.meta_path.insert(0, OwnModules())


@cache
def _bytecode_folder(folder: str) -> str:
    return os.path.dirname(cache_from_source(os.path.join(folder, "any.py")))


def _heading(source: os.stat_result) -> bytes:
    """What bytecode made from this very source starts with (PEP 552)."""
    numbers = 0, int(source.st_mtime), source.st_size
    return MAGIC_NUMBER + b"".join([(n & _FOUR_BYTES).to_bytes(4, "little") for n in numbers])
