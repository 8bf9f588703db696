"""Which rule a conflict belongs to, and the words for its two threads."""

from __future__ import annotations

import re
from collections.abc import Iterator

from shaderlint.facts import Usage
from shaderlint.findings import Assumption, Claim, Label
from shaderlint.kernels.machine.trace import Conflict, Touch
from shaderlint.rules.context import Context
from shaderlint.rules.support.edges import at_one_extent, given_text
from shaderlint.rules.support.origins import call_labels
from shaderlint.rules.support.scenes import Point
from shaderlint.rules.support.traces import Traced, at_trial_sizes, traces
from shaderlint.symbolic.render import name_of
from shaderlint.targets.wording import size_text

_PLAIN_NAME = re.compile(r"[\w.]+")
VERBS = {"read": "reads", "write": "writes", "update": "updates", "atomic": "atomically changes"}


def rule_for(conflict: Conflict) -> str:
    if conflict.flattening:
        return "bad-flatten"
    if conflict.memory == "shared":
        return "shared-memory-race"
    is_read = "read" in (conflict.earlier.mode, conflict.later.mode)
    return "cross-group-race" if is_read else "write-race"


def conflicts_for(
    rule: str, usage: Usage, context: Context
) -> Iterator[tuple[Traced, list[Conflict]]]:
    """Those with one cause together, the gravest first."""
    for traced in traces(usage, context):
        if rule == "cross-group-race" and (setup := at_one_extent(traced)):
            if not (trace := usage.trace(setup)).bounds:
                traced = Traced(traced.scene, setup, {setup.wave: trace})
        causes: dict[object, list[Conflict]] = {}
        intervals: dict[int, str] = {}
        for each in traced.at_every_width(
            lambda t: [c for c in t.conflicts if rule_for(c) == rule]
        ):
            # A wave of AMD's does run in lockstep.
            if each.reach != "wave" or usage.kernel.language != "hip":
                cause = each.later.resource
                if each.earlier.mode == each.later.mode == "write" and each.memory != "shared":
                    cause = ""  # a kernel's outputs have their indices and guards in common
                elif each.memory == "shared":  # one barrier mends all the arrays of an interval
                    cause = intervals.setdefault(each.interval, cause)
                causes.setdefault(cause, []).append(each)
        for found in causes.values():
            yield traced, sorted(found, key=lambda each: (each.reach == "wave", not each.is_proved))


def at_any_size(usage: Usage) -> Iterator[tuple[Traced, list[Conflict]]]:
    """In a kernel of unknown size, a read and a write that race in a small group and between the
    waves of a larger one. Other faults show that the kernel is not meant for such a group."""
    racing: set[str] = set()
    for position, traced in enumerate(at_trial_sizes(usage)):
        conflicts = [each for each in traced.trace.conflicts if each.memory == "shared"]
        if not position and traced.trace.asks_width and not conflicts:
            continue  # it is written for several waves
        is_first = not position or (traced.trace.asks_width and not racing)
        racing = {c.later.resource for c in conflicts if is_first or c.later.resource in racing}
        racing -= {
            c.later.resource
            for c in conflicts
            if c.is_one_access or c.earlier.mode == c.later.mode == "write"
        }
        racing -= {each.touch.resource for each in traced.trace.strays}
        if not racing:
            return
        found = [c for c in conflicts if c.later.resource in racing and c.reach == "group"]
        if position and found:
            yield traced, [each._replace(is_proved=False) for each in found]
            return


def counts_on_lockstep(traced: Traced, conflict: Conflict) -> bool:
    """The threads are of one wave, and that seems to be no accident."""
    x, y, z = traced.setup.size
    is_confined = x * y * z > traced.setup.wave
    return conflict.reach == "wave" and (is_confined or traced.trace.shows_lockstep)


def assumptions(traced: Traced) -> tuple[Assumption, ...]:
    """Only CUDA and HIP say which threads make up a wave."""
    if traced.trace.uses_waves and traced.scene.kernel.language not in ("cuda", "hip"):
        return (Assumption("wave-order", "waves are runs of the flat thread index"),)
    return ()


def point_text(point: Point, is_flat: bool) -> str:
    return str(point[0]) if is_flat else str(point)


def thread_text(traced: Traced, touch: Touch, with_group: bool = False) -> str:
    text = f"thread {point_text(touch.thread, traced.setup.size[1:] == (1, 1))}"
    if with_group or any(touch.group):
        text += f" of group {point_text(touch.group, traced.scene.counts[1:] == (1, 1))}"
    return text


def element_text(touch: Touch) -> str:
    return f"`{touch.element}`" if touch.element else f"an element of `{touch.resource}`"


def witness(traced: Traced, here: Touch, there: Touch) -> str:
    with_group = here.group != there.group
    first, second = (thread_text(traced, each, with_group) for each in (here, there))
    element = element_text(here if here.element else there)
    if here.origin.node is there.origin.node and here.origin.code is there.origin.code:
        text = f"{first} and {second} both {VERBS[here.mode].removesuffix('s')} {element} here"
    else:
        where = (
            f" at line {there.line}" if there.origin.place.path == here.origin.place.path else ""
        )
        text = f"{first} {VERBS[here.mode]} {element} here "
        text += f"while {second} {VERBS[there.mode]} it{where}"
    return sentence(traced, text)


def sentence(traced: Traced, text: str) -> str:
    """With what was assumed of the inputs."""
    text = given_text(traced.setup) + text
    names = list(dict.fromkeys(name_of(bound) for bound in traced.trace.bounds))
    if len(names) == 1 and _PLAIN_NAME.fullmatch(names[0]):
        text = f"where `{names[0]}` lets them through, {text}"
    elif names:
        text = f"where the bounds checks let them through, {text}"
    if traced.scene.shape is None:
        text = f"in a group of {size_text(traced.setup.size)}, {text}"
    return f"{text[0].upper()}{text[1:]}."


def labels(traced: Traced, here: Touch, there: Touch, others: list[Conflict]) -> tuple[Label, ...]:
    found = [
        Label(there.origin.place, f"another thread {VERBS[there.mode]} `{there.resource}` here"),
        *call_labels(here.origin),
        *(Label(c.later.origin.place, f"`{c.later.resource}` has the same fault") for c in others),
        traced.scene.size_label,
    ]
    if here.group != there.group and traced.scene.run:
        found.append(Label(traced.scene.run.dispatch.place, "the groups are launched here"))
    kept = {label.place: label for label in reversed(found) if label.place != here.origin.place}
    return tuple(reversed(kept.values()))


def scattered(rule: str, traced: Traced) -> Iterator[Claim]:
    for memory, touch in traced.trace.scattered:
        if (memory == "shared") == (rule == "shared-memory-race"):
            yield Claim(
                rule,
                "warning",
                touch.origin.place,
                f"threads update `{touch.resource}` with no atomic, at an index they may share",
                witness="Two threads whose data gives one index load the same old value, "
                "and one of the updates is lost.",
                help="Use an atomic.",
                related=call_labels(touch.origin),
            )
