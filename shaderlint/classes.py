"""`NamedTuple` and `dataclass`, as far as shaderlint uses them, at a fraction of the cost.

With the standard ones, defining the package's classes takes a fifth of a hook's time. Type checkers
see those, and so enforce what is left out here, such as `frozen`.
"""

import sys
from collections import namedtuple
from operator import attrgetter

__all__ = ["NamedTuple", "dataclass", "field", "replace"]

TYPE_CHECKING = False
if TYPE_CHECKING or sys.version_info >= (3, 14):  # which keeps annotations out of a class's body
    from dataclasses import dataclass, field, replace
    from typing import NamedTuple
else:
    _ABSENT = object()
    field = namedtuple("field", "default default_factory compare", defaults=(_ABSENT, None, True))

    class _TupleMaker(type):
        def __new__(cls, name: str, bases: tuple[type, ...], body: dict) -> type:
            if not bases:
                return super().__new__(cls, name, bases, body)
            names = body["__annotations__"]
            defaults = [body.pop(each) for each in names if each in body]
            made = namedtuple(name, names, defaults=defaults, module=body["__module__"])
            for key, value in body.items():
                setattr(made, key, value)
            return made

    class NamedTuple(metaclass=_TupleMaker):
        pass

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

    def _initialiser(fields: dict[str, field]) -> object:
        parameters, lines, scope = [], [], {"_ABSENT": _ABSENT}
        for name, (default, factory, _) in fields.items():
            scope[f"_{name}"] = factory or default
            is_required = default is _ABSENT and not factory
            parameters.append(name if is_required else f"{name}=_{'ABSENT' if factory else name}")
            made = f"_{name}() if {name} is _ABSENT else " if factory else ""
            lines.append(f"self.{name} = {made}{name}")
        exec(f"def __init__(self, {', '.join(parameters)}): {'; '.join(lines) or 'pass'}", scope)
        return scope["__init__"]

    def _shown(self: object) -> str:
        parts = (f"{name}={getattr(self, name)!r}" for name in self.__match_args__)
        return f"{type(self).__qualname__}({', '.join(parts)})"

    def replace(original: object, /, **changes: object) -> object:
        kept = {name: getattr(original, name) for name in original.__match_args__}
        return type(original)(**kept | changes)
