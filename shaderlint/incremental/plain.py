"""Queries and their results as bytes. Only data is stored.

Plain data is None, numbers, strings and bytes, in tuples, lists, sets, dictionaries and this
package's own named tuples. Equal data gives equal bytes in every process.
"""

from __future__ import annotations

import marshal
import zlib
from functools import cache, lru_cache
from importlib import import_module
from typing import Any

from shaderlint.queries import Key
from shaderlint.source.place import Place

_PACKAGE = "shaderlint."
_TUPLE, _LIST, _SET, _FROZENSET, _DICT, _PLACE, _PACKED = range(7)
_BATCH = "link.launches.Batch"
"""It is large, holds no place, and is in the key of every result about one of its launches."""
_ATOMS = frozenset({str, int, bool, float, bytes, type(None)})
_CANONICAL = 2
"""Later versions of marshal write equal values differently, by how their parts are shared."""


class Codec:
    """Keeps places as they are."""

    def encode(self, value: object) -> bytes | None:
        """None if the value is not plain data."""
        try:
            return _bytes_of(self._flattened(value))
        except (ValueError, RecursionError):
            return None

    def decode(self, data: bytes) -> Any:
        return self._rebuilt(marshal.loads(data))

    def name_of(self, key: Key) -> bytes | None:
        """What a query with its arguments is called in any process, if that can find it again."""
        function, arguments = key
        address = _address_of(function)
        return None if address is None else self.encode((address, *arguments))

    def key_of(self, name: bytes) -> Key:
        address, *arguments = self.decode(name)
        return _found_at(address).__wrapped__, tuple(arguments)

    def stored(self, place: Place) -> tuple[Any, ...]:
        return place[:3]

    def located(self, stored: tuple[Any, ...]) -> tuple[Any, ...]:
        return stored

    def _flattened(self, value: Any) -> Any:
        """A tuple of atoms stays one. Any other container becomes a list, led by its tag."""
        kind: Any = type(value)
        if kind in _ATOMS:
            return value
        flattened = self._flattened
        if kind is tuple:
            if _ATOMS.issuperset(map(type, value)):
                return value
            return [_TUPLE, *map(flattened, value)]
        if kind is Place:
            return [_PLACE, self.stored(value), value.macro and flattened(value.macro)]
        if kind is list:
            return [_LIST, flattened(tuple(value))]
        if kind is dict:
            return [_DICT, flattened(tuple(value)), flattened(tuple(value.values()))]
        if kind in (set, frozenset):
            tag = _SET if kind is set else _FROZENSET
            return [tag, *sorted(map(flattened, value), key=_bytes_of)]
        address = _address_of(kind) if isinstance(value, tuple) else None
        if address is None:
            raise ValueError("not plain data")
        if address == _BATCH:
            return [_PACKED, _packed(value)]
        return [address, *[each if type(each) in _ATOMS else flattened(each) for each in value]]

    def _rebuilt(self, flat: Any) -> Any:
        if type(flat) is not list:
            return flat
        tag, *parts = [self._rebuilt(each) if type(each) is list else each for each in flat]
        if type(tag) is str:
            # This takes nothing but a class of tuples, and runs none of its code.
            return tuple.__new__(_found_at(tag), parts)
        if tag == _PLACE:
            return tuple.__new__(Place, (*self.located(parts[0]), parts[1]))
        if tag == _PACKED:
            return _unpacked(*parts)
        if tag == _DICT:
            return dict(zip(*parts, strict=True))
        if tag == _LIST:
            return list(*parts)
        return {_TUPLE: tuple, _SET: set, _FROZENSET: frozenset}[tag](parts)


@lru_cache(maxsize=256)
def _packed(batch: tuple[Any, ...]) -> bytes:
    return zlib.compress(Codec().encode(tuple(batch)) or b"")


@lru_cache(maxsize=256)
def _unpacked(data: bytes) -> Any:
    return _found_at(_BATCH)(*Codec().decode(zlib.decompress(data)))


@cache
def _address_of(defined: Any) -> str | None:
    """Where in this package a query or a class is; None if it is elsewhere, or in a function."""
    module, name = defined.__module__, defined.__qualname__
    is_reachable = module.startswith(_PACKAGE) and name in vars(import_module(module))
    return f"{module.removeprefix(_PACKAGE)}.{name}" if is_reachable else None


@cache
def _found_at(address: str) -> Any:
    module, _, name = address.rpartition(".")
    found = vars(import_module(_PACKAGE + module)).get(name)
    if not getattr(found, "__module__", "").startswith(_PACKAGE):
        raise ValueError(f"shaderlint defines no {address}")
    return found


def _bytes_of(flat: Any) -> bytes:
    return marshal.dumps(flat, _CANONICAL)
