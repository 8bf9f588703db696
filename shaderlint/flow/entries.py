"""The ways in which a variable may have got the value that a function is entered with."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from shaderlint.evaluator import sources as src
from shaderlint.evaluator.aggregates import LENGTHS
from shaderlint.evaluator.frames import (
    OBJECT,
    Field,
    Frame,
    Local,
    Part,
    Path,
    Point,
    Stored,
    Variable,
    label_of,
    wants_object,
)
from shaderlint.evaluator.reaching import same_part
from shaderlint.evaluator.sources import NOTHING
from shaderlint.evaluator.types import UNKNOWN
from shaderlint.evaluator.writes import root_of
from shaderlint.flow import editors, subclasses
from shaderlint.flow.callers import Callers, callers_of
from shaderlint.flow.effects import Effect, called_in
from shaderlint.flow.host import AnyInstance, HostEvaluator
from shaderlint.flow.references import FunctionId
from shaderlint.flow.state import PIPELINE_SLOTS, Slot
from shaderlint.flow.stores import Key, Store, Varying, called_from, key_of, stores_of, writes_of
from shaderlint.limits import (
    MAX_ALTERNATIVES,
    MAX_FIELD_DEPTH,
    MAX_FILES_FOR_FLAG,
    MAX_FILES_FOR_NUMBER,
    MAX_FILES_FOR_OBJECT,
    MAX_FILES_FOR_PART,
    MAX_OBJECTS,
    MAX_STORES_FOR_TEST,
    STEPS_FOR_FILE,
)
from shaderlint.models import members
from shaderlint.models.loading import CONTEXT_TYPE
from shaderlint.names.lookup import Found
from shaderlint.symbolic.branches import alternatives
from shaderlint.symbolic.rewrite import unknowns
from shaderlint.symbolic.terms import TRUE, Term, apply
from shaderlint.syntax import ir
from shaderlint.syntax.definitions import Record

_CLAMPS = ("min", "max", "named", "cast", "select")


class Ways(NamedTuple):
    terms: Sequence[Term]
    choice: Term = TRUE
    """Equals the position of the one that holds. All that one caller supplies shares it."""
    points: Sequence[Point] = ()
    resets: bool = False
    """They write a field or a global, where a zero only means that it is not set up yet."""


def without(term: Term, arm: Term) -> Term | None:
    """A choice, less the arms that are some one term."""
    if term == arm:
        return None
    if term.op != "select":
        return term
    test, then, otherwise = term.args[0], without(term.args[1], arm), without(term.args[2], arm)
    if then is None or otherwise is None:
        return then or otherwise
    return apply("select", test, then, otherwise, origin=term.origin)


class Entries:
    def __init__(self, evaluator: HostEvaluator) -> None:
        self._ev = evaluator
        self._ways: dict[Term, Ways] = {}

    def ways(self, entry: Term) -> Ways:
        if entry not in self._ways:
            self._ways[entry] = Ways([self._ev.lost(entry, f"`{entry.data.label}`")])
            self._ways[entry] = self._find(entry)
        return self._ways[entry]

    def is_near(self, entry: Term) -> bool:
        """Whether its ways are few, and in few files."""
        ev, source = self._ev, entry.data.detail
        if not isinstance(source, src.Initial) or type(source.variable) is not Stored:
            return True
        stores = stores_of(ev.db, source.variable, source.frame.unit, MAX_FILES_FOR_FLAG)
        fitting = None if stores is None else _fitting(stores, source.path)
        return fitting is not None and len(fitting) <= MAX_STORES_FOR_TEST

    def callers(self, function: FunctionId, most_files: int | None) -> Callers:
        return callers_of(self._ev.db, function, most_files)

    def _find(self, entry: Term) -> Ways:
        ev, source = self._ev, entry.data.detail
        if isinstance(source, AnyInstance):
            field = source.field
            if field.found is None:
                return Ways([ev.lost(source.key, f"`{source.label}`")])
            every = src.Initial(field, source.path, ev.calls.file(field.found))
            return Ways([self._value(ev.constant(field, source.path) or every, field) or NOTHING])
        most_files = MAX_FILES_FOR_FLAG if entry.kind == "bool" else MAX_FILES_FOR_NUMBER
        most_files = MAX_FILES_FOR_OBJECT if wants_object(source.path) else most_files
        if isinstance(source.variable, Slot):
            return self._of_slot(source, source.variable)
        if self.is_in_context(source) or self._is_deep(source, ev.parameter_of(entry)):
            return Ways([self._of_holder(source) or self._from_outside(source, is_free=False)])
        if ev.parameter_of(entry):
            return self._of_parameter(source, most_files)
        return self._of_keyed(source) or self._of_stored(source, most_files)

    def is_in_context(self, source: src.Initial) -> bool:
        """Every caller hands on the same device or context, so following each tells nothing."""
        if not any(isinstance(part, Field) for part in source.path):
            return False
        holder = self._ev.types.declared(source.variable).object
        return isinstance(source.variable, Local) and bool(CONTEXT_TYPE.search(holder.name))

    def _is_deep(self, source: src.Initial, caller_decides: Frame | None) -> bool:
        """So far inside its variable that the last field's own writers are the shorter way."""
        ev, depth = self._ev, sum(isinstance(part, Field) for part in source.path)
        if depth < MAX_FIELD_DEPTH or ev.references.pinned:
            return False
        function = ev.references.id_of(caller_decides) if caller_decides else None
        return depth > MAX_FIELD_DEPTH or bool(
            function and not self.callers(function, MAX_FILES_FOR_PART).complete
        )

    def _of_holder(self, source: src.Initial) -> Term | None:
        """An extent belongs to the resource that one field holds, and not to all of its class."""
        path = source.path
        at = [at for at, part in enumerate(path) if isinstance(part, Field)][-2:]
        if len(at) < 2 or at[1] < len(path) - 1 or not members.EXTENT.fullmatch(str(path[-1])):
            return None
        field, label = path[at[0]], label_of(source.variable.name, path)
        assert isinstance(field, Field)
        key = source.variable, path
        instance = AnyInstance(field.variable, path[at[0] + 1 :], key, label, False)
        return self._ev.entry(key, instance, label, "int")

    def _value(self, source: src.Source | None, variable: Variable) -> Term | None:
        return self._ev.variables.value(source, self._ev.types.declared(variable))

    def _from_outside(self, source: src.Initial, is_free: bool) -> Term:
        ev, variable, path = self._ev, source.variable, source.path
        if wants_object(path) and not any(isinstance(part, Field) for part in path):
            return ev.as_object(source)
        is_this = variable.name == "this"
        whole = UNKNOWN if is_this else ev.types.of_variable(variable)
        if path and whole.name in members.FIXED_LENGTH_TYPES:
            return ev.lost((variable, path), f"the length of `{variable.name}`", "int")
        of = ev.types.part(whole, path)
        if is_free and (enumerators := self._enumerators(variable, of.name, of.kind)):
            key = "enum", ev.key((variable, path))
            several = src.Several(key, variable.name, enumerators, src.nothing, "enumerator")
            return ev.variables.value(several) or NOTHING
        return ev.outside(
            variable, variable.name, path, is_free, of.kind if of.width == 1 else "unknown"
        )

    def _enumerators(self, variable: Variable, name: str, kind: str) -> list[src.Source]:
        ev = self._ev
        declaration = ev.declaration(variable) if kind == "int" and name else None
        frame = declaration.frame if declaration else None
        enum = ev.lookup.record(frame.unit, name, frame.scope) if frame else None
        if enum is None or not isinstance(enum.definition, Record):
            return []
        fields = [Found(field, enum.unit) for field in enum.definition.fields[:MAX_OBJECTS]]
        constants = (ev.constant(Stored.of(f), ()) for f in fields)
        return list(filter(None, constants))

    def _called(self, frame: Frame, most_files: int) -> tuple[list[Frame], bool]:
        """The frames in which a function's callers run it, and whether those are all."""
        function = self._ev.references.id_of(frame)
        if function is None:
            return [], False
        calls, complete = self.callers(function, most_files)
        self._charge(call.function for call in calls)
        frames = [called_from(self._ev, call, function) for call in calls[:MAX_OBJECTS]]
        return list(filter(None, frames)), complete and all(frames) and len(calls) <= MAX_OBJECTS

    def _charge(self, functions: Iterable[FunctionId]) -> None:
        """Reading another file costs far more than a step within one."""
        self._ev.effort.steps += STEPS_FOR_FILE * len({f.definition.unit for f in functions})

    def _by_callers(self, source: src.Initial, frames: list[Frame], complete: bool) -> Ways:
        ev, variable, path = self._ev, source.variable, source.path
        terms = [self._given_to(frame, variable, path) or NOTHING for frame in frames]
        if not complete:
            terms.append(self._from_outside(source, is_free=False))
        choice = ev.choice(("caller", source.frame), source.frame.name, "int", "caller")
        return Ways(terms, choice, [frame.call.point for frame in frames if frame.call])

    def _given_to(self, frame: Frame, variable: Variable, path: Path) -> Term | None:
        ev = self._ev
        if isinstance(variable, Stored):
            return self._value(src.Initial(variable, path, frame), variable)
        if variable.name == "this":
            return ev.own_object(frame.in_head(frame.flow.head.code.node), path)
        given = frame.arguments.get(variable.name) or frame.templates.get(variable.name)
        if given is None:
            return ev.lost((variable, frame, path), f"`{variable.name}`, which a call leaves out")
        return self._value(src.Assigned(given, path), variable)

    def _of_parameter(self, source: src.Initial, most_files: int) -> Ways:
        ev, parameter, frame = self._ev, source.variable, source.frame
        assert isinstance(parameter, Local)
        if frame.name.startswith("set "):
            # GDScript's setter is handed a value of its property's type.
            stored = ev.names.field(ev.names.own_class(frame), frame.name[4:], frame)
            if isinstance(stored, Stored) and editors.is_set_by_editor(ev.db, stored):
                return Ways([self._set_by_editor(src.Initial(stored, source.path, frame), stored)])
        frames, complete = self._called(frame, most_files)
        if frames:
            return self._by_callers(source, frames, complete)
        if parameter.name == "this" and (made := subclasses.tuple_structs(ev, frame)):
            terms = [ev.value(each, source.path) for each in made]
            return Ways(
                terms,
                ev.choice(("made", frame.scope), frame.name, "int"),
                [each.point for each in made],
            )
        is_operator = frame.name.startswith(("operator", "__"))  # Its calls do not name it.
        is_exported = complete and parameter.declarator in frame.parameters and not is_operator
        return Ways([self._from_outside(source, is_exported)])

    def _of_slot(self, source: src.Initial, slot: Slot) -> Ways:
        """State outlives a function, so any call that sets it may have come last."""
        ev, frame = self._ev, source.frame
        frames, complete = self._called(frame, MAX_FILES_FOR_FLAG)
        maker = frame.closure if frame.closure and frame.closure.step.kind == "code" else None
        if frames and slot.name in PIPELINE_SLOTS:
            return self._by_callers(source, frames, complete)
        sources: list[src.Source | None] = []
        if maker is not None and not frames:
            sources = [ev.reaching.before(maker, slot, source.path)]
        elif slot.name not in PIPELINE_SLOTS:
            for word in ev.state.words(slot):
                for call in (c for path in slot.files for c in ev.references.calls_in(path, word)):
                    modelled = ev.models.of(call) if isinstance(call.node, ir.Call) else None
                    sources += (
                        [ev.state.set_by_row(modelled, slot, src.nothing)] if modelled else []
                    )
        terms = list(filter(None, map(ev.variables.value, sources)))
        return Ways(terms or [ev.as_object(source)], ev.choice(slot, slot.name, "int"))

    def _of_keyed(self, source: src.Initial) -> Ways | None:
        """An element whose key only the rest of the project gives."""
        ev, path = self._ev, source.path
        at = next((at for at, part in enumerate(path) if isinstance(part, Term)), None)
        key = path[at] if at is not None else None
        if at is None or not isinstance(key, Term) or (closed := ev.closed_test(key)) == key:
            return None
        keys = alternatives([closed]) or [((), (closed,))]
        if all(key_of(each) == Varying(0) for _, (each,) in keys):
            return None
        term = NOTHING
        for held, (each,) in reversed(keys):
            plain = key_of(each)
            part: Part = each if isinstance(plain, Varying) else plain
            inner = src.Initial(source.variable, (*path[:at], part, *path[at + 1 :]), source.frame)
            element = ev.variables.value(ev.from_outside(inner)) or NOTHING
            test = TRUE
            for condition in held:
                test = apply("&&", test, condition)
            term = apply("select", test, element, term)
        return Ways([term])

    def _of_stored(self, source: src.Initial, most_files: int) -> Ways:
        ev, variable, path, frame = self._ev, source.variable, source.path, source.frame
        is_local = (
            isinstance(variable, Local)
            and variable.frame.function is not variable.frame.unit.top_level
        )
        if isinstance(variable, Local) and is_local:
            points = self._writers_in(variable)
            written = self._left_by(source, [(point, None) for point in points])
        else:
            stores = stores_of(ev.db, variable, frame.unit, most_files)
            chosen = None if stores is None else _fitting(stores, path)
            is_member = any(isinstance(part, Field) for part in path) and not wants_object(path)
            if is_member and (chosen is None or len(chosen) > MAX_ALTERNATIVES):
                # The field's own writers are fewer than the calls that may lead to them.
                return Ways([self._from_outside(source, is_free=False)])
            if chosen is None:
                lost = ev.lost(
                    (variable, path), f"`{variable.name}`, which may be set in many places"
                )
                return Ways([lost])
            self._charge(store.function for store in chosen)
            located = [(self._point_of(store), store) for store in chosen]
            written = self._left_by(source, [(point, store) for point, store in located if point])
            points = [point for point, _ in located if point]
        written = written if wants_object(path) else self._outermost(written)
        first = self._at_first(source, [point for point, _ in written], points)
        if written and not wants_object(path):
            # A blank object holds nothing of what others of its class were given.
            first = [term for term in first if not isinstance(_detail(term), AnyInstance)]
            if any(term.value for term in first):
                if ways := self._if_replaced(source):
                    return ways
                first = [] if self._is_set_up(source, [point for point, _ in written]) else first
        # Not every part has a first value, and a writer has the same position for all of them.
        terms = [*(term for _, term in written), *first]
        if not wants_object(path) and self._is_adjusted(source, written):
            frames, complete = self._called(frame, most_files) if frame.function else ([], False)
            if frames and complete:
                return self._by_callers(source, frames, complete)
            return Ways([ev.lost((variable, path), f"`{variable.name}`, which other code changes")])
        if not wants_object(path):
            terms = [term for term in terms if not _builds_on(term, source)]
        is_unset = wants_object(path) and len(terms) == len(written)
        if not terms or (is_unset and all(_only_changes(ev, term) for term in terms)):
            terms.append(self._from_outside(source, is_free=False))
        choice = ev.choice(("writer", variable, _keys_in(path)), variable.name, "int", "writer")
        return Ways(terms, choice, [point for point, _ in written], resets=True)

    def _outermost(self, written: list[tuple[Point, Term]]) -> list[tuple[Point, Term]]:
        """Less the writers that only other writers call, which give what is left in the end."""
        frames = {point.frame for point, _ in written}
        called = {
            name
            for f in frames
            for step in f.flow.codes
            for name, other in called_in(step)
            if not other
        }

        def is_inner(frame: Frame) -> bool:
            callers, complete = self._called(frame, MAX_FILES_FOR_NUMBER)
            outer = {each.call.frame for each in callers if each.call}
            direct = (self._ev.calls.definition(each.call) for each in callers if each.call)
            is_override = any(f is None or f.definition.scope != frame.scope for f in direct)
            return complete and bool(outer) and outer <= frames - {frame} and not is_override

        kept = [
            (p, term) for p, term in written if p.frame.name not in called or not is_inner(p.frame)
        ]
        return kept or written

    def _if_replaced(self, source: src.Initial) -> Ways | None:
        """Where each caller has set a variable by then, its first value is only a placeholder."""
        frame = source.frame
        frames, complete = (
            self._called(frame, MAX_FILES_FOR_FLAG) if frame.function else ([], False)
        )
        ways = self._by_callers(source, frames, complete) if frames and complete else None
        is_set = ways and not any(
            _builds_on(term, source) or term == NOTHING for term in ways.terms
        )
        return ways if is_set else None

    def _is_set_up(self, source: src.Initial, writers: list[Point]) -> bool:
        """Whether the reader, or a caller of it, always runs what always replaces a global."""
        ev, frame = self._ev, source.frame
        sure = {f.flow: f.name for step, f in writers if step.parent is f.flow.root}
        if not sure or getattr(source.variable, "owner", None) or frame.function is None:
            return False
        effect = Effect(ev, sure.__contains__, lambda name: name in sure.values())
        calls = [each.call for each in self._called(frame, MAX_FILES_FOR_PART)[0] if each.call]
        ends = [Point(frame.flow.exit, frame), *(call.point for call in calls)]
        return any(
            effect.may_follow(called, caller)
            for end, caller in ends
            for step in caller.flow.root.children
            if step.kind == "code" and step.number < end.number
            for called in called_in(step)
        )

    def _point_of(self, store: Store) -> Point | None:
        point = self._ev.references.point(store.function, store.statement)
        frame = called_from(self._ev, store.caller, store.function) if store.caller else None
        return point and Point(point.step, frame or point.frame)

    def _writers_in(self, captured: Local) -> list[Point]:
        """The statements of other functions that may write a local variable."""
        references = self._ev.references
        function = references.id_of(captured.frame)
        holding = references.holding(function, captured.name) if function else ()
        return [
            point
            for _, point in holding
            if any(self._ev.reaching.alone(point, captured, (OBJECT,)))
        ]

    def _at_first(
        self, source: src.Initial, writers: list[Point], writes: list[Point]
    ) -> list[Term]:
        """Before any function has written it. Of a function's `writes`, one stands in `writers`."""
        ev, variable, path = self._ev, source.variable, source.path
        if isinstance(variable, Local):
            maker = source.frame.closure
            while maker is not None and maker.frame is not variable.frame:
                maker = maker.frame.closure
            maker = maker or ev.calls.script(variable.frame.unit)
            is_home = maker is not None and maker.frame is variable.frame
            first = ev.reaching.before(maker, variable, path) if maker and is_home else None
        elif editors.is_set_by_editor(ev.db, variable) and not ev.types.declared(variable).record:
            if any(frame.name == f"set {variable.name}" for _, frame in writers):
                return []  # What the editor gives goes through the setter.
            if editors.is_replaced(variable, writes, bool(ev.types.declared(variable).width)):
                return [ev.lost((variable, path), f"`{variable.name}`, before code sets it")]
            return [self._set_by_editor(source, variable)]
        elif any(
            "constructor" in f.function.head.texts
            for _, f in writers
            if f.function and f.unit.language == "cpp"
        ):
            return []  # by `__attribute__((constructor))`, before `main`
        elif not wants_object(path) and subclasses.is_set_when_made(ev, variable, writers):
            return []
        else:
            first = initialiser(ev, variable, path)
        return list(filter(None, [self._value(first, variable)]))

    def _set_by_editor(self, source: src.Initial, field: Stored) -> Term:
        if editors.has_choices(field) and not wants_object(source.path):
            return self._ev.lost(field, f"`{field.name}`, which is chosen in the editor")
        return self._from_outside(source, is_free=True)

    def _left_by(
        self, source: src.Initial, writers: list[tuple[Point, Store | None]]
    ) -> list[tuple[Point, Term]]:
        """What each writer leaves in a variable, where that is something new."""
        ev, variable, path = self._ev, source.variable, source.path
        found: dict[object, tuple[Point, src.Source | None]] = {}
        for point, store in writers:
            if isinstance(variable, Local) and point.frame is variable.frame:
                maker = source.frame.closure
                if (
                    maker is None
                    or maker.step.kind != "code"
                    or point.step.number < maker.step.number
                ):
                    continue
            for writer in subclasses.seen_by(ev, source, point):
                key, written = self._written_at(writer, store, variable, path)
                found[key] = writer, written
        values = ((point, self._value(written, variable)) for point, written in found.values())
        pruned = ((point, _less_itself(term, source)) for point, term in values if term)
        return [(point, term) for point, term in pruned if term]

    def _written_at(
        self, point: Point, store: Store | None, variable: Variable, path: Path
    ) -> tuple[object, src.Source | None]:
        """With a key that is the same for the writes which add up to one value."""
        reaching, (step, frame) = self._ev.reaching, point
        if store is None:
            return frame, reaching.at_exit(frame, variable, path)
        write, root = writes_of(self._ev, point, variable.name)[store.number]
        is_own = root_of(root) is root and self._ev.names.variable(point.expr.at(root)) == variable
        if is_own and step.parent is not None:
            if not store.keys or isinstance(store.keys[0], str):
                if not _keys_in(path) or (store.keys and write.kind != "receiver"):
                    return frame, reaching.at_exit(frame, variable, path)
            if write.kind == "declare":
                return (frame, step.parent), reaching.at_end(step.parent, frame, variable, path)
            if write.kind != "assign" and store.keys and not isinstance(store.keys[0], Varying):
                return (frame, step.parent), reaching.through(point, variable, path)
        if write.kind == "declare":
            return point, src.Given(self._ev.lost(point, f"`{variable.name}`, set by another name"))
        target = point.expr.at(write.target)
        written = reaching.path_of(target, root)
        return (point, store), reaching.overlap(write, target, written, path, src.nothing)

    def _is_adjusted(self, source: src.Initial, written: list[tuple[Point, Term]]) -> bool:
        """Whether a function may turn a value into another, at a time that is not known."""
        return any(
            not _only_clamps(term, source) for point, term in written if _builds_on(term, source)
        ) or any(_is_passed_through(point, term, source) for point, term in written)


