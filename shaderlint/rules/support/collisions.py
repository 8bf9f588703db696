"""Finds two threads to which a flattened index gives the same value.

`slopes` proposes the pairs. What is not known is given large unrelated values, so two threads only
collide if they do whatever those values are.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import count, product
from typing import NamedTuple

from shaderlint.facts import Access, Condition, Usage, remembered
from shaderlint.rules.support.effects import ids_of, parts_with, plain_writes, upper_bound
from shaderlint.rules.support.scenes import (
    GROUP_IDS,
    LOCAL_IDS,
    Point,
    Scene,
    Thread,
    axes_in,
    shaped_scenes,
    threads_along,
)
from shaderlint.rules.support.slopes import Step, colliding_steps, linear_parts
from shaderlint.symbolic.polynomial import polynomial
from shaderlint.symbolic.rewrite import subterms, uncast
from shaderlint.symbolic.sampling import Sample, Sampler, spread
from shaderlint.symbolic.terms import (
    ANY_GROUP,
    ANY_LOCAL,
    COUNT,
    GROUP,
    LOCAL,
    PER_THREAD,
    SIZE,
    UNTRACED,
    Term,
)

_IDS = LOCAL_IDS + GROUP_IDS
_MARGINS = (0, 1, 2, 4, 8)
"""How far from a group's first thread to try, since guards often keep a border out."""


class Subject(NamedTuple):
    """Indices that should tell threads apart."""

    indices: tuple[Term, ...]
    access: Access
    conditions: Sequence[Condition]
    across_groups: bool
    is_loop_start: bool = False


class Collision(NamedTuple):
    scene: Scene
    subject: Subject
    threads: tuple[Thread, Thread]
    expression: Term
    """The smallest sum that is the same for both."""
    value: Sample
    wrong_id: Term | None = None
    meant_axis: int | None = None


class _FillingSampler(Sampler):
    """Fills the unknowns in with made-up values; `known` evaluates without them."""

    def __init__(self, env: dict[Term, Sample], known: Sampler) -> None:
        super().__init__(env)
        self.known = known


@remembered
def collisions(usage: Usage) -> Sequence[Collision]:
    found: dict[Term, Collision] = {}
    for scene, shape in shaped_scenes(usage):
        cleared = set()
        for subject in _subjects(scene):
            key = (subject.indices, subject.across_groups)
            if key in cleared:
                continue
            steps = list(colliding_steps(scene, subject.indices, _extents(scene, shape, subject)))
            if not steps:
                cleared.add(key)
            elif collision := _confirmed(scene, shape, subject, steps):
                found.setdefault(collision.expression, collision)
            if collision := _wrong_component(scene, shape, subject):
                found.setdefault(collision.expression, collision)
    return list(found.values())


def _subjects(scene: Scene) -> Iterator[Subject]:
    behaviour = scene.kernel.behaviour
    for write in plain_writes(behaviour):
        ids = ids_of(write.indices)
        if ids & ANY_LOCAL and not ids & UNTRACED:
            yield Subject(write.indices, write, write.conditions, write.resource.kind != "shared")
    for stride in behaviour.strides:
        start, step = stride.start, stride.step
        axes = axes_in(start.ids)
        if not axes or (start.ids | step.ids) & UNTRACED or step.ids & PER_THREAD:
            continue
        whole_grid = bool(step.ids & sum(COUNT))
        if not whole_grid and scene.constant(step) != threads_along(scene.size, axes):
            continue
        if whole_grid or len(axes) > 1:
            for access in behaviour.accesses:
                if any(part == stride.iteration for part in subterms(*access.indices)):
                    yield Subject((start,), access, access.conditions, whole_grid, True)
                    break


def _extents(scene: Scene, shape: Point, subject: Subject) -> list[int]:
    """How many values each id certainly takes."""
    ids = ids_of(subject.indices)
    extents = [size if ids & bit else 1 for size, bit in zip(shape, LOCAL, strict=True)]
    for axis, groups in enumerate(scene.counts):
        if not subject.across_groups or not ids & GROUP[axis]:
            groups = 1
        elif groups is None:
            groups = 2 if ids & COUNT[axis] or _is_divided(scene, axis) else 1
        extents.append(max(groups, 1))
    return extents


def _is_divided(scene: Scene, axis: int) -> bool:
    parts = subterms(scene.run.counts[axis]) if scene.run else ()
    return any(part.op in ("/", "//", ">>") for part in parts)


def _confirmed(
    scene: Scene, shape: Point, subject: Subject, steps: Sequence[Step]
) -> Collision | None:
    """The first pair of threads, a step apart, that the guards let through."""
    extents = [*shape, *_extents(scene, shape, subject)[3:]]
    for margin, step in product(_MARGINS, dict.fromkeys(steps)):
        ends = [[max(sign * distance, 0) for distance in step] for sign in (-1, 1)]
        for at in range(3):
            shift = min(margin, extents[at] - 1 - abs(step[at]))
            ends[0][at] += shift
            ends[1][at] += shift
        sample = _sampler(scene, subject, ends, extents)
        if _both_pass(scene, subject, sample, step):
            moved = sum(1 << at for at in range(6) if step[at])
            expression = _smallest_sum(subject, sample, moved)
            if expression is not None:
                return _collision(scene, subject, ends, expression)
    return None


