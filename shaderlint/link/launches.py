"""What the host says of its dispatches, as plain data that rests on no kernel's body.

A number in place of a term or an origin is its number in `Outcomes.terms`.
"""

from __future__ import annotations

from typing import NamedTuple

from shaderlint.facts import Cause, MissingKernel
from shaderlint.findings import Assumption
from shaderlint.flow.references import CallId, FunctionId
from shaderlint.kernels.interface import Wanted
from shaderlint.kernels.kernels import KernelKey
from shaderlint.languages.entries import Stage
from shaderlint.link.interfaces.facts import Interface
from shaderlint.source.place import Place
from shaderlint.symbolic.packing import Packed

Numbers = tuple[int, ...]


class Route(NamedTuple):
    """A dispatch call, and one chain of calls that leads to it."""

    site: CallId
    steps: tuple[tuple[FunctionId, CallId], ...] = ()
    """Each a function and one call of it, innermost first."""
    chooser: int = 0
    """How many steps up the call is that chose the numbers."""

    @property
    def last(self) -> CallId:
        return self.steps[-1][1] if self.steps else self.site

    @property
    def is_chain(self) -> bool:
        """Otherwise a step is to the caller of a function that stored what a later one uses."""
        calls = (self.site, *(call for _, call in self.steps))
        return all(f == call.function for (f, _), call in zip(self.steps, calls, strict=False))


class Batch(NamedTuple):
    """Routes that end in one file, and so share most of what they read."""

    routes: tuple[Route, ...]
    may_open: bool
    is_crowded: bool
    """So many end in one function that its callers' numbers are taken together, as alternatives.

    Otherwise the routes would multiply at each step.
    """


class Pairing(NamedTuple):
    """One kernel that a dispatch may launch, and what the host gives it."""

    key: KernelKey
    root: str
    evidence: str
    guess: bool
    assumptions: tuple[Assumption, ...]
    conditions: Numbers
    arguments: tuple[tuple[Wanted, int], ...]
    keeps_defaults: bool
    lengths: tuple[tuple[str, Numbers], ...]
    queried: tuple[tuple[int, tuple[KernelKey, ...]], ...]
    """For each size that the host asks its API for, the kernels that it may have asked about."""
    identities: tuple[tuple[str, int], ...]


class Launch(NamedTuple):
    """The fields of a `Dispatch`, and its kernels."""

    api: str
    call: Place
    place: Place
    counts: Numbers
    via: tuple[Place, ...]
    size: Numbers | None
    shared_bytes: int | None
    conditions: tuple[tuple[int, int, Cause], ...]
    has_unread_check: bool
    indirect: bool
    is_counted_by_kernel: bool
    stage: Stage
    commas: Numbers
    unlinked: str
    missing: tuple[MissingKernel, ...]
    counts_threads: bool
    """The counts are of threads, which the API divides by the kernel's size."""
    pairings: tuple[Pairing, ...]
    interface: Interface
    assumptions: tuple[Assumption, ...]


class Outcome(NamedTuple):
    """With neither a launch nor a function, the route dispatches nothing."""

    launch: Launch | None = None
    function: FunctionId | None = None
    """Its callers decide the launch; or, if there is one already, may know its kernel."""
    chooses: bool = False
    """They choose the numbers too."""


class Outcomes(NamedTuple):
    """One for each route of a batch."""

    outcomes: tuple[Outcome, ...]
    terms: Packed


class LaunchId(NamedTuple):
    batch: Batch
    number: int
