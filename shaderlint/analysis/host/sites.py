"""The calls in a host file that launch a kernel."""

from __future__ import annotations

import re
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from shaderlint.analysis.evaluator.frames import Expr, Point, callee_name
from shaderlint.analysis.evaluator.types import UNKNOWN
from shaderlint.analysis.host.evaluator import HostEvaluator
from shaderlint.analysis.host.makers import Makers
from shaderlint.analysis.symbolic.terms import Term
from shaderlint.hosts.dispatches import (
    CHEVRONS,
    DISPATCH_CALLS,
    INDIRECT_DISPATCH_ARGUMENT,
    PYTHON_LAUNCH,
    DispatchCall,
    is_api_source,
)
from shaderlint.hosts.scripts import CUDA_KERNEL, CUDA_LOOKUP
from shaderlint.index.lookup import Found
from shaderlint.languages.dialects import DIALECTS
from shaderlint.queries import Database, query
from shaderlint.source.files import read_source
from shaderlint.source.kinds import language_of
from shaderlint.source.place import Place
from shaderlint.source.words import files_with
from shaderlint.syntax import ir
from shaderlint.syntax.definitions import Function, Unit
from shaderlint.syntax.units import macros_holding

_NUMBA = "numba"
_CUDA_PACKAGES = ("cupy", "pycuda")
_PREPARED = ("prepared_call", "prepared_async_call", "prepared_timed_call")
_MANY_FILES = 12


class Site(NamedTuple):
    """A dispatch call, in a frame whose `call` leads through the wrappers above it."""

    row: DispatchCall
    call: Expr

    @property
    def place(self) -> Place:
        return call_place(self.call)

    @property
    def chain(self) -> list[Expr]:
        """The call, and then each call of a wrapper above it."""
        calls = [self.call]
        while (above := calls[-1].frame.call) is not None:
            calls.append(above)
        return calls

    def branches(self, ev: HostEvaluator) -> list[Term]:
        """What the branches around the call, and around its wrappers' calls, say."""
        with ev.effort.glance():
            return [
                held.term
                for call in self.chain
                for held in ev.conditions.about(call.point, lambda step: not step.jumps)
            ]

    def argument(self, position: int | None) -> Expr | None:
        """By its position in the row; `RECEIVER` is asked of `receiver`."""
        given = self.configuration
        if position is None or not -len(given) <= position < len(given):
            return None
        return self.call.at(given[position])

    @property
    def configuration(self) -> tuple[ir.Node, ...]:
        node = self.call.node
        if isinstance(node, ir.Launch):
            return node.configuration
        assert isinstance(node, ir.Call)
        if self.row is CHEVRONS and isinstance(node.callee, ir.Index):
            return node.callee.indices
        if self.row is PYTHON_LAUNCH:
            given = _python_launch(node)
            return tuple(given[name] for name in ("block", "grid") if name in given)
        return node.arguments

    @property
    def launched(self) -> Expr:
        """The kernel object that a Python launch calls."""
        assert isinstance(self.call.node, ir.Call)
        is_prepared = callee_name(self.call.node) in _PREPARED
        return (is_prepared and self.receiver) or self.call.at(self.call.node.callee)

    @property
    def kernel_arguments(self) -> list[Expr]:
        """What a Python launch passes to the kernel, where each is written out."""
        node = self.call.node
        if self.row is not PYTHON_LAUNCH or not isinstance(node, ir.Call):
            return []
        packed = _python_launch(node).get("args")
        given = [a for n, a in enumerate(node.arguments) if not node.names or not node.names[n]]
        if callee_name(node) in _PREPARED:
            given = given[2 + ("async" in callee_name(node)) :]
        elif packed is not None:
            given = list(packed.arguments) if isinstance(packed, ir.Construct) else []
        return [self.call.at(argument) for argument in given]

    @property
    def receiver(self) -> Expr | None:
        assert isinstance(self.call.node, (ir.Call, ir.Launch))
        callee = self.call.node.callee
        return self.call.at(callee.base) if isinstance(callee, ir.Member) else None


def _python_launch(call: ir.Call) -> dict[str, ir.Node]:
    """PyCUDA names the block and the grid; CuPy and a prepared call pass them first."""
    pairs = list(zip(call.names or (None,) * len(call.arguments), call.arguments, strict=True))
    given = {name: value for name, value in pairs if name}
    unnamed = [value for name, value in pairs if not name]
    if "block" in given or any(isinstance(value, ir.Unary) for value in unnamed[:2]):
        return given
    return dict(zip(("grid", "block", "args"), unnamed, strict=False)) | given


