"""The objects that a handle may be, through any views, and whether two handles are one object."""

from __future__ import annotations

from collections.abc import Hashable, Iterator, Sequence
from typing import NamedTuple

from shaderlint.evaluator import sources as src
from shaderlint.evaluator.frames import AS_WRITTEN, OBJECT, Expr, Frame, Local, Made, Part, Path
from shaderlint.flow.engine import Engine
from shaderlint.flow.modelled import BuiltIn, Modelled, name_of, operands_of, receiver_of
from shaderlint.flow.modelled import Part as RowPart
from shaderlint.flow.objects import End
from shaderlint.limits import MAX_OBJECTS, MAX_VIEWS
from shaderlint.link.sites import calls_above
from shaderlint.symbolic.rewrite import bare
from shaderlint.symbolic.terms import ZERO, Term
from shaderlint.syntax import ir

_TAKE_ADDRESS = ("data", "GetAddressOf", "as_ptr")


class Ref(NamedTuple):
    """An expression, or a part of its value."""

    expr: Expr
    path: Path = ()

    def part(self, *parts: Part) -> Ref:
        return Ref(self.expr, (*self.path, *parts))


class View(NamedTuple):
    """A handle, and how much of its object is meant. What is left out is all of it."""

    handle: Ref
    offsets: tuple[Ref, ...] = ()
    """In bytes; they add up."""
    bytes: Ref | None = None
    elements: Ref | None = None
    levels: tuple[Ref, ...] = ()


class Target(NamedTuple):
    """One object that a handle may lead to."""

    view: View
    """Its handle is the object's own."""
    end: End
    made: Modelled | None
    """The API's call that made it."""


def given(call: Modelled, key: str) -> Ref | None:
    """One of the things that a row's `make` says."""
    expr = call.expr(call.row.make.get(key, ""))
    return Ref(expr) if expr else None


def view_by(call: Modelled, handle: Ref, outer: View | None = None) -> View:
    """The part of an object that a call binds, or makes a view of."""
    outer = outer or View(handle)
    offset, level = given(call, "offset"), given(call, "level")
    return View(
        handle,
        (*outer.offsets, *filter(None, [offset])),
        outer.bytes or given(call, "range"),
        outer.elements or given(call, "elements"),
        (*outer.levels, *filter(None, [level])),
    )


def pointee(data: Expr) -> Expr:
    """What a pointer argument points at."""
    node = data.node
    if isinstance(node, ir.Cast) or (isinstance(node, ir.Unary) and node.operator in "&*"):
        return pointee(data.at(node.operand))
    if name_of(data) in _TAKE_ADDRESS and not operands_of(data) and (held := receiver_of(data)):
        return held
    passed = data.frame.arguments.get(node.name) if isinstance(node, ir.Name) else None
    return pointee(passed) if passed and _is_only_handed_on(data) else data


def _is_only_handed_on(parameter: Expr) -> bool:
    """A wrapper may fill in a struct that it was given, before it uploads it."""
    name, steps = parameter.text, parameter.frame.flow.holding(parameter.text)
    return not any(s.code.texts[0] == name and "=" in s.code.texts for s in steps)


def element(ev: Engine, several: Expr, position: int) -> Ref | None:
    """Of an array, or of a pointer that may be to a single thing."""
    whole = pointee(several)
    if ev.types.of(whole).is_array or _is_list(ev, whole):
        return Ref(whole, (position,))
    if position and isinstance(node := whole.node, ir.Index) and len(node.indices) == 1:
        first = ev.known(whole.at(node.indices[0])).integer
        return None if first is None else Ref(whole.at(node.base), (first + position,))
    return None if position else Ref(whole)


def _is_list(ev: Engine, whole: Expr) -> bool:
    if whole.frame.unit.language == "cpp" and not isinstance(whole.node, ir.Construct):
        return False
    nodes = [made.node for made in ev.objects.makers(whole)]
    return any(isinstance(n, ir.Construct) and n.type is None and not any(n.names) for n in nodes)


def as_written(ev: Engine, ref: Ref) -> Expr | None:
    """The one expression that was stored in a part, which tells what a pointer points at."""
    if not ref.path:
        return ref.expr
    makers = [end.maker for end in ev.objects.of(ref.expr, (*ref.path, AS_WRITTEN))]
    is_one = len(makers) == 1 and getattr(makers[0], "path", ()) == (AS_WRITTEN,)
    return makers[0].expr if is_one and isinstance(makers[0], Made) else None


def initial_data(ev: Engine, made: Modelled) -> Expr | None:
    """What a buffer is made from, as it is written."""
    data = given(made, "data")
    if data is None or is_unset(ev, data):
        return None
    node = data.expr.node
    field = Ref(data.expr.at(node.base), (node.name,)) if isinstance(node, ir.Member) else data
    return (as_written(ev, field) if isinstance(node, RowPart) else None) or data.expr


