"""What went into a handle. Rows say what the APIs' calls do, and conventions cover the rest.

A call that is handed a shader's name is taken to make that shader; see docs/linking.md.
"""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterator, Sequence
from itertools import pairwise

from shaderlint.evaluator import sources as src
from shaderlint.evaluator.aggregates import LENGTHS
from shaderlint.evaluator.frames import OBJECT, Expr, Field, Frame, Made, Path, Stored
from shaderlint.evaluator.reaching import equals, key_term
from shaderlint.evaluator.types import Type
from shaderlint.findings import Assumption
from shaderlint.flow.engine import Engine
from shaderlint.flow.modelled import Modelled, name_of, operands_of, receiver_of
from shaderlint.flow.objects import End, Maker, under
from shaderlint.flow.pieces import GAP, gap, whole_file
from shaderlint.flow.state import Slot
from shaderlint.flow.texts import Spelling, Spellings, Texts
from shaderlint.limits import MAX_OBJECTS
from shaderlint.link.embedded.sources import SIGN
from shaderlint.link.outside import from_generator, from_initialiser, from_outside, from_page
from shaderlint.link.pointers import pointees
from shaderlint.link.recipes import (
    Ingredient,
    Recipe,
    Recipes,
    as_entry,
    changed,
    merged,
    through,
    with_extras,
    word,
)
from shaderlint.link.resolving import file_named, is_shader
from shaderlint.link.resources.handles import pointee
from shaderlint.link.sites import calls_above
from shaderlint.link.tables import from_registry, from_table, is_enumerator
from shaderlint.models import loading
from shaderlint.names.lookup import Found, parameters_of
from shaderlint.symbolic.rewrite import unknowns
from shaderlint.symbolic.terms import Term
from shaderlint.syntax import ir

_ADDED = "added"
"""The part written by a call that replaces nothing, such as an append."""
_UNPACKING = ("&", ">>", "-")
"""With a constant, these take an index out of a handle."""
_ANY = (
    Assumption("only-declarer", "the object holds a shader that others of its class are given"),
)
Parts = frozenset[Hashable]
"""The parts of an object that later statements replace."""


class ShaderTexts(Texts):
    """A call that loads a shader gives that file's text."""

    def __init__(self, making: Making) -> None:
        super().__init__(making.ev)
        self._making = making

    def is_whole_program(self, spelling: Spelling) -> bool:
        return any(p.kind == "file" for p in spelling.pieces) or bool(SIGN.search(spelling.text))

    def contents(self, end: End, inner: Callable[[], Spellings]) -> Spellings:
        making, maker = self._making, end.maker
        call = maker.expr if isinstance(maker, Made) else None
        call = call if call and isinstance(call.node, (ir.Call, ir.Construct)) else None
        if not (call or isinstance(maker, (src.Initial, src.Passed))):
            return inner()
        found = [] if isinstance(maker, src.Initial) else inner()
        if any(
            self.is_whole_program(each) or making.is_shader(Ingredient(each.pieces))
            for each in found
            if each.pieces
        ):
            return found
        loaded = []
        for recipe in making.decisive(making.of_maker(maker)):
            name = next(filter(making.is_shader, recipe.ingredients))
            path = None if isinstance(maker, src.Initial) else file_named(making.ev.db, name)
            # A project's own function may have changed the text that it was given.
            added = gap(call) if call and making.ev.calls.enter(call) else ()
            pieces = whole_file(path) if path else name.pieces + added
            loaded.append(Spelling(pieces, recipe.conditions))
        return loaded or found or inner()


