"""What the code before a dispatch has checked of the values in its counts."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import reduce
from itertools import pairwise

from shaderlint.evaluator.conditions import both
from shaderlint.evaluator.flow import ASSERTS, THROWS, Flow, Step, earlier, flow_of
from shaderlint.evaluator.frames import Expr, Frame, Point, Stored, callee_name
from shaderlint.evaluator.types import numeric
from shaderlint.evaluator.writes import root_of
from shaderlint.facts import Condition
from shaderlint.flow.effects import called_in
from shaderlint.flow.engine import Engine
from shaderlint.limits import MAX_EFFECT_DEPTH, MAX_OBJECTS
from shaderlint.models.members import PRINTS, TESTS_OF_VALUES
from shaderlint.symbolic.arithmetic import INTEGERS
from shaderlint.symbolic.rewrite import subterms, uncast, unknowns
from shaderlint.symbolic.terms import TRUE, Term, conjuncts, negate
from shaderlint.syntax import ir
from shaderlint.syntax.definitions import Definition, Function

_FEW_STATEMENTS = 4


class Checks:
    """For the values of one launch, whose entries are not closed yet."""

    def __init__(self, evaluator: Engine, terms: Sequence[Term]) -> None:
        self._ev = evaluator
        self._terms = terms
        closed = [evaluator.closed(term) for term in terms]
        self._symbols = set(unknowns(*closed))
        labels = (part.data for part in subterms(*closed) if part.op == "named")
        self._names = {word for label in labels for word in _words(label)}
        self._copies: dict[Flow, frozenset[str]] = {}
        self._divisors = [p.args[1] for p in subterms(*closed) if p.op in ("/", "//")]
        self._points: list[Point] = []
        self._checkers: list[Frame] = []
        """The functions that were handed a value on its way here, and that take a remainder."""
        self._understood: set[Term] = set()
        self._is_rounded_up = (
            len(terms) == 3 and bool(self._divisors) and not self._may_round_down()
        )
        """For a shader's count that is, only a callee's test of a remainder says anything."""

    def conditions(self, chain: Sequence[Expr]) -> tuple[Condition, ...]:
        """What holds at the calls of a chain, and where the values were supplied."""
        ev = self._ev
        suppliers = ev.suppliers(self._terms)
        # A constructor may well check a value after it has stored it.
        ends = dict.fromkeys(Point(frame.flow.exit, frame) for _, frame in suppliers)
        points = self._points = [*(call.point for call in chain), *suppliers, *ends]
        held = (each for point in points if self._symbols for each in self._at(point))
        closed = (each._replace(term=ev.closed_test(each.term)) for each in held)
        found = {
            c.term: c
            for c in closed
            if c.term.value is None and self._symbols & set(unknowns(c.term))
        }
        self._understood = set(subterms(*found))
        return tuple(found.values())

    def never_true(self, call: Expr) -> Iterator[Condition]:
        """The tests, of a flag or of a launch's own constants, that keep it from running."""
        names = self._names.union(filter(str.isidentifier, call.step.code.texts))

        def is_relevant(step: Step) -> bool:
            is_flag = len(step.code.texts) <= 3 and not step.jumps
            return is_flag or not names.isdisjoint(step.code.texts)

        for held in self._ev.conditions.about(call.point, is_relevant):
            if (term := self._ev.closed_test(held.term)).value == 0:
                yield held._replace(term=term)

    def has_unread_check(self, call: Expr) -> bool:
        """Whether code looks at what a division leaves over, in a way that gave no condition."""
        if not self._may_round_down():
            return False
        frames = dict.fromkeys([call.frame, *(frame for _, frame in self._points)])
        points = [
            Point(step, frame)
            for frame in frames
            for name in self._names_in(frame)
            for step in frame.flow.holding(name)
        ]
        points += [Point(step, frame) for frame in self._checkers for step in frame.flow.codes]
        for leaf in unknowns(*self._terms):
            # Any method of its class may be the one that checks a field.
            field = getattr(leaf.data.detail, "variable", None) if leaf.role == "entry" else None
            if isinstance(field, Stored):
                found = self._ev.references.in_file(call.frame.unit.path, field.name)
                points += [point for _, point in found]
        return any(map(self._looks_at_value, dict.fromkeys(points)))

    def _may_round_down(self) -> bool:
        """Not where the count plainly rounds up, or takes the remainder itself."""
        parts = list(subterms(*map(self._ev.closed, self._terms)))
        ceiled = {uncast(part.args[0]) for part in parts if part.op == "ceil"}
        return all(part.op != "%" for part in parts) and any(
            (part not in ceiled or part.kind in INTEGERS) and not _is_padded(part.args[0])
            for part in parts
            if part.op in ("/", "//", ">>")
        )

    def _looks_at_value(self, point: Point) -> bool:
        ev, (step, frame) = self._ev, point
        texts, branch = step.code.texts, _branch_after(step)
        if (not branch or branch.jumps) and self._is_handed_to_unread(point, branch is not None):
            return True
        if self._takes_rest(point):
            return True
        if "%" not in frame.flow.words and not (step.jumps or (branch and branch.jumps)):
            return False
        if step.jumps & ASSERTS or (branch and branch.jumps):
            unread = (node for node in step.code.node.walk() if _is_membership(node))
            parts = (point.expr.at(part) for node in unread for part in node.walk())
            if any(self._is_about_value(ev.known(part)) for part in parts if root_of(part.node)):
                return True
        if "%" in texts and (branch or ("0" in texts and "=" not in texts)):
            tested = [
                node for node in step.code.node.walk() if getattr(node, "operator", "") == "%"
            ]
        else:
            firsts = (each.code.texts[:2] for each in frame.flow.holding("%") if branch)
            tested = [step.code.node] if any(w in texts for two in firsts for w in two) else []
        if tested and self._only_prints(branch or step, frame):
            return False
        return any(
            (self._is_about_value(part.args[0]) or part.args[0].value) and self._fits(part.args[1])
            for part in subterms(
                *(ev.closed_test(ev.value(point.expr.at(node))) for node in tested)
            )
            if part.op == "%" and part not in self._understood
        )

    def _takes_rest(self, point: Point) -> bool:
        """As in `n - groups * 64`, a loop from `groups * 64`, or both results of `divmod`."""
        step, frame = point
        if "divmod" in step.code.texts:
            uses = (s for s in frame.flow.holding(step.code.texts[2]) if s.number > step.number)
            return any(not (_branch_after(each) or each).jumps for each in uses)
        starts_loop = step.parent and [each.kind for each in step.parent.children] == [
            "code",
            "loop",
        ]
        if "*" not in step.code.texts or not (starts_loop or "-" in step.code.texts):
            return False
        counts = {uncast(each) for each in self._terms}
        products = (n for n in step.code.node.walk() if getattr(n, "operator", "") == "*")
        factors = (point.expr.at(each) for node in products for each in node.children())
        return any(uncast(self._ev.value(each)) in counts for each in factors)

    def _is_handed_to_unread(self, point: Point, is_test: bool) -> bool:
        """As in `require(n);`, where that is the project's own and has no body in sight."""
        calls, texts = self._ev.calls, point.step.code.texts
        if "(" not in texts or not (is_test or texts[1:2] == ("(",)):
            return False
        for node in point.step.code.node.walk():
            if isinstance(node, ir.Call) and node.arguments:
                call, (first, *rest) = point.expr.at(node), node.arguments
                if all(isinstance(each, (ir.Number, ir.Text)) for each in rest):
                    if calls.candidates(call) and calls.definition(call) is None:
                        if self._is_about_value(self._ev.known(call.at(first))):
                            return True
        return False

    def _only_prints(self, step: Step, frame: Frame) -> bool:
        """Whether some code surely goes on, and does nothing about what it has found."""
        if step.kind != "code":
            inner = (*step.children, *(arm.body for arm in step.arms))
            return all(_branch_after(each) or self._only_prints(each, frame) for each in inner)
        call = Point(step, frame).expr
        if isinstance(call.node, ir.Jump) and call.node.kind == "return" and frame.call:
            if call.node.value is None:
                return True
            call = call.at(call.node.value or call.node)  # the body of `=> Log(…)`
        if isinstance(call.node, ir.Call) and (inside := self._ev.calls.enter(call)):
            return self._only_prints(inside.flow.root, inside)
        name = callee_name(call.node) if isinstance(call.node, ir.Call) else call.text
        return PRINTS.match(name) is not None or PRINTS.match(call.text) is not None

    def _is_about_value(self, term: Term) -> bool:
        return not self._symbols.isdisjoint(unknowns(term))

    def _fits(self, modulus: Term) -> bool:
        """Whether a multiple of it may be a multiple of one of the counts' divisors."""
        by, divisors = modulus.value, [each.value for each in self._divisors]
        return not by or not divisors or any(not each or by % each == 0 for each in divisors)

    def _at(self, point: Point) -> Iterator[Condition]:
        names = self._names_in(point.frame)

        def is_relevant(step: Step) -> bool:
            return step.kind == "code" and not names.isdisjoint(step.code.texts)

        def is_handed(step: Step) -> bool:
            """`scene.size` is handed to a call in `check(scene.size)`, but not `scene.camera`."""
            pairs = pairwise(step.code.texts)
            return any(word in names and after not in (".", "->") for word, after in pairs) or (
                step.code.texts[0] in names and len(step.code.texts) <= 6
            )

        def may_stop(step: Step) -> bool:
            """A function that is called `check` may do no such thing."""
            is_named = step.kind == "code" and step.jumps == ASSERTS and "%" in step.code.texts
            return is_relevant(step) and not (is_named and self._only_prints(step, point.frame))

        yield from self._ev.conditions.about(point, may_stop)
        for step in _always_before(point.step):
            is_own_method = any(not each.on_other for each in called_in(step))
            if is_handed(step) or (is_own_method and len(step.code.texts) <= 5):
                yield from self._after(Point(step, point.frame).expr)
        if is_relevant(point.step):
            for operand in point.step.code.node.children():
                yield from self._after(point.expr.at(operand))

    def _after(self, done: Expr) -> list[Condition]:
        known = self._ev.ensured
        key = done, self._is_rounded_up
        if key not in known:
            entered: list[Frame] = []
            terms = conjuncts(self._ensured_by(done, 0, entered))
            known[key] = [Condition(term, done.origin, "assert") for term in terms], entered
        self._checkers += (frame for frame in known[key][1] if "%" in frame.flow.words)
        return known[key][0]

    def _names_in(self, frame: Frame) -> frozenset[str]:
        """The values' variables, what a function makes of them, and the methods that test them."""
        flow = frame.flow
        if flow not in self._copies:
            names = [name for name in self._names if name in flow.words]
            if frame.scope and flow.root.jumps:
                fields = (name for name in names if self._is_field(name, frame))
                users = (each for name in fields for each in frame.unit.mentioning(name))
                names += [each.name for each in users if _is_test(each, frame)]
            for name in names:
                if len(names) < MAX_OBJECTS:
                    names += [each for each in _copies_of(flow, name) if each not in names]
            self._copies[flow] = frozenset(names)
        return self._copies[flow]

    def _is_field(self, name: str, frame: Frame) -> bool:
        owner = self._ev.names.own_class(frame)
        return owner is not None and (
            frame.dialect.script or bool(self._ev.lookup.members(owner, name))
        )

    def _ensured_by(self, statement: Expr, depth: int, entered: list[Frame]) -> Term:
        """What holds if the project's functions that a statement calls return at all."""
        calls = (
            node for node in statement.node.walk() if isinstance(node, (ir.Call, ir.Construct))
        )
        frames = list(filter(None, map(self._ev.calls.enter, map(statement.at, calls))))
        entered += frames
        # Rust's `?` leaves where the callee gives an error.
        is_tried = statement.frame.unit.language == "rust" and "?" in statement.step.code.texts
        return reduce(both, [self._at_return(f, is_tried, depth, entered) for f in frames], TRUE)

    def _at_return(self, frame: Frame, is_tried: bool, depth: int, entered: list[Frame]) -> Term:
        term = TRUE
        if self._is_rounded_up and "%" not in frame.flow.words:
            return term
        for step in reversed(frame.flow.root.children):
            gives_error = is_tried and step.jumps and step.kind == "branch" and not step.stops
            if step.jumps & (THROWS | ASSERTS) or (gives_error and "%" in frame.flow.words):
                if step.kind != "code" or step.stops or _may_bound(step.code.texts, frame):
                    term = both(self._ev.conditions.survives(step, frame), term)
            elif step.jumps and step.kind == "branch" and term.value == 0:
                term = negate(self._ev.conditions.survives(step, frame))  # the only way out
            elif step.kind == "code" and called_in(step):
                if _may_check(step, frame, is_near=depth + 1 < MAX_EFFECT_DEPTH):
                    term = both(self._ensured_by(Point(step, frame).expr, depth + 1, entered), term)
        return term


