"""The runs of the machine that a kernel is worth, and what came of them."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple, TypeVar

from shaderlint import limits
from shaderlint.facts import Usage, remembered
from shaderlint.kernels.machine.trace import Setup, Trace
from shaderlint.rules.context import Context
from shaderlint.rules.support.effects import ids_of, plain_writes
from shaderlint.rules.support.scenes import MOST_THREADS, Point, Scene, scenes
from shaderlint.symbolic.arithmetic import INTEGERS
from shaderlint.symbolic.bounds import bounds
from shaderlint.symbolic.polynomial import polynomial
from shaderlint.symbolic.rewrite import subterms, uncast
from shaderlint.symbolic.terms import (
    ANY_LOCAL,
    COUNT,
    GROUP,
    LOCAL,
    PER_THREAD,
    UNTRACED,
    ZERO,
    Term,
    const,
    unknown,
)
from shaderlint.targets import Target

T = TypeVar("T")
_MOST_SCENES = 4
_TRIAL_SIZES = {
    (True, False): ((32, 1, 1), (64, 1, 1), (128, 1, 1)),
    (True, True): ((8, 4, 1), (16, 8, 1)),
}
"""By whether x and y are both unknown and read. They are small, since a real group holds their
threads and more."""
_ANY_COUNTS = tuple(unknown(("count", bit), "the count", "lost", "uint") for bit in COUNT)


class Traced(NamedTuple):
    scene: Scene
    setup: Setup
    by_width: dict[int, Trace]
    """One for each wave width that may make a difference, the smallest first."""

    @property
    def trace(self) -> Trace:
        return next(iter(self.by_width.values()))

    def at_every_width(self, faults: Callable[[Trace], Sequence[T]]) -> Sequence[T]:
        """A fault at one width only is `wave-size-assumed`'s."""
        found = [faults(trace) for trace in self.by_width.values()]
        return found[0] if all(found) else ()


def traces(usage: Usage, context: Context) -> list[Traced]:
    return _traces(usage, context.targets)


@remembered
def _traces(usage: Usage, targets: Callable[..., Sequence[Target]]) -> list[Traced]:
    distinct: dict[object, Scene] = {}
    for scene in scenes(usage):
        if scene.shape and _may_share(scene):
            key = (
                (*scene.known.items(),),
                scene.run and (scene.run.dispatch.shared_bytes or ZERO).value,
            )
            distinct.setdefault(key, scene)
    found: list[Traced] = []
    for scene in distinct.values():
        assert scene.shape is not None
        is_new = all(each.scene.shape != scene.shape for each in found)
        budget = limits.MAX_MACHINE_STEPS // 2 if is_new else limits.MAX_REPEATED_STEPS
        if len(found) == _MOST_SCENES or sum(each.trace.steps for each in found) > budget:
            continue
        dispatch = scene.run.dispatch if scene.run else None
        widths = sorted({width for each in targets(scene.kernel, dispatch) for width in each.waves})
        widths = [scene.kernel.wave_size] if scene.kernel.wave_size else widths or [32]
        setup = setup_for(scene, scene.shape)._replace(
            wave=widths[0], groups=_groups(scene), has_other_waves=len(widths) > 1
        )
        by_width = {widths[0]: usage.trace(setup)}
        if by_width[widths[0]].hangs_on_width:
            by_width |= {width: usage.trace(setup._replace(wave=width)) for width in widths[1:]}
        found.append(Traced(scene, setup, by_width))
    return found


def at_trial_sizes(usage: Usage) -> Iterator[Traced]:
    """Where no size is known: a run of one wave, and then of several."""
    scene, *others = scenes(usage)
    behaviour = usage.kernel.behaviour
    if not (behaviour.shared or behaviour.barriers) or any(each.shape for each in (scene, *others)):
        return
    is_free = [
        size is None and usage.seen_ids & LOCAL[axis] for axis, size in enumerate(scene.size)
    ]
    for trial in _TRIAL_SIZES.get((bool(is_free[0]), bool(is_free[1])), ()):
        x, y, z = (
            size or (at if free else 1)
            for size, at, free in zip(scene.size, trial, is_free, strict=True)
        )
        if min(x, y, z) > 0 and x * y * z <= MOST_THREADS:
            setup = setup_for(scene, (x, y, z))
            named = zip(map(uncast, scene.kernel.size or ()), (x, y, z), strict=False)
            given = tuple(
                (term, const(size, term.kind)) for term, size in named if term.op == "unknown"
            )
            setup = setup._replace(arguments=setup.arguments + given, shared_bytes=None)
            yield Traced(scene, setup, {setup.wave: usage.trace(setup)})


