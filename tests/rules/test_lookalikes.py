"""Correct code that resembles a fault."""

import pytest

from tests.rules.count_snippets import alarms, cuda, findings, hlsl, opengl, unity

OVERRUNS = ["warning missing-bounds-check"]
RACES = ["shared-memory-race", "uninitialized-shared"]


def test_hlsls_shared_is_not_groupshared(project):
    body = "Image[id.xy] = Kept[id.x];"
    files = hlsl("64, 1, 1", body, "shared RWStructuredBuffer<float> Kept;")
    assert findings(project, files, RACES) == []
    files = hlsl("64, 1, 1", "Image[id.xy] = Kept[lane];", "groupshared float Kept[64];")
    assert alarms(project, files, select=RACES) == ["warning uninitialized-shared"]


def test_an_extension_method_takes_no_call_that_its_types_rule_out(project):
    files = unity("8, 8, 1", "1, 1, 1", before="list.DispatchCompute(shader, kernel, buffer, 0);")
    files["Assets/Runner.cs"] = files["Assets/Runner.cs"].replace("int n", "CommandBuffer list")
    files["Assets/More.cs"] = """using UnityEngine;
public struct Kernel { public ComputeShader shader; public int index; }
public static class More {
    public static void DispatchCompute(this CommandBuffer list, Kernel k, int x, int y, int z) {
        list.DispatchCompute(k.shader, k.index, x, y, z);
    }
}"""
    report = project(files).lint(select=["empty-dispatch"])
    assert not report.findings
    assert [bool(each.kernels) for each in report.dispatches if each.indirect] == [True]


def test_a_subclass_may_replace_the_kernels_name(project):
    files = hlsl("8, 8, 1", head="#pragma kernel Work", name="Assets/Resources/Work.compute")
    files["Assets/Base.cs"] = """using UnityEngine;
public class Base : MonoBehaviour {
    protected string kernelName = "CSMain";
    protected virtual void Start() {
        var shader = Resources.Load<ComputeShader>("Work");
        shader.Dispatch(shader.FindKernel(kernelName), 1, 1, 1);
    }
}"""
    assert [each.rule for each in project(files).lint(select=["unknown-kernel"]).findings]
    files["Assets/Own.cs"] = """public class Own : Base {
    protected override void Start() { kernelName = "Work"; base.Start(); }
}"""
    assert not project(files).lint(select=["unknown-kernel"]).findings


def test_unitys_headers_declare_its_own_uniforms(project):
    def lacking(name):
        setter = f'shader.SetVector("{name}", Vector4.zero);'
        files = unity("8, 8, 1", "1, 1, 1", "", setter, head='#include "UnityCG.cginc"')
        return alarms(project, files, select=["uniform-never-set"])

    assert (lacking("_ZBufferParams"), lacking("_Other")) == ([], ["warning uniform-never-set"])


def test_one_group_is_enough_for_a_buffer_of_its_size(project):
    body = "if (id.y < Count) Values[id.y * 16 + id.x] = 0;"
    made = """shader.SetInt("Count", 512);
        shader.SetBuffer(kernel, "Values", new ComputeBuffer(%d, 4));"""
    assert alarms(project, unity("16, 16, 1", "1, 1, 1", body, made % 256)) == []
    assert alarms(project, unity("16, 16, 1", "1, 1, 1", body, made % 8192))


def test_an_indirect_dispatch_may_have_one_group(project):
    def found(counts):
        files = unity("64, 1, 1", counts, "if (lane == 0) Values[0] += group.x;")
        script = files["Assets/Runner.cs"]
        files["Assets/Runner.cs"] = script.replace(
            "Dispatch(kernel, buf", "DispatchIndirect(0, buf"
        )
        return [each.rule for each in findings(project, files, ["write-race"])]

    assert (found("buffer"), found("2, 1, 1")) == ([], ["write-race"])


@pytest.mark.parametrize(("length", "expected"), [("groups * (int)x", []), ("n", OVERRUNS)])
def test_a_buffer_may_be_padded_to_a_size_that_was_asked_for(project, length, expected):
    before = f"""shader.GetKernelThreadGroupSizes(kernel, out uint x, out _, out _);
        int groups = Mathf.CeilToInt(n / (float)x);
        padded = {length};
        var first = new float[padded];
        for (int i = 0; i < padded; ++i) first[i] = Random.value;
        values = new ComputeBuffer(first.Length, 4);
        arguments[1] = padded;
        shader.SetBuffer(kernel, "Values", values);"""
    members = "int padded; ComputeBuffer values; int[] arguments = new int[5];"
    files = unity("64, 1, 1", "groups, 1, 1", "Values[id.x] = 0;", before, members)
    assert alarms(project, files) == expected


