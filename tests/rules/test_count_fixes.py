"""A fix that changes how many threads run is safe only where each element then runs once."""

import shutil
import subprocess

import pytest

from tests.rules.count_snippets import GUARDED_2D, cuda, findings, fixed, only, opengl, unity

SCALE = """\
__global__ void scale(float* a, int n) {{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    {body}
}}
{head}
void run(float* a, int n) {{
    {before}
    scale<<<{count}, 256>>>(a, n);
    {after}
}}
"""
TAIL = "for (int i = n / 256 * 256; i < n; ++i) a[i] *= 2;"
FILL = "if (id.x < Count) Values[id.x] = 0;"
SET_COUNT = 'shader.SetInt("Count", n); shader.SetBuffer(kernel, "Values", buffer);'


def scale(count="n / 256", body="if (i < n) a[i] *= 2;", head="", before="", after="", **others):
    text = SCALE.format(count=count, body=body, head=head, before=before, after=after)
    return {"a.cu": text, **{f"{name}.cu": text for name, text in others.items()}}


def verdict(project, files, rule="truncating-division"):
    fix = only(project, files, rule).fix
    return fix and ("safe" if fix.safe else "unsafe")


SAFE = {
    "alone": scale(),
    "at least one group": scale("max(n / 256, 1)"),
    "a named divisor": scale("n / BLOCK", head="const int BLOCK = 256;"),
    "set up": scale(before="if (n <= 0) return;", after="cudaDeviceSynchronize();"),
    "a caller that only sets up": scale(
        b="void run(float*, int);\n"
        "void all(int n) { float* a; cudaMalloc(&a, n * sizeof(float)); run(a, n); cudaFree(a); }"
    ),
    "an early return": scale(body="if (i >= n) return; a[i] = sqrtf(a[i]);"),
    "a guard in a guard": cuda(
        "dim3(n / 16, m / 16), dim3(16, 16)", "if (i < n) { if (j < m) out[j * n + i] = 0; }"
    ),
    "a known length": scale(before="n = 1000;"),
    "two axes": cuda("dim3(n / 16, m / 16), dim3(16, 16)", GUARDED_2D),
    "WebGPU": {
        "work.wgsl": """@group(0) @binding(0) var<storage, read_write> values: array<f32>;
            @compute @workgroup_size(64) fn main(@builtin(global_invocation_id) id: vec3u) {
                if (id.x < arrayLength(&values)) { values[id.x] = 0.0; }
            }""",
        "work.js": """import code from "./work.wgsl?raw";
            export function run(device, data) {
                const n = data.length;
                const buffer = device.createBuffer({ size: n * 4, usage: GPUBufferUsage.STORAGE });
                const module = device.createShaderModule({ code });
                const pipeline = device.createComputePipeline({ compute: { module } });
                const encoder = device.createCommandEncoder(), pass = encoder.beginComputePass();
                pass.setPipeline(pipeline);
                const entries = { entries: [{ binding: 0, resource: { buffer } }] };
                pass.setBindGroup(0, device.createBindGroup(entries));
                pass.dispatchWorkgroups(n / 64);
                pass.end();
                device.queue.submit([encoder.finish()]);
            }""",
    },
    "Unity": unity("64, 1, 1", "n / 64, 1, 1", FILL, SET_COUNT),
}
UNSAFE = {
    "a tail found by counting": scale(
        after="int i = 0; while (i + 256 <= n) i += 256; while (i < n) a[i++] *= 2;"
    ),
    "a second launch": scale(
        b="__global__ void rest(float* a, int n) { a[n - 1 - threadIdx.x] *= 2; }",
        after="rest<<<1, 32>>>(a, n);",
    ),
    "a helper": scale(after="finish(a, n);", b=f"void finish(float* a, int n) {{ {TAIL} }}"),
    "a helper that is not in the tree": scale(after="finish();"),
    "a helper named like the API": scale(
        after="cudaFinish(a, n);", b=f"void cudaFinish(float* a, int n) {{ {TAIL} }}"
    ),
    "a lambda": scale(after="auto rest = [=] { finish(a, n); };"),
    "a caller": scale(b=f"void all(float* a, int n) {{ run(a, n); {TAIL} }}"),
    "a caller's caller": scale(
        b="void some(float* a, int n) { run(a, n); }",
        c=f"void all(float* a, int n) {{ some(a, n); {TAIL} }}",
    ),
    "a function beside it": scale(head=f"void rest(float* a, int n) {{ {TAIL} }}"),
    "a boundary kept for later": scale(head="int done;", after="done = n >> 8 << 8;"),
    "a count in a variable": scale("groups", before="int groups = n / 256;"),
    "no guard": scale(body="a[i] *= 2;"),
    "a guard that is one out": scale(body="if (i <= n) a[i] *= 2;"),
    "a read before the guard": scale(body="float x = a[i]; if (i < n) a[i] = x * 2;"),
    "a count of all threads": scale(body="if (i < n) a[i] *= 2; atomicAdd(a, 1);"),
    "an append": unity("64, 1, 1", "n / 64, 1, 1", f"{FILL} Found.Append(id.x);", SET_COUNT),
    "a scalar": scale(body="total += 1; if (i < n) a[i] *= 2;", head="__device__ int total;"),
    "a neighbour": scale(body="if (i < n) a[i] = a[i + 1];"),
    "every other element": scale(body="if (i < n) a[2 * i] *= 2;"),
    "a barrier": scale(body="if (i >= n) return; __syncthreads(); a[i] *= 2;"),
    "a kernel that does the tail": scale(
        body="if (i < n) { a[i] *= 2; if (i < n % 256) a[n - 1 - i] *= 2; }"
    ),
    "four elements behind one guard": scale(
        "n / 1024", "if (4 * i < n) { a[4 * i] *= 2; a[4 * i + 3] *= 2; }"
    ),
    "a guard on something else": unity("64, 1, 1", "n / 64, 1, 1", FILL),
    "no kernel": {"work.cpp": opengl("", "n / 64, 1, 1")["work.cpp"]},
}
NONE = {
    "two divisions": scale("n / 32 / 8"),
    "a shift and a division": scale("(n >> 5) / 8"),
    "a division in a variable": scale("warps / 8", before="int warps = n / 32;"),
    "two divisions and no kernel": {"work.cpp": opengl("", "n / 8 / 8, 1, 1")["work.cpp"]},
}


