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
    made.after_check()
    yield made
    gc.unfreeze()
    gc.enable()


def test_garbage_is_freed_after_each_check(sweeper):
    garbage = weakref.ref(Cycle())
    assert garbage() is not None
    sweeper.after_check()
    assert garbage() is None


def test_what_was_kept_at_first_is_freed_when_memory_has_grown(sweeper):
    kept = Cycle()
    was_kept = weakref.ref(kept)
    gc.freeze()
    del kept
    grown = [[] for _ in range(sys.getallocatedblocks())]
    sweeper.after_check()
    assert grown and was_kept() is None
