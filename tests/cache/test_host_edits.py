"""In C++ and C#, a result outlives an edit to another function, and its places move with the text.

`PROOF_ROUNDS=50` tries fifty times as many edits.
"""

import os
import re
from random import Random

import pytest

from shaderlint.link import routes
from tests.proofs.hosts import HOSTS, files_of, halves, paragraphs

ROUNDS = int(os.environ.get("PROOF_ROUNDS", "1"))
PAIRS = [(each, pair) for each in ("cpp", "csharp") for pair in paragraphs("pairs", each)]
PASSES = """#include <glad/glad.h>
static int tile = 64;
int unrelated(int n) { return n + 1; }
void narrow(int n) {
    glUseProgram(loadProgram("narrow.comp"));
    glDispatchCompute(n / tile, 1, 1);
}
"""


def spread(text):
    """A statement a line, so that an edit can fall between any two."""
    lines = text.splitlines()
    return "\n".join(x if x.startswith("#") else re.sub(r"([;{}]) ", "\\1\n", x) for x in lines)


def edited(text, random):
    lines = text.splitlines()
    at, words = random.randrange(len(lines)), re.findall(r"\b[a-z]\w*", text)
    name, other = random.choice(words), random.choice(words)
    function = f"void {random.choice(['added', other])}(int k) {{ {name} = 3; {other}(k); }}"
    lines[at : at + 1] = random.choice(
        [
            ["// a note", lines[at]],
            ["/* two", "lines */ " + lines[at]],
            ["", f"   {lines[at]} // why"],
            [function, lines[at]],
            [re.sub(r"\b64\b", "32", lines[at])],
            [re.sub(r"\b[a-z]\w*", name, lines[at], count=1)],
            [lines[at], lines[at]],
            [],
        ]
    )
    return "\n".join([*lines, *[function] * (random.random() < 0.2)])


@pytest.mark.parametrize("seed", range(6 * ROUNDS))
def test_after_any_edit_a_cached_run_equals_a_cold_one(project, seed):
    random = Random(seed)
    language, pair = random.choice(PAIRS)
    twins = [files_of(language, half) for half in halves(pair)]
    hosts = [name for name in twins[0] if not name.endswith((".comp", ".compute"))]
    project(twins[0])
    for turn in range(8):
        if turn % 4 == 0:
            texts = {name: spread(twins[turn // 4][name]) for name in hosts}
        else:
            name = random.choice(hosts)
            texts[name] = edited(texts[name], random)
        project(texts)
        warm, cold = project.lint(cache=True, select=["ALL"]), project.lint(select=["ALL"])
        assert warm[1:] == cold[1:], texts


@pytest.fixture
def passes(project):
    project({"main.cpp": PASSES, "narrow.comp": HOSTS["cpp"].shader[1] % 64})
    assert project.findings(cache=True) == [("truncating-division", "main.cpp", 6)]
    return project


@pytest.mark.parametrize(
    ("old", "new", "line"),
    [
        ("static", "// A note.\nstatic", 7),
        ("    glDispatch", "    /* Two\n    lines. */\n    glDispatch", 8),
        ("void narrow", "int added(int a) { return a; }\nvoid narrow", 7),
        ("n + 1", "n\n + 2", 7),
    ],
)
def test_an_edit_elsewhere_moves_a_finding_and_evaluates_no_dispatch(
    passes, monkeypatch, old, new, line
):
    monkeypatch.setattr(routes, "Engine", None)
    passes({"main.cpp": PASSES.replace(old, new)})
    assert passes.findings(cache=True) == [("truncating-division", "main.cpp", line)]


def test_a_new_function_that_calls_the_dispatch_counts(passes):
    passes({"main.cpp": PASSES + "void run() { narrow(640); }\n"})
    assert passes.findings(cache=True) == []
    assert [bool(each.kernels) for each in passes.lint(cache=True).dispatches] == [True]


def test_a_call_that_may_be_of_a_pointer_ties_no_dispatch_to_its_whole_file(project, monkeypatch):
    host = PASSES.replace("return n + 1;", "tile = n; return n;")
    host = host.replace("    glDispatch", "    tile = 64; unread();\n    glDispatch")
    project({"main.cpp": host, "narrow.comp": HOSTS["cpp"].shader[1] % 64})
    assert project.findings(cache=True) == [("truncating-division", "main.cpp", 7)]
    monkeypatch.setattr(routes, "Engine", None)
    project({"main.cpp": "// A note.\n" + host})
    assert project.findings(cache=True) == [("truncating-division", "main.cpp", 8)]


def test_an_edit_to_a_function_that_only_reads_the_same_global_evaluates_no_dispatch(
    project, monkeypatch
):
    host = PASSES.replace("n + 1", "n + tile").replace("    glDispatch", "tile = 64; glDispatch")
    project({"main.cpp": host, "narrow.comp": HOSTS["cpp"].shader[1] % 64})
    assert project.findings(cache=True) == [("truncating-division", "main.cpp", 6)]
    monkeypatch.setattr(routes, "Engine", None)
    project({"main.cpp": host.replace("n + tile", "n - tile")})
    assert project.findings(cache=True) == [("truncating-division", "main.cpp", 6)]
