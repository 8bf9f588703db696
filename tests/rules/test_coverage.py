"""The comparison behind the rules on counts, and the verdict that each dispatch gets."""

import pytest

from tests.rules.count_snippets import GUARDED_2D, alarms, cuda, findings, hlsl, only, opengl, unity

SKIPS = ["error divisor-mismatch"]
MISMATCH = ["warning divisor-mismatch"]
TRUNCATES = ["warning truncating-division"]
THREADS = ["warning threads-as-groups"]
INCOMPLETE = ["warning incomplete-coverage"]
UP = "(n + 255) / 256, 256"
LOST = "n = untraced();"
EIGHTHS = "(target.width + 7) / 8, (target.height + 7) / 8, 1"
TILE = "i = blockIdx.x * 256 + threadIdx.x;"
MATRIX = """out[n * 16 * blockIdx.y + 16 * blockIdx.x + n * threadIdx.y + threadIdx.x] = 0;"""
RANK = "(blockIdx.y * gridDim.x + blockIdx.x) * blockDim.x + threadIdx.x"
TARGET = 'shader.SetTexture(kernel, "Image", target);'
SQUARES = "dim3((n + 31) / 32, (m + 31) / 32)"
ROWS = """j = blockIdx.y * 32 + threadIdx.y;
    for (int k = 0; k < 32; k += 8) if (i < n && j + k < m) out[(j + k) * n + i] = 0;"""
TILED_READ = "Image[id.xy] = Source[group.xy * 8 + uint2(lane & 7, lane >> 3)];"
OVERRUNS = ["warning missing-bounds-check"]
HALVED = "(n + 511) / 512, 256"
VIEW = "#include <views.h>"
BY_ROW = "if (i / m < n) out[i / m * 64 + i % m] = 0;"
WARP_ROW = """auto warp = cg::tiled_partition<32>(cg::this_thread_block());
    int row = blockIdx.x * warp.meta_group_size() + warp.meta_group_rank();
    if (row < n) out[row] = 0;"""
SAMPLED_TILE = """uint2 at = group.xy * 8 + uint2(lane % 8, lane / 8);
    if (Source.SampleLevel(Linear, at / 512.0, 0) > 0) Image[group.xy] = 1;"""


def functor(launch):
    source = f"""struct Fill {{ __device__ void operator()(float* out, int n) const {{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) out[i] = 0;
}} }};
__global__ void work(const Fill fill, float* out, int n) {{ fill(out, n); }}
void run(float* out, int n) {{ work<<<{launch}>>>(Fill(), out, n); }}"""
    return {"work.cu": source}


def reflected(query):
    count = "(n + current()->shape.x - 1) / current()->shape.x, 1, 1"
    files = opengl("local_size_x = 64", count, "imageStore(picture, ivec2(id), vec4(0));")
    files["pipeline.cpp"] = f"""void keep(Pipeline& made, GLuint program) {{
    GLint sides[3];
    {query};
    made.shape.x = sides[0];
}}"""
    return files


def strided(step, body="out[i] = 0;"):
    return cuda("64, 128", f"for (; i < n; i += {step}) {{ {body} }}")


def grid(x, y, **options):
    launch = f"dim3(({x} + 15) / 16, ({y} + 15) / 16), dim3(16, 16)"
    return cuda(launch, GUARDED_2D, **options)


def onto(width, counts, body="Image[id.xy] = 0;", size="8, 8, 1"):
    made = f'shader.SetTexture(kernel, "Image", new RenderTexture({width}, 256, 0));'
    return unity(size, counts, body, made + 'shader.SetInt("Count", n);')


