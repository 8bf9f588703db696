"""From the pieces of a string to what a shader compiler would be given."""

from __future__ import annotations

import re
from typing import Literal, NamedTuple

from shaderlint.flow.pieces import GAP, Piece, Pieces, in_files, text_of
from shaderlint.queries import Database
from shaderlint.source.kinds import language_of
from shaderlint.source.place import Place
from shaderlint.symbolic.terms import Term
from shaderlint.syntax.definitions import GAP_NAME, Embedded, ShaderSource

SIGN = re.compile(
    r"(?P<wgsl>@compute\b|\bworkgroup_size *\(|\bstage\(compute\))"
    r"|(?P<glsl>layout\s*\([^()]{0,200}\blocal_size_[xyzv])"
    r"|(?P<hlsl>\[\s*(?i:numthreads)\s*\()"
    r"|(?P<cpp>__global__\b)"
)
"""What shows that a text holds a kernel, and in which language."""
_COMMENT = re.compile(r"//[^\n]*|/\*.*?(?:\*/|\Z)", re.DOTALL)
_MARK = re.compile(r"[{}\0]")
_SOLE_SIZE = re.compile(r"(?:workgroup_size|numthreads) *\(\0\Z")


class Assembled(NamedTuple):
    source: ShaderSource
    numbers: dict[str, Term]
    """The host's values for the WGSL `override`s that stand for interpolated numbers."""


def assembled(db: Database, pieces: Pieces) -> Assembled | None:
    """None where the text holds no kernel."""
    known = [piece for piece in pieces if piece.kind == "file" or piece.text.strip(GAP + " \n")]
    if len(known) == 1 and known[0].kind == "file":
        alone = len(pieces) == 1 or language_of(db, known[0].path) == "wgsl"
        if alone:
            return Assembled(ShaderSource(known[0].path), {})
    pieces = in_files(db, pieces)
    code = _COMMENT.sub(lambda comment: " " * len(comment[0]), text_of(pieces))
    sign = SIGN.search(code)
    if sign is None or sign.lastgroup is None:
        return None
    roles = _roles_of_gaps(code)
    texts: list[str] = []
    origins: list[tuple[int, Place]] = []
    numbers: dict[Term, str] = {}
    root, read, written = pieces[0].path, 0, 0
    for piece in pieces:
        text = piece.text
        if piece.kind == "gap":
            role = roles.get(read, "comment")
            text = f"{GAP_NAME}{len(origins)}" if role == "values" else " "
            if role == "values" and piece.number is not None and sign.lastgroup == "wgsl":
                if not _is_word(code[read - 1 : read]) and not _is_word(code[read + 1 : read + 2]):
                    text = numbers.setdefault(piece.number, text)
                    del roles[read]
            if _SOLE_SIZE.search(code, max(read - 40, 0), read + 1) and _may_be_list(piece):
                text += f", {GAP_NAME}y, {GAP_NAME}z" * code.startswith(")", read + 1)
        root = piece.path if read <= sign.start() else root
        origins.append((written, Place(piece.path, piece.offset, piece.offset)))
        texts.append(text)
        read, written = read + len(piece.text), written + len(text)
    texts += [f"\noverride {name}: u32;" for name in numbers.values()]
    missing = set(roles.values())
    gaps = next((role for role in ("code", "declarations", "values") if role in missing), "")
    embedded = Embedded("".join(texts), tuple(origins), sign.lastgroup, gaps)
    return Assembled(ShaderSource(root, (), embedded), {name: n for n, name in numbers.items()})


def _may_be_list(gap: Piece) -> bool:
    """`${size}` may be `8,8`."""
    return gap.number is None or gap.number.kind == "unknown"


def _is_word(character: str) -> bool:
    return character.isalnum() or character in ("_", ".", GAP)


def _roles_of_gaps(code: str) -> dict[int, Literal["code", "declarations", "values"]]:
    """A gap that starts a statement may be any code; one inside a statement is part of a value."""
    roles: dict[int, Literal["code", "declarations", "values"]] = {}
    depth = 0
    for mark in _MARK.finditer(code):
        at = mark.start()
        if mark[0] != GAP:
            depth += 1 if mark[0] == "{" else -1
            continue
        before = code[max(0, at - 200) : at]
        line = before.rpartition("\n")[2]
        previous = before.rstrip().rpartition("\n")[2].strip()
        after_directive = previous.startswith("#") and not line.strip()
        if previous and previous[-1] not in ";{}" + GAP and not after_directive:
            roles[at] = "values"
        else:
            roles[at] = "code" if depth > 0 else "declarations"
    return roles
