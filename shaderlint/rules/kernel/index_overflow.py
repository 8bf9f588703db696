"""An index is multiplied out in 32 bits, and can pass them at sizes that the code means to support.

`blockIdx.x * rowLength` wraps before it is stored in a 64-bit variable, so the wide type does not
help: past 2³¹ or 2³² elements, threads go back to the buffer's start, or before it. Tests with
small inputs pass.

The rule needs a sign that such sizes are meant: the product is widened afterwards, it is narrowed
from 64 bits, it is compared with a 64-bit length, or the known extents reach that far. A length
that the host holds in 32 bits, or keeps under a limit, is no such sign.

## Bad

```cuda gain.cu
__global__ void scale(float* rows, int length) {
    const int64_t start = blockIdx.x * length;
    for (int i = threadIdx.x; i < length; i += blockDim.x)
        rows[start + i] *= 2.0f;
}

void run(float* rows, int count, int length) { scale<<<count, 256>>>(rows, length); }
```

## Good

```cuda gain.cu
__global__ void scale(float* rows, int length) {
    const int64_t start = static_cast<int64_t>(blockIdx.x) * length;
    for (int i = threadIdx.x; i < length; i += blockDim.x)
        rows[start + i] *= 2.0f;
}

void run(float* rows, int count, int length) { scale<<<count, 256>>>(rows, length); }
```

## When to ignore it

Where something that the source does not show keeps the data under 2³¹ elements.
"""

from __future__ import annotations

from collections.abc import Iterator
from math import inf

from shaderlint.facts import Access, Usage
from shaderlint.findings import Claim, Label
from shaderlint.rules.context import Context
from shaderlint.rules.support.effects import parts_with, upper_bound
from shaderlint.rules.support.origins import call_labels
from shaderlint.rules.support.scenes import GROUP_IDS, LOCAL_IDS, Scene, scenes
from shaderlint.symbolic.bounds import Bounds
from shaderlint.symbolic.rewrite import subterms, uncast, unknowns
from shaderlint.symbolic.sampling import Sampler
from shaderlint.symbolic.terms import ANY_GROUP, UNTRACED, Term

_ENDS = {"int": 2**31, "uint": 2**32}
_ARITHMETIC = ("+", "-", "*", "<<", "cast", "named")


def check_kernel(usage: Usage, context: Context) -> Iterator[Claim]:
    """One finding for a kernel: its other indices are mended along with the first."""
    accesses = {
        each.indices: each
        for each in reversed(usage.kernel.behaviour.accesses)
        if each.resource.kind == "pointer" and len(each.indices) == 1
        if each.indices[0].ids & ANY_GROUP and not each.indices[0].ids & UNTRACED
    }
    for scene in scenes(usage) if accesses else ():
        for access in reversed(accesses.values()) if scene.run else ():
            if finding := _past_known_extents(scene, access) or _meant_to_be_wide(scene, access):
                yield finding
                return


def _narrow_parts(index: Term) -> Iterator[Term]:
    """The 32-bit values that are added or multiplied into an index, outermost first."""
    if index.ids & ANY_GROUP and index.op in _ARITHMETIC:
        if index.kind in _ENDS:
            yield index
        for each in index.args:
            yield from _narrow_parts(each)


def _past_known_extents(scene: Scene, access: Access) -> Claim | None:
    extents = scene.size + scene.counts
    if None in extents:
        return None
    last = {
        each: (extent or 1) - 1 for each, extent in zip(LOCAL_IDS + GROUP_IDS, extents, strict=True)
    }
    rounds = {each: 0 for each in unknowns(*access.indices) if each.role == "iteration"}
    sample = Sampler({**scene.known, **last, **rounds})
    for part in reversed(list(_narrow_parts(access.indices[0]))):
        operands = [sample(each) for each in part.args]
        if part.op in ("+", "*", "cast") and all(isinstance(each, int) for each in operands):
            exact = operands[0] * operands[-1] if part.op == "*" else sum(operands)  # type: ignore
            if exact >= _ENDS[part.kind] and max(operands) < 2**32 - 2**20:  # type: ignore
                guards = [sample(each.term) for each in access.conditions]
                if None not in guards and all(guards):
                    return _finding(
                        scene, access, part, f"In the launch's last thread it is {exact:,}."
                    )
    return None