def _may_check(call: Step, frame: Frame, is_near: bool) -> bool:
    """Further down, only a call that is handed a function's number is read."""
    handed = [each for each in frame.parameters if each.name in call.code.texts]
    if is_near:
        return bool(handed) or not frame.parameters
    is_short = len(frame.flow.codes) <= _FEW_STATEMENTS
    return is_short and any(each.type is None or numeric(each.type.name) for each in handed)


def _copies_of(flow: Flow, name: str) -> list[str]:
    if name not in flow.copies:
        made = (each for step in flow.holding(name) for each in _made_from(step.code.texts, name))
        flow.copies[name] = list(dict.fromkeys(filter(str.isidentifier, made)))
    return flow.copies[name]


def _made_from(texts: Sequence[str], name: str) -> Sequence[str]:
    """The tokens that a statement gives values which are made from a variable."""
    outs = [texts[at + 1 : at + 3][-1] for at, text in enumerate(texts[:-1]) if text == "out"]
    at = texts.index("=") if "=" in texts else 0
    if at and name in texts[at:] and (texts[at - 1] in ("}", "]", ")") or texts[1] == ","):
        return [text for text, after in pairwise(texts[: at + 1]) if after in ",}])="]  # a pattern
    at = min((texts.index(each) for each in ("=", "{", ":=") if each in texts), default=0)
    return [texts[at - 1], *outs] if at and name in texts[at:] else outs


