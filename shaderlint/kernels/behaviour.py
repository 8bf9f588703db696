"""Walk a kernel and its helpers, and note each access and barrier with what holds there."""

from __future__ import annotations

from shaderlint import limits
from shaderlint.evaluator.flow import Step
from shaderlint.evaluator.frames import Expr, Frame, Local, Point, callee_name
from shaderlint.evaluator.types import UNKNOWN
from shaderlint.facts import Access, Barrier, Behaviour, Condition, Mode, Resource
from shaderlint.kernels import survey
from shaderlint.kernels.barriers import sync_of
from shaderlint.kernels.evaluator import DeviceEvaluator
from shaderlint.kernels.memory import Location
from shaderlint.kernels.shared import shared_variables
from shaderlint.languages import device, waves
from shaderlint.languages.barriers import Sync, sync_in_assembly
from shaderlint.languages.device import CUDA_IDS
from shaderlint.symbolic.arithmetic import FLOATS
from shaderlint.symbolic.terms import ANY_GROUP, ANY_LOCAL, UNTRACED, ZERO, Term
from shaderlint.syntax import ir
from shaderlint.syntax.damage import damage_in

_EFFECTS = survey.IDS | survey.BARRIERS | survey.STORES
_FUNCTOR = "operator()"
_SMALL_HELPER = 8
"""A helper that only loads is followed if it is this short and the kernel calls it directly."""
_MAX_VISITS = 120
_MAX_TESTED = 16
_MAX_POINTS = 40
_MAX_STEPS_FOR_PLACES = 1500
_MAX_STEPS_FOR_HELPERS = 2000
"""Past this, only the functions already entered are read to their ends."""


def behaviour_of(ev: DeviceEvaluator, frame: Frame) -> Behaviour:
    does = ev.survey.of_flow(frame.flow)
    walk = _Walk(ev)
    walk.visit(frame)
    if walk.is_damaged or _has_flaw(ev, frame):
        return Behaviour()
    if walk.lacks_access:
        walk.accesses.clear()  # The others alone would pass for all that the kernel covers.
    terms = (
        term
        for each in walk.accesses
        for term in (*each.indices, *(c.term for c in each.conditions))
    )
    is_placed = any(t.ids & ANY_GROUP and t.ids & ANY_LOCAL and not t.ids & UNTRACED for t in terms)
    points = (
        [] if is_placed else [Point(s, f) for f in walk.frames for s in f.flow.codes[:_MAX_TESTED]]
    )
    complete = walk.complete and ev.effort.steps < limits.MAX_EVALUATION_STEPS
    with ev.effort.bounded(_MAX_STEPS_FOR_PLACES):
        tests, places = _tests(ev, points[:_MAX_POINTS]), _places(ev, points[:_MAX_POINTS])
    return Behaviour(
        tuple(walk.accesses),
        tuple(ev.variables.strides.values()),
        tuple(walk.barriers),
        tuple(shared_variables(ev)),
        tuple(ev.id_reads.values()),
        uses_waves=bool(does & survey.WAVES),
        tells_lanes=bool(does & survey.WAVES)
        and any(map(waves.tells_lanes, filter(survey.word_traits, ev.survey.words()))),
        samples=bool(does & survey.SAMPLES),
        writes_scalars=walk.writes_scalars,
        complete=complete,
        tests=tests,
        places=places,
    )


def _has_flaw(ev: DeviceEvaluator, frame: Frame) -> bool:
    """Whether a bracket is left open from the function's start on, hiding some of its body."""
    start = frame.function.place if frame.function else None
    flaw = start and damage_in(ev.db, start.path)
    last = frame.flow.codes[-1].code if frame.flow.codes else None
    return bool(
        start
        and flaw
        and last
        and start.start <= flaw.start <= last.place(0, len(last.texts) - 1).end
    )


def _tests(ev: DeviceEvaluator, points: list[Point]) -> tuple[Condition, ...]:
    """A kernel that appends, or writes through an unseen class, shows its extent only here."""
    held = (c for point in points for c in ev.conditions.at(point) if c.term.ids & ANY_GROUP)
    whole = (c for c in held if not any(side.kind in FLOATS for side in c.term.args))
    return tuple({c.term: c for c in whole}.values())


