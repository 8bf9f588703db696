"""SL401 to SL407. Each case lists every warning and error, so one cause must give one finding."""

import pytest

from tests.rules.count_snippets import (
    GUARDED_2D,
    alarms,
    cuda,
    findings,
    fixed,
    hlsl,
    only,
    opengl,
    unity,
)

SKIPS = ["error divisor-mismatch"]
MISMATCH = ["warning divisor-mismatch"]
TRUNCATES = ["warning truncating-division"]
THREADS = ["warning threads-as-groups"]
UNGUARDED = ["warning missing-bounds-check"]
SWAPPED = ["warning swapped-launch-arguments"]

UP = "(n + 255) / 256, 256"
DIV_UP = "int divUp(int a, int b) { return a % b ? a / b + 1 : a / b; }"
FOUR = "for (int k = 0; k < 4; ++k) if (i * 4 + k < n) out[i * 4 + k] = 0;"
STRIDE = "for (; i < n; i += gridDim.x * blockDim.x) out[i] = 0;"
HALF = "Image[id.xy] = Source[id.xy * 2] + Source[id.xy * 2 + 1];"


def tiles(x, y):
    return f"(target.width + {x - 1}) / {x}, (target.height + {y - 1}) / {y}, 1"


ROUNDS_UP = [
    "(n + 255) / 256",
    "(n + 256 - 1) / 256",
    "(255 + n) / 256",
    "(n - 1) / 256 + 1",
    "(n + 255) >> 8",
    "n / 256 + (n % 256 ? 1 : 0)",
    "n / 256 + (n % 256 != 0)",
    "n / 256 + 1",
    "(int)ceil(n / 256.0)",
    "(int)ceilf(n * (1.0f / 256))",
    "max(1, (n + 255) / 256)",
    "divUp(n, 256)",
]


@pytest.mark.parametrize("count", ROUNDS_UP)
@pytest.mark.parametrize(("size", "expected"), [(256, []), (128, SKIPS), (512, MISMATCH)])
def test_every_spelling_of_a_round_up_is_held_to_the_size(project, count, size, expected):
    assert alarms(project, cuda(f"{count}, {size}", head=DIV_UP)) == expected


