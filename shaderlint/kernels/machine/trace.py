"""What the machine is asked to run, and what it saw."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from shaderlint.facts import Condition, Mode, Triple
from shaderlint.findings import Edit
from shaderlint.languages.barriers import Memory
from shaderlint.source.place import Place
from shaderlint.symbolic.terms import Origin, Term

Point = tuple[int, int, int]


class Setup(NamedTuple):
    size: Point
    counts: Triple
    wave: int = 32
    groups: tuple[Point, ...] = ((0, 0, 0),)
    """The first is always run; the others, where it may share an element with them."""
    arguments: tuple[tuple[Term, Term], ...] = ()
    chosen: tuple[tuple[Term, int], ...] = ()
    """Values for some of the unknowns that are free."""
    shared_bytes: int | None = None
    lengths: tuple[tuple[str, Term], ...] = ()
    """Of the buffers, in elements."""
    aliases: tuple[tuple[str, str], ...] = ()
    """A resource, and another that is the same memory."""
    has_other_waves: bool = False
    """Its results may be compared with those at another width."""


class Touch(NamedTuple):
    """One thread's part in an access."""

    origin: Origin
    mode: Mode
    thread: Point
    group: Point
    resource: str
    element: str
    """`tile[3][1]`, or empty where an index is not a number."""
    line: int = 0


class Conflict(NamedTuple):
    memory: Memory
    earlier: Touch
    later: Touch
    is_proved: bool
    """It rests on no guess about data, a branch or a loop."""
    reach: Literal["wave", "group", "groups"]
    """The furthest apart that two such threads were found."""
    interval: int
    past_barrier: Origin | None = None
    """One that lies between the two, and does not order this memory."""
    barrier: Edit | None = None
    """Puts one between them, where every thread passes."""
    flattening: Origin | None = None
    """The sum of unequal parts by which one index is the same for both."""
    may_be_meant: bool = False
    """It has the form of a race that programs accept."""
    is_one_access: bool = False
    """Both make it in one statement, in the same round of any loop."""


class Stray(NamedTuple):
    """An access outside an array."""

    memory: Memory
    touch: Touch
    lengths: tuple[int, ...]
    is_used: bool
    is_before: bool = False
    doubtful: tuple[Touch, ...] = ()
    """The writes that lie outside too, for some data."""


class Split(NamedTuple):
    """A barrier that one thread waits at, and another does not come to."""

    barrier: Origin
    condition: Condition
    present: Point
    absent: Point
    group: Point
    goes_on: bool
    """The absent thread does more afterwards, and so has not simply exited."""


@dataclass(eq=False)
class Trace:
    conflicts: list[Conflict] = field(default_factory=list)
    scattered: list[tuple[Memory, Touch]] = field(default_factory=list)
    """Plain updates at an index that data decides, and that threads are bound to share."""
    strays: list[Stray] = field(default_factory=list)
    unwritten: list[Touch] = field(default_factory=list)
    """Reads of shared memory that nothing wrote, whose value is used."""
    written: dict[str, Origin] = field(default_factory=dict)
    """What it writes at all, and where it first does."""
    in_place: set[Term] = field(default_factory=set)
    """The unknowns that decide which elements of a buffer that it writes are read by others."""
    splits: list[Split] = field(default_factory=list)
    grid_barriers: dict[Origin, list[Condition]] = field(default_factory=dict)
    """Those of a whole grid that may be reached, with the tests on the group's id above each."""
    barriers: set[Place] = field(default_factory=set)
    edges: list[Condition] = field(default_factory=list)
    """Tests above a barrier that other inputs, or another group, may answer otherwise."""
    fill_guards: list[Condition] = field(default_factory=list)
    """The same, above a write to shared memory."""
    bounds: list[Term] = field(default_factory=list)
    """The unknown bounds on the global id that were taken to let every thread pass."""
    uses_waves: bool = False
    asks_width: bool = False
    shows_lockstep: bool = False
    wave_divisions: dict[int, Origin] = field(default_factory=dict)
    """For a wave's width, where the code first divides a thread's index by that constant."""
    half_ballot: Origin | None = None
    gathered: dict[Origin, Point | None] = field(default_factory=dict)
    """For each place where a wave combines data, a thread whose part reaches no result."""
    results: Mapping[tuple[str, float], tuple[float, Origin]] = field(default_factory=dict)
    """Fingerprints of what was stored, for runs at two widths to be compared."""
    hangs_on_width: bool = False
    """It uses waves in such a way that another width may give other faults or results."""
    gave_up: str = ""
    steps: int = 0
