"""Where a Rust value comes from when no name or type in the code leads to it."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

from shaderlint.analysis.evaluator.frames import (
    Expr,
    Frame,
    Path,
    Stored,
    callee_name,
)
from shaderlint.hosts import scripts
from shaderlint.index.lookup import Found
from shaderlint.limits import MAX_ALTERNATIVES
from shaderlint.source.words import files_with
from shaderlint.syntax import definitions, ir
from shaderlint.syntax.units import host_unit

if TYPE_CHECKING:
    from shaderlint.analysis.host.evaluator import HostEvaluator


def is_tuple_field(this: Expr, path: Path) -> bool:
    return this.frame.unit.language == "rust" and bool(path) and not isinstance(path[0], str)


def tuple_structs_made(ev: HostEvaluator, method: Frame) -> Iterator[Expr]:
    """A tuple struct's fields have no names to search for, so each call that makes one is taken."""
    owner = ev.names.own_class(method)
    for word in ("Self", owner.definition.name) if owner else ():
        for call, _ in _calls(ev, method.unit, word, word):
            made = ev.types.constructed(call)
            if made and made.record == owner:
                yield call


def only_owner(ev: HostEvaluator, unit: definitions.Unit, name: str) -> Found | None:
    """Rust infers types that we can't, but a field's name may belong to one struct alone."""
    named = unit.named(name) if unit.language == "rust" else ()
    fields = [d for d in named if isinstance(d, definitions.Variable) and d.scope]
    return ev.lookup.owner(unit, fields[0].scope) if len(fields) == 1 else None


def own_item(ev: HostEvaluator, call: Expr, path: Path) -> tuple[Found, Path] | None:
    """A library's iterator, such as a Bevy query, may hand back one of the project's structs."""
    at = next((at for at, part in enumerate(path) if isinstance(part, str)), 0)
    record = only_owner(ev, call.frame.unit, str(path[at])) if at else None
    return (record, path[at:]) if record else None


def internal_asset(ev: HostEvaluator, handle: Stored) -> Expr | None:
    """The file that Bevy's `load_internal_asset!` puts behind a constant handle."""
    loading = set(files_with(ev.db, scripts.LOADS_HANDLE))
    paths = [path for path in files_with(ev.db, handle.name) if path in loading]
    for unit in filter(None, (host_unit(ev.db, path) for path in paths[:MAX_ALTERNATIVES])):
        for call, node in _calls(ev, unit, handle.name, scripts.LOADS_HANDLE + "!"):
            given = [call.at(argument) for argument in node.arguments[1:3]]
            if given[1:] and isinstance(given[0].node, ir.Name):
                if ev.names.variable(given[0]) == handle:
                    return given[1]
    return None


def _calls(
    ev: HostEvaluator, unit: definitions.Unit, word: str, callee: str
) -> Iterator[tuple[Expr, ir.Call]]:
    """The calls of one name, in the statements that mention a word."""
    for point in ev.mentions.in_unit(unit, word):
        for node in point.expr.node.walk():
            if isinstance(node, ir.Call) and callee_name(node) == callee:
                yield point.expr.at(node), node
