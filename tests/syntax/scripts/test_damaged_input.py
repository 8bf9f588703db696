"""Whatever is typed, reading it ends, raises nothing, and points inside the file."""

import random
import re

import pytest

from shaderlint.syntax.definitions import Variable
from shaderlint.syntax.gdscript.unit import read_unit as read_gdscript
from shaderlint.syntax.ir import Lambda, Unparsed
from shaderlint.syntax.javascript.unit import read_unit as read_javascript
from shaderlint.syntax.python.unit import read_unit as read_python
from tests.syntax.scripts.showing import codes_in

TYPESCRIPT = """
import a, {b as c} from 'm'; export * as n from "n"; const {r} = require('r')
export default class A<T> extends B { static { go() } x?: T[] = 1; constructor(private p, {q}) {} }
enum E { A, B = 2 } type U = A extends B ? 1 : (a) => 2; declare const d: 1; interface I {}
namespace N { export const [v, ...w] = /x/.f(`a${b}`, async (x: T): U => <p a={1}>{x}</p>) }
function* f(a = {get k() {}}) { for (const i of z) if (a) do ; while (b); else try {} catch (e) {}
  switch (a) { case 1: return class { m = () => 1 } as T; default: for (;;) new X!.y++ }
  l: for (var [k = 1] in a) { var {j} = k, m } }
"""
GDSCRIPT = """
class_name A extends B.C
enum E {A, B = 2}
@export_range(1, 2) var x: int = 1:
\tget: return $A/B if %C else "s"
var y: get = g
class I:
\tstatic func f(a := {b = 1}) -> Array[int]:
\t\tmatch a:
\t\t\t1, 2: run(func(x):
\t\t\t\tfor i in x: pass
\t\t\t)
\t\t\t[var b] when b: pass
\t\tif a: b()
\t\telse: const p = preload("a.gd")
"""
PYTHON = """
from a import b as c
X, *Y = f"é{a!r:>{w}} {{" 'b', lambda q=1: (q)
@d(e=1)
class A(B):
    n: int = 1
    def f(self, *a, k=2):
        with a as b: return [i for i in self.x if 0 < i < 2]
match X:
    case [p, *q] if p:
        for r in q: pass
"""
SAMPLES = [
    (read_javascript, "/a.tsx", TYPESCRIPT),
    (read_javascript, "/a.html", f"<script lang='ts'>{TYPESCRIPT}</script><script>f()</script>"),
    (read_gdscript, "/a.gd", GDSCRIPT),
    (read_python, "/a.py", PYTHON),
]


def read_whole(read, path, source):
    unit = read(source, path)
    for definition in unit.definitions:
        assert 0 <= definition.place.start <= definition.place.end <= len(source)
        if isinstance(definition, Variable) and definition.declarator:
            assert definition.declarator.name == definition.name
    codes = list(codes_in(unit))
    for code in codes:
        for node in code.node.walk():
            place = code.place_of(node)
            assert 0 <= place.start <= place.end <= len(source)
            assert not isinstance(node, Lambda) or node.index < len(code.functions)
    return unit, codes


def damaged(source, seed):
    chance = random.Random(seed)
    words = re.findall(r"\w+|\s+|.", source)
    for _ in range(chance.randint(1, 6)):
        at = chance.randrange(len(words))
        words[at : at + chance.randint(0, 3)] = chance.choices(words, k=chance.randint(0, 2))
    return "".join(words)


@pytest.mark.parametrize(("read", "path", "source"), SAMPLES, ids=[each[1] for each in SAMPLES])
def test_edits_and_every_prefix(read, path, source):
    for seed in range(100):
        read_whole(read, path, damaged(source, seed))
    for end in range(0, len(source), 3):
        read_whole(read, path, source[:end])


@pytest.mark.parametrize(
    ("read", "source"),
    [
        (read_javascript, "x = " + "(" * 2000 + "1" + ")" * 2000),
        (read_javascript, "x = " + "{a:" * 2000 + "1" + "}" * 2000),
        (read_javascript, "x = " + "`${" * 2000 + "1" + "}`" * 2000),
        (read_javascript, "x = " + "a => " * 2000 + "1"),
        (read_javascript, "x = " + "class { y = " * 2000 + "1" + "}" * 2000),
        (read_javascript, "x = " + "class { constructor(a = " * 2000 + "1" + ") {} }" * 2000),
        (read_javascript, "x = " + "1 + " * 2000 + "1"),
        (read_javascript, "const " + "[" * 40 + "a = " * 2000 + "1" + "]" * 40 + " = b"),
        (read_javascript, "const [" + "a, " * 2000 + "] = [" + "1, " * 2000 + "]"),
        (read_javascript, "x = {" + "get " * 2000 + "}"),
        (read_javascript, "if (a) " * 2000 + "f()"),
        (read_javascript, "namespace a {" * 2000 + "}" * 2000),
        (read_gdscript, "var x = " + "[" * 2000 + "]" * 2000),
        (read_gdscript, "var x = " + "func(): " * 2000 + "1"),
        (read_gdscript, "func f(): " + "if a: " * 2000 + "g()"),
        (read_python, "x = " + "(" * 2000 + ")" * 2000),
        (read_python, "x = " + "-" * 20000 + "1"),
        (read_python, "x = " + "1 + " * 600 + "1"),
        (read_python, "if a: f()\n" + "elif a: f()\n" * 300),
        (read_python, "x = '\0'"),
    ],
    ids=lambda value: value[:16] if isinstance(value, str) else "",
)
def test_what_is_too_deep_or_damaged_is_given_up(read, source):
    unit, codes = read_whole(read, "/a.ts", source)
    assert unit.problems or any(isinstance(code.node, Unparsed) for code in codes)
