"""A count that the tool reports as known must be the one that the language gives."""

import json
import shutil
import subprocess
import sys
from textwrap import indent

import pytest

from tests.linking.launched import dispatches_in

# Bodies of a function whose `c` is 0, beside a constant `G` of 77. Each calls `count` once, with
# the first value. The second is what the tool finds, not knowing `c`: None for unknown.
JAVASCRIPT = [
    ("var n = 1; { var n = 2 } count(n)", 2, 2),
    ("var n = 1; if (!c) { var n = 2 } count(n)", 2, None),
    ("{ var G = 3, k } count(G)", 3, 3),
    ("{ var {w: G} = {w: 3} } count(G)", 3, 3),
    ("{ var k = 1, G = k + 2 } count(G + 1)", 4, 4),
    ("c = 5; if (false) { var c = 2 } count(c)", 5, 5),
    ("if (!c) { var n = 6; const run = () => count(n); run() }", 6, 6),
    ("var n = 1; for (var n = 0; n < 4; n++); count(n)", 4, None),
    ("let n = 1; for (n of [2, 3]); count(n)", 3, None),
    ("for (var G of [2, 3]); count(G)", 3, None),
    ("let n = 1; for (const n of [2, 3]); count(n)", 1, 1),
    ("try { Promise.x.y } catch ({stack: G}) { count(G > 5 ? 1 : 2) }", 2, None),
    ("let n = 1; if (false) up: { n = 2 } count(n)", 1, 1),
    ("count(010 + 019)", 27, 27),
]
PYTHON = [
    ("n = 1\nfor n in (2, 4): pass\ncount(n)", 4, None),
    ("for G in (2, 4):\n if not c: break\ncount(G)", 2, None),
    ("match c, 5:\n case (_, G): count(G)", 5, None),
    ("n = 1\nmatch c + 2:\n case int() as n: pass\ncount(n)", 2, None),
    ("match 3:\n case k if k > 1: n = 2\n case 3: n = 5\ncount(n)", 2, None),
    ("n = 1\nmatch 3:\n case None: n = 2\ncount(n)", 1, None),
    ("match 3:\n case 1: n = 2\n case k: n = 5\ncount(n)", 5, 5),
    ("try: 1 / c\nexcept Exception as G: count(2 if G != 77 else 1)", 2, None),
    ("n = 1\ntry: 1 / c\nexcept Exception: count(n)\nelse: n = 3", 1, 1),
    ("def k(*a, b=3): return b\ncount(k(1, 2))", 3, 3),
    ("def k(first, *rest): return rest[1] // 8\ncount(k(1, 2, 64))", 8, 8),
]
RUST = [
    ("let n = 7; if let Some(n) = c.checked_sub(1) {} else { count(n); }", 7, 7),
    ("let n = 7; match c.checked_sub(1) { Some(n) => {} None => { count(n); } }", 7, 7),
    ("let n = 7; match 3 { n if n > 5 => {} _ => { count(n); } }", 7, 7),
    ("let n = 7; if c < 5 { count(n); } else if let Some(n) = Some(3) {}", 7, 7),
    ("let n = 7; if c > 5 {} else if let Some(n) = Some(3) {} count(n);", 7, 7),
    ("match (2, 3) { (n, _) if c < 5 => { count(n); } (_, n) if c > 9 => {} _ => {} }", 2, 2),
    ("let n = 7; if let Some(n) = Some(3) { count(n); } else { drop(n); }", 3, 3),
    ("let low: u32 = 63; let mask = !low; let n = 163 & mask; count(n);", 128, 128),
]
# The values are those of the GDScript reference.
GDSCRIPT = [
    ("match c + 2:\n\tvar G: count(G)", 2, None),
    ("var n = 1\nmatch 3:\n\tvar k when k > 1: n = 2\n\t3: n = 5\ncount(n)", 2, None),
    ("var n = 1\nmatch 3:\n\t[1]: n = 2\ncount(n)", 1, None),
    ("var n = 1\nmatch 3:\n\t1: n = 2\n\t_: n = 5\ncount(n)", 5, 5),
    ("count(side)", 9, 9),
]


def in_javascript(body):
    body = body.replace("count(", "p.dispatchWorkgroups(")
    return f"const G = 77\nfunction f(p, c) {{ {body} }}\n"


def in_python(body):
    body = body.replace("count(", "p.dispatch_workgroups(")
    return f"G = 77\ndef f(p, c):\n{indent(body, ' ')}\n"


def in_rust(body):
    body = body.replace("count(n)", "p.dispatch_workgroups(n, 1, 1)")
    return f"pub fn f(p: &mut ComputePass, c: u32) {{ {body} }}\n"


def in_gdscript(body):
    body = body.replace("count(", "rd.compute_list_dispatch(list, 1, 1, ")
    members = "const G = 77\nvar side: int = 3: get = nine\nfunc nine(): return 9\n"
    return members + "func f(rd, list, c):\n" + indent(body, "\t") + "\n"


@pytest.mark.parametrize(
    ("name", "source", "axis", "expected"),
    [
        pytest.param(name, head + wrap(body), axis, found, id=body)
        for name, head, wrap, axis, cases in [
            ("a.js", "", in_javascript, 0, JAVASCRIPT),
            ("a.py", "import wgpu\n", in_python, 0, PYTHON),
            ("a.rs", "use wgpu::ComputePass;\n", in_rust, 0, RUST),
            ("a.gd", "", in_gdscript, 2, GDSCRIPT),
        ]
        for body, _, found in cases
    ],
)
def test_count(project, name, source, axis, expected):
    [launched] = dispatches_in(project({name: source}).database(), project.path(name))
    assert launched.dispatch.counts[axis].value == expected


def printed(*command):
    run = subprocess.run(command, capture_output=True, text=True, check=True)
    return [json.loads(line) for line in run.stdout.splitlines()]


def test_expected_values_are_pythons():
    call = "class P: dispatch_workgroups = print\nf(P, 0)\n"
    program = "".join(in_python(body) + call for body, _, _ in PYTHON)
    assert printed(sys.executable, "-c", program) == [value for _, value, _ in PYTHON]


@pytest.mark.skipif(not shutil.which("node"), reason="needs Node.js")
def test_expected_values_are_nodes():
    call = "f({dispatchWorkgroups: n => console.log(`${n}`)}, 0)"
    program = "".join(f"{{ {in_javascript(body)} {call} }}\n" for body, _, _ in JAVASCRIPT)
    assert printed("node", "-e", program) == [value for _, value, _ in JAVASCRIPT]


@pytest.mark.skipif(not shutil.which("rustc"), reason="needs rustc")
def test_expected_values_are_rustcs(tmp_path):
    method = 'fn dispatch_workgroups(&self, n: u32, _: u32, _: u32) { println!("{n}") }'
    calls = "".join(f"{{ {in_rust(body)} f(&mut ComputePass, 0); }}" for body, _, _ in RUST)
    program = f"struct ComputePass; impl ComputePass {{ {method} }} fn main() {{ {calls} }}"
    (tmp_path / "cases.rs").write_text(program)
    subprocess.run(["rustc", "--edition=2021", "-Awarnings", "cases.rs"], cwd=tmp_path, check=True)
    assert printed(tmp_path / "cases") == [value for _, value, _ in RUST]
