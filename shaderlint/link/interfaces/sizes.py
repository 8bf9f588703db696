"""What a buffer's size, its bound range or its stated stride says of the type in it."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from math import prod

from shaderlint.evaluator.frames import Expr
from shaderlint.flow.engine import Engine
from shaderlint.flow.modelled import Part
from shaderlint.languages.layouts import Array, Layout, Member, Struct, Vector, lay_out
from shaderlint.link.interfaces.comparison import elements_of
from shaderlint.link.interfaces.data import HostData, is_scalar
from shaderlint.link.interfaces.facts import ANY, Content
from shaderlint.link.resources.extents import is_whole_range, storage_of
from shaderlint.link.resources.handles import Ref, Target, as_written, given, integer, is_unset
from shaderlint.link.sites import Site
from shaderlint.symbolic.rewrite import bare, subterms
from shaderlint.symbolic.terms import Term
from shaderlint.syntax import ir

_CHECKS_SIZES = ("godot", "webgpu")
"""These refuse a block that is shorter than the shader declares it."""
_WORD = 4
_LARGEST_ELEMENT = 2048


class Sizes:
    def __init__(self, ev: Engine, data: HostData, site: Site, counts: Sequence[Term]) -> None:
        self._ev = ev
        self._data = data
        self._site = site
        self._counts = counts

    def of(
        self, target: Target, layout: Layout, is_typed: bool, is_filled: bool
    ) -> Iterator[Content]:
        """With `is_typed`, the data that is copied there says more than any `sizeof`."""
        ev, view = self._ev, target.view
        start, array = elements_of(layout) or (0, None)
        makers = storage_of(ev, self._site, target)
        for made in makers if array else ():
            stride = self._written(given(made, "stride"))
            found = self._data.strides(stride, made.call.place) if stride else None
            if found and len(found) == 1:
                yield found[0]._replace(must_fill=self._site.api == "d3d11")

        def by_size(size: Expr | None) -> list[Content]:
            if size and (array is None or array.element is None or array.size):
                return list(self._of_block(size, is_typed))
            if size and array and array.element and not start and not is_typed:
                return list(self._per_element(size, array.element, is_filled))
            return []

        is_whole = is_whole_range(ev, view.bytes)
        yield from (ranged := [] if is_whole else by_size(self._written(view.bytes)))
        # A part of a buffer may hold any type.
        if not ranged and not any(integer(ev, each) for each in view.offsets):
            yield from (c for made in makers for c in by_size(self._written(given(made, "bytes"))))

    def _written(self, ref: Ref | None) -> Expr | None:
        """A row's `description.ByteWidth` is no place in the code; what was stored there is."""
        if ref is None or is_unset(self._ev, ref):
            return None
        expr, path = ref
        while isinstance(node := expr.node, Part):
            expr, path = expr.at(node.base), (node.name, *path)
        return as_written(self._ev, Ref(expr, path))

    def _of_block(self, size: Expr, is_typed: bool) -> Iterator[Content]:
        number = self._ev.known(size).integer if self._site.api in _CHECKS_SIZES else None
        if number and (raw := lay_out(Struct("", (Member("bytes", Array(ANY, number)),)), "c")):
            yield Content(size.place, (raw,), must_fill=True)
        factor, *others = self._data.factors(size)
        types = () if others or is_typed else self._data.measured(factor)
        if types and types[0].fields:
            yield Content(factor.place, types, is_measured=True, is_inferred=True)

    def _words_in(self, size: Expr) -> Expr | None:
        """The `n` in `new Float32Array(n).byteLength`."""
        if not isinstance(size.node, ir.Member) or size.node.name != "byteLength":
            return None
        makers = self._ev.objects.makers(size.at(size.node.base))
        made = self._ev.models.of(makers[0]) if len(makers) == 1 else None
        return made.expr("length") if made and "element" in made.row.make else None

    def _per_element(self, size: Expr, element: Layout, is_filled: bool) -> Iterator[Content]:
        ev, factors, unit = self._ev, self._data.factors(size), 1
        if length := self._words_in(factors[0]) if len(factors) == 1 else None:
            size, factors, unit = length, self._data.factors(length), _WORD
        measured = [(each, types) for each in factors if (types := self._data.measured(each))]
        if len(factors) > 1 and len(measured) == 1 and not is_scalar(measured[0][1][0]):
            factor, types = measured[0]
            is_flat = len(factors) > 2 or any(isinstance(f.node, ir.Number) for f in factors)
            # Scratch space is often made for the largest of several types.
            is_roomy = types[0].size > element.size
            names = [{f.name.lower() for f in each.fields} for each in (types[0], element)]
            if not isinstance(types[0].shape, Array) and (not is_roomy or names[0] & names[1]):
                found = Content(factor.place, types, is_repeated=True, is_measured=True)
                yield found._replace(may_be_flat=is_flat, is_inferred=is_roomy)
            return
        # The bytes for each of the elements that the dispatch counts.
        counted = {bare(part) for part in subterms(*self._counts) if part.op == "named"}
        values = [ev.known(each) for each in factors]
        rest = [v.integer or 0 for v in values if v.op != "named" or bare(v) not in counted]
        stride = unit * prod(rest) if len(rest) == len(values) - 1 else 0
        is_triple = isinstance(element.shape, Vector) and stride == element.size
        if _WORD < stride <= _LARGEST_ELEMENT and (is_filled or is_triple):
            yield Content(size.place, (), stride, is_repeated=True, is_inferred=True)
