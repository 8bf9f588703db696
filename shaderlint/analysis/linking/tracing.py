"""Follow a handle back to the strings and symbols that it was made from.

The way in which an engine turns a name into a pipeline is rarely worth following: a call that is
handed a shader's name is taken to make that shader. Only where no argument names one is it entered.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence

from shaderlint.analysis.embedded.sources import SIGN
from shaderlint.analysis.evaluator import sources as src
from shaderlint.analysis.evaluator.frames import Expr, Local, Part, Path, Stored, Variable
from shaderlint.analysis.host.evaluator import HostEvaluator
from shaderlint.analysis.host.following import comes_from_caller, is_chosen, variable_at
from shaderlint.analysis.linking.altering import Altering, together
from shaderlint.analysis.linking.clues import (
    MAX_TRAILS,
    Clue,
    Piece,
    Trail,
    Trails,
    guessed,
    spelt,
    under,
    under_branches,
    with_extras,
)
from shaderlint.analysis.linking.making import Making
from shaderlint.analysis.linking.tables import Filling, Tables, plain
from shaderlint.analysis.linking.texts import as_text, joined
from shaderlint.analysis.symbolic.branches import alternatives
from shaderlint.analysis.symbolic.terms import Term, negate
from shaderlint.hosts import loading
from shaderlint.syntax import ir
from shaderlint.syntax.definitions import Function

_MAX_STEPS = 1500
_MAX_DEPTH = 120
_MAX_OVERRUNS = 24
_STEPS_AFTER_OVERRUNS = 150
"""For callers of callers: where that many of a file's searches overran, hundreds more would."""


