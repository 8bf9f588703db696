"""From the ways in which a pipeline was made to the kernels that a dispatch of it runs."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from shaderlint.analysis.device.interface import Entry, entries_of
from shaderlint.analysis.device.kernels import EntryKey
from shaderlint.analysis.embedded import pieces as embedded
from shaderlint.analysis.embedded.sources import SIGN, assembled
from shaderlint.analysis.facts import MissingKernel
from shaderlint.analysis.host.sites import Site
from shaderlint.analysis.linking.arguments import Arguments
from shaderlint.analysis.linking.clues import HOLE, Clue, Piece, Trail, Trails
from shaderlint.analysis.linking.defines import defines_in
from shaderlint.analysis.linking.links import Link, Linking
from shaderlint.analysis.linking.loaders import added_inside, writes_defines
from shaderlint.analysis.linking.resolving import entry_positions, roots_of
from shaderlint.analysis.linking.tracing import Tracer
from shaderlint.analysis.symbolic.rewrite import assuming
from shaderlint.hosts import loading
from shaderlint.languages.shaders import read_shader
from shaderlint.source.files import read_source
from shaderlint.source.kinds import language_of
from shaderlint.source.paths import name_of
from shaderlint.source.place import Place
from shaderlint.syntax.definitions import ShaderSource

_MAX_ENTRIES = 3
_MAX_INSTANCES = 4
_MAX_GUESSES = 8
_MAX_SHADERS = 16
_LONGEST_QUOTE = 60


def _quoted(clue: Clue) -> str:
    text = clue.text.replace(HOLE, "…")[-_LONGEST_QUOTE:]
    return f"`{text}`" if clue.is_symbol else f'"{text}"'


class Pipelines:
    """Lives for one dispatch."""

    def __init__(self, tracer: Tracer, site: Site) -> None:
        self._tracer = tracer
        self._ev = tracer.ev
        self._db = tracer.ev.db
        self._site = site
        self._missing: list[MissingKernel] = []
        self._why = ""

    def linking(self, trails: Trails, why: str) -> Linking:
        """`why` is the reason to give where no trail names a shader."""
        named = self._tracer.decisive(trails)
        links = [
            link
            for trail in named or trails
            for link in (self._of_named(trail) if named else self._of_word(trail))
        ]
        # A mesh dispatch launches the task shader, where the pipeline has one.
        links = [link for link in links if self._entry(link).stage == "task"] or links
        of_any_object = any(trail.from_caller for trail in trails)
        limit = _MAX_INSTANCES if of_any_object else _MAX_GUESSES
        links = self._settled(self._possible(links), limit)
        missing = tuple(dict.fromkeys(self._missing))
        return Linking(tuple(links), "" if links else self._why or why, missing=missing)

    def _entry(self, link: Link) -> Entry:
        assert isinstance(link.key, EntryKey)
        return entries_of(self._db, link.key.source)[link.key.position]

    def _possible(self, links: list[Link]) -> list[Link]:
        """Without those that the branches around the dispatch rule out."""
        if len({link.key for link in links}) < 2 or not any(link.conditions for link in links):
            return links
        here = assuming(self._site.branches(self._ev))
        return [link for link in links if all(here(c).value != 0 for c in link.conditions)]

    def _settled(self, links: list[Link], max_guesses: int) -> list[Link]:
        unique: dict[object, Link] = {}
        for link in links:
            unique.setdefault((link.key, link.conditions), link)
        shaders = {self._family(link) for link in unique.values()}
        guesses = {self._family(link) for link in unique.values() if link.guess}
        if len(shaders) > _MAX_SHADERS or len(guesses) > max_guesses:
            self._why = f"its pipeline may be any of {len(shaders)} shaders"
            return []
        if len({link.key for link in links}) == 1:
            shared = [c for c in links[0].conditions if all(c in k.conditions for k in links)]
            return [links[0]._replace(conditions=tuple(shared), guess=False)]
        return [k._replace(guess=k.guess and len(shaders) > 1) for k in unique.values()]

    def _family(self, link: Link) -> object:
        """The same for a shader's twins in other languages."""
        assert isinstance(link.key, EntryKey)
        source, entry = link.key.source, self._entry(link)
        is_sole = len({each.name for each in entries_of(self._db, source)}) == 1
        return link.evidence, "" if is_sole else entry.name

    def _of_named(self, trail: Trail) -> Iterator[Link]:
        for clue in filter(self._tracer.is_shader, trail.clues):
            if not clue.is_symbol and SIGN.search(clue.text):
                yield from self._of_text(trail, clue)
                continue
            roots = roots_of(self._db, clue)
            if not roots and not self._why:
                stage = "compute" if self._site.row.stage == "compute" else "mesh or task"
                self._why = f"no {stage} shader in the project is named {_quoted(clue)}"
                if HOLE + "." in clue.text:
                    self._why = f"its shader's name, {_quoted(clue)}, is only known at run time"
            verb = "made from" if clue.is_symbol else "loaded from"
            yield from self._of_roots(trail, clue, roots, f"{verb} {_quoted(clue)}")

    def _of_word(self, trail: Trail) -> Iterator[Link]:
        """Where the data runs out, a bare word given to a loader may be a shader's stem."""
        for clue in trail.clues if trail.calls or trail.slot else ():
            roots = roots_of(self._db, clue)
            if roots and all(name_of(r).lower().startswith(clue.text.lower() + ".") for r in roots):
                evidence = f"loaded by the name {_quoted(clue)}"
                yield from self._of_roots(trail._replace(guess=True), clue, roots, evidence)
                return

    def _of_roots(
        self, trail: Trail, clue: Clue, roots: Sequence[str], evidence: str
    ) -> Iterator[Link]:
        if roots[1:]:
            # A loader may be given the folder apart from the file.
            words = [f"/{each.text.strip('/').lower()}/" for each in trail.clues if each.text]
            roots = [r for r in roots if any(word in r.lower() for word in words)] or roots
        # Twins differ in language, or lie in a folder that is named for theirs.
        kinds = {(language_of(self._db, root), "hlsl" in root.lower().split("/")) for root in roots}
        if len(kinds) < len(roots):
            roots = [root for root in roots if self._positions(ShaderSource(root), ())]
        if len(kinds) < len(roots):
            self._why = f"{len(roots)} shaders are equally near matches for {_quoted(clue)}"
            return
        for root in roots:
            yield from self._of_source(trail, clue, ShaderSource(root), evidence)

    def _of_text(self, trail: Trail, clue: Clue) -> Iterator[Link]:
        """A shader that is written in the host."""
        pieces: list[embedded.Piece] = []
        for text, expr in clue.pieces:
            if text is None:
                pieces += embedded.gap(expr.place)
            elif text:
                tokens = range(expr.node.first, expr.node.last + 1)
                places = [expr.step.code.place(at, at) for at in tokens]
                pieces += embedded.Quoted(self._db, list(map(self._quoted_at, places))).pieces(text)
        if shader := assembled(self._db, tuple(pieces)):
            evidence = f"written in {name_of(shader.source.path)}"
            yield from self._of_source(trail, clue, shader.source, evidence)

    def _quoted_at(self, place: Place) -> Place:
        """A macro's literal is in its definition, unless the macro quotes its argument."""
        macro = place.macro
        source = read_source(self._db, macro.path) if macro else None
        return macro if macro and source and '"' in source.text[macro.start : macro.end] else place

    def _positions(self, source: ShaderSource, clues: Sequence[Clue]) -> list[int]:
        for chosen in ([c for c in clues if c.is_entry][-1:], clues):
            words = [clue.text for clue in chosen if not clue.is_symbol]
            if any(entry.name in words for entry in entries_of(self._db, source)):
                return entry_positions(self._db, source, words, self._site.row.stage)
        return entry_positions(self._db, source, (), self._site.row.stage)

    def _of_source(
        self, trail: Trail, name: Clue, source: ShaderSource, evidence: str
    ) -> Iterator[Link]:
        db, tracer = self._db, self._tracer
        clues = [clue for clue in trail.clues if clue is not name]
        if name.is_symbol:
            clues.append(Clue((Piece(name.text.rpartition("_")[2], name.expr),)))
        if len(self._positions(source, clues)) != 1 or writes_defines(tracer, trail):
            clues += [clue for clue in added_inside(tracer, trail, name) if clue not in clues]
        source = source._replace(defines=defines_in(tracer, clues, source))
        if self._names_absent_entry(source, name, clues):
            return
        positions, entries = self._positions(source, clues), entries_of(db, source)
        file = name_of(source.path)
        if not positions:
            self._why = f"{file} has no {self._site.row.stage} entry point"
        tasks = [position for position in positions if entries[position].stage == "task"]
        positions = tasks or positions
        names = {entries[position].name for position in positions}
        if len(names) > _MAX_ENTRIES:
            self._why = f"which of the {len(names)} entry points of {file} it runs is not known"
            return
        if source.defines:
            evidence += ", with " + ", ".join(_shown(*define) for define in source.defines)
        for position in positions:
            key = EntryKey(source, position)
            given = Arguments(tracer, self._site, trail, key)
            guess = trail.guess or len(positions) > 1
            yield Link(
                key, evidence, trail.conditions, guess, given.value, None, given.keeps_defaults
            )

    def _names_absent_entry(self, source: ShaderSource, name: Clue, clues: Sequence[Clue]) -> bool:
        """A compiler may rename an entry point, so only one asked of the source itself counts."""
        given = [clue for clue in clues if clue.is_entry and not clue.maybe][-1:]
        is_compiled = name.is_symbol or name.text.lower().endswith(loading.COMPILED_ENDINGS)
        if not given or is_compiled or not given[0].text.isidentifier():
            return False
        entry = given[0]
        known = tuple(dict.fromkeys(each.name for each in entries_of(self._db, source)))
        if entry.text in known or not known or (entry.text == "main" and len(known) == 1):
            return False
        file, shader = name_of(source.path), read_shader(self._db, source)
        self._why = f"{file} has no compute entry point named {entry.text}"
        texts = (read_source(self._db, path) for path in shader.entries[0].unit.files)
        is_absent = entry.text not in shader.function_names and not any(
            entry.text + "(" in text.text or "##" in text.text for text in texts if text
        )
        if is_absent and shader.complete and len(entry.pieces) == 1 and not source.embedded:
            self._missing.append(MissingKernel(entry.text, entry.expr.place, source.path, known))
        return True


def _shown(name: str, value: str) -> str:
    return name if value == "1" else f"{name}={'…' if value == name else value}"