CASES = {
    "four a thread": (cuda("(n + 1023) / 1024, 256", FOUR), []),
    "four a thread, counted as one": (cuda(UP, FOUR), MISMATCH),
    "four a thread, counted as eight": (cuda("(n + 2047) / 2048, 256", FOUR), SKIPS),
    "pairs": (cuda("(n / 2 + 255) / 256, 256", "if (i < n / 2) out[i] = 0;"), []),
    "pairs, undercounted": (cuda("(n / 2 + 511) / 512, 256", "if (i < n / 2) out[i] = 0;"), SKIPS),
    "both halves at once": (
        cuda("(n + 511) / 512, 256", "if (i < n) { out[i] = 0; out[i + n / 2] = 0; }"),
        [],
    ),
    "a small extent": (
        cuda("(k + 511) / 512, 256", before="int k = n / 1000;", arguments="k, m"),
        MISMATCH,
    ),
    "a share for each stream": (cuda("4096 / (4 * 256), 256", "out[i] = 0;"), []),
    "a view of four at once": (
        {
            "a.cu": "__global__ void work(float4* p) { p[blockIdx.x * 256 + threadIdx.x].x = 0; }\n"
            "void run(float* p) { work<<<4096 / 1024, 256>>>((float4*)p); }"
        },
        [],
    ),
    "a wrong stride, which is another rule's": (
        cuda(
            "(n + 7) / 8, dim3(32, 8)",
            "j = blockIdx.x * blockDim.x + threadIdx.y; if (j < n) out[j * 32 + threadIdx.x] = 0;",
        ),
        [],
    ),
    "a uniform that counts pixels": (
        opengl(
            "local_size_x = 64",
            "(PIXEL_COUNT + 63) / 64, 1, 1",
            "if (id.x * 4 < pixelCount) values[id.x] = 0.0;",
            "const unsigned PIXEL_COUNT = 4096; glUniform1ui(0, PIXEL_COUNT);",
            "layout(location = 0) uniform uint pixelCount;",
        ),
        MISMATCH,
    ),
    "a multiple of a run-time divisor": (cuda("m * m * m / 4 / m, m", "out[i] = 0;"), []),
    "a first value, later rounded up": (
        cuda(
            "blocks, 256",
            head="int side = 512, blocks = side / 256;\n"
            "void resize(int to) { side = to; blocks = (side + 255) / 256; }",
            arguments="side, m",
        ),
        [],
    ),
    "a blank struct that is filled later": (
        cuda(
            "image.width / 256, 256",
            head="Texture image{};\nvoid load() { image.width = 2048; }",
            arguments="image.width, m",
        ),
        [],
    ),
    "a divisor from the namespace in use": (
        cuda(
            "(n + Group::Width - 1) / Group::Width, 256",
            before="using namespace Wide;",
            head="namespace Tall { namespace Group { enum E { Width = 512 }; } }\n"
            "namespace Wide { namespace Group { enum E { Width = 256 }; } }",
        ),
        [],
    ),
    "a grid-stride loop": (cuda("n / 4096, 256", STRIDE), []),
    "a warp for each row": (cuda("(n + 7) / 8, 256", "if (i / 32 < n) out[i / 32] = 0;"), []),
    "an apron": (
        cuda("(n + 59) / 60, 64", "i = blockIdx.x * 60 + threadIdx.x; if (i < n) out[i] = 0;"),
        [],
    ),
    "a run-time size on both sides": (cuda("(n + m - 1) / m, m"), []),
    "tile and size from one branch": (
        cuda("(n + t - 1) / t, t", before="int t = m > 0 ? 64 : 256;"),
        [],
    ),
    "image, too few": (unity("8, 8, 1", tiles(16, 8)), MISMATCH),
    "image, too many": (unity("16, 16, 1", tiles(8, 8)), MISMATCH),
    "image, tied to its texture": (
        unity("8, 8, 1", tiles(16, 16), before='shader.SetTexture(kernel, "Image", target);'),
        SKIPS,
    ),
    "a queried size, under a test of the count": (
        unity(
            "64, 1, 1",
            "groups, 1, 1",
            "if (id.x < Count) Values[id.x] = 0;",
            """shader.GetKernelThreadGroupSizes(kernel, out uint size, out _, out _);
            int groups = Mathf.CeilToInt(n / (2f * size));
            if (groups < 1) return;
            shader.SetInt("Count", n);""",
        ),
        SKIPS,
    ),
    "half resolution, by the source": (unity("8, 8, 1", tiles(16, 16), HALF), []),
    "half resolution, by the target": (unity("8, 8, 1", tiles(8, 8), HALF), []),
    "a group for each tile": (unity("8, 8, 1", tiles(128, 64), "Image[group.xy] = lane;"), []),
    "flat threads on a square tile": (
        unity("64, 1, 1", tiles(8, 8), "Image[group.xy * 8 + uint2(lane & 7, lane >> 3)] = 0;"),
        [],
    ),
    "rounds down": (cuda("n / 256, 256"), TRUNCATES),
    "rounds down by a shift": (cuda("n >> 8, 256"), TRUNCATES),
    "at least one": (cuda("max(n / 256, 1), 256"), TRUNCATES),
    "one short": (cuda("(n + 254) / 256, 256"), TRUNCATES),
    "ceil of integers": (cuda("(int)ceil(n / 256), 256"), TRUNCATES),
    "ceil of integers, a multiple today": (
        cuda("(int)ceil(1024 / 256), 256", arguments="1024, m"),
        TRUNCATES,
    ),
    "ceil of integers, and one more": (cuda("(int)ceil(n / 256) + 1, 256"), []),
    "a run-time divisor": (cuda("n / m, m"), TRUNCATES),
    "a known remainder": (
        cuda("1000 / 256, 256", arguments="1000, m"),
        ["error truncating-division"],
    ),
    "a known multiple": (cuda("1024 / 256, 256", arguments="1024, m"), []),
    "a product with a multiple": (cuda("n * 512 / 256, 256", arguments="n * 512, m"), []),
    "padded": (cuda("n / 256, 256", before="n = (n + 255) & ~255;"), []),
    "a power of two": (cuda("n / 256, 256", before="n = 1 << m;"), []),
    "asserted": (cuda("n / 256, 256", before="assert(n % 256 == 0);"), []),
    "exits otherwise": (cuda("n / 256, 256", before="if (n & 255) return;"), []),
    "asserted for less": (cuda("n / 256, 256", before="assert(n % 8 == 0);"), TRUNCATES),
    "a constant that is out of sight": (cuda("N / 256, 256", arguments="N, m"), []),
    "the interior only": (cuda("(n - 2 + 255) / 256, 256", "if (i < n - 2) out[i] = 0;"), []),
    "all but the last": (cuda("(n + 254) / 256, 256", "if (i + 1 < n) out[i] = 0;"), []),
    "an inspector number": (
        unity("8, 8, 1", "side / 8, side / 8, 1", members="public int side = 512;"),
        TRUNCATES,
    ),
    "elements as blocks": (cuda("n, 256"), THREADS),
    "padded elements as blocks": (cuda("(n + 255) / 256 * 256, 256"), THREADS),
    "padded with a float": (cuda("(int)ceil(n / 256.0) * 256, 256", "out[i] = 0;"), THREADS),
    "neighbours at an unknown distance": (
        unity(
            "4, 8, 1",
            tiles(8, 8),
            """float sum = 0;
            for (uint k = 0; k < Count; ++k)
                if (id.x + k * Count < 64) sum += Source[uint2(id.x + k * Count, id.y)];
            Image[id.xy] = sum;""",
        ),
        MISMATCH,
    ),
    "a reduction's output": (
        unity("8, 8, 1", tiles(32, 32), "Image[group.xy * 4 + uint2(lane & 3, lane >> 4)] = 0;"),
        [],
    ),
    "a sampler does not widen what is written": (
        unity(
            "8, 8, 1",
            tiles(16, 16),
            "Image[id.xy] = Source.SampleLevel(Linear, (id.xy + 0.5) * Texel, 0);",
            head="SamplerState Linear; float2 Texel;",
        ),
        MISMATCH,
    ),
    "pixels as groups": (unity("8, 8, 1", "target.width, target.height, 1"), THREADS),
    "a block for each row": (
        cuda("n, 256", "for (int k = threadIdx.x; k < m; k += 256) out[blockIdx.x * m + k] = 0;"),
        [],
    ),
    "rows as long as a block": (cuda("n, 256", "if (i < n * 256) out[i] = 0;"), []),
    "a count from the caller": (cuda("m, 256"), []),
    "no guard": (cuda(UP, "out[i] = 0;"), UNGUARDED),
    "a guard that is one off": (cuda(UP, "if (i > n) return; out[i] = 0;"), UNGUARDED),
    "a guard on the last index": (cuda(UP, "if (i <= m) out[i] = 0;", arguments="n, n - 1"), []),
    "an early return": (cuda(UP, "if (i >= n) return; out[i] = 0;"), []),
    "a clamped index": (cuda(UP, "out[min(i, n - 1)] = 0;"), []),
    "no guard on a multiple": (cuda("(1024 + 255) / 256, 256", "out[i] = 0;"), []),
    "no guard on an image": (unity("8, 8, 1", tiles(8, 8)), []),
    "no guard in OpenGL": (opengl("local_size_x = 64", "(n + 63) / 64, 1, 1"), UNGUARDED),
    "a padded buffer": (
        unity(
            "64, 1, 1",
            "(n + 63) / 64, 1, 1",
            "Values[id.x] = 0;",
            'shader.SetBuffer(kernel, "Values", new ComputeBuffer((n + 63) / 64 * 64, 4));',
        ),
        [],
    ),
    "grid and block": (cuda("256, (n + 255) / 256"), SWAPPED),
    "a fixed grid's share": (cuda("64, 16384 / 64", arguments="16384, m"), []),
    "x and y": (cuda("dim3((m + 15) / 16, (n + 15) / 16), dim3(16, 16)", GUARDED_2D), SWAPPED),
    "x and y, as the kernel has them": (
        cuda("dim3((n + 15) / 16, (m + 15) / 16), dim3(16, 16)", GUARDED_2D),
        [],
    ),
    "a comma": (
        cuda("grid, (16, 16)", GUARDED_2D, "dim3 grid(n / 16, 4);"),
        ["error comma-in-dim3"],
    ),
    "only parentheses": (cuda("(n + 255) / 256, block", before="dim3 block = (256);"), []),
}


