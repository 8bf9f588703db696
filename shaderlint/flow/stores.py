"""Every write to a global or a field, anywhere in the project."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import NamedTuple

from shaderlint.evaluator import sources as src
from shaderlint.evaluator.flow import ASSIGNMENTS
from shaderlint.evaluator.frames import OBJECT, Expr, Frame, Local, Part, Point, Variable
from shaderlint.evaluator.names import declarator_of
from shaderlint.evaluator.types import UNKNOWN, numeric
from shaderlint.evaluator.writes import (
    Write,
    addressed,
    after_path,
    all_writes,
    root_of,
)
from shaderlint.flow.callbacks import invocation
from shaderlint.flow.callers import SHARED_BEYOND_FILE, callers_of
from shaderlint.flow.host import HostEvaluator
from shaderlint.flow.references import CallId, FunctionId
from shaderlint.languages.dialects import DIALECTS
from shaderlint.limits import MAX_FILES_FOR_OBJECT
from shaderlint.names.lookup import Found, Lookup, files_in_language, is_header
from shaderlint.queries import Database, query
from shaderlint.source.files import files_named, read_source
from shaderlint.source.paths import name_of, nearest, without_copies
from shaderlint.source.words import files_with
from shaderlint.symbolic.rewrite import Rewriter, bare, unknowns
from shaderlint.symbolic.terms import ZERO, Term
from shaderlint.syntax import ir
from shaderlint.syntax.definitions import Unit
from shaderlint.syntax.units import host_unit

_FEW_FILES = 3
"""So few are read whatever their text looks like."""

_HEIR = re.compile(r"\b(?:class|struct|using)\s+(?:\w+\s+)*?(\w+)(?:\s+final)?\s*(?::(?!:)|=)")
_DECLARED = re.compile(r"(?:[\s*&>?\[\]]|const\b|,[\w: ]+>)+((?:\w+, *)*\w+)")

_HANDED_OUT = re.compile(r"[\w.>-]*?(?:&\s*[(,]| tuo\b| fer\b| ?>>)")
"""`(&a.`, `out `, `ref ` or `>> ` before a name, read backwards from it."""

_EXTERN = re.compile(r"extern\b[^;(){}]{0,400}")


class VariableId(NamedTuple):
    path: str
    scope: tuple[str, ...]
    is_field: bool = False
    is_shared: bool = False
    """Declared in a header or as `extern`, and so perhaps defined in another file."""

    def means(self, other: VariableId) -> bool:
        if self.scope != other.scope or self.path == other.path:
            return self.scope == other.scope
        # A static member's definition does not repeat `static`, and so seems to be a field.
        return self.is_shared != other.is_shared and not (self.is_field and other.is_field)


class Varying(NamedTuple):
    """An index that is only known when the program runs."""

    first: int
    """Where it starts counting: `FIRST` for `FIRST + i`."""


Key = int | str | Varying


class Store(NamedTuple):
    function: FunctionId
    statement: int
    number: int
    """Among `writes_of` the statement; -1 if the statement did not parse."""
    variable: VariableId | None
    """None where the type of the object that is written is not known."""
    keys: tuple[Key, ...] = ()
    caller: CallId | None = None
    """A write whose index is a parameter is one store for each call of its function."""
    is_passed: bool = False
    """It only hands the variable to a call with no body in sight, which may write it."""


def key_of(part: Part) -> Key:
    if not isinstance(part, Term):
        return part if isinstance(part, int) else str(part)
    inner = bare(part)
    if inner.op == "opaque" and not inner.args:
        return str(inner.data)
    zeroed = Rewriter(lambda t: ZERO if t.op in ("unknown", "opaque", "select") else None)
    return Varying(zeroed(part).integer or 0) if part.integer is None else part.integer


def variable_id(variable: Variable) -> VariableId | None:
    if isinstance(variable, Local):
        frame = variable.frame
        return VariableId(frame.unit.path, ()) if frame.function is frame.unit.top_level else None
    if variable.found is None:
        owner = variable.owner.definition if variable.owner else None
        return (
            VariableId(owner.path, (*owner.scope, owner.name), True)
            if owner
            else VariableId("", ())
        )
    definition, declarator = variable.found.definition, declarator_of(variable.found)
    is_shared = variable.found.unit.language == "cpp" and (
        is_header(definition.path) or (declarator is not None and "extern" in declarator.qualifiers)
    )
    return VariableId(definition.path, definition.scope, variable.owner is not None, is_shared)


def stores_of(
    db: Database, variable: Variable, reader: Unit, most_files: int
) -> list[Store] | None:
    """None where they can't be listed."""
    wanted = variable_id(variable)
    if wanted is None:
        return None
    most = most_files + 1 + (is_header(wanted.path) and reader.language == "cpp")
    paths = _writer_files(db, variable, wanted, reader, most)
    if len(paths) > most:
        return None
    owner = getattr(variable, "owner", None)
    if owner and owner.unit.language == "cpp" and _is_filled_in_order(db, variable, owner):
        return None
    paths = [path for path in paths if _has_stores(db, path, variable.name, wanted)]
    found = [store for path in paths for store in _stores_in(db, path, variable.name, wanted)]
    return None if any(store.number < 0 for store in found) else found


