"""Each pair is right as it stands, and one change makes host and shader disagree."""

import pytest

GLSL = """#version 450
layout(local_size_x = 64) in;
struct Mote { vec3 position; float mass; vec2 spin; };
layout(std430, binding = 0) buffer Motes { Mote motes[]; };
BLOCK uniform Step { uint count; vec3 wind; float seconds; } frame;
void main() {
    uint i = gl_GlobalInvocationID.x;
    if (i < frame.count) motes[i].position += frame.wind * frame.seconds * motes[i].mass;
}
"""
GLM = """#include <glm/glm.hpp>
struct Mote { glm::vec3 position; float mass; glm::vec2 spin; float pad[2]; };
struct Step { uint32_t count; alignas(16) glm::vec3 wind; float seconds; };
"""
OPENGL = {
    "dust.comp": GLSL.replace("BLOCK", "layout(std140, binding = 1)"),
    "dust.cpp": GLM
    + """struct Dust {
    GLuint program, motes, step;
    std::vector<Mote> first;
    void create() {
        program = loadProgram("dust.comp");
        glGenBuffers(1, &motes);
        glBindBuffer(GL_SHADER_STORAGE_BUFFER, motes);
        glBufferData(GL_SHADER_STORAGE_BUFFER, first.size() * sizeof(Mote), first.data(), 0);
        glCreateBuffers(1, &step);
    }
    void run(const Step& now) {
        glNamedBufferSubData(step, 0, sizeof(now), &now);
        glBindBufferBase(GL_SHADER_STORAGE_BUFFER, 0, motes);
        glBindBufferBase(GL_UNIFORM_BUFFER, 1, step);
        glUseProgram(program);
        glDispatchCompute((now.count + 63) / 64, 1, 1);
    }
};
""",
}
VULKAN = {
    "dust.comp": GLSL.replace("BLOCK", "layout(push_constant)"),
    "dust.cpp": GLM
    + """struct Dust {
    VkPipeline pipeline; VkPipelineLayout layout; VkDescriptorSet set; VkBuffer motes;
    void create(VkDevice device, uint32_t most) {
        pipeline = loadPipeline(device, "dust.comp.spv");
        VkBufferCreateInfo info{};
        info.size = most * sizeof(Mote);
        vkCreateBuffer(device, &info, nullptr, &motes);
        VkDescriptorBufferInfo whole{motes, 0, VK_WHOLE_SIZE};
        VkWriteDescriptorSet write{};
        write.dstSet = set;
        write.dstBinding = 0;
        write.pBufferInfo = &whole;
        vkUpdateDescriptorSets(device, 1, &write, 0, nullptr);
    }
    template <class T> void push(VkCommandBuffer cmd, const T& values) {
        vkCmdPushConstants(cmd, layout, VK_SHADER_STAGE_COMPUTE_BIT, 0, sizeof(T), &values);
    }
    void run(VkCommandBuffer cmd, uint32_t count) {
        Step now{count};
        vkCmdBindPipeline(cmd, VK_PIPELINE_BIND_POINT_COMPUTE, pipeline);
        vkCmdBindDescriptorSets(cmd, VK_PIPELINE_BIND_POINT_COMPUTE, layout, 0, 1, &set, 0, 0);
        push(cmd, now);
        vkCmdDispatch(cmd, (count + 63) / 64, 1, 1);
    }
};
""",
}
HLSL = """struct Mote { float3 position; float mass; float2 spin; };
RWStructuredBuffer<Mote> Motes : register(u0);
cbuffer Step : register(b0) { float2 drag; float3 wind; uint count; float4x4 turn; };
[numthreads(64, 1, 1)]
void Move(uint3 id : SV_DispatchThreadID) {
    if (id.x < count) Motes[id.x].position += mul(turn, wind.xyzz).xyz * drag.x * Motes[id.x].mass;
}
"""
DIRECT3D = {
    "Dust.hlsl": HLSL,
    "Dust.cpp": """#include <d3d11.h>
using namespace DirectX;
struct Mote { XMFLOAT3 position; float mass; XMFLOAT2 spin; };
struct Step { XMFLOAT2 drag; float pad[2]; XMFLOAT3 wind; UINT count; XMMATRIX turn; };
ID3D11Buffer *motes, *constants;
ID3D11UnorderedAccessView* view;
ID3D11ComputeShader* shader;
void Create(ID3D11Device* device, UINT most) {
    shader = LoadShader(device, L"Dust.hlsl", "Move");
    D3D11_BUFFER_DESC desc = {};
    desc.ByteWidth = most * sizeof(Mote);
    desc.StructureByteStride = sizeof(Mote);
    device->CreateBuffer(&desc, nullptr, &motes);
    device->CreateUnorderedAccessView(motes, nullptr, &view);
    CD3D11_BUFFER_DESC small(sizeof(Step), D3D11_BIND_CONSTANT_BUFFER);
    device->CreateBuffer(&small, nullptr, &constants);
}
void Run(ID3D11DeviceContext* context, const Step& now) {
    context->UpdateSubresource(constants, 0, nullptr, &now, 0, 0);
    context->CSSetShader(shader, nullptr, 0);
    context->CSSetConstantBuffers(0, 1, &constants);
    context->CSSetUnorderedAccessViews(0, 1, &view, nullptr);
    context->Dispatch((now.count + 63) / 64, 1, 1);
}
""",
}
WORDS = "UINT words[24]; context->UpdateSubresource(constants, 0, nullptr, "
MAPPED = DIRECT3D | {
    "Dust.cpp": DIRECT3D["Dust.cpp"].replace(
        "context->UpdateSubresource(constants, 0, nullptr, &now, 0, 0);",
        """D3D11_MAPPED_SUBRESOURCE mapped;
    context->Map(constants, 0, D3D11_MAP_WRITE_DISCARD, 0, &mapped);
    auto step = reinterpret_cast<Step*>(mapped.pData);
    step->count = now.count;
    context->Unmap(constants, 0);""",
    )
}
UNITY = {
    "Assets/Resources/Dust.compute": "#pragma kernel Move\nfloat Weights[2];\n"
    + HLSL.replace("drag.x", "drag.x * Weights[id.x & 1]"),
    "Assets/Dust.cs": """using UnityEngine;
public class Dust : MonoBehaviour {
    [StructLayout(LayoutKind.Sequential)]
    struct Mote { public Vector3 position; public float mass; public Vector2 spin; }
    ComputeShader shader;
    ComputeBuffer motes;
    static ComputeBuffer Make<T>(int n) => new ComputeBuffer(n, Marshal.SizeOf(typeof(T)));
    void Start() {
        shader = Resources.Load<ComputeShader>("Dust");
        motes = Make<Mote>(640);
        motes.SetData(new Mote[640]);
        shader.SetBuffer(0, "Motes", motes);
        shader.SetFloats("Weights", 1, 0, 0, 0, 2, 0, 0, 0);
    }
}
""",
}
WGSL = """struct Mote { position: vec3f, mass: f32, spin: vec2f }
struct Step { seconds: f32, count: u32, wind: vec3f }
@group(0) @binding(0) var<storage, read_write> motes: array<Mote>;
@group(0) @binding(1) var<uniform> frame: Step;
@compute @workgroup_size(64) fn main(@builtin(global_invocation_id) id: vec3u) {
    if (id.x < frame.count) {
        motes[id.x].position += frame.wind * frame.seconds * motes[id.x].mass;
    }
}
"""
WEBGPU = {
    "dust.wgsl": WGSL.replace("count: u32", "count: f32").replace("(id.x <", "(f32(id.x) <"),
    "dust.js": """import code from './dust.wgsl';
export function run(device, encoder, count, seconds, windX) {
  const module = device.createShaderModule({ code });
  const pipeline = device.createComputePipeline({ layout: 'auto', compute: { module } });
  const motes = device.createBuffer({ size: count * 8 * 4, usage: 0 });
  device.queue.writeBuffer(motes, 0, new Float32Array(count * 8));
  const step = device.createBuffer({ size: 32, usage: 0 });
  const values = new Float32Array([seconds, count, 0, 0, windX, 0, 1]);
  device.queue.writeBuffer(step, 0, values);
  const entries = [{ binding: 0, resource: { buffer: motes } },
                   { binding: 1, resource: { buffer: step } }];
  const pass = encoder.beginComputePass();
  pass.setPipeline(pipeline);
  pass.setBindGroup(0, device.createBindGroup({ entries }));
  pass.dispatchWorkgroups(Math.ceil(count / 64));
}
""",
}
LISTED = "const values = new Float32Array([seconds, count, 0, 0, windX, 0, 1]);"
BYTES = "const values = new ArrayBuffer(32);\n"
WGPU = {
    "src/dust.wgsl": WGSL,
    "src/main.rs": """use glam::Vec3;
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
struct Mote { position: Vec3, mass: f32, spin: [f32; 2], _pad: [u32; 2] }
#[repr(C)]
struct Step { seconds: f32, count: u32, _pad: [u32; 2], wind: glam::Vec3, _end: u32 }
pub fn run(device: &Device, queue: &Queue, encoder: &mut Encoder, first: &[Mote], now: Step) {
    let module = device.create_shader_module(wgpu::include_wgsl!("dust.wgsl"));
    let pipeline = device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
        module: &module, entry_point: Some("main") });
    let motes = device.create_buffer_init(&BufferInitDescriptor {
        contents: bytemuck::cast_slice(first) });
    let step = device.create_buffer(&BufferDescriptor { size: size_of::<Step>() as u64 });
    queue.write_buffer(&step, 0, bytemuck::cast_slice(&[now]));
    let group = device.create_bind_group(&BindGroupDescriptor { entries: &[
        BindGroupEntry { binding: 0, resource: motes.as_entire_binding() },
        BindGroupEntry { binding: 1, resource: step.as_entire_binding() }] });
    let mut pass = encoder.begin_compute_pass(&Default::default());
    pass.set_pipeline(&pipeline);
    pass.set_bind_group(0, &group, &[]);
    pass.dispatch_workgroups(now.count.div_ceil(64), 1, 1);
}
""",
}
PYTHON = {
    "dust.wgsl": WGSL,
    "dust.py": """import struct
def run(device, encoder, count, seconds):
    module = device.create_shader_module(code=open("dust.wgsl").read())
    pipeline = device.create_compute_pipeline(layout="auto", compute={"module": module})
    values = struct.pack("fI2i4f", seconds, count, 0, 0, 1.0, 0.5, 0, 0)
    step = device.create_buffer_with_data(data=values, usage=0)
    group = device.create_bind_group(entries=[{"binding": 1, "resource": {"buffer": step}}])
    compute = encoder.begin_compute_pass()
    compute.set_pipeline(pipeline)
    compute.set_bind_group(0, group)
    compute.dispatch_workgroups((count + 63) // 64)
""",
}
GODOT = {
    "project.godot": "",
    "dust.glsl": "#[compute]\n" + VULKAN["dust.comp"].replace("uint count", "float count"),
    "dust.gd": """extends Node
func run(rd: RenderingDevice, count: int, seconds: float):
	var shader = rd.shader_create_from_spirv(load("res://dust.glsl").get_spirv())
	var values := PackedFloat32Array([count, 0, 0, 0, 1.0, 0.5, 0.0, seconds])
	var list := rd.compute_list_begin()
	rd.compute_list_bind_compute_pipeline(list, rd.compute_pipeline_create(shader))
	rd.compute_list_set_push_constant(list, values.to_byte_array(), values.size() * 4)
	rd.compute_list_dispatch(list, (count + 63) / 64, 1, 1)
""",
}
UNREAL = {
    "Shaders/Dust.usf": HLSL.replace("cbuffer Step : register(b0) {", "").replace(
        "turn; };", "turn;"
    ),
    "Source/Dust.cpp": """#include "CoreMinimal.h"
struct FMote { FVector3f Position; float Mass; FVector2f Spin; };
class FDustCS : public FGlobalShader {
    BEGIN_SHADER_PARAMETER_STRUCT(FParameters, )
        SHADER_PARAMETER_RDG_BUFFER_UAV(RWStructuredBuffer<Mote>, Motes)
        SHADER_PARAMETER(uint32, count)
    END_SHADER_PARAMETER_STRUCT()
};
IMPLEMENT_GLOBAL_SHADER(FDustCS, "/Project/Dust.usf", "Move", SF_Compute);
void AddDust(FRDGBuilder& Graph, FGlobalShaderMap* Map, int32 Num) {
    auto Motes = Graph.CreateBuffer(
        FRDGBufferDesc::CreateStructuredDesc(sizeof(FMote), Num), TEXT("M"));
    auto* Parameters = Graph.AllocParameters<FDustCS::FParameters>();
    Parameters->Motes = Graph.CreateUAV(Motes);
    Parameters->count = Num;
    TShaderMapRef<FDustCS> Shader(Map);
    FComputeShaderUtils::AddPass(Graph, {}, Shader, Parameters, FIntVector((Num + 63) / 64, 1, 1));
}
""",
}
ROOT_CONSTANTS = {
    "Dust.hlsl": HLSL,
    "Dust.cpp": DIRECT3D["Dust.cpp"].partition("ID3D11Buffer")[0]
    + """void Run(ID3D12GraphicsCommandList* list, const Step& now) {
    list->SetPipelineState(LoadPipeline(L"Dust.hlsl", "Move"));
    list->SetComputeRoot32BitConstants(1, sizeof(now) / 4, &now, 0);
    list->Dispatch((now.count + 63) / 64, 1, 1);
}
""",
}
HEADER = {
    "Shared.h": """#ifdef __cplusplus
#include <DirectXMath.h>
using float2 = DirectX::XMFLOAT2;
using float3 = DirectX::XMFLOAT3;
#endif
struct Step { float2 drag; float2 pad; float3 wind; int count; };
""",
    "Dust.hlsl": """#include "Shared.h"
ConstantBuffer<Step> frame : register(b0);
RWStructuredBuffer<float3> Places;
[numthreads(64, 1, 1)]
void Move(uint3 id : SV_DispatchThreadID) { Places[id.x] += frame.wind * frame.drag.x; }
""",
    "Dust.cpp": '#include "Shared.h"\nvoid Send(ID3D12Device* device) { Step now; Push(&now); }\n',
}