@pytest.mark.parametrize(("files", "expected"), CASES.values(), ids=CASES)
def test_counts(project, files, expected):
    assert alarms(project, files) == expected


def test_the_witness_gives_the_columns_that_are_missed(project):
    files = unity("16, 16, 1", tiles(32, 16), before='shader.SetTexture(kernel, "Image", target);')
    finding = only(project, files, "divisor-mismatch")
    assert finding.message == "each group covers 16 pixels in x, but the count assumes 32"
    assert finding.witness == (
        "with target.width = 1920: 60 groups × 16 = 960, so columns 960 to 1919 are never written"
    )
    assert any(label.place.path.endswith("Work.compute") for label in finding.related)


def test_dispatches_that_share_a_wrong_count_give_one_finding(project):
    files = cuda("g, 256", before="int g = n / 256;\nwork<<<g, 256>>>(out, in, n, m);")
    [finding] = findings(project, files)
    lines = [project.lint().locate(place).line for place, _ in finding.related]
    assert 10 in lines


TWO_ALIKE = "#pragma kernel work\n[numthreads(64, 1, 1)] void WORK() {}"


@pytest.mark.parametrize(
    ("files", "rule", "unsafe", "expected"),
    [
        (cuda("n / 256, 256"), "SL402", False, "<<<(n + 255) / 256, 256>>>"),
        (cuda("(n * 2) / m, m", arguments="n * 2, m"), "SL402", False, "((n * 2) + m - 1) / m"),
        (cuda("n / 256, 256", "out[i] = 0;"), "SL402", False, None),
        (cuda("n / 256, 256", "out[i] = 0;"), "SL402", True, "<<<(n + 255) / 256, 256>>>"),
        (cuda("GROUPS(n), 256", head="#define GROUPS(x) (x / 256)"), "SL402", True, None),
        (cuda("(n + 511) / 512, 256"), "SL401", True, "<<<(n + 255) / 256, 256>>>"),
        (cuda("divUp(n, 512), 256", head=DIV_UP), "SL401", True, "<<<divUp(n, 256), 256>>>"),
        (cuda("divUp(n, T), 256", head=f"const int T = 512; {DIV_UP}"), "SL401", True, None),
        (cuda("4, (16, 16)", GUARDED_2D), "SL406", False, None),
        (cuda("4, (16, 16)", GUARDED_2D), "SL406", True, "<<<4, dim3(16, 16)>>>"),
        (hlsl("8, 8, 1", head=TWO_ALIKE, name="a.compute"), "SL407", False, None),
        (hlsl("8, 8, 1", head="#pragma kernel work", name="a.compute"), "SL407", False, " Work"),
    ],
)
def test_fixes(project, files, rule, unsafe, expected):
    assert findings(project, files, [rule])
    changed = fixed(project, files, rule, unsafe)
    assert [expected in line for line in changed] == [True] * bool(expected)


