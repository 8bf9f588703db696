"""The value that a `Source` amounts to."""

from __future__ import annotations

import math
from typing import TYPE_CHECKING

from shaderlint.evaluator import sources as src
from shaderlint.evaluator.flow import Step
from shaderlint.evaluator.frames import (
    OBJECT,
    WHOLE,
    Expr,
    Field,
    Frame,
    Local,
    Path,
    Point,
    Variable,
    wants_object,
)
from shaderlint.evaluator.names import declarator_of, sole_signature
from shaderlint.evaluator.reaching import equals
from shaderlint.evaluator.types import UNKNOWN, Type, numeric
from shaderlint.evaluator.writes import possible_writers, root_of, writes_to
from shaderlint.facts import Stride
from shaderlint.languages.dialects import OUT_QUALIFIERS, SMART_POINTERS
from shaderlint.limits import MAX_BRANCHES
from shaderlint.names.lookup import parameters_of
from shaderlint.symbolic.arithmetic import INTEGERS
from shaderlint.symbolic.rewrite import Rewriter, subterms
from shaderlint.symbolic.terms import ZERO, Term, apply, const, opaque, unknown
from shaderlint.syntax import ir
from shaderlint.syntax.definitions import Record

if TYPE_CHECKING:
    from shaderlint.evaluator.values import Evaluator

_WORKING = object()


