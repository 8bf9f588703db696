"""SL201 to SL208 and SL901."""

import pytest

from tests.rules.count_snippets import (
    GUARDED_2D,
    alarms,
    cuda,
    findings,
    hlsl,
    only,
    opengl,
    unity,
)

STRIDE = "for (; i < n; i += gridDim.x * blockDim.x) out[i] = 0;"
SHARED = "Cache[lane] = 1; GroupMemoryBarrierWithGroupSync(); Image[id.xy] = Cache[63 - lane].x;"
BOUNDED = """__global__ void __launch_bounds__(128) work(float* out) { out[threadIdx.x] = 0; }
void run(float* out) { work<<<1, %d>>>(out); }"""
TWO_SIZES = """#version 430
layout(local_size_x = 64) in;
layout(local_size_x = 128) in;
layout(std430, binding = 0) buffer Values { float values[]; };
void main() { values[gl_GlobalInvocationID.x] = 0.0; }
"""

CASES = {
    "1024 threads": (hlsl("32, 32, 1"), []),
    "2048 threads": (hlsl("64, 32, 1"), ["error group-too-large"]),
    "one axis over the total": (cuda("1, 2048"), ["error group-too-large"]),
    "some drivers take 1536": (
        opengl("local_size_x = 1536", "1, 1, 1"),
        ["warning group-too-large"],
    ),
    "no driver takes 2048": (opengl("local_size_x = 2048", "1, 1, 1"), ["error group-too-large"]),
    "over the launch bounds": ({"a.cu": BOUNDED % 256}, ["error group-too-large"]),
    "at the launch bounds": ({"a.cu": BOUNDED % 128}, []),
    "in one branch": (cuda("8, m > 0 ? 2048 : 256", STRIDE), ["error group-too-large"]),
    "clamped": (cuda("8, min(2048, 1024)", STRIDE), []),
    "z of 64": (hlsl("1, 1, 64"), []),
    "z of 128": (hlsl("1, 1, 128"), ["error group-axis-too-large"]),
    "zero size": (hlsl("64, 0, 1"), ["error group-size-invalid"]),
    "zero block axis": (cuda("8, dim3(64, 0)", STRIDE), ["error group-size-invalid"]),
    "size set out of sight": (cuda("8, t", STRIDE, "int t = 0; choose(&t);"), []),
    "two sizes": ({"a.comp": TWO_SIZES}, ["error group-size-invalid"]),
    "no size": ({"a.wgsl": "@compute fn main() {}"}, ["error group-size-invalid"]),
    "65535 groups": (unity("8, 8, 1", "65535, 1, 1"), []),
    "65536 groups": (unity("8, 8, 1", "65536, 1, 1"), ["error too-many-groups"]),
    "many groups in OpenGL's x": (
        opengl("local_size_x = 64", "100000, 1, 1"),
        ["warning too-many-groups"],
    ),
    "many blocks in CUDA's x": (cuda("100000, 64", STRIDE), []),
    "many blocks in CUDA's y": (cuda("dim3(1, 100000), 64", STRIDE), ["error too-many-groups"]),
    "2^32 threads in HIP": (
        {"a.hip": cuda("1 << 24, 256", STRIDE)["work.cu"]},
        ["error too-many-groups"],
    ),
    "one group fewer in HIP": ({"a.hip": cuda("(1 << 24) - 1, 256", STRIDE)["work.cu"]}, []),
    "2^32 threads in CUDA": (cuda("1 << 24, 256", STRIDE), []),
    "2^22 mesh groups in Vulkan": (
        {"a.cpp": "void f() { vkCmdDrawMeshTasksEXT(list, 2048, 2048, 1); }"},
        [],
    ),
    "a starting value that wraps": (
        cuda(
            "dim3(1, (rows - 1) / 8u + 1), dim3(32, 8)",
            STRIDE,
            head="int rows = 0;\nvoid load() { rows = 480; }",
            arguments="n, 1",
        ),
        [],
    ),
    "zero axis": (unity("8, 8, 1", "4, 4, 0"), ["error empty-dispatch"]),
    "rounds to zero": (cuda("16 / 64, 64", arguments="16, m"), ["error empty-dispatch"]),
    "zero in one branch": (cuda("m > 0 ? 8 : 0, 64", STRIDE), []),
    "32 KB": (hlsl("8, 8, 1", SHARED, "groupshared float4 Cache[2048];"), []),
    "over 32 KB": (
        hlsl("8, 8, 1", SHARED, "groupshared float4 Cache[2049];"),
        ["error shared-memory-too-large"],
    ),
    "another kernel's memory": (hlsl("8, 8, 1", head="groupshared float4 Cache[4096];"), []),
    "dynamic bytes that need opting in": (
        cuda("8, 64, 65536", STRIDE),
        ["warning shared-memory-too-large"],
    ),
    "dynamic bytes that nothing has": (
        cuda("8, 64, 1 << 20", STRIDE),
        ["error shared-memory-too-large"],
    ),
}


