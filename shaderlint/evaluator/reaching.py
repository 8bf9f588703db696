"""Which writes reach a point of a function."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import partial, reduce
from typing import TYPE_CHECKING

from shaderlint.evaluator import sources as src
from shaderlint.evaluator.conditions import both
from shaderlint.evaluator.flow import Arm, Step, earlier
from shaderlint.evaluator.frames import (
    OBJECT,
    WHOLE,
    Expr,
    Frame,
    Local,
    Part,
    Path,
    Point,
    Variable,
)
from shaderlint.evaluator.writes import Write, possible_writers, root_of, writes_to
from shaderlint.languages.scalars import COMPONENTS, swizzle
from shaderlint.symbolic.rewrite import bare, uncast
from shaderlint.symbolic.terms import Term, apply, const, negate, opaque
from shaderlint.syntax import ir

if TYPE_CHECKING:
    from shaderlint.evaluator.values import Evaluator

_WHOLE_STATEMENT = 1 << 30


def same_part(one: Part, other: Part) -> bool | None:
    """None where two indices may or may not be equal."""
    if one == other or COMPONENTS.get(one, one) == COMPONENTS.get(other, other):
        return True
    if isinstance(one, Term) and isinstance(other, Term) and bare(one) == bare(other):
        return True
    if isinstance(one, int) and isinstance(other, int) and (one < 0) != (other < 0):
        return None  # one of them counts from the end
    if "byteLength" in (one, other):
        return False  # No write to an element changes it.
    return None if isinstance(one, Term) or isinstance(other, Term) else False


def key_term(part: Part) -> Term:
    """An index or a key, as it is compared with another."""
    if isinstance(part, Term):
        return part
    return const(part) if isinstance(part, int) else opaque(str(part), ())


def is_text(term: Term) -> bool:
    """A string literal, or a key that is one."""
    is_leaf = term.op == "opaque" and not term.args
    return is_leaf and (term.origin is None or isinstance(term.origin.node, ir.Text))


def equals(key: Term, wanted: Term) -> Term:
    """Solved as far as it goes, so that it says which round of a loop, or which arm, it is."""
    plain, text = uncast(key), bare(wanted)
    if plain.op == "select":
        test, then, otherwise = plain.args[0], *(equals(arm, wanted) for arm in plain.args[1:])
        if then.value is not None and otherwise.value is not None:
            return then if then.value == otherwise.value else test if then.value else negate(test)
        if 0 in (then.value, otherwise.value):
            return both(negate(test), otherwise) if then.value == 0 else both(test, then)
    elif is_text(plain) and is_text(text):
        return const(plain == text, "bool")
    elif plain.value is None and wanted.integer is not None and plain.op in ("+", "*"):
        rest, known = sorted(plain.args, key=lambda each: each.value is not None)
        if known.integer is not None and (plain.op == "+" or known.integer == 1):
            return equals(rest, const(wanted.integer - known.integer * (plain.op == "+")))
    return apply("==", plain if plain.role == "iteration" else key, wanted)


def _are_equal(pairs: list[tuple[Part, Part]]) -> Term:
    return reduce(both, [equals(key_term(key), key_term(wanted)) for key, wanted in pairs])


def _any_within(steps: list[Step], outer: Step) -> bool:
    at = earlier(steps, outer.number)
    return at < len(steps) and steps[at].number <= outer.end


class Reaching:
    def __init__(self, evaluator: Evaluator) -> None:
        self._ev = evaluator
        self._known: dict[object, src.Source] = {}
        self._written: dict[object, bool] = {}
        self._before: dict[object, src.Source] = {}

    def at(self, expr: Expr, variable: Variable, path: Path) -> src.Source:
        """The source of a variable as an expression reads it."""
        _, step, frame = expr
        candidates = self.candidates(frame, variable)
        if not candidates:
            return self._initial(frame, variable, path)
        if len(candidates) == 1 and type(variable) is Local and variable.frame is frame:
            if candidates[0] is variable.step and step.number > variable.step.number:
                # Only its declaration writes it, so every reader gets the same.
                source = self._before.get((variable, path))
                if source is None:
                    source = self._before[variable, path] = self.before(expr.point, variable, path)
                return source
        if step.number > 0 and step in candidates:
            if found := self._within(expr.point, expr.node.first, variable, path):
                return found
        return self.before(expr.point, variable, path)

    def _initial(self, frame: Frame, variable: Variable, path: Path) -> src.Source:
        key = frame, variable, path
        source = self._known.get(key)
        if source is None:
            source = self._known[key] = src.Initial(variable, path, frame)
        return source

    def before(self, point: Point, variable: Variable, path: Path) -> src.Source:
        passed: list[object] = []
        source = self._search(point, variable, path, passed)
        # Or each of a function's readers would go back over all the statements before it.
        for key in passed:
            self._before[key] = source
        return source

    def _search(
        self, point: Point, variable: Variable, path: Path, passed: list[object]
    ) -> src.Source:
        step, frame = point
        candidates = self.candidates(frame, variable)
        while (parent := step.parent) is not None and candidates:
            count = earlier(candidates, step.number)
            if parent.kind != "branch" and count and candidates[count - 1].number > parent.number:
                step = candidates[count - 1]
                while step.parent is not parent:
                    assert step.parent is not None
                    step = step.parent
                if found := self.through(Point(step, frame), variable, path):
                    return found
                if (key := (step, frame, variable, path)) in self._before:
                    return self._before[key]
                passed.append(key)
                continue
            step = parent
            if step.irregular and any(self.inside(Point(step, frame), variable, path)):
                return self._lost(Point(step, frame), variable, path)
            if step.kind == "loop" and _any_within(candidates, step):
                if found := self._carried(Point(step, frame), variable, path):
                    return found
        return self._initial(frame, variable, path)

    def at_exit(self, frame: Frame, variable: Variable, path: Path) -> src.Source:
        flow = frame.flow
        exits = flow.returns if flow.root.stops and flow.returns else [*flow.returns, flow.exit]
        return self._first_taken([Point(step, frame) for step in exits], variable, path)

    def _first_taken(self, points: list[Point], variable: Variable, path: Path) -> src.Source:
        return src.Branched(
            [
                (partial(self._ev.conditions.taken, p), partial(self._after, p, variable, path))
                for p in points
            ]
        )

    def _after(self, jump: Point, variable: Variable, path: Path) -> src.Source:
        """What is returned may write too."""
        may_write = jump.step in self.candidates(jump.frame, variable)
        found = self.through(jump, variable, path) if may_write else None
        return found or self.before(jump, variable, path)

    def writes_in(self, frame: Frame, variable: Variable, path: Path) -> bool:
        key = frame, variable, path
        if key not in self._written:
            self._written[key] = any(self.inside(Point(frame.flow.root, frame), variable, path))
        return self._written[key]

    def candidates(self, frame: Frame, variable: Variable) -> list[Step]:
        return possible_writers(frame.flow, variable.name)

    def writes(self, point: Point, variable: Variable) -> Sequence[Write]:
        return writes_to(point.step, variable.name)

    def alone(self, point: Point, variable: Variable, path: Path) -> Iterator[src.Source]:
        """Each of a statement's writes to a variable, with nothing before it."""
        for write in self.writes(point, variable):
            if source := self.of_write(write, point, variable, path, src.nothing):
                yield source

    def _remember(self, source: src.Source, *key: object) -> src.Source:
        return self._known.setdefault(key, source)

    def through(self, point: Point, variable: Variable, path: Path) -> src.Source | None:
        """The source just after a step, or None if the step leaves the variable alone."""
        step, frame = point
        if step.kind == "code":
            return self._within(point, _WHOLE_STATEMENT, variable, path)
        key = point, variable, path
        if key in self._known:
            return self._known[key]
        if isinstance(variable, Local) and not frame.dialect.assignment_declares:
            if variable.frame is frame and step.holds(variable.step):
                return None
        if step.kind == "loop":
            return self._carried(point, variable, path, ended=True)
        if not any(self.inside(point, variable, path)):
            return None
        if step.irregular:
            return self._lost(point, variable, path)
        if step.kind == "block":
            return self._remember(self.at_end(step, frame, variable, path), *key)
        arms = [arm for arm in step.arms if not arm.body.stops or step.stops]
        tests = [partial(self._ev.conditions.test, arm, frame) for arm in arms]
        ends = self.arm_ends(point, arms, variable, path)
        return self._remember(src.Branched(list(zip(tests, ends, strict=True))), *key)

    def arm_ends(
        self, branch: Point, arms: list[Arm], variable: Variable, path: Path
    ) -> list[src.Later]:
        """The source at the end of each of a branch's arms that control comes out of."""
        return [partial(self.at_end, arm.body, branch.frame, variable, path) for arm in arms]

    def at_end(self, block: Step, frame: Frame, variable: Variable, path: Path) -> src.Source:
        end = Point(Step("block", block, block.end + 1), frame)
        breaks = [Point(step, frame) for step in block.early_breaks()]
        if not breaks:
            return self.before(end, variable, path)
        return self._first_taken([*breaks, end], variable, path)

    def inside(
        self, point: Point, variable: Variable, path: Path
    ) -> Iterator[tuple[Step, src.Source]]:
        outer, frame = point
        steps = self.candidates(frame, variable)
        for step in steps[earlier(steps, outer.number) : earlier(steps, outer.end + 1)]:
            for source in self.alone(Point(step, frame), variable, path):
                yield step, source

    def _carried(
        self, point: Point, variable: Variable, path: Path, ended: bool = False
    ) -> src.Source | None:
        key = point, variable, path, ended
        if key not in self._known:
            writes = list(self.inside(point, variable, path))
            if not writes:
                return None
            entry = partial(self.before, point, variable, path)
            self._known[key] = src.Carried(*point, variable, path, writes, entry, ended)
        return self._known[key]

    def _lost(self, point: Point, variable: Variable, path: Path) -> src.Source:
        key = point.frame.number, point.step.number, variable.name, path
        return src.Given(self._ev.lost(key, f"`{variable.name}`, set by code that was not read"))

    def _within(
        self, point: Point, token: int, variable: Variable, path: Path
    ) -> src.Source | None:
        """The statement's last write to the variable that is over before a token."""
        for write in reversed(self.writes(point, variable)):
            if write.end >= token:
                continue
            key = point, id(write.target), write.kind, variable, path
            if key in self._known:
                return self._known[key]
            previous = partial(self._before_token, point, write.end, variable, path)
            if source := self.of_write(write, point, variable, path, previous):
                return self._remember(source, *key)
        return None

    def _before_token(self, point: Point, token: int, variable: Variable, path: Path) -> src.Source:
        return self._within(point, token, variable, path) or self.before(point, variable, path)

    def of_write(
        self, write: Write, point: Point, variable: Variable, path: Path, previous: src.Later
    ) -> src.Source | None:
        if write.kind == "unparsed":
            return self._lost(point, variable, path)
        target = Expr(write.target, *point)
        if isinstance(write.target, ir.Declarator):
            if not isinstance(variable, Local) or variable.declarator is not write.target:
                return None
            if variable.step is not point.step:
                return None
            if write.kind == "declare":
                return self._declared(write, target, variable, path)
            written: Path = ()
        else:
            root = root_of(write.target)
            if root is None or (
                root.name == variable.name and self._is_another(target, root, variable)
            ):
                return None
            if isinstance(write.target, ir.Unary) and self._ev.is_memory(target):
                return None
            found, written = self.written_by(target, root, write.kind != "assign")
            if found != variable:
                return None
        return self.overlap(write, target, written, path, previous)

    def _is_another(self, target: Expr, root: ir.Node, variable: Variable) -> bool:
        return self._ev.names.variable(target.at(root)) != variable

    def written_by(self, target: Expr, root: ir.Node, is_call: bool) -> tuple[Variable, Path]:
        """The variable, and the part of it, that an assignment or a call is given."""
        return self._ev.names.variable(target.at(root)), self.path_of(target, root)

    def _declared(self, write: Write, target: Expr, variable: Local, path: Path) -> src.Source:
        if write.value is None:
            return src.Unset(variable, path)
        value = target.at(write.value)
        if target.step.is_each and target.step.parent is not None:
            loop = Point(target.step.parent, target.frame)
            return self.element(value, self._ev.conditions.iteration(loop), path)
        return src.Assigned(value, path)

    def element(self, declared: Expr, position: Part, path: Path) -> src.Assigned:
        """A loop variable's part of one element of what the loop goes through."""
        whole = declared.node
        while ir.is_unpacked(whole):
            whole = whole.children()[0]
        return src.Assigned(declared.at(whole), (position, *self.path_of(declared, whole), *path))

    def overlap(
        self, write: Write, target: Expr, written: Path, path: Path, previous: src.Later
    ) -> src.Source | None:
        """What a write to one path of a variable means for a read of another."""
        assert write.value is not None
        value = target.at(write.value)
        asked = path[:-1] if path[-1:] in ((WHOLE,), (OBJECT,)) else path
        doubtful = []
        rest = path[min(len(written), len(asked)) :]
        for wrote, wants in zip(written, asked, strict=False):
            same = same_part(wrote, wants)
            if same is False and target.frame.dialect.shader and wants in COMPONENTS:
                letters = swizzle(wrote) if isinstance(wrote, str) else None
                if letters and (letter := "xyzw"[COMPONENTS[wants]]) in letters:
                    same, rest = True, ("xyzw"[letters.index(letter)],) if letters[1:] else ()
            if same is False:
                return None
            if same is None:
                doubtful.append((wrote, wants))
        inside = written[len(asked) :]
        if write.kind != "assign":
            return src.Passed(value, write.position, rest, inside, write.explicit, previous)
        if inside or doubtful or write.conditional:
            # An index that counts from the end cannot be compared without the length.
            from_end = any(type(each) is int and each < 0 for pair in doubtful for each in pair)
            is_tested = doubtful and not write.conditional and not from_end
            test = partial(_are_equal, doubtful) if is_tested else None
            return src.Altered(value, rest, inside, previous, test)
        return src.Assigned(value, rest, partial(self._ev.types.of, target))

    def path_of(self, access: Expr, root: ir.Node) -> Path:
        """The path from a variable down to an access of it."""
        parts: list[Part] = []
        node = access.node
        while node is not root:
            if isinstance(node, ir.Member):
                parts.append(node.name)
                node = node.base
            elif isinstance(node, ir.Index):
                parts += reversed(self._ev.indices(access.at(node)))
                node = node.base
            else:
                assert isinstance(node, (ir.Unary, ir.Cast))
                node = node.operand
        return tuple(reversed(parts))
