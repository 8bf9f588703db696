"""The different shapes in which a kernel runs, and threads to try in them."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from math import prod
from typing import NamedTuple

from shaderlint.facts import Kernel, Run, Triple, Usage, constants, remembered
from shaderlint.findings import Label, Size
from shaderlint.source.place import Place
from shaderlint.symbolic.bounds import Interval
from shaderlint.symbolic.rewrite import Rewriter
from shaderlint.symbolic.sampling import Sample, Sampler
from shaderlint.symbolic.terms import AXES, COUNT, GROUP, LOCAL, SIZE, Term, thread_id
from shaderlint.targets.wording import size_text

Point = tuple[int, int, int]
LOCAL_IDS = tuple(map(thread_id, LOCAL))
GROUP_IDS = tuple(map(thread_id, GROUP))
SIZE_IDS = tuple(map(thread_id, SIZE))
COUNT_IDS = tuple(map(thread_id, COUNT))
MOST_THREADS = 1024
"""No API runs a larger group, and other rules say so."""
_UNKNOWN: Size = (None, None, None)


class Thread(NamedTuple):
    local: Point
    group: Point = (0, 0, 0)

    def __str__(self) -> str:
        return f"thread {self.local} of group {self.group}"


class Scene:
    """A kernel as one dispatch runs it, or on its own where no dispatch is certain."""

    def __init__(self, kernel: Kernel, run: Run | None = None) -> None:
        self.kernel = kernel
        self.run = run
        self.size_terms: Triple | None = run.size if run else kernel.size
        self.size = constants(self.size_terms) if self.size_terms else _UNKNOWN
        self.counts = constants(run.counts) if run else _UNKNOWN

    @cached_property
    def shape(self) -> Point | None:
        """The size, where all of it is known and a device would run it."""
        x, y, z = self.size
        if x is None or y is None or z is None or min(x, y, z) < 1 or x * y * z > MOST_THREADS:
            return None
        return x, y, z

    @cached_property
    def known(self) -> dict[Term, Sample]:
        """The sizes, counts and arguments that are constants."""
        values: dict[Term, Sample] = {}
        if self.run:
            values = {name: value.value for name, value in self.run.arguments.items()}
        values.update(zip(SIZE_IDS + COUNT_IDS, self.size + self.counts, strict=True))
        return {term: value for term, value in values.items() if value is not None}

    @cached_property
    def constant(self) -> Sampler:
        """Gives a term's value where it is the same for every thread, every time."""
        return Sampler(self.known)

    @cached_property
    def bind(self) -> Rewriter:
        if self.run:
            return self.run.bind
        return Rewriter(dict(zip(SIZE_IDS, self.size_terms or (), strict=False)))

    @cached_property
    def ranges(self) -> dict[Term, Interval]:
        """What is known of the ids and arguments, for `Bounds`."""
        found = {
            term: Interval(value, value)
            for term, value in self.known.items()
            if isinstance(value, int | float)
        }
        for term, extent in zip(LOCAL_IDS + GROUP_IDS, self.size + self.counts, strict=True):
            if extent is not None:
                found[term] = Interval(0, extent - 1)
        return found

    @property
    def size_place(self) -> Place:
        if self.run and self.kernel.size is None:
            return self.run.dispatch.place
        return self.kernel.size_place

    @property
    def size_text(self) -> str:
        return size_text(self.size)

    @property
    def size_label(self) -> Label:
        return Label(self.size_place, f"`{self.kernel.entry}` runs in groups of {self.size_text}")

    def is_wide(self, axis: int) -> bool:
        """Whether a group is known to have several threads on the axis."""
        return (self.size[axis] or 0) > 1


@remembered
def scenes(usage: Usage) -> Sequence[Scene]:
    """One scene for each different run. Rules take a kernel in turn, so one is remembered."""
    distinct = {
        (run.size, run.counts, *run.arguments.values()): run
        for run in reversed(usage.runs)
        if not run.guess and all(held.term.value != 0 for held in run.dispatch.conditions)
    }
    return [Scene(usage.kernel, run) for run in reversed(distinct.values())] or [
        Scene(usage.kernel)
    ]


def shaped_scenes(usage: Usage) -> Iterator[tuple[Scene, Point]]:
    """The scenes whose size is known, without those that only differ in what is not known."""
    seen = set()
    for scene in scenes(usage):
        if scene.shape and (key := tuple(scene.known.items())) not in seen:
            seen.add(key)
            yield scene, scene.shape


def threads_of(shape: Point, ids: int) -> list[Point]:
    """The threads of a group that these ids tell apart, in the order of their flat index."""
    xs, ys, zs = (range(shape[axis] if ids & LOCAL[axis] else 1) for axis in range(3))
    return [(x, y, z) for z in zs for y in ys for x in xs]


def local_ids(threads: Sequence[Point]) -> Mapping[Term, Sample]:
    return dict(zip(LOCAL_IDS, map(list, zip(*threads, strict=True)), strict=True))


def axes_in(ids: int, bits: Sequence[int] = LOCAL) -> list[int]:
    return [axis for axis in range(3) if ids & bits[axis]]


def axis_ids(axis: int) -> int:
    """The ids that tell threads apart along one axis."""
    return LOCAL[axis] | GROUP[axis]


def axes_text(axes: Sequence[int]) -> str:
    return " and ".join(AXES[axis] for axis in axes)


def threads_along(shape: Size, axes: Sequence[int]) -> int:
    return prod(shape[axis] or 1 for axis in axes)
