"""What a host or shader file defines, and where."""

import pytest

from shaderlint.syntax.definitions import Function, Record, ShaderSource, Variable
from shaderlint.syntax.units import declared_names, host_unit, macros_holding, shader_unit


@pytest.fixture
def read(project):
    def read(text, name="a.cpp", **others):
        db = project({name: text} | {f"{key}.h": value for key, value in others.items()}).database()
        path = project.path(name)
        return host_unit(db, path) or shader_unit(db, ShaderSource(path))

    return read


def describe(definition):
    kinds = {Function: "function", Variable: "variable", Record: "record"}
    kind = next(name for base, name in kinds.items() if isinstance(definition, base))
    if kind == "function" and definition.body is None:
        kind = "prototype"
    return f"{kind} {'.'.join(definition.scope)}".strip()


def statements(function):
    return [" ".join(code.texts).removesuffix(" ;") for code in function.body.statements]


@pytest.mark.parametrize(
    ("name", "text", "expected"),
    [
        ("a.cpp", "namespace a::b { namespace { int y, *x = f<1, 2>(), z; } }", "variable a.b"),
        ("a.cpp", "template <class T = int> T A<T>::B::x(T a) const { }", "function A.B"),
        ("a.cpp", "class API C final : public B { public: void x(int = 8) = 0; };", "prototype C"),
        ("a.cpp", "struct A { struct B { std::function<void(int)> x{}; }; };", "variable A.B"),
        ("a.cpp", "struct A { A operator<(A) {} A operator()() {} int x; };", "variable A"),
        ("a.cpp", "struct A { union { int x; float y; }; };", "variable A"),
        ("a.cpp", "dim3 x(WIDTH * HEIGHT, 2);", "variable"),
        ("a.cpp", "dim3 x(Size *size);", "prototype"),
        ("a.cpp", "void (*x)(int);", "variable"),
        ("a.cpp", "typedef struct { int a; } x, *px;", "record"),
        ("a.cpp", "struct x; struct x *p; class x { friend class x; };", "record"),
        ("a.cpp", "UNKNOWN(a, b)\nOTHER()\nconst int x = 1;", "variable"),
        ("a.cpp", "class C { Q_OBJECT public: DECLARE(C) int x; };", "variable C"),
        ("a.cpp", "auto s = R\"(} int x; \")\"; char c = '{'; int n = 1'0; int x;", "variable"),
        ("a.cpp", "#define BEGIN namespace n {\nBEGIN int x; }", "variable n"),
        ("a.cpp", "#define FIELD(n) int n;\nstruct A { FIELD(x) };", "variable A"),
        ("a.cpp", "#define NAME x\nnamespace n { int NAME; }", "variable n"),
        ("a.cpp", "void x() { if (half_written) {", "function"),
        ("a.cu", 'extern "C" { __global__ void __launch_bounds__(8) x(int) { } }', "function"),
        ("a.cs", "namespace A.B; partial class C { [Min(0)] int x = 1; }", "variable A.B.C"),
        ("a.cs", "class C<T> where T : new() { (int, int) x<U>() where U : T { } }", "function C"),
        ("a.cs", "class C { int x { get; private set; } = 1; }", "variable C"),
        ("a.cs", 'class C {\n#region /*\nS s = @"\\", t = $"{a["}"]}"; int x; }', "variable C"),
        ("a.cs", 'class C { string s = """\n"}\n#if A\n"""; int x; }', "variable C"),
        ("a.cs", "using System; Run(); static int x(int a) => a;", "function"),
        ("a.hlsl", "cbuffer B : register(b0) { uint x : packoffset(c0); } void f() {}", "variable"),
        ("a.hlsl", "#define CB(n) cbuffer n\nCB(B) { uint x; };", "variable"),
        ("a.hlsl", "CBUFFER_START(B) int y; CBUFFER_END Texture2D<float> x;", "variable"),
        ("a.glsl", "layout(std430) buffer B { float x[]; };", "variable"),
        ("a.glsl", "layout(push_constant) uniform B { uint x; } b;", "variable B"),
        ("a.slang", "struct A { int a; } struct B { int x; }", "variable B"),
    ],
)  # fmt: skip
def test_finds_one_definition(read, name, text, expected):
    (definition,) = read(text, name).named("x")
    assert describe(definition) == expected
    assert text[definition.place.start : definition.place.end] in ("x", "NAME")


