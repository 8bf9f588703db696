"""What each GPU language calls its ids, barriers, resources and atomics."""

from __future__ import annotations

import re
from typing import Literal, NamedTuple

Id = Literal[
    "local",
    "group",
    "size",
    "count",
    "global",
    "extent",
    "index",
    "threads",
    "rank",
    "total",
    "other",
]
"""`extent` is the threads of the whole dispatch on an axis; `index` is the flat id in a group, and
`threads` the group's total; `rank` and `total` are those two for the dispatch. `other` is an id
that the evaluator does not model."""

CUDA_IDS: dict[str, Id] = {
    "threadIdx": "local",
    "blockIdx": "group",
    "blockDim": "size",
    "gridDim": "count",
}
ID_NAMES: dict[str, Id] = {
    **CUDA_IDS,
    "gl_LocalInvocationID": "local",
    "gl_WorkGroupID": "group",
    "gl_WorkGroupSize": "size",
    "gl_LocalGroupSizeARB": "size",
    "gl_NumWorkGroups": "count",
    "gl_GlobalInvocationID": "global",
    "gl_LocalInvocationIndex": "index",
    "gl_SubgroupInvocationID": "other",
    "gl_SubgroupID": "other",
}
AXIS_NAMES: dict[str, tuple[Id, int]] = {
    f"hip{name[0].upper()}{name[1:]}_{letter}": (meaning, axis)
    for name, meaning in CUDA_IDS.items()
    for axis, letter in enumerate("xyz")
}
PARAMETER_IDS: dict[str, Id] = {
    "sv_groupthreadid": "local",
    "sv_groupid": "group",
    "sv_dispatchthreadid": "global",
    "sv_groupindex": "index",
    "local_invocation_id": "local",
    "workgroup_id": "group",
    "global_invocation_id": "global",
    "local_invocation_index": "index",
    "num_workgroups": "count",
    "global_invocation_index": "other",
    "workgroup_index": "other",
    "subgroup_invocation_id": "other",
    "subgroup_id": "other",
}
"""HLSL's semantics and WGSL's `@builtin` names, in lower case."""
ID_FUNCTIONS: dict[str, Id] = {"WorkgroupSize": "size", "grid": "global", "gridsize": "extent"}
_BLOCK_METHODS: dict[str, Id] = {
    "thread_rank": "index",
    "size": "threads",
    "num_threads": "threads",
    "thread_index": "local",
    "group_index": "group",
    "group_dim": "size",
    "dim_threads": "size",
}
BLOCK_TYPE = "thread_block"
GROUP_METHODS: dict[str, dict[str, Id]] = {
    BLOCK_TYPE: _BLOCK_METHODS,
    "grid_group": {
        **{"thread_rank": "rank", "size": "total", "num_threads": "total"},
        **{"block_index": "group", "group_dim": "count", "dim_blocks": "count"},
    },
}
"""Of cooperative groups' types."""
GROUP_MAKERS = {
    "this_thread_block": BLOCK_TYPE,
    "this_cluster": "cluster_group",
    "this_grid": "grid_group",
    "this_multi_grid": "multi_grid_group",
    "coalesced_threads": "coalesced_group",
}