CASES = {
    "holes": (cuda("(n + 255) / 256, 128", f"{TILE} if (i < n) out[i] = 0;"), MISMATCH),
    "two halves fill a tile": (
        cuda("(n + 255) / 256, 128", f"{TILE} if (i + 128 < n) out[i] = out[i + 128] = 0;"),
        [],
    ),
    "two quarters do not": (
        cuda("(n + 255) / 256, 64", f"{TILE} if (i + 128 < n) out[i] = out[i + 128] = 0;"),
        MISMATCH,
    ),
    "a loop fills a tile": (
        cuda(
            "(n + 255) / 256, 64",
            f"{TILE} for (int k = 0; k < 4; k++) if (i + k * 64 < n) out[i + k * 64] = 0;",
        ),
        [],
    ),
    "a half that is folded into the other": (
        cuda("(n + 255) / 256, 128", f"{TILE} if (i + 128 < n) out[i] += out[i + 128];"),
        [],
    ),
    "a matrix tile": (cuda("dim3(8, 1024 / 16), dim3(16, 16)", MATRIX), []),
    "a matrix tile, half as high": (cuda("dim3(8, 1024 / 16), dim3(16, 8)", MATRIX), MISMATCH),
    "a matrix tile, counted twice as high": (
        cuda("dim3(8, 1024 / 32), dim3(16, 16)", MATRIX),
        MISMATCH,
    ),
    "a stride": (strided("gridDim.x * 128"), []),
    "a stale stride": (strided("gridDim.x * 256"), MISMATCH),
    "an unrolled stride": (
        strided("gridDim.x * 256", "out[i] = out[i + gridDim.x * 128] = 0;"),
        [],
    ),
    "a neighbour that is read": (
        cuda("(n + 511) / 512, 256", "if (i < n) out[i] = in[i + m];"),
        SKIPS,
    ),
    "a tile that is read": (unity("4, 8, 1", EIGHTHS, TILED_READ), MISMATCH),
    "a source twice as wide": (
        unity("4, 8, 1", EIGHTHS, "Image[id.xy] = Source[uint2(id.x * 2, id.y)];"),
        [],
    ),
    "a source twice as large on one side only": (
        unity("4, 8, 1", EIGHTHS, "Image[id.xy] = Source[id.xy * 2];"),
        MISMATCH,
    ),
    "a bindless image": (
        unity(
            "4, 8, 1", EIGHTHS, "RWTexture2D<float> to = ResourceDescriptorHeap[3]; to[id.xy] = 0;"
        ),
        MISMATCH,
    ),
    "a rank in the whole grid": (
        cuda("(n + 511) / 512, 256", f"i = {RANK}; if (i < n) out[i] = 0;"),
        SKIPS,
    ),
    "a flat index with the grid's width as its pitch": (
        cuda("4096 / 512, 256", "out[i + j * gridDim.x * blockDim.x] = 0;"),
        MISMATCH,
    ),
    "a write through an unseen class": (
        cuda("(n + 511) / 512, 256", "if (i >= n) return; view(out).row(0)[i] = 0;"),
        SKIPS,
    ),
    "an append": (
        unity("64, 1, 1", "(n + 127) / 128, 1, 1", "if (id.x < Count) Found.Append(id.x);"),
        MISMATCH,
    ),
    "holes behind a clamp": (
        cuda("(n + 255) / 256, 128", f"{TILE} out[min(i, n - 1)] = 0;"),
        MISMATCH,
    ),
    "a thread for each tile": (unity("8, 8, 1", "(n + 127) / 128, (n + 127) / 128, 1"), []),
    "a ray from each pixel": (
        unity(
            "4, 8, 1",
            EIGHTHS,
            "float s = 0; for (float x = id.x; x < 9; x += Count) s += Source[int2(x, 0)];"
            "Image[id.xy] = s;",
        ),
        MISMATCH,
    ),
    "a doubled extent": (unity("4, 8, 1", "(2 * n + 7) / 8, (2 * n + 7) / 8, 1"), MISMATCH),
    "an index that wraps": (cuda("(n + 511) / 512, 256", "out[i % m] = 0;"), MISMATCH),
    "the pairs of a sorting network": (
        cuda("1024 / 512, 256", "out[2 * (i - (i & (m - 1))) + (i & (m - 1))] = 0;"),
        [],
    ),
    "a view's accessor": (cuda(HALVED, "View v; v.ptr(0)[i] = 0;", head=VIEW), MISMATCH),
    "a view's operator, unguarded": (cuda(UP, "View v; v(0, i) = 0;", head=VIEW), OVERRUNS),
    "a functor": (functor(HALVED), SKIPS),
    "a warp for each row": (cuda("(n + 7) / 8, 256", WARP_ROW), []),
    "a warp for each row, and half the warps": (cuda("(n + 7) / 8, 128", WARP_ROW), SKIPS),
    "a guard on the row": (cuda("(n * m + 511) / 512, 256", BY_ROW), SKIPS),
    "a library's division": (cuda("cuda::ceil_div<int>(n, 512), 256"), SKIPS),
    "one side of an image is rounded up": (
        unity("8, 8, 1", "Lost.Width() / 8, (Lost.Height() + 7) / 8, 1"),
        TRUNCATES,
    ),
    "a grid for a longer resource": (cuda(UP, arguments="n / 2 + 1, m"), []),
    "a grid for a shorter one": (cuda("(n / 2 + 255) / 256, 256"), SKIPS),
    "a share for each stream": (
        cuda("(n / streams + 255) / 256, 256", before="const int streams = 4;"),
        [],
    ),
    "the first of two regions": (
        cuda("(n / 2 + 255) / 256, 256", "if (i + m < n) out[i + m] = 0;", arguments="n, 0"),
        [],
    ),
    "a fixed grid that is too small": (cuda("4, 256", arguments="2048, m"), MISMATCH),
    "all groups but the first": (cuda("2048 / 256 - 1, 256", arguments="2048, m"), []),
    "a fixed grid on a fixed image": (onto(256, "32, 32, 1", size="4, 8, 1"), MISMATCH),
    "one axis undivided": (unity("8, 8, 1", "target.width, (target.height + 7) / 8, 1"), THREADS),
    "a forgotten + 1": (cuda("(n - 1) / 256, 256"), TRUNCATES),
    "the width on both axes": (grid("n", "n"), INCOMPLETE),
    "a square, by an assert": (grid("n", "n", before="assert(n == m);"), []),
    "the longer side on both axes": (grid("max(n, m)", "max(n, m)"), []),
    "the window for an image": (onto(4096, "(Screen.width + 7) / 8, 32, 1"), INCOMPLETE),
    "a smaller number for an image": (onto(4096, "1024 / 8, 32, 1"), ["error incomplete-coverage"]),
    "a region of an image": (
        onto(4096, "1024 / 8, 32, 1", "Image[id.xy + uint2(Count, 0)] = 0;"),
        [],
    ),
    "a half that rounds the other way": (
        cuda("(n / 2 + 255) / 256, 256", arguments="(n + 1) / 2, m"),
        INCOMPLETE,
    ),
    "the width for the area": (cuda(UP, "if (i < n * m) out[i] = 0;"), INCOMPLETE),
    "one row of groups": (cuda("(n + 15) / 16, dim3(16, 16)", GUARDED_2D), INCOMPLETE),
    "a few channels along y": (cuda("(n + 63) / 64, dim3(64, 4)", GUARDED_2D), []),
    "a texture's width on both axes": (
        unity("8, 8, 1", EIGHTHS.replace("height", "width"), before=TARGET),
        INCOMPLETE,
    ),
    "one variable for a square's sides": (
        unity("8, 8, 1", "(s + 7) / 8, (s + 7) / 8, 1", before=f"int s = target.width; {TARGET}"),
        [],
    ),
    "the inside of an image": (onto(258, "256 / 8, 32, 1", "Image[id.xy + uint2(1, 0)] = 0;"), []),
    "a pair for each thread, under a generous guard": (
        cuda("(n / 2 + 255) / 256, 256", "if (i < n) out[2 * i - (i & m)] = 0;"),
        [],
    ),
    "a fixed grid, twice too large": (onto(256, "64, 32, 1"), MISMATCH),
    "a constant stride": (strided("16384"), MISMATCH),
    "a constant stride that is right": (strided("8192"), []),
    "rows that a loop steps over": (cuda(f"{SQUARES}, dim3(32, 4)", ROWS), MISMATCH),
    "rows that a loop fills": (cuda(f"{SQUARES}, dim3(32, 8)", ROWS), []),
    "a wrong factor, of a lost value": (cuda("(n + 511) / 512, 256", before=LOST), MISMATCH),
    "a loose guard, on a lost value": (
        cuda(UP, "if (i <= n) out[i] = 0;", LOST),
        ["warning missing-bounds-check"],
    ),
    "a lost value rounded down": (cuda("n / 256, 256", before=LOST), []),
    "a lost value, rounded up on the other axis": (
        cuda("dim3(n / 16, (n + 15) / 16), dim3(16, 16)", GUARDED_2D, LOST, arguments="n, n"),
        TRUNCATES,
    ),
    "a lost value, rounded up by another dispatch": (
        cuda("n / 256, 256", before=f"{LOST} work<<<{UP}>>>(out, in, n, m);"),
        TRUNCATES,
    ),
    "a lost value, beside another that is rounded up": (
        cuda(
            "m / 256, 256",
            before=f"m = other(); {LOST} work<<<{UP}>>>(out, in, n, m);",
            arguments="m, n",
        ),
        [],
    ),
    "a lost value, with the remainder of the wrong number": (
        cuda("g + (g % 256 ? 1 : 0), 256", before=f"{LOST} int g = n / 256;"),
        TRUNCATES,
    ),
    "a loose guard before a test of data": (
        cuda(UP, "if (i > n) return; if (in[i] > 0) out[i] = 0;"),
        ["warning missing-bounds-check"],
    ),
    "a mip chain": (
        cuda("(n >> k) / 256, 256", before="for (int k = 0; k < m; k++)", arguments="n >> k, m"),
        TRUNCATES,
    ),
    "a count of data": (
        cuda("n / 256, 256", before="n = 0; for (int k = 0; k < 4096; k++) if (in[k] > 0) n++;"),
        TRUNCATES,
    ),
    "its logarithm is taken": (cuda("n / 256, 256", before="m = (int)log2f((float)n);"), []),
    "it is used as a mask": (cuda("n / 256, 256", before="m = m & (n - 1);"), []),
    "the posts along a fence": (cuda("n / 50 + 2, 256", "if (i < m) out[i] = 0;"), []),
    "a factor that is spelt out": (
        unity("8, 8, 1", "(n + 15) / (8 * 2), (n + 7) / 8, 1"),
        MISMATCH,
    ),
    "its mips are counted": (cuda("n / 256, 256", before="m = floor(log2(n)) + 1;"), TRUNCATES),
}