def call_place(call: Expr) -> Place:
    """A call's name, or a launch's chevrons."""
    node, code = call.node, call.step.code
    if isinstance(node, ir.Launch):
        return code.place(
            node.chevron, node.configuration[-1].last + 1 if node.configuration else node.chevron
        )
    if not isinstance(node, ir.Call):
        return call.place
    name, callee = callee_name(node), node.callee
    tokens = (at for at in range(callee.last, callee.first - 1, -1) if code.texts[at] == name)
    token = next(tokens, callee.first)
    return code.place(token, token)


@query
def dispatch_rows(db: Database) -> dict[str, list[DispatchCall]]:
    rows: dict[str, list[DispatchCall]] = {}
    for own in db.settings.dispatch_functions:
        name = re.split(r"\.|::", own.name)[-1]
        arity = tuple(range(min(own.counts, default=0) + 1, 32))
        row = DispatchCall(name, own.api, arity, own.counts, shader=own.shader, threads=own.threads)
        rows.setdefault(name, []).append(row._replace(configured=True))
    for row in DISPATCH_CALLS:
        rows.setdefault(row.name, []).append(row)
    return rows


def _may_hold(db: Database, row: DispatchCall, paths: tuple[str, ...]) -> Iterator[str]:
    """Where a name is a common one, its API must show in the file or in the one beside it."""
    shown: set[str] | None = None
    if row.receiver and len(paths) > _MANY_FILES and not row.name[0].isupper():
        words = (*row.evidence, *re.findall(r"[A-Z]\w{9,}", row.receiver))
        shown = {path.rpartition(".")[0] for word in words for path in files_with(db, word)}
    for path in paths:
        if shown is None or path.rpartition(".")[0] in shown:
            if language_of(db, path) in row.languages and not is_api_source(path):
                yield path


@query
def dispatch_words(db: Database) -> dict[str, tuple[str, ...]]:
    """For each host file that may launch a kernel, the words that say so."""
    words: dict[str, dict[str, None]] = {}
    for name, rows in dispatch_rows(db).items():
        paths = files_with(db, name)
        for row in rows if paths else ():
            for path in _may_hold(db, row, paths):
                words.setdefault(path, {})[name] = None
    for path in files_with(db, CHEVRONS.name):
        if language_of(db, path) == "cpp":
            words.setdefault(path, {})[CHEVRONS.name] = None
    for path, own in list(words.items()):
        for word in list(own) if language_of(db, path) == "cpp" else ():
            for macro in _macros_with(db, path, word):
                for user in files_with(db, macro):
                    if language_of(db, user) == "cpp":
                        words.setdefault(user, {})[word] = None
    for path in {*files_with(db, CUDA_LOOKUP), *files_with(db, CUDA_KERNEL)}:
        if language_of(db, path) == "python":
            words.setdefault(path, {}).update(dict.fromkeys((CUDA_LOOKUP, "block", *_PREPARED)))
    for name in (*_numba_kernels(db), *_kernel_objects(db)):
        for path in files_with(db, name):
            if language_of(db, path) == "python":
                words.setdefault(path, {})[name] = None
    return {path: tuple(words[path]) for path in sorted(words)}


def _macros_with(db: Database, path: str, word: str) -> tuple[str, ...]:
    try:
        return macros_holding(db, path, word)
    except Exception:
        # The file's own analysis reads the same macros, and reports it.
        return ()


@query
def _numba_kernels(db: Database) -> tuple[str, ...]:
    pattern = re.compile(r"@[\w.]*cuda\.jit\b(?s:.{0,800}?)\bdef (\w+)")
    sources = (read_source(db, path) for path in files_with(db, _NUMBA))
    return tuple(sorted({name for s in sources if s for name in pattern.findall(s.text)}))


@query
def _kernel_objects(db: Database) -> tuple[str, ...]:
    """The variables that hold a kernel of CuPy's or PyCUDA's, and the functions that return one."""
    made = rf"[\w.]*\b(?:{CUDA_KERNEL}|{CUDA_LOOKUP})\("
    pattern = re.compile(rf"\b(\w+) *= *{made}|^ *def (\w+)|\breturn {made}", re.MULTILINE)
    users = {path for word in _CUDA_PACKAGES for path in files_with(db, word)}
    names = set()
    for path in users & {*files_with(db, CUDA_LOOKUP), *files_with(db, CUDA_KERNEL)}:
        source, function = read_source(db, path), ""
        for variable, defined in pattern.findall(source.text) if source else ():
            function = defined or function
            names.add("" if defined else variable or function)
    return tuple(sorted(names - {""}))


@query
def words_of(db: Database, path: str) -> tuple[str, ...]:
    return dispatch_words(db).get(path, ())


