import pytest

from shaderlint.syntax.cfamily import dialects
from shaderlint.syntax.code import If
from shaderlint.syntax.ir import Unparsed
from tests.syntax.cfamily.shapes import body, codes, show

BODIES = [
    (
        "cpp",
        "if (a) b(); else if (c) { d(); } else e();",
        "if a {b()} else {if c {d()} else {e()}}",
    ),
    ("cpp", "if (a) if (b) c(); else d();", "if a {if b {c()} else {d()}}"),
    ("cpp", "if constexpr (a & b) [[likely]] return;", "if (a & b) {return}"),
    ("cpp", "if (int n = f(); n > 2) g();", "{n: 'int = f(); if (n > 2) {g()}}"),
    ("cpp", "if (auto* p = f()) g();", "if p: 'auto* = f() {g()}"),
    ("cpp", "if (a && (*p)[0]) g();", "if (a && (*p)[0]) {g()}"),
    (
        "cpp",
        "for (int i = 0; i < n; ++i) continue;",
        "loop(i: 'int = 0, (i < n), (i += 1)) {continue}",
    ),
    ("cpp", "for (;;) break;", "loop(_, _, _) {break}"),
    ("cpp", "for (const A::B& x : all) f();", "each const x: 'A::B& = all {f()}"),
    ("cpp", "for (auto [k, v] : m) {}", "each k: 'auto = m[0], v: 'auto = m[1] {}"),
    ("cpp", "do a(); while (b); c();", "do(_, b, _) {a()}; c()"),
    ("cpp", "again: a(); goto again;", "a(); goto"),
    ("cpp", "co_return a;", "return a"),
    (
        "cpp",
        "switch (a) { case 1: case B::C: f(); break; case 2: default: g(); }",
        "switch a case(1, B::C) {f(); break} case(2) {} case() {g()}",
    ),
    ("cpp", "try { a(); } catch (const E& e) { throw; }", "{a()}; if _ {throw}"),
    ("cpp", "struct A { int a; }; struct { int b; } c;", "struct c: 'auto"),
    (
        "cpp",
        "enum { A = 4, B };",
        "const enumerator A: 'int = 4; const enumerator B: 'int = (A + 1)",
    ),
    # Macros from headers that are missing
    ("cpp", "TRACE(a) b(); UNROLL for (;;) {}", "TRACE(a); b(); loop(_, _, _) {}"),
    ("cpp", "FOR_EACH(i) { a(); } b();", "loop(_, FOR_EACH(i), _) {a()}; b()"),
    ("cpp", "PROFILE cmd->Run();", "cmd.Run()"),
    ("cpp", "if (a) b(); else BRANCH if (c) d();", "if a {b()} else {if c {d()}}"),
    # Half-typed code
    ("cpp", "if (a > b { x = 1; } y = 2;", "if (a > b) {(x = 1)}; (y = 2)"),
    ("cpp", "f(1, ; g();", "unparsed; g()"),
    ("cpp", "x = 2 if (a) g();", "unparsed; if a {g()}"),
    ("cpp", "a(); ) else b();", "a(); b()"),
    # Nested functions
    (
        "cpp",
        "run([&](int n) mutable -> int { return n; }, [] { a(); });",
        "run(lambda0, lambda1) where mutable (n: 'int) -> 'int {return n} where () -> _ {a()}",
    ),
    ("cpp", "PICK(T, { k(); }, {1});", "PICK(T, lambda0, {1}) where () -> _ {k()}"),
    ("cpp", "f(LAMBDA(int i) { a(); });", "f(lambda0) where (i: 'int) -> _ {a()}"),
    ("cpp", "f([=] GPU(int i) { a(); });", "f(lambda0) where (i: 'int) -> _ {a()}"),
    ("cpp", "int a[2]{}; auto p = new T*[n]{};", "a: 'int[2] = 'int[2]{}; p: 'auto = 'T*[n]{}"),
    (
        "csharp",
        "F(x => new Map<A, B>(), (int a) => { });",
        "F(lambda0, lambda1) where (x: 'auto) -> _ {return 'Map<A, B>{}} where (a: 'int) -> _ {}",
    ),
    (
        "csharp",
        "return Up(n); int Up(int a) => a + 1;",
        "Up: 'auto = lambda0 where Up(a: 'int) -> 'int {return (a + 1)}; return Up(n)",
    ),
    # C#
    ("csharp", "foreach (var x in all) yield break;", "each x: 'auto = all {return}"),
    ("csharp", "yield return a;", "opaque(a)"),
    (
        "csharp",
        "using (var a = F()) { G(); } using var b = F();",
        "{a: 'auto = F(); G()}; b: 'auto = F()",
    ),
    ("csharp", "lock (a) unsafe { G(); }", "{a; G()}"),
    ("csharp", "try { a(); } catch { b(); } finally { c(); }", "{a()}; if _ {b()}; {c()}"),
    ("csharp", "switch (o) { case A a when b: break; }", "switch o case(unparsed) {break}"),
    # Shaders
    ("hlsl", "[unroll(4)] while (a) [branch] if (b) discard;", "loop(_, a, _) {if b {return}}"),
]


@pytest.mark.parametrize(("language", "text", "shape"), BODIES)
def test_shape(language, text, shape):
    assert show(body(language, text)) == "{" + shape + "}"


def test_lambdas_are_found_and_split_without_parsing(monkeypatch):
    parsed = []
    monkeypatch.setattr(dialects, "parse_tokens", lambda *arguments: parsed.append(arguments))
    (outer,) = body("cpp", "pool.run([&] { if (a) cmd->Dispatch(1, 1, 1); });").statements
    (function,) = outer.functions
    assert "Dispatch" not in outer.texts
    assert "Dispatch" in function.body.statements[0].then.statements[0].texts
    assert (function.name, function.scope) == ("", ("Outer",))
    assert not parsed


def test_places_go_round_a_lambda():
    text = "f([] { a(); }, last);"
    (code,) = body("cpp", text).statements
    places = [code.place_of(node) for node in code.node.arguments]
    assert [f"{{{text}"[p.start : p.end] for p in places] == ["[] { a(); }", "last"]


def test_a_long_else_if_chain_is_kept_whole():
    (link,) = body("cpp", " else ".join(f"if (a == {n}) f();" for n in range(3000))).statements
    length = 1
    while link.otherwise:
        (link,) = link.otherwise.statements
        length += 1
    assert isinstance(link, If)
    assert (length, show(link.condition)) == (3000, "(a == 2999)")


@pytest.mark.parametrize(
    ("language", "opening", "closing"),
    [
        ("cpp", "{", "}"),
        ("cpp", "if (a) ", ""),
        ("cpp", "[&] {", "};"),
        ("cpp", "f(", ")"),
        ("cpp", "1 + ", ""),
        ("cpp", "T<", ">"),
        ("csharp", "a => ", ""),
    ],
)
def test_what_is_nested_too_deep_is_unparsed_and_keeps_its_tokens(language, opening, closing):
    block = body(language, opening * 2000 + "innermost" + closing * 2000 + ";")
    (holder,) = [code for code in codes(block) if "innermost" in code.texts]
    assert isinstance(holder.node, Unparsed)