def test_a_misspelt_kernel_gets_the_nearest_name(project):
    files = unity("8, 8, 1", "1, 1, 1", before='shader.FindKernel("Works");')
    assert only(project, files, "unknown-kernel").help == "did you mean Work?"


@pytest.mark.parametrize(
    ("count", "body", "expected"),
    [
        ("(n + m + 64 - 2) / 64", "out[i] = 0;", []),
        ("(n + m + 64 - 2) / 64", "if (i < n + m) out[i] = 0;", ["warning truncating-division"]),
        ("(n + m + 64 - 3) / 64", "out[i] = 0;", ["warning truncating-division"]),
    ],
)
def test_a_sum_less_one_may_be_what_is_rounded_up(project, count, body, expected):
    found = alarms(project, cuda(f"{count}, 64", body))
    assert [alarm for alarm in found if "truncating" in alarm] == expected


@pytest.mark.parametrize(
    ("extent", "example"),
    [("width * height", "2560×1639"), ("n * m", "2048²"), ("(n / 4) * m", None)],
)
def test_a_frame_is_named_only_where_its_area_is_the_extent(project, extent, example):
    files = opengl("local_size_x = 64", "(count + 63) / 64, 1, 1", before=f"int count = {extent};")
    files["work.cpp"] = files["work.cpp"].replace("unsigned m", "int m, int width, int height")
    message = only(project, files, "SL205").message
    assert message.endswith(f"4,194,240 (at {example}, say)" if example else "4,194,240")


