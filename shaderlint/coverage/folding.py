"""A long row of groups that the host folds into a rectangle, to stay under an API's limit."""

from __future__ import annotations

from dataclasses import replace

from shaderlint.coverage.cover import footprint
from shaderlint.coverage.trials import Trial
from shaderlint.coverage.ways import Way
from shaderlint.facts import Run
from shaderlint.symbolic.division import leaves
from shaderlint.symbolic.terms import GROUP, ONE, apply

_BOTH = GROUP[0] | GROUP[1]


def unfolded(run: Run) -> Run:
    """The same run with its groups in one row, where the kernel only uses their flat number."""
    x, y, z = run.counts
    if y.value == 1 or run.size[1].value != 1:
        return run
    if leaves(x).keys() & leaves(y).keys():
        # Everyday sizes fit in the first row.
        rows = Trial(run.dispatch, Way((y,)), x)
        is_flat = set(rows.groups) == {1} and _is_flattened(run)
        return replace(run, counts=(x, ONE, z)) if is_flat else run
    if x.integer and y.value is None and _is_flattened(run, x.integer):
        return replace(run, counts=(apply("*", y, x, origin=y.origin), ONE, z))
    return run


def _is_flattened(run: Run, width: int | None = None) -> bool:
    along_x, along_y = (footprint(run.kernel.behaviour, axis) for axis in range(2))
    if along_x.guards or along_y.guards:
        return False
    placed = [each.whole for each in along_x.coordinates if each.whole.ids & _BOTH == _BOTH]
    if len(placed) < max(len(along_x.coordinates), len(along_y.coordinates)):
        return False
    for index in placed if width else ():
        step, row = (s and run.bind(s).value for s in (along_x.slope(index), along_y.slope(index)))
        if not step or row != step * (width or 0):
            return False
    return bool(placed) or width is None