@pytest.mark.parametrize(("files", "expected"), CASES.values(), ids=CASES)
def test_outcomes(project, files, expected):
    assert alarms(project, files) == expected


def test_a_canvas_may_have_any_width_whatever_its_pixel_ratio(project):
    host = """export function draw(pass, canvas) {
        pass.dispatchWorkgroups(canvas.clientWidth * (window.devicePixelRatio || 1) / 16);
    }"""
    assert "= 100:" in only(project, {"draw.js": host}, "truncating-division").witness


def test_the_witness_for_a_power_of_two_is_one(project):
    files = cuda("n / 512, 256", before="m = (int)log2f((float)n);")
    assert only(project, files, "divisor-mismatch").witness.startswith("with n = 1024:")


@pytest.mark.parametrize(("body", "notes"), [("if (i < n) out[i] = 0;", 1), ("out[i] = 0;", 0)])
def test_a_lost_value_gets_a_note_where_the_kernel_guards_against_it(project, body, notes):
    report = project(cuda("n / 256, 256", body, LOST)).lint()
    assert [each.level for each in report.findings] == ["note"] * notes


VERDICTS = {
    "guarded": (cuda(UP), "proved", ""),
    "a multiple": (cuda("n / 256, 256", before="assert(n % 256 == 0);"), "proved", ""),
    "a power of two": (cuda("n / 256, 256", before="n = std::bit_ceil(m);"), "proved", ""),
    "a stride": (strided("gridDim.x * blockDim.x"), "proved", ""),
    "a group for each row": (cuda("n, 32", "out[blockIdx.x] = 0;"), "proved", ""),
    "rounds down": (cuda("n / 256, 256"), "faulty", "rounds down"),
    "lost": (cuda("n / 256, 256", before=LOST), "undecided", "may be no multiple of 256"),
    "a tail elsewhere": (
        cuda("n / 256, 256", before="if (n % 256) finish(out);"),
        "undecided",
        "remainder",
    ),
    "another extent": (cuda("(m + 255) / 256, 256"), "faulty", ""),
    "a sum of extents": (
        cuda("(m + m / 2 + 255) / 256, 256"),
        "undecided",
        "nothing ties the count to n",
    ),
    "an inner division": (
        cuda("(n / 4 + 255) / 256, 256", "if (4 * i < n) out[i] = 0;"),
        "undecided",
        "just short",
    ),
    "a lost count": (cuda("m, 256", before="m = untraced();"), "undecided", "untraced"),
    "a size that the engine read": (
        reflected("glGetProgramiv(program, GL_COMPUTE_WORK_GROUP_SIZE, sides)"),
        "proved",
        "",
    ),
    "a limit that the engine read": (
        reflected("glGetIntegeri_v(GL_MAX_COMPUTE_WORK_GROUP_SIZE, 0, sides)"),
        "undecided",
        "divisor",
    ),
    "one group that is all there can be": (
        unity("64, 1, 1", "1, 1, 1", "Values[lane] = 0;"),
        "proved",
        "",
    ),
    "one group of many": (cuda("1, 64", "out[i] = 0;"), "undecided", "how many"),
    "a tile that is sampled": (unity("64, 1, 1", EIGHTHS, SAMPLED_TILE), "proved", ""),
    "a guard on the flat index": (
        cuda(
            "dim3((n + 15) / 16, (m + 15) / 16), dim3(16, 16)", "i += j * n; if (i < m) out[i] = 0;"
        ),
        "proved",
        "",
    ),
    "spare threads scatter": (cuda(UP, "out[i % m] = 0;"), "undecided", "indices"),
    "no kernel": ({"a.cpp": opengl("", "4, 1, 1")["work.cpp"]}, "undecided", "kernel is not known"),
}