def changed(files, *edits):
    files = dict(files)
    for old, new in zip(edits[::2], edits[1::2], strict=True):
        (name,) = [name for name, text in files.items() if old in text]
        files[name] = files[name].replace(old, new)
    return files


def mismatches(project, files):
    report = project(files).lint()
    assert not report.problems
    return [each for each in report.findings if each.rule == "layout-mismatch"]


NUMPY = changed(
    PYTHON,
    "    group = ",
    """    mote = np.dtype([("position", "f4", 3), ("mass", np.float32), ("spin", "f4", (4,))])
    first = np.zeros(count, dtype=mote)
    motes = device.create_buffer_with_data(data=first.tobytes(), usage=0)
    group = """,
    "entries=[",
    'entries=[{"binding": 0, "resource": {"buffer": motes}}, ',
)
GODOT_BUFFER = changed(
    GODOT,
    "Mote motes[]",
    "vec3 motes[]",
    "	rd.compute_list_dispatch(",
    """	var places := PackedVector3Array()
	places.resize(count)
	var bytes := places.to_byte_array()
	var uniform := RDUniform.new()
	uniform.binding = 0
	uniform.add_id(rd.storage_buffer_create(bytes.size(), bytes))
	rd.compute_list_bind_uniform_set(list, rd.uniform_set_create([uniform], shader, 0), 0)
	rd.compute_list_dispatch(""",
)
RIGHT = {
    **{name.lower(): globals()[name] for name in ("OPENGL", "VULKAN", "DIRECT3D", "MAPPED")},
    **{name.lower(): globals()[name] for name in ("UNITY", "WEBGPU", "WGPU", "PYTHON", "GODOT")},
    "header": HEADER,
    "unreal": UNREAL,
    "unreal, either version": changed(UNREAL, "FVector3f", "FVector", "FVector2f", "FVector2D"),
    "root constants": ROOT_CONSTANTS,
    "numpy": NUMPY,
    "fields of other names": changed(OPENGL, "glm::vec3 position; float mass;", "float a[4];"),
    "a field that is not read": changed(VULKAN, "float seconds; } f", "float seconds; int x; } f"),
    "scalar by default": changed(
        VULKAN, "layout(std430, ", "layout(scalar) buffer;\nlayout(", " float pad[2];", ""
    ),
    "a switch of glm's": changed(VULKAN, "alignas(16) ", "", "float seconds; };", "};")
    | {"CMakeLists.txt": "add_definitions(-DGLM_FORCE_DEFAULT_ALIGNED_GENTYPES)"}
    | {"dust.comp": VULKAN["dust.comp"].replace("* frame.seconds", "").replace("Mote ", "vec4 ")},
    "a type from elsewhere": changed(VULKAN, "alignas(16) glm::vec3", "Direction"),
    "two pushes": changed(
        VULKAN,
        "push(cmd, now);",
        "vkCmdPushConstants(cmd, layout, 32, 16, 16, &more); "
        "vkCmdPushConstants(cmd, layout, 32, 0, 4, &now);",
    ),
    "a member under #if": changed(
        UNITY, "float2 spin; };", "float2 spin;\n#ifndef LITE\nfloat heat;\n#endif\n};"
    ),
    "flat floats": changed(
        UNITY, "Make<Mote>(640)", "new ComputeBuffer(640 * 6, 4)", "new Mote[", "new float[6 * "
    ),
    "raw": changed(UNITY, "Make<Mote>(640)", "new ComputeBuffer(99, 4, ComputeBufferType.Raw)"),
    "explicit offsets": changed(
        UNITY,
        "Sequential",
        "Explicit, Size = 24",
        "public Vector3 position; public float mass; public Vector2 spin;",
        "[FieldOffset(12)] public float mass; [FieldOffset(0)] public Vector3 position;",
    ),
    "words": changed(
        DIRECT3D, "context->UpdateSubresource(constants, 0, nullptr, &now,", WORDS + "words,"
    ),
    "lists of handles": changed(
        VULKAN,
        "VkBuffer motes;",
        "std::vector<VkBuffer> motes, steps;",
        "vkCreateBuffer(device, &info, nullptr, &motes);",
        "motes.resize(FRAMES); steps.resize(FRAMES);\n"
        "for (int i = 0; i < FRAMES; i++) vkCreateBuffer(device, &info, nullptr, &motes[i]);",
        "whole{motes,",
        "whole{motes[frame],",
        "push(cmd, now);",
        "push(cmd, now); vkCmdUpdateBuffer(cmd, steps[frame], 0, sizeof(now), &now);",
        "struct Dust {",
        "const int FRAMES = 2;\nstruct Dust {",
    ),
    "a type that is only measured": changed(
        UNITY,
        "motes.SetData(new Mote[640]);",
        "",
        "Vector3 position; public float mass",
        "float mass; public Vector3 position",
    ),
    "three of the host's in each": changed(
        UNITY,
        "RWStructuredBuffer<Mote>",
        "struct Three { Mote a, b, c; }; RWStructuredBuffer<Three>",
    ),
    "the rest pushed elsewhere": changed(
        VULKAN,
        "sizeof(T)",
        "16",
        "void run(",
        "void begin(VkCommandBuffer c) { vkCmdPushConstants(c, layout, 32, 16, 16, &all); }\n"
        "void run(",
    ),
    "scratch space": changed(
        VULKAN,
        "sizeof(Mote)",
        "sizeof(Big)",
        "struct Dust",
        "struct Big { int a[9], b; }; struct Dust",
    ),
    "a placeholder": changed(
        UNITY, "Make<Mote>(640)", "new ComputeBuffer(1, 4)", "motes.SetData(new Mote[640]);", ""
    ),
    "room for the fields": changed(
        VULKAN, "uint32_t count; alignas(16) glm::vec3 wind; float seconds;", "glm::vec4 all[2];"
    ),
    "derived from a library's vector": changed(
        HEADER, "using float3 = DirectX::XMFLOAT3;", "struct float3 : DirectX::XMFLOAT3 {};"
    ),
    "two views": changed(
        WEBGPU,
        LISTED,
        BYTES + "const f = new Float32Array(values), u = new Uint32Array(values);"
        "f[0] = seconds; u[1] = count; f.set([windX, 0, 1], 4);",
        "count: f32",
        "count: u32",
    ),
    "values of other names": changed(WEBGPU, "[seconds, count, 0,", "[step, n, before.count,"),
    "no repr": changed(WGPU, "#[repr(C)]\n#[derive", "#[derive", ", _pad: [u32; 2] }", "}"),
    "a list that grows": changed(
        GODOT, ", 1.0, 0.5, 0.0, seconds])", "])\n\tvalues.append_array(wind_and_time())"
    ),
}
FAULTY = {
    "opengl, no padding": ("error", "24 bytes", changed(OPENGL, " float pad[2];", "")),
    "opengl, not aligned": ("error", "wind is at byte 4", changed(OPENGL, "alignas(16) ", "")),
    "opengl, other names": (
        "error",
        "past the end",
        changed(OPENGL, "alignas(16) glm::vec3 wind; float seconds", "glm::vec3 a; float b"),
    ),
    "opengl, triples": (
        "error",
        "float3 is 12 bytes",
        changed(OPENGL, "Mote motes[]", "vec3 motes[]", "vector<Mote>", "vector<glm::vec3>"),
    ),
    "vulkan, size only": ("error", "24 bytes", changed(VULKAN, " float pad[2];", "")),
    "vulkan, push": ("error", "wind is at byte 4", changed(VULKAN, "alignas(16) ", "")),
    "vulkan, type": (
        "error",
        "float count",
        changed(VULKAN, "uint32_t count; a", "float count; a"),
    ),
    "vulkan, double": (
        "warning",
        "seconds",
        changed(VULKAN, "float seconds; };", "double seconds; };"),
    ),
    "vulkan, local struct": (
        "error",
        "wind",
        changed(VULKAN, "Step now{count};", "struct { uint32_t n; glm::vec3 wind; } now{count};"),
    ),
    "vulkan, short push": ("error", "past the end", changed(VULKAN, "sizeof(T)", "16")),
    "direct3d, straddle": ("warning", "wind is at byte 8", changed(DIRECT3D, " float pad[2];", "")),
    "direct3d, stride": ("error", "stride is 20", changed(DIRECT3D, "= sizeof(Mote)", "= 20")),
    "direct3d, no register": (
        "error",
        "stride is 20",
        changed(DIRECT3D, "= sizeof(Mote)", "= 20", " : register(u0)", ""),
    ),
    "vulkan, a buffer for each frame": (
        "error",
        "24 bytes",
        changed(
            VULKAN,
            " float pad[2];",
            "",
            "VkBuffer motes;",
            "struct Held { VkBuffer handle; }; std::array<Held, 2> motes;",
            "vkCreateBuffer(device, &info, nullptr, &motes);",
            "for (auto& each : motes) vkCreateBuffer(device, &info, nullptr, &each.handle);",
            "whole{motes,",
            "whole{motes[frame].handle,",
        ),
    ),
    "direct3d, stride of numbers": ("error", "are 4 bytes", changed(DIRECT3D, "<Mote>", "<float>")),
    "direct3d, mapped": ("warning", "wind is at byte 8", changed(MAPPED, " float pad[2];", "")),
    "unity, field": ("error", "28 bytes", changed(UNITY, "public Vector2", "public Vector3")),
    "unity, made through a reference": (
        "error",
        "stride is 28",
        changed(
            UNITY,
            "motes = Make<Mote>(640);",
            "Renew(ref motes);",
            "void Start",
            "void Renew(ref ComputeBuffer b) { if (b == null) b = new ComputeBuffer(9, 28); }\n"
            "void Start",
        ),
    ),
    "unity, pack": (
        "error",
        "21 bytes",
        changed(UNITY, "Sequential", "Sequential, Pack = 1", "public float", "public byte"),
    ),
    "unity, order": (
        "warning",
        "position is at byte 4",
        changed(
            UNITY, "Vector3 position; public float mass", "float mass; public Vector3 position"
        ),
    ),
    "unity, data": (
        "error",
        "float4 is 16",
        changed(UNITY, "Make<Mote>(640)", "new ComputeBuffer(640, 24)", "new Mote[", "new Color["),
    ),
    "unity, array": ("error", "4 bytes", changed(UNITY, "1, 0, 0, 0, 2, 0, 0, 0", "1, 2")),
    "webgpu, size": ("error", "20 bytes", changed(WEBGPU, "size: 32", "size: 20")),
    "webgpu, tail padding": ("error", "28 bytes", changed(WEBGPU, "size: 32", "size: 28")),
    "webgpu, integer": ("error", "uint count", changed(WEBGPU, "count: f32", "count: u32")),
    "webgpu, stride": ("warning", "24", changed(WEBGPU, "count * 8 * 4", "count * 6 * 4")),
    "webgpu, order": (
        "warning",
        "at byte 4",
        changed(WEBGPU, "[seconds, count", "[count, seconds"),
    ),
    "webgpu, elements": (
        "error",
        "float count where the data has uint count",
        changed(WEBGPU, LISTED, BYTES + "const u = new Uint32Array(values); u[1] = count;"),
    ),
    "webgpu, views": (
        "warning",
        "wind is at byte 8",
        changed(WEBGPU, LISTED, BYTES + "const v = { wind: new Float32Array(values, 8, 3) };"),
    ),
    "webgpu, DataView": (
        "warning",
        "float seconds",
        changed(WEBGPU, LISTED, BYTES + "const v = new DataView(values); v.setInt32(0, t, true);"),
    ),
    "direct3d, size only": (
        "warning",
        "wind is at byte 8",
        changed(DIRECT3D, " float pad[2];", "", "context->UpdateSubresource(", "Send(now.wind, "),
    ),
    "wgpu, element": ("error", "24 bytes", changed(WGPU, ", _pad: [u32; 2] }", "}")),
    "wgpu, block": ("warning", "wind is at byte 8", changed(WGPU, " _pad: [u32; 2], ", "")),
    "python": ("error", "uint count", changed(PYTHON, "fI2i", "ff2i")),
    "godot": ("error", "seconds", changed(GODOT, "count, 0, 0, 0,", "count,")),
    "godot, vectors": ("error", "float3 is 12 bytes", GODOT_BUFFER),
    "numpy, fields": ("error", "24 bytes", changed(NUMPY, "(4,)", "2")),
    "numpy, rows": (
        "error",
        "float3 is 12",
        changed(NUMPY, "count, dtype=mote", "(count, 3), np.float32", "<Mote>", "<vec3f>"),
    ),
    "unreal": ("error", "mass is at byte 24", changed(UNREAL, "FVector3f", "FVector")),
    "root constants": ("warning", "at byte 8", changed(ROOT_CONSTANTS, " float pad[2];", "")),
    "vulkan, whole range in a variable": (
        "error",
        "24 bytes",
        changed(
            VULKAN,
            " float pad[2];",
            "",
            "VkDescriptorBufferInfo whole{motes, 0, VK_WHOLE_SIZE}",
            "VkDeviceSize size = VK_WHOLE_SIZE; VkDescriptorBufferInfo whole{motes, 0, size}",
        ),
    ),
    "vulkan, range only": (
        "error",
        "24 bytes",
        changed(
            VULKAN, " float pad[2];", "", "motes, 0, VK_WHOLE_SIZE", "given, 0, most * sizeof(Mote)"
        ),
    ),
    "webgpu, length of an array": (
        "warning",
        "12 bytes",
        changed(
            WEBGPU,
            "<Mote>",
            "<vec3f>",
            "const motes = device.createBuffer({ size: count * 8 * 4",
            "const first = new Float32Array(count * 3);\n"
            "const motes = device.createBuffer({ size: first.byteLength",
        ),
    ),
    "webgpu, two groups": (
        "error",
        "20 bytes",
        changed(
            WEBGPU,
            "size: 32",
            "size: 20",
            "pass.setBindGroup(0, device.createBindGroup({ entries }));",
            "const pair = new Array(2);\n"
            "for (let i = 0; i < 2; ++i) pair[i] = device.createBindGroup({ entries });\n"
            "pass.setBindGroup(0, pair[count % 2]);",
        ),
    ),
    "webgpu, a list that stops short": (
        "warning",
        "reads wind past the end",
        changed(WEBGPU, "0, 0, windX, 0, 1]", "0, 0]"),
    ),
    "webgpu, the length of a typed array": (
        "warning",
        "24 bytes",
        changed(
            WEBGPU,
            "const motes =",
            "const first = new Float32Array(count * 6); const motes =",
            "count * 8 * 4",
            "first.byteLength",
            "new Float32Array(count * 8)",
            "first",
        ),
    ),
    "numpy, converted rows": (
        "error",
        "12 bytes",
        changed(
            NUMPY,
            "array<Mote>",
            "array<vec3f>",
            "np.zeros(count, dtype=mote)",
            "np.random.rand(count, 3).astype(np.float32)",
        ),
    ),
    "godot, appended words": (
        "error",
        "8 bytes",
        changed(
            GODOT,
            "[count, 0, 0, 0, 1.0, 0.5, 0.0, seconds])",
            ")\n\tvalues.push_back(count)\n\tvalues.append(0.0)",
        ),
    ),
    "header": ("error", "wind is at byte 8", changed(HEADER, " float2 pad;", "")),
}


