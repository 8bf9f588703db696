"""What each language calls a wave's ids, and what its wave intrinsics compute."""

from __future__ import annotations

import re
from functools import cache

from shaderlint.languages.device import WAVE_FUNCTION


def _each(names: str, meaning: str) -> dict[str, str]:
    return dict.fromkeys(names.split(), meaning)


NAMES = {
    **_each("WaveGetLaneIndex gl_SubgroupInvocationID subgroup_invocation_id", "lane"),
    **_each("__lane_id laneid gl_SubGroupInvocationARB", "lane"),
    **_each("gl_SubgroupID subgroup_id", "wave"),
    **_each("WaveGetLaneCount gl_SubgroupSize subgroup_size warpSize warpsize", "width"),
    **_each("gl_NumSubgroups num_subgroups WaveGetNumWaves", "waves"),
}
"""Variables, functions and WGSL's `@builtin` names."""
TILE_METHODS = {
    **_each("size num_threads", "width"),
    **{"thread_rank": "lane", "meta_group_rank": "wave", "meta_group_size": "waves"},
}
DIVISIONS: dict[tuple[str, float], int] = {
    division: width
    for width in (32, 64)
    for division in (("/", width), ("%", width), (">>", width.bit_length() - 1), ("&", width - 1))
}
"""The operations that split a thread's index by a wave's width."""
MATRIX_ACCESSES = {"coopMatLoad": False, "coopMatStore": True}
"""Whether each writes."""
HOST_WORDS = (
    *("requiredSubgroupSize", "required_subgroup_size", "subgroupSize", "subgroup_size"),
    *("minSubgroupSize", "min_subgroup_size", "subgroupMinSize", "subgroup_min_size"),
    *("WaveLaneCountMin", "WaveLaneCountMax", "computeSubGroupSize"),
)
"""By which a host pins the width, or asks for it."""

_MEANINGS = {
    "sum": r"WaveActive(Sum|CountBits)|subgroupAdd|__reduce_add",
    "sum before": r"WavePrefix(Sum|CountBits)|subgroupExclusiveAdd",
    "sum through": r"subgroupInclusiveAdd",
    "first": r"WaveReadLaneFirst|subgroupBroadcastFirst",
    "elect": r"WaveIsFirstLane|subgroupElect",
    "any": r"WaveActiveAnyTrue|subgroupAny|__any",
    "all": r"WaveActiveAllTrue|subgroupAll|__all",
    "ballot": r"WaveActiveBallot|subgroupBallot|__ballot",
    "at": r"WaveReadLaneAt|subgroup(Shuffle|Broadcast)|_*shfl",
    "xor": r"subgroupShuffleXor|_*shfl_xor",
    "up": r"subgroupShuffleUp|_*shfl_up",
    "down": r"subgroupShuffleDown|_*shfl_down",
    "same": r"WaveActive\w+|subgroup(Min|Max|Mul|And|Or|Xor|AllEqual)|__reduce\w*",
    "other": r"(?!subgroup(Memory)?Barrier|subgroupBallot)(Wave[A-Z]|Quad[A-Z]|subgroup)\w+",
}


@cache
def meaning_of(name: str) -> str | None:
    """`same` is some value that the wave shares, and `other` one for each of its threads."""
    plain = name.removesuffix("_sync")
    found = next((key for key, names in _MEANINGS.items() if re.fullmatch(names, plain)), None)
    return found or ("unknown" if WAVE_FUNCTION.match(name) and "Barrier" not in name else None)


@cache
def tells_lanes(name: str) -> bool:
    """Whether the width may show in what it gives. One value for the wave is right at any."""
    is_shared = meaning_of(name) in (None, "first", "same", "any", "all")
    return name in NAMES or not (is_shared or name.startswith("Quad"))
