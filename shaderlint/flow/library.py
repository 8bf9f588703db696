"""What the host gets from code that is not the project's own."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING

from shaderlint.evaluator import sources as src
from shaderlint.evaluator.aggregates import LENGTHS
from shaderlint.evaluator.frames import OBJECT, Expr, Field, Path, label_of, wants_object
from shaderlint.evaluator.layout import measure
from shaderlint.evaluator.maths import round_up
from shaderlint.evaluator.numbers import NULL, or_default
from shaderlint.evaluator.reaching import equals, key_term
from shaderlint.evaluator.types import UNKNOWN, numeric
from shaderlint.evaluator.variables import chained
from shaderlint.evaluator.writes import Write, addressed, root_of, writes_to
from shaderlint.flow.modelled import (
    BuiltIn,
    Modelled,
    Part,
    Rest,
    name_of,
    operands_of,
    receiver_of,
)
from shaderlint.flow.unreal_counts import utility_value
from shaderlint.languages.scalars import COMPONENTS
from shaderlint.limits import MAX_ALTERNATIVES
from shaderlint.models import members
from shaderlint.models.loading import STORING_CALL
from shaderlint.models.rows import REST
from shaderlint.names.lookup import parameters_of
from shaderlint.source.files import read_source
from shaderlint.source.words import files_with
from shaderlint.symbolic.rewrite import uncast, unknowns
from shaderlint.symbolic.terms import Term, cast, const, unknown
from shaderlint.syntax import ir
from shaderlint.syntax.definitions import Function

if TYPE_CHECKING:
    from shaderlint.flow.host import HostEvaluator

_SIDES = ("width", "height", "depth")
_REMOVALS = frozenset({"pop", "pop_back", "pop_front", "erase", "RemoveAt", "shift"})
_GIVEN = "given"
"""Marks a length that is unknown because a library was told what to make it."""
_LOADS = re.compile(r"(?i)(load|read|decode)_?(from_?)?(file|image|texture|ktx|png|dds)?$")
"""An image that fills itself from a file has that file's size."""
_LEAST_SIDE = 8
"""A smaller number among the arguments is more likely a count of levels or samples."""


def _vector_constant(expr: Expr) -> Term | None:
    """Any component of `Vector2i.ONE`, `Vector3Int.zero` or `UVec2::ONE`."""
    node = expr.node
    if not isinstance(node, (ir.Member, ir.Name)) or node.name not in members.VECTOR_CONSTANTS:
        return None
    owner = node.scope[-1:] if isinstance(node, ir.Name) else [expr.at(node.base).text]
    vector = numeric(owner[0]) if owner else None
    value = members.VECTOR_CONSTANTS[node.name]
    return cast(const(value, origin=expr.origin), vector.kind) if vector else None


def _gives_only_status(call: Expr) -> bool:
    whole, flow = call.step.code.node, call.frame.flow
    kept = whole.declarators[0] if isinstance(whole, ir.Declare) and whole.declarators else None
    if kept and kept.value is call.node and kept.type and numeric(kept.type.name):
        return flow.holding(kept.name) == [call.step] and not flow.nesting
    return call.node is (whole.operand if isinstance(whole, ir.Unary) else whole)


def _is_tuple(node: ir.Node) -> bool:
    return (
        isinstance(node, ir.Construct)
        and node.type is None
        and not node.names
        and bool(node.arguments)
    )


def position_of(append: Expr) -> int | None:
    """Which element a call adds, where a plain run of such calls fills a list."""
    step, callee = append.step, getattr(append.node, "callee", None)
    if not isinstance(callee, ir.Member):
        return None
    spelling = step.code.texts[callee.first : callee.last + 1]
    steps = append.frame.flow.holding(callee.name)
    same = [other for other in steps if other.code.texts[: len(spelling)] == spelling]
    in_line = not step.loops() and all(other.parent is step.parent for other in same)
    return same.index(step) if in_line and step in same else None


