"""The rules that run a group's threads. `// !` marks where the rule must point."""

import random
import re

import pytest

from shaderlint.project.fixing import Fixer
from tests.rules.kernel_snippets import check, cuda, glsl, hlsl, only_finding, wgsl

SYNC = "GroupMemoryBarrierWithGroupSync();"
TILE = "groupshared float S[64];"
BINS = "groupshared uint S[64]; Texture2D<float> Source; SamplerState Linear;"
SHARED = "__shared__ float s[256];"
TOTAL = "@group(0) @binding(1) var<storage, read_write> total: atomic<u32>;"
DYNAMIC = """template <class T> struct SharedMemory {
    __device__ operator T*() { extern __shared__ int raw[]; return (T*)raw; }
};"""
BLOCK_SUM = """template <int Use> __device__ float total(float v) {
    __shared__ float parts[256];
    parts[threadIdx.x] = v; //%s
    __syncthreads();
    return parts[0] + parts[255];
}"""


def numba(body):
    return {
        "a.py": "from numba import cuda, float32\n@cuda.jit\ndef work(out):\n"
        f"    t = cuda.threadIdx.x\n{body}\ndef run(out):\n    work[4, 64](out)\n"
    }


# Each is right as it stands. Without the barrier on the line marked `?`, it races at `!`.
NEED_A_BARRIER = {
    "tree reduction": hlsl(
        f"S[lane] = Out[id.x]; {SYNC}\nfor (uint d = 32; d > 0; d >>= 1) {{\n"
        f"if (lane < d) S[lane] += S[lane + d]; // !\n{SYNC} // ?\n}}\n"
        "if (lane == 0) Image[group.xy] = S[0];",
        head=TILE,
    ),
    "doubling scan": wgsl(
        "s[lane] = values[id.x];\nfor (var d = 1u; d < 64u; d *= 2u) {\nworkgroupBarrier();\n"
        "var v = s[lane]; if lane >= d { v += s[lane - d]; }\nworkgroupBarrier(); // ?\n"
        "s[lane] = v; // !\n}\nvalues[id.x] = s[lane];",
        head="var<workgroup> s: array<u32, 64>;",
    ),
    "bitonic": glsl(
        "uint t = gl_LocalInvocationIndex; s[t] = values[id.x]; barrier();\n"
        "for (uint k = 2; k <= 64; k <<= 1) for (uint j = k >> 1; j > 0; j >>= 1) {\n"
        "uint p = t ^ j;\nif (p > t) {\nfloat a = s[t], b = s[p]; // !\n"
        "if ((a > b) == ((t & k) == 0)) { s[t] = b; s[p] = a; } }\nbarrier(); // ?\n}\n"
        "values[id.x] = s[t];",
        head="shared float s[64];",
    ),
    "tiled loop of unknown length": cuda(
        f"{SHARED} float sum = 0;\nfor (int t = 0; t < w; t += 256) {{\n"
        "s[tx] = in[t + tx]; // !\n__syncthreads();\nfor (int k = 0; k < 256; k++) sum += s[k];\n"
        "__syncthreads(); // ?\n}\nout[x] = sum;"
    ),
    "apron in a struct": hlsl(
        "for (uint i = lane; i < 100; i += 64) T[i / 10][i % 10].z = Out[group.x * 100 + i];\n"
        f"{SYNC} // ?\nImage[id.xy] = T[local.y + 2][local.x].z; // !",
        "8, 8, 1",
        "struct Texel { float3 n; float z; }; groupshared Texel T[10][10];",
    ),
    "apron of unknown radius": hlsl(
        f"S[lane] = Out[id.x];\n{SYNC} // ?\nif (lane >= W) Out[id.x] = S[lane - W]; // !",
        head=TILE,
    ),
    "histogram's clear": hlsl(
        f"S[lane] = 0;\n{SYNC} // ?\nfloat l = Source.SampleLevel(Linear, id.xy * Scale, 0);\n"
        f"InterlockedAdd(S[uint(l * 63)], 1); // !\n{SYNC}\nCounts[id.x] = S[lane];",
        head=BINS,
    ),
    "histogram's flush": hlsl(
        f"S[lane] = 0; {SYNC}\nInterlockedAdd(S[Counts[id.x] & 63], 1);\n{SYNC} // ?\n"
        "Out[id.x] = S[lane]; // !",
        head=BINS,
    ),
    "exchange at an unknown distance": hlsl(
        f"S[lane] = Out[id.x]; {SYNC}\nfloat other = S[lane ^ (W >> 1)];\n{SYNC} // ?\n"
        f"S[lane] = other; // !\n{SYNC} Out[id.x] = S[63 - lane];",
        head=TILE,
    ),
    "scatter": hlsl(
        f"S[Counts[id.x]] = Out[id.x];\n{SYNC} // ?\nOut[id.x] = S[lane]; // !", head=TILE
    ),
    "flag under a test of data": hlsl(
        f"if (!lane) Any = 0;\n{SYNC} // ?\nif (Out[id.x] > Scale) InterlockedOr(Any, 1); // !\n"
        f"{SYNC}\nCounts[id.x] = Any;",
        head="groupshared uint Any;",
    ),
    "past a function from a missing header": hlsl(
        f"S[lane] = Out[id.x];\n{SYNC} // ?\nfloat l = Luminance(Image[id.xy]);\n"
        "Out[id.x] = l * S[63 - lane]; // !",
        head=f'#include "Engine/Color.hlsl"\n{TILE}',
    ),
    "wider view": cuda(
        "__shared__ half s[1024]; reinterpret_cast<float2*>(s)[tx] = ((const float2*)in)[x];\n"
        "__syncthreads(); // ?\nout[x] = reinterpret_cast<float4*>(s)[tx / 2].z; // !"
    ),
    "dynamic memory by a conversion": cuda(
        "float* s = SharedMemory<float>(); s[tx] = in[x];\n__syncthreads(); // ?\n"
        "out[x] = s[255 - tx]; // !",
        "64, 256, 1024",
        DYNAMIC,
    ),
    "no launch": cuda(
        "extern __shared__ float s[]; s[tx] = in[x];\n__syncthreads(); // ?\n"
        "out[x] = s[blockDim.x - 1 - tx]; // !",
        "",
    ),
    "no launch, in the rounds of a reduction": cuda(
        "extern __shared__ float s[]; s[tx] = in[x]; __syncthreads();\n"
        "for (int d = blockDim.x / 2; d; d /= 2) {\nif (tx < d) s[tx] += s[tx + d]; // !\n"
        "__syncthreads(); // ?\n}\nif (tx == 0) out[blockIdx.x] = s[0];",
        "",
    ),
    "past a static assertion": cuda(
        f"{SHARED} s[tx] = in[x];\n__syncthreads(); // ?\nstatic_assert(sizeof(int) == 4);\n"
        "out[x] = s[255 - tx]; // !"
    ),
    "size from the host's define": hlsl(
        f"S[lane] = Out[id.x];\n{SYNC} // ?\nOut[id.x] = S[THREADS - 1 - lane]; // !",
        "THREADS, 1, 1",
        "groupshared float S[THREADS];",
    ),
    "an atomic total in WGSL": wgsl(
        "atomicAdd(&sum, values[id.x]);\nworkgroupBarrier(); // ?\n"
        "if lane == 0 { values[id.x] = atomicLoad(&sum); } // !",
        head="var<workgroup> sum: atomic<u32>;",
    ),
    "dynamic memory by a wrapper's subscript": cuda(
        "Shared<float> s; s[tx] = in[x];\n__syncthreads(); // ?\nout[x] = s[255 - tx]; // !",
        "64, 256, 1024",
        DYNAMIC.replace("SharedMemory", "Shared"),
    ),
    "no launch, and a slot for each warp": cuda(
        "__shared__ float s[32]; if (tx % warpSize == 0) s[tx / warpSize] = in[x];\n"
        "__syncthreads(); // ?\nif (tx == 0) out[x] = s[(blockDim.x - 1) / warpSize]; // !",
        "",
    ),
    "numba": numba(
        "    s = cuda.shared.array(64, float32)\n    s[t] = out[cuda.grid(1)]\n"
        "    cuda.syncthreads()  # ?\n    out[cuda.grid(1)] = s[63 - t]  # !"
    ),
}
MARKED_BARRIER = re.compile(r"(?m)^( *).*\?$")


