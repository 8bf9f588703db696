"""What a run produces, as plain data: findings, and the kernels and dispatches that it saw."""

from __future__ import annotations

from typing import Literal, NamedTuple

from shaderlint.source.place import Place
from shaderlint.source.settings import Defines

Level = Literal["error", "warning", "note"]
AssumptionKind = Literal[
    "stem",
    "only-declarer",
    "kept-state",
    "api-by-words",
    "wave-order",
    "bare-word",
    "nearness",
    "incomplete",
]
Size = tuple[int | None, int | None, int | None]


class Label(NamedTuple):
    place: Place
    message: str


class Assumption(NamedTuple):
    """Something that a link or a value rests on, and that no code in sight proves."""

    kind: AssumptionKind
    text: str


class Edit(NamedTuple):
    place: Place
    text: str


class Fix(NamedTuple):
    title: str
    edits: tuple[Edit, ...]
    safe: bool


class Finding(NamedTuple):
    rule: str
    level: Level
    place: Place
    message: str
    witness: str = ""
    """Concrete numbers that show the fault. Every error has one."""
    help: str = ""
    related: tuple[Label, ...] = ()
    fix: Fix | None = None
    opt_in: bool = False
    """Shown only where the user selected the rule."""
    cause: tuple[Place, ...] = ()
    """Findings of one rule with the same cause are one, which names the others' places."""
    table: tuple[str, ...] = ()
    """Lines to show in a fixed-width font."""
    other_cause: tuple[Place, ...] = ()
    """Likewise, where either of two places may be the wrong one."""
    assumptions: tuple[Assumption, ...] = ()
    """What it rests on."""


Claim = Finding
"""What a rule says: a finding at the level that it asks for, before the gate."""


class Problem(NamedTuple):
    """A file that could not be checked in full."""

    path: str
    message: str
    fatal: bool = False
    """An internal error or an unreadable path: the run exits with status 2."""


class KernelRow(NamedTuple):
    """One entry point at one size."""

    root: str
    entry: str
    language: str
    stage: str
    place: Place
    """Where the size is written; for CUDA, the kernel's name."""
    name_place: Place
    size: Size
    variant: Defines | None = None
    shared_bytes: int | None = None
    size_is_literal: bool = True
    targets: tuple[str, ...] = ()
    unresolved: str = ""
    undecided: str = ""
    """Why its threads were not run to the end, so that a race may have been missed."""


class LinkRow(NamedTuple):
    """A kernel that a dispatch launches, and how that is known."""

    root: str
    entry: str
    place: Place
    size: Size
    evidence: str
    cover: Size = (None, None, None)
    """The elements that one group covers on each axis."""
    shared_bytes: int | None = None
    guess: bool = False
    """One of several candidates, all of which a finding must hold for."""
    assumptions: tuple[Assumption, ...] = ()
    bound: tuple[tuple[str, tuple[str, ...]], ...] = ()
    """Each resource that the host was seen to bind, with its extent."""


class Reach(NamedTuple):
    """On each side of an image that falls short: how far the groups get, and where it ends."""

    x: tuple[float, float] | None
    y: tuple[float, float] | None


class Coverage(NamedTuple):
    """Whether a dispatch covers its data."""

    verdict: Literal["proved", "faulty", "undecided"] = "undecided"
    reason: str = ""
    advice: str = ""
    """What would mend the fault, or settle the doubt."""
    lost_at: Place | None = None
    reach: Reach | None = None


class DispatchRow(NamedTuple):
    place: Place
    """The API call."""
    api: str
    groups: tuple[str | None, str | None, str | None]
    counts: Size
    via: tuple[Place, ...] = ()
    """The calls through which a wrapper was reached, innermost first."""
    kernels: tuple[LinkRow, ...] = ()
    indirect: bool = False
    unlinked: str = ""
    """Why no kernel is known."""
    coverage: Coverage = Coverage()
    has_lost_size: bool = False
    """Its coverage is decided, though the size that it launches with is not known."""


class Analysis(NamedTuple):
    """Everything found in a project, before selection and suppression."""

    findings: tuple[Finding, ...] = ()
    kernels: tuple[KernelRow, ...] = ()
    dispatches: tuple[DispatchRow, ...] = ()
    problems: tuple[Problem, ...] = ()
