"""Every call of a function, anywhere in the project."""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

from shaderlint.evaluator.callees import CALL_OPERATORS, Invocation
from shaderlint.evaluator.flow import RETURNS
from shaderlint.evaluator.frames import Expr, Frame, Point
from shaderlint.evaluator.types import UNKNOWN
from shaderlint.flow.callbacks import LAMBDA, called_words, invocation, means, word_of
from shaderlint.flow.host import HostEvaluator
from shaderlint.flow.modelled import name_of, operands_of, receiver_of
from shaderlint.flow.references import CallId, FunctionId, found_by
from shaderlint.limits import MAX_FILES_FOR_NUMBER, MAX_FILES_FOR_OBJECT, MAX_HEADERS_TO_FOLLOW
from shaderlint.models.catalog import is_api_source
from shaderlint.models.members import BINDERS
from shaderlint.names.lookup import Found, Lookup, files_in_language, is_header, parameter_types
from shaderlint.queries import Database, query
from shaderlint.source.files import read_source
from shaderlint.source.paths import folder_of, is_under, without_copies
from shaderlint.source.words import files_with
from shaderlint.syntax import ir
from shaderlint.syntax.definitions import Definition, Function
from shaderlint.syntax.units import declares, host_unit

SHARED_BEYOND_FILE = frozenset({"public", "internal", "protected", "pub", "partial"})
_CHAINING_WORDS = {"csharp": ("base", "this"), "javascript": ("super",), "python": ("super",)}


class Callers(NamedTuple):
    calls: tuple[CallId, ...] = ()
    complete: bool = True
    """False where the function is also handed on as a value, or too many files name it."""


def callers_of(db: Database, function: FunctionId, most_files: int | None = None) -> Callers:
    files = len(_caller_files(db, function))
    if most_files is not None and files > most_files:
        return Callers(complete=False)
    if files > MAX_FILES_FOR_NUMBER and _is_in_template_library(db, function.definition.unit):
        return Callers(complete=False)
    return _all_calls(db, function)


@query
def _is_in_template_library(db: Database, path: str) -> bool:
    """Each of its callers has all of its headers to read again, which takes a second or more."""
    unit = host_unit(db, path)
    files = set(unit.files) if unit and len(unit.files) > MAX_HEADERS_TO_FOLLOW else set()
    return bool(files) and not files.isdisjoint(files_with(db, "__device__"))


@query
def _all_calls(db: Database, function: FunctionId) -> Callers:
    found = [_calls_in(db, function, path) for path in _caller_files(db, function)]
    calls = tuple(call for each in found for call in each.calls)
    return Callers(calls, all(each.complete for each in found))


@query
def _caller_files(db: Database, wanted: FunctionId) -> tuple[str, ...]:
    """The files whose words allow a call of a function."""
    found = found_by(db, wanted.definition)
    if found is None or wanted.nesting:
        return (wanted.definition.unit,)
    function, unit = found
    lookup, language, name = Lookup(db), unit.language, function.name
    owner = lookup.owner(unit, function.scope)
    name = owner.definition.name if owner and name in CALL_OPERATORS.values() else name
    if not isinstance(function, Function) or not name.isidentifier():
        return (unit.path,) * name.startswith(("#", "$"))
    if language == "cpp":
        home = owner.definition.path if owner else function.path
        private = not is_header(home) and (owner is not None or "static" in function.head.texts)
        # It may be called through a base that a header declares.
        private &= not any(is_header(each.definition.path) for each in lookup.ancestors(owner))
    else:
        private = language == "csharp" and SHARED_BEYOND_FILE.isdisjoint(function.head.texts)
    if private or name == "main":
        return (unit.path,) * private
    holding = without_copies(files_in_language(db, name, language), function.path)
    paths = [path for path in holding if not is_api_source(path)]
    if owner is None and language == "cpp" and not is_header(function.path):
        # Another program in the same tree may have its own function of this name.
        rivals = {path for path in paths if path != unit.path and _may_define(db, path, name)}
        folder = folder_of(function.path) if rivals else "/"
        paths = [path for path in paths if path not in rivals and is_under(path, folder)]
    if owner is not None and len(paths) > MAX_FILES_FOR_OBJECT:
        family = {each.definition.name for each in lookup.lineage(owner)}
        related = {path for word in family for path in files_with(db, word)}
        paths = [path for path in paths if path in related]
    return tuple(paths)


