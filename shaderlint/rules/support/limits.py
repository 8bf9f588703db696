"""Which of a target's limits a value breaks."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from shaderlint.facts import Dispatch, Kernel, Run, SharedVariable, Triple
from shaderlint.findings import Level
from shaderlint.rules.context import Context
from shaderlint.symbolic.division import readings
from shaderlint.symbolic.rewrite import uncast
from shaderlint.symbolic.terms import Term
from shaderlint.targets import Target
from shaderlint.targets.model import Figure


class Broken(NamedTuple):
    target: Target
    limit: int
    fails_on: str

    @property
    def level(self) -> Level:
        return "warning" if self.fails_on else "error"

    def witness(self, value: str) -> str:
        outcome = f"it fails on {self.fails_on}" if self.fails_on else "it is refused"
        return f"{value} > {self.limit}, so {outcome}"


def broken_limit(
    targets: Iterable[Target], figure: Figure, value: int, axis: int = 0
) -> Broken | None:
    """The gravest, and among equals the first."""
    found = [Broken(one, *over) for one in targets if (over := one.excess(figure, value, axis))]
    return min(found, key=lambda broken: bool(broken.fails_on), default=None)


def dispatch_targets(dispatch: Dispatch, runs: Sequence[Run], context: Context) -> list[Target]:
    kernels = {(run.kernel.language, run.kernel.platform): run.kernel for run in runs}
    some = kernels.values() if kernels else (None,)
    return [target for kernel in some for target in context.targets(kernel, dispatch)]


def counts_of(dispatch: Dispatch, runs: Sequence[Run]) -> list[Triple]:
    """The different counts that a dispatch has, once each kernel's queried size is put in."""
    if dispatch.indirect or dispatch.commas:
        return []
    return list(dict.fromkeys(run.counts for run in runs)) or [dispatch.counts]


def is_zero_for_certain(axes: Sequence[Term], axis: int) -> bool:
    """A variable that starts at zero may be set where the analysis did not look."""
    term = axes[axis]
    division = next((reading for reading in readings(term) if reading.divides), None)
    if division:
        return (division.extent.value or 0) > 1
    while term.op == "cast":
        term = term.args[0]
    if term.op == "const" or (term.value or 0) < 0:
        return True
    if _is_filled_in(term) and any(map(_is_filled_in, (each for each in axes if each.value == 1))):
        return True
    first_is_set = axes[0].value is None or axes[0].value > 0
    return uncast(term).op == "const" and axis > 0 and first_is_set


def _is_filled_in(count: Term) -> bool:
    """A literal that a statement puts into a record, as in `pass.groups[0] = 0`."""
    literal = uncast(count)
    texts = literal.origin.code.texts if literal.op == "const" and literal.origin else ()
    is_member = texts[1:2] in ((".",), ("->",)) and texts[0] not in ("this", "self")
    return is_member and texts[-2] == "="


def shared_variables(kernel: Kernel, run: Run | None) -> list[tuple[SharedVariable, int]]:
    """Those whose bytes are known."""
    sized = (
        (variable, (run.bind(variable.bytes) if run else variable.bytes).integer)
        for variable in kernel.behaviour.shared
        if variable.bytes is not None
    )
    return [(variable, size) for variable, size in sized if size and size > 0]
