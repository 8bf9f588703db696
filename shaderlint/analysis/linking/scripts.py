"""Dispatches whose shader is described field by field: WebGPU, Bevy, Godot, Python's OpenGL."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial

from shaderlint.analysis.device.interface import Wanted, entries_of, sizes_of
from shaderlint.analysis.device.kernels import EntryKey
from shaderlint.analysis.embedded.sources import Assembled, assembled
from shaderlint.analysis.embedded.strings import Strings
from shaderlint.analysis.evaluator import sources as src
from shaderlint.analysis.evaluator.frames import Expr, Frame, Path, Point, Variable, callee_name
from shaderlint.analysis.evaluator.writes import Write
from shaderlint.analysis.facts import MissingKernel
from shaderlint.analysis.host.counts import counts_of
from shaderlint.analysis.host.evaluator import HostEvaluator
from shaderlint.analysis.host.makers import Held, Makers, narrowed
from shaderlint.analysis.host.sites import Site
from shaderlint.analysis.linking.binds import PIPELINE, Binds
from shaderlint.analysis.linking.descriptors import Descriptor, Descriptors
from shaderlint.analysis.linking.extents import bound_extents
from shaderlint.analysis.linking.links import Link, Linking
from shaderlint.analysis.symbolic.rewrite import unknowns
from shaderlint.analysis.symbolic.terms import ZERO, Term, negate
from shaderlint.hosts.dispatches import RECEIVER, BindCall
from shaderlint.hosts.scripts import BEGINS_PASS, ITERATORS
from shaderlint.languages.entries import Shader
from shaderlint.languages.shaders import read_shader
from shaderlint.source.paths import name_of
from shaderlint.syntax import ir
from shaderlint.syntax.definitions import ShaderSource

_MAX_GUESSES = 4
_MAX_BINDS = 200


def is_scripted(site: Site) -> bool:
    language, api = site.call.frame.unit.language, site.row.api
    if api == "webgpu":
        return language in ("javascript", "rust", "python")
    return api == "godot" or (api == "opengl" and language == "python")


def link_script(ev: HostEvaluator, site: Site) -> Linking:
    return _Search(ev, site).linking()


def with_guesses(ev: HostEvaluator, site: Site, links: list[Link]) -> list[Link]:
    """Kernels are a guess where what tells them apart has no bearing on the counts that we see."""
    links = list({(link.key, link.conditions): link for link in links}.values())
    if len({link.key for link in links}) < 2:
        return links
    counted = set(unknowns(*counts_of(ev, site)))

    def is_guess(link: Link) -> bool:
        doubts = [u for u in unknowns(*link.conditions) if u.role in ("choice", "lost")]
        return not link.conditions or (bool(doubts) and counted.isdisjoint(doubts))

    return [link._replace(guess=link.guess or is_guess(link)) for link in links]


def _is_chosen_in_sight(link: Link) -> bool:
    roles = {each.role for each in unknowns(*link.conditions)}
    return bool(link.conditions) and roles.isdisjoint(("choice", "lost"))


class _PassBinds(Binds):
    """A new pass starts with nothing bound."""

    def __init__(self, evaluator: HostEvaluator, api: str) -> None:
        super().__init__(evaluator, api, False)
        self._rows = self._rows | {name: BindCall(name, (api,), 0) for name in BEGINS_PASS}

    def of_write(
        self, write: Write, point: Point, variable: Variable, path: Path, previous: src.Later
    ) -> src.Source | None:
        if isinstance(write.value, ir.Call) and callee_name(write.value) in BEGINS_PASS:
            return src.Given(ZERO)
        return super().of_write(write, point, variable, path, previous)


class _Search:
    def __init__(self, evaluator: HostEvaluator, site: Site) -> None:
        self._ev = evaluator
        self._site = site
        self._makers = Makers(evaluator)
        self._strings = Strings(self._makers)
        self._descriptors = Descriptors(self._makers, self._strings)
        self._binds = _PassBinds(evaluator, site.row.api)
        self._binds_seen = 0
        self._helper: Frame | None = None
        self._missing: list[MissingKernel] = []
        self._rival = ""
        """Why a shader that may be the one gave no link."""
        self._why = "no call that binds its pipeline was found"

    def linking(self) -> Linking:
        site, makers = self._site, self._makers
        given = site.receiver if site.row.shader == RECEIVER else site.argument(site.row.shader)
        bound = [(given, ())] if given else self._bound(self._last_bind(), ())
        found = [link for pipeline, held in bound for link in self._of_pipeline(pipeline, held)]
        if self._rival:
            # The one candidate that is left must not pass for certain.
            found, self._why = [k for k in found if _is_chosen_in_sight(k)], self._rival
        links = with_guesses(self._ev, site, found)
        kernels = {link.key for link in links}
        if site.row.counts and len({link.key for link in links if link.guess}) > _MAX_GUESSES:
            links, self._why = [], f"its pipeline may be any of {len(kernels)}"
        needs_caller = makers.needs_caller or (makers.any_instance and len(kernels) != 1)
        why = "" if links else self._why
        return Linking(tuple(links), why, needs_caller, missing=tuple(self._missing))

    def _last_bind(self) -> src.Source:
        receiver = self._site.receiver
        if receiver and isinstance(receiver.node, ir.Call) and self._ev.calls.enter(receiver):
            # `begin(pipeline).dispatch(…)`: the helper has run by then.
            return src.Passed(receiver, -1, (), (), True, src.nothing)
        return self._binds.at(self._site.call, PIPELINE, ())

    def _of_helper(self, passed: src.Passed, held: Held) -> list[tuple[Expr, Held]]:
        """A helper that binds leaves early only where it has failed, or has nothing to change."""
        frame = self._ev.calls.enter(passed.call)
        if frame is None:
            return []
        outer, self._helper = self._helper, frame
        inside = list(self._bound(self._binds.at_exit(frame, PIPELINE, ()), held))
        self._helper = outer
        if inside or self._binds.writes_in(frame, PIPELINE, ()):
            return inside
        return list(self._bound(passed.previous(), held))

    def _bound(self, source: src.Source | None, held: Held) -> Iterator[tuple[Expr, Held]]:
        self._binds_seen += 1
        match source if self._binds_seen < _MAX_BINDS else None:
            case src.Assigned(value=pipeline):
                yield pipeline, held
            case src.Passed() as passed:
                yield from self._of_helper(passed, held)
            case src.Branched(arms=arms):
                rest: Held | None = held
                for test, arm in arms:
                    holds = test()
                    if rest is not None and (inner := narrowed(rest, holds)) is not None:
                        yield from self._bound(arm(), inner)
                    rest = None if rest is None else narrowed(rest, negate(holds))
            case src.Carried(writes=writes, entry=entry, ended=ended):
                # What an earlier round bound counts only if nothing was bound before the loop.
                before = [] if ended else list(self._bound(entry(), held))
                yield from before or (b for _, each in writes for b in self._bound(each, held))
            case src.Initial(frame=frame) if frame is not self._helper:
                if frame.call is not None:
                    yield from self._bound(self._binds.at(frame.call, PIPELINE, ()), held)
                elif frame.closure is not None and _is_iterated(frame.closure):
                    yield from self._bound(self._binds.before(frame.closure, PIPELINE, ()), held)
                else:
                    self._makers.needs_caller = True

    def _of_pipeline(self, pipeline: Expr, held: Held) -> Iterator[Link]:
        self._why = f"`{pipeline.text}` could not be followed to a shader in the project"
        for descriptor in self._descriptors.of(pipeline, held, self._site.row.api):
            if shader := assembled(self._ev.db, descriptor.shader.pieces):
                yield from self._of_shader(descriptor, shader)

    def _of_shader(self, descriptor: Descriptor, shader: Assembled) -> Iterator[Link]:
        db, entry = self._ev.db, descriptor.entry
        source = shader.source
        if descriptor.defines:
            # Defines that change no size leave it the kernel that the file itself declares.
            defined = source._replace(defines=descriptor.defines)
            if any(
                sizes_of(db, EntryKey(source, n)) != sizes_of(db, EntryKey(defined, n))
                for n in range(len(entries_of(db, defined)))
            ):
                source = defined
        entries = [(n, e) for n, e in enumerate(entries_of(db, source)) if e.stage == "compute"]
        named = [(n, each) for n, each in entries if entry in (None, each.name)]
        if not descriptor.has_defines:
            named = [(n, each) for n, each in named if each.variant is None] or named
        name = name_of(source.path)
        if len({each.name for _, each in named}) > 1:
            self._rival = f"which of the entry points of {name} it runs is not known"
            return
        if not named:
            self._why = f"{name} has no compute entry point{f' named {entry}' if entry else ''}"
            known = tuple(each.name for _, each in entries)
            place = descriptor.entry_place if known and descriptor.is_certain else None
            if entry and place and _lacks(read_shader(db, source), source, entry):
                self._missing.append(MissingKernel(entry, place, source.path, known))
        evidence = f"written in {name}" if source.embedded else f"loaded from {name}"
        has_groups = self._site.row.api == "webgpu"
        for position, _ in named:
            function = source.embedded and read_shader(db, source).entries[position].function
            home = function.place.path if function else source.path
            key = EntryKey(source._replace(path=home), position)
            yield Link(
                key,
                evidence,
                descriptor.shader.held,
                len(named) > 1,
                partial(self._constant, descriptor, shader),
                partial(bound_extents, self._ev, self._site, key) if has_groups else None,
                lambda: descriptor.constants is not None,
            )

    def _constant(self, descriptor: Descriptor, shader: Assembled, wanted: Wanted) -> Term | None:
        if wanted.role != "specialization":
            return None
        key = str(wanted.path[0])
        if key in shader.numbers:
            return shader.numbers[key]
        given = (descriptor.constants or {}).get(key)
        return self._ev.value(*given) if given else None


def _is_iterated(maker: Point) -> bool:
    """Whether a statement calls the function that it makes at once, as `forEach` does."""
    return maker.step.kind == "code" and not ITERATORS.isdisjoint(maker.step.code.texts)


def _lacks(shader: Shader, source: ShaderSource, function: str) -> bool:
    is_whole = shader.complete and not (source.embedded and source.embedded.gaps)
    return is_whole and function not in shader.function_names