@query
def _may_define(db: Database, path: str, name: str) -> bool:
    """Whether a C++ source file has a free function of a name, going by its text."""
    source = None if is_header(path) else read_source(db, path)
    pattern = rf"{re.escape(name)}(?<=[\s*&]{re.escape(name)})\s*\([^;{{}}()]*\)\s*\{{"
    return source is not None and re.search(pattern, source.text) is not None


@query
def _calls_in(db: Database, function: FunctionId, path: str) -> Callers:
    with HostEvaluator(db) as ev:
        frame = ev.references.frame(function)
        if frame and frame.function and ev.calls.is_wrapped(Found(frame.function, frame.unit)):
            return Callers(complete=False)
        search = _Search(ev, frame) if frame and frame.function else None
        calls = tuple(dict.fromkeys(search.calls(function, path))) if search else ()
        is_listed = (
            not calls and frame and frame.unit.language == "cpp" and _lists(db, path, frame.name)
        )
        return Callers(calls, search is None or (search.complete and not is_listed))


def _lists(db: Database, path: str, name: str) -> bool:
    """Going by the text, since a table of pointers to functions may well not parse."""
    source, word = read_source(db, path), re.escape(name)
    return bool(name and source and re.search(rf"[{{,]\s*&?{word}\s*[,}}]", source.text))


