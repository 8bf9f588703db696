"""One part of a vector, a struct or a list that is being made."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from itertools import pairwise
from typing import TYPE_CHECKING

from shaderlint.evaluator import sources as src
from shaderlint.evaluator.callees import POST_INIT
from shaderlint.evaluator.frames import OBJECT, WHOLE, Expr, Part, Path, wants_object
from shaderlint.evaluator.reaching import equals, key_term, same_part
from shaderlint.evaluator.types import Type
from shaderlint.languages.scalars import COMPONENTS
from shaderlint.limits import MAX_BRANCHES, MAX_CALL_DEPTH, MAX_OBJECTS
from shaderlint.symbolic.terms import ONE, TRUE, ZERO, Term, const
from shaderlint.syntax import ir

if TYPE_CHECKING:
    from shaderlint.evaluator.values import Evaluator

LENGTHS = frozenset({"Length", "length", "Count", "size", "len"})
TUPLES = ("tuple", "pair", "ValueTuple", "Tuple")
_POSITIONS: dict[Part, Part] = {"first": 0, "second": 1, "Item1": 0, "Item2": 1, "Item3": 2}
MAPS = frozenset({"map", "unordered_map", "TMap", "Dictionary", "Map"})


def made_part(
    ev: Evaluator, made: Expr, of: Type, path: Path, is_done: bool = True
) -> src.Source | None:
    """Where a part of a constructor's or an initialiser list's result comes from.

    Until it `is_done`, a dataclass's `__post_init__` has not run.
    """
    node = made.node
    assert isinstance(node, (ir.Call, ir.Construct))
    if not path or path[0] in (WHOLE, OBJECT):
        return None
    part, rest = path[0], path[1:]
    names = node.names or (None,) * len(node.arguments)
    given = [made.at(value) for name, value in zip(names, node.arguments, strict=True) if not name]
    frame = ev.calls.enter(made) if of.record and of.record.unit.language == "python" else None
    if frame and frame.name == POST_INIT and is_done and isinstance(part, str):
        return ev.reaching.at_exit(frame, ev.names.field(of.record, part, frame), rest)
    if keyed := _by_key(ev, made, of, path):
        return keyed
    if of.width:
        return _component(ev, given, of, path)
    if of.record and isinstance(part, int) and made.frame.unit.language == "rust":
        return src.Assigned(given[part], rest) if 0 <= part < len(given) else None
    if of.record and isinstance(part, str):
        return _field(ev, made, of, given, path)
    if any(isinstance(g.node, ir.Unary) and g.node.operator == "..." for g in given):
        is_alone = len(node.arguments) == 1 and not node.names
        return src.Assigned(given[0], path) if is_alone else None
    part = _position(of, part)
    if isinstance(part, int) and made.frame.unit.language == "csharp":
        given = [made.at(value) for value in node.arguments]
    is_flat = of.name == "array" or (of.length and of.element and of.element.width == 1)
    if is_flat and len(given) == 1 and getattr(given[0].node, "type", of) is None:
        return src.Assigned(given[0], path)  # `std::array{{1, 2}}`
    if of.name not in ("", "[]", "array", *TUPLES) and not _is_list(made):
        return None
    if (
        isinstance(part, Term)
        and not node.arguments
        and not of.length
        and not made.frame.dialect.shader
    ):
        return src.Given(src.NOTHING)
    is_call = made.step.code.texts[node.last] == ")" and getattr(node, "type", of) is not None
    if made.frame.unit.language == "cpp" and is_call and of.name not in TUPLES:
        # `vector<T>(n)` is n elements, not a list of one.
        return src.Assigned(given[0], ()) if part in LENGTHS and given else None
    if made.frame.unit.language == "csharp" and is_call and given and of.is_array:
        # `new List<T>(x)` is a copy of a collection, or empty with room for so many.
        return src.Assigned(given[0], path) if not ev.is_scalar(given[0]) else None
    if part in LENGTHS and not rest and not node.names:
        if made.frame.unit.language == "csharp" and of.element and of.element.length:
            return src.Given(ev.unfollowed(made, path))  # `[w, h]` counts all its elements
        return src.Assigned(of.length, ()) if of.length else src.Given(const(len(given)))
    part = COMPONENTS.get(part, part)

    def element(value: Expr) -> src.Source | None:
        is_bare = isinstance(value.node, ir.Construct) and value.node.type is None
        held = (
            made_part(ev, value, of.element, rest)
            if is_bare and of.is_array and of.element
            else None
        )
        into = partial(ev.types.part, of, (part,)) if of.is_array else None
        return held or src.Assigned(value, rest, into)

    if isinstance(part, int):
        return element(given[part]) if -len(given) <= part < len(given) else None
    if isinstance(part, Term) and 0 < len(given) <= MAX_BRANCHES:
        tests = (partial(equals, part, const(position)) for position in range(len(given)))
        return src.Branched(
            [(test, partial(element, each)) for test, each in zip(tests, given, strict=True)]
        )
    return None


def listed_part(ev: Evaluator, made: Expr, path: Path) -> src.Source | None:
    """The same, of a list whose elements are not written out."""
    node, part = made.node, path[0]
    assert isinstance(node, ir.Opaque)
    *variables, last = node.parts
    if isinstance(node, ir.Repeated):
        is_length = part in LENGTHS
        return (
            src.Assigned(made.at(last), ())
            if is_length
            else src.Assigned(made.at(variables[0]), path[1:])
        )
    values = [made.at(each.children()[0]) for each in variables]
    if part in LENGTHS and values:
        return src.Assigned(ev.reaching.element(values[0], 0, ()).value, path)
    if made.frame.depth >= MAX_CALL_DEPTH or not values:
        return None
    if made.step.code.texts[node.first] != "{":
        return src.Assigned(_result(ev, made, part), path[1:]) if isinstance(part, int) else None
    length = ev.value(made, ("size",)).integer or 0
    entries = [_result(ev, made, at) for at in range(length * (length <= MAX_OBJECTS))]
    keys = (equals(ev.value(entry, (0,)), key_term(part)) for entry in entries)
    arms = zip(keys, entries, strict=True)
    chosen = [entry for is_it, entry in arms if is_it.value]
    return src.Assigned(chosen[-1], (1, *path[1:])) if chosen else None


def _result(ev: Evaluator, mapped: Expr, position: int) -> Expr:
    """A comprehension's result for one element."""
    *variables, result = mapped.node.children()
    bound, span = {}, (mapped.node.first, mapped.node.last)
    for variable in variables:
        assert isinstance(variable, ir.Declarator) and variable.value
        source = ev.reaching.element(mapped.at(variable.value), position, ())
        element = source.value.node
        for key in source.path:
            index = (
                ir.Number(*span, key, "int") if isinstance(key, int) else ir.Text(*span, str(key))
            )
            element = ir.Index(*span, element, (index,))
        bound[variable.name] = mapped.at(element)
    return Expr(result, mapped.step, ev.calls.within(mapped.point, bound))


