"""A call, and the row that says what it does."""

from __future__ import annotations

import ast
import re
from dataclasses import dataclass
from functools import cache
from typing import TYPE_CHECKING, NamedTuple

from shaderlint.evaluator.flow import Flow
from shaderlint.evaluator.frames import Expr
from shaderlint.evaluator.types import UNKNOWN
from shaderlint.flow.effects import called_in
from shaderlint.models.catalog import catalog_for
from shaderlint.models.loading import DISPATCH_OPCODE, QUEUES
from shaderlint.models.rows import BRACKETS, BUILT_INS, CHEVRONS, OPERATORS, REST, THIS, Row, parsed
from shaderlint.source.words import files_with
from shaderlint.syntax import ir

if TYPE_CHECKING:
    from shaderlint.flow.host import HostEvaluator

_MAY_BE_LIST = re.compile("Ptr|Context|Command|Cmd")
_parsed = cache(parsed)


@dataclass(slots=True, eq=False)
class BuiltIn(ir.Opaque):
    """One of the functions of a row's expressions. It stands where the call does."""

    name: str = ""
    call: ir.Node | None = None


@dataclass(slots=True, eq=False)
class Part(ir.Member):
    """A member that only a row names."""


@dataclass(slots=True, eq=False)
class Rest(ir.Construct):
    """The arguments that a row's `...` stands for."""


class Shape(NamedTuple):
    """Any call, as a name, a receiver and arguments."""

    name: str
    receiver: ir.Node | None
    arguments: tuple[ir.Node, ...]
    names: tuple[str | None, ...] = ()


def shape_of(node: ir.Node) -> Shape:
    match node:
        case ir.Launch():
            return Shape(CHEVRONS, node.callee, node.configuration)
        case ir.Index(indices=(whole,)):
            return Shape(BRACKETS, node.base, (ir.Unary(whole.first, whole.last, REST, whole),))
        case ir.Index():
            return Shape(BRACKETS, node.base, node.indices)
        case ir.Construct():
            return Shape(node.type.name if node.type else "", None, node.arguments, node.names)
        case ir.Call(callee=ir.Member(base=ir.Member(name="lpVtbl")) as method) if node.arguments:
            return Shape(method.name, node.arguments[0], node.arguments[1:])  # COM, from C
        case ir.Call(callee=ir.Member() as method):
            return Shape(method.name, method.base, node.arguments, node.names)
        case ir.Call(callee=ir.Name(name=name)):
            owner, _, rest = name.partition("_")
            if owner.startswith("ID3D1") and rest and node.arguments:
                return Shape(rest, node.arguments[0], node.arguments[1:])
            return Shape(name, None, node.arguments, node.names)
    return Shape("", None, ())


def name_of(call: Expr) -> str:
    return shape_of(call.node).name


def operands_of(call: Expr) -> list[Expr]:
    return [call.at(argument) for argument in getattr(call.node, "arguments", ())]


def receiver_of(call: Expr) -> Expr | None:
    callee = call.node.callee if isinstance(call.node, ir.Call) else None
    return call.at(callee.base) if isinstance(callee, ir.Member) else None