def _is_filled_in_order(db: Database, field: Variable, owner: Found) -> bool:
    """Whether braces that name no field may replace a number's first value."""
    declarator, name = declarator_of(getattr(field, "found", None)), owner.definition.name
    has_value = (
        declarator and declarator.value and declarator.type and numeric(declarator.type.name)
    )
    if (
        not has_value
        or not getattr(owner.definition, "is_struct", False)
        or Lookup(db).members(owner, name)
    ):
        return False
    return _is_braced(db, name)


@query
def _is_braced(db: Database, name: str) -> bool:
    pattern = re.compile(
        rf"(?<!struct )\b{name}\b>?(?: +\w+(?:\[\w*\])?)? *=? *\{{[\s{{]*[^\s.{{}}]"
    )
    sources = (read_source(db, path) for path in files_with(db, name)[:MAX_FILES_FOR_OBJECT])
    return any(pattern.search(source.text) for source in sources if source)


def _writer_files(
    db: Database, variable: Variable, wanted: VariableId, reader: Unit, most: int
) -> Sequence[str]:
    found = None if isinstance(variable, Local) else variable.found
    declarator = declarator_of(found)
    qualifiers = declarator.qualifiers if declarator else frozenset()
    language = found.unit.language if found else reader.language
    if language == "cpp":
        private = not wanted.is_shared and (wanted.is_field or "static" in qualifiers)
        if wanted.path and not (private or wanted.is_shared):
            private = not _is_exported(db, variable.name, wanted.path)
    else:
        private = variable.name[0] == "#"
        private |= language == "csharp" and SHARED_BEYOND_FILE.isdisjoint(qualifiers)
    if private or not wanted.path:
        return [wanted.path or reader.path]
    return _files_writing(db, variable.name, wanted, language, most)


@query
def _is_exported(db: Database, name: str, home: str) -> bool:
    """Whether any file of its program may declare a source file's global as `extern`."""
    holding = without_copies(files_in_language(db, name, "cpp"), home)
    declaring = set(files_with(db, "extern"))
    return any(_says_extern(db, path, name) for path in holding if path in declaring)


@query
def _says_extern(db: Database, path: str, name: str) -> bool:
    source = read_source(db, path)
    declarations = _EXTERN.findall(source.text) if source else ()
    return any(name in re.findall(r"\w+", each) for each in declarations)


@query
def _files_writing(
    db: Database, name: str, wanted: VariableId, language: str, most: int
) -> tuple[str, ...]:
    """Those whose text allows a write, as far as one more than `most`."""
    paths = without_copies(files_in_language(db, name, language), wanted.path)
    if len(paths) <= _FEW_FILES:
        return tuple(paths)
    stem = wanted.path.rpartition(".")[0] + "."
    naming = frozenset(paths)
    if wanted.is_field:
        naming, reaching = _files_near(db, wanted.scope[-1], language)
        paths = [p for p in paths if reaching is None or p in reaching or p.startswith(stem)]
    if len(paths) > 4 * MAX_FILES_FOR_OBJECT:
        return tuple(paths)
    if language == "cpp" and is_header(wanted.path):
        # Of a header's namesakes in other programs of the tree, a file sees the nearest.
        namesakes = files_named(db, name_of(wanted.path).lower()) or (wanted.path,)
        paths = [path for path in paths if wanted.path in nearest(namesakes, path)]
    # Where the class is never named, only `object.field` can be this field.
    near = (p for p in paths if p.startswith(stem) or _may_write_in(db, p, name, p not in naming))
    return tuple(islice(near, most + 1))


