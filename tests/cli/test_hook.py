"""A hook on one file reports whatever that file's change makes the whole run report."""

import shutil
import subprocess

import pytest

from shaderlint.project import changed
from tests.cli.samples import lone_kernel, unity
from tests.test_cases import CASES, read

needs_git = pytest.mark.skipif(not shutil.which("git"), reason="git is not installed")

KERNEL = """\
__global__ void scale(float* a, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (GUARD) a[i] *= 2.0f;
}
"""
LONE_GLSL = """#version 450
layout(local_size_x = %d) in;
layout(std430, binding = 0) buffer Values { float values[]; };
void main() { if (gl_GlobalInvocationID.x < values.length()) values[gl_GlobalInvocationID.x] = 0; }
"""
SCALE = KERNEL.replace("GUARD", "i < n")
LAUNCH = "void run(float* a, int n) { scale<<<(n + BLOCK - 1) / BLOCK, BLOCK>>>(a, n); }\n"
SHADE = """\
__global__ void shade(float* a, int w, int h) {
    int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
    if (x < w && y < h) a[y * w + x] = 0;
}
"""
WGSL = "@compute @workgroup_size(512) fn main(@builtin(global_invocation_id) id: vec3u) {}\n"
DEVICE = "adapter.requestDevice({\n%s});\n"
LIMITS = (
    "requiredLimits: {\n"
    "maxComputeInvocationsPerWorkgroup: 512, maxComputeWorkgroupSizeX: 512,\n"
    "},\n"
)
SHADER_CLASS = """\
#include "Options.h"
class FBlurCS : public FGlobalShader {
    DECLARE_GLOBAL_SHADER(FBlurCS);
    static void ModifyCompilationEnvironment(
        const FGlobalShaderPermutationParameters& P, FShaderCompilerEnvironment& Out) {
        Out.SetDefine(TEXT("THREADS"), kThreads);
    }
};
IMPLEMENT_GLOBAL_SHADER(FBlurCS, "/Plugin/Blur/Private/Blur.usf", "Main", SF_Compute);
"""
SCENE = """\
--- !u!114 &1
MonoBehaviour:
  m_Script: {fileID: 11500000, guid: aaaa, type: 3}
  shader: {fileID: 7200000, guid: %s, type: 3}
"""
DATABASE = '[{"directory": ".", "file": "a.cu", "command": "nvcc -DBLOCK=%d a.cu"}]'
FILL, FILLER = unity()["shaders/Fill.compute"], unity()["src/Filler.cs"]