class _Search:
    def __init__(self, evaluator: HostEvaluator, frame: Frame) -> None:
        assert frame.function is not None
        self._ev = evaluator
        self._frame = frame
        self._function = frame.function
        self._owner = evaluator.names.own_class(frame)
        self.complete = True

    def calls(self, function: FunctionId, path: str) -> Iterator[CallId]:
        for word, (caller, point) in self._mentions(function, path):
            statement = point.expr
            nodes = list(statement.node.walk())
            used: set[ir.Node] = set()
            for position, node in enumerate(nodes):
                if isinstance(node, Invocation):
                    call = statement.at(node)
                    is_direct = word in called_words(call)
                    run = call if is_direct else invocation(self._ev, call, self._function)
                    if run.frame is not call.frame:
                        used.update(
                            part
                            for each in operands_of(call)
                            if means(each, self._function)
                            for part in each.node.walk()
                        )
                        if self._runs(run):
                            yield CallId(caller, point.step.number, position)
                    elif word in called_words(run):
                        # What is only bound to its arguments may be called from anywhere.
                        self.complete &= is_direct or name_of(call) not in BINDERS
                        used.add(getattr(run.node, "callee", node))
                        if self._runs(run):
                            yield CallId(caller, point.step.number, position)
            others = (node for node in nodes if node not in used and word_of(node) == word)
            if isinstance(statement.node, ir.Unparsed) or any(
                self._hands_on(statement.at(node)) for node in others
            ):
                self.complete = False

    def _mentions(
        self, function: FunctionId, path: str
    ) -> Iterator[tuple[str, tuple[FunctionId, Point]]]:
        references, maker = self._ev.references, self._frame.closure
        if function.nesting and maker is not None:
            outer = FunctionId(function.definition, function.nesting[:-1])
            named = [each for each in _named_values(maker) if means(each[2], self._function)]
            for name, is_local, _ in named:
                self.complete &= is_local
                found = (
                    references.holding(outer, name) if is_local else references.in_file(path, name)
                )
                yield from ((name, each) for each in found)
            if maker.step.jumps & RETURNS and maker.frame.name:
                yield from self._by_holders(path, maker.frame.name)
            if not named:
                yield LAMBDA, (outer, maker)
            return
        if self._owner and self._function.name in CALL_OPERATORS.values():
            yield from self._by_holders(path, self._owner.definition.name)
            return
        words = [self._function.name]
        if self._ev.calls.is_constructor(self._frame):
            words += _CHAINING_WORDS.get(self._frame.unit.language, ())
        for word in words:
            for each in references.in_file(path, word):
                if word == words[0] or self._ev.calls.is_constructor(each[1].frame):
                    yield word, each
                for name, is_local, value in _named_values(each[1]):
                    if is_local and name != word and means(value, self._function):
                        yield from ((name, use) for use in references.holding(each[0], name))

    def _by_holders(self, path: str, maker: str) -> Iterator[tuple[str, tuple[FunctionId, Point]]]:
        """The uses of what is declared with a class's name, or given a function's result."""
        self.complete, in_file = False, self._ev.references.in_file
        names = (name for _, point in in_file(path, maker) for name, _, _ in _named_values(point))
        yield from ((name, each) for name in dict.fromkeys(names) for each in in_file(path, name))

    def _hands_on(self, mention: Expr) -> bool:
        """Whether a name, where it is not called, means the function."""
        if isinstance(mention.node, ir.Lambda):
            return means(mention, self._function)
        whole = mention.step.code.node
        if isinstance(whole, ir.Assign) and whole.target is mention.node:
            return False
        if self._frame.closure is not None and self._frame.closure.step.kind == "code":
            return True
        if self._ev.calls.is_constructor(self._frame) or self._function.is_property:
            return False
        return any(map(self._is_declared_by, self._ev.calls.named_by(mention)))

    def _is_declared_by(self, found: Found) -> bool:
        return found.definition.scope[-1:] == self._function.scope[-1:]

    def _is_prototype_in(self, owner: Found, found: Found) -> bool:
        declared = found.definition
        is_bare = isinstance(declared, Function) and not declared.has_body
        return is_bare and declared.path == owner.definition.path and self._is_declared_by(found)

    def _runs(self, call: Expr) -> bool:
        ev, function, owner = self._ev, self._function, self._owner
        if word_of(getattr(call.node, "callee", call.node)) in ("super", "__init__"):
            base = ev.calls.base_constructor(call.frame)
            return base is not None and is_same_function(base.function, function)
        candidates = ev.calls.candidates(call)
        own = Found(function, self._frame.unit)
        if not candidates:
            if entered := ev.calls.enter(call):
                return entered.function is function
            receiver = receiver_of(call)
            if owner is None or receiver is None or ev.types.of(receiver).object != UNKNOWN:
                return False
            # With no type to go by, a method is known by its name, if no other has that name.
            if not ev.calls.accepts(call, own):
                return False
            self.complete &= self._is_unique
            return self._is_unique
        target = ev.calls.definition(call)
        if target is not None and is_same_function(target.definition, function):
            return True
        family = ev.lookup.ancestors(owner)
        if owner and own.unit.language == "cpp" and self._is_prototype_in(owner, candidates[0]):
            # Each back end defines the methods of one class, and the build picks among them.
            family = [owner]
        if candidates[0].definition.scope[-1:] not in [(b.definition.name,) for b in family]:
            return False
        if own.unit.language == "cpp":
            # The base's declaration has the default arguments, and tells overloads apart.
            return any(parameter_types(each) == parameter_types(own) for each in candidates)
        return ev.calls.accepts(call, own)

    @cached_property
    def _is_unique(self) -> bool:
        db, name, unit = self._ev.db, self._function.name, self._frame.unit
        paths = without_copies(files_in_language(db, name, unit.language), unit.path)
        defining = [path for path in paths[:MAX_FILES_FOR_OBJECT] if declares(db, path, name)]
        return len({path.rpartition(".")[0] for path in defining}) == 1


def _named_values(point: Point) -> Iterator[tuple[str, bool, Expr]]:
    """What a statement gives a name, and whether that is a variable and so no member."""
    at = point.expr.at
    for node in point.step.code.node.walk():
        if isinstance(node, ir.Declarator):
            yield node.name, point.frame.function is not None, at(node.value or node)
        elif isinstance(node, ir.Assign) and (name := word_of(node.target)):
            yield name, isinstance(node.target, ir.Name), at(node.value)
        elif isinstance(node, ir.Construct) and point.frame.dialect.script:
            pairs = zip(node.names, node.arguments, strict=False)
            yield from ((name, False, at(value)) for name, value in pairs if name)


def is_same_function(one: Definition | None, other: Function | None) -> bool:
    """A header's function is read anew for each file that includes it."""
    if not isinstance(one, Function) or other is None:
        return False
    if (one.path, one.scope) != (other.path, other.scope):
        return False
    return one is other or tuple(one.head.texts) == tuple(other.head.texts)
