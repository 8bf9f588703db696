"""How far shaderlint follows any one input. Each limit is far above what real code needs."""

import sys
from collections.abc import Callable
from typing import TypeVar


class LimitExceeded(Exception):
    """The message says which limit; whoever catches it adds the file."""


MAX_INCLUDE_DEPTH = 64
MAX_INCLUDES = 20_000
"""Files read for one root, counting a file each time that it is read."""
MAX_MACRO_CHANGES = 1_000_000
"""`#define` and `#undef` lines obeyed for one root."""
MAX_EXPANSION = 200_000
"""Tokens that one use of a macro may go through."""
MAX_UNIT_EXPANSION = 3_000_000
"""Tokens that all the macros of one root may go through."""
MAX_MACRO_NESTING = 64
"""Macro calls inside each other's arguments, and brackets in an `#if`."""
MAX_RESPONSE_FILES = 64
"""Those read for one compiler's command."""
MAX_PATTERN_WILDCARDS = 8
"""Runs of `*` in one ignore pattern. The time that a match can take is exponential in them."""
MAX_BRACKET_NESTING = 256
MAX_SCOPE_NESTING = 64
"""Namespaces and classes inside each other."""
MAX_VARIANTS = 32
"""Sets of defines tried for one shader, beyond those that its author or the user wrote down."""
MAX_CALL_DEPTH = 16
"""Calls inlined inside each other."""
MAX_INLINED_CALLS = 1000
"""Calls inlined below one outermost call."""
MAX_INLINED_STATEMENTS = 2000
"""In a function that is inlined. Each call of it has them all to go through again."""
MAX_BRANCHES = 200
"""Arms of one `if` or `switch` in which the earlier arms' tests are known to have failed."""
MAX_VALUE_DEPTH = 220
"""Expressions and assignments followed back, one behind the other, for one value."""
MAX_EVALUATION_STEPS = 8_000
"""Expressions valued for one kernel."""
MAX_MACHINE_STEPS = 12_000
"""For one run of a group. An expression is a step, or several if worked out for many threads."""
MAX_LOOP_STEPS = 2_400
"""Of those, for the rounds of one loop that are run one by one."""
MAX_REPEATED_STEPS = 2_400
"""A kernel whose runs have taken more is not run again for other arguments."""
MAX_MACHINE_DEPTH = 500
"""Operations followed back, one behind the other, for one value in such a run."""
MAX_DISPATCH_STEPS = 6000
"""Expressions valued for one dispatch."""
MAX_LINK_STEPS = 3000
"""The same, on the way to its kernel."""
MAX_TEST_STEPS = 40
"""The same, for what one branch tests."""
STEPS_FOR_FILE = 50
"""Counted against a dispatch's, for each file in which a caller or a writer is read."""
MAX_KERNEL_TERM = 600
"""Operators and operands in one of a kernel's values, written out."""
MAX_HOST_TERM = 250
MAX_ALTERNATIVES = 12
"""Different values that one host number, or one piece of a string, may have."""
MAX_OBJECTS = 96
"""Ways in which one handle or string may have been made."""
MAX_TEXT_LENGTH = 1_000_000
"""Characters in a string that a host puts together."""
MAX_GUESSES = 8
"""Shaders that one dispatch may be said to launch, where nothing tells which."""
MAX_ENTRY_GUESSES = 3
"""The same, for the entry points of one shader."""
MAX_JUMPS = 5
"""From a value to its function's callers or its variable's writers, one behind the other."""
MAX_JUMPS_FOR_TEST = 3
MAX_STORES_FOR_TEST = 8
"""The same, and the writes of one variable, for what only decides a branch or an index."""
MAX_FIELD_DEPTH = 2
"""Fields inside each other, for which the object that holds them is followed."""
MAX_WRAPPER_DEPTH = 6
"""Calls between a dispatch and the code that chose its kernel and its count."""
MAX_BLIND_CALLERS = 2
"""How far up to look for whoever chose a pipeline that could not be followed."""
MAX_ROUTES = 20_000
"""Chains of calls that lead to the dispatches of one file."""
MAX_ROUTES_MEETING = 12
"""Such chains through one function, for which each of its callers is followed apart."""
MAX_ROUTES_IN_CLOSURE = 3
"""The same, for the callers of a closure's maker, which can share none of their work."""
MAX_EFFECT_DEPTH = 4
"""Calls between a statement and an upload or an assert that it leads to."""
MAX_EFFECT_NAMES = 2000
"""Names of functions looked up below one call, to show that it leaves a variable alone."""
MAX_FILES_FOR_FLAG = 1
MAX_FILES_FOR_PART = 3
MAX_FILES_FOR_NUMBER = 10
MAX_FILES_FOR_OBJECT = 40
"""Files searched for the callers or the writers that give one value of each kind."""
MAX_HEADERS_TO_FOLLOW = 80
"""A CUDA file that includes more is followed only to as few files as a number is."""
MAX_FILES_FOR_CHANGES = 4
"""Files searched for the calls that fill a buffer or a descriptor set."""
MAX_BINDINGS = 32
"""Entries read of one bind group, root signature or update of descriptors."""
MAX_VIEWS = 6
"""Views, mappings and casts between a handle and its object."""
MAX_STACK_FRAMES = 8000
"""The evaluator recurses about a dozen Python frames for each level of `MAX_VALUE_DEPTH`."""
_ROOMY_FRAME_WORDS = 1 << 17

F = TypeVar("F", bound=Callable[..., object])


def allow_deep_recursion() -> None:
    sys.setrecursionlimit(max(sys.getrecursionlimit(), MAX_STACK_FRAMES))


def on_roomy_stack(function: F) -> F:
    """For a function under which the evaluator runs.

    Python keeps frames in blocks of 16 KB, and asks the system for one each time that a recursion
    crosses a block's end. A very large frame gets a larger block, whose rest holds those under it.
    """
    function.__code__ = function.__code__.replace(co_stacksize=_ROOMY_FRAME_WORDS)
    return function
