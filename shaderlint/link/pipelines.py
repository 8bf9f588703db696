"""From the ways in which a pipeline was made to the kernels that a dispatch of it runs."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import partial

from shaderlint.evaluator.frames import Expr
from shaderlint.facts import MissingKernel
from shaderlint.findings import Assumption
from shaderlint.flow.pieces import GAP, in_files, literal_of
from shaderlint.kernels.interface import entries_of
from shaderlint.kernels.kernels import EntryKey, KernelKey, embedded_functions
from shaderlint.languages.shaders import read_shader
from shaderlint.limits import MAX_ENTRY_GUESSES
from shaderlint.link.arguments import Arguments
from shaderlint.link.bound import Bindings
from shaderlint.link.defines import defines_in, shader_defs
from shaderlint.link.embedded.sources import SIGN, assembled
from shaderlint.link.functions import argument_by_position, bound_by_position
from shaderlint.link.links import Link, Linking
from shaderlint.link.loaders import added_inside, is_made_from, writes_defines
from shaderlint.link.making import Making, is_sure
from shaderlint.link.recipes import Ingredient, Recipe
from shaderlint.link.resolving import entry_positions, namesakes, roots_of
from shaderlint.link.sites import Site
from shaderlint.models import loading
from shaderlint.queries import Database, query
from shaderlint.source.files import read_source
from shaderlint.source.kinds import language_of
from shaderlint.source.paths import folder_of, name_of
from shaderlint.symbolic.rewrite import unknowns
from shaderlint.symbolic.terms import Term
from shaderlint.syntax.definitions import ShaderSource
from shaderlint.syntax.units import shader_unit

_LONGEST_QUOTE = 60


def _quoted(name: Ingredient) -> str:
    text = name.text.replace(GAP, "…")[-_LONGEST_QUOTE:]
    return f"`{text}`" if name.is_symbol else f'"{text}"'


class Pipelines:
    """Lives for one dispatch."""

    def __init__(self, making: Making, bindings: Bindings, site: Site) -> None:
        self._making = making
        self._bindings = bindings
        self._db = making.ev.db
        self._site = site
        self._stage = site.launch.stage
        self._missing: list[MissingKernel] = []
        self._why = ""
        self._has_rival = False
        self._is_only = True

    def linking(self) -> Linking:
        making, site = self._making, self._site
        making.numbers_are_handles = site.api in ("opengl", "custom")
        recipes = self._bindings.recipes(making, site)
        named = making.decisive(recipes)
        self._is_only = len({next(filter(making.is_shader, r.ingredients)) for r in named}) == 1
        links = [
            k for r in named or recipes for k in (self._of_named(r) if named else self._of_word(r))
        ]
        # A mesh dispatch launches the task shader, where the pipeline has one.
        links = [link for link in links if self._is_task(link)] or links
        if self._has_rival or any(
            _is_another_object(each) for each in recipes if each not in named and named
        ):
            # The candidates that are left must not pass for all there are.
            links = [link for link in links if _is_chosen_in_sight(link)]
        is_open = any(each.is_open for each in recipes)
        why = "" if links else self._why or self._why_not()
        return Linking(tuple(links), why, is_open, tuple(dict.fromkeys(self._missing)))

    def kernels_in(self, handle: Expr) -> list[KernelKey]:
        named = self._making.decisive(self._making.of(handle))
        return [link.key for each in named if is_sure(named) for link in self._of_named(each)]

    def _why_not(self) -> str:
        given = self._bindings.shown(self._site)
        if given is None:
            return "no pipeline is bound before it in the code that leads there"
        return f"`{given.text}` could not be followed to a shader's name"

    def _is_task(self, link: Link) -> bool:
        key = link.key
        return (
            isinstance(key, EntryKey)
            and entries_of(self._db, key.source)[key.position].stage == "task"
        )

    def _of_named(self, recipe: Recipe) -> Iterator[Link]:
        for name in filter(self._making.is_shader, recipe.ingredients):
            is_text = any(piece.kind == "file" for piece in name.pieces) or SIGN.search(name.text)
            if is_text and not name.is_symbol:
                if shader := assembled(self._db, name.pieces):
                    verb = "written in" if shader.source.embedded else "loaded from"
                    evidence = f"{verb} {name_of(shader.source.path)}"
                    yield from self._of_source(
                        recipe, name, shader.source, evidence, shader.numbers
                    )
                continue
            whole = self._completed(recipe, name) if len(namesakes(self._db, name)) != 1 else name
            roots = roots_of(self._db, whole)
            if not roots and not self._why:
                stage = "compute" if self._stage == "compute" else "mesh or task"
                self._why = f"no {stage} shader in the project is named {_quoted(whole)}"
                if GAP + "." in name.text:
                    self._why = f"its shader's name, {_quoted(name)}, is only known at run time"
            verb = "made from" if name.is_symbol else "loaded from"
            for link in self._of_roots(recipe, name, roots, f"{verb} {_quoted(whole)}"):
                assumed = (
                    Assumption("stem", f"{_quoted(name)} is built from {name_of(roots[0])}"),
                )
                yield link._replace(assumptions=link.assumptions + assumed * _is_built(name, roots))

    def _completed(self, recipe: Recipe, name: Ingredient) -> Ingredient:
        """The longest path that a loader makes of the name that it is handed."""
        if name.is_symbol or loading.GRAPHICS_STAGES.intersection(name.text.split(".")[1:]):
            return name
        inside = added_inside(self._making, recipe, name)
        longer = [
            each for each in inside if is_made_from(each, name) and self._making.is_shader(each)
        ]
        longer = [each for each in longer if roots_of(self._db, each)]
        return max([name, *longer], key=lambda each: len(each.text.replace(GAP, "")))

    def _of_word(self, recipe: Recipe) -> Iterator[Link]:
        """Where the data runs out, a bare word given to a loader may be a shader's stem."""
        for stem in recipe.ingredients if recipe.calls else ():
            if not stem.is_entry and namesakes(self._db, stem):
                whole = self._completed(recipe, stem)
                roots = roots_of(self._db, whole)
                assumed: tuple[Assumption, ...] = ()
                if whole is stem:
                    assumed = (Assumption("bare-word", f"{_quoted(stem)} names a shader"),)
                    if not all(
                        name_of(r).lower().startswith(stem.text.lower() + ".") for r in roots
                    ):
                        continue
                evidence = f"loaded {'by the name' if assumed else 'from'} {_quoted(whole)}"
                for link in self._of_roots(recipe, stem, roots, evidence):
                    yield link._replace(assumptions=link.assumptions + assumed)
                return

    def _of_roots(
        self, recipe: Recipe, name: Ingredient, roots: Sequence[str], evidence: str
    ) -> Iterator[Link]:
        if roots[1:]:
            # A loader may be given the folder apart from the file.
            words = [
                f"/{each.text.strip('/').lower()}/" for each in recipe.ingredients if each.text
            ]
            roots = [r for r in roots if any(word in r.lower() for word in words)] or roots
        # Twins differ in language, or lie in a folder that is named for theirs.
        kinds = {(language_of(self._db, root), "hlsl" in root.lower().split("/")) for root in roots}
        if len(kinds) < len(roots):
            roots = [root for root in roots if self._positions(ShaderSource(root), ())]
        if len(kinds) < len(roots):
            self._why = f"{len(roots)} shaders are equally near matches for {_quoted(name)}"
            return
        for root in roots:
            yield from self._of_source(recipe, name, ShaderSource(root), evidence, {})

    def _positions(
        self, source: ShaderSource, others: Sequence[Ingredient], has_variants: bool = False
    ) -> list[int]:
        known = {entry.name for entry in entries_of(self._db, source)}
        entry = [each.text for each in others if each.is_entry and each.text in known][:1]
        words = entry or [each.text for each in others if not each.is_symbol]
        return entry_positions(self._db, source, words, self._stage, has_variants)

    def _of_source(
        self,
        recipe: Recipe,
        name: Ingredient,
        source: ShaderSource,
        evidence: str,
        numbers: dict[str, Term],
    ) -> Iterator[Link]:
        db, making = self._db, self._making
        others = [each for each in recipe.ingredients if each is not name]
        if self._site.api in ("cuda", "hip"):
            yield from self._of_module(recipe, source, others)
            return
        if name.is_symbol:
            others.append(Ingredient((name.pieces[0]._replace(text=name.text.rpartition("_")[2]),)))
        has_entry = any(each.is_entry for each in others)
        if (not has_entry and len(self._positions(source, others)) != 1) or writes_defines(
            making, recipe
        ):
            others += [each for each in added_inside(making, recipe, name) if each not in others]
        pushed = shader_defs(making, recipe)
        source = source._replace(defines=pushed or defines_in(making, others, source))
        if self._names_absent_entry(recipe, source, name, others):
            return
        positions, entries = (
            self._positions(source, others, pushed is not None),
            entries_of(db, source),
        )
        file = name_of(source.path)
        if not positions:
            self._why = f"{file} has no {self._stage} entry point"
        positions = [at for at in positions if entries[at].stage == "task"] or positions
        names = {entries[position].name for position in positions}
        if len(names) > (1 if self._site.api == "webgpu" else MAX_ENTRY_GUESSES):
            self._why = f"which of the {len(names)} entry points of {file} it runs is not known"
            self._has_rival |= self._site.api == "webgpu"
            return
        if source.defines:
            evidence += ", with " + ", ".join(_shown(*define) for define in source.defines)
        # Its twins in other languages differ in their endings, or in a folder further up.
        stem = name_of(folder_of(source.path)), file.partition(".")[0]
        family = name.pieces if source.embedded else stem
        is_sole = len({each.name for each in entries}) == 1
        # Defines that were not seen choose among several functions of one name.
        bodies = (read_shader(db, source).entries[at].function for at in positions if positions[1:])
        is_variant = len({each.place for each in bodies if each}) > len(names)
        for position in positions:
            function = source.embedded and read_shader(db, source).entries[position].function
            key = EntryKey(
                source._replace(path=function.place.path) if function else source, position
            )
            given = Arguments(making, self._bindings, self._site, recipe, key, numbers)
            yield Link(
                key,
                evidence,
                recipe.conditions,
                recipe.coexists and len(positions) == 1,
                recipe.assumptions,
                given.value,
                given.bound,
                given.keeps_defaults,
                (family, "" if is_sole else entries[position].name),
                is_variant=is_variant,
            )

    def _of_module(
        self, recipe: Recipe, source: ShaderSource, others: Sequence[Ingredient]
    ) -> Iterator[Link]:
        """CUDA source that the host compiles or loads, and asks for a kernel by name."""
        keys = embedded_functions(self._db, source)
        for entry in [each for each in others if each.is_entry][:1]:
            wanted = entry.text.partition("<")[0]
            named = [key for key in keys if key.name == wanted]
            if len(named) == 1:
                evidence = f"asked of its module by name, in {name_of(entry.written_in)}"
                argument = partial(argument_by_position, self._making.ev, self._site, named[0])
                bound = partial(bound_by_position, self._making.ev, self._site, named[0])
                yield Link(named[0], evidence, recipe.conditions, argument=argument, bound=bound)
            elif keys and self._is_only and is_nowhere(self._db, wanted, source):
                self._note_missing(entry, source, tuple(key.name for key in keys))

    def _names_absent_entry(
        self, recipe: Recipe, source: ShaderSource, name: Ingredient, others: Sequence[Ingredient]
    ) -> bool:
        """A compiler may rename an entry point, so only one asked of the source itself counts."""
        given = [each for each in others if each.is_entry and not each.maybe][:1]
        is_compiled = name.is_symbol or name.text.lower().endswith(loading.COMPILED_ENDINGS)
        if not given or is_compiled or not given[0].text.isidentifier():
            return False
        entry = given[0].text
        known = tuple(dict.fromkeys(each.name for each in entries_of(self._db, source)))
        may_rename = entry == "main" and len(known) == 1 and self._site.api != "webgpu"
        if entry in known or not known or may_rename:
            return False
        self._why = f"{name_of(source.path)} has no compute entry point named {entry}"
        is_certain = self._is_only or _doubts(recipe.conditions) == set()
        if is_certain and lacks_function(self._db, source, entry):
            self._note_missing(given[0], source, known)
        return True

    def _note_missing(
        self, entry: Ingredient, source: ShaderSource, known: tuple[str, ...]
    ) -> None:
        if (literal := literal_of(entry.pieces)) is not None:
            place = literal.place
            if literal.frame.dialect.script:
                start = in_files(self._db, entry.pieces)[0].offset
                place = place._replace(start=start, end=start + len(entry.text))
            self._missing.append(MissingKernel(entry.text, place, source.path, known))


