"""SL101 to SL103 and SL501."""

import pytest

from tests.rules.count_snippets import alarms, cuda, findings, hlsl, only, unity

WAVE = "group-not-wave-multiple"
LINEAR = "if (id.x < Count) Values[id.x] = 0;"

LEVELS = {
    "nine threads": (hlsl("3, 3, 1"), "warning"),
    "78% of the lanes": (cuda("(n + 99) / 100, 100"), "warning"),
    "88% of the lanes": (hlsl("15, 15, 1"), "note"),
    "two groups": (cuda("2, 8"), "note"),
    "no group id": (hlsl("22, 1, 1", "Values[lane] = 0;"), "note"),
    "also launched with full waves": (
        cuda("(n + 7) / 8, 8", before="work<<<(n + 63) / 64, 64>>>(out, in, n, m);"),
        "note",
    ),
    "two lone threads": (cuda("2, 1"), "note"),
    "full waves": (hlsl("8, 8, 1"), None),
    "reads no id": (hlsl("4, 1, 1", "Values[0] = 0;"), None),
    "one lone thread": (cuda("1, 1"), None),
    "many lone threads": (cuda("n, 1"), None),
    "unknown size": (cuda("(n + m - 1) / m, m"), None),
    "refused anyway": (hlsl("33, 33, 1"), None),
}


@pytest.mark.parametrize(("files", "level"), LEVELS.values(), ids=LEVELS)
def test_idle_lanes(project, files, level):
    assert [one.level for one in findings(project, files, [WAVE])] == [level] * bool(level)


def test_says_how_many_lanes_work_and_what_fills_them(project):
    finding = only(project, hlsl("10, 10, 1"), WAVE)
    assert "10×10 = 100" in finding.message
    assert "100 of 128" in finding.message
    assert "64 or 128" in finding.help


@pytest.mark.parametrize(
    ("files", "targets", "levels"),
    [
        (hlsl("8, 4, 1"), [], ["note"]),
        (hlsl("8, 4, 1"), ["gcn"], ["warning"]),
        (hlsl("8, 4, 1"), ["sm_86"], []),
        (hlsl("8, 4, 1)] [WaveSize(32"), [], []),
        (cuda("(n + 31) / 32, 32"), [], []),
    ],
)
def test_half_a_wide_wave(project, files, targets, levels):
    found = findings(project, files, ["SL101", "SL102"], targets=targets)
    assert [(one.rule, one.level) for one in found] == [
        ("group-not-wave64-multiple", level) for level in levels
    ]


@pytest.mark.parametrize(
    "files",
    [
        unity(
            "1, 1, 1",
            "n, 1, 1",
            "if (id.x < Count) Found.Append(1);",
            head="AppendStructuredBuffer<uint> Found;",
        ),
        cuda("n, 1"),
        cuda("3, 1", "out[i] = 0;"),
        unity("1, 1, 1", "n, 1, 1", LINEAR),
    ],
)
def test_single_thread_groups_replace_the_size_warning(project, files):
    assert alarms(project, files) == ["warning single-thread-groups"]


def test_groups_that_read_no_id_are_not_work_to_spread(project):
    source = "__global__ void spin(int* p) { *p = 1; }\nvoid run(int* p) { spin<<<64, 1>>>(p); }"
    assert alarms(project, {"spin.cu": source}) == []


@pytest.mark.parametrize(
    ("threads", "target", "percent"),
    [(1024, "sm_20", "67%"), (768, "sm_35", "75%"), (1024, "sm_86", "67%"), (32, "sm_80", "50%")],
)
def test_low_occupancy(project, threads, target, percent):
    files = cuda(f"(n + {threads - 1}) / {threads}, {threads}")
    assert percent in only(project, files, "low-occupancy", targets=[target]).message


@pytest.mark.parametrize(
    ("files", "targets"),
    [
        (cuda("(n + 255) / 256, 256"), []),
        (cuda("(n + 1023) / 1024, 1024"), ["sm_80"]),
        (cuda("1, 1024"), []),
        (hlsl("8, 8, 1"), []),
    ],
)
def test_good_occupancy(project, files, targets):
    assert findings(project, files, ["SL501"], targets=targets) == []


@pytest.mark.parametrize(("body", "count"), [("", 0), ("data[0] = 1;", 1)])
def test_an_empty_shader_that_probes_an_extension_needs_no_size(project, body, count):
    head = "#version 460\n#extension GL_EXT_bfloat16 : require\nbuffer B { int data[]; };"
    files = {"probe.comp": f"{head}\nvoid main() {{ {body} }}"}
    assert len(project(files).findings(select=["SL203"])) == count