@query
def _files_near(
    db: Database, owner: str, language: str
) -> tuple[frozenset[str], frozenset[str] | None]:
    """Those that name a class or its heirs, and those that name anything of such a type too.

    The latter are None where that cannot be told.
    """
    classes, naming, holders = [owner], set[str](), set[str]()
    for name in classes:
        paths = files_in_language(db, name, language)
        naming.update(paths)
        if language not in ("cpp", "csharp") or len(naming) > MAX_FILES_FOR_OBJECT:
            return frozenset(naming), None
        for path in paths:
            heirs, declared = _declared_with(db, path, name)
            classes += [each for each in heirs if each not in classes]
            holders.update(declared)
    reaching = naming.union(*(files_with(db, word) for word in sorted(holders)))
    return frozenset(naming), frozenset(reaching)


@query
def _declared_with(db: Database, path: str, name: str) -> tuple[tuple[str, ...], tuple[str, ...]]:
    """Going by the text: a class's heirs and aliases, then the variables and functions of it."""
    source, heirs, declared = read_source(db, path), [], []
    for match in re.finditer(rf"{re.escape(name)}\b", source.text) if source else ():
        text, (start, end) = match.string, match.span()
        before = re.split(r"[;{}]", text[max(start - 200, 0) : start])[-1]
        after = _DECLARED.match(text, end)
        names = re.findall(r"\w+", after[1]) if after else []
        heirs += _HEIR.findall(before) + names * ("typedef" in before)
        declared += names
    return tuple(heirs), tuple(declared)


@query
def _may_write_in(db: Database, path: str, name: str, as_member: bool) -> bool:
    source, word = read_source(db, path), re.escape(name)
    part = r"(?:(?:\.|->)\w+|\[[^\]\n]*\])*"
    changed = rf"{word}(?<={'[.>]' if as_member else '[^_a-zA-Z0-9]'}{word}){part}\s*"
    filled = r"(?<=[\w\]])(?<!" + word + r")\((?![^()]*\)\s*[-+*/%<>=!|&?,)])"
    pattern = rf"{changed}(?:[-+*/|&]?=(?!=)|\+\+|--|{filled})"
    if source is None or re.search(pattern, source.text):
        return source is not None
    starts = (each.start() for each in re.finditer(rf"{word}\b(?<!\w{word})", source.text))
    return any(_HANDED_OUT.match(source.text[max(at - 80, 0) : at][::-1]) for at in starts)


@query
def _has_stores(db: Database, path: str, name: str, wanted: VariableId) -> bool:
    """A query of its own, so that no finding is taken to rest on a file that has none."""
    return bool(_stores_in(db, path, name, wanted))


@query
def _stores_in(db: Database, path: str, name: str, wanted: VariableId) -> tuple[Store, ...]:
    if wanted.is_shared and is_header(wanted.path) and not _includes(db, path, wanted.path):
        return ()
    return tuple(
        store
        for store in _writes_in(db, path, name)
        if (store.variable.means(wanted) if store.variable else wanted.is_field or store.number < 0)
    )


@query
def _includes(db: Database, path: str, header: str) -> bool:
    unit = host_unit(db, path)
    return unit is not None and header in unit.files


@query
def _writes_in(db: Database, path: str, name: str) -> tuple[Store, ...]:
    if (unit := host_unit(db, path)) is None:
        return ()
    with HostEvaluator(db) as ev:
        return tuple(
            store
            for function, point in ev.references.in_file(path, name)
            if _may_write(point.step.code.texts, name)
            for store in _stores_at(ev, function, point, name)
        ) + tuple(
            Store(function, point.step.number, -1, None)
            for word in DIALECTS[unit.language].reflection
            if path in files_with(db, word)
            for function, point in ev.references.in_file(path, word)
            if not {f'"{name}"', f"'{name}'"}.isdisjoint(point.step.code.texts)
        )


def _stores_at(ev: HostEvaluator, function: FunctionId, point: Point, name: str) -> Iterator[Store]:
    statement = point.expr
    if isinstance(statement.node, ir.Unparsed) or _lends_number(ev, statement, name):
        yield Store(function, point.step.number, -1, None)
    for number, (write, root) in enumerate(writes_of(ev, point, name)):
        is_known, variable = _written_variable(ev, statement.at(root), name)
        target = statement.at(write.target)
        if not is_known or not _changes(ev, write, target, root):
            continue
        is_passed = write.kind in ("argument", "receiver") and not write.explicit
        is_passed = is_passed and not (write.value and ev.calls.enter(target.at(write.value)))
        store = Store(function, point.step.number, number, variable, is_passed=is_passed)
        path = ev.reaching.path_of(target, root)
        leaves = unknowns(*[part for part in path if isinstance(part, Term)])
        is_open = any(ev.parameter_of(leaf) is point.frame for leaf in leaves)
        calls = callers_of(ev.db, function, MAX_FILES_FOR_OBJECT).calls if is_open else ()
        for call in calls:
            if frame := called_from(ev, call, function):
                keys = ev.reaching.path_of(target._replace(frame=frame), root)
                yield store._replace(keys=tuple(map(key_of, keys)), caller=call)
        if not calls:
            yield store._replace(keys=tuple(map(key_of, path)))


