"""The maths functions of every language and its usual libraries, by what they compute."""

from __future__ import annotations

from collections.abc import Callable

from shaderlint.syntax.ir import NumberKind


def _all_mean(meaning: str, names: str) -> dict[str, str]:
    return dict.fromkeys(names.split(), meaning)


ELEMENTWISE = {
    **_all_mean("min", "min Min MIN fmin fminf umin mini minf minimum __min"),
    **_all_mean("max", "max Max MAX fmax fmaxf umax maxi maxf maximum __max"),
    **_all_mean("clamp", "clamp Clamp clampi clampf"),
    **_all_mean("abs", "abs Abs fabs fabsf absi"),
    **_all_mean("ceil", "ceil Ceil Ceiling ceilf CeilToFloat"),
    **_all_mean("floor", "floor Floor floorf FloorToFloat"),
    **_all_mean("round", "round Round roundf rint"),
    **_all_mean("trunc", "trunc Truncate truncf"),
    **_all_mean("int ceil", "CeilToInt CeilToInt32 ceili"),
    **_all_mean("int floor", "FloorToInt FloorToInt32 floori"),
    **_all_mean("int round", "RoundToInt RoundToInt32 roundi lround lrint ToInt32"),
    **_all_mean("int trunc", "TruncToInt parseInt"),
    **_all_mean("sqrt", "sqrt Sqrt sqrtf"),
    **_all_mean("log2", "log2 Log2 log2f"),
    **_all_mean("pow", "pow Pow powf"),
    **_all_mean("*", "__mul24 __umul24 imul wrapping_mul saturating_mul checked_mul"),
    **_all_mean("+", "wrapping_add saturating_add checked_add"),
    **_all_mean("multiple", "is_multiple_of"),
    **_all_mean("mad", "mad fma fmaf"),
    **_all_mean("round up", "div_ceil DivideAndRoundUp"),
    **_all_mean("/", "DivideAndRoundDown"),
    **_all_mean("align", "next_multiple_of"),
    **_all_mean("select", "select"),
    **_all_mean("<", "lessThan"),
    **_all_mean("<=", "lessThanEqual"),
    **_all_mean(">", "greaterThan"),
    **_all_mean(">=", "greaterThanEqual"),
    **_all_mean("==", "equal"),
    **_all_mean("!=", "notEqual"),
    **_all_mean("!", "not"),
    **_all_mean("&&", "and"),
    **_all_mean("||", "or"),
    **_all_mean("same", "Number nonuniformEXT WaveReadLaneFirst"),
}
"""Functions that work on each component of a vector in turn."""

TEST_COMES_LAST = ("wgsl", "csharp")
"""WGSL and Unity.Mathematics have `select(if_false, if_true, test)`; HLSL has the reverse."""

OF_PACKAGES = _all_mean(
    "round up",
    "CoreUtils.DivRoundUp HDUtils.DivRoundUp triton.cdiv cuda.ceil_div at.ceil_div cute.ceil_div "
    "cutlass.ceil_div raft.ceildiv cuda.ATenCeilDiv device.divUp cudev.divUp cv.divUp",
)
"""Libraries' own, where their source is not in the tree."""


def _next_power(n: int) -> int:
    return 1 << (n - 1).bit_length()


def _previous_power(n: int) -> int:
    return 1 << n.bit_length() - 1


def _closest_power(n: int) -> int:
    low, high = _previous_power(n), _next_power(n)
    return low if n - low < high - n else high


OF_CONSTANTS: dict[str, Callable[[int], int]] = {
    **dict.fromkeys(("NextPowerOfTwo", "ceilpow2", "RoundUpToPowerOfTwo"), _next_power),
    **dict.fromkeys(("bit_ceil", "next_power_of_two", "nearest_po2"), _next_power),
    **dict.fromkeys(("PreviousPowerOfTwo", "bit_floor"), _previous_power),
    "ClosestPowerOfTwo": _closest_power,
    "ceillog2": lambda n: (n - 1).bit_length(),
    "floorlog2": lambda n: n.bit_length() - 1,
}
"""Library functions that are worked out only for a positive whole number."""


def _reversed(n: int) -> int:
    return int(f"{n:032b}"[::-1], 2)


def _field(offset: int, bits: int) -> int:
    return (1 << min(bits, 32)) - 1 << min(offset, 32)


_ON_BITS: dict[str, Callable[..., int]] = {
    "countbits bitCount countOneBits __popc": int.bit_count,
    "reversebits bitfieldReverse reverseBits __brev": _reversed,
    "firstbithigh findMSB firstLeadingBit": lambda n: n.bit_length() - 1,
    "firstbitlow findLSB firstTrailingBit": lambda n: (n & -n).bit_length() - 1,
    "countLeadingZeros __clz": lambda n: 32 - n.bit_length(),
    "__ffs": lambda n: (n & -n).bit_length(),
    "bitfieldExtract extractBits": lambda n, at, bits: (n & _field(at, bits)) >> at,
    "bitfieldInsert insertBits": lambda n, new, at, bits: (
        n & ~_field(at, bits) | new << min(at, 32) & _field(at, bits)
    ),
}
ON_BITS = {name: function for names, function in _ON_BITS.items() for name in names.split()}
"""On unsigned 32-bit numbers."""

REDUCTIONS: dict[str, NumberKind] = {"any": "bool", "all": "bool", "dot": "float"}

NAMESPACES = frozenset(
    {"Math", "Mathf", "MathF", "math", "np", "numpy", "cp", "cupy", "Convert", "glm", "FMath"}
    | {"Vector2", "Vector3", "Vector2Int", "Vector3Int", "CoreUtils", "HDUtils", "triton"}
)
"""Names that stand before a dot as a library, and not as the function's first argument."""
