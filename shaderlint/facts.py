"""What the evaluator learns about kernels and dispatches. Rules read these and nothing else."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Mapping
from dataclasses import dataclass, field
from functools import cached_property, wraps
from typing import TYPE_CHECKING, Literal, NamedTuple, ParamSpec, TypeVar

from shaderlint.findings import Assumption, Size
from shaderlint.languages.barriers import Sync
from shaderlint.languages.entries import Stage
from shaderlint.source.place import Place
from shaderlint.source.settings import Defines
from shaderlint.symbolic.rewrite import Rewriter
from shaderlint.symbolic.terms import COUNT, SIZE, UNTRACED, Origin, Term, thread_id

if TYPE_CHECKING:
    from shaderlint.kernels.machine.trace import Setup, Trace

P = ParamSpec("P")
R = TypeVar("R")
Triple = tuple[Term, Term, Term]
Cause = Literal["branch", "loop", "return", "skip", "assert"]
Mode = Literal["read", "write", "update", "atomic"]


def remembered(function: Callable[P, R]) -> Callable[P, R]:
    """Keeps a result on the first argument, so that the two are freed together."""

    @wraps(function)
    def ask(*arguments: P.args, **named: P.kwargs) -> R:
        results = vars(arguments[0]).setdefault("_results", {})
        key = function, arguments[1:]
        if key not in results:
            results[key] = function(*arguments, **named)
        result: R = results[key]
        return result

    return ask


def constants(terms: Triple) -> Size:
    return terms[0].integer, terms[1].integer, terms[2].integer


class Resource(NamedTuple):
    name: str
    """A global's name (for a GLSL block with an instance name, `instance.member`), or a CUDA
    parameter's path."""
    kind: Literal["buffer", "image", "pointer", "shared"]
    dimensions: tuple[Term, ...] = ()
    """The declared lengths, outermost first; empty where the array is unsized."""
    element_bytes: int | None = None
    binding: int | None = None
    byte_addressed: bool = False
    is_typed: bool = False
    """An `RWBuffer`, which like an image drops a write past its end."""


class Condition(NamedTuple):
    """One conjunct of what holds where something happens."""

    term: Term
    origin: Origin
    cause: Cause
    """`return`: the other threads left the function. `skip`: they hit a `break` or `continue`."""


class Stride(NamedTuple):
    """A loop variable that grows by the same step each time round: `start + iteration * step`."""

    start: Term
    step: Term
    iteration: Term
    origin: Origin


class Access(NamedTuple):
    resource: Resource
    indices: tuple[Term, ...]
    """One for each coordinate or dimension, in elements, with any pointer offset added in."""
    mode: Mode
    """`update` reads and then writes, as `+=` does."""
    conditions: tuple[Condition, ...]
    origin: Origin
    span: int = 1
    """The elements touched at once: 4 for a `float4` view of floats."""
    member: str = ""
    """What follows the index, as in `.position.x`; empty for the whole element."""
    stored: int = UNTRACED
    """The ids that the value written depends on; UNTRACED where that was not worked out."""


class Barrier(NamedTuple):
    """One at which a whole group waits.

    One in a loop is listed a second time where only some threads go round to it again.
    """

    conditions: tuple[Condition, ...]
    origin: Origin
    sync: Sync


class SharedVariable(NamedTuple):
    name: str
    place: Place
    bytes: Term | None
    """By the language's layout; None where the type is unknown or the launch sizes it."""
    is_dynamic: bool = False
    """The launch gives its size."""


class IdRead(NamedTuple):
    """A place where code names a built-in id."""

    ids: int
    origin: Origin
    flat: bool = False
    """It asked for the flat index or the whole vector, not for an axis."""


@dataclass(frozen=True, eq=False)
class Behaviour:
    """What a kernel does, with its helpers inlined. Sizes and counts are still symbols."""

    accesses: tuple[Access, ...] = ()
    strides: tuple[Stride, ...] = ()
    barriers: tuple[Barrier, ...] = ()
    shared: tuple[SharedVariable, ...] = ()
    id_reads: tuple[IdRead, ...] = ()
    uses_waves: bool = False
    """It calls wave intrinsics, which tell threads apart with no id."""
    complete: bool = False
    """No statement or call that could hide an effect was skipped."""
    samples: bool = False
    """It reads textures through a sampler, which is not among its accesses."""
    tests: tuple[Condition, ...] = ()
    """What its first statements lie under, where no access was seen to use a thread's place."""
    tells_lanes: bool = False
    """Some of its wave intrinsics may show how wide a wave is."""
    writes_scalars: bool = False
    """It writes a part of a buffer that has no index, and so is not among its accesses."""
    places: tuple[Term, ...] = ()
    """The values that it makes from a group's id, where no access was seen to use one."""


