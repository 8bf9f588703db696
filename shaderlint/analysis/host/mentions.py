"""The statements, anywhere in the project, that call a function or write a variable."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from itertools import chain
from typing import TYPE_CHECKING

from shaderlint.analysis.evaluator import sources as src
from shaderlint.analysis.evaluator.callees import Invocation
from shaderlint.analysis.evaluator.frames import Expr, Frame, Local, Path, Point, Stored
from shaderlint.analysis.evaluator.names import declarator_of
from shaderlint.analysis.evaluator.types import UNKNOWN
from shaderlint.analysis.evaluator.writes import ASSIGNMENTS, Write, after_path, all_writes, root_of
from shaderlint.analysis.host.search import caller_files, sharing_files, writer_files
from shaderlint.analysis.host.subclasses import chained_call
from shaderlint.index.lookup import Found, files_in_language, is_header
from shaderlint.languages.dialects import CONSTRUCTING_FUNCTIONS
from shaderlint.limits import MAX_FILES_FOR_NAME
from shaderlint.source.paths import without_copies
from shaderlint.syntax import ir
from shaderlint.syntax.definitions import Function, Unit, Variable
from shaderlint.syntax.units import declares, host_unit

if TYPE_CHECKING:
    from shaderlint.analysis.host.evaluator import HostEvaluator

_FILES_BY_JUMP = (10, 4, 2)
_FILES_AT_A_GLANCE = 1
_FILES_FOR_LINK = 24


class Mentions:
    def __init__(self, evaluator: HostEvaluator) -> None:
        self._ev = evaluator
        self._db = evaluator.db
        self.refusals = 0
        """How often a search was not made, only because of where it was asked from."""
        self._files_left: int | None = None
        self._file_counts: dict[object, int] = {}
        self._callers: dict[object, list[Expr] | None] = {}
        self._writes: dict[Stored, list[tuple[Write, Expr, ir.Node]] | None] = {}
        self._aliases: dict[Stored, list[tuple[Write, Expr, ir.Node]]] = {}

    def in_unit(self, unit: Unit, word: str) -> Iterator[Point]:
        """The statements of a unit's root file that hold a token."""
        calls = self._ev.calls
        for definition in unit.mentioning(word):
            found = Found(definition, unit)
            if isinstance(definition, Function):
                yield from self.in_frame(calls.root(found), word)
            elif not calls.script(unit) or definition.scope:
                point = calls.lone(definition.code, calls.file(found))
                if word in definition.code.texts:
                    yield point
                yield from self._nested(point, word)

    def in_frame(self, frame: Frame, word: str) -> Iterator[Point]:
        for step in frame.flow.holding(word):
            yield Point(step, frame)
        for step in frame.flow.nesting:
            yield from self._nested(Point(step, frame), word)

    def _nested(self, point: Point, word: str) -> Iterator[Point]:
        for function in point.step.code.functions:
            yield from self.in_frame(self._ev.calls.nested(point, function), word)

    def _in_files(self, paths: Iterable[str], word: str, home: str) -> Iterator[Point]:
        for path in paths:
            unit = host_unit(self._db, path)
            if unit and (unit.language != "cpp" or not is_header(home) or home in unit.files):
                yield from self.in_unit(unit, word)

    def callers(self, frame: Frame) -> list[Expr] | None:
        """The calls of a frame's function. None where there are too many places to look."""
        key = frame.function, frame.unit
        nested = frame.closure is not None and frame.closure.step.kind == "code"
        if frame.function and frame.name.isidentifier() and not nested:
            if self._too_far(key, partial(caller_files, self._ev, frame, frame.function)):
                return None
        if key not in self._callers:
            self._callers[key] = []
            self._callers[key] = self._of_nested(frame) if nested else self._of_named(frame)
        return self._callers[key]

    def is_handed_on(self, frame: Frame) -> bool:
        """Whether its own file hands a function to more of the project, which may call it."""
        return any(
            self._hands_on(point.expr.at(node), frame.name)
            for point in self.in_unit(frame.unit, frame.name)
            for node in point.expr.node.walk()
        )

    def _hands_on(self, expr: Expr, name: str) -> bool:
        node = expr.node
        if isinstance(node, ir.Call):
            return _has_name(node.arguments, name) and bool(self._ev.calls.candidates(expr))
        is_returned = isinstance(node, ir.Jump) and expr.frame.unit.language == "cpp"
        return is_returned and _has_name(node.children(), name)

    @contextmanager
    def rationed(self) -> Iterator[None]:
        """For one link: a handle that takes many searches to follow leads nowhere certain."""
        outer, self._files_left = self._files_left, _FILES_FOR_LINK
        try:
            yield
        finally:
            self._files_left = outer

    def _too_far(self, key: object, files: Callable[[], Sequence[str] | None]) -> bool:
        """The further a number has been followed already, the fewer files it is sought in."""
        effort, jumps = self._ev.effort, self._ev.variables.choices
        is_known = key in self._callers or key in self._writes
        if not effort.depth and (self._files_left is None or is_known):
            return False
        if key not in self._file_counts:
            self._file_counts[key] = len(files() or ())
        if effort.depth:
            allowed = _FILES_AT_A_GLANCE if effort.glance_ends else _FILES_BY_JUMP[min(jumps, 2)]
            if self._file_counts[key] <= allowed:
                return False
        elif self._files_left is not None and self._files_left > 0:
            self._files_left -= self._file_counts[key]
            return False
        self.refusals += 1
        effort.shortcuts += bool(effort.glance_ends)
        return True

    def _of_nested(self, frame: Frame) -> list[Expr]:
        assert frame.closure is not None
        step, outer = frame.closure
        names = [n.name for n in step.code.node.walk() if isinstance(n, ir.Declarator)]
        return [
            call
            for name in names[:1]
            for point in self.in_frame(outer, name)
            for call in _invocations(point, name)
            if isinstance(call.node, ir.Call)
            and (made := self._ev.calls.closure(call.at(call.node.callee)))
            and made[1] is frame.function
        ]

    def _of_named(self, frame: Frame) -> list[Expr] | None:
        function = frame.function
        if function is None or not function.name.isidentifier() or function.name == "main":
            return []
        paths = caller_files(self._ev, frame, function)
        if paths is None:
            return None
        return self._chained_to(frame, function, paths) + [
            call
            for path in paths
            if (unit := host_unit(self._db, path))
            for point in self.in_unit(unit, function.name)
            for call in _invocations(point, function.name)
            if self._runs(call, frame, function)
        ]

    def _chained_to(self, frame: Frame, function: Function, paths: Sequence[str]) -> list[Expr]:
        """The constructors that hand on to this one."""
        if frame.dialect.script and self._ev.calls.is_constructor(frame):
            return list(self._super_calls(frame, paths))
        if frame.unit.language != "csharp" or not self._ev.calls.is_constructor(frame):
            return []
        units = filter(None, (host_unit(self._db, path) for path in paths))
        functions = (
            Found(each, unit)
            for unit in units
            for each in dict.fromkeys((*unit.mentioning("base"), *unit.named(function.name)))
            if isinstance(each, Function) and each.scope[-1:] == (each.name,)
        )
        calls = filter(None, (chained_call(self._ev.calls.root(found)) for found in functions))
        return [call for call in calls if self._runs(call, frame, function)]

    def _super_calls(self, constructor: Frame, paths: Sequence[str]) -> Iterator[Expr]:
        for unit in filter(None, (host_unit(self._db, path) for path in paths)):
            for point in self.in_unit(unit, "super"):
                base = self._ev.calls.base_constructor(point.frame)
                if base and base.function is constructor.function:
                    yield from [base.call] if base.call and base.call.step is point.step else ()

    def _runs(self, call: Expr, frame: Frame, function: Function) -> bool:
        ev = self._ev
        candidates = ev.calls.candidates(call)
        owner = ev.names.own_class(frame)
        if not candidates:
            # With no type to go by, a method is known by its name, if no other has that name.
            callee = call.node.callee if isinstance(call.node, ir.Call) else None
            if owner is None or not isinstance(callee, ir.Member):
                return False
            untyped = ev.types.of(call.at(callee.base)).object == UNKNOWN
            return (
                untyped
                and ev.calls.accepts(call, Found(function, frame.unit))
                and self._unique(frame)
            )
        target = ev.calls.definition(call)
        if target is not None and target.definition.place == function.place:
            return True
        family = ev.lookup.lineage(owner)[1:] if owner else []
        declared = candidates[0].definition
        overridden = declared.scope[-1:] in [(base.definition.name,) for base in family]
        if overridden and frame.unit.language == "cpp":
            # The base's declaration has the default arguments, and tells overloads apart.
            return any(
                _parameter_types(c.definition) == _parameter_types(function) for c in candidates
            )
        return overridden and ev.calls.accepts(call, Found(function, frame.unit))

    def _unique(self, frame: Frame) -> bool:
        holding = files_in_language(self._db, frame.name, frame.unit.language)
        paths = without_copies(holding, frame.unit.path)
        defining = [p for p in paths[:MAX_FILES_FOR_NAME] if declares(self._db, p, frame.name)]
        return len({path.rpartition(".")[0] for path in defining}) == 1

    def captured_writes(self, variable: Local, path: Path) -> list[tuple[Point, src.Source]]:
        """Every write to a local variable, those in nested and sibling functions too."""
        frame = variable.frame
        is_top = frame.function is frame.unit.top_level
        points = (
            self.in_unit(frame.unit, variable.name)
            if is_top
            else self.in_frame(frame, variable.name)
        )
        if is_top:
            # Other files may import it, or share it as a page's scripts do.
            near = sharing_files(self._db, variable.name, frame.unit)
            points = chain(points, self._in_files(near, variable.name, frame.unit.path))
        reaching = self._ev.reaching
        return [
            (point, source)
            for point in points
            if point.step in reaching.candidates(point.frame, variable)
            for source in reaching.alone(point, variable, path)
        ]

    def writes(self, variable: Stored, path: Path, unit: Unit) -> list[src.Source] | None:
        """Every write to a global, or to a field of any instance. None if they can't be listed."""
        if self._too_far(variable, partial(writer_files, self._db, variable, unit)):
            return None
        if variable not in self._writes:
            self._writes[variable] = []
            self._writes[variable] = self._find_writes(variable, unit)
        found = self._writes[variable]
        if found is None:
            return None
        reaching = self._ev.reaching
        sources = (
            reaching.overlap(write, target, reaching.path_of(target, root), path, src.nothing)
            for write, target, root in found
        )
        return [source for source in sources if source is not None]

    def written(self, variable: Stored, unit: Unit) -> list[tuple[Write, Expr, ir.Node]]:
        """Each write, with its target and the variable in it; and each reference to a part."""
        if self._too_far(variable, partial(writer_files, self._db, variable, unit)):
            return []
        if variable not in self._writes:
            self._writes[variable] = []
            self._writes[variable] = self._find_writes(variable, unit)
        return [*(self._writes[variable] or ()), *self._aliases.get(variable, ())]

    def _note_aliases(self, point: Point, variable: Stored) -> None:
        """`auto& slot = table[id]`, as a `declare` whose value is the declarator."""
        texts = point.step.code.texts
        before = texts[: texts.index("=")] if "=" in texts else ()
        if "const" in before or "&" not in before[-2:-1] or variable.name in before:
            return
        statement = point.expr
        for declarator in getattr(statement.node, "declarators", ()):
            root = _step_named(declarator.value, variable.name) if declarator.value else None
            if root and self._is(statement.at(root), variable):
                write = Write("declare", declarator.value, declarator.last, declarator)
                row = write, statement.at(declarator.value), root
                self._aliases.setdefault(variable, []).append(row)

    def _find_writes(
        self, variable: Stored, unit: Unit
    ) -> list[tuple[Write, Expr, ir.Node]] | None:
        anchor = variable.found or variable.owner
        home = anchor.definition.path if anchor else unit.path
        paths = writer_files(self._db, variable, unit)
        if paths is None:
            return None
        found = []
        for point in self._in_files(paths, variable.name, home):
            self._note_aliases(point, variable)
            if not _may_write(point.step.code.texts, variable.name):
                continue
            statement = point.expr
            if isinstance(statement.node, ir.Unparsed):
                return None
            for write in all_writes(point.step):
                root = _step_named(write.target, variable.name)
                if root and write.kind != "declare" and self._is(statement.at(root), variable):
                    found.append((write, statement.at(write.target), root))
            found += self._initialisers(statement, variable)
        return found

    def _initialisers(
        self, statement: Expr, field: Stored
    ) -> Iterator[tuple[Write, Expr, ir.Node]]:
        for node in statement.node.walk() if field.owner else ():
            if isinstance(node, ir.Construct) and field.name in node.names:
                made = self._ev.types.of(statement.at(node)).record
                if made and self._ev.names.field(made, field.name, statement.frame) == field:
                    value = node.arguments[node.names.index(field.name)]
                    yield Write("assign", node, node.last, value), statement.at(node), node

    def _is(self, access: Expr, variable: Stored) -> bool:
        ev, node = self._ev, access.node
        if isinstance(node, ir.Name) or (isinstance(node, ir.Member) and _is_this(node.base)):
            return _same(ev.names.variable(access), variable)
        assert isinstance(node, ir.Member)
        if qualified := ev.qualified(access):
            return _same(qualified, variable)
        record = ev.types.of(access.at(node.base)).object.record
        return bool(record and ev.names.field(record, node.name, access.frame) == variable)