class Modelled:
    def __init__(self, row: Row, call: Expr, given: dict[str, ir.Node]) -> None:
        self.row = row
        self.call = call
        self.given = given
        self.is_by_words = False
        """Its name is a common one, and only other words of its file show the API."""
        self._exprs: dict[str, Expr | None] = {}

    def expr(self, expression: str) -> Expr | None:
        """One of the row's expressions, over this call's arguments."""
        if expression not in self._exprs:
            node = self._node(_parsed(expression)) if expression else None
            self._exprs[expression] = self.call.at(node) if node else None
        return self._exprs[expression]

    def _node(self, tree: ast.expr) -> ir.Node | None:
        span = self.call.node.first, self.call.node.last
        match tree:
            case ast.Name(id=name) if name not in self.given and name in self.row.defaults:
                return self._node(_parsed(self.row.defaults[name]))
            case ast.Name(id=name):
                return self.given.get(name)
            case ast.Constant(value=str(text)):
                return ir.Text(*span, text)
            case ast.Constant(value=int(number)):
                return ir.Number(*span, number, "int")
            case ast.Constant():
                return self.given.get(REST)
            case ast.Attribute() if base := self._node(tree.value):
                base = base.operand if isinstance(base, ir.Unary) and base.operator == "&" else base
                return Part(base.first, base.last, base, tree.attr)
            case ast.Subscript() if (base := self._node(tree.value)) and (
                key := self._node(tree.slice)
            ):
                return ir.Index(*span, base, (key,))
            case ast.BinOp() if (a := self._node(tree.left)) and (b := self._node(tree.right)):
                return ir.Binary(*span, OPERATORS[type(tree.op)], a, b)
            case ast.List():
                return ir.Construct(*span, None, self._nodes(tree.elts))
            case ast.Call(func=ast.Name(id=name)) if name not in BUILT_INS:
                return ir.Call(*span, self.given[name], ()) if name in self.given else None
            case ast.Call(func=ast.Name(id=name)):
                if len(parts := self._nodes(tree.args)) >= BUILT_INS[name][0]:
                    return BuiltIn(*span, parts, name, self.call.node)
        return None

    def _nodes(self, trees: list[ast.expr]) -> tuple[ir.Node, ...]:
        return tuple(filter(None, map(self._node, trees)))


def _bound(row: Row, shape: Shape, call: ir.Node) -> dict[str, ir.Node] | None:
    """The argument for each of a row's parameters. None where they do not fit."""
    pairs = list(zip(shape.names or (None,) * len(shape.arguments), shape.arguments, strict=True))
    given = {name: value for name, value in pairs if name}
    unnamed = [value for name, value in pairs if not name]
    free = [name for name in row.parameters if name not in given]
    at = free.index(REST) if REST in free else len(free)
    first, last = free[:at], [name for name in free[at + 1 :] if name not in row.defaults]
    if unnamed and isinstance(spread := unnamed[-1], ir.Unary) and spread.operator == REST:
        span, count = (spread.first, spread.last), len(first) - len(unnamed) + 1
        if count > 0:
            numbers = (ir.Number(*span, number, "int") for number in range(count))
            unnamed[-1:] = [ir.Index(*span, spread.operand, (number,)) for number in numbers]
    needed = sum(name not in row.defaults for name in first) + len(last)
    if len(unnamed) < needed or (len(unnamed) > len(first) and REST not in free):
        return None
    end = len(unnamed) - len(last)
    given |= zip(first, unnamed[:end], strict=False)
    given |= zip(last, unnamed[end:], strict=True)
    given[REST] = Rest(call.first, call.last, None, tuple(unnamed[len(first) : end]))
    if shape.receiver is not None:
        given[THIS] = shape.receiver
    return given


def _only_records(flow: Flow) -> bool:
    """Whether a body writes an opcode for a dispatch, and neither makes one nor queues a job."""
    called = {each.name for step in flow.codes for each in called_in(step)}
    is_followed = any("dispatch" in name.lower() or QUEUES.match(name) for name in called)
    return not is_followed and any(map(DISPATCH_OPCODE.fullmatch, flow.words))


