"""Forms in which engines keep their pipelines. Each has two kernels, so a guess would show."""

import pytest

KERNEL = """RWStructuredBuffer<float> data;
[numthreads(%d, 1, 1)] void Main(uint3 id : SV_DispatchThreadID) { data[id.x] = 0; }"""
SHADERS = {"Blur.hlsl": KERNEL % 64, "Sharpen.hlsl": KERNEL % 128}
RUN = "list->SetPipelineState(%s); list->Dispatch(4, 1, 1);"

SWITCH = """enum ShaderId { CS_Blur, CS_Sharpen };
const char* sourceOf(ShaderId id) {
    switch (id) { case CS_Blur: return "Blur.hlsl"; case CS_Sharpen: return "Sharpen.hlsl"; }
    return "";
}"""
ROWS = """enum ShaderId { CS_Blur, CS_Sharpen };
const Row table[] = { { CS_Blur, "Blur.hlsl", "Main" }, { CS_Sharpen, "Sharpen.hlsl", "Main" } };"""
BY_ID = """
struct Desc { ShaderId cs; };
void run(ID3D12GraphicsCommandList* list) {
    Desc desc; desc.cs = CS_Sharpen;
    auto pso = createPipeline(desc);
    %s
}""" % (RUN % "pso")
BASE = """class Kernel {
public:
    Kernel(const char* path) { create(path); }
protected:
    void create(const char* path) { pso = compile(path); }
    ID3D12PipelineState* pso;
};
class Blur : public Kernel { public: Blur() : Kernel("Blur.hlsl") {} };
class Sharpen : public Kernel {
public:
    Sharpen() : Kernel("Sharpen.hlsl") {}
    void run(ID3D12GraphicsCommandList* list) { %s }
};""" % (RUN % "pso")
FILLED_IN_A_LOOP = """struct Cache { virtual void touch(ID3D12PipelineState* pso) = 0; };
class Filter {
    ID3D12PipelineState* passes[3] = {};
    ID3D12PipelineState* other = compile("Blur.hlsl");
    Filter() { for (int i = 0; i < 3; ++i) { passes[i] = compile("Sharpen.hlsl"); } }
    void keep(Cache* cache) { cache->touch(passes[1]); }
    void run(ID3D12GraphicsCommandList* list) { %s }
};""" % (RUN % "passes[1]")
BYTECODE = "const BYTE Sharpen_Main[] = { " + ", ".join(["68"] * 20_000) + " };"
BYTECODE += """
void run(ID3D11Device* device, ID3D11DeviceContext* context) {
    ID3D11ComputeShader* shader;
    device->CreateComputeShader(Sharpen_Main, sizeof(Sharpen_Main), nullptr, &shader);
    context->CSSetShader(shader, nullptr, 0);
    context->Dispatch(4, 1, 1);
}"""
COMPILES_ITSELF = """class Filter {
    Holder<Program> shader;
    void prepare() { shader->CompileFromFile("Sharpen.hlsl", "Main", false); }
    void run(ID3D12GraphicsCommandList* list) { %s }
};""" % (RUN % "shader")
LOADED_INTO_A_TABLE = """Shader table[8];
void loadInto(Shader& shader, const char* path) { shader.code = compile(path); }
void load() {
    for (int i = 0; i < 3; ++i) loadInto(table[1 + i], "Blur.hlsl");
    loadInto(table[4], "Sharpen.hlsl");
}
void run(ID3D12GraphicsCommandList* list) { %s }""" % (RUN % "table[4]")
FLUSHED = """struct List {
    Program* program; ID3D12PipelineState* current; ID3D12GraphicsCommandList* list;
    void set_program(const char* path) { program = find(path); }
    void flush() { if (isDirty()) { current = build(hash(program)); %s } }
    void dispatch(unsigned x) { flush(); list->Dispatch(x, 1, 1); }
    void other() { current = compile("Blur.hlsl"); }
};
void run(List& commands) { commands.set_program("Sharpen.hlsl"); commands.dispatch(4); }"""
FLUSHING = """struct List {
    ID3D12GraphicsCommandList* list;
    void set_program(const char* path) { note(this, path); }
    void flush() { list->SetPipelineState(lookUp()); }
    void dispatch(unsigned x) { flush(); list->Dispatch(x, 1, 1); }
};
"""
NOTED_BY_A_HELPER = """void choose(List& commands) { commands.set_program("Sharpen.hlsl"); }
void run(List& commands) {
    commands.set_program("Blur.hlsl");
    choose(commands);
    commands.dispatch(4);
}"""
NOTED_BEFORE_A_LOOP = """void run(List& commands, int rounds) {
    commands.set_program("Sharpen.hlsl");
    for (int i = 0; i < rounds; i++) commands.dispatch(4);
}"""
NOTED_BY_A_STATIC = """List* recording();
struct Commands {
    static void SetShader(const char* path) { recording()->set_program(path); }
    static void Dispatch(unsigned x) { recording()->dispatch(x); }
};
void run() { Commands::SetShader("Sharpen.hlsl"); Commands::Dispatch(4); }"""
FILLED_LATER = """struct Batch { ID3D12PipelineState* pso = nullptr; };
struct Queue {
    std::vector<Batch> all;
    Batch& add() { return all.emplace_back(); }
    void play(ID3D12GraphicsCommandList* list, int i) { %s }
};
void fill(Batch& batch) { batch.pso = compile("Sharpen.hlsl"); }
void queue(Queue* queue) { Batch& batch = queue->add(); fill(batch); }""" % (RUN % "all[i].pso")
HOSTS = {
    "filled later": FILLED_LATER,
    "flushed": FLUSHED % "list->SetPipelineState(current);",
    "noted by a helper": FLUSHING + NOTED_BY_A_HELPER,
    "noted before a loop": FLUSHING + NOTED_BEFORE_A_LOOP,
    "noted by a static method": FLUSHING + NOTED_BY_A_STATIC,
    "table": LOADED_INTO_A_TABLE,
    "switch": SWITCH + BY_ID,
    "rows": ROWS + BY_ID,
    "base class": BASE,
    "loop": FILLED_IN_A_LOOP,
    "long bytecode": BYTECODE,
    "compiles itself": COMPILES_ITSELF,
}
BACK_END = """#include "device.h"
struct %s : Device { void dispatch(unsigned groups) override { %s } };"""


