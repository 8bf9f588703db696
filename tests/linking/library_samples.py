"""A program for each library of docs/languages.md, whose kernel covers 64 elements a group.

Each is its files, with `LAUNCH` in place of the dispatch; the forms of that dispatch, which divide
by `DIV`; and its indirect forms.
"""

from tests.linking.language_samples import COUNT, CUDA, GLSL, HLSL, PROGRAMS, WGSL


def pair(name, text):
    """With a second shader, that a wrong divisor would fit."""
    return {name.format("scale"): text, name.format("other"): text.replace("64", "128")}


BGFX = """#include <bgfx_compute.sh>
BUFFER_RW(data, vec4, 0);
uniform vec4 u_count;
NUM_THREADS(64, 1, 1)
void main() {
  uint i = gl_GlobalInvocationID.x;
  if (i < uint(u_count.x)) data[i] = vec4_splat(0.0);
}
"""
BODY = GLSL.partition("\n")[2]
SOKOL = f"""@module demo
@block common
#define SIZE 64
@end
@cs wide
{BODY.replace("64", "128")}@end
@cs narrow
@include_block common
{BODY.replace("64", "SIZE")}@end
@program other wide
@program scale narrow
"""
UNREAL = PROGRAMS["C++", "Unreal"]
GROUPS = "FIntVector(FMath::DivideAndRoundUp(n, DIV), 1, 1)"
PASS = 'FComputeShaderUtils::AddPass(Graph, RDG_EVENT_NAME("Scale"), {})'
ASYNC = "ERDGPassFlags::AsyncCompute"
RUST_COUNT = "n.div_ceil(DIV)"


def kernels(host, name="a.cu"):
    return {name: f"{CUDA}void run(float* data, int n) {{\n  {host}\n}}\n"}


def module(prefix, host):
    text = f"""void run(int n) {{
  CUmodule module;
  {prefix}ModuleLoad(&module, "scale.ptx");
  CUfunction function;
  {prefix}ModuleGetFunction(&function, module, "scale");
  {host}
}}
"""
    return {"scale.cu": CUDA, "a.cpp": text}


def csharp(using, members, made, parameters, bind):
    return f"""using {using};
public class Scaler {{
  {members}
  public Scaler() {{
    {made}
  }}
  public void Run({parameters}uint n) {{
    {bind};
    LAUNCH;
  }}
}}
"""


def vulkano(shaders, load, kind="AutoCommandBufferBuilder<L>", bind="bind_pipeline_compute"):
    return f"""use vulkano_taskgraph::command_buffer::RecordingCommandBuffer;
{shaders}
pub fn run(device: Arc<Device>, builder: &mut {kind}, n: u32) {{
    let entry = {load}(device.clone()).unwrap().entry_point("main").unwrap();
    let stage = PipelineShaderStageCreateInfo::new(entry);
    let info = ComputePipelineCreateInfo::stage_layout(stage, layout);
    let pipeline = ComputePipeline::new(device, None, info).unwrap();
    builder.{bind}(pipeline).unwrap();
    LAUNCH;
}}
"""


def shader_module(name, fields):
    return f"mod {name} {{ vulkano_shaders::shader! {{ {fields} }} }}\n"


VULKANO_LAUNCHES = (
    [f"unsafe {{ builder.dispatch([{RUST_COUNT}, 1, 1]) }}.unwrap()"],
    ["builder.dispatch_indirect(arguments).unwrap()"],
)
WIDE = GLSL.replace("64", "128")

