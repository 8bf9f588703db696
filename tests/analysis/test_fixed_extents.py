"""An image's width is no run-time input where the project makes the image at a fixed size."""

import pytest

from tests.rules.count_snippets import alarms, opengl, unity

HOST = """#include <glad/glad.h>
struct Description { unsigned width, height; };
class Sky {
    Handle table;
    void make(Device& device, unsigned n) { %s }
    void run() {
        glUseProgram(loadProgram("work.comp"));
        bind(table);
        glDispatchCompute(table->get_width() / 64, 1, 1);
    }
};
"""
ROUNDS_DOWN = ["warning truncating-division"]


@pytest.mark.parametrize(
    ("making", "expected"),
    [
        ("table = device.create_image(128, 128, FORMAT);", []),
        ("Description d = {128, 128}; table = device.create_image(d);", []),
        ("Description d = {n, n}; table = device.create_image(d);", ROUNDS_DOWN),
        ("table = device.create_image(n, n, 16, 16);", ROUNDS_DOWN),
        ('table = device.load("sky.png", 1, 1);', ROUNDS_DOWN),
        ("table = device.make(128, 128); if (n) table = device.make(n, n);", ROUNDS_DOWN),
        ("", ROUNDS_DOWN),
    ],
)
def test_only_an_image_of_a_run_time_size_may_leave_a_remainder(project, making, expected):
    files = opengl("local_size_x = 64", "", "imageStore(picture, ivec2(id.xy), vec4(0));")
    assert alarms(project, files | {"work.cpp": HOST % making}) == expected


@pytest.mark.parametrize(
    ("before", "extent", "expected"),
    [
        ("var t = new RenderTexture(64, 64, 0);", "t.volumeDepth", []),
        ("var t = new RenderTexture(target);", "t.volumeDepth", ROUNDS_DOWN),
        ("RenderTexture[] t = { new RenderTexture(64, 64, 0) };", "t[n].width", []),
    ],
)
def test_a_unity_texture_has_what_it_was_made_with(project, before, extent, expected):
    files = unity("64, 1, 1", f"{extent} / 64, 1, 1", "Image[uint2(id.x, 0)] = 0;", before)
    assert alarms(project, files) == expected


@pytest.mark.parametrize(
    ("side", "expected"), [("256", []), ("n.next_power_of_two()", []), ("n", ROUNDS_DOWN)]
)
def test_a_query_hands_back_the_projects_own_fields(project, side, expected):
    program = f"""pub struct Probe {{ side: u32 }}
pub fn make(n: u32) -> Probe {{ Probe {{ side: {side} }} }}
fn run(pass: &mut wgpu::ComputePass, probes: Query<(&Window, &Probe)>) {{
    for (window, probe) in probes.iter() {{ pass.dispatch_workgroups(probe.side / 8, 1, 1); }}
}}"""
    assert alarms(project, {"main.rs": program}, is_linked=False) == expected


ROWS = """__global__ void scale(float* out, int d) {
    for (int i = threadIdx.x; i < d; i += blockDim.x) out[blockIdx.x * d + i] *= 2;
}
void run(torch::Tensor& t) {
    int d = t.size(-1);
    scale<<<t.numel() / d, std::min(d, 1024)>>>(t.data_ptr<float>(), d);
}"""


def test_a_tensor_is_a_whole_number_of_its_rows(project):
    assert project({"a.cu": ROWS}).findings() == []
    assert [len(row.kernels) for row in project.lint().dispatches] == [1]
