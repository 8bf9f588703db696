"""The numbers that a dispatch is given."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from shaderlint.analysis.evaluator.flow import Step
from shaderlint.analysis.evaluator.frames import Expr, Frame, Point, callee_name
from shaderlint.analysis.evaluator.types import UNKNOWN, numeric
from shaderlint.analysis.facts import Condition, Triple, remembered
from shaderlint.analysis.host.evaluator import HostEvaluator
from shaderlint.analysis.host.makers import Makers
from shaderlint.analysis.host.sites import Site
from shaderlint.analysis.symbolic.branches import alternatives
from shaderlint.analysis.symbolic.rewrite import bare, subterms, unknowns
from shaderlint.analysis.symbolic.terms import MURKY, ONE, Origin, Term
from shaderlint.hosts.dispatches import COUNT_KEYWORDS
from shaderlint.syntax import ir

_DIM3 = numeric("dim3") or UNKNOWN


def counts_of(ev: HostEvaluator, site: Site) -> Triple:
    row, node = site.row, site.call.node
    if not row.counts:
        x, y, z = (ev.lost((site.call, axis), "a count that the GPU supplies") for axis in range(3))
        return x, y, z
    given = [site.argument(position) for position in row.counts]
    names = node.names if isinstance(node, ir.Call) and not row.packed else ()
    if any(names):
        given = [
            None if names[at % len(names)] else each
            for at, each in zip(row.counts, given, strict=True)
        ]
        for name, value in zip(names, site.configuration, strict=True):
            if name in COUNT_KEYWORDS and COUNT_KEYWORDS[name] < len(given):
                given[COUNT_KEYWORDS[name]] = site.call.at(value)
    return _triple(ev, given, row.packed)


def size_of(ev: HostEvaluator, site: Site) -> Triple | None:
    given = [site.argument(position) for position in site.row.size]
    return _triple(ev, given, site.row.packed) if given else None


def _triple(ev: HostEvaluator, given: list[Expr | None], packed: str) -> Triple:
    whole = given[0]
    if packed and whole is not None:
        terms = _unpacked(ev, whole, packed)
    elif whole is not None and isinstance(whole.node, ir.Unary) and whole.node.operator == "...":
        terms = _of_tuple(ev, whole.at(whole.node.operand))
    else:
        terms = [ev.value(each) if each else ONE for each in given]
    x, y, z = (*terms, ONE, ONE)[:3]
    return x, y, z


def _of_tuple(ev: HostEvaluator, whole: Expr) -> list[Term]:
    """A script passes one number, or up to three; which it is must be seen."""
    made = Makers(ev).of(whole)
    lengths = {
        len(node.arguments) if isinstance(node, ir.Construct) and not each.path else 0
        for each in made
        for node in [each.expr.node]
    }
    if len(lengths) == 1 and (length := min(lengths)):
        return [ev.value(whole, (axis,)) for axis in range(min(length, 3))]
    term = ev.value(whole)
    arms = [bare(arm) for _, (arm,) in alternatives([term]) or ()]
    is_number = all(arm.op not in ("unknown", "opaque") or arm.kind != "unknown" for arm in arms)
    if lengths == {0} and arms and is_number:
        return [term]
    return [ev.lost((whole, axis), f"`{whole.text}`, which may be a tuple") for axis in range(3)]


def _unpacked(ev: HostEvaluator, whole: Expr, packed: str) -> list[Term]:
    if whole.frame.dialect.script:
        return _of_tuple(ev, whole)
    if packed == "dim3":
        of = ev.types.of(whole)
        if of.record and not of.width and not ev.lookup.members(of.record, "x"):
            # It becomes a `dim3` through a conversion of its own.
            return [ev.unfollowed(whole, (axis,)) for axis in "xyz"]
        return [ev.converted(whole, (axis,), _DIM3) for axis in "xyz"]
    return [ev.value(whole, (axis,)) for axis in "xyz"]


def commas_in(terms: list[Term]) -> tuple[Origin, ...]:
    """The comma expressions that gave a `dim3` its x."""
    found = {}
    for term in terms:
        while True:
            origin = term.origin
            if origin and isinstance(origin.node, ir.Binary) and origin.node.operator == ",":
                found[origin.place] = origin
            if term.op not in ("named", "cast"):
                break
            term = term.args[0]
    return tuple(found.values())


def conditions_on(ev: HostEvaluator, site: Site, terms: list[Term]) -> tuple[Condition, ...]:
    """What the code around a dispatch, and around its callers, says of the values in some terms."""
    if all(term.value is not None for term in terms):
        names: set[str] = set()
    else:
        names = _variables_in(terms)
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
    """Whether an assert or an exit hangs on a helper that may test a count's value for a factor."""
    frame = site.call.frame
    results = {word for name in _variables_in(terms) for word in _factor_tests(ev, frame, name)}
    if not results:
        return False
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
    return results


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