LIBRARIES = {
    ("C++", "bgfx"): (
        {
            **pair("cs_{}.sc", BGFX),
            "a.cpp": """struct Scaler {
  bgfx::ProgramHandle program, other;
  bgfx::IndirectBufferHandle arguments;
  void init() {
    program = bgfx::createProgram(loadShader("cs_scale"), true);
    other = bgfx::createProgram(loadShader("cs_other"), true);
  }
  void run(bgfx::Encoder* encoder, uint32_t n) { LAUNCH; }
};
""",
        },
        [
            f"bgfx::dispatch(0, program, {COUNT})",
            f"encoder->dispatch(0, program, {COUNT}, 1, 1, BGFX_DISCARD_ALL)",
            f"bgfx_dispatch(0, program, {COUNT}, 1, 1, 0)",
            f"bgfx_encoder_dispatch(encoder, 0, program, {COUNT}, 1, 1, 0)",
        ],
        [
            "bgfx::dispatch(0, program, arguments)",
            "encoder->dispatch(0, program, arguments, 0, 1)",
            "bgfx_dispatch_indirect(0, program, arguments, 0, 1, 0)",
        ],
    ),
    ("C++", "sokol"): (
        {
            "demo.glsl": SOKOL,
            "demo.c": """static struct { struct { sg_pipeline pip; } scale, other; } state = {
  .action.colors[0] = { .load = 1 },
};
void init(void) {
  state.scale.pip = sg_make_pipeline(&(sg_pipeline_desc){
    .compute = true, .shader = sg_make_shader(demo_scale_shader_desc(sg_query_backend())),
  });
  state.other.pip = sg_make_pipeline(&(sg_pipeline_desc){
    .compute = true, .shader = sg_make_shader(demo_other_shader_desc(sg_query_backend())),
  });
}
void run(int n) {
  sg_apply_pipeline(state.other.pip);
  sg_apply_pipeline(state.scale.pip);
  LAUNCH;
}
""",
        },
        [f"sg_dispatch({COUNT}, 1, 1)"],
        [],
    ),
    ("C++", "raylib"): (
        {
            **pair("{}.glsl", GLSL),
            "a.c": """void run(unsigned n) {
  char* code = LoadFileText("scale.glsl");
  unsigned int shader = rlCompileShader(code, RL_COMPUTE_SHADER);
  unsigned int program = rlLoadComputeShaderProgram(shader);
  rlEnableShader(program);
  LAUNCH;
}
""",
        },
        [f"rlComputeShaderDispatch({COUNT}, 1, 1)"],
        [],
    ),
    ("C++", "NVRHI"): (
        {
            **pair("{}.hlsl", HLSL),
            "a.cpp": """void run(IDevice* device, nvrhi::CommandListHandle list, uint32_t n) {
  auto shader = factory->CreateShader("scale.hlsl", "Scale", nullptr, nvrhi::ShaderType::Compute);
  nvrhi::ComputePipelineDesc description;
  description.CS = shader;
  auto pipeline = device->createComputePipeline(description);
  list->setComputeState(nvrhi::ComputeState().setPipeline(pipeline).addBindingSet(bindings));
  LAUNCH;
}
""",
        },
        [f"list->dispatch({COUNT})", f"list->dispatch({COUNT}, 1, 1)"],
        ["list->dispatchIndirect(0)"],
    ),
    ("C++", "Diligent"): (
        {
            **pair("{}.csh", HLSL),
            "a.cpp": """using namespace Diligent;
struct Scaler {
  RefCntAutoPtr<IPipelineState> pipeline;
  void init(IRenderDevice* device) {
    ShaderCreateInfo source;
    source.EntryPoint = "Scale";
    source.FilePath = "scale.csh";
    RefCntAutoPtr<IShader> shader;
    device->CreateShader(source, &shader);
    ComputePipelineStateCreateInfo info;
    info.pCS = shader;
    device->CreateComputePipelineState(info, &pipeline);
  }
  void run(IDeviceContext* context, Uint32 n) {
    context->SetPipelineState(pipeline);
    LAUNCH;
  }
};
""",
        },
        [
            f"DispatchComputeAttribs a; a.ThreadGroupCountX = {COUNT}; context->DispatchCompute(a)",
            f"DispatchComputeAttribs a{{{COUNT}, 1}}; context->DispatchCompute(a)",
            f"DispatchComputeAttribs a({COUNT}, 1, 1); context->DispatchCompute(a)",
            f"context->DispatchCompute(DispatchComputeAttribs({COUNT}, 1))",
            f"context->DispatchCompute({{{COUNT}, 1, 1}})",
        ],
        ["context->DispatchComputeIndirect(DispatchComputeIndirectAttribs{buffer, mode})"],
    ),
    ("C++", "vk-bootstrap"): (
        {
            **pair("{}.comp", GLSL),
            "a.cpp": """void run(vkb::DispatchTable& table, VkCommandBuffer list, uint32_t n) {
  VkComputePipelineCreateInfo info = {};
  info.stage.module = loadModule(table, "scale.comp.spv");
  VkPipeline pipeline;
  table.createComputePipelines(VK_NULL_HANDLE, 1, &info, nullptr, &pipeline);
  table.cmdBindPipeline(list, VK_PIPELINE_BIND_POINT_COMPUTE, pipeline);
  LAUNCH;
}
""",
        },
        [f"table.cmdDispatch(list, {COUNT}, 1, 1)"],
        ["table.cmdDispatchIndirect(list, buffer, 0)"],
    ),
    ("C++", "Direct3D from C"): (
        {
            **pair("{}.hlsl", HLSL),
            "a.c": """void run(ID3D11Device* device, ID3D11DeviceContext* context, UINT n) {
  ID3DBlob* code;
  D3DCompileFromFile(L"scale.hlsl", NULL, NULL, "Scale", "cs_5_0", 0, 0, &code, NULL);
  ID3D11ComputeShader* shader;
  ID3D11Device_CreateComputeShader(
    device, ID3D10Blob_GetBufferPointer(code), ID3D10Blob_GetBufferSize(code), NULL, &shader);
  ID3D11DeviceContext_CSSetShader(context, shader, NULL, 0);
  LAUNCH;
}
""",
        },
        [
            f"ID3D11DeviceContext_Dispatch(context, {COUNT}, 1, 1)",
            f"context->lpVtbl->Dispatch(context, {COUNT}, 1, 1)",
        ],
        [
            "ID3D11DeviceContext_DispatchIndirect(context, buffer, 0)",
            "context->lpVtbl->DispatchIndirect(context, buffer, 0)",
        ],
    ),
    ("C++", "Unreal"): (
        {
            **UNREAL,
            "Source/a.cpp": UNREAL["Source/a.cpp"].partition("  FComputeShaderUtils")[0]
            + "  const FShaderParametersMetadata* Layout = Describe();\n  LAUNCH;\n}\n",
        },
        [
            PASS.format(f"{ASYNC}, Shader, Parameters, {GROUPS}"),
            PASS.format(f"{ASYNC}, Shader, Layout, Parameters, {GROUPS}"),
            PASS.format(f"Shader, Parameters, [n] {{ return {GROUPS}; }}"),
            PASS.format(f"{ASYNC}, Shader, Layout, Parameters, [&] {{ return {GROUPS}; }}"),
            f"FComputeShaderUtils::Dispatch(List, Shader, *Parameters, {GROUPS})",
            f"FComputeShaderUtils::Dispatch(List, Shader, Layout, *Parameters, {GROUPS})",
            f"DispatchComputeShader(List, Shader.GetShader(), {COUNT}, 1, 1)",
            "SetComputePipelineState(List, Shader.GetComputeShader());"
            f" List.DispatchComputeShader({COUNT}, 1, 1)",
        ],
        [
            PASS.format("Shader, Parameters, Buffer, 0"),
            PASS.format("Shader, Parameters, Buffer, 0, [] {}"),
            PASS.format(f"{ASYNC}, Shader, Parameters, Buffer, 0"),
            PASS.format(f"{ASYNC}, Shader, Parameters, Buffer, 0, [] {{}}"),
            "FComputeShaderUtils::DispatchIndirect(List, Shader, *Parameters, Buffer, 0)",
            "DispatchIndirectComputeShader(List, Shader.GetShader(), Buffer, 0)",
        ],
    ),
    ("C++", "CUDA's graphs"): (
        kernels(
            "cudaKernelNodeParams p = {}; p.func = (void*)scale;"
            f" p.gridDim = dim3({COUNT}); p.blockDim = dim3(64); LAUNCH;"
        ),
        [
            "cudaGraphAddKernelNode(&node, graph, nullptr, 0, &p)",
            "cudaGraphKernelNodeSetParams(node, &p)",
            "cudaGraphExecKernelNodeSetParams(exec, node, &p)",
            "hipGraphAddKernelNode(&node, graph, nullptr, 0, &p)",
            "hipGraphExecKernelNodeSetParams(exec, node, &p)",
        ],
        [],
    ),
    ("C++", "CUDA's driver API"): (
        module("cu", "LAUNCH;"),
        [
            f"{kind} p = {{}}; p.gridDimX = {COUNT}; p.blockDimX = 64;"
            f" p.gridDimY = p.gridDimZ = p.blockDimY = p.blockDimZ = 1; {call}"
            for kind, call in (
                ("CUlaunchConfig", "cuLaunchKernelEx(&p, function, arguments, nullptr)"),
                (
                    "CUDA_KERNEL_NODE_PARAMS",
                    "p.func = function; cuGraphAddKernelNode(&node, graph, nullptr, 0, &p)",
                ),
            )
        ],
        [],
    ),
    ("C++", "HIP's extended launch"): (
        kernels("LAUNCH;", "a.hip"),
        [
            f"hipExtLaunchKernelGGL(scale, dim3({COUNT}), dim3(64), 0, 0, on, off, 0, data, n)",
            f"hipExtLaunchKernel((void*)scale, dim3({COUNT}), dim3(64), given, 0, 0, on, off, 0)",
        ],
        [],
    ),
    ("C#", "SharpDX"): (
        {
            **pair("{}.hlsl", HLSL),
            "Scaler.cs": csharp(
                "SharpDX.Direct3D11",
                "ComputeShader shader; Device device;",
                'var code = ShaderBytecode.CompileFromFile("scale.hlsl", "Scale", "cs_5_0");'
                " shader = new ComputeShader(device, code);",
                "DeviceContext context, ",
                "context.ComputeShader.Set(shader); context.PixelShader.Set(null)",
            ),
        },
        [f"context.Dispatch({COUNT}, 1, 1)", f"device.ImmediateContext.Dispatch({COUNT}, 1, 1)"],
        ["context.DispatchIndirect(buffer, 0)"],
    ),
    ("C#", "Vortice"): (
        {
            **pair("{}.hlsl", HLSL),
            "Scaler.cs": csharp(
                "Vortice.Direct3D11",
                "ID3D11ComputeShader shader; ID3D11Device device;",
                'var code = Compiler.CompileFromFile("scale.hlsl", "Scale", "cs_5_0");'
                " shader = device.CreateComputeShader(code.Span);",
                "ID3D11DeviceContext context, ",
                "context.CSSetShader(shader)",
            ),
        },
        [f"context.Dispatch({COUNT}, 1, 1)"],
        ["context.DispatchIndirect(buffer, 0)"],
    ),
    ("C#", "Veldrid"): (
        {
            **pair("{}.glsl", GLSL),
            "Scaler.cs": csharp(
                "Veldrid",
                "Pipeline pipeline; ResourceFactory factory;",
                "var shader = factory.CreateFromSpirv(new ShaderDescription("
                'ShaderStages.Compute, File.ReadAllBytes("scale.glsl"), "main"));'
                " pipeline = factory.CreateComputePipeline("
                "new ComputePipelineDescription(shader, layout, 64, 1, 1));",
                "CommandList list, ",
                "list.SetPipeline(pipeline)",
            ),
        },
        [f"list.Dispatch({COUNT}, 1, 1)"],
        ["list.DispatchIndirect(buffer, 0)"],
    ),
    ("C#", "Silk.NET"): (
        {
            **pair("{}.comp", GLSL),
            "Scaler.cs": csharp(
                "Silk.NET.OpenGL",
                "GL api; uint program;",
                "uint shader = api.CreateShader(ShaderType.ComputeShader);"
                ' api.ShaderSource(shader, File.ReadAllText("scale.comp"));'
                " program = api.CreateProgram(); api.AttachShader(program, shader);",
                "",
                "api.UseProgram(program)",
            ),
        },
        [f"api.DispatchCompute({COUNT}, 1, 1)"],
        ["api.DispatchComputeIndirect(0)"],
    ),
    ("Rust", "gl"): (
        {
            **pair("{}.comp", GLSL),
            "a.rs": """pub unsafe fn run(n: u32) {
    let source = CString::new(include_str!("scale.comp")).unwrap();
    let shader = gl::CreateShader(gl::COMPUTE_SHADER);
    gl::ShaderSource(shader, 1, &source.as_ptr(), ptr::null());
    let program = gl::CreateProgram();
    gl::AttachShader(program, shader);
    gl::UseProgram(program);
    LAUNCH;
}
""",
        },
        [f"gl::DispatchCompute({RUST_COUNT}, 1, 1)"],
        ["gl::DispatchComputeIndirect(0)"],
    ),
    ("Rust", "glow"): (
        {
            **pair("{}.comp", GLSL),
            "a.rs": """pub unsafe fn run(gl: &glow::Context, n: u32) {
    let shader = gl.create_shader(glow::COMPUTE_SHADER).unwrap();
    gl.shader_source(shader, include_str!("scale.comp"));
    let program = gl.create_program().unwrap();
    gl.attach_shader(program, shader);
    gl.link_program(program);
    gl.use_program(Some(program));
    LAUNCH;
}
""",
        },
        [f"gl.dispatch_compute({RUST_COUNT}, 1, 1)"],
        ["gl.dispatch_compute_indirect(0)"],
    ),
    ("Rust", "vulkano"): (
        {
            **pair("shaders/{}.comp", GLSL),
            "src/a.rs": vulkano(
                shader_module("wide", 'ty: "compute", path: "shaders/other.comp"')
                + shader_module("cs", 'ty: "compute", path: "shaders/scale.comp"'),
                "cs::load",
            ),
        },
        *VULKANO_LAUNCHES,
    ),
}