class Making:
    def __init__(self, evaluator: Engine) -> None:
        self.ev = evaluator
        self.texts = ShaderTexts(self)
        self.numbers_are_handles = True
        self._known: dict[object, Recipes] = {}
        self._data: dict[Found, bool] = {}
        self._are_shaders: dict[Ingredient, bool] = {}

    def is_shader(self, ingredient: Ingredient) -> bool:
        if ingredient not in self._are_shaders:
            self._are_shaders[ingredient] = is_shader(self.ev.db, ingredient)
        return self._are_shaders[ingredient]

    def decisive(self, recipes: Recipes) -> Recipes:
        """Those that name a shader, which ends the search."""
        return [each for each in recipes if any(map(self.is_shader, each.ingredients))]

    def is_text(self, expr: Expr) -> bool:
        if any(isinstance(node, (ir.Text, ir.Template)) for node in expr.node.walk()):
            return True
        return bool(loading.TEXT_TYPE.search(self.ev.types.of(expr).object.name))

    def may_hold_shader(self, expr: Expr) -> bool:
        if isinstance(expr.node, (ir.Number, ir.SizeOf, ir.Lambda)):
            return False
        whole = self.ev.types.of(expr)
        of = whole.object
        if of.width > 1 or of.kind in ("float", "double", "bool"):
            return False
        if self._is_data(self.ev.types.of(pointee(expr)).object):
            return False
        if whole.pointer and of.width and isinstance(expr.node, ir.Name):
            return True  # SPIR-V is passed as its words
        if of.width and not self.numbers_are_handles and not self.is_text(expr):
            is_handle = loading.HANDLE_NAME.search(f"{of.name} {expr.text}")
            return bool(is_handle) or is_enumerator(self.ev, expr)
        if not of.name and loading.CONTEXT_NAME.fullmatch(expr.text):
            return False
        if of.name == "Resource" and expr.frame.unit.language != "cpp":
            return True  # in Godot, whatever `load` gives
        if of.name == "ComputePass" and not of.record:
            return False  # wgpu's, where a project's own class of that name may hold one
        return not (loading.CONTEXT_TYPE.search(of.name) or loading.RESOURCE_TYPE.search(of.name))

    def _is_data(self, of: Type) -> bool:
        """A struct of numbers alone, with a fraction among them, is no handle."""
        record, ev = of.record, self.ev
        if record is None or record.unit.language != "cpp" or ev.lookup.ancestors(record):
            return False
        if record not in self._data:
            parts = [ev.types.of_variable(Stored.of(field)) for field in ev.types.fields(record)]
            parts = [each.element or each if not each.pointer else each for each in parts]
            self._data[record] = False
            kinds = {"float" if self._is_data(each) else each.kind for each in parts}
            self._data[record] = "float" in kinds and "unknown" not in kinds
        return self._data[record]

    def _may_hold_defines(self, expr: Expr) -> bool:
        of = self.ev.types.of(expr)
        names = [of.name]
        while of.element is not None:
            of = of.element
            names.append(of.name)
        is_typed = any(loading.DEFINES_NAME.search(n) or loading.TEXT_TYPE.search(n) for n in names)
        return is_typed or bool(loading.DEFINES_NAME.search(expr.text))

    def of(self, expr: Expr, path: Path = ()) -> Recipes:
        return self.of_term(self.ev.value(expr, (*path, OBJECT)))

    def of_term(self, term: Term | None, replaced: Parts = frozenset()) -> Recipes:
        recipes: Recipes = []
        for end in self.ev.objects.ends(term, enters=False):
            if end.is_any and _is_among_writers(end) and self.decisive(recipes):
                continue  # The object's own writers have told, so others of its class need not.
            found = [Recipe(is_open=True)] if end.is_open else self.of_maker(end.maker, replaced)
            if end.is_any:
                found = [each._replace(assumptions=each.assumptions or _ANY) for each in found]
            recipes += under(found or [Recipe()], end.conditions)
        recipes = merged(recipes)
        return recipes[:MAX_OBJECTS] if any(r.ingredients or r.is_open for r in recipes) else []

    def of_maker(self, maker: Maker, replaced: Parts = frozenset()) -> Recipes:
        key, effort = (maker, replaced), self.ev.effort
        if key not in self._known:
            self._known[key] = []
            if effort.descend():
                self._known[key] = self._of_maker(maker, replaced)
            effort.depth -= 1
        return self._known[key]

    def _behind(self, maker: Maker, replaced: Parts = frozenset()) -> Recipes:
        return self.of_term(self.ev.objects.behind(maker), replaced)

    def _of_maker(self, maker: Maker, replaced: Parts) -> Recipes:
        match maker:
            case src.Passed() | src.Altered() if maker.path[1:] and maker.path[-2] in LENGTHS:
                return []
            case Made():
                return self._of_made(maker, replaced)
            case src.Altered():
                return self._of_altered(maker, replaced)
            case src.Passed(variable=Slot()):
                return self._of_binder(maker)
            case src.Passed(position=src.RECEIVER):
                return self._of_receiver(maker, replaced)
            case src.Passed() if maker.position >= 0:
                return self._of_argument(maker, replaced)
            case src.Initial():
                return from_outside(self, maker)
        return self._behind(maker, replaced)

    def _of_made(self, made: Made, replaced: Parts) -> Recipes:
        expr, path = made
        node = expr.node
        if (path[-1] if path else name_of(expr)) in LENGTHS:
            return []
        if expr.frame.function is None and not path and (listed := from_table(self, expr)):
            return listed
        if not path and (spellings := self.texts.spelt(expr)) is not None:
            return [recipe for each in spellings for recipe in self._of_spelling(each, expr)]
        if isinstance(node, ir.Index) and len(node.indices) == 1:
            # A manager is asked for a pipeline by the handle that it gave out, or by its name.
            key = expr.at(node.indices[0])
            is_fixed = self.ev.value(key).value is not None or isinstance(
                node.indices[0], ir.Opaque
            )
            by_key = [] if is_fixed else self.decisive(self.of(key))
            found = [] if by_key and not self.is_text(key) else self._behind(made)
            return found if self.decisive(found) or not by_key else by_key
        if isinstance(node, ir.Binary) and node.operator in _UNPACKING and not path:
            if self.ev.value(expr.at(node.right)).value is not None:
                return self.of(expr.at(node.left))
        if isinstance(node, (ir.Call, ir.Construct)):
            outside = from_initialiser(self, expr) or from_generator(self, expr)
            return outside or self._of_call(made, replaced)
        if isinstance(node, ir.Opaque) and (bytecode := from_initialiser(self, expr)):
            return bytecode  # a list too long to parse
        return self._behind(made)

    def _of_spelling(self, spelling: Spelling, expr: Expr) -> Recipes:
        pieces, held, is_open = spelling
        files = [piece for piece in pieces if piece.kind == "file"]
        whole = [pieces]
        if len(files) == 1 and expr.frame.unit.language in ("cpp", "csharp"):
            # What goes before or after a file's contents is no part of that shader.
            whole = [tuple(files), tuple(piece for piece in pieces if piece.kind != "file")]
        known = [each for each in whole if any(p.text.strip(GAP) or p.kind == "file" for p in each)]
        return [Recipe(tuple(map(Ingredient, known)), held, is_open=is_open)]

    def _of_row(self, modelled: Modelled | None) -> Recipes | None:
        shader = modelled.expr(modelled.row.make.get("shader", "")) if modelled else None
        if modelled is None or shader is None:
            return None
        found = self.of(shader)
        if entry := modelled.expr(modelled.row.make.get("entry", "")):
            found = with_extras(found, as_entry(self.of(entry)))
        if defines := modelled.expr(modelled.row.make.get("defines", "")):
            found = with_extras(found, self.of(defines))
        return through(found, modelled.call)

    def _of_call(self, made: Made, replaced: Parts) -> Recipes:
        ev, (call, path) = self.ev, made
        modelled = ev.models.of(call)
        if (known := self._of_row(modelled)) is not None:
            return known
        if modelled and (
            modelled.row.returns or modelled.row.calls or (modelled.row.is_type and path)
        ):
            return self._behind(made)
        if path and path[0] in loading.ELEMENT_TEXT and name_of(call) in loading.FINDS_ELEMENT:
            return from_page(self, call)
        if path and name_of(call) == "default" and not ev.calls.enter(call):
            return []  # what Rust derives names no shader
        is_list = isinstance(call.node, ir.Construct) and not ev.calls.candidates(call)
        if is_list and path and (call.frame.dialect.script or ev.types.of(call).record):
            return self._behind(made)
        if isinstance(call.node, ir.Call) and path and path[0] in call.node.names:
            return self._behind(made)
        given, receiver = self.of_operands(call, replaced), receiver_of(call)
        if (
            self.decisive(given)
            and _renames(ev, call)
            and (inner := self.decisive(self._behind(made)))
        ):
            return inner
        if self.decisive(given) and (given := self._for_field(given, made)):
            # In a chain of setters, what the earlier ones were given counts too.
            held = self.of(receiver) if receiver and isinstance(receiver.node, ir.Call) else []
            named = self.decisive(held)
            if named and not is_sure(named):
                return given  # what other builders of its class were given
            return [*named, *given] if named else with_extras(given, held)
        inner = self._behind(made) or self._of_base(call)
        if not is_sure(self.decisive(inner)) and (registered := from_registry(self, call)):
            return registered
        if self.decisive(inner) or (inner and not any(each.ingredients for each in given)):
            return inner
        if receiver and self.may_hold_shader(receiver) and (held := self.of(receiver)):
            if self.decisive(held) or not given:
                return with_extras(through(held, call), given)
            return with_extras(given, held)
        return with_extras(given, [Recipe(is_open=any(r.is_open for r in inner))])

    def _of_base(self, call: Expr) -> Recipes:
        """A class for one kernel hands its shader's name to its base."""
        frame = self.ev.calls.enter(call)
        base = self.ev.calls.base_call(frame) if frame else None
        return self.decisive(self.of_operands(base)) if base else []

    def _for_field(self, given: Recipes, made: Made | src.Passed) -> Recipes:
        """Of the shaders that an object was handed, those that end up in one of its fields."""
        path = made.path if isinstance(made, Made) else made.path[:-1]
        if not path or not isinstance(path[0], Field):
            return given
        inner = self.decisive(self._behind(made))
        pieces = {p.source for each in inner for i in each.ingredients for p in i.pieces}
        kept = [
            r
            for r in given
            if any(p.source in pieces for i in r.ingredients if self.is_shader(i) for p in i.pieces)
        ]
        if inner and not kept:
            return []
        # Where the object was lost on the way, the field holds what any object's does.
        return inner if is_sure(inner) else kept or given

    def of_operands(
        self, call: Expr, replaced: Parts = frozenset(), operands: Sequence[Expr] | None = None
    ) -> Recipes:
        """Strings first, as they cost least."""
        node = call.node
        assert isinstance(node, (ir.Call, ir.Construct))
        pairs = zip(node.names or (None,) * len(node.arguments), operands_of(call), strict=True)
        kept = [each for name, each in pairs if (name,) not in replaced and name != "label"]
        operands = [each for each in kept[:MAX_OBJECTS] if operands is None or each in operands]
        found = {each: self._of_operand(each, call) for each in operands if self.is_text(each)}
        for operand in operands:
            is_settled = any(map(self.decisive, found.values())) and isinstance(node, ir.Call)
            if operand not in found and (
                self._may_hold_defines if is_settled else self.may_hold_shader
            )(operand):
                found[operand] = self._of_operand(operand, call)
        every = [found[each] for each in operands if found.get(each)]
        named = [recipes for recipes in every if self.decisive(recipes)]
        if len(named) > 1:
            # Text wins over a name, which is then only for messages.
            named = [
                n for n in named if any(SIGN.search(i.text) for i in n[0].ingredients)
            ] or named
        result = [recipe for recipes in named for recipe in recipes] or next(iter(every), [])
        for others in every if named else every[1:]:
            if not self.decisive(others):
                result = with_extras(result, others)
        return through(result, call)

    def _of_operand(self, operand: Expr, call: Expr) -> Recipes:
        """With what its place among the arguments says of it."""
        ev, recipes, node = self.ev, self.of(operand), call.node
        assert isinstance(node, (ir.Call, ir.Construct))
        for local in pointees(ev, operand):
            now = ev.variables.value(ev.reaching.at(operand, local, (OBJECT,)))
            if named := self.decisive(self.of_term(now)):
                return named
        if any(len(each.ingredients) > 1 or each.calls for each in recipes):
            return recipes
        position = node.arguments.index(operand.node)
        if recipes and self._names_entry(call, position):
            return as_entry(recipes)
        if position == 0 and len(node.arguments) == 2:
            value = call.at(node.arguments[1])
            return changed(recipes, lambda each: each._replace(beside=each.beside or value))
        return recipes

    def _names_entry(self, call: Expr, position: int) -> bool:
        node = call.node
        assert isinstance(node, (ir.Call, ir.Construct))
        if node.names and (name := node.names[position]):
            return bool(loading.ENTRY_NAME.fullmatch(name))
        if modelled := self.ev.models.of(call):
            return (
                modelled.given.get(modelled.row.make.get("entry", "")) is node.arguments[position]
            )
        for found in self.ev.calls.candidates(call)[: len(node.arguments) > 1]:
            given = (parameters_of(found) or ())[position:]
            # A parameter called `pName` is as likely a label.
            return bool(given) and "entry" in given[0].name.lower()
        return False

    def _of_altered(self, write: src.Altered, replaced: Parts) -> Recipes:
        key = write.inside[-1]
        part = _ADDED if any(isinstance(each, Term) for each in write.inside) else write.inside
        if (
            self._is_replaced(part, replaced)
            or key == "size"
            or not self.may_hold_shader(write.value)
        ):
            written = []
        else:
            written = self.of(write.value)
        if isinstance(key, str) and loading.ENTRY_NAME.fullmatch(key):
            written = as_entry(written)
        elif isinstance(key, str) and key.isupper() and not self.decisive(written):
            written = [Recipe((word(key, write.value, beside=write.value),))]
        return self._after(written, write.previous, part, replaced)

    def _is_replaced(self, part: Hashable, replaced: Parts) -> bool:
        return isinstance(part, tuple) and any(
            part[:n] in replaced for n in range(1, len(part) + 1)
        )

    def _after(
        self, written: Recipes, previous: src.Later, part: Hashable, replaced: Parts
    ) -> Recipes:
        """A write to one part of something replaces what that part held, and leaves the others."""
        if self._is_replaced(part, replaced):
            written = []
        later = replaced if part == _ADDED else replaced | {part}
        earlier = self.of_term(self.ev.variables.value(previous()), later)
        named = self.decisive(written)
        if named and part != _ADDED:
            # The shader that the whole was made from gives way too; one in another part does not.
            earlier = [r if r.is_part else self._without_shader(r) for r in earlier]
        earlier = [each._replace(is_open=False) for each in earlier] if named else earlier
        if not named:
            return with_extras(earlier, written) if earlier else written
        named = [each._replace(is_part=each.is_part or part != _ADDED) for each in named]
        kept = self.decisive(earlier)
        return [*kept, *named] if kept else with_extras(named, earlier)

    def _without_shader(self, recipe: Recipe) -> Recipe:
        kept = tuple(each for each in recipe.ingredients if not self.is_shader(each))
        return recipe._replace(ingredients=kept)

    def _of_receiver(self, passed: src.Passed, replaced: Parts) -> Recipes:
        ev, call = self.ev, passed.call
        name, operands, receiver = name_of(call), operands_of(call), receiver_of(call)
        has_text = any(map(self.is_text, operands))
        if name == "emplace_back" and any(isinstance(part, Field) for part in passed.path):
            # It gives a reference, through which the new element may be filled.
            later = ev.outside(call, call.text, passed.path, is_free=False)
            return self._behind(passed, replaced) or self.of_term(later)
        if ev.models.of(call) or not (passed.explicit or has_text):
            return self._behind(passed, replaced)
        # An object that is only asked to use a pipeline does not keep it in its fields.
        keeps = has_text or (
            loading.STORING_CALL.search(name) and receiver and self.may_hold_shader(receiver)
        )
        given = self.of_operands(call) if keeps else []
        if not passed.inside and self.decisive(given):
            if is_it := self._is_that_element(passed):
                before = None if is_it.value else ev.variables.value(passed.previous())
                written = under(given, (is_it,)) if is_it.value != 0 else []
                return [*written, *self.of_term(before, replaced)]
            given = self._for_field(given, passed)
        frame = ev.calls.enter(call) if not self.decisive(given) and passed.path[1:] else None
        inner = ev.variables.seen_inside(passed, frame) if frame else None
        if frame and inner and ev.reaching.writes_in(frame, *inner):
            if self.decisive(found := self._behind(passed, replaced)):
                return found
        if loading.ENTRY_NAME.fullmatch(name.removeprefix("set").removeprefix("Set")):
            given = as_entry(given)
        # A setter that is told which stage, or which name, has a part for each.
        told = [each.text for each in operands[:-1][:1] if isinstance(each.node, ir.Name)]
        stage = [text for text in told if "::" in text or text.isupper()]
        is_pair = len(operands) == 2 and not self.decisive(given) and self.is_text(operands[0])
        is_added = is_pair or loading.ADDING_CALL.match(name)
        part = _ADDED if is_added else (*passed.inside, name, *stage)
        return self._after(given, passed.previous, part, replaced)

    def _is_that_element(self, passed: src.Passed) -> Term | None:
        """For a method that is told where in a table to put its shader."""
        key = next((part for part in passed.path if isinstance(part, (int, Term))), None)
        frame = None if key is None else self.ev.calls.enter(passed.call)
        for name, given in frame.arguments.items() if frame else ():
            assert frame is not None and key is not None
            if any((name, "]") in pairwise(step.code.texts) for step in frame.flow.holding(name)):
                return equals(self.ev.value(given), key_term(key))
        return None

    def _of_argument(self, passed: src.Passed, replaced: Parts) -> Recipes:
        ev, call, position = self.ev, passed.call, passed.position
        modelled, operands = ev.models.of(call), operands_of(call)
        if (known := self._of_row(modelled)) is not None:
            return known
        if modelled:
            return through(self._behind(passed, replaced), call)
        if not self.may_hold_shader(operands[position]):
            return self.of_term(ev.variables.value(passed.previous()), replaced)
        # Addresses after this one are the call's other results.
        others = [
            *operands[:position],
            *(o for o in operands[position + 1 :] if not _is_address(o)),
        ]
        given = self.of_operands(
            call, operands=others if passed.explicit else list(filter(self.is_text, others))
        )
        frame = None if self.decisive(given) else ev.calls.enter(call)
        inner = ev.variables.seen_inside(passed, frame) if frame else None
        if frame and inner and ev.reaching.writes_in(frame, *inner):
            if (found := self._behind(passed, replaced)) and (
                self.decisive(found) or not passed.explicit
            ):
                return found
        receiver = receiver_of(call)
        if (
            passed.explicit
            and not self.decisive(given)
            and receiver
            and self.may_hold_shader(receiver)
        ):
            given = with_extras(self.decisive(self.of(receiver)), given) or given
        if passed.inside:
            varies = any(isinstance(part, Term) for part in passed.inside)
            return self._after(
                given, passed.previous, _ADDED if varies else passed.inside, replaced
            )
        if self.decisive(given):
            return given
        return self._after(
            given if passed.explicit else [], passed.previous, (name_of(call),), replaced
        )

    def handed_to(self, call: Expr) -> Recipes:
        """The shaders, or the caller's say, among a call's arguments."""
        operands = [
            each
            for each in operands_of(call)
            if self.may_hold_shader(each)
            # Most of what a pass is handed is computed data, which leads anywhere.
            if not isinstance(each.node, ir.Call)
            or self.is_text(each)
            or loading.HANDLE_NAME.search(f"{self.ev.types.of(each).object.name} {each.text}")
            or not self.ev.types.of(each).pointer
        ]
        found = self.of_operands(call, operands=operands) if isinstance(call.node, ir.Call) else []
        return found if self.decisive(found) else [each for each in found if each.is_open]

    def _of_binder(self, passed: src.Passed) -> Recipes:
        """A call of one of the project's functions that bind."""
        ev, call, slot = self.ev, passed.call, passed.variable
        given = self.handed_to(call)
        # A helper that is handed the list may choose another shader than that list was told of.
        is_told = self.decisive(given) and not any(_is_noted(each, call) for each in given)
        frame = None if is_told else ev.calls.enter(call)
        if frame is None or slot is None or not ev.reaching.writes_in(frame, slot, passed.path):
            inner = []
        else:
            # An early return for "already bound" does not mean that the one before stays.
            inner = self._flushed(passed, frame) or self.of_term(
                ev.variables.value(ev.reaching.at_exit(frame, slot, passed.path))
            )
        if is_sure(self.decisive(inner)):
            return inner
        if self.decisive(given):
            return given
        receiver = receiver_of(call)
        own = self.of(receiver) if receiver and self.may_hold_shader(receiver) else []
        if self.decisive(own):
            return own
        return [*inner, *given, *(each for each in own if each.is_open)]

    def _flushed(self, passed: src.Passed, frame: Frame) -> Recipes:
        """A flush binds the shader that was noted before, by way of hashes and caches."""
        if not loading.FLUSH_NAME.match(frame.name):
            return []
        before = self.ev.variables.value(passed.previous())
        users = calls_above(frame)
        is_told = any(
            is_same_object(call, user) for call in self._setters(before) for user in users
        )
        return self.decisive(self.of_term(before)) if is_told else []

    def _setters(self, state: Term | None) -> Iterator[Expr]:
        """The project's calls that may have set a slot last, in a loop or before it too."""
        for end in self.ev.objects.ends(state, enters=False):
            if isinstance(end.maker, src.Passed):
                yield end.maker.call
            elif isinstance(end.maker, src.Carried):
                yield from self._setters(self.ev.objects.behind(end.maker))


