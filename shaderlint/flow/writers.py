"""The writes that reach a point of host code: by an alias, a closure or a callee as well."""

from __future__ import annotations

from collections.abc import Hashable, Iterator, Sequence
from dataclasses import replace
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
from shaderlint.flow.effects import Effect, called_in
from shaderlint.flow.escapes import Escapes, frames_above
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
        self._effects: dict[tuple[str, bool], Effect] = {}
        self._writes: dict[object, Sequence[Write]] = {}
        self._aliased: dict[Local, Expr | None] = {}

    def aliased(self, local: Local) -> Expr | None:
        """The variable, or the part of one, for which a local is only another name."""
        if local not in self._aliased:
            self._aliased[local] = None
            self._aliased[local] = self._find_aliased(local)
        return self._aliased[local]

    def _find_aliased(self, local: Local) -> Expr | None:
        frame, declarator = local.frame, local.declarator
        first = (
            next(iter(writes_to(local.step, local.name)), None) if local.step.number > 0 else None
        )
        if first is None or first.value is None or first.kind == "argument":
            return None
        value = Expr(first.value, local.step, frame)
        if root_of(value.node) is None or value.text in ("this", "self", "None", "null"):
            return None
        if isinstance(value.node, ir.Cast) and isinstance(value.node.operand, ir.Member):
            return None  # memory that a library has mapped
        written = declarator.type if declarator else None
        if local.step.is_each:
            # In `for (auto& buffer : buffers)`, what is made for one is made for any.
            is_object = self._host.types.of_variable(local).record is not None
            if (
                not (written and written.reference and is_object)
                or "const" in local.step.code.texts
            ):
                return None
            span = value.node.first, value.node.last
            return value.at(ir.Index(*span, value.node, (ir.Opaque(*span),)))
        if declarator and written and (written.reference or "ref" in declarator.qualifiers):
            is_function = not self._host.types.of(value).name and self._host.calls.named_by(value)
            return None if is_function else value
        whole = value.node.children()[0] if ir.is_unpacked(value.node) else value.node
        is_address = isinstance(whole, ir.Unary) and whole.operator == "&"
        is_address |= (
            frame.unit.language == "rust"
            and whole is not value.node
            and value.at(whole).text == "this"
        )
        is_address = is_address and not self._host.calls.named_by(value)
        is_array = written and written.pointer and self._host.types.of(value).is_array
        is_shared = is_address or is_array or self._host.variables.is_shared(value)
        if is_shared and not _is_rebound(frame.flow, local.name, first):
            root = root_of(value.node)
            assert root is not None
            return value if is_address or not _is_rebound(frame.flow, root.name, first) else None
        return None

    def through_alias(self, variable: Variable, path: Path) -> tuple[Variable, Path]:
        while isinstance(variable, Local) and (target := self.aliased(variable)):
            declared = variable.declarator.type if variable.declarator else None
            is_copy = target.frame.dialect.shares_objects and not isinstance(target.node, ir.Unary)
            if is_copy and not (declared and declared.reference) and path in ((), ("@",)):
                break
            root = root_of(target.node)
            assert root is not None
            if isinstance(target.node, ir.Member) and self._host.qualified(target):
                break
            outer = self._host.names.variable(target.at(root))
            if outer == variable:
                break
            variable, path = outer, (*self.path_of(target, root), *path)
        return variable, path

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
        return named != variable and self.through_alias(named, ("?",))[0] != variable

    def written_by(self, target: Expr, root: ir.Node, is_call: bool) -> tuple[Variable, Path]:
        variable, written = super().written_by(target, root, is_call)
        # A callee may write inside what it is handed.
        variable, written = self.through_alias(variable, (*written, *["?"] * is_call))
        return variable, written[: len(written) - is_call]

    def candidates(self, frame: Frame, variable: Variable) -> list[Step]:
        key = frame, (variable.name, variable.api) if isinstance(variable, Slot) else variable
        if key not in self._candidates:
            flow = frame.flow
            steps = [] if isinstance(variable, Slot) else possible_writers(flow, variable.name)
            more = [
                s for name in self._names(flow, variable)[1:] for s in possible_writers(flow, name)
            ]
            if isinstance(variable, Slot) or self._effect(frame, variable):
                more += [step for step in flow.codes if called_in(step)]
            more += [step for step in flow.nesting if self._is_written_in(step, frame, variable)]
            self._candidates[key] = (
                sorted({*steps, *more}, key=lambda s: s.number) if more else steps
            )
        return self._candidates[key]

    def _names(self, flow: Flow, variable: Variable) -> list[str]:
        """Its own name, then those of the locals that may stand for it or hold its address."""
        if isinstance(variable, Slot):
            return []
        is_field = isinstance(variable, Stored) and variable.owner is not None
        own = ["this", *holders(flow, "this")] if is_field else []
        return list(dict.fromkeys([variable.name, *holders(flow, variable.name), *own]))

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
        # With no write in sight the value is sought among all the writers, so none is missed.
        is_set = any(is_assigned(each.flow, name) for each in frames_above(frame))
        if (name, is_set) not in self._effects:
            is_global = (
                variable.owner is None
                if isinstance(variable, Stored)
                else variable.frame.name == "<top>"
            )

            def is_defined_beside(method: str) -> bool:
                return self._host.is_defined_with(method, (name,))

            self._effects[name, is_set] = Effect(
                self._host,
                lambda flow: bool(possible_writers(flow, name)),
                is_defined_beside if is_set and is_global and files_with(db, name) else None,
                same_file=not is_set,
            )
        return self._effects[name, is_set]

    def _is_written_in(self, step: Step, frame: Frame, variable: Variable) -> bool:
        """Whether a statement hands on a function that assigns to a variable."""
        is_handed_on = not isinstance(variable, Slot) and bool(called_in(step))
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
            for name in self._names(frame.flow, variable)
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
                    if has_function or may_run or name in names:
                        found.append(Write("call", node, node.last, node, explicit=has_function))
                elif isinstance(node, ir.Declarator) and node.type and node.type.name in names:
                    found.append(Write("unseen", node, node.first))  # its constructor or destructor
        if not isinstance(variable, Slot) and self._escapes.may_run_writer(point, variable):
            found.append(Write("unseen", step.code.node, step.code.node.last))
        found.sort(key=lambda write: (write.end, write.kind in ("assign", "declare")))
        return found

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
        if isinstance(target, ir.Name) and target.name == "this" and write.value is not None:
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
        if is_handed_on:
            frames = [ev.calls.nested(call.point, each) for each in call.step.code.functions]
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


def _is_rebound(flow: Flow, name: str, but: Write) -> bool:
    assigned = (w for step in possible_writers(flow, name) for w in writes_to(step, name))
    whole = [
        w for w in assigned if w is not but and w.kind == "assign" and root_of(w.target) is w.target
    ]
    return len(whole) > flow.dialect.assignment_declares * (name != getattr(but.target, "name", ""))
