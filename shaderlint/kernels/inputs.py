"""What a kernel takes from its host: its uniforms, blocks, buffers and textures, as declared."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from typing import Literal, NamedTuple

from shaderlint.evaluator.flow import flow_of
from shaderlint.evaluator.frames import Expr
from shaderlint.kernels.evaluator import DeviceEvaluator
from shaderlint.kernels.interface import files_of
from shaderlint.kernels.kernels import EntryKey
from shaderlint.kernels.packings import matrix_orders, packings_of
from shaderlint.languages import device
from shaderlint.languages.dialects import DIALECTS
from shaderlint.languages.layouts import Array, Layout, Packing, Shape, Struct, Vector, lay_out
from shaderlint.languages.shaders import read_shader
from shaderlint.names.lookup import Found
from shaderlint.queries import Database, query
from shaderlint.source.files import read_source
from shaderlint.source.place import Place
from shaderlint.syntax import ir
from shaderlint.syntax.definitions import Function, Unit, Variable
from shaderlint.syntax.outline.unit import OutlinedUnit

Kind = Literal["value", "constants", "push", "buffer", "texture", "other"]
"""A `value` is a uniform outside any block; `other` is a sampler, or a type that is not known."""

_MAX_FUNCTIONS = 600
_BEFORE_USE = frozenset({"return", "else", "case", "do"})
_NOT_INPUTS = frozenset(
    {"static", "groupshared", "shared", "workgroup", "private", "override", "enumerator"}
)
_OF_LANGUAGE = re.compile(r"\W*(?:defined\W*)?_*(?i:cplusplus|hlsl|glsl|slang)\w*\W*")


class Input(NamedTuple):
    name: str
    """A variable's, or that of a block with no instance name."""
    kind: Kind
    place: Place
    type_name: str
    shape: Shape | None = None
    """A structured buffer is an array of no length."""
    variables: tuple[str, ...] = ()
    """The globals that it declares and that the kernel uses."""
    has_default: bool = False
    """Unity ignores the initialiser of an HLSL uniform."""
    is_conditional: bool = False
    """A build that has other defines may declare it otherwise."""
    words: tuple[str, ...] = ()
    """Those that may say how it is packed."""


class Uses(NamedTuple):
    """The names in the functions that an entry point may reach."""

    variables: frozenset[str]
    members: frozenset[str]
    """Those after a dot, and those that are called."""
    paths: frozenset[str]
    """Each variable with its member: `frame.count`, or `frame.` where it is used whole."""


@query
def uses_of(db: Database, key: EntryKey) -> Uses:
    entry = read_shader(db, key.source).entries[key.position]
    unit, dialect = entry.unit, DIALECTS[entry.unit.language]
    variables: set[str] = set()
    members: set[str] = set()
    paths: set[str] = set()
    functions = [entry.function] if entry.function else []
    for function in functions:
        texts = function.body_texts or [
            text for step in flow_of(function, dialect).codes for text in (*step.code.texts, ";")
        ]
        own, used, selected, called = _names_in(function.head.texts, texts)
        variables |= used - own
        triples = zip(texts, texts[1:], texts[2:], strict=False)
        paths.update(f"{a}.{c * (b == '.')}" for a, b, c in triples if a in used)
        members |= selected | called
        for name in sorted(called) if len(functions) < _MAX_FUNCTIONS else ():
            functions += [
                each
                for each in unit.named(name)
                if isinstance(each, Function) and each.has_body and each not in functions
            ]
    return Uses(frozenset(variables), frozenset(members), frozenset(paths))


def _names_in(
    head: Sequence[str], body: Sequence[str]
) -> tuple[set[str], set[str], set[str], set[str]]:
    """Those that a function declares, reads, selects with a dot, and calls."""
    own, used, selected, called = set(head), set(), set(), set()
    for before, text, after in zip(("{", *body), body, (*body[1:], "}"), strict=False):
        if not text.isidentifier():
            continue
        if after == "(":
            called.add(text)
        elif before == ".":
            selected.add(text)
        elif before.isidentifier() and before not in _BEFORE_USE:
            own.add(text)
        else:
            used.add(text)
    return own, used, selected, called