@pytest.mark.parametrize(("files", "verdict", "reason"), VERDICTS.values(), ids=VERDICTS)
def test_verdicts(project, files, verdict, reason):
    report = project(files).lint(select=["SL901"])
    [row] = report.dispatches
    assert row.coverage.verdict == verdict and reason in row.coverage.reason
    assert getattr(report.summary, verdict) == 1
    assert len(report.findings) == report.summary.unresolved == (verdict == "undecided")


def test_the_summary_and_the_notes_count_each_route_through_a_wrapper(project):
    files = cuda("m, 256", before="work<<<m, 128>>>(out, in, n, m);")
    files["work.cu"] += "void all(float* a) { run(a, a, 9, first()); run(a, a, 9, second()); }"
    report = project(files).lint(select=["SL901"])
    assert len(report.findings) == report.summary.undecided == len(report.dispatches) == 4


def test_a_count_that_kernels_share_is_reported_where_it_is_computed(project):
    files = cuda("g, 256", before="int g = (n + 511) / 512;\nwork<<<g, 128>>>(out, in, n, m);")
    report = project(files).lint(select=["SL401"])
    [finding] = report.findings
    assert report.locate(finding.place).line == 8
    assert {9, 10} <= {report.locate(label.place).line for label in finding.related}


def test_no_divisor_is_named_that_the_reader_cannot_see(project):
    finding = only(project, cuda("(n / 2 + 255) / 256, 256"), "divisor-mismatch")
    assert finding.message == "each group covers 256 elements in x, and there are too few for n"