@pytest.mark.parametrize("case", RIGHT)
def test_layouts_that_agree_or_are_not_known_are_quiet(project, case):
    assert mismatches(project, RIGHT[case]) == []


@pytest.mark.parametrize("case", FAULTY)
def test_a_mismatch_is_found(project, case):
    level, words, files = FAULTY[case]
    (found,) = mismatches(project, files)
    assert found.level == level and words in found.message


def test_the_table_stops_at_the_first_field_that_differs(project):
    (found,) = mismatches(project, changed(VULKAN, "alignas(16) ", ""))
    assert found.table == (
        "offset  host: Step     shader: Step, std430",
        "     0  uint count     uint count",
        "     4  float3 wind    (12 bytes of padding)",
        "    16  float seconds  float3 wind",
    )
    assert "12 bytes of padding on the host, before this field" in found.help


@pytest.mark.parametrize(("stride", "number"), [("20", "24"), ("sizeof(float) * 5", "6")])
def test_a_literal_stride_is_put_right(project, stride, number):
    files = changed(UNITY, "Make<Mote>(640)", f"new ComputeBuffer(640, {stride})")
    (found,) = mismatches(project, files)
    ((place, text),) = found.fix.edits
    assert (files["Assets/Dust.cs"][place.start : place.end], text) == (stride.split()[-1], number)