def _is_noted(recipe: Recipe, call: Expr) -> bool:
    """Whether it comes from an earlier `list.set_program(…)` on one of a call's arguments."""
    binds = (each for each in recipe.calls if loading.BINDER_NAME.fullmatch(name_of(each)))
    handed = {each.text for each in operands_of(call)}
    is_helper = not loading.BINDER_NAME.fullmatch(name_of(call))
    return is_helper and any(each.text in handed for each in map(receiver_of, binds) if each)


def is_same_object(one: Expr, other: Expr) -> bool:
    """Whether two calls in a function are made on one object or class, or are handed it first."""
    return one.frame is other.frame and not _holders(one).isdisjoint(_holders(other))


def _holders(call: Expr) -> set[object]:
    first = next((each.text for each in (receiver_of(call), *operands_of(call)) if each), "")
    return {first, getattr(getattr(call.node, "callee", None), "scope", None) or first}


def is_sure(recipes: Recipes) -> bool:
    """Found by following one object, and not by taking every one of its class."""
    roles = {leaf.role for each in recipes for leaf in unknowns(*each.conditions)}
    return bool(recipes) and "choice" not in roles


def _is_among_writers(end: End) -> bool:
    return any(leaf.data.detail == "writer" for leaf in unknowns(*end.conditions))


def _is_address(argument: Expr) -> bool:
    return any(isinstance(node, ir.Unary) and node.operator == "&" for node in argument.node.walk())


def _renames(ev: Engine, call: Expr) -> bool:
    """Whether a loader names a shader of its own, which may replace the one that it is handed."""
    frame = ev.calls.enter(call)
    texts = (word[1:-1] for word in (frame.flow.words if frame else ()) if word[0] in "\"'")
    return any(loading.SHADER_FILE.fullmatch(text) and text[0].isalnum() for text in texts)
