"""What a rule is given.

A rule module has one or more of these functions, each yielding findings:

- `check_kernel(usage: Usage, context: Context)`, once for each kernel;
- `check_dispatch(dispatch: Dispatch, runs: Sequence[Run], context: Context)`, once for each way
  that a dispatch is reached, with the kernels that it launches;
- `check_name(missing: MissingKernel)`.

Findings of one rule at one place are merged afterwards, and so are their related places.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import NamedTuple

from shaderlint.facts import Dispatch, Kernel, Usage
from shaderlint.syntax.code import Code
from shaderlint.targets import Target


class Context(NamedTuple):
    targets: Callable[[Kernel | None, Dispatch | None], Sequence[Target]]
    """The targets that a kernel, a dispatch or the two together must run on."""
    siblings: Sequence[Usage] = ()
    """For `check_kernel`: every kernel of the same root file, this one included."""
    helper_users: Callable[[str], Sequence[Usage]] = lambda path: ()
    """For `check_kernel`: every kernel in the project that reads an id in a helper in that file."""
    knows_wave_size: Callable[[], bool] = bool
    """For `check_kernel`: whether some host code pins the wave's width, or asks for it."""
    may_share_work: Callable[[Dispatch], bool] = lambda dispatch: True
    """For `check_dispatch`: whether other host code may do a part of the data, such as its tail."""
    is_rounded_up: Callable[[tuple[str, ...]], bool] = lambda value: False
    """For `check_dispatch`: whether another dispatch rounds up a value that is so spelt."""
    idles_past: Callable[[Kernel, Sequence[Code]], bool] = lambda kernel, guards: False
    """For `check_dispatch`: whether the threads that some tests turn away do nothing."""
    is_capped: Callable[[str, bool], bool] = lambda name, is_capacity: False
    """For `check_dispatch`: whether other host code tests against a capacity, or limits a field."""
