"""The uniforms that an OpenGL host sets on the program that it dispatches."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from itertools import product

from shaderlint.evaluator.frames import Expr, Frame
from shaderlint.flow.engine import Engine
from shaderlint.flow.modelled import Modelled, name_of, operands_of, receiver_of
from shaderlint.flow.pieces import GAP, literal_of
from shaderlint.flow.state import Slot
from shaderlint.kernels.declarations import declaration_of
from shaderlint.kernels.inputs import inputs_of
from shaderlint.kernels.kernels import EntryKey
from shaderlint.languages.dialects import DIALECTS
from shaderlint.languages.layouts import Array, Shape, Struct, Vector
from shaderlint.limits import MAX_FILES_FOR_CHANGES
from shaderlint.link.interfaces.facts import Setter
from shaderlint.link.interfaces.names import code_of, function_of, is_quoted, may_name
from shaderlint.link.linker import Linker
from shaderlint.link.links import Linking
from shaderlint.link.recipes import Recipes
from shaderlint.link.resources.settings import calls_below
from shaderlint.link.sites import Site, calls_above
from shaderlint.models.catalog import is_api_source
from shaderlint.queries import Database, query
from shaderlint.source.kinds import language_of
from shaderlint.source.words import files_with
from shaderlint.syntax import ir

_SETTER = re.compile(r"(?:gl)?(?:Program)?Uniform(?:([1-4])(f|i|ui|d)v?|Matrix\w+|[1-4])|[sS]et\w+")
_KINDS = {"f": ("float", 4), "i": ("int", 4), "ui": ("uint", 4), "d": ("double", 8)}
_CHOOSING = ("glUseProgram", "UseProgram", "glGetUniformLocation", "use", "Use", "bind", "Bind")
"""A function with none of these words sets no uniform, unless it dispatches too."""
_LOCATING = ("glGetUniformLocation", "GetUniformLocation", "glGetProgramResourceLocation")
_LONGEST_HELPER, _DEEPEST_HELPER = 24, 2
_REFLECTING = ("glGetActiveUniform", "GetActiveUniform", "glGetProgramResourceName")
_BUFFER_BINDING = ("glBindBufferBase", "glBindBufferRange", "BindBufferBase", "BindBufferRange")
_BINDING = {
    "buffer": _BUFFER_BINDING,
    "uniform": _BUFFER_BINDING,
    "image": ("glBindImageTexture", "BindImageTexture"),
}
_BINDING_OTHERWISE = (
    *("glBindBuffersBase", "glBindBuffersRange", "glBindImageTextures", "glBindImageTextureEXT"),
    *("glShaderStorageBlockBinding", "ShaderStorageBlockBinding", "rlBindShaderBuffer"),
    *("glUniformBlockBinding", "UniformBlockBinding", "rlBindImageTexture"),
)
_BY_LOCATION = tuple(
    f"gl{program}Uniform{width}{kind}{many}"
    for program in ("", "Program")
    for width in "1234"
    for kind in ("i", "ui", "f")
    for many in ("", "v")
)


def setters_at(linker: Linker, site: Site, linking: Linking) -> Iterator[Setter]:
    """Those in the function that closes a dispatch, and in the others of its file."""
    making, bound = linker.making, linker.bindings.slot_of(site)
    ev, outermost = making.ev, site.chain[-1].frame
    keys = tuple(dict.fromkeys(k.key for k in linking.links if isinstance(k.key, EntryKey)))
    assumed = tuple(dict.fromkeys(each for link in linking.links for each in link.assumptions))

    def shaders_of(recipes: Recipes) -> set[tuple[str, ...]]:
        decisive = making.decisive(recipes)
        return {tuple(i.text for i in each.ingredients if making.is_shader(i)) for each in decisive}

    own = shaders_of(linker.bindings.recipes(making, site))
    is_sure = bool(own) and not linking.unlinked and all(len(each) == 1 for each in own)
    slot = Slot("uniform", "opengl", api="opengl")
    near = (p for word in _CHOOSING for _, p in ev.references.in_file(outermost.unit.path, word))
    inner = {call.frame.function for call in site.chain}
    frames = [outermost, *dict.fromkeys(p.frame for p in near if p.frame.function not in inner)]
    calls = [call for frame in frames for call in calls_below(ev, frame, slot, 0)]
    entered = {each.call.place for each in calls if each.call.frame.call}
    for call in calls:
        ev.effort.steps = 0
        if call.call.frame.call is None and call.call.place in entered:
            continue  # a helper says more where its caller is known
        program = call.expr("program") or (None if call.row.names else _holder(call))
        recipes = making.of(program) if program else []
        if not making.decisive(recipes) and bound and not call.expr("program"):
            recipes = making.of_term(ev.state.at(call.call, bound))
        shaders = shaders_of(recipes)
        if not shaders or not shaders.isdisjoint(own):
            for setter in _of_call(linker, call):
                is_only = is_sure and shaders == own
                yield setter._replace(kernels=keys, reaches_others=not is_only, assumptions=assumed)
    if shown := linker.bindings.shown(site):
        yield from _escapes(linker, frames, shown)


def _holder(call: Modelled) -> Expr | None:
    """The object in `shader.setInt(…)`, where its class is not in the tree."""
    return receiver_of(call.call) if name_of(call.call)[:3].lower() == "set" else None


def _of_call(linker: Linker, call: Modelled) -> Iterator[Setter]:
    method, location = name_of(call.call), call.expr(call.row.sets["uniform"][0][1])
    match = _SETTER.fullmatch(method)
    if location is None or match is None:
        return
    carries = Vector(*_KINDS[match[2]], int(match[1])) if match[2] else "value"
    texts = linker.making.texts
    names = texts.as_text(location)
    if any(each.text == GAP for each in names) and not isinstance(location.node, ir.Call):
        names = texts.of(location)  # a location that was asked for earlier, and kept
    if any(each.text == GAP for each in names) and location.frame.call:
        # A helper that keeps locations in a table still asks for each by its name.
        asked = list(_names_asked(linker.making.ev, location.frame, 0))
        names = texts.of(asked[0]) if len(asked) == 1 else names
    for name in names:
        literal = literal_of(name.pieces)
        above = (each for each in calls_above(location.frame) if name.text.isdecimal())
        written = literal or next(reversed([location, *above]))
        yield Setter(
            name.text,
            written.place,
            call.call.place,
            method,
            carries,
            is_written_out=is_quoted(literal, name.text),
            function=function_of(written),
        )


def _names_asked(ev: Engine, helper: Frame, depth: int) -> Iterator[Expr]:
    steps = helper.flow.codes if len(helper.flow.codes) <= _LONGEST_HELPER else ()
    for call in (Expr(node, step, helper) for step in steps for node in step.code.node.walk()):
        if not isinstance(call.node, ir.Call):
            continue
        if name_of(call) in _LOCATING and not ev.calls.enter(call):
            yield from operands_of(call)[-1:]
        elif depth < _DEEPEST_HELPER and (inner := ev.calls.enter(call)):
            yield from _names_asked(ev, inner, depth + 1)


def _escapes(linker: Linker, frames: Sequence[Frame], program: Expr) -> Iterator[Setter]:
    """Code that cannot be read may set anything on a program that it is handed."""
    ev = linker.making.ev
    program = receiver_of(program) or program
    word = program.step.code.texts[program.node.last]
    for frame in frames:
        for step in frame.flow.holding(word):
            for call in (Expr(node, step, frame) for node in step.code.node.walk()):
                is_handed = isinstance(call.node, ir.Call) and any(
                    word in step.code.texts[each.node.first : each.node.last + 1]
                    for each in operands_of(call)
                )
                if is_handed and not ev.models.of(call) and not ev.calls.enter(call):
                    yield Setter(GAP, call.place, call.place, name_of(call), reaches_others=True)


def _locations(shape: Shape | None) -> int:
    if isinstance(shape, Array):
        return (shape.count or 1) * _locations(shape.element)
    return sum(_locations(m.shape) for m in shape.members) if isinstance(shape, Struct) else 1


def _location_of(db: Database, key: EntryKey, name: str) -> int | None:
    declared = declaration_of(db, key, name)
    return declared.location if declared else None


def by_name(db: Database, setter: Setter) -> Setter:
    """With the name of the uniform, in place of its location."""
    if not setter.name.isdecimal() or len(setter.name) > 9:
        return setter
    found = set()
    for key in setter.kernels:
        for each in inputs_of(db, key):
            first = _location_of(db, key, each.name)
            if first is not None and 0 <= (at := int(setter.name) - first) < _locations(each.shape):
                found.add(each.name + f"[{at}]" * (_locations(each.shape) > 1))
    if len(found) == len(setter.kernels) == 1:
        return setter._replace(name=found.pop(), is_location=True)
    return setter._replace(name=GAP if found else setter.name, is_location=True)


def is_unset(db: Database, setters: Sequence[Setter], key: EntryKey, name: str) -> bool:
    if any(may_name(each.name, name) for each in setters):
        return False
    if not setters:
        return not _hosts_with(db, _LOCATING + _BY_LOCATION) and not _is_spelt(db, name, ())
    if _location_of(db, key, name) is not None:
        read = {each.call.path for each in setters}
        is_by_number = any(each.is_location and not each.reaches_others for each in setters)
        if not is_by_number or not read.issuperset(_hosts_with(db, _BY_LOCATION)):
            return False
    elif any(each.is_location for each in setters):
        return False
    places = [each.place.path for each in setters]
    return not _hosts_with(db, _REFLECTING) and not _is_spelt(db, name, places)


def _is_spelt(db: Database, name: str, near: Sequence[str]) -> bool:
    """Whether a host has it in quotes, or a start of it that more is added to."""
    starts = "|".join(re.escape(name[:end]) for end in range(1, min(len(name), 64)))
    spelt = re.compile(rf"""["']{name}["'.\[]|["'](?:{starts or name})(?:["']\s*(?:\+|<<)|[%{{])""")
    hosts = {*_hosts_with(db, _LOCATING), *near}
    hosts.update(path for path in files_with(db, name) if _is_host(db, path))
    return any(spelt.search(code_of(db, path)) for path in hosts)


def is_unbound(db: Database, path: str, key: EntryKey, name: str) -> bool:
    """Whether no call in the project binds a resource's point, though this file binds others."""
    declared = declaration_of(db, key, name)
    words = _BINDING.get(declared.storage) if declared else None
    if declared is None or not declared.binding or words is None:
        return False
    if path not in _hosts_with(db, words) or _hosts_with(db, _BINDING_OTHERWISE):
        return False
    if declared.storage == "image" and _is_spelt(db, name, ()):
        return False  # its unit is a uniform, which may be set
    points = _points_bound(db, words)
    return points is not None and declared.binding not in points


@query
def _points_bound(db: Database, words: tuple[str, ...]) -> frozenset[int] | None:
    """None unless each is known."""
    points, paths = set(), _hosts_with(db, words)
    if len(paths) > MAX_FILES_FOR_CHANGES:
        return None
    with Engine(db) as ev:
        for path, word in product(paths, words):
            calls = {
                each.place: ev.models.of(each)
                for each in ev.references.calls_in(path, word)
                if isinstance(each.node, ir.Call) and name_of(each) == word
            }
            if len(calls) < len(re.findall(rf"\b{word}\b", code_of(db, path))):
                return None  # in a macro, or in a branch for another build
            for call in calls.values():
                index = call and (call.expr("index") or call.expr("unit"))
                if (point := ev.known(index).integer if index else None) is None:
                    return None
                points.add(point)
    return frozenset(points)


def _is_host(db: Database, path: str) -> bool:
    language = language_of(db, path)
    return language is not None and not DIALECTS[language].shader and not is_api_source(path)


@query
def _hosts_with(db: Database, words: tuple[str, ...]) -> tuple[str, ...]:
    return tuple(sorted({p for word in words for p in files_with(db, word) if _is_host(db, p)}))
