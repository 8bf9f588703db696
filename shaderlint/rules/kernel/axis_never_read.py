"""An axis has more than one thread or group, and nothing in the kernel depends on it.

The threads along that axis cannot be told apart, so they all do the same work. At best the
dispatch takes several times as long. Where the kernel reads what it writes, they also race, and
each element is updated an unpredictable number of times.

## Bad

```glsl interest.comp
#version 450
layout(local_size_x = 16, local_size_y = 16) in;
layout(std430, binding = 0) buffer Ledger { float balances[]; };

void main() {
    uint account = gl_GlobalInvocationID.x;
    if (account < balances.length())
        balances[account] *= 1.05;
}
```

## Good

```glsl interest.comp
#version 450
layout(local_size_x = 256) in;
layout(std430, binding = 0) buffer Ledger { float balances[]; };

void main() {
    uint account = gl_GlobalInvocationID.x;
    if (account < balances.length())
        balances[account] *= 1.05;
}
```

## When to ignore it

In a benchmark or a test that repeats work on purpose. The rule is already silent where threads
take their work from an atomic counter or tell each other apart with wave intrinsics.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from shaderlint.facts import Access, Behaviour, Usage
from shaderlint.findings import Claim, Label
from shaderlint.rules.context import Context
from shaderlint.rules.support.collisions import collisions
from shaderlint.rules.support.effects import guard_ids, ids_of, outputs
from shaderlint.rules.support.helpers import narrow_helpers
from shaderlint.rules.support.scenes import Scene, axes_in, axes_text, scenes, threads_along
from shaderlint.rules.support.traces import is_several
from shaderlint.symbolic.terms import (
    ANY_GROUP,
    ANY_LOCAL,
    GROUP,
    LOCAL,
    PER_THREAD,
)


def check_kernel(usage: Usage, context: Context) -> Iterator[Claim]:
    behaviour = usage.kernel.behaviour
    writes = outputs(behaviour)
    if not behaviour.complete or not writes or _only_counts(behaviour, writes):
        return
    for scene in scenes(usage):
        threads = [
            axis for axis in range(3) if scene.is_wide(axis) and not usage.may_read(LOCAL[axis])
        ]
        groups = [
            axis
            for axis in axes_in(~usage.seen_ids, GROUP)
            if scene.run and is_several(scene.run.counts[axis], axis)
            if not usage.may_read(GROUP[axis])
        ]
        if threads and not behaviour.uses_waves and not _draws_tickets(behaviour, ANY_LOCAL):
            if not _has_a_narrower_cause(usage, scene, threads):
                yield _same_threads(scene, threads, writes)
        elif groups and not _draws_tickets(behaviour, ANY_GROUP):
            yield from _same_groups(scene, groups, writes)


def _draws_tickets(behaviour: Behaviour, ids: int) -> bool:
    """Whether all the threads, or all the groups, take a number from one counter."""
    return any(
        access.mode == "atomic"
        and not ids_of(access.indices) & PER_THREAD
        and not guard_ids(access.conditions) & ids
        for access in behaviour.accesses
    )


def _only_counts(behaviour: Behaviour, writes: Sequence[Access]) -> bool:
    """With atomics and no data, the number of threads is the whole point."""
    return all(write.mode == "atomic" for write in writes) and not any(
        access.mode == "read" for access in behaviour.accesses
    )


def _has_a_narrower_cause(usage: Usage, scene: Scene, axes: Sequence[int]) -> bool:
    return any(set(helper.ignored) & set(axes) for helper in narrow_helpers(scene)) or any(
        collision.meant_axis in axes for collision in collisions(usage)
    )


def _write_label(writes: Sequence[Access]) -> Label:
    write = next((write for write in writes if write.mode != "write"), writes[0])
    verb = "write" if write.mode == "write" else "update"
    return Label(write.origin.place, f"they all {verb} the same element of `{write.resource.name}`")


def _twin(axes: Sequence[int]) -> tuple[int, ...]:
    return tuple(int(axis == axes[0]) for axis in range(3))


def _same_threads(scene: Scene, axes: Sequence[int], writes: Sequence[Access]) -> Claim:
    unread = sum(LOCAL[axis] for axis in axes)
    useful = any(scene.is_wide(axis) for axis in axes_in(~unread))
    names = axes_text(axes)
    return Claim(
        "axis-never-read",
        "warning",
        scene.size_place,
        f"`{scene.kernel.entry}` runs in groups of {scene.size_text} but never uses the thread's "
        f"{names}: {threads_along(scene.size, axes)} threads do the same work",
        witness=f"Threads (0, 0, 0) and {_twin(axes)} compute and write the same things.",
        help=f"Index by {names} too, or move those threads to an axis that the kernel reads."
        if useful
        else f"Index by the thread's {names}, or let one thread do the work.",
        related=(_write_label(writes),),
    )


def _same_groups(scene: Scene, axes: Sequence[int], writes: Sequence[Access]) -> Iterator[Claim]:
    if scene.run is None:
        return
    known = all(scene.counts[axis] for axis in axes)
    number = threads_along(scene.counts, axes) if known else "several"
    names = axes_text(axes)
    yield Claim(
        "axis-never-read",
        "warning",
        scene.run.dispatch.place,
        f"{number} groups are launched along {names}, but `{scene.kernel.entry}` never uses "
        f"the group's {names}: they all do the same work",
        witness=f"Groups (0, 0, 0) and {_twin(axes)} compute and write the same things.",
        help=f"Launch one group along {names}, or add the group's id to the kernel's index.",
        related=(_write_label(writes),),
    )
