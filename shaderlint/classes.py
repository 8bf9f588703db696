"""`NamedTuple` and `dataclass`, as far as shaderlint uses them, at a fraction of the cost.

The standard ones compile code for each class, which takes a fifth of a hook's time. These compile
it once for each number of fields. Type checkers see the standard ones, and so enforce what is left
out here, such as `frozen`. A module that uses these needs `from __future__ import annotations`.
"""

from collections import namedtuple
from functools import cache
from operator import attrgetter
from types import FunctionType

__all__ = ["NamedTuple", "dataclass", "field", "replace"]

TYPE_CHECKING = False
if TYPE_CHECKING:
    from dataclasses import dataclass, field, replace
    from typing import NamedTuple
else:
    _ABSENT = object()
    field = namedtuple("field", "default default_factory compare", defaults=(_ABSENT, None, True))

    def _renamed(model: FunctionType, defaults: list[object], **names: tuple) -> FunctionType:
        code = model.__code__.replace(**names)
        return FunctionType(code, model.__globals__, model.__name__, tuple(defaults) or None)

    @cache
    def _model_tuple(length: int) -> type:
        return namedtuple("Model", [f"field{number}" for number in range(length)])

    class _TupleMaker(type):
        def __new__(cls, name: str, bases: tuple[type, ...], body: dict) -> type:
            if not bases:
                return super().__new__(cls, name, bases, body)
            names = tuple(body["__annotations__"])
            defaults = {each: body.pop(each) for each in names if each in body}
            model = _model_tuple(len(names))
            made = {key: vars(model)[key] for key in ("_make", "_asdict", "__getnewargs__")}
            made |= zip(names, map(vars(model).get, model._fields), strict=True)
            made |= {
                "__new__": _renamed(model.__new__, defaults.values(), co_varnames=("_cls", *names)),
                "__slots__": (),
                "__repr__": _shown,
                "__match_args__": names,
                "__replace__": _replaced,
                "_replace": _replaced,
                "_fields": names,
                "_field_defaults": defaults,
            }
            return type(name, (tuple,), made | body)

    class NamedTuple(metaclass=_TupleMaker):
        pass

    def _replaced(self: tuple, /, **changes: object) -> tuple:
        made = tuple.__new__(type(self), map(changes.pop, self._fields, self))
        if changes:
            raise _UnknownFields(f"Got unexpected field names: {list(changes)!r}")
        return made

    class _UnknownFields(TypeError, ValueError):
        """Python raises the first from 3.13, and the second before."""

    def dataclass(*, eq: bool = True, frozen: bool = False, slots: bool = False) -> object:
        def remake(written: type) -> type:
            body = {k: v for k, v in vars(written).items() if k not in ("__dict__", "__weakref__")}
            own = {name: body.pop(name, _ABSENT) for name in body.get("__annotations__", ())}
            inherited = getattr(written, "_declared", {})
            fields = inherited | {k: v if type(v) is field else field(v) for k, v in own.items()}
            body |= {"_declared": fields, "__match_args__": tuple(fields)}
            body |= {"__init__": _initialiser(fields), "__qualname__": written.__qualname__}
            body.setdefault("__repr__", _shown)
            if slots:
                body["__slots__"] = tuple(name for name in own if name not in inherited)
            if eq:
                key = attrgetter(*(name for name in fields if fields[name].compare))
                body["__eq__"] = lambda one, two: type(one) is type(two) and key(one) == key(two)
                body["__hash__"] = (lambda self: hash(key(self))) if frozen else None
            return type(written)(written.__name__, written.__bases__, body)

        return remake

    def _initialiser(fields: dict[str, field]) -> FunctionType:
        model = _model_initialiser(tuple(each.default_factory for each in fields.values()))
        given = [f for f in fields.values() if f.default_factory or f.default is not _ABSENT]
        meant = {f"field{number}": name for number, name in enumerate(fields)}
        used = tuple(meant.get(name, name) for name in model.__code__.co_names)
        defaults = [each.default for each in given]
        return _renamed(model, defaults, co_varnames=("self", *fields), co_names=used)

    @cache
    def _model_initialiser(factories: tuple) -> FunctionType:
        names, lines = [f"field{number}" for number in range(len(factories))], []
        for number, (name, factory) in enumerate(zip(names, factories, strict=True)):
            made = f"_factories[{number}]() if {name} is _ABSENT else " if factory else ""
            lines.append(f"self.{name} = {made}{name}")
        scope = {"_ABSENT": _ABSENT, "_factories": factories}
        exec(f"def __init__(self, {', '.join(names)}): {'; '.join(lines) or 'pass'}", scope)
        return scope["__init__"]

    def _shown(self: object) -> str:
        parts = (f"{name}={getattr(self, name)!r}" for name in self.__match_args__)
        name = type(self).__name__ if isinstance(self, tuple) else type(self).__qualname__
        return f"{name}({', '.join(parts)})"

    def replace(original: object, /, **changes: object) -> object:
        kept = {name: getattr(original, name) for name in original.__match_args__}
        return type(original)(**kept | changes)
