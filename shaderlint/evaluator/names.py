"""The variable that a name means at a point."""

from __future__ import annotations

import re
from dataclasses import replace
from typing import TYPE_CHECKING

from shaderlint.evaluator.frames import Expr, Frame, Instance, Local, Point, Stored, Variable
from shaderlint.evaluator.scopes import END_OF_STATEMENT, local_in
from shaderlint.evaluator.writes import root_of
from shaderlint.names.lookup import Found, is_overridable
from shaderlint.queries import Database, query
from shaderlint.source.files import read_source
from shaderlint.syntax import definitions, ir
from shaderlint.syntax.definitions import Function

if TYPE_CHECKING:
    from shaderlint.evaluator.values import Evaluator

_USING = re.compile(r"\busing\s+(namespace\b)?([\w\s:]+);")


class Names:
    def __init__(self, evaluator: Evaluator) -> None:
        self._ev = evaluator
        self._lookup = evaluator.lookup
        self._variables: dict[Expr, Variable] = {}
        self._globals: dict[object, Variable] = {}

    def variable(self, expr: Expr) -> Variable:
        """For a name, or a member of `this`."""
        variable = self._variables.get(expr)
        if variable is None:
            variable = self._variables[expr] = self._resolve(expr)
        return variable

    def _resolve(self, expr: Expr) -> Variable:
        node, step, frame = expr
        if isinstance(node, ir.Member):
            own = self.own_class(frame)
            # A script's subclass may give a field another value, or make it a property.
            actual = self.actual_class(frame) if frame.dialect.script else own
            is_redefined = actual and actual != own and self._lookup.members(actual, node.name)
            return self.field(actual if is_redefined else own, node.name, frame)
        assert isinstance(node, ir.Name)
        if not node.scope:
            local = local_in(frame, step, node.name, node.first)
            if local or (frame.closure and (local := self.local(frame.closure, node.name))):
                return local
        found, within = self._in_instance(expr)
        if found:
            variable = self.stored(node.name, found, frame)
            if isinstance(variable, Stored) and variable.owner is None and within:
                return replace(variable, identity=within, within=within)
            return variable
        is_own = frame.unit.language == "rust" and node.scope == frame.scope[-1:] != ()
        if is_own and (constant := self._of_implementer(frame, node.name)):
            return constant
        key = frame.flow, frame.unit, frame.scope, node.scope, node.name
        if key not in self._globals:
            self._globals[key] = self.stored(node.name, self.definitions(expr), frame)
        variable = self._globals[key]
        if frame.unit.language == "csharp" and isinstance(variable, Stored) and variable.found:
            if (redefined := self.as_overridden(frame, [variable.found])) != [variable.found]:
                return self.stored(node.name, redefined, frame)
        return variable

    def _of_implementer(self, frame: Frame, name: str) -> Variable | None:
        """Each Rust type may give a trait's constant a value of its own."""
        unit = frame.unit
        if len(named := unit.named(name)) < 2:
            return None
        callee = getattr(frame.call.node, "callee", None) if frame.call else None
        actual = self._ev.types.of(frame.receiver).object.name if frame.receiver else ""
        scopes = {actual, *getattr(callee, "scope", ())[-1:]}
        own = [Found(each, unit) for each in named if scopes.intersection(each.scope[-1:])]
        heirs = (self._lookup.ancestors(self._lookup.owner(unit, each.scope)) for each in named)
        is_chosen = own or any(self.own_class(frame) in each for each in heirs)
        return self.stored(name, own, frame) if is_chosen else None

    def _in_instance(self, expr: Expr) -> tuple[list[Found], Frame | None]:
        """A member of a class template, or of the type that a template is given."""
        node, _, frame = expr
        assert isinstance(node, ir.Name)
        templates = self._ev.templates
        if not node.scope:
            return templates.member_of(frame.instance, node.name) if frame.instance else ([], None)
        *outer, name = node.scope
        written = (
            expr.at(node.owner) if node.owner else None if outer else templates.alias(expr, name)
        )
        if written is None and frame.unit.language == "cpp":
            record = self._lookup.record(frame.unit, name, frame.scope, tuple(outer))
            if record and not record.unit.named_in(name, node.name):
                written = expr.at(ir.Name(node.first, node.last, name, tuple(outer)))
        return templates.member(written, node.name) if written else ([], None)

    def instance_of(self, callee: Expr) -> Instance | None:
        """The class template that a method is called in."""
        node, within = callee.node, None
        if isinstance(node, ir.Name):
            within = self._in_instance(callee)[1]
        elif isinstance(node, ir.Member) and root_of(node) is node:
            return callee.frame.instance
        elif isinstance(node, ir.Member):
            written = self._ev.types.of(callee.at(node.base)).object.written
            within = self._ev.templates.member(written, node.name)[1] if written else None
        return within.instance if within else None

    def actual_class(self, frame: Frame) -> Found | None:
        """The class of `this`, as far as the calls that led here show it."""
        own, call, ev = self.own_class(frame), frame.call, self._ev
        if frame.closure and frame.closure.step.kind == "code":
            return self.actual_class(frame.closure.frame)
        if own is None or call is None:
            return own
        if frame.receiver and frame.receiver.text not in ("this", "super", "super()", "base"):
            given = ev.types.actual(frame.receiver)
        elif isinstance(call.node, ir.Construct):
            given = ev.types.of(call).record
        else:
            made = ev.types.constructed(call) if isinstance(call.node, ir.Call) else None
            given = made.record if made else self.actual_class(call.frame)
        family = self._lookup.lineage(given)[1:] if given else []
        return given if any(each.identity == own.identity for each in family) else own

    def as_overridden(self, frame: Frame, members: list[Found]) -> list[Found]:
        """What some members of `this` come to in its actual class."""
        if not members or frame.call is None or not is_overridable(members[0]):
            return members
        actual, member = self.actual_class(frame), members[0].definition
        if actual is None or actual == self.own_class(frame):
            return members
        family = [each.definition.name for each in self._lookup.lineage(actual)]
        is_inherited = bool(member.scope) and member.scope[-1] in family
        return (is_inherited and self._lookup.members(actual, member.name)) or members

    def definitions(self, expr: Expr) -> list[Found]:
        node, frame = expr.node, expr.frame
        assert isinstance(node, ir.Name)
        if found := self._in_instance(expr)[0]:
            return found
        scope = node.scope
        for step in frame.flow.holding("namespace") if scope else ():
            if tuple(step.code.texts[:3]) == ("namespace", scope[0], "="):
                scope = (step.code.texts[-1], *scope[1:])
        if "Self" in scope and frame.scope:
            scope = tuple(frame.scope[-1] if name == "Self" else name for name in scope)
        found = self._lookup.find(frame.unit, node.name, frame.scope, scope)
        if len(found) > 1 and frame.unit.language == "cpp":
            own = " ; ".join(" ".join(step.code.texts) for step in frame.flow.holding("using"))
            found = _brought_in(found, _using_names(own))
            if len({each.definition.scope for each in found}) > 1 and frame.function:
                return _brought_in(found, _using_in(self._ev.db, frame.function.path))
        return found

    def in_namespace(self, expr: Expr) -> list[Found] | None:
        """What C#'s `A.B.C` means where A and B are namespaces, which nothing defines."""
        node, frame, names = expr.node, expr.frame, []
        while isinstance(node, ir.Member):
            names.append(node.name)
            node = node.base
        if frame.unit.language != "csharp" or not isinstance(node, ir.Name):
            return None
        name, *scope = *names, node.name
        if not all(each[:1].isupper() for each in (name, *scope)):
            return None
        return self._lookup.find(frame.unit, name, frame.scope, tuple(reversed(scope)))

    def own_class(self, frame: Frame) -> Found | None:
        return self._lookup.owner(frame.unit, frame.scope)

    def field(self, owner: Found | None, name: str, frame: Frame) -> Variable:
        name = str(name)  # A `Field` is no plain data, so no query may be asked with one.
        members = self._lookup.members(owner, name) if owner else []
        if members:
            return self.stored(name, members, frame)
        if owner and frame.dialect.script and (bases := self._lookup.lineage(owner)[1:]):
            # A field that no class declares belongs to the first that uses it.
            users = (base for base in reversed(bases) if _uses(base, name))
            owner = next(users, owner)
        return Stored(
            name, owner.identity if owner else (frame.unit.path, frame.scope), None, owner
        )

    def stored(self, name: str, candidates: list[Found], frame: Frame) -> Variable:
        """The variable that some definitions of one name amount to."""
        candidates = [c for c in candidates if not isinstance(c.definition, definitions.Record)]
        if not candidates or len({_home_of(c) for c in candidates}) > 1 or _differ(candidates):
            return Stored(name, (frame.unit.path, frame.scope))
        found = next(filter(_has_value, candidates), candidates[0])
        scope = found.definition.scope
        if not scope and (top := self._ev.calls.script(found.unit)):
            if local := self.local(top, found.definition.name):
                return local
        declarator = declarator_of(found)
        shared = declarator is not None and not {"static", "enumerator"}.isdisjoint(
            declarator.qualifiers
        )
        owner = None if shared else self._lookup.owner(found.unit, scope)
        # Every file sees a global's `extern`, but only one its definition.
        headers = (c for c in candidates if c.definition.path != c.unit.path)
        identity = (next(headers, found) if found.unit.language == "cpp" else found).identity
        return Stored(found.definition.name, identity, found, owner)

    def local(self, point: Point | None, name: str, token: int = END_OF_STATEMENT) -> Local | None:
        while point is not None:
            step, frame = point
            if found := local_in(frame, step, name, token):
                return found
            point, token = frame.closure, END_OF_STATEMENT
        return None


