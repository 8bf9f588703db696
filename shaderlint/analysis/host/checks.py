"""What the code around a dispatch has checked of the values in its counts."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import pairwise

from shaderlint.analysis.evaluator.flow import ASSERTS, THROWS, Step, earlier
from shaderlint.analysis.evaluator.frames import Expr, Frame, Point, callee_name
from shaderlint.analysis.facts import Condition, remembered
from shaderlint.analysis.host.evaluator import HostEvaluator
from shaderlint.analysis.host.sites import Site
from shaderlint.analysis.symbolic.rewrite import subterms, unknowns
from shaderlint.analysis.symbolic.terms import MURKY, Term
from shaderlint.syntax import ir

_STOPS = "<stops>"
"""Among the results of `_factor_tests`: one of the helpers asserts or throws by itself."""


def conditions_on(ev: HostEvaluator, site: Site, terms: list[Term]) -> tuple[Condition, ...]:
    """What the code around a dispatch, and around its callers, says of the values in some terms."""
    if all(term.value is not None for term in terms):
        names: set[str] = set()
    else:
        names = _variables_in(terms)
    names.update(*[_remainders(ev, site.call.frame, name)[0] for name in names])
    symbols = set(unknowns(*terms))

    def relevant(step: Step) -> bool:
        return step.kind == "code" and not names.isdisjoint(step.code.texts)

    held = [
        condition
        for point in _points(ev, site.call, symbols)
        for condition in ev.conditions.about(point.point, relevant)
    ]
    found = [c for c in held if c.term.value is None and symbols & set(unknowns(c.term))]
    return (*found, *_never_true(ev, site, terms)) if site.row.size else tuple(found)


def _variables_in(terms: Sequence[Term]) -> set[str]:
    labels = (part.data for part in subterms(*terms) if part.op == "named" and part.value is None)
    return {word for label in labels for word in _words(label)}


def has_unread_check(ev: HostEvaluator, site: Site, terms: Sequence[Term]) -> bool:
    """Whether a count's value is tested for a factor, with an outcome that is not followed."""
    frame, names = site.call.frame, _variables_in(terms)
    if any(_remainders(ev, frame, name)[1] for name in names):
        if not any(part.op == "%" for part in subterms(*terms)):
            return True
    results = {word for name in names for word in _factor_tests(ev, frame, name)}
    if not results or _STOPS in results:
        return bool(results)
    tests = ev.conditions.about(site.call.point, lambda at: not results.isdisjoint(at.code.texts))
    return any(held.cause != "branch" and held.term.ids & MURKY for held in tests)


@remembered
def _factor_tests(ev: HostEvaluator, frame: Frame, name: str) -> set[str]:
    """The helpers of that kind that a variable is passed to, and what holds their results."""
    results: set[str] = set()
    for step in frame.flow.holding(name) if name.isidentifier() else ():
        statement = Point(step, frame).expr if "(" in step.code.texts else None
        for call in statement.node.walk() if statement else ():
            if statement and isinstance(call, ir.Call) and _is_factor_test(ev, statement.at(call)):
                declarators = getattr(statement.node, "declarators", ())
                results.update([callee_name(call), *(each.name for each in declarators)])
                if call is statement.node and _stops_on_remainder(ev, statement):
                    results.add(_STOPS)
    return results


def _stops_on_remainder(ev: HostEvaluator, call: Expr) -> bool:
    frame = ev.calls.enter(call)
    steps = frame.flow.holding("%") if frame else []
    tests = (step if step.jumps else _branch_after(step) for step in steps)
    return any(test and test.jumps & (THROWS | ASSERTS) for test in tests)


def _branch_after(test: Step) -> Step | None:
    siblings = test.parent.children if test.parent else []
    later = (siblings[at] for at in range(earlier(siblings, test.number), len(siblings)))
    branch = next((each for each in later if each.kind != "code"), None)
    return branch if branch and any(arm.test is test for arm in branch.arms) else None


@remembered
def _remainders(ev: HostEvaluator, frame: Frame, name: str) -> tuple[set[str], bool]:
    """The variables that hold `name % …`; and whether a branch deals with that, and goes on."""
    steps = [s for s in frame.flow.holding(name) if (name, "%") in pairwise(s.code.texts)]
    declared = (getattr(Point(step, frame).expr.node, "declarators", ()) for step in steps)
    holders = {each.name for declarators in declared for each in declarators}
    tests = [*steps, *(step for holder in holders for step in frame.flow.holding(holder))]
    branches = filter(None, map(_branch_after, tests))
    return holders, any(not branch.jumps for branch in branches)


def _is_factor_test(ev: HostEvaluator, call: Expr) -> bool:
    frame = ev.calls.enter(call)
    return frame is not None and not frame.flow.words.isdisjoint(("%", "&", "<<"))


def _never_true(ev: HostEvaluator, site: Site, terms: list[Term]) -> Iterator[Condition]:
    """The tests, of a flag or of a launch's own constants, that keep it from running."""
    labels = (part.data for part in subterms(*terms) if part.op == "named")
    names = {word for label in labels for word in _words(label)}
    names.update(text for text in site.call.step.code.texts if text.isidentifier())

    def relevant(step: Step) -> bool:
        is_flag = len(step.code.texts) <= 3 and not step.jumps
        return is_flag or not names.isdisjoint(step.code.texts)

    about = ev.conditions.about(site.call.point, relevant)
    return (condition for condition in about if condition.term.value == 0)


def _words(label: str) -> list[str]:
    return "".join(c if c.isalnum() or c == "_" else " " for c in label).split()


def _points(ev: HostEvaluator, call: Expr, symbols: set[Term]) -> Iterator[Expr]:
    """The dispatch, the wrapper calls above it, and the callers that supplied a value."""
    if not symbols:
        return
    above: Expr | None = call
    while above is not None:
        yield above
        frame = above.frame
        above = frame.call
        if above is None and not frame.is_probe and frame in ev.asked_callers:
            yield from ev.mentions.callers(frame) or ()
