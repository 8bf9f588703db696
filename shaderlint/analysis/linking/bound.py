"""The shaders of the pipeline that is bound when a dispatch runs."""

from __future__ import annotations

from functools import partial

from shaderlint.analysis.evaluator import sources as src
from shaderlint.analysis.evaluator.frames import Expr, Frame
from shaderlint.analysis.host.call_parts import calls_above, name_of_call, operands_of, receiver_of
from shaderlint.analysis.host.sites import Site
from shaderlint.analysis.linking.binds import PIPELINE, Binds
from shaderlint.analysis.linking.clues import Trails, guessed, under_branches
from shaderlint.analysis.linking.tracing import Tracer
from shaderlint.hosts import loading
from shaderlint.syntax import ir


class Bound:
    """For one API and one bind point."""

    def __init__(self, tracer: Tracer, binds: Binds) -> None:
        self._tracer = tracer
        self._ev = tracer.ev
        self._binds = binds
        self._peeked: set[Frame] = set()
        self.last: Expr | None = None
        """A bind that the last search met, for saying why it found no shader."""

    def at(self, site: Site) -> Trails:
        tracer, self.last = self._tracer, None
        source = self._binds.at(site.call, PIPELINE, ())
        trails = self._of(source)
        while isinstance(source, src.Initial) and source.frame.call and not trails:
            source = self._binds.at(source.frame.call, PIPELINE, ())
        if isinstance(source, (src.Assigned, src.Passed)):
            self.last = source.value if isinstance(source, src.Assigned) else source.call
        if tracer.decisive(trails) and not any(trail.from_caller for trail in trails):
            return trails
        return self._chosen_above(site.call.frame) or trails

    def _chosen_above(self, frame: Frame) -> Trails:
        """A wrapper that looks its pipeline up binds what it was handed, or was told before."""
        tracer = self._tracer
        while frame.call is not None and not self._binds.writes_in(frame, PIPELINE, ()):
            frame = frame.call.frame
        for call in calls_above(frame):
            if found := self._of_operands(call):
                return found
            told = self._binds.at(call, PIPELINE, ())
            if self._is_told(told, call):
                return tracer.decisive(self._of(told))
        return []

    def _is_told(self, source: src.Source | None, call: Expr) -> bool:
        """Whether an earlier call only noted a shader in the object that now dispatches."""
        if isinstance(source, src.Branched):
            return any(self._is_told(arm(), call) for _, arm in source.arms)
        if not isinstance(source, src.Passed):
            return False
        setter = source.call
        holders = [
            next((each.text for each in (receiver_of(c), *operands_of(c)) if each), "")
            for c in (setter, call)
        ]
        if holders[0] != holders[1] or not loading.BINDER_NAME.fullmatch(name_of_call(setter)):
            return False
        inner = self._ev.calls.enter(setter)
        return inner is None or not self._binds.writes_in(inner, PIPELINE, ())

    def _of(self, source: src.Source | None) -> Trails:
        if source is None:
            return []
        return self._tracer.once((self, source), partial(self._follow, source))

    def _follow(self, source: src.Source) -> Trails:
        binds, tracer = self._binds, self._tracer
        match source:
            case src.Assigned():
                return tracer.of(source.value)
            case src.Passed():
                return self._of_wrapper(source)
            case src.Branched():
                return under_branches(source, self._of)
            case src.Carried():
                # What an earlier round bound counts only if nothing was bound before the loop.
                inside = [trail for _, each in source.writes for trail in self._of(each)]
                if source.ended:
                    return guessed(inside) if len(source.writes) > 1 else inside
                entry = source.entry()
                before = self._of(entry)
                return before or (inside if isinstance(entry, src.Initial) else [])
            case src.Initial() if source.frame not in self._peeked:
                frame = source.frame
                if frame.call is not None:
                    return self._of(binds.at(frame.call, PIPELINE, ()))
                tracer.needs_caller = True
                if frame.closure is not None and frame.closure.step.kind == "code":
                    if not self._ev.mentions.callers(frame):
                        return self._of(binds.before(frame.closure, PIPELINE, ()))
        return []

    def _of_operands(self, call: Expr) -> Trails:
        if not isinstance(call.node, ir.Call):
            return []
        making = self._tracer.making
        operands = [each for each in operands_of(call) if making.may_hold_shader(each)]
        return self._tracer.decisive(making.of_all(operands, call))

    def _of_wrapper(self, passed: src.Passed) -> Trails:
        """A call of something that has the name of one of the project's functions that bind."""
        ev, call, tracer = self._ev, passed.call, self._tracer
        is_named = loading.BINDER_NAME.fullmatch(name_of_call(call))
        if is_named and (given := self._of_operands(call)):
            return given
        frame = ev.calls.enter(call)
        if frame and not is_named and not self._binds.writes_in(frame, PIPELINE, ()):
            return self._of(passed.previous())
        if given := self._of_operands(call):
            return given
        inner: Trails = []
        if frame and not tracer.needs_caller:
            # An early return for "already bound" does not mean that the one before stays.
            self._peeked.add(frame)
            inner = self._of(self._binds.at_exit(frame, PIPELINE, ()))
            if tracer.decisive(inner) and not any(trail.from_caller for trail in inner):
                return inner
        receiver = receiver_of(call)
        if receiver and tracer.making.may_hold_shader(receiver):
            if own := tracer.decisive(tracer.of(receiver)):
                return own
        return guessed(inner)
