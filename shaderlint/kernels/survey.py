"""What a function and those below it may do, going by their tokens: which are worth a visit."""

from __future__ import annotations

import itertools
from collections.abc import Iterator, Sequence
from functools import cache, cached_property
from typing import NamedTuple

from shaderlint.evaluator.flow import ASSIGNMENTS, Flow, flow_of
from shaderlint.evaluator.writes import after_path
from shaderlint.languages import device
from shaderlint.languages.barriers import ASSEMBLY_WORDS, MAY_STOP_GROUP
from shaderlint.languages.dialects import DIALECTS
from shaderlint.languages.scalars import numeric_type
from shaderlint.syntax.definitions import Function, Unit, Variable

IDS, BARRIERS, STORES, LOADS, WAVES, SAMPLES = 1, 2, 4, 8, 16, 32
_MAX_FUNCTIONS = 2000
_MAX_BODIES = 600
"""Past these, what a function's callees do is unknown. In a template library, every name leads to
hundreds of namesakes, and those to all the rest."""
_ENDS_TEMPLATE_CALL = frozenset({(">", "("), (">>", "("), (">>>", "(")})


class Traits(NamedTuple):
    does: int
    calls: tuple[str, ...]
    """Sorted, since a survey that meets a cycle or a limit depends on the order."""
    assigns: frozenset[str]
    telling: frozenset[str]
    """The words that show it to do something, wave intrinsics aside."""
    words: frozenset[str]
    changes: frozenset[str]
    """What it assigns, or hands first to a store."""
    atomics: frozenset[str]
    """What it hands first to an atomic."""


_BY_BODY: dict[tuple[str, tuple[str, ...] | None], Traits] = {}
"""A helper is the same in each root that includes it, and after most edits to its file."""


@cache
def word_traits(word: str) -> int:
    if word in device.ID_NAMES or word in device.AXIS_NAMES or word in device.GROUP_MAKERS:
        return IDS | (WAVES if device.WAVE_FUNCTION.match(word) else 0)
    if word in ("thread_rank", "thread_index", "group_index", "grid", "gridsize", *ASSEMBLY_WORDS):
        return IDS
    if word in MAY_STOP_GROUP:
        return BARRIERS
    if access := device.ACCESS_METHODS.get(word) or device.ACCESS_FUNCTIONS.get(word):
        return STORES if access.writes else LOADS
    if word in device.POINTER_ACCESSES:
        return STORES if device.POINTER_ACCESSES[word] else LOADS
    if device.SAMPLE_FUNCTION.match(word):
        return SAMPLES
    if device.ATOMIC_FUNCTION.match(word) or word in ("atomic", "__shared__"):
        return STORES
    return WAVES if device.WAVE_FUNCTION.match(word) else LOADS if word == "[" else 0


def _assigned(texts: Sequence[str]) -> tuple[str, bool]:
    """The variable that a statement starts by assigning, and whether that may reach memory."""
    if texts[0] in ("*", "("):
        return "", not ASSIGNMENTS.isdisjoint(texts)
    end = after_path(texts, 0)
    if end < len(texts) and texts[end] in ASSIGNMENTS:
        return texts[0], "[" in texts[:end] or "->" in texts[:end]
    return "", texts[0] in ("reinterpret_cast", "++", "--")


def _called(texts: Sequence[str]) -> Iterator[str]:
    """The tokens before a `(`, and before a `<` that may open a call's template arguments."""
    is_generic = "<" in texts and not _ENDS_TEMPLATE_CALL.isdisjoint(itertools.pairwise(texts))
    opens = ("(", "<") if is_generic else ("(",)
    return itertools.compress(texts, map(opens.__contains__, texts[1:]))


def _is_own_array(flow: Flow, name: str) -> bool:
    """Whether a name is first seen declared as a vector or an array, which is no resource."""
    for step in flow.holding(name)[:1]:
        texts = step.code.texts
        at = texts.index(name)
        if at and texts[at - 1].isidentifier() and texts[0] != "return":
            return bool(numeric_type(texts[at - 1])) or "[" in texts[at + 1 : at + 2]
    return False