@pytest.mark.parametrize("name", NEED_A_BARRIER)
def test_a_barrier_is_needed_and_is_enough(project, name):
    files = NEED_A_BARRIER[name]
    assert project(files).findings(select=("SL6",)) == []
    check(project, "shared-memory-race", {n: MARKED_BARRIER.sub("", t) for n, t in files.items()})


FAULTY = {
    "shared-memory-race": {
        "a fence alone": hlsl(
            "S[lane] = Out[id.x]; GroupMemoryBarrier();\nOut[id.x] = S[63 - lane]; // !", head=TILE
        ),
        "a barrier for buffers": wgsl(
            "s[lane] = values[id.x]; storageBarrier();\nvalues[id.x] = s[63 - lane]; // !",
            head="var<workgroup> s: array<u32, 64>;",
        ),
        "one helper twice": cuda(
            "out[x] = total<0>(in[x]) * total<0>(in[x + w]);", helpers=BLOCK_SUM % " !"
        ),
        "a maximum into one element": hlsl(
            f"S[lane] = Source.SampleLevel(Linear, (id.xy + 0.5) * Scale, 0); {SYNC}\n"
            f"if (lane > 0) S[0] = max(S[0], S[lane]); // !\n{SYNC} Out[id.x] = S[0];",
            head=BINS.replace("uint", "float"),
        ),
        "a histogram without atomics": hlsl(
            f"S[lane] = 0; {SYNC}\nS[Counts[id.x] & 15] += 1; // !\n{SYNC} Out[id.x] = S[lane];",
            head=BINS,
        ),
        "a cooperative matrix": glsl(
            "if (gl_SubgroupID == 0)\n"
            "coopMatStore(m, s, 0, 32, gl_CooperativeMatrixLayoutRowMajor);\n"
            "else coopMatLoad(m, s, 264, 32, gl_CooperativeMatrixLayoutRowMajor); // !",
            "local_size_x = 256",
            "shared float16_t s[1024]; coopmat<float16_t, gl_ScopeSubgroup, 16, 16, 0> m;",
        ),
    },
    "write-race": {
        "a block's member": glsl(
            "if (values[id.x] > scale)\ntotals.count += 1; // !",
            head="layout(binding = 2) buffer Totals { uint count; uint rest[4]; } totals;",
        ),
        "a buffer from the heap": hlsl(
            "RWStructuredBuffer<uint> total = ResourceDescriptorHeap[W];\n"
            "total[0] += Counts[id.x]; // !"
        ),
        "past an unknown first thread": hlsl("if (lane > W)\nCounts[H] += 1; // !"),
        "each group's leader": cuda("if (tx == 0) *out += in[blockIdx.x]; // !"),
        "a halved index": hlsl("Image[id.xy / 2] = Out[id.y * W + id.x]; // !", "8, 8, 1"),
        "a byte of data": cuda("out[(unsigned)w & ((const int*)in)[x] & 255] += 1; // !"),
        "a maximum by a test": cuda("if (in[x] > *out)\n*out = in[x]; // !"),
        "a count of equal elements": cuda("if (in[x] == w)\n*out += 1; // !"),
        "a count past an early return": hlsl("if (Out[id.x] <= 0) return;\nCounts[0]++; // !"),
        "bits of one word": hlsl("if (Out[id.x] < 1)\nCounts[id.x / 32] |= 1u << id.x % 32; // !"),
        "a loaded byte": cuda("out[((const unsigned char*)in)[x]] += 1; // !"),
        "both ends of a spring": hlsl("Out[id.x] += Scale;\nOut[id.x + 1] -= Scale; // !"),
        "an atomic clear": wgsl(
            "if id.x == 0 { atomicStore(&total, 0); } // !\natomicAdd(&total, values[id.x]);",
            head=TOTAL,
        ),
        "an atomic load and store": wgsl(
            "atomicStore(&total, atomicLoad(&total) + values[id.x]); // !", head=TOTAL
        ),
        "numba": numba("    out[0] += cuda.grid(1)  # !"),
    },
    "cross-group-race": {
        "jacobi in place": cuda(
            "int y = blockIdx.y * blockDim.y + threadIdx.y;\n"
            "if (x > 0 && y > 0 && x < w && y < h)\n"
            "out[y * w + x] = out[y * w + x - 1] + out[(y - 1) * w + x]; // !",
            "dim3(8, 8), dim3(16, 16)",
        ),
        "reversed in place": cuda(
            "if (x < w)\nout[x] = out[w - 1 - x]; // !", "(w + 255) / 256, 256"
        ),
        "a tree over the whole grid": cuda(
            "for (int d = 1; d < w; d *= 2) {\n"
            "if (x % (2 * d) == 0 && x + d < w) out[x] += out[x + d]; // !\n__syncthreads(); }",
            "(w + 63) / 64, 64",
        ),
        "a flow from a fuller neighbour": hlsl(
            "float here = Out[id.x];\nfloat next = Out[id.x + 1]; // !\n"
            "if (next > here) Out[id.x] = 0.5 * (here + next);"
        ),
        "a block's barrier for the grid": cuda(
            "if (x == 0) out[0] = in[0];\n__syncthreads();\nout[x + 1] = out[0] * in[x]; // !"
        ),
    },
    "uninitialized-shared": {
        "half cleared": glsl(
            "uint t = gl_LocalInvocationIndex; s[t] = 0; barrier();\n"
            "values[id.x] = s[t] + s[t + 64]; // !",
            head="shared float s[128];",
        ),
        "a sum that starts nowhere": cuda(f"{SHARED}\ns[tx] += in[x]; // !\nout[x] = s[tx];"),
        "the last group's idle threads": cuda(
            f"{SHARED} if (x < w) s[tx] = in[x]; __syncthreads();\n"
            "for (int d = 128; d; d /= 2) {\nif (tx < d) s[tx] += s[tx + d]; // !\n"
            "__syncthreads(); }\nif (tx == 0) out[blockIdx.x] = s[0];",
            "(w + 255) / 256, 256",
        ),
    },
    "wave-size-assumed": {
        "a shuffle over 32 lanes": glsl(
            "float v = values[id.x];\n"
            "for (uint d = 16; d > 0; d >>= 1) v += subgroupShuffleDown(v, d);\n"
            "if (subgroupElect()) s[gl_LocalInvocationIndex / 32] = v; // !\nbarrier();\n"
            "if (gl_LocalInvocationIndex == 0) values[id.x] = s[0] + s[1];",
            head="shared float s[2];",
        ),
        "a slot for each lane": hlsl(
            f"if (lane < WaveGetLaneCount())\nS[WaveGetLaneIndex()] = Out[id.x]; // !\n{SYNC}\n"
            "Out[id.x] = S[0];",
            head="groupshared float S[32];",
        ),
        "a wave's sum for the group's": hlsl(
            "uint sum = WaveActiveSum(Counts[id.x]); // !\nif (lane == 0) Out[group.x] = sum;"
        ),
        "a butterfly over 32 lanes": glsl(
            "float v = values[id.x];\n"
            "for (uint d = 16; d > 0; d >>= 1) v += subgroupShuffleXor(v, d); // !\n"
            "if (subgroupElect()) atomicAdd(total, v);",
            head="layout(binding = 2) buffer Totals { float total; };",
        ),
        "half a ballot": glsl(
            "uvec4 votes = subgroupBallot(values[id.x] > 0); // !\n"
            "if (subgroupElect()) atomicAdd(count, bitCount(votes.x));",
            head="layout(binding = 2) buffer Totals { uint count; };",
        ),
    },
    "shared-array-too-small": {
        "by the global id": cuda(f"{SHARED}\ns[x] = in[x]; // !\nout[x] = s[tx];"),
        "of a template's type": {
            "a.cu": "template <class T> __global__ void k(T* out) {\n__shared__ T s[128];\n"
            "s[threadIdx.x] = out[threadIdx.x]; // !\n}\n"
            "void run(float* p) { k<<<1, 128 + 32>>>(p); }"
        },
    },
    "bad-flatten": {
        "digits": cuda("out[blockIdx.x * 256 + tx / 16 * 8 + tx % 16] = in[x]; // !"),
        "digits of the global id": cuda("out[x / 100 * 10 + x % 100] = in[x]; // !"),
        "channels, a short pixel": cuda(
            "for (int c = 0; c < 4; c++)\nout[x * 3 + c] = in[x * 4 + c]; // !"
        ),
        "channels, a short row": cuda(
            "int y = blockIdx.y * blockDim.y + threadIdx.y;\nif (x < w && y < h)\n"
            "for (int c = 0; c < 3; c++)\nout[y * w + x * 3 + c] = in[c]; // !",
            "dim3((w + 15) / 16, (h + 15) / 16), dim3(16, 16)",
        ),
        "channels, the height for the width": cuda(
            "int y = blockIdx.y * blockDim.y + threadIdx.y;\nif (x < w && y < h)\n"
            "out[(y * h + x) * 3 + 1] = in[0]; // !",
            "dim3((w + 15) / 16, (h + 15) / 16), dim3(16, 16)",
        ),
        "the grid's rank": cuda(
            "out[cg::this_grid().thread_rank() + blockIdx.x * -1] = in[x]; // !"
        ),
    },
    "index-overflow": {
        "widened late": cuda("size_t row = blockIdx.x * w; // !\nout[row + tx] = 1;", "h, 256"),
        "cut from 64 bits": cuda(
            "int at = (long long)blockIdx.x * w + tx; // !\nout[at] = 1;", "h, 256"
        ),
        "against a 64-bit length": {
            "a.cu": "__global__ void k(float* out, int64_t n) {\n"
            "int i = blockIdx.x * blockDim.x + threadIdx.x; // !\nif (i < n) out[i] = 1;\n}\n"
            "void run(float* p, int64_t n) { k<<<(n + 255) / 256, 256>>>(p, n); }"
        },
        "a global id that is widened late": {
            "a.cu": "__global__ void k(float* out, long long n) {\n"
            "size_t i = blockIdx.x * blockDim.x + threadIdx.x; // !\nif (i < n) out[i] = 1;\n}\n"
            "void run(float* p, size_t n) { k<<<(n + 255) / 256, 256>>>(p, n); }"
        },
        "a stride loop": {
            "a.cu": "__global__ void k(float* out, size_t n) {\n"
            "for (int i = blockIdx.x * 256 + threadIdx.x; i < n; i += 4096) out[i] = 1; // !\n}\n"
            "void run(float* p, size_t n) { k<<<16, 256>>>(p, n); }"
        },
        "known extents": cuda("out[x * 64] = 1; // !", "1 << 18, 256"),
    },
}

