"""Shaders that no host code gives: bytecode arrays, imports, and what an editor or a page holds."""

from __future__ import annotations

from typing import TYPE_CHECKING

from shaderlint.evaluator import sources as src
from shaderlint.evaluator.frames import Expr, Stored
from shaderlint.flow.modelled import name_of, operands_of
from shaderlint.flow.pieces import Piece, whole_file
from shaderlint.limits import MAX_FILES_FOR_NUMBER
from shaderlint.link.embedded.files import script_element, set_by_scenes, shader_named
from shaderlint.link.embedded.generators import generated_by, may_be_generated
from shaderlint.link.recipes import Ingredient, Recipe, Recipes
from shaderlint.models import loading
from shaderlint.source.words import files_with
from shaderlint.syntax import ir
from shaderlint.syntax.definitions import Unit

if TYPE_CHECKING:
    from shaderlint.link.making import Making


def from_outside(making: Making, source: src.Initial) -> Recipes:
    variable, unit = source.variable, source.frame.unit
    if type(variable) is not Stored:
        return []
    if variable.found is None and (imported := unit.imported(variable.name)):
        path = shader_named(making.ev.db, imported.module.rpartition("!")[2], unit.path)
        return [Recipe((Ingredient(whole_file(path)),))] if path else []
    if variable.owner is not None:
        return _set_by_scenes(making, variable)
    return by_name(making, variable.name, unit)


def declared_name(value: Expr) -> str:
    """The variable that an expression is the whole initialiser of, if any."""
    whole = value.step.code.node
    for each in whole.children() if isinstance(whole, ir.Declare) else [whole]:
        if isinstance(each, ir.Declarator) and each.value is value.node:
            return each.name
    return ""


def from_initialiser(making: Making, value: Expr) -> Recipes:
    """For the list of bytes, or the handle, that a global starts with."""
    is_bytes = all(isinstance(each, ir.Number) for each in getattr(value.node, "arguments", ()))
    if value.frame.function is None and (is_bytes or value.frame.unit.language == "rust"):
        if name := declared_name(value):
            return by_name(making, name, value.frame.unit)
    return []


def by_name(making: Making, name: str, unit: Unit) -> Recipes:
    """Bytecode is an array that a generated header defines, in the tree or not."""
    if unit.language == "rust":
        loaded = _internal_asset(making, name)
        return making.of(loaded) if loaded else []
    named = Ingredient((Piece(name, unit.path),), is_symbol=True)
    return [Recipe((named,))] if making.is_shader(named) else []


def _set_by_scenes(making: Making, field: Stored) -> Recipes:
    ev = making.ev
    declaration = ev.declaration(field)
    if declaration is None or declaration.frame.unit.language not in ("gdscript", "csharp"):
        return []
    script = declaration.frame.unit.path
    names = set_by_scenes(ev.db, script, field.name)
    # A default is only known to be used where it names a shader and no scene sets another.
    saved = [Recipe((Ingredient((Piece(name, script),)),), coexists=True) for name in names]
    return saved or making.decisive(making.of(declaration))


def _internal_asset(making: Making, handle: str) -> Expr | None:
    """The file that Bevy's `load_internal_asset!` puts behind a constant handle."""
    ev = making.ev
    loading_files = set(files_with(ev.db, loading.LOADS_HANDLE))
    paths = [path for path in files_with(ev.db, handle) if path in loading_files]
    for path in paths[:MAX_FILES_FOR_NUMBER]:
        for call in ev.references.calls_in(path, handle):
            given = operands_of(call)[1:3] if name_of(call) == loading.LOADS_HANDLE + "!" else []
            if given[1:] and given[0].text.rpartition("::")[2] == handle:
                return given[1]
    return None


def from_page(making: Making, call: Expr) -> Recipes:
    """A shader in a `<script>` element."""
    names = [each for given in operands_of(call)[:1] for each in making.texts.of(given)]
    found = ((script_element(making.ev.db, n.plain or "", call.frame.unit.path), n) for n in names)
    return [Recipe((Ingredient((piece,)),), name.conditions) for piece, name in found if piece]


def from_generator(making: Making, call: Expr) -> Recipes:
    """A function that the build writes, to give a shader."""
    callee = call.node.callee if isinstance(call.node, ir.Call) else None
    if not isinstance(callee, ir.Name) or not may_be_generated(callee.name):
        return []
    function = "".join(callee.scope[-1:]), callee.name
    pieces = generated_by(making.ev.db, function, call.frame.unit.path)
    return [Recipe((Ingredient(pieces),))] if pieces else []