def _same(seen: Stored | Local, wanted: Stored) -> bool:
    """An `extern` declaration and its definition are one variable."""
    if not isinstance(seen, Stored) or seen == wanted:
        return seen == wanted
    # A static member's definition does not repeat `static`, and so seems to have an owner.
    if seen.found is None or wanted.found is None or (seen.owner and wanted.owner):
        return False
    one, other = seen.found.definition, wanted.found.definition
    declared = isinstance(one, Variable) and (is_header(one.path) != is_header(other.path))
    declarators = filter(None, (declarator_of(seen.found), declarator_of(wanted.found)))
    declared = declared or any("extern" in each.qualifiers for each in declarators)
    return declared and one.scope == other.scope


def _parameter_types(function: object) -> list[str]:
    signature = function.signature if isinstance(function, Function) else None
    return [p.type.name if p.type else "" for p in (signature.parameters if signature else ())]


def _has_name(nodes: Sequence[ir.Node], name: str) -> bool:
    return any(root and root.name == name for root in map(root_of, nodes))


def _is_this(node: ir.Node) -> bool:
    return isinstance(node, ir.Name) and node.name == "this"


def _may_write(texts: Sequence[str], name: str) -> bool:
    for at, text in enumerate(texts):
        if text == name:
            end = after_path(texts, at)
            after = texts[end] if end < len(texts) else ""
            if after in ASSIGNMENTS or after in (",", ")", "(", ":", "}"):
                return True
            if "++" in texts[:at] or "--" in texts[:at] or (after == "]" and texts[0] == "["):
                return True
            if ">>" in texts[:at] and "=" not in texts:  # `stream >> name`
                return True
    return False


def _step_named(target: ir.Node, name: str) -> ir.Node | None:
    """The step of an access path that has a name."""
    while True:
        if isinstance(target, (ir.Name, ir.Member)) and target.name == name:
            return target
        if isinstance(target, (ir.Member, ir.Index)):
            target = target.base
        elif isinstance(target, ir.Unary) and target.operator in "*&":
            target = target.operand
        else:
            return None


def _invocations(point: Point, name: str) -> Iterator[Expr]:
    """The calls in a statement of something with a name, constructors included."""
    statement = point.expr
    for node in statement.node.walk():
        if isinstance(node, Invocation):
            called = node.type if isinstance(node, ir.Construct) else node.callee
            if isinstance(called, ir.Name) and called.name in CONSTRUCTING_FUNCTIONS:
                called = next(iter(called.type_arguments), called)
            if isinstance(called, (ir.Name, ir.Member, ir.TypeName)) and called.name == name:
                yield statement.at(node)