def test_records(read):
    unit = read(
        "struct A : public ns::B<int, 2>, C { struct { int n; } compute; int last; };"
        "using P = ns::A; typedef unsigned int u32;"
    )
    (record,) = unit.named("A")
    assert list(record.bases) == ["B", "C"]
    assert [field.name for field in record.fields] == ["compute", "last"]
    (anonymous,) = unit.named(record.fields[0].declarator.type.name)
    assert [field.name for field in anonymous.fields] == ["n"]
    assert [unit.named(name)[0].bases for name in ("P", "u32")] == [("A",), ("unsigned int",)]


def test_enumerators_count_on(read):
    (record,) = read("enum class E : int { A, B, C = 1 << 3, D, F, };").named("E")
    assert ["".join(field.code.texts[2:]) for field in record.fields] == [
        *("A=0", "B=1", "C=1<<3", "D=C+1", "F=C+2")
    ]
    assert {"const", "enumerator"} <= record.fields[0].declarator.qualifiers


def test_initialisers_begin_a_constructors_body(read):
    unit = read("struct A : B { A(); }; A::A() : B(1, 2), n(3), size{4, 5} { go(); }")
    (constructor,) = [each for each in unit.named("A") if describe(each) == "function A"]
    assert statements(constructor) == [
        *("B ( 1 , 2 )", "this -> n = 3", "this -> size = { 4 , 5 }", "go ( )")
    ]


def test_csharp_bodies(read):
    unit = read("class C { int A => 1; int B { get { return 2; } } void D() => Go(); }", "a.cs")
    found = [unit.named(name)[0] for name in "ABD"]
    assert [statements(each) for each in found] == [["return 1"], ["return 2"], ["Go ( )"]]
    assert [each.is_property for each in found] == [True, True, False]


def test_block_members_take_the_blocks_qualifiers(read):
    (member,) = read("layout(push_constant) uniform B { uint x; };", "a.glsl").named("x")
    assert member.block == "B"
    assert "uniform" in member.declarator.qualifiers


def test_an_include_takes_the_scope_that_it_stands_in(read):
    text = 'namespace n {\n#include "g.h"\n}\nvoid f() {\n#include "local.h"\n}'
    unit = read(text, g="int g;", local="int local;")
    assert unit.named("g")[0].scope == ("n",)
    assert not unit.named("local")
    assert statements(unit.named("f")[0]) == ["int local"]


def test_unknown_macro_calls_are_the_top_level(read):
    unit = read('class S { DECLARE(S) };\nIMPLEMENT(S, "a.usf");')
    assert statements(unit.top_level) == ["DECLARE ( S )", 'IMPLEMENT ( S , "a.usf" )']


def test_places_survive_expansion(read, project):
    header = "#define GO(k, n) k<<<n / 8, 8>>>()\n#define RUN(n) GO(kernel, n)\n"
    text = '#include "m.h"\nvoid f() { RUN(count); }\nvoid g() { /* <<< */ }'
    (function,) = read(text, "a.cu", m=header).mentioning("<<<")
    (code,) = function.body.statements

    def place(word):
        return code.place(code.texts.index(word), code.texts.index(word))

    launch, argument = place("<<<"), place("count")
    assert text[launch.start : launch.end] == "RUN(count)"
    assert header[launch.macro.start : launch.macro.end].startswith("GO(k, n)")
    assert (text[argument.start : argument.end], argument.macro) == ("count", None)
    assert macros_holding(project.database(), project.path("m.h"), "<<<") == ("GO",)


def test_a_macro_defined_in_a_body_applies_from_there(read):
    (function,) = read("void f() { N;\n#define N 1\nN;\n#undef N\nN; }").named("f")
    assert statements(function) == ["N", "1", "N"]