@query
def inputs_of(db: Database, key: EntryKey) -> tuple[Input, ...]:
    """Those that the kernel's functions name, in the order of their names."""
    unit = read_shader(db, key.source).entries[key.position].unit
    found: dict[str, Input] = {}
    embedded = key.source.embedded
    with DeviceEvaluator(db, unit) as ev:
        for name in sorted(uses_of(db, key).variables):
            variables = [d for d in unit.named(name) if isinstance(d, Variable) and not d.scope]
            if len(variables) != 1:
                continue
            if (known := found.get(variables[0].block)) is not None:
                found[known.name] = known._replace(variables=(*known.variables, name))
            elif each := _input(ev, Found(variables[0], unit)):
                is_pieced = embedded is not None and (
                    embedded.gaps in ("declarations", "unseen") or "#if" in embedded.text
                )
                found[each.name] = each._replace(is_conditional=each.is_conditional or is_pieced)
    return tuple(found.values())


@query
def blocks_of(db: Database, key: EntryKey, api: str) -> tuple[tuple[str, str], ...]:
    """The inputs whose bytes can be laid out wrongly, each with one of its variables."""
    return tuple(
        (each.name, each.variables[0])
        for each in inputs_of(db, key)
        if each.kind in ("constants", "push", "buffer") and not each.is_conditional
        if each.shape
        and (
            each.kind != "buffer"
            or api == "d3d11"
            or "std140" in each.words
            or not _is_scalars(each.shape)
        )
    )


@query
def implicit_register(db: Database, key: EntryKey, name: str) -> tuple[str, int, int] | None:
    """FXC gives the first register of a kind to the only input of that kind."""

    def letter_of(each: Input) -> str:
        is_written = each.type_name.startswith(("RW", "Append", "Consume", "Rasterizer"))
        return "b" if each.kind in ("constants", "value") else "u" if is_written else "t"

    letters = {e.name: letter_of(e) for e in inputs_of(db, key) if "Sampler" not in e.type_name}
    letter = letters[name]
    sources = (read_source(db, path) for path in files_of(db, key.source))
    is_taken = any(re.search(rf"(?i)register\s*\(\s*{letter}0", s.text) for s in sources if s)
    return None if is_taken or [*letters.values()].count(letter) > 1 else (letter, 0, 0)


def _is_scalars(shape: Shape) -> bool:
    if isinstance(shape, Struct):
        return len(shape.members) == 1 and _is_scalars(shape.members[0].shape)
    inner = shape.element if isinstance(shape, Array) else shape
    return isinstance(inner, Vector) and inner.width == 1


def _input(ev: DeviceEvaluator, found: Found) -> Input | None:
    variable, unit = found
    assert isinstance(variable, Variable)
    declarator = variable.declarator
    if declarator is None or declarator.type is None or declarator.qualifiers & _NOT_INPUTS:
        return None
    is_marked = unit.language in ("hlsl", "slang") or not declarator.qualifiers.isdisjoint(
        ("uniform", "buffer", "storage", "var")
    )
    declaration = ev.declaration(ev.names.stored(variable.name, [found], ev.calls.file(found)))
    if not is_marked or declaration is None:
        return None
    code = variable.code
    words = tuple(text for text in code.texts[: declarator.name_token] if text.isidentifier())
    kind, shape = _declared(ev, found, declaration, words)
    places = [variable.place, *_places_in(shape)]
    places += filter(None, (code.place(at, at).macro for at in range(len(code.texts))))
    return Input(
        variable.block or variable.name,
        kind,
        variable.place,
        declarator.type.name,
        shape,
        (variable.name,),
        declarator.value is not None and (unit.language == "glsl" or "const" in words),
        _is_conditional(unit, places, shape),
        words,
    )


