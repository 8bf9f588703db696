"""The threads in a group are no multiple of the wave width.

A GPU runs a group as whole waves (warps, wavefronts) of 32 or 64 lanes, and two groups never share
a wave. A group of 8 threads takes a whole wave and leaves 24 or 56 lanes idle for as long as the
kernel runs.

It is only a note where 80% or more of the lanes work, where one or two groups are launched, for
mesh and task shaders, where the same function also runs at a size that fills its waves, and where
the kernel is built on the size: its threads are one tile's texels, or a tile and its apron. A size
that is only the `#ifndef` fallback for a macro which a host names is not judged.

## Bad

```hlsl fade.hlsl
RWTexture2D<float4> Frame;

[numthreads(3, 3, 1)]
void Fade(uint3 id : SV_DispatchThreadID)
{
    Frame[id.xy] *= 0.9;
}
```

## Good

```hlsl fade.hlsl
RWTexture2D<float4> Frame;

[numthreads(8, 8, 1)]
void Fade(uint3 id : SV_DispatchThreadID)
{
    Frame[id.xy] *= 0.9;
}
```

## When to ignore it

Where the group has the shape of its problem, such as a stencil or a short transform, and the
kernel is too small to matter. Kernels that read no thread id are never reported.
"""

from __future__ import annotations

from collections.abc import Iterator

from shaderlint.coverage.cover import footprint
from shaderlint.facts import Usage
from shaderlint.findings import Claim
from shaderlint.rules.context import Context
from shaderlint.rules.support.reporting import variant_note
from shaderlint.rules.support.shapes import Shape, groups_in, shapes
from shaderlint.symbolic.rewrite import Rewriter
from shaderlint.symbolic.terms import ANY_GROUP, LOCAL, PER_THREAD, SIZE, thread_id
from shaderlint.targets import lanes

RULE = "group-not-wave-multiple"
_WELL_FILLED = 0.8
_FEW_GROUPS = 2
_WAVE32 = 32


def check_kernel(usage: Usage, context: Context) -> Iterator[Claim]:
    for shape in shapes(usage):
        # Multiples of 32 on 64-wide hardware are left to the next rule.
        if shape.threads % _WAVE32 == 0 or not shape.fits_limits(context):
            continue
        if not usage.kernel.behaviour.uses_waves and not usage.may_read(PER_THREAD):
            return
        waves = sorted({width for target in shape.targets(context) for width in target.waves})
        narrowest = max(target.waves[0] for target in shape.targets(context))
        if shape.threads % narrowest and (shape.threads > 1 or _wastes_lone_thread(shape, usage)):
            if not usage.has_fallback_size():
                yield _finding(shape, usage, context, [w for w in waves if w >= narrowest][:2])


def _wastes_lone_thread(shape: Shape, usage: Usage) -> bool:
    """One group is a set-up kernel, and many are `single-thread-groups`. Two are left."""
    if not any(read.ids & PER_THREAD for read in usage.kernel.behaviour.id_reads):
        return False
    if usage.kernel.stage != "compute" and not shape.runs:
        return True
    totals = [groups_in(tuple(map(shape.way.follow, run.counts))) for run in shape.runs]
    return None not in totals and max(filter(None, totals), default=0) == _FEW_GROUPS


def _finding(shape: Shape, usage: Usage, context: Context, waves: list[int]) -> Claim:
    threads = shape.threads
    filled = [(width, lanes(threads, width).total) for width in waves]
    use = f"{threads} of {filled[0][1]} lanes work"
    if filled[-1][1] != filled[0][1]:
        use += f", or {threads} of {filled[-1][1]} on {filled[-1][0]}-wide waves"
    step = waves[-1] if threads > waves[0] else waves[0]
    below = threads // step * step
    nearest = [below, below + step] if below else [step, step * 2]
    advice = f"use {nearest[0]} or {nearest[1]} threads a group, and change the count to match"
    if is_tile := _is_built_on_size(shape):
        advice = "the kernel is built on this size: to fill the waves, give a group several tiles"
    minor = (
        is_tile
        or threads / filled[0][1] >= _WELL_FILLED
        or threads == 1
        or usage.kernel.stage != "compute"
        or not shape.way.is_certain
        or (shape.most_groups() or _FEW_GROUPS + 1) <= _FEW_GROUPS
        or not usage.may_read(ANY_GROUP)
        or _also_fills_waves(usage, context, waves[0])
    )
    return Claim(
        RULE,
        "note" if minor else "warning",
        shape.place,
        f"a group of {shape.text}{variant_note(usage.kernel)} does not fill its waves: {use}",
        help=advice,
        related=shape.related(),
    )


def _is_built_on_size(shape: Shape) -> bool:
    """Its threads are one tile's texels, or a tile and its apron: the groups lie no size apart."""
    behaviour = shape.kernel.behaviour
    sizes = zip(map(thread_id, SIZE), shape.way.terms, strict=True)
    bind = shape.runs[0].bind if shape.runs else Rewriter(dict(sizes))
    tiled = False
    for axis, threads in enumerate(shape.size):
        if threads <= 1:
            continue
        used = footprint(behaviour, axis)
        if any(shape.way.follow(bind(rate)).value == threads for rate in used.rates):
            return False
        indices = [(i, a.mode) for a in used.accesses for i in a.indices if i.ids & LOCAL[axis]]
        # A tile's threads may share out a load among them, whatever their number is.
        own = [i for i, mode in indices if mode != "read"] or [i for i, _ in indices]
        if any(step.ids & SIZE[axis] for index in own for step in used.loop_steps(index)):
            return False
        tiled |= any(index.ids & ANY_GROUP and not used.loop_steps(index) for index in own)
    return tiled


def _also_fills_waves(usage: Usage, context: Context, wave: int) -> bool:
    function = usage.kernel.function_place
    relatives = [
        other
        for other in context.siblings
        if function is not None and other.kernel.function_place == function
    ]
    return any(
        shape.is_valid and shape.threads % wave == 0
        for other in (usage, *relatives)
        for shape in shapes(other)
    )
