"""A CUDA or HIP file is compiled twice. This is the pass for the device."""

from __future__ import annotations

import re

from shaderlint.queries import Database, query
from shaderlint.source.paths import extension_of
from shaderlint.source.settings import Defines
from shaderlint.source.settings_for import settings_for
from shaderlint.source.words import files_with
from shaderlint.syntax.definitions import Embedded, ShaderSource, Unit
from shaderlint.syntax.preprocess.directives import scan_for
from shaderlint.syntax.preprocess.predefined import CUDA_ARCH, DEVICE_ONLY, HIP_DEVICE
from shaderlint.syntax.units import host_unit, shader_unit

ARCHITECTURES = (900, 1200, 1000, 800, 750, 600, 500)
"""Values of `__CUDA_ARCH__`. A kernel is read for the first under which it is more than a stub."""
_NVRTC: Defines = (("__CUDACC__", "1"), ("__CUDACC_RTC__", "1"))
_CAPABILITY = re.compile(r"sm[_-]?(\d+)", re.IGNORECASE)


@query
def is_hip(db: Database, path: str) -> bool:
    words = ("hip_runtime", "hipLaunchKernelGGL", "hipMalloc")
    return path.lower().endswith(".hip") or any(path in files_with(db, word) for word in words)


def device_unit(
    db: Database, path: str, embedded: Embedded | None = None, architecture: int = ARCHITECTURES[0]
) -> Unit | None:
    """The host's own unit, where nothing in it tells the two passes apart."""
    host = None if embedded else host_unit(db, path)
    if not embedded and not (host and host.language == "cpp" and _tells_passes_apart(db, path)):
        return host
    defines: Defines = ((HIP_DEVICE, "1"),) if is_hip(db, path) else ()
    if extension_of(path) != ".hip":
        defines += ((CUDA_ARCH, _chosen_architecture(db, path) or str(architecture)),)
    return shader_unit(db, ShaderSource(path, defines + (_NVRTC if embedded else ()), embedded))


@query
def _tells_passes_apart(db: Database, path: str) -> bool:
    unit = host_unit(db, path)
    scans = (scan_for(db, file, "cpp") for file in (unit.files if unit else ()))
    return any(scan and any(map(scan.holds, DEVICE_ONLY)) for scan in scans)


def _chosen_architecture(db: Database, path: str) -> str | None:
    settings = settings_for(db, path)
    targets = (match for name in settings.targets if (match := _CAPABILITY.fullmatch(name)))
    return dict(settings.defines).get(CUDA_ARCH) or next((f"{m[1]}0" for m in targets), None)