def _position(of: Type, part: Part) -> Part:
    """For a tuple's element that is asked for by a name."""
    if of.written and of.name == "ValueTuple":
        texts = of.written.step.code.texts[of.written.node.first :]
        names: list[Part] = [name for name, after in pairwise(texts) if after in (",", ")")]
        part = names.index(part) if part in names and "<" not in texts[: texts.index(")")] else part
    return _POSITIONS.get(part, part)


def _by_key(ev: Evaluator, made: Expr, of: Type, path: Path) -> src.Source | None:
    """Where a part is given by its name, its key or a spread. The last to give it wins."""
    node, part, rest = made.node, path[0], path[1:]
    assert isinstance(node, (ir.Call, ir.Construct))
    if not node.names and of.name not in MAPS:
        return None
    if part in node.names and of.record and (frame := ev.calls.enter(made)):
        if any(each.name == part for each in frame.parameters):
            return None
    items = node.arguments[0].children() if of.name == "Map" and node.arguments else node.arguments
    arms: list[tuple[Callable[[], Term], src.Later]] = []
    for name, item in reversed(list(zip(node.names or [None] * len(items), items, strict=True))):
        value, is_spread = made.at(item), isinstance(item, ir.Unary) and item.operator == "..."
        pair = item.children()[0] if is_spread else item
        if (
            name is None
            and (type(pair) is ir.Opaque or of.name in MAPS)
            and len(pair.children()) == 2
        ):
            key, held = map(made.at, pair.children())
            is_it = ev.index(key)
        elif name is None and is_spread and isinstance(part, str):
            if ev.is_absent(made.at(pair), (part,)):
                continue
            if wants_object(path) and part in node.names:
                has_it = partial(ev.lost, value, f"whether `{value.text}` has `{part}`", "bool")
                arms.append((has_it, partial(src.Assigned, value, path)))
                continue
            arms.append((lambda: TRUE, partial(src.Assigned, value, path)))
            break
        elif name is None:
            continue
        else:
            is_it, held = (int(name) if name.isdecimal() else name), value
        same = same_part(is_it, part)
        if same is not False:
            test = partial(equals, key_term(part), key_term(is_it))
            into = partial(ev.types.part, of, (part,))
            arms.append((test, partial(src.Assigned, held, rest, into)))
        if same:
            break
    return src.Branched(arms) if arms[1:] else arms[0][1]() if arms else None


