"""The cheap class makers behave as the standard library's do."""

from __future__ import annotations

import dataclasses
import inspect
import pickle
import sys
import typing

import pytest

from shaderlint import Finding, Options, classes


def behaviour(maker, **options):
    @maker.dataclass(**options)
    class Base:
        first: int

    @maker.dataclass(**options)
    class Derived(Base):
        name: str = "none"
        items: list = maker.field(default_factory=list, compare=False)

    one, same, other = Derived(1), Derived(first=1, items=[2]), Derived(1, "other")
    match other:
        case Derived(first, name):
            matched = first, name
    with pytest.raises(TypeError):
        Derived()
    return (
        *(repr(same), matched, repr(maker.replace(same, name="new"))),
        *(one == same, one == other, one == Base(1), one.items is Derived(1).items),
        Derived.__hash__ and hash(one) == hash(same),
        hasattr(one, "__dict__"),
    )


@pytest.mark.parametrize("eq", [True, False])
@pytest.mark.parametrize("frozen", [True, False])
@pytest.mark.parametrize("slots", [True, False])
def test_a_data_class_is_like_a_standard_one(eq, frozen, slots):
    options = {"eq": eq, "frozen": frozen, "slots": slots}
    assert behaviour(classes, **options) == behaviour(dataclasses, **options)


def test_a_named_tuple_is_like_a_standard_one():
    def made(base):
        class Pair(base):
            """Two numbers."""

            left: int
            right: int = 2

            @property
            def total(self):
                return self.left + self.right

        pair = Pair(1)._replace(left=3)
        hints = typing.get_type_hints(Pair)
        with pytest.raises(TypeError):
            Pair()
        with pytest.raises(TypeError if sys.version_info >= (3, 13) else ValueError):
            pair._replace(middle=1)
        with pytest.raises(AttributeError):
            pair.left = 4
        parameters = [(p.name, p.default) for p in inspect.signature(Pair).parameters.values()]
        return (
            *(repr(pair), pair.total, pair._asdict(), Pair._make([5, 6]), Pair(right=7, left=8)),
            *(Pair._field_defaults, Pair.__doc__, Pair.__mro__[1:], hints, parameters),
        )

    assert made(classes.NamedTuple) == made(typing.NamedTuple)


def test_the_public_tuples_keep_their_hints_and_can_be_pickled():
    assert typing.get_type_hints(Finding)["message"] is str
    assert pickle.loads(pickle.dumps(Options(select=["ALL"]))).select == ["ALL"]
