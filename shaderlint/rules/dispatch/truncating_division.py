"""The group count rounds down, so the last elements never run.

`n / 64` is one group short unless `n` is a multiple of 64, and no group at all below 64. The same
goes for `max(n / 64, 1)`, `(n + 62) / 64`, a fraction passed from JavaScript, and a `ceil` of a
division that was already done in integers. It is an error where `n` is known and leaves a
remainder.

Nothing is reported where `n` is a multiple: a constant, a product with a multiple, padded, a power
of two, or checked by an assert or an exit. Nor is it where the function branches on the remainder,
or cuts its data to whole groups. A grid-stride loop needs no particular count.

Where `n` could not be traced, it is a warning if the kernel has a guard and another dispatch
rounds `n` up, and a note if the kernel guards against `n` itself.

## Bad

```cuda scale.cu
__global__ void scale(float* values, int n)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n)
        values[i] *= 2;
}

void scaleAll(float* values, int n)
{
    scale<<<n / 256, 256>>>(values, n);
}
```

## Good

```cuda scale.cu
__global__ void scale(float* values, int n)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n)
        values[i] *= 2;
}

void scaleAll(float* values, int n)
{
    scale<<<(n + 255) / 256, 256>>>(values, n);
}
```

## When to ignore it

Where something that shaderlint cannot see keeps `n` a multiple, or another function does the
remainder. An assert before the dispatch says so, and catches the day that it changes.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from shaderlint.coverage.comparison import faults
from shaderlint.coverage.naming import extent_name
from shaderlint.coverage.outcome import Outcome
from shaderlint.coverage.remainders import (
    ceils_an_integer,
    rounds_erratically,
    spelling,
    unlinked_tails,
)
from shaderlint.facts import Dispatch, Run, constants
from shaderlint.findings import Claim, Fix, Level
from shaderlint.rules.context import Context
from shaderlint.rules.support.edits import is_written_as, padded, round_up
from shaderlint.rules.support.recount import count_fix, falls_short, recounted
from shaderlint.rules.support.reporting import axis_list, for_runs, labels, route
from shaderlint.rules.support.shortfalls import both_sides, shortfall
from shaderlint.symbolic.division import Reading, leaves
from shaderlint.symbolic.render import number, render
from shaderlint.symbolic.terms import Term

RULE = "truncating-division"


def check_dispatch(dispatch: Dispatch, runs: Sequence[Run], context: Context) -> Iterator[Claim]:
    def claim(found: list[Outcome], run: Run | None) -> Claim | None:
        if not found:
            return None
        fix = _fix(dispatch, found, run, runs, context) if found[0].is_fault else None
        return _claim(dispatch, found, run)._replace(fix=fix)

    if runs:
        yield from for_runs(
            runs, lambda run: claim(faults(run, "tail") or _doubts(run, context), run)
        )
    elif not (dispatch.size or dispatch.indirect or 0 in constants(dispatch.counts)):
        yield from filter(None, [claim(list(unlinked_tails(dispatch)), None)])


def _doubts(run: Run, context: Context) -> list[Outcome]:
    """A value that another dispatch rounds up is one that the host expects a remainder of."""
    found = faults(run, "doubt")
    ragged = [each for each in found if context.is_rounded_up(spelling(each.extent))]
    return [each._replace(kind="tail") for each in ragged] or [each for each in found if each.meant]


def _division(fault: Outcome) -> Reading:
    assert fault.reading
    return fault.reading


def _level(fault: Outcome, run: Run | None) -> Level:
    is_known = fault.case is not None and not leaves(fault.extent, _division(fault).divisor)
    if is_known and run and not run.guess and fault.trial.way.is_certain:
        return "error"
    return "warning" if fault.is_fault else "note"


def _claim(dispatch: Dispatch, found: list[Outcome], run: Run | None) -> Claim:
    fault = max(found, key=lambda each: _level(each, run) == "error")
    reading, axes = _division(fault), axis_list(each.axis for each in found)
    extent, divisor, by = extent_name(fault.extent), render(reading.divisor), reading.divisor.value
    message = f"the count in {axes} rounds down, so {_most_missed(reading)} never run"
    if ceils_an_integer(fault.trial.count, reading):
        message = f"the count in {axes} rounds down: the division is in integers, before the ceil"
    elif rounds_erratically(fault.trial, reading):
        message = f"the count in {axes} rounds up for only some sizes, and down for the others"
    elif not fault.is_fault:
        message += f", unless {extent} is always a multiple of {divisor}"
    mentions = [(_division(each).step.origin, "this rounds down") for each in found]
    mentions.append((fault.origin, "not followed past here"))
    origin = reading.step.origin
    return Claim(
        RULE,
        _level(fault, run),
        dispatch.place,
        message,
        shortfall(fault) if fault.case is not None and fault.is_fault else "",
        f"round up, as in ({extent} + {f'{divisor} - 1' if by is None else number(by - 1)}) / "
        f"{divisor}, and guard the kernel's writes; or assert that it is a multiple of {divisor}",
        both_sides(run, *mentions) if run else labels(dispatch.place, mentions + route(dispatch)),
        cause=(origin.place,) if origin else (),
    )


def _most_missed(reading: Reading) -> str:
    by = reading.divisor.value
    if by is None:
        return "the last elements may"
    most = by - 1 - reading.padding
    return "the last element may" if most <= 1 else f"up to {number(most)} elements"


def _fix(
    dispatch: Dispatch, found: list[Outcome], run: Run | None, runs: Sequence[Run], context: Context
) -> Fix | None:
    readings = [_division(fault) for fault in found]

    def change(term: Term) -> Term | None:
        return padded(term) if any(is_written_as(term, each.step) for each in readings) else None

    for fault, reading in zip(found, readings, strict=True):
        outermost, *inner = fault.trial.readings
        if (
            reading is not outermost
            or not round_up(reading)
            or rounds_erratically(fault.trial, reading)
        ):
            return None
        # With no kernel to go by, an inner division may have to round up too.
        if (
            falls_short(recounted(run, change), [fault.axis])
            if run
            else any(r.divides for r in inner)
        ):
            return None
    edits = dict.fromkeys(edit for reading in readings for edit in round_up(reading))
    return count_fix("round the count up", edits, change, dispatch, runs, context)
