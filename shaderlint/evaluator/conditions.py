"""What holds at a point: the branches around it, and the exits and asserts before it."""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Callable, Iterator
from functools import reduce
from typing import TYPE_CHECKING

from shaderlint.evaluator.flow import ASSERTS, CONTINUES, LEAVES, Arm, Step
from shaderlint.evaluator.frames import Expr, Frame, Point, callee_name
from shaderlint.facts import Cause, Condition
from shaderlint.limits import MAX_BRANCHES
from shaderlint.symbolic.terms import (
    FALSE,
    ONE,
    TRUE,
    ZERO,
    Origin,
    Term,
    apply,
    conjuncts,
    negate,
    unknown,
)
from shaderlint.syntax import ir

if TYPE_CHECKING:
    from shaderlint.evaluator.values import Evaluator

_STEPS_FOR_CONSTANT = 24
Relevant = Callable[[Step], bool]
_ASSERTED_RELATIONS = {"eq": "==", "equal": "==", "le": "<=", "lt": "<", "ge": ">=", "gt": ">"}


def both(left: Term, right: Term) -> Term:
    return apply("&&", left, right)


def _parts(term: Term, origin: Origin, cause: Cause) -> list[Condition]:
    return [Condition(part, origin, cause) for part in conjuncts(term)]