def roots(project, files):
    rows = project(SHADERS | files).lint().dispatches
    return [[link.root.rpartition("/")[2] for link in row.kernels] for row in rows]


@pytest.mark.parametrize("host", HOSTS)
def test_the_one_kernel_is_linked(project, host):
    assert roots(project, {"host.cpp": HOSTS[host]}) == [["Sharpen.hlsl"]]


def test_a_link_through_any_object_of_a_class_says_so(project):
    host = """struct Pass { ID3D12PipelineState* pso; };
Pass* fromPlugin();
Pass own;
void prepare() { own.pso = compile("Sharpen.hlsl"); }
void run(ID3D12GraphicsCommandList* list) { Pass* pass = %s; %s }"""
    for given, assumed in (("fromPlugin()", ["only-declarer"]), ("&own", [])):
        files = SHADERS | {"host.cpp": host % (given, RUN % "pass->pso")}
        ((link,),) = (row.kernels for row in project(files).lint().dispatches)
        assert [each.kind for each in link.assumptions] == assumed


def test_a_line_is_one_dispatch_however_many_back_ends_lie_under_it(project):
    files = {
        "device.h": """struct Device {
            virtual void dispatch(unsigned groups) = 0;
            virtual void bindPipeline(Pipeline* pipeline) = 0;
        };""",
        "d3d.cpp": BACK_END % ("D3D", "ID3D12GraphicsCommandList* l; l->Dispatch(groups, 1, 1);"),
        "vulkan.cpp": BACK_END % ("Vulkan", "vkCmdDispatch(commands, groups, 1, 1);"),
        "pass.cpp": """#include "device.h"
void run(Device* device) { device->bindPipeline(load("Sharpen.hlsl")); device->dispatch(4); }""",
    }
    assert roots(project, files) == [["Sharpen.hlsl"]]


IMAGE = """struct Image { unsigned width; void loadFromFile(const char* path); };
class Effect {
    Image target{}, other{};
    void prepare(unsigned any) { other.width = any; %s }
    void run(ID3D12GraphicsCommandList* list) {
        list->SetPipelineState(compile("Blur.hlsl"));
        list->Dispatch(target.width / 64, 1, 1);
    }
};"""


@pytest.mark.parametrize(
    ("made", "rules"),
    [("target.width = 2048;", []), ('target.loadFromFile("a.png");', ["truncating-division"])],
)
def test_an_image_has_the_size_that_it_was_given(project, made, rules):
    assert roots(project, {"host.cpp": IMAGE % made}) == [["Blur.hlsl"]]
    assert [rule for rule, _, _ in project.findings()] == rules


@pytest.mark.parametrize("test", ["Sharpness >= 0.5f", "settings.isSharp()"])
def test_each_arm_of_an_unknown_test_is_launched(project, test):
    host = f"""void run(ID3D12GraphicsCommandList* list, unsigned n) {{
        list->SetPipelineState({test} ? compile("Sharpen.hlsl") : compile("Blur.hlsl"));
        list->Dispatch((n + 127) / 128, 1, 1);
    }}"""
    project(SHADERS | {"host.cpp": host})
    assert "divisor-mismatch" in [rule for rule, _, _ in project.findings()]


def test_each_arm_is_launched_where_a_setter_gave_the_shader(project):
    host = """struct Pso { void SetComputeShader(const char* path); };
    Pso sharp, soft;
    void init() { sharp.SetComputeShader("Sharpen.hlsl"); soft.SetComputeShader("Blur.hlsl"); }
    void run(ID3D12GraphicsCommandList* list, unsigned n) {
        list->SetPipelineState(Sharpness >= 0.5f ? sharp : soft);
        list->Dispatch((n + 127) / 128, 1, 1);
    }"""
    project(SHADERS | {"host.cpp": host})
    assert "divisor-mismatch" in [rule for rule, _, _ in project.findings()]


