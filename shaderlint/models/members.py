"""What the members of libraries' objects hold, where no call says so."""

import re
from typing import Literal

EXTENT = re.compile(
    r"(?i)(get_?)?(width|height|depth|length|count|size|len|shape|numel|rows|cols|volumeDepth"
    r"|vertexCount|(pixel|scaledPixel|inner|client|video|natural)(Width|Height)|byteLength"
    r"|depthOrArrayLayers)"
)
"""Members and getters that give the extent of a resource or of some data. These are free."""
WIDE = frozenset({"numel"})
"""Those extents that have 64 bits."""
SCALES = frozenset({"devicePixelRatio"})
"""Factors that are 1 on some machines, and otherwise not known."""
INPUT = frozenset({"argv", "environ", "valueAsNumber"})
"""Members that hold what a user typed."""
LIMIT = re.compile(
    r"max(Threads|Grid|Compute|Task|Mesh|Preferred|SubgroupSize|TotalThreads)|max_compute|MAX_COMPUTE"
    r"|multiProcessorCount|[wW]arpSize|subgroupSize|sharedMemPer|WaveLaneCount|GRHIMax"
)
"""Members that hold one of the device's limits."""
FIXED_LENGTH_TYPES = frozenset({"bitset", "TStaticArray", "StaticVector"})
"""Containers whose length is part of their type."""

NUMBER_LIMITS: dict[str, tuple[int, Literal["int", "uint"]]] = {
    "int.MaxValue": (2**31 - 1, "int"),
    "int.MinValue": (-(2**31), "int"),
    "uint.MaxValue": (2**32 - 1, "uint"),
    "ushort.MaxValue": (2**16 - 1, "int"),
    **{f"{kind}32Array.BYTES_PER_ELEMENT": (4, "int") for kind in ("Float", "Uint", "Int")},
}
NUMBER_MEMBERS = frozenset(name.partition(".")[2] for name in NUMBER_LIMITS)
VECTOR_CONSTANTS = {"ONE": 1, "One": 1, "one": 1, "ZERO": 0, "Zero": 0, "zero": 0}
LAUNCH_MEMBERS = {
    name: {"gridDim": "dim3", "blockDim": "dim3"}
    for name in ("cudaLaunchConfig_t", "cudaKernelNodeParams", "hipKernelNodeParams")
}
"""The types of their members."""

INPUT_WORDS = frozenset(
    {"scanf", "sscanf", "fscanf", "sscanf_s", "fscanf_s", "fread", "fgets", "getline", "stbi_load"}
    | {"atoi", "atol", "strtol", "strtoul", "stoi", "stoul", "argv", "getenv"}
)
"""What shows that a function's results come from outside the program."""
SERIALIZING_MARKS = frozenset({"public", "SerializeField", "export", "Export", "export_range"})
"""What makes an engine's editor, and its saved scenes, set a field of a script."""
ONLY_READS = re.compile(
    r"(?i)^(?!.*(?:pad|align|round(?:up|to)|adjust)).*?(?:set|push|add|append|insert|emplace|write|send|bind|draw|upload|log|print|warn|error"
    r"|info|debug|trace|assert|check|verify|text|create|dispatch|record)"
)
"""With no declaration to go by, a call that is named so is assumed to take numbers by value."""
BINDERS = frozenset({"partial", "bind", "bind_front"})
"""They fix some of a function's arguments, and leave the rest to whoever calls the result."""
KEYWORDS_KEPT = frozenset({"dict", "SimpleNamespace", "Namespace", "replace", "_replace"})
"""Python's functions whose result has a member for each keyword argument."""
TESTS_OF_VALUES = frozenset(
    {"includes", "has", "contains", "Contains", "matches!", "isInteger", "all", "every"}
)
"""Library functions that hold a number to a few values, or to whole ones."""
PRINTS = re.compile(
    r"(?:f?puts|[ef]?print(?:f|ln!|!)?|log|Log(?:Warning|Error)?|warn(?:ing)?|WriteLine"
    r"|push_(?:error|warning))$|std::c(?:out|err)|console\.error"
)
"""What only shows a message."""
