"""Which calls may write a variable, or the API's state, without being handed it."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from itertools import pairwise
from typing import TYPE_CHECKING, NamedTuple

from shaderlint.evaluator.flow import Flow, Step, nested_flows
from shaderlint.evaluator.frames import Frame
from shaderlint.limits import MAX_EFFECT_NAMES
from shaderlint.names.lookup import Found
from shaderlint.syntax.definitions import Function, Record

if TYPE_CHECKING:
    from shaderlint.flow.host import HostEvaluator

_MEMBER_OF = (".", "->", "?.")
_OWN_OBJECT = ("this", "self", "super", "base", ")")
_KEYWORDS = frozenset({"if", "for", "while", "switch", "return", "sizeof", "catch", "function"})


class Called(NamedTuple):
    name: str
    on_other: bool
    """It is a method of some object other than `this`."""


def called_in(step: Step) -> tuple[Called, ...]:
    """Going by the tokens."""
    if step.called is None:
        texts = step.code.texts
        step.called = tuple(
            Called(
                word,
                at > 1 and texts[at - 1] in _MEMBER_OF and texts[at - 2] not in _OWN_OBJECT[:4],
            )
            for at, (word, after) in enumerate(pairwise(texts))
            if after in ("(", "<") and word.lstrip("#").isidentifier() and word not in _KEYWORDS
            if after == "(" or "(" in texts[at:]
        )
        if len(texts) > 1 and texts[0][:1].isupper() and texts[1].isidentifier():
            if "".join(texts[2:3]) in "({":
                step.called += (Called(texts[0], False),)  # `Type name(…)` runs a constructor.
    return step.called


class Effect:
    """One search downwards by names. It rules calls out; only entering one rules it in."""

    def __init__(
        self,
        evaluator: HostEvaluator,
        is_direct: Callable[[Flow], bool],
        elsewhere: Callable[[str], bool] | None = None,
        same_file: bool = False,
        only_nested: bool = False,
    ) -> None:
        """`elsewhere` speaks for the methods of other objects, which otherwise do not count."""
        self._ev = evaluator
        self._is_direct = is_direct
        self._elsewhere = elsewhere
        self._same_file = same_file
        self._only_nested = only_nested
        self._known: dict[object, bool] = {}

    def may_follow(self, called: Called, frame: Frame) -> bool:
        if frame.function is None:
            return False
        for flow in _flows_around(frame):
            for step in flow.nesting:
                if called.name in step.code.texts and self._is_in_nested(step, flow):
                    return True
        if not called.on_other and _is_variable(called.name, frame):
            return True
        caller = Found(frame.function, frame.unit)
        return not self._only_nested and self._reaches(called, caller, frame.scope)

    def _is_in_nested(self, step: Step, flow: Flow) -> bool:
        """A local function, or one that it may call, which is another of them."""
        key = flow, "nested"
        if key not in self._known:
            self._known[key] = any(map(self._is_direct, nested_flows(flow)))
        return self._known[key]

    def _reaches(self, first: Called, caller: Found, scope: tuple[str, ...]) -> bool:
        """Nearest first. Past the limit, a call may."""
        start = first, caller.unit, scope
        pending, seen = [(first, caller, scope)], {start}
        for called, caller, scope in pending if start not in self._known else ():
            known = self._known.get((called, caller.unit, scope))
            if known is False:
                continue
            bodies = list(self._bodies(called, caller, scope))
            is_far = len(seen) > MAX_EFFECT_NAMES or (
                self._elsewhere and self._elsewhere(called.name)
            )
            if known or is_far or any(map(self._does_it, bodies)):
                self._known[start] = True
                return True
            for found in bodies:
                for step in self._ev.calls.root(found).flow.codes:
                    for below in called_in(step):
                        if (key := (below, found.unit, found.definition.scope)) not in seen:
                            seen.add(key)
                            pending.append((below, found, found.definition.scope))
        if start not in self._known:
            self._known.update(dict.fromkeys(seen, False))
        return self._known[start]

    def _bodies(self, called: Called, caller: Found, scope: tuple[str, ...]) -> Iterator[Found]:
        ev, unit = self._ev, caller.unit
        if called.on_other and self._elsewhere is None:
            return
        named = [Found(each, unit) for each in unit.named(called.name)]
        if unit.language == "cpp" and any(isinstance(f.definition, Record) for f in named):
            made = (*unit.named(called.name), *unit.named("~" + called.name))
            yield from (Found(f, unit) for f in made if isinstance(f, Function) and f.has_body)
        if not self._same_file and not called.on_other:
            owner = ev.lookup.owner(unit, scope)
            named = (owner and ev.lookup.members(owner, called.name)) or named
            named = named or ev.lookup.find(unit, called.name, scope)
        for found in (
            *named,
            *(ev.lookup.overrides(named[0]) if named and unit.language != "csharp" else ()),
        ):
            function = found.definition
            if isinstance(function, Function) and function.has_body:
                if not self._same_file or function.path == caller.definition.path:
                    yield found
            elif isinstance(function, Function) and not self._same_file and not called.on_other:
                defined = ev.calls.with_body([found])
                is_sibling = function.scope and function.scope == scope
                yield from [defined] if defined else [found] if is_sibling else []

    def _does_it(self, found: Found) -> bool:
        function = found.definition
        assert isinstance(function, Function)
        if not function.has_body:
            return function.head.texts[-1] not in ("const", "0", "default")
        flow = self._ev.calls.root(found).flow
        return self._is_direct(flow) or any(map(self._is_direct, nested_flows(flow)))


def _is_variable(name: str, frame: Frame) -> bool:
    """Whether a name that is called is a parameter, or is given another function's name."""
    return name in frame.arguments or name in frame.flow.copied_to


def _flows_around(frame: Frame) -> Iterator[Flow]:
    yield frame.flow
    while frame.closure is not None:
        frame = frame.closure.frame
        yield frame.flow
