"""The host's values for a kernel's uniforms, push constants and specialization constants."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator

from shaderlint.analysis.device.interface import Wanted, layout_numbers, push_constant_offset
from shaderlint.analysis.device.kernels import EntryKey
from shaderlint.analysis.evaluator.flow import Step, earlier
from shaderlint.analysis.evaluator.frames import Expr, Path, Point
from shaderlint.analysis.host.call_parts import name_of_call, operands_of
from shaderlint.analysis.host.sites import Site
from shaderlint.analysis.linking.blocks import host_word, pointee
from shaderlint.analysis.linking.clues import Trail
from shaderlint.analysis.linking.specializations import Specializations
from shaderlint.analysis.linking.tracing import Tracer
from shaderlint.analysis.symbolic.terms import Term
from shaderlint.hosts import loading
from shaderlint.languages.scalars import COMPONENTS
from shaderlint.syntax import ir

_MAX_SETTERS = 48


class Arguments:
    def __init__(self, tracer: Tracer, site: Site, trail: Trail, key: EntryKey) -> None:
        self._tracer = tracer
        self._ev = tracer.ev
        self._site = site
        self._key = key
        self._constants = Specializations(tracer, trail)

    def value(self, wanted: Wanted) -> Term | None:
        api = self._site.row.api
        if wanted.role == "specialization" and api == "vulkan":
            return (self._constants.given or {}).get(wanted.path[0])
        if wanted.role != "uniform":
            return None
        path: Path = wanted.path
        if api == "opengl":
            return self._last(loading.SETS_UNIFORM, lambda call: self._uniform(call, path))
        return self._last(loading.COPIES_CONSTANTS, lambda call: self._copied(call, path))

    def keeps_defaults(self) -> bool:
        return self._site.row.api == "vulkan" and self._constants.given is not None

    def _last(self, name: re.Pattern[str], read: Callable[[Expr], Term | None]) -> Term | None:
        """From the last call that sets it, if every way to the dispatch makes that call."""
        for above in self._site.chain:
            for call in self._before(above, name):
                if (value := read(call)) is not None:
                    parent = call.step.parent
                    return value if parent and parent.holds(above.step) else None
                if name is loading.COPIES_CONSTANTS:
                    return None
        return None

    def _before(self, above: Expr, name: re.Pattern[str]) -> Iterator[Expr]:
        """Back to the dispatch before this one, whose values were another kernel's."""
        flow = above.frame.flow
        steps: list[Step] = flow.codes[: earlier(flow.codes, above.step.number)]
        for step in reversed(steps[-_MAX_SETTERS:]):
            if name_of_call(above) in step.code.texts:
                return
            if any(map(name.fullmatch, step.code.texts[:8])):
                statement = Point(step, above.frame).expr
                if isinstance(statement.node, ir.Call) and name.fullmatch(name_of_call(statement)):
                    yield statement

    def _uniform(self, call: Expr, path: Path) -> Term | None:
        name, operands = name_of_call(call), operands_of(call)
        operands = operands["ProgramUniform" in name :]
        if len(operands) < 2 or len(path) > 2 or not self._is_location(operands[0], str(path[0])):
            return None
        values, axis = operands[1:], COMPONENTS.get(path[1]) if path[1:] else 0
        if axis is None or name.endswith("v"):
            return None
        if len(values) == 1:
            return self._ev.value(values[0], path[1:])
        return self._ev.value(values[axis]) if path[1:] and values[axis:] else None

    def _is_location(self, location: Expr, name: str) -> bool:
        names = {clue.text for trail in self._tracer.of(location) for clue in trail.clues}
        if names:
            return name in names
        number = layout_numbers(self._ev.db, self._key, name).get("location")
        return number is not None and number == self._ev.value(location).value

    def _copied(self, call: Expr, path: Path) -> Term | None:
        ev, operands = self._ev, operands_of(call)
        if name_of_call(call) == "vkCmdPushConstants" and len(operands) == 6:
            offset = push_constant_offset(ev.db, self._key, path)
            start = ev.value(operands[3]).integer
            if offset is not None and start is not None:
                return host_word(ev, operands[5], offset - start)
        # Elsewhere the layout depends on a root signature, so only a field of the same name counts.
        for data in map(pointee, operands):
            record = ev.types.of(data).object.record
            for inner in (path, path[1:]) if record else ():
                if record and inner and ev.lookup.members(record, str(inner[0])):
                    return ev.value(data, inner)
        return None
