"""What made a string, a handle or any other whole value."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from itertools import starmap
from typing import TYPE_CHECKING, NamedTuple, Protocol, Self, TypeVar

from shaderlint.evaluator import sources as src
from shaderlint.evaluator.aggregates import made_part
from shaderlint.evaluator.frames import OBJECT, Expr, Field, Made, Path, Stored
from shaderlint.evaluator.sources import NOTHING
from shaderlint.flow.modelled import name_of
from shaderlint.flow.state import Setting, Slot
from shaderlint.limits import MAX_OBJECTS
from shaderlint.names.lookup import Found
from shaderlint.symbolic.rewrite import assuming, bare, uncast, unknowns
from shaderlint.symbolic.terms import Term, apply, conjuncts, negate
from shaderlint.syntax import ir

if TYPE_CHECKING:
    from shaderlint.flow.host import HostEvaluator

Held = tuple[Term, ...]
Maker = Made | Setting | src.Passed | src.Altered | src.Carried | src.Initial | Term
"""An `Initial` is a variable that no code in sight sets. A `Term` is a number, or is lost."""
_EXCLUDES: dict[tuple[int, int], bool] = {}
"""By digests, as a term would keep all of its file's syntax in memory."""
_MOST_PAIRS = 1 << 16


class End(NamedTuple):
    """One way that a value may have been made."""

    maker: Maker
    conditions: Held = ()
    holders: tuple[Stored, ...] = ()
    """The fields that held the value itself, or a list of such values; the latest first."""
    key: Expr | None = None
    """What it was looked up by, if it came out of a collection."""
    reader: Found | None = None
    """The class of `this`, where the value was in a field of an object that is not known."""
    is_open: bool = False
    """It is up to the caller."""
    is_any: bool = False
    """It was in a field of an object that is not known, and some object's field held this."""

    @property
    def made(self) -> Expr | None:
        """The expression that made all of it."""
        return self.maker.expr if isinstance(self.maker, Made) and not self.maker.path else None


class _Conditional(Protocol):
    @property
    def conditions(self) -> Held: ...

    def _replace(self, *, conditions: Held) -> Self: ...


Way = TypeVar("Way", bound=_Conditional)


def compatible(one: Sequence[Term], other: Sequence[Term]) -> bool:
    """Whether two sets of conditions may hold together."""
    related = ((a, b) for a in one for b in other if a.symbols & b.symbols or not a.symbols)
    return not any(starmap(_excludes, related))


def _excludes(one: Term, other: Term) -> bool:
    key = one.digest, other.digest
    if key not in _EXCLUDES:
        if len(_EXCLUDES) > _MOST_PAIRS:
            _EXCLUDES.clear()
        _EXCLUDES[key] = assuming([one])(other).value == 0 or assuming([other])(one).value == 0
    return _EXCLUDES[key]


def together(*groups: Held) -> Held | None:
    """None where they contradict each other."""
    held: Held = ()
    for group in groups:
        digests = {term.digest for term in held}
        new = tuple([term for term in group if term.digest not in digests]) if held else group
        if not compatible(held, new):
            return None
        held += new
    return held


def under(ways: Iterable[Way], held: Held) -> list[Way]:
    """Those that can go with some conditions, and with these added."""
    pairs = ((each, together(held, each.conditions)) for each in ways)
    return [each._replace(conditions=both) for each, both in pairs if both is not None]


def _under(ends: Iterable[End], test: Term) -> list[End]:
    tests = tuple(conjuncts(test))
    is_choice = test.op == "!=" and test.args[0].role == "choice"
    found = []
    for end in ends:
        if is_choice and any(c.op == "==" and c.args[0] == test.args[0] for c in end.conditions):
            if negate(test) not in end.conditions:
                found.append(end)
        else:
            found += under([end], tests)
    return found


