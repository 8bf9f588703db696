"""The text of a host's string, through concatenation, formatting and the reading of files."""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence
from functools import partial

from shaderlint.analysis.embedded import formats
from shaderlint.analysis.embedded.files import script_element, set_by_scenes, shader_named
from shaderlint.analysis.embedded.pieces import (
    GAP,
    Piece,
    Pieces,
    Quoted,
    gap,
    text_of,
    whole_file,
    with_files_read,
)
from shaderlint.analysis.embedded.spellings import (
    MAX_LENGTH,
    Part,
    Spelling,
    as_file,
    concatenated,
    fixed,
)
from shaderlint.analysis.evaluator.frames import Expr, Frame, Path, Stored, callee_name
from shaderlint.analysis.host.call_parts import receiver_of
from shaderlint.analysis.host.makers import Held, Made, Makers
from shaderlint.analysis.symbolic.rewrite import assuming, subterms
from shaderlint.analysis.symbolic.terms import Term
from shaderlint.hosts import scripts
from shaderlint.limits import MAX_ALTERNATIVES
from shaderlint.syntax import ir

_MAX_STEPS = 1500
_MAX_DEPTH = 40
_REPLACERS = frozenset({"replace", "replaceAll", "Replace"})
_PATH_JOINERS = frozenset({"join", "path_join", "joinpath", "Combine", "resolve", "with_name"})
_PLAIN_PATTERN = re.compile(r"/((?:\w|\\[^\w\s]|[#@%<>{}])+)/(g?)")


