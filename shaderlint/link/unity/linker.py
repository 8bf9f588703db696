"""From a Unity dispatch to its kernels, and from a `FindKernel` to the kernel that it lacks."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from shaderlint.evaluator.frames import Expr
from shaderlint.facts import MissingKernel
from shaderlint.findings import Assumption
from shaderlint.flow.engine import Engine
from shaderlint.flow.modelled import operands_of, receiver_of
from shaderlint.flow.objects import compatible, together
from shaderlint.flow.pieces import GAP, literal_of
from shaderlint.flow.texts import Spelling
from shaderlint.kernels.interface import entries_of, kernel_names
from shaderlint.kernels.kernels import EntryKey, KernelKey
from shaderlint.link.links import Link, Linking
from shaderlint.link.sites import Site, calls_above
from shaderlint.link.unity.guessing import shaders_with_kernel
from shaderlint.link.unity.handles import Handles, Shader, path_of
from shaderlint.link.unity.kernels import Choice, choices_of, entries_for
from shaderlint.link.unity.properties import Properties
from shaderlint.models import unity as api
from shaderlint.source.paths import name_of
from shaderlint.symbolic.rewrite import unknowns
from shaderlint.syntax.definitions import ShaderSource


class _Pair(NamedTuple):
    shader: Shader
    choice: Choice
    keys: list[EntryKey]


class UnityLinker:
    def __init__(self, evaluator: Engine) -> None:
        self._ev = evaluator
        self._handles = Handles(evaluator)

    def link(self, site: Site) -> Linking:
        handle, kernel = map(site.modelled.expr, (site.launch.kernel, site.launch.number))
        if handle is None or kernel is None:
            return Linking(unlinked="the call names no shader and kernel")
        choices = choices_of(self._handles, kernel)
        is_open = any(c.is_open for c in choices) or any(
            s.is_open for s in self._handles.known(handle)
        )
        if is_open:
            return Linking(unlinked="its caller chooses the kernel", is_open=True)
        pairs, links = self._pairs(handle, kernel), []
        for shader, choice, keys in pairs:
            held = together(shader.conditions, choice.conditions) or ()
            evidence, assumed = f"{choice.evidence}; {shader.evidence}", shader.assumptions
            if choice.is_key:
                assumed += (Assumption("bare-word", f"`{choice.name}` names the kernel"),)
            for key in keys:
                given = Properties(self._handles, site, handle, key)
                # Which variant runs is up to the platform, which the host may well ask too.
                coexists = not (shader.tied or GAP in choice.name or len(keys) > 1)
                family = key.source, entries_of(self._ev.db, key.source)[key.position].name
                link = Link(key, evidence, held, coexists, assumed, given.argument, given.bound)
                links.append(link._replace(family=family, is_variant=len(keys) > 1))
        return Linking(tuple(links), "" if links else _why_not(pairs, kernel))

    def queried(self, call: Expr, site: Site, root: str) -> list[KernelKey]:
        """The kernels whose size a call asks for."""
        handle, kernel = receiver_of(call), operands_of(call)[0]
        launched = site.modelled.expr(site.launch.kernel)
        if handle is None:
            return []
        if launched is None or self._holders(handle).isdisjoint(self._holders(launched)):
            return [key for pair in self._pairs(handle, kernel) for key in pair.keys]
        # The same field: a base class may ask of it, and only the subclass tell what it holds.
        source, choices = ShaderSource(root), choices_of(self._handles, kernel)
        return [EntryKey(source, at) for c in choices for at in entries_for(self._ev.db, root, c)]

    def _holders(self, handle: Expr) -> set[object]:
        return {(e.holders[-1:], path_of(e)) for e in self._ev.objects.of(handle) if e.holders}

    def _pairs(self, handle: Expr, kernel: Expr) -> list[_Pair]:
        callers = [call.frame.unit.path for call in reversed([handle, *calls_above(handle.frame)])]
        pairs = []
        for choice in choices_of(self._handles, kernel):
            scripts = [*callers, choice.script] if choice.script else callers
            name = choice.name if choice.name.isidentifier() else ""
            for shader in self._handles.resolved(handle, scripts, name):
                if compatible(shader.conditions, choice.conditions):
                    root = shader.root
                    positions = entries_for(self._ev.db, root, choice) if root else ()
                    keys = [EntryKey(ShaderSource(root), at) for at in positions]
                    pairs.append(_Pair(shader, choice, keys))
        return pairs

    def missing(self, path: str) -> Iterator[MissingKernel]:
        """The names that a file asks of a shader that has no such kernel."""
        handles = self._handles
        asked = filter(None, (call.expr("name") for call in handles.calls(path, api.HAS_KERNEL)))
        tested = {name.text for each in asked for name in handles.texts.of(each)}
        for call in handles.calls(path, api.FIND_KERNEL):
            self._ev.effort.steps = 0
            handle, given = call.expr("this"), call.expr("name")
            if (
                handle
                and given
                and given.frame.function not in given.frame.unit.mentioning("catch")
            ):
                names = (name for name in handles.texts.of(given) if name.text not in tested)
                yield from filter(None, (self._lacking(handle, given, name) for name in names))

    def _lacking(self, handle: Expr, given: Expr, name: Spelling) -> MissingKernel | None:
        db, handles, literal = self._ev.db, self._handles, literal_of(name.pieces)
        if not name.plain or (literal is None and name.conditions):
            return None
        scripts = [(literal or given).frame.unit.path, given.frame.unit.path]
        known = [s for s in handles.known(handle) if compatible(s.conditions, name.conditions)]
        every = handles.resolved(handle, scripts)
        held = [each for each in every if compatible(each.conditions, name.conditions)]
        if not held or any(not each.root or (each.assumptions and each.tied) for each in held):
            return None
        # Where the handle may hold a shader that was not seen, any shader could be the one meant.
        if not all(each.root for each in known) and shaders_with_kernel(db, name.text):
            return None
        names = [kernel_names(db, each.root) for each in held]
        if any(name.text in each or not each for each in names):
            return None
        # Of a field's values, the one that the shader has may well be the last written.
        if any(leaf.data.detail == "writer" for leaf in unknowns(*name.conditions)):
            if any(other.text in each for other in handles.texts.of(given) for each in names):
                return None
        assumed = tuple(a for each in held for a in each.assumptions)
        return MissingKernel(name.text, (literal or given).place, held[0].root, names[0], assumed)


def _why_not(pairs: list[_Pair], kernel: Expr) -> str:
    for shader, choice, _ in pairs:
        if not shader.root:
            return shader.evidence
        file = name_of(shader.root)
        if not choice.is_known or choice.is_key:
            return f"`{kernel.text}` could not be followed to one of the kernels of {file}"
        name = choice.name.replace(GAP, "…")
        wanted = f'named "{name}"' if name else choice.number
        return f"{file} has no kernel {wanted}"
    return "its shader and its kernel are chosen in branches that rule each other out"
