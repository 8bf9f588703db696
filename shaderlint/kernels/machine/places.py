"""Variables and memory: where a part of one lies, and how it is loaded, stored and merged."""

from __future__ import annotations

from abc import abstractmethod
from collections.abc import Hashable

from shaderlint.evaluator.frames import Expr, Frame, Part, Path, Stored
from shaderlint.evaluator.layout import layout_of
from shaderlint.evaluator.types import UNKNOWN, Type
from shaderlint.kernels.evaluator import DeviceEvaluator
from shaderlint.kernels.machine.control import Control
from shaderlint.kernels.machine.lanes import (
    DATA,
    FETCHED,
    LUMPED,
    TICKET,
    UNSEEN,
    WHOLE,
    Derived,
    Lanes,
    ids_in,
    is_known,
)
from shaderlint.kernels.machine.memory import Region
from shaderlint.kernels.machine.trace import Setup
from shaderlint.kernels.machine.values import (
    Cell,
    Pointer,
    Slot,
    Subscript,
    Team,
    Uniform,
    Value,
    as_scalar,
    computed,
    function_of,
    may_vary,
    moved,
    number,
    part_of,
)
from shaderlint.kernels.memory import resource_kind
from shaderlint.languages.barriers import Memory
from shaderlint.languages.scalars import COMPONENTS, swizzle
from shaderlint.symbolic.arithmetic import FLOATS
from shaderlint.symbolic.terms import ZERO, Term

ANY_SIZE = 1 << 36
"""Taken for a type whose size is not known. Each of its parts gets `_ANY_LENGTH` times less."""
_ANY_LENGTH = 1 << 12
_ROW, _RESOURCE = 1 << 22, 1 << 80
"""From one coordinate of an image to the next, and from one of an array of resources."""
_MOST_CHOICES = 64


