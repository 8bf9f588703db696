"""The writes that reach a point of host code: by an alias, a closure or a callee as well."""

from __future__ import annotations

from collections.abc import Hashable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING

from shaderlint.evaluator import sources as src
from shaderlint.evaluator.aggregates import LENGTHS, MAPS
from shaderlint.evaluator.flow import Arm, Flow, Step, flow_of, nested_flows
from shaderlint.evaluator.frames import (
    Expr,
    Field,
    Frame,
    Local,
    Path,
    Point,
    Stored,
    Variable,
    callee_name,
    wants_object,
)
from shaderlint.evaluator.reaching import Reaching
from shaderlint.evaluator.writes import (
    Write,
    is_assigned,
    possible_writers,
    root_of,
    writes_to,
)
from shaderlint.flow.accessors import UNCHANGED, Accessors, accessors_in
from shaderlint.flow.callbacks import invocation
from shaderlint.flow.effects import Effect, called_in
from shaderlint.flow.escapes import Escapes, frames_above, is_set_in
from shaderlint.flow.holders import CLOSURE, assigns_inside, holders
from shaderlint.flow.modelled import name_of
from shaderlint.flow.redundancy import tests_own_record
from shaderlint.flow.state import Slot
from shaderlint.languages.dialects import CONSTANT_QUALIFIERS
from shaderlint.source.words import files_with
from shaderlint.syntax import ir

if TYPE_CHECKING:
    from shaderlint.flow.host import HostEvaluator

_BLANKS = ("0", "nullptr", "NULL", "null", "VK_NULL_HANDLE")


