"""Free the syntax of old buffers between checks, without going through the whole project's."""

from __future__ import annotations

import gc
import sys

_GROWTH = 1.5
_MOST_UNSWEPT_OBJECTS = 300_000


class Sweeper:
    """What outlives a full sweep is frozen, and so costs the small ones nothing."""

    def __init__(self) -> None:
        self._after_full = 0

    def is_overdue(self) -> bool:
        return gc.get_count()[0] > _MOST_UNSWEPT_OBJECTS

    def sweep(self) -> None:
        gc.collect()
        if sys.getallocatedblocks() > _GROWTH * self._after_full:
            # Some of what was frozen may be garbage by now, such as a whole closed project.
            gc.unfreeze()
            gc.collect()
            gc.freeze()
            self._after_full = sys.getallocatedblocks()