FILL = "if (id.x < Count) Values[id.x] = 0;"


def test_a_float_round_up_of_an_area_is_no_rounding_down(project):
    files = unity("64, 1, 1", "Mathf.CeilToInt(n * n / 64f), 1, 1", FILL)
    assert alarms(project, files) == []


@pytest.mark.parametrize(("length", "is_short"), [("64 * groups * 3", False), ("n", True)])
def test_data_that_is_cut_to_whole_groups_is_all_reached(project, length, is_short):
    before = f"""int groups = n / 64;
        shader.SetBuffer(kernel, "Values", new ComputeBuffer({length}, 4));"""
    files = unity("64, 1, 1", "groups, 1, 1", "Values[id.x] = 0;", before)
    assert ("warning truncating-division" in alarms(project, files)) == is_short


@pytest.mark.parametrize(("padding", "expected"), [(7, []), (3, ["warning truncating-division"])])
def test_a_vector_of_ones_pads_each_axis(project, padding, expected):
    before = f"var tiles = (new Vector2Int(n, n) + Vector2Int.one * {padding}) / 8;"
    assert alarms(project, unity("8, 8, 1", "tiles.x, tiles.y, 1", before=before)) == expected


def test_no_number_is_added_to_a_vector(project):
    before = "var size = new Vector2Int(n, n); var tiles = size / 8;"
    assert (
        only(project, unity("8, 8, 1", "tiles.x, tiles.y, 1", before=before), "SL402").fix is None
    )


@pytest.mark.parametrize(("slot", "count"), [("Values.IncrementCounter()", 0), ("Count", 1)])
def test_a_buffers_counter_gives_each_thread_its_own_slot(project, slot, count):
    files = unity("64, 1, 1", "16, 1, 1", f"uint slot = {slot}; Values[slot] = 0;")
    assert len(findings(project, files, ["SL303"])) == count


def test_a_guard_on_a_constant_sum_is_strict(project):
    head = "constexpr int N = (1 << 10) + 7;"
    files = cuda("(N + 64 - N % 64) / 64, 64", "if (i < N) out[i] = 1;", head=head)
    assert alarms(project, files) == []


@pytest.mark.parametrize(("row", "expected"), [("id.y", []), ("id.y * 8", ["truncating-division"])])
def test_a_smaller_copy_has_the_quotient_for_its_height(project, row, expected):
    body = f"Image[uint2(id.x, {row})] = Source[uint2(id.x, id.y * 8)];"
    found = alarms(project, unity("64, 1, 1", "4, n / 8, 1", body))
    assert [alarm.split()[1] for alarm in found] == expected


@pytest.mark.parametrize("call", ["timed(run, 4096);", "return run;", "onResize(run);"])
def test_a_function_that_the_project_calls_by_pointer_has_no_free_inputs(project, call):
    files = cuda("n / 256, 256")
    files["work.cu"] += f"void timed(Launch f, int n) {{ f(0, 0, n, n); }} auto use() {{ {call} }}"
    assert alarms(project, files) == []


