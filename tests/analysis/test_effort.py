"""The evaluator's shortcuts must not change what it says about a count."""

import pytest

KERNEL = "__global__ void k(float* out) { out[blockIdx.x * blockDim.x + threadIdx.x] = 0; }\n"


def dispatches(project, files):
    analysis = project(files).workspace().analysis()
    assert not analysis.problems
    return analysis.dispatches


def test_a_constant_that_doubles_its_tree_keeps_its_value(project):
    host = "void run(float* out) { int n = 3;\n" + "n = n + n - 3;\n" * 12 + "k<<<n, 64>>>(out); }"
    (row,) = dispatches(project, {"a.cu": KERNEL + host})
    assert row.counts == (3, 1, 1)


def test_a_table_of_numbers_is_declared_but_not_read(project):
    table = ", ".join(["7"] * 3000)
    launch = "k<<<dim3(n, t[0]), 64>>>(out);"
    host = f"void run(float* out) {{ int n = 5; int t[] = {{{table}}}; {launch} }}"
    (row,) = dispatches(project, {"a.cu": KERNEL + host})
    assert row.counts == (5, None, 1)


def test_a_flag_that_is_never_followed_still_pairs_its_branches(project):
    host = """
    __global__ void g(float* out, int n) {
        int i = blockIdx.x * blockDim.x + threadIdx.x;
        if (i < n) out[i] = 0;
    }
    void run(float* out, int n, Options& options) {
        int threads = 64, divisor = 64;
        if (options.wide()) threads = 256;
        if (options.wide()) divisor = 256;
        g<<<(n + divisor - 1) / divisor, threads>>>(out, n);
    }"""
    assert project({"a.cu": host}).findings() == []


def test_an_indirect_draw_is_no_dispatch(project):
    host = """
    D3D12_INDIRECT_ARGUMENT_TYPE type = D3D12_INDIRECT_ARGUMENT_TYPE_DISPATCH;
    void meshes(ID3D12GraphicsCommandList* list) { list->ExecuteIndirect(drawing, 1, a, 0, 0, 0); }
    void cull(ID3D12GraphicsCommandList* list) { list->ExecuteIndirect(culling, 1, a, 0, 0, 0); }
    """
    (row,) = dispatches(project, {"a.cpp": host})
    assert row.indirect
    assert host[: row.place.start].count("\n") == 3


def test_what_a_parser_gives_is_a_run_time_value(project):
    host = """
    int option(int argc, char** argv) {
        int value = 0;
        for (int i = 1; i < argc; i++) if (argv[i][0] == 'n') value = atoi(argv[i] + 1);
        return value;
    }
    int main(int argc, char** argv) { k<<<option(argc, argv) / 64, 64>>>(0); }"""
    found = project({"a.cu": KERNEL + host}).findings()
    assert [rule for rule, _, _ in found] == ["truncating-division"]


def test_a_check_in_the_caller_covers_a_field_of_a_struct(project):
    host = """
    struct Size { int width; };
    void run(float* out, Size size) { k<<<size.width / 64, 64>>>(out); }
    void load(float* out, int width) {
        Size size;
        size.width = width;
        if (width % 64 != 0) return;
        run(out, size);
    }"""
    assert project({"a.cu": KERNEL + host}).findings() == []


def test_an_assert_on_a_helper_that_is_not_followed_may_be_the_check(project):
    host = """
    int oddPart(int n) { while (n % 2 == 0) n /= 2; return n; }
    void run(float* out, int n) {
        int rest = oddPart(n);
        assert(rest == 1);
        k<<<n / 64, 64>>>(out);
    }"""
    assert project({"a.cu": KERNEL + host}).findings() == []
    found = project({"a.cu": KERNEL + host.replace("assert(rest == 1);", "")}).findings()
    assert [rule for rule, _, _ in found] == ["truncating-division"]


def test_a_count_that_only_gives_a_rows_length_does_not_hide_a_wrong_divisor(project):
    source = """
    __global__ void cull(float* out, float* steps) {
        int i = blockIdx.x * blockDim.x + threadIdx.x + blockIdx.y * gridDim.x * blockDim.x;
        int level = 0;
        while (steps[level] < out[i]) level++;
        out[i] = steps[level];
    }
    void run(float* out, float* steps) { cull<<<4096 / 128, 64>>>(out, steps); }"""
    assert [rule for rule, _, _ in project({"a.cu": source}).findings()] == ["divisor-mismatch"]