SILENT = {
    "two instances of a helper": cuda(
        "out[x] = total<0>(in[x]) * total<1>(in[x + w]);", helpers=BLOCK_SUM % ""
    ),
    "a column for each thread": cuda(
        "__shared__ int s[1024]; for (int d = 0; d < 4; d++) s[d * 256 + tx] = 0;\n"
        "s[((int)in[x] & 3) * 256 + tx] += 1;\nout[x] = s[tx];"
    ),
    "a second part at an unknown offset": cuda(
        "extern __shared__ float s[]; s[tx] = in[x]; s[w + tx] = in[x + h];\n"
        "out[x] = s[w + tx] * s[tx];"
    ),
    "tests that exclude each other": cuda(
        f"{SHARED} s[tx] = in[x]; __syncthreads();\n"
        "if (s[tx] == 0) { if (s[0] != 0) s[tx] = 2; }\nout[x] = s[tx];"
    ),
    "the same value written back": hlsl("Out[id.x] = Out[0] + id.x * 0.5;"),
    "overwritten after a wait": hlsl(
        f"float v = Out[group.x]; {SYNC}\nif (lane == 0) Out[group.x] = v + 1;\nImage[id.xy] = v;"
    ),
    "the last group resets the counter": hlsl(
        f"if (lane == 0) InterlockedAdd(Counts[0], 1, Ticket); {SYNC}\n"
        "if (Ticket != W - 1) return;\nCounts[0] = 0;",
        head="groupshared uint Ticket;",
    ),
    "a prefix sum over spare slots": hlsl(
        "uint wave = lane / WaveGetLaneCount(), sum = WaveActiveSum(Counts[id.x]);\n"
        f"if (WaveIsFirstLane()) S[wave] = sum; {SYNC}\n"
        f"if (wave == 0) S[lane] = WavePrefixSum(S[lane]); {SYNC}\nCounts[id.x] = S[wave];",
        "128, 1, 1",
        BINS,
    ),
    "an apron whose results are dropped": hlsl(
        f"S[lane + 1] = Out[id.x]; {SYNC}\nT[lane] = Blur(float2(S[lane], S[lane + 1])).y; {SYNC}\n"
        "Out[id.x] = T[lane];",
        head="groupshared float S[65], T[64]; float2 Blur(float2 v) { return v * 0.5; }",
    ),
    "a mesh shader's payload": {
        "a.slang": 'groupshared uint payload; RWBuffer<uint> Out;\n[shader("mesh")]\n'
        "[numthreads(32, 1, 1)] void main(uint t : SV_GroupIndex) { Out[t] = payload; }"
    },
    "a reduction from a missing header": hlsl(
        "S[lane] = Out[id.x];\nfloat sum = GroupSum(S[lane]);\nOut[id.x] = S[63 - lane] / sum;",
        head=f'#include "Engine/Reduce.hlsl"\n{TILE}',
    ),
    "no launch, and one warp": cuda(
        "extern __shared__ float s[]; s[tx] = in[x]; __syncwarp();\n"
        "out[x] = s[blockDim.x - 1 - tx];",
        "",
    ),
    "no launch, and one row": cuda(
        "__shared__ float s[64]; s[tx] = in[x + threadIdx.y * w]; __syncthreads();\n"
        "out[x + threadIdx.y * w] = s[tx ^ 1];",
        "",
    ),
    "bits of one word": hlsl(
        f"S[lane] = Counts[id.x]; {SYNC}\nInterlockedAnd(S[63 - lane], 0xffff);\n"
        "Out[id.x] = S[lane] & 0xff;",
        head=BINS,
    ),
    "a permutation": cuda("out[((const int*)in)[x]] += 1;"),
    "the grid's rank": cuda("out[cg::this_grid().thread_rank()] = in[x];"),
    "channels": cuda(
        "int y = blockIdx.y * blockDim.y + threadIdx.y;\nif (x < w && y < h)\n"
        "for (int c = 0; c < 3; c++) out[(y * w + x) * 3 + c] = in[c];",
        "dim3((w + 15) / 16, (h + 15) / 16), dim3(16, 16)",
    ),
    "a length that the host holds in 32 bits": {
        "a.cu": "__global__ void k(float* out, size_t n) {\n"
        "int i = blockIdx.x * blockDim.x + threadIdx.x;\nif (i < n) out[i] = 1;\n}\n"
        "void run(float* p, int n) { k<<<(n + 255) / 256, 256>>>(p, n); }"
    },
    "swapped with the other half": cuda(
        "if (x < w / 2) { float t = out[x]; out[x] = out[w - 1 - x]; out[w - 1 - x] = t; }",
        "(w + 255) / 256, 256",
    ),
    "a struct written back with one field changed": hlsl(
        "Mote me = Motes[id.x]; me.density = Motes[id.x + 1].at; Motes[id.x] = me;",
        head="struct Mote { float at; float density; }; RWStructuredBuffer<Mote> Motes;",
    ),
    "the one thread that holds a key": cuda("if (in[x] == w) *out += in[x + h];"),
    "widened in time": cuda("size_t row = (size_t)blockIdx.x * w;\nout[row + tx] = 1;", "h, 256"),
}