class Models:
    """Finds a call's row. The project's own function is never taken for a library's."""

    def __init__(self, evaluator: HostEvaluator) -> None:
        self._ev = evaluator
        self.catalog = catalog_for(evaluator.db)
        self._known: dict[Expr, Modelled | None] = {}

    def of(self, call: Expr) -> Modelled | None:
        if call not in self._known:
            self._known[call] = None
            shape = shape_of(call.node)
            if not shape.name and call.frame.unit.language == "csharp":
                # `Type name = new(…)`
                declared = (d for d in call.step.code.node.children() if type(d) is ir.Declarator)
                types = (d.type for d in declared if d.value is call.node and d.type)
                shape = shape._replace(name=next((each.name for each in types), ""))
            self._known[call] = self.shaped(call, shape)
        return self._known[call]

    def shaped(self, call: Expr, shape: Shape) -> Modelled | None:
        language, is_made = call.frame.unit.language, isinstance(call.node, ir.Construct)
        fitting = [
            modelled
            for row in self.catalog.named(shape.name)
            if language in row.languages and (row.is_type or not is_made)
            if (given := _bound(row, shape, call.node)) is not None
            if self._is_allowed(modelled := Modelled(row, call, given))
        ]
        usual = next((each for each in fitting if each.row.is_convention), None)
        fitting = [each for each in fitting if not each.row.is_convention]
        return self._among(fitting, call, shape) or (usual and self._by_convention(usual))

    def _by_convention(self, modelled: Modelled) -> Modelled | None:
        """For a layer that is not in the tree, or that turns its calls into a stream of bytes."""
        ev, call = self._ev, modelled.call
        modelled.is_by_words = True
        if frame := ev.calls.enter(call):
            return modelled if _only_records(frame.flow) else None
        launching = tuple(n for row in self.catalog.rows if row.launch for n in row.names)
        is_own = ev.calls.candidates(call) or ev.is_defined_with(name_of(call), launching)
        return None if is_own else modelled

    def _among(self, fitting: list[Modelled], call: Expr, shape: Shape) -> Modelled | None:
        if not fitting or not shape.name.isidentifier():
            return next(iter(fitting), None)
        if trusted := next((each for each in fitting if self._is_trusted(each, shape)), None):
            return trusted
        calls = self._ev.calls
        own = calls.candidates(call)
        # Overloads that cannot be told apart are the project's own all the same.
        if any(calls.with_body([each]) for each in own) or (not own and calls.enter(call)):
            return None
        if typed := next((each for each in fitting if self._has_receiver(each, shape)), None):
            return typed
        if own and shape.receiver is not None:
            return None
        return next((each for each in fitting if self._is_likely(each, shape)), None)

    def _is_trusted(self, modelled: Modelled, shape: Shape) -> bool:
        """Whether a row holds even if the function has a body in the tree."""
        row = modelled.row
        if row.receiver:
            return bool(row.is_own or row.library) and self._has_receiver(modelled, shape)
        return row.is_own or (bool(row.library) and shape.receiver is None and not row.is_type)

    def _has_receiver(self, modelled: Modelled, shape: Shape) -> bool:
        pattern = modelled.row.receiver
        names = self._receiver_names(modelled.call, shape) if pattern else ()
        return any(re.fullmatch(pattern, name) for name in names)

    def _is_allowed(self, modelled: Modelled) -> bool:
        def shows(parameter: str, pattern: str) -> bool:
            argument = modelled.expr(parameter)
            if argument is None:
                return False
            of = self._ev.types.of(argument)
            name = of.object.name if of.pointer else of.name
            return any(re.search(pattern, text) for text in (argument.text, name) if text)

        row = modelled.row
        is_shown = all(shows(*each) for each in row.when.items())
        return is_shown and not any(shows(*each) for each in row.unless.items())

    def _receiver_names(self, call: Expr, shape: Shape) -> list[str]:
        """The receiver's type; or the class or namespace that the name is qualified by."""
        callee, receiver = getattr(call.node, "callee", None), shape.receiver
        if isinstance(callee, ir.Name) and receiver is not None:
            return [callee.name.partition("_")[0]]
        if receiver is None:
            return list(getattr(callee, "scope", ())[-1:])
        of = self._ev.types.of(call.at(receiver)).object
        return [receiver.name if of == UNKNOWN and isinstance(receiver, ir.Name) else of.name]

    def _is_likely(self, modelled: Modelled, shape: Shape) -> bool:
        """With no type to go by: a name that is the API's alone, or other signs of the API."""
        ev, row, call = self._ev, modelled.row, modelled.call
        if not row.receiver or shape.receiver is None:
            return not row.receiver
        receiver = call.at(shape.receiver)
        of, unit = ev.types.of(receiver).object, call.frame.unit
        if of.record or of.width:
            return False
        if call.frame.dialect.script:
            return any(name_of(made) in row.evidence for made in ev.objects.makers(receiver))
        # A type from a header that is not in the tree may be a smart pointer or an alias.
        if of.name and not (unit.language == "cpp" and _MAY_BE_LIST.search(of.name)):
            return False
        modelled.is_by_words = True
        return any(unit.path in files_with(ev.db, word) for word in row.evidence)
