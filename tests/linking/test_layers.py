"""Hosts with a layer of their own, in the tree or not. Two kernels make a guess show."""

import pytest

from tests.linking.test_engines import RUN, roots

RUNS = "void run(ID3D12GraphicsCommandList* list) { " + RUN + " }"
HOSTS = {
    "a library's bind": """class Scene {
    Lib::ComputeShader shader, other; Lib::Texture texture;
    void init() { shader.compilePath("Sharpen.hlsl"); other.compilePath("Blur.hlsl"); }
    void run() { other.bind(); shader.bind(); texture.bind(); glDispatchCompute(4, 1, 1); }
};""",
    "a library's bind, by a pointer": """class Scene {
    std::unique_ptr<Lib::Shader> sharp, other; std::unique_ptr<Lib::Texture> texture;
    void init() { sharp = std::make_unique<Lib::Shader>("Sharpen.hlsl"); }
    void run() { sharp->Bind(); texture->Bind(); glDispatchCompute(4, 1, 1); }
};""",
    "a library for each pass": """struct Library {
    ID3D12PipelineState* all[8];
    void compile(unsigned at, const char* path) { all[at] = create(path); }
    ID3D12PipelineState* get(unsigned at) { return all[at]; }
};
struct Pass { Library library; };
struct Blur : Pass {
    enum class Id { MAIN };
    void init() { library.compile((int)Id::MAIN, "Blur.hlsl"); }
};
struct Sharpen : Pass {
    enum class Id { FIRST };
    static constexpr const char* paths[] = { "Sharpen.hlsl" };
    void init() {
        for (int i = 0; i < 1; i++) start([i, this]() { library.compile(i, paths[i]); });
    }
    %s
};"""
    % (RUNS % "library.get((int)Id::FIRST)"),
    "after using namespace": """namespace lib {
class List { void Dispatch(uint32_t x, uint32_t y = 1); void Run();
    ID3D12GraphicsCommandList* list; };
}
using namespace lib;
void List::Run() { list->SetPipelineState(compile("Sharpen.hlsl")); Dispatch(4); }
void List::Dispatch(uint32_t x, uint32_t y) { list->Dispatch(x, y, 1); }""",
    "built with its stage": RUNS % 'compile("Sharpen_cs.cso")',
    "a base's field": """struct Variant {
    Variant(std::string path) : path(path) {} std::string path; };
struct Pipe { VkPipeline pipeline; };
struct ComputePipe : Pipe {
    ComputePipe(const Variant& variant) { init(variant); }
    void init(const Variant& variant) {
        VkComputePipelineCreateInfo info{};
        info.stage.module = cache().get(variant);
        vkCreateComputePipelines(device, nullptr, 1, &info, nullptr, &pipeline);
    }
    void bind(VkCommandBuffer list) { vkCmdBindPipeline(list, point(), pipeline); }
};
struct Pass {
    std::unique_ptr<ComputePipe> soft, sharp;
    void init() {
        soft = std::make_unique<ComputePipe>(Variant("Blur.hlsl"));
        Variant variant("Sharpen.hlsl");
        sharp = std::make_unique<ComputePipe>(variant);
    }
};
struct Passes {
    std::map<const char*, std::unique_ptr<Base>> all;
    template <class T> T* get() {
        const char* name = typeid(T).name();
        if (!all[name]) all[name] = std::make_unique<T>();
        return dynamic_cast<T*>(all[name].get());
    }
};
Passes& passes();
void run(VkCommandBuffer list) {
    auto* pass = passes().get<Pass>();
    vkCmdBindPipeline(list, VK_PIPELINE_BIND_POINT_COMPUTE, pass->sharp->pipeline);
    vkCmdDispatch(list, 4, 1, 1);
}""",
    "by a name": """void load(Effects* effects) {
    effects->Add("soft", compile("Blur.hlsl"));
    effects->Add("sharp", compile("Sharpen.hlsl"));
}
"""
    + RUNS % 'effects->Get("sharp")',
    "a list outside the tree": """void run(rhi::CommandList* list, unsigned n) {
    list->SetComputePipeline(load("Sharpen.hlsl"));
    list->Dispatch((n + 127) / 128, 1, 1);
}""",
    "counts in braces": """void run(rhi::IContext* context, rhi::ICommandBuffer& list, unsigned n) {
    auto pipeline = context->createComputePipeline({ .module = load(context, "Sharpen.hlsl") });
    list.cmdBindComputePipeline(pipeline);
    list.cmdDispatch({ 1 + n / 128 });
}""",
    "a shader outside the tree": """void run(unsigned n) {
    lib::ComputeShader soft("Blur.hlsl"), sharp("Sharpen.hlsl");
    sharp.dispatch((n + 127) / 128, 1, 1);
}""",
    "a stream of bytes": """struct Stream {
    void useProgram(Program program) { write(Instruction::PROGRAM, program); }
    void dispatch(u32 x, u32 y, u32 z) { const IVec3 v(x, y, z); write(Instruction::DISPATCH, v); }
};
struct Renderer {
    Stream stream;
    void dispatch(Shader& shader, u32 x, u32 y) {
        stream.useProgram(shader.getProgram(0));
        stream.dispatch(x, y, 1);
    }
};
void run(Renderer& renderer, u32 n) {
    renderer.dispatch(*load("Sharpen.hlsl"), (n + 127) / 128, 1);
}""",
}