def _sampler(
    scene: Scene, subject: Subject, ends: Sequence[Sequence[int]], extents: Sequence[int]
) -> _FillingSampler:
    env = _values(scene, subject, ends)
    unrelated = count(10007, 1009)
    for part in subterms(*subject.indices):
        if part.op == "id" and part.data in COUNT:
            env.setdefault(part, extents[3 + COUNT.index(part.data)])
    known = Sampler(env)
    for part in subterms(*subject.indices):
        if part.op in ("unknown", "opaque") and known(part) is None:
            env[part] = next(unrelated)
    return _FillingSampler(env, known)


def _values(scene: Scene, subject: Subject, ends: Sequence[Sequence[int]]) -> dict[Term, Sample]:
    env: dict[Term, Sample] = {**scene.known}
    env.update(zip(_IDS, map(list, zip(*ends, strict=True)), strict=True))
    terms = (*subject.indices, *(condition.term for condition in subject.conditions))
    env.update((part, 0) for part in subterms(*terms) if part.role == "iteration")
    return env


def _both_pass(scene: Scene, subject: Subject, sample: _FillingSampler, step: Step) -> bool:
    moved = sum(1 << at for at in range(6) if step[at])
    for condition in subject.conditions:
        term = condition.term
        outcomes = spread(sample.known(term), 2)
        if term.ids & UNTRACED or 0 in outcomes:
            return False
        if None in outcomes and term.ids & moved and not _is_bounds_check(scene, sample, term):
            return False
    return True


def _is_bounds_check(scene: Scene, sample: _FillingSampler, condition: Term) -> bool:
    """Whether an unknown guard only stops threads at the end of the data, far from these two."""
    sides = upper_bound(condition)
    if sides is None:
        return False
    one, other = spread(sample(sides[0]), 2)
    if one is None or other is None:
        return False
    if one == other:
        return True
    # The data reaches into the last group, so the groups before it are whole.
    if not sides[0].ids & ANY_GROUP or scene.run is None:
        return max(one, other) <= 1 and bool(sides[0].ids & ANY_GROUP)
    return all(
        groups is None or (group or 0) < groups - 1
        for axis in axes_in(sides[0].ids, GROUP)
        for groups in [scene.counts[axis]]
        for group in spread(sample(GROUP_IDS[axis]), 2)
    )


def _smallest_sum(subject: Subject, sample: Sampler, moved: int) -> Term | None:
    for index in subject.indices:
        one, other = spread(sample(index), 2)
        if one is None or one != other:
            return None
    sums = [
        part
        for part in parts_with(moved, subject.indices)
        if part.op in ("+", "-")
        and part.ids & moved == moved
        and len(set(spread(sample(part), 2))) == 1
    ]
    return _whole_expression(sums) if sums else None


def _whole_expression(sums: Sequence[Term]) -> Term:
    """The last of some nested sums, with the rest of what its statement adds to it."""
    inner = sums[-1].origin
    same = (each for each in sums if inner and each.origin and each.origin.code is inner.code)
    return next(same, sums[-1])


def _collision(
    scene: Scene, subject: Subject, ends: Sequence[Sequence[int]], expression: Term
) -> Collision:
    first, second = sorted(
        (Thread((x, y, z), (gx, gy, gz)) for x, y, z, gx, gy, gz in ends),
        key=lambda thread: (thread.group[::-1], thread.local[::-1]),
    )
    value = spread(Sampler(_values(scene, subject, ends))(expression), 2)[0]
    return Collision(scene, subject, (first, second), expression, value)


def _wrong_component(scene: Scene, shape: Point, subject: Subject) -> Collision | None:
    """An index that adds one id twice, where another axis's id was meant."""
    ids = ids_of(subject.indices)
    missing = [axis for axis in axes_in(~ids) if shape[axis] > 1]
    if len(missing) != 1 or len(subject.indices) != 1 or linear_parts(subject.indices) is None:
        return None
    axis = missing[0]
    sums, twice = [], None
    for part in parts_with(ANY_LOCAL, subject.indices):
        if part.op == "+" and part.args[0].ids & part.args[1].ids & ANY_LOCAL:
            sums.append(part)
            twice = _scaled_id(part) or twice
    if twice is None:
        return None
    scaled, wrong_id = twice
    stored = subject.access.stored
    if not (scaled.ids & sum(SIZE) and not scaled.ids & ANY_GROUP) and not stored & LOCAL[axis]:
        return None
    step = tuple(int(at == axis) for at in range(6))
    ends = [(0,) * 6, step]
    if not _both_pass(scene, subject, _sampler(scene, subject, ends, [*shape, 2, 2, 2]), step):
        return None
    collision = _collision(scene, subject, ends, _whole_expression(sums))
    return collision._replace(wrong_id=wrong_id, meant_axis=axis)


def _scaled_id(total: Term) -> tuple[Term, Term] | None:
    """In a sum that holds one id both as it is and multiplied: the product, and the id in it."""
    repeated = total.args[0].ids & total.args[1].ids & ANY_LOCAL
    if repeated not in LOCAL:
        return None
    local = LOCAL_IDS[LOCAL.index(repeated)]
    for scaled, plain in (total.args, total.args[::-1]):
        if uncast(scaled).op != "*" or scaled.ids & ANY_LOCAL != repeated:
            continue
        factor = polynomial(scaled).coefficient(local)
        if factor and polynomial(plain).coefficient(local) and not factor.ids & PER_THREAD:
            symbols = [part for part in parts_with(repeated, [scaled]) if part.op == "id"]
            if len(symbols) == 1:
                return scaled, symbols[0]
    return None
