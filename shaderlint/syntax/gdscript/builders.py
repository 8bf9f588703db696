"""Builds the IR for grammars/gdscript.lark."""

from __future__ import annotations

from functools import cache

from shaderlint.syntax import ir
from shaderlint.syntax.lalr import ParseError, Parser
from shaderlint.syntax.script.builders import (
    Builders,
    Entry,
    any_key,
    number_value,
    qualifiers,
    type_of,
)
from shaderlint.syntax.script.emitter import Context
from shaderlint.syntax.script.escapes import unescape


@cache
def parser() -> Parser:
    return Parser("gdscript", ("statement", "each", "signature"), _GDScript)


def string_value(literal: str) -> str:
    quoted = literal.lstrip("r&^")
    marks = 3 if quoted.startswith(quoted[0] * 3) else 1
    return quoted[marks:-marks] if literal[0] == "r" else unescape(quoted[marks:-marks])


class _GDScript(Builders):
    @staticmethod
    def number(context: Context, first: int, last: int, token: int) -> ir.Node:
        value = number_value(context.texts[token])
        return ir.Number(first, last, value, "int" if isinstance(value, int) else "double")

    @staticmethod
    def text(context: Context, first: int, last: int, token: int) -> ir.Node:
        return ir.Text(first, last, string_value(context.texts[token]))

    @staticmethod
    def type(
        context: Context, first: int, last: int, path: ir.Node, *arguments: ir.Node
    ) -> ir.Node:
        named = type_of(path)
        if named is None:
            raise ParseError
        return ir.TypeName(first, last, named.name, named.scope, arguments)

    @staticmethod
    def no_type(context: Context, first: int, last: int) -> None:
        return None

    @staticmethod
    def type_test(context: Context, first: int, last: int, value: ir.Node, _: ir.Node) -> ir.Node:
        return ir.Opaque(first, last, (value,))

    @staticmethod
    def cast(context: Context, first: int, last: int, value: ir.Node, kind: ir.TypeName) -> ir.Node:
        """A cast to a class converts nothing."""
        converts = kind.name in ("int", "float", "bool") or kind.name.startswith("Vector")
        return ir.Cast(first, last, kind, value) if converts else value

    @staticmethod
    def call(context: Context, first: int, last: int, callee: ir.Node, *given: ir.Node) -> ir.Node:
        if (
            isinstance(callee, ir.Member)
            and callee.name == "new"
            and (kind := type_of(callee.base))
        ):
            return ir.Construct(first, last, kind, given)
        return ir.Call(first, last, callee, given)

    @staticmethod
    def choose(
        context: Context, first: int, last: int, then: ir.Node, test: ir.Node, otherwise: ir.Node
    ) -> ir.Node:
        return ir.Conditional(first, last, test, then, otherwise)

    @staticmethod
    def keyed(context: Context, first: int, last: int, key: ir.Node, value: ir.Node) -> Entry:
        if isinstance(key, (ir.Text, ir.Number)):
            return str(key.value), value
        return any_key(first, last, key, value)

    @staticmethod
    def named(context: Context, first: int, last: int, key: ir.Node, value: ir.Node) -> Entry:
        if isinstance(key, ir.Name):
            return key.name, value
        return _GDScript.keyed(context, first, last, key, value)

    @staticmethod
    def declare(
        context: Context,
        first: int,
        last: int,
        keyword: int,
        more: tuple[int, ...],
        name: int,
        kind: ir.TypeName | None,
        value: ir.Node | None,
    ) -> ir.Node:
        written = qualifiers(context, (keyword, *more))
        kind = kind or ir.TypeName(name, name, "auto")
        declarator = ir.Declarator(name, last, context.texts[name], name, kind, value, written)
        return ir.Declare(first, last, (declarator,), written)

    @staticmethod
    def each(
        context: Context, first: int, last: int, name: int, _: object, source: ir.Node
    ) -> ir.Node:
        if isinstance(source, ir.Number):
            span = source.first, source.last
            source = ir.Call(*span, ir.Name(*span, "range"), (source,))
        declarator = ir.Declarator(first, last, context.texts[name], name, None, source)
        return ir.Declare(first, last, (declarator,))
