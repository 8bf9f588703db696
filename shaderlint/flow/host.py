"""The evaluator on the host. What a function is entered with stays a symbol, an `entry`."""

from __future__ import annotations

import re
from collections.abc import Hashable, Iterator
from typing import NamedTuple

from shaderlint.evaluator import sources as src
from shaderlint.evaluator.aggregates import LENGTHS
from shaderlint.evaluator.flow import flow_of
from shaderlint.evaluator.frames import (
    OBJECT,
    WHOLE,
    Expr,
    Field,
    Frame,
    Local,
    Made,
    Path,
    Point,
    Stored,
    Variable,
    label_of,
    wants_object,
)
from shaderlint.evaluator.sources import NOTHING
from shaderlint.evaluator.values import Evaluator
from shaderlint.evaluator.writes import root_of
from shaderlint.flow.aliases import Aliases
from shaderlint.flow.inputs import reads_input
from shaderlint.flow.library import Library
from shaderlint.flow.modelled import Models, Part, name_of, operands_of
from shaderlint.flow.objects import Objects
from shaderlint.flow.references import References
from shaderlint.flow.state import Slot, State
from shaderlint.flow.writers import HostReaching
from shaderlint.languages.dialects import DIALECTS
from shaderlint.languages.scalars import COMPONENTS
from shaderlint.limits import MAX_DISPATCH_STEPS, MAX_HOST_TERM, MAX_TEST_STEPS
from shaderlint.models import members
from shaderlint.models.catalog import is_api_source
from shaderlint.names.lookup import MAX_FILES_SEARCHED, Found
from shaderlint.queries import Database, query
from shaderlint.source.paths import tail_of
from shaderlint.source.words import files_with
from shaderlint.symbolic.arithmetic import Kind
from shaderlint.symbolic.terms import UNTRACED, Role, Term, apply, const, named, unknown
from shaderlint.syntax import ir
from shaderlint.syntax.definitions import Function
from shaderlint.syntax.units import declares, host_unit


class AnyInstance(NamedTuple):
    """A field of an object that was not followed, and which may be any of its class."""

    field: Stored
    path: Path
    key: Hashable
    label: str
    is_free: bool
    """The object comes from outside the project, which may have set the field."""


