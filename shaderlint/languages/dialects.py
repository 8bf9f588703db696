"""How each language treats numbers, names and arguments."""

from __future__ import annotations

from typing import NamedTuple


class Dialect(NamedTuple):
    shader: bool = False
    float_division: bool = False
    """`/` gives a fraction even on integers."""
    script: bool = False
    """Functions see the variables of the file's top-level statements."""
    assignment_declares: bool = False
    explicit_this: bool = False
    shares_objects: bool = False
    """A callee can change the fields of an object that it is passed."""
    tail_returns: bool = False
    declares_in_values: bool = False
    """A pattern after the `=` can bind a name that no type stands before."""
    reflection: frozenset[str] = frozenset()
    """Words by which code writes a variable, or runs a function, that it does not name."""


DIALECTS = {
    "hlsl": Dialect(shader=True),
    "glsl": Dialect(shader=True),
    "slang": Dialect(shader=True),
    "wgsl": Dialect(shader=True),
    "cpp": Dialect(),
    "csharp": Dialect(
        shares_objects=True, reflection=frozenset({"SetValue", "SendMessage", "Invoke"})
    ),
    "rust": Dialect(explicit_this=True, tail_returns=True, declares_in_values=True),
    "gdscript": Dialect(
        shares_objects=True, reflection=frozenset({"set", "call", "callv", "emit", "emit_signal"})
    ),
    "javascript": Dialect(
        float_division=True,
        script=True,
        explicit_this=True,
        shares_objects=True,
        declares_in_values=True,
        reflection=frozenset({"Reflect", "eval", "defineProperty", "dispatchEvent", "emit"}),
    ),
    "python": Dialect(
        float_division=True,
        script=True,
        assignment_declares=True,
        declares_in_values=True,
        explicit_this=True,
        shares_objects=True,
        reflection=frozenset({"globals", "vars", "__dict__", "exec"}),
    ),
}

CONSTANT_QUALIFIERS = frozenset({"const", "constexpr", "constinit", "enumerator"})
OUT_QUALIFIERS = frozenset({"out", "inout", "ref"})
EXIT_CALLS = frozenset(
    {"exit", "_exit", "abort", "quick_exit", "terminate", "Exit", "panic!", "__trap", "quit"}
)
ASSERTION_WORDS = ("assert", "check", "verify", "ensure")
ADDRESS_METHODS = frozenset({"GetAddressOf", "ReleaseAndGetAddressOf", "put", "put_void"})
"""Smart pointers' ways of writing `&`."""
SMART_POINTERS = frozenset({"shared_ptr", "unique_ptr", "TSharedPtr", "TSharedRef", "TUniquePtr"})
WRAPPER_TYPES = frozenset(
    {
        *SMART_POINTERS,
        *("weak_ptr", "optional", "ComPtr", "CComPtr", "com_ptr"),
        *("atomic", "Atomic", "ptr", "Nullable", "ConstantBuffer", "ParameterBlock"),
        *("Box", "Rc", "Arc", "Option", "Result", "Res", "ResMut", "Ref", "RefCell"),
        "TRefCountPtr",
    }
)
"""Generic types that stand for the one value inside them."""
CONSTRUCTING_FUNCTIONS = frozenset({"make_unique", "make_shared", "MakeShared", "MakeUnique"})
"""They hand their arguments to the constructor of their type argument."""
SEQUENCE_TYPES = frozenset({"vector", "array", "span", "Vec", "List", "NativeArray", "TArray"})
UNWRAPPING_METHODS = frozenset(
    {"get", "Get", "value", "unwrap", "expect", "clone", "as_ref", "into", "try_into", "c_str"}
)
"""Library methods that, given no argument that matters, give the value that they are called on."""
UNWRAPPING_FUNCTIONS = frozenset({"Some", "Ok", "move", "forward", "NonUniformResourceIndex"})