def setup_for(scene: Scene, shape: Point) -> Setup:
    run = scene.run
    if run is None:
        return Setup(shape, (_ANY_COUNTS[0], _ANY_COUNTS[1], _ANY_COUNTS[2]))
    first: dict[object, str] = {}
    return Setup(
        shape,
        run.counts,
        arguments=tuple(run.arguments.items()),
        shared_bytes=(run.dispatch.shared_bytes.integer or None)
        if run.dispatch.shared_bytes
        else None,
        lengths=tuple((name, each[0]) for name, each in run.lengths.items() if len(each) == 1),
        aliases=tuple(
            (name, first.setdefault(each, name)) for name, each in run.identities.items()
        ),
    )


def _groups(scene: Scene) -> tuple[Point, ...]:
    """The first, its neighbour on each axis, and the last."""
    axes = [axis for axis in range(3) if scene.run and is_several(scene.run.counts[axis], axis)]
    found = [(0, 0, 0), *((int(axis == 0), int(axis == 1), int(axis == 2)) for axis in axes)]
    x, y, z = (max((count or 1) - 1, 0) for count in scene.counts)
    return tuple(dict.fromkeys([*found, (x, y, z)]))


def is_several(count: Term, axis: int) -> bool:
    """A count that is divided out of an extent is meant to grow; a bare unknown may be 1."""
    if count.integer is not None or bounds(count).low >= 2:
        return bounds(count).low >= 2
    # Code that serves 2D and 3D textures alike divides a depth that is nearly always 1.
    if count.ids & UNTRACED or axis == 2:
        return False
    parts = list(subterms(count))
    return any(
        part.op in ("/", "//", ">>") and (part.args[1].value or 0) > 1 for part in parts
    ) and (not any(part.op == "select" for part in parts))


def _may_share(scene: Scene) -> bool:
    """False where each thread plainly keeps to its own elements."""
    behaviour = scene.kernel.behaviour
    is_alone = scene.shape == (1, 1, 1) and len(_groups(scene)) == 1
    if is_alone and not behaviour.shared:
        return False
    if behaviour.shared or behaviour.barriers or behaviour.tells_lanes or behaviour.writes_scalars:
        return True
    if scene.run and (scene.run.dispatch.shared_bytes or ZERO).value != 0:
        return True
    aliased = scene.run.identities if scene.run else {}
    if len(set(aliased.values())) < len(aliased):
        return True
    needed = sum(LOCAL[axis] for axis in range(3) if scene.is_wide(axis))
    return any(not _is_own(scene, write.resource.name, needed) for write in plain_writes(behaviour))


def _is_own(scene: Scene, resource: str, needed: int) -> bool:
    """Whether all its accesses have one index, a sum of ids. That sum is `bad-flatten`'s.

    Stores at an index from each thread's data may be a permutation."""
    accesses = [each for each in scene.kernel.behaviour.accesses if each.resource.name == resource]
    if all(each.mode == "write" and any(map(_is_data, each.indices)) for each in accesses):
        return True
    if all(each.resource.kind == "buffer" and _is_word(each.indices[0]) for each in accesses):
        return not scene.run or not scene.run.lengths.get(resource, [ZERO])[0].value
    first, *others = {each.indices for each in accesses}
    sums = list(map(polynomial, first))
    atoms = [(atom, each) for each in sums for atom in each.atoms()]
    is_sum = all(atom.op == "id" or not atom.ids & PER_THREAD for atom, _ in atoms)
    # A loop over a thread's channels may run into the next thread's.
    rounds = (each.coefficient(atom) for atom, each in atoms if atom.role == "iteration")
    is_sum = is_sum and all(step.term().value is None for step in rounds)
    ids = ids_of(first)
    return is_sum and not others and not needed & ~ids and bool(ids & sum(GROUP))


def _is_data(index: Term) -> bool:
    index = uncast(index)
    if index.op in ("+", "*", "select"):
        return any(map(_is_data, index.args[-2:]))
    return index.op == "opaque" and str(index.data).endswith("]") and bool(index.ids & ANY_LOCAL)


def _is_word(index: Term) -> bool:
    """A whole loaded integer, which is neither rounded nor held to a few elements."""
    load = uncast(index)
    return load.op == "opaque" and load.kind in INTEGERS and _is_data(load)
