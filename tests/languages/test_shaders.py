"""Entry points, their sizes as written, and their variants."""

import pytest

from shaderlint.languages.shaders import read_shader, shader_roots
from shaderlint.queries import Database
from shaderlint.source.place import Place
from shaderlint.source.settings import Settings
from shaderlint.syntax.definitions import Embedded, ShaderSource
from shaderlint.syntax.ir import Opaque


def axes(size):
    texts = size.code.texts
    return ",".join(
        ""
        if not axis
        else "?"
        if isinstance(axis, Opaque)
        else "".join(texts[axis.first : axis.last + 1])
        for axis in size.axes
    )


def summary(shader):
    return [
        " ".join([entry.name, *map(axes, entry.sizes), *map("=".join, entry.variant or ())])
        for entry in shader.entries
    ]


@pytest.fixture
def read(project):
    def read(name, text, defines=()):
        db = project({name: text}).database()
        return read_shader(db, ShaderSource(project.path(name), defines))

    return read


MAIN = "\n[numthreads(N, 1, 1)] void main() {}"
ENTRIES = {
    "any case": ("a.hlsl", '[Root("a(,")] [NumThreads(8, 4, 1)] void A() {}', ["A 8,4,1"]),
    "helper": ("a.hlsl", "[numthreads(8, 1, 1)] bool f() {}", []),
    "node": ("a.hlsl", '[Shader("node")] [numthreads(8, 1, 1)] void f() {}', []),
    "comment": ("a.hlsl", "// [numthreads(8, 1, 1)]\nvoid f() {}", []),
    "whole attribute": ("a.hlsl", "#define T [numthreads(8,1,1)]\nT void f() {}", ["f 8,1,1"]),
    "brackets from macros": (
        "a.hlsl",
        "#define B(n, x) [numthreads(x,1,1)] void n(\n#define E )\nB(f, 32) uint i E {}",
        ["f 32,1,1"],
    ),
    "no size": ("a.hlsl", "void main(uint i : SV_DispatchThreadID) {}", ["main"]),
    "size in an unknown macro": (
        "a.hlsl",
        "THREADS(8) void main(uint i : SV_DispatchThreadID) {}",
        ["main ?,?,?"],
    ),
    "slang": ("a.slang", '[shader("compute")] void f() {} [shader("vertex")] void g() {}', ["f"]),
    "layouts": (
        "a.comp",
        "#version 450\nlayout(local_size_x = 8) in; layout(local_size_y = 4) in; void main() {}",
        ["main 8,, ,4,"],
    ),
    "glsl without a size": ("a.comp", "#version 450\nvoid main() {}", ["main"]),
    "glsl with a host's preamble": ("a.comp", "void main() {}", ["main ?,?,?"]),
    "godot": (
        "a.glsl",
        '#[versions]\nv = "";\n#[compute]\n#version 450\nlayout(local_size_x=8) in;void main(){}',
        ["main 8,,"],
    ),
    "define that changes a size": (
        "a.hlsl",
        "#ifdef BIG\n#define WIDE\n#endif\n#ifdef OTHER\nint x;\n#endif\n"
        "#if MODE == 2\n#define N 4\n#elif defined(WIDE)\n#define N 16\n#else\n#define N 8\n#endif"
        + MAIN,
        ["main 8,1,1", "main 4,1,1 MODE=2", "main 16,1,1 WIDE=1"],
    ),
    "define that changes a constant": (
        "a.hlsl",
        "#ifdef BIG\nstatic const int N = 16;\n#else\nstatic const int N = 8;\n#endif" + MAIN,
        ["main N,1,1", "main N,1,1 BIG=1"],
    ),
    "default is no variant": ("a.hlsl", "#ifndef N\n#define N 8\n#endif" + MAIN, ["main 8,1,1"]),
    "entry under two defines": (
        "a.hlsl",
        "#define N 8\n#ifdef A\n#if B" + MAIN + "\n#endif\n#endif",
        ["main 8,1,1 A=1 B=1"],
    ),
    "unity": (
        "a.compute",
        "#pragma kernel A F=A N=8 // N=1\n#pragma kernel B F=B N=SHADER_TARGET;\n"
        "void A(int helper) {}\n[numthreads(N, 1, 1)] void F() {}",
        ["A 8,1,1", "B 50,1,1"],
    ),
    "multi_compile": (
        "a.compute",
        "#pragma kernel main\n#pragma multi_compile LOW HIGH\n"
        "#if LOW\n#define N 8\n#elif HIGH\n#define N 16\n#endif" + MAIN,
        ["main 8,1,1", "main 16,1,1 HIGH=1"],
    ),
}


