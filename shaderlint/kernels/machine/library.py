"""Calls of what the languages provide: barriers, atomics, loads and stores, maths."""

from __future__ import annotations

from functools import partial, reduce
from typing import TYPE_CHECKING

from shaderlint.evaluator.frames import Expr, Local
from shaderlint.evaluator.maths import elementwise
from shaderlint.evaluator.types import UNKNOWN, Type, numeric
from shaderlint.kernels.barriers import sync_of
from shaderlint.kernels.evaluator import extent_of
from shaderlint.kernels.machine import collectives
from shaderlint.kernels.machine.lanes import (
    TICKET,
    WHOLE,
    Derived,
    fingerprint,
    ids_in,
    is_known,
)
from shaderlint.kernels.machine.values import (
    Cell,
    Pointer,
    Slot,
    Team,
    Value,
    computed,
    function_of,
    moved,
    number,
)
from shaderlint.kernels.memory import jit_shared_array
from shaderlint.languages import barriers, device, maths
from shaderlint.languages.dialects import UNWRAPPING_FUNCTIONS
from shaderlint.symbolic.terms import ZERO, Term
from shaderlint.syntax import ir

if TYPE_CHECKING:
    from shaderlint.kernels.machine.calls import Machine

_WORD = Type("", "uint", 1, 4)


def is_own(m: Machine, name: str) -> bool:
    """A project's fallback for an old GPU, or a copy of the toolkit's header, changes nothing."""
    is_atomic = m.root.unit.language == "cpp" and device.ATOMIC_FUNCTION.match(name)
    return bool(is_atomic) or (name.startswith("__") and name in barriers.BY_NAME["cpp"])


def call(m: Machine, expr: Expr, node: ir.Call, name: str) -> Value:
    callee, language = node.callee, expr.frame.unit.language
    is_method = type(callee) is ir.Member and language != "python"
    if name in device.INERT_CALLS and (name == "static_assert" or not node.arguments):
        return m.lanes.unknown()
    if language == "python" and name in device.SHARED_ARRAY_MAKERS:
        return _numba_array(m, expr)
    operands = [expr.at(each) for each in node.arguments]
    if is_method or (type(callee) is ir.Member and name in barriers.COLLECTIVES):
        operands.insert(0, expr.at(callee.base))  # type: ignore[attr-defined]
    elif type(callee) not in (ir.Name, ir.Member):
        operands.insert(0, expr.at(callee))
    places = [m.place(each) for each in operands]
    is_atomic = (
        language == "python" and getattr(getattr(callee, "base", None), "name", "") == "atomic"
    )
    if places and (is_atomic or device.ATOMIC_FUNCTION.match(name)):
        return _atomic(m, expr, name, places, operands)
    if name in device.WRITES_ARGUMENTS:
        return _written(m, expr, name, places)
    values = [m.load(place, at) for place, at in zip(places, operands, strict=True)]
    if (result := collectives.call(m, expr, name, places, values)) is not None:
        return result
    if sync := sync_of(m.ev, expr):
        return _barrier(m, expr, name, sync, values)
    if values and type(values[0]) is Cell:
        if (result := _of_resource(m, expr, name, values, is_method)) is not None:
            return result
    if name in device.ID_FUNCTIONS and (language == "python" or not values):
        axes, rank = m.id(device.ID_FUNCTIONS[name]), m.term(values[0]).integer if values else 3
        return axes[0] if rank == 1 else axes[:rank]
    if device.POINTER_ACCESSES.get(name) is False and values and type(values[0]) is Pointer:
        return m.load(values[0].to, expr)
    if name in device.EXTENT_FUNCTIONS and values and type(values[0]) is Pointer:
        return _of_resource(m, expr, name, [values[0].to], False) or m.lanes.unknown()
    if name in UNWRAPPING_FUNCTIONS and len(values) == 1:
        return values[0]
    if not is_method and (result := _maths(m, expr, name, values)) is not None:
        return result
    if not _is_library(m, expr, name, is_method):
        is_maths = _may_only_compute(expr, values)
        m.log.may_have_waited |= is_maths
        return unseen(m, expr, places, hides=not is_maths, values=values)
    terms = [m.term(each) for each in values]
    if expr.node is expr.step.code.node:
        m.keep(*terms)
    access = (device.ACCESS_METHODS if is_method else device.ACCESS_FUNCTIONS).get(name)
    if (access and not access.writes) or device.SAMPLE_FUNCTION.match(name):
        parts = [part for each in values for part in (each if type(each) is list else [each])]
        return m.lanes.loaded(name, [m.term(each) for each in parts], "unknown", WHOLE)
    if device.DIFFERS_BY_THREAD.match(name):
        return m.lanes.unknown(terms, ids=TICKET if name in device.COUNTER_METHODS else 0)
    return function_of(name, terms)


