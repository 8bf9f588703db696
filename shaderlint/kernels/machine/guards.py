"""What the tests above an access say about who makes it."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import Any

from shaderlint.kernels.machine.lanes import (
    DATA,
    FETCHED,
    TICKET,
    VARIES,
    Derived,
    fingerprint,
    ids_in,
)
from shaderlint.kernels.machine.memory import Event
from shaderlint.symbolic.rewrite import subterms, uncast
from shaderlint.symbolic.terms import ZERO, Term

_SIGNS = {"<": (-1,), "<=": (-1, 0), "==": (0,), "!=": (-1, 1), ">=": (0, 1), ">": (1,)}
_LIGHT = 40


def holds_ticket(event: Event) -> bool:
    """Whether an atomic's result let it run, as it does the last group to finish."""
    return any(test.term.ids & TICKET for test in event.mask.tests)


def _comparisons(event: Event) -> Iterator[tuple[Term, set[int]]]:
    """Those that hold where an access is made, with the signs that they allow their difference."""
    pending = [(test.term, True) for test in event.mask.tests]
    while pending:
        term, holds = pending.pop()
        if term.op == "!" or term.op == ("&&" if holds else "||"):
            pending += [(each, holds != (term.op == "!")) for each in term.args]
        elif term.op in _SIGNS:
            yield term, {sign for sign in (-1, 0, 1) if (sign in _SIGNS[term.op]) == holds}


def exclude_each_other(sides: Sequence[tuple[Event, int]]) -> bool:
    """Whether the tests above some accesses ask opposite things of the same data, or one ticket."""
    if set.intersection(*(set(_tickets(event)) for event, _ in sides)):
        return True
    allowed: dict[tuple[Any, Any], set[int]] = {}
    for event, thread in sides:
        for term, signs in _comparisons(event):
            if term.ids & (DATA | FETCHED) and term.weight < _LIGHT:
                a, b = (_identity(event, each, thread) for each in term.args)
                left = allowed.setdefault((min(a, b), max(a, b)), {0} if a == b else {-1, 0, 1})
                left &= signs if a <= b else {-sign for sign in signs}
                if not left:
                    return True
    return False


def _tickets(event: Event) -> Iterator[Term]:
    """The tests that an atomic gave some one number, which it does to one thread."""
    for term, signs in _comparisons(event):
        drawn, wanted = sorted(map(uncast, term.args), key=lambda each: each.value is not None)
        is_drawn = type(drawn) is Derived and drawn.ids & TICKET and drawn.data == "?"
        if signs == {0} and is_drawn and wanted.value is not None:
            yield term


def _identity(event: Event, term: Term, thread: int) -> Any:
    """Two loads of one shared element agree, though nothing else is known of it."""
    if type(load := uncast(term)) is Derived and load.feeds and load.data != "?":
        return fingerprint((load.data, event.lanes.at(load.args[0], thread)))
    return event.lanes.at(term, thread)


def is_chosen(update: Event) -> bool:
    """Whether a test for equality guards it, which may well hold for one thread alone. A flag in a
    buffer is set for any number of them, and nobody counts to one."""
    stored = uncast(update.value or ZERO)
    is_count = stored.op in ("+", "-") and stored.args[1].value is not None
    for term, signs in _comparisons(update):
        if signs == {0} and term.ids & DATA:
            sides = [uncast(each) for each in term.args]
            is_loaded = any(type(each) is Derived and not each.feeds for each in sides)
            is_flag = any(each.value is not None for each in sides)
            if not (is_loaded and (is_flag or is_count)):
                return True
    return False


def keeps_extreme(write: Event) -> bool:
    """As in `if (x > top) top = x`, which is an update by way of its test."""
    old, new = (write.cell.region.name, write.cell.offset), uncast(write.value or ZERO)
    for term, signs in _comparisons(write):
        sides = [uncast(each) for each in term.args]
        if (-1 in signs) != (1 in signs) and new in sides:
            if any(type(each) is Derived and (each.data, *each.args) == old for each in sides):
                return True
    return False


def may_be_meant(one: Event, other: Event, threads: tuple[int, int]) -> bool:
    """A tally beside a debugging message, or a relaxation: where its neighbours' values say so, a
    thread refines its own element, or takes one of those that it compared."""
    write, writer = (other, threads[1]) if other.writes else (one, threads[0])
    if write.is_sure(writer) or write.value is None:
        return False
    if one.writes and other.writes:
        siblings = write.at.step.parent.children if write.at.step.parent else ()
        return any(each.kind == "code" and "printf" in each.code.texts for each in siblings)
    region, address = write.cell.region, write.lanes.at(write.cell.offset, writer)
    if any(each.value and not each.value.ids & VARIES for each in region.writes):
        return False  # a cellular automaton's rules are not met halfway
    loads = {each.value: each.cell for each in region.events if not each.writes}
    compared = ([uncast(each) for each in term.args] for term, _ in _comparisons(write))
    if any(
        uncast(write.value) in sides and ids_in(sides[:1]) & ids_in(sides[1:]) & DATA
        for sides in compared
    ):
        return True
    sources = [loads[each] for each in subterms(write.value) if each in loads]
    is_own = (0 <= address - write.lanes.at(each.offset, writer) < each.size for each in sources)
    tested = subterms(*(test.term for test in write.mask.tests))
    return bool(sources) and all(is_own) and any(each in loads for each in tested)
