"""From a name, as written somewhere, to the definitions that it can mean."""

from __future__ import annotations

import posixpath
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import chain
from typing import NamedTuple

from shaderlint.languages.dialects import DIALECTS
from shaderlint.names.modules import module_file, script_declaring
from shaderlint.queries import Database, query
from shaderlint.source.kinds import language_of
from shaderlint.source.paths import distance, without_copies
from shaderlint.source.words import files_with
from shaderlint.syntax.definitions import Definition, Function, Record, Unit, Variable
from shaderlint.syntax.ir import Declarator
from shaderlint.syntax.units import declares, host_unit

MAX_FILES_SEARCHED = 24
"""How many of the nearest files that hold a name are outlined in search of its definition."""
MAX_BASES = 32
_OVERRIDABLE = frozenset({"abstract", "virtual", "override"})


class Found(NamedTuple):
    """A definition, and the unit in which its own names are looked up."""

    definition: Definition
    unit: Unit

    @property
    def identity(self) -> tuple[str, tuple[str, ...], str]:
        """The same for a header's definition, whichever unit it was reached through."""
        definition = self.definition
        return definition.path, definition.scope, definition.name


@query
def files_in_language(db: Database, word: str, language: str) -> tuple[str, ...]:
    return tuple(path for path in files_with(db, word) if language_of(db, path) == language)


@query
def _headers_with_rare(db: Database, word: str) -> tuple[str, ...]:
    """A query, so that one more file with `int` or `max` in it does not wake every host."""
    paths = files_with(db, word)
    return tuple(filter(is_header, paths)) if len(paths) <= MAX_FILES_SEARCHED else ()


def _stem(path: str) -> str:
    return posixpath.basename(path.removesuffix("/mod.rs")).partition(".")[0]


@lru_cache(maxsize=256)
def _ranked(paths: tuple[str, ...], folder: str) -> tuple[list[str], dict[str, list[str]]]:
    """The few nearest to a folder, and all by stem. Each of a wrapper's callers asks for them."""
    by_stem: dict[str, list[str]] = {}
    for path in paths:
        by_stem.setdefault(_stem(path), []).append(path)
    return sorted(paths, key=lambda p: (distance(p, folder), p))[:MAX_FILES_SEARCHED], by_stem


def _unaliased(unit: Unit, path: tuple[str, ...]) -> tuple[str, ...]:
    """A Rust path, less what a `use` stands for. Empty where there is none."""
    imported = unit.imported(path[0])
    if imported is None or any(not each.scope for each in unit.named(path[0])):
        return ()
    whole = (*imported.module.split("::"), imported.member, *path[1:])
    return tuple(name for name in whole if name and name not in ("crate", "self", "super"))[-2:]


def _shared_prefix(one: Sequence[str], other: Sequence[str]) -> int:
    return next(
        (i for i, (a, b) in enumerate(zip(one, other, strict=False)) if a != b),
        min(len(one), len(other)),
    )


def _home(definition: Definition, qualifier: tuple[str, ...]) -> tuple[str, ...]:
    """An enumerator can be named with or without its enum."""
    scope = definition.scope
    if isinstance(definition, Variable) and qualifier[-1:] != scope[-1:]:
        declarator = definition.declarator if scope else None
        if declarator is not None and "enumerator" in declarator.qualifiers:
            return scope[:-1]
    return scope


def _is_reached_in_rust(
    definition: Definition, home: tuple[str, ...], qualifier: tuple[str, ...]
) -> bool:
    """Modules are renamed and re-exported, so only types are held to. They alone have capitals."""
    asked, own = (path[-1] if path and path[-1][:1].isupper() else "" for path in (qualifier, home))
    # A library's type has many conversions, of which the project's own is seldom the one meant.
    return asked == own and not (own and definition.name in ("from", "try_from"))