# The project; the one file that changes, with its new text; and the rule that this sets off.
CHANGES = {
    "a renamed kernel": (
        unity(),
        ("shaders/Fill.compute", FILL.replace("Fill", "Flood")),
        "unknown-kernel",
    ),
    "a header's switch": (
        {
            "src/a.cu": '#include "../inc/sizes.h"\n' + SCALE + LAUNCH,
            "inc/sizes.h": '#include "on.h"\n#if WIDE\n#define BLOCK 2048\n#else\n'
            "#define BLOCK 256\n#endif\n",
            "inc/on.h": "#define WIDE 0\n",
        },
        ("inc/on.h", "#define WIDE 1\n"),
        "group-too-large",
    ),
    "a deleted define": (
        {
            "src/a.hlsl": '#include "../inc/size.table"\n#ifndef N\n#define N 2048\n#endif\n'
            + lone_kernel("N"),
            "inc/size.table": "#define N 64\n",
        },
        ("inc/size.table", ""),
        "group-too-large",
    ),
    "a removed writer": (
        {
            "src/a.cu": "int BLOCK = 2048;\n" + SCALE + LAUNCH,
            "app/main.cpp": "extern int BLOCK;\nint main(int argc) { BLOCK = argc; }\n",
        },
        ("app/main.cpp", "int main(int argc) {}\n"),
        "group-too-large",
    ),
    "a header's guard": (
        {
            "src/a.cu": '#include "../inc/guard.cuh"\n'
            + KERNEL.replace("GUARD", "inside(i, n)")
            + "void run(int n) { float* a; cudaMalloc(&a, n * sizeof(float));\n"
            "scale<<<(n + 255) / 256, 256>>>(a, n); }\n",
            "inc/guard.cuh": "__device__ bool inside(int i, int n) { return i < n; }\n",
        },
        ("inc/guard.cuh", "__device__ bool inside(int i, int n) { return i >= 0; }\n"),
        "missing-bounds-check",
    ),
    "a removed launch": (
        {
            "shade.cuh": SHADE,
            "row.cu": '#include "shade.cuh"\n'
            "void row(float* a, int w, int h) { shade<<<(w + 63) / 64, 64>>>(a, w, h); }\n",
            "all.cu": '#include "shade.cuh"\n'
            "void all(float* a) { shade<<<dim3(8, 8), dim3(8, 8)>>>(a, 64, 64); }\n",
        },
        ("all.cu", "void all(float* a) {}\n"),
        "axis-always-zero",
    ),
    "the header of a class that sets a define": (
        {
            "Source/Private/Blur.cpp": SHADER_CLASS,
            "Source/Private/Options.h": "constexpr int kThreads = 64;\n",
            "Shaders/Private/Blur.usf": "[numthreads(THREADS, 1, 1)] void Main() {}\n",
        },
        ("Source/Private/Options.h", "constexpr int kThreads = 2048;\n"),
        "group-too-large",
    ),
    "a request for higher limits": (
        {"shaders/a.wgsl": WGSL, "gpu/device.js": DEVICE % LIMITS},
        ("gpu/device.js", DEVICE % ""),
        "group-too-large",
    ),
    "a scene's reference": (
        {
            **unity(),
            "src/Filler.cs.meta": "guid: aaaa\n",
            "shaders/Fill.compute.meta": "guid: bbbb\n",
            "small/Fill.compute": FILL.replace("TILE, TILE", "4, 4"),
            "small/Fill.compute.meta": "guid: cccc\n",
            "scenes/Main.unity": SCENE % "bbbb",
        },
        ("scenes/Main.unity", SCENE % "cccc"),
        "divisor-mismatch",
    ),
    "a shader under a suppression": (
        {
            **unity(size=4),
            "src/Filler.cs": FILLER.replace("8, 1);", "8, 1); // shaderlint: ignore[SL401]"),
        },
        ("shaders/Tile.hlsl", unity()["shaders/Tile.hlsl"]),
        "unused-suppression",
    ),
    "a vendored header": (
        {
            "a.cu": '#include "vendor/size.h"\n' + SCALE + LAUNCH,
            "vendor/size.h": "const int BLOCK = 256;\n",
        },
        ("vendor/size.h", "const int BLOCK = 2048;\n"),
        "group-too-large",
    ),
    "shaderlint.toml": (
        {"a.cu": SCALE + LAUNCH, "shaderlint.toml": "defines.BLOCK = 256\n"},
        ("shaderlint.toml", "defines.BLOCK = 2048\n"),
        "group-too-large",
    ),
    "pyproject.toml": (
        {"a.cu": SCALE + LAUNCH, "pyproject.toml": ""},
        ("pyproject.toml", "[tool.shaderlint]\ndefines.BLOCK = 2048\n"),
        "group-too-large",
    ),
    "a deleted table": (
        {"a.hlsl": lone_kernel(2048), "pyproject.toml": '[tool.shaderlint]\nexclude = ["a.*"]\n'},
        ("pyproject.toml", ""),
        "group-too-large",
    ),
    "compile_commands.json": (
        {
            "a.cu": SCALE + LAUNCH,
            "shaderlint.toml": 'compile-commands = "compile_commands.json"\n',
            "compile_commands.json": DATABASE % 256,
        },
        ("compile_commands.json", DATABASE % 2048),
        "group-too-large",
    ),
    "a shader in a project of its own": (
        {**unity(), "shaders/shaderlint.toml": ""},
        ("shaders/Tile.hlsl", unity(size=4)["shaders/Tile.hlsl"]),
        "divisor-mismatch",
    ),
    "a lone shader in a project of its own": (
        {
            "shaders/shaderlint.toml": "",
            "shaders/fill.comp": LONE_GLSL % 64,
            "main.cpp": 'void run(int n) { glUseProgram(load("fill.comp")); '
            "glDispatchCompute((n + 63) / 64, 1, 1); }",
        },
        ("shaders/fill.comp", LONE_GLSL % 32),
        "divisor-mismatch",
    ),
    "a shader in a checkout of its own": (
        {**unity(), "shaders/.git/HEAD": ""},
        ("shaders/Tile.hlsl", unity(size=4)["shaders/Tile.hlsl"]),
        "divisor-mismatch",
    ),
    "a header that an inner project includes": (
        {
            "inner/shaderlint.toml": "",
            "inner/a.hlsl": '#include "../size.hlsli"\n' + lone_kernel("N"),
            "size.hlsli": "static const uint N = 64;\n",
        },
        ("size.hlsli", "static const uint N = 2048;\n"),
        "group-too-large",
    ),
}
NEED_HISTORY = {"a removed writer", "a request for higher limits", "a deleted table"}
"""Nothing is left in these files to tell them from any other."""