class Places(Control):
    def __init__(self, ev: DeviceEvaluator, frame: Frame, setup: Setup, lanes: Lanes) -> None:
        super().__init__(lanes)
        self.ev, self.root, self.setup = ev, frame, setup
        self._sizes: dict[Type, int] = {}
        self._offsets: dict[tuple[Type, str], int] = {}

    @abstractmethod
    def initial(self, variable: Stored) -> Value:
        """What a global holds before the kernel assigns it."""

    def length_of(self, array: Type) -> int | None:
        length = array.length and self.lanes.integer(self.term(self.value(array.length)))
        return length if length and length > 0 else None

    def size_of(self, of: Type) -> int:
        if of not in self._sizes:
            self._sizes[of] = ANY_SIZE
            if of.is_array and of.element:
                self._sizes[of] = (self.length_of(of) or _ANY_LENGTH) * self.size_of(of.element)
            elif size := self.ev.memory.element_bytes(of, self.root) or of.bytes * of.width:
                self._sizes[of] = size
            elif sizes := [self.size_of(each) for each in self.fields(of).values()]:
                self._sizes[of] = sum(sizes)
        return self._sizes[of]

    def fields(self, of: Type) -> dict[str, Type]:
        names = (
            [each.definition.name for each in self.ev.types.fields(of.record)] if of.record else []
        )
        return {name: self.ev.types.part(of, (name,)) for name in names}

    def region(self, key: Hashable, name: str, kind: Memory, is_coherent: bool = False) -> Region:
        key = dict(self.setup.aliases).get(name, key)
        return self.log.regions.setdefault(key, Region(name, kind, is_coherent=is_coherent))

    def resource(
        self, name: str, of: Type, is_coherent: bool = False, key: Hashable = None
    ) -> Cell:
        kind: Memory = "image" if resource_kind(of) == "image" else "buffer"
        return Cell(self.region(key or name, name, kind, is_coherent), of, ANY_SIZE, is_whole=True)

    def pointer_to(self, region: Region, element: Type | None, offset: Term = ZERO) -> Pointer:
        return Pointer(Cell(region, element or UNKNOWN, self.size_of(element or UNKNOWN), offset))

    def member(self, whole: Value, name: str) -> Value:
        if type(whole) is Pointer:
            whole = whole.to
        letters = swizzle(name)
        if type(whole) is list:
            picked = [whole[min(COMPONENTS[each], len(whole) - 1)] for each in letters or ""]
            return picked[0] if len(picked) == 1 else picked or part_of(self.term(whole), name)
        if type(whole) in (Cell, Slot, Uniform):
            if letters and whole.type.width:
                picked = [self.element(whole, number(COMPONENTS[each])) for each in letters]
                return picked if picked[1:] else picked[0]
            of = self.ev.types.part(whole.type, (name,))
            if type(whole) is Cell:
                return self._field(whole, name, of)
            return whole._replace(type=of, path=(*whole.path, name))
        if letters and type(whole) is not dict and self.root.dialect.shader:
            picked = [self.part(whole, COMPONENTS[each]) for each in letters]
            return picked if picked[1:] else picked[0]
        return self.part(whole, name)

    def _field(self, cell: Cell, name: str, of: Type) -> Value:
        if cell.type.pointer:
            return part_of(self.term(cell), name)
        if cell.is_whole and cell.region.kind != "shared":
            inner = self.resource(f"{cell.region.name}.{name}", of, cell.region.is_coherent)
            return inner._replace(size=self.size_of(of), offset=cell.offset)
        size = self.size_of(of) if cell.type.record else max(cell.size // _ANY_LENGTH, 1)
        if (cell.type, name) not in self._offsets:
            layout = layout_of(self.ev.shapes.of_type(cell.type, self.root), self.ev.packing)
            offsets = {each.name: each.offset for each in layout.fields} if layout else {}
            fields = self.fields(cell.type)
            before = list(fields.values())[: [*fields, name].index(name)]
            guess = sum(map(self.size_of, before)) if name in fields else len(self._offsets) * size
            self._offsets[cell.type, name] = offsets.get(name, guess)
        offset = moved(cell.offset, number(self._offsets[cell.type, name]), 1)
        return Cell(cell.region, of, size, offset, (*self._path(cell), f".{name}"))

    def _path(self, cell: Cell) -> tuple[Subscript | str, ...]:
        if cell.path or cell.is_whole:
            return cell.path
        return (Subscript(computed("//", cell.offset, number(cell.size, "long")), None, cell.size),)

    def element(self, whole: Value, index: Value) -> Value:
        if type(whole) is Uniform and (whole.type == UNKNOWN or whole.type.record):
            if not self.root.dialect.shader:
                # An accessor, or one of Numba's arrays.
                whole = self.resource(".".join(map(str, (whole.name, *whole.path))), UNKNOWN)
        if type(whole) is Cell:
            return self._element(whole, index)
        index = self.term(index)
        if type(whole) is Pointer:
            return self.advanced(whole, index).to
        part = index if index.value is None else int(index.value)
        if type(whole) in (Slot, Uniform):
            if whole.type.width == 1:
                return whole
            of = self.ev.types.part(whole.type, (0,))
            if type(whole) is Uniform and whole.type.width and isinstance(part, int):
                part = "xyzw"[part % 4]
            return whole._replace(type=of, path=(*whole.path, part))
        return self.part(whole, part)

    def _element(self, cell: Cell, index: Value) -> Value:
        region, of = cell.region, cell.type
        if of.pointer or (of.width == 1 and not self.root.dialect.shader):
            return part_of(self.term(cell), self.term(index))
        if of.width == 1:
            region.is_lost |= self.term(index).value != 0  # this variant does not compile
            return cell
        inner = self.ev.types.part(of, (0,))
        if of.is_array and (resource_kind(inner) or self._is_block(cell, inner)):
            return cell._replace(type=inner, offset=moved(cell.offset, self.term(index), _RESOURCE))
        if region.kind == "image" and cell.is_whole:
            size, indices = 16, self.coordinates(cell, index)
            inner = inner if inner.width else UNKNOWN
        else:
            indices = (
                [self.term(each) for each in index] if type(index) is list else [self.term(index)]
            )
            size = self.size_of(inner) if of.element or cell.is_whole else cell.size // _ANY_LENGTH
            size = (of.bytes or cell.size // of.width) if of.width else max(size, 1)
        offset, length = cell.offset, self.length_of(of) if of.is_array else None
        for at, each in enumerate(indices):
            offset = moved(offset, each, size * _ROW**at)
        if of.width and indices[0].value is not None:
            path = (*self._path(cell), "." + "xyzw"[int(indices[0].value) % 4])
        else:
            path = (*self._path(cell), *(Subscript(each, length, size) for each in indices))
        return Cell(region, inner, size, offset, path)

    def _is_block(self, cell: Cell, of: Type) -> bool:
        is_block = of.record is not None and getattr(of.record.definition, "kind", "") == "block"
        return is_block and cell.is_whole

    def coordinates(self, image: Cell, index: Value) -> list[Term]:
        name = image.type.name.lower()
        rank = next((n for n in (1, 2, 3) if f"{n}d" in name), 3 if "cube" in name else 1)
        rank += "array" in name and "cube" not in name
        return [as_scalar(self.part(index, axis), Type(kind="int")) for axis in range(rank)]

    def advanced(self, pointer: Pointer, steps: Term) -> Pointer:
        to = pointer.to
        if steps.value == 0:
            return pointer
        if isinstance(to, Cell):
            return Pointer(Cell(to.region, to.type, to.size, moved(to.offset, steps, to.size)))
        last = to.path[-1] if to.path else ""
        if isinstance(last, str):
            return Pointer(Slot(to.key, to.type, (*to.path, self.lanes.unknown([steps]))))
        index = computed("+", last if isinstance(last, Term) else number(last), steps)
        part = index if index.value is None else int(index.value)
        return Pointer(to._replace(path=(*to.path[:-1], part)))

    def as_pointer(self, value: Value) -> Value:
        """An array stands for the address of its first element."""
        if type(value) in (Cell, Slot) and value.type.is_array:
            return Pointer(self.element(value, ZERO))
        return value

    def part(self, whole: Value, part: Part) -> Value:
        """Of a value, as opposed to a place."""
        if isinstance(whole, Term):
            return part_of(whole, COMPONENTS.get(part, part))
        if type(whole) not in (list, dict):
            if type(whole) is Team:
                return self.lanes.unknown()
            index = number(part) if isinstance(part, int) else part
            inner = (
                self.member(whole, index) if isinstance(index, str) else self.element(whole, index)
            )
            return self.load(inner, self.root.in_head(self.root.flow.head.code.node))
        parts = whole if type(whole) is dict else dict(enumerate(whole))
        if not isinstance(part, Term):
            part = part if part in parts else COMPONENTS.get(part, part)
            if part in parts:
                return parts[part]
            return (
                self.part(parts[None], part) if None in parts else part_of(self.term(whole), part)
            )
        sample = parts.get(0)
        if type(sample) is list and all(type(each) is list for each in parts.values()):
            columns = (
                {key: self.part(parts[key], axis) for key in parts} for axis in range(len(sample))
            )
            return [self.part(column, part) for column in columns]
        if not isinstance(sample, Term) or len(parts) > _MOST_CHOICES:
            return part_of(self.term(whole), part)
        return self._chosen({key: self.term(each) for key, each in parts.items()}, part, sample)

    def _chosen(self, parts: dict[Hashable, Term], index: Term, sample: Term) -> Term:
        lanes, args = self.lanes, [index, *parts.values()]
        other = function_of("[]", args)

        def pick(thread: int, at: float) -> float:
            return lanes.at(parts.get(at, other) if is_known(at) else other, thread)  # type: ignore[no-any-return]

        def compute() -> list[float]:
            lanes.spend(4 * lanes.row_cost)
            return list(map(pick, range(lanes.count), lanes.each(index)))

        return lanes.derived(args, sample.kind, ids_in(args), compute)

    def held(self, key: Hashable) -> Value:
        value = self.variables.get(key)
        if value is None:
            return self.initial(key) if isinstance(key, Stored) else self.lanes.unknown()
        return value

    def load(self, place: Value, at: Expr) -> Value:
        kind = type(place)
        if kind is Slot:
            if place.type.is_array and not at.frame.dialect.shader:
                return place
            value = self.held(place.key)
            for part in place.path:
                value = self.part(value, part)
            return value
        if kind is list:
            return [self.term(self.load(each, at)) for each in place]
        if kind is Uniform:
            return self._of_uniform(place, at)
        if kind is not Cell or self.is_handle(place):
            return place
        width = place.type.width
        if width > 1 and place.region.kind == "shared":
            return [self.load(self._element(place, number(n)), at) for n in range(width)]
        term = self.log.load(place, self.mask, at)
        if width == place.type.bytes == 1 and place.type.kind == "int":
            return as_scalar(term, place.type)
        return [part_of(term, axis) for axis in range(width)] if width > 1 else term

    def is_handle(self, cell: Cell) -> bool:
        if cell.type.is_array or not cell.is_whole:
            return cell.type.is_array
        is_array_object = cell.type == UNKNOWN and self.root.dialect.script
        return is_array_object or bool(resource_kind(cell.type))

    def _of_uniform(self, uniform: Uniform, at: Expr) -> Value:
        of, path = uniform.type, uniform.path
        if of.width > 1:
            return [uniform.read((*path, axis)) for axis in "xyzw"[: of.width]]
        if of.width or not (of.pointer or resource_kind(of)):
            return uniform.read(path) if of.width else uniform
        name = ".".join(str(part) for part in (uniform.name, *path) if not isinstance(part, Term))
        offset = ZERO
        for part in path:
            offset = moved(offset, part, _RESOURCE) if isinstance(part, Term) else offset
        if of.pointer:
            return self.pointer_to(self.region(name, name, "buffer"), of.element, offset)
        return self.resource(name, of)._replace(offset=offset)

    def store(self, place: Value, value: Value, at: Expr) -> None:
        if type(place) is list:
            for axis, each in enumerate(place):
                self.store(each, self.part(value, axis), at)
        elif type(place) is Slot:
            value = self.converted(value, place.type)
            if place.path:
                value = self._replaced(self.held(place.key), place.path, value)
            self.variables[place.key] = value
        elif type(place) is not Cell:
            self.keep(value, place)
        elif type(value) is dict and place.type.record and _came_from(value.get(None), place):
            # The other fields get back what they held, which no reader can tell.
            for name in filter(None, value):
                if value[name] != part_of(value[None], name):
                    self.store(self.member(place, name), value[name], at)
        elif place.type.width > 1 and place.region.kind == "shared":
            self.store(
                [self._element(place, number(n)) for n in range(place.type.width)], value, at
            )
        else:
            self.log.store(place, self.term(self.converted(value, place.type)), self.mask, at)

    def keep(self, *values: Value) -> None:
        """They go somewhere that is not followed."""
        self.log.results += [(self.term(each), self.mask, self.log.moment) for each in values]

    def _replaced(self, whole: Value, path: Path, value: Value) -> Value:
        if not path:
            return value
        part = path[0]
        if isinstance(part, Term):
            return self.lanes.unknown([self.term(whole), part, self.term(value)])
        inner = self._replaced(self.part(whole, part), path[1:], value) if path[1:] else value
        if type(whole) is list and (axis := COMPONENTS.get(part, part)) in range(len(whole)):
            return [self.term(inner) if at == axis else each for at, each in enumerate(whole)]
        return {**whole, part: inner} if type(whole) is dict else {None: whole, part: inner}

    def converted(self, value: Value, to: Type) -> Value:
        if to.width == 1:
            term = value if isinstance(value, Term) else None
            return as_scalar(term or self.term(value[0] if type(value) is list else value), to)
        if to.width:
            scalar = to.scalar._replace(name=to.name)
            parts = [self.part(value, axis) for axis in range(to.width)]
            return [as_scalar(self.term(part), scalar) for part in parts]
        if to.pointer:
            return self._viewed(self.as_pointer(value), to.element or UNKNOWN)
        if isinstance(value, Term) and resource_kind(to):
            # One of a heap's, which is known by its index.
            cell = self.resource(to.name, to, key=(to.name, value.digest))
            return cell._replace(offset=moved(ZERO, value, _RESOURCE))
        return value

    def _viewed(self, pointer: Value, of: Type) -> Value:
        if type(pointer) is not Pointer or of == UNKNOWN or pointer.to.type == of:
            return pointer
        to, size = pointer.to, self.size_of(of)
        if isinstance(to, Cell):
            return Pointer(
                to._replace(type=of) if size == to.size else Cell(to.region, of, size, to.offset)
            )
        if size == self.size_of(to.type) and of.kind == to.type.kind:
            return pointer
        whole = to.path[: next((n for n, p in enumerate(to.path) if not isinstance(p, str)), None)]
        return Pointer(Slot(to.key, of, (*whole, self.lanes.unknown())))

    def term(self, value: Value) -> Term:
        """One term that depends on all of a value. What an address points at is lost by this."""
        if isinstance(value, Term):
            return value
        if type(value) in (list, dict):
            parts = value if type(value) is list else value.values()
            return function_of("parts", [self.term(each) for each in parts], ids=WHOLE | LUMPED)
        if type(value) is Uniform:
            return (
                function_of("whole", [value.read(value.path)])
                if value.type.record
                else value.read(value.path)
            )
        if type(value) is Team:
            return self.lanes.unknown()
        place = value.to if type(value) is Pointer else value
        if isinstance(place, Slot):
            held = self.variables[place.key] = self.lanes.unknown([self.term(self.held(place.key))])
            return held
        if place is value and not self.is_handle(place):
            return self.log.load(place, self.mask, self.root.in_head(self.root.flow.head.code.node))
        place.region.is_lost |= place.region.kind == "shared"
        return function_of(place.region.name, [place.offset])

    def merged(self, key: Hashable, test: Term, then: Value, otherwise: Value) -> Value:
        if then is None or otherwise is None:
            if not isinstance(key, Stored):
                return otherwise if then is None else then
            then, otherwise = (self.initial(key) if v is None else v for v in (then, otherwise))
        return self.selected(test, then, otherwise)

    def selected(self, test: Term, a: Value, b: Value) -> Value:
        if isinstance(a, Term) and isinstance(b, Term):
            return a if a is b else computed("select", test, a, b)
        if a is b or (type(a) is type(b) and a == b):
            return a
        if dict in (type(a), type(b)):
            keys = {
                **(a if type(a) is dict else {None: a}),
                **(b if type(b) is dict else {None: b}),
            }
            rests = [v.get(None, ZERO) if type(v) is dict else v for v in (a, b)]
            return {
                key: self.selected(
                    test, *(rests if key is None else (self.part(a, key), self.part(b, key)))
                )
                for key in keys
            }
        if list in (type(a), type(b)):
            width = len(a if type(a) is list else b)
            return [
                self.term(self.selected(test, self.part(a, n), self.part(b, n)))
                for n in range(width)
            ]
        a, b = self.as_pointer(a), self.as_pointer(b)
        if _are_alike(a, b):
            return Pointer(
                a.to._replace(offset=computed("select", test, a.to.offset, b.to.offset), path=())
            )
        return computed("select", test, self.term(a), self.term(b))

    def forgotten(self, old: Value, new: Value, varies: bool) -> Value:
        if type(new) is list:
            return [self.forgotten(self.part(old, n), each, varies) for n, each in enumerate(new)]
        if type(new) is dict and type(old) is dict and new.keys() == old.keys():
            if not any(isinstance(key, int) for key in new):
                return {
                    k: v if v is old[k] else self.forgotten(old[k], v, varies)
                    for k, v in new.items()
                }
        if _are_alike(old, new):
            offset = self.forgotten(old.to.offset, new.to.offset, varies)
            return Pointer(new.to._replace(offset=offset, path=()))
        varies = varies or may_vary(old) or may_vary(new)
        term, before = self.term(new), self.term(old)
        if term.kind in FLOATS and term.ids & DATA:
            return function_of("later", [term], term.kind, term.ids & WHOLE)
        ids = term.ids & (WHOLE | TICKET | FETCHED) | (UNSEEN if varies else 0)
        return self.lanes.derived([before, term], term.kind, ids)


def _came_from(value: Value, cell: Cell) -> bool:
    return type(value) is Derived and (value.data, *value.args) == (cell.region.name, cell.offset)


def _are_alike(a: Value, b: Value) -> bool:
    if type(a) is not Pointer or type(b) is not Pointer:
        return False
    return type(a.to) is type(b.to) is Cell and a.to[:3] == b.to[:3]
