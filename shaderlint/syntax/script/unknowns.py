"""Code that stands for a test or a value which the evaluator cannot know."""

from __future__ import annotations

from shaderlint.syntax import ir
from shaderlint.syntax.code import Code, Tokens
from shaderlint.syntax.text_tokens import PlainCode


def unparsed(code: Code) -> ir.Unparsed:
    return ir.Unparsed(0, max(len(code.texts) - 1, 0))


def unknown_test(tokens: Tokens, at: int) -> Code:
    """A condition or a case's label that may or may not hold."""
    return PlainCode(tokens, (at,), lambda _: ir.Opaque(0, 0), texts=["<pattern>"])


def assigned_unknown(tokens: Tokens, at: int, name: str) -> Code:
    """A variable loses the value that it had."""
    node = ir.Assign(0, 1, "", ir.Name(0, 0, name), ir.Opaque(0, 0))
    return PlainCode(tokens, (at, at), lambda _: node, texts=[name, "="])


def declared_unknown(tokens: Tokens, at: int) -> Code:
    """A new variable, named by a token, that hides any other of its name."""
    name = tokens.texts[at]
    node = ir.Declare(0, 1, (ir.Declarator(0, 1, name, 1, None, ir.Opaque(1, 1)),))
    return PlainCode(tokens, (at, at), lambda _: node, texts=["let", name])
