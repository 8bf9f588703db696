"""An enumerator that stands for a shader, by the `switch`es or the table that a project keeps."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import TYPE_CHECKING

from shaderlint.evaluator.frames import Expr, Point
from shaderlint.findings import Assumption
from shaderlint.flow.engine import Engine
from shaderlint.flow.modelled import name_of, operands_of
from shaderlint.flow.references import FunctionId, mentioning
from shaderlint.limits import MAX_FILES_FOR_NUMBER
from shaderlint.link.outside import declared_name
from shaderlint.link.recipes import Recipes, with_extras
from shaderlint.models.loading import STORING_CALL
from shaderlint.queries import Database, query
from shaderlint.source.files import read_source
from shaderlint.source.words import files_with
from shaderlint.syntax import ir

if TYPE_CHECKING:
    from shaderlint.link.making import Making

_SHADER_NAME = re.compile(r'\.(hlsl|glsl|comp|compute|cso|spv|wgsl|slang|fx|cs)"')
_WORD = re.compile(r"\w{3,}")
_GETTER = re.compile(r"(?i)get|find|look_?up|at$")
_STAGE = re.compile(r"(?i)stage|(^|shader_?|type_?)(compute|cs)(_?shader)?$")
"""Such an enumerator stands beside any shader, even in a project that has only one."""


def from_table(making: Making, value: Expr) -> Recipes:
    """For the value that an enumerator is declared with. Only one shader may be listed for it."""
    name = declared_name(value) if isinstance(value.node, (ir.Number, ir.Binary)) else ""
    db = making.ev.db
    paths = [path for path in files_with(db, name) if _names_shaders(db, path)] if name else []
    if not paths or len(paths) > MAX_FILES_FOR_NUMBER:
        return []
    cells = [cell for path in paths for cell in _listed_with(making.ev, path, name)]
    found = [making.of(cell) for cell in cells if making.is_text(cell)]
    if not any(map(making.decisive, found)) and not _STAGE.search(name):
        found = [each for path in paths for each in _registered(making, path, name)]
    named = [recipes for recipes in found if making.decisive(recipes)]
    if len(named) != 1:
        return []
    result = named[0]
    for others in (each for each in found if each is not named[0]):
        result = with_extras(result, others)
    assumed = (Assumption("only-declarer", f"`{name}` stands for the shader listed with it"),)
    return [each._replace(assumptions=assumed) for each in result]


def from_registry(making: Making, call: Expr) -> Recipes:
    """For `get("blur")`: the one shader that some `add("blur", …)` is given."""
    keys = [each for each in operands_of(call) if isinstance(each.node, ir.Text)]
    word = keys[0].text[1:-1] if len(keys) == 1 else ""
    if not (_WORD.fullmatch(word) and _GETTER.match(name_of(call))):
        return []
    ev = making.ev
    paths = [path for path in files_with(ev.db, word) if _names_shaders(ev.db, path)]
    found = [
        making.of_operands(other)
        for path in (paths if len(paths) <= MAX_FILES_FOR_NUMBER else ())
        for other in ev.references.calls_in(path, keys[0].text)
        if isinstance(other.node, ir.Call) and STORING_CALL.match(name_of(other))
        if keys[0].text in (each.text for each in operands_of(other)[:2])
    ]
    named = list(filter(None, map(making.decisive, found)))
    assumed = (Assumption("only-declarer", f'"{word}" stands for the shader added under it'),)
    return [each._replace(assumptions=assumed) for each in named[0]] if len(named) == 1 else []


def is_enumerator(ev: Engine, expr: Expr) -> bool:
    named = ev.names.variable(expr) if isinstance(expr.node, ir.Name) else None
    declared = ev.declaration(named) if named else None
    return declared is not None and "enumerator" in getattr(declared.node, "qualifiers", ())


@query
def _names_shaders(db: Database, path: str) -> bool:
    source = read_source(db, path)
    return source is not None and _SHADER_NAME.search(source.text) is not None


def _listed_with(ev: Engine, path: str, name: str) -> Iterator[Expr]:
    """What a `case` of that name returns, or the other cells of a row that starts with it."""
    frames = (ev.references.frame(FunctionId(each)) for each in mentioning(ev.db, path, name))
    for frame in filter(None, frames):
        for step in frame.flow.returns:
            branch = step.parent and step.parent.parent
            arms = (arm for arm in (branch.arms if branch else ()) if arm.body is step.parent)
            if any(label.code.texts[-1] == name for arm in arms for label in arm.labels):
                statement = Point(step, frame).expr
                yield from map(statement.at, statement.node.children())
    for row in ev.references.calls_in(path, name):
        node = row.node
        if isinstance(node, ir.Construct) and node.type is None and node.arguments:
            if getattr(node.arguments[0], "name", "") == name:
                yield from map(row.at, node.arguments[1:])


def _registered(making: Making, path: str, name: str) -> Iterator[Recipes]:
    """What `table[NAME] = …` stores, or `add(NAME, "…")` is given."""
    for each in making.ev.references.calls_in(path, name):
        node = each.node
        if isinstance(node, ir.Assign) and isinstance(node.target, ir.Index):
            if [getattr(index, "name", "") for index in node.target.indices] == [name]:
                yield making.of(each.at(node.value))
        elif isinstance(node, ir.Call) and node is each.step.code.node and node.arguments:
            others = [each.at(given) for given in node.arguments[1:]]
            if getattr(node.arguments[0], "name", "") == name:
                yield making.of_operands(each, operands=list(filter(making.is_text, others)))