@pytest.mark.parametrize(
    ("size", "body", "level"),
    [
        ("6, 6, 1", "Image[id.xy] = 0;", "warning"),
        ("6, 6, 1", "Image[group.xy * 8 + uint2(lane % 6, lane / 6) + 1] = 0;", "note"),
        ("68, 1, 1", "if (lane < 64) Values[group.x * 64 + lane] = 0;", "note"),
    ],
)
def test_a_size_that_the_kernel_is_built_on_is_only_noted(project, size, body, level):
    finding = only(project, hlsl(size, body), "group-not-wave-multiple")
    assert (finding.level, "built on" in finding.help) == (level, level == "note")


def test_launches_that_share_a_size_get_one_note_on_occupancy(project):
    again = "work<<<(n + T - 1) / T, T>>>(out, in, n, m);\n" * 3
    files = cuda("(n + T - 1) / T, T", before=again, head="#define T 1024")
    assert len(findings(project, files, ["low-occupancy"])) == 1


def test_a_member_that_another_file_rounds_up_has_a_remainder(project):
    files = cuda("cloud.motes / 256, 256", before="Cloud cloud = load();", arguments="0, 0")
    files["work.cu"] = files["work.cu"].replace("in, 0, 0)", "in, cloud.motes, 0)")
    assert alarms(project, files) == []
    files["more.cu"] = """__global__ void more(float* a) { a[threadIdx.x] = 0; }
void again(float* a) { Cloud cloud = reload(); more<<<(cloud.motes + 63) / 64, 64>>>(a); }"""
    assert TRUNCATES[0] in alarms(project, files)


def test_an_image_that_nothing_declares_is_still_written(project):
    files = unity("8, 8, 1", "(n + 15) / 16, (n + 7) / 8, 1", "Bindless[Count][id.xy] = 0;")
    assert alarms(project, files) == MISMATCH