def test_a_name_that_is_defined_nowhere_is_no_input(project):
    assert alarms(project, cuda("COUNT / 256, 256", before="draw(COUNT);")) == []


@pytest.mark.parametrize(
    ("before", "is_checked"),
    [
        ("int rest = n % 256; if (rest) return;", True),
        ("bool fits = n % 256 == 0; if (!fits) return;", True),
        ('CHECK(n % 256 == 0) << "n";', True),
        ('if (n % 256) die("n");', True),
        ("if (n % 256) finish(out + n / 256 * 256, n % 256);", True),
        ("require(n);", True),
        ("int rest = n % 32; if (rest) return;", False),
        ('if (m % 256) die("m");', False),
        ("note(n);", False),
    ],
)
def test_the_ways_of_checking_for_a_remainder(project, before, is_checked):
    head = "void require(int k) { if (k % 256) throw 1; } void note(int k) { log(k % 256); }"
    found = alarms(project, cuda("n / 256, 256", before=before, head=head))
    assert found == ([] if is_checked else ["warning truncating-division"])


@pytest.mark.parametrize(
    "files",
    [
        unity("64, 1, 1", "(int)Math.Ceiling((decimal)n / 64), 1, 1", FILL),
        cuda("(int)ceil(static_cast<Real>(n) / 64), 64"),
    ],
)
def test_a_cast_before_a_ceil_is_to_a_fraction(project, files):
    assert alarms(project, files) == []


@pytest.mark.parametrize("value", ["PtrToUint(box->data())", "box->typed()"])
def test_the_result_of_unseen_code_may_be_a_multiple(project, value):
    assert alarms(project, cuda("n / 256, 256", before=f"n = {value};")) == []


@pytest.mark.parametrize(("guard", "count"), [("", 1), ("if (i < n)", 0)])
def test_a_write_through_a_reference_needs_a_guard(project, guard, count):
    files = cuda("(n + 255) / 256, 256", f"float& cell = out[i]; {guard} cell = 1;")
    assert alarms(project, files) == ["warning missing-bounds-check"] * count


def test_a_count_may_come_back_in_a_pair(project):
    head = "std::pair<int, int> shape(int k) { return {k / 256, 256}; }"
    files = cuda("groups, size", before="auto [groups, size] = shape(n);", head=head)
    assert alarms(project, files) == ["warning truncating-division"]


def test_a_group_that_takes_one_pair_leaves_nothing(project):
    body = "out[blockIdx.x * 64 + threadIdx.x] = in[2 * blockIdx.x] - in[2 * blockIdx.x + 1];"
    assert alarms(project, cuda("n / 2, 64", body)) == []


@pytest.mark.parametrize(("loaded", "count"), [("k - k % 64 + 64", 0), ("k", 1)])
def test_a_padded_field_of_an_object_that_is_not_followed(project, loaded, count):
    head = f"""struct Asset {{
        int total; void load(int k) {{ total = {loaded}; }}
        void grow(int k) {{ total = 64 * k; }} }};
    Asset* asset;"""
    files = cuda("asset->total / 64, 64", "out[i] = 0;", head=head)
    assert len(alarms(project, files)) == count


def test_a_define_that_would_leave_the_size_undefined_is_no_variant(project):
    head = "#if !defined(BLIT)\n#define SIDE 64\n#endif"
    files = unity("SIDE, 1, 1", "(n + 127) / 128, 1, 1", FILL, head=head)
    assert [alarm.split()[1] for alarm in alarms(project, files)] == ["divisor-mismatch"]


GRID = "dim3((width + 15) / 16, (height + 15) / 16), dim3(16, 16)"
UNGUARDED = ["warning missing-bounds-check"]


