"""Divisors that an engine read from the shader itself, and kept beside its pipeline."""

from __future__ import annotations

import re
from collections.abc import Iterator

from shaderlint.facts import Triple
from shaderlint.languages.scalars import COMPONENTS
from shaderlint.queries import Database, query
from shaderlint.source.files import read_source
from shaderlint.source.words import files_with
from shaderlint.symbolic.division import readings
from shaderlint.symbolic.rewrite import subterms
from shaderlint.symbolic.terms import Term

_QUERIES = {
    "GL_COMPUTE_WORK_GROUP_SIZE": r"(?<!MAX_)",
    "ComputeWorkGroupSize": r"(?<!Max)",
    "COMPUTE_WORK_GROUP_SIZE": r"\b",
    "GetKernelThreadGroupSizes": "",
    "GetThreadGroupSize": r"[.>]",
    "getComputeThreadGroupSize": "",
    "getLocalSize": "",
    "get_execution_mode_argument": "",
    "ExecutionModeLocalSize": "",
    "SpvExecutionModeLocalSize": "",
    "local_size": r"[.>]",
}
"""Of OpenGL, Unity, Direct3D, Slang, glslang and SPIR-V's readers, each with what comes before."""
_SIDES = {**COMPONENTS, "width": 0, "height": 1, "depth": 2, "0": 0, "1": 1, "2": 2}
_WORD = re.compile(r"\w+")
_FILLED = re.compile(r"(?:, ?|&|\bout (?:u?int |var )?)([\w.>-]+)(?:\[\d\])?(?=[,)])")
_COPY = re.compile(r"([\w.>-]+)(?:\[\w\])? ?= ?([^=;\n]+)")
_LINES_AFTER = 24


def _member(path: str) -> str:
    """`size` in `info.size.x`."""
    return next((w for w in reversed(_WORD.findall(path)) if w.lower() not in _SIDES), "")


@query
def _holders_in(db: Database, path: str, word: str) -> frozenset[str]:
    """What a query fills or is assigned to, and what the next lines copy that into."""
    source, names = read_source(db, path), set()
    for found in re.finditer(rf"{_QUERIES[word]}{word}\b", source.text) if source else ():
        text = found.string
        start = text.rfind("\n", 0, found.start()) + 1
        lines = text[start : start + 4000].split("\n")[:_LINES_AFTER]
        held = {word, *map(_member, _FILLED.findall(lines[0][found.end() - start :])[-3:])}
        is_case = "ExecutionMode" in word and "=" not in lines[0].replace("==", "")
        for number, line in enumerate(lines):
            for target, value in _COPY.findall(line):
                is_copy = not held.isdisjoint(_WORD.findall(value)) and not set("*/") & set(value)
                if is_copy or (is_case and number <= 4 and "[" in value):
                    held.add(_member(target))
        names |= held
    return frozenset(names - {""})


@query
def _holders(db: Database) -> frozenset[str]:
    found = (_holders_in(db, path, word) for word in _QUERIES for path in files_with(db, word))
    return frozenset().union(*found)


def reflected_sizes(db: Database, counts: Triple, size: Triple) -> Iterator[tuple[Term, Term]]:
    """Each divisor that is read from such a holder, with the kernel's size that it stands for."""
    for axis, count in enumerate(counts):
        steps = (each.step for each in readings(count) if each.step.op in ("/", "//"))
        for divisor in (step.args[1] for step in steps if step.args[1].value is None):
            while divisor.op in ("named", "cast") and divisor.args[0].op in ("named", "cast"):
                divisor = divisor.args[0]
            parts = list(subterms(divisor))
            if any(part.role == "queried-size" or part.op in ("*", "/", "<<") for part in parts):
                continue
            for part in parts:
                label = part.data if part.op == "named" else part.data.label if part.role else ""
                path = label.split("`")[1] if label.startswith("`") else label
                if path and _member(path) in _holders(db):
                    yield divisor, size[_SIDES.get(_WORD.findall(path)[-1].lower(), axis) % 3]
                    break
