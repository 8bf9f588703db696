"""What a value is called. A name may silence a finding, and never proves one."""

from __future__ import annotations

import re

from shaderlint.symbolic.division import leaves
from shaderlint.symbolic.render import name_of
from shaderlint.symbolic.terms import Term

_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+")
_SHORT_NAME = re.compile(r"(?:[\w.:\[\]]|\(\)){1,40}")
_OF_GROUPS = frozenset(
    {"group", "workgroup", "threadgroup", "wg", "block", "tile", "grid", "dispatch", "batch", "bin"}
)
_OF_AXES = frozenset({"x", "y", "z", "n", "nx", "ny", "nz", "gx", "gy", "gz", "thread", "dim"})
_OF_CAPACITIES = frozenset(
    {"max", "maximum", "cap", "capacity", "pad", "padded", "aligned", "pitch", "stride", "total"}
)


def _words(name: str) -> set[str]:
    return {word.lower().removesuffix("s") or "s" for word in _WORD.findall(name)}


def _label(term: Term) -> str:
    """What was lost is labelled "`name`, and why"."""
    label: str = term.data.label if term.op == "unknown" else ""
    return label.split("`")[1] if label.startswith("`") else label


def _all_words(term: Term) -> set[str]:
    """Those of the values that it is made from, by their first names."""
    names = map(variable_name, leaves(term) or [term])
    return {word for name in names for word in _words(name)}


def variable_name(term: Term) -> str:
    """The first name that a value had; empty for a literal or an expression."""
    name = ""
    while term.op in ("named", "cast"):
        name = term.data if term.op == "named" else name
        term = term.args[0]
    return name or _label(term)


def extent_name(extent: Term) -> str:
    """What the user calls it: a variable's name, even for a constant or for a long expression."""
    text = (variable_name(extent) if extent.value is not None else "") or name_of(extent)
    names = []
    while extent.op in ("named", "cast"):
        names += [extent.data] * (extent.op == "named")
        extent = extent.args[0]
    return next(filter(_SHORT_NAME.fullmatch, [text, *reversed(names)]), text)


def names_a_group(term: Term) -> bool:
    """As `threadsPerBlock` and `tileSize` do."""
    return bool(_words(_label(term)) & (_OF_GROUPS | {"thread", "warp", "tpb"}))


def may_be_capacity(extent: Term) -> bool:
    return not _all_words(extent).isdisjoint(_OF_CAPACITIES)


def is_a_product(extent: Term) -> bool:
    """Of all of a tensor's sides."""
    return "numel" in _all_words(extent)


def is_an_area(extent: Term) -> bool:
    return {"width", "height"} <= _all_words(extent)


def may_count_groups(count: Term) -> bool:
    """Whether a value that no division made may have been divided out of sight."""
    words = _all_words(count)
    if any(leaf.role == "lost" and "`" not in leaf.data.label for leaf in leaves(count)):
        return True  # An expression was given up part of the way through.
    # A wrapper passes its `x`, `y` and `z` on as they are.
    return not words.isdisjoint(_OF_GROUPS) or (bool(words) and words <= _OF_AXES)