@pytest.mark.parametrize(
    ("guard", "expected"),
    [
        ("i <= width - 1 && j <= height - 1", []),
        ("i <= width && j <= height", UNGUARDED),
        ("i < width || j < height", UNGUARDED),
    ],
)
def test_guards_on_two_axes(project, guard, expected):
    [source] = cuda(
        GRID, f"if ({guard}) out[j * width + i] = 1;", arguments="width, height"
    ).values()
    source = source.replace("int n, int m", "int width, int height")
    assert alarms(project, {"work.cu": source}) == expected


@pytest.mark.parametrize(("padding", "expected"), [(256, []), (255, UNGUARDED)])
def test_a_count_may_cover_one_more_on_purpose(project, padding, expected):
    files = cuda(f"(n + {padding}) / 256, 256", "if (i <= n) out[i] = 0;")
    assert alarms(project, files) == expected


def test_glsl_compares_whole_vectors(project):
    head = """uniform ivec2 size;
    bool inside(ivec2 p) { return p == clamp(p, ivec2(0), size - 1); }"""
    body = "if (inside(ivec2(id.xy))) values[id.y * size.x + id.x] = 0.0;"
    files = opengl(
        "local_size_x = 8, local_size_y = 8", "(n + 7) / 8, (m + 7) / 8, 1", body, "", head
    )
    assert alarms(project, files) == []


def test_a_volume_is_an_extent_too(project):
    files = cuda("(n * m * depth + 255) / 256, 256", "out[i] = 0;", before="int depth = rand();")
    assert alarms(project, files) == UNGUARDED
    assert alarms(project, cuda("n * m * depth / 256, 256", before="int depth = rand();")) == []


@pytest.mark.parametrize(("rows", "expected"), [("(n + 63) / 64", 1), ("n", 0), ("n / 2", 0)])
def test_a_height_divided_by_the_groups_width(project, rows, expected):
    files = unity("64, 1, 1", f"(n + 63) / 64, {rows}, 1")
    assert alarms(project, files) == ["warning divisor-mismatch"] * expected


def test_float_coordinates_may_be_flattened_as_integers(project):
    body = "float u = i, v = j; if (i < n && j < m) out[j * n + i] = in[(int)v * n + (int)u];"
    files = cuda("dim3((n + 15) / 16, (m + 15) / 16), dim3(16, 16)", body)
    assert findings(project, files, ["SL307"]) == []


def test_groups_overlap_whoever_calls_their_launcher(project):
    files = cuda("(n + 255) / 256, 256", "out[blockIdx.x * blockDim.x + 2 * threadIdx.x] = 0;")
    files["work.cu"] += "auto pick() { return run; }"
    assert [finding.rule for finding in findings(project, files, ["SL305"])] == ["bad-flatten"]


def test_a_block_size_from_a_missing_header_is_unresolved(project):
    files = cuda("(n + BLOCK - 1) / BLOCK, BLOCK", head='#include "generated/sizes.h"')
    report = project(files).lint(select=["SL901"])
    assert len(report.findings) == report.summary.unresolved == 1


def test_a_group_of_two_is_not_taken_for_a_scale(project):
    files = unity("2, 16, 1", "(n / 2 + 7) / 8, (n / 2 + 15) / 16, 1")
    assert [each.split()[1] for each in alarms(project, files)] == ["divisor-mismatch"]


def test_a_futile_ceil_makes_up_no_size_for_a_value_that_was_lost(project):
    files = cuda("(int)ceil(size / 64), 64", before="int size = unread();")
    found = findings(project, files)
    assert [(each.rule, each.witness) for each in found] == [("truncating-division", "")]


@pytest.mark.parametrize(
    ("written", "verdict"), [("Image[id.xy]", "proved"), ("Values[id.x]", "undecided")]
)
def test_a_depth_is_nothing_to_a_kernel_of_flat_images(project, written, verdict):
    files = unity(
        "8, 8, 1",
        "4, 4, (Unread() + 7) / 8",
        f"if (id.x < 32 && id.y < 32) {written} = Source[uint2(Values[0], 0)];",
    )
    assert [each.coverage.verdict for each in project(files).lint().dispatches] == [verdict]