@pytest.mark.parametrize(
    ("files", "expected"),
    [
        pytest.param(files, expected, id=name)
        for cases, expected in ((SAFE, "safe"), (UNSAFE, "unsafe"), (NONE, None))
        for name, files in cases.items()
    ],
)
def test_rounding_up(project, files, expected):
    assert verdict(project, files) == expected


@pytest.mark.parametrize("side", ["before", "after"])
def test_a_loop_over_the_tail_needs_no_fix(project, side):
    assert not findings(project, scale(**{side: TAIL}), ["SL402"])


def test_a_clamp_is_the_greater_fault(project):
    files = scale("min(n / 256, 1024)")
    [found] = findings(project, files, ["SL402", "incomplete-coverage"])
    assert (found.rule, found.fix) == ("incomplete-coverage", None)


def test_a_division_that_the_kernel_shares_is_left_as_it_is(project):
    files = scale("n / 2 / 256", "if (i < n / 2) a[i] *= 2;")
    [line] = fixed(project, files, "SL402", unsafe=True)
    assert "<<<(n / 2 + 255) / 256, 256>>>" in line


@pytest.mark.parametrize(
    ("files", "expected"),
    [
        (unity("64, 1, 1", "(n + 63) / 64, 0, 0", FILL, SET_COUNT), "safe"),
        (unity("64, 1, 1", "(n + 63) / 64, 0, 0", "Values[id.x] = 0;"), "unsafe"),
        (unity("64, 1, 1", "4, 0, 0"), "unsafe"),
        (unity("8, 8, 1", "(n + 7) / 8, 0, 1"), None),
    ],
)
def test_one_group_on_an_empty_axis(project, files, expected):
    assert verdict(project, files, "empty-dispatch") == expected


@pytest.mark.skipif(not shutil.which("cpp"), reason="needs cpp, to evaluate the counts")
@pytest.mark.parametrize(
    ("count", "is_offered"),
    [
        ("n / 512", True),
        ("n / 512 + 1", True),
        ("(n + 511) / 512", True),
        ("(n - 1) / 512 + 1", True),
        ("(n + 127) / 128", True),
        ("(n + 100) / 128", False),
    ],
)
def test_a_new_divisor_covers_the_data(project, count, is_offered):
    changed = fixed(project, scale(count), "divisor-mismatch", unsafe=True)
    assert bool(changed) == is_offered
    for line in changed:
        groups = line.partition("<<<")[2].partition(", 256>>>")[0]
        tests = "".join(
            f"#undef n\n#define n {n}\n#if ({groups}) * 256 < n\n#error {n}\n#endif\n"
            for n in (1, 255, 256, 257, 1000)
        )
        subprocess.run(["cpp"], input=tests, text=True, check=True, capture_output=True)
