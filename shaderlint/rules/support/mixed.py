"""Finds global indices that step by one axis's size and fill the step with another axis's id."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from shaderlint.facts import Behaviour, Usage, remembered
from shaderlint.rules.support.effects import parts_with
from shaderlint.rules.support.scenes import LOCAL_IDS, Scene, scenes
from shaderlint.symbolic.polynomial import Polynomial, polynomial
from shaderlint.symbolic.rewrite import uncast
from shaderlint.symbolic.terms import ANY_GROUP, ANY_LOCAL, GROUP, LOCAL, SIZE, Term

_ANY_SIZE = sum(SIZE)


class MixedIndex(NamedTuple):
    term: Term
    group_axis: int
    size_axis: int
    local_axis: int
    scene: Scene


@remembered
def mixed_indices(usage: Usage) -> Sequence[MixedIndex]:
    behaviour = usage.kernel.behaviour
    found = []
    for term, axes in _candidates(behaviour):
        scene = next((scene for scene in scenes(usage) if _differ(scene, *axes)), None)
        if scene and not _is_filled(behaviour, term, *axes):
            found.append(MixedIndex(term, *axes, scene))
    return found


def _candidates(behaviour: Behaviour) -> Iterator[tuple[Term, tuple[int, int, int]]]:
    guards = {id(held): held for access in behaviour.accesses for held in access.conditions}
    terms = [index for access in behaviour.accesses for index in access.indices]
    indices = filter(_may_mix, [*terms, *(held.term for held in guards.values())])
    for part in parts_with(ANY_GROUP, indices):
        ids = part.ids
        local = ids & ANY_LOCAL
        # Only sums of one local id, where the size of its own axis plays no part.
        if part.op != "+" or local not in LOCAL or not ids & _ANY_SIZE or ids & local * SIZE[0]:
            continue
        if any(arg.ids & local and arg.ids & ANY_GROUP for arg in part.args):
            continue
        expanded, local_axis = polynomial(part), LOCAL.index(local)
        if expanded.coefficient(LOCAL_IDS[local_axis]).value != 1:
            continue
        for monomial, factor in expanded.parts.items():
            bits = sorted(atom.data if atom.op == "id" else 0 for atom in monomial)
            if factor == 1 and len(bits) == 2 and bits[0] in GROUP and bits[1] in SIZE:
                yield part, (GROUP.index(bits[0]), SIZE.index(bits[1]), local_axis)


def _may_mix(index: Term) -> bool:
    """A mixed index names two axes among its local ids and sizes."""
    axes = (index.ids | index.ids // SIZE[0]) & ANY_LOCAL
    return bool(index.ids & _ANY_SIZE and axes & (axes - 1))


def _differ(scene: Scene, group_axis: int, size_axis: int, local_axis: int) -> bool:
    if scene.counts[group_axis] == 1:
        return False
    sizes = scene.size_terms
    return sizes is None or polynomial(sizes[size_axis]) != polynomial(sizes[local_axis])


def _is_filled(
    behaviour: Behaviour, term: Term, group_axis: int, size_axis: int, local_axis: int
) -> bool:
    """Whether the kernel covers the rest of the step some other way, as a tile transpose does."""
    if _is_transposed(behaviour, size_axis, local_axis):
        return True
    local = LOCAL_IDS[local_axis]
    for access in behaviour.accesses:
        for part in parts_with(GROUP[group_axis], access.indices):
            if part.op == "+" and any(uncast(arg) == term for arg in part.args):
                added = polynomial(part) - polynomial(term)
                if _walks_the_step(added, size_axis, local_axis) and not added.coefficient(local):
                    return True
    return False


def _walks_the_step(added: Polynomial, size_axis: int, local_axis: int) -> bool:
    """A loop variable, a multiple of the id's own size, or the id that the step is the size of."""
    return (
        bool(added.ids & SIZE[local_axis])
        or added.coefficient(LOCAL_IDS[size_axis]).value == 1
        or any(len(monomial) == 1 and monomial[0].role == "iteration" for monomial in added.parts)
    )


def _is_transposed(behaviour: Behaviour, size_axis: int, local_axis: int) -> bool:
    """Whether a shared tile is indexed by the two ids in two different ways."""
    both = LOCAL[size_axis] | LOCAL[local_axis]
    layouts: dict[str, set[tuple[Polynomial, ...]]] = {}
    for access in behaviour.accesses:
        if access.resource.kind == "shared" and any(index.ids & both for index in access.indices):
            layout = tuple(
                polynomial(index).coefficient(LOCAL_IDS[local_axis]) for index in access.indices
            )
            layouts.setdefault(access.resource.name, set()).add(layout)
    return any(len(ways) > 1 for ways in layouts.values())