def _is_test(method: Definition, user: Frame) -> bool:
    if not isinstance(method, Function) or method.name not in user.flow.words:
        return False
    return "%" in flow_of(method, user.dialect).words


def _always_before(step: Step) -> Iterator[Step]:
    """The statements with a call that every way to a step goes through."""
    while (parent := step.parent) is not None:
        for sibling in parent.children[: earlier(parent.children, step.number)]:
            if sibling.kind == "code" and called_in(sibling):
                yield sibling
        step = parent


def _branch_after(test: Step) -> Step | None:
    """The branch that a statement is a test of."""
    siblings = test.parent.children if test.parent else []
    later = (siblings[at] for at in range(earlier(siblings, test.number), len(siblings)))
    branch = next((each for each in later if each.kind != "code"), None)
    return branch if branch and any(arm.test is test for arm in branch.arms) else None


def _may_bound(asserted: Sequence[str], frame: Frame) -> bool:
    """Whether an assert may be about a parameter, or hold something to a multiple or a limit."""
    own = (each.name for each in frame.parameters)
    return any(word in asserted for word in ("%", "&", "<", "<=", ">", ">=", *own))


def _is_padded(total: Term) -> bool:
    total = uncast(total)
    return total.op in ("+", "-") and total.args[1].value is not None and total.value is None


def _is_membership(node: ir.Node) -> bool:
    """`n in sizes`, a pattern, and the like."""
    is_call = isinstance(node, ir.Call) and callee_name(node) in TESTS_OF_VALUES
    return is_call or isinstance(node, ir.Opaque)


def _words(label: str) -> list[str]:
    return "".join(c if c.isalnum() or c == "_" else " " for c in label).split()