class Tracer:
    def __init__(self, evaluator: HostEvaluator, names_shader: Callable[[Clue], bool]) -> None:
        self.ev = evaluator
        self.names_shader = names_shader
        self.making = Making(self)
        self._altering = Altering(self)
        self._tables = Tables(evaluator)
        self._known: dict[object, tuple[Trails, bool]] = {}
        self._are_shaders: dict[object, bool] = {}
        self._steps = self._depth = self._overruns = 0
        self.numbers_are_handles = True
        self.needs_caller = False
        """The last trace met a parameter of a probe."""

    def start(self, callers: int) -> None:
        """For a dispatch that has been followed out through so many calls."""
        self._overruns += self._steps > _MAX_STEPS
        is_hopeless = self._overruns >= _MAX_OVERRUNS and callers > 1
        self._steps = _MAX_STEPS - _STEPS_AFTER_OVERRUNS if is_hopeless else 0
        self.needs_caller = False

    def is_shader(self, clue: Clue) -> bool:
        """One that is absent, or of another stage, counts too: it hides those loaded before it."""
        key = clue.pieces, clue.is_symbol, clue.is_entry
        known = self._are_shaders.get(key)
        if known is None:
            text = clue.text
            is_spelt = not clue.is_symbol and (
                loading.SHADER_FILE.fullmatch(text) or SIGN.search(text)
            )
            known = self._are_shaders[key] = bool(is_spelt) or self.names_shader(clue)
        return known

    def decisive(self, trails: Trails) -> Trails:
        """Those that name a shader, which ends the search."""
        return [trail for trail in trails if any(map(self.is_shader, trail.clues))]

    def is_text(self, expr: Expr) -> bool:
        if any(isinstance(node, (ir.Text, ir.Template)) for node in expr.node.walk()):
            return True
        return bool(loading.TEXT_TYPE.search(self.ev.types.of(expr).object.name))

    def once(self, key: object, work: Callable[[], Trails]) -> Trails:
        if key not in self._known:
            self._steps += 1
            if self._steps > _MAX_STEPS or self._depth > _MAX_DEPTH:
                return []
            self._known[key] = [], False
            outer, self.needs_caller = self.needs_caller, False
            self._depth += 1
            try:
                self._known[key] = work()[:MAX_TRAILS], self.needs_caller
            finally:
                self._depth -= 1
                self.needs_caller = outer
        trails, needs_caller = self._known[key]
        self.needs_caller |= needs_caller
        return trails

    def of(self, expr: Expr, path: Path = ()) -> Trails:
        return self.once((expr, path), lambda: self._of(expr, path))

    def of_source(self, source: src.Source | None) -> Trails:
        return [] if source is None else self.once(source, lambda: self._of_source(source))

    def _of(self, expr: Expr, path: Path) -> Trails:
        ev, node = self.ev, expr.node
        match node:
            case ir.Text():
                return spelt(node.value, expr)
            case ir.Template():
                return joined(self, [as_text(self, expr.at(part)) for part in node.parts])
            case ir.Binary(operator="+" | "/" | "<<") if not ev.types.of(expr).width:
                left, right = (as_text(self, expr.at(side)) for side in (node.left, node.right))
                joint = [spelt("/", expr)] if node.operator == "/" else []
                return joined(self, [left, *joint, right])
            case ir.Binary(operator="??" | "||"):
                return self.of(expr.at(node.left), path) or self.of(expr.at(node.right), path)
            case ir.Conditional():
                test = ev.truth(expr.at(node.condition))
                arms = ((node.then, test), (node.otherwise, negate(test)))
                live = [(self.of(expr.at(a), path), holds) for a, holds in arms if holds.value != 0]
                if not any(found for found, _ in live):
                    return []
                return [t for found, holds in live for t in under(found or [Trail(())], [holds])]
            case ir.Unary() | ir.Cast():
                return self.of(expr.at(node.operand), path)
            case ir.Assign() | ir.Declarator() if node.value is not None:
                return self.of(expr.at(node.value), path)
            case ir.Index() if len(node.indices) == 1:
                key = expr.at(node.indices[0])
                found = self.of_element(expr.at(node.base), key, path)
                # A library that was loaded from a folder is asked for a shader by its name.
                is_asked = isinstance(key.node, ir.Text) and not self.decisive(found)
                return (self.decisive(self.of(key)) if is_asked else []) or found
            case ir.Name(name="null"):
                return []
            case ir.Name(name="this") if not path or not isinstance(path[0], str):
                return self._of_own_object(expr)
            case ir.Name() | ir.Member() if read := variable_at(ev, expr, path):
                return self._of_variable(expr, *read)
            case ir.Member():
                return self._of_member(expr, node, path)
            case ir.Call() | ir.Construct():
                return self.making.of_call(expr, path)
        return []

    def of_element(self, table: Expr, index: Expr, path: Path) -> Trails:
        key = plain(self.ev.index(index))
        if not isinstance(key, Term):
            return self.of(table, (key, *path))
        if comes_from_caller(key):
            self.needs_caller = True
            return []
        trails: Trails = []
        for held, (term,) in alternatives([key]) or [((), (key,))]:
            part: Part = plain(term) if term.integer is None else term.integer
            trails += under(self.of(table, (part, *path)), held)
        return trails

    def _of_variable(self, expr: Expr, variable: Variable, path: Path) -> Trails:
        ev = self.ev
        if isinstance(variable, Stored):
            found = variable.found
            if found and isinstance(found.definition, Function):
                frame = ev.calls.enter_as(expr, found) if found.definition.is_property else None
                return self.of_source(ev.returned(frame, path)) if frame else []
            if found is None and (imported := expr.frame.unit.imported(variable.name)):
                return spelt(imported.module, expr)
            symbol = Clue((Piece(variable.name, expr),), is_symbol=True)
            if self._may_be_bytecode(variable) and self.names_shader(symbol):
                return [Trail((symbol,))]
        return self.of_source(ev.source(expr, variable, path))

    def _may_be_bytecode(self, variable: Stored) -> bool:
        """Bytecode is an array that a generated header defines, in the tree or not."""
        ev = self.ev
        if variable.owner is not None or variable.found is None:
            return variable.owner is None
        declared = ev.types.declared(variable)
        is_bytes = declared.element is not None and not declared.element.pointer
        has_value = ev.constant(variable, ()) or ev.initialiser(variable, ())
        is_text = isinstance(has_value, src.Assigned) and self.is_text(has_value.value)
        return declared.is_array and is_bytes and bool(has_value) and not is_text

    def _of_member(self, expr: Expr, node: ir.Member, path: Path) -> Trails:
        ev, base = self.ev, expr.at(node.base)
        record = ev.types.of(base).object.record
        members = ev.lookup.members(record, node.name) if record else []
        if members and isinstance(members[0].definition, Function):
            frame = ev.calls.enter_as(expr, members[0])
            return (self.of_source(ev.returned(frame, path)) if frame else []) or self.of(base)
        if node.name == "second" and not record:
            return self.of(base, path)
        return self.of(base, (node.name, *path))

    def _of_own_object(self, this: Expr) -> Trails:
        frame = this.frame
        while frame.receiver is None and frame.call is not None:
            frame = frame.call.frame
        self.needs_caller |= frame.receiver is None and frame.is_probe
        return self.of(frame.receiver) if frame.receiver else []

    def _of_source(self, source: src.Source) -> Trails:
        match source:
            case src.Assigned():
                return self.of(source.value, source.path)
            case src.Altered():
                return self._altering.of_altered(source)
            case src.Passed():
                return self._altering.of_passed(source)
            case src.Branched():
                return under_branches(source, self.of_source)
            case src.Several():
                return self._of_several(source)
            case src.Carried():
                trails = [trail for _, each in source.writes for trail in self.of_source(each)]
                entry = self.of_source(source.entry())
                return self.decisive(trails + entry) or together(entry, trails)
            case src.Shared():
                trails = self.of_source(source.every)
                return guessed(trails) if len(self.decisive(trails)) > 1 else trails
            case src.Initial():
                return self._of_initial(source)
            case src.Unset():
                return self.of_source(self.ev.unset(source))
        return []

    def _of_several(self, source: src.Several) -> Trails:
        trails = [
            trail
            for position, each in enumerate(source.sources)
            for trail in under(self.of_source(each), [is_chosen(source, position)])
        ]
        return self.decisive(trails) or trails or self.of_source(source.otherwise())

    def _of_initial(self, source: src.Initial) -> Trails:
        ev, variable, frame = self.ev, source.variable, source.frame
        if isinstance(variable, Stored):
            has_object = variable.owner is not None and frame.receiver is not None
            if has_object or (frame.call is not None and not ev.calls.is_constructor(frame)):
                found = self.of_source(ev.initial(source))
                if self.decisive(found) or self.needs_caller or not has_object:
                    return found
                # Whatever object it is, a field may only ever hold one shader.
                every = self.of_stored(variable, source.path, source)
                return every if every and not any(t.from_caller for t in every) else found
            return self.of_stored(variable, source.path, source)
        assert isinstance(variable, Local)
        if variable.frame is not frame or not variable.is_parameter or frame.call is not None:
            return self.of_source(ev.initial(source))
        if frame.is_probe:
            self.needs_caller = True
            return []
        callers = ev.from_callers(variable, source.path)
        trails = self.of_source(callers)
        if isinstance(callers, src.Several) and self.decisive(trails):
            if not all(self.decisive(self.of_source(each)) for each in callers.sources):
                trails = [trail._replace(partial=True) for trail in trails]
        if not self.decisive(trails) and source.path:
            trails = self.of_source(ev.initial(source)) or trails
        return [trail._replace(from_caller=True) for trail in trails]

    def of_stored(self, variable: Stored, path: Path, source: src.Initial) -> Trails:
        """A global, or a field of any instance, by all that writes it."""
        return self.once((variable, path), lambda: self._of_writers(variable, path, source))

    def _of_writers(self, variable: Stored, path: Path, source: src.Initial) -> Trails:
        ev = self.ev
        first = self.of_source(ev.initialiser(variable, path))
        for fillings in self._tables.fillings(variable, path, source.frame.unit):
            traced = [(each, self.of_source(each.source)) for each in fillings]
            ways = [self._with_siblings(each, found, traced) for each, found in traced]
            if ways := [way for way in ways if way]:
                trails = [trail for way in (self.decisive(first), *ways) for trail in way]
                chosen = all(each.conditions for each in fillings)
                many = len(ways) > 1 and not chosen
                shared = variable.owner is not None and any(t.from_caller for t in trails)
                if variable.owner is None:
                    trails = [trail._replace(from_caller=False) for trail in trails]
                elif any(trail.partial for trail in trails):
                    # The object at hand may be one of those whose shader is not known.
                    return []
                return guessed(trails) if many or shared else trails
            first = together(first, [t for _, found in traced for t in found], traced)
        if path and not self.decisive(first):
            inner = self.of_source(ev.of_any_instance(variable, path))
            return self.decisive(inner) or first
        return first

    def _with_siblings(
        self, own: Filling, found: Trails, traced: Sequence[tuple[Filling, Trails]]
    ) -> Trails:
        """A shader that is stored, with what the same function sets on the same object."""
        trails = under(self.decisive(found), own.conditions)
        for other, extras in traced if trails else ():
            same = other.target.frame is own.target.frame and other is not own
            if same and extras and not self.decisive(extras):
                always = other.target.step.parent is own.target.step.parent
                if always or not isinstance(other.source, src.Assigned):
                    trails = with_extras(trails, extras if always else [*extras, Trail(())])
        return trails