@dataclass(frozen=True, eq=False)
class Kernel:
    root: str
    entry: str
    language: str
    """`hlsl`, `glsl`, `slang`, `wgsl`, `cuda` or `hip`; a Numba kernel is `cuda`."""
    stage: Stage
    name_place: Place
    size: Triple | None
    """None where the launch gives the size."""
    size_place: Place
    behaviour: Behaviour
    variant: Defines | None = None
    host_defines: Defines = ()
    platform: str = ""
    pins_wave_size: bool = False
    wave_size: int | None = None
    """The width that it pins, where that is one number."""
    lacks_size: bool = False
    conflicting_size: tuple[Place, Triple] | None = None
    """A second declaration that disagrees with the first."""
    launch_bound: Term | None = None
    function_place: Place | None = None
    """Shared by the kernels that one function gives under different defines or names."""
    size_is_literal: bool = True
    declared_size: Triple | None = None
    """The size before any constant that the host may override took its default."""


@dataclass(frozen=True, eq=False)
class Dispatch:
    """One API call, reached in one way."""

    api: str
    """`d3d11`, `d3d12`, `vulkan`, `opengl`, `unity`, `unreal`, `godot`, `webgpu`, `sdl`, `cuda`,
    `hip` or `custom`."""
    call: Place
    place: Place
    """Where a finding belongs: the call that chose the numbers, which may be a wrapper's."""
    counts: Triple
    """As passed: a float is cut to a whole number by the call."""
    via: tuple[Place, ...] = ()
    size: Triple | None = None
    shared_bytes: Term | None = None
    conditions: tuple[Condition, ...] = ()
    """What is known to hold there about the values in the counts and the size."""
    has_unread_check: bool = False
    """Something that could not be evaluated may hold those values to multiples."""
    indirect: bool = False
    """A buffer holds its counts, and they are not known."""
    is_counted_by_kernel: bool = False
    """A buffer holds its counts, and they are what a kernel was seen to write there."""
    stage: Stage = "compute"
    commas: tuple[Origin, ...] = ()
    """Comma expressions that stand where a `dim3` was meant."""
    unlinked: str = ""
    missing: tuple[MissingKernel, ...] = ()
    """The entry points that its host names and the shader lacks."""
    assumptions: tuple[Assumption, ...] = ()


@dataclass(frozen=True, eq=False)
class Run:
    """A kernel as one dispatch launches it, under the branches that choose that kernel."""

    kernel: Kernel
    dispatch: Dispatch
    size: Triple
    counts: Triple
    evidence: str
    guess: bool = False
    """The kernel is one of several that a name could mean: a finding must hold for them all."""
    arguments: Mapping[Term, Term] = field(default_factory=dict)
    """The host's values for the kernel's `uniform`, `length` and `specialization` unknowns."""
    lengths: Mapping[str, tuple[Term, ...]] = field(default_factory=dict)
    """The extents of the buffers and images that the host bound, by resource name."""
    assumptions: tuple[Assumption, ...] = ()
    identities: Mapping[str, Hashable] = field(default_factory=dict)
    """Equal for two resources that the host surely binds to one object."""

    @cached_property
    def bind(self) -> Rewriter:
        """Puts the run's size, counts and arguments into one of the kernel's terms."""
        values = dict(self.arguments)
        for axis in range(3):
            values[thread_id(SIZE[axis])] = self.size[axis]
            values[thread_id(COUNT[axis])] = self.counts[axis]
        return Rewriter(values)


@dataclass(frozen=True, eq=False)
class Usage:
    """A kernel and everything known to launch it."""

    kernel: Kernel
    runs: tuple[Run, ...]
    all_runs_known: bool
    """No indirect or unlinked dispatch may reach the kernel."""
    seen_ids: int
    """Those that are plainly in use."""
    hidden_ids: Callable[[], int]
    """Any others that the kernel may depend on; with UNTRACED, all. This reads the whole kernel."""
    trace: Callable[[Setup], Trace]
    """Runs some of its groups."""
    has_fallback_size: Callable[[], bool] = bool
    """Whether a host names the macro that gives the size, and was not seen to define it here."""

    def may_read(self, ids: int) -> bool:
        """Whether the kernel may depend on one of some ids."""
        return bool(self.seen_ids & ids or self.hidden_ids() & (ids | UNTRACED))


class MissingKernel(NamedTuple):
    """A name that should be one of a shader's entry points, and is not."""

    name: str
    place: Place
    shader: str
    known_names: tuple[str, ...]
    assumptions: tuple[Assumption, ...] = ()