def initialiser(ev: HostEvaluator, variable: Stored, path: Path) -> src.Source | None:
    declaration = ev.declaration(variable)
    if declaration is None or variable.found is None:
        return None
    declarations = [declaration]
    assert isinstance(declaration.node, ir.Declarator)
    if declaration.node.value is None and declaration.node.qualifiers & {"extern", "static"}:
        if variable.found.unit.language == "cpp":
            bodies = (
                Stored(variable.name, f.identity, f) for f in ev.lookup.body_of(variable.found)
            )
            declarations = list(filter(None, map(ev.declaration, bodies)))
    for each in declarations:
        if isinstance(each.node, ir.Declarator) and each.node.value is not None:
            is_blank = isinstance(each.node.value, ir.Construct) and not each.node.value.arguments
            if is_blank and path and variable.found.unit.language == "cpp":
                return ev.unset(src.Unset(variable, path))
            return src.Assigned(each.at(each.node.value), path, lambda: ev.types.declared(variable))
    return ev.unset(src.Unset(variable, path)) if ev.types.declared(variable).length else None


def _detail(term: Term) -> object:
    return term.data.detail if term.role == "entry" else None


def _keys_in(path: Path) -> Path:
    return tuple(part for part in path[:1] if not isinstance(part, str))


def _is_itself(term: Term, source: src.Initial) -> bool:
    other = term.data.detail if term.role == "entry" else None
    if isinstance(other, src.Initial) and isinstance(other.variable, Local):
        if other.path == (source.variable.name, *source.path):
            return True  # the same field, of an object that the writer is handed
    return isinstance(other, src.Initial) and (other.variable, other.path) == (
        source.variable,
        source.path,
    )


