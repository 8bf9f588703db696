"""The text of a host's string, through concatenation and formatting."""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence
from functools import partial
from typing import NamedTuple

from shaderlint.evaluator.frames import Expr, Path, Stored
from shaderlint.flow import formats
from shaderlint.flow.engine import Engine
from shaderlint.flow.modelled import BuiltIn, Rest, name_of, operands_of, receiver_of
from shaderlint.flow.objects import End, Held, under
from shaderlint.flow.pieces import GAP, Piece, Pieces, gap, text_of, with_files_read
from shaderlint.limits import MAX_ALTERNATIVES, MAX_OBJECTS, MAX_TEXT_LENGTH
from shaderlint.names.lookup import Found
from shaderlint.symbolic.branches import alternatives
from shaderlint.symbolic.rewrite import subterms, unknowns
from shaderlint.symbolic.terms import Term
from shaderlint.syntax import ir
from shaderlint.syntax.definitions import Record

_REPLACERS = frozenset({"replace", "replaceAll", "Replace"})
_PATH_JOINERS = frozenset({"join", "Join", "path_join", "joinpath", "Combine", "resolve"})
_PLAIN_PATTERN = re.compile(r"/((?:\w|\\[^\w\s]|[#@%<>{}])+)/(g?)")
_CODE = re.compile(r"[;{(\n]")
_FEW_CHOICES = 4


class Spelling(NamedTuple):
    """One of the texts that a string can have."""

    pieces: Pieces
    conditions: Held = ()
    is_open: bool = False
    """A piece of it is up to the caller."""

    @property
    def text(self) -> str:
        return text_of(self.pieces)

    @property
    def plain(self) -> str | None:
        return self.text if all(piece.kind == "text" for piece in self.pieces) else None

    @property
    def shown(self) -> str:
        return self.text.replace(GAP, "…")


Spellings = list[Spelling]