@pytest.mark.parametrize(("rule", "name"), [(r, name) for r in FAULTY for name in FAULTY[r]])
def test_fires(project, rule, name):
    check(project, rule, FAULTY[rule][name])


@pytest.mark.parametrize("name", SILENT)
def test_is_silent(project, name):
    assert project(SILENT[name]).findings(select=("SL6", "SL305", "SL308")) == []
    assert project.lint().kernels


def test_a_race_names_its_threads_and_its_fix_cures_it(project):
    files = hlsl("S[lane] = Out[id.x];\n    Out[id.x] = S[63 - lane];", head=TILE)
    finding = only_finding(project, "shared-memory-race", files)
    assert finding.level == "error"
    reader, element, writer = re.fullmatch(
        r"Thread (\d+) reads `S\[(\d+)]` here while thread (\d+) writes it at line 9\.",
        finding.witness,
    ).groups()
    assert 63 - int(reader) == int(element) == int(writer)
    fixer = Fixer(project.workspace(), [project.path("")], unsafe=True)
    fixer.save(fixer.run())
    assert f"\n    {SYNC}\n    Out[id.x] = S" in (project.root / "work.hlsl").read_text()
    assert project.findings(select=("SL6",)) == []


@pytest.mark.parametrize("name", ["no launch", "scatter", "past a function from a missing header"])
def test_a_race_that_rests_on_a_guess_is_a_warning(project, name):
    files = {n: MARKED_BARRIER.sub("", text) for n, text in NEED_A_BARRIER[name].items()}
    assert only_finding(project, "shared-memory-race", files).level == "warning"


