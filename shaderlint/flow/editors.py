"""The fields that an engine's editor sets, whatever the code starts them at."""

from __future__ import annotations

import re
from collections.abc import Sequence

from shaderlint.evaluator.frames import Point, Stored
from shaderlint.evaluator.names import declarator_of
from shaderlint.models.members import SERIALIZING_MARKS
from shaderlint.queries import Database, query
from shaderlint.source.files import read_source
from shaderlint.source.place import Place
from shaderlint.syntax import ir
from shaderlint.syntax.definitions import Definition, Record, Variable

_UNSAVED = frozenset({"readonly", "NonSerialized"})
_UNREAL_PROPERTY = re.compile(
    r"UPROPERTY\s*\([^;]*\b(Edit[A-Z]|BlueprintReadWrite|[cC]onfig\b)[^;]*$"
)
_MAY_BE_SAVED = re.compile(r"\b(?:Serializable|partial)\b[^;{}]*$")
_PROPERTY_REACH = 600
_GIVES_DEFAULTS = "Reset"
"""Unity calls it in the editor, which then changes what it set."""


def is_set_by_editor(db: Database, field: Stored) -> bool:
    declarator = declarator_of(field.found)
    if declarator is None or field.found is None or field.owner is None:
        return False
    language = field.owner.unit.language
    if language == "cpp":
        return _is_editable_property(db, field.found.definition.place)
    marks = {each.lstrip("@") for each in declarator.qualifiers}
    marks |= {attribute.name for attribute in declarator.attributes}
    definition, owner = field.found.definition, field.owner.definition
    if "public" in marks and not _saves_if_public(db, definition, owner):
        marks.remove("public")
    is_marked = not marks.isdisjoint(SERIALIZING_MARKS) and marks.isdisjoint(_UNSAVED)
    return is_marked and language in ("csharp", "gdscript")


@query
def _is_editable_property(db: Database, name: Place) -> bool:
    return _UNREAL_PROPERTY.search(_text_before(db, name)) is not None


@query
def _may_be_saved(db: Database, name: Place) -> bool:
    return _MAY_BE_SAVED.search(_text_before(db, name)) is not None


def _text_before(db: Database, place: Place) -> str:
    source = read_source(db, place.path)
    return source.text[max(place.start - _PROPERTY_REACH, 0) : place.start] if source else ""


def _saves_if_public(db: Database, field: Definition, owner: Definition) -> bool:
    """Unity saves no property, and only the classes that derive from its own or ask for it."""
    if isinstance(field, Variable) and field.is_property:
        return False
    if not isinstance(owner, Record) or set(owner.bases) - {"IDisposable"}:
        return True
    return _may_be_saved(db, owner.place)


def has_choices(field: Stored) -> bool:
    declarator = declarator_of(field.found)
    return declarator is not None and "export_choice" in declarator.qualifiers


def is_replaced(field: Stored, writes: Sequence[Point], is_number: bool) -> bool:
    """Whether a field is shown in the editor only to be looked at, as the code fills it."""
    declarator = declarator_of(field.found)
    if declarator is None or declarator.value is not None:
        return False
    fresh = [
        (step, frame)
        for step, frame in writes
        if isinstance(step.code.node, ir.Assign) and not step.code.node.operator
        if step.code.texts.count(field.name) == 1 and step.code.texts[-1] != "null"
    ]
    return any(
        not is_number or (frame.name != _GIVES_DEFAULTS and step.parent is frame.flow.root)
        for step, frame in fresh
    )