def said(project, *paths, **options):
    report = project.lint(*paths, select=["ALL"], skip_vendored=True, **options)
    return {(f.rule, f.place.path, f.level, f.message) for f in report.findings}


def commit():
    identity = "-c", "user.name=a", "-c", "user.email=a@example.com", "-c", "commit.gpgsign=false"
    for command in ["init"], ["add", "."], [*identity, "commit", "--no-verify", "-m", "a"]:
        subprocess.run(["git", *command], check=True, capture_output=True)


def assert_hook_agrees(project, name, text):
    """Returns what is new."""
    before = said(project, cache=True)
    project({name: text})
    hooked, whole = said(project, name, cache=True), said(project)
    assert whole - before <= hooked <= whole, name
    assert said(project, name) == hooked, name
    return whole - before


def changed_names(case):
    good, bad = read(CASES / case / "good"), read(CASES / case / "bad")
    has_others = good and len(good | bad) > 1
    return [name for name in bad if has_others and good.get(name) != bad[name]]


@pytest.mark.parametrize("case", [p.name for p in sorted(CASES.iterdir()) if changed_names(p.name)])
def test_from_good_to_bad_one_file_at_a_time(project, case):
    project(read(CASES / case / "good"))
    bad = read(CASES / case / "bad")
    assert set().union(*(assert_hook_agrees(project, n, bad[n]) for n in changed_names(case)))


@pytest.mark.parametrize(
    "kind", [pytest.param(k, marks=[needs_git] * (k in NEED_HISTORY)) for k in CHANGES]
)
def test_a_change_away_from_both_ends(project, kind):
    files, (name, text), rule = CHANGES[kind]
    project(files)
    if kind in NEED_HISTORY:
        commit()
    assert rule in {rule for rule, *_ in assert_hook_agrees(project, name, text)}


@pytest.mark.parametrize("way", ["workers", "released", "in memory"])
def test_the_reads_are_known_however_a_result_was_come_by(project, monkeypatch, way):
    files, (name, text), rule = CHANGES["a header's switch"]
    project(files | {name: text, "lone.hlsl": lone_kernel(2048), "b.cu": SCALE + LAUNCH})
    if way == "released":
        monkeypatch.setattr("shaderlint.incremental.steps.Stepper.is_full", lambda self: True)
    if way == "in memory":
        report = project.workspace().check([name])
    else:
        report = project.lint(name, jobs=2 if way == "workers" else 1)
    assert [(f.rule, f.place.path) for f in report.findings] == [(rule, project.path("src/a.cu"))]