class HostEvaluator(Evaluator):
    """Searches the project for nothing, so the searches can be made with it."""

    max_weight = MAX_HOST_TERM
    max_steps = MAX_DISPATCH_STEPS
    has_strings = True
    follows_pointers = True
    reaching: HostReaching

    def __init__(self, db: Database) -> None:
        super().__init__(db)
        self.reaching = HostReaching(self)
        self.aliases = Aliases(self)
        self.references = References(self)
        self.models = Models(self)
        self.library = Library(self)
        self.objects = Objects(self)
        self.state = State(self)
        self._entered: dict[tuple[Expr, Found], Frame | None] = {}
        self._tests: dict[Expr, Term] = {}

    def ways_into(self, entry: Term) -> Term | None:
        """An entry's value, by its callers or its writers. None where that is not sought."""
        return None

    def closed(self, term: Term) -> Term:
        """With each entry replaced by what the rest of the project says of it."""
        return term

    def closed_test(self, term: Term) -> Term:
        """The same, with less effort, for what only chooses among values."""
        return term

    def is_open(self, entry: Term) -> bool:
        """Whether an entry is left for each caller to decide."""
        return False

    def known(self, expr: Expr, path: Path = ()) -> Term:
        return self.closed(self.value(expr, path))

    def builtin_value(self, expr: Expr, path: Path) -> Term | None:
        return self.library.builtin_value(expr, path)

    def library_value(self, call: Expr, path: Path) -> Term:
        return self.library.library_value(call, path)

    def written_outside(self, passed: src.Passed) -> src.Source | None:
        return self.library.written_outside(passed)

    def is_absent(self, expr: Expr, path: Path = ()) -> bool:
        return self.objects.is_absent(expr, path)

    def source(self, expr: Expr, variable: Variable, path: Path) -> src.Source:
        is_unknown = type(variable) is Stored and variable.found is None
        if is_unknown and (imported := expr.frame.unit.imported(variable.name)):
            module = self.lookup.module(expr.frame.unit, imported.module)
            if module and module.language == "javascript" and (top := self.calls.script(module)):
                if "module" in top.frame.flow.words:  # CommonJS
                    whole = self.names.stored("module", [], top.frame)
                    inner = ("exports", *filter(None, [imported.member]), *path)
                    return self.reaching.before(top, whole, inner)
        return super().source(expr, *self.aliases.through(variable, path))

    def read(self, expr: Expr, variable: Variable, path: Path) -> Term:
        if path and isinstance(variable, Local) and not wants_object(path):
            if kept := self.aliases.kept_by(expr).get(str(path[0])):
                if path[1:] or not expr.frame.dialect.shares_objects:
                    variable, path = kept[0], (*kept[1], *path[1:])
        return super().read(expr, variable, path)

    def test(self, expr: Expr) -> Term:
        """In full, the tests on the way to a value would read most of an engine."""
        if self.effort.bound:
            return self._tests.get(expr) or self.truth(expr)
        if expr not in self._tests:
            with self.effort.bounded(MAX_TEST_STEPS):
                self._tests[expr] = self.truth(expr)
        return self._tests[expr]

    def labelled(self, expr: Expr, path: Path, term: Term) -> Term:
        if path[-1:] in ((WHOLE,), (OBJECT,)) or isinstance(expr.node, Part):
            return term
        label = label_of(re.sub(r"\bthis\.", "", expr.text.replace("->", ".")), path)
        inner = term.args[0] if term.op == "named" and term.data == label else term
        return named(label, relabelled(inner, label), expr.origin)

    def tally(self, key: Hashable, name: str, start: Term) -> Term | None:
        return unknown(("tally", self.key(key)), name, "input", start.kind)

    def choice(self, key: Hashable, label: str, kind: Kind = "bool", of: str = "") -> Term:
        """`of` is `caller` or `writer`, where it is one of those that is chosen."""
        return unknown(("choice", self.key(key)), label, "choice", kind, detail=of)

    def either(self, write: src.Altered, written: Term, previous: Term | None) -> Term:
        test = write.same() if write.same else self.choice(write.value, f"`{write.value.text}`")
        return apply("select", test, written, previous or NOTHING, origin=written.origin)

    def outside(
        self, key: Hashable, name: str, path: Path, is_free: bool, kind: Kind = "unknown"
    ) -> Term:
        """A part of a value that no code in sight gives. It is free only with evidence."""
        fields = [at for at, part in enumerate(path) if isinstance(part, Field)]
        # A handle's wrapper is one class for all, and the field that holds it tells them apart.
        at = min(fields[-2 if wants_object(path) else -1 :], default=None)
        if at is not None and isinstance(field := path[at], Field):
            instance = AnyInstance(
                field.variable, path[at + 1 :], (key, path), label_of(name, path), is_free
            )
            of = self.types.part(self.types.of_variable(field.variable), instance.path)
            return self.entry(
                instance.key, instance, instance.label, of.kind if of.width == 1 else kind
            )
        words = [part for part in path if isinstance(part, str) and part not in COMPONENTS]
        role: Role = "input" if is_free or not members.INPUT.isdisjoint(words) else "lost"
        if any(members.LIMIT.search(word) for word in (name, *words)):
            role = "limit"
        elif words and members.EXTENT.fullmatch(words[-1]):
            role = "length"
        label = label_of(name, path)
        # A library's extents are whole numbers, bar rare ones such as Unity's `Rect`.
        kind = "int" if role in ("limit", "length") and kind == "unknown" else kind
        shown = f"`{label}`" if role == "lost" else label
        term = unknown(("host", self.key((key, path))), shown, role, kind)
        if members.SCALES.intersection(words[-1:]):
            return apply("select", self.choice((key, path), label), const(1, "double"), term)
        return term

    def entry(
        self, key: Hashable, source: src.Initial | AnyInstance, label: str, kind: Kind
    ) -> Term:
        return unknown(("entry", self.key(key)), label, "entry", kind, detail=source)

    def parameter_of(self, leaf: Term) -> Frame | None:
        """The function whose caller decides an entry."""
        source = leaf.data.detail if leaf.role == "entry" else None
        if not isinstance(source, src.Initial):
            return None
        variable = source.variable
        is_own = isinstance(variable, Local) and variable.frame is source.frame
        return source.frame if is_own or isinstance(variable, Slot) else None

    def from_outside(self, source: src.Initial) -> src.Source | None:
        variable, path, frame = source.variable, source.path, source.frame
        scope: object = frame
        if isinstance(variable, Local) and variable.frame is not frame:
            maker = frame.closure
            while maker is not None and maker.frame is not variable.frame:
                maker = maker.frame.closure
            if maker is not None and self.is_settled(variable, path):
                # A local function may stand before what it reads.
                is_later = variable.step.number > maker.step.number
                declared = Point(variable.step, variable.frame)
                found = self.reaching.through(declared, variable, path) if is_later else None
                return found or self.reaching.before(maker, variable, path)
            scope = maker
        elif type(variable) is Stored:
            reader = self.names.own_class(frame) if variable.owner else None
            scope = reader.identity if reader and variable.owner else None
            scope = None if variable.owner and scope == variable.owner.identity else scope
        of = self.types.part(self.types.declared(variable), path)
        kind = of.kind if of.width == 1 else "unknown"
        return src.Given(
            self.entry((variable, path, scope), source, label_of(variable.name, path), kind)
        )

    def is_settled(self, captured: Local, path: Path) -> bool:
        home = captured.frame
        if not path and captured.declarator and "const" in captured.declarator.qualifiers:
            return True
        is_top = home.function is home.unit.top_level
        return not is_top and not self.reaching.is_written_after_capture(captured)

    def unset(self, source: src.Unset) -> src.Source | None:
        if found := super().unset(source):
            return found
        variable, path = source.variable, source.path
        declared = self.types.part(self.types.declared(variable), path[:-1])
        if path and path[-1] in LENGTHS and declared.length:
            return src.Assigned(declared.length, ())
        if not path or wants_object(path):
            return None
        if self.types.declared(variable).record:
            return src.Given(self.outside(variable, variable.name, path, is_free=False))
        rows = self.models.catalog.named(declared.name)
        starts = (start for row in rows if (start := row.start_of(path[-1])) is not None)
        return next((src.Given(const(start)) for start in starts), None)

    def own_object(self, this: Expr, path: Path) -> Term:
        frame = this.frame
        while frame.receiver is None:
            if frame.closure is not None and frame.closure.step.kind == "code":
                frame = frame.closure.frame
            elif frame.call is not None:
                frame = frame.call.frame
            else:
                itself = src.Initial(Local("this", frame, frame.flow.head, None), path, frame)
                return self.entry((itself.variable, path), itself, "this", "unknown")
        return self.value(frame.receiver, path)

    def function_in(self, callee: Expr) -> Expr | None:
        node = callee.node
        if isinstance(node, ir.Lambda) or (type(node) is ir.Name and self.calls.named_by(callee)):
            return callee
        if isinstance(node, ir.Member) and self.types.of(callee).name.startswith("PFN"):
            return None  # A driver's function, whose loading is a long search through the set-up.
        is_call = isinstance(node, ir.Call)
        if not (self.calls.enter(callee) if is_call else self._holds_function(callee)):
            return None
        held = self._as_declared(callee)
        ends = self.objects.of(*held, enters=False) if callee.frame.dialect.script else []
        if len(ends) == 1 and (made := ends[0].made) and name_of(made) in members.BINDERS:
            modelled = self.models.of(made)
            return self.library.run_by(modelled) if modelled else None
        ends = self.objects.of(*held)
        maker = ends[0].maker if len(ends) == 1 else None
        is_named = isinstance(maker, Made) and isinstance(
            maker.expr.node, (ir.Lambda, ir.Name, ir.Member)
        )
        return maker.expr if isinstance(maker, Made) and is_named and not maker.path else None

    def _as_declared(self, callee: Expr) -> tuple[Expr, Path]:
        """A script's constant, or a field written as a method, needs no search for writers."""
        node, root = callee.node, root_of(callee.node)
        if not callee.frame.dialect.script or root is None:
            return callee, ()
        record = self.types.of(callee.at(node.base)).record if type(node) is ir.Member else None
        if record and isinstance(node, ir.Member):
            variable, root = self.names.field(record, node.name, callee.frame), node
        elif type(node) is ir.Member and (exported := self.qualified(callee)):
            variable, root = exported, node
        else:
            variable = self.names.variable(callee.at(root))
        declaration = self.declaration(variable)
        if declaration and isinstance(first := declaration.node, ir.Declarator) and first.value:
            is_constant = "const" in first.qualifiers and declaration.frame.name == "<top>"
            if is_constant or (record and isinstance(first.value, ir.Lambda)):
                return declaration.at(first.value), self.reaching.path_of(callee, root)
        return callee, ()

    def _holds_function(self, callee: Expr) -> bool:
        """Most members that are called are a library's methods, and are not worth following."""
        node, root = callee.node, root_of(callee.node)
        if root is None or (isinstance(root, ir.Name) and root.name in ("this", "super")):
            return False
        if (
            isinstance(node, ir.Name)
            and callee.frame.unit.language == "cpp"
            and any(
                row.api != "custom" or row.is_own for row in self.models.catalog.named(node.name)
            )
        ):
            # A loader's pointer to the API's own function, unless it is a lambda of that name.
            local = self.names.local(callee.point, node.name)
            return bool(local and local.step.code.functions and not local.is_parameter)
        if callee.frame.dialect.script and type(node) is ir.Member and self.qualified(callee):
            return True
        variable = self.names.variable(callee.at(root))
        if isinstance(variable, Stored) and variable.found is None and variable.owner is None:
            return False
        if root is node or not isinstance(node, ir.Member):
            return True
        record = self.types.of(callee.at(node.base)).object.record
        if record is not None:
            return bool(self.lookup.members(record, node.name))
        return callee.frame.dialect.script and not self.models.catalog.named(node.name)

    def left_by(self, passed: src.Passed, term: Term | None) -> Term | None:
        if passed.position < 0 or passed.path or (term is not None and not term.ids & UNTRACED):
            return term
        written = operands_of(passed.call)[passed.position]
        return self._if_read(passed.call, written, (), term) or term

    def given_by(self, call: Expr, path: Path, term: Term) -> Term:
        if self._is_overridden(call):
            return self.unfollowed(call, path)
        return (self._if_read(call, call, path, term) if term.ids & UNTRACED else None) or term

    def _if_read(self, call: Expr, shown: Expr, path: Path, term: Term | None) -> Term | None:
        """A parser is too tangled to follow, but what comes out of it is plainly input."""
        frame = self.calls.enter(call)
        if frame is None or not reads_input(frame):
            return None
        kind = term.kind if term else "unknown"
        label = label_of(shown.text.rpartition("&")[2], path)
        return self.outside((shown, path), label, (), True, kind)

    def _is_overridden(self, call: Expr) -> bool:
        """What a C++ base class gives may only be the default for those that derive from it."""
        for function, unit in self.calls.candidates(call)[:1]:
            if unit.language == "cpp" and isinstance(function, Function):
                if "virtual" in function.head.texts and "override" not in function.head.texts:
                    scopes = {each.scope for each in unit.named(function.name)}
                    naming = set(files_with(self.db, function.name)) - {function.path}
                    return len(scopes) > 1 or not naming.isdisjoint(files_with(self.db, "override"))
        return False

    def field_writes(self, field: Stored, path: Path) -> Iterator[src.Source]:
        """Those in its class's own file, which give a script's undeclared field its type."""
        if field.owner and DIALECTS[field.owner.unit.language].script:
            for _, point in self.references.in_file(field.owner.unit.path, field.name):
                yield from self.reaching.assigned(point, field)

    def entered(self, call: Expr, found: Found, like: Frame) -> Frame | None:
        """The frame for a call of a function that is known to be the one."""
        if (call, found) not in self._entered:
            self._entered[call, found] = self.calls.enter_as(call, found, like.closure)
        return self._entered[call, found]

    def is_defined_with(self, name: str, words: tuple[str, ...]) -> bool:
        return _is_defined_with(self.db, name, words)


def relabelled(term: Term, label: str) -> Term:
    """A variable's name says more in a message than the long call that gave its value."""
    if term.role not in ("input", "length") or len(term.data.label) <= max(len(label), 30):
        return term
    term = term.at(term.origin)
    term.data = term.data._replace(label=label)
    return term


@query
def _files_with_any(db: Database, words: tuple[str, ...]) -> frozenset[str]:
    return frozenset(p for word in words for p in files_with(db, word) if not is_api_source(p))


@query
def _is_defined_with(db: Database, name: str, words: tuple[str, ...]) -> bool:
    """Whether a function of some name holds one of some words, or calls a neighbour that does."""
    holding = _files_with_any(db, words)
    paths = [path for path in files_with(db, name) if path in holding]
    for path in paths if len(set(map(tail_of, paths))) <= MAX_FILES_SEARCHED else ():
        unit = host_unit(db, path) if declares(db, path, name) else None
        for function in unit.named(name) if unit else ():
            if unit and isinstance(function, Function) and function.has_body:
                used = flow_of(function, DIALECTS[unit.language]).words
                neighbours = {each.name for word in words for each in unit.mentioning(word)}
                if not used.isdisjoint({*words, *neighbours}):
                    return True
    return False