@pytest.mark.parametrize(
    "body",
    [
        "float best = out[x + 1] + in[x]; if (best < out[x]) out[x] = best;",
        "if (out[x + 1] != out[x]) out[x] = 0.5f * (out[x] + in[x]);",
        'if (in[x] != w) { printf("wrong at %d", x); *out += 1; }',
    ],
)
def test_a_race_that_programs_accept_is_a_note(project, body):
    (finding,) = project(cuda(body)).lint(select=("SL6",)).findings
    assert finding.level == "note"


def test_a_run_that_is_cut_short_is_undecided(project, monkeypatch):
    project(NEED_A_BARRIER["bitonic"])
    assert [row.undecided for row in project.lint().kernels] == [""]
    monkeypatch.setattr("shaderlint.limits.MAX_MACHINE_STEPS", 100)
    (row,) = project.workspace().inspect().kernels
    assert "100 steps" in row.undecided


def test_races_are_those_that_trying_every_pair_of_threads_finds(project):
    """The indices and tests mean the same in Python, which is the oracle."""
    chance = random.Random(17)

    def access(writes):
        n = chance.choice((1, 2, 3, 8, 32))
        index = chance.choice(("t", "t", f"t + {n}", f"t ^ {n}", f"t * {n}", f"t >> {n % 5}"))
        test = chance.choice(("t < 64", f"t < {n}", f"t >= {n}", f"t % {n} == 0", f"t == {n}"))
        return test, f"({index}) % 128", writes

    def races(one, other):
        touched = [
            [(t, eval(index, {"t": t})) for t in range(64) if eval(test, {"t": t})]
            for test, index, _ in (one, other)
        ]
        is_shared = any(a != b and at == bt for a, at in touched[0] for b, bt in touched[1])
        return is_shared and (one[2] or other[2])

    files, expected = {}, set()
    for number in range(60):
        intervals = [[access(chance.random() < 0.5) for _ in range(2)] for _ in range(2)]
        lines = ["uint t = lane; float v = 0; S[t] = S[t + 64] = -1.0 - t;"]
        for step, (test, index, writes) in enumerate(intervals[0] + intervals[1]):
            action = f"S[{index}] = t + {step * 64}" if writes else f"v += S[{index}]"
            lines += [SYNC] * (step % 2 == 0) + [f"if ({test}) {action};"]
        body = "\n".join([*lines, "Out[id.x] = v;"])
        files[f"{number}.hlsl"] = hlsl(body, head="groupshared float S[128];")["work.hlsl"]
        if any(races(a, b) for interval in intervals for a in interval for b in interval):
            expected.add(f"{number}.hlsl")
    found = project(files).findings(select=("SL6", "SL305"))
    assert 10 < len(expected) < 50
    assert {path for _, path, _ in found} == expected