class Lookup:
    """Lives for one query, since what it remembers is not charged to anyone again."""

    def __init__(self, db: Database) -> None:
        self.db = db
        self.unit_of: Callable[[Database, str], Unit | None] = host_unit
        """How another C++ file is read: for the host, or for the device."""
        self._found: dict[object, list[Found]] = {}
        self._lineages: dict[Found, list[Found]] = {}

    def find(
        self, unit: Unit, name: str, context: tuple[str, ...], qualifier: tuple[str, ...] = ()
    ) -> list[Found]:
        """What `qualifier::name` means in code whose enclosing scopes are `context`."""
        key = unit, name, context, qualifier
        found = self._found.get(key)
        if found is None:
            self._found[key] = []
            found = self._found[key] = self._find(unit, name, context, qualifier)
        return found

    def _find(
        self, unit: Unit, name: str, context: tuple[str, ...], qualifier: tuple[str, ...]
    ) -> list[Found]:
        dialect = DIALECTS[unit.language]
        if unit.language == "rust" and (meant := _unaliased(unit, (*qualifier, name))):
            name, qualifier = meant[-1], meant[:-1]
        if qualifier:
            owner = self.record(unit, qualifier[-1], context, qualifier[:-1])
            if owner and (members := self.members(owner, name)):
                return members
            for at, outer in enumerate(qualifier if unit.language == "cpp" else ()):
                alias = self.record(unit, outer, context, qualifier[:at])
                if (
                    alias
                    and isinstance(target := alias.definition, Record)
                    and target.kind == "alias"
                ):
                    return self.find(unit, name, context, (*target.bases, *qualifier[at + 1 :]))
        elif not dialect.explicit_this:
            for depth in range(len(context), 0, -1):
                owner = self.owner(unit, context[:depth])
                members = self.members(owner, name) if owner else []
                # A class's own name means the class, not its constructor; but a field may share it.
                is_field = bool(members) and isinstance(members[0].definition, Variable)
                if owner and members and (owner.definition.name != name or is_field):
                    return members
        here = [Found(definition, unit) for definition in unit.named(name)]
        if unit.language == "rust" and qualifier and qualifier[-1].islower():
            here = [f for f in here if qualifier[-1] in (_stem(unit.path), *f.definition.scope)]
        if visible := self._visible(here, context, qualifier):
            return visible
        if dialect.shader:
            return []
        if dialect.script:
            return self._imported(unit, name)
        if unit.language == "cpp" and not self._may_be_out_of_sight(unit, name):
            return []
        for elsewhere in self._elsewhere(unit, name, qualifier[-1:], unit.language == "cpp"):
            if visible := self._visible(elsewhere, context, qualifier):
                return visible
        return []

    def _may_be_out_of_sight(self, unit: Unit, name: str) -> bool:
        """C++ declares before use, so a name that the includes lack is mostly a library's."""
        return any(path not in unit.files for path in _headers_with_rare(self.db, name))

    def _visible(
        self,
        candidates: Iterable[Found],
        context: tuple[str, ...],
        qualifier: tuple[str, ...],
    ) -> list[Found]:
        """The candidates that can be named so, from the innermost scope that has any."""
        ranked: dict[tuple[bool, int], list[Found]] = {}
        for found in candidates:
            definition, language = found.definition, found.unit.language
            home = _home(definition, qualifier)
            if language == "rust" and not _is_reached_in_rust(definition, home, qualifier):
                continue
            if qualifier and language != "rust":
                if home[-len(qualifier) :] != qualifier:
                    continue
                home = home[: -len(qualifier)]
            depth = _shared_prefix(home, context)
            encloses = depth == len(home)
            if home and not isinstance(definition, Record) and self.owner(found.unit, home):
                # Only C#'s `using static` brings another class's members into scope.
                is_own_enumerator = encloses and home != definition.scope
                if not is_own_enumerator and (language != "csharp" or not _is_static(definition)):
                    continue
            ranked.setdefault((encloses, depth), []).append(found)
        return ranked[max(ranked)] if ranked else []

    def _imported(self, unit: Unit, name: str) -> list[Found]:
        imported = unit.imported(name)
        if imported is None:
            return self._unnamed_import(unit, name)
        module = self.module(unit, imported.module)
        if module is None or imported.member is None:
            return []
        return self.find(module, imported.member, ())

    def _unnamed_import(self, unit: Unit, name: str) -> list[Found]:
        """From `import *`, or from another of a page's scripts, which share their globals."""
        modules = (self.module(unit, each.module) for each in getattr(unit, "wildcard_imports", ()))
        for module in filter(None, modules):
            if found := self.find(module, name, ()):
                return found
        path = script_declaring(self.db, name, unit.path) if unit.language == "javascript" else None
        other = host_unit(self.db, path) if path else None
        return [Found(d, other) for d in other.named(name) if not d.scope] if other else []

    def exported(self, module: Unit, name: str) -> list[Found]:
        """A GDScript file is one class."""
        named = module.named(name) if module.language == "gdscript" else ()
        return [Found(d, module) for d in named if len(d.scope) == 1] or self.find(module, name, ())

    def module(self, unit: Unit, name: str) -> Unit | None:
        path = module_file(self.db, unit.path, name, unit.language)
        return host_unit(self.db, path) if path else None

    def _elsewhere(
        self, unit: Unit, name: str, also: Sequence[str] = (), headers_only: bool = False
    ) -> Iterator[list[Found]]:
        """The definitions of a name in other files, a file at a time, the likeliest first."""
        paths = without_copies(files_in_language(self.db, name, unit.language), unit.path)
        if headers_only:
            paths = [path for path in paths if is_header(path) and path not in unit.files]
        for word in also:
            holding = set(files_with(self.db, word))
            paths = [path for path in paths if path in holding or _stem(path) == word] or paths
        stems = {name, *also, _stem(unit.path)}
        near, by_stem = _ranked(tuple(paths), unit.path[: unit.path.rfind("/") + 1])
        order = sorted(
            {*near, *(path for stem in stems for path in by_stem.get(stem, ()))},
            key=lambda p: (_stem(p) not in also, _stem(p) not in stems, distance(p, unit.path), p),
        )
        for path in order[:MAX_FILES_SEARCHED]:
            if path == unit.path or not declares(self.db, path, name):
                continue
            if other := self.unit_of(self.db, path):
                yield [Found(d, other) for d in other.named(name) if d.path == path]

    def fields_named(self, unit: Unit, name: str, is_sought_afar: bool) -> list[Found]:
        """Of any struct in a unit; or, for a rare name that it lacks, in the project."""
        found = [Found(each, unit) for each in unit.named(name)]
        if not found and is_sought_afar and len(files_with(self.db, name)) <= MAX_FILES_SEARCHED:
            found = [each for some in self._elsewhere(unit, name) for each in some]
        return [f for f in found if isinstance(f.definition, Variable) and f.definition.scope]

    def record(
        self, unit: Unit, name: str, context: tuple[str, ...], qualifier: tuple[str, ...] = ()
    ) -> Found | None:
        found = self.find(unit, name, context, qualifier)
        records = [f for f in found if isinstance(f.definition, Record)]
        return max(records, key=fullness, default=None)

    def owner(self, unit: Unit, scope: tuple[str, ...]) -> Found | None:
        """The class that a scope is, if it is one."""
        if not scope:
            return None
        key = unit, scope
        if key not in self._found:
            here = [Found(d, unit) for d in unit.named(scope[-1]) if isinstance(d, Record)]
            if not here and unit.language == "rust":
                for found in self._elsewhere(unit, scope[-1]):
                    here += [f for f in found if isinstance(f.definition, Record)]
            here.sort(key=lambda f: (_shared_prefix(f.definition.scope, scope), fullness(f)))
            self._found[key] = here[-1:]
        return next(iter(self._found[key]), None)

    def ancestors(self, record: Found | None) -> list[Found]:
        return self.lineage(record)[1:] if record else []

    def lineage(self, record: Found) -> list[Found]:
        """A class, then its bases, nearest first."""
        if record not in self._lineages:
            line = self._lineages[record] = [record]
            for definition, unit in line:
                assert isinstance(definition, Record)
                for name in definition.bases:
                    base = self.record(unit, name, definition.scope)
                    if base and base not in line and len(line) < MAX_BASES:
                        line.append(base)
        return self._lineages[record]

    def members(self, record: Found, name: str) -> list[Found]:
        key = record, name
        if key not in self._found:
            self._found[key] = []
            self._found[key] = next(
                (own for each in self.lineage(record) if (own := self._own(each, name))), []
            )
        return self._found[key]

    def _own(self, record: Found, name: str) -> list[Found]:
        owner, unit = record.definition.name, record.unit
        own = [Found(d, unit) for d in unit.named_in(owner, name)]
        exact = [f for f in own if f.definition.scope == (*record.definition.scope, owner)]
        if own or unit.language not in ("csharp", "rust"):
            return exact or own
        # Partial classes and `impl` blocks spread a type over files.
        for path in _files_sharing_type(self.db, owner, unit.path, unit.language):
            if declares(self.db, path, name) and (other := host_unit(self.db, path)):
                own += [Found(d, other) for d in other.named_in(owner, name)]
        return own

    def extensions(self, unit: Unit, name: str) -> list[Found]:
        """C#'s extension methods of a name."""
        key = unit, name, "extension"
        if key not in self._found:
            rare = len(files_with(self.db, name)) <= MAX_FILES_SEARCHED
            others = self._elsewhere(unit, name) if rare else ()
            self._found[key] = [
                found
                for group in ([Found(d, unit) for d in unit.named(name)], *others)
                for found in group
                if isinstance(found.definition, Function) and "this" in found.definition.head.texts
            ]
        return self._found[key]

    def overrides(self, member: Found) -> list[Found]:
        """What classes put in the place of a method or a property of their base."""
        key = member, "overrides"
        if key not in self._found:
            self._found[key] = list(self._overrides(member))
        return self._found[key]

    def _overrides(self, member: Found) -> Iterator[Found]:
        """Only C# marks them, so only there are other files searched."""
        declared, unit = member
        base = self.owner(unit, declared.scope) if is_overridable(member) else None
        if base is None or declared.name == base.definition.name:
            return
        is_marked = unit.language == "csharp"
        groups = [[Found(definition, unit) for definition in unit.named(declared.name)]]
        groups += self._elsewhere(unit, declared.name, ["override"]) if is_marked else ()
        for found in (found for group in groups for found in group):
            if found != member and (not is_marked or "override" in _head(found.definition)):
                owner = self.owner(found.unit, found.definition.scope)
                bases = self.ancestors(owner)
                if any(each.identity == base.identity for each in bases):
                    yield found

    def body_of(self, prototype: Found) -> list[Found]:
        """The definitions of a C++ function or variable that is only declared."""
        key = prototype, "body"
        if key not in self._found:
            declared = prototype.definition
            self._found[key] = []
            unit, owner = prototype.unit, declared.scope[-1:]
            # After `using namespace`, a method's definition leaves the namespace out.
            own = unit.named_in(owner[0], declared.name) if declared.scope[1:] else ()
            here = [Found(each, unit) for each in own if each.scope == owner]
            for found in chain([here], self._elsewhere(unit, declared.name, owner)):
                bodies = [
                    f for f in found if _defines(f.definition, declared) and _has_body(f.definition)
                ]
                self._found[key] = [*self._found[key], *bodies]
                # One overload may be common code, and another each back end's own.
                if any(parameter_types(f) == parameter_types(prototype) for f in bodies):
                    break
        return self._found[key]