def test_each_macro_that_is_set_stays_set(project):
    files = {
        "sky.comp": """#version 450
#ifdef WIDE
layout(local_size_x = 64) in;
#else
layout(local_size_x = 8) in;
#endif
#ifdef DIM
#endif
void main() {}""",
        "sky.cpp": """#include <glad/glad.h>
void run() {
    Variant variant("sky.comp");
    variant.setMacro("WIDE");
    variant.setMacro("DIM");
    glUseProgram(build(variant));
    glDispatchCompute(4, 1, 1);
}""",
    }
    [row] = project(files).lint().dispatches
    assert [each.size for each in row.kernels] == [(64, 1, 1)]


def test_a_dispatch_runs_only_one_of_the_mains_that_defines_choose_among(project):
    files = opengl("local_size_x = 8, local_size_y = 8", "(n + 7) / 8, (m + 7) / 8, 1", "BODY")
    head, _, main = files["work.comp"].partition("layout(local")
    size, _, rest = f"layout(local{main}".partition("\n")
    shared, _, main = rest.partition("void main")
    tiles = f"{size}\nvoid main" + main.replace("BODY", "imageStore(picture, ivec2(id), vec4(0));")
    rows = "layout(local_size_x = 64) in;\nvoid main" + main.replace("BODY", "values[id.x] = 0;")
    files["work.comp"] = f"{head}{shared}#ifdef ROWS\n{rows}#endif\n#ifdef TILES\n{tiles}#endif\n"
    report = project(files).lint(select=["axis-never-read"])
    assert len(report.dispatches[0].kernels) == 2 and not report.findings


@pytest.mark.parametrize(
    ("smaller", "expected"),
    [
        ("if (lane < 16) Half[group.xy * 4 + uint2(lane % 4, lane / 4)] = 0;", []),
        ("", ["divisor-mismatch"]),
    ],
)
def test_a_chain_of_mips_is_counted_by_its_source(project, smaller, expected):
    head = """RWTexture2D<float> Half; SamplerState Linear;
    float fetch(uint2 at) { return Source.SampleLevel(Linear, (at * 2 + 1.0) / Count, 0); }"""
    body = f"Image[id.xy] = fetch(id.xy); {smaller}"
    files = unity("8, 8, 1", "(n + 15) / 16, (n + 15) / 16, 1", body, head=head)
    assert [each.split()[1] for each in alarms(project, files)] == expected


def test_a_texture_that_the_code_makes_is_not_the_editors(project):
    members = """public RenderTexture waves;
    void Start() {
        if (waves == null) { waves = new RenderTexture(128, 128, 0); } else { waves.Release(); }
        waves.width = waves.height = 128;
        waves.Create();
    }"""
    assert alarms(project, unity("8, 8, 1", "waves.width / 8, 16, 1", members=members)) == []
    files = unity("8, 8, 1", "waves.width / 8, 16, 1", members="public RenderTexture waves;")
    assert alarms(project, files) == ["warning truncating-division"]


def test_a_tile_may_share_out_a_load_among_its_threads(project):
    shader = """#version 450
layout(local_size_x = 6, local_size_y = 6) in;
layout(binding = 0) buffer Rays { float rays[]; };
layout(binding = 1, r32f) uniform image2D probes;
shared float kept[64];
void main() {
    for (uint i = gl_LocalInvocationIndex; i < 64; i += gl_WorkGroupSize.x * gl_WorkGroupSize.y)
        kept[i] = rays[gl_WorkGroupID.x * 64 + i];
    barrier();
    imageStore(probes, ivec2(gl_WorkGroupID.xy * 8 + gl_LocalInvocationID.xy + 1), vec4(kept[0]));
}"""
    found = project({"probes.comp": shader}).lint(select=["group-not-wave-multiple"]).findings
    assert [each.level for each in found] == ["note"]


def test_a_division_may_lie_past_the_limit_on_depth(project):
    chain = "".join(f"int rows{at + 1} = rows{at} + 0;" for at in range(300))
    before = f"int rows0 = (target.height + 7) / 8; {chain}"
    files = unity("8, 8, 1", "(target.width + 7) / 8, rows300, 1", before=before)
    assert alarms(project, files) == []


@pytest.mark.parametrize(
    ("member", "expected"), [("fine", ["truncating-division"]), ("coarse", [])]
)
def test_only_the_same_member_of_a_lost_object_is_rounded_up_elsewhere(project, member, expected):
    files = cuda("all.fine / 64, 64", before="Sizes all; all.update();", arguments="all.fine, m")
    launch = f"work<<<(all.{member} + 63) / 64, 64>>>(out, in, all.{member}, m);"
    head = "struct Sizes { int fine, coarse; void update(); };"
    files["work.cu"] = head + files["work.cu"].replace("work<<<", f"{launch}\n work<<<")
    assert [each.split()[1] for each in alarms(project, files)] == expected
