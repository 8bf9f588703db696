"""Attributes and patterns that are worked out when first used."""

from __future__ import annotations

import re
import sys
from functools import cached_property
from typing import Any, AnyStr, cast

TYPE_CHECKING = False
if TYPE_CHECKING or sys.version_info >= (3, 12):
    lazy = cached_property
else:

    class lazy(cached_property):
        """Python 3.11's takes a lock, which costs more than most of these attributes do."""

        def __get__(self, instance: object, owner: type | None = None) -> object:
            if instance is None:
                return self
            value = self.func(instance)
            setattr(instance, self.attrname, value)
            return value


class _LazyPattern:
    def __init__(self, *arguments: Any) -> None:
        self._arguments = arguments

    def __getattr__(self, name: str) -> object:
        value = getattr(re.compile(*self._arguments), name)
        setattr(self, name, value)
        return value


def lazy_pattern(pattern: AnyStr, flags: int = 0) -> re.Pattern[AnyStr]:
    """Compiled when one of its methods is first used. The functions of `re` do not accept it."""
    return cast("re.Pattern[AnyStr]", _LazyPattern(pattern, flags))
