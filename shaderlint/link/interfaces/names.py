"""Setters held against the shader: names that it lacks, wrong types, and what is left unset."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from difflib import ndiff

from shaderlint.evaluator.frames import Expr
from shaderlint.flow.pieces import GAP
from shaderlint.kernels.inputs import Input, inputs_of, layouts_of, uses_of
from shaderlint.kernels.interface import files_of, resources_of, wanted_by
from shaderlint.kernels.kernels import EntryKey
from shaderlint.languages.dialects import DIALECTS
from shaderlint.languages.layouts import Array, Layout, Packing, Shape, Struct, Vector, lay_out
from shaderlint.languages.shaders import ENGINE_HEADER, read_shader
from shaderlint.link.interfaces.facts import Content, Misnamed, Mistyped, Setter, Shared
from shaderlint.names.lookup import files_in_language
from shaderlint.queries import Database, query
from shaderlint.source.files import read_source
from shaderlint.source.kinds import language_of
from shaderlint.source.place import Place
from shaderlint.source.words import files_with
from shaderlint.syntax.definitions import Variable

_COMMENT = re.compile(r'//[^\n]*|/\*(?s:.*?)(?:\*/|\Z)|("(?:\\.|[^"\\\n])*")')
_UNITYS_OWN = re.compile(
    r"unity_\w+|_(ZBuffer|Projection|Screen)Params|_(Sin|Cos)?Time|_WorldSpace\w+Pos0?"
)
"""Unity's headers declare these, and a compute shader gets them only from a script."""
_LOCATION = re.compile(r"\blocation\s*=\s*([^\s,)]+(?=\s*[,)])|\S)")
_SHORTEST_SLIP, _LONGEST_NAME = 5, 200
_SORTS = {"value": "value", "texture": "texture", "buffer": "buffer"}

IsUnset = Callable[[EntryKey, str], bool]


@query
def code_of(db: Database, path: str) -> str:
    """A file's text, with spaces for its comments."""
    source = read_source(db, path)
    return _COMMENT.sub(lambda m: m[1] or " " * len(m[0]), source.text) if source else ""


def is_quoted(literal: Expr | None, name: str) -> bool:
    place = literal.place if literal else None
    return place is not None and not place.macro and place.end - place.start == len(name) + 2


def function_of(expr: Expr) -> Place | None:
    return expr.frame.function.place if expr.frame.function else None


def variable_in(name: str) -> str:
    """The `lights` in `lights[0].color`."""
    return re.split(r"[.\[]", name)[0]


def may_name(setter_name: str, name: str) -> bool:
    first, *rest = variable_in(setter_name).split(GAP)
    return name.startswith(first) and name.endswith(rest[-1]) if rest else first == name


def shared_inputs(db: Database, key: EntryKey, name: str, api: str) -> Callable[[Content], Shared]:
    wanted = next(each for each in inputs_of(db, key) if each.name == name)
    layouts, uses = layouts_of(db, key, name, api), uses_of(db, key)
    own = {m.name for m in wanted.shape.members} if isinstance(wanted.shape, Struct) else set()
    if name not in wanted.variables:
        own -= set(wanted.variables)
    else:
        own = {m for m in own if uses.paths.isdisjoint((f"{name}.{m}", f"{name}."))}
    used = (uses.variables | uses.members) - own
    return lambda content: Shared(wanted, layouts, used - _untouched(db, content), content)


def _untouched(db: Database, content: Content) -> set[str]:
    """A type that is only measured may have fields that no host code reads or writes."""
    fields = content.layouts[0].fields if content.layouts and content.is_measured else ()
    return {each.name for each in fields if each.place and _is_lone(db, each.name, each.place.path)}


@query
def _is_lone(db: Database, word: str, path: str) -> bool:
    others = set(files_in_language(db, word, language_of(db, path) or "")) - {path}
    return not others and len(re.findall(rf"\b{re.escape(word)}\b", code_of(db, path))) == 1


def declared_as(db: Database, key: EntryKey, name: str) -> tuple[Input, Shape | None] | None:
    """The input that holds a name which the kernel uses, and that name's own type."""
    for each in inputs_of(db, key):
        if name == each.name:
            return each, each.shape
        if name in each.variables:
            members = each.shape.members if isinstance(each.shape, Struct) else ()
            return each, next((m.shape for m in members if m.name == name), None)
    return None


def place_of(db: Database, key: EntryKey, name: str) -> Place | None:
    """Where a shader declares a global, whether or not this kernel uses it."""
    unit = read_shader(db, key.source).entries[key.position].unit
    found = (each for each in unit.named(name) if isinstance(each, Variable) and not each.scope)
    return next((each.place for each in found), None)