def test_a_count_keeps_its_divisor_where_its_extent_is_too_involved(project):
    steps = "n = n > 5 ? n + m : n - 1;" * 3
    padding = "int groups = (n + n + n + n + 511) / 512;"
    files = cuda("groups, 256", "out[i] = 0;", before=f"{steps} {padding}")
    [row] = project(files).lint().dispatches
    assert "512" in row.groups[0] and row.coverage.verdict == "faulty"


def test_a_zero_that_is_put_into_a_record_launches_nothing(project):
    filled = "Pass pass; pass.groups[0] = 0; pass.groups[1] = 1; pass.groups[2] = 1;"
    files = opengl("local_size_x = 64", "pass.groups[0], pass.groups[1], 1", before=filled)
    files["work.cpp"] = "struct Pass { unsigned groups[3]; };\n" + files["work.cpp"]
    assert alarms(project, files, select=["empty-dispatch"]) == ["error empty-dispatch"]


@pytest.mark.parametrize("size", ["data.byteLength", "data.length * 4"])
def test_a_typed_array_keeps_its_length_while_a_loop_fills_it(project, size):
    files = {
        "dust.wgsl": """@group(0) @binding(0) var<storage, read_write> dust: array<vec4f>;
@compute @workgroup_size(64)
fn main(@builtin(global_invocation_id) id: vec3u) { dust[id.x] = vec4f(0); }""",
        "dust.js": f"""import code from './dust.wgsl';
export function run(device, pass) {{
  const module = device.createShaderModule({{ code }});
  const data = new Float32Array(1500 * 4);
  for (let i = 0; i < 1500; ++i) data[4 * i] = Math.random();
  const buffer = device.createBuffer({{ size: {size}, usage: 0 }});
  pass.setPipeline(device.createComputePipeline({{ compute: {{ module }} }}));
  const entries = [{{ binding: 0, resource: {{ buffer }} }}];
  pass.setBindGroup(0, device.createBindGroup({{ entries }}));
  pass.dispatchWorkgroups(1500);
}}""",
    }
    assert alarms(project, files) == THREADS


def test_dynamic_shared_memory_is_counted_in_whole_elements(project):
    source = """__global__ void sum(float2* in, int n) {
    extern __shared__ float2 part[];
    if (in[threadIdx.x].y > 0) part[threadIdx.x] = in[threadIdx.x];
    __syncthreads();
    in[threadIdx.x].x = part[threadIdx.x].x;
}
void run(float2* in, int n) { sum<<<1, 128, 128 * sizeof(float)>>>(in, n); }"""
    found = only(project, {"sum.cu": source}, "shared-array-too-small")
    assert "has 64 elements" in found.message
    assert "this may write outside it too" in [label.message for label in found.related]


def test_a_typed_buffer_drops_the_writes_of_spare_threads(project):
    files = unity(
        "64, 1, 1", "(n + 63) / 64, 1, 1", "Typed[id.x] = 0;", head="RWBuffer<int> Typed;"
    )
    assert alarms(project, files) == []


@pytest.mark.parametrize(("by", "expected"), [(16, []), (64, TRUNCATES)])
def test_a_tensors_size_over_a_records_is_no_count_of_groups(project, by, expected):
    source = f"""__global__ void work(float* m) {{
    if (threadIdx.x < {by}) m[blockIdx.x * {by} + threadIdx.x] = 0;
}}
void run(const at::Tensor& all) {{ work<<<all.numel() / {by}, 64>>>(all.data_ptr()); }}"""
    assert alarms(project, {"work.cu": source}) == expected


@pytest.mark.parametrize(("threads", "expected"), [(256, []), (512, ["group-too-large"])])
def test_each_instance_of_a_template_goes_with_its_own_callers_size(project, threads, expected):
    source = f"""template<int N> __global__ void __launch_bounds__(N) fill(int* a) {{ a[0] = N; }}
void run(int* a) {{
    auto go = [&](auto kernel, int threads) {{ kernel<<<8, threads>>>(a); }};
    go(fill<128>, 128);
    go(fill<256>, {threads});
}}
"""
    assert [each.rule for each in findings(project, {"a.cu": source}, ["SL201"])] == expected


def test_a_raw_strings_delimiter_may_hold_quotes(project):
    files = cuda(UP, head='const char* text = R"""(\n#include "a.h"\n)""";')
    assert findings(project, files, ["unchecked-file"]) == []
