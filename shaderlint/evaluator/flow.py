"""A function's statements as numbered steps, indexed by the words in them. Nothing is parsed."""

from __future__ import annotations

import math
import re
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from functools import cached_property
from operator import attrgetter
from typing import TYPE_CHECKING, Any, Literal, NamedTuple

from shaderlint.languages.dialects import ASSERTION_WORDS, EXIT_CALLS, Dialect
from shaderlint.syntax.code import Block, Code, If, Loop, Statement, Switch
from shaderlint.syntax.definitions import Function
from shaderlint.syntax.ir import Declarator, Jump

if TYPE_CHECKING:
    from shaderlint.evaluator.writes import Write

RETURNS, BREAKS, CONTINUES, ASSERTS, THROWS = 1, 2, 4, 8, 16
LEAVES = RETURNS | THROWS
_JUMPS = {
    "return": RETURNS,
    "throw": THROWS,
    "raise": THROWS,
    "discard": THROWS,
    "goto": THROWS,
    "break": BREAKS,
    "continue": CONTINUES,
}

ASSIGNMENTS = frozenset(
    {"=", "+=", "-=", "*=", "/=", "%=", "&=", "|=", "^=", "<<=", ">>=", "++", "--"}
    | {":=", "//=", "**=", "??=", "||=", "&&=", ">>>="}
)
_SEARCHES_BEFORE_INDEXING = 40
_NO_STEPS: list[Step] = []
"""Never added to. Most steps share it, and so are quicker to make and to free."""
_ASSERTION = re.compile("|".join(ASSERTION_WORDS))


class Arm(NamedTuple):
    """One way through a branch. It is taken if its test holds and no earlier arm's does."""

    body: Step
    test: Step | None = None
    """None where there is no expression to evaluate."""
    labels: tuple[Step, ...] = ()
    """With these, the test is a switch's subject."""
    default: bool = False


class Step:
    """A simple statement, a sequence, a branch or a loop. Numbers rise in source order."""

    __slots__ = (
        *("arms", "children", "code", "condition", "end", "guard", "irregular", "is_each"),
        *("jumps", "kind", "number", "parent", "stops", "writes", "called", "last_test"),
    )

    def __init__(
        self, kind: Literal["code", "block", "branch", "loop"], parent: Step | None, number: int
    ) -> None:
        self.kind = kind
        self.parent = parent
        self.number = self.end = number
        self.code: Code
        self.children: list[Step] = _NO_STEPS if kind in ("code", "branch") else []
        self.arms: Sequence[Arm] = ()
        self.condition: Step | None = None
        """A loop's test, where it comes before the body."""
        self.last_test: Step | None = None
        """The same, where it comes after."""
        self.guard: Step | None = None
        """The nearest earlier sibling that may jump or that asserts."""
        self.jumps = 0
        """The ways in which control may leave it early."""
        self.stops = 0
        """Not zero if control never reaches its end."""
        self.irregular = False
        """A switch with a case that falls into the next."""
        self.is_each = False
        self.writes: dict[str, list[Write]] | None = None
        self.called: tuple[Any, ...] | None = None

    def holds(self, other: Step) -> bool:
        return self.number <= other.number <= self.end

    def early_breaks(self) -> list[Step]:
        """The conditional `break`s that lead to the end of this block."""
        if self.jumps & BREAKS:
            return []
        found, pending = [], [(child, False) for child in reversed(self.children)]
        while pending:
            step, conditional = pending.pop()
            if step.jumps & BREAKS:
                found += [step] if step.kind == "code" and conditional else []
                pending += [(child, conditional) for child in reversed(step.children)]
                pending += [(arm.body, True) for arm in reversed(step.arms)]
        return found

    def loops(self) -> list[Step]:
        """The loops around it, innermost first."""
        found = []
        step = self.parent
        while step is not None:
            if step.kind == "loop":
                found.append(step)
            step = step.parent
        return found


def lone_step(code: Code) -> Step:
    """For code outside any body: an initialiser, a default argument, an attribute."""
    step = Step("code", None, -1)
    step.code = code
    return step


