"""A kernel and a dispatch put together: the size, counts and arguments that hold for the pair."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from shaderlint.evaluator.maths import round_up
from shaderlint.facts import Condition, Dispatch, Kernel, Run, Triple
from shaderlint.kernels.interface import as_wanted, deciding_values, fixed_loads
from shaderlint.kernels.kernels import kernel_at, with_defaults
from shaderlint.link.following import launch_at
from shaderlint.link.launches import Batch, LaunchId, Pairing
from shaderlint.link.powers import powers_of_two
from shaderlint.link.reflection import reflected_sizes
from shaderlint.link.routes import read_batch
from shaderlint.queries import Database, query
from shaderlint.symbolic.packing import Unpacker
from shaderlint.symbolic.rewrite import Rewriter, assuming
from shaderlint.symbolic.terms import Term, cast, named


class Launched(NamedTuple):
    dispatch: Dispatch
    runs: tuple[Run, ...]


def launched_at(db: Database, wanted: LaunchId) -> Launched:
    """One of the dispatches that `launches_in` lists."""
    pairings = launch_at(db, wanted).pairings
    runs = (run_at(db, wanted, position) for position in range(len(pairings)))
    return Launched(dispatch_at(db, wanted), tuple(filter(None, runs)))


@query
def _unpacker(db: Database, batch: Batch) -> Unpacker:
    return Unpacker(read_batch(db, batch).terms, hash(batch))


def _triple(terms: Sequence[Term], *rewriters: Rewriter) -> Triple:
    x, y, z = terms
    for rewrite in rewriters:
        x, y, z = rewrite(x), rewrite(y), rewrite(z)
    return x, y, z


@query
def dispatch_at(db: Database, wanted: LaunchId) -> Dispatch:
    launch, unpacker = launch_at(db, wanted), _unpacker(db, wanted.batch)
    checked = (
        Condition(unpacker.term(term), unpacker.origin(origin), cause)
        for term, origin, cause in launch.conditions
    )
    return Dispatch(
        api=launch.api,
        call=launch.call,
        place=launch.place,
        counts=_triple(unpacker.terms(launch.counts)),
        via=launch.via,
        size=_triple(unpacker.terms(launch.size)) if launch.size else None,
        shared_bytes=None if launch.shared_bytes is None else unpacker.term(launch.shared_bytes),
        conditions=(*checked, *powers_of_two(db, unpacker.terms(launch.counts))),
        has_unread_check=launch.has_unread_check,
        indirect=launch.indirect,
        is_counted_by_kernel=launch.is_counted_by_kernel,
        stage=launch.stage,
        commas=tuple(map(unpacker.origin, launch.commas)),
        unlinked=launch.unlinked,
        missing=launch.missing,
        assumptions=launch.assumptions,
    )


@query
def run_at(db: Database, wanted: LaunchId, position: int) -> Run | None:
    """For one of a launch's pairings. None where the kernel, or its size, is not to be had."""
    launch, unpacker = launch_at(db, wanted), _unpacker(db, wanted.batch)
    pairing, dispatch = launch.pairings[position], dispatch_at(db, wanted)
    kernel = kernel_at(db, pairing.key)
    declared = dispatch.size or (kernel.declared_size if kernel else None)
    if kernel is None or declared is None:
        return None
    chosen = assuming(unpacker.terms(pairing.conditions))
    lengths = {name: unpacker.terms(extents) for name, extents in pairing.lengths}
    arguments = {
        name: cast(chosen(value), name.kind)
        for name, value in _arguments(kernel, pairing, unpacker, lengths).items()
    }
    size = _triple(declared, Rewriter(arguments), chosen)
    answers = {}
    for asked, keys in pairing.queried:
        term, others = unpacker.term(asked), (kernel_at(db, key) for key in keys)
        sizes = {other.size for other in others if other and other.size}
        answer = next(iter(sizes)) if len(sizes) == 1 and kernel.size not in sizes else size
        answers[term] = named(term.data.label, answer[term.data.detail])
    answered = Rewriter(answers)
    counts = _triple(dispatch.counts, chosen, answered)
    arguments = {name: answered(value) for name, value in arguments.items()}
    lengths = {name: tuple(map(answered, extents)) for name, extents in lengths.items()}
    if kernel.size:
        counts = _triple(counts, Rewriter(dict(reflected_sizes(db, counts, size))))
    if launch.counts_threads:
        counts = _triple([round_up(n, g, n.origin) for n, g in zip(counts, size, strict=True)])
    return Run(
        kernel,
        dispatch,
        size,
        counts,
        pairing.evidence,
        pairing.guess,
        arguments,
        lengths,
        pairing.assumptions,
        dict(pairing.identities),
    )


def _arguments(
    kernel: Kernel, pairing: Pairing, unpacker: Unpacker, lengths: dict[str, tuple[Term, ...]]
) -> dict[Term, Term]:
    given, found = dict(pairing.arguments), {}
    for wanted in (*deciding_values(kernel), *fixed_loads(kernel)):
        if wanted.role == "length":
            name, axis = wanted.data.detail
            if extents := lengths.get(name, ())[axis:]:
                found[wanted] = extents[0]
        elif (number := given.get(as_wanted(wanted))) is not None:
            found[wanted] = unpacker.term(number)
        elif wanted.role == "specialization" and pairing.keeps_defaults:
            found[wanted] = with_defaults(wanted)
    return found
