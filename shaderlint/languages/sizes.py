"""Size declarations of the C-family shading languages, read from their tokens.

Only the size's own brackets are parsed, so a function head that the grammar rejects keeps its size.
"""

from __future__ import annotations

from shaderlint.languages.entries import SizeDeclaration
from shaderlint.syntax.cfamily import parse
from shaderlint.syntax.code import Code, Tokens
from shaderlint.syntax.ir import Assign, Call, Name, Node, Opaque
from shaderlint.syntax.outline.brackets import Brackets
from shaderlint.syntax.outline.definitions import Outlined, OutlinedFunction
from shaderlint.syntax.outline.shapes import is_macro_name
from shaderlint.syntax.preprocess.runs import Spliced


def numthreads(function: Outlined, tokens: Tokens, at: int) -> SizeDeclaration:
    """The attribute whose name is the token `at`."""
    last = Brackets(tokens.texts).last(at + 1)
    code = _as_call(function, tokens, at, [(at + 2, last - 1)], last)
    node, place = code.node, tokens.place(at, last)
    if not isinstance(node, Call) or not node.arguments:
        return SizeDeclaration(code, place, _unknown_axes(code))
    x, y, z, *_ = (*node.arguments, None, None)
    if y is None and function.language == "hlsl":
        # HLSL demands three, so an undefined macro stands for them all.
        y = z = x
    return SizeDeclaration(code, place, (x, y, z))


def layout(declaration: Outlined) -> SizeDeclaration | None:
    """The `local_size_…` qualifiers of one statement, which may have several `layout`s."""
    tokens = declaration.tokens(declaration.item.head)
    texts, brackets = tokens.texts, Brackets(tokens.texts)
    layouts = [at for at, text in enumerate(texts) if text == "layout"]
    qualifiers = [
        part for at in layouts for part in brackets.parts(at + 2, brackets.last(at + 1) - 1)
    ]
    parts = [part for part in qualifiers if texts[part[0]].startswith("local_size_")]
    if not parts:
        return None
    last = brackets.last(layouts[-1] + 1)
    code = _as_call(declaration, tokens, layouts[0], parts, last)
    node, place = code.node, tokens.place(layouts[0], last)
    # A qualifier that has lost its name may have been any axis.
    if not isinstance(node, Call) or any(texts[first] == "=" for first, _ in qualifiers):
        return SizeDeclaration(code, place, _unknown_axes(code))
    values: dict[str, Node] = {
        each.target.name.removeprefix("local_size_"): each.value
        for each in node.arguments
        if isinstance(each, Assign) and isinstance(each.target, Name)
    }
    return SizeDeclaration(
        code,
        place,
        (values.get("x"), values.get("y"), values.get("z")),
        (values.get("x_id"), values.get("y_id"), values.get("z_id")),
        from_host="local_size_variable" in texts,
    )


def unknown_size(function: OutlinedFunction) -> SizeDeclaration:
    """For a function whose size may be in text that is not at hand."""
    return SizeDeclaration(function.head, function.place, _unknown_axes(function.head))


def follows_unknown_macro(function: OutlinedFunction) -> bool:
    """Whether something stands before a function that could expand to its attributes."""
    item, texts = function.item, function.source.texts
    before = function.level.preceding(item)
    first = item.extent[0]
    if before is not None and before.kind == "statement" and before.extent[1] + 1 == first:
        return True
    head = texts[max(first - 1, 0) : item.at]
    return any(map(is_macro_name, head)) or texts[first] not in ("void", "[")


def _unknown_axes(code: Code) -> tuple[Node, Node, Node]:
    unknown = Opaque(0, len(code.texts) - 1)
    return unknown, unknown, unknown


def _as_call(
    owner: Outlined, tokens: Tokens, first: int, parts: list[tuple[int, int]], last: int
) -> Code:
    call = Spliced()
    call.invent(["size", "("], tokens, first)
    for index, part in enumerate(parts):
        call.invent([","] if index else [], tokens, part[0] - 1)
        call.add(tokens, *part)
    call.invent([")"], tokens, last)
    end = len(call.texts) - 1
    return parse.expression_code(call, 0, end, owner.language, owner.path, owner.scope)
