"""Expressions and declarations, and the names that come from outside the kernel."""

from __future__ import annotations

from abc import abstractmethod
from collections.abc import Callable
from functools import partial, reduce

from shaderlint.evaluator.frames import Expr, Frame, Local, Path, Stored, Variable
from shaderlint.evaluator.types import Type
from shaderlint.kernels.evaluator import DeviceEvaluator
from shaderlint.kernels.ids import SCALAR_IDS, id_term
from shaderlint.kernels.machine.control import GaveUp
from shaderlint.kernels.machine.lanes import DATA, UNSEEN, WHOLE, Derived, Lanes, Threads
from shaderlint.kernels.machine.places import ANY_SIZE, Places
from shaderlint.kernels.machine.trace import Setup
from shaderlint.kernels.machine.values import (
    Alias,
    Cell,
    Pointer,
    Slot,
    Uniform,
    Value,
    as_kind,
    computed,
    function_of,
    number,
)
from shaderlint.kernels.shared import is_in_block
from shaderlint.languages import barriers, device, waves
from shaderlint.languages.dialects import CONSTANT_QUALIFIERS
from shaderlint.languages.scalars import swizzle
from shaderlint.symbolic.arithmetic import COMPARISONS, INTEGERS, OPERATORS, Kind
from shaderlint.symbolic.rewrite import Rewriter
from shaderlint.symbolic.terms import (
    ANY_LOCAL,
    COUNT,
    GROUP,
    LOCAL,
    ONE,
    SIZE,
    TRUE,
    ZERO,
    Origin,
    Term,
    thread_id,
    unknown,
)
from shaderlint.syntax import ir

_UNARY = {"-": "neg", "~": "~"}
_SIGNED = COMPARISONS | {"/", "%", "min", "max"}
_ARITHMETIC = ("+", "-", "*", "/", "min", "max")
_PLAIN = (Term, Derived, list)
_DYNAMIC = "dynamic"


