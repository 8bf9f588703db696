"""One row: a call of an API, and what it does."""

from __future__ import annotations

import ast
import re
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, NamedTuple

from shaderlint.source.extensions import HOST_LANGUAGES

if TYPE_CHECKING:
    from shaderlint.languages.entries import Stage

REST = "..."
"""Among the parameters, any number of arguments; in an expression, the list of them."""
THIS = "this"
CHEVRONS, BRACKETS, CALLED, WITH_BLOCK = "<<<", "[]", "()", "(block=)"
"""The names of the rows for `kernel<<<…>>>`, `kernel[…]`, `kernel(…)` and `kernel(…, block=…)`."""
BUILT_INS = {
    "free": (0, 1),
    "unknown": (0, 0),
    "length": (0, 0),
    "limit": (0, 0),
    "each": (0, 0),
    "group_size": (1, 2),
    "round_up": (2, 2),
    "int": (1, 1),
    "first": (1, 9),
    "concat": (1, 9),
    "printf": (2, 2),
}
"""The functions of a row's expressions, with their least and most arguments."""
OPERATORS = {ast.Add: "+", ast.Sub: "-", ast.Mult: "*", ast.Div: "/", ast.FloorDiv: "//"}
_OWN_FUNCTIONS = ("free", "unknown", "each", "round_up", "int", "first", "concat")
_OWN_SLOTS = {"bound": (0, 1), "mesh": (0, 1), "uniform": (2,)}
"""What a project's own rows may use, and so what cannot change: slots, by counts of keys."""
_STAGES = ("compute", "mesh")


class RowError(Exception):
    """The message says which key is wrong, and why."""


class Launch(NamedTuple):
    """Each string is an expression. A single one for `groups` or `size` holds all three axes."""

    groups: tuple[str, ...] = ()
    """Empty for an indirect dispatch."""
    kernel: str = "bound"
    size: tuple[str, ...] = ()
    shared: str = ""
    number: str = ""
    """Which kernel of the shader, in Unity."""
    arguments: str = ""
    """The kernel's own arguments, or Unreal's struct of parameters."""
    signature: str = ""
    """What says whether an indirect call dispatches or draws."""
    stage: Stage = "compute"
    threads: bool = False
    """The groups are given as threads, which the call rounds up to whole groups."""
    is_packed: bool = False


class Row(NamedTuple):
    names: tuple[str, ...] = ()
    pattern: str = ""
    """For a family of names."""
    is_type: bool = False
    """The names are types, and the parameters those of a constructor or a struct's fields."""
    api: str = "custom"
    languages: tuple[str, ...] = HOST_LANGUAGES
    receiver: str = ""
    """For a name that other libraries use too: a pattern for the receiver's type."""
    evidence: tuple[str, ...] = ()
    """Where that type is not known, one of these words in the file shows the API."""
    parameters: tuple[str, ...] = (REST,)
    defaults: Mapping[str, str] = {}
    when: Mapping[str, str] = {}
    """For a parameter, a pattern that its argument's text or type must hold."""
    unless: Mapping[str, str] = {}
    launch: Launch | None = None
    sets: Mapping[str, tuple[tuple[str, ...], str]] = {}
    """For each slot of the API's state, its keys and the new value."""
    make: Mapping[str, str] = {}
    returns: str = ""
    writes: Mapping[str, str] = {}
    """For a parameter, `this`, or a part of one, the new value."""
    calls: tuple[str, ...] = ()
    """A function that the call runs, and then its arguments."""
    is_own: bool = False
    """From the project's configuration, and so trusted even where the function has a body."""
    library: tuple[str, ...] = ()
    """It holds only in a project with one of these words, and even beside the library's source."""
    is_convention: bool = False
    """It says what most layers mean by a name, and holds only where no body says more."""

    def start_of(self, field: object) -> int | None:
        """The number that a struct's field holds until it is set."""
        default = self.defaults.get(str(field), "").strip()
        is_stated = self.is_type and (self.is_own or self.library) and default.isdecimal()
        return int(default) if is_stated else None

    def takes(self, count: int) -> bool:
        named = [each for each in self.parameters if each != REST]
        is_enough = count >= len(named) - len(self.defaults)
        return is_enough and (count <= len(named) or REST in self.parameters)