def _places(ev: DeviceEvaluator, points: list[Point]) -> tuple[Term, ...]:
    """Each integer that is declared, and each use of an id."""
    found = []
    for point in points:
        frame = point.frame
        ids = {each.name for each in frame.parameters if each.attributes and frame.call is None}
        pending = [point.expr.node]
        while pending:
            node = pending.pop()
            name = node.base if isinstance(node, ir.Member) else node
            if isinstance(name, ir.Name) and (name.name in ids or name.name in device.ID_NAMES):
                found.append(point.expr.at(node))
                continue
            if isinstance(node, ir.Declarator) and node.value:
                if ev.types.of(point.expr.at(node)).kind not in FLOATS:
                    found.append(point.expr.at(node.value))
            pending += node.children()
    terms = (
        (ev.component(each, (axis,)) if width > 1 else ev.whole(each)).at(each.origin)
        for each in found
        for width in [ev.types.of(each).width]
        for axis in "xyz"[: max(width, 1)]
    )
    return tuple(dict.fromkeys(term for term in terms if term.ids & ANY_GROUP))


class _Walk:
    def __init__(self, evaluator: DeviceEvaluator) -> None:
        self._ev = evaluator
        self._visits = 0
        self.frames: list[Frame] = []
        self.accesses: list[Access] = []
        self.barriers: list[Barrier] = []
        self.complete = True
        self.lacks_access = False
        self.is_damaged = False
        """A missing semicolon has swallowed statements, so the rest would mislead."""
        self.writes_scalars = False

    def visit(self, frame: Frame) -> None:
        self._visits += 1
        if self._visits > _MAX_VISITS or self._ev.effort.steps > _MAX_STEPS_FOR_HELPERS:
            self.complete = False
            return
        self.frames.append(frame)
        calls = survey.traits_of(frame.flow).calls
        worth = {name for name in calls if self._ev.survey.of_name(name) & ~survey.WAVES}
        if frame.unit.language == "cpp":
            worth |= {each.name for each in frame.parameters if each.name in calls}
        worth |= survey.traits_of(frame.flow).telling
        worth |= _references(frame)
        worth |= {
            name for name in survey.traits_of(frame.flow).assigns if self._ev.survey.is_global(name)
        }
        for step in frame.flow.codes:
            if not CUDA_IDS.keys().isdisjoint(step.code.texts) and "=" in step.code.texts:
                self.is_damaged |= isinstance(step.code.node, ir.Unparsed)
            if not worth.isdisjoint(step.code.texts) or _may_dereference(step, frame):
                self._statement(Point(step, frame))
            elif "return" in step.code.texts[1:] and isinstance(step.code.node, ir.Unparsed):
                self.complete = False  # An unclosed condition has swallowed an early exit.
            for function in step.code.functions:
                self.visit(self._ev.calls.nested(Point(step, frame), function))

    def _statement(self, point: Point) -> None:
        statement = point.expr
        if sync := sync_in_assembly(point.step.code.texts):
            self._barrier(statement, sync)
        if isinstance(statement.node, ir.Unparsed):
            self.complete = False
            self.lacks_access |= "[" in point.step.code.texts and "asm" not in point.step.code.texts
        elif not self._ev.conditions.rules_out(point):
            self._expression(statement, "read")

    def _expression(self, expr: Expr, mode: Mode, stored: Expr | None = None) -> None:
        node = expr.node
        if type(node) is ir.Number:
            return
        if type(node) is ir.Name:
            self._record(expr, self._ev.memory.locate(expr), mode, stored)
            if survey.word_traits(node.name) & survey.IDS:
                self._ev.whole(expr)
        elif type(node) is ir.Binary:
            self._expression(expr.at(node.left), "read")
            self._expression(expr.at(node.right), "read")
        elif isinstance(node, ir.Assign):
            value = expr.at(node.value)
            self._expression(value, "read")
            self._expression(expr.at(node.target), "update" if node.operator else "write", value)
            self._through_accessor(expr.at(node.target), "update" if node.operator else "write")
        elif isinstance(node, ir.Call):
            self._call(expr, node)
        elif isinstance(node, ir.Declarator) and node.qualifiers & device.SHARED_QUALIFIERS:
            self._ev.memory.shared[Local(node.name, expr.frame, expr.step, node)] = None
        elif isinstance(node, ir.Unary) and node.operator == "&" and mode == "read":
            self._indices(expr.at(node.operand))
        elif isinstance(node, (ir.Index, ir.Member)) or _dereferences(node):
            self._record(expr, self._ev.memory.locate(expr), mode, stored)
            self._indices(expr)
        else:
            for child in node.children():
                self._expression(expr.at(child), "read")

    def _through_accessor(self, target: Expr, mode: Mode) -> None:
        """A view's own `image(y, x)`, `image.at(x, y)` or `image.ptr(y)[x]`, on a left side."""
        if target.frame.unit.language != "cpp" or self._ev.memory.locate(target):
            return
        node, after = target.node, list[ir.Node]()
        while isinstance(node, (ir.Index, ir.Member)):
            node, after = node.base, [*getattr(node, "indices", ()), *after]
        if isinstance(node, ir.Call) and not getattr(node.callee, "type_arguments", ()):
            view = node.callee.base if isinstance(node.callee, ir.Member) else node.callee
            indices = tuple(self._ev.value(target.at(each)) for each in (*node.arguments, *after))
            if any(index.ids & ANY_GROUP for index in indices):
                resource = Resource(target.at(view).text, "pointer")
                self._record(target, Location(resource, UNKNOWN, indices), mode)

    def _indices(self, access: Expr) -> None:
        """Look inside an access path, and value the id that it may name."""
        node, above = access.node, access.node
        while isinstance(node, (ir.Index, ir.Member)):
            for index in node.indices if isinstance(node, ir.Index) else ():
                self._expression(access.at(index), "read")
            if isinstance(node, ir.Member) and node.name in device.ID_NAMES:
                break
            node, above = node.base, node
        if isinstance(node, (ir.Name, ir.Member)):
            if survey.word_traits(node.name) & survey.IDS:
                self._ev.whole(access.at(above))
        else:
            for child in node.children() if _dereferences(node) else (node,):
                self._expression(access.at(child), "read")

    def _record(
        self, expr: Expr, location: Location | None, mode: Mode, stored: Expr | None = None
    ) -> None:
        if location is None or not location.indices:
            self.writes_scalars |= location is not None and mode in ("write", "update")
            return
        says_nothing = all(index.ids & UNTRACED for index in location.indices)
        if mode == "read" and says_nothing and location.resource.kind != "shared":
            return
        held = self._ev.conditions.around(expr)
        if all(condition.term.value != 0 for condition in held):
            resource, _, indices, span, member = location
            access = Access(resource, indices, mode, held, expr.origin, span, member)
            if stored and _value_matters(access):
                access = access._replace(stored=self._ev.whole(stored).ids)
            self.accesses.append(access)

    def _call(self, call: Expr, node: ir.Call) -> None:
        ev, name = self._ev, callee_name(node)
        base = call.at(node.callee.base) if isinstance(node.callee, ir.Member) else None
        arguments = [call.at(argument) for argument in node.arguments]
        traits = survey.word_traits(name)
        below = ev.survey.of_name(name) if name else 0
        if not (base or below) and call.frame.unit.language == "cpp":
            below = ev.survey.of_name(_FUNCTOR) if ev.calls.candidates(call) else 0
        atomic = device.ATOMIC_FUNCTION.match(name) or (base and base.text.endswith("atomic"))
        if atomic and arguments and not below:
            arguments = self._atomic(call, name, base, arguments)
        elif name in device.POINTER_ACCESSES and arguments and not base:
            arguments = self._through_pointer(call, arguments, device.POINTER_ACCESSES[name])
        elif traits & (survey.LOADS | survey.STORES):
            self._intrinsic(call, name, base, arguments)
        elif traits & survey.IDS:
            ev.whole(call)
        for operand in [base, *arguments] if base else arguments:
            self._expression(operand, "read")
        is_library = traits & survey.BARRIERS and not (below and ev.calls.candidates(call))
        if is_library and (sync := sync_of(ev, call)):
            self._barrier(call, sync)
        elif below & _EFFECTS or (below & survey.LOADS and call.frame.call is None):
            self._follow(call, below)

    def _barrier(self, call: Expr, sync: Sync) -> None:
        if not sync.stops_group:
            return
        held = self._ev.conditions.around(call)
        self.barriers.append(Barrier(held, call.origin, sync))
        again = tuple(self._ev.conditions.comes_round(call.point))
        if any(condition.term.ids & ANY_LOCAL for condition in again):
            self.barriers.append(Barrier(held + again, call.origin, sync))

    def _follow(self, call: Expr, does: int) -> None:
        frame = self._ev.calls.enter(call)
        if frame is None:
            self.complete &= not does & _EFFECTS or not self._ev.calls.candidates(call)
        elif does & _EFFECTS or len(frame.flow.codes) <= _SMALL_HELPER:
            if not self._ev.conditions.rules_out(call.point):
                self.visit(frame)

    def _atomic(
        self, call: Expr, name: str, base: Expr | None, arguments: list[Expr]
    ) -> list[Expr]:
        """Note the access, and give back the arguments that are only read."""
        memory, first = self._ev.memory, arguments[0]
        mode: Mode = "read" if name == device.ATOMIC_READ else "atomic"
        self.writes_scalars |= name == device.ATOMIC_WRITE
        held = memory.locate(base) if base else None
        operand = arguments[1] if arguments[1:] else None
        if held is None and isinstance(first.node, ir.Unary) and first.node.operator == "&":
            first = first.at(first.node.operand)
        elif held is None and self._ev.types.of(first).pointer:
            self._record(call, memory.pointed_at(first, ZERO), mode, operand)
            return arguments
        target = held or memory.locate(first)
        if target is not None and not target.indices and (held or arguments[2:]):
            index = first if held else arguments[1]
            located = target._replace(indices=tuple(memory.coordinates(index, target)))
            self._record(call, located, mode)
            return arguments
        self._expression(first, mode, operand)
        return arguments[1:]

    def _through_pointer(self, call: Expr, arguments: list[Expr], writes: bool) -> list[Expr]:
        """As `_atomic`, for a plain load or store that is given an address."""
        first = arguments[0]
        mode: Mode = "write" if writes else "read"
        if isinstance(first.node, ir.Unary) and first.node.operator == "&":
            self._expression(first.at(first.node.operand), mode)
            return arguments[1:]
        self._record(call, self._ev.memory.pointed_at(first, ZERO), mode)
        return arguments

    def _intrinsic(self, call: Expr, name: str, base: Expr | None, arguments: list[Expr]) -> None:
        access = (device.ACCESS_METHODS if base else device.ACCESS_FUNCTIONS).get(name)
        if access is None or len(arguments) <= access.coordinates:
            return
        target = self._ev.memory.locate(base or arguments[0])
        if target is None or target.indices:
            return
        indices = self._ev.memory.coordinates(arguments[access.coordinates], target)
        span = 4 * access.span if target.resource.byte_addressed else 1
        located = target._replace(indices=tuple(indices), span=span)
        self._record(call, located, "write" if access.writes else "read")