class Flow:
    def __init__(self, function: Function | None, dialect: Dialect, head_only: bool = False):
        self._count = 0
        self._function = function
        self.dialect = dialect
        self.codes: list[Step] = []
        self._holding: dict[str, list[Step]] = {}
        self.writers: dict[str, list[Step]] = {}
        self.assigned: dict[str, bool] = {}
        self.holders: dict[str, dict[str, int]] = {}
        self.copies: dict[str, list[str]] = {}
        self.handing: dict[str, list[Step]] = {}
        self.declarers: dict[str, dict[Step | None, list[Step]]] = {}
        """For a name, the statements of each scope that may declare it."""
        self.skippable: list[tuple[int, float]] = []
        """Between each two numbers lie steps that a throw or a `goto` may pass over."""
        self.root = self._new("block", None)
        self.head = lone_step(function.head) if function else self.root
        body = function.body if function and not head_only else None
        if body is not None:
            self._sole = len(body.statements) == 1
            self._fill(self.root, body.statements)
        self.exit = self._new("block", self.root)
        self.root.end = self.exit.number
        self.words: frozenset[str] = frozenset().union(*[step.code.texts for step in self.codes])
        self.returns = [step for step in self.codes if step.jumps & RETURNS]
        self.nesting = [step for step in self.codes if step.code.functions]

    @cached_property
    def parameters(self) -> tuple[Declarator, ...]:
        signature = self._function.signature if self._function else None
        return signature.parameters if signature else ()

    @cached_property
    def copied_to(self) -> frozenset[str]:
        """The names that a statement gives one token, as in `run = other`."""
        ends = (step.code.texts[-3:-1] for step in self.codes)
        return frozenset(end[0] for end in ends if end[1:] and end[1] == "=")

    @cached_property
    def before_assignments(self) -> frozenset[str]:
        """The token that ends each target, without quotes; `*` where a statement starts with it."""
        return frozenset(
            "*" if "*" in texts[:2] else texts[at - 1].strip("\"'")
            for texts in (step.code.texts for step in self.codes)
            for at, text in enumerate(texts)
            if text in ASSIGNMENTS
        )

    def holding(self, word: str) -> list[Step]:
        """The simple statements that have a token, in order."""
        if word not in self.words:
            return []
        if word not in self._holding:
            if len(self._holding) < _SEARCHES_BEFORE_INDEXING:
                self._holding[word] = [step for step in self.codes if word in step.code.texts]
            else:
                self._holding = {each: [] for each in self.words}
                for step in self.codes:
                    for each in set(step.code.texts):
                        self._holding[each].append(step)
        return self._holding[word]

    def _new(self, kind: Literal["code", "block", "branch", "loop"], parent: Step | None) -> Step:
        self._count += 1
        return Step(kind, parent, self._count)

    def _adopt(self, parent: Step, child: Step) -> Step:
        if parent.children:
            last = parent.children[-1]
            child.guard = last if last.jumps else last.guard
        parent.children.append(child)
        parent.jumps |= child.jumps
        parent.stops = parent.stops or child.stops
        parent.end = child.end
        return child

    def _fill(self, parent: Step, statements: Sequence[Statement]) -> Step:
        tried = None
        for statement in statements:
            if isinstance(statement, Block):
                block = self._adopt(parent, self._block(parent, statement.statements))
                tried = block if statement.is_tried else None
            elif isinstance(statement, If):
                self._if(parent, statement)
                if tried and not statement.condition and not parent.children[-1].arms[0].body.stops:
                    self.skippable.append((tried.number, tried.end))
            elif isinstance(statement, Loop):
                self._loop(parent, statement)
            elif isinstance(statement, Switch):
                self._switch(parent, statement)
            else:
                self._code(parent, statement, self._jump(statement, statement is statements[-1]))
        return parent

    def _block(self, parent: Step, statements: Sequence[Statement]) -> Step:
        return self._fill(self._new("block", parent), statements)

    def _code(self, parent: Step, code: Code, jump: int = 0) -> Step:
        self._count += 1
        step = Step("code", parent, self._count)
        step.code, step.jumps, step.stops = code, jump, jump & ~ASSERTS
        self.codes.append(step)
        return self._adopt(parent, step)

    def _jump(self, code: Code, is_last: bool) -> int:
        texts = code.texts
        if not texts:
            return 0
        if texts[0] in _JUMPS:
            if texts[0] == "goto" or (texts[0] == "break" and texts[1:] and self.dialect.script):
                self.skippable.append((self._count, math.inf))
            return _JUMPS[texts[0]]
        if is_last and (self._sole or self.dialect.tail_returns) and isinstance(code.node, Jump):
            return _JUMPS[code.node.kind]
        name = texts[2] if len(texts) > 3 and texts[1] in (".", "::") else texts[0]
        if name in EXIT_CALLS and "=" not in texts:
            return THROWS
        name = (texts[0] + name).lower()
        if not _ASSERTION.search(name):
            return 0
        # `assert(false)` marks a way that is never taken.
        first = texts[texts.index("(") + 1 :][:2] if "(" in texts else ()
        never = len(first) == 2 and first[0] in ("false", "0") and first[1] in (")", ",", "&&")
        return THROWS if never and "assert" in name and "eq" not in name else ASSERTS

    def _if(self, parent: Step, statement: If) -> None:
        """An `else if` chain is one branch, however long, whose tests stand before it."""
        chain = [statement]
        while (rest := chain[-1].otherwise) and len(rest.statements) == 1:
            if not isinstance(rest.statements[0], If):
                break
            chain.append(rest.statements[0])
        tests = [self._code(parent, link.condition) if link.condition else None for link in chain]
        branch = self._new("branch", parent)
        arms = [
            Arm(self._block(branch, link.then.statements), test)
            for link, test in zip(chain, tests, strict=True)
        ]
        arms.append(Arm(self._block(branch, rest.statements if rest else ()), default=True))
        self._close(parent, branch, arms, 0)

    def _switch(self, parent: Step, statement: Switch) -> None:
        subject = self._code(parent, statement.subject)
        branch = self._new("branch", parent)
        arms: list[Arm] = []
        default = None
        labels: list[Step] = []
        is_default = False
        for case in statement.cases:
            labels += map(lone_step, case.labels)
            is_default = is_default or not case.labels
            runs_on = statement.falls_through and case is not statement.cases[-1]
            if runs_on and not case.body.statements:
                continue
            body = self._block(branch, case.body.statements)
            branch.irregular |= runs_on and not body.stops
            if is_default and default is None:
                default = Arm(body, default=True)
            else:
                arms.append(Arm(body, subject if labels else None, tuple(labels)))
            labels, is_default = [], False
        arms.append(default or Arm(self._block(branch, ()), default=True))
        self._close(parent, branch, arms, BREAKS if statement.falls_through else 0)

    def _close(self, parent: Step, branch: Step, arms: list[Arm], absorbed: int) -> None:
        branch.arms, branch.end = arms, self._count
        for arm in arms:
            arm.body.jumps &= ~absorbed
            arm.body.stops &= ~absorbed
            if absorbed and arm.body.stops and arm.body.early_breaks():
                arm.body.stops = 0
            branch.jumps |= arm.body.jumps & ~ASSERTS
        if all(arm.body.stops for arm in arms):
            branch.stops = branch.jumps
        self._adopt(parent, branch)

    def _loop(self, parent: Step, statement: Loop) -> None:
        test = statement.condition
        scope = self._new("block", parent)
        if not statement.tests_first and test and list(test.texts) in (["0"], ["false"]):
            self._fill(scope, statement.body.statements)
        else:
            if statement.start:
                self._code(scope, statement.start)
            loop = self._new("loop", scope)
            if statement.each:
                loop.condition = self._code(loop, statement.each)
                loop.condition.is_each = True
            elif test and statement.tests_first:
                loop.condition = self._code(loop, test)
            body = self._adopt(loop, self._block(loop, statement.body.statements))
            body.stops = 0
            for last in (statement.step, None if statement.tests_first else test):
                if last:
                    self._code(loop, last).guard = None
            loop.last_test = loop.children[-1] if test and not statement.tests_first else None
            loop.stops = 0
            loop.jumps &= LEAVES
            self._adopt(scope, loop)
        scope.jumps &= LEAVES | ASSERTS
        scope.stops &= LEAVES
        self._adopt(parent, scope)


_number = attrgetter("number")


def earlier(steps: list[Step], number: int) -> int:
    """How many of some steps, which are in order, come before a number."""
    return bisect_left(steps, number, key=_number)


def flow_of(function: Function, dialect: Dialect) -> Flow:
    """Kept on the function, which it depends on alone."""
    flow: Flow | None = function.__dict__.get("_flow")
    if flow is None:
        flow = function.__dict__["_flow"] = Flow(function, dialect)
    return flow


def nested_flows(flow: Flow) -> Iterator[Flow]:
    for step in flow.nesting:
        for function in step.code.functions:
            inner = flow_of(function, flow.dialect)
            yield inner
            yield from nested_flows(inner)
