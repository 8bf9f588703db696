"""What a project's own loader adds to the name that it is handed: folders, entry point, defines."""

from __future__ import annotations

from collections.abc import Iterator

from shaderlint.evaluator.frames import Expr, Frame, Point
from shaderlint.flow.modelled import operands_of
from shaderlint.limits import MAX_EFFECT_DEPTH, MAX_OBJECTS
from shaderlint.link.making import Making
from shaderlint.link.recipes import Ingredient, Recipe
from shaderlint.syntax import ir


def entered(making: Making, call: Expr) -> Frame | None:
    """As `enter`, where the call may make an object through a smart pointer, or set up a base."""
    ev, node = making.ev, call.node
    if frame := ev.calls.enter(call):
        return frame
    if ev.calls.base_call(call.frame) == call:
        return ev.calls.base_constructor(call.frame)
    is_unread = isinstance(node, ir.Call) and not ev.calls.candidates(call)
    record = ev.types.of(call).object.record if is_unread else None
    found = ev.calls.constructor_for(call, record) if record else None
    return ev.calls.enter_as(call, found) if found else None


def calls_in(frame: Frame, word: str) -> Iterator[Expr]:
    """The calls, in the statements of a function that hold a word."""
    for step in frame.flow.holding(word):
        statement = Point(step, frame).expr
        for node in statement.node.walk():
            if isinstance(node, (ir.Call, ir.Construct)):
                yield statement.at(node)


def added_inside(making: Making, recipe: Recipe, name: Ingredient) -> list[Ingredient]:
    """The strings in the calls that a name is handed on to: beside it, and made from it."""
    found: dict[Ingredient, None] = {}
    pending = [(call, 0) for call in reversed(recipe.calls)]
    seen: set[Expr] = set()
    while pending and len(seen) < MAX_OBJECTS:
        call, depth = pending.pop()
        if call in seen:
            continue
        seen.add(call)
        carriers = [each for each in operands_of(call) if _carries(making, each, name)]
        if depth and carriers:
            ways = making.of_operands(call)
            for each in (each for way in ways for each in way.ingredients):
                if all(each in way.ingredients for way in ways):
                    if is_made_from(each, name) or not making.is_shader(each):
                        found[each] = None
        frame = entered(making, call) if carriers and depth < MAX_EFFECT_DEPTH else None
        if frame is not None:
            found.update(dict.fromkeys(_preambles(making, frame)))
            names = [parameter for parameter, given in frame.arguments.items() if given in carriers]
            names += [each for name in names for each in _made_from(frame, name)]
            pending += [(inner, depth + 1) for each in names for inner in calls_in(frame, each)]
    return list(found)


def _made_from(frame: Frame, name: str) -> Iterator[str]:
    for step in frame.flow.holding(name):
        texts = step.code.texts
        if "=" in texts and 0 < texts.index("=") < texts.index(name):
            yield texts[texts.index("=") - 1]


def is_made_from(longer: Ingredient, name: Ingredient) -> bool:
    return any(piece in longer.pieces for piece in name.pieces if piece.kind == "text")


def _carries(making: Making, operand: Expr, name: Ingredient) -> bool:
    if isinstance(operand.node, (ir.Number, ir.Lambda)):
        return False
    if not making.is_text(operand) and making.ev.types.of(operand).name:
        return False
    return any(is_made_from(each, name) for way in making.of(operand) for each in way.ingredients)


def _preambles(making: Making, frame: Frame) -> Iterator[Ingredient]:
    """The `#define` lines that a loader writes, wherever it puts them."""
    for word in sorted(word for word in frame.flow.words if "#define" in word):
        for step in frame.flow.holding(word):
            statement = Point(step, frame).expr
            always = step.parent is frame.flow.root
            nodes = (n for n in statement.node.walk() if isinstance(n, (ir.Binary, ir.Template)))
            texts = (n for n in statement.node.walk() if isinstance(n, ir.Text))
            whole = next(nodes, None)
            for node in [whole] if whole else texts:
                for recipe in making.of(statement.at(node))[:1]:
                    lines = (each for each in recipe.ingredients if "#define" in each.text)
                    yield from (each._replace(maybe=not always) for each in lines)


def writes_defines(making: Making, recipe: Recipe) -> bool:
    frames = (making.ev.calls.enter(call) for call in recipe.calls[:1])
    return any("#define" in word for frame in frames if frame for word in frame.flow.words)