class HostReaching(Reaching):
    def __init__(self, evaluator: HostEvaluator) -> None:
        super().__init__(evaluator)
        self._host = evaluator
        self._escapes = Escapes(evaluator)
        self._candidates: dict[tuple[Frame, Hashable], list[Step]] = {}
        self._effects: dict[tuple[str, bool | None], Effect] = {}
        self._writes: dict[object, Sequence[Write]] = {}
        self._accessors = Accessors(evaluator)
        self._all_names: dict[tuple[Frame, Variable], list[str]] = {}

    def assigned(self, point: Point, variable: Variable) -> Iterator[src.Source]:
        """A statement's own assignments to a variable."""
        for write in writes_to(point.step, variable.name):
            if write.kind == "assign" and (
                found := self.of_write(write, point, variable, (), src.nothing)
            ):
                yield found

    def is_written_after_capture(self, local: Local) -> bool:
        flow = local.frame.flow
        first = next(iter(flow.nesting), flow.exit)
        later = (step for step in possible_writers(flow, local.name) if step.number > first.number)
        is_set = any(w.kind == "assign" for step in later for w in writes_to(step, local.name))
        return is_set or any(is_assigned(inner, local.name) for inner in nested_flows(flow))

    def _is_another(self, target: Expr, root: ir.Node, variable: Variable) -> bool:
        named = self._host.names.variable(target.at(root))
        return named != variable and self._host.aliases.through(named, ("?",))[0] != variable

    def written_by(self, target: Expr, root: ir.Node, is_call: bool) -> tuple[Variable, Path]:
        variable, written = super().written_by(target, root, is_call)
        for node in target.node.walk() if written and isinstance(variable, Stored) else ():
            if isinstance(node, ir.Member) and root_of(node) is root is not node:
                if qualified := self._host.qualified(target.at(node)):  # `Class.name`
                    variable, written = qualified, self.path_of(target, node)
                    break
        # A callee may write inside what it is handed.
        variable, written = self._host.aliases.through(variable, (*written, *["?"] * is_call))
        return variable, written[: len(written) - is_call]

    def candidates(self, frame: Frame, variable: Variable) -> list[Step]:
        key = frame, (variable.name, variable.api) if isinstance(variable, Slot) else variable
        if key not in self._candidates:
            flow = frame.flow
            steps = [] if isinstance(variable, Slot) else possible_writers(flow, variable.name)
            more = [
                s for name in self._names(frame, variable)[1:] for s in possible_writers(flow, name)
            ]
            if isinstance(variable, Slot) or self._effect(frame, variable):
                more += [step for step in flow.codes if called_in(step)]
            more += [step for step in flow.nesting if self._is_written_in(step, frame, variable)]
            self._candidates[key] = (
                sorted({*steps, *more}, key=lambda s: s.number) if more else steps
            )
        return self._candidates[key]

    def _names(self, frame: Frame, variable: Variable) -> list[str]:
        """Its own name, then the others with which a statement that writes it may start."""
        if isinstance(variable, Slot):
            return []
        if (frame, variable) not in self._all_names:
            flow, name = frame.flow, variable.name
            names = [name, *holders(flow, name)]
            if isinstance(variable, Stored):
                names += self._accessors_of(frame, name)
            elif variable.frame is frame:
                names += self._host.aliases.keepers(variable)
            if isinstance(variable, Stored) and variable.owner is not None:
                names += ["this", *holders(flow, "this")]
            elif _is_global(variable) and frame.dialect.shares_objects:
                steps = (step.code.texts for step in flow.holding(name))
                names += (texts[0] for texts in steps if name in texts[2:5] and texts[1] == ".")
            self._all_names[frame, variable] = list(dict.fromkeys(names))
        return self._all_names[frame, variable]

    def _accessors_of(self, frame: Frame, name: str) -> tuple[str, ...]:
        return accessors_in(self._host.db, frame.unit.path, name) if _is_set(frame, name) else ()

    def _effect(self, frame: Frame, variable: Variable) -> Effect | None:
        """The search for calls that write a variable by its name, where there may be any."""
        name, db = variable.name, self._host.db
        if isinstance(variable, Local):
            home = variable.frame
            if home.function is not home.unit.top_level or not home.dialect.script:
                may_set = possible_writers if _starts_blank(variable) else is_assigned
                if not any(may_set(inner, name) for inner in nested_flows(home.flow)):
                    return None
            elif variable.declarator and "const" in variable.declarator.qualifiers:
                if not isinstance(variable.declarator.value, ir.Construct):
                    return None
        elif variable.found is None and variable.owner is None:
            return None
        if isinstance(variable, Local) and not _is_global(variable):
            # Any other function's variable of that name is its own.
            if (name, None) not in self._effects:
                is_direct = partial(_may_write, (name,))
                self._effects[name, None] = Effect(self._host, is_direct, only_nested=True)
            return self._effects[name, None]
        is_set = _is_set(frame, name)
        if (name, is_set) not in self._effects:
            is_global, words = _is_global(variable), (name, *self._accessors_of(frame, name))

            def is_defined_beside(method: str) -> bool:
                return self._host.is_defined_with(method, (name,))

            self._effects[name, is_set] = Effect(
                self._host,
                partial(_may_write, words),
                is_defined_beside if is_set and is_global and files_with(db, name) else None,
                same_file=not is_set,
            )
        return self._effects[name, is_set]

    def _is_written_in(self, step: Step, frame: Frame, variable: Variable) -> bool:
        """Whether a statement hands on a function that assigns to a variable."""
        may_call = called_in(step) or step.code.texts[-1] == ")"
        is_handed_on = not isinstance(variable, Slot) and bool(may_call)
        return is_handed_on and assigns_inside(step, frame.flow, variable.name)

    def writes(self, point: Point, variable: Variable) -> Sequence[Write]:
        # Slots differ in the keys that they accept, and not in the calls that set them.
        key = point, (variable.name, variable.api) if isinstance(variable, Slot) else variable
        if key not in self._writes:
            self._writes[key] = self._find_writes(point, variable)
        return self._writes[key]

    def _find_writes(self, point: Point, variable: Variable) -> Sequence[Write]:
        step, frame = point
        if isinstance(variable, Slot):
            names = self._host.state.setting(point, variable)
            # No later question about this state need stop at a statement that cannot set it.
            if not names and step in (candidates := self.candidates(frame, variable)):
                candidates.remove(step)
        else:
            effect = self._effect(frame, variable)
            names = {c.name for c in called_in(step) if effect and effect.may_follow(c, frame)}
        found = [
            write
            for name in self._names(frame, variable)
            if step in possible_writers(frame.flow, name)
            for write in writes_to(step, name)
        ]
        is_handed_on = bool(step.code.functions) and self._is_written_in(step, frame, variable)
        held = {} if isinstance(variable, Slot) else holders(frame.flow, variable.name)
        may_run = not step.code.functions and CLOSURE in map(
            held.get, step.code.texts if held else ()
        )
        inner = (flow_of(each, frame.dialect).words for each in step.code.functions if held)
        if called_in(step) and any(held.get(word) == CLOSURE for words in inner for word in words):
            found.append(Write("unseen", step.code.node, step.code.node.last))
        if names or is_handed_on or may_run:
            whole = step.code.node
            if isinstance(whole, ir.Unparsed):
                return [Write("unparsed", whole, whole.last)]
            for node in whole.walk():
                if isinstance(node, (ir.Call, ir.Construct)) and getattr(node, "type", True):
                    name = (
                        callee_name(node)
                        if isinstance(node, ir.Call)
                        else name_of(point.expr.at(node))
                    )
                    has_function = is_handed_on and ir.Lambda in map(type, node.arguments)
                    is_run = is_handed_on and type(getattr(node, "callee", 0)) is ir.Lambda
                    if has_function or is_run or may_run or name in names:
                        found.append(Write("call", node, node.last, node, explicit=has_function))
                elif isinstance(node, ir.Declarator) and node.type and node.type.name in names:
                    found.append(Write("unseen", node, node.first))  # its constructor or destructor
        if not isinstance(variable, Slot):
            found += self._out_of_sight(point, variable, {write.target for write in found})
        found.sort(key=lambda write: (write.end, write.kind in ("assign", "declare")))
        return found

    def _out_of_sight(self, point: Point, variable: Variable, seen: set[ir.Node]) -> list[Write]:
        whole = point.step.code.node
        unseen = [Write("unseen", whole, whole.last)]
        if self._escapes.may_run_writer(point, variable):
            return unseen
        calls = self._escapes.values_called(point, variable)
        if not all(map(self._host.calls.enter, calls)):
            return unseen
        return [Write("call", c.node, c.node.last, c.node) for c in calls if c.node not in seen]

    def at(self, expr: Expr, variable: Variable, path: Path) -> src.Source:
        if isinstance(variable, Local) and not wants_object(path):
            if self._escapes.is_changed_where_kept(expr.point, variable, path):
                return self._lost(expr.point, variable, path)
        return super().at(expr, variable, path)

    def of_write(
        self, write: Write, point: Point, variable: Variable, path: Path, previous: src.Later
    ) -> src.Source | None:
        found = self._of_write(write, point, variable, path, previous)
        if found and point.frame.flow.skippable and not wants_object(path):
            declared = variable.step.number if isinstance(variable, Local) else -1
            if any(declared <= a < point.step.number <= b for a, b in point.frame.flow.skippable):
                steps = possible_writers(point.frame.flow, variable.name)
                writes = (each for step in steps for each in writes_to(step, variable.name))
                if sum(w.kind in ("assign", "declare") and bool(w.value) for w in writes) > 1:
                    return self._lost(point, variable, path)
        return found

    def _of_write(
        self, write: Write, point: Point, variable: Variable, path: Path, previous: src.Later
    ) -> src.Source | None:
        if write.kind == "unseen":
            return None if wants_object(path) else self._lost(point, variable, path)
        if write.kind == "call":
            call = Expr(write.target, *point)
            if isinstance(variable, Slot):
                return self._host.state.set_by(call, variable, path, previous)
            return self._by_callee(call, write.explicit, variable, path, previous)
        ev, target = self._host, write.target
        if write.kind == "declare" and not wants_object(path) and _outlives_call(variable, path):
            return (
                src.Given(ev.outside(variable, variable.name, path, False))
                if path
                else self._lost(point, variable, path)
            )
        found: src.Source | None = None
        is_number = not wants_object(path) and not isinstance(target, ir.Declarator)
        if is_number and (seen := self._accessors.written(write, point, variable, path, previous)):
            found = None if seen is UNCHANGED else seen
        elif isinstance(target, ir.Name) and target.name == "this" and write.value is not None:
            call, inner = Expr(write.value, *point), (variable.name, *path)
            if write.kind == "argument" and (ev.calls.enter(call) or ev.models.of(call)):
                found = src.Passed(call, write.position, inner, (), False, previous)
        elif not wants_object(path) and self._escapes.is_indirect(write, point, variable, path):
            return self._lost(point, variable, path)
        else:
            found = super().of_write(write, point, variable, path, previous)
        if isinstance(found, src.Passed) and not self.may_change(found):
            return None
        return found

    def overlap(
        self, write: Write, target: Expr, written: Path, path: Path, previous: src.Later
    ) -> src.Source | None:
        """A write to an element lengthens a map, and a JavaScript list."""
        ev, node, frame = self._host, target.node, target.frame
        if type(node) is ir.Index and len(path) == len(written) and path and path[-1] in LENGTHS:
            if write.kind == "assign" and path[:-1] == written[:-1]:
                holder, is_open = target.at(node.base), frame.unit.language == "javascript"
                made = (
                    [each.node for each in ev.objects.makers(holder)]
                    if frame.dialect.script
                    else []
                )
                bare = [each for each in made if isinstance(each, ir.Construct) and not each.type]
                if ev.types.of(holder).name in MAPS or any(
                    is_open or n.names or not n.arguments for n in bare
                ):
                    return src.Given(ev.lost((target, path), f"the length of `{holder.text}`"))
                is_typed = is_open and made and all(getattr(each, "type", None) for each in made)
                if is_typed or (not frame.dialect.script and ev.types.of(holder).element):
                    return None  # An array keeps its length.
        return super().overlap(write, target, written, path, previous)

    def arm_ends(
        self, branch: Point, arms: list[Arm], variable: Variable, path: Path
    ) -> list[src.Later]:
        """Where a bind is skipped as redundant, nothing before it can be another pipeline."""
        ends = super().arm_ends(branch, arms, variable, path)
        if not isinstance(variable, Slot):
            return ends
        binds = [any(self.inside(Point(arm.body, branch.frame), variable, path)) for arm in arms]
        if binds.count(True) != 1 or not tests_own_record(self._host, branch):
            return ends
        if (
            next(self.inside(Point(branch.frame.flow.root, branch.frame), variable, path))[0].number
            < branch.step.number
        ):
            return ends
        return [end if does else src.nothing for end, does in zip(ends, binds, strict=True)]

    def _by_callee(
        self, call: Expr, is_handed_on: bool, variable: Variable, path: Path, previous: src.Later
    ) -> src.Source | None:
        ev = self._host
        functions = call.step.code.functions
        if is_handed_on and any(invocation(ev, call, f).frame is call.frame for f in functions):
            frames = [ev.calls.nested(call.point, each) for each in functions]
            ends = [
                self.at_exit(f, variable, path) for f in frames if self.writes_in(f, variable, path)
            ]
            if not ends or not wants_object(path):
                return self._lost(call.point, variable, path) if ends else None
            return src.Several(
                (call, variable), variable.name, [*ends, *filter(None, [previous()])], src.nothing
            )
        frame = ev.calls.enter(call)
        if frame is None:
            held = holders(call.frame.flow, variable.name)
            words = call.step.code.texts[call.node.first : call.node.last + 1]
            is_own = ev.calls.candidates(call) or CLOSURE in map(held.get, words)
            is_lost = is_own and not wants_object(path)
            return self._lost(call.point, variable, path) if is_lost else None
        is_field = isinstance(variable, Stored) and variable.owner is not None
        if is_field and (isinstance(call.node, ir.Construct) or ev.types.constructed(call)):
            return None
        if frame.function and isinstance(variable, Local) and frame.function.copies(variable.name):
            if not (path and frame.dialect.shares_objects):
                return None
        if not wants_object(path) and self._escapes.is_assigned_by_override(call, variable.name):
            return self._lost(call.point, variable, path)
        is_written = self.writes_in(frame, variable, path)
        return (
            src.Passed(call, src.BELOW, path, (), True, previous, variable) if is_written else None
        )

    def may_change(self, passed: src.Passed) -> bool:
        """Whether a call can write one of its arguments at all."""
        ev, call = self._host, passed.call
        if ev.variables.is_copied(passed):
            return False
        frame = ev.calls.enter(call)
        if frame is None:
            return ev.library.may_write(passed)
        if passed.position == src.RECEIVER:
            field = ev.variables.seen_inside(passed, frame)
            return (
                field is None
                or not isinstance(next(iter(passed.path), None), Field)
                or self.writes_in(frame, *field)
            )
        inner = ev.variables.seen_inside(replace(passed, inside=()), frame)
        if inner is None or not call.frame.dialect.shares_objects or passed.explicit:
            return inner is not None
        return self.writes_in(frame, *inner)


