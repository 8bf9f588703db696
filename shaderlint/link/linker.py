"""The way from a dispatch of any API to its kernels."""

from __future__ import annotations

from shaderlint.evaluator.frames import Expr
from shaderlint.flow.engine import Engine
from shaderlint.flow.modelled import operands_of, receiver_of
from shaderlint.flow.objects import compatible, together
from shaderlint.kernels.kernels import KernelKey
from shaderlint.limits import MAX_GUESSES
from shaderlint.link.bound import Bindings
from shaderlint.link.comments import link_stated
from shaderlint.link.functions import link_function
from shaderlint.link.links import Link, Linking
from shaderlint.link.making import Making
from shaderlint.link.pipelines import Pipelines
from shaderlint.link.sites import Site
from shaderlint.link.unity.linker import UnityLinker
from shaderlint.link.unreal.linker import link_unreal
from shaderlint.symbolic.rewrite import assuming, unknowns
from shaderlint.symbolic.terms import Term, conjuncts
from shaderlint.syntax import ir


class Linker:
    def __init__(self, evaluator: Engine) -> None:
        self._ev = evaluator
        self.bindings = Bindings(evaluator)
        self.making = Making(evaluator)
        self.unity = UnityLinker(evaluator)

    def link(self, site: Site) -> Linking:
        return link_stated(self._ev.db, site) or self._by_data(site)

    def _by_data(self, site: Site) -> Linking:
        is_own = site.modelled.row.is_own and not site.launch.number
        if site.api == "unity" and not is_own:
            return self.unity.link(site)
        if site.api == "unreal" and not is_own:
            return link_unreal(self._ev, self.bindings, site)
        named = link_function(self._ev, site) if site.api in ("cuda", "hip") else Linking()
        if named.links or named.is_open or isinstance(site.call.node, ir.Launch):
            return named
        return Pipelines(self.making, self.bindings, site).linking()

    def queried(self, call: Expr, site: Site, root: str) -> list[KernelKey]:
        """The kernels whose size a call asks for. One that is not followed asks for its own."""
        if site.api == "unity":
            return self.unity.queried(call, site, root)
        handle = receiver_of(call) or next(iter(operands_of(call)), None)
        return Pipelines(self.making, self.bindings, site).kernels_in(handle) if handle else []

    def settled(self, linking: Linking, site: Site, counts: list[Term]) -> Linking:
        """With closed conditions, less the kernels that the way to the dispatch rules out."""
        ev, links = self._ev, linking.links
        if linking.is_stated:
            return linking
        # One template is a kernel for each choice of its arguments.
        are_instances = site.api in ("cuda", "hip") and len(links) > 1
        if are_instances or len({link.key for link in links}) > 1:
            branches = [ev.closed_test(term) for term in branches_around(ev, site)]
            closed = (k._replace(conditions=_closed(ev, k.conditions)) for k in links)
            links = tuple(link for link in closed if _is_possible(link.conditions, branches))
        if not are_instances and len({link.key for link in links}) == 1:
            shared = [c for c in links[0].conditions if all(c in k.conditions for k in links)]
            only = links[0]._replace(conditions=_closed(ev, tuple(shared)))
            return linking._replace(links=(only,))
        counted = set(unknowns(*counts))
        links = tuple({(link.key, link.conditions): link for link in links}.values())
        families = {link.family or link.key for link in links}
        links = tuple(
            k._replace(
                guess=k.is_variant
                or (len(families) > 1 and (_has_rival(k, links) or _is_guess(k, links, counted)))
            )
            for k in links
        )
        guesses = {link.family or link.key for link in links if link.guess}
        if len(guesses) > MAX_GUESSES and site.launch.groups:
            return linking._replace(
                links=(), unlinked=f"it may launch any of {len(families)} kernels"
            )
        why = "" if links else linking.unlinked or "the conditions on the way to it never hold"
        return linking._replace(links=links, unlinked=why)


def branches_around(ev: Engine, site: Site) -> list[Term]:
    """What the branches around a dispatch, and around its wrappers' calls, say."""
    held = (ev.conditions.about(call.point, lambda step: not step.jumps) for call in site.chain)
    return [condition.term for each in held for condition in each]


def _closed(ev: Engine, conditions: tuple[Term, ...]) -> tuple[Term, ...]:
    return tuple(part for term in conditions for part in conjuncts(ev.closed_test(term)))


def _is_possible(conditions: tuple[Term, ...], branches: list[Term]) -> bool:
    if any(term.value == 0 for term in conditions):
        return False
    others = (
        assuming([*conditions[:at], *conditions[at + 1 :]])(c) for at, c in enumerate(conditions)
    )
    return (
        all(term.value != 0 for term in others)
        and together(conditions, tuple(branches)) is not None
    )


def _has_rival(link: Link, links: tuple[Link, ...]) -> bool:
    """Whether its conditions fail to tell it from some other kernel."""
    rivals = (compatible(link.conditions, each.conditions) for each in _others(link, links))
    return not link.coexists and any(rivals)


def _others(link: Link, links: tuple[Link, ...]) -> list[Link]:
    return [each for each in links if (each.family or each.key) != (link.family or link.key)]


def _is_tested_in_code(condition: Term) -> bool:
    """Each arm of such a test is there to be taken. A table's index may never have some value."""
    test = condition.args[0] if condition.op == "!" else condition
    is_key = test.op in ("==", "!=") and test.args[1].value != 0
    return test.origin is not None and test.op != "unknown" and not is_key


def _is_each_taken(link: Link) -> bool:
    """Whether a free enum picks it, or a loop through all that was added to a list."""
    leaves = list(unknowns(*link.conditions))
    is_listed = any(leaf.role == "iteration" and leaf.data.detail for leaf in leaves)
    is_picked = bool(leaves) and all(leaf.data.detail == "enumerator" for leaf in leaves)
    return is_picked or (is_listed and all(t.op == "==" for t in link.conditions))


def _is_guess(link: Link, links: tuple[Link, ...], counted: set[Term]) -> bool:
    """What tells the kernels apart is no branch in the code, and does not bear on the counts."""
    if _is_each_taken(link) and all(leaf.role != "choice" for leaf in counted):
        return False
    telling = set(unknowns(*(term for each in _others(link, links) for term in each.conditions)))
    doubts = [
        leaf
        for term in link.conditions
        for leaf in unknowns(term)
        if (leaf.role == "choice" and (leaf in telling or leaf.data.detail != "writer"))
        or (leaf.role == "lost" and not _is_tested_in_code(term))
        or (leaf.role == "iteration" and not leaf.data.detail)
    ]
    is_untold = not doubts and all(t.args and t.args[0].role == "choice" for t in link.conditions)
    return is_untold or (bool(doubts) and counted.isdisjoint(doubts))