class Objects:
    def __init__(self, evaluator: HostEvaluator) -> None:
        self._ev = evaluator
        self._known: dict[tuple[Term, bool], list[End]] = {}

    def of(self, expr: Expr, path: Path = (), enters: bool = True) -> list[End]:
        return self.ends(self._ev.value(expr, (*path, OBJECT)), enters)

    def makers(self, expr: Expr, path: Path = (), enters: bool = True) -> list[Expr]:
        return [end.made for end in self.of(expr, path, enters) if end.made]

    def is_absent(self, expr: Expr, path: Path = ()) -> bool:
        """Whether a part is surely not there: its object is written out, and lacks it."""
        if not expr.frame.dialect.script and not path and isinstance(expr.node, ir.Name):
            return False
        ends = self.of(expr, path)
        return bool(ends) and all(map(_lacks_part, ends))

    def ends(self, term: Term | None, enters: bool = True) -> list[End]:
        """Unless it `enters` them, the search stops at every call and at every change."""
        if term is None or term == NOTHING or bare(term).value == 0:
            return []
        key, effort = (term, enters), self._ev.effort
        if key not in self._known:
            self._known[key] = []
            ends = self._ends(term, enters) if effort.descend() else None
            effort.depth -= 1
            if ends is None or len(ends) > MAX_OBJECTS:
                is_open = any(end.is_open for end in ends or ())
                ends = [End(self._ev.too_deep(term), is_open=is_open)]
            self._known[key] = ends
        return self._known[key]

    def _ends(self, term: Term, enters: bool) -> list[End]:
        if term.op == "select":
            return self._branches(term, enters)
        if term.role == "entry":
            return self._of_entry(term, enters)
        if term.role != "object":
            return [End(term)]
        maker = term.data.detail
        further = self.behind(maker) if enters else None
        if further is None:
            return [End(maker)]
        ends = self.ends(further, enters)
        if isinstance(maker, Made) and isinstance(node := maker.expr.node, ir.Index):
            key = next(map(maker.expr.at, node.indices), None)
            return [end._replace(key=end.key or key) for end in ends]
        return ends

    def _branches(self, term: Term, enters: bool) -> list[End]:
        arms: list[tuple[Term, list[End]]] = []
        while term.op == "select":
            test, then, term = term.args
            arms.append((test, self.ends(then, enters)))
        ends = self.ends(term, enters)
        for test, taken in reversed(arms):
            common = [end for end in taken if end in ends]
            ends = [
                *common,
                *_under((end for end in taken if end not in common), test),
                *_under((end for end in ends if end not in common), negate(test)),
            ]
            if len(ends) > MAX_OBJECTS:
                break
        return ends

    def _of_entry(self, entry: Term, enters: bool) -> list[End]:
        ev, source = self._ev, entry.data.detail
        if ev.is_open(entry):
            return [End(source, is_open=True)]
        further = ev.ways_into(entry)
        ends = self.ends(further, enters) if further else [End(entry)]
        if not isinstance(source, src.Initial):
            return [end._replace(is_any=True) for end in ends]
        variable, path = source.variable, source.path[:-1]
        fields = [part.variable for part in path if isinstance(part, Field)]
        names = [part for part in path if isinstance(part, str)]
        holder = (
            fields[-1] if names and isinstance(names[-1], Field) else None if names else variable
        )
        if type(holder) is Stored:
            ends = [
                e if holder in e.holders else e._replace(holders=(holder, *e.holders)) for e in ends
            ]
        if type(variable) is Stored and variable.owner and source.frame.function:
            reader = ev.names.own_class(source.frame)
            ends = [end._replace(reader=end.reader or reader) for end in ends]
        return ends

    def behind(self, maker: Maker) -> Term | None:
        """One step further back; None where the code says no more."""
        ev = self._ev
        match maker:
            case Made():
                return self._inside(maker.expr, maker.path)
            case Setting():
                return ev.value(maker.value, (OBJECT,))
            case src.Passed():
                return ev.variables.value(ev.variables.effect(maker)) or NOTHING
            case src.Altered():
                return ev.variables.value(maker.previous()) or NOTHING
            case src.Carried():
                return self._any_round(maker)
        return None

    def _any_round(self, loop: src.Carried) -> Term:
        sources, entry = [each for _, each in loop.writes], loop.entry()
        if isinstance(loop.variable, Slot):
            # What an earlier round set counts only if nothing was set before the loop.
            before = self._ev.variables.value(entry)
            if not loop.ended and before is not None and before.role != "entry":
                return before
            sources += [] if loop.ended or entry is None else [entry]
        elif entry is not None:
            sources.append(entry)
        several = src.Several(
            ("round", self._ev.key(loop)), loop.variable.name, sources, src.nothing
        )
        return self._ev.variables.value(several) or NOTHING

    def _inside(self, expr: Expr, path: Path) -> Term | None:
        ev, node, asked = self._ev, expr.node, (*path, OBJECT)
        match node:
            case ir.Index():
                keys = [ev.value(expr.at(index)) for index in node.indices]
                if len(keys) == 1 and uncast(keys[0]).op == "select":
                    if chosen := self._chosen(expr.at(node.base), keys[0], asked):
                        return chosen
                return next(filter(ev.is_open, unknowns(*keys)), None) or ev.access(expr, asked)
            case ir.Binary(operator="??" | "||"):
                left, right = expr.at(node.left), expr.at(node.right)
                ends = self.of(left, path)
                if ends and all(end.made and end.made.step is not expr.step for end in ends):
                    return ev.value(left, asked)
                if all(map(_lacks_part, ends)):
                    return ev.value(right, asked)
                test = ev.choice(expr, f"`{left.text}`")
                return apply("select", test, ev.value(left, asked), ev.value(right, asked))
            case ir.Opaque() if getattr(node, "name", "") == "first":
                return ev.builtin_value(expr, asked)
            case ir.Call() | ir.Construct():
                return self._of_call(expr, node, asked) or self._of_any_instance(expr, asked)
        return None

    def _chosen(self, table: Expr, key: Term, path: Path) -> Term | None:
        """An element for each constant that branches may have chosen as the index."""
        key = uncast(key)
        if key.op != "select":
            return None if key.integer is None else self._ev.value(table, (key.integer, *path))
        then, other = (self._chosen(table, each, path) for each in key.args[1:])
        return then and other and apply("select", key.args[0], then, other)

    def _of_call(self, call: Expr, node: ir.Call | ir.Construct, path: Path) -> Term | None:
        ev = self._ev
        made = ev.types.of(call) if isinstance(node, ir.Construct) else ev.types.constructed(call)
        if made is not None:
            return ev.variables.value(made_part(ev, call, made, path)) or ev.library.result(
                call, path
            )
        entered = None if ev.models.of(call) else ev.entered_result(call, path)
        if result := entered or ev.library.result(call, path):
            return result
        if path[0] in node.names:
            return ev.value(call.at(node.arguments[node.names.index(path[0])]), path[1:])
        return None

    def _of_any_instance(self, call: Expr, path: Path) -> Term | None:
        is_written_out = isinstance(call.node, ir.Construct) and (
            call.frame.dialect.script
            or (call.frame.unit.language == "cpp" and any(call.node.names))
        )
        if is_written_out or not any(isinstance(part, Field) for part in path):
            return None
        return self._ev.outside(call, call.text, path, is_free=False)


def _lacks_part(end: End) -> bool:
    if not isinstance(end.maker, Made) or not end.maker.path or end.maker.path[0] == "length":
        return False
    node = end.maker.expr.node
    if isinstance(node, ir.Call):
        return name_of(end.maker.expr) in ("default", "dict")
    if isinstance(node, ir.Number):
        return True
    spreads = any(isinstance(each, ir.Unary) and each.operator == "..." for each in node.children())
    is_literal = isinstance(node, ir.Construct) and (node.type is None or any(node.names))
    return is_literal and not spreads