@pytest.mark.parametrize("host", HOSTS)
def test_the_one_kernel_is_linked(project, host):
    assert roots(project, {"host.cpp": HOSTS[host]}) == [["Sharpen.hlsl"]]


@pytest.mark.parametrize(
    ("counts", "rules"),
    [
        ("(n + 127) / 128, 1, 1", []),
        ("(n + 255) / 256, 1, 1", ["divisor-mismatch"]),
        ("{ .width = (n + 255) / 256 }", ["divisor-mismatch"]),
        ("n, 1, 1", []),
        ("n / 2, 1, 1", []),
        ("1000000, 1, 1", []),
    ],
)
def test_an_unread_layer_may_take_threads_unless_its_caller_divides(project, counts, rules):
    host = f"""void run(rhi::CommandList* list, unsigned n) {{
        list->SetComputePipeline(load("Sharpen.hlsl"));
        list->Dispatch({counts});
    }}"""
    assert roots(project, {"host.cpp": host}) == [["Sharpen.hlsl"]]
    found = [f for f in project.lint().findings if f.rule != "missing-bounds-check"]
    assert [(f.rule, f.level) for f in found] == [(rule, "warning") for rule in rules]


def test_an_event_is_no_dispatch(project):
    host = "void tell(Events& events, int key) { events.dispatch(key, 0, 1); }"
    assert roots(project, {"host.cpp": host}) == []


@pytest.mark.parametrize(
    "arguments",
    ['"cs_5_0"', '"Main", "cs_5_0"', 'null, "Main", "cs_5_0"', 'm, i, "Main", "cs_5_0"'],
)
def test_each_overload_of_a_dotnet_compiler_gives_its_entry_point(project, arguments):
    host = f"""class Effect {{ void Run(ID3D11DeviceContext context) {{
        var code = Compiler.CompileFromFile("Sharpen.hlsl", {arguments});
        context.CSSetShader(device.CreateComputeShader(code));
        context.Dispatch(4, 1, 1);
    }} }}"""
    assert roots(project, {"Effect.cs": host}) == [["Sharpen.hlsl"]]
    wrong = host.replace('"Main"', '"Mian"')
    rules = [rule for rule, _, _ in project({"Effect.cs": wrong}).findings()]
    assert rules == ["unknown-kernel"] * (wrong != host)


def test_a_module_imported_whole_gives_its_shader(project):
    files = {
        "sort.ts": "export const CODE = () => `@compute @workgroup_size(64) fn main() {}`;",
        "pass.ts": """import * as SORT from './sort.ts';
function run(device, pass) {
    const module = device.createShaderModule({ code: SORT.CODE() });
    pass.setPipeline(device.createComputePipeline({ compute: { module } }));
    pass.dispatchWorkgroups(4);
}""",
    }
    assert roots(project, files) == [["sort.ts"]]


def test_an_unreal_shader_may_dispatch_itself(project):
    host = """class FFill : public FGlobalShader { void Run(FRDGBuilder& Graph); };
IMPLEMENT_GLOBAL_SHADER(FFill, "/Project/Fill.usf", "Main", SF_Compute);
void FFill::Run(FRDGBuilder& Graph) {
    FComputeShaderUtils::AddPass(Graph, Name, this, Parameters, FIntVector(4, 1, 1));
}"""
    files = {"host.cpp": host, "Fill.usf": "[numthreads(64, 1, 1)] void Main() {}"}
    assert roots(project, files) == [["Fill.usf"]]


def test_an_include_may_start_at_a_mount_point(project):
    kernel = '#include "engine/shaders/size.hlsli"\n[numthreads(SIZE, 1, 1)] void Main() {}'
    project({"data/shaders/size.hlsli": "#define SIZE 64", "data/shaders/fill.hlsl": kernel})
    assert [row.size for row in project.lint().kernels] == [(64, 1, 1)]


REFLECTED = {
    "opengl": """GLint size[3];
    glGetProgramiv(%s, GL_COMPUTE_WORK_GROUP_SIZE, size);
    unsigned threads = size[0];""",
    "direct3d": """UINT threads, y, z;
    reflect(%s)->GetThreadGroupSize(&threads, &y, &z);""",
    "a library": """auto shader = %s;
    unsigned threads = shader->GetLocalSize().x;""",
}


@pytest.mark.parametrize("way", REFLECTED)
@pytest.mark.parametrize(("asked", "verdict"), [("soft", "proved"), ("sharp", "faulty")])
def test_a_reflected_size_is_that_of_the_shader_asked(project, way, asked, verdict):
    host = f"""void run(unsigned n) {{
    GLuint soft = compile("Blur.hlsl"), sharp = compile("Sharpen.hlsl");
    {REFLECTED[way] % asked}
    glUseProgram(soft);
    glDispatchCompute(1024 / threads, 1, 1);
}}"""
    assert roots(project, {"host.cpp": host}) == [["Blur.hlsl"]]
    assert [row.coverage.verdict for row in project.lint().dispatches] == [verdict]