def test_a_script_is_paired_with_its_own_copy_of_a_shader(project):
    shader, script = changed(UNITY, 'shader = Resources.Load<ComputeShader>("Dust");', "").values()
    saved = f"{{fileID: 7200000, guid: {'a' * 32}, type: 3}}"
    files = {}
    for copy, edits in (("first", ()), ("second", ("float2 spin", "float3 spin"))):
        files |= {
            f"{copy}/Assets/Dust.compute": changed({0: shader}, *edits)[0],
            f"{copy}/Assets/Dust.compute.meta": f"guid: {'a' * 32}\n",
            f"{copy}/Assets/Dust.cs": script.replace("ComputeShader s", "public ComputeShader s"),
            f"{copy}/Assets/Dust.cs.meta": f"guid: {'b' * 32}\nMonoImporter:\n"
            f"  defaultReferences:\n  - shader: {saved}\n",
        }
    (found,) = mismatches(project, files)
    assert found.place.path == project.path("second/Assets/Dust.cs")


@pytest.mark.parametrize(("alignment", "count"), [("alignas(16) ", 0), ("", 1)])
def test_a_lambdas_own_struct_hides_its_namesake(project, alignment, count):
    own = f"struct Step {{ uint32_t count; {alignment}glm::vec3 wind; float seconds; }};"
    files = changed(
        VULKAN,
        "uint32_t count; alignas(16) glm::vec3 wind; float seconds;",
        "glm::mat4 turn;",
        "Step now{count};",
        "later([=] { " + own + " const Step now{count};",
        "/ 64, 1, 1);",
        "/ 64, 1, 1); });",
    )
    found = mismatches(project, files)
    assert len(found) == count
    assert not [each for each in found if "turn" in "".join(each.table)]