def parsed(expression: str) -> ast.expr:
    return ast.parse(expression.strip(), mode="eval").body


def read_row(table: Mapping[str, Any], is_own: bool = False) -> Row:
    """Raises `RowError`."""
    return _Reader(table, is_own).row()


class _Reader:
    def __init__(self, table: Mapping[str, Any], is_own: bool) -> None:
        self._left, self._is_own = dict(table), is_own
        self._functions = _OWN_FUNCTIONS if is_own else tuple(BUILT_INS)
        written = self._strings("parameters", self._left.pop("parameters", [REST]))
        pairs = [each.partition("=") for each in written]
        self._parameters = tuple(name.strip() for name, _, _ in pairs)
        self._defaults = {name.strip(): value for name, equals, value in pairs if equals}
        for name in self._parameters:
            if not (name.isidentifier() or name == REST) or self._parameters.count(name) > 1:
                raise RowError(f"`parameters`: `{name}` is no name, or is there twice")

    def row(self) -> Row:
        take = self._left.pop
        is_type = "new" in self._left
        if is_type and not {"name", "launch"}.isdisjoint(self._left):
            raise RowError("a row with `new` is for a type, and takes no `name` or `launch`")
        key = "new" if is_type else "name"
        names = [name for each in self._strings(key, take(key, [])) for name in each.split()]
        pattern = self._pattern("pattern", take("pattern", ""))
        if not names and not pattern:
            raise RowError("it needs `name`, for a function, or `new`, for a type")
        languages = self._strings("languages", take("languages", list(HOST_LANGUAGES)))
        if strange := set(languages).difference(HOST_LANGUAGES):
            raise RowError(
                f"`languages`: `{min(strange)}` is not one of {', '.join(HOST_LANGUAGES)}"
            )
        row = Row(
            tuple(re.split(r"\.|::", name)[-1] for name in names),
            pattern,
            is_type,
            self._string("api", take("api", "custom")),
            languages,
            self._pattern("receiver", take("receiver", "")),
            self._strings("evidence", take("evidence", [])),
            self._parameters,
            {name: self._default(name, each) for name, each in self._defaults.items()},
            self._patterns("when"),
            self._patterns("unless"),
            self._launch(self._table("launch")) if "launch" in self._left else None,
            dict(self._slot(slot, value) for slot, value in self._table("set").items()),
            {name: self._expression("make", each) for name, each in self._table("make").items()},
            self._expression("returns", take("returns", "")),
            {
                self._expression("writes", target): self._expression("writes", value)
                for target, value in self._table("writes").items()
            },
            self._expressions("calls", take("calls", [])),
            self._is_own,
            tuple(self._string("library", take("library", "")).split()),
            not self._is_own and take("convention", False),
        )
        if self._left:
            raise RowError(f"unknown key `{min(self._left)}`")
        return row

    def _default(self, name: str, text: str) -> str:
        tree = parsed(self._expression("parameters", text) or "0")
        used = {node.id for node in ast.walk(tree) if isinstance(node, ast.Name)}
        if not used.isdisjoint(self._parameters[self._parameters.index(name) :]):
            raise RowError(f"`parameters`: the default of `{name}` may use only earlier ones")
        return text

    def _launch(self, table: dict[str, Any]) -> Launch:
        if strange := set(table).difference(Launch._fields[:-1]):
            raise RowError(f"`launch`: unknown key `{min(strange)}`")
        stage, threads = table.pop("stage", "compute"), table.pop("threads", False)
        if stage not in _STAGES or not isinstance(threads, bool):
            raise RowError("`launch`: `stage` is compute or mesh, and `threads` true or false")
        is_packed = isinstance(table.get("groups"), str)
        groups, size = (
            self._expressions(f"launch.{k}", table.pop(k, [])) for k in ("groups", "size")
        )
        if max(len(groups), len(size)) > 3:
            raise RowError("`launch`: `groups` and `size` have at most three axes")
        kernel = self._string("launch.kernel", table.pop("kernel", "bound"))
        slot, _, key = kernel.removesuffix("]").partition("[")
        self._expression("launch.kernel", key if slot in ("bound", "mesh") else kernel)
        rest: dict[str, Any] = {
            key: self._expression(f"launch.{key}", value) for key, value in table.items()
        }
        return Launch(
            groups, kernel, size, stage=stage, threads=threads, is_packed=is_packed
        )._replace(**rest)

    def _slot(self, slot: str, value: object) -> tuple[str, tuple[tuple[str, ...], str]]:
        name, _, inside = slot.removesuffix("]").partition("[")
        if not name.isidentifier():
            raise RowError(f"`set`: `{slot}` is no slot; write it as `name[key, key]`")
        keys = [key.strip() for key in inside.split(",") if key.strip()]
        if self._is_own and len(keys) not in _OWN_SLOTS.get(name, ()):
            slots = "`bound`, `bound[list]`, `mesh`, `mesh[list]` or `uniform[program, name]`"
            raise RowError(f"`set`: `{slot}` is not one of {slots}")
        keys = [key if key == "bound" else self._expression("set", key) for key in keys]
        return name, (tuple(keys), self._expression("set", value))

    def _table(self, key: str) -> dict[str, Any]:
        table = self._left.pop(key, {})
        if not isinstance(table, dict):
            raise RowError(f"`{key}` must be a table")
        return dict(table)

    def _string(self, key: str, value: object) -> str:
        if not isinstance(value, str):
            raise RowError(f"`{key}` must be a string")
        return value

    def _strings(self, key: str, value: object) -> tuple[str, ...]:
        return tuple(self._string(key, v) for v in (value if isinstance(value, list) else [value]))

    def _pattern(self, key: str, value: object) -> str:
        pattern = self._string(key, value)
        try:
            return re.compile(pattern).pattern
        except re.error as error:
            raise RowError(f"`{key}` is no regular expression: {error}") from None

    def _patterns(self, key: str) -> dict[str, str]:
        patterns = self._table(key).items()
        return {self._expression(key, name): self._pattern(key, each) for name, each in patterns}

    def _expressions(self, key: str, value: object) -> tuple[str, ...]:
        return tuple(self._expression(key, each) for each in self._strings(key, value))

    def _expression(self, key: str, value: object) -> str:
        text = self._string(key, value)
        try:
            if text:
                self._check(parsed(text))
        except (SyntaxError, ValueError, RecursionError, MemoryError):
            raise RowError(f"`{key}`: `{text}` is no expression") from None
        except RowError as error:
            raise RowError(f"`{key}`: in `{text}`, {error}") from None
        return text

    def _check(self, node: ast.expr) -> None:
        parts: list[ast.expr] = []
        match node:
            case ast.Name(id=name):
                if name not in (*self._parameters, THIS):
                    raise RowError(f"`{name}` is not one of the row's `parameters`")
            case ast.Call(func=ast.Name(id=name), args=parts, keywords=[]) if (
                name in self._functions
            ):
                least, most = BUILT_INS[name]
                if not least <= len(parts) <= most:
                    raise RowError(f"`{name}` cannot take {len(parts)} arguments")
            case ast.Call(func=ast.Name(id=name)) if name not in self._parameters:
                raise RowError(f"`{name}` is not one of {', '.join(self._functions)}")
            case ast.Call(func=ast.Name(), args=[], keywords=[]):
                pass
            case ast.Attribute():
                parts = [node.value]
            case ast.Subscript():
                parts = [node.value, node.slice]
            case ast.BinOp() if type(node.op) in OPERATORS:
                parts = [node.left, node.right]
            case ast.List():
                parts = node.elts
            case ast.Constant(value=value) if value is ... or type(value) in (int, str):
                pass
            case _:
                raise RowError(f"`{ast.unparse(node)}` is not something that a row can say")
        for part in parts:
            self._check(part)
