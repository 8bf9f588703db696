"""The variable that a reference, an accessor's result or an object's pointer surely stands for."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

from shaderlint.evaluator.flow import Flow
from shaderlint.evaluator.frames import (
    Expr,
    Frame,
    Local,
    Path,
    Point,
    Stored,
    Variable,
    wants_object,
)
from shaderlint.evaluator.names import declarator_of
from shaderlint.evaluator.writes import (
    Write,
    addressed,
    all_writes,
    possible_writers,
    root_of,
    writes_to,
)
from shaderlint.names.lookup import Found
from shaderlint.queries import Database, query
from shaderlint.syntax import ir
from shaderlint.syntax.definitions import Record
from shaderlint.syntax.units import host_unit

if TYPE_CHECKING:
    from shaderlint.flow.host import HostEvaluator

Place = tuple[Variable, Path]


class Aliases:
    def __init__(self, evaluator: HostEvaluator) -> None:
        self._ev = evaluator
        self._aliased: dict[Local, Expr | None] = {}
        self._kept: dict[Expr, dict[str, Place]] = {}
        self._sole: dict[Variable, Expr | None] = {}
        self._keepers: dict[Local, list[str]] = {}
        self._classes: dict[Flow, frozenset[str]] = {}

    def aliased(self, local: Local) -> Expr | None:
        """The variable, or the part of one, for which a local is only another name."""
        if local not in self._aliased:
            self._aliased[local] = None
            self._aliased[local] = self._find_aliased(local)
        return self._aliased[local]

    def _find_aliased(self, local: Local) -> Expr | None:
        frame, declarator = local.frame, local.declarator
        first = (
            next(iter(writes_to(local.step, local.name)), None) if local.step.number > 0 else None
        )
        if first is None or first.value is None or first.kind == "argument":
            return None
        value = Expr(first.value, local.step, frame)
        if root_of(value.node) is None or value.text in ("this", "self", "None", "null"):
            return None
        if isinstance(value.node, ir.Cast) and isinstance(value.node.operand, ir.Member):
            return None  # memory that a library has mapped
        written = declarator.type if declarator else None
        if local.step.is_each:
            # In `for (auto& buffer : buffers)`, what is made for one is made for any.
            if not (written and written.reference) or "const" in local.step.code.texts:
                return None
            if not self._ev.types.of_variable(local).record and not self._is_number(local):
                return None
            span = value.node.first, value.node.last
            return value.at(ir.Index(*span, value.node, (ir.Opaque(*span),)))
        if declarator and written and (written.reference or "ref" in declarator.qualifiers):
            is_function = not self._ev.types.of(value).name and self._ev.calls.named_by(value)
            return None if is_function else value
        place, is_marked = addressed(value.node)
        if is_marked and self._ev.calls.named_by(value.at(place)):
            return None  # a function's address
        whole = value.node.children()[0] if ir.is_unpacked(value.node) else value.node
        is_address = isinstance(whole, ir.Unary) and whole.operator == "&"
        is_address |= (
            frame.unit.language == "rust"
            and whole is not value.node
            and value.at(whole).text == "this"
        )
        is_array = written and written.pointer and self._ev.types.of(value).is_array
        is_shared = is_address or is_array or self._ev.variables.is_shared(value)
        if is_shared and not _is_rebound(frame.flow, local.name, first):
            root = root_of(value.node)
            assert root is not None
            return value if is_address or not _is_rebound(frame.flow, root.name, first) else None
        return None

    def through(self, variable: Variable, path: Path) -> tuple[Variable, Path]:
        while isinstance(variable, Local) and (target := self.aliased(variable)):
            declared = variable.declarator.type if variable.declarator else None
            is_copy = target.frame.dialect.shares_objects and not isinstance(target.node, ir.Unary)
            if is_copy and not (declared and declared.reference) and path in ((), ("@",)):
                break
            root = root_of(target.node)
            assert root is not None
            if isinstance(target.node, ir.Member) and self._ev.qualified(target):
                break
            outer = self._ev.names.variable(target.at(root))
            if outer == variable:
                break
            part = self._ev.reaching.path_of(target, root)
            loop = variable.step.parent if variable.step.is_each else None
            if loop and self._is_number(variable):
                part = (*part[:-1], self._ev.conditions.iteration(Point(loop, variable.frame)))
            variable, path = outer, (*part, *path)
        return self._lent(variable, path) or (variable, path)

    def _lent(self, local: Variable, path: Path) -> Place | None:
        """What an accessor gave a reference to, where its object may change afterwards."""
        declarator = local.declarator if isinstance(local, Local) else None
        if not (declarator and declarator.type and declarator.type.reference) or wants_object(path):
            return None
        assert isinstance(local, Local)
        call = declarator.value
        owner = root_of(call.callee) if isinstance(call, ir.Call) else None
        later = possible_writers(local.frame.flow, owner.name) if owner else []
        if not (call and later and later[-1].number > local.step.number > 0):
            return None
        found = self.place_of(Expr(call, local.step, local.frame), local.frame)
        return found and (found[0], (*found[1], *path))

    def _is_number(self, local: Local) -> bool:
        """And so no handle, which is only ever given a value."""
        steps = possible_writers(local.frame.flow, local.name)
        is_updated = any(s.code.texts.count(local.name) > 1 or "*=" in s.code.texts for s in steps)
        return is_updated and self._ev.types.of_variable(local).width == 1

    def place_of(self, expr: Expr, home: Frame) -> Place | None:
        """In the frame `home`, for an access that may go through calls which return references."""
        ev, (node, _, frame) = self._ev, expr
        outer: Expr | None
        if root := root_of(node):
            variable, path = ev.names.variable(expr.at(root)), ev.reaching.path_of(expr, root)
            variable, path = self.through(variable, path)
            if frame is not home and isinstance(variable, Local):
                outer = frame.arguments.get(variable.name) if variable.is_parameter else None
            elif frame is home or not (frame.receiver and _is_own(variable)):
                return variable, path
            else:
                outer, path = frame.receiver, (*[variable.name] * (variable.name != "this"), *path)
        elif isinstance(node, ir.Call):
            outer, path = self._referred(expr), ()
        elif isinstance(node, (ir.Member, ir.Index, ir.Unary)):
            outer = expr.at(node.children()[0])
            path = ev.reaching.path_of(expr, outer.node)
        else:
            return None
        found = self.place_of(outer, home) if outer else None
        return found and (found[0], (*found[1], *path))

    def _referred(self, call: Expr) -> Expr | None:
        """What a call returns, where that is no copy."""
        frame = self._ev.calls.enter(call)
        if frame is None or frame.function is None or len(frame.flow.returns) != 1:
            return None
        statement, signature = Point(frame.flow.returns[0], frame).expr, frame.function.signature
        value = next(map(statement.at, statement.node.children()), None)
        stated = signature.returns if signature else None
        is_address = stated and (stated.reference or stated.pointer)
        is_shared = value and (is_address or self._ev.variables.is_shared(value))
        return value if value and (is_shared or addressed(value.node)[1]) else None

    def kept_by(self, holder: Expr) -> dict[str, Place]:
        """What an object was given to keep, by field, where only its methods can reach that."""
        made: Expr | None = holder
        if isinstance(holder.node, ir.Name):
            if (variable := self._ev.names.variable(holder)) not in self._sole:
                self._sole[variable] = self._sole_value(variable)
            made = self._sole[variable]
        if made is None or not isinstance(made.node, (ir.Call, ir.Construct)):
            return {}
        if made not in self._kept:
            self._kept[made] = {}
            self._kept[made] = dict(self._kept_in(made))
        return self._kept[made]

    def keepers(self, local: Local) -> list[str]:
        """The names of the other locals that keep it so."""
        if local not in self._keepers:
            self._keepers[local] = list(self._find_keepers(local))
        return self._keepers[local]

    def _find_keepers(self, local: Local) -> Iterator[str]:
        flow = local.frame.flow
        if flow not in self._classes:
            words = " ".join(sorted(word for word in flow.words if word[0].isupper()))
            self._classes[flow] = _classes_among(self._ev.db, local.frame.unit.path, words)
        for step in possible_writers(flow, local.name) if self._classes[flow] else ():
            if not self._classes[flow].isdisjoint(step.code.texts):
                for write in all_writes(step):
                    name = getattr(write.target, "name", "")
                    if write.kind in ("declare", "assign") and name:
                        holder = Expr(ir.Name(write.end + 1, write.end, name), step, local.frame)
                        if any(held == local for held, _ in self.kept_by(holder).values()):
                            yield name

    def _sole_value(self, holder: Variable) -> Expr | None:
        """Of a local that is only ever the receiver of a call."""
        if not isinstance(holder, Local) or holder.is_parameter:
            return None
        flow, name = holder.frame.flow, holder.name
        uses = (step.code.texts for step in flow.holding(name) if step is not holder.step)
        calls = (each[at + 3 : at + 4] for each in uses for at, t in enumerate(each) if t == name)
        first = next(iter(writes_to(holder.step, name)), None)
        if flow.nesting or not all("(" in each for each in calls) or not (first and first.value):
            return None
        return Expr(first.value, holder.step, holder.frame)

    def _kept_in(self, made: Expr) -> Iterator[tuple[str, Place]]:
        ev, node, frame = self._ev, made.node, self._ev.calls.enter(made)
        if frame and not ev.calls.is_constructor(frame):
            return
        record = ev.names.own_class(frame) if frame else self._class_of(made)
        if record is None or ev.lookup.members(record, "~" + record.definition.name):
            return
        if frame:
            stored = (
                (ev.names.variable(target), given)
                for name, given in frame.arguments.items()
                for target, _ in assigned_from(frame, name)
            )
            fields = [(each, given) for each, given in stored if _is_own(each)]
        else:
            names = getattr(node, "names", ()) or ev.types.positional(record)
            pairs = zip(names, getattr(node, "arguments", ()), strict=False)
            fields = [(ev.names.field(record, n, made.frame), made.at(v)) for n, v in pairs if n]
        for field, given in fields:
            place, is_address = addressed(given.node)
            is_fixed = is_reference(getattr(field, "found", None))
            root = root_of(place)
            if root is None or (not is_fixed and self._is_reseated(record, field.name)):
                continue
            is_shared = ev.variables.is_shared(given) and not _is_rebound(
                given.frame.flow, root.name
            )
            if is_fixed or is_address or is_shared:
                if found := self.place_of(given.at(place), made.frame):
                    yield field.name, found

    def _class_of(self, made: Expr) -> Found | None:
        declared = (each for each in made.step.code.node.children() if made.node in each.children())
        return self._ev.types.of(made).record or next(
            (self._ev.types.of(made.at(each)).record for each in declared), None
        )

    def _is_reseated(self, record: Found, field: str) -> bool:
        """Whether a method points a field at something else."""
        return any(
            write.kind == "assign" and root_of(write.target) is write.target
            for _, (step, frame) in self._ev.references.in_file(record.definition.path, field)
            if not self._ev.calls.is_constructor(frame)
            for write in writes_to(step, field)
        )


@query
def _classes_among(db: Database, path: str, words: str) -> frozenset[str]:
    """A query of its own, so that no result rests on the functions that have the other names."""
    unit = host_unit(db, path)
    named = (each for word in words.split() for each in unit.named(word)) if unit else ()
    return frozenset(each.name for each in named if isinstance(each, Record))


def _is_own(variable: Variable) -> bool:
    return isinstance(variable, Stored) and (variable.owner is not None or variable.name == "this")


def assigned_from(frame: Frame, name: str) -> Iterator[tuple[Expr, bool]]:
    """The variables that are given a name's value or, if marked, its address."""
    for step in frame.flow.holding(name):
        for write in all_writes(step) if "=" in step.code.texts else ():
            if (
                write.kind == "assign"
                and (value := write.value)
                and (root := root_of(write.target))
            ):
                is_listed = isinstance(value, ir.Construct) and len(value.arguments) == 1
                place, is_marked = addressed(value.children()[0] if is_listed else value)
                if isinstance(place, ir.Name) and place.name == name:
                    yield Expr(root, step, frame), is_marked


def is_reference(field: Found | None) -> bool:
    declarator = declarator_of(field)
    return bool(declarator and declarator.type and declarator.type.reference)


def _is_rebound(flow: Flow, name: str, but: Write | None = None) -> bool:
    assigned = (w for step in possible_writers(flow, name) for w in writes_to(step, name))
    whole = [
        w for w in assigned if w is not but and w.kind == "assign" and root_of(w.target) is w.target
    ]
    is_other = but is None or name != getattr(but.target, "name", "")
    return len(whole) > (flow.dialect.assignment_declares and is_other)