def traits_of(flow: Flow) -> Traits:
    traits: Traits | None = flow.__dict__.get("traits")
    if traits is None:
        does = 0
        calls: set[str] = set()
        assigns: set[str] = set()
        telling = set()
        stored: set[str] = set()
        atomics: set[str] = set()
        for word in filter(word_traits, flow.words):
            does |= word_traits(word)
            if word_traits(word) & ~WAVES:
                telling.add(word)
        for step in flow.codes:
            texts = step.code.texts
            name, stores = _assigned(texts) if texts else ("", False)
            assigns.add(name)
            if step.code.functions or (stores and not _is_own_array(flow, name)):
                does |= STORES
            calls.update(_called(texts))
            for at, text in enumerate(texts if does & STORES else ()):
                if word_traits(text) & STORES:
                    kept = atomics if device.ATOMIC_FUNCTION.match(text) else stored
                    kept.update(texts[at + 2 : at + 4], texts[max(at - 2, 0) : at])
        called = tuple(sorted(c for c in calls if c.isidentifier() and not numeric_type(c)))
        traits = flow.__dict__["traits"] = Traits(
            does,
            called,
            frozenset(assigns),
            frozenset(telling),
            flow.words,
            frozenset(assigns | stored),
            frozenset(atomics),
        )
    return traits


class Survey:
    """By name alone, so every overload counts."""

    def __init__(self, unit: Unit) -> None:
        self._unit = unit
        self._dialect = DIALECTS[unit.language]
        self._does: dict[str, int] = {}
        self._bodies = 0
        self._assigned: set[str] = set()
        self._met: dict[str, list[Traits]] = {}
        self._shares: dict[str, bool] = {}

    def may_assign(self, variable: str) -> bool:
        """Whether one of the functions met so far may."""
        return variable in self._assigned or self._bodies >= _MAX_BODIES

    def of_flow(self, flow: Flow) -> int:
        self._met[""] = [traits_of(flow)]
        return self._with_callees(traits_of(flow))

    def words(self) -> set[str]:
        """Those of the functions met so far."""
        return set().union(*(traits.words for each in self._met.values() for traits in each))

    def shares(self, name: str) -> bool:
        """Whether a function, or one below it, names a global that the kernel may change."""
        if name not in self._shares:
            self._shares[name] = False
            self._shares[name] = any(
                any(map(self.is_global, traits.words & self._changed))
                or any(map(self.shares, traits.calls))
                for traits in self._met.get(name, ())
            )
        return self._shares[name]

    @cached_property
    def _changed(self) -> set[str]:
        """Atomics alone on a buffer race with nothing."""
        met = [traits for each in self._met.values() for traits in each]
        atomics = {name for traits in met for name in traits.atomics if name.isidentifier()}
        return set(filter(self._is_shared, atomics)).union(*(traits.changes for traits in met))

    def _is_shared(self, word: str) -> bool:
        variables = (each for each in self._unit.named(word) if isinstance(each, Variable))
        return any(not device.SHARED_QUALIFIERS.isdisjoint(each.code.texts) for each in variables)

    def is_global(self, word: str) -> bool:
        return any(isinstance(each, Variable) and not each.scope for each in self._unit.named(word))

    def _with_callees(self, traits: Traits) -> int:
        does = traits.does
        for name in traits.calls:
            is_affordable = self._bodies < _MAX_BODIES or name in self._does
            does |= self.of_name(name) if is_affordable else IDS | STORES | WAVES | SAMPLES
        return does

    def of_name(self, name: str) -> int:
        does = self._does.get(name)
        if does is None:
            if len(self._does) > _MAX_FUNCTIONS or self._unit.imported(name):
                return IDS | STORES
            does = self._does[name] = 0
            for function in self._unit.named(name):
                if not isinstance(function, Function):
                    continue
                if not function.has_body:
                    # Its body may be in another file.
                    does |= IDS | STORES if "__device__" in function.head.texts else 0
                    continue
                self._bodies += 1
                traits = self._traits(function)
                self._assigned |= traits.assigns
                self._met.setdefault(name, []).append(traits)
                does |= self._with_callees(traits)
            self._does[name] = does
        return does

    def _traits(self, function: Function) -> Traits:
        key = self._unit.language, function.body_texts
        traits = _BY_BODY.get(key)
        if traits is None:
            traits = traits_of(flow_of(function, self._dialect))
            if len(_BY_BODY) >= _MAX_FUNCTIONS:
                _BY_BODY.clear()
            if key[1] is not None:
                _BY_BODY[key] = traits
        return traits