def sole_signature(candidates: list[Found]) -> ir.Signature | None:
    """The head of the one function that a call can mean."""
    function = candidates[0].definition if len(candidates) == 1 else None
    return function.signature if isinstance(function, Function) else None


def declarator_of(found: Found | None) -> ir.Declarator | None:
    if found is not None and isinstance(found.definition, definitions.Variable):
        return found.definition.declarator
    return None


def _uses(record: Found, field: str) -> bool:
    own = record.definition.name
    return any(each.scope[-1:] == (own,) for each in record.unit.mentioning(field))


def _has_value(found: Found) -> bool:
    declarator = declarator_of(found)
    return declarator is not None and declarator.value is not None


def _differ(candidates: list[Found]) -> bool:
    """A class template's specialisations share its name, and each has constants of its own."""
    if len(candidates) < 2 or candidates[0].unit.language != "cpp":
        return False
    members = (each.definition for each in candidates if each.definition.scope and _has_value(each))
    return len({tuple(m.code.texts) for m in members if isinstance(m, definitions.Variable)}) > 1


def _home_of(found: Found) -> tuple[str, ...]:
    """C++ repeats whole nests of names in sibling namespaces, each with values of its own."""
    scope = found.definition.scope
    is_constant = isinstance(found.definition, definitions.Variable)
    return scope[-3:] if found.unit.language == "cpp" and is_constant else scope[-1:]


def _using_names(text: str) -> frozenset[tuple[str, ...]]:
    """Each `using namespace a` as `(a,)`, and each `using a::b` as `(a, b)`."""
    found = ((kind, re.findall(r"\w+", path)) for kind, path in _USING.findall(text + ";"))
    return frozenset(tuple(names[-1 if kind else -2 :]) for kind, names in found)


@query
def _using_in(db: Database, path: str) -> frozenset[tuple[str, ...]]:
    source = read_source(db, path)
    return _using_names(source.text if source else "")


def _brought_in(found: list[Found], used: frozenset[tuple[str, ...]]) -> list[Found]:
    """Among namesakes, those that a `using` brings into sight."""

    def is_used(definition: definitions.Definition) -> bool:
        return any(not used.isdisjoint(((n,), (n, definition.name))) for n in definition.scope)

    return [each for each in found if is_used(each.definition)] or found