@pytest.mark.parametrize(
    ("by_helper", "target", "rules"),
    [(False, "other", []), (True, "other", []), (False, "cells", ["cross-group-race"])],
)
def test_two_names_race_only_if_they_are_one_buffer(project, by_helper, target, rules):
    bind = "Bind(shader, {1}, {0}, 0);" if by_helper else "shader.SetBuffer(0, {0}, {1});"
    files = {
        "Assets/Resources/Shift.compute": """#pragma kernel Shift
StructuredBuffer<float> From; RWStructuredBuffer<float> To;
[numthreads(64, 1, 1)] void Shift(uint3 id : SV_DispatchThreadID) { To[id.x] = From[id.x + 1]; }""",
        "Assets/Sim.cs": f"""using UnityEngine;
class Sim : MonoBehaviour {{
    ComputeShader shader; ComputeBuffer cells, other;
    static void Bind(ComputeShader cs, ComputeBuffer buffer, string id, params int[] kernels) {{
        for (int i = 0; i < kernels.Length; i++) cs.SetBuffer(kernels[i], id, buffer);
    }}
    void Start() {{
        shader = Resources.Load<ComputeShader>("Shift");
        cells = new ComputeBuffer(512, 4); other = new ComputeBuffer(512, 4);
        {bind.format('"From"', "cells")} {bind.format('"To"', target)}
    }}
    void Update() {{ shader.Dispatch(0, 4, 1, 1); }}
}}""",
    }
    assert [rule for rule, _, _ in project(files).findings(select=("SL6",))] == rules


