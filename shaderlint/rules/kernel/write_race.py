"""Two threads write different values to one element of a buffer or an image, or update it plainly.

`total[0] += x` is a load, an add and a store. Threads that do it together all load the same old
value, and all but one of the sums are lost. Two plain writes leave whichever came last, and a
counter that one thread clears may lose what others have already added.

An index from data is silent, since it may be a permutation. The exception is a plain update at an
index that is rounded from a position, or held to fewer elements than there are threads: that is a
warning. Writes of one value are silent, and a tally beside a `printf` is a note.
See [Running a kernel](../machine.md).

## Bad

```hlsl count.hlsl
StructuredBuffer<uint> Votes;
RWStructuredBuffer<uint> Total;

[numthreads(64, 1, 1)]
void Count(uint3 id : SV_DispatchThreadID) {
    Total[0] += Votes[id.x];
}
```

## Good

```hlsl count.hlsl
StructuredBuffer<uint> Votes;
RWStructuredBuffer<uint> Total;

[numthreads(64, 1, 1)]
void Count(uint3 id : SV_DispatchThreadID) {
    InterlockedAdd(Total[0], Votes[id.x]);
}
```

## When to ignore it

Where any one of the values will do, as for a debug probe, or where lost updates are accepted noise.
"""

from __future__ import annotations

from collections.abc import Iterator

from shaderlint.facts import Usage
from shaderlint.findings import Claim, Label
from shaderlint.rules.context import Context
from shaderlint.rules.support import races
from shaderlint.rules.support.traces import traces


def check_kernel(usage: Usage, context: Context) -> Iterator[Claim]:
    for traced, (conflict, *others) in races.conflicts_for("write-race", usage, context):
        here, there = conflict.later, conflict.earlier
        if here.mode == "atomic":
            here, there = there, here
        related = races.labels(traced, here, there, others)
        if there.mode == "atomic":
            message = f"a plain write to `{here.resource}` races with other threads' atomics"
            advice = "Set it in an earlier dispatch, or from the host."
        elif "update" in (here.mode, there.mode):
            message = f"several threads update one element of `{here.resource}` without an atomic"
            advice = "Use an atomic, or reduce within the group and let one thread add the result."
        else:
            message = f"threads write different values to one element of `{here.resource}`"
            advice = "Give each thread its own element, or let one thread write."
        if conflict.past_barrier:
            advice = "Use a barrier that orders buffers and images too."
            related += (Label(conflict.past_barrier.place, "this does not order them"),)
        is_proved = conflict.is_proved and not races.counts_on_lockstep(traced, conflict)
        is_meant = all(each.may_be_meant for each in (conflict, *others))
        yield Claim(
            "write-race",
            "error" if is_proved else "note" if is_meant else "warning",
            here.origin.place,
            message,
            witness=races.witness(traced, here, there),
            help=advice,
            related=related,
            assumptions=races.assumptions(traced),
        )
    for traced in traces(usage, context):
        yield from races.scattered("write-race", traced)