def test_roots_share_a_body_only_if_it_expands_alike(project):
    project({"h.h": "int f() { return N; }", "one.h": "#define N 1"})
    project({f"{name}.cpp": '#include "one.h"\n#include "h.h"' for name in "ab"})
    db = project({"c.cpp": '#define N 2\n#include "h.h"'}).database()
    a, b, c = (host_unit(db, project.path(f"{name}.cpp")).named("f")[0] for name in "abc")
    assert a.body is b.body
    assert (statements(a), statements(c)) == (["return 1"], ["return 2"])


@pytest.mark.parametrize(
    ("name", "text", "live"),
    [
        ("a.cpp", "#ifdef FROM_BUILD\nint x;\n#endif", True),
        ("a.cpp", "#if FROM_BUILD\nint x;\n#else\n#error needed\n#endif", True),
        ("a.cs", "class C {\n#if UNITY_EDITOR\nint x;\n#endif\n}", True),
        ("a.cpp", "#ifdef FROM_BUILD\nint x;\n#else\nint y;\n#endif", False),
        ("a.cpp", "#define OFF 0\n#if OFF && FROM_BUILD\nint x;\n#endif", False),
        ("a.cpp", "#if 0\nint x;\n#endif", False),
        ("a.cpp", "#ifndef __cplusplus\nint x;\n#endif", False),
        ("a.cs", "class C {\n#if false\nint x;\n#endif\n}", False),
        ("a.hlsl", "#ifdef FROM_BUILD\nint x;\n#endif", False),
    ],
)
def test_branches_that_a_build_may_turn_on(read, name, text, live):
    assert bool(read(text, name).named("x")) == live


def test_such_a_branch_does_not_override_live_macros(read):
    maybe = "#ifdef FROM_BUILD\n#define A 0\n#define B 0\n#define C 3\n#endif\n"
    text = f"#define A 1\n{maybe}#ifndef B\n#define B 2\n#endif\nvoid f() {{ A; B; C; }}"
    assert statements(read(text).named("f")[0]) == ["1", "2", "3"]


def test_meaningful_names_are_not_expanded_away(read):
    macros = (
        "#define __global__\n#define glDispatchCompute glad_glDispatchCompute\n"
        "#define MY_ASSERT(x)\n#define CHECK_INDEX(i) if (i > n) return\n#define cuTile 8\n"
    )
    body = "MY_ASSERT(n); glDispatchCompute(cuTile); CHECK_INDEX(i);"
    (function,) = read(f"{macros}__global__ void f() {{ {body} }}").mentioning("__global__")
    check, dispatch, guard = function.body.statements
    assert (check.texts[0], "".join(dispatch.texts[:4])) == ("MY_ASSERT", "glDispatchCompute(8)")
    assert list(guard.condition.texts) == ["i", ">", "n"]


def test_declared_names_cover_every_branch(project):
    text = "#if A\nint a;\n#else\nstruct B { enum { C }; void d() { int local; } };\n#endif"
    db = project({"a.h": text}).database()
    assert declared_names(db, project.path("a.h")) == {"a", "B", "C", "d"}


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("struct A { int x; }; struct B { int x; A a; }; int x;", ["variable A"]),
        ("namespace n { struct B { struct A { void x(); }; }; }", ["prototype n.B.A"]),
        ("struct A { union { int x; }; struct C { int x; }; };", ["variable A"]),
        (
            "namespace n { void A::x() {} } struct B::A { int x; };",
            ["function n.A", "variable B.A"],
        ),
        ("typedef struct { int x; } A; namespace A { int x; }", ["variable A", "variable A"]),
        ("#define NAME A\nnamespace n { struct NAME { int x; }; }", ["variable n.A"]),
        ('struct A {\n#include "fields.h"\n};', ["variable A"]),
    ],
)
def test_a_member_is_found_by_its_class(read, text, expected):
    assert list(map(describe, read(text, fields="int x;").named_in("A", "x"))) == expected
