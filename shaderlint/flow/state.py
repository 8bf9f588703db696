"""The API's state, such as the bound pipeline: more variables, which the rows' calls write."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING

from shaderlint.evaluator import sources as src
from shaderlint.evaluator.flow import Flow
from shaderlint.evaluator.frames import OBJECT, Expr, Path, Point, Stored
from shaderlint.flow.effects import Effect, called_in
from shaderlint.flow.modelled import Modelled, name_of, receiver_of
from shaderlint.models.loading import BINDER_NAME, BINDS_ITSELF, SHADER_OBJECT
from shaderlint.symbolic.terms import TRUE, Term
from shaderlint.syntax import ir

if TYPE_CHECKING:
    from collections.abc import Callable

    from shaderlint.flow.host import HostEvaluator

PIPELINE_SLOTS = ("bound", "mesh")
_TOO_COMMON = frozenset({"Reset"})
"""Every smart pointer has a method of this name, so it says nothing about a function."""


@dataclass(frozen=True, slots=True)
class Slot(Stored):
    """Its identity is the API, and the question: a test for each of a row's keys."""

    api: str = ""
    accepts: Callable[[Modelled, tuple[str, ...]], bool | None] | None = None
    """Whether a call's keys are those that are asked for; None where they may be."""
    files: tuple[str, ...] = ()
    """Where it is sought if nothing sets it on the way to the dispatch."""


@dataclass(eq=False, slots=True)
class Setting:
    """The call of the API that set a slot."""

    modelled: Modelled
    value: Expr


class State:
    def __init__(self, evaluator: HostEvaluator) -> None:
        self._ev = evaluator
        self._effects: dict[tuple[str, str], Effect] = {}
        self._settings: dict[tuple[Expr, str], Setting] = {}

    def at(self, call: Expr, slot: Slot) -> Term:
        """What a slot holds when a call runs, which is after its own receiver and arguments."""
        inside = call.at(ir.Opaque(call.node.last, call.node.last))
        source = self._ev.reaching.at(inside, slot, (OBJECT,))
        return self._ev.variables.value(source) or self._ev.unfollowed(call, ())

    def setting(self, point: Point, slot: Slot) -> set[str]:
        """The names, among those that a statement calls, that may set a slot."""
        sets, effect = self._ev.models.catalog.setters, self._effect(slot)
        return {
            called.name
            for called in called_in(point.step)
            if sets(slot.name, slot.api, called.name)
            or _is_binder(slot, called.name)
            or (called.on_other and _may_bind_itself(slot, called.name))
            or effect.may_follow(called, point.frame)
        }

    def _effect(self, slot: Slot) -> Effect:
        key, catalog = (slot.name, slot.api), self._ev.models.catalog
        if key not in self._effects:
            words = self.words(slot)

            def is_direct(flow: Flow) -> bool:
                return any(catalog.setters(*key, word) for word in flow.words - _TOO_COMMON)

            def is_elsewhere(method: str) -> bool:
                return _is_binder(slot, method) or self._ev.is_defined_with(method, words)

            self._effects[key] = Effect(self._ev, is_direct, is_elsewhere)
        return self._effects[key]

    def set_by(self, call: Expr, slot: Slot, path: Path, previous: src.Later) -> src.Source | None:
        ev, modelled = self._ev, self._ev.models.of(call)
        if modelled is not None:
            return self.set_by_row(modelled, slot, previous)
        passed = src.Passed(call, src.BELOW, path, (), True, previous, slot)
        if _is_binder(slot, name_of(call)):
            return passed
        frame = ev.calls.enter(call)
        if frame is not None:
            return passed if ev.reaching.writes_in(frame, slot, path) else None
        # A virtual call, or one whose receiver's type is not known, of a name that sets it.
        is_named = ev.is_defined_with(name_of(call), self.words(slot))
        is_named = is_named or self._binds_itself(call, slot)
        return passed if is_named and name_of(call) not in _TOO_COMMON else None

    def _binds_itself(self, call: Expr, slot: Slot) -> bool:
        """Whether it is the bind of a library's shader class, which is not in the tree."""
        name, receiver = name_of(call), receiver_of(call)
        if receiver is None or not _may_bind_itself(slot, name):
            return False
        names = self._ev.types.of(receiver).object.name, getattr(receiver.node, "name", "")
        return name not in BINDS_ITSELF or any(map(SHADER_OBJECT.match, names))

    def words(self, slot: Slot, common: bool = False) -> tuple[str, ...]:
        """The names of the API's calls that set a slot."""
        catalog = self._ev.models.catalog
        names = {name for row in catalog.rows if slot.name in row.sets for name in row.names}
        names -= set() if common else _TOO_COMMON
        return tuple(sorted(name for name in names if catalog.setters(slot.name, slot.api, name)))

    def set_by_row(self, modelled: Modelled, slot: Slot, previous: src.Later) -> src.Source | None:
        keys, text = modelled.row.sets.get(slot.name, ((), ""))
        value = modelled.expr(text)
        is_it = value is not None and (slot.accepts is None or slot.accepts(modelled, keys))
        if value is None or is_it is False:
            return None
        setting = self._settings.setdefault((modelled.call, slot.name), Setting(modelled, value))
        given = src.Given(self._ev.as_object(setting))
        if is_it:
            return given
        return src.Branched(
            [
                (lambda: self._ev.choice(setting, "the call that set it"), lambda: given),
                (_true, previous),
            ]
        )


def _is_binder(slot: Slot, name: str) -> bool:
    return slot.name in PIPELINE_SLOTS and BINDER_NAME.fullmatch(name) is not None


def _may_bind_itself(slot: Slot, method: str) -> bool:
    is_use = slot.api in ("opengl", "custom") and method in ("use", "Use")
    return slot.name in PIPELINE_SLOTS and (is_use or method in BINDS_ITSELF)


def _true() -> Term:
    return TRUE
