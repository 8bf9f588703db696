"""Statements, for all threads at once: who runs each, and what they hold where ways meet.

A variable is assigned in every thread, and ways that parted are merged by their tests. So what all
threads share stays one value inside a branch that only some of them take.
"""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Hashable, Sequence
from functools import partial, reduce
from typing import NamedTuple

from shaderlint import limits
from shaderlint.evaluator.flow import BREAKS, CONTINUES, RETURNS, THROWS, Arm, Step
from shaderlint.evaluator.frames import Expr, Frame, Point
from shaderlint.facts import Cause
from shaderlint.kernels.machine.lanes import (
    PASSES_FEW,
    TICKET,
    UNSEEN,
    VARIES,
    Lanes,
    Threads,
    fingerprint,
)
from shaderlint.kernels.machine.memory import Log
from shaderlint.kernels.machine.values import Value, computed, may_vary
from shaderlint.languages.barriers import MAY_STOP_GROUP
from shaderlint.symbolic.terms import ANY_GROUP, TRUE, Term
from shaderlint.syntax import ir

Variables = dict[Hashable, Value]
_ASSUMED_ROUNDS = 2
"""Enough to show a barrier missing between the rounds of a loop whose bound is unknown."""
_MOST_PASSES = 3


class GaveUp(Exception):
    pass


class Test(NamedTuple):
    term: Term
    at: Expr
    cause: Cause
    among: Threads
    """Those that may have come to it."""


class Mask(NamedTuple):
    """The threads that run a statement. Each set holds the one before."""

    sure: Threads
    likely: Threads
    """They run it for some value of their own data."""
    may: Threads
    tests: tuple[Test, ...] = ()
    path: frozenset[int] = frozenset()
    """The unknown tests, the same in all threads, that are taken to hold."""
    doubt: int = 0
    """1 where a loop is taken to be entered; 2 under any other guess."""


NOBODY = Mask(0, 0, 0)


class Way(NamedTuple):
    mask: Mask
    variables: Variables
    jump: int = 0


def _conjunction(tests: Sequence[Test]) -> Term:
    return reduce(partial(computed, "&&"), [test.term for test in tests]) if tests else TRUE


def _guards_barrier(test: Expr) -> bool:
    flow, step = test.frame.flow, test.step
    siblings = (step.parent, *step.parent.children) if step.parent else ()
    for owner in siblings:
        if owner.condition is step or any(arm.test is step for arm in owner.arms):
            end = flow.exit.number if owner.jumps & RETURNS and not test.frame.call else owner.end
            waits = (s for word in flow.words & MAY_STOP_GROUP for s in flow.holding(word))
            return any(step.number < each.number <= end for each in waits)
    return False


