"""A shared element that no thread has written is read or added to, and the value is used.

Shared memory starts with whatever the last group left there. That is often zero in a small test,
and seldom in a full frame. The usual causes are a clear that covers fewer slots than the array has,
a counter that is only ever added to, and a reduction over slots that the last group's idle threads
never filled.

WGSL zeroes its workgroup memory, so the rule is silent there.
See [Running a kernel](../machine.md).

## Bad

```hlsl count.hlsl
StructuredBuffer<uint> Flags;
RWStructuredBuffer<uint> Counts;
groupshared uint Count;

[numthreads(64, 1, 1)]
void Tally(uint3 id : SV_DispatchThreadID, uint3 group : SV_GroupID, uint lane : SV_GroupIndex) {
    InterlockedAdd(Count, Flags[id.x]);
    GroupMemoryBarrierWithGroupSync();
    if (lane == 0)
        Counts[group.x] = Count;
}
```

## Good

```hlsl count.hlsl
StructuredBuffer<uint> Flags;
RWStructuredBuffer<uint> Counts;
groupshared uint Count;

[numthreads(64, 1, 1)]
void Tally(uint3 id : SV_DispatchThreadID, uint3 group : SV_GroupID, uint lane : SV_GroupIndex) {
    if (lane == 0)
        Count = 0;
    GroupMemoryBarrierWithGroupSync();
    InterlockedAdd(Count, Flags[id.x]);
    GroupMemoryBarrierWithGroupSync();
    if (lane == 0)
        Counts[group.x] = Count;
}
```

## When to ignore it

Where the result lands in a part of the output that nothing reads.
"""

from __future__ import annotations

from collections.abc import Iterator

from shaderlint.facts import Usage
from shaderlint.findings import Claim, Label
from shaderlint.kernels.machine.trace import Touch, Trace
from shaderlint.rules.context import Context
from shaderlint.rules.support import races
from shaderlint.rules.support.edges import given_text, last_group
from shaderlint.rules.support.origins import call_labels
from shaderlint.rules.support.traces import Traced, traces


def check_kernel(usage: Usage, context: Context) -> Iterator[Claim]:
    def unwritten(trace: Trace) -> list[Touch]:
        # The task stage fills a mesh shader's payload, which Slang declares as shared.
        is_mesh = usage.kernel.stage == "mesh"
        return [each for each in trace.unwritten if not is_mesh or each.resource in trace.written]

    for traced in traces(usage, context):
        if reads := traced.at_every_width(unwritten):
            yield _finding(traced, reads[0], "")
        elif not traced.trace.unwritten and (setup := last_group(traced)):
            for read in unwritten(usage.trace(setup))[:1]:
                yield _finding(traced, read, given_text(setup))


def _finding(traced: Traced, read: Touch, given: str) -> Claim:
    name = read.resource
    declared = [each.place for each in traced.scene.kernel.behaviour.shared if each.name == name]
    first = filter(None, [traced.trace.written.get(name)])
    text = f"{given}{races.thread_text(traced, read)} reads {races.element_text(read)}"
    return Claim(
        "uninitialized-shared",
        "warning",
        read.origin.place,
        f"`{name}` is read where no thread has set it",
        witness=f"{text[0].upper()}{text[1:]}, which holds what an earlier group left there.",
        help="Let the threads past the data's end write a neutral value."
        if given
        else "Set every element that is used, and wait at a barrier, before this.",
        related=(
            *(Label(place, "it does not start as zero") for place in declared[:1]),
            *(Label(each.place, "this does not set it") for each in first if each != read.origin),
            *call_labels(read.origin),
            traced.scene.size_label,
        ),
    )