def shared_by(db: Database, setter: Setter, api: str) -> Iterator[tuple[tuple[Shared, ...], ...]]:
    """For each kernel: of each thing that may be bound, all that is known."""
    for key in setter.kernels if setter.contents else ():
        if (found := declared_as(db, key, setter.name)) is None:
            continue
        whole, shape = found
        if isinstance(setter.carries, str):
            shared = shared_inputs(db, key, whole.name, api)
            yield tuple(tuple(map(shared, each)) for each in setter.contents)
        elif isinstance(shape, Array) and (layout := lay_out(shape, "cbuffer")):
            alone = whole._replace(name=setter.name, kind="value", shape=shape)
            ways: tuple[tuple[Packing, Layout], ...] = (("cbuffer", layout),)
            yield tuple(
                tuple(Shared(alone, ways, frozenset(), content) for content in each)
                for each in setter.contents
            )


def sort_of(setter: Setter) -> str:
    return setter.carries if isinstance(setter.carries, str) else "value"


def _settable(db: Database, key: EntryKey, api: str, sort: str) -> Iterator[str]:
    """The names of one sort that a kernel uses."""
    for each in inputs_of(db, key):
        if api == "opengl":
            own = "value" if each.kind in ("value", "texture") else ""
        else:
            own = "value" if each.kind == "constants" else _SORTS.get(each.kind, "")
        if own == sort:
            yield from each.variables


def _may_declare(db: Database, key: EntryKey, name: str) -> bool:
    """In any branch of any of its files."""
    unit, embedded = read_shader(db, key.source).entries[key.position].unit, key.source.embedded
    if unit.named(name) or not all(ENGINE_HEADER.match(header) for header, _ in unit.missing):
        return True
    if (embedded and embedded.gaps) or (unit.missing and _UNITYS_OWN.fullmatch(name)):
        return True
    texts = [embedded.text] if embedded else [code_of(db, p) for p in files_of(db, key.source)]
    if name.isdecimal():
        stated = [number for text in texts for number in _LOCATION.findall(text)]
        return not stated or name in stated or not all(map(str.isdecimal, stated))
    word = re.compile(rf"\b{re.escape(name)}\b")
    return any(name in text and word.search(text) for text in texts)


def misnamed(
    db: Database, setter: Setter, others: Sequence[Setter], api: str, is_unset: IsUnset
) -> Misnamed | None:
    name = variable_in(setter.name)
    if not name.replace("_", "a").isalnum() or setter.reaches_others or not setter.kernels:
        return None
    if any(_may_declare(db, key, name) for key in setter.kernels):
        return None
    sort = sort_of(setter)
    used = {n: key for key in reversed(setter.kernels) for n in _settable(db, key, api, sort)}
    places = {each: place for each, key in used.items() if (place := place_of(db, key, each))}
    # Among several shaders, one's unset uniform says nothing of what the call was meant for.
    is_one = len({key.source.path for key in setter.kernels}) == 1
    unset = (each for each in places if is_one and _fits(db, used[each], each, setter, api))
    return Misnamed(
        setter,
        setter.kernels[0].source.path,
        tuple((each, places[each]) for each in unset if is_unset(used[each], each)),
        tuple(each for each in places.items() if _is_slip(db, setter, each[0], others)),
    )


def letters_of(name: str) -> str:
    return name[:_LONGEST_NAME].replace("_", "").lower()


def _is_slip(db: Database, setter: Setter, meant: str, others: Sequence[Setter]) -> bool:
    """Not where the same function sets both, or another shader has the odd one."""
    name = setter.name
    same = (each for each in others if each.name == meant and each.function == setter.function)
    if any(set(setter.kernels) <= set(each.kernels) for each in same):
        return False
    if letters_of(name) == letters_of(meant):
        return True
    if not _SHORTEST_SLIP <= len(name) <= _LONGEST_NAME or abs(len(name) - len(meant)) > 1:
        return False
    edits = [each for each in ndiff(name, meant) if each[0] in "+-"]
    is_small = len(edits) <= 2 and all(each[-1].islower() for each in edits)
    languages = (language_of(db, path) for path in files_with(db, name))
    return is_small and not any(each and DIALECTS[each].shader for each in languages)


def _vector_of(shape: Shape | None) -> Vector | None:
    shape = shape.element if isinstance(shape, Array) else shape
    return shape if isinstance(shape, Vector) else None