def test_an_arm_that_asserts_false_gives_no_value(project):
    host = """
    void run(float* out, int mode) {
        int groups = 0;
        switch (mode) { case 1: groups = 7; break; default: assert(false); }
        k<<<groups, 64>>>(out);
    }"""
    (row,) = dispatches(project, {"a.cu": KERNEL + host})
    assert row.counts == (7, 1, 1)


def test_what_a_virtual_function_of_the_project_writes_may_be_constant(project):
    host = """
    struct Texture { int width; };
    struct Device { virtual void create(int width, Texture* made) = 0; };
    void run(float* out, Device* device) {
        Texture texture;
        device->create(256, &texture);
        k<<<texture.width / 64, 64>>>(out);
    }"""
    assert project({"a.cu": KERNEL + host}).findings() == []


def test_a_barrier_is_seen_beside_a_call_into_a_huge_library(project):
    library = "".join(f"__device__ int step{n}() {{ return 1; }}\n" for n in range(700))
    calls = " ".join(f"step{n}();" for n in range(700))
    kernel = """
    __global__ void k(float* out) {
        __shared__ float tile[64];
        tile[threadIdx.x] = ALL();
        if (threadIdx.x < 7) __syncthreads();
        out[threadIdx.x] = tile[63 - threadIdx.x];
    }
    void run(float* out) { k<<<1, 64>>>(out); }"""
    text = f"{library}__device__ int ALL() {{ {calls} return 0; }}{kernel}"
    assert ("divergent-barrier", "a.cu", 705) in project({"a.cu": text}).findings()


GUARDED = """template <int N> __global__ void g(float* out, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) out[i] = N;
}
"""


def test_callers_of_a_function_with_many_launches_do_not_multiply_them(project):
    launches = "".join(f"if (kind == {n}) g<{n}><<<groups, 64>>>(out, n);\n" for n in range(20))
    wrapper = f"void launch(float* out, int n, int groups, int kind) {{\n{launches}}}\n"
    caller = "void use%d(float* out, int n, int kind) { launch(out, n, %s, kind); }\n"
    for last, rules in (("(n + 63) / 64", set()), ("n / 64", {"truncating-division"})):
        counts = ["(n + 63) / 64"] * 5 + [last]
        callers = "".join(caller % each for each in enumerate(counts))
        report = project({"a.cu": GUARDED + wrapper + callers}).lint()
        assert [len(row.kernels) for row in report.dispatches] == [1] * 20
        assert {finding.rule for finding in report.findings} == rules


@pytest.mark.parametrize(("statements", "count"), [(10, 3), (2500, None)])
def test_a_giant_function_leaves_unknown_what_it_may_write(project, statements, count):
    setter = "void set(int& n) {" + "pad();" * statements + "n = 3; }"
    host = "void run(float* out) { int n = 7; set(n); k<<<n, 64>>>(out); }"
    (row,) = dispatches(project, {"a.cu": KERNEL + setter + host})
    assert row.counts == (count, 1, 1)


@pytest.mark.parametrize(
    "between", ["", "int most; cudaOccupancyMaxActiveBlocksPerMultiprocessor(&most, f, 64, 0);"]
)
def test_a_kernel_is_followed_through_its_address(project, between):
    host = f"void run(float* out, int n) {{ auto f = &g<1>; {between} f<<<n / 64, 64>>>(out, n); }}"
    found = project({"a.cu": GUARDED + host}).findings()
    assert [rule for rule, _, _ in found] == ["truncating-division"]


@pytest.mark.parametrize(("rows", "rules"), [("s.rows", []), ("s.cols", ["incomplete-coverage"])])
def test_the_fields_that_a_parser_gives_are_values_of_their_own(project, rows, rules):
    host = f"""
    struct Settings {{ int cols, rows; }};
    Settings settings(int argc, char** argv) {{
        Settings s;
        parser.add("cols", &s.cols).add("rows", &s.rows);
        parser.run(argc, argv);
        return s;
    }}
    __global__ void fill(float* out, int w, int h) {{
        int x = blockIdx.x * 16 + threadIdx.x, y = blockIdx.y * 16 + threadIdx.y;
        if (x < w && y < h) out[y * w + x] = 0;
    }}
    int main(int argc, char** argv) {{
        Settings s = settings(argc, argv);
        fill<<<dim3((s.cols + 15) / 16, ({rows} + 15) / 16), dim3(16, 16)>>>(out, s.cols, s.rows);
    }}"""
    (row,) = dispatches(project, {"a.cu": host})
    assert (row.coverage.verdict == "proved") == (not rules)
    assert [rule for rule, _, _ in project({"a.cu": host}).findings()] == rules
