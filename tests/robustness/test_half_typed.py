"""The examples as an editor sees them in the middle of an edit: one token cut or doubled, or the
rest of a line not typed yet. That may hide a finding, but must not crash or invent one."""

import re
from pathlib import Path
from random import Random

import pytest

EXAMPLES = Path(__file__).parents[2] / "examples"
FILES = sorted(path.relative_to(EXAMPLES).as_posix() for path in EXAMPLES.glob("*/**/*.*"))
TOKEN = re.compile(r'//.*|("[^"\n]*"|\d[\w.]*|\w+|<<<|>>>|[-+*/<>=!]=|&&|\|\||\+\+|\S)')
DAMAGES_A_FILE = 60

# A finding is true of the damaged text where that has fewer of what its rule looks for.
NEEDED = {
    "unknown-kernel": r'(?m)^#pragma kernel \w+$|\b(?:void|fn) +\w+ *\(|\("\w+"\)',
    "group-size-invalid": r"\[numthreads\s*\(|local_size_x|@\s*workgroup_size",
    "axis-never-read": r"gl_GlobalInvocationID",
    "empty-dispatch": r"\((?:[wW]idth|[hH]eight) \+",
    "group-not-wave-multiple": r"@workgroup_size\(8, 8\)",
    "uniform-never-set": r'shader\.Set\w+\((?:\w+, )?"\w+", ',
    "uninitialized-shared": r"partial\[lane\] = |  samples\[i\]\[lane\] = |bins\[kBins\];|\] = 0;",
    "missing-bounds-check": r"\breturn;",
    "layout-mismatch": r"(?m)^ +\w+ \w+;$|\d \* sizeof\(float\)",
}


def damaged(text):
    for token in TOKEN.finditer(text):
        if token[1]:
            start, end = token.span()
            yield f"{text[:start]} {text[end:]}"
            yield f"{text[:end]} {text[start:]}"
            yield text[:end] + text[text.index("\n", end) :]


def is_justified(rule, text, broken):
    if rule == "unchecked-file":
        return is_unbalanced(broken)
    needed = NEEDED.get(rule)
    return needed and len(re.findall(needed, broken)) < len(re.findall(needed, text))


def is_unbalanced(text):
    return any(text.count(opener) != text.count(closer) for opener, closer in ("()", "[]", "{}"))


@pytest.fixture
def new_rules(project, monkeypatch):
    """Gives the rules that report more in a file's example once the file holds some other text."""
    monkeypatch.setenv("SHADERLINT_DEBUG", "1")
    workspace = project({name: (EXAMPLES / name).read_bytes() for name in FILES}).workspace()

    def found():
        return {(finding.rule, finding.place.path) for finding in workspace.check().findings}

    before = found()

    def with_text(name, text):
        workspace.set_overlay(project.path(name), text)
        return {rule for rule, _ in found() - before}

    return with_text


@pytest.mark.parametrize("name", FILES)
def test_damage_invents_no_finding(new_rules, name):
    text = (EXAMPLES / name).read_text("utf-8")
    every = list(damaged(text))
    for broken in Random(name).sample(every, min(DAMAGES_A_FILE, len(every))):
        invented = {
            rule for rule in new_rules(name, broken) if not is_justified(rule, text, broken)
        }
        if name.startswith("cuda-histogram"):
            invented.discard("write-race")  # The same race that `helper-assumes-1d` names.
        assert not invented, set(broken.splitlines()) - set(text.splitlines())


BLUR, EFFECT = "unity-blur/Assets/Blur/Blur.compute", "unity-blur/Assets/Blur/BlurEffect.cs"
PARTICLES, LIFE = "vulkan-particles/src/particles.cpp", "webgpu-life/life.wgsl"


def retyped(name, old, new):
    text = (EXAMPLES / name).read_text("utf-8")
    assert old in text
    return text.replace(old, new, 1)


@pytest.mark.parametrize(
    ("name", "old", "new"),
    [
        (PARTICLES, "(commands, VK_PIPELINE_BIND_POINT_COMPUTE, integrate);", ""),
        (PARTICLES, "vkCmdBindPipeline", "vkCmdBindPipeline vkCmdBindPipeline"),
        (BLUR, "[numthreads(8, 8, 1)]", "[numthreads(8, 8, 1)]]"),
        (BLUR, "[numthreads(8, 8, 1)]", "[numthreads(8, , 1)]"),
        (BLUR, "SV_DispatchThreadID", "SV_DispatchThr"),
        (BLUR, "uint3 id :", "uint3 :"),
        ("vulkan-tiles/soften.comp", "local_size_y =", "="),
        (LIFE, "global_invocation_id", "global_inv"),
        (LIFE, "cell: vec3u", "cell:"),
        (EFFECT, "Width = 1920", "Width 1920"),
        ("cuda-histogram/histogram.cu", "blockIdx.y * blockDim.y + threadIdx.y;", "blockIdx.y"),
    ],
)
def test_each_kind_of_damage(new_rules, name, old, new):
    assert new_rules(name, retyped(name, old, new)) <= {"unchecked-file"}


@pytest.mark.parametrize(
    ("guard", "rules"), [("if (i >= n return;", []), ("", ["missing-bounds-check"])]
)
def test_an_unclosed_guard_is_not_an_absent_one(project, guard, rules):
    text = f"""
        __global__ void fill(int* cells, int n) {{
            int i = blockIdx.x * blockDim.x + threadIdx.x;
            {guard}
            cells[i] = 1;
        }}
        void run(int* cells, int n) {{ fill<<<(n + 63) / 64, 64>>>(cells, n); }}"""
    found = project({"fill.cu": text}).findings(ignore=["unchecked-file"])
    assert [rule for rule, _, _ in found] == rules


def test_a_kernel_after_an_unclosed_bracket_is_not_absent(new_rules):
    assert "unknown-kernel" not in new_rules(BLUR, retyped(BLUR, "8, 8, 1)]", "8,"))