class Texts:
    def __init__(self, evaluator: Engine) -> None:
        self._ev = evaluator
        self._known: dict[object, Spellings] = {}

    def contents(self, end: End, inner: Callable[[], Spellings]) -> Spellings:
        """The text that a call gives, or that comes from outside the code."""
        return inner()

    def is_whole_program(self, spelling: Spelling) -> bool:
        """Whether a text is worth telling from its alternatives, however many they are."""
        return False

    def of(self, expr: Expr, path: Path = ()) -> Spellings:
        """Never empty: what is not known is a gap."""
        key = expr, path
        if key not in self._known:
            unknown = self._known[key] = [Spelling(gap(expr))]
            found = self._of_ends(self._ev.objects.of(expr, path, enters=False), expr)
            if len({each.pieces for each in found}) == 1:
                found = [found[0]._replace(conditions=found[0].conditions * (len(found) == 1))]
            is_open = any(each.is_open for each in found)
            fits = 0 < len(found) <= MAX_OBJECTS
            self._known[key] = found if fits else [unknown[0]._replace(is_open=is_open)]
        return self._known[key]

    def _of_ends(self, ends: list[End], at: Expr) -> Spellings:
        return [each for end in ends for each in under(self._of_end(end, at), end.conditions)]

    def _of_end(self, end: End, at: Expr) -> Spellings:
        if end.is_open:
            return [Spelling(gap(at), (), True)]
        key = (end.maker,)
        if key not in self._known:
            self._known[key] = []
            spelt = self.spelt(end.made) if end.made else None
            behind = partial(self._behind, end, at)
            self._known[key] = self.contents(end, behind) if spelt is None else spelt
        return self._known[key]

    def _behind(self, end: End, at: Expr) -> Spellings:
        objects = self._ev.objects
        further = objects.behind(end.maker)
        if further is not None:
            return self._of_ends(objects.ends(further, enters=False), at)
        if isinstance(end.maker, Term) and end.maker.value is not None:
            return [Spelling((Piece(_spelt(end.maker, at.frame.unit.language), at),))]
        return [Spelling(gap(end.made or at))]

    def spelt(self, expr: Expr) -> Spellings | None:
        """None unless an expression makes a string of its own."""
        node, language = expr.node, expr.frame.unit.language
        match node:
            case ir.Text():
                return [Spelling((Piece(node.value, expr),))]
            case ir.Template():
                return self._joined(list(map(expr.at, node.parts)), "", expr)
            case ir.Binary(operator="+" | "/" | "<<" | "%") if not self._is_number(expr):
                left, right = expr.at(node.left), expr.at(node.right)
                if node.operator == "%":
                    fill = partial(self._field, expr, [(None, right)], True)
                    return self._formatted(left, formats.PERCENT, fill)
                return self._joined([left, right], "/" * (node.operator == "/"), expr)
            case BuiltIn(name="concat"):
                parts = (
                    p
                    for each in node.parts
                    for p in (each.children() if isinstance(each, Rest) else [each])
                )
                return self._joined(list(map(expr.at, parts)), "", expr)
            case BuiltIn(name="printf", parts=(pattern, values)):
                given = [(None, expr.at(value)) for value in values.children()]
                fill = partial(self._field, expr, given, False)
                return self._formatted(expr.at(pattern), formats.PERCENT, fill)
            case ir.Call() if not self._ev.calls.candidates(expr):
                return self._call(expr, node, language)
            case ir.Construct(
                type=ir.TypeName(name="string" | "wstring" | "path"), arguments=(one,)
            ):
                return self.of(expr.at(one))
        return None

    def _is_number(self, expr: Expr) -> bool:
        is_typed = bool(self._ev.types.of(expr).width) and self._ev.types.of(expr).name != "char"
        return is_typed or self._ev.value(expr).value is not None

    def _joined(self, given: Sequence[Expr], joint: str, at: Expr) -> Spellings:
        """A shader is read once for each of its choices of file or kernel, not for every detail."""
        done = [Spelling(())]
        for position, part in enumerate(given):
            ends = self.as_text(part)
            between = (Piece(joint, at),) if joint and position else ()
            ways = len(ends) * len(done)
            is_code = any(_CODE.search(each.text) for each in (*done, *ends))
            is_detail = is_code and not any(map(self.is_whole_program, ends))
            is_few = isinstance(at.node, ir.Binary) and ways <= _FEW_CHOICES
            if ends[1:] and (
                ways > (MAX_ALTERNATIVES if is_code else MAX_OBJECTS) or (is_detail and not is_few)
            ):
                ends = [Spelling(gap(part), (), any(each.is_open for each in ends))]
            done = [
                Spelling(
                    (*start.pieces, *between, *end.pieces),
                    end.conditions,
                    start.is_open or end.is_open,
                )
                for start in done
                for end in under(ends, start.conditions)
            ]
            if any(len(each.pieces) + len(each.text) > MAX_TEXT_LENGTH for each in done):
                return [Spelling(gap(at))]
        return done

    def as_text(self, expr: Expr, path: Path = ()) -> Spellings:
        """Any value, as it is written into a string."""
        ev, language = self._ev, expr.frame.unit.language
        if isinstance(expr.node, ir.Text):
            return self.of(expr, path)
        of = ev.types.part(ev.types.of(expr), path)
        if of.name != "string" and not of.pointer and not of.record:
            term = ev.value(expr, path)
            is_open = any(map(ev.is_open, unknowns(term)))
            term = term if is_open else ev.closed(term)
            names = self._enumerators(expr, of.name) if language == "csharp" else {}
            outcomes = alternatives([term]) or ()
            if outcomes and all(each.value is not None for _, (each,) in outcomes):
                return [
                    Spelling((Piece(names.get(each.value) or _spelt(each, language), expr),), held)
                    for held, (each,) in outcomes
                ]
            if of.width and of.name != "char":
                return [Spelling(gap(expr, term if _may_be_number(term) else None), (), is_open)]
        if language == "javascript" and not path and (elements := self._elements(expr)):
            return self._joined(elements, ",", expr)
        found = self.of(expr, path)
        if all(
            not each.text.strip(GAP) and each.pieces and each.pieces[0].kind == "gap"
            for each in found
        ):
            term = ev.value(expr, path)
            is_open = any(each.is_open for each in found)
            return [Spelling(gap(expr, term if _may_be_number(term) else None), (), is_open)]
        return found

    def _enumerators(self, expr: Expr, name: str) -> dict[object, str]:
        """C# writes an enumerator's name."""
        ev, frame = self._ev, expr.frame
        is_named = name not in ("", "int") and not isinstance(expr.node, ir.Number)
        enum = ev.lookup.record(frame.unit, name, frame.scope) if is_named else None
        if enum is None or not isinstance(enum.definition, Record):
            return {}
        fields = (Found(field, enum.unit) for field in enum.definition.fields)
        stored = [Stored.of(field) for field in fields]
        values = (ev.variables.value(ev.constant(each, ())) for each in stored)
        return {value.value: each.name for each, value in zip(stored, values, strict=True) if value}

    def _one(self, expr: Expr, path: Path) -> Spelling:
        found = self.as_text(expr, path)
        is_open = any(each.is_open for each in found)
        return found[0] if len(found) == 1 else Spelling(gap(expr), (), is_open)

    def _formatted(
        self, pattern: Expr, style: re.Pattern[str], fill: Callable[[str | int, bool], Spellings]
    ) -> Spellings:
        found = []
        for each in self.of(pattern):
            pieces = with_files_read(self._ev.db, each.pieces)
            options = {field: fill(*field) for field in formats.fields(pieces, style)}
            ways: list[tuple[dict[object, Pieces], Spelling]] = [({}, each)]
            for field, values in options.items():
                if len(values) * len(ways) > MAX_ALTERNATIVES:
                    values = [Spelling(gap(pattern), (), any(v.is_open for v in values))]
                ways = [
                    (
                        chosen | {field: value.pieces},
                        value._replace(is_open=value.is_open or way.is_open),
                    )
                    for chosen, way in ways
                    for value in under(values, way.conditions)
                ]
            for chosen, way in ways:
                filled = formats.formatted(pieces, style, lambda *field: chosen[field])  # noqa: B023
                found.append(way._replace(pieces=filled))
        return found

    def _field(
        self,
        at: Expr,
        given: Sequence[tuple[str | None, Expr]],
        packed: bool,
        key: str | int,
        own_format: bool,
    ) -> Spellings:
        """`packed`: the one argument is a tuple of the values, unless it is the only value."""
        unnamed = [value for name, value in given if name is None]
        value = next((value for name, value in given if name == key), None)
        path: Path = ()
        if value is None and unnamed:
            last = unnamed[-1]
            if isinstance(key, int) and not packed:
                value = unnamed[key] if key < len(unnamed) else None
            elif isinstance(key, int) and self._ev.known(last, ("size",)).value is None:
                value = None if key else last
            elif isinstance(key, str) and last.text.lstrip("*") in ("locals()", "globals()"):
                value = last.at(ir.Name(last.node.first, last.node.last, key))
            else:
                value, path = last.at(getattr(last.node, "operand", last.node)), (key,)
        return [Spelling(gap(at))] if value is None or own_format else self.as_text(value, path)

    def _call(self, call: Expr, node: ir.Call, language: str) -> Spellings | None:
        name, given, receiver = name_of(call), operands_of(call), receiver_of(call)
        if name in formats.METHODS:
            named = list(zip(node.names or [None] * len(given), given, strict=True))
            if language in ("cpp", "csharp") and given:
                receiver, named = given[0], named[1:]
            is_godot = language == "gdscript"
            style = formats.NAMED_BRACES if is_godot else formats.METHODS[name]
            fill = partial(self._field, call, named, is_godot)
            return self._formatted(receiver, style, fill) if receiver else None
        if name in ("to_string", "to_wstring", "ToString", "toString", "str", "String", "GetName"):
            value = given[-1] if given and (receiver is None or name == "GetName") else receiver
            return self.as_text(value) if value and len(given) <= 1 + (name == "GetName") else None
        if receiver is None:
            return None
        if name in _REPLACERS and len(given) == 2:
            return [self._replaced(each, call, *given) for each in self.of(receiver)]
        if name in ("join", "concat") and len(given) <= 1:
            other = next(iter(given), None)
            items, joint = (other, receiver) if language == "python" else (receiver, other)
            if items and (elements := self._elements(items)):
                between = self.of(joint)[0].plain if joint else "," * (language == "javascript")
                return self._joined(elements, "\n" if between is None else between, call)
        is_library = receiver.text.lower().endswith("path")
        if (
            name in _PATH_JOINERS
            and given
            and (name.lower() != "join" or language == "rust" or is_library)
        ):
            return self._joined([receiver, *given][is_library and len(given) > 1 :], "/", call)
        return None

    def _elements(self, items: Expr) -> list[Expr]:
        """Of a list that is written out."""
        if isinstance(items.node, ir.Call) and items.text.startswith("map(str,"):
            items = items.at(items.node.arguments[-1])
        objects = self._ev.objects
        lists = objects.of(items)
        made = lists[0].made if len(lists) == 1 else None
        node = made.node if made else None
        if made is None or not isinstance(node, ir.Construct) or node.type or any(node.names):
            return []
        # What is appended later is found as a further element.
        return operands_of(made) if objects.is_absent(items, (len(node.arguments),)) else []

    def _replaced(self, within: Spelling, call: Expr, old: Expr, new: Expr) -> Spelling:
        pieces, sought = with_files_read(self._ev.db, within.pieces), self.of(old)
        text = sought[0].plain if len(sought) == 1 else None
        once = name_of(call) == "replace" and call.frame.unit.language == "javascript"
        if pattern := _PLAIN_PATTERN.fullmatch(old.step.code.texts[old.node.first]):
            text, once = re.sub(r"\\(.)", r"\1", pattern[1]), not pattern[2]
        if not text:
            return within._replace(pieces=within.pieces + gap(call))
        if text not in text_of(pieces):
            return within
        value = self._one(new, ()).pieces
        if text_of(pieces).count(text) * len(text_of(value)) > MAX_TEXT_LENGTH:
            value = gap(new)
        return within._replace(pieces=formats.replaced(pieces, text, value, once))


def _spelt(term: Term, language: str) -> str:
    value = term.value
    assert value is not None
    if term.kind == "bool":
        word = "true" if value else "false"
        return word.title() if language in ("python", "csharp") else word
    keeps_point = language == "python" and term.kind in ("float", "double")
    return repr(value) if keeps_point or value % 1 else str(int(value))


def _may_be_number(term: Term) -> bool:
    return all(part.op != "opaque" and part.role != "lost" for part in subterms(term))