MORE = {
    "vulkano, with the source in the macro": (
        {"a.rs": vulkano(shader_module("cs", f'ty: "compute", src: r"{GLSL}",'), "cs::load")},
        *VULKANO_LAUNCHES,
    ),
    "vulkano, with two shaders in a macro": (
        {
            "a.rs": vulkano(
                shader_module(
                    "both",
                    f'shaders: {{ other: {{ ty: "compute", src: r#"{WIDE}"# }},'
                    f' scale: {{ ty: "compute", src: r#"{GLSL}"# }} }}',
                ),
                "both::load_scale",
                "RecordingCommandBuffer<'_>",
                "bind_pipeline",
            )
        },
        *VULKANO_LAUNCHES,
    ),
    "ash": (
        {
            **pair("{}.comp", GLSL),
            "a.rs": PROGRAMS["Rust", "ash"]["a.rs"].partition("    device.cmd_dispatch")[0]
            + "    LAUNCH;\n}\n",
        },
        [f"device.cmd_dispatch_base(commands, 0, 0, 0, {RUST_COUNT}, 1, 1)"],
        ["device.cmd_dispatch_indirect(commands, buffer, 0)"],
    ),
    "SharpDX on Direct3D 12": (
        {
            **pair("{}.hlsl", HLSL),
            "Scaler.cs": csharp(
                "SharpDX.Direct3D12",
                "PipelineState pipeline; Device device;",
                "pipeline = device.CreateComputePipelineState(new ComputePipelineStateDescription {"
                ' ComputeShader = Compile("scale.hlsl", "Scale") });',
                "GraphicsCommandList list, ",
                "list.PipelineState = pipeline",
            ),
        },
        [f"list.Dispatch({COUNT}, 1, 1)"],
        [
            "list.ExecuteIndirect(signature, 1, buffer, 0)",
            "list.ExecuteIndirect(signature, 1, buffer, 0, null, 0)",
        ],
    ),
    "Silk.NET on Vulkan": (
        {
            **pair("{}.comp", GLSL),
            "Scaler.cs": csharp(
                "Silk.NET.Vulkan",
                "Vk vk; Pipeline pipeline;",
                'var stage = new PipelineShaderStageCreateInfo { Module = Load("scale.comp.spv") };'
                " var info = new ComputePipelineCreateInfo { Stage = stage };"
                " vk.CreateComputePipelines(device, default, 1, in info, null, out pipeline);",
                "CommandBuffer list, ",
                "vk.CmdBindPipeline(list, PipelineBindPoint.Compute, pipeline)",
            ),
        },
        [f"vk.CmdDispatch(list, {COUNT}, 1, 1)"],
        ["vk.CmdDispatchIndirect(list, buffer, 0)"],
    ),
    "Silk.NET on Direct3D 11": (
        {
            **pair("{}.hlsl", HLSL),
            "Scaler.cs": csharp(
                "Silk.NET.Direct3D11",
                "ComPtr<ID3D11ComputeShader> shader; ComPtr<ID3D11Device> device;",
                'var code = Compile("scale.hlsl", "Scale"); device.CreateComputeShader('
                "code.GetBufferPointer(), code.GetBufferSize(), null, ref shader);",
                "ComPtr<ID3D11DeviceContext> context, ",
                "context.CSSetShader(shader, null, 0)",
            ),
        },
        [f"context.Dispatch({COUNT}, 1, 1)"],
        ["context.DispatchIndirect(buffer, 0)"],
    ),
    "Silk.NET on WebGPU": (
        {
            **pair("{}.wgsl", WGSL),
            "Scaler.cs": csharp(
                "Silk.NET.WebGPU",
                "WebGPU wgpu; ComputePipeline* pipeline;",
                'pipeline = MakePipeline(File.ReadAllText("scale.wgsl"));',
                "ComputePassEncoder* pass, ",
                "wgpu.ComputePassEncoderSetPipeline(pass, pipeline)",
            ),
        },
        [f"wgpu.ComputePassEncoderDispatchWorkgroups(pass, {COUNT}, 1, 1)"],
        ["wgpu.ComputePassEncoderDispatchWorkgroupsIndirect(pass, buffer, 0)"],
    ),
}