def is_unset(ev: Engine, ref: Ref) -> bool:
    """Whether a part is null, zero, or left out of its initialiser."""
    return all(map(_is_blank, ev.objects.of(*ref)))


def _is_blank(end: End) -> bool:
    maker = end.maker
    if isinstance(maker, src.Initial):
        return maker.variable.name in ("NULL", "VK_NULL_HANDLE", "None")
    if not isinstance(maker, Made):
        return False
    made, operands = maker.expr, operands_of(maker.expr)
    if made.text in ("0", "NULL", "VK_NULL_HANDLE"):
        return True
    node = made.node
    is_empty = not operands or (len(operands) == 1 and "TYPE" in operands[0].text)
    is_struct = isinstance(node, ir.Construct) or name_of(made).endswith(("Info", "default"))
    is_list = isinstance(node, ir.Construct) and node.type is None
    is_spelt = is_empty or is_list or any(getattr(node, "names", ()))
    return bool(maker.path) and is_struct and is_spelt


def number(ev: Engine, ref: Ref) -> Term:
    """A number that is zero where it is left out."""
    term = ev.value(*ref)
    return ZERO if bare(term).role in ("lost", "length") and is_unset(ev, ref) else term


def integer(ev: Engine, ref: Ref | None) -> int | None:
    return ev.closed(number(ev, ref)).integer if ref else None


def ends_of(ev: Engine, ref: Ref) -> list[End]:
    """With the callers that a route has left open."""
    if replaced := _replaced_unseen(ev, ref):
        return replaced
    pending, found = ev.objects.of(*ref)[:], []
    for end in pending:
        if end.is_open and isinstance(end.maker, src.Initial) and len(pending) < MAX_OBJECTS:
            entry = ev.variables.value(ev.from_outside(end.maker))
            inner = ev.objects.ends(entry and ev.ways_into(entry))
            pending += [e._replace(conditions=end.conditions + e.conditions) for e in inner]
        else:
            found.append(end)
    # A field that some code surely fills is neither still unset, nor just any object's.
    sure = [end for end in found if not end.is_any and not _is_field_unset(end)]
    filled = sure or [end for end in found if not _is_field_unset(end)]
    return filled or found or _filled_unseen(ev, ref)


def _filled_unseen(ev: Engine, ref: Ref) -> list[End]:
    """A field that is only ever null in sight holds one object, which is known by that field."""
    term = ev.value(ref.expr, (*ref.path, OBJECT))
    is_field = term.role == "entry" and isinstance(term.data.detail, src.Initial)
    return [End(term.data.detail)] if is_field and not ev.parameter_of(term) else []


def _replaced_unseen(ev: Engine, ref: Ref) -> list[End]:
    """Code that is not in sight, and was last given a handle's address, may have made it anew."""
    for end in ev.objects.of(*ref, enters=False):
        last = end.maker
        if (
            isinstance(last, src.Passed)
            and last.explicit
            and last.position >= 0
            and not last.inside
        ):
            call = last.call
            is_seen = ev.models.of(call) or ev.calls.enter(call) or ev.variables.is_copied(last)
            if not is_seen and not last.path[1:]:
                return [end]
    return []


def _is_field_unset(end: End) -> bool:
    if end.made and end.made.text in ("RID()", "{}", "null", "default"):
        return True
    if end.made and isinstance(end.made.node, ir.Number):
        return True  # a null handle, or the length that a list of them was given
    if isinstance(end.maker, Made) and end.maker.path and name_of(end.maker.expr) == "Array":
        return True  # an element of `new Array(2)`, before a loop fills it
    return isinstance(end.maker, src.Initial) and not isinstance(end.maker.variable, Local)


def maker_of(ev: Engine, end: End) -> Modelled | None:
    """The API's call that gave a value, as its result or through a pointer."""
    if not isinstance(end.maker, Made):
        return None
    made, path = end.maker
    if isinstance(made.node, BuiltIn) and made.node.call is not None:
        modelled = ev.models.of(made.at(made.node.call))
        is_whole = all(isinstance(part, str) for part in path)
        return modelled if is_whole else None
    is_call = isinstance(made.node, (ir.Call, ir.Construct))
    return ev.models.of(made) if is_call and not path else None


