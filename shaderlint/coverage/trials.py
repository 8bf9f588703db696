"""Evaluate a count for a spread of realistic problem sizes."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from copy import copy
from functools import cached_property
from typing import Self

from shaderlint.coverage.naming import extent_name
from shaderlint.coverage.ways import Way
from shaderlint.facts import Dispatch
from shaderlint.symbolic.arithmetic import Value
from shaderlint.symbolic.division import Reading, leaves, readings
from shaderlint.symbolic.render import number
from shaderlint.symbolic.rewrite import bare, subterms, uncast
from shaderlint.symbolic.sampling import Sample, Sampler, spread
from shaderlint.symbolic.terms import Term, conjuncts

# Everyday sizes come first, since the first that fails is the witness. Among the rest, each small
# power of two divides one that the next does not, and some are one over a multiple.
_SIZES = (
    *(100, 1000, 1920, 1080, 1366, 1200, 1440, 1600, 1280, 1536),
    *(1025, 10001, 30720, 65537, 30721),
)
_SIDES_OF_VOLUMES = (100, 50, 30, 65, 33, 129, 96, 128, 160, 200, 250, 256, 257, 384, 500)
"""For a product of three, which those would overflow."""
_POWERS_OF_TWO = tuple(1 << (10 + case % 7) for case in range(len(_SIZES)))
_SIDES_OF_CUBES = tuple(1 << (6 + case % 4) for case in range(len(_SIZES)))
"""For where the host's checks let none of the others through."""
_FIRST_FOR_IMAGES = ((2, 4, 3), (3, 1, 2), (0,))
_GROUP_SIZE = 32
EXACT_IN_FLOAT = 2**24
"""Past this, `ceil(n / 64f)` may lose an element, which is no fault of its rounding."""
_RUN_TIME = {"input", "length"}


def is_run_time(term: Term) -> bool:
    """It varies for certain: nothing in it may be a constant that the analysis missed."""
    roles = {leaf.role for leaf in leaves(term)} - {"iteration"}
    return bool(roles) and roles <= _RUN_TIME


def _is_switch(leaf: Term) -> bool:
    return leaf.kind == "bool" or leaf.role in ("choice", "flag", "iteration")


def _is_product_of_three(extent: Term) -> bool:
    divisors = [part.args[1] for part in subterms(extent) if part.op in ("/", "//", ">>", "%")]
    return len(leaves(extent)) > 2 and not leaves(*divisors)


