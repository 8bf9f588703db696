"""The kernel is right at one wave width, and wrong at another that its target has.

NVIDIA's waves have 32 threads, and AMD's 32 or 64 as the driver sees fit. Code that divides a
thread's index by 32 beside a wave intrinsic, keeps only the low word of a ballot, or takes a wave's
sum for the group's, gives other results at another width. The rule runs the group at each width and
compares what happens.

It is silent for CUDA, and where the shader or the host pins the width or checks it. See
[Running a kernel](../machine.md).

## Bad

```hlsl sum.hlsl
StructuredBuffer<uint> Values;
RWStructuredBuffer<uint> Total;

[numthreads(64, 1, 1)]
void Sum(uint3 id : SV_DispatchThreadID) {
    uint sum = WaveActiveSum(Values[id.x]);
    if (id.x % 32 == 0)
        InterlockedAdd(Total[0], sum);
}
```

## Good

```hlsl sum.hlsl
StructuredBuffer<uint> Values;
RWStructuredBuffer<uint> Total;

[numthreads(64, 1, 1)]
void Sum(uint3 id : SV_DispatchThreadID) {
    uint sum = WaveActiveSum(Values[id.x]);
    if (WaveIsFirstLane())
        InterlockedAdd(Total[0], sum);
}
```

## When to ignore it

Where the program only runs on GPUs of one width. Name one as the target, and the rule is silent.
"""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from itertools import permutations

from shaderlint.facts import Usage
from shaderlint.findings import Claim, Label
from shaderlint.kernels.machine.trace import Trace
from shaderlint.rules.context import Context
from shaderlint.rules.support import races
from shaderlint.rules.support.origins import call_labels
from shaderlint.rules.support.traces import Traced, traces
from shaderlint.symbolic.terms import Origin


def check_kernel(usage: Usage, context: Context) -> Iterator[Claim]:
    for traced in traces(usage, context):
        for (right, sound), (wrong, faulty) in permutations(traced.by_width.items(), 2):
            if sound.gave_up or faulty.gave_up or _fault(traced, sound):
                continue
            division = sound.wave_divisions.get(right)
            # A race at both widths is for the rules on races.
            own = replace(faulty, conflicts=[]) if sound.conflicts else faulty
            fault = _fault(traced, own) or (division and _other_result(sound, faulty, right))
            fault = fault or _dropped(traced, sound, faulty)
            if fault and not (usage.kernel.pins_wave_size or context.knows_wave_size()):
                origin, text = fault
                at = division or origin
                yield Claim(
                    "wave-size-assumed",
                    "warning",
                    at.place,
                    f"`{usage.kernel.entry}` works with waves of {right}, and not of {wrong}",
                    witness=f"With waves of {wrong}, {text}.",
                    help="Ask for the wave's width and the thread's lane, or pin the width.",
                    related=(
                        *([Label(origin.place, "it goes wrong here")] if origin is not at else ()),
                        *call_labels(at),
                        traced.scene.size_label,
                    ),
                )
                break


def _fault(traced: Traced, trace: Trace) -> tuple[Origin, str] | None:
    touches = [
        *((each, "which no thread has set") for each in trace.unwritten),
        *((each.touch, "outside the array") for each in trace.strays if each.is_used),
        *(
            (c.later, "in a race with another wave")
            for c in trace.conflicts
            if c.reach != "wave" and not c.past_barrier
        ),
    ]
    for touch, why in touches:
        thread, element = races.thread_text(traced, touch), races.element_text(touch)
        return touch.origin, f"{thread} {races.VERBS[touch.mode]} {element}, {why}"
    if trace.half_ballot:
        return trace.half_ballot, "the votes of lanes 32 and up are dropped"
    return None


def _dropped(traced: Traced, sound: Trace, faulty: Trace) -> tuple[Origin, str] | None:
    for origin, thread in faulty.gathered.items():
        if thread and sound.gathered.get(origin, thread) is None:
            number = races.point_text(thread, traced.setup.size[1:] == (1, 1))
            return origin, f"the value of thread {number} reaches no result"
    return None


def _other_result(sound: Trace, faulty: Trace, right: int) -> tuple[Origin, str] | None:
    for key, (value, origin) in faulty.results.items():
        if key in sound.results and sound.results[key][0] != value:
            return origin, f"`{key[0]}` gets another value than with waves of {right}"
    return None