@pytest.mark.parametrize(
    "bystander",
    [
        {"other.hlsl": lone_kernel(64)},
        {"src/other.cu": "__global__ void k(int* p) { p[0] = 0; }\nvoid f() { k<<<1, 32>>>(0); }"},
        {"src/Dice.cs": "public class Dice { public int Roll() { return 4; } }"},
        {"game/Dice.cs": "public class Dice { int f(Board b) { return b.shader.target; } }"},
        {"shaders/Other.compute": FILL.replace("Fill", "Other")},
        {"scenes/Empty.unity": "--- !u!114 &1\nMonoBehaviour:\n  speed: 1\n"},
        {"pyproject.toml": '[project]\nname = "a"\n'},
        {"README.md": "See Fill.compute and a.cu."},
    ],
    ids=lambda files: next(iter(files)),
)
@pytest.mark.parametrize("cache", [False, True])
def test_a_bystander_shows_nothing_of_the_others(project, bystander, cache):
    project(unity(size=4) | {"lone.hlsl": lone_kernel(2048)} | bystander)
    project({"src/a.cu": "#define BLOCK 2048\n" + SCALE + LAUNCH})
    whole = project.findings(cache=cache, select=["SL201", "SL401"])
    assert len(whole) == 3
    assert project.findings(*bystander, cache=cache, select=["SL201", "SL401"]) == []


def test_a_folder_shows_only_the_findings_with_an_end_in_it(project):
    files, (name, text), _ = CHANGES["a header's guard"]
    assert project(files | {name: text}).findings(name) != project.findings("inc") == []


def test_a_change_of_settings_in_a_project_without_sources_is_no_failure(project):
    assert project({"shaderlint.toml": ""}).lint("shaderlint.toml").exit_status == 0


def test_an_ignored_checkout_stays_a_project_of_its_own(project):
    project({".gitignore": "clone\n", "clone/.git/HEAD": "", "clone/a.hlsl": lone_kernel(2048)})
    assert project.findings("clone/a.hlsl") == [("group-too-large", "clone/a.hlsl", 2)]


def test_a_broken_configuration_here_does_not_fail_a_file_elsewhere(project):
    project({"pyproject.toml": "[tool.shaderlint", "../other/a.hlsl": lone_kernel(2048)})
    assert project.lint("../other/a.hlsl").exit_status == 1


def test_a_clean_project_asks_git_nothing(project, monkeypatch):
    monkeypatch.setattr(changed, "last_committed", None)
    assert project(unity()).findings("shaders/Tile.hlsl") == []


@pytest.mark.parametrize(("head", "shown"), [("", 0), ('#include "sharpen.comp"\n', 1)])
def test_a_shader_does_not_answer_for_the_others_of_its_host(project, head, shown):
    shader = "#version 430\n%s\n#ifndef OWN\n#define OWN\nlayout(local_size_x = 64) in;\n#endif\n"
    body = "layout(binding = 0) buffer A { float a[]; };\n"
    body += "void main() { a[gl_GlobalInvocationID.x] = 0.0; }\n"
    launch = 'glUseProgram(loadProgram("%s.comp")); glDispatchCompute(%d / 64, 1, 1);\n'
    host = f"void run() {{\n{launch % ('sharpen', 128)}{launch % ('blur', 100)}}}"
    files = {
        "sharpen.comp": shader % "" + "#ifndef BLUR\n" + body + "#endif\n",
        "blur.comp": shader % ("#define BLUR\n" + head) + body,
        "host.cpp": "#include <glad/glad.h>\n" + host,
    }
    workspace = project(files).workspace()
    assert [each.rule for each in workspace.check().findings] == ["truncating-division"]
    assert len(workspace.check([project.path("sharpen.comp")]).findings) == shown