def is_numba_kernel(found: Found) -> bool:
    function = found.definition
    if not isinstance(function, Function) or found.unit.language != "python":
        return False
    texts = function.head.texts
    return "jit" in texts and "cuda" in texts and ("device", "=") not in pairwise(texts)


def sites_in(ev: HostEvaluator, unit: Unit) -> Iterator[Site]:
    seen: set[Point] = set()
    for word in words_of(ev.db, unit.path):
        for point in ev.mentions.in_unit(unit, word):
            if point in seen:
                continue
            seen.add(point)
            statement = point.expr
            for node in statement.node.walk():
                if isinstance(node, (ir.Launch, ir.Call)):
                    if row := _row_of(ev, statement.at(node), node):
                        if not _only_draws(ev, site := Site(row, statement.at(node))):
                            yield site


def _only_draws(ev: HostEvaluator, site: Site) -> bool:
    """Direct3D 12 has one call for indirect draws and indirect dispatches."""
    signature = site.argument(0)
    if site.row.name != "ExecuteIndirect" or signature is None:
        return False
    if not files_with(ev.db, INDIRECT_DISPATCH_ARGUMENT):
        return True
    # Only a hint, but the call is listed for the reader alone: it has no count to check.
    return "draw" in (signature.text + site.call.frame.name).lower()


def _is_python_launch(ev: HostEvaluator, call: Expr, node: ir.Call) -> bool:
    if "block" not in _python_launch(node) or (
        not _kernel_objects(ev.db) and "block" not in node.names
    ):
        return False
    ends = Makers(ev).of(Site(PYTHON_LAUNCH, call).launched)
    made = (end.expr.node for end in ends if not end.path)
    return any(
        isinstance(m, ir.Call) and callee_name(m) in (CUDA_KERNEL, CUDA_LOOKUP) for m in made
    )


def _shows(ev: HostEvaluator, call: Expr, position: int, word: str) -> bool:
    argument = call.at(call.node.children()[1 + position])
    return word in argument.text or word in ev.types.of(argument).name


def _is_made_by(ev: HostEvaluator, receiver: Expr | None, names: tuple[str, ...]) -> bool:
    """A script has no types, so the call that made an object says what it is."""
    ends = Makers(ev).of(receiver) if receiver else []
    made = (end.expr.node for end in ends if not end.path)
    return any(isinstance(node, ir.Call) and callee_name(node) in names for node in made)


def _row_of(ev: HostEvaluator, call: Expr, node: ir.Launch | ir.Call) -> DispatchCall | None:
    if isinstance(node, ir.Launch):
        return CHEVRONS if len(node.configuration) >= 2 else None
    if isinstance(node.callee, ir.Index) and len(node.callee.indices) >= 2:
        named = ev.calls.functions(call.at(node.callee.base))
        return CHEVRONS if any(map(is_numba_kernel, named)) else None
    language = call.frame.unit.language
    if language == "python" and _is_python_launch(ev, call, node):
        return PYTHON_LAUNCH
    rows = [
        row
        for row in dispatch_rows(ev.db).get(callee_name(node), ())
        if len(node.arguments) in row.arity and language in row.languages
        if row.kernel is None or not isinstance(node.arguments[row.kernel], ir.Text)
        if row.shown_by is None or _shows(ev, call, *row.shown_by)
    ]
    if not rows or rows[0].configured:
        return next(iter(rows), None)
    callee = node.callee
    receiver = ev.types.of(call.at(callee.base)).object if isinstance(callee, ir.Member) else None
    names = [receiver.name] if receiver else []
    if isinstance(callee, ir.Name):
        names += callee.scope[-1:]
    elif isinstance(callee, ir.Member) and isinstance(callee.base, ir.Name):
        names += [callee.base.name] if receiver == UNKNOWN else []
    own = ev.calls.candidates(call)
    for row in rows:
        if row.receiver and any(re.fullmatch(row.receiver, name) for name in names):
            return None if own and ev.calls.definition(call) else row
    if own and (ev.calls.definition(call) or isinstance(callee, ir.Member)):
        return None
    untyped = receiver is not None and not receiver.record and not receiver.width
    if untyped and receiver and receiver.name and not DIALECTS[language].script:
        # A type from a header that is not in the tree: it may be a smart pointer or an alias.
        untyped = language == "cpp" and bool(re.search("Ptr|Context|Command|Cmd", receiver.name))
    for row in rows:
        if not row.receiver:
            return row
        if DIALECTS[language].script:
            if untyped and _is_made_by(ev, Site(row, call).receiver, row.evidence):
                return row
        elif untyped and any(call.frame.unit.path in files_with(ev.db, w) for w in row.evidence):
            return row
    return None
