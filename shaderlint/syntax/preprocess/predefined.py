"""The macros that a compiler defines before it reads a file."""

from __future__ import annotations

from itertools import product

from shaderlint.queries import Database
from shaderlint.source.paths import extension_of
from shaderlint.source.settings import Defines
from shaderlint.syntax.preprocess import unity_versions
from shaderlint.syntax.preprocess.directives import Scan
from shaderlint.syntax.preprocess.macros import ABSENT, Macro, predefined

BY_LANGUAGE: dict[str, Defines] = {
    "cpp": (("__cplusplus", "202002L"),),
    # HLSL's `shared` is a hint to the effects framework, and is not `groupshared`.
    "hlsl": (("__HLSL_VERSION", "2021"), ("shared", "")),
    "slang": (("__SLANG__", "1"), ("__SLANG_COMPILER__", "1")),
    "glsl": (("__VERSION__", "460"), ("GL_COMPUTE_SHADER", "1")),
}
CUDA: Defines = (("__CUDACC__", "1"), ("__NVCC__", "1"))
CUDA_ARCH, HIP_DEVICE = DEVICE_ONLY = "__CUDA_ARCH__", "__HIP_DEVICE_COMPILE__"
"""Host code never has these, whatever the build defines."""
UNITY_DESKTOP: Defines = (
    ("SHADER_API_D3D11", "1"),
    ("SHADER_API_DESKTOP", "1"),
    ("SHADER_STAGE_COMPUTE", "1"),
    ("SHADER_TARGET", "50"),
)
_ACCESS = {"RO": "readonly", "WO": "writeonly", "WR": "writeonly", "RW": ""}
BGFX: Defines = (
    ("BGFX_SHADER_LANGUAGE_GLSL", "430"),
    ("BGFX_SHADER_TYPE_COMPUTE", "1"),
    ("NUM_THREADS(x, y, z)", "layout(local_size_x = x, local_size_y = y, local_size_z = z) in;"),
    ("SHARED", "shared"),
    *((f"{of}vec{n}_splat(x)", f"{of}vec{n}(x)") for of in ("", "u") for n in "234"),
    *(
        (f"BUFFER_{mode}(n, t, at)", f"layout(std430, binding = at) {how} buffer n##_ {{ t n[]; }}")
        for mode, how in _ACCESS.items()
    ),
    *(
        (
            f"{of.upper()}{shape.replace('Array', '_ARRAY')}_{mode}(n, format, at)",
            f"layout(format, binding = at) {how} uniform {of}{shape} n",
        )
        for of, shape, (mode, how) in product(
            ("image", "uimage"), ("2D", "2DArray", "3D"), _ACCESS.items()
        )
    ),
)
"""What bgfx's compiler and its own headers give a shader, for a tree that lacks them."""
BY_EXTENSION: dict[str, Defines] = {
    ".cu": CUDA,
    ".cuh": CUDA,
    ".hip": (("__HIPCC__", "1"), ("__HIP__", "1"), ("__HIP_PLATFORM_AMD__", "1")),
    ".compute": UNITY_DESKTOP,
    ".sc": BGFX,
    ".usf": (("COMPUTESHADER", "1"),),
}
SHADER_COMPILERS = (
    *("__HLSL_VERSION", "__HLSL__", "__hlsl_dx_compiler", "__SLANG__", "__SLANG_COMPILER__"),
    *("GL_core_profile", "__METAL_VERSION__", "__OPENCL_VERSION__"),
)


def initial_macros(
    db: Database, scan: Scan, language: str, build: Defines, own: Defines
) -> dict[str, Macro]:
    """The compiler's, then the build's, then this reading's own. The later wins."""
    extension = extension_of(scan.path)
    absent = SHADER_COMPILERS if language == "cpp" else ("__cplusplus",)
    values: dict[str, str | None] = dict.fromkeys(absent)
    values.update((*BY_LANGUAGE.get(language, ()), *BY_EXTENSION.get(extension, ())))
    if extension == ".compute":
        values.update(unity_versions.shader_macros(db, scan.path))
    elif language == "csharp":
        values.update(unity_versions.script_macros(db, scan.path, scan.text))
    values.update(build)
    values.update(dict.fromkeys(DEVICE_ONLY if language == "cpp" else ()))
    values.update(own)
    return {
        name.partition("(")[0]: ABSENT if value is None else predefined(name, value)
        for name, value in values.items()
    }
