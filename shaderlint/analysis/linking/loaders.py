"""What a project's own loader adds to the name that it is handed: an entry point, defines."""

from __future__ import annotations

from collections.abc import Iterator

from shaderlint.analysis.evaluator.frames import Expr, Frame, Point
from shaderlint.analysis.host.call_parts import operands_of
from shaderlint.analysis.linking.clues import Clue, Trail
from shaderlint.analysis.linking.tracing import Tracer
from shaderlint.index.lookup import Found
from shaderlint.syntax import ir
from shaderlint.syntax.definitions import Function

_MAX_DEPTH = 3
_MAX_CALLS = 40


def entered(tracer: Tracer, call: Expr) -> Frame | None:
    """As `enter`, where the call may make an object through a smart pointer, or set up a base."""
    ev, node = tracer.ev, call.node
    if frame := ev.calls.enter(call):
        return frame
    record = None
    whole = call.step.code.node
    if isinstance(whole, ir.Assign) and whole.value is node and isinstance(whole.target, ir.Member):
        owner = ev.names.own_class(call.frame)
        bases = ev.lookup.lineage(owner)[1:] if owner else []
        record = next((b for b in bases if whole.target.name in ("base", b.definition.name)), None)
    if record is None and isinstance(node, ir.Call) and not ev.calls.candidates(call):
        record = ev.types.of(call).object.record
    members = ev.lookup.members(record, record.definition.name) if record else []
    made: list[Found] = [each for each in members if isinstance(each.definition, Function)]
    found = ev.calls.with_body(ev.calls.best(call, made))
    return ev.calls.enter_as(call, found) if found else None


def calls_in(frame: Frame, word: str) -> Iterator[Expr]:
    """The calls, in the statements of a function that hold a word."""
    for step in frame.flow.holding(word):
        statement = Point(step, frame).expr
        for node in statement.node.walk():
            if isinstance(node, (ir.Call, ir.Construct)):
                yield statement.at(node)


def added_inside(tracer: Tracer, trail: Trail, name: Clue) -> list[Clue]:
    """The strings that stand beside a shader's name in the calls that it is handed on to."""
    found: dict[Clue, None] = {}
    pending = [(call, 0) for call in reversed(trail.calls)]
    for _ in range(_MAX_CALLS):
        if not pending:
            break
        call, depth = pending.pop()
        carriers = [each for each in operands_of(call) if _carries(tracer, each, name)]
        if depth and carriers:
            ways = tracer.making.of_all(operands_of(call), call)
            for clue in (clue for way in ways for clue in way.clues):
                if all(clue in way.clues for way in ways) and not tracer.is_shader(clue):
                    found[clue] = None
        frame = entered(tracer, call) if carriers and depth < _MAX_DEPTH else None
        if frame is not None:
            found.update(dict.fromkeys(_preambles(tracer, frame)))
            for parameter, given in frame.arguments.items():
                if given in carriers:
                    pending += [(inner, depth + 1) for inner in calls_in(frame, parameter)]
    return list(found)


def _carries(tracer: Tracer, operand: Expr, name: Clue) -> bool:
    if not tracer.is_text(operand):
        return False
    clues = (clue for trail in tracer.of(operand) for clue in trail.clues)
    return any(piece.expr == name.expr for clue in clues for piece in clue.pieces)


def _preambles(tracer: Tracer, frame: Frame) -> Iterator[Clue]:
    """The `#define` lines that a loader writes, wherever it puts them."""
    for word in sorted(word for word in frame.flow.words if "#define" in word):
        for step in frame.flow.holding(word):
            statement = Point(step, frame).expr
            always = step.parent is frame.flow.root
            nodes = (n for n in statement.node.walk() if isinstance(n, (ir.Binary, ir.Template)))
            texts = (n for n in statement.node.walk() if isinstance(n, ir.Text))
            whole = next(nodes, None)
            for node in [whole] if whole else texts:
                for trail in tracer.of(statement.at(node))[:1]:
                    lines = (clue for clue in trail.clues if "#define" in clue.text)
                    yield from (clue._replace(maybe=not always) for clue in lines)


def writes_defines(tracer: Tracer, trail: Trail) -> bool:
    frames = (tracer.ev.calls.enter(call) for call in trail.calls[:1])
    return any("#define" in word for frame in frames if frame for word in frame.flow.words)
