"""The one place where a rule's claim becomes a finding. It can only lower the level."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence

from shaderlint.facts import Run
from shaderlint.findings import Assumption, AssumptionKind, Claim, Finding, Level

LEVELS: tuple[Level, ...] = ("error", "warning", "note")
_HIGHEST: dict[AssumptionKind, Level] = {
    "stem": "warning",
    "only-declarer": "warning",
    "kept-state": "warning",
    "api-by-words": "warning",
    "wave-order": "warning",
    "bare-word": "note",
    "nearness": "note",
    "incomplete": "note",
}


def _rank(assumptions: Iterable[Assumption]) -> int:
    return max((LEVELS.index(_HIGHEST[each.kind]) for each in assumptions), default=0)


def admitted(claim: Claim, assumptions: Sequence[Assumption] = ()) -> Finding:
    """A claim that rests on a guess is an opt-in note, since a warning too stops a commit."""
    assumed = list(dict.fromkeys((*claim.assumptions, *assumptions)))
    if not assumed:
        return claim
    rank = _rank(assumed)
    said = "This assumes that " + ", and that ".join(each.text for each in assumed) + "."
    return claim._replace(
        assumptions=(),
        level=LEVELS[max(rank, LEVELS.index(claim.level))],
        opt_in=claim.opt_in or LEVELS[rank] == "note",
        help=f"{claim.help.removesuffix('.')}. {said}" if claim.help else said,
        fix=claim.fix and claim.fix._replace(safe=False),
    )


def gated(
    check: Callable[[Sequence[Run]], list[Claim]],
    runs: Sequence[Run],
    always: Sequence[Assumption] = (),
) -> Iterator[Finding]:
    """A claim rests on its runs' assumptions, unless the rule also makes it without those runs."""
    doubtful = [run for run in runs if run.assumptions]
    claims = check(runs)
    subsets = ([run for run in runs if _rank(run.assumptions) < r] for r in (1, 2))
    surer = [
        (kept, check(kept)) for kept in subsets if claims and doubtful and len(kept) < len(runs)
    ]
    for claim in claims:
        claim = claim._replace(assumptions=(*claim.assumptions, *always))
        found = [admitted(claim, [each for run in runs for each in run.assumptions])]
        for kept, others in reversed(surer):
            assumed = [each for run in kept for each in run.assumptions]
            for other in others:
                if (other.rule, other.place) == (claim.rule, claim.place):
                    found.insert(
                        0,
                        admitted(
                            claim if other.level == claim.level else other, [*always, *assumed]
                        ),
                    )
        yield min(found, key=lambda each: (each.opt_in, LEVELS.index(each.level)))
