"""Patterns with possessive groups, which early releases of Python 3.11 match wrongly."""

import json
import re
import subprocess
from pathlib import Path

import pytest

from shaderlint.possessive import mended
from shaderlint.syntax.preprocess.lexer import lexer

SYSTEM_PYTHON = "/usr/bin/python3"
TEXT = '/* a * b */ x = \'\\\\\'; // c\n/**/ y /= "#\\"" 1e+3;\n#define A /* **/ 1 / 2\n'
READ = """
import json, sys
from shaderlint.syntax.preprocess.lexer import lexer, split
text = sys.stdin.read()
print(json.dumps([split(text), [m[2] for m in lexer().directive.finditer(text) if m[2]]]))
"""
TOKENS = ["x", "=", "'\\\\'", ";", "y", "/=", '"#\\""', "1e+3", ";"]
TOKENS += ["#", "define", "A", "1", "/", "2"]


def test_only_the_ends_of_possessive_groups_are_mended():
    assert mended(r"(?:a)*+(b){1,2}+\)*+(c)+\\(d)?+") == (
        r"(?:a|(?!))*+(b|(?!)){1,2}+\)*+(c)+\\(d|(?!))?+"
    )


def test_mending_changes_no_match():
    pattern = lexer().directive
    again = re.compile(mended(pattern.pattern), pattern.flags)
    assert [m.span(1) for m in again.finditer(TEXT) if m[1]] == [(TEXT.index("#d"), len(TEXT) - 1)]


def test_a_faulty_python_reads_the_same_tokens():
    is_faulty = "import sys; sys.exit(not (3, 11) <= sys.version_info < (3, 11, 5))"
    if not Path(SYSTEM_PYTHON).exists() or subprocess.call([SYSTEM_PYTHON, "-c", is_faulty]):
        pytest.skip("the system's Python is not 3.11.0 to 3.11.4")
    folder = Path(__file__).parents[1]
    output = subprocess.check_output(
        [SYSTEM_PYTHON, "-B", "-c", READ], input=TEXT, text=True, cwd=folder, timeout=60
    )
    assert json.loads(output) == [TOKENS, ["define"]]