def targets(ev: Engine, view: View, through: tuple[End, ...] = ()) -> list[Target]:
    """Each object that a view may be of."""
    found = []
    for end in ends_of(ev, view.handle):
        if any(end.maker == each.maker for each in through):
            continue
        made = maker_of(ev, end)
        inner = _inner_view(view, end, made) if len(through) < MAX_VIEWS else None
        for each in targets(ev, inner, (*through, end)) if inner else [Target(view, end, made)]:
            inside = each.end._replace(
                conditions=tuple(dict.fromkeys((*end.conditions, *each.end.conditions))),
                key=each.end.key or end.key,
                is_any=each.end.is_any or end.is_any,
            )
            found.append(each._replace(end=inside))
        if len(found) > MAX_OBJECTS:
            return []
    return found


def _inner_view(outer: View, end: End, made: Modelled | None) -> View | None:
    if made and (handle := given(made, "of")):
        return view_by(made, handle, outer)
    literal = end.made
    if literal and isinstance(literal.node, ir.Construct) and "buffer" in literal.node.names:
        whole, names = Ref(literal), literal.node.names  # WebGPU's `{buffer, offset, size}`
        offsets = outer.offsets + (whole.part("offset"),) * ("offset" in names)
        return View(whole.part("buffer"), offsets, whole.part("size") if "size" in names else None)
    return None


def frames_of(end: End) -> list[Frame]:
    """The function that made an object, and those above it."""
    if not isinstance(end.maker, Made):
        return []
    frame = end.maker.expr.frame
    return [frame, *(call.frame for call in calls_above(frame))]


def _mark(end: End) -> tuple[Hashable, ...]:
    """What made an object, then each call above that, as far as they are known."""
    maker = end.maker
    if isinstance(maker, Made):
        made, calls = maker.expr, calls_above(maker.expr.frame)
        path = () if isinstance(made.node, BuiltIn) else _fixed(maker.path)
        return (made.place, path), *(call.place for call in calls)
    if isinstance(maker, src.Initial):
        variable = maker.variable
        name = (variable.frame.function, variable.name) if isinstance(variable, Local) else variable
        return ((name, _fixed(maker.path)),)
    return (maker,)


def _fixed(path: Path) -> Path:
    return tuple(part for part in path if isinstance(part, str))


def _may_be_one(ev: Engine, one: End, other: End) -> bool:
    if any(a != b for a, b in zip(_mark(one), _mark(other), strict=False)):
        return False
    keys = {ev.known(end.key).integer if end.key else None for end in (one, other)}
    return None in keys or len(keys) == 1


def is_same(ev: Engine, one: Sequence[Target], other: Sequence[Target]) -> bool | None:
    """Whether two handles are of one object. None where they may be."""
    if not any(_may_be_one(ev, a.end, b.end) for a in one for b in other):
        return False
    if any(each.end.is_any for each in (*one, *other)):
        # Two objects that are not known, of one class, are as likely not the same.
        is_other_known = not all(each.end.is_any for each in other)
        return _values(ev, one) == _values(ev, other) or (None if is_other_known else False)
    is_sole = len(one) == len(other) == 1 and not (one[0].end.key or other[0].end.key)
    return is_sole or _values(ev, one) == _values(ev, other) or None


def _values(ev: Engine, every: Sequence[Target]) -> frozenset[Term]:
    """The handles' own values, which are equal only for what is surely one object."""
    return frozenset(_value(ev, each.view.handle) for each in every)


def _value(ev: Engine, handle: Ref) -> Term:
    term = ev.value(handle.expr, (*handle.path, OBJECT))
    for _ in range(MAX_VIEWS):
        maker = term.data.detail if term.role == "object" else None
        if not (isinstance(maker, Made) and _only_selects(ev, maker.expr)):
            break
        term = ev.objects.behind(maker) or term
    return term


def _only_selects(ev: Engine, made: Expr) -> bool:
    """`items[0]` and `pointer.Get()`."""
    if isinstance(made.node, ir.Index):
        return all(ev.value(made.at(each)).value is not None for each in made.node.indices)
    modelled = ev.models.of(made) if isinstance(made.node, ir.Call) else None
    return modelled is not None and modelled.row.returns == "this"


def identity(ev: Engine, every: list[Target]) -> Hashable | None:
    """Equal for two handles that are surely of one object, from the same offset and level."""
    values = _values(ev, every)
    if len(values) != 1 or any(isinstance(each.end.maker, Term) for each in every):
        return None
    # One of a pair that is swapped is the same object only at one time.
    frames = {each.view.handle.expr.frame for each in every if len(every) > 1}
    if len(frames) > 1:
        return None
    return values, *frames, frozenset(map(tuple, (_starts(ev, each.view) for each in every)))


def _starts(ev: Engine, view: View) -> Iterator[object]:
    for ref in (*view.offsets, *view.levels):
        if (term := ev.closed(number(ev, ref))).value != 0:
            yield term.value or bare(term)