def _lends_number(ev: HostEvaluator, statement: Expr, name: str) -> bool:
    """Whether it returns or stores a number's address, through which any code may write it."""
    node, function = statement.node, statement.frame.function
    if not isinstance(node, (ir.Jump, ir.Assign)) or node.value is None:
        return False
    place, is_address = addressed(node.value)
    if isinstance(node, ir.Jump) and function and function.signature:
        returns = function.signature.returns
        is_address = bool(returns and (returns.reference or returns.pointer))
        is_address &= "const" not in function.head.texts
    is_named = is_address and getattr(place, "name", "") == name
    return is_named and ev.types.of(statement.at(place)).width > 0


def called_from(ev: HostEvaluator, call: CallId, function: FunctionId) -> Frame | None:
    """The frame in which one of a function's callers runs it."""
    expr, like = ev.references.call(call), ev.references.frame(function)
    if expr is None or like is None or like.function is None:
        return None
    expr = invocation(ev, expr, like.function)
    # A closure that is called by its holder's name knows which call made it.
    own = ev.calls.enter(expr) if function.nesting and not ev.references.pinned else None
    if own and own.function is like.function:
        return own
    return ev.entered(expr, Found(like.function, like.unit), like)


def writes_of(ev: HostEvaluator, point: Point, name: str) -> list[tuple[Write, ir.Node]]:
    """A statement's writes to anything of a name, each with the node that has the name."""
    found = []
    for write in all_writes(point.step):
        if write.kind == "declare" and isinstance(write.target, ir.Declarator):
            alias = Local(write.target.name, point.frame, point.step, write.target)
            if (aliased := ev.aliases.aliased(alias)) and "const" not in write.target.qualifiers:
                write = write._replace(target=aliased.node)
        if root := _step_named(write.target, name):
            found.append((write, root))
    for node in point.step.code.node.walk():
        if isinstance(node, ir.Construct) and name in node.names:
            value = node.arguments[node.names.index(name)]
            found.append((Write("assign", node, node.last, value), node))
    return found


def _written_variable(ev: HostEvaluator, root: Expr, name: str) -> tuple[bool, VariableId | None]:
    """Whether it may be a global or a field; and which, if that is known."""
    node = root.node
    if isinstance(node, ir.Construct):
        record = ev.types.of(root).record
        return record is not None, variable_id(ev.names.field(record, name, root.frame))
    if root_of(node) is node:
        found = variable_id(ev.names.variable(root))
        return found is not None, found
    assert isinstance(node, ir.Member)
    if qualified := ev.qualified(root):
        return True, variable_id(qualified)
    holder = ev.types.of(root.at(node.base)).object
    if holder.record is None:
        return holder == UNKNOWN and root.frame.unit.language != "cpp", None
    return True, variable_id(ev.names.field(holder.record, name, root.frame))


def _changes(ev: HostEvaluator, write: Write, target: Expr, root: ir.Node) -> bool:
    """Most calls only read what they are passed."""
    if write.kind not in ("argument", "receiver") or write.value is None:
        return True
    call = target.at(write.value)
    paths = ((), (OBJECT,))
    return any(
        ev.reaching.may_change(
            src.Passed(call, write.position, path, (), write.explicit, src.nothing)
        )
        for path in paths
    )


def _may_write(texts: Sequence[str], name: str) -> bool:
    for at, text in enumerate(texts):
        if text == name:
            end = after_path(texts, at)
            after = texts[end] if end < len(texts) else ""
            if after in ASSIGNMENTS or after in (",", ")", "(", ":", "}"):
                return True
            if "++" in texts[:at] or "--" in texts[:at] or (after == "]" and texts[0] == "["):
                return True
            if texts[0] == "return" and not after:
                return True
            if "&" in texts[:at] or (">>" in texts[:at] and "=" not in texts):
                return True
    return False


def _step_named(target: ir.Node, name: str) -> ir.Node | None:
    """The step of an access path that has a name."""
    while True:
        if isinstance(target, (ir.Name, ir.Member)) and target.name == name:
            return target
        if isinstance(target, (ir.Member, ir.Index)):
            target = target.base
        elif isinstance(target, ir.Cast) or (
            isinstance(target, ir.Unary) and target.operator in "*&"
        ):
            target = target.operand
        else:
            return None
