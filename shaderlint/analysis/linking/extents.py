"""The lengths of the buffers that a WebGPU pass binds before a dispatch."""

from __future__ import annotations

from shaderlint.analysis.device.interface import layout_numbers
from shaderlint.analysis.device.kernels import EntryKey
from shaderlint.analysis.evaluator.flow import earlier
from shaderlint.analysis.evaluator.frames import Expr, Path, callee_name
from shaderlint.analysis.facts import Resource
from shaderlint.analysis.host.evaluator import HostEvaluator
from shaderlint.analysis.host.makers import Made, Makers
from shaderlint.analysis.host.sites import Site
from shaderlint.analysis.symbolic.rewrite import unknowns
from shaderlint.analysis.symbolic.terms import Term, apply, cast, const
from shaderlint.hosts import scripts
from shaderlint.syntax import ir

_MAX_ENTRIES = 32


def bound_extents(
    ev: HostEvaluator, site: Site, key: EntryKey, resource: Resource
) -> tuple[Term, ...] | None:
    if resource.kind != "buffer" or not resource.element_bytes:
        return None
    numbers = layout_numbers(ev.db, key, resource.name)
    if "group" not in numbers or "binding" not in numbers:
        return None
    group = _group_bound(ev, site, numbers["group"])
    size = _buffer_size(Makers(ev), group, numbers["binding"]) if group else None
    if size is None or any(each.role in ("lost", "choice") for each in unknowns(size)):
        return None
    return (apply("//", cast(size, "long"), const(resource.element_bytes), origin=size.origin),)


def _group_bound(ev: HostEvaluator, site: Site, number: int) -> Expr | None:
    """What the last call before the dispatch, on every way to it, bound as a group."""
    step, frame = site.call.point
    for word in scripts.BINDS_GROUP:
        steps = frame.flow.holding(word)
        for other in reversed(steps[: earlier(steps, step.number)]):
            call = Expr(other.code.node, other, frame)
            if not isinstance(call.node, ir.Call) or len(call.node.arguments) < 2:
                return None
            given = ev.value(call.at(call.node.arguments[0])).integer
            if given is None or given == number:
                always = given is not None and other.parent and other.parent.holds(step)
                return call.at(call.node.arguments[1]) if always else None
    return None


def _made_by(makers: Makers, expr: Expr, path: Path, *names: str) -> Expr | None:
    """The descriptor that the one call which made a value was given."""
    found: list[Made] = makers.of(expr, path)
    if len(found) != 1 or found[0].path or not isinstance(node := found[0].expr.node, ir.Call):
        return None
    if callee_name(node) not in names or not node.arguments:
        return None
    return found[0].expr if any(node.names) else found[0].expr.at(node.arguments[0])


def _number(makers: Makers, descriptor: Expr, path: Path) -> Term | None:
    node = descriptor.node
    if isinstance(node, ir.Call) and path[0] in node.names:
        return makers.ev.value(descriptor.at(node.arguments[node.names.index(path[0])]), path[1:])
    return None if isinstance(node, ir.Call) else makers.ev.value(descriptor, path)


def _buffer_size(makers: Makers, group: Expr, binding: int) -> Term | None:
    descriptor = _made_by(makers, group, (), "createBindGroup", "create_bind_group")
    for position in range(_MAX_ENTRIES) if descriptor else ():
        assert descriptor is not None
        entry: Path = ("entries", position)
        number = _number(makers, descriptor, (*entry, "binding"))
        if number is None or number.value is None:
            return None
        if number.value == binding:
            return _size_of(makers, descriptor, (*entry, "resource"))
    return None


def _size_of(makers: Makers, descriptor: Expr, resource: Path) -> Term | None:
    found = makers.of(descriptor, resource)
    if len(found) != 1 or found[0].path:
        return None
    view = found[0].expr
    path: Path = ()
    if isinstance(view.node, ir.Construct):
        if view.node.names != ("buffer",):
            return None
        path = ("buffer",)
    elif isinstance(view.node, ir.Call) and isinstance(callee := view.node.callee, ir.Member):
        view = view.at(callee.base) if callee.name == "as_entire_binding" else view
    buffer = _made_by(makers, view, path, "createBuffer", "create_buffer")
    return _number(makers, buffer, ("size",)) if buffer else None
