"""A thread's id indexes a shared array past its end, at the size that the group has.

The stray write lands in the next shared variable, or in another group's memory, or is dropped;
Direct3D makes all of the group's shared memory undefined. It usually follows a change to the
group's size that the array's length did not share.

## Bad

```hlsl histogram.hlsl
RWStructuredBuffer<uint> Totals;
groupshared uint Bins[64];

[numthreads(16, 16, 1)]
void Count(uint lane : SV_GroupIndex) {
    Bins[lane] = 0;
    GroupMemoryBarrierWithGroupSync();
    if (lane < 64)
        InterlockedAdd(Totals[lane], Bins[lane]);
}
```

## Good

```hlsl histogram.hlsl
RWStructuredBuffer<uint> Totals;
groupshared uint Bins[64];

[numthreads(16, 16, 1)]
void Count(uint lane : SV_GroupIndex) {
    if (lane < 64)
        Bins[lane] = 0;
    GroupMemoryBarrierWithGroupSync();
    if (lane < 64)
        InterlockedAdd(Totals[lane], Bins[lane]);
}
```

## When to ignore it

A stray read is a warning, not an error: where its result is never used it does no harm on most
GPUs, though no language promises that. Never ignore a write. An array's stray writes are one
finding and its stray reads another.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from shaderlint.facts import Usage
from shaderlint.findings import Claim, Label
from shaderlint.kernels.machine.trace import Stray
from shaderlint.rules.context import Context
from shaderlint.rules.support.origins import call_labels
from shaderlint.rules.support.races import assumptions, element_text
from shaderlint.rules.support.scenes import Scene
from shaderlint.rules.support.traces import traces


def check_kernel(usage: Usage, context: Context) -> Iterator[Claim]:
    for traced in traces(usage, context):
        causes: dict[tuple[str, bool], list[Stray]] = {}
        for stray in traced.at_every_width(lambda t: [s for s in t.strays if s.memory == "shared"]):
            causes.setdefault((stray.touch.resource, stray.touch.mode == "read"), []).append(stray)
        for strays in causes.values():
            yield _finding(traced.scene, strays)._replace(assumptions=assumptions(traced))


def _finding(scene: Scene, strays: Sequence[Stray]) -> Claim:
    stray = strays[0]
    touch, name = stray.touch, stray.touch.resource
    verb = "reads" if touch.mode == "read" else "writes"
    where = "before the start" if stray.is_before else "past the end"
    others = {other.touch.origin.place: None for other in strays}
    del others[touch.origin.place]
    doubtful = dict.fromkeys(each.origin.place for each in stray.doubtful)
    declared = [shared.place for shared in scene.kernel.behaviour.shared if shared.name == name]
    size = "×".join(map(str, stray.lengths))
    group = f" of group {touch.group}" if any(touch.group) else ""
    return Claim(
        "shared-array-too-small",
        "warning" if touch.mode == "read" else "error",
        touch.origin.place,
        f"a group of {scene.size_text} {verb} {where} of `{name}`, which has {size} elements",
        witness=f"Thread {touch.thread}{group} {verb} {element_text(touch)}.",
        help="Index shared memory by the thread's id within its group."
        if group
        else "Size the array from the group's size, or guard the access by the thread's id.",
        related=(
            *(Label(place, f"`{name}` has {size} elements") for place in declared[:1]),
            scene.size_label,
            *call_labels(touch.origin),
            *(Label(place, f"this {verb} outside it too") for place in others),
            *(Label(place, "this may write outside it too") for place in doubtful),
        ),
    )
