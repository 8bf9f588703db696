"""Every way to launch that a library has is seen, linked to its kernel, and checked against it."""

import re
from pathlib import Path

import pytest

from tests.linking.language_samples import GLSL
from tests.linking.library_samples import LIBRARIES, MORE, SOKOL, module, shader_module

MANUAL = Path(__file__).parents[2] / "docs" / "languages.md"
SAMPLES = {**{name: sample for (_, name), sample in LIBRARIES.items()}, **MORE}


def forms(position):
    return pytest.mark.parametrize(
        ("files", "launch"),
        [
            pytest.param(sample[0], launch, id=f"{name} {at}")
            for name, sample in SAMPLES.items()
            for at, launch in enumerate(sample[position])
        ],
    )


def checked(project, files, launch, divisor=64):
    """The only dispatch, which is linked to one kernel, and the warnings and errors."""
    texts = {name: text.replace("LAUNCH", launch) for name, text in files.items()}
    project({name: text.replace("DIV", str(divisor)) for name, text in texts.items()})
    workspace = project.workspace()
    report = workspace.check([project.root])
    (dispatch,) = workspace.analysis().dispatches
    assert [link.guess for link in dispatch.kernels] == [False], dispatch.unlinked
    assert not report.problems
    return dispatch, [finding.rule for finding in report.findings if finding.level != "note"]


@forms(1)
def test_a_wrong_divisor_is_found_and_the_right_one_is_not(project, files, launch):
    assert checked(project, files, launch, 128)[1] == ["divisor-mismatch"]
    dispatch, alarms = checked(project, files, launch)
    assert (dispatch.counts[1:], alarms) == ((1, 1), [])


@forms(2)
def test_an_indirect_dispatch_is_linked(project, files, launch):
    dispatch, alarms = checked(project, files, launch)
    assert (dispatch.indirect, alarms) == (True, [])


@pytest.mark.parametrize(
    ("name", "source"),
    [
        ("bgfx", "namespace bgfx { void dispatch(int v, Handle p, int x = 1) { queue(p, x); } }"),
        ("sokol", "void sg_dispatch(int x, int y, int z) { _sg_dispatch(x, y, z); }"),
    ],
)
def test_the_librarys_own_source_changes_nothing(project, name, source):
    files, launches, _ = SAMPLES[name]
    files = {n: f'#include "library.h"\n{t}' if "LAUNCH" in t else t for n, t in files.items()}
    alarms = checked(project, files | {"library.h": source}, launches[0], 128)[1]
    assert alarms == ["divisor-mismatch"]


def test_a_librarys_names_mean_nothing_in_a_project_without_it(project):
    project({"a.rs": "fn run(queue: &Queue) { queue.dispatch_compute(0, 0, 0); }"})
    assert project.lint().summary.dispatches == 0


@pytest.mark.parametrize(("width", "alarms"), [(1024, []), (1000, ["truncating-division"])])
def test_a_texture_of_diligents_has_the_size_that_it_was_made_with(project, width, alarms):
    launch = f"""TextureDesc made; made.Width = {width}; RefCntAutoPtr<ITexture> image;
        IRenderDevice* device = Device(); device->CreateTexture(made, nullptr, &image);
        context->DispatchCompute({{image->GetDesc().Width / 64, 1, 1}})"""
    assert checked(project, SAMPLES["Diligent"][0], launch)[1] == alarms


TASK = """struct Payload { uint first; }; groupshared Payload payload;
[numthreads(64, 1, 1)] void Scale(uint id : SV_GroupID) { DispatchMesh(1, 1, 1, payload); }"""


@pytest.mark.parametrize(
    ("launch", "count"),
    [
        ("DrawMeshAttribs a{4, DRAW_FLAG_VERIFY_ALL}; context->DrawMesh(a)", 4),
        ("DrawMeshAttribs a; a.ThreadGroupCountX = 4; context->DrawMesh(a)", 4),
        ("context->DrawMeshIndirect(attributes)", None),
        (
            "vkCmdBindPipeline(list, VK_PIPELINE_BIND_POINT_GRAPHICS, pipeline);"
            "vkCmdDrawMeshTasksIndirectEXT(list, buffer, 0, 1, 12)",
            None,
        ),
    ],
)
def test_a_mesh_dispatch_is_linked(project, launch, count):
    dispatch, alarms = checked(project, SAMPLES["Diligent"][0] | {"scale.csh": TASK}, launch)
    assert (dispatch.counts[0], alarms) == (count, [])


def test_a_grid_that_is_given_in_threads_is_divided_by_the_block(project):
    launch = "hipExtModuleLaunchKernel(function, 1024, 1, 1, 64, 1, 1, 0, 0, given, nullptr)"
    dispatch, alarms = checked(project, module("hip", "LAUNCH;"), launch)
    assert (dispatch.counts, alarms) == ((16, 1, 1), [])


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.glsl", SOKOL.replace("128", "2048")),
        ("a.rs", shader_module("cs", f'ty: "compute", src: r"{GLSL.replace("64", "2048")}"')),
    ],
    ids=["sokol", "vulkano"],
)
def test_a_generators_shader_is_checked_where_it_is_written(project, name, text):
    line = text.partition("2048")[0].count("\n") + 1
    assert project({name: text}).findings(select=["SL2"]) == [("group-too-large", name, line)]


def test_a_file_of_another_language_with_bgfxs_extension_is_no_shader(project):
    project({"build.sc": "object main { def main() = gl_GlobalInvocationID }", "a.comp": GLSL})
    assert project.lint().summary.kernels == 1


def test_the_manual_lists_what_is_tested():
    table = MANUAL.read_text(encoding="utf-8").partition("## Libraries")[2].partition("\n## ")[0]
    assert re.findall(r"^\| ([^|]+?) \| ([^|]+?) \|", table, re.MULTILINE)[1:] == list(LIBRARIES)
