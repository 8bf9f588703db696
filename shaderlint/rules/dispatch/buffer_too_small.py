"""The kernel's guard and the count let a thread write past the end of the buffer that is bound.

The threads are those that the program means to run, so the buffer is at fault: it was sized in
elements where the API counts bytes, rounded down where the count rounds up, or made with a
capacity that the data has outgrown.

It is an error where the numbers are known, or the length and the count come from one value. It is
a warning where the data must first grow past a fixed capacity that no host code
tests, and where the kernel has no guard.

## Bad

```cuda pairs.cu
__global__ void fillPairs(float* pairs, int n)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) {
        pairs[2 * i] = 0;
        pairs[2 * i + 1] = 1;
    }
}

float* makePairs(int n)
{
    float* pairs;
    cudaMalloc(&pairs, n * sizeof(float));
    fillPairs<<<(n + 255) / 256, 256>>>(pairs, n);
    return pairs;
}
```

## Good

```cuda pairs.cu
__global__ void fillPairs(float* pairs, int n)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) {
        pairs[2 * i] = 0;
        pairs[2 * i + 1] = 1;
    }
}

float* makePairs(int n)
{
    float* pairs;
    cudaMalloc(&pairs, 2 * n * sizeof(float));
    fillPairs<<<(n + 255) / 256, 256>>>(pairs, n);
    return pairs;
}
```

## When to ignore it

Where the data is known to stay under the capacity. An assert or a `min` before the
dispatch says so to shaderlint and to readers.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from shaderlint.facts import Dispatch, Run
from shaderlint.findings import Claim
from shaderlint.rules.context import Context
from shaderlint.rules.support.reporting import for_runs, labels, plural, route, source_of
from shaderlint.rules.support.strays import Stray, strays
from shaderlint.symbolic.rewrite import subterms

RULE = "buffer-too-small"


def check_dispatch(dispatch: Dispatch, runs: Sequence[Run], context: Context) -> Iterator[Claim]:
    return for_runs(runs, lambda run: _check(run, context))


def _check(run: Run, context: Context) -> Claim | None:
    # Direct3D 11 discards the write, and a kernel with no guard may count on that.
    needs_guard = run.dispatch.api == "d3d11"
    found = [s for s in strays(run, True) if not s.is_spare and (s.is_guarded or not needs_guard)]
    found = [each for each in found if not (each.outgrows and _is_capped(run, each, context))]
    return _claim(run, found[0], found[1:]) if found else None


def _is_capped(run: Run, stray: Stray, context: Context) -> bool:
    """A name may only silence: nothing shows that the test it takes part in is the right one."""
    if run.dispatch.is_counted_by_kernel:
        return True  # The kernels that fill the buffer may stop at its end.
    names = [(part.data, True) for part in subterms(stray.length) if part.op == "named"]
    names += [(leaf.data.label, False) for leaf in stray.state if leaf.op == "unknown"]
    return any(context.is_capped(name.rpartition(".")[2], is_own) for name, is_own in names)


def _claim(run: Run, stray: Stray, others: list[Stray]) -> Claim:
    dispatch, resource = run.dispatch, stray.access.resource
    name, unit = resource.name, "byte" if resource.byte_addressed else "element"
    mentions = [
        (stray.access.origin, f"{name} is written here"),
        (source_of(stray.length), f"the length of {name}"),
        *route(dispatch),
        *((each.access.origin, f"{each.access.resource.name} is too small too") for each in others),
    ]
    return Claim(
        RULE,
        "error" if stray.is_sure and stray.is_guarded else "warning",
        dispatch.place,
        f"{name} has room for {plural(stray.end, unit)}, and nothing stops the data outgrowing it"
        if stray.outgrows
        else f"{run.kernel.entry} writes past the end of the buffer that is bound to {name}",
        f"{stray.given}{stray.who} writes {unit} {stray.element}, and the buffer has {stray.end}",
        "size the buffer from the value that the count and the guard come from"
        + (", or test that value against the capacity" if stray.outgrows else ""),
        labels(dispatch.place, mentions),
    )