def _meant_to_be_wide(scene: Scene, access: Access) -> Claim | None:
    assert scene.run is not None
    ranges = Bounds({}, [each.term for each in scene.run.dispatch.conditions])
    for part in parts_with(ANY_GROUP, access.indices):
        if part.op != "cast" or {part.kind, part.args[0].kind} not in (
            {"long", "int"},
            {"long", "uint"},
        ):
            continue
        inner = part.args[0]
        if inner.op not in ("+", "*") or not any(
            _grows(scene, ranges, each) for each in _products(inner)
        ):
            continue
        if part.kind == "long":
            return _finding(
                scene, access, inner, "It wraps first, and is widened to 64 bits only then."
            )
        return _finding(scene, access, part, "It is worked out in 64 bits, and then cut to 32.")
    for position, length in filter(None, (upper_bound(c.term) for c in access.conditions)):
        is_widened = position.op == "cast" and position.kind == "long"
        narrow = position.args[0] if is_widened else position
        if length.kind != "long" or narrow.kind not in _ENDS:
            continue
        bound = scene.bind(length)
        if narrow not in subterms(*access.indices) or not _is_free(bound, ranges):
            continue
        held = (each for each in subterms(bound) if each.op in ("unknown", "cast"))
        is_wide = all(each.kind == "long" for each in held)
        is_stepped = is_wide and any(each.role == "iteration" for each in unknowns(narrow))
        if is_stepped or any(_grows(scene, ranges, each, is_wide) for each in _products(narrow)):
            witness = "It is compared with a 64-bit length, but wraps before it gets there."
            return _finding(scene, access, narrow, witness)
    return None


def _products(term: Term) -> Iterator[Term]:
    if term.op in ("+", "-", "*", "named") or (
        term.op == "cast" and (term.args[0].kind in _ENDS) == (term.kind in _ENDS)
    ):
        if term.op == "*":
            yield term
        for each in term.args:
            yield from _products(each)


def _grows(scene: Scene, ranges: Bounds, product: Term, by_any: bool = False) -> bool:
    """Whether it is a group's id times a length, both of which are only known at run time. With
    `by_any`, a constant will do for the length."""
    assert scene.run is not None
    for moving, factor in (product.args, product.args[::-1]):
        if (
            moving.ids & ANY_GROUP
            and not factor.ids & ANY_GROUP
            and (by_any or _is_free(scene.bind(factor), ranges))
        ):
            counts = [
                count
                for each, count in zip(GROUP_IDS, scene.run.counts, strict=True)
                if each.ids & moving.ids
            ]
            if uncast(moving).op in ("id", "+") and any(_is_free(each, ranges) for each in counts):
                return True
    return False


def _is_free(term: Term, ranges: Bounds) -> bool:
    leaves = unknowns(term)
    return (
        bool(leaves)
        and all(each.role in ("input", "length") for each in leaves)
        and ranges(term).high == inf
    )


def _finding(scene: Scene, access: Access, index: Term, witness: str) -> Claim:
    origin = index.origin or access.origin
    assert scene.run is not None
    return Claim(
        "index-overflow",
        "warning",
        origin.place,
        f"this index into `{access.resource.name}` has 32 bits, which large inputs overflow",
        witness=witness,
        help="Widen one factor to 64 bits before multiplying, and keep the result in 64 bits.",
        related=(
            *(
                [Label(access.origin.place, "it is used here")]
                if access.origin.code is not origin.code
                else ()
            ),
            *call_labels(origin),
            Label(scene.run.dispatch.place, "the launch sets no limit that keeps it smaller"),
        ),
    )