def _is_library(m: Machine, call: Expr, name: str, is_method: bool) -> bool:
    """Whether a function that the project does not define is the language's own."""
    unit = call.frame.unit
    if not call.frame.dialect.shader:
        is_maths = name in maths.ELEMENTWISE or name in maths.REDUCTIONS
        return is_maths or bool(device.CUDA_LIBRARY.fullmatch(name))
    if device.SHADER_LIBRARY.fullmatch(name) or device.SAMPLE_FUNCTION.match(name):
        return True
    return is_method or (
        not unit.missing and not m.ev.is_embedded and call.node is not call.step.code.node
    )


def _may_only_compute(call: Expr, values: list[Value]) -> bool:
    """Whether numbers go into it and its result is used. Its name can only speak against that."""
    is_plain = bool(values) and not any(type(each) in (Pointer, Slot, Team) for each in values)
    is_used = call.node is not call.step.code.node
    return (
        is_plain and is_used and not barriers.MAY_BE_COLLECTIVE.search(call.text.partition("(")[0])
    )


def unseen(
    m: Machine, call: Expr, places: list[Value], hides: bool, values: list[Value] | None = None
) -> Term:
    """A call whose body is not followed may write what it is handed."""
    values = [m.load(place, call) for place in places] if values is None else values
    terms = [m.term(each) for each in values]
    result = m.lanes.unknown(terms)
    if call.node is call.step.code.node:
        m.keep(*terms)
    for place, value in zip(places, values, strict=True):
        if type(place) is Cell and place.region.kind == "shared":
            place.region.is_lost = True
        elif type(place) is Slot and type(value) not in (Pointer, Cell, Team, Slot):
            declarator = place.key.declarator if type(place.key) is Local else None
            if not (declarator and "const" in declarator.qualifiers):
                m.store(place, m.lanes.unknown(terms), call)
    if hides:
        m.hide(call)
    return result


def _barrier(m: Machine, call: Expr, name: str, sync: barriers.Sync, values: list[Value]) -> Value:
    m.log.synchronise(call, sync, m.mask)
    if "wave" in (sync.waits, sync.scope):
        m.uses_waves = m.tells_lanes = True
    if name == barriers.UNIFORM_LOAD and values and type(values[0]) is Pointer:
        value = m.load(values[0].to, call)
        m.log.synchronise(call, sync, m.mask)
        return value
    return m.lanes.derived([m.term(each) for each in values], "int", 0)


def _atomic(m: Machine, call: Expr, name: str, places: list[Value], operands: list[Expr]) -> Value:
    target, rest = m.as_pointer(places[0]), list(zip(places[1:], operands[1:], strict=True))
    if type(target) is not Cell:
        target = m.as_pointer(m.load(target, call))
    if call.frame.dialect.script and rest and type(target) is not Slot:
        target = m.element(m.load(places[0], call), m.load(*rest.pop(0)))
    elif type(target) is Cell and target.is_whole and m.is_handle(target) and rest:
        target = _addressed(m, target, m.load(*rest.pop(0)), 1)
    target = target.to if type(target) is Pointer else target
    has_output = name.startswith("Interlocked") and len(rest) > 1 + ("Compare" in name)
    output = rest.pop()[0] if has_output else None
    operand = (
        m.term([m.term(m.load(*each)) for each in rest])
        if len(rest) != 1
        else m.term(m.load(*rest[0]))
    )
    result = m.lanes.unknown([operand], ids=TICKET)
    if type(target) is not Cell:
        m.keep(operand, target)
    else:
        region = target.region
        if name == device.ATOMIC_READ:
            result = m.log.load(target, m.mask, call, "atomic")
        else:
            fills = bool(device.ATOMIC_FILLS.search(name))
            m.log.store(target, operand, m.mask, call, "atomic", fills)
        region.events[-1].is_plain = name in (device.ATOMIC_READ, device.ATOMIC_WRITE)
        region.is_packed |= "And" in name and not target.is_whole
        region.may_take_turns |= "Exchange" in name
    if output is not None:
        m.store(output, result, call)
    return result


def _written(m: Machine, call: Expr, name: str, places: list[Value]) -> Term:
    values = [m.load(each, call) for each in places]
    for position, place in enumerate(places):
        if name != "GetDimensions":
            m.store(
                place if position or name == "swap" else ZERO,
                m.lanes.unknown([m.term(v) for v in values]),
                call,
            )
        elif position and type(place) is Slot:
            m.store(
                place,
                _extent(m, values[0], position - 1 if len(places) <= 4 else position + 3),
                call,
            )
    return m.lanes.unknown()