class Library:
    def __init__(self, evaluator: HostEvaluator) -> None:
        self._ev = evaluator
        self._runs: dict[Expr, Expr] = {}
        self._mappings: dict[tuple[Expr, int], Expr] = {}
        self.size_queries: dict[Term, Expr] = {}
        """For each `queried-size` unknown, the call that asked."""

    def builtin_value(self, expr: Expr, path: Path) -> Term | None:
        node = expr.node
        if isinstance(node, BuiltIn):
            return self._built_in(expr, node, path)
        if known := utility_value(self._ev, expr, path):
            return known
        if isinstance(node, ir.Call) and not path and (size := measure(self._ev, expr)):
            return const(size, "int", expr.origin)
        is_limit = isinstance(node, ir.Member) and node.name in members.NUMBER_MEMBERS
        if is_limit and expr.text in members.NUMBER_LIMITS:
            return const(*members.NUMBER_LIMITS[expr.text], expr.origin)
        return _vector_constant(expr) if len(path) == 1 else None

    def _built_in(self, expr: Expr, node: BuiltIn, path: Path) -> Term | None:
        assert node.call is not None
        ev, call = self._ev, expr.at(node.call)
        parts = [expr.at(part) for part in node.parts]
        label = call.text.replace("->", ".")
        match node.name:
            case "first":
                given = self.first_given(parts, path)
                term = ev.value(given or parts[-1], path)
                return term if path else or_default(term, ev.value(parts[-1]), NULL)
            case "int":
                return cast(ev.value(parts[0]), "long" if call.frame.dialect.script else "int")
            case "round_up":
                return round_up(ev.value(parts[0]), ev.value(parts[1]), expr.origin)
            case "free" if path and self._has_choices(call, str(path[0])):
                pass
            case "free":
                return ev.outside(expr, label, path, is_free=True).at(expr.origin)
            case "length":
                holder = receiver_of(call) or call
                return ev.outside(expr, holder.text, ("size",), is_free=True)
            case "limit":
                return unknown(
                    ("limit", ev.key((expr, path))), label_of(label, path), "limit", "int"
                )
            case "group_size":
                axis = ev.value(parts[0]).integer or 0
                label = parts[1].text.split()[-1].lstrip("&") if parts[1:] else label
                label += f".{'xyz'[axis]}" * (not parts[1:])
                term = unknown(("size", ev.key(expr)), label, "queried-size", "uint", detail=axis)
                self.size_queries[term] = call
                return term
            case "each" if (row := ev.models.of(call)) and row.row.calls:
                return unknown(("round", ev.key(call)), "i", "iteration", "int", detail=True)
            case "each" if self._starts_empty(call) and (position := position_of(call)) is not None:
                return const(position)
        return ev.lost((expr, path), f"what `{name_of(call)}` gives").at(expr.origin)

    def _has_choices(self, parse: Expr, option: str) -> bool:
        """Whether a command line's option is held to some values."""
        steps = (
            point.step for _, point in self._ev.references.in_file(parse.frame.unit.path, "choices")
        )
        return any(option in text.replace("-", "_") for step in steps for text in step.code.texts)

    def _starts_empty(self, append: Expr) -> bool:
        """A function that is handed what it adds to a list may be called for many elements."""
        holder, frame = receiver_of(append), append.frame
        if holder and isinstance(holder.node, ir.Name):
            local = self._ev.names.local(holder.point, holder.node.name)
            if local is not None:
                first = next(iter(writes_to(local.step, local.name)), None)
                is_filled = (
                    first and isinstance(first.value, ir.Construct) and first.value.arguments
                )
                return not (local.is_parameter or is_filled) and local.frame is frame
        return len(frame.flow.holding(name_of(append))) > 1 and not any(
            parameter.name in append.step.code.texts for parameter in frame.parameters
        )

    def first_given(self, options: list[Expr], path: Path) -> Expr | None:
        """The first that has a part at all. Of a row's further arguments, the last that has."""
        inner = path[:-1] if wants_object(path) else path
        for option in options:
            for each in operands_of(option)[::-1] if isinstance(option.node, Rest) else [option]:
                if not self._ev.objects.is_absent(each, inner):
                    return each
        return None

    def result(self, call: Expr, path: Path) -> Term | None:
        """A part of what a call gives, where a row says."""
        ev, modelled = self._ev, self._ev.models.of(call)
        part = path[0] if path and isinstance(path[0], str) else ""
        if rearranged := self._rearranged(call, path):
            return rearranged
        if modelled is None:
            return self._mapped(call, path) or self._field_in_order(call, part, path[1:])
        row = modelled.row
        made = row.make.get(part) or (row.make.get("size", "") if part in LENGTHS else "")
        if row.is_type and not row.make and part in row.parameters:
            made = part
        if given := modelled.expr(made):
            return ev.value(given, path[1:]) if self._is_number_if_side(given, part) else None
        if given := modelled.expr(row.returns):
            return ev.value(given, path)
        run = self.run_by(modelled)
        frame = ev.calls.enter(run) if run else None
        return ev.result(frame, path) if frame else None

    def _mapped(self, call: Expr, path: Path) -> Term | None:
        """One element of `list.map(function)`. JavaScript passes its index too."""
        receiver, operands, node = receiver_of(call), operands_of(call), call.node
        if not (receiver and operands and name_of(call) == "map" and path):
            return None
        if isinstance(at := path[0], Term):
            length = self._ev.value(receiver, ("size",)).integer or 0
            every = range(length * (length <= MAX_ALTERNATIVES))
            return chained(
                [(equals(at, const(k)), self._ev.value(call, (k, *path[1:]))) for k in every]
            )
        if not isinstance(at, int):
            return None
        if (call, at) not in self._mappings:
            span = receiver.node.first, receiver.node.last
            index = ir.Number(*span, at, "int")
            given = (ir.Index(*span, receiver.node, (index,)), index)
            count = 2 if call.frame.unit.language == "javascript" and at >= 0 else 1
            made = ir.Call(node.first, node.last, operands[0].node, given[:count])
            self._mappings[call, at] = call.at(made)
        return self._ev.value(self._mappings[call, at], path[1:])

    def _rearranged(self, call: Expr, path: Path) -> Term | None:
        """What no row can say: the part that is asked for decides what is read."""
        ev, name, operands, items = self._ev, name_of(call), operands_of(call), receiver_of(call)
        keys = getattr(getattr(call.node, "callee", None), "type_arguments", ())
        if name == "get" and keys and operands and not items:
            return ev.value(operands[0], (ev.index(call.at(keys[0])), *path))
        if name in ("items", "entries", "values") and path[1:] and isinstance(path[0], Term):
            return self._entry_of(operands[0] if operands else items, name, path[0], path[1:])
        if not path or not operands:
            return None
        if name in members.KEYWORDS_KEPT and path[0] in (names := getattr(call.node, "names", ())):
            return ev.value(operands[names.index(path[0])], path[1:])
        if name in ("map", "zip", "enumerate") and path[0] in LENGTHS:
            return ev.value(items or operands[0], path)
        match name, path:
            case "enumerate", (position, 0, *_) if len(operands) == 1:
                return key_term(position)
            case "enumerate", (position, 1, *rest):
                return ev.value(operands[0], (position, *rest))
            case "zip", (position, int(which), *rest) if not items and operands[which:]:
                return ev.value(operands[which], (position, *rest))
        return None

    def _entry_of(self, table: Expr | None, view: str, at: Term, path: Path) -> Term | None:
        """One round of a loop over a dictionary that is written out."""
        ev = self._ev
        ends = ev.objects.of(table) if table else []
        made = ends[0].made if len(ends) == 1 else None
        keys = made.node.names if made and isinstance(made.node, ir.Construct) else ()
        if not (table and made and keys and all(keys)) or len(keys) > MAX_ALTERNATIVES:
            return None
        arms = []
        for position, key in enumerate(map(str, keys)):
            if view != "values" and path[0] == 0:
                term = ev.value(made.at(ir.Text(made.node.first, made.node.last, key)), path[1:])
            else:
                term = ev.value(table, (key, *path[view != "values" :]))
            arms.append((equals(at, const(position)), term))
        return chained(arms)

    def _is_number_if_side(self, given: Expr, part: str) -> bool:
        """A texture may be made from a descriptor, or from another, in place of its sides."""
        of = self._ev.types.of(given)
        return part not in _SIDES or of.width == 1 or of == UNKNOWN

    def _field_in_order(self, made: Expr, part: str, rest: Path) -> Term | None:
        """Braces give no type, but few structs have a field of some name and so many in all."""
        node = made.node
        if isinstance(node, ir.Construct) and not node.names and made.frame.unit.language == "cpp":
            for row in self._ev.models.catalog.structs:
                if part in row.parameters and row.takes(len(node.arguments)):
                    given = node.arguments[row.parameters.index(part) :]
                    if given:
                        return self._ev.value(made.at(given[0]), rest)
                    return None if (start := row.start_of(part)) is None else const(start)
        return None

    def run_by(self, modelled: Modelled) -> Expr | None:
        """The call that a library makes of a function that it is handed."""
        call = modelled.call
        if modelled.row.calls and call not in self._runs:
            nodes: list[ir.Node] = []
            for text in modelled.row.calls:
                if given := modelled.expr(text):
                    nodes += given.node.children() if text == REST else [given.node]
            if not nodes:
                return None
            callee = nodes[0].operand if isinstance(nodes[0], ir.Unary) else nodes[0]
            span, arguments = (call.node.first, call.node.last), nodes[1:]
            if isinstance(callee, ir.Name) and arguments and self._is_method(call.at(callee)):
                holder = addressed(arguments.pop(0))[0]  # `&Class::method, &object`
                callee = ir.Member(callee.first, callee.last, holder, callee.name)
            others = set(getattr(call.node, "names", ())) - set(modelled.row.parameters)
            keywords = {name: value for name, value in modelled.given.items() if name in others}
            if name_of(call) in members.BINDERS and call.frame.dialect.script:
                arguments.append(ir.Unary(*span, "...", ir.Opaque(call.node.last, call.node.last)))
            elif name_of(call) in members.BINDERS and call.frame.unit.language == "gdscript":
                heads = map(parameters_of, self._ev.calls.named_by(call.at(callee))[:1])
                arguments[:0] = [ir.Opaque(*span)] * (len(next(heads, None) or ()) - len(arguments))
            names = (*[None] * len(arguments), *keywords) if keywords else ()
            self._runs[call] = call.at(
                ir.Call(*span, callee, (*arguments, *keywords.values()), names)
            )
        return self._runs.get(call)

    def _is_method(self, function: Expr) -> bool:
        ev = self._ev
        named = ev.calls.named_by(function) if getattr(function.node, "scope", ()) else []
        return any(
            ev.lookup.owner(unit, each.scope) and "static" not in each.head.texts
            for each, unit in named[:1]
            if isinstance(each, Function) and unit.language == "cpp"
        )

    def library_value(self, call: Expr, path: Path) -> Term:
        ev, name = self._ev, name_of(call)
        if known := self.result(call, path):
            return known
        text = call.text.replace("->", ".")
        key, receiver = (call.frame.number, text), receiver_of(call)
        is_own = bool(ev.calls.candidates(call)) and isinstance(call.node, ir.Call)
        if is_own and not any(isinstance(part, Field) for part in path):
            return ev.lost((call, path), f"the result of `{name}`").at(call.origin)
        if receiver and members.EXTENT.fullmatch(name) and not self._may_be_fixed(receiver, name):
            if all(part in COMPONENTS or isinstance(part, int) for part in path):
                length = unknown(
                    ("host", ev.key((key, path))),
                    label_of(text, path),
                    "length",
                    "long" if name in members.WIDE else "int",
                )
                return length.at(call.origin)
        if isinstance(call.node, ir.Construct) and not name and not call.frame.dialect.script:
            return ev.unfollowed(call, path)
        term = ev.outside(key, text, path, is_free=False)
        if term.role == "length" and self._is_given_length(call, path):
            term = unknown(("host", ev.key((key, path))), f"`{text}`", "lost", "int", detail=_GIVEN)
        return term.at(call.origin)

    def _is_given_length(self, call: Expr, path: Path) -> bool:
        """Whether the code, and not the data, may have decided how long a call's result is."""
        ev, node = self._ev, call.node
        if "%" in call.step.code.texts[node.first : node.last]:
            return True
        for each in (*operands_of(call)[:3], *filter(None, [receiver_of(call)])):
            each = each.at(each.node.children()[0]) if _is_tuple(each.node) else each
            number = uncast(ev.known(each) if each.text.isupper() else ev.value(each))
            factors = number.args if number.op == "*" else (number,)
            if any((factor.value or 0) >= _LEAST_SIDE for factor in factors):
                return True
            lengths = unknowns(ev.value(each, path)) if number.role == "lost" else ()
            if any(leaf.data.detail is _GIVEN for leaf in lengths):
                return True
        return False

    def _may_be_fixed(self, image: Expr, getter: str) -> bool:
        """Whether the calls that make an image, which can't be followed, are all given its size."""
        ev = self._ev
        if not getter.lower().endswith(_SIDES):
            return False

        def is_given_size(call: Expr) -> bool:
            arguments = operands_of(call)
            numbers = [ev.known(each).value or 0 for each in arguments if ev.is_scalar(each)]
            if len(numbers) > 1 and min(numbers[:2]) >= _LEAST_SIDE:
                return True
            described = (each for each in arguments if not ev.is_scalar(each))
            return any(ev.known(d, (side,)).value for d in described for side in ("width", "Width"))

        calls = [call for call in ev.objects.makers(image, enters=False) if operands_of(call)]
        return bool(calls) and all(map(is_given_size, calls))

    def written_outside(self, passed: src.Passed) -> src.Source | None:
        """A variable after a call with no body in sight was given it."""
        ev, call, path = self._ev, passed.call, passed.path
        modelled = ev.models.of(call)
        if modelled is not None and passed.position != src.BELOW:
            return self._written_by_row(modelled, passed)
        if passed.inside or wants_object(path) or not self.may_write(passed):
            return passed.previous()
        given = operands_of(call)[passed.position] if passed.position >= 0 else receiver_of(call)
        label = passed.variable.name if passed.variable else (given or call).text.lstrip("&")
        key = call, passed.position
        is_foreign = not (call.frame.dialect.script or ev.calls.candidates(call))
        if passed.position == src.RECEIVER and _LOADS.match(name_of(call)):
            if path and members.EXTENT.fullmatch(str(path[-1])):
                return src.Given(ev.outside(key, label, (str(path[-1]),), is_free=True))
        if passed.position >= 0 and is_foreign:
            if (extent := ev.outside(key, label, path, is_free=False)).role != "lost":
                return src.Given(extent)
        return src.Given(ev.lost((key, path), f"`{label}`, which `{name_of(call)}` may change"))

    def _written_by_row(self, modelled: Modelled, passed: src.Passed) -> src.Source | None:
        ev, call = self._ev, passed.call
        path = (
            ("size", *passed.path[1:])
            if passed.path[:1] and passed.path[0] in LENGTHS
            else passed.path
        )
        for target, root, value in self._writes(modelled, passed):
            is_emptied = isinstance(value.node, ir.Construct) and not value.node.arguments
            if (
                is_emptied
                and root is target.node
                and path
                and not passed.inside
                and path[0] is not OBJECT
            ):
                return src.Given(const(0) if path[0] == "size" else src.NOTHING)
            is_any = bool(path) and isinstance(path[0], Term) and path[0].role == "lost"
            if is_any and name_of(call) in _REMOVALS:
                continue  # Any element that is left was one before.
            write = Write("assign", target.node, call.node.last, value.node)
            written = () if root is target.node else ev.reaching.path_of(target, root)
            found = ev.reaching.overlap(
                write, call.at(value.node), (*passed.inside, *written), path, passed.previous
            )
            if found is not None:
                return found
        return passed.previous()

    def _writes(self, modelled: Modelled, passed: src.Passed) -> list[tuple[Expr, ir.Node, Expr]]:
        """The row's writes to the argument at hand: each target, its root, and the value."""
        call = passed.call
        given = receiver_of(call) if passed.position < 0 else operands_of(call)[passed.position]
        found = []
        for text, value_text in modelled.row.writes.items():
            target, value = modelled.expr(text), modelled.expr(value_text)
            if given and target and value:
                root = target.node
                own = given.node, addressed(given.node)[0]
                while isinstance(root, (Part, ir.Index)) and root not in own:
                    root = root.base
                if text == REST and given.node in root.children():
                    found.append((given, given.node, value))
                elif root in own:
                    found.append((target, root, value))
        return found

    def may_write(self, passed: src.Passed) -> bool:
        """For a call with no body in sight."""
        ev, call, path = self._ev, passed.call, passed.path
        if passed.position == src.BELOW:
            return True
        if modelled := ev.models.of(call):
            is_filled = passed.explicit and passed.position >= 0 and "shader" in modelled.row.make
            return is_filled or bool(self._writes(modelled, passed))
        declared = ev.calls.candidates(call)
        if passed.position == src.RECEIVER:
            if wants_object(path):
                return passed.explicit or bool(STORING_CALL.match(name_of(call)))
            if declared:
                is_constant = all(f.definition.head.texts[-1] == "const" for f in declared)  # type: ignore[attr-defined]
                return bool(path) and isinstance(path[0], Field) and not is_constant
            # A method whose result is not used is there for its effect.
            return passed.explicit and not self._is_fixed_extent(passed)
        if passed.explicit:
            return True
        given = operands_of(call)[passed.position]
        if wants_object(path) or self._is_fixed_extent(passed):
            return False
        if declared:
            # Those that take it by value were told apart already.
            return call.frame.unit.language == "cpp" and ev.variables.is_by_address(passed)
        if name_of(call).endswith("!"):  # The project's own macro may do anything.
            texts = (read_source(ev.db, each) for each in files_with(ev.db, "macro_rules"))
            return any(f"macro_rules! {name_of(call)[:-1]} " in each.text for each in texts if each)
        if members.ONLY_READS.search(name_of(call)) or self._is_constant(given):
            return False
        if call.frame.dialect.script:
            return bool(path) and (isinstance(path[0], str) or call.node is call.step.code.node)
        if path and not isinstance(path[0], str):
            place = given.at(addressed(given.node)[0])
            if ev.types.of(place).is_array or call.node is call.step.code.node:
                return True
        # With no declaration, any C++ parameter may be a reference.
        return call.frame.unit.language == "cpp" and _gives_only_status(call)

    def _is_fixed_extent(self, passed: src.Passed) -> bool:
        """A library's object keeps its size. A struct that the host has filled may not."""
        if not any(members.EXTENT.fullmatch(part) for part in passed.path if isinstance(part, str)):
            return False
        before = passed.previous() if passed.path[-1] not in LENGTHS else None
        if not isinstance(before, src.Assigned):
            return True
        if before.value.frame.dialect.script:
            return getattr(before.value.node, "type", True) is not None
        return bool(before.path) or before.value.frame.unit.language != "cpp"

    def _is_constant(self, given: Expr) -> bool:
        root = root_of(addressed(given.node)[0])
        declaration = (
            self._ev.declaration(self._ev.names.variable(given.at(root))) if root else None
        )
        qualifiers = getattr(declaration.node, "qualifiers", ()) if declaration else ()
        return not given.frame.dialect.script and not {"const", "constexpr"}.isdisjoint(qualifiers)