def _fits(db: Database, key: EntryKey, name: str, setter: Setter, api: str) -> bool:
    found, carried = declared_as(db, key, name), setter.carries
    declared = _vector_of(found[1]) if found else None
    # OpenGL's samplers and images start at unit 0, or at their `binding`.
    if found and (found[0].has_default or (api == "opengl" and found[0].kind == "texture")):
        return False
    if api == "opengl" and isinstance(carried, Vector) and declared:
        return carried.width == declared.width
    if isinstance(carried, str) or declared is None or declared.kind == "bool":
        return True
    return (carried.kind == "float") == (declared.kind == "float")


def mistyped(db: Database, setter: Setter, api: str) -> Mistyped | None:
    """Only where it is so in every kernel that uses the name."""
    declared = [(key, d) for key in setter.kernels if (d := declared_as(db, key, setter.name))]
    wrong = [_fitting(setter, whole, _vector_of(shape), api) for _, (whole, shape) in declared]
    if setter.reaches_others or not wrong or not all(wrong):
        return None
    key, (whole, shape) = declared[0]
    place = place_of(db, key, setter.name)
    if place is None or whole.is_conditional or (api == "unity" and _is_flag(db, key, setter.name)):
        return None
    return Mistyped(setter, place, _vector_of(shape) or whole.type_name, wrong[0])


def _is_flag(db: Database, key: EntryKey, name: str) -> bool:
    """It is only compared with zero, whose bits are the same in any type."""
    other_use = re.compile(rf"\b{name}\b(?!(?:\.\w)?\s*(?:>|[!=]=)\s*0u?\b(?!\.))")
    return sum(len(other_use.findall(code_of(db, p))) for p in files_of(db, key.source)) == 1


def _fitting(setter: Setter, whole: Input, declared: Vector | None, api: str) -> str:
    """The call that a uniform needs, where a setter is not it."""
    carried, method = setter.carries, setter.method
    if isinstance(carried, str):
        is_swapped = {carried, whole.kind} == {"texture", "buffer"} and api == "unity"
        return method.replace(carried.title(), whole.kind.title()) if is_swapped else ""
    if declared is None or declared.kind == "bool" or declared.bytes != carried.bytes:
        return ""
    if api == "opengl":
        if (declared.kind, declared.width) == (carried.kind, carried.width):
            return ""
        suffix = {"float": "f", "int": "i", "uint": "ui"}[declared.kind]
        return re.sub(r"[1-4](?:u?i|f)", f"{declared.width}{suffix}", method)
    if (declared.kind == "float") == (carried.kind == "float"):
        return ""
    plural = "s" * (declared.width > 1)
    right = "Float" if declared.kind == "float" else "Int"
    named = re.sub(r"(Int|Float|Vector)s?(Param)?s?", rf"{right}\2", method)
    return named + plural


def needed_by(db: Database, key: EntryKey, api: str) -> Iterator[tuple[str, bool]]:
    """The resources that a kernel uses, and the values that its guards and indices read."""
    accessed = {each.name for each in resources_of(db, key)}
    deciding = {each.path[0] for each in wanted_by(db, key) if each.role == "uniform"}
    for each in inputs_of(db, key):
        if each.is_conditional or each.has_default:
            continue
        if each.kind == "value" or (each.kind == "constants" and api == "unity"):
            yield from ((name, False) for name in each.variables if name in deciding)
        elif api == "opengl":
            yield from ((name, True) for name in each.variables[:1])
        elif each.kind in ("buffer", "texture"):
            if each.name in accessed or each.type_name.startswith("Texture"):
                yield each.name, True


def is_unset_in_unreal(db: Database, name: str) -> bool:
    """A member of a parameter struct is set by its name, so some code would have to select it."""
    texts = [code_of(db, path) for path in files_in_language(db, name, "cpp")]
    declared = re.compile(rf"\bSHADER_PARAMETER\w*\([^()]*,\s*{name}\s*\)")
    others = (declared.sub("", text) for text in texts)
    is_used = any(re.search(rf'(?:[.>"#]|::)\s*{name}\b', text) for text in others)
    return any(map(declared.search, texts)) and not is_used


def merged(setters: Iterable[Setter]) -> Sequence[Setter]:
    """One for each name as it is written, with all the shaders that it serves."""
    found: dict[object, Setter] = {}
    for each in setters:
        first = found.setdefault((each.name, each.place), each)
        found[each.name, each.place] = first._replace(
            kernels=tuple(dict.fromkeys(first.kernels + each.kernels)),
            reaches_others=first.reaches_others or each.reaches_others,
            assumptions=tuple(dict.fromkeys(first.assumptions + each.assumptions)),
        )
    return list(found.values())