class Expressions(Places):
    def __init__(self, ev: DeviceEvaluator, frame: Frame, setup: Setup, lanes: Lanes) -> None:
        super().__init__(ev, frame, setup, lanes)
        given = dict(setup.arguments)
        for axis, (size, count) in enumerate(zip(setup.size, setup.counts, strict=True)):
            given[thread_id(SIZE[axis])] = number(size, "uint")
            given[thread_id(COUNT[axis])] = as_kind(count, "uint")
            for bit, extent in ((LOCAL[axis], size), (GROUP[axis], count.value)):
                given |= {thread_id(bit): number(0, "uint")} if extent == 1 else {}
        self.bind = Rewriter(given)
        self.uses_waves = self.asks_width = self.tells_lanes = self.shuffles = False
        self.wave_divisions: dict[int, Origin] = {}
        self.ballots: list[tuple[list[Term], Expr]] = []
        self.gathers: dict[Expr, tuple[Term, Threads]] = {}
        """The data that first goes into each of a wave's sums and shuffles."""
        self._scalars: dict[Expr, Variable] = {}
        self._slots: dict[Variable, Slot] = {}
        self._globals: dict[object, Value] = {}
        self._evaluate: dict[type, Callable[..., Value]] = {
            **dict.fromkeys((ir.Name, ir.Member, ir.Index), self._loaded),
            ir.Number: lambda _, node: number(node.value, node.kind),
            ir.Binary: self._binary,
            ir.Unary: self._unary,
            ir.Assign: self._assign,
            ir.Conditional: self._conditional,
            ir.Cast: self._cast,
            ir.Call: self.call,
            ir.Construct: lambda expr, _: self.made(expr, ev.types.of(expr)),
            ir.Declare: self._declare,
            ir.Declarator: self._declarator,
            ir.SizeOf: lambda expr, _: self._outside(expr),
            ir.Unparsed: self._unparsed,
        }

    @abstractmethod
    def call(self, expr: Expr, node: ir.Call) -> Value: ...

    @abstractmethod
    def made(self, expr: Expr, of: Type) -> Value:
        """The value of a constructor or an initialiser list."""

    def value(self, expr: Expr) -> Value:
        self.lanes.spend(1)
        node = expr.node
        if type(node) is ir.Name and (variable := self._scalars.get(expr)):
            if type(held := self.variables.get(variable)) in _PLAIN:
                return held
        if evaluate := self._evaluate.get(type(node)):
            return evaluate(expr, node)
        return self.lanes.unknown([self.term(self.value(expr.at(n))) for n in node.children()])

    def test(self, expr: Expr) -> Term:
        return self.truth(self.value(expr))

    def truth(self, value: Value) -> Term:
        if type(value) is Pointer:
            if type(value.to) is Cell and value.to.region.kind != "shared":
                return function_of(value.to.region.name, [], "bool", 0)
            return TRUE
        term = self.term(value)
        return term if term.kind == "bool" else computed("!=", term, ZERO)

    def id(self, meaning: device.Id) -> Value:
        if meaning not in self._globals:
            axes = [_folded(self.bind(id_term(meaning, axis, None))) for axis in range(3)]
            self._globals[meaning] = axes[0] if meaning in SCALAR_IDS else axes
        return self._globals[meaning]

    def wave_id(self, meaning: str, width: int | None = None) -> Term:
        if width is None:
            self.uses_waves, self.tells_lanes, width = True, True, self.setup.wave
            self.asks_width |= meaning != "lane"
        if meaning in ("lane", "wave"):
            return computed("%" if meaning == "lane" else "/", self.id("index"), number(width))
        return number(width if meaning == "width" else -(-self.lanes.count // width))

    def _outside(self, expr: Expr) -> Term:
        """What does not depend on the run, such as a template's argument."""
        return _folded(self.bind(self.ev.value(expr)))

    def _loaded(self, expr: Expr, node: ir.Node) -> Value:
        place = self.place(expr)
        if node is expr.step.code.node and isinstance(place, Term) and place.ids & UNSEEN:
            if expr.step.parent and expr.step.parent.kind == "block" and not _is_test(expr):
                self.hide(expr)  # a macro from a header that is missing
        return self.load(place, expr)

    def place(self, expr: Expr) -> Value:
        """Where an expression's value lies; or the value, if it lies nowhere."""
        node = expr.node
        if type(node) is ir.Name:
            return self._named(expr, node)
        if type(node) is ir.Member:
            if expr.frame.dialect.script and (found := self._of_numba(expr, node)) is not None:
                return found
            if expr.frame.unit.language in ("hlsl", "slang") and self.ev.qualified(expr):
                return self._outside(expr)
            base = self._base(expr.at(node.base))
            if type(base) is Term and base.op == "unknown" and not swizzle(node.name):
                if base.role == "lost":  # constants that a missing header declares
                    return function_of(expr.text, [])
            return self.member(base, node.name)
        if type(node) is ir.Index:
            base = self._base(expr.at(node.base))
            indices = [self.value(expr.at(index)) for index in node.indices]
            if type(base) is Cell and base.type.is_array:
                return reduce(self.element, indices, base)
            return self.element(base, indices if indices[1:] else indices[0])
        if type(node) is ir.Unary and node.operator == "*":
            pointer = self.as_pointer(self.value(expr.at(node.operand)))
            return pointer.to if type(pointer) is Pointer else self.element(pointer, ZERO)
        if type(node) is ir.Cast and node.type.reference:
            inner = self.place(expr.at(node.operand))
            if type(inner) in (Cell, Slot):
                return self.converted(
                    Pointer(inner), Type("*", element=self.ev.types.of(expr), pointer=True)
                ).to
            return inner
        return self.value(expr)

    def _base(self, expr: Expr) -> Value:
        """Something to take a part of: a variable gives way to the address that it holds."""
        base = self.place(expr)
        if type(base) is Slot and not base.type.width:
            held = self.held(base.key)
            for part in base.path:
                held = self.part(held, part)
            is_address = type(held) in (Pointer, Cell, Slot) or base.type.pointer
            if is_address or (type(held) is Uniform and not base.type.record):
                return held
        return self.load(base, expr) if type(base) is Uniform and not base.type.width else base

    def _of_numba(self, expr: Expr, node: ir.Member) -> Value:
        if node.name in device.ID_NAMES:
            return self.id(device.ID_NAMES[node.name])
        if node.name in waves.NAMES:
            return self.wave_id(waves.NAMES[node.name])
        if node.name in device.ARRAY_PROPERTIES:
            array = self._base(expr.at(node.base))
            return (
                self.member(array, node.name)
                if type(array) is Uniform
                else self.lanes.derived((), "int", WHOLE)
            )
        return None

    def _named(self, expr: Expr, node: ir.Name) -> Value:
        if node.name == "this":
            return self._receiver(expr.frame)
        variable = self.ev.names.variable(expr)
        held = self.variables.get(variable)
        if type(held) is Alias:
            return held.place
        if held is not None:
            if variable not in self._slots:
                self._slots[variable] = Slot(variable, self.declared(variable))
            if not self._slots[variable].type.is_array:
                self._scalars[expr] = variable
            return self._slots[variable]
        if isinstance(variable, Local):
            if variable.frame is not self.root and variable.frame.name == "<top>":
                return self._outside(expr)
            declarator = variable.declarator
            if declarator and declarator.value and declarator.qualifiers & CONSTANT_QUALIFIERS:
                return self._outside(expr)
            return Slot(variable, self.declared(variable))
        if variable.owner is not None:
            return self.member(self._receiver(expr.frame), node.name)
        if self.ev.calls.is_template(expr.frame, node.name):
            bound = self.ev.calls.template(expr.frame, node.name)
            return (
                self.value(bound)
                if bound and type(bound.node) is not ir.TypeName
                else self._outside(expr)
            )
        if variable not in self._globals:
            self._globals[variable] = self._global(expr, variable)
        return self._globals[variable]

    def declared(self, variable: Variable) -> Type:
        of = self.ev.types.declared(variable)
        declarator = variable.declarator if isinstance(variable, Local) else None
        if of.is_array and of.element and declarator and isinstance(variable, Local):
            after = variable.step.code.texts[declarator.name_token + 1 :][:1]
            if of.element.pointer and ")" in after:  # `float (*rows)[16]`
                return Type("*", element=of._replace(element=of.element.element), pointer=True)
            if variable.is_parameter and not variable.frame.dialect.shader:
                return Type("*", element=of.element, pointer=True)
        return of

    def _receiver(self, frame: Frame) -> Value:
        while frame.closure:
            frame = frame.closure.frame
        held = self.variables.get((frame, "this"))
        return held[0] if held else self.lanes.unknown()

    def _global(self, expr: Expr, variable: Stored) -> Value:
        ev, name = self.ev, variable.name
        declaration = ev.declaration(variable)
        if name in waves.NAMES and (declaration is None or name == "warpSize"):
            return self.wave_id(waves.NAMES[name])
        if name in device.ID_NAMES:
            return self.id(device.ID_NAMES[name])
        if name in device.AXIS_NAMES:
            return self.id(device.AXIS_NAMES[name][0])[device.AXIS_NAMES[name][1]]
        if declaration is None:
            if name in barriers.CONSTANTS or name == "null" or _has_scope(expr):
                return self._outside(expr)
            if (given := self._outside(expr)).value is not None:
                return given
            if name in device.HEAPS:
                return function_of(name, [])
            missing = unknown(("undefined", name), f"`{name}`", "lost")
            missing.ids |= UNSEEN | WHOLE
            return missing
        declarator, of = declaration.node, ev.types.of_variable(variable)
        assert isinstance(declarator, ir.Declarator)
        if declarator.qualifiers & device.SHARED_QUALIFIERS:
            return self.shared(variable, of, declarator)
        if location := ev.memory.locate(expr):
            is_coherent = not device.COHERENT_QUALIFIERS.isdisjoint(declaration.step.code.texts)
            cell = self.resource(
                name,
                of,
                is_coherent or not device.COHERENT_QUALIFIERS.isdisjoint(declarator.qualifiers),
            )
            return cell._replace(size=self.size_of(location.type))
        if ev.is_specialized(declarator):
            return self._outside(expr)
        if declarator.value and declarator.qualifiers & CONSTANT_QUALIFIERS:
            return self.initial(variable)
        if ev.is_private(declaration):
            return Slot(variable, of)
        return self.uniform(variable, declaration)

    def uniform(self, variable: Variable, declaration: Expr) -> Uniform:
        def read(path: Path) -> Term:
            return _folded(self.bind(self.ev.uniform(variable, declaration, path)))

        return Uniform(read, variable.name, self.declared(variable))

    def initial(self, variable: Stored) -> Value:
        if (variable, "initial") not in self._globals:
            declaration = self.ev.declaration(variable)
            self._globals[variable, "initial"] = self.lanes.unknown()
            if declaration:
                self._globals[variable, "initial"] = self._first_value(
                    declaration, self.declared(variable)
                )
        return self._globals[variable, "initial"]

    def _first_value(self, declaration: Expr, of: Type) -> Value:
        given = getattr(declaration.node, "value", None)
        if given is None:
            is_zeroed = declaration.frame.unit.language == "wgsl"
            return self.converted(ZERO if is_zeroed else self.lanes.unknown(), of)
        if type(given) is ir.Construct and given.type is None:
            return self.made(declaration.at(given), of)
        if of.pointer and type(given) is ir.Call:
            if _gives_dynamic_shared(self.ev.types.constructed(declaration.at(given))):
                return self._dynamic(getattr(declaration.node, "name", ""), of.element)
        return self.converted(self.value(declaration.at(given)), of)

    def _dynamic(self, name: str, element: Type | None) -> Pointer:
        region = self.region(_DYNAMIC, name, "shared")
        region.bytes = self.setup.shared_bytes
        return self.pointer_to(region, element)

    def shared(self, variable: Variable, of: Type, declarator: ir.Declarator | None) -> Cell:
        """A function's array is one for each instance of it, and all dynamic arrays are one."""
        is_dynamic = declarator is not None and "extern" in declarator.qualifiers
        key: object = variable
        if isinstance(variable, Local):
            given = [self._instance(each) for each in variable.frame.templates.values()]
            key = variable.name, variable.step.code, *given
        region = self.region(_DYNAMIC if is_dynamic else key, variable.name, "shared")
        size = self.size_of(of)
        is_sized = size < ANY_SIZE and (not of.is_array or self.length_of(of))
        region.bytes = self.setup.shared_bytes if is_dynamic else size if is_sized else None
        region.is_blurred |= self.root.unit.language == "wgsl"
        region.is_lost |= is_in_block(self.ev, variable)  # they lie over each other
        return Cell(region, of, size, is_whole=True)

    def _instance(self, argument: Expr) -> object:
        """What tells a template's argument from another."""
        name = getattr(argument.node, "name", "")
        if outer := self.ev.calls.template(argument.frame, name):
            return self._instance(outer)
        return argument.text

    def _declare(self, expr: Expr, node: ir.Declare) -> Value:
        values = [self._declarator(expr.at(each), each) for each in node.declarators]
        return values[0] if values else ZERO

    def _declarator(self, expr: Expr, node: ir.Declarator) -> Value:
        local = Local(node.name, expr.frame, expr.step, node)
        if "typedef" in node.qualifiers:
            return ZERO
        of = self.declared(local)
        self.in_scope.append(local)
        if node.qualifiers & device.SHARED_QUALIFIERS:
            self.variables[local] = Alias(self.shared(local, of, node))
        elif node.type and node.type.reference and node.value:
            self.refer(local, self.place(expr.at(node.value)), expr)
        elif node.value is None and node.type and _gives_dynamic_shared(of):
            held = (self.ev.types.named(expr.at(each)) for each in node.type.arguments)
            self.variables[local] = self._dynamic(node.name, next(held, None))
        elif node.value is None and of.record and self.ev.lookup.members(of.record, of.name):
            self.variables[local] = self.lanes.unknown()
        else:
            held = self.variables[local] = self._first_value(expr, of)
            if type(held) is Cell and held.region.name == of.name:
                held.region.name = node.name  # one of a heap's has no other name
        return ZERO if type(self.variables[local]) is Alias else self.variables[local]

    def refer(self, local: Local, place: Value, at: Expr) -> None:
        is_place = type(place) in (Cell, Slot) or (
            type(place) is list and type(place[0]) in (Cell, Slot)
        )
        self.variables[local] = (
            Alias(place) if is_place else self.converted(self.load(place, at), self.declared(local))
        )

    def _assign(self, expr: Expr, node: ir.Assign) -> Value:
        value, target = self.value(expr.at(node.value)), expr.at(node.target)
        if type(node.target) is ir.Construct:
            for position, each in enumerate(node.target.arguments):
                self.store(self.place(expr.at(each)), self.part(value, position), expr.at(each))
            return value
        place = self.place(target)
        old = self.load(place, target) if node.operator else None
        if node.operator:
            value = self.operate(node.operator, old, value, expr)
        self.store(place, value, target)
        return old if node.postfix else value

    def _cast(self, expr: Expr, node: ir.Cast) -> Value:
        if node.type.reference:
            return self.load(self.place(expr), expr)
        value, to = self.value(expr.at(node.operand)), self.ev.types.of(expr)
        if isinstance(value, Term) and not to.width and not to.pointer and not to.record:
            return computed("cast", value, kind="unknown") if value.kind in INTEGERS else value
        return self.converted(value, to)

    def _unary(self, expr: Expr, node: ir.Unary) -> Value:
        operand = expr.at(node.operand)
        if node.operator == "*":
            return self.load(self.place(expr), expr)
        if node.operator == "&":
            place = self.place(operand)
            return Pointer(place) if type(place) in (Cell, Slot) else place
        value = self.value(operand)
        if node.operator == "!":
            return self.each(lambda one: computed("!", self.truth(one)), value)
        if node.operator not in _UNARY:
            return value
        return self.each(lambda one: computed(_UNARY[node.operator], self.term(one)), value)

    def each(self, function: Callable[..., Term], *operands: Value) -> Value:
        """For each component of vectors, where a scalar stands for one of copies."""
        widths = [len(each) for each in operands if type(each) is list]
        if not widths:
            return function(*operands)
        self.lanes.spend(min(widths))
        return [function(*[self.part(each, n) for each in operands]) for n in range(min(widths))]

    def _binary(self, expr: Expr, node: ir.Binary) -> Value:
        left = self.value(expr.at(node.left))
        if node.operator in ("&&", "||") and type(left) is not list:
            first = self.truth(left)
            runs = first if node.operator == "&&" else computed("!", first)
            second, _ = self._arms(runs, expr.at(node.left), expr.at(node.right), None)
            return first if second is None else computed(node.operator, first, self.truth(second))
        right = self.value(expr.at(node.right))
        return right if node.operator == "," else self.operate(node.operator, left, right, expr)

    def _conditional(self, expr: Expr, node: ir.Conditional) -> Value:
        at, arms = expr.at(node.condition), (expr.at(node.then), expr.at(node.otherwise))
        test = self.value(at)
        if type(test) is list:
            return self.each(self.choice, test, *map(self.value, arms))
        then, otherwise = self._arms(self.truth(test), at, *arms)
        if then is None or otherwise is None:
            return next((each for each in (then, otherwise) if each is not None), ZERO)
        return self.selected(self.truth(test), then, otherwise)

    def choice(self, test: Value, then: Value, otherwise: Value) -> Term:
        return computed("select", self.truth(test), self.term(then), self.term(otherwise))

    def _arms(
        self, test: Term, at: Expr, then: Expr, otherwise: Expr | None
    ) -> tuple[Value, Value]:
        """The value of each, or None where no thread takes it."""
        before = self.mask
        others = self.fork(test, at)
        first = self.value(then) if self.mask.may else None
        taken = self.switch_to(others)
        second = self.value(otherwise) if otherwise and self.mask.may else None
        self.join(before, [taken])
        return first, second

    def operate(self, op: str, a: Value, b: Value, at: Expr) -> Value:
        if isinstance(a, Term) and isinstance(b, Term):
            return self.on_scalars(op, at, a, b)
        a, b = self.as_pointer(a), self.as_pointer(b)
        if Pointer in (type(a), type(b)):
            return self._on_pointers(op, a, b, at)
        result = self.each(lambda x, y: self.on_scalars(op, at, self.term(x), self.term(y)), a, b)
        if op in ("==", "!=") and type(result) is list and at.frame.unit.language == "glsl":
            return reduce(partial(computed, "&&" if op == "==" else "||"), result)
        return result

    def _on_pointers(self, op: str, a: Value, b: Value, at: Expr) -> Value:
        pointer, other = (a, b) if type(a) is Pointer else (b, a)
        if type(other) is not Pointer and op in ("+", "-"):
            steps = self.term(other)
            return self.advanced(
                pointer, steps if op == "+" else computed("neg", as_kind(steps, "long"))
            )
        if isinstance(other, Term) and other.value == 0 and op in ("==", "!="):
            return self.truth(pointer) if op == "!=" else computed("!", self.truth(pointer))
        if op in COMPARISONS and type(other) is Pointer and type(a.to) is type(b.to) is Cell:
            if a.to.region is b.to.region:
                return computed(op, a.to.offset, b.to.offset)
        return self.lanes.unknown([self.term(a), self.term(b)])

    def on_scalars(self, op: str, at: Expr, a: Term, b: Term) -> Term:
        kind: Kind | None = None
        if op not in OPERATORS:
            return function_of(op, [a, b])
        if op in ("&&", "||") or (a.kind == b.kind == "bool" and op in "&|"):
            return computed(op[0] * 2, self.truth(a), self.truth(b))
        if at.frame.dialect.float_division:
            kind = "double" if op == "/" else None
            if op == "%":
                return computed("-", a, computed("*", computed("//", a, b), b))
            a, b = (as_kind(each, "long") if each.kind == "uint" else each for each in (a, b))
        elif op in _SIGNED and {a.kind, b.kind} == {"int", "uint"}:
            a, b = as_kind(a, "uint"), as_kind(b, "uint")
        elif op in _ARITHMETIC and {a.kind, b.kind} == {"float", "unknown"}:
            kind = "float"
        if b.value is not None and a.ids & ANY_LOCAL and not a.ids & DATA:
            if width := waves.DIVISIONS.get((op, b.value)):
                self.wave_divisions.setdefault(width, at.origin)
        return computed(op, a, b, kind=kind, origin=at.origin if op == "+" else None)

    def next_of(self, each: Expr, round_number: int | None) -> Term:
        declarators = getattr(each.node, "declarators", ())
        values = [self.lanes.unknown()] * 2
        for declarator in declarators:
            given = declarator.value
            if type(given) is ir.Call and getattr(given.callee, "name", "") == "range":
                ends = [self.term(self.value(each.at(end))) for end in given.arguments]
                start, stop, step = [*([ZERO] if len(ends) == 1 else []), *ends, ONE][:3]
                rounds = (
                    self.lanes.derived((), "int", 0)
                    if round_number is None
                    else number(round_number)
                )
                at = computed("+", as_kind(start, "long"), computed("*", rounds, step))
                values = [at, computed(">" if (step.value or 0) < 0 else "<", at, stop)]
            elif given is not None:
                self.term(self.value(each.at(given)))
            self.variables[Local(declarator.name, each.frame, each.step, declarator)] = values[0]
        return values[1]

    def hide(self, at: Expr) -> None:
        """Code that is not seen may wait at a barrier, and write any memory."""
        self.log.synchronise(at, barriers.UNKNOWN_SYNC, self.mask)
        self.log.forgotten = self.log.moment

    def _unparsed(self, expr: Expr, node: ir.Unparsed) -> Value:
        texts = expr.step.code.texts
        if not expr.step.stops and not {"return", "break", "continue"}.isdisjoint(texts):
            raise GaveUp("a statement that jumps did not parse")
        sync = barriers.sync_in_assembly(texts)
        if sync:
            self.log.synchronise(expr, sync, self.mask)
        else:
            self.hide(expr)
        held = []
        for at, text in enumerate(texts):
            if text.isidentifier() and (local := self.ev.names.local(expr.point, text, at)):
                if type(value := self.variables.get(local)) is Alias:
                    held.append(
                        self.term(Pointer(value[0]) if type(value[0]) is not list else ZERO)
                    )
                elif value is not None:
                    held.append(self.term(value))
                    if not sync and not (
                        local.declarator and "const" in local.declarator.qualifiers
                    ):
                        self.variables[local] = self.lanes.unknown(held[-1:])
        self.keep(*held)
        return self.lanes.unknown(held)


def _folded(term: Term) -> Term:
    return term if term.value is None else number(term.value, term.kind)


def _gives_dynamic_shared(of: Type | None) -> bool:
    """`SharedMemory<T>`, the usual way round the one type that an `extern` array may have."""
    if of is None or of.record is None or of.record.unit.language != "cpp":
        return False
    record, unit = of.record
    return any(
        each.scope[-1:] == (record.name,) and each.name.startswith("operator")
        for each in (*unit.mentioning("__shared__"), *unit.named_in(record.name, "operator[]"))
        if "extern" in (texts := getattr(each, "body_texts", None) or ()) and "+" not in texts
    )


def _has_scope(name: Expr) -> bool:
    """`Traits::width` is a constant, whatever else is unknown about it."""
    return bool(getattr(name.node, "scope", ()))


def _is_test(expr: Expr) -> bool:
    siblings = expr.step.parent.children if expr.step.parent else ()
    return any(arm.test is expr.step for each in siblings for arm in each.arms)
