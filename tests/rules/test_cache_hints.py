"""CUDA's `__ldg` and `__stcs` are accesses like any other, and an unseen one proves nothing."""

import pytest

SOURCE = """__device__ void put(float* where, float value);
__global__ void work(float* out, const float* in, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    %s
}
void run(const float* in, int n) {
    float* out;
    cudaMalloc(&out, n * sizeof(float));
    work<<<%s>>>(out, in, n);
}"""


@pytest.mark.parametrize("store", ["__stcs(&out[i], 1.f);", "__stcg(out + i, 1.f);"])
@pytest.mark.parametrize(("guard", "rules"), [("", ["missing-bounds-check"]), ("if (i < n) ", [])])
def test_a_store_with_a_hint_needs_a_guard(project, store, guard, rules):
    files = {"a.cu": SOURCE % (guard + store, "(n + 63) / 64, 64")}
    assert [rule for rule, _, _ in project(files).findings()] == rules
    assert [row.coverage.verdict for row in project.lint().dispatches] == [
        "faulty" if rules else "proved"
    ]


@pytest.mark.parametrize(("threads", "is_proved"), [(256, True), (128, False)])
def test_too_few_threads_for_a_groups_rows_are_not_proved_enough(project, threads, is_proved):
    body = """int row = blockIdx.x * 32 + threadIdx.x / 8;
    if (row < n) put(out, __ldg(&in[row]));
    asm volatile("" ::: "memory");
    if (n < 0) @;"""
    files = {"a.cu": SOURCE % (body, f"(n + 31) / 32, {threads}")}
    (row,) = project(files).lint().dispatches
    assert row.kernels
    assert (row.coverage.verdict == "proved") == is_proved
