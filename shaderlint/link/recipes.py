"""The strings that a pipeline was made from: its shader's name or text, entry point and defines.

Rows say what the APIs' own calls do. For the rest there is one convention: a call that is handed a
shader's name makes that shader. Only where no argument names one is it entered.
"""

from __future__ import annotations

from collections.abc import Callable
from itertools import islice
from typing import NamedTuple

from shaderlint.evaluator.frames import Expr
from shaderlint.findings import Assumption
from shaderlint.flow.objects import Held, compatible, together
from shaderlint.flow.pieces import Piece, Pieces, text_of
from shaderlint.limits import MAX_ALTERNATIVES, MAX_OBJECTS


class Ingredient(NamedTuple):
    """A string; or the name of some bytecode."""

    pieces: Pieces
    is_symbol: bool = False
    is_entry: bool = False
    """It was passed where an entry point's name goes."""
    beside: Expr | None = None
    """The other half of a pair that it starts, such as a define's value."""
    maybe: bool = False
    """Some ways of getting here lack it."""

    @property
    def text(self) -> str:
        """With a NUL for each unknown piece."""
        return text_of(self.pieces)

    @property
    def written_in(self) -> str:
        return next(
            (p.path for p in reversed(self.pieces) if p.kind == "text"), self.pieces[-1].path
        )


class Recipe(NamedTuple):
    """One way that a value may have been made."""

    ingredients: tuple[Ingredient, ...] = ()
    conditions: Held = ()
    calls: tuple[Expr, ...] = ()
    """The calls that the ingredients went through, innermost first."""
    is_part: bool = False
    """The shader was put in one part of the object, and so outlives a write to another."""
    is_open: bool = False
    """Something in it is up to the caller."""
    assumptions: tuple[Assumption, ...] = ()
    coexists: bool = False
    """As for a `Link`."""


Recipes = list[Recipe]


def word(text: str, expr: Expr, **more: object) -> Ingredient:
    return Ingredient((Piece(text, expr),), **more)  # type: ignore[arg-type]


def through(recipes: Recipes, call: Expr) -> Recipes:
    return [each._replace(calls=(*each.calls, call)) for each in recipes]


def changed(recipes: Recipes, change: Callable[[Ingredient], Ingredient]) -> Recipes:
    return [each._replace(ingredients=tuple(map(change, each.ingredients))) for each in recipes]


def as_entry(recipes: Recipes) -> Recipes:
    return changed(recipes, lambda each: each._replace(is_entry=True))


def merged(recipes: Recipes) -> Recipes:
    """Those that differ only in the way there are one, under what their ways share."""
    groups: dict[object, Recipe] = {}
    for each in recipes:
        key = each.ingredients, each.calls, each.is_part, each.is_open
        first = groups.setdefault(key, each)
        if first is not each:
            shared = tuple(term for term in first.conditions if term in each.conditions)
            groups[key] = first._replace(conditions=shared)
    return list(groups.values())


def with_extras(recipes: Recipes, others: Recipes) -> Recipes:
    """Add the strings that stood beside the shader's name: its entry point, and its defines."""
    is_open = any(other.is_open for other in others)
    plain = [
        Recipe(tuple(i for i in o.ingredients if not i.is_symbol), o.conditions) for o in others
    ]
    ways = merged(plain) or [Recipe()]
    if len(ways) > 1 and len(recipes) * len(ways) > MAX_ALTERNATIVES:
        pairs = ((r, w) for r in recipes for w in ways if compatible(r.conditions, w.conditions))
        if next(islice(pairs, max(MAX_ALTERNATIVES, len(recipes)), None), None):
            every = dict.fromkeys(each for way in ways for each in way.ingredients)
            some = (i._replace(maybe=any(i not in way.ingredients for way in ways)) for i in every)
            ways = [Recipe(tuple(some))]
    return [
        recipe._replace(
            ingredients=tuple(dict.fromkeys((*recipe.ingredients, *way.ingredients)))[:MAX_OBJECTS],
            conditions=held,
            is_open=recipe.is_open or is_open,
        )
        for recipe in recipes
        for way in ways
        if (held := together(recipe.conditions, way.conditions * (len(ways) > 1))) is not None
    ]
