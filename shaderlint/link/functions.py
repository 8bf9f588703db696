"""Launches whose kernel is a function of the host's own language: CUDA, HIP and Numba."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping
from functools import partial

from shaderlint.evaluator.frames import Expr, Frame
from shaderlint.evaluator.layout import layout_of
from shaderlint.facts import Resource
from shaderlint.flow.engine import Engine
from shaderlint.kernels.interface import Wanted, parameter_names
from shaderlint.kernels.kernels import FunctionKey, function_key
from shaderlint.languages.device import KERNEL_QUALIFIER
from shaderlint.link.links import Bound, Link, Linking
from shaderlint.link.resources.extents import buffer_bound
from shaderlint.link.resources.handles import Ref, Target, View, targets
from shaderlint.link.sites import Site, functions_in, is_jit_kernel
from shaderlint.names.lookup import Found
from shaderlint.symbolic.terms import Term, cast
from shaderlint.syntax import ir
from shaderlint.syntax.definitions import Function


def link_function(ev: Engine, site: Site) -> Linking:
    callee = site.modelled.expr(site.launch.kernel)
    if callee is None:
        return Linking(unlinked="the launch names no kernel")
    if links := tuple(_links(ev, site, callee, ())):
        return Linking(links)
    ends = ev.objects.of(callee)
    links = tuple(k for end in ends if end.made for k in _links(ev, site, end.made, end.conditions))
    why = "" if links else f"`{callee.text}` could not be followed to a kernel in the project"
    return Linking(links, why, any(end.is_open for end in ends))


def _is_kernel(found: Found) -> bool:
    function = found.definition
    return isinstance(function, Function) and (
        KERNEL_QUALIFIER in function.head.texts or is_jit_kernel(found)
    )


def _kernels_named(ev: Engine, name: Expr) -> list[Found]:
    """A file for the host's compiler declares a kernel without its qualifier."""
    named = list(functions_in(ev, name))
    if kernels := list(filter(_is_kernel, named)):
        return kernels
    bodies = (ev.calls.with_body([each]) for each in named)
    return [body for body in bodies if body and _is_kernel(body)]


def _links(ev: Engine, site: Site, name: Expr, conditions: tuple[Term, ...]) -> Iterator[Link]:
    """One for each overload that the arguments do not rule out."""
    while isinstance(name.node, (ir.Unary, ir.Cast)):
        name = name.at(name.node.operand)
    node, kernels, arguments = site.call.node, _kernels_named(ev, name), site.kernel_arguments
    call = site.call.at(ir.Launch(node.first, node.last, ir.Opaque(0, 0), (), arguments or (), 0))
    if arguments is not None:
        kernels = ev.calls.best(call, kernels) or kernels
    sole = ev.calls.with_body(kernels)
    overloads = [sole] if sole else [ev.calls.with_body([each]) for each in kernels]
    bodies = list(dict.fromkeys(filter(None, overloads)))
    for found in bodies:
        frame = ev.calls.enter_as(name if arguments is None else call, found)
        if frame is not None:
            frame.templates.clear()
            given = getattr(name.node, "type_arguments", ())
            ev.calls.bind_templates(frame, [name.at(argument) for argument in given])
        if key := function_key(found):
            argument = partial(_argument, ev, frame)
            bound = partial(_bound, ev, site, frame.arguments if frame else {})
            yield Link(key, "named at the launch", conditions, argument=argument, bound=bound)


def _argument(ev: Engine, frame: Frame | None, wanted: Wanted) -> Term | None:
    if frame is None or wanted.role != "uniform":
        return None
    name, *path = wanted.path
    given = frame.arguments.get(name) or frame.templates.get(name)
    if given is None:
        return None
    record = ev.types.of(given).object.record if path else None
    if record and any(
        isinstance(each.definition, Function) for each in ev.lookup.members(record, str(path[0]))
    ):
        return None  # A conversion makes the kernel's field from a method.
    declared = next((frame.in_head(p) for p in frame.parameters if p.name == name), None)
    if declared is None:
        return ev.value(given, tuple(path))
    return ev.converted(given, tuple(path), ev.types.of(declared))


def argument_by_position(ev: Engine, site: Site, key: FunctionKey, wanted: Wanted) -> Term | None:
    """For a kernel that was asked of a module."""
    names, given, name = parameter_names(ev.db, key), site.kernel_arguments or (), wanted.path[0]
    if wanted.role != "uniform" or len(given) != len(names) or wanted.path[1:] or name not in names:
        return None
    return cast(ev.value(site.call.at(given[names.index(name)])), wanted.kind)


def bound_by_position(ev: Engine, site: Site, key: FunctionKey, resource: Resource) -> Bound | None:
    names, given = parameter_names(ev.db, key), site.kernel_arguments or ()
    pairs = zip(names, map(site.call.at, given), strict=True) if len(given) == len(names) else ()
    return _bound(ev, site, dict(pairs), resource)


def _bound(ev: Engine, site: Site, given: Mapping[str, Expr], resource: Resource) -> Bound | None:
    name, *path = resource.name.split(".")
    if name not in given or resource.kind != "pointer":
        return None
    objects = targets(ev, View(Ref(given[name], tuple(path))))
    # A template's element is the argument's.
    held = None if path or resource.element_bytes else ev.types.of(given[name]).element
    layout = layout_of(ev.shapes.of_type(held, given[name].frame), "c") if held else None
    bound = buffer_bound(ev, site, objects, layout.size if layout else resource.element_bytes)
    is_recut = any(_is_recut(given[name], each, resource.element_bytes) for each in objects)
    return bound._replace(extents=()) if is_recut else bound


def _is_recut(given: Expr, target: Target, stride: int | None) -> bool:
    """An array that counts its own elements may be handed to a pointer to others."""
    made = target.made
    if stride is None or (made and "bytes" in made.row.make):
        return False
    if given.frame.dialect.script:
        texts = made.call.step.code.texts if made else ()
        return not any(re.fullmatch(rf"(u?int|float|complex){8 * stride}", t) for t in texts)
    return isinstance(given.node, ir.Cast)
