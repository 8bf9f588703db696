import gc
import sys
import weakref

import pytest

from shaderlint.lsp.sweeping import Sweeper


class Cycle:
    def __init__(self):
        self.itself = self


@pytest.fixture
def sweeper():
    gc.disable()
    made = Sweeper()
    made.sweep()
    yield made
    gc.unfreeze()
    gc.enable()


def test_a_sweep_frees_garbage(sweeper):
    garbage = weakref.ref(Cycle())
    assert garbage() is not None
    sweeper.sweep()
    assert garbage() is None


def test_what_was_kept_at_first_is_freed_when_memory_has_grown(sweeper):
    kept = Cycle()
    was_kept = weakref.ref(kept)
    gc.freeze()
    del kept
    grown = [[] for _ in range(sys.getallocatedblocks())]
    sweeper.sweep()
    assert grown and was_kept() is None


def test_a_sweep_is_overdue_once_much_has_piled_up(sweeper):
    Cycle()
    assert not sweeper.is_overdue()
    for _ in range(310_000):
        Cycle()
    assert sweeper.is_overdue()
    sweeper.sweep()
    assert not sweeper.is_overdue()