def _less_itself(term: Term, source: src.Initial) -> Term | None:
    """A writer that leaves a variable as it was, on some of its ways, says nothing there."""
    for leaf in unknowns(term):
        if _is_itself(leaf, source):
            return without(term, leaf)
    return term


def _builds_on(term: Term, source: src.Initial) -> bool:
    values = term.args[1:] if term.op == "select" else term.args
    return _is_itself(term, source) or (
        term.value is None and any(_builds_on(each, source) for each in values)
    )


def _is_passed_through(writer: Point, term: Term, source: src.Initial) -> bool:
    """As in `n = Round(n)`, where the function cannot be read."""
    is_read_too = writer.step.code.texts.count(source.variable.name) > 1
    return is_read_too and any(leaf.role == "lost" and leaf != NOTHING for leaf in unknowns(term))


def _only_clamps(term: Term, source: src.Initial) -> bool:
    if not _builds_on(term, source) or _is_itself(term, source):
        return True
    values = term.args[1:] if term.op == "select" else term.args
    return term.op in _CLAMPS and all(_only_clamps(each, source) for each in values)


def _fitting(stores: list[Store], path: Path) -> list[Store] | None:
    """Those that surely write a part, or else those that may. None where they are too many."""
    wanted = [key_of(part) for part in path if part is not OBJECT]
    possible = [s for s in stores if all(map(_may_be_equal, s.keys, wanted))]
    if not wanted or not any(s.keys and not isinstance(s.keys[0], str) for s in possible):
        return possible
    key = wanted[0]
    varying = [s for s in possible if s.keys and isinstance(s.keys[0], Varying)]
    plain = [s for s in possible if s not in varying]
    is_set = any(s.keys and not s.is_passed for s in plain)
    if isinstance(key, str) or (isinstance(key, int) and is_set):
        return plain if is_set else possible
    # A large table is filled in runs, `FIRST + i`, of which the nearest below is the one.
    start = key.first if isinstance(key, Varying) else key
    firsts = {s.keys[0].first for s in varying if isinstance(s.keys[0], Varying)}
    first = max((each for each in firsts if each <= start), default=None)
    run = [s for s in varying if s.keys[0] == Varying(first or 0)]
    if isinstance(key, int):
        numbers = (s.keys[0] for s in stores if s.keys and not s.is_passed)
        is_past = any(isinstance(each, int) and (first or 0) < each < key for each in numbers)
        return plain + ([] if is_past else run)
    if len({s.keys[:1] for s in possible}) <= MAX_ALTERNATIVES:
        return plain + run
    return run if first == start > 0 else None


def _may_be_equal(one: Key, other: Key) -> bool:
    if isinstance(one, Varying) or isinstance(other, Varying):
        return True
    return same_part(one, other) is not False or (isinstance(one, str) and other in LENGTHS)


def _only_changes(ev: HostEvaluator, term: Term) -> bool:
    """Whether a write may leave a value as it was. A row says what its call writes."""
    write = term.data.detail if term.role == "object" else None
    if isinstance(write, src.Passed):
        return bool(write.inside) or ev.models.of(write.call) is None
    return isinstance(write, src.Altered)
