import pytest

from tests.rules.count_snippets import opengl
from tests.rules.kernel_snippets import check, cuda, hlsl, wgsl

RULE = "axis-never-read"

FAULTY = {
    "threads in y": hlsl("Out[id.x] *= 2;", "16, 16, 1 // !"),
    "wgsl": wgsl("values[id.x] += 1u;", "8, 8 // !"),
    "no id at all": hlsl("Out[0] += 1;", "64, 1, 1 // !"),
    "cuda block": cuda("out[x] += 1;", "64, dim3(16, 16) // !"),
    "groups": cuda("out[tx] += 1;", "64, 256 // !"),
    "run-time groups in y": cuda("out[x] += 1;", "dim3(64, (h + 7) / 8), 256 // !"),
    "histogram counted twice": hlsl("InterlockedAdd(Counts[(uint)Out[id.x]], 1);", "64, 2, 1 // !"),
}
CORRECT = {
    "flat index": hlsl("Out[group.x * 256 + lane] = 0;", "16, 16, 1"),
    "only in a guard": hlsl("if (local.y == 0) Out[id.x] = 0;", "16, 16, 1"),
    "only in the value": hlsl("InterlockedAdd(Counts[id.x], id.y);", "16, 16, 1"),
    "work queue": hlsl("uint job; InterlockedAdd(Counts[0], 1, job); Out[job] = 1;"),
    "wave intrinsics": hlsl("Out[group.x * 64 + WaveGetLaneIndex()] = 1;"),
    "unknown function": cuda("out[x] = 0; finish(out);", "64, dim3(16, 16)"),
    "persistent groups": cuda(
        "__shared__ int job; if (tx == 0) job = atomicAdd((int*)out, 1); "
        "__syncthreads(); out[job * 256 + tx] = 0;"
    ),
    "counting threads": cuda("atomicAdd(&out[tx], 1);"),
    "empty kernel": cuda("", "64, 256"),
    "depth that may be 1": cuda("out[x] += 1;", "dim3(64, 1, (h + 7) / 8), 256"),
    "count that may be 1": cuda("out[x] += 1;", "dim3(64, h), 256"),
}


@pytest.mark.parametrize("name", FAULTY)
def test_fires(project, name):
    check(project, RULE, FAULTY[name])


@pytest.mark.parametrize("name", CORRECT)
def test_is_silent(project, name):
    check(project, RULE, CORRECT[name])


@pytest.mark.parametrize(("width", "count"), [(2, 1), (3, 0)])
def test_a_narrower_vector_drops_the_last_axis(project, width, count):
    head = f"layout(binding = 2, r32f) uniform image{width}D target;"
    body = f"imageStore(target, ivec{width}(gl_GlobalInvocationID), vec4(1));"
    files = opengl("local_size_x = 8, local_size_y = 8", "4, 4, 6", body, head=head)
    assert len(project(files).findings(select=["SL303"])) == count