class Conditions:
    def __init__(self, evaluator: Evaluator) -> None:
        self._ev = evaluator
        self._dead: dict[tuple[Step, Frame], bool] = {}
        self._held: dict[Point, tuple[Condition, ...]] = {}

    def iteration(self, loop: Point) -> Term:
        """Its detail says whether the loop goes through a collection, and so takes every round."""
        key, test = ("round", loop.frame.number, loop.step.number), loop.step.condition
        return unknown(key, "i", "iteration", "int", detail=bool(test and test.is_each) or None)

    def test(self, arm: Arm, frame: Frame) -> Term:
        if arm.default:
            return TRUE
        if arm.test is None:
            return self._ev.lost((frame.number, arm.body.number), "a condition", "bool")
        tested = Point(arm.test, frame).expr
        if not arm.labels:
            return self._ev.test(tested)
        subject = self._ev.value(tested)
        equal = [apply("==", subject, self._ev.value(Point(k, frame).expr)) for k in arm.labels]
        return reduce(lambda left, right: apply("||", left, right), equal)

    def taken(self, point: Point) -> Term:
        """That the branches around a point lead to it."""
        step, frame = point
        term = TRUE
        while (parent := step.parent) is not None:
            if parent.kind == "branch":
                for condition in self._entered(parent, step, frame):
                    term = both(condition.term, term)
            elif parent.kind == "loop":
                return self._ev.lost((frame.number, step.number), "an exit from a loop", "bool")
            step = parent
        return term

    def rules_out(self, point: Point) -> bool:
        """Whether a bounded search of the branches around a point shows it to be dead code."""
        step, frame = point
        while (parent := step.parent) is not None:
            if parent.kind == "branch":
                if (step, frame) not in self._dead:
                    with self._ev.effort.bounded(_STEPS_FOR_CONSTANT):
                        held = self._entered(parent, step, frame)
                    self._dead[step, frame] = any(each.term.value == 0 for each in held)
                if self._dead[step, frame]:
                    return True
            step = parent
        return False

    def at(self, point: Point) -> tuple[Condition, ...]:
        """All that holds at a point, from its own function and the calls above it."""
        held = self._held.get(point)
        if held is None:
            step, frame = point
            if step.guard is not None:
                above = self.at(Point(step.guard, frame))
                held = (*above, *self._survived(Point(step.guard, frame)))
            elif step.parent is not None:
                held = (*self.at(Point(step.parent, frame)), *self.inside(point))
            else:
                held = self.around(frame.call) if frame.call else ()
            self._held[point] = held
        return held

    def around(self, expr: Expr) -> tuple[Condition, ...]:
        """As `at`, with the `?:`, `&&` and `||` that an expression lies under."""
        held = self.at(expr.point)
        node: ir.Node | None = expr.step.code.node
        target = expr.node
        while node is not None and node is not target:
            parts = node.children()
            inner = next((p for p in parts if p.first <= target.first <= p.last), None)
            short_circuits = isinstance(node, ir.Binary) and node.operator in ("&&", "||")
            if (
                inner
                and inner is not parts[0]
                and (short_circuits or isinstance(node, ir.Conditional))
            ):
                first = expr.at(parts[0])
                test = self._ev.truth(first)
                positive = (
                    node.operator == "&&" if isinstance(node, ir.Binary) else inner is parts[1]
                )
                held += (*_parts(test if positive else negate(test), first.origin, "branch"),)
            node = inner
        return held

    def about(self, point: Point, relevant: Relevant) -> Iterator[Condition]:
        """What holds at a point in its own function, going only by the tests that are relevant."""
        step, frame = point
        while True:
            guard = step.guard
            while guard is not None:
                if any(map(relevant, _tests_in(guard))):
                    yield from self._survived(Point(guard, frame))
                guard = guard.guard
            if (parent := step.parent) is None:
                return
            tests = [arm.test for arm in parent.arms if arm.body.number <= step.number]
            if any(test and relevant(test) for test in (*tests, parent.condition)):
                yield from self.inside(Point(step, frame))
            step = parent

    def comes_round(self, point: Point) -> Iterator[Condition]:
        """What must hold after a point for the loop around it to go round again."""
        step, frame = point
        for loop in step.loops()[:1]:
            body = next(child for child in loop.children if child.holds(step))
            for later in body.children:
                if later.number > step.number and later.jumps & CONTINUES:
                    return
                if later.number > step.number and later.jumps & ~ASSERTS and not later.stops:
                    yield from self._survived(Point(later, frame))
            last = loop.children[-1]
            if loop.condition is None and last.kind == "code":
                tested = Point(last, frame).expr
                if not isinstance(tested.node, ir.Assign):
                    yield from _parts(self._ev.truth(tested), tested.origin, "loop")

    def inside(self, point: Point) -> list[Condition]:
        """What a step's parent, as a branch or a loop, says about it."""
        step, frame = point
        parent = step.parent
        assert parent is not None
        if parent.kind == "branch":
            return self._entered(parent, step, frame)
        test = parent.condition
        if test is None or test is step:
            return []
        tested = Point(test, frame).expr
        term = self._in_range(tested) if test.is_each else self._ev.truth(tested)
        return _parts(term, tested.origin, "loop")

    def _entered(self, branch: Step, body: Step, frame: Frame) -> list[Condition]:
        held = []
        arms = branch.arms
        if len(arms) > MAX_BRANCHES:
            # Each arm would repeat the tests of all those before it.
            key = frame.number, body.number
            earlier = self._ev.lost(key, "the earlier branches", "bool")
            held += _parts(earlier, self._origin(branch, frame), "branch")
            at = bisect_left(arms, body.number, 0, len(arms) - 1, key=lambda arm: arm.body.number)
            arms = [arms[at] if arms[at].body is body else arms[-1]]
        for arm in arms:
            origin = Point(arm.test, frame).expr.origin if arm.test else self._origin(branch, frame)
            if branch.irregular:
                key = frame.number, body.number
                return _parts(self._ev.lost(key, "a case", "bool"), origin, "branch")
            test = self.test(arm, frame)
            held += _parts(test if arm.body is body else negate(test), origin, "branch")
            if arm.body is body:
                break
        return held

    def _in_range(self, each: Expr) -> Term:
        assert isinstance(each.node, (ir.Declare, ir.Unparsed)) and each.step.parent is not None
        collection = each.node.declarators[0].value if each.node.children() else None  # type: ignore[union-attr]
        if not isinstance(collection, ir.Call) or callee_name(collection) != "range":
            return TRUE
        start, stop, step = self.range_of(each.at(collection))
        rounds = self.iteration(Point(each.step.parent, each.frame))
        current = apply("+", start, apply("*", rounds, step))
        return apply(">" if (step.value or 1) < 0 else "<", current, stop, origin=each.origin)

    def range_of(self, call: Expr) -> tuple[Term, Term, Term]:
        assert isinstance(call.node, ir.Call)
        given = [self._ev.value(call.at(argument)) for argument in call.node.arguments]
        if len(given) < 2:
            return ZERO, given[0] if given else ZERO, ONE
        return given[0], given[1], given[2] if given[2:] else ONE

    def _survived(self, point: Point) -> list[Condition]:
        step, frame = point
        cause: Cause = "return" if step.jumps & LEAVES else "skip"
        if step.jumps == ASSERTS:
            cause = "assert"
        return _parts(self.survives(step, frame), self._origin(step, frame), cause)

    def _origin(self, step: Step, frame: Frame) -> Origin:
        test = next(_tests_in(step), frame.flow.head)
        return Point(test, frame).expr.origin

    def survives(self, step: Step, frame: Frame) -> Term:
        """That control comes out at the end of a step."""
        if not step.jumps:
            return TRUE
        if step.stops:
            return FALSE
        if step.kind == "code":
            return self._asserted(Point(step, frame).expr)
        if step.kind == "block":
            return reduce(both, [self.survives(child, frame) for child in step.children], TRUE)
        if step.kind == "loop" or step.irregular:
            return self._ev.lost((frame.number, step.number), "an exit from a loop", "bool")
        term = TRUE
        for arm in reversed(step.arms):
            test, inner = self.test(arm, frame), self.survives(arm.body, frame)
            if inner.value == 0:
                term = both(negate(test), term)
            elif term.value == 0:
                term = both(test, inner)
            elif inner != term:
                term = both(apply("||", negate(test), inner), apply("||", test, term))
        return term

    def _asserted(self, statement: Expr) -> Term:
        call = statement.node
        while isinstance(call, ir.Binary) and call.operator == "<<":  # a streamed message
            call = call.left
        if not isinstance(call, ir.Call) or not call.arguments:
            return TRUE
        first, name = call.arguments[0], callee_name(call).lower().rstrip("!")
        for ending, operator in _ASSERTED_RELATIONS.items():
            if name.endswith(("_" + ending, "are" + ending)) and call.arguments[1:]:
                left, right = (self._ev.value(statement.at(a)) for a in call.arguments[:2])
                return apply(operator, left, right, origin=statement.origin)
        is_plain = name == "assert" and isinstance(first, (ir.Name, ir.Call))
        if (is_plain or isinstance(first, (ir.Binary, ir.Unary))) and "false" not in name:
            term = self._ev.truth(statement.at(first))
            return term if term.value is None else TRUE
        return TRUE


def _tests_in(step: Step) -> Iterator[Step]:
    """The tests and asserts that decide whether control leaves a step early."""
    if step.kind == "code":
        yield step
    yield from (arm.test for arm in step.arms if arm.test)
    for inner in (*step.children, *(arm.body for arm in step.arms)):
        if inner.jumps:
            yield from _tests_in(inner)