@pytest.mark.parametrize(("used", "rules"), [("place", []), ("force", ["cross-group-race"])])
def test_a_copied_struct_races_only_by_the_fields_that_are_used(project, used, rules):
    body = f"""Body own = Bodies[id.x]; float pull = 0;
    for (uint j = 0; j < W; j++) {{ Body other = Bodies[j]; pull += other.{used} - own.place; }}
    own.force = pull;
    Bodies[id.x] = own;"""
    head = "struct Body { float place; float force; }; RWStructuredBuffer<Body> Bodies;"
    assert [
        rule for rule, _, _ in project(hlsl(body, head=head)).findings(select=("SL6",))
    ] == rules


@pytest.mark.parametrize(("test", "rules"), [("== 0", []), ("< 8", ["shared-memory-race"])])
def test_one_thread_alone_draws_the_first_ticket(project, test, rules):
    body = f"""__shared__ int total; if (tx == 0) total = 0; __syncthreads();
    int ticket = atomicAdd(&total, in[x] > 0 ? 2 : 1); __syncthreads();
    if (ticket {test}) total = total * 2 + tx;
    __syncthreads(); out[x] = total;"""
    assert [rule for rule, _, _ in project(cuda(body)).findings(select=("SL6",))] == rules


@pytest.mark.parametrize(("limit", "rules"), [(16, []), (32, ["shared-array-too-small"])])
def test_a_stray_read_that_select_drops_is_harmless(project, limit, rules):
    source = f"""@group(0) @binding(0) var<storage, read_write> values: array<u32>;
    var<workgroup> tile: array<u32, 16>;
    @compute @workgroup_size(64) fn work(@builtin(local_invocation_index) lane: u32) {{
        if lane < 16 {{ tile[lane] = values[lane]; }}
        workgroupBarrier();
        values[64 + lane] = select(0u, tile[lane], lane < {limit});
    }}"""
    found = project({"a.wgsl": source}).findings(select=("shared-array-too-small",))
    assert [rule for rule, _, _ in found] == rules


