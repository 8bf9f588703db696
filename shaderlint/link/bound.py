"""The pipeline that is bound when a dispatch runs."""

from __future__ import annotations

from dataclasses import replace

from shaderlint.evaluator import sources as src
from shaderlint.evaluator.flow import earlier
from shaderlint.evaluator.frames import OBJECT, Expr, Point
from shaderlint.findings import Assumption
from shaderlint.flow.engine import Engine
from shaderlint.flow.modelled import Modelled, name_of, operands_of
from shaderlint.flow.state import PIPELINE_SLOTS, Setting, Slot
from shaderlint.link.loaders import calls_in
from shaderlint.link.making import Making, is_same_object, is_sure
from shaderlint.link.recipes import Recipes
from shaderlint.link.sites import Site, calls_above
from shaderlint.models.loading import BINDER_NAME, KEEPS_PIPELINE
from shaderlint.symbolic.terms import Term
from shaderlint.syntax import ir


def _list_of(modelled: Modelled, keys: tuple[str, ...]) -> str:
    """The command list that a call records into, as it is written."""
    given = modelled.expr(keys[0]) if keys else None
    return given.text if given else ""


class Bindings:
    def __init__(self, evaluator: Engine) -> None:
        self._ev = evaluator
        self._slots: dict[object, Slot] = {}

    def slot_of(self, site: Site) -> Slot | None:
        """None where the dispatch is handed its kernel."""
        name, _, key = site.launch.kernel.removesuffix("]").partition("[")
        if name not in PIPELINE_SLOTS:
            return None
        slot, function = Slot(name, site.api, api=site.api), site.call.frame.function
        own = _list_of(site.modelled, (key,) if key else ())
        if (slot, function, own) not in self._slots:
            # Only a function that records several lists tells them apart.
            words = self._ev.state.words(slot, common=True) if own else ()
            calls = (c for w in words for c in calls_in(site.call.frame, w) if name_of(c) == w)
            binds = (m for m in map(self._ev.models.of, calls) if m and name in m.row.sets)
            lists = {_list_of(each, each.row.sets[name][0]) for each in binds}

            def is_own(bind: Modelled, keys: tuple[str, ...]) -> bool:
                return bind.call.frame.function is not function or _list_of(bind, keys) == own

            is_apart = len(lists) > 1 and own in lists
            self._slots[slot, function, own] = replace(slot, accepts=is_own) if is_apart else slot
        return self._slots[slot, function, own]

    def kernel_of(self, site: Site) -> Term | None:
        """The handle that a dispatch is given, or that is bound."""
        if slot := self.slot_of(site):
            return self._ev.state.at(site.call, slot)
        given = site.modelled.expr(site.launch.kernel)
        return self._ev.value(given, (OBJECT,)) if given else None

    def shown(self, site: Site) -> Expr | None:
        """The same, as it is written, for saying why it leads to no shader."""
        if self.slot_of(site) is None:
            return site.modelled.expr(site.launch.kernel)
        for end in self._ev.objects.ends(self.kernel_of(site), enters=False):
            if isinstance(end.maker, (Setting, src.Passed)):
                return end.maker.value if isinstance(end.maker, Setting) else end.maker.call
        return None

    def kept(self, site: Site) -> tuple[Assumption, ...]:
        """Code that cannot be read, and is handed the command list after the bind, may bind too."""
        ev, own = self._ev, site.modelled.expr("list") or site.modelled.expr("this")
        ends = ev.objects.ends(self.kernel_of(site), enters=False) if self.slot_of(site) else ()
        binds = [e.maker.modelled.call for e in ends if isinstance(e.maker, Setting)]
        after = [bind.step.number for bind in binds if bind.frame is site.call.frame]
        if own is None or not after:
            return ()
        steps = site.call.frame.flow.holding(own.step.code.texts[own.node.last])
        between = steps[earlier(steps, min(after) + 1) : earlier(steps, site.call.step.number)]
        unread = (
            call
            for call in (Point(step, site.call.frame).expr for step in between)
            if isinstance(call.node, (ir.Call, ir.Construct))
            if any(each.text == own.text for each in operands_of(call))
            if not (
                KEEPS_PIPELINE.search(name_of(call)) or ev.models.of(call) or ev.calls.enter(call)
            )
        )
        names = dict.fromkeys(map(name_of, unread))
        return tuple(
            Assumption("kept-state", f"`{name}` binds no other pipeline") for name in names
        )

    def recipes(self, making: Making, site: Site) -> Recipes:
        found, slot = making.of_term(self.kernel_of(site)), self.slot_of(site)
        if slot is None or is_sure(making.decisive(found)):
            return found
        above = self._chosen_above(making, site, slot)
        return above if making.decisive(above) else [*found, *above]

    def _chosen_above(self, making: Making, site: Site, slot: Slot) -> Recipes:
        """A wrapper that looks its pipeline up binds what it was handed, or was told before."""
        ev, frame = self._ev, site.call.frame
        while frame.call is not None and not ev.reaching.writes_in(frame, slot, (OBJECT,)):
            frame = frame.call.frame
        for call in calls_above(frame):
            if making.decisive(found := making.handed_to(call)):
                return found
            before = ev.variables.value(ev.reaching.before(call.point, slot, (OBJECT,)))
            ends = ev.objects.ends(before, enters=False)
            if any(isinstance(e.maker, src.Passed) and self._is_told(e.maker, call) for e in ends):
                return making.of_term(before)
        return []

    def _is_told(self, setter: src.Passed, call: Expr) -> bool:
        """Whether an earlier call only noted a shader in the object that now dispatches."""
        ev, slot = self._ev, setter.variable
        if slot is None or not BINDER_NAME.fullmatch(name_of(setter.call)):
            return False
        inner = ev.calls.enter(setter.call)
        is_bound = inner is not None and ev.reaching.writes_in(inner, slot, (OBJECT,))
        return is_same_object(setter.call, call) and not is_bound
