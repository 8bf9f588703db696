"""Analyse one part at a time, in whichever process, and release memory in between."""

from __future__ import annotations

import gc
import sys
from contextlib import suppress

from shaderlint.checks.parts import parts_after, shared_by
from shaderlint.checks.project import ROOT, Part, verdict_on
from shaderlint.incremental.store import Store
from shaderlint.queries import Postponed, key_for

MOST_BLOCKS = 4_500_000
"""Live objects, about 450 MB of them, past which syntax and values are dropped."""
_FIRST_ALLOWANCE = 700_000
"""More, before the first release: a fresh heap has no gaps, and the run may be near its end."""
_RESULTS_BETWEEN_COUNTS = 100
"""Counting the objects takes a millisecond."""


class Stepper:
    def __init__(self, store: Store, works_ahead: bool = False) -> None:
        """With `works_ahead`, hosts' kernels are checked before the hosts are dropped."""
        self._store = store
        self._works_ahead = works_ahead
        self._in_memory: list[Part] = []
        self._most_blocks = MOST_BLOCKS + _FIRST_ALLOWANCE
        self._counted_at = 0

    def take(self, part: Part, alone: bool) -> None:
        """If `alone`, a part that needs work on the other files of kernels is left undone."""
        self._store.db.only_root = part[1] if alone else None
        try:
            self._analyse(part)
        finally:
            self._store.db.only_root = None
        # Once the roots have their turn, every host is known and nothing is left to guess.
        self._works_ahead &= part[0] != ROOT
        self._in_memory.append(part)
        if self.is_full():
            self.make_room()

    def _analyse(self, part: Part) -> None:
        with suppress(Postponed):
            if self._store.confirm(key_for(verdict_on, part)):
                return
            verdict_on(self._store.db, part)
        for key in shared_by(part):
            self._store.db.get(key)

    def is_full(self) -> bool:
        results = len(self._store.db.memos)
        if results < self._counted_at + _RESULTS_BETWEEN_COUNTS:
            return False
        self._counted_at = results
        return sys.getallocatedblocks() > self._most_blocks

    def make_room(self) -> None:
        guesses, roots = parts_after(self._store.db, self._in_memory if self._works_ahead else ())
        if roots:
            with self._store.assuming(guesses):
                for root in roots:
                    self._analyse(root)
        self._store.release()
        gc.collect()
        self._in_memory, self._counted_at = [], 0
        # What stays must not set off a release after every step.
        self._most_blocks = max(MOST_BLOCKS, sys.getallocatedblocks() + MOST_BLOCKS // 2)
