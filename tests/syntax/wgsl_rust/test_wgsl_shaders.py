import pytest

from shaderlint.languages.wgsl import read_wgsl
from shaderlint.queries import Database
from shaderlint.source.paths import absolute
from shaderlint.source.place import Place
from shaderlint.source.settings import Settings
from shaderlint.syntax import ir
from shaderlint.syntax.definitions import Embedded, ShaderSource
from shaderlint.syntax.wgsl.unit import read_unit
from tests.syntax.wgsl_rust.running import Machine, unparsed


@pytest.fixture
def read(tmp_path):
    def read(text, others=(), defines=()):
        for name, content in {"main.wgsl": text, **dict(others)}.items():
            (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / name).write_text(content)
        source = ShaderSource(absolute(tmp_path / "main.wgsl"), defines)
        return read_wgsl(Database(Settings(absolute(tmp_path))), source)

    return read


def size(entry):
    (declared,) = entry.sizes
    return [axis and Machine(entry.unit).value(axis, declared.code, {}) for axis in declared.axes]


def test_entry_points(read):
    shader = read("""
        const N = 4u; @id(3) override M: u32 = 2;
        @workgroup_size(N * 2, M,) @compute fn first() {}
        @compute fn second() {}
        @fragment fn paint() {}
    """)
    first, second = shader.entries
    assert (first.name, size(first), second.sizes) == ("first", [8, 2, None], ())
    assert shader.function_names == ("first", "second", "paint")
    override = first.unit.named("M")[0].declarator
    assert (override.qualifiers, override.attributes[0].name) == ({"override"}, "id")


def test_declarations():
    unit = read_unit(
        """
        enable f16;
        alias Tile = vec4<f32>;
        struct In { @builtin(local_invocation_id) id: vec3u, cells: array<atomic<u32>, 4>, }
        var<workgroup> tile: array<array<vec3<f32>, 4>, 8>;
        @group(0) @binding(0) var<storage, read_write> data: array<In>;
        fn f(p: ptr<function, u32>) { *p = 1; }
        """,
        "/a.wgsl",
    )
    tile, data = (unit.named(name)[0].declarator for name in ("tile", "data"))
    assert (tile.type.name, [each.value for each in tile.type.dimensions]) == ("vec3", [8, 4])
    assert tile.qualifiers == {"var", "workgroup"}
    assert (data.qualifiers, data.type.dimensions) == ({"var", "storage", "read_write"}, (None,))
    first, cells = (field.declarator for field in unit.named("In")[0].fields)
    assert first.attributes[0].arguments[0].name == "local_invocation_id"
    assert (cells.type.name, cells.type.arguments[0].name) == ("atomic", "u32")
    assert unit.named("f")[0].signature.parameters[0].type.pointer
    assert list(unit.named("Tile")[0].bases) == ["vec4"]


def test_draft_syntax(read):
    (entry,) = read("""
        let N: u32 = 64u;
        [[block]] struct Data { items: [[stride(4)]] array<u32>; count: u32; };
        [[group(0), binding(0)]] var<storage> data: Data;
        [[stage(compute), workgroup_size(N, 2)]]
        fn main([[builtin(global_invocation_id)]] id: vec3<u32>) {
            if (id.x > 1u) { return; } elseif (a[b[0]] > 0u) { return; }
        }
    """).entries
    assert size(entry) == [64, 2, None]
    assert entry.function.signature.parameters[0].attributes[0].name == "builtin"
    assert unparsed(entry.unit.root) == []


@pytest.mark.parametrize("hole", ["#{N}", "#{N}u", "#N", "{{N}}", "{N}", "${N}"])
def test_a_placeholder_is_unknown_until_defined(read, hole):
    text = f"const N = {hole};\n@compute @workgroup_size(N) fn main() {{}}"
    unit = read(text).entries[0].unit
    assert not unit.named(unit.named("N")[0].declarator.value.name)
    assert size(read(text, defines=(("N", "32"),)).entries[0])[0] == 32


@pytest.mark.parametrize("attributes", ["@compute {{SIZE}}", "@compute @workgroup_size(%d)"])
def test_an_unreadable_size_is_not_a_missing_one(read, attributes):
    (entry,) = read(attributes + " fn main() {}").entries
    assert all(isinstance(axis, ir.Opaque) for axis in entry.sizes[0].axes)


BRANCHES = """
#define BASE 8
#ifdef WIDE
const N = 256;
#else if LEVEL >= 2 && !defined(SMALL)
const N = 128;
#else
const N = BASE;
#endif
#ifdef UNRELATED
const OTHER = 1;
#endif
@compute @workgroup_size(N) fn main() {}
"""


def test_branches_and_variants(read):
    found = [(entry.variant, size(entry)[0]) for entry in read(BRANCHES).entries]
    assert found == [(None, 8), ((("WIDE", ""),), 256)]
    assert size(read(BRANCHES, defines=(("LEVEL", "2"),)).entries[0])[0] == 128


def test_a_size_in_every_branch_is_not_missing(read):
    text = "@compute\n#ifdef A\n@workgroup_size(1)\n#endif\nfn main() {}"
    assert [size(entry)[0] for entry in read(text).entries] == [1]


def test_wesl_conditions(read):
    entries = read("""
        @if(WIDE) const N = 256; @else const N = 8;
        @group(0) @if(WIDE) @binding(0) var<storage> extra: array<u32, 4>;
        @compute @workgroup_size(N) fn main(@if(WIDE) a: array<u32, 2>, b: u32) {}
    """).entries
    assert [size(entry)[0] for entry in entries] == [8, 256]
    assert [each.name for each in entries[0].function.signature.parameters] == ["b"]
    assert not entries[0].unit.named("extra")


@pytest.mark.parametrize(
    ("line", "name", "file"),
    [
        ("#import tiles", "TILE", "shared/tiles.wgsl"),
        ('#include "shared/tiles.wgsl"', "TILE", "shared/tiles.wgsl"),
        ('#import "shared/tiles.wgsl"::TILE', "TILE", "shared/tiles.wgsl"),
        ("#import game::{\n  sizes::{TILE as T},\n}", "T", "any.wgsl"),
        ("#import game::sizes", "sizes::TILE", "any.wgsl"),
        ("#import game::sizes as s", "s::TILE", "any.wgsl"),
        ("import package::shared::tiles::{TILE};", "TILE", "shared/tiles.wesl"),
    ],
)
def test_imports(read, line, name, file):
    module = "#define_import_path game::sizes\n#import tiles\nconst TILE = 16;"
    (entry,) = read(f"{line}\n@compute @workgroup_size({name}) fn f() {{}}", {file: module}).entries
    assert size(entry)[0] == 16


def test_a_missing_import_is_listed(read):
    shader = read("#import engine::view::View\n@compute @workgroup_size(1) fn main() {}")
    assert [name for name, _ in shader.entries[0].unit.missing] == ["engine::view::View"]
    assert shader.complete
    assert not read('#include "kernels.wgsl"').complete


def test_embedded_text_has_the_hosts_places(tmp_path):
    origins = ((0, Place("/a.js", 100, 100)),)
    embedded = Embedded("@compute @workgroup_size(64) fn main() {}", origins, "wgsl")
    shader = read_wgsl(Database(Settings(absolute(tmp_path))), ShaderSource("/a.js", (), embedded))
    assert shader.entries[0].sizes[0].place[:3] == ("/a.js", 109, 128)


def test_a_lost_brace_costs_one_function(read):
    shader = read("fn broken() { if a { b();\n}\n@compute @workgroup_size(2) fn main() {}")
    assert [entry.name for entry in shader.entries] == ["main"]
