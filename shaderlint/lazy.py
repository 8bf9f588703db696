"""An attribute that is worked out when first read."""

from __future__ import annotations

import sys
from functools import cached_property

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