def test_another_programs_global_of_the_same_name_does_not_hide_a_value(project):
    host = """unsigned width = 100;
    void run(ID3D12GraphicsCommandList* list) {
        list->SetPipelineState(compile("Blur.hlsl"));
        list->Dispatch(width / 64, 1, 1);
    }"""
    others = {f"p{n}/main{n}.cpp": "int width; void f() { width = 64; }" for n in range(20)}
    project(SHADERS | others | {"host.cpp": host})
    assert [rule for rule, _, _ in project.findings()] == ["truncating-division"]


def test_each_index_that_a_branch_may_choose_is_linked(project):
    host = """Shader table[8];
    void loadInto(Shader& shader, const char* path) { shader.code = compile(path); }
    void load() { loadInto(table[1], "Blur.hlsl"); loadInto(table[4], "Sharpen.hlsl"); %s }
    void run(ID3D12GraphicsCommandList* list, unsigned n) {
        list->SetPipelineState(table[settings.isSharp() ? 4 : 1]);
        list->Dispatch((n + 127) / 128, 1, 1);
    }"""
    host %= "".join(f'loadInto(table[{n}], "Other{n}.hlsl");' for n in range(5, 200))
    assert sorted(*roots(project, {"host.cpp": host})) == ["Blur.hlsl", "Sharpen.hlsl"]
    assert "divisor-mismatch" in [rule for rule, _, _ in project.findings()]


def test_a_cuda_header_may_be_compiled_at_run_time(project):
    host = """void run(int n) {
        CUfunction function;
        cuModuleGetFunction(&function, compileFile("fill.cuh"), "fill");
        cuLaunchKernel(function, 4, 1, 1, 64, 1, 1, 0, 0, given, 0);
    }"""
    kernel = 'extern "C" __global__ void fill(int* data) { data[threadIdx.x] = 0; }'
    assert roots(project, {"host.cpp": host, "fill.cuh": kernel}) == [["fill.cuh"]]


def test_a_bevy_component_keeps_its_pipeline_and_default_names_no_entry_point(project):
    files = {
        "fill.wgsl": "@compute @workgroup_size(64) fn main() {}",
        "cache.rs": """pub struct ComputePipelineDescriptor { shader: Handle, entry_point: Name }
        pub struct PipelineCache { all: Vec<Pipeline> }
        impl PipelineCache {
            pub fn get_compute_pipeline(&self, id: Id) -> Option<&Pipeline> { self.all.get(id.0) }
            pub fn queue_compute_pipeline(&self, made: ComputePipelineDescriptor) -> Id { next() }
        }
        fn other() -> ComputePipelineDescriptor {
            ComputePipelineDescriptor { shader: load("sky.wgsl"), entry_point: "sky".into() }
        }""",
        "queue.rs": """pub struct ViewPipelines { pub fill_id: CachedComputePipelineId }
        fn queue(cache: Res<PipelineCache>, mut commands: Commands) {
            let made = ComputePipelineDescriptor { shader: load("fill.wgsl"), ..default() };
            commands.insert(ViewPipelines { fill_id: cache.queue_compute_pipeline(made) });
        }""",
        "node.rs": """fn run(view: ViewQuery<(&Target, &ViewPipelines)>, pass: &mut ComputePass) {
            let (target, pipelines) = view.into_inner();
            let cache: Res<PipelineCache> = world.resource();
            pass.set_pipeline(cache.get_compute_pipeline(pipelines.fill_id).unwrap());
            pass.dispatch_workgroups(4, 1, 1);
        }""",
    }
    assert roots(project, files) == [["fill.wgsl"]]


def test_back_ends_may_define_one_overload_of_a_common_class(project):
    method = '#include "list.h"\nvoid List::dispatch(unsigned x, unsigned y) { %s }'
    files = {
        "list.h": """struct Image { unsigned width, height; };
        struct List {
            void dispatch(unsigned x, unsigned y);
            void dispatch(Image* image);
            void bindPipeline(Pipeline* pipeline);
        };""",
        "list.cpp": """#include "list.h"
void List::dispatch(Image* image) { dispatch((image->width + 63) / 64, 1); }""",
        "d3d.cpp": method % "ID3D12GraphicsCommandList* l; l->Dispatch(x, y, 1);",
        "vulkan.cpp": method % "vkCmdDispatch(commands, x, y, 1);",
        "pass.cpp": """#include "list.h"
void sharpen(List* list) { list->bindPipeline(load("Sharpen.hlsl")); list->dispatch(4, 1); }
void blur(List* list, Image* in) { list->bindPipeline(load("Blur.hlsl")); list->dispatch(in); }""",
    }
    assert sorted(roots(project, files)) == [["Blur.hlsl"], ["Sharpen.hlsl"]]
