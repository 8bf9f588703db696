"""Hosts with a layer of their own, in the tree or not. Two kernels make a guess show."""

import pytest

from tests.linking.test_engines import RUN, roots

LIST = "ID3D12GraphicsCommandList* list"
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
    "reloaded": """struct ComputeShader {
    ID3D11ComputeShader* made;
    void setShader(ID3D11DeviceContext& context) { context.CSSetShader(made, 0, 0); }
};
template <class type> void resetPtr(type** held) { delete *held; *held = nullptr; }
template <class type> bool reload(type** held, const TCHAR* path, const char* entry) {
    type* made = new type(path, entry);
    if (made->works()) { resetPtr(held); *held = made; return true; }
    return false;
}
class Game {
    ComputeShader* sharp; ComputeShader* soft;
    void load() {
        bool success = true;
        success &= reload(&soft, L"Blur.hlsl", "Main");
        success &= reload(&sharp, L"Sharpen.hlsl", "Main");
    }
    void release() { resetPtr(&sharp); }
    void run(ID3D11DeviceContext* context) {
        auto launch = [&](UINT w) { context->Dispatch(w, 1, 1); };
        sharp->setShader(*context);
        launch(4);
    }
};""",
    "tables side by side": """const char* paths[] = { "Blur.hlsl", "Sharpen.hlsl" };
ID3D12PipelineState* all[2];
void load() { for (int i = 0; i < 2; i++) all[i] = compile(paths[i]); }
void run(%s) { %s }""" % (LIST, RUN % "all[1]"),
    "tables side by side, in a context": """const char* paths[] = { "Blur.hlsl", "Sharpen.hlsl" };
enum Id { BLUR, SHARPEN, COUNT };
struct Effect { ID3D12PipelineState* all[COUNT] = {}; };
void load(Effect* effect) {
    for (unsigned i = 0; i < COUNT; i++) {
        const char* path = paths[i];
        auto* program = manager().find(path);
        effect->all[i] = program->variant({})->get();
    }
}
void launch(Effect* effect, %s, Id id, unsigned x) {
    list->SetPipelineState(effect->all[id]); list->Dispatch(x, 1, 1);
}
void run(Effect* effect, %s) { launch(effect, list, SHARPEN, 4); }""" % (LIST, LIST),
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
    void init() { for (int i = 0; i < 1; i++) start([i, this]() { library.compile(i, paths[i]); }); }
    void run(%s) { %s }
};""" % (LIST, RUN % "library.get((int)Id::FIRST)"),
    "built with its stage": "void run(%s) { %s }" % (LIST, RUN % 'compile("Sharpen_cs.cso")'),
    "filled through a pointer": """struct { GLuint programs[2]; } g;
void soft() { GLuint* out = &g.programs[0]; build("Blur.hlsl", out); }
void sharp() {
    builder* made = builder_create();
    GLuint* out = &g.programs[1];
    builder_push_file(made, "Sharpen.hlsl");
    if (!builder_finish(made, 450, out)) return;
}
void run() { glUseProgram(g.programs[1]); glDispatchCompute(4, 1, 1); }""",
    "a base's field": """struct Variant { Variant(std::string path) : path(path) {} std::string path; };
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
void run(Effects* effects, %s) { %s }""" % (LIST, RUN % 'effects->Get("sharp")'),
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
void run(Renderer& renderer, u32 n) { renderer.dispatch(*load("Sharpen.hlsl"), (n + 127) / 128, 1); }""",
}


@pytest.mark.parametrize("host", HOSTS)
def test_the_one_kernel_is_linked(project, host):
    assert roots(project, {"host.cpp": HOSTS[host]}) == [["Sharpen.hlsl"]]
