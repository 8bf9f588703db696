"""The counts of an indirect dispatch, where the host or a kernel that it launches writes them."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterator
from functools import partial, reduce
from typing import NamedTuple

from shaderlint.evaluator.layout import WORD
from shaderlint.facts import Resource, Triple
from shaderlint.flow.engine import Engine
from shaderlint.kernels.counts import Store, fixed_stores, stored_buffers
from shaderlint.kernels.declarations import declaration_of
from shaderlint.kernels.interface import Wanted, as_wanted, is_fixed_load
from shaderlint.kernels.kernels import EntryKey, kernel_at
from shaderlint.link.counts import counts_of
from shaderlint.link.links import Link, Linking
from shaderlint.link.resources.data import host_word
from shaderlint.link.resources.handles import Target, View, given, integer, is_same, targets
from shaderlint.link.resources.settings import agreed, bound_to_target
from shaderlint.link.resources.uploads import contents_of
from shaderlint.link.sites import Site, candidates_in, site_at
from shaderlint.symbolic.arithmetic import Kind
from shaderlint.symbolic.division import leaves
from shaderlint.symbolic.rewrite import Rewriter, bare, subterms
from shaderlint.symbolic.terms import (
    ANY_GROUP,
    ANY_LOCAL,
    SIZE,
    UNTRACED,
    Term,
    apply,
    cast,
    const,
    unknown,
)

_GL_TARGETS = ("GL_DISPATCH_INDIRECT_BUFFER", 0x90EE)
_LOADS = ("Load", "atomicLoad")


class _Writer(NamedTuple):
    site: Site
    link: Link
    store: Store
    offset: int
    """From the first count."""


def written_counts(ev: Engine, site: Site, link: Callable[[Site], Linking]) -> Triple | None:
    """None unless one of them is seen to be computed."""
    if _is_in_layer(site):
        return None
    objects, offset = _arguments(ev, site), given(site.modelled, "offset")
    start = integer(ev, offset) if offset else 0
    if not objects or start is None:
        return None
    writers = list(_writers(ev, site, link, objects, start))
    axes = [[each for each in writers if each.offset == WORD * axis] for axis in range(3)]
    found = [_count(ev, site, each) for each in axes]
    if not any(axes):
        found = [_uploaded(ev, site, objects, start + WORD * axis) for axis in range(3)]
    if all(count is None or count.value is not None for count in found):
        return None  # a constant may only be what the counts are reset to
    x, y, z = (
        count if count and count.value != 0 else lost
        for count, lost in zip(found, counts_of(ev, site), strict=True)
    )
    return x, y, z


def _uploaded(ev: Engine, site: Site, objects: list[Target], at: int) -> Term | None:
    uploads = contents_of(ev, site, objects, at)
    words = [
        host_word(ev, each.data, at - each.offset, "uint")
        if each.data and each.offset is not None
        else None
        for each in uploads
    ]
    return (word := agreed(ev, words)) and ev.closed(word)


def _is_in_layer(site: Site) -> bool:
    """The file of an engine's own layer holds no dispatch that could have written the counts."""
    return site.chain[-1].frame.unit.path != site.call.frame.unit.path


def _arguments(ev: Engine, site: Site) -> list[Target]:
    if site.api == "opengl":
        return [each for name in _GL_TARGETS for each in bound_to_target(ev, site.call, name)]
    buffer = given(site.modelled, "buffer")
    return targets(ev, View(buffer)) if buffer else []


def _writers(
    ev: Engine, site: Site, link: Callable[[Site], Linking], objects: list[Target], start: int
) -> Iterator[_Writer]:
    for wanted in candidates_in(ev.db, site.call.frame.unit.path):
        ev.effort.steps = 0
        call = ev.references.call(wanted)
        other = site_at(ev, call) if call and call.node is not site.call.node else None
        links = link(other).links if other else ()
        if other is None or len(links) != 1 or not isinstance(key := links[0].key, EntryKey):
            continue
        for name in stored_buffers(ev.db, key):
            bound = links[0].bound and links[0].bound(Resource(name, "buffer"))
            if bound and is_same(ev, objects, bound.objects):
                first = [integer(ev, each) for each in bound.objects[0].view.offsets]
                moved = sum(filter(None, first)) - start
                stores = fixed_stores(ev.db, key).every
                own = (each for each in stores if each.name == name and None not in first)
                yield from (_Writer(other, links[0], each, each.offset + moved) for each in own)