class Trial:
    """One axis of a dispatch. Each unknown takes a different value in each of several cases."""

    def __init__(self, dispatch: Dispatch, way: Way, *others: Term) -> None:
        """The way's terms are the count, then the size where it is known. `others` vary too."""
        self.dispatch = dispatch
        self.way = way
        self.count = way.terms[0]
        self.readings = readings(self.count)
        self.division = next((reading for reading in self.readings if reading.divides), None)
        self.leaves = leaves(*way.terms, *others)
        self.cases = len(_SIZES) if self.leaves else 1
        self.stands_in = False
        """The extent itself was given values, because its unknowns gave none that fill groups."""
        extent = self.division.extent if self.division else self.count
        divisors = [reading.divisor for reading in self.readings]
        self.settings = leaves(*way.terms[1:], *divisors).keys() - leaves(extent).keys()
        self.settings |= self.leaves.keys() & map(uncast, divisors)
        """The unknowns that give the size or the divisor, which keep one value throughout."""
        self.env = self._environment(_SIZES)
        self._evaluate(extent)
        # An undefined constant, such as `1 / 0`, has neither a value nor unknowns.
        varies = self.leaves and extent.value is None
        overflows = bool(varies) and len(self.sensible) < self.cases // 2
        self.is_volume = overflows and _is_product_of_three(extent)
        if self.is_volume:
            self.env = self._environment(_SIDES_OF_VOLUMES)
            self._evaluate(extent)
        if varies and self._is_picky():
            everyday = self.env
            self.env = self._environment(_SIDES_OF_CUBES if self.is_volume else _POWERS_OF_TWO)
            self._evaluate(extent)
            if self._is_picky():
                self.env = everyday
                self._evaluate(extent)
        if varies and (len(self.sensible) < 4 or max(self.groups) < 3 < self._by()):
            self.stands_in = True
            self.env[bare(extent)] = list(_SIZES)
            self._evaluate(extent)

    def at_extent(self, size: int) -> Self:
        """The same, with one size for what is divided."""
        other, extent = copy(self), self.division.extent if self.division else self.count
        other.env = {**self.env, uncast(extent): size}
        other._evaluate(extent)
        return other

    def unchecked(self) -> Self:
        """The same, as if the host let every size through."""
        other = copy(self)
        other._conditions, other._ruled_out = [], set()
        return other

    def _is_picky(self) -> bool:
        return self.first_possible(self.sensible) is None

    def _by(self) -> Value:
        return (self.value(self.division.divisor) or 0) if self.division else 0

    def _evaluate(self, extent: Term) -> None:
        self.sample = Sampler(self.env)
        vars(self).pop("_ruled_out", None)
        self.groups = [int(value or 0) for value in self.values(self.count)]
        extents = [value or 0 for value in self.values(extent)]
        self.sensible = [case for case, value in enumerate(extents) if 1 <= value < 2**31]
        if self.division and self.division.step.kind == "float":
            exact = [case for case in self.sensible if extents[case] <= EXACT_IN_FLOAT]
            self.sensible = exact if len(exact) > 3 else self.sensible
        self.largest = max(self.sensible, key=extents.__getitem__, default=0)
        self.smallest = min(self.sensible, key=extents.__getitem__, default=0)

    def _environment(self, sizes: Sequence[int]) -> dict[Term, Sample]:
        env: dict[Term, Sample] = {}
        if not self.leaves:
            return env
        cases = range(self.cases)
        for part in subterms(*self.way.terms):
            if part.op in (">>", "<<", "pow") and part.args[1].value is None:
                grows = part.op != ">>" and part.args[0].value is not None
                for leaf in leaves(part.args[1]):
                    is_large = grows and leaf.role != "iteration"
                    exponents = [12 + case % 3 if is_large else case % 2 for case in cases]
                    env.setdefault(leaf, 5 if leaf in self.settings else exponents)
        for reading in self.readings[1:]:
            # What the extent is scaled down by, such as a resolution's divisor.
            by = uncast(reading.step.args[1])
            if reading.divides and by in self.leaves and by not in leaves(reading.extent):
                env.setdefault(by, _GROUP_SIZE if by in leaves(*self.way.terms[1:]) else 2)
        turn = switches = 0
        for leaf in self.leaves:
            if leaf in self.settings and leaf.role != "iteration":
                env.setdefault(leaf, 1 if leaf.kind == "bool" else _GROUP_SIZE)
            elif _is_switch(leaf):
                switches += 1
                env.setdefault(leaf, [(case & switches).bit_count() % 2 for case in cases])
            elif leaf not in env:
                env[leaf] = [sizes[(case + turn) % len(sizes)] for case in cases]
                turn += 1
        return env

    def values(self, term: Term) -> Sequence[Value | None]:
        return spread(self.sample(term), self.cases)

    def value(self, term: Term, case: int | None = None) -> Value | None:
        """By default in the largest case, where rounding matters least."""
        if term.value is not None:
            return term.value
        return self.values(term)[self.largest if case is None else case]

    def at(self, case: int) -> dict[Term, Sample]:
        return {term: spread(value, self.cases)[case] for term, value in self.env.items()}

    def follows(self, reading: Reading) -> bool:
        """Whether the count really is this quotient, give or take rounding, short of any clamp."""
        extents, divisors = self.values(reading.extent), self.values(reading.divisor)
        slack = 2 * max(1 / (self.value(self.readings[0].divisor) or 1), 1)
        checked = False
        for case in self.sensible:
            extent, divisor = extents[case], divisors[case]
            if extent is None or not divisor or divisor < 0:
                return False
            if extent / divisor <= 1024 or case == self.smallest:
                checked = True
                if abs(self.groups[case] - extent / divisor) > slack:
                    return False
        return checked

    def witnesses(self, image_axis: int | None = None) -> Iterator[int]:
        """The cases, most realistic first."""
        first = () if image_axis is None else _FIRST_FOR_IMAGES[image_axis]
        return (case for case in dict.fromkeys((*first, *self.sensible)) if case in self.sensible)

    def first_possible(self, cases: Iterable[int]) -> int | None:
        """The first case that the asserts and exits before the dispatch let through."""
        return next((case for case in cases if case not in self._ruled_out), None)

    @cached_property
    def _ruled_out(self) -> set[int]:
        """Tests on switches alone say which way the host came, and no size need meet them all."""
        found: dict[bool, set[int]] = {False: set(), True: set()}
        for each in self._conditions:
            is_switch = all(_is_switch(leaf) or leaf not in self.leaves for leaf in leaves(each))
            found[is_switch] |= {case for case, holds in enumerate(self.values(each)) if holds == 0}
        both = found[False] | found[True]
        return found[False] if both.issuperset(self.sensible) else both

    @cached_property
    def _conditions(self) -> list[Term]:
        stated = (self.way.follow(condition.term) for condition in self.dispatch.conditions)
        return [part for each in (*stated, *self.way.conditions) for part in conjuncts(each)]

    @property
    def has_unread_check(self) -> bool:
        """Something that could not be evaluated may hold the extent to multiples."""
        unread = (each for each in self._conditions if None in self.values(each))
        return self.dispatch.has_unread_check or any(map(self._may_demand_multiple, unread))

    def _may_demand_multiple(self, condition: Term) -> bool:
        is_nonzero = condition.op == "!=" and condition.args[1].value == 0
        # A count that is not zero is no check; a function's result that is not may be one.
        if condition.op in ("<", "<=", ">", ">=") or (is_nonzero and readings(condition.args[0])):
            return False
        tests = [part for part in subterms(condition) if part.op in ("%", "&", "/", "opaque")]
        varying = {
            leaf for leaf in self.leaves if leaf.role not in ("choice", "flag")
        } - self.settings
        return any(part in varying for test in tests for part in subterms(*test.args))

    def given(self, extent: Term, case: int) -> str:
        """`with width = 1920`, and the divisor that was assumed, if any."""
        value, name = number(self.value(extent, case) or 0), extent_name(extent)
        parts = [f"an extent of {value}" if name == value else f"{name} = {value}"]
        by = self.division.step.args[1] if self.division else None
        if by is not None and by.value is None:
            parts.append(f"{extent_name(by)} = {number(self.value(by, case) or 0)}")
        return "with " + " and ".join(parts)
