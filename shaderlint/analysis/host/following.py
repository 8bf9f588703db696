"""The steps that every tracer of handles takes alike."""

from __future__ import annotations

from shaderlint.analysis.evaluator import sources as src
from shaderlint.analysis.evaluator.frames import Expr, Part, Path, Variable
from shaderlint.analysis.evaluator.writes import root_of
from shaderlint.analysis.host.evaluator import PARAMETER, HostEvaluator
from shaderlint.analysis.symbolic.rewrite import unknowns
from shaderlint.analysis.symbolic.terms import Term, apply, const, unknown
from shaderlint.syntax import ir


def variable_at(ev: HostEvaluator, access: Expr, path: Path) -> tuple[Variable, Path] | None:
    """The variable that an access reads, and the path in it. None for a member of some value."""
    node, frame = access.node, access.frame
    if isinstance(node, ir.Member) and root_of(node) is not node:
        variable = ev.qualified(access)
        return None if variable is None else (variable, path)
    if isinstance(node, ir.Name) and node.name == "this" and path and isinstance(path[0], str):
        return ev.names.field(ev.names.own_class(frame), path[0], frame), path[1:]
    return ev.names.variable(access), path


def comes_from_caller(key: Part) -> bool:
    """Whether an index depends on a parameter of a probe."""
    details = (each.data.detail for each in (unknowns(key) if isinstance(key, Term) else ()))
    return any(isinstance(detail, tuple) and detail[0] is PARAMETER for detail in details)


def is_chosen(several: src.Several, position: int) -> Term:
    """The condition that a value comes from one of its sources."""
    return apply("==", unknown(several.key, several.label, "choice", "int"), const(position))