def _value_matters(access: Access) -> bool:
    """Values are costly to follow: only for atomics in helpers, and indices that repeat an id."""
    if access.mode == "atomic":
        return access.origin.caller is not None
    index = access.indices[0]
    while index.args and index.op in ("cast", "+"):
        if index.op == "+" and index.args[0].ids & index.args[1].ids & ANY_LOCAL:
            return True
        index = index.args[0]
    return False


def _dereferences(node: ir.Node) -> bool:
    return isinstance(node, ir.Unary) and node.operator == "*"


def _references(frame: Frame) -> set[str]:
    """The names in `float& cell = grid[i]`, through which later statements reach memory."""
    statements = (step.code.texts for step in frame.flow.holding("&"))
    heads = (texts[: texts.index("=")] for texts in statements if "=" in texts and "[" in texts)
    return {head[-1] for head in heads if "&" in head[-2:-1] and "const" not in head}


def _may_dereference(step: Step, frame: Frame) -> bool:
    if frame.unit.language != "cpp":
        return False
    texts = step.code.texts
    if "->" in texts or ("*" not in texts and ")" not in texts):
        return "->" in texts
    return any(
        (b == "*" and (a in "(,=+-" or a.endswith("="))) or (a == ")" and b in ("=", "+="))
        for a, b in zip(("(", *texts), texts, strict=False)
    )
