"""Dispatches of Vulkan, Direct3D, OpenGL, SDL and WebGPU's C API, and of configured functions."""

from __future__ import annotations

from functools import partial

from shaderlint.analysis.host.call_parts import name_of_call
from shaderlint.analysis.host.evaluator import HostEvaluator
from shaderlint.analysis.host.sites import Site
from shaderlint.analysis.linking.binds import Binds, list_of
from shaderlint.analysis.linking.bound import Bound
from shaderlint.analysis.linking.links import Linking
from shaderlint.analysis.linking.loaders import calls_in
from shaderlint.analysis.linking.pipelines import Pipelines
from shaderlint.analysis.linking.resolving import names_shader
from shaderlint.analysis.linking.tracing import Tracer
from shaderlint.hosts.dispatches import BIND_CALLS, RECEIVER

_MAX_BLIND_CALLERS = 3
"""How far up to look for whoever chose a pipeline that could not be followed."""


class NativeLinker:
    def __init__(self, evaluator: HostEvaluator) -> None:
        self._ev = evaluator
        self._tracer = Tracer(evaluator, partial(names_shader, evaluator.db))
        self._bound: dict[object, Bound] = {}
        self._lists: dict[object, set[str]] = {}

    def _bound_for(self, site: Site) -> Bound:
        row, frame = site.row, site.call.frame
        names = [each.name for each in BIND_CALLS if row.api in each.apis and row.api != "opengl"]
        if (frame.flow, row.api) not in self._lists:
            calls = (c for name in names for c in calls_in(frame, name) if name_of_call(c) == name)
            self._lists[frame.flow, row.api] = set(map(list_of, calls))
        lists = self._lists[frame.flow, row.api]
        own = list_of(site.call) if len(lists) > 1 else ""
        own_list = (frame.function, own) if own and own in lists else None
        key = row.api, row.stage != "compute", own_list
        if key not in self._bound:
            binds = Binds(self._ev, row.api, row.stage != "compute", by_name=True)
            binds.own_list = own_list
            self._bound[key] = Bound(self._tracer, binds)
        return self._bound[key]

    def link(self, site: Site) -> Linking:
        tracer, row = self._tracer, site.row
        tracer.start(len(site.chain) - 1)
        tracer.numbers_are_handles = row.api in ("opengl", "custom")
        given = site.receiver if row.shader == RECEIVER else site.argument(row.shader)
        if given is not None:
            trails = tracer.of(given)
        else:
            bound = self._bound_for(site)
            trails, given = bound.at(site), bound.last
        needs_caller = tracer.needs_caller
        why = "no pipeline is bound before it in the code that leads there"
        if given is not None:
            why = f"`{given.text}` could not be followed to a shader's name"
        linking = Pipelines(tracer, site).linking(trails, why)
        chain = site.chain
        outermost = chain[-1].frame
        is_method = self._ev.names.own_class(outermost) is not None
        if not tracer.decisive(trails) and len(chain) <= _MAX_BLIND_CALLERS:
            needs_caller |= (is_method or bool(outermost.parameters)) and not linking.links
        elif is_method and any(trail.from_caller for trail in trails):
            # Each object was made with its own shader, and the caller knows which object it is.
            needs_caller |= len({trail.clues for trail in trails}) > 1 or not linking.links
        return linking._replace(needs_caller=needs_caller)
