"""The values, buffers and textures that a script has set on a shader when it dispatches it."""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Callable, Sequence
from typing import TypeVar

from shaderlint.analysis.device.interface import Wanted
from shaderlint.analysis.device.kernels import EntryKey
from shaderlint.analysis.evaluator.frames import Expr, callee_name
from shaderlint.analysis.facts import Resource
from shaderlint.analysis.linking.unity.handles import Handles, Use
from shaderlint.analysis.linking.unity.kernels import choices_of, entries_for
from shaderlint.analysis.symbolic.arithmetic import INTEGERS
from shaderlint.analysis.symbolic.rewrite import bare
from shaderlint.analysis.symbolic.terms import Term
from shaderlint.hosts import unity as api
from shaderlint.languages.scalars import COMPONENTS
from shaderlint.syntax import ir

T = TypeVar("T")


def _setter(use: Use) -> api.Setter:
    assert isinstance(use.call.node, ir.Call)
    return api.SETTERS[callee_name(use.call.node)]


class Properties:
    """Of one kernel at one dispatch."""

    def __init__(
        self, handles: Handles, chain: Sequence[Expr], shader: Expr, key: EntryKey
    ) -> None:
        self._handles = handles
        self._ev = handles.ev
        self._chain = chain
        self._marks = handles.marks(shader)
        self._key = key

    def argument(self, wanted: Wanted) -> Term | None:
        if wanted.role != "uniform":
            return None
        name, *path = wanted.path
        axis = COMPONENTS.get(path[0]) if path else 0
        if axis is None or path[1:]:
            return None
        return self._agreed(name, lambda use: self._value(use, axis, wanted), bare)

    def extents(self, resource: Resource) -> tuple[Term, ...] | None:
        return self._agreed(
            resource.name,
            lambda use: self._extents(use, resource),
            lambda terms: tuple(map(bare, terms)),
        )

    def _agreed(
        self, name: str, read: Callable[[Use], T | None], plain: Callable[[T], object]
    ) -> T | None:
        values = []
        for use in self._in_force(name):
            if (value := read(use)) is None:
                return None
            values.append(value)
        return values[0] if len(set(map(plain, values))) == 1 else None

    def _in_force(self, name: str) -> list[Use]:
        """The calls that may be the last to have set a property."""
        found: list[Use] = []
        for call in self._chain:
            here = self._handles.setters(call.frame, name)
            count = bisect_left(here, call.step.number, key=lambda use: use.call.step.number)
            for use in reversed(here[:count]):
                step = use.call.step
                if self._reaches(use):
                    found.append(use)
                    if step.parent is not None and step.parent.holds(call.step):
                        loops = [loop for loop in call.step.loops() if not loop.holds(step)]
                        again = (u for o in loops[-1:] for u in here[::-1] if o.holds(u.call.step))
                        return found + [each for each in again if self._reaches(each)]
        units = dict.fromkeys(call.frame.unit for call in self._chain)
        every = (use for unit in units for use in self._handles.setters(unit, name))
        return [use for use in every if self._reaches(use)]

    def _reaches(self, use: Use) -> bool:
        """Whether a setter's call may be on this shader and this kernel."""
        handles, at = self._handles, int(_setter(use).takes_kernel)
        if self._marks.isdisjoint(handles.marks(use.shader)):
            return False
        db, (source, position) = self._ev.db, self._key
        return not at or any(
            not choice.is_known or position in entries_for(db, source.path, choice)
            for choice in choices_of(handles, use.arguments[0])
        )

    def _value(self, use: Use, axis: int, wanted: Wanted) -> Term | None:
        ev, carries, given = self._ev, _setter(use).carries, use.arguments[1:]
        if len(self._handles.strings.of(use.arguments[0])) > 1:
            return None
        if carries in ("vector", "floats") and wanted.kind in INTEGERS:
            # The shader would read a float's bits.
            return None
        if carries == "vector":
            return ev.value(given[0], ("xyzw"[axis],))
        if carries in ("ints", "floats") and ev.types.of(given[0]).is_array:
            return ev.value(given[0], (axis,))
        is_number = carries in ("int", "float", "ints", "floats")
        return ev.value(given[axis]) if is_number and axis < len(given) else None

    def _extents(self, use: Use, resource: Resource) -> tuple[Term, ...] | None:
        ev, carries = self._ev, _setter(use).carries
        # A further argument picks a mip level.
        if len(use.arguments) != 3 or len(self._handles.strings.of(use.arguments[1])) > 1:
            return None
        bound = use.arguments[2]
        if carries == "buffer":
            return (ev.value(bound, ("count",)),) if self._same_element(bound, resource) else None
        kind = ev.types.of(bound).name
        if carries != "texture" or kind not in api.SIZED_TEXTURES:
            return None
        sides = ev.value(bound, ("width",)), ev.value(bound, ("height",))
        depth = ev.value(bound, ("depth" if kind == "Texture3D" else "volumeDepth",))
        return sides if bare(depth).role in ("length", "lost") else (*sides, depth)

    def _same_element(self, buffer: Expr, resource: Resource) -> bool:
        """A buffer's count is in its own elements, which the shader may cut up otherwise."""
        if resource.byte_addressed:
            return False
        stride = self._ev.value(buffer, ("stride",)).integer
        return None in (stride, resource.element_bytes) or stride == resource.element_bytes
