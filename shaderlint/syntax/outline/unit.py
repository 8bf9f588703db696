"""A C-family root file with its includes."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import cached_property

from shaderlint.limits import MAX_BRACKET_NESTING
from shaderlint.queries import Database
from shaderlint.syntax.definitions import Definition, Function, Unit, Variable
from shaderlint.syntax.outline.definitions import Outlined, TopLevel
from shaderlint.syntax.outline.items import ANONYMOUS, Context
from shaderlint.syntax.outline.levels import Level, Within
from shaderlint.syntax.preprocess.directives import Scan
from shaderlint.syntax.preprocess.runs import Expansion
from shaderlint.syntax.preprocess.views import Preprocessed, View

_RESERVED = frozenset(
    {"if", "else", "for", "while", "do", "switch", "case", "return", "sizeof", "const"}
    | {"void", "char", "int", "unsigned", "float", "double", "template", "constexpr", "decltype"}
    | {"static_cast", "reinterpret_cast", "const_cast", "static_assert", "volatile"}
)
"""Nothing defines these, and nearly every scope would be opened to find that out."""


class OutlinedUnit(Unit):
    def __init__(self, whole: Preprocessed, language: str, db: Database | None = None) -> None:
        """A host's unit tells its `db` what it is asked. Reading `whole` bypasses that."""
        self.whole = whole
        self._db = db
        self.language = language
        self.path = whole.root.reading.scan.path
        self.files = [scan.path for scan in whole.scans]
        self.missing = [each for view in whole.views for each in view.reading.missing]
        self.problems = whole.problems
        self._levels: dict[View, Level | None] = {}
        self._contexts: dict[View, Context | None] = {}
        self._scans: dict[frozenset[str], set[Scan]] = {}
        self._outlined: set[tuple[Expansion, Context]] = set()
        self._named: dict[str, list[Outlined]] = {}
        self._mentioning: dict[str, list[Function | Variable]] = {}

    def named(self, name: str) -> Sequence[Definition]:
        if self._db:
            self._db.asked.add(name.removeprefix("~"))
        if name not in self._named:
            words = self._words_for(name)
            levels = self._levels_holding(words)
            self._named[name] = [each for level in levels for each in level.named(name, words)]
        return self._named[name]

    def named_in(self, owner: str, name: str) -> Sequence[Definition]:
        """Without opening every class that has a `size` or an `n` in it."""
        if name in self._named:
            return super().named_in(owner, name)
        if self._db:
            self._db.asked.add(name.removeprefix("~"))
        words, within = self._words_for(name), Within(owner, self._words_for(owner))
        telling = self._scans_holding(within.words)
        return [
            each
            for view in self._views_holding(words)
            if view.reading.scan in telling or self._is_included_in(owner, view)
            if (level := self._level(view))
            for each in level.named(name, words, within)
            if each.scope[-1:] == (owner,)
        ]

    def mentioning(self, word: str) -> Sequence[Function | Variable]:
        if word not in self._mentioning:
            root = self.whole.root
            words = frozenset(filter(root.reading.scan.holds, self.whole.bringing(word)))
            level = self._level(root) if words else None
            found = level.holding(word, words) if level else ()
            self._mentioning[word] = [
                each for each in found if isinstance(each, (Function, Variable))
            ]
        if self._db:
            self._db.asked.update((self.path, each) for each in self.whole.bringing(word))
            self._db.asked.update(each.name.removeprefix("~") for each in self._mentioning[word])
        return self._mentioning[word]

    def headed_by(self, word: str) -> list[Outlined]:
        """The functions and variables, of any of the files, with a token outside their braces."""
        words = self.whole.bringing(word)
        levels = self._levels_holding(words)
        return [each for level in levels for each in level.holding(word, words, heads=True)]

    @cached_property
    def top_level(self) -> Function | None:
        level = self._level(self.whole.root)
        statements = [
            pair for pair in (level.walk() if level else ()) if pair[1].kind == "statement"
        ]
        return TopLevel(self.path, self.language, statements) if statements else None

    def own_names(self, kinds: Sequence[str]) -> list[str]:
        """The names of the root file's items of some kinds, in any scope."""
        level = self._level(self.whole.root)
        items = [item for _, item in level.walk()] if level else []
        return [
            item.name for item in items if item.name and (item.kind in kinds or item.is_property)
        ]

    def _words_for(self, name: str) -> frozenset[str]:
        """One of these stands in the text wherever the name is defined."""
        written = name.removeprefix("~").removeprefix("set ")
        if name.startswith(ANONYMOUS):
            written = name.removeprefix(ANONYMOUS).rpartition("_")[0]
        elif name.startswith("operator") and not name.isidentifier():
            written = "operator"
        return self.whole.bringing(written) if name and name not in _RESERVED else frozenset()

    def _scans_holding(self, words: frozenset[str]) -> set[Scan]:
        if words not in self._scans:
            self._scans[words] = {scan for word in words for scan in self.whole.scans_holding(word)}
        return self._scans[words]

    def _views_holding(self, words: frozenset[str]) -> list[View]:
        scans, views = self._scans_holding(words), self.whole.views
        return [
            views[at] for at in sorted([at for scan in scans for at in self._view_numbers[scan]])
        ]

    def _levels_holding(self, words: frozenset[str]) -> Iterator[Level]:
        return filter(None, map(self._level, self._views_holding(words)))

    def _is_included_in(self, owner: str, view: View) -> bool:
        context = self._context(view)
        return context is not None and context.scope[-1:] == (owner,)

    @cached_property
    def _view_numbers(self) -> dict[Scan, list[int]]:
        numbers: dict[Scan, list[int]] = {}
        for number, view in enumerate(self.whole.views):
            numbers.setdefault(view.reading.scan, []).append(number)
        return numbers

    def _level(self, view: View) -> Level | None:
        """None for a file included in a function, or read before to the same effect."""
        if view not in self._levels:
            self._levels[view] = None
            live = view.reading.live
            if not live.closers and live.too_deep:
                deep = f"brackets are nested over {MAX_BRACKET_NESTING} deep"
                self.whole.report(f"{live.scan.path}: {deep}")
            elif (context := self._context(view)) is not None:
                expansion = view.folded(0, len(live.text))
                if (expansion, context) not in self._outlined:
                    self._outlined.add((expansion, context))
                    self._levels[view] = Level(self, view, expansion, context)
        return self._levels[view]

    def _context(self, view: View) -> Context | None:
        if view not in self._contexts:
            self._contexts[view] = self._find_context(view)
        return self._contexts[view]

    def _find_context(self, view: View) -> Context | None:
        if view.included is None:
            return Context(self.language)
        parent, offset = view.included
        live = parent.reading.live
        is_braced = live.text.find("{", 0, offset) >= 0 and any(
            end > offset for _, end in live.groups(0, offset)
        )
        if is_braced and (level := self._level(parent)):
            return level.context_at(offset)
        return self._context(parent)
