"""Free the syntax of old buffers between checks, without going through the whole project's."""

from __future__ import annotations

import gc
import sys

_NEW_BLOCKS = 20_000
"""Objects made since the last sweep that call for another. Small sweeps fit between keystrokes."""
_GROWTH = 1.5


class Sweeper:
    """What outlives a full sweep is frozen, and so costs the small ones nothing."""

    def __init__(self) -> None:
        self._after_full = self._after_last = 0

    def after_check(self) -> None:
        if sys.getallocatedblocks() < self._after_last + _NEW_BLOCKS:
            return
        gc.collect()
        self._after_last = sys.getallocatedblocks()
        if self._after_last > _GROWTH * self._after_full:
            # Some of what was frozen may be garbage by now, such as a whole closed project.
            gc.unfreeze()
            gc.collect()
            gc.freeze()
            self._after_full = self._after_last = sys.getallocatedblocks()