@query
def _files_sharing_type(db: Database, name: str, path: str, language: str) -> tuple[str, ...]:
    marker = set(files_with(db, "partial" if language == "csharp" else "impl"))
    if language == "csharp" and path not in marker:
        return ()
    others = [p for p in files_in_language(db, name, language) if p in marker and p != path]
    return tuple(sorted(others, key=lambda p: (distance(p, path), p))[:MAX_FILES_SEARCHED])


def is_overridable(member: Found) -> bool:
    if member.unit.language in ("cpp", "csharp"):
        return not _OVERRIDABLE.isdisjoint(_head(member.definition))
    return isinstance(member.definition, Function) and not DIALECTS[member.unit.language].shader


def is_header(path: str) -> bool:
    return not path.lower().endswith((".c", ".cc", ".cpp", ".cxx", ".c++", ".cu", ".hip", ".mm"))


def fullness(found: Found) -> tuple[bool, int]:
    """A forward declaration or a `typedef struct X X` loses to the real thing."""
    record = found.definition
    assert isinstance(record, Record)
    return record.kind != "alias", len(record.fields) + len(record.bases)


def parameters_of(found: Found) -> tuple[Declarator, ...] | None:
    assert isinstance(found.definition, Function)
    signature = found.definition.signature
    if signature is None:
        return None
    parameters = signature.parameters
    if len(parameters) == 1 and not parameters[0].name:
        return () if parameters[0].type and parameters[0].type.name == "void" else parameters
    return parameters


def parameter_types(found: Found) -> list[str]:
    parameters = parameters_of(found) if isinstance(found.definition, Function) else None
    return [each.type.name if each.type else "" for each in parameters or ()]


def _defines(candidate: Definition, declared: Definition) -> bool:
    same_kind = isinstance(candidate, Function) == isinstance(declared, Function)
    return same_kind and candidate.scope[-1:] in (declared.scope[-1:], ())


def _has_body(definition: Definition) -> bool:
    if isinstance(definition, Variable):
        declarator = definition.declarator
        return declarator is not None and "extern" not in declarator.qualifiers
    return isinstance(definition, Function) and definition.has_body


def _head(definition: Definition) -> Sequence[str]:
    if isinstance(definition, Function):
        return definition.head.texts
    return definition.code.texts if isinstance(definition, Variable) else ()


def _is_static(definition: Definition) -> bool:
    if isinstance(definition, Function):
        return "static" in definition.head.texts
    return isinstance(definition, Variable) and bool({"static", "const"} & {*definition.code.texts})
