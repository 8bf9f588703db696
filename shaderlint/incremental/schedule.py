"""Take the parts that the cache cannot answer, in this process or, if it pays, in several."""

from __future__ import annotations

import os
import time
from collections.abc import Callable
from typing import TYPE_CHECKING

from shaderlint.checks.parts import followed_by, host_parts, root_parts
from shaderlint.checks.project import Part, verdict_on
from shaderlint.incremental.steps import Stepper
from shaderlint.incremental.store import Store
from shaderlint.limits import on_roomy_stack
from shaderlint.queries import key_for

if TYPE_CHECKING:
    from shaderlint.incremental.pool import Pool

_PARTS_FOR_A_PROCESS = 25
"""A worker takes about as long to start, and to read the shared headers, as a few parts do."""
_MOST_PROCESSES = 8
_FEW_PARTS = 25
_SECONDS_ALONE = 1
"""Most results that are in doubt prove to hold, which takes less time than starting workers."""


class Schedule:
    def __init__(
        self, store: Store, jobs: int | None, progress: Callable[[int, int], None] | None
    ) -> None:
        self._store, self._jobs, self._progress = store, jobs, progress
        is_cold = not store.earlier
        self._stepper = Stepper(store, works_ahead=is_cold)
        self._alone_until = 0 if is_cold else time.process_time() + _SECONDS_ALONE
        self._pool: Pool | None = None
        self._planned: set[Part] = set()
        self._done: set[Part] = set()

    @on_roomy_stack
    def run(self) -> None:
        db = self._store.db
        try:
            self._take(sorted(host_parts(db), key=lambda part: part[1]))
            # A root that asks about all the others waits for them: no step can release memory.
            self._take(self._take(root_parts(db), alone=True))
        finally:
            if self._pool:
                self._pool.close()

    def _pending(self, parts: list[Part]) -> list[Part]:
        self._store.record_new()
        if len(parts) > _FEW_PARTS:
            self._store.sift_again()
        return [part for part in parts if not self._store.version_of(key_for(verdict_on, part))]

    def _take(self, parts: list[Part], alone: bool = False) -> list[Part]:
        """Returns those that had work to do."""
        planned = self._pending(parts)
        self._planned.update(planned)
        parts = planned.copy()
        while parts and time.process_time() < self._alone_until:
            self._take_here(parts.pop(0), alone)
        if parts and (pool := self._pool or self._start_pool(parts)):
            pool.run(parts, alone, self._tick)
            parts = [] if alone else self._pending(parts)
        for part in parts:
            self._take_here(part, alone)
        return planned

    def _take_here(self, part: Part, alone: bool) -> None:
        self._stepper.take(part, alone)
        self._tick(part)

    def _start_pool(self, parts: list[Part]) -> Pool | None:
        that_pay = min(_processors(), len(parts) // _PARTS_FOR_A_PROCESS, _MOST_PROCESSES)
        size = min(self._jobs or that_pay, len(parts))
        # Workers that start now would each read again the hosts that this process holds.
        held = {path for _, path in self._done}
        if size > 1 and all(held.isdisjoint(followed_by(self._store.db, each)) for each in parts):
            from shaderlint.incremental.pool import Pool

            self._pool = Pool(self._store, size)
            self._pool.start()
        return self._pool

    def _tick(self, part: Part) -> None:
        self._done.add(part)
        if self._progress:
            self._progress(len(self._done), len(self._planned))


def _processors() -> int:
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1