def _may_write(names: tuple[str, ...], flow: Flow) -> bool:
    return any(possible_writers(flow, name) for name in names)


def _is_global(variable: Variable) -> bool:
    if isinstance(variable, Stored):
        return variable.owner is None
    return variable.frame.name == "<top>"


def _is_set(frame: Frame, name: str) -> bool:
    """With no write in sight a value is sought among all its writers, so none is missed."""
    return any(is_set_in(each.flow, name) for each in frames_above(frame))


def _outlives_call(variable: Variable, path: Path) -> bool:
    """A static local's initialiser runs once, and an earlier call may have changed it since."""
    if not isinstance(variable, Local) or variable.declarator is None:
        return False
    qualifiers, flow = variable.declarator.qualifiers, variable.frame.flow
    if "static" not in qualifiers or not qualifiers.isdisjoint(CONSTANT_QUALIFIERS):
        return False
    is_handed_out = any(step.code.texts[-1] == variable.name for step in flow.returns)
    return is_assigned(flow, variable.name) or (is_handed_out and bool(path))


def _starts_blank(local: Local) -> bool:
    """So a closure that only passes it to a call may well be what fills it."""
    declarator, step = local.declarator, local.step
    if declarator is None or local.is_parameter or local.frame.dialect.script:
        return False
    return declarator.value is None or step.code.texts[declarator.value.last] in _BLANKS
