"""What linking says about one dispatch."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Sequence
from typing import NamedTuple

from shaderlint.facts import MissingKernel, Resource
from shaderlint.findings import Assumption
from shaderlint.kernels.interface import Wanted
from shaderlint.kernels.kernels import KernelKey
from shaderlint.link.resources.handles import Target
from shaderlint.symbolic.terms import Term


class Bound(NamedTuple):
    """What the host bound to one of a kernel's resources."""

    extents: tuple[Term, ...] = ()
    identity: Hashable | None = None
    """Equal for two that are surely one object."""
    is_tentative: bool = False
    """An unknown in its extents counts only if the count or an argument has it too."""
    objects: Sequence[Target] = ()


class Link(NamedTuple):
    key: KernelKey
    evidence: str
    conditions: tuple[Term, ...] = ()
    """What holds when this kernel is the one launched."""
    coexists: bool = False
    """It runs whatever the others do, as each shader does that some scene puts in a field."""
    assumptions: tuple[Assumption, ...] = ()
    argument: Callable[[Wanted], Term | None] | None = None
    """The host's value for one of the kernel's `uniform` or `specialization` unknowns."""
    bound: Callable[[Resource], Bound | None] | None = None
    keeps_defaults: Callable[[], bool] = bool
    """Whether a constant that `argument` does not give is known not to be overridden."""
    family: object = None
    """The same for one shader's twins in other languages, and for its variants."""
    is_variant: bool = False
    """One of a family's, among which something unseen chooses."""
    guess: bool = False
    """Among several kernels, the dispatch may launch this one, but is not known to."""


class Linking(NamedTuple):
    links: tuple[Link, ...] = ()
    unlinked: str = ""
    """Why there is no link, or why some ways of getting here have none."""
    is_open: bool = False
    """The pipeline was bound, or the shader chosen, by whoever calls the outermost function."""
    missing: tuple[MissingKernel, ...] = ()
    """The entry points that the host names and the shader lacks."""
    is_stated: bool = False
    """A comment names the kernels, so each of them runs."""