def _declared(
    ev: DeviceEvaluator, found: Found, declaration: Expr, words: Sequence[str]
) -> tuple[Kind, Shape | None]:
    variable, declarator = found.definition, declaration.node
    assert isinstance(variable, Variable)
    assert isinstance(declarator, ir.Declarator) and declarator.type is not None
    written, qualifiers = declarator.type, declarator.qualifiers
    block: Kind = "push" if {"push_constant", "immediate"}.intersection(words) else "constants"
    held = (ev.shapes.of(declaration.at(each)) for each in written.arguments)
    if device.IMAGE_TYPE.match(written.name):
        return "texture", None
    if written.name.endswith("StructuredBuffer"):
        element = next(held, None)
        return "buffer", Array(element, None) if element else None
    if device.BUFFER_TYPE.match(written.name):
        return "buffer", None
    if written.name == "ConstantBuffer":
        return block, next(held, None)
    kind = "buffer" if qualifiers & device.BUFFER_QUALIFIERS else block
    if variable.block:
        return kind, ev.shapes.of_block(found)
    if found.unit.language == "wgsl":
        is_data = kind != "constants" or "uniform" in qualifiers
        return kind if is_data else "other", ev.shapes.written(declaration.at(written))
    record = ev.lookup.record(found.unit, written.name, ())
    if kind != "constants" or getattr(record and record.definition, "kind", "") == "block":
        return kind, ev.shapes.written(declaration.at(written), dimensions=False)
    shape = ev.shapes.written(declaration.at(written))
    return "value" if shape else "other", shape


def _structs_in(shape: Shape | None) -> Iterator[Struct]:
    if isinstance(shape, Array):
        yield from _structs_in(shape.element)
    elif isinstance(shape, Struct):
        yield shape
        for member in shape.members:
            yield from _structs_in(member.shape)


def _places_in(shape: Shape | None) -> Iterator[Place]:
    return (struct.place for struct in _structs_in(shape) if struct.place)


def _is_conditional(unit: Unit, places: list[Place], shape: Shape | None) -> bool:
    """Whether an `#if` lies among a struct's members, or has another branch beside a place's."""
    if not isinstance(unit, OutlinedUnit):
        return False
    members = ([m.place for m in each.members if m.place] for each in _structs_in(shape))
    spans = [(each[0].path, each[0].start, each[-1].end) for each in members if each]
    paths = {place.path for place in places} | {path for path, _, _ in spans}
    for scan in (each for each in unit.whole.scans if each.path in paths):
        # From the brace before the first member to that after the last.
        braces = [
            (scan.text.rfind("{", 0, start), scan.text.find("}", end))
            for path, start, end in spans
            if path == scan.path
        ]
        points = [place.start for place in places if place.path == scan.path]
        for opener in (each for each in scan.directives if each.kind.startswith("if")):
            last, branches = opener, 0
            while last.following >= 0:
                last, branches = scan.directives[last.following], branches + 1
            if _OF_LANGUAGE.fullmatch(opener.text):
                continue
            if any(start < opener.start < end for start, end in braces):
                return True
            if branches > 1 and any(opener.start < point < last.start for point in points):
                return True
    return False


def layouts_of(
    db: Database, key: EntryKey, name: str, api: str
) -> tuple[tuple[Packing, Layout], ...]:
    """Each way that an input may lie in memory, the likeliest first. Empty if one is unknown."""
    unit = read_shader(db, key.source).entries[key.position].unit
    wanted = next(each for each in inputs_of(db, key) if each.name == name)
    if wanted.shape is None:
        return ()
    found: dict[Layout, Packing] = {}
    for packing in packings_of(db, unit, api, wanted.kind, wanted.words):
        by_columns, by_rows = (lay_out(wanted.shape, packing, order) for order in (False, True))
        if by_columns is None or by_rows is None:
            return ()
        orders = (False,) if by_columns == by_rows else matrix_orders(db, unit, wanted.words)
        for order in orders:
            found.setdefault(by_rows if order else by_columns, packing)
    return tuple((packing, layout) for layout, packing in found.items())
