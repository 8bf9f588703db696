import pytest

from tests.rules.kernel_snippets import check, cuda, hlsl, only_finding, wgsl

RULE = "shared-array-too-small"

FAULTY = {
    "flat index": hlsl("S[lane] = 0; // !", "16, 16, 1", "groupshared float S[64];"),
    "off by one": hlsl("if (lane <= 32)\n S[lane] = 0; // !", head="groupshared float S[32];"),
    "halo": cuda("__shared__ float s[256];\n s[tx + 1] = in[x]; // !\n out[x] = s[0];"),
    "second dimension": cuda(
        "__shared__ float s[32][16];\n s[threadIdx.y][tx] = in[x]; // !\n out[x] = s[0][0];",
        "64, dim3(32, 8)",
    ),
    "last iteration": cuda(
        "__shared__ float s[600]; for (int i = 0; i < 3; i++)\n s[i * 256 + tx] = 0; "
        "// !\n out[x] = s[0];"
    ),
    "under a bounds check": hlsl(
        "if (id.x < W)\n S[lane] = 0; // !", head="groupshared float S[32];"
    ),
    "sized by the launch": cuda(
        "extern __shared__ float s[];\n s[tx] = in[x]; // !\n out[x] = s[0];", "64, 256, 256"
    ),
    "wgsl": wgsl("bins[lane] = 0u; // !", "16, 16", "var<workgroup> bins: array<u32, 64>;"),
}
CORRECT = {
    "fits": hlsl("S[lane] = 0;", head="groupshared float S[64];"),
    "guarded": hlsl("if (lane < 32) S[lane] = 0;", head="groupshared float S[32];"),
    "guarded by a uniform": hlsl("if (lane < W) S[lane] = 0;", head="groupshared float S[32];"),
    "guarded by a conditional": cuda("__shared__ float s[8]; out[x] = tx < 8 ? s[tx] : 0;"),
    "guarded by and": cuda("__shared__ float s[8]; if (tx < 8 && s[tx] > 0) out[x] = 0;"),
    "stride loop": cuda(
        "__shared__ float s[100]; for (int i = tx; i < 100; i += blockDim.x) s[i] = 0;"
    ),
    "reduction": cuda(
        "__shared__ float s[256]; for (int k = 128; k > 0; k >>= 1) if (tx < k) s[tx] += s[tx + k];"
    ),
    "branch for larger groups": cuda(
        "__shared__ float s[256]; if (w >= 512 && tx < 256) s[tx] += s[tx + 256];"
    ),
    "launch that never runs": {
        "a.cu": "template <int N> __global__ void k() { __shared__ T s[N]; s[threadIdx.x] = 0; }\n"
        "void go() { int n = 64; if (n == 32) k<32><<<1, n>>>(); else k<64><<<1, n>>>(); }\n"
    },
    "flag that is never set": {
        "a.cu": "__global__ void k() { extern __shared__ int s[]; s[threadIdx.x + 2] = 0; }\n"
        "void go() { bool halo = false; int bytes = halo ? 264 : 256;\n"
        " if (halo) k<<<1, 64, bytes>>>(); }\n"
    },
    "walked flat": cuda("__shared__ float s[16][16]; s[0][tx] = 0;"),
    "viewed as bytes": cuda("__shared__ float s[64]; ((char*)s)[tx] = 0;"),
    "bytes from the launch": cuda(
        "extern __shared__ float s[]; s[tx] = 0;", "64, 256, 256 * sizeof(float)"
    ),
}


@pytest.mark.parametrize("name", FAULTY)
def test_fires(project, name):
    check(project, RULE, FAULTY[name])


@pytest.mark.parametrize("name", CORRECT)
def test_is_silent(project, name):
    check(project, RULE, CORRECT[name])


def test_the_witness_names_the_first_thread_past_the_end(project):
    finding = only_finding(project, RULE, FAULTY["flat index"])
    assert finding.witness == "Thread (0, 4, 0) writes `S[64]`."


@pytest.mark.parametrize(
    ("use", "level"), [("atomicLoad(&bins[at])", "warning"), ("atomicAdd(&bins[at], 1u)", "error")]
)
def test_an_atomic_load_only_reads(project, use, level):
    shader = f"""var<workgroup> bins: array<atomic<u32>, 64>;
@group(0) @binding(0) var<storage, read_write> total: array<u32>;
@compute @workgroup_size(256)
fn main(@builtin(local_invocation_index) at: u32) {{ total[at] = {use}; }}"""
    found = project({"a.wgsl": shader}).lint(select=["SL602"]).findings
    assert [finding.level for finding in found] == [level]
