"""A thread reads an element that another thread writes in the same dispatch.

The read finds the old value or the new, as the GPU happens to schedule them. The usual causes are a
stencil that updates its grid in place, and a group's barrier used as if it held the whole dispatch:
groups run in any order, and no barrier in a shader orders one against another.

Two names count as one resource only where the host binds one object to both. Coherent buffers,
atomics, and a parity that keeps readers and writers apart are silent. It is a note where a thread
changes its own element only if its neighbours' values say so, as a relaxation does. See
[Running a kernel](../machine.md).

## Bad

```wgsl smooth.wgsl
@group(0) @binding(0) var<storage, read_write> heights: array<f32>;

@compute @workgroup_size(64)
fn smooth_out(@builtin(global_invocation_id) id: vec3u) {
    heights[id.x + 1] = 0.5 * (heights[id.x] + heights[id.x + 2]);
}
```

## Good

```wgsl smooth.wgsl
@group(0) @binding(0) var<storage, read> heights: array<f32>;
@group(0) @binding(1) var<storage, read_write> smoothed: array<f32>;

@compute @workgroup_size(64)
fn smooth_out(@builtin(global_invocation_id) id: vec3u) {
    smoothed[id.x + 1] = 0.5 * (heights[id.x] + heights[id.x + 2]);
}
```

## When to ignore it

In a relaxation that converges with old and new values alike, where results need not repeat.
"""

from __future__ import annotations

from collections.abc import Iterator

from shaderlint.facts import Usage
from shaderlint.findings import Claim, Label
from shaderlint.rules.context import Context
from shaderlint.rules.support import races


def check_kernel(usage: Usage, context: Context) -> Iterator[Claim]:
    for traced, conflicts in races.conflicts_for("cross-group-race", usage, context):
        conflict = max(conflicts, key=lambda each: each.reach == "groups")
        read, write = sorted(
            (conflict.earlier, conflict.later), key=lambda each: each.mode != "read"
        )
        related = races.labels(traced, read, write, [])
        advice = "Read from one resource and write to another, or split the dispatch in two."
        if conflict.past_barrier:
            advice = "Use a barrier that orders buffers and images too."
            related += (Label(conflict.past_barrier.place, "this does not order them"),)
        yield Claim(
            "cross-group-race",
            "note" if all(each.may_be_meant for each in conflicts) else "warning",
            read.origin.place,
            f"`{read.resource}` is read here while other threads of the dispatch write it",
            witness=races.witness(traced, read, write),
            help=advice,
            related=related,
        )