def _count(ev: Engine, site: Site, writers: list[_Writer]) -> Term | None:
    """The last writer before the dispatch in its own function; or else the only one."""
    own = site.call.frame.function, site.call.step.number
    steps = [
        each.site.call.step
        for each in writers
        if each.site.call.frame.function is own[0] and each.site.call.step.number < own[1]
    ]
    if steps:
        last = max(steps, key=lambda step: step.number)
        writers = [each for each in writers if each.site.call.step is last]
    elif len(writers) > 1:
        writers = [w for w in writers if w.store.adds or (w.store.value or const(1)).value != 0]
    if len(writers) != 1 or (value := writers[0].store.value) is None:
        return None
    if writers[0].store.adds:
        return _tally(ev, writers[0], value)
    if value.ids & (ANY_LOCAL | ANY_GROUP | UNTRACED):
        return None
    return Rewriter(partial(_on_host, ev, writers[0].link))(value)


def _on_host(ev: Engine, link: Link, leaf: Term) -> Term | None:
    """A uniform is the host's value, and what is loaded from a buffer is a count of data."""
    if leaf.op not in ("unknown", "opaque", "id"):
        return None
    kernel, found = kernel_at(ev.db, link.key), None
    if leaf.op == "id" and leaf.data in SIZE and kernel and kernel.size:
        return kernel.size[SIZE.index(leaf.data)]
    if leaf.op == "opaque" and leaf.data in _LOADS and leaf.args:
        held = leaf.args[0]
        is_place = held.role == "uniform" or is_fixed_load(held)
        if is_place and (found := counted(ev, link, as_wanted(held), _text(held))):
            return found
        return _data(leaf.digest, _text(leaf), leaf.kind)
    if leaf.role == "uniform" or is_fixed_load(leaf):
        wanted = as_wanted(leaf)
        found = counted(ev, link, wanted, _text(leaf)) or (link.argument and link.argument(wanted))
    if found is None:
        return ev.lost(leaf, f"`{_text(leaf)}`, which a kernel computes", leaf.kind)
    return cast(ev.closed(found), leaf.kind).at(leaf.origin)


def _text(leaf: Term) -> str:
    if leaf.op == "unknown" or leaf.origin is None:
        return str(getattr(leaf.data, "label", leaf.data))
    code, node, *_ = leaf.origin
    return "".join(code.texts[node.first : node.last + 1])


def _data(key: Hashable, label: str, kind: Kind) -> Term:
    return unknown(("counted", key), label, "length", "uint" if kind == "unknown" else kind)


def counted(ev: Engine, link: Link, wanted: Wanted, label: str = "") -> Term | None:
    """A number in a buffer. It is one unknown for all the kernels that have that buffer."""
    name, *rest = wanted.path
    if not isinstance(name, str) or not isinstance(link.key, EntryKey):
        return None  # A specialization constant goes by its number.
    declared = declaration_of(ev.db, link.key, name)
    if declared is None or declared.storage != "buffer" or link.bound is None:
        return None
    bound = link.bound(Resource(name, "buffer"))
    makers = tuple(each.end.maker for each in bound.objects) if bound else ()
    part = declared.part(wanted.path) if wanted.role == "uniform" else None
    key = makers or (link.key, name), part[0] if part else tuple(rest)
    return _data(ev.key(key), label or name, wanted.kind)


def _tally(ev: Engine, writer: _Writer, amount: Term) -> Term | None:
    """Each thread whose data passes a test adds to the count, so it is anything up to them all."""
    kernel, tests = kernel_at(ev.db, writer.link.key), writer.store.conditions
    if not (kernel and kernel.size and amount.integer and writer.site.launch.groups):
        return None
    parts = list(subterms(*tests))
    if any(p.op in ("%", "&") or p.role == "iteration" or p.ids & UNTRACED for p in parts):
        return None
    on_ids = [t for t in tests if any(leaf.op == "id" for leaf in leaves(t))]
    is_one_a_group = any(bare(t).op == "==" and not t.ids & ANY_GROUP for t in on_ids)
    if any(bare(t).op == "==" and t.ids & ANY_GROUP for t in on_ids):
        return None
    groups = map(ev.closed, counts_of(ev, writer.site))
    most = reduce(partial(apply, "*"), (*groups, *(() if is_one_a_group else kernel.size), amount))
    label = f"what `{kernel.entry}` adds up"
    passing = unknown(("tally", ev.key(writer)), label, "input", "uint", amount.origin)
    return apply("min", passing, most, origin=amount.origin)
