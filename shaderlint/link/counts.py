"""The numbers that a dispatch is given."""

from __future__ import annotations

from collections.abc import Sequence

from shaderlint.evaluator.frames import Expr
from shaderlint.evaluator.numbers import or_default
from shaderlint.evaluator.types import UNKNOWN, numeric
from shaderlint.facts import Triple
from shaderlint.flow.engine import Engine
from shaderlint.flow.modelled import operands_of
from shaderlint.link.sites import Site
from shaderlint.symbolic.branches import alternatives
from shaderlint.symbolic.rewrite import bare, subterms
from shaderlint.symbolic.terms import ONE, Origin, Term
from shaderlint.syntax import ir

_DIM3 = numeric("dim3") or UNKNOWN
_LEAST_DIVISOR = {"/": 8, "//": 8, ">>": 3}
"""A smaller one may well give a half or a quarter of the resolution."""


def counts_of(ev: Engine, site: Site) -> Triple:
    if site.launch.groups:
        return _triple(ev, site, site.launch.groups, site.launch.is_packed)
    x, y, z = (ev.lost((site.call, axis), "a count that the GPU supplies") for axis in range(3))
    return x, y, z


def may_be_threads(site: Site, counts: Sequence[Term]) -> bool:
    """A layer that is not read may take threads, unless its caller divides as if by a group."""
    if not site.modelled.row.is_convention:
        return False
    parts = (part for count in counts for part in subterms(count))
    return not any(
        part.op in _LEAST_DIVISOR
        and (part.args[1].value is None or part.args[1].value >= _LEAST_DIVISOR[part.op])
        for part in parts
    )


def size_of(ev: Engine, site: Site) -> Triple | None:
    launch = site.launch
    size = _triple(ev, site, launch.size, launch.is_packed) if launch.size else None
    if size and launch.threads and size[0].value == 0:
        return ev.lost(site.call, "the size that the driver picks", "int"), ONE, ONE
    return size


def shared_bytes_of(ev: Engine, site: Site) -> Term | None:
    given = site.modelled.expr(site.launch.shared)
    is_given = given and given.node.first != site.call.node.first and not _is_left_out(ev, given)
    return ev.value(given) if given and is_given else None


def _is_left_out(ev: Engine, given: Expr) -> bool:
    return given.frame.dialect.script and ev.is_absent(given)


def _triple(ev: Engine, site: Site, texts: tuple[str, ...], is_packed: bool) -> Triple:
    given = [site.modelled.expr(text) for text in texts]
    if site.modelled.row.is_convention:
        terms = _as_usual(ev, list(filter(None, given)))
    elif is_packed and given[0] is not None:
        terms = _unpacked(ev, given[0], site.api in ("cuda", "hip"))
    else:
        terms = [
            ONE if not g or _is_left_out(ev, g) else or_default(ev.value(g), ONE) for g in given
        ]
    x, y, z = (*terms, ONE, ONE)[:3]
    return x, y, z


def _as_usual(ev: Engine, given: list[Expr]) -> list[Term]:
    """No declaration says what a layer takes, so only numbers, braces or a vector will do."""
    first = given[0]
    if not given[1:] and isinstance(first.node, ir.Construct) and first.node.type is None:
        given = operands_of(first)
    elif not given[1:] and ev.types.of(first).width == 3:
        return [ev.value(first, (axis,)) for axis in "xyz"]
    if given and all(_is_number(ev, each) for each in given):
        return [ev.value(each) for each in given]
    return [ev.unfollowed(first, (axis,)) for axis in "xyz"]


def _is_number(ev: Engine, given: Expr) -> bool:
    of = ev.types.of(given)
    return of.width == 1 or (of == UNKNOWN and not isinstance(given.node, ir.Construct))


def _of_tuple(ev: Engine, whole: Expr) -> list[Term]:
    """A script passes one number, or up to three; which it is must be seen."""
    ends = ev.objects.of(whole)
    if any(end.is_open for end in ends):
        return [ev.value(whole)]
    made = [
        end.made if end.made and isinstance(end.made.node, ir.Construct) else None for end in ends
    ]
    lengths = {len(operands_of(each)) if each else 0 for each in made}
    if len(lengths) == 1 and (length := min(lengths)):
        return [or_default(ev.value(whole, (axis,)), ONE) for axis in range(min(length, 3))]
    arms = [bare(arm) for _, (arm,) in alternatives([ev.known(whole)]) or ()]
    is_number = all(arm.op not in ("unknown", "opaque") or arm.kind != "unknown" for arm in arms)
    if lengths <= {0} and arms and is_number:
        return [ev.value(whole)]
    return [ev.lost((whole, axis), f"`{whole.text}`, which may be a tuple") for axis in range(3)]


def _unpacked(ev: Engine, whole: Expr, is_dim3: bool) -> list[Term]:
    if whole.frame.dialect.script:
        return _of_tuple(ev, whole)
    if not is_dim3:
        return [ev.value(whole, (axis,)) for axis in "xyz"]
    of = ev.types.of(whole)
    if of.record and not of.width and not ev.lookup.members(of.record, "x"):
        # It becomes a `dim3` through a conversion of its own.
        return [ev.unfollowed(whole, (axis,)) for axis in "xyz"]
    return [ev.converted(whole, (axis,), _DIM3) for axis in "xyz"]


def commas_in(terms: list[Term]) -> tuple[Origin, ...]:
    """The comma expressions that gave a `dim3` its x."""
    found = {}
    for term in terms:
        while True:
            origin = term.origin
            if origin and isinstance(origin.node, ir.Binary) and origin.node.operator == ",":
                found[origin.code, origin.node] = origin
            if term.op not in ("named", "cast"):
                break
            term = term.args[0]
    return tuple(found.values())
