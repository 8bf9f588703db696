"""A local variable is found whatever its type looks like, and hides a field of its name."""

import pytest

from tests.rules.count_snippets import cuda, unity


def counts(project, files):
    return [row.counts[0] for row in project(files).lint().dispatches]


@pytest.mark.parametrize(
    ("declaration", "count"),
    [
        ("int[] g = new int[] { 3, 4 };", "g[0]"),
        ("int[] f = { 1 }, g = { 3, 4 };", "g[0]"),
        ("int[][] g = { new int[] { 3 } };", "g[0][0]"),
        ("System.Int32 g = 3;", "g"),
        ("UnityEngine.Vector3Int g = new Vector3Int(3, 4, 5);", "g.x"),
        ("UnityEngine.Vector3Int g; g = new Vector3Int(3, 4, 5);", "g.x"),
    ],
)
def test_in_csharp(project, declaration, count):
    files = unity("64, 1, 1", f"{count}, 1, 1", before=declaration, members="const int g = 7;")
    assert counts(project, files) == [3]


@pytest.mark.parametrize("declaration", ["decltype(n) g = 3;", "alignas(16) int g = 3;"])
def test_in_cpp(project, declaration):
    assert counts(project, cuda("g, 64", before=declaration, head="const int g = 7;")) == [3]


@pytest.mark.parametrize("change", ["std::cin >> g;", "int last = ++g;", "g += 1;"])
def test_a_global_is_no_constant_if_another_function_changes_it(project, change):
    files = cuda("g, 64", head=f"int g = 7; void other() {{ {change} }}")
    assert counts(project, files) == [None]


@pytest.mark.parametrize("pattern", ["> 3", "int k when k > 3", "1 or 2"])
def test_a_pattern_is_not_a_switchs_default(project, pattern):
    before = f"int g = 3; switch (n) {{ case {pattern}: g = 7; break; }}"
    assert counts(project, unity("64, 1, 1", "g, 1, 1", before=before)) == [None]


def test_a_name_may_start_with_its_namespaces(project):
    files = unity("64, 1, 1", "Tools.Gpu.Sizes.Of(3), 1, 1")
    files["Sizes.cs"] = """namespace Tools.Gpu { public static class Sizes {
        public static int Of(int n) { return n; }
        public static int Of(Texture image) { return image.width; }
    } }"""
    assert counts(project, files) == [3]


@pytest.mark.parametrize(
    "copy", ["cudaMemcpy(&g, out, 4, cudaMemcpyDeviceToHost)", "memcpy(&g, in, 4)"]
)
def test_a_copy_writes_its_first_argument(project, copy):
    assert counts(project, cuda("g, 64", before=f"int g = 0; CHECK({copy});")) == [None]


@pytest.mark.parametrize(
    "program",
    [
        "struct A { void run(); enum { G = 3 }; }; void A::run() { k<<<G, 64>>>(); }",
        """struct A { int g; A(int n) { g = n; } void run() { k<<<g, 64>>>(); } };
        void f() { auto a = std::make_unique<A>(3); }""",
    ],
)
def test_a_classs_own_values(project, program):
    assert counts(project, {"a.cu": "__global__ void k() {}\n" + program}) == [3]


@pytest.mark.parametrize(
    ("before", "count"),
    [
        ("int[] g = { 3 }; buffer.GetData(g);", "g[0]"),
        ("var g = new Vector2Int(3, 3); g.Set(8, 8);", "g.x"),
        ("int g = 3; Settings.Set(ref g);", "g"),
        ("var g = new float[3, 8];", "g.Length"),
    ],
)
def test_a_first_value_that_no_longer_holds(project, before, count):
    assert counts(project, unity("64, 1, 1", f"{count}, 1, 1", before=before)) == [None]