WAVE_FUNCTION = re.compile(
    r"Wave[A-Z]|Quad[A-Z]|subgroup|gl_Subgroup|__shfl|__ballot|__(any|all)(_sync)?$|__match_"
    r"|__reduce_|__activemask|__lane_id|shfl_|tiled_partition|coalesced_threads|coopMat|wmma$"
)
SAMPLE_FUNCTION = re.compile(
    r"(Sample(Level|Grad|Cmp\w*)?|Gather(Red|Green|Blue|Alpha|Cmp\w*)?|SAMPLE_TEXTURE\w+"
    r"|texture(Lod|Grad|Gather|Sample)\w*|texture|tex[123]D\w*)$"
)
ATOMIC_FUNCTION = re.compile(r"Interlocked|atomic[A-Z]|imageAtomic")
COUNTER_METHODS = frozenset({"IncrementCounter", "DecrementCounter", "Consume", "Append"})
"""Each call takes its own place in a buffer."""
ATOMIC_READ, ATOMIC_WRITE = "atomicLoad", "atomicStore"
ATOMIC_FILLS = re.compile(r"(?<!Compare)(?:[Ee]xch|Store)")
"""The atomics whose result does not depend on the old value."""
POINTER_ACCESSES = {
    **dict.fromkeys(("__ldg", "__ldca", "__ldcg", "__ldcs", "__ldlu", "__ldcv"), False),
    **dict.fromkeys(("__stwb", "__stcg", "__stcs", "__stwt"), True),
}
"""CUDA's loads and stores with a cache hint, and whether each writes."""
INERT_CALLS = frozenset(
    {"static_assert", "plus", "less", "greater", "bit_and", "bit_or", "bit_xor"}
)
"""A check at compile time, and the operators that cooperative groups' `reduce` is handed."""
HEAPS = frozenset({"ResourceDescriptorHeap", "SamplerDescriptorHeap"})
COHERENT_QUALIFIERS = frozenset({"coherent", "globallycoherent", "devicecoherent", "volatile"})
DIFFERS_BY_THREAD = re.compile(
    r"curand|clock|__?clock|ddx|ddy|dFd|rayQuery|(In|De)crementCounter|Consume"
)
"""Built-ins whose arguments do not decide their result."""
SHARED_QUALIFIERS = frozenset({"groupshared", "shared", "__shared__", "workgroup"})
SHARED_ARRAY_MAKERS = {"array": ("shape", "dtype"), "shared_memory": ("dtype", "size")}
"""Numba's and CuPy's, with their parameters."""
BUFFER_QUALIFIERS = frozenset({"buffer", "storage", "__device__", "__managed__"})
UNIFORM_QUALIFIERS = frozenset({"uniform", "cbuffer", "__constant__"})
IMAGE_TYPE = re.compile(
    r"(RW|RasterizerOrdered|W)?Texture([123]D|Cube)|[iu]?(image|sampler|texture)([123]D|Cube|Buffer)"
    r"|texture_"
)
BUFFER_TYPE = re.compile(r"(RW|RasterizerOrdered|Append|Consume)?(Structured|ByteAddress)?Buffer$")


class AccessFunction(NamedTuple):
    """The resource is the receiver of a method, or the first argument."""

    writes: bool
    coordinates: int
    """The position of the index."""
    span: int = 1


ACCESS_METHODS = {
    **{f"Load{n}": AccessFunction(False, 0, int(n or 1)) for n in ("", "2", "3", "4")},
    **{f"Store{n}": AccessFunction(True, 0, int(n or 1)) for n in ("", "2", "3", "4")},
}
ACCESS_FUNCTIONS = {
    **dict.fromkeys(("imageLoad", "texelFetch", "textureLoad"), AccessFunction(False, 1)),
    **dict.fromkeys(("imageStore", "textureStore"), AccessFunction(True, 1)),
}
EXTENT_FUNCTIONS = frozenset({"imageSize", "textureSize", "textureDimensions", "arrayLength"})
ARRAY_PROPERTIES = frozenset({"shape", "size", "strides"})
"""What a Numba array knows about itself."""
WRITES_ARGUMENTS = frozenset({"GetDimensions", "sincos", "modf", "frexp", "swap", "umulExtended"})
"""Built-ins with out parameters; atomics have one too."""
CUDA_LIBRARY = re.compile(
    r"__\w+|make_\w+|atomic\w+|(tex|surf)\w+|curand\w*|printf|assert|memcpy|memset|sizeof|range|len"
    r"|(a?(sin|cos|tan)h?|atan2|sincos|exp(2|10|m1)?|log(2|10|1p)?|pow|r?sqrt|cbrt|hypot|erfc?"
    r"|f?abs|f?min|f?max|floor|ceil|l?round|l?rint|trunc|fmod|fma|fdivide|copysign|[lt]gamma)f?"
    r"|isnan|isinf|isfinite|syncthreads|array"
)
"""Functions of CUDA's own that read no id."""
SHADER_LIBRARY = re.compile(
    r"[a-z]+[0-9]*|f(16|32)tof(16|32)|(un)?pack\w+|\w+BitsTo\w+|(inverse|face)[A-Z]\w+|LOAD_TEXTURE\w+"
    r"|SetMeshOutput\w+"
)
"""Built-ins of shader languages, which are mostly one word. A missing header may hold others."""
KERNEL_QUALIFIER = "__global__"
