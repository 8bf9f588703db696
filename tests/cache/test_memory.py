"""What a release lets go of is freed, so that a large tree takes bounded memory."""

import gc
import weakref
from pathlib import Path

from shaderlint.evaluator.frames import Field, Stored
from shaderlint.incremental import steps
from shaderlint.languages.scalars import swizzle
from shaderlint.queries import Memo

EXAMPLES = Path(__file__).parents[2] / "examples"


def test_no_cache_keeps_a_released_analysis(project, monkeypatch):
    def alive():
        gc.collect()
        return sum(type(each) is Memo for each in gc.get_objects())

    def make_room(self):
        release(self)
        left.append(alive())

    left, release = [], steps.Stepper.make_room
    monkeypatch.setattr(steps.Stepper, "is_full", lambda self: True)
    monkeypatch.setattr(steps.Stepper, "make_room", make_room)
    files = {each.name: each.read_bytes() for each in (EXAMPLES / "cuda-histogram").iterdir()}
    before = alive()
    assert project(files).lint().findings
    assert left and max(left) <= before


def test_asking_about_a_field_does_not_keep_its_file():
    field = Field(Stored("size", identity=None))
    held = weakref.ref(field)
    assert swizzle(field) is None
    del field
    assert held() is None
