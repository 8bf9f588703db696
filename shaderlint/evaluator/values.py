"""The value of an expression. The host and the device each say what lies outside the code."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Hashable, Iterable
from functools import partial
from typing import Self

from shaderlint import limits
from shaderlint.evaluator import operators
from shaderlint.evaluator import sources as src
from shaderlint.evaluator.aggregates import listed_part, made_part
from shaderlint.evaluator.callees import POST_INIT
from shaderlint.evaluator.calls import Calls
from shaderlint.evaluator.conditions import Conditions
from shaderlint.evaluator.effort import Effort
from shaderlint.evaluator.frames import (
    AS_WRITTEN,
    OBJECT,
    WHOLE,
    Expr,
    Field,
    Frame,
    Local,
    Made,
    Part,
    Path,
    Point,
    Stored,
    Variable,
    callee_name,
    wants_object,
)
from shaderlint.evaluator.layout import Shapes, size_of
from shaderlint.evaluator.maths import maths_value
from shaderlint.evaluator.names import Names, declarator_of
from shaderlint.evaluator.numbers import literal, nothing, stored_as
from shaderlint.evaluator.reaching import Reaching
from shaderlint.evaluator.templates import Templates
from shaderlint.evaluator.types import UNKNOWN, Type, Types
from shaderlint.evaluator.variables import Variables
from shaderlint.evaluator.writes import is_assigned, root_of
from shaderlint.languages import dialects
from shaderlint.languages.maths import ELEMENTWISE
from shaderlint.languages.scalars import COMPONENTS, swizzle
from shaderlint.names.lookup import Found, Lookup
from shaderlint.queries import Database
from shaderlint.symbolic.arithmetic import (
    Kind,
)
from shaderlint.symbolic.render import name_of
from shaderlint.symbolic.rewrite import bare, subterms, uncast, without_dividends
from shaderlint.symbolic.terms import (
    ONE,
    UNTRACED,
    ZERO,
    Term,
    apply,
    cast,
    const,
    opaque,
    unknown,
)
from shaderlint.syntax import definitions, ir

_SAME_EVERYWHERE = ("min", "max", "clamp", "abs")
"""A project's own version of these is read only on the host, where it may well round."""
_ROUNDINGS = ("ceil", "floor")
"""Its version of these counts only if it takes a divisor too, or is plain arithmetic."""
_ROUNDING_WORDS = frozenset({"/", "//", "%", "~", ">>", "div_ceil", "next_multiple_of"})
_OWN_CLASS = ("this.constructor", "type(this)", "this.__class__")
GIVEN_UP = "given up"
"""The detail of a value that is lost to a limit, and so would be with more context too."""
_ACCESSES = (ir.Name, ir.Member, ir.Index)