@query
def lacks_function(db: Database, source: ShaderSource, name: str) -> bool:
    """Whether no part of a shader, however it is compiled, can define a function."""
    shader = read_shader(db, source)
    if (
        not shader.complete
        or name in shader.function_names
        or (source.embedded and source.embedded.gaps)
    ):
        return False
    files = (read_source(db, path) for path in shader.entries[0].unit.files)
    texts = [source.embedded.text] if source.embedded else [each.text for each in files if each]
    return not any(name + "(" in text or "##" in text for text in texts)


@query
def is_nowhere(db: Database, name: str, source: ShaderSource) -> bool:
    """A mangled name, an include or a macro may stand for a kernel that the text does not spell."""
    embedded = source.embedded
    if embedded is None or embedded.gaps or not name.isidentifier() or name.startswith("_Z"):
        return False
    unit = shader_unit(db, source)
    hidden = "##" in embedded.text or '#include "' in embedded.text
    return unit is not None and not hidden and not unit.named(name)


def _doubts(conditions: Sequence[Term]) -> set[Term]:
    return {leaf for leaf in unknowns(*conditions) if leaf.role in ("choice", "lost")}


def _is_chosen_in_sight(link: Link) -> bool:
    return bool(link.conditions) and not _doubts(link.conditions)


def _is_another_object(recipe: Recipe) -> bool:
    """The object at hand may be one of those whose shader is not known."""
    return not recipe.is_open and any(
        leaf.data.detail == "caller" for leaf in _doubts(recipe.conditions)
    )


def _is_built(name: Ingredient, roots: Sequence[str]) -> bool:
    """`x.comp.spv` says what it is built from; `x.cso` and a header's array only suggest it."""
    written = name_of(name.text.replace("\\", "/")).lower()
    return name.is_symbol or not any(name_of(root).lower() in written for root in roots)


def _shown(name: str, value: str) -> str:
    return name if value == "1" else f"{name}={'…' if value == name else value}"
