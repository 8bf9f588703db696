"""Lowered Rust must compute what rustc's build of it prints."""

import shutil
import subprocess

import pytest

from shaderlint.syntax.rust.unit import read_unit
from tests.syntax.wgsl_rust.running import Machine

ITEMS = """
const TILE: u32 = 1 << 3;
mod sizes { pub const TILE: u32 = 0x2_0u32; }
enum Mode { A, B = 5, C, D }
struct Grid { w: u32, h: u32 }
impl Grid {
    const STEP: u32 = 4;
    fn new(w: u32) -> Self { Self { w, h: Self::STEP } }
    fn area(&self, (a, b): (u32, u32)) -> u32 { self.w * self.h + a - b }
}
fn same<T>(x: T) -> T where T: Copy { x }
"""

# Bodies of `fn(n: u32)`, each with what rustc's build gives for n = 100.
CASES = [
    ("(n + 63) & !63", "128"),
    ("(n + TILE - 1) & !(TILE - 1)", "104"),
    ("let mut m = n; let mask = 7; m &= !mask; m", "96"),
    ("(!(n > 5) & !(n > 6)) as u32 + ((n > 5) & !(n > 600)) as u32", "1"),
    ("(n & 4 == 4) as u32", "1"),
    ("1 + n << 2 >> 1 | 1 ^ 8", "203"),
    ("(n as f32 / 64. + 0.5) as u32", "2"),
    ("n / sizes::TILE + crate::TILE", "11"),
    ("Mode::A as u32 + Mode::D as u32", "7"),
    ("Grid::new(n).area((3, 1))", "402"),
    ("let g = Grid { h: 1, ..Grid::new(n) }; g.w + g.h", "101"),
    ("let Grid { w, h: tall } = Grid::new(n); w / tall", "25"),
    ("let n = n / 2; let n = { let n = n + 1; n * 2 } + n; n", "152"),
    ("let (a, b) = (n, 1); let (a, b) = (b, a); b - a", "99"),
    ("let mut c = 0; let mut f = || { c += 1; c }; f(); f() + 1", "3"),
    ("let N = 4; let (W, H) = (n, 2); let mut s = W / N; for K in 0..H { s += K; } s", "26"),
    ("match n - 92 { TILE if n > 0 => TILE + 1, _ => 0 }", "9"),
    ("let t = ((1, n), 3); t.0.1 + t.1", "103"),
    ("let [a, _, c] = [n, 2, 3]; a + c", "103"),
    ("if n < 5 { 1 } else if n < 500 { let k = 2; k } else { 3 }", "2"),
    ("1 + if n < TILE { 1 } else if n > TILE { 2 } else { 3 } * 2", "5"),
    ("let x = if n > 5 { let k = n; k + 1 } else { 0 }; x + 1", "102"),
    ("if n > 5 { return if n > 6 { let k = 7; k } else { 8 }; } 9", "7"),
    ("match n { 1 | 2 => 1, 100 => { 2 } _ => 3 }", "2"),
    ("match n + 1 { 100 => 1, k if k > 500 => 2, k => k }", "101"),
    ("let x = match n > 5 && n < 9 { true if n > 0 => 1, _ => 2 }; x * 2", "4"),
    ("let mut s = 0; for i in 0..9 { match i { 3 => break, _ => s += 1 } } s", "3"),
    ("let mut s = 0; for i in (1..=9).step_by(4) { s += i } s", "15"),
    ("let mut s = 0; for i in (0..13).step_by(2).step_by(3) { s += i } s", "18"),
    ("let mut s = 0; for (a, b) in [(1, 2), (3, 4)] { s += a * b; } s", "14"),
    ("let mut i = 0; while i < n { i += 30; } i", "120"),
    ("let mut i = 0; 'up: loop { i += 7; if i > n { break 'up i; } }", "105"),
    ("let mut i = 0; let j = loop { i += 7; if i > n { break i; } }; j + 1", "106"),
    ("let m = 1; if let Some(m) = Some(n) { let _ = m; } m", "1"),
    ("let add = move |a: u32, b| a + b + n; let n = 0; add(1, 2) + n", "103"),
    ("let f = |(a, b): (u32, u32)| -> u32 { a | b }; f((n, 1))", "101"),
    ("let k = twice(LOCAL); const LOCAL: u32 = 3; fn twice(x: u32) -> u32 { x * 2 } k", "6"),
    ("let x = unsafe { same::<u32>(n) }; x /* a /* nested */ comment */ + b'a' as u32", "197"),
    ("let v: Vec<Vec<u32>>= vec![vec![n >> 1]]; v[0][0]", "50"),
    ('format!("{{{}}} {n} {k} {0}", TILE, k = 2)', "{8} 100 2 8"),
    ('concat!(r##"a"#\\n"##, "\\x41\\u{42}\\\n   c")', 'a"#\\nABc'),
]


@pytest.mark.parametrize(("body", "expected"), CASES)
def test_lowering_computes_the_same(body, expected):
    unit = read_unit(f"{ITEMS} fn case(n: u32) -> impl Display {{ {body} }}", "/a.rs")
    assert str(Machine(unit).call(unit.named("case")[0], [100])) == expected


@pytest.mark.skipif(not shutil.which("rustc"), reason="needs rustc")
def test_expected_values_are_rustcs(tmp_path):
    functions = [
        f"fn case{at}(n: u32) -> impl std::fmt::Display {{ {body} }}\n"
        for at, (body, _) in enumerate(CASES)
    ]
    calls = [f'println!("{{}}", case{at}(100));' for at in range(len(CASES))]
    (tmp_path / "cases.rs").write_text("".join([ITEMS, *functions, "fn main() {", *calls, "}"]))
    subprocess.run(["rustc", "--edition=2021", "-Awarnings", "cases.rs"], cwd=tmp_path, check=True)
    printed = subprocess.run([tmp_path / "cases"], capture_output=True, text=True, check=True)
    assert printed.stdout.splitlines() == [expected for _, expected in CASES]
