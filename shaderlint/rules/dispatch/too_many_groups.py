"""A dispatch has more groups on one axis than the target allows.

The limit is 65535 on each axis, except for CUDA's x. Over it, the call is refused or its result
is undefined, and most APIs say so only through a debug layer. Many desktop drivers accept more
along x in OpenGL and Vulkan, so there it is a warning that says where it fails.

Totals have limits too: a mesh dispatch has at most 2²² groups in all (one fewer in Direct3D), and
HIP allows under 2³² threads on an axis.

## Bad

```glsl clear.comp
#version 430
layout(local_size_x = 64) in;
layout(std430, binding = 0) buffer Samples { float samples[]; };

void main() {
    uint i = gl_GlobalInvocationID.x;
    if (i < samples.length())
        samples[i] = 0.0;
}
```

```cpp clear.cpp
#include <glad/glad.h>

constexpr unsigned kSamples = 1 << 23;

void clearSamples()
{
    glUseProgram(loadComputeProgram("clear.comp"));
    glDispatchCompute(kSamples / 64, 1, 1);
}
```

## Good

```glsl clear.comp
#version 430
layout(local_size_x = 256) in;
layout(std430, binding = 0) buffer Samples { float samples[]; };

void main() {
    uint i = gl_GlobalInvocationID.x;
    if (i < samples.length())
        samples[i] = 0.0;
}
```

```cpp clear.cpp
#include <glad/glad.h>

constexpr unsigned kSamples = 1 << 23;

void clearSamples()
{
    glUseProgram(loadComputeProgram("clear.comp"));
    glDispatchCompute(kSamples / 256, 1, 1);
}
```

## When to ignore it

Where the program runs only on devices that report a higher limit. Code that asks the device for
its limit is not reported.
"""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence

from shaderlint.coverage.ways import Way, may_be_constant, ways
from shaderlint.facts import Dispatch, Run
from shaderlint.findings import Claim
from shaderlint.rules.context import Context
from shaderlint.rules.support.limits import Broken, broken_limit, counts_of, dispatch_targets
from shaderlint.rules.support.reporting import asks_device, labels, route, shape, source_of
from shaderlint.symbolic.rewrite import subterms
from shaderlint.symbolic.terms import AXES, Term

RULE = "too-many-groups"
_ALWAYS_ALLOWED = 1024


def check_dispatch(dispatch: Dispatch, runs: Sequence[Run], context: Context) -> Iterator[Claim]:
    for counts in counts_of(dispatch, runs):
        for axis, count in enumerate(counts):
            for way in ways([count]) if may_be_constant(count) else ():
                groups = way.terms[0].integer or 0
                if groups <= _ALWAYS_ALLOWED:
                    continue
                targets = dispatch_targets(dispatch, runs, context)
                if broken := broken_limit(targets, "count", groups, axis):
                    yield from _report(dispatch, way, broken, f"{groups}", f"in {AXES[axis]}")
        yield from _check_total(dispatch, counts, runs, context)
        yield from _check_threads(dispatch, counts, runs, context)


def _check_total(
    dispatch: Dispatch, counts: Sequence[Term], runs: Sequence[Run], context: Context
) -> Iterator[Claim]:
    for way in ways(counts) if all(map(may_be_constant, counts)) else ():
        total = math.prod(count.integer or 0 for count in way.terms)
        targets = dispatch_targets(dispatch, runs, context) if total > _ALWAYS_ALLOWED else ()
        if broken := broken_limit(targets, "count_product", total):
            for finding in _report(dispatch, way, broken, shape(way.terms), "in all"):
                yield finding._replace(help="split the work over several dispatches")


def _check_threads(
    dispatch: Dispatch, counts: Sequence[Term], runs: Sequence[Run], context: Context
) -> Iterator[Claim]:
    for axis, pair in enumerate(zip(counts, dispatch.size or (), strict=False)):
        for way in ways(pair) if all(map(may_be_constant, pair)) else ():
            groups, size = (term.integer or 0 for term in way.terms)
            targets = dispatch_targets(dispatch, runs, context) if groups > _ALWAYS_ALLOWED else ()
            if broken := broken_limit(targets, "axis_threads", groups * size):
                where = f"of {size} threads in {AXES[axis]}"
                for finding in _report(dispatch, way, broken, f"{groups}", where):
                    yield finding._replace(
                        message=f"{finding.message} threads on an axis",
                        witness=broken.witness(f"{groups} × {size}"),
                        help="launch fewer groups and let each thread loop, or use two axes",
                    )


def _is_below_zero(term: Term) -> bool:
    """Before an unsigned type makes it large."""
    left, right = (each.value or 0 for each in term.args) if term.op == "-" else (0, 0)
    return (term.value or 0) < 0 or left < right


def _report(
    dispatch: Dispatch, way: Way, broken: Broken, groups: str, where: str
) -> Iterator[Claim]:
    if asks_device(dispatch) or not way.is_feasible or way.contradicts(dispatch):
        return
    # `(n - 1) / 64 + 1` wraps round for the zero that says that there is nothing to do.
    if not way.is_certain and any(map(_is_below_zero, subterms(*way.terms))):
        return
    yield Claim(
        RULE,
        broken.level if way.is_certain else "warning",
        dispatch.place,
        f"{groups} groups {where} are too many: {broken.target.title} allows {broken.limit}",
        broken.witness(groups),
        "use larger groups, spread them over two axes, or let each thread loop",
        labels(dispatch.place, [(source_of(way.terms[0]), "the count"), *route(dispatch)]),
    )