class Evaluator(ABC):
    """Lives for one query: it reads the project lazily, and remembers what it read."""

    max_weight = limits.MAX_KERNEL_TERM
    max_steps = limits.MAX_EVALUATION_STEPS
    has_strings = False
    follows_pointers = False
    """Whether a pointer stands for the variable that it points at."""

    def __init__(self, db: Database) -> None:
        self.db = db
        self.lookup = Lookup(db)
        self.names = Names(self)
        self.types = Types(self)
        self.templates = Templates(self)
        self.shapes = Shapes(self)
        self.calls = Calls(self)
        self.reaching = Reaching(self)
        self.conditions = Conditions(self)
        self.variables = Variables(self)
        self.effort = Effort(self.max_steps)
        self._values: dict[tuple[Expr, Path], Term] = {}
        self._keys: dict[Hashable, int] = {}
        self._made_bare: dict[ir.Node, ir.Construct] = {}
        self._counted: set[Found] = set()
        self._declarations: dict[Found | None, Expr | None] = {None: None}

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        """Its parts point at each other, so their memory would wait for the collector."""
        for part in list(vars(self).values()):
            if getattr(part, "_ev", None) is self:
                vars(part).clear()
        vars(self).clear()

    @abstractmethod
    def from_outside(self, source: src.Initial) -> src.Source | None:
        """A global, a field, or a parameter of a function whose caller is not known."""

    @abstractmethod
    def library_value(self, call: Expr, path: Path) -> Term:
        """The result of a call that is not the project's own, or that can't be followed."""

    @abstractmethod
    def written_outside(self, passed: src.Passed) -> src.Source | None:
        """A variable after a call of such a function was given it."""

    def builtin_value(self, expr: Expr, path: Path) -> Term | None:
        """For a name, an access or a cast that this side gives a meaning of its own."""
        return None

    def is_absent(self, expr: Expr, path: Path = ()) -> bool:
        """Whether a value, or a part of one, is surely null or undefined."""
        return False

    def builtin_type(self, name: ir.Name) -> Type | None:
        return None

    def library_type(self, call: Expr) -> Type:
        return UNKNOWN

    def field_writes(self, field: Stored, path: Path) -> Iterable[src.Source]:
        return ()

    def is_memory(self, target: Expr) -> bool:
        """Whether `*p` is an element of a buffer, and so not the variable that p stands for."""
        return False

    def left_by(self, passed: src.Passed, term: Term | None) -> Term | None:
        """Something better to say of a variable that a call may have written."""
        return term

    def given_by(self, call: Expr, path: Path, term: Term) -> Term:
        """The same, of the result of a call that was entered."""
        return term

    def either(self, write: src.Altered, written: Term, previous: Term | None) -> Term:
        """An element after a write that may or may not have been to it."""
        if previous is None or previous == written:
            return written
        label = f"what `{write.value.text}` may have replaced"
        return opaque("either", (written, previous, self.lost(write.value, label)))

    def function_in(self, callee: Expr) -> Expr | None:
        """The lambda or the function's name that it surely holds; for `partial(f, a)`, `f(a)`."""
        return None

    def as_object(self, maker: Hashable) -> Term:
        """A whole value, which is known by what made it or changed it last."""
        return unknown(("object", self.key(maker)), "an object", "object", detail=maker)

    def labelled(self, expr: Expr, path: Path, term: Term) -> Term:
        """The value of a variable, as an expression has just read it."""
        return term

    def fresh(self) -> int:
        return self.key(object())

    def key(self, thing: Hashable) -> int:
        """A small number for anything, so that unknowns never hash by address."""
        return self._keys.setdefault(thing, len(self._keys))

    def lost(
        self, key: Hashable, label: str, kind: Kind = "unknown", detail: object = None
    ) -> Term:
        return unknown((type(self).__name__, self.key(key)), label, "lost", kind, detail=detail)

    def tally(self, key: Hashable, name: str, start: Term) -> Term | None:
        """Something better than lost, for a count of the items that pass a test."""
        return None

    def too_deep(self, key: Hashable) -> Term:
        return self.lost(key, "a value that is too long to follow", detail=GIVEN_UP)

    def value(self, expr: Expr, path: Path = ()) -> Term:
        key = expr, path
        term = self._values.get(key)
        if term is None:
            effort = self.effort
            shortcuts = effort.shortcuts
            term = self._value(expr, path) if effort.descend() else self.too_deep(key)
            effort.depth -= 1
            # Variables are cut first, so that a count and a check on it still share them.
            if term.weight > self.max_weight and not wants_object(path):
                if isinstance(expr.node, ir.Name) or term.weight > 5 * self.max_weight:
                    term = self._summary(term, expr)
            if shortcuts == effort.shortcuts:
                self._values[key] = term
        return term

    def _summary(self, term: Term, expr: Expr) -> Term:
        """Stands for a term that is too large to reason about."""
        if term.value is not None:
            return const(term.value, term.kind, term.origin)
        if self.has_strings and (smaller := self.reduced(term)):
            return smaller
        lost = self.lost(term.digest, f"`{expr.text}`, which is too involved", term.kind, GIVEN_UP)
        return opaque("involved", (lost,), term.kind, term.origin, term.ids) if term.ids else lost

    def reduced(self, term: Term) -> Term | None:
        """A count that is too large keeps its divisors, if giving up what they divide is enough."""

        def lost(part: Term) -> Term:
            label = f"`{name_of(part)}`, which is too involved"
            return self.lost(uncast(part).digest, label, part.kind)

        smaller = without_dividends(term, self.max_weight // 8, lost)
        return smaller if smaller.weight <= self.max_weight else None

    def test(self, expr: Expr) -> Term:
        """The truth of what a branch tests."""
        return self.truth(expr)

    def truth(self, expr: Expr) -> Term:
        term = self.value(expr)
        return term if term.kind == "bool" else apply("!=", term, ZERO, origin=expr.origin)

    def index(self, expr: Expr) -> Part:
        if isinstance(expr.node, ir.Text):
            return expr.node.value
        term = self.value(expr)
        text = bare(term)
        if text.op == "opaque" and text.origin and isinstance(text.origin.node, ir.Text):
            return text.origin.node.value
        return term if term.integer is None else term.integer

    def indices(self, element: Expr) -> list[Part]:
        """A pattern takes a struct's fields by their positions."""
        node = element.node
        assert isinstance(node, ir.Index)
        parts = [self.index(element.at(index)) for index in node.indices]
        if ir.is_unpacked(node) and element.frame.unit.language != "rust":
            of = self.types.of(element.at(node.base))
            record = (of.element or UNKNOWN).record if element.step.is_each else of.record
            fields = self.types.positional(record) if record else []
            if record and isinstance(parts[0], int) and parts[0] < len(fields):
                field = self.names.field(record, fields[parts[0]], element.frame)
                return [Field(field) if isinstance(field, Stored) else field.name]
        return parts

    def whole(self, expr: Expr) -> Term:
        """A term that depends on all that an expression does, and equals it if it is a scalar."""
        return self.value(expr, () if self.types.of(expr).width == 1 else (WHOLE,))

    def component(self, expr: Expr, path: Path) -> Term:
        """As `value`, where a scalar stands for a vector of copies."""
        if path and path[-1] is not OBJECT and self.types.of(expr).width == 1:
            return self.value(expr)
        return self.value(expr, path)

    def is_scalar(self, expr: Expr) -> bool:
        """For `dim3`, which has no arithmetic: so anything computed is one number."""
        found = self.types.of(expr)
        if found != UNKNOWN and (found.width or found.name):
            return found.width == 1 or not (found.width or found.record or found.is_array)
        node = expr.node
        if isinstance(node, ir.Conditional):
            return self.is_scalar(expr.at(node.then))
        if isinstance(node, (ir.Name, ir.Call, ir.Member)):
            whole = self.value(expr)
            return whole.value is not None or whole.kind != "unknown"
        return isinstance(node, (ir.Binary, ir.Unary))

    def converted(self, expr: Expr, path: Path, to: Type) -> Term:
        """The part of a value that is stored in, or passed as, something of a declared type."""
        node = expr.node
        if isinstance(node, ir.Construct) and node.type is None and to != UNKNOWN:
            is_list = expr.step.is_each and node.last == len(expr.step.code.texts) - 1
            to = Type("[]", element=to) if is_list else to
            return self._made(expr, to, path)
        if wants_object(path):
            return self.value(expr, path)
        if to.name == "dim3" and path and path[0] != WHOLE and self.is_scalar(expr):
            if COMPONENTS.get(path[0]):
                return ONE
            return cast(self.value(expr), "uint")
        may_truncate = to.width == 1 and not path and expr.frame.dialect.shader
        if may_truncate and self.types.of(expr).width > 1:
            path = ("x",)
        if to.record and not expr.frame.dialect.shader and self.types.of(expr).width == 1:
            return self.unfollowed(expr, path)  # by a converting constructor
        term = self.component(expr, path)
        part = self.types.part(to, path)
        return stored_as(term, part, expr.frame) if part.width == 1 else term

    def _value(self, expr: Expr, path: Path) -> Term:
        node = expr.node
        if path and path[-1] is OBJECT:
            return self._whole_value(expr, path)
        # Most nodes are of these few kinds, and `match` is slow to tell them apart.
        if type(node) in _ACCESSES:
            return self.builtin_value(expr, path) or self.access(expr, path)
        if type(node) is ir.Binary:
            return operators.binary(self, expr, node, path)
        if type(node) is ir.Number:
            return literal(expr, node) or self.unfollowed(expr, path)
        match node:
            case ir.Call():
                return self._call(expr, node, path)
            case ir.Cast():
                return self.builtin_value(expr, path) or operators.converted_by_cast(
                    self, expr, node, path
                )
            case ir.Unary():
                return self.builtin_value(expr, path) or operators.unary(self, expr, node, path)
            case ir.Conditional():
                return operators.conditional(self, expr, node, path)
            case ir.Construct():
                return self._made(expr, self.types.of(expr), path)
            case ir.Assign():
                return operators.assignment(self, expr, node, path)
            case ir.Declarator() if node.value is not None:
                return self.value(expr.at(node.value), path)
            case ir.Declare() if node.declarators:
                return self.value(expr.at(node.declarators[0]), path)
            case ir.SizeOf():
                size = size_of(self, expr.at(node.operand))
                return (
                    const(size, "long", expr.origin)
                    if size
                    else self.lost(expr.text, expr.text, "long")
                )
            case ir.Text():
                return opaque(node.value, (), origin=expr.origin)
            case ir.Member():
                return self.access(expr, path)
            case ir.Mapped() | ir.Repeated() if path:
                return self.variables.value(listed_part(self, expr, path)) or self.unfollowed(
                    expr, path
                )
            case ir.Opaque():
                return self.builtin_value(expr, path) or self.unfollowed(expr, path)
        return self.unfollowed(expr, path)

    def _whole_value(self, expr: Expr, path: Path) -> Term:
        """Follows copies and branches. Whoever asked decides which calls are worth entering."""
        match node := expr.node:
            case _ if path[0] is AS_WRITTEN:
                pass
            case ir.Name() | ir.Member():
                return self.access(expr, path)
            case ir.Cast() if path[1:] or not self.types.of(expr).width:
                return self.value(expr.at(node.operand), path)
            case ir.Unary(operator="&" | "*" | "..."):
                return self.value(expr.at(node.operand), path)
            case ir.Conditional():
                return operators.conditional(self, expr, node, path)
            case ir.Assign(operator="" | "??") | ir.Declarator() if node.value is not None:
                return self.value(expr.at(node.value), path)
            case ir.Mapped() | ir.Repeated() if path[1:] and (
                part := listed_part(self, expr, path)
            ):
                return self.variables.value(part) or self.unfollowed(expr, path)
            case ir.Construct():
                return self._made(expr, self.types.of(expr), path)
            case ir.Call() if path[1:] and (made := self.types.constructed(expr)):
                return self._made(expr, made, path)
        return self.as_object(Made(expr, path[:-1]))

    def unfollowed(self, expr: Expr, path: Path) -> Term:
        return self.lost((expr, path), f"`{expr.text}`").at(expr.origin)

    def access(self, expr: Expr, path: Path) -> Term:
        node = expr.node
        if isinstance(node, ir.Index):
            parts = self.indices(expr)
            if self.types.of(expr.at(node.base)).width and isinstance(parts[0], int):
                parts[0] = "xyzw"[parts[0] % 4]
            return self.labelled(expr, path, self.value(expr.at(node.base), (*parts, *path)))
        if isinstance(node, ir.Member) and root_of(node) is not node:
            variable = self.qualified(expr)
            if variable is None:
                return self.labelled(expr, path, self._member(expr, node, path))
        elif isinstance(node, ir.Name) and node.name == "this":
            if not path or not isinstance(path[0], str) or path[0] is OBJECT:
                return self.own_object(expr, path)
            variable = self.names.field(self.names.own_class(expr.frame), path[0], expr.frame)
            return self.read(expr, variable, path[1:])
        elif expr.frame.function is None and getattr(node, "name", "") in expr.frame.arguments:
            return self.value(expr.frame.arguments[getattr(node, "name", "")], path)
        else:
            variable = self.names.variable(expr)
        if isinstance(node, ir.Name) and isinstance(variable, Stored):
            if node.name in ("null", "nullopt"):
                return nothing(expr)
            if node.scope and variable.found is None:
                # A trait of a type that is left to the callers.
                words = (
                    self.calls.template_parameter(expr.frame, each)
                    for each in expr.step.code.texts[node.first : node.last]
                )
                if open_type := next(filter(None, words), None):
                    variable, path = open_type, (node.name, *path)
            elif not node.scope and (bound := self.calls.template(expr.frame, node.name)):
                return self.value(bound, path)
            elif not node.scope:
                variable = self.calls.template_parameter(expr.frame, node.name) or variable
        return self.labelled(expr, path, self.read(expr, variable, path))

    def own_object(self, this: Expr, path: Path) -> Term:
        """`this` as a whole, or by an index."""
        return self.unfollowed(this, path)

    def _member(self, expr: Expr, node: ir.Member, path: Path) -> Term:
        base = expr.at(node.base)
        if expr.frame.dialect.script and base.text in _OWN_CLASS:
            this = ir.Name(node.base.first, node.base.last, "this")
            return self.value(expr.at(ir.Member(node.first, node.last, this, node.name)), path)
        letters = swizzle(node.name)
        owner = self.types.of(base).object
        if (
            letters
            and not wants_object(path)
            and (owner.width or (expr.frame.dialect.shader and not owner.record))
        ):
            if len(letters) == 1:
                return self.component(base, (letters,))
            chosen = COMPONENTS.get(path[0], path[0]) if path else None
            if isinstance(chosen, int) and chosen < len(letters):
                return self.component(base, (letters[chosen],))
            return opaque("parts", [self.component(base, (letter,)) for letter in letters])
        if node.name in ("value", "Value") and (owner.width == 1 or owner.name == "Lazy"):
            return self.value(base, path)  # an enumerator's, a nullable's, or a lazy one
        if record := owner.record or self._only_owner(expr.frame.unit, node.name, path):
            members = self.lookup.members(record, node.name)
            if members and isinstance(members[0].definition, definitions.Function):
                return self._property(expr, members[0], path)
            field = self.names.field(record, node.name, expr.frame)
            if isinstance(field, Stored) and field.found:
                return self.value(base, (Field(field), *path))
        return self.value(base, (node.name, *path))

    def _only_owner(self, unit: definitions.Unit, name: str, path: Path) -> Found | None:
        """Rust infers types that we can't, but a field's name may belong to one struct alone."""
        if unit.language != "rust":
            return None
        fields = self.lookup.fields_named(unit, name, is_sought_afar=wants_object(path))
        first = fields[0] if len(fields) == 1 else None
        return first and self.lookup.owner(first.unit, first.definition.scope)

    def _property(self, expr: Expr, found: Found, path: Path) -> Term:
        if wants_object(path) and not getattr(found.definition, "is_property", True):
            return self.as_object(Made(expr, path[:-1]))
        if overridden := self.overridden(expr, found, path):
            return self.variables.value(overridden) or self.unfollowed(expr, path)
        assert isinstance(found.definition, definitions.Function)
        frame = self.calls.enter_as(expr, found) if found.definition.is_property else None
        return (self.result(frame, path) if frame else None) or self.unfollowed(expr, path)

    def overridden(self, use: Expr, member: Found, path: Path) -> src.Source | None:
        """What a virtual property or method gives in each class, if any class overrides it."""
        overrides = self.lookup.overrides(member)
        if not overrides or member.unit.language == "cpp":
            return None
        which = unknown(("class", member.definition.scope), "the class", "choice", "int")

        def given_by(found: Found) -> src.Source | None:
            has_body = isinstance(found.definition, definitions.Function)
            frame = self.calls.enter_as(use, found) if has_body else None
            return self.returned(frame, path) if frame else None

        def is_of(found: Found) -> Term:
            return apply("==", which, const(self.key(found.definition.scope)))

        bodies = (*overrides, member)
        return src.Branched([(partial(is_of, each), partial(given_by, each)) for each in bodies])

    def scoped(self, expr: Expr) -> list[Found] | None:
        """The definitions that `A.b` means where A is a type, a namespace or a module."""
        node, frame = expr.node, expr.frame
        assert isinstance(node, ir.Member)
        base = node.base
        if frame.unit.language in ("cpp", "glsl", "wgsl", "rust"):
            return None
        if isinstance(base, ir.Member) and frame.unit.language == "python":
            root = root_of(base)
            if (
                root
                and frame.unit.imported(root.name)
                and (module := self.lookup.module(frame.unit, expr.at(base).text))
            ):
                return self.lookup.find(module, node.name, ())
        if isinstance(base, ir.Member):
            outer = self.scoped(expr.at(base)) or self.names.in_namespace(expr.at(base))
        elif isinstance(base, ir.Name) and not self.names.local(expr.point, base.name, base.first):
            imported = frame.unit.imported(base.name)
            if imported and imported.member is None:
                module = self.lookup.module(frame.unit, imported.module)
                return self.lookup.exported(module, node.name) if module else None
            if imported and frame.unit.language == "python":
                joint = "" if imported.module.endswith(".") else "."
                if module := self.lookup.module(
                    frame.unit, f"{imported.module}{joint}{imported.member}"
                ):
                    return self.lookup.find(module, node.name, ())
            outer = None if base.name == "this" else self.names.definitions(expr.at(base))
        else:
            return None
        for found in outer or ():
            if isinstance(found.definition, definitions.Record):
                return self.lookup.members(found, node.name)
        return None

    def qualified(self, expr: Expr) -> Variable | None:
        assert isinstance(expr.node, ir.Member)
        found = self.scoped(expr)
        return self.names.stored(expr.node.name, found, expr.frame) if found else None

    def read(self, expr: Expr, variable: Variable, path: Path) -> Term:
        if isinstance(variable, Stored) and variable.found:
            is_function = isinstance(variable.found.definition, definitions.Function)
            if is_function or (
                variable.found.unit.language == "csharp" and self.lookup.overrides(variable.found)
            ):
                return self._property(expr, variable.found, path)
        source = self.source(expr, variable, path)
        term = self.variables.value(source, self.types.declared(variable))
        return term or self.lost((variable, path), f"`{variable.name}`, which is never set")

    def source(self, expr: Expr, variable: Variable, path: Path) -> src.Source:
        if isinstance(variable, Stored) and (constant := self.constant(variable, path)):
            return constant
        return self.reaching.at(expr, variable, path)

    def declaration(self, variable: Variable) -> Expr | None:
        """A variable's declarator, where it stands."""
        if isinstance(variable, Local):
            declarator = variable.declarator
            return Expr(declarator, variable.step, variable.frame) if declarator else None
        found = variable.found
        if variable.within and found and (declarator := declarator_of(found)):
            assert isinstance(found.definition, definitions.Variable)
            return Expr(declarator, *self.calls.lone(found.definition.code, variable.within))
        if found is not None and found not in self._declarations:
            self._declarations[found] = None
            if declarator := declarator_of(found):
                assert isinstance(found.definition, definitions.Variable)
                point = self.calls.lone(found.definition.code, self.calls.file(found))
                self._declarations[found] = Expr(declarator, *point)
        return self._declarations[found]

    def constant(self, variable: Stored, path: Path) -> src.Source | None:
        """The initialiser of a global or a field that nothing can change."""
        declaration = self.declaration(variable)
        if declaration is None or variable.found is None:
            return None
        declarator = declaration.node
        assert isinstance(declarator, ir.Declarator)
        if declarator.value is None or not declarator.qualifiers & dialects.CONSTANT_QUALIFIERS:
            return None
        if declarator.type is not None and declarator.type.pointer and not variable.within:
            return None
        if "enumerator" in declarator.qualifiers and isinstance(declarator.value, ir.Binary):
            self._count_up_to(variable.found)
        return src.Assigned(declaration.at(declarator.value), path)

    def _count_up_to(self, enumerator: Found) -> None:
        """Value an enum from its start, as the chain back from its end can be hundreds long."""
        enum = self.lookup.owner(enumerator.unit, enumerator.definition.scope)
        if enum is None or enum in self._counted:
            return
        self._counted.add(enum)
        assert isinstance(enum.definition, definitions.Record)
        if len(enum.definition.fields) < limits.MAX_CALL_DEPTH:
            return
        frame = self.calls.file(enumerator)
        bound, self.effort.bound = self.effort.bound, 0
        steps = self.effort.steps
        for field in enum.definition.fields:
            if field.declarator is not None and field.declarator.value is not None:
                expr = Expr(field.declarator.value, *self.calls.lone(field.code, frame))
                value = self.value(expr).integer
                if value is not None:
                    self._values[expr, ()] = const(value, origin=expr.origin)
        self.effort.bound, self.effort.steps = bound, steps

    def unset(self, source: src.Unset) -> src.Source | None:
        """A variable that is declared with no value."""
        declared = self.types.declared(source.variable)
        if declared.name == "dim3":
            return src.Given(ONE)
        if declared.record and source.path and isinstance(source.path[0], str):
            if made := self._by_default_constructor(source.variable):
                return src.Assigned(made, source.path)
            field = self.names.field(
                declared.record, source.path[0], self.calls.file(declared.record)
            )
            declaration = self.declaration(field)
            if (
                declaration
                and isinstance(declaration.node, ir.Declarator)
                and declaration.node.value
            ):
                value = declaration.at(declaration.node.value)
                return src.Assigned(value, source.path[1:], partial(self.types.declared, field))
        return None

    def _by_default_constructor(self, variable: Variable) -> Expr | None:
        """`T name;` runs a constructor in C++, if there is one."""
        declaration, record = self.declaration(variable), self.types.declared(variable).record
        if not (declaration and record and record.unit.language == "cpp"):
            return None
        node = declaration.node
        assert isinstance(node, ir.Declarator)
        if not self.lookup.members(record, record.definition.name) or not isinstance(
            variable, Local
        ):
            return None
        made = self._made_bare.setdefault(node, ir.Construct(node.first, node.last, node.type, ()))
        return declaration.at(made) if self.calls.enter(declaration.at(made)) else None

    def initial(self, source: src.Initial) -> src.Source | None:
        """Where a value comes from that its function has not written."""
        variable, path, frame = source.variable, source.path, source.frame
        if isinstance(variable, Local):
            if variable.frame is frame and variable.name in frame.arguments:
                return src.Assigned(frame.arguments[variable.name], path)
            if variable.frame is frame and not variable.is_parameter:
                return None
            if variable.frame is not frame and _has_own(frame, variable.name):
                return src.Given(self.lost(source, f"`{variable.name}`, a lambda's own"))
            if variable.frame is not frame and self._is_left_behind(variable, frame):
                assert frame.closure is not None
                return self.reaching.before(frame.closure, variable, path)
        elif frame.function is None and frame.closure and frame.closure.step.kind == "code":
            return self.reaching.before(frame.closure, variable, path)
        elif variable.owner and frame.name == POST_INIT and frame.call and not frame.receiver:
            made = self.types.of(frame.call)
            return made_part(self, frame.call, made, (variable.name, *path), is_done=False)
        elif variable.owner and (base := self.calls.base_constructor(frame)):
            return self.reaching.at_exit(base, variable, path)
        elif variable.owner is not None and frame.receiver is not None:
            return src.Assigned(frame.receiver, (Field(variable), *path))
        elif frame.receiver and not variable.found and _is_own_member(frame, variable.name):
            return src.Assigned(frame.receiver, (variable.name, *path))  # of an object literal
        if frame.call is not None and not (isinstance(variable, Local) and variable.frame is frame):
            if not (isinstance(variable, Stored) and self.calls.is_constructor(frame)):
                last = frame.call.node.last  # Its receiver and its arguments come first.
                return self.reaching.at(frame.call.at(ir.Opaque(last, last)), variable, path)
        return self.from_outside(source)

    def _is_left_behind(self, captured: Local, frame: Frame) -> bool:
        """Whether a closure sees a variable as it was: it has a copy, or has outlived its maker."""
        maker, name = frame.closure, captured.name
        if maker is None or maker.step.kind != "code":
            return False
        if frame.function is None or frame.function.copies(name):
            return True
        caller = frame
        while caller.call is not None and caller is not captured.frame:
            caller = caller.call.frame
        is_over = frame.call is not None and captured.frame.call is not None
        return is_over and caller is not captured.frame and self.is_settled(captured, ())

    def is_settled(self, captured: Local, path: Path) -> bool:
        """Whether a variable stays as it is once a function has captured it."""
        return False

    def _made(self, expr: Expr, of: Type, path: Path) -> Term:
        node = expr.node
        assert isinstance(node, (ir.Call, ir.Construct))
        if path and type(path[0]) is Field and not (of.record or getattr(node, "type", True)):
            if expr.frame.unit.language == "cpp" and path[0].variable.owner:
                of = self.types.of_record(path[0].variable.owner)  # Braces give no type.
        if wants_object(path):
            is_written_out = not self.calls.candidates(expr) or path[0] in node.names
            source = made_part(self, expr, of, path) if is_written_out else None
            return self.variables.value(source) or self.as_object(Made(expr, path[:-1]))
        if of.width == 1 and len(node.arguments) == 1:
            term = self.converted(expr.at(node.arguments[0]), (), of)
            return term.at(expr.origin) if term.op == "cast" else term
        if not path or path == (WHOLE,):
            parts = [self.whole(expr.at(argument)) for argument in node.arguments]
            if parts:
                return opaque("parts", parts, origin=expr.origin)
            # A class may convert to any number, as `integral_constant<int, 32>{}` does.
            is_zero = path or of.width or of.pointer or not of.name
            return ZERO if is_zero else self.unfollowed(expr, path)
        found = self.variables.value(made_part(self, expr, of, path))
        if found is None:
            return self.library_value(expr, path)
        part = self.types.part(of, path)
        return cast(found, part.kind) if part.width == 1 else found

    def _call(self, expr: Expr, node: ir.Call, path: Path) -> Term:
        if made := self.types.constructed(expr):
            return self._made(expr, made, path)
        name = callee_name(node)
        if name == "range" and path and isinstance(path[0], Term):
            start, _, step = self.conditions.range_of(expr)
            return apply("+", start, apply("*", path[0], step), origin=expr.origin)
        if known := self.builtin_value(expr, path):
            return known
        meaning = ELEMENTWISE.get(name)
        is_same = meaning in _SAME_EVERYWHERE or (meaning in _ROUNDINGS and not node.arguments[1:])
        if is_same and (known := maths_value(self, expr, path)):
            return self._own_maths(expr, path, meaning in _ROUNDINGS) or known
        if known := self.entered_result(expr, path) or maths_value(self, expr, path):
            return known
        if name in dialects.UNWRAPPING_FUNCTIONS and len(node.arguments) == 1:
            return self.value(expr.at(node.arguments[0]), path)
        if isinstance(node.callee, ir.Member) and name in dialects.UNWRAPPING_METHODS:
            if not node.arguments or name == "expect":
                return self.value(expr.at(node.callee.base), path)
        return self.library_value(expr, path)

    def _own_maths(self, call: Expr, path: Path, is_rounding: bool) -> Term | None:
        """What a project's function with a library's name gives, where that is something else."""
        if is_rounding:
            own = self.entered_result(call, path)
            is_plain = own and all(part.op != "select" for part in subterms(own))
            return own if own and is_plain and not own.ids & UNTRACED else None
        is_standard = "std" in getattr(call.node.children()[0], "scope", ())
        found = None if is_standard or not self.has_strings else self.calls.definition(call)
        is_other = found and not _ROUNDING_WORDS.isdisjoint(self.calls.root(found).flow.words)
        return self.entered_result(call, path) if is_other else None

    def entered_result(self, call: Expr, path: Path) -> Term | None:
        """What a call of one of the project's functions gives."""
        for found in self.calls.candidates(call)[:1]:
            if term := self.variables.value(self.overridden(call, found, path)):
                return term
        frame = self.calls.enter(call)
        result = self.result(frame, path) if frame else None
        return result and self.given_by(call, path, result)

    def returned(self, frame: Frame, path: Path) -> src.Source | None:
        """Where the value that a call gives comes from."""
        arms = []
        for step in () if "yield" in frame.flow.words else frame.flow.returns:
            statement = Point(step, frame).expr
            if not isinstance(statement.node, ir.Jump):
                return None
            if statement.node.value is not None:
                value = partial(src.Assigned, statement.at(statement.node.value), path)
                arms.append((partial(self.conditions.taken, statement.point), value))
        return src.Branched(arms) if arms else None

    def result(self, frame: Frame, path: Path) -> Term | None:
        signature = frame.function.signature if frame.function else None
        returns = signature.returns if signature else None
        declared = self.types.named(frame.in_head(returns)) if returns else UNKNOWN
        return self.variables.value(self.returned(frame, path), declared)


def _is_own_member(frame: Frame, name: str) -> bool:
    is_method = frame.unit.language == "javascript" and "this" in frame.flow.words
    return is_method and any(
        f"this.{name}" in "".join(s.code.texts) for s in frame.flow.holding(name)
    )


def _has_own(frame: Frame, name: str) -> bool:
    """Whether a lambda gives what it captures another value, when it is made or when it runs."""
    function = frame.function
    if function is None or not function.captures:
        return False
    if "mutable" in function.head.texts and function.copies(name):
        return is_assigned(frame.flow, name)
    plain = (f"{name}={name}", f"{name}=std::move({name})")
    return any(each.startswith(name + "=") and each not in plain for each in function.captures)
