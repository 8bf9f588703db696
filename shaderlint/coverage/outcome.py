"""What the comparison finds on one axis."""

from __future__ import annotations

from typing import Literal, NamedTuple

from shaderlint.coverage.axes import Meant
from shaderlint.coverage.cover import Coordinate
from shaderlint.coverage.trials import Trial
from shaderlint.symbolic.division import Reading
from shaderlint.symbolic.terms import ZERO, Origin, Term

Kind = Literal[
    "threads",  # long by the factor that is the group's size
    "skips",  # short by a factor
    "holes",  # the groups leave gaps between them
    "stride",  # a stride loop steps over elements that no thread takes
    "surplus",  # long by a factor
    "other-extent",  # the divisor is right, and what it divides is not
    "tail",  # short by less than a group
    "overrun",  # spare threads write past the end
    "doubt",  # undecided: rounds down a value that was lost, for a kernel with a guard
    "undecided",
    "covered",
]
"""In order: of a dispatch's faults, the first kind explains the others."""


class Outcome(NamedTuple):
    kind: Kind
    trial: Trial
    axis: int
    reason: str = ""
    """Why it is undecided, or that the count is capped."""
    extent: Term = ZERO
    """What is meant."""
    case: int | None = None
    """The trial's case that shows the fault."""
    covers: float = 0
    """The elements that each group writes."""
    assumed: float = 0
    """The elements that the count, or a loop's step, allows for each group."""
    origin: Origin | None = None
    """The kernel's code that shows `covers`; for an undecided one, where the value was lost."""
    reading: Reading | None = None
    meant: Meant | None = None
    writes: tuple[Coordinate, ...] = ()
    """Those that overrun."""
    advice: str = ""
    """What would settle it."""
    rests_on_branch: bool = False
    """It would be a fault, if its way through the host's branches were known to be taken."""

    @property
    def is_fault(self) -> bool:
        return self.kind not in ("doubt", "undecided", "covered")

    @property
    def groups(self) -> int:
        return self.trial.groups[self.case or 0]

    @property
    def end(self) -> float:
        return self.trial.value(self.extent, self.case or 0) or 0
