"""What the host APIs and standard libraries say about the numbers that go into a count."""

from __future__ import annotations

import re
from typing import Literal

EXTENT_MEMBER = re.compile(
    r"(?i)(get_?)?(width|height|depth|length|count|size|len|shape|numel|rows|cols|volumeDepth"
    r"|vertexCount|pixelWidth|pixelHeight|byteLength|depthOrArrayLayers)"
)
"""Members and getters, of types that are not in the tree, that give the extent of some data."""
LENGTH_METHODS = frozenset({"size", "len", "length", "Num", "Count"})
NO_FREE_RESULT = frozenset(
    {"next_power_of_two", "checked_next_power_of_two"}
    | {"PtrToUint", "PtrToInt", "PtrToUlong", "PtrToLong", "GetItemData"}
)
"""They round a number, or give back one that the program itself left with a widget."""
RESIZING_METHODS = frozenset({"resize", "assign", "SetNum", "SetNumZeroed"})
GROWING_METHODS = frozenset(
    {"push_back", "emplace_back", "push", "append", "Add", "AddRange", "insert", "extend", "clear"}
)

_TEXTURE = {"width": 0, "height": 1}
_TYPED_ARRAYS = ("Float32Array", "Uint32Array", "Int32Array", "Uint8Array", "Array")
SIZED_CONSTRUCTORS: dict[str, dict[str, int]] = {
    **dict.fromkeys(("RenderTexture", "Texture2D", "GetTemporary"), _TEXTURE),
    "RenderTextureDescriptor": _TEXTURE,
    "Texture3D": {**_TEXTURE, "depth": 2},
    "ComputeBuffer": {"count": 0, "stride": 1},
    "GraphicsBuffer": {"count": 1, "stride": 2},
    "NativeArray": {"Length": 0},
    "VkExtent2D": _TEXTURE,
    "Extent2D": _TEXTURE,
    "VkExtent3D": {**_TEXTURE, "depth": 2},
    **{name: {"length": 0} for name in _TYPED_ARRAYS},
}
"""For a constructor, the argument that each of the result's members equals."""

_SIDES = {"width": 0, "height": 1, "depthOrArrayLayers": 2}
DESCRIBED_MEMBERS: dict[str, dict[str, tuple[str | int, ...]]] = {
    "createTexture": {side: ("size", axis) for side, axis in _SIDES.items()},
    "createBuffer": {"size": ("size",)},
    "texture": {"size": (), "width": (0,), "height": (1,)},
}
"""For a call of WebGPU's or ModernGL's, the part of its first argument that each member equals."""
NUMBER_TYPES = frozenset({"int32", "uint32", "int64", "uint64", "intc", "intp", "int16", "uint16"})
"""NumPy's and CuPy's, in which a kernel's arguments are wrapped."""

LIMIT_NAME = re.compile(
    r"max(Threads|Grid|Compute|Task|Mesh|Preferred|SubgroupSize|TotalThreads)|max_compute|MAX_COMPUTE"
    r"|multiProcessorCount|[wW]arpSize|subgroupSize|sharedMemPer|Occupancy|DeviceGetAttribute"
    r"|GetDeviceProperties|GetPhysicalDeviceProperties|glGetInteger|glGetProgramiv|FuncGetAttribute"
    r"|WaveLaneCount|GRHIMax"
)
"""Members and calls that give one of the device's limits."""
NUMBER_LIMITS: dict[str, tuple[int, Literal["int", "uint"]]] = {
    "int.MaxValue": (2**31 - 1, "int"),
    "int.MinValue": (-(2**31), "int"),
    "uint.MaxValue": (2**32 - 1, "uint"),
    "ushort.MaxValue": (2**16 - 1, "int"),
}
VECTOR_CONSTANTS = {"ONE": 1, "One": 1, "one": 1, "ZERO": 0, "Zero": 0, "zero": 0}
LAUNCH_MEMBERS = {"cudaLaunchConfig_t": {"gridDim": "dim3", "blockDim": "dim3"}}
"""The types of their members."""
SIZE_QUERY = "GetKernelThreadGroupSizes"
READS_INPUT = re.compile(
    r"s?scanf|f(scanf|read)|Slider|Drag|Input|TryParse|stbi_load|GetFramebufferSize"
)
"""Calls that write a run-time value through a pointer, whatever the variable held."""
ONLY_READS_POINTERS = re.compile(
    r"vk(Cmd|Create|Update)|gl(Uniform|ProgramUniform|Buffer|Named)|cu(da)?(Memcpy|Launch)|hipMemcpy"
    r"|Set|Update|[pP]ush|memcpy|printf|fwrite|wgpuQueueWrite|SDL_Push"
)
COPIES_MEMORY = re.compile(r"(cu|cuda|hip)Memcpy|memcpy")
"""Those of them that write through their first argument."""
SERIALIZING_MARKS = frozenset({"public", "SerializeField", "export", "Export", "export_range"})
"""What makes an engine's editor, and its saved scenes, set a field of a script."""
PARSES_INTEGER = frozenset(
    {"atoi", "atol", "atoll", "strtol", "strtoul", "strtoull", "stoi", "stol", "stoul", "Parse"}
)
INPUT_WORDS = frozenset(
    {"scanf", "sscanf", "fscanf", "sscanf_s", "fscanf_s", "fread", "fgets", "getline", "stbi_load"}
    | {"atoi", "atol", "strtol", "strtoul", "stoi", "stoul", "argv", "getenv"}
)
"""What shows that a function's results come from outside the program."""