def _extent(m: Machine, resource: Value, axis: int) -> Term:
    if type(resource) is not Cell:
        return function_of(f"extent {axis}", [m.term(resource)], "uint", 0)
    length = m.length_of(resource.type) if resource.type.is_array else None
    return number(length) if length else m.bind(extent_of(resource.region.name, axis))


def _addressed(m: Machine, resource: Cell, index: Value, words: int) -> Value:
    if "ByteAddress" not in resource.type.name:
        return m.element(resource, index)
    offset = moved(resource.offset, m.term(index), 1)
    return Cell(resource.region, _WORD._replace(width=words), 4 * words, offset)


def _of_resource(m: Machine, call: Expr, name: str, values: list[Value], is_method: bool) -> Value:
    resource = values[0]
    if name in device.EXTENT_FUNCTIONS or (name == "length" and is_method):
        width = m.ev.library_type(call).width if resource.region.kind == "image" else 1
        extents = [_extent(m, resource, axis) for axis in range(width)]
        return extents if width > 1 else extents[0]
    access = (device.ACCESS_METHODS if is_method else device.ACCESS_FUNCTIONS).get(name)
    if access is None or len(values) < 2 + access.writes:
        return None
    index = values[1]
    if call.frame.unit.language == "wgsl" and "array" in resource.type.name and values[2:]:
        index = [m.part(index, 0), m.part(index, 1), m.term(values[2])]
    cell = _addressed(m, resource, index, access.span)
    callee = getattr(call.node, "callee", None)
    if type(cell) is Cell and getattr(callee, "type_arguments", None):
        cell = cell._replace(type=UNKNOWN)
    if access.writes:
        m.store(cell, values[-1], call)
        return ZERO
    return m.load(cell, call)


def _maths(m: Machine, call: Expr, name: str, values: list[Value]) -> Value:
    if not values or not all(
        isinstance(each, (Term, list)) for each in map(partial(_plain, m), values)
    ):
        return None
    values = [_plain(m, each) for each in values]
    if name in ("any", "all") and len(values) == 1 and type(values[0]) is list:
        return reduce(partial(computed, "||" if name == "any" else "&&"), map(m.truth, values[0]))
    if name in maths.ON_BITS:
        return m.each(partial(_on_bits, m, name), *values)
    meaning = maths.ELEMENTWISE.get(name)
    if meaning == "select" and len(values) == 3:
        order = -1 if call.frame.unit.language in maths.TEST_COMES_LAST else 1
        return m.each(m.choice, *values[::order])
    if meaning == "same":
        return values[0]
    if meaning in ("min", "max") and len(values) == 2:
        return m.each(partial(m.on_scalars, meaning, call), *values)
    if meaning is None or meaning.endswith("round"):
        return None
    return m.each(
        lambda *terms: (
            _folded(elementwise(meaning, list(terms), call.origin))
            or function_of(name, list(terms))
        ),
        *values,
    )


def _folded(term: Term | None) -> Term | None:
    return term if term is None or term.value is None else number(term.value, term.kind)


def _plain(m: Machine, value: Value) -> Value:
    return value if type(value) in (list, Pointer, Cell, Slot) else m.term(value)


def _on_bits(m: Machine, name: str, *terms: Term) -> Term:
    def of(*numbers: int) -> int:
        try:
            if all(map(is_known, numbers)):
                return maths.ON_BITS[name](*[int(each) & 0xFFFFFFFF for each in numbers])
        except (TypeError, ValueError):
            pass
        return fingerprint((name, *numbers))

    values = [each.value for each in terms]
    if None not in values and is_known(value := of(*values)):  # type: ignore[arg-type]
        return number(value, "uint")
    digest = hash((name, *terms))
    term = Derived(name, terms, "uint", digest, ids_in(terms))
    term.compute = lambda: m.lanes.mapped(of, [m.lanes(each) for each in terms])
    return term


def _numba_array(m: Machine, call: Expr) -> Value:
    target = getattr(call.step.code.node, "target", None)
    local = m.ev.names.variable(call.at(target)) if type(target) is ir.Name else None
    array = jit_shared_array(m.ev, local) if isinstance(local, Local) else None
    if array is None or local is None:
        return m.lanes.unknown()
    of = numeric(getattr(array[1].node, "name", "")) or UNKNOWN
    for length in reversed(array[0]):
        of = Type("[]", element=of, length=length)
    cell = m.shared(local, of, None)
    cell.region.is_lost |= not all(m.lanes.integer(m.term(m.value(each))) for each in array[0])
    return cell
