"""`#if` in WGSL chooses the branch that a C preprocessor does."""

import shutil
import subprocess

import pytest

from shaderlint.syntax.wgsl.unit import read_unit

CASES = [
    ("FLAGS & 2", True),
    ("FLAGS & 1", False),
    ("(FLAGS | 1) == 7 && (FLAGS ^ 2) == 4", True),
    ("1 << 2 == 4 && FLAGS >> 1 == 3", True),
    ("~0 == -1", True),
    ("-7 / 2 == -3 && -7 % 2 == -1", True),
    ("defined(FLAGS) ? FLAGS > 5u : 0", True),
    ("MISSING || !defined FLAGS", False),
]


def source(condition):
    return f"#define FLAGS 6\n#if {condition}\nconst yes = 1;\n#endif\n"


def holds(text):
    return bool(read_unit(text, "/a.wgsl").named("yes"))


@pytest.mark.parametrize(("condition", "expected"), CASES)
def test_condition(condition, expected):
    assert holds(source(condition)) == expected


@pytest.mark.skipif(not shutil.which("cpp"), reason="needs cpp")
@pytest.mark.parametrize(("condition", "expected"), CASES)
def test_expected_values_are_cpps(condition, expected):
    run = subprocess.run(["cpp", "-P"], input=source(condition), capture_output=True, text=True)
    assert (run.returncode, "yes" in run.stdout) == (0, expected)


def test_wgsl_literals():
    assert holds(source("FLAGS == 6i && FLAGS == 6.0 && true"))


@pytest.mark.parametrize("branch", ["elifdef A", "elifndef B"])
def test_elifdef(branch):
    assert holds(f"#define A\n#if 0\n#{branch}\nconst yes = 1;\n#endif\n")


def test_a_condition_that_is_too_deep_is_false():
    assert not holds(source("(" * 5000 + "1" + ")" * 5000))