@pytest.mark.parametrize(("files", "expected"), CASES.values(), ids=CASES)
def test_limits(project, files, expected):
    assert (
        alarms(project, files, is_linked=not expected and "DrawMesh" not in str(files)) == expected
    )


def test_a_chosen_target_is_named(project):
    finding = only(project, hlsl("16, 16, 1"), "group-too-large", targets=["vulkan"])
    assert (finding.level, finding.witness) == ("error", "16×16 = 256 > 128, so it is refused")
    assert "Vulkan" in finding.message


@pytest.mark.parametrize(
    ("count", "before", "opt_in"),
    [
        ("(n * m + 63) / 64", "", False),
        ("(n * n * n + 63) / 64", "", False),
        ("(n + 63) / 64", "", True),
        ("std::min((n * m + 63) / 64, 65535u)", "", None),
        ("(n + 63) / 64", "if (n > 4096) return;", None),
        ("(LENGTH + 63) / 64", "", None),
    ],
)
def test_count_may_overflow(project, count, before, opt_in):
    files = opengl("local_size_x = 64", f"{count}, 1, 1", before=before)
    found = findings(project, files, ["SL205"])
    assert [one.opt_in for one in found] == [opt_in] * (opt_in is not None)
    assert all(f"{65535 * 64:,}" in one.message for one in found)


@pytest.mark.parametrize(
    ("files", "where"),
    [
        (cuda("1, n"), "n is over 1024"),
        (cuda("1, dim3(n, n)", GUARDED_2D), "n is over 32"),
        (cuda("1, min(n, 1024)"), None),
        (cuda("1, n", before="assert(n <= 1024);"), None),
        (cuda("(n + m - 1) / m, m"), None),
    ],
)
def test_size_may_overflow(project, files, where):
    found = findings(project, files, ["SL208"])
    assert [one.message.rpartition("when ")[2] for one in found] == [where] * bool(where)


def test_unresolved_names_what_is_missing_until_it_is_supplied(project):
    files = hlsl("TILE, 8, 1")
    assert "TILE" in only(project, files, "unresolved").message
    assert findings(project, files, ["SL901"], defines=["TILE=8"]) == []
    assert findings(project, files, []) == []


def test_a_shared_array_may_be_as_long_as_the_group(project):
    shader = """#version 450
layout(local_size_x = 256) in;
shared float tile[gl_WorkGroupSize.x * 3];
void main() { tile[gl_LocalInvocationID.x] = 1; }"""
    assert [row.shared_bytes for row in project({"a.comp": shader}).lint().kernels] == [256 * 3 * 4]


@pytest.mark.parametrize(("other", "rules"), [("0", []), ("1 << 30", ["too-many-groups"])])
def test_an_unsigned_zero_that_switches_a_pass_off_is_no_huge_count(project, other, rules):
    host = """template <class T> T up(T x, T y) { return 1 + ((x - 1) / y); }
    struct Pass {
        uint32_t sets = 0, size = 0;
        void set(uint32_t a, uint32_t b) { sets = a; size = b; }
        void run(ID3D12GraphicsCommandList* list) { list->Dispatch(up(sets * size, 64u), 1, 1); }
    };
    void choose(Pass& pass, bool on) { if (on) pass.set(128, 512); else pass.set(%s, 1); }"""
    found = project({"a.cpp": host % other}).findings(select=("too-many-groups",))
    assert [rule for rule, _, _ in found] == rules