@pytest.mark.parametrize(("threads", "races"), [(32, False), (64, True)])
def test_a_ticket_gives_an_unlaunched_kernel_no_second_axis(project, threads, races):
    source = f"""__global__ void rotate(const float* in, float* out, unsigned* count) {{
        __shared__ float ring[64];
        const int t = threadIdx.x;
        if (t < {threads}) {{
            ring[t] = in[t];
            float next = ring[(t + 1) % {threads}];
            unsigned slot = atomicAdd(count, 1u);
            out[slot] = next;
        }}
    }}"""
    found = project({"a.cu": source}).findings(select=("SL6",))
    assert [rule for rule, _, _ in found] == ["shared-memory-race"] * races


@pytest.mark.parametrize(("held_in", "rules"), [("int64_t", ["index-overflow"]), ("int", [])])
def test_a_tensor_counts_its_elements_in_64_bits(project, held_in, rules):
    source = f"""__global__ void clear(float* out, int64_t n) {{
        int64_t i = blockIdx.x * blockDim.x + threadIdx.x;
        if (i < n) out[i] = 0;
    }}
    void run(torch::Tensor& x) {{
        {held_in} n = x.numel();
        clear<<<(n + 255) / 256, 256>>>(x.data_ptr<float>(), n);
    }}"""
    found = project({"a.cu": source}).findings(select=("index-overflow",))
    assert [rule for rule, _, _ in found] == rules