class Control(ABC):
    def __init__(self, lanes: Lanes) -> None:
        self.lanes = lanes
        self.log = Log(lanes)
        self.mask = Mask(lanes.everyone, lanes.everyone, lanes.everyone)
        self.variables: Variables = {}
        self.passes_over = False
        """Some code was not run that another group may run."""
        self.in_scope: list[Hashable] = []
        self._jumps: list[Way] = []
        self._loops = 0
        self._statements: dict[Step, list[Step]] = {}

    @abstractmethod
    def value(self, expr: Expr) -> Value: ...

    @abstractmethod
    def test(self, expr: Expr) -> Term: ...

    @abstractmethod
    def term(self, value: Value) -> Term: ...

    @abstractmethod
    def merged(self, key: Hashable, test: Term, then: Value, otherwise: Value) -> Value:
        """Either may be None, for a variable that was not touched on that way."""

    @abstractmethod
    def forgotten(self, old: Value, new: Value, varies: bool) -> Value:
        """What a variable may hold after any number of rounds, one of which changed it so."""

    @abstractmethod
    def next_of(self, each: Expr, round_number: int | None) -> Term:
        """Sets the variable of a loop over a collection, and gives the loop's test."""

    def narrowed(self, mask: Mask, term: Term, at: Expr, cause: Cause) -> Mask:
        if term.value is not None or not mask.may:
            return mask if term.value else NOBODY
        lanes = self.lanes
        yes, no, free, answer = lanes.truth(term)
        tests = (*mask.tests, Test(term, at, cause, mask.may))
        if not (may := mask.may & ~no):
            return Mask(0, 0, 0, tests)
        path, doubt = mask.path, mask.doubt
        if lanes.assumed.get(term.digest, 0) & PASSES_FEW:
            doubt = 2
        if may & ~yes and (answer := answer or self._shared_answer(mask, term, at)):
            yes, path = may, path | {answer}
            doubt = doubt if cause == "return" and not self._loops else 2
        return Mask(mask.sure & yes, mask.likely & (yes | free), may, tests, path, doubt)

    def _shared_answer(self, mask: Mask, term: Term, at: Expr) -> int:
        """Where one thread runs, every test is the same in all that do. So is one that was not
        followed, if it decides who comes to a barrier."""
        is_shared = mask.may.bit_count() == 1 or (
            term.ids & (VARIES | TICKET) == UNSEEN and _guards_barrier(at)
        )
        return fingerprint((term.digest, self.lanes.group)) if is_shared else 0

    def fork(self, term: Term, at: Expr, cause: Cause = "branch") -> Way:
        """Goes on with the threads that pass a test, and gives the others."""
        before = self.mask
        if term.value is not None:
            return Way(NOBODY, {}) if term.value else self.switch_to(Way(NOBODY, {}))
        self.mask = self.narrowed(before, term, at, cause)
        others = self.narrowed(before, computed("!", term), at, cause)
        if term.ids & ANY_GROUP and not (others.may and self.mask.may):
            self.passes_over |= term.digest not in self.lanes.assumed
        return Way(others, dict(self.variables) if others.may else {})

    def switch_to(self, way: Way) -> Way:
        left = Way(self.mask, self.variables)
        self.mask, self.variables = way.mask, way.variables
        return left

    def join(self, before: Mask, ways: list[Way], since: int | None = None, lands: int = 0) -> None:
        """Where ways meet, with the jumps made since some moment that land here."""
        leavers = [] if since is None else self._jumps[since:]
        if not (ways or leavers) and self.mask is before:
            return
        if lands and leavers:
            ways = [way for way in leavers if way.jump & lands] + ways
            self._jumps[since:] = leavers = [w for w in leavers if not w.jump & lands]
        ways = [way for way in (*ways, Way(self.mask, self.variables)) if way.mask.may]
        if not ways:
            self.mask = NOBODY
            return
        variables, may, depth = ways[-1].variables, ways[-1].mask.may, len(before.tests)
        for mask, own, _ in reversed(ways[:-1]):
            may |= mask.may
            test = _conjunction(mask.tests[depth:])
            self.lanes.spend(1 + len(own) // 16)
            changed = [
                key for key in {**own, **variables} if own.get(key) is not variables.get(key)
            ]
            for key in changed:
                variables[key] = self.merged(key, test, own.get(key), variables.get(key))
        for way in leavers:
            tests = way.mask.tests[depth:]
            stays = computed("!", _conjunction(tests))
            cause: Cause = "return" if way.jump & (RETURNS | THROWS) else "skip"
            before = self.narrowed(before, stays, tests[-1].at, cause) if tests else before
        self.variables, self.mask = variables, before
        if before.may & ~may:
            sure, likely = before.sure & may, before.likely & may
            self.mask = before._replace(sure=sure, likely=likely, may=before.may & may)

    def leave(self, jump: int) -> None:
        if self._loops and any(test.term.ids & TICKET for test in self.mask.tests):
            self.log.lock()
        self._jumps.append(Way(self.mask, self.variables, jump))
        self.mask, self.variables = NOBODY, {}

    def run(self, frame: Frame) -> None:
        before, since, loops, self._loops = self.mask, len(self._jumps), self._loops, 0
        self._block(frame.flow.root, frame)
        self._loops = loops
        self.join(before, [], since, RETURNS)

    def _block(self, block: Step, frame: Frame) -> None:
        if block not in self._statements:
            tests = {arm.test for child in block.children for arm in child.arms}
            self._statements[block] = [child for child in block.children if child not in tests]
        before, since, opened = self.mask, len(self._jumps), len(self.in_scope)
        for step in self._statements[block]:
            if not self.mask.may:
                break
            if step.kind == "block":
                self._block(step, frame)
            elif step.kind == "loop":
                self._loop(step, frame)
            elif step.kind == "branch":
                self._branch(step, frame)
            else:
                self._statement(Point(step, frame).expr)
        # A switch's arm, or a `do … while (0)`.
        if len(self._jumps) > since and (lands := ~block.jumps & (BREAKS | CONTINUES)):
            self.join(before, [], since, lands)
        self.close_scope(opened, since)

    def close_scope(self, opened: int, since: int | None = None) -> None:
        while len(self.in_scope) > opened:
            key = self.in_scope.pop()
            self.variables.pop(key, None)
            for way in () if since is None else self._jumps[since:]:
                way.variables.pop(key, None)

    def _begin(self, statement: Expr) -> None:
        if self.mask.sure == self.lanes.everyone:
            if not any(test.term.ids & VARIES for test in self.mask.tests):
                self.log.gap = self.log.moment, statement

    def _statement(self, statement: Expr) -> None:
        node, step, frame = statement
        self._begin(statement)
        if type(node) is ir.Jump and node.kind == "goto":
            raise GaveUp("it has a goto")
        if type(node) is not ir.Jump:
            self.value(statement)
        elif node.value is not None:
            self.variables[frame] = self.value(statement.at(node.value))
        if step.stops and self.mask.may:
            self.leave(step.stops)

    def _branch(self, branch: Step, frame: Frame) -> None:
        before, since, ways = self.mask, len(self._jumps), []
        subject = None
        for arm in branch.arms:
            if arm.default or not self.mask.may:
                self._arm(arm.body, frame)
                break
            at = Point(arm.test or frame.flow.head, frame).expr
            if arm is branch.arms[0]:
                self._begin(at)
            if arm.labels and subject is None:
                subject = self.term(self.value(at))
            others = self.fork(self._arm_test(branch, arm, at, subject), at)
            self._arm(arm.body, frame)
            ways.append(self.switch_to(others))
        self.join(before, ways, since)

    def _arm(self, body: Step, frame: Frame) -> None:
        if self.mask.may:
            self._block(body, frame)
        elif self.mask.tests and (jumps := body.jumps & (RETURNS | BREAKS | CONTINUES)):
            # Nobody leaves here, but in another group some may: the test stays on record.
            self._jumps.append(Way(self.mask, {}, jumps))

    def _arm_test(self, branch: Step, arm: Arm, at: Expr, subject: Term | None) -> Term:
        if branch.irregular or arm.test is None:
            return self.lanes.unknown(kind="bool")
        if subject is None:
            return self.test(at)
        labels = (self.term(self.value(Point(each, at.frame).expr)) for each in arm.labels)
        return reduce(partial(computed, "||"), (computed("==", subject, each) for each in labels))

    def _loop(self, loop: Step, frame: Frame) -> None:
        before, since, lanes = self.mask, len(self._jumps), self.lanes
        start, moment, old = lanes.steps, self.log.moment, self.variables
        exits: list[Way] = []
        rounds = guesses = 0
        self._loops += 1
        while self.mask.may:
            log = self.log
            worth = 1 if log.last_change > moment else 3 if log.last_shared > moment else 8
            worth = 8 if log.forgotten > moment else worth  # unseen code ends every interval
            budget = limits.MAX_LOOP_STEPS // worth
            is_long = lanes.steps - start > budget and rounds >= _ASSUMED_ROUNDS
            if is_long or guesses >= _ASSUMED_ROUNDS or not log.may_race(self.mask):
                if guesses or not self._ends_here(loop, frame, rounds):
                    self._later_rounds(loop, frame, old, len(before.tests), guesses > 0)
                break
            old = dict(self.variables)
            guesses += self._round(loop, frame, rounds, exits)
            rounds += 1
        self._loops -= 1
        self.join(before, exits, since, BREAKS)

    def _loop_test(self, at: Expr, number: int | None) -> Term:
        test = self.next_of(at, number) if at.step.is_each else self.test(at)
        if test.ids & TICKET:
            self.log.lock()
        return test

    def _ends_here(self, loop: Step, frame: Frame, number: int) -> bool:
        if loop.condition is None:
            return False
        test = self._loop_test(Point(loop.condition, frame).expr, number)
        return not self.mask.may & ~self.lanes.truth(test).no

    def _round(self, loop: Step, frame: Frame, number: int | None, exits: list[Way]) -> bool:
        """True if the loop's test is not known."""
        is_guess, lanes = False, self.lanes
        for step in loop.children:
            if not self.mask.may:
                break
            if step.kind == "block":
                before, since = self.mask, len(self._jumps)
                self._block(step, frame)
                self.join(before, [], since, CONTINUES)
                continue
            at = Point(step, frame).expr
            if step is not loop.condition and step is not loop.last_test:
                self.value(at)
                continue
            if number == 0 and step is loop.condition:
                self._begin(at)
            test = self._loop_test(at, number)
            yes, no, _, answer = lanes.truth(test)
            is_open = bool(self.mask.may & ~(yes | no))
            is_guess = is_open or test.digest in lanes.assumed
            is_shared = not self.mask.may & no and (
                answer or self._shared_answer(self.mask, test, at)
            )
            if is_open and is_shared and number is not None:
                self.mask = self.mask._replace(doubt=max(self.mask.doubt, 1))
            else:
                exits.append(self.fork(test, at, "loop"))
        if is_guess and self.mask.may:
            self.mask = self.mask._replace(doubt=2)
        return is_guess

    def _later_rounds(
        self, loop: Step, frame: Frame, old: Variables, depth: int, may_end_here: bool
    ) -> None:
        """Forgets what the loop assigns, and runs it as code that may run, to see what it does."""
        entry, state, clocks = self.mask, self.variables, dict(self.log.clocks)
        at, since = Point(loop.condition or frame.flow.head, frame).expr, len(self._jumps)
        mask = self.narrowed(entry, self.lanes.derived((), "bool", 0), at, "loop")
        forgotten: dict[Hashable, bool] = {}
        for passes in range(_MOST_PASSES):
            is_stable = passes > 0
            varies = any(test.term.ids & VARIES for test in self.mask.tests[depth:])
            for key, new in list(self.variables.items()):
                if new is not old.get(key) and key in state and not forgotten.get(key):
                    value = self.forgotten(old.get(key, new), new, varies)
                    if forgotten.get(key) != may_vary(value):
                        state[key], forgotten[key], is_stable = value, may_vary(value), False
            if is_stable:
                break
            del self._jumps[since:]
            self.mask, self.variables = mask._replace(sure=0, likely=0), dict(state)
            old = dict(state)
            self._round(loop, frame, None, [])
        self.mask, self.variables = entry, {**self.variables, **state}
        if may_end_here:
            self.log.clocks = clocks