@pytest.mark.parametrize("case", ENTRIES)
def test_entries(read, case):
    name, text, expected = ENTRIES[case]
    assert sorted(summary(read(name, text))) == sorted(expected)


def test_stages(read):
    text = """[outputtopology("line")] [numthreads(1,1,1)] void M() {}
    [numthreads(1,1,1)] void T() { DispatchMesh(1, 1, 1, p); }
    [WaveSize(32)] [numthreads(1,1,1)] void C() {}"""
    found = [(entry.stage, entry.pins_wave_size) for entry in read("a.hlsl", text).entries]
    assert found == [("mesh", False), ("task", False), ("compute", True)]


def test_specialization_ids(read):
    (entry,) = read("a.comp", "#version 450\nlayout(local_size_y_id = 3) in; void main(){}").entries
    (size,) = entry.sizes
    assert (size.axes, size.specialization_ids[1].value) == ((None, None, None), 3)
    assert entry.platform == "vulkan"


@pytest.mark.parametrize(("header", "defined"), [("UnityCG.cginc", False), ("Absent.hlsl", None)])
def test_kernel_names(read, header, defined):
    text = f'#pragma kernel e\n#pragma kernel main\n#include "{header}"' + MAIN
    shader = read("a.compute", text)
    assert [(each.name, each.defined) for each in shader.kernel_names] == [
        *(("e", defined), ("main", True))
    ]
    assert shader.kernel_names[0].place.start == len("#pragma kernel ")
    assert [entry.position for entry in shader.entries] == [1]


def test_only_an_unknown_macro_given_a_kernels_name_may_define_it(read):
    text = "#pragma kernel A\n#pragma kernel B\nCBUFFER_START(C) CBUFFER_END\nMAKE_KERNEL(B)"
    assert [each.defined for each in read("a.compute", text).kernel_names] == [False, None]


def test_a_shader_may_define_cudas_names(read):
    assert summary(read("a.hlsl", "#define warpSize 32\n#define N warpSize" + MAIN)) == [
        "main 32,1,1"
    ]


def test_a_define_that_a_wrapper_sets_is_no_variant(read, project):
    project({"wide.hlsl": '#define WIDE\n#include "a.hlsl"'})
    text = "#ifdef WIDE\n#define N 16\n#else\n#define N 8\n#endif" + MAIN
    assert summary(read("a.hlsl", text)) == ["main 8,1,1"]


def test_given_defines_and_define_sets(read, project):
    assert summary(read("a.hlsl", MAIN, (("N", "4"),))) == ["main 4,1,1"]
    db = Database(Settings(project.path(""), define_sets=(("big", (("N", "9"),)),)))
    shader = read_shader(db, ShaderSource(project.path("a.hlsl")))
    assert summary(shader) == ["main N,1,1", "main 9,1,1 N=9"]


def test_embedded_text_points_into_its_host(project):
    host = 'auto s = "#version 450\\n"\n  "layout(local_size_x = 8) in; void main() {}";'
    path = project({"a.cpp": host}).path("a.cpp")
    text = "#version 450\nlayout(local_size_x = 8) in; void main() {}"
    starts = [(text.index(word), host.index(word)) for word in ("#", "layout")]
    origins = tuple((offset, Place(path, at, at)) for offset, at in starts)
    source = ShaderSource(path, embedded=Embedded(text, origins, "glsl"))
    place = read_shader(project.database(), source).entries[0].sizes[0].place
    assert host[place.start : place.end] == "layout(local_size_x = 8)"


def test_roots(project):
    project(
        {
            "entry.h": MAIN,
            "shared.hlsli": '#include "entry.h"',
            "root.hlsl": '#include "shared.hlsli"',
            "pixel.hlsl": "float4 main() : SV_Target { return 0; }",
            "layout.glsl": "layout(local_size_x = 8) in;",
            "root.comp": '#version 450\n#include "layout.glsl"\nvoid main() {}',
        }
    )
    assert shader_roots(project.database()) == tuple(map(project.path, ("root.comp", "root.hlsl")))