def _is_list(made: Expr) -> bool:
    """Written out in brackets, whatever type an annotation gives it."""
    is_bare = isinstance(made.node, ir.Construct) and made.node.type is None
    return is_bare and made.frame.unit.language in ("javascript", "python", "gdscript", "rust")


def _component(ev: Evaluator, given: list[Expr], of: Type, path: Path) -> src.Source | None:
    wanted = COMPONENTS.get(path[0], path[0])
    if not isinstance(wanted, int):
        return None
    if len(given) == 1:
        if of.name == "dim3" and ev.is_scalar(given[0]):
            return src.Given(ONE) if wanted else src.Assigned(given[0], path[1:])
        return src.Assigned(given[0], ("xyzw"[wanted % 4], *path[1:]))
    one_each = len(given) == of.width or of.name == "dim3"
    widths = [1 if one_each else ev.types.of(argument).width for argument in given]
    if widths.count(0) == 1:
        widths[widths.index(0)] = of.width - sum(widths)
    for argument, width in zip(given, widths, strict=True):
        if width < 1:
            return None
        if wanted < width:
            return src.Assigned(argument, path[1:] if width == 1 else ("xyzw"[wanted], *path[1:]))
        wanted -= width
    return src.Given(ONE if of.name == "dim3" else ZERO)


def _field(ev: Evaluator, made: Expr, of: Type, given: list[Expr], path: Path) -> src.Source | None:
    assert of.record is not None and isinstance(path[0], str)
    field = ev.names.field(of.record, path[0], made.frame)
    if any(each.definition.name != POST_INIT for each in ev.calls.candidates(made)):
        frame = ev.calls.enter(made)
        return ev.reaching.at_exit(frame, field, path[1:]) if frame else None
    if len(given) == 1 and ev.types.of(given[0]).record == of.record:
        return src.Assigned(given[0], path)
    for found, argument in zip(ev.types.fields(of.record), given, strict=False):
        if found.definition.name == path[0]:
            return src.Assigned(argument, path[1:], partial(ev.types.declared, field))
    declaration = ev.declaration(field) if of.record.unit.language in ("python", "cpp") else None
    value = next(iter(declaration.node.children()), None) if declaration else None
    value = next(iter(value.children()), None) if type(value) is ir.Opaque else value
    is_spread = any(
        isinstance(each.node, ir.Unary) and each.node.operator == "..." for each in given
    )
    return (
        src.Assigned(declaration.at(value), path[1:], partial(ev.types.declared, field))
        if declaration and value and not is_spread
        else None
    )