class Variables:
    def __init__(self, evaluator: Evaluator) -> None:
        self._ev = evaluator
        self._values: dict[tuple[src.Source, str], Term | object | None] = {}
        self.strides: dict[tuple[Term, Term], Stride] = {}

    def value(self, source: src.Source | None, to: Type = UNKNOWN) -> Term | None:
        """None where nothing wrote the value. `to` is the declared type of what holds it."""
        if source is None:
            return None
        key = source, to.name
        if key in self._values:
            known = self._values[key]
            if known is _WORKING:
                return self._ev.lost(self._ev.fresh(), "a value that depends on itself")
            assert known is None or isinstance(known, Term)
            return known
        self._values[key] = _WORKING
        effort, shortcuts = self._ev.effort, self._ev.effort.shortcuts
        term = self._value(source, to) if effort.descend() else self._ev.too_deep(key)
        effort.depth -= 1
        if shortcuts == effort.shortcuts:
            self._values[key] = term
        else:
            del self._values[key]
        return term

    def _value(self, source: src.Source, to: Type) -> Term | None:
        ev = self._ev
        match source:
            case src.Assigned():
                if source.into and not to.width and not source.value.frame.dialect.script:
                    to = own if (own := source.into()).width else to
                return ev.converted(source.value, source.path, to)
            case src.Given():
                return source.term
            case src.Unset():
                return self.value(ev.unset(source), to)
            case src.Initial():
                return self.value(ev.initial(source), to)
            case src.Altered():
                is_lazy = source.inside and wants_object(source.path)
                return ev.as_object(source) if is_lazy else self._altered(source, to)
            case src.Passed():
                if wants_object(source.path):
                    return ev.as_object(source)
                return ev.left_by(source, self.value(self.effect(source), to))
            case src.Branched():
                return self._branched(source, to)
            case src.Several():
                return self._several(source, to)
            case src.Carried():
                if wants_object(source.path):
                    return ev.as_object(source)
                return self._carried(source, to)

    def _altered(self, source: src.Altered, to: Type) -> Term | None:
        previous = self.value(source.previous(), to)
        if source.inside and source.path != (WHOLE,):
            return previous
        written = self._ev.converted(source.value, source.path, to)
        if source.path[-1:] == (WHOLE,):
            is_all = previous is None or previous == written
            return written if is_all else opaque("parts", (written, previous or written))
        return self._ev.either(source, written, previous)

    def effect(self, passed: src.Passed) -> src.Source | None:
        """Where a value comes from once a call has had the chance to write it."""
        ev = self._ev
        if self.is_copied(passed):
            return passed.previous()
        frame = ev.calls.enter(passed.call)
        if frame is None:
            return ev.written_outside(passed)
        inner = self.seen_inside(passed, frame)
        if inner is None or not ev.reaching.writes_in(frame, *inner):
            return passed.previous()
        return ev.reaching.at_exit(frame, *inner)

    def seen_inside(self, passed: src.Passed, frame: Frame) -> tuple[Variable, Path] | None:
        """The variable, and the path in it, by which a callee can write what it was passed."""
        if passed.variable:
            return passed.variable, passed.path
        if passed.inside:
            return None
        if passed.position == src.RECEIVER and frame.parameters:
            if "this" in (first := frame.parameters[0]).qualifiers:  # C#'s extension method
                own = Local(first.name, frame, frame.flow.head, first)
                return (own, passed.path) if passed.path[:1] not in ((), (OBJECT,)) else None
        if passed.position == src.RECEIVER:
            field, owner = next(iter(passed.path), None), self._ev.names.own_class(frame)
            if not isinstance(field, str) or field in (WHOLE, OBJECT):
                return None
            return self._ev.names.field(owner, field, frame), passed.path[1:]
        parameter = self.parameter_for(passed, frame)
        is_shared = parameter is not None and self._by_reference(parameter, passed)
        return (parameter, passed.path) if parameter and is_shared else None

    def is_copied(self, passed: src.Passed) -> bool:
        """Whether a function's head shows that it cannot write an argument. Its body can wait."""
        call = passed.call
        if passed.position < 0 or call.frame.dialect.shares_objects:
            return False
        signature = sole_signature(self._ev.calls.candidates(call))
        if signature is None or passed.position >= len(signature.parameters):
            return False
        parameter = signature.parameters[passed.position]
        if passed.explicit:
            return _is_constant(parameter, passed.path)
        return not self._takes_address(parameter, passed)

    def is_by_address(self, passed: src.Passed) -> bool:
        """Whether any function that a call can mean declares that it may write an argument."""
        heads = (parameters_of(found) or () for found in self._ev.calls.candidates(passed.call))
        taken = (each for head in heads for each in head[passed.position : passed.position + 1])
        return any(self._takes_address(each, passed) for each in taken)

    def parameter_for(self, passed: src.Passed, frame: Frame) -> Local | None:
        assert isinstance(passed.call.node, (ir.Call, ir.Construct))
        argument = passed.call.node.arguments[passed.position]
        for parameter in frame.parameters:
            bound = frame.arguments.get(parameter.name)
            if bound is not None and bound.node is argument:
                return Local(parameter.name, frame, frame.flow.head, parameter)
        return None

    def _by_reference(self, parameter: Local, passed: src.Passed) -> bool:
        declarator = parameter.declarator
        assert declarator is not None
        if self._takes_address(declarator, passed):
            return True
        if passed.explicit:
            return not _is_constant(declarator, passed.path)
        if not passed.path or not parameter.frame.dialect.shares_objects:
            return False
        # A parameter that is only given another object leaves the caller's alone.
        flow, name = parameter.frame.flow, parameter.name
        writes = (write for step in possible_writers(flow, name) for write in writes_to(step, name))
        whole = [w.kind == "assign" and isinstance(w.target, ir.Name) for w in writes]
        given = parameter.frame.arguments[name]
        return not (whole and all(whole)) and self.is_shared(given, unless_known=True)

    def _takes_address(self, parameter: ir.Declarator, passed: src.Passed) -> bool:
        ev, written, frame = self._ev, parameter.type, passed.call.frame
        if written is not None and written.name in SMART_POINTERS and passed.path:
            return True
        if _is_constant(parameter, passed.path):
            return False
        if written is None or not OUT_QUALIFIERS.isdisjoint(parameter.qualifiers):
            return not OUT_QUALIFIERS.isdisjoint(parameter.qualifiers)
        # A shader's arrays are copied.
        is_address = written.pointer or (written.dimensions and not frame.dialect.shader)
        if written.reference or (is_address and (passed.path or ev.follows_pointers)):
            return True
        may_be_alias = frame.unit.language == "cpp" and not (passed.path or numeric(written.name))
        alias = ev.lookup.record(frame.unit, written.name, frame.scope) if may_be_alias else None
        if alias is None or not isinstance(record := alias.definition, Record):
            return False
        targets = record.body.bases if record.kind == "alias" and record.body else ()
        return any("&" in each.code.texts and "const" not in each.code.texts for each in targets)

    def is_shared(self, value: Expr, unless_known: bool = False) -> bool:
        """Whether a copy of a value is the same object."""
        language, of = value.frame.unit.language, self._ev.types.of(value)
        if not value.frame.dialect.shares_objects or value.frame.dialect.script:
            return of.pointer or value.frame.dialect.script
        if of.record is not None and isinstance(record := of.record.definition, Record):
            return not record.is_struct
        return of.is_array or (not of.width and (unless_known or language == "gdscript"))

    def _branched(self, source: src.Branched, to: Type) -> Term | None:
        if len(source.arms) == 1:
            return self.value(source.arms[0][1](), to)
        if len(source.arms) > MAX_BRANCHES:
            return self._ev.lost(self._ev.fresh(), "a value with too many branches")
        taken: list[tuple[Term, Term]] = []
        for test, arm in source.arms:
            holds = test()
            if holds.value != 0 and (term := self.value(arm(), to)) is not None:
                taken.append((holds, term))
                if holds.value:
                    break
        return chained(taken)

    def _several(self, source: src.Several, to: Type) -> Term | None:
        found = ((at, self.value(each, to)) for at, each in enumerate(source.sources))
        terms = [(at, term) for at, term in found if term is not None]
        if not terms:
            return self.value(source.otherwise(), to)
        choice = unknown(source.key, source.label, "choice", "int", detail=source.of)
        return chained([(apply("==", choice, const(at)), term) for at, term in terms])

    def _carried(self, source: src.Carried, to: Type) -> Term | None:
        writes = [(step, each) for step, each in source.writes if self._writes(each)]
        if not writes:
            return self.value(source.entry(), to)
        ev, loop = self._ev, Point(source.loop, source.frame)
        key = source.frame.number, source.loop.number, source.variable.name, source.path
        entry = self.value(source.entry(), to)
        if len(writes) == 1 and (term := self._by_element(source, *writes[0], entry, to)):
            return term
        if entry is not None and len(writes) == 1 and not source.ended:
            step, write = writes[0]
            every_round = step.parent is source.loop or (
                step.parent is not None and step.parent.parent is source.loop and not step.guard
            )
            if every_round and isinstance(write, src.Assigned):
                if term := self._induction(entry, write, source, loop):
                    return term
        if entry is not None and len(writes) == 1 and self._is_tally(*writes[0], source):
            if counted := ev.tally((*key, source.ended), source.variable.name, entry):
                return counted
        changed = ev.lost((*key, source.ended), f"`{source.variable.name}`, which a loop changes")
        inputs = [changed, *([entry] if entry else [])]
        if not source.ended:
            inputs.append(ev.conditions.iteration(loop))
        return opaque("carried", inputs, to.kind if to.width else "unknown")

    def _by_element(
        self, carried: src.Carried, step: Step, write: src.Source, entry: Term | None, to: Type
    ) -> Term | None:
        """Where each round of a loop writes its own element of an array, and no other."""
        ev, loop = self._ev, Point(carried.loop, carried.frame)
        rounds = ev.conditions.iteration(loop)
        if not carried.ended:
            tests = (equals(part, ZERO) for part in carried.path if isinstance(part, Term))
            is_own = any(each.op == "==" and each.args[0] == rounds for each in tests)
            return entry if is_own and isinstance(write, src.Assigned) else None
        if not isinstance(write, src.Altered) or write.same is None or carried.loop.jumps:
            return None
        test, body = write.same(), step.parent
        if test.op != "==" or test.args[0] != rounds or test.args[1].value is None:
            return None
        if body is None or body.parent is not carried.loop or body.jumps:
            return None
        in_round = Rewriter({rounds: test.args[1]})
        held = ev.conditions.inside(Point(body, carried.frame))
        if not all(in_round(each.term).value for each in held):
            return None
        return in_round(ev.converted(write.value, write.path, to))

    def _is_tally(self, step: Step, write: src.Source, carried: src.Carried) -> bool:
        """Whether a loop adds one in only some of its rounds."""
        if not isinstance(write, src.Assigned) or not isinstance(
            node := write.value.node, ir.Binary
        ):
            return False
        arm = step.parent
        while arm is not None and arm is not carried.loop and arm.kind != "branch":
            arm = arm.parent
        return (
            arm is not carried.loop
            and node.operator == "+"
            and self._is_variable(write.value.at(node.left), carried)
            and self._ev.value(write.value.at(node.right)).value == 1
        )

    def _writes(self, source: src.Source) -> bool:
        if isinstance(source, src.Passed):
            return self.effect(source) is not None
        if isinstance(source, src.Altered):
            return not source.inside or source.path == (WHOLE,)
        return True

    def _induction(
        self, start: Term, write: src.Assigned, carried: src.Carried, loop: Point
    ) -> Term | None:
        """The value in a given round, where each round does the same thing to it."""
        ev, update = self._ev, write.value
        if not isinstance(update.node, ir.Binary):
            return None
        operator, left, right = update.node.operator, update.node.left, update.node.right
        if operator in "+*" and self._is_variable(update.at(right), carried):
            left, right = right, left
        if not self._is_variable(update.at(left), carried):
            return None
        step, rounds = ev.component(update.at(right), write.path), ev.conditions.iteration(loop)
        if rounds in subterms(step):
            return None
        origin = update.origin
        if operator in ("+", "-"):
            if operator == "+":
                self.strides[start, rounds] = Stride(start, step, rounds, start.origin or origin)
            return apply(operator, start, apply("*", rounds, step, origin=origin), origin=origin)
        if step.value is None or step.value < 1 or start.kind not in INTEGERS:
            return None
        bits = step.value if operator in ("<<", ">>") else math.log2(step.value)
        shift = {"<<": "<<", "*": "<<", ">>": ">>", "/": ">>", "//": ">>"}.get(operator)
        if shift is None or bits != int(bits):
            return None
        return apply(shift, start, apply("*", rounds, const(int(bits))), origin=origin)

    def _is_variable(self, expr: Expr, carried: src.Carried) -> bool:
        root = root_of(expr.node)
        if root is None or self._ev.names.variable(expr.at(root)) != carried.variable:
            return False
        read: Path = self._ev.reaching.path_of(expr, root)
        return read == carried.path[: len(read)]


def chained(arms: list[tuple[Term, Term]]) -> Term | None:
    if not arms:
        return None
    term = arms[-1][1]
    for test, value in reversed(arms[:-1]):
        term = apply("select", test, value, term, origin=value.origin)
    return term


def _is_constant(parameter: ir.Declarator, path: Path) -> bool:
    fields = (declarator_of(part.variable.found) for part in path if isinstance(part, Field))
    return "const" in parameter.qualifiers and not any(
        "mutable" in field.qualifiers for field in fields if field
    )