class Strings:
    def __init__(self, makers: Makers) -> None:
        self._makers = makers
        self._ev = makers.ev
        self._open: list[tuple[Expr, Path]] = []
        self._steps = 0

    def of(self, expr: Expr, path: Path = (), held: Held = ()) -> list[Spelling]:
        """Never empty: what is not known is a gap."""
        return self._spellings(self._ends(partial(self._makers.of, expr, path, held)), expr, held)

    def _ends(self, follow: Callable[[], list[Made]]) -> list[Made]:
        self._makers.stops_at_helpers = True
        try:
            return follow()
        finally:
            self._makers.stops_at_helpers = False

    def _spellings(self, ends: list[Made], expr: Expr, held: Held) -> list[Spelling]:
        found: list[Spelling] = []
        for made in ends:
            key = made.expr, made.path
            self._steps += 1
            if key in self._open or len(self._open) > _MAX_DEPTH or self._steps > _MAX_STEPS:
                found.append(Spelling(gap(made.expr.place), made.held))
                continue
            self._open.append(key)
            try:
                found += self._made(made) or [Spelling(gap(made.expr.place), made.held)]
            finally:
                self._open.pop()
        distinct = list({spelling.pieces: spelling for spelling in found}.values())
        if len(distinct) == 1 and len(found) > 1:
            return [Spelling(distinct[0].pieces, held)]
        return (
            found if 0 < len(found) <= 4 * MAX_ALTERNATIVES else [Spelling(gap(expr.place), held)]
        )

    def shaders(self, expr: Expr, path: Path = (), held: Held = ()) -> list[Spelling]:
        """The shaders that an expression holds, names, or was made from."""
        return self._shaders_among(self.of(expr, path, held))

    def _shaders_among(self, spellings: list[Spelling]) -> list[Spelling]:
        found = [as_file(self._ev.db, spelling) for spelling in spellings]
        return [spelling for spelling in found if spelling.is_shader]

    def _of_helper(self, call: Expr, frame: Frame, held: Held) -> list[Spelling]:
        """A project's own loader or preprocessor may be too involved to follow, or keep a cache."""
        assert isinstance(call.node, ir.Call)
        ends = self._ends(partial(self._makers.returned, frame, (), held))
        inner = self._spellings(ends, call, held)
        shaders = self._shaders_among(inner)
        if len(shaders) == 1:
            return inner
        given = self._inside(call, call.node, held, by_receiver=False)
        files = {piece.path for each in given for piece in each.pieces if piece.kind == "file"}
        own = [each for each in shaders if any(piece.path in files for piece in each.pieces)]
        if shaders:
            return own or inner
        # It may have changed the text that it was given.
        changed = () if files else gap(call.place)
        return [each._replace(pieces=each.pieces + changed) for each in given] or inner

    def _made(self, made: Made) -> list[Spelling]:
        expr, path, held, variable = made
        node = expr.node
        if isinstance(variable, Stored):
            return self._from_outside(expr, variable, held)
        if isinstance(node, ir.Call) and len(path) == 1 and path[0] in scripts.ELEMENT_TEXT:
            return self._of_element(expr, node, held)
        if variable or path:
            return []
        if self._is_number(expr):
            return self._value(expr, (), held)
        match node:
            case ir.Text():
                return [Spelling(self._quoted(expr).pieces(node.value), held)]
            case ir.Template():
                return self._template(expr, node, held)
            case ir.Binary(operator="+"):
                return self._joined([expr.at(node.left), expr.at(node.right)], "", expr, held)
            case ir.Binary(operator="/") if expr.frame.unit.language == "python":
                return self._joined([expr.at(node.left), expr.at(node.right)], "/", expr, held)
            case ir.Binary(operator="%"):
                fill = partial(self._field, expr, [(None, expr.at(node.right))], True)
                return self._formatted(expr.at(node.left), formats.PERCENT, fill, held)
            case ir.Call() if not self._ev.types.constructed(expr) and (
                frame := self._ev.calls.enter(expr)
            ):
                return self._of_helper(expr, frame, held)
            case ir.Call():
                return self._call(expr, node, held) or self._inside(expr, node, held)
            case ir.Construct():
                if node.type and node.type.name == "string" and len(node.arguments) == 1:
                    return self.of(expr.at(node.arguments[0]), (), held)
                return self._inside(expr, node, held)
        return []

    def _of_element(self, call: Expr, node: ir.Call, held: Held) -> list[Spelling]:
        """A shader in a `<script>` element of the page."""
        if callee_name(node) not in scripts.FINDS_ELEMENT or len(node.arguments) != 1:
            return []
        names = self.of(call.at(node.arguments[0]), (), held)
        found = ((script_element(self._ev.db, n.plain or "", call.place.path), n) for n in names)
        return [Spelling((piece,), name.held) for piece, name in found if piece]

    def _is_number(self, expr: Expr) -> bool:
        is_arithmetic = isinstance(expr.node, (ir.Number, ir.Binary))
        return is_arithmetic and self._ev.value(expr).value is not None

    def _from_outside(self, expr: Expr, variable: Stored, held: Held) -> list[Spelling]:
        """An imported file, or a property that Godot's editor sets."""
        ev, place = self._ev, expr.place
        if variable.found is None:
            imported = expr.frame.unit.imported(variable.name)
            name = imported.module.rpartition("!")[2] if imported else ""
            path = shader_named(ev.db, name, expr.frame.unit.path)
            return [Spelling(whole_file(path), held)] if path else []
        declaration, script = ev.declaration(variable), variable.found.definition.path
        if declaration is None or variable.found.unit.language not in ("gdscript", "csharp"):
            return []
        names = set_by_scenes(ev.db, script, variable.name)
        found = [Spelling((Piece(name, script, place.start),), held) for name in names]
        # A default is only known to be used where it names a shader and no scene sets another.
        return found or self.shaders(declaration, (), held)

    def _quoted(self, literal: Expr) -> Quoted:
        node, code = literal.node, literal.step.code
        places = [code.place(at, at) for at in range(node.first, node.last + 1)]
        return Quoted(self._ev.db, [place.macro or place for place in places])

    def _template(self, expr: Expr, node: ir.Template, held: Held) -> list[Spelling]:
        # Where one token is the whole template, each stretch is found after the one before.
        tokens: dict[object, Quoted] = {}
        parts: list[Part] = []
        for part in map(expr.at, node.parts):
            if isinstance(part.node, ir.Text):
                if part.place not in tokens:
                    tokens[part.place] = self._quoted(part)
                parts.append(partial(fixed, tokens[part.place].pieces(part.node.value)))
            else:
                parts.append(partial(self._value, part, ()))
        return concatenated(parts, expr, held)

    def _joined(self, given: Sequence[Expr], joint: str, at: Expr, held: Held) -> list[Spelling]:
        between = partial(fixed, (Piece(joint, at.place.path, at.place.start),) if joint else ())
        parts = [part for each in given for part in (between, partial(self._value, each, ()))]
        return concatenated(parts[1:], at, held)

    def _value(self, expr: Expr, path: Path, held: Held) -> list[Spelling]:
        """Any value, as it is written into a string."""
        term = assuming(held)(self._ev.value(expr, path))
        place = expr.place
        if term.value is not None:
            written = _spelt(term, expr.frame.unit.language)
            return [Spelling((Piece(written, place.path, place.start),), held)]
        if expr.frame.unit.language == "javascript" and not path:
            if elements := self._elements(expr, held):
                return self._joined(elements, ",", expr, held)
        found = self.of(expr, path, held)
        is_unknown = all(
            not text_of(each.pieces).strip(GAP) and not each.is_shader for each in found
        )
        if is_unknown:
            return [Spelling(gap(place, term if _may_be_number(term) else None), held)]
        return found

    def _one(self, expr: Expr, path: Path, held: Held) -> Pieces:
        found = self._value(expr, path, held)
        return found[0].pieces if len(found) == 1 else gap(expr.place)

    def _formatted(
        self, pattern: Expr, style: re.Pattern[str], fill: Callable[..., Pieces | None], held: Held
    ) -> list[Spelling]:
        return [
            Spelling(formats.formatted(read, style, partial(fill, each.held)), each.held)
            for each in self.of(pattern, (), held)
            if (read := with_files_read(self._ev.db, each.pieces))
        ]

    def _field(
        self,
        at: Expr,
        given: list[tuple[str | None, Expr]],
        packed: bool,
        held: Held,
        key: str | int,
        own_format: bool,
    ) -> Pieces:
        """`packed`: the one argument is a tuple of the values, unless it is the only value."""
        unnamed = [value for name, value in given if name is None]
        value = next((value for name, value in given if name == key), None)
        path: Path = ()
        if value is None and unnamed:
            last = unnamed[-1]
            if isinstance(key, int) and not packed:
                value = unnamed[key] if key < len(unnamed) else None
            elif isinstance(key, int) and self._ev.value(last, ("size",)).value is None:
                value = None if key else last
            elif isinstance(key, str) and last.text.lstrip("*") in ("locals()", "globals()"):
                value = last.at(ir.Name(last.node.first, last.node.last, key))
            else:
                value, path = last.at(getattr(last.node, "operand", last.node)), (key,)
        return gap(at.place) if value is None or own_format else self._one(value, path, held)

    def _call(self, call: Expr, node: ir.Call, held: Held) -> list[Spelling]:
        name, language = callee_name(node), call.frame.unit.language
        given = [call.at(argument) for argument in node.arguments]
        receiver = receiver_of(call)
        if name in formats.METHODS:
            named = list(zip(node.names or [None] * len(given), given, strict=True))
            if language in ("cpp", "csharp") and given:
                receiver, named = given[0], named[1:]
            is_godot = language == "gdscript"
            style = formats.NAMED_BRACES if is_godot else formats.METHODS[name]
            fill = partial(self._field, call, named, is_godot)
            return self._formatted(receiver, style, fill, held) if receiver else []
        if receiver is None:
            return []
        if name in _REPLACERS and len(given) == 2:
            return [self._replaced(each, call, *given) for each in self.of(receiver, (), held)]
        if name in ("join", "concat") and len(given) <= 1:
            other = next(iter(given), None)
            items, joint = (other, receiver) if language == "python" else (receiver, other)
            if items and (elements := self._elements(items, held)):
                default = "," if language == "javascript" else ""
                between = self.of(joint, (), held)[0].plain if joint else default
                return self._joined(elements, "\n" if between is None else between, call, held)
        is_path = name != "join" or language == "rust" or receiver.text.endswith("path")
        if name in _PATH_JOINERS and given and is_path:
            return self._joined([receiver, *given], "/", call, held)
        return []

    def _elements(self, items: Expr, held: Held) -> list[Expr]:
        """Of a list that is written out."""
        if isinstance(items.node, ir.Call) and items.text.startswith("map(str,"):
            items = items.at(items.node.arguments[-1])
        lists = self._makers.of(items, (), held)
        if len(lists) != 1 or lists[0].path or not isinstance(lists[0].expr.node, ir.Construct):
            return []
        made, node = lists[0].expr, lists[0].expr.node
        # What is appended later is found as a further source of any element.
        is_all = len(self._makers.of(items, (len(node.arguments),), held)) == 1
        is_list = node.type is None and not any(node.names)
        return [made.at(each) for each in node.arguments] if is_list and is_all else []

    def _replaced(self, within: Spelling, call: Expr, old: Expr, new: Expr) -> Spelling:
        assert isinstance(call.node, ir.Call)
        pieces = with_files_read(self._ev.db, within.pieces)
        sought = self.of(old, (), within.held)
        text = sought[0].plain if len(sought) == 1 else None
        once = callee_name(call.node) == "replace" and call.frame.unit.language == "javascript"
        if pattern := _PLAIN_PATTERN.fullmatch(old.step.code.texts[old.node.first]):
            text, once = re.sub(r"\\(.)", r"\1", pattern[1]), not pattern[2]
        if not text:
            return within._replace(pieces=within.pieces + gap(call.place))
        if text not in text_of(pieces):
            return within
        value = self._one(new, (), within.held)
        if text_of(pieces).count(text) * len(text_of(value)) > MAX_LENGTH:
            value = gap(new.place)
        return within._replace(pieces=formats.replaced(pieces, text, value, once))

    def _inside(
        self, call: Expr, node: ir.Call | ir.Construct, held: Held, by_receiver: bool = True
    ) -> list[Spelling]:
        """What a library makes from a shader's text or name is taken for that shader."""
        for field in scripts.SOURCE_FIELDS:
            if field in node.names:
                return self.shaders(call.at(node.arguments[node.names.index(field)]), (), held)
        names = node.names or (None,) * len(node.arguments)
        operands = [a for a, name in zip(node.arguments, names, strict=True) if name != "label"]
        if isinstance(node, ir.Construct) and node.type is None and any(names):
            return []
        found = []
        for operand in map(call.at, operands):
            shaders = self.shaders(operand, (), held) or self._source_field(operand, held)
            found += [shaders] if shaders else []
        if len(found) > 1:
            # Text wins over a name, which is then only for messages.
            texts = [each for each in found if each[0].pieces[0].kind != "file"]
            found = texts or list({each[0].pieces: each for each in found}.values())
        if by_receiver and not found and (receiver := receiver_of(call)):
            return self.shaders(receiver, (), held)
        return found[0] if len(found) == 1 else []

    def _source_field(self, operand: Expr, held: Held) -> list[Spelling]:
        """Godot's `RDShaderSource` is made empty and filled in afterwards."""
        if self._ev.types.of(operand).name != "RDShaderSource":
            return []
        is_script = operand.frame.unit.language == "gdscript"
        return self.shaders(operand, ("source_compute" if is_script else "SourceCompute",), held)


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
