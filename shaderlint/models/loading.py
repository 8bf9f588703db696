"""How hosts name the shaders that they load, and which calls pass a shader on."""

from __future__ import annotations

import re

from shaderlint.source.spaced import words

COMPILED_ENDINGS = (
    *(".spv", ".spirv", ".sprv", ".cso", ".dxil", ".dxbc", ".fxo", ".cob", ".msl"),
    *(".bin", ".h", ".inc", ".inl"),
)
STAGE_AFFIX = re.compile(r"^cs[_-]|[_-](cs|comp|compute)$")
"""What a build adds to a source's stem, as in `Blur_cs.cso`."""
DEFAULT_OUTPUTS = ("comp.spv", "mesh.spv", "task.spv")
"""What glslangValidator calls its output for a source with that ending, unless it is told."""
SOURCE_ENDINGS = (".slang", ".hlsl", ".glsl", ".wgsl")
GRAPHICS_STAGES = words("vert frag geom tesc tese vs ps fs gs rgen rchit rmiss rahit rint rcall")
SHADER_FILE = re.compile(
    r"(?i)[^\n%{]{0,300}[\w\0]\.(spv|spirv|cso|dxil|dxbc|hlsl|glsl|slang|wgsl|fx|comp|csh|mesh|task"
    r"|vert|frag|geom|tesc|tese|rgen|[vfpc]s)"
)
"""A name that is a shader's, whether or not that shader is in the tree."""
BYTECODE_SYMBOL = re.compile(
    r"(?:g_p(?=[A-Z])|[gs]_|k(?=[A-Z])|_+)?(\w+?)"
    r"(?:_?(?i:spv|spirv|cso|dxil|dxbc|bytecode|code|data|bin|blob))*"
)
"""The array in a generated header; the group is the name of the shader that it was made from."""

CONTEXT_TYPE = re.compile(
    r"Device(?!Child)|Context|Command(List|Buffer|Encoder)|Queue|Allocator|PipelineCache"
    r"|RootSignature|Specialization|RenderPass(Encoder)?$|Descriptor(Set|Pool|Heap)"
    r"|^(Vk|WGPU)PipelineLayout$|^GL$"
)
"""Types that every creation call is given, and that say nothing of which shader it makes."""
RESOURCE_TYPE = re.compile(
    r"(Texture|Image|Sampler|View|Resource|RenderTarget"
    r"|(Color|Depth|Structured|Storage|Uniform|G[Pp][Uu]|Vk)Buffer)(\dD)?(Handle|Ref|Ptr|Id)?$"
)
"""Types of what a kernel works on."""
TEXT_TYPE = re.compile(r"(?i)str(?!uct|eam)|char|^path$")
DEFINES_NAME = re.compile(r"(?i)defines?|macros?|defs\b|(compile\w*|dxc_?)(args|arguments|options)")
ENTRY_NAME = re.compile(r"(?i)p_?name|(p|sz|m_|str)?_?entry_?(point)?_?(name)?")
"""The fields of the APIs' descriptors, and the parameters, that name an entry point."""
ADDING_CALL = re.compile(r"(?i)(gl)?(add|attach|append)|push|emplace|insert|set_?(macro|define)")
STORING_CALL = re.compile(
    r"(?i)set|load|create|compile|init|build|add|attach|append|push|emplace|insert|assign|link|with"
)
BINDER_NAME = re.compile(
    r"(?i)(cmd_?)?(set|bind|use)_?(compute_?|cs)?"
    r"(shader|pipeline|pipeline_?(state|layout)|pso|program|kernel|(?<=compute)state)"
)
"""A call that may choose the shader, where its bind is put off or is not in the tree."""
DISPATCH_OPCODE = re.compile(r"(?i)(\w+_|[ek]|cmd|op)?dispatch(_?compute)?(_?(cmd|command))?")
QUEUES = re.compile(r"(push|emplace)(_back)?$|Add$|Enqueue$")
BINDS_ITSELF = words("bind Bind activate Activate enable Enable")
"""What a library's shader class calls its bind, as its textures and buffers do theirs."""
SHADER_OBJECT = re.compile(
    r"(?i)(?!.*(buffer|texture|image|layout|uniform)).*(shader|prog|compute|kernel|pipeline|pso)"
)
FLUSH_NAME = re.compile(
    r"(?i)_?(flush|commit|apply|validate|pre(pare)?_?(for_?)?(dispatch|draw)|\w*bind_?pending)"
)
HANDLE_NAME = re.compile(r"(?i)handle|pipe|prog|shader|pso|kernel|module|\bid\b|cs\b")
"""Outside OpenGL, a number is only followed as a pipeline if it is called one."""

CONTEXT_NAME = re.compile(
    r"(?i)(this\.|self\.|m_|_)?(device|queue|adapter|context|ctx|gl|rd|encoder)"
)
"""In a script, what every creation call is given."""
FINDS_ELEMENT = words("getElementById querySelector")
ELEMENT_TEXT = ("textContent", "innerText", "innerHTML", "text")
LOADS_HANDLE = "load_internal_asset"
KEEPS_PIPELINE = re.compile(r"^(vk[A-Z]|wgpu|SDL_|PIX|ID3D|cmd_|compute_list_|ComputeList)")
"""The APIs' own calls, of which only those with a row bind."""
