"""Splits a body into blocks, branches, loops and simple statements, by its brackets alone."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial

from shaderlint.syntax.cfamily import simple
from shaderlint.syntax.cfamily.nested import Cutter
from shaderlint.syntax.cfamily.stretch import Stretch
from shaderlint.syntax.cfamily.words import SHADER_LANGUAGES, is_word
from shaderlint.syntax.code import Block, Case, Code, If, Loop, Statement, Switch

MAX_NESTING = 40
"""Statements and lambdas nested deeper are one unparsed `Code`. An `else if` does not count."""

_TAKES_HINT = frozenset(("if", "for", "while", "do", "switch"))
_AFTER_TARGET = frozenset((".", "->", "+=", "-=", "*=", "|=", "++"))
_NOT_HINTS = frozenset(("return", "delete", "throw", "goto", "new", "await", "co_await", "yield"))

Reader = Callable[["Splitter", int, int, list[Statement]], int]


class Splitter:
    """Each reader takes a statement's first token and its block's end, and returns its own end."""

    def __init__(self, stretch: Stretch) -> None:
        self._stretch = stretch
        self._texts = stretch.texts
        self._depth = 0
        self._is_csharp = stretch.language == "csharp"
        self._readers = _CSHARP_READERS if self._is_csharp else _READERS
        self.cutter = Cutter(stretch, self._defer)

    def _defer(self, first: int, end: int) -> Callable[[], Block]:
        return partial(self.body, first, end, self._depth + 1)

    def body(self, first: int, end: int, depth: int = 0) -> Block:
        """What lies in braces, or after C#'s `=>`."""
        self._depth = depth
        if depth >= MAX_NESTING:
            return Block([self.cutter.code(first, end, "unparsed")])
        if self._texts[first] == "=>":
            end -= end > first and self._texts[end - 1] == ";"
            return Block([self.cutter.code(first, end, "statement", (first, "return"))])
        if self._texts[first] == "{" and self._stretch.partners.get(first, end - 1) == end - 1:
            first, end = first + 1, end - (end > first + 1 and self._texts[end - 1] == "}")
        return self._block(first, end)

    def _block(self, index: int, end: int) -> Block:
        statements: list[Statement] = []
        while index < end:
            index = self._statement(index, end, statements)
        return Block(statements)

    def _nested(self, index: int, end: int) -> tuple[Block, int]:
        """The one statement that a branch or a loop governs."""
        statements: list[Statement] = []
        index = self._statement(index, end, statements)
        if len(statements) == 1 and isinstance(statements[0], Block):
            return statements[0], index
        return Block(statements), index

    def _statement(self, index: int, end: int, into: list[Statement]) -> int:
        index = self._skip_prefixes(index, end)
        if index >= end:
            return end
        if self._depth >= MAX_NESTING:
            into.append(self.cutter.code(index, end, "unparsed"))
            return end
        self._depth += 1
        index = self._readers.get(self._texts[index], Splitter._simple)(self, index, end, into)
        self._depth -= 1
        return index

    def _skip_prefixes(self, index: int, end: int) -> int:
        """Labels, `[unroll]`, and unknown macros that stand for such a hint or for nothing."""
        texts = self._texts
        while index < end:
            text, following = texts[index], texts[index + 1]
            if text == "[" and index in self._stretch.partners:
                if self._stretch.language == "cpp" and following != "[":
                    break
                index = self._stretch.skip(index)
            elif following == ":" and is_word(text):
                index += 2
            elif text in ("else", "}", ")", "]") or (text == "await" and following in _AWAITED):
                index += 1
            elif following in _TAKES_HINT or (
                texts[index + 2] in _AFTER_TARGET and is_word(following) and not self._is_csharp
            ):
                if not is_word(text) or text in self._readers or text in _NOT_HINTS:
                    break
                if self._is_csharp and following == "switch":
                    break
                index += 1
            else:
                break
        return index

    def _parenthesis(self, index: int, end: int) -> tuple[int, int, int]:
        """The inside of a statement's `(…)`, and what follows it, even if it is left open."""
        opened = self._texts[index] == "("
        if opened and index in self._stretch.partners and index < end:
            closer = self._stretch.partners[index]
            return index + 1, closer, closer + 1
        first = stop = min(index + opened, end)
        while stop < end and self._texts[stop] not in ("{", ";", "if", "for", "while", "else"):
            stop = self._stretch.skip(stop)
        return first, min(stop, end), min(stop, end)

    def _optional(self, first: int, end: int, role: str) -> Code | None:
        return self.cutter.code(first, end, role) if first < end else None

    def _condition(self, index: int, end: int) -> tuple[Code | None, Code, int]:
        """`(start; condition)`."""
        first, stop, after = self._parenthesis(index, end)
        semicolon = self._stretch.find(";", first, stop)
        if semicolon == stop:
            return None, self.cutter.code(first, stop, "condition"), after
        start = self._optional(first, semicolon, "statement")
        return start, self.cutter.code(semicolon + 1, stop, "condition"), after

    def _empty(self, index: int, end: int, into: list[Statement]) -> int:
        return index + 1

    def _braces(self, index: int, end: int, into: list[Statement]) -> int:
        closer = min(self._stretch.partners.get(index, end), end)
        into.append(self._block(index + 1, closer))
        return closer + 1

    def _if(self, index: int, end: int, into: list[Statement]) -> int:
        texts = self._texts
        while True:
            start, condition, index = self._condition(
                index + 1 + (texts[index + 1] == "constexpr"), end
            )
            then, index = self._nested(index, end)
            branch = If(condition, then)
            into.append(branch if start is None else Block([start, branch]))
            if index >= end or texts[index] != "else":
                return index
            index = self._skip_prefixes(index + 1, end)
            if index >= end or texts[index] != "if":
                branch.otherwise, index = self._nested(index, end)
                return index
            into = []
            branch.otherwise = Block(into)

    def _while(self, index: int, end: int, into: list[Statement]) -> int:
        _, condition, index = self._condition(index + 1, end)
        body, index = self._nested(index, end)
        into.append(Loop(body, condition=condition))
        return index

    def _do(self, index: int, end: int, into: list[Statement]) -> int:
        body, index = self._nested(index + 1, end)
        if index >= end or self._texts[index] != "while":
            into.append(body)
            return index
        _, condition, index = self._condition(index + 1, end)
        into.append(Loop(body, condition=condition, tests_first=False))
        return index + (self._texts[index] == ";")

    def _for(self, index: int, end: int, into: list[Statement]) -> int:
        find = self._stretch.find
        first, stop, index = self._parenthesis(index + 1, end)
        body, index = self._nested(index, end)
        loop = Loop(body)
        into.append(loop)
        one = find(";", first, stop)
        two = find(";", one + 1, stop)
        if one < stop:
            loop.start = self._optional(first, one, "statement")
            first = one + 1
        if two < stop:
            loop.condition = self._optional(first, two, "condition")
            loop.step = self._optional(two + 1, stop, "expression")
        elif (colon := min(find(":", first, stop), self._find_in(first, stop))) < stop:
            loop.each = self.cutter.code(first, stop, "each", (colon, "="))
        else:
            loop.condition = self.cutter.code(first, stop, "unparsed")
        return index

    def _find_in(self, first: int, stop: int) -> int:
        return stop if self._stretch.language == "cpp" else self._stretch.find("in", first, stop)

    def _switch(self, index: int, end: int, into: list[Statement]) -> int:
        start, subject, index = self._condition(index + 1, end)
        if index >= end or self._texts[index] != "{":
            into.append(subject)
            return index
        closer = min(self._stretch.partners.get(index, end), end)
        cases: list[Case] = []
        labels: list[Code] = []
        statements: list[Statement] = []
        index += 1
        while index < closer:
            text = self._texts[index]
            if text != "case" and (text != "default" or self._texts[index + 1] != ":"):
                index = self._statement(index, closer, statements)
                continue
            colon = self._label_end(index, closer)
            if statements or not (labels and text == "case"):
                labels, statements = [], []
                cases.append(Case(labels, Block(statements)))
            if text == "case":
                role = "unparsed" if self._is_pattern(index + 1, colon) else "expression"
                labels.append(self.cutter.code(index + 1, colon, role))
            index = colon + 1
        switch = Switch(subject, cases)
        into.append(switch if start is None else Block([start, switch]))
        return closer + 1

    def _label_end(self, index: int, end: int) -> int:
        questions = 0
        while index < end and self._texts[index] != ";":
            questions += (self._texts[index] == "?") - (self._texts[index] == ":")
            if questions < 0:
                break
            index = self._stretch.skip(index)
        return min(index, end)

    def _is_pattern(self, first: int, end: int) -> bool:
        label = self._texts[first:end]
        if not self._is_csharp or len(label) < 2:
            return "..." in label
        if label[0] in ("<", ">", "<=", ">=") or not {"when", "or", "and", "{"}.isdisjoint(label):
            return True
        return is_word(label[-1]) and (is_word(label[-2]) or label[-2] in (">", "]"))

    def _stray_case(self, index: int, end: int, into: list[Statement]) -> int:
        return self._label_end(index, end) + 1

    def _scope(self, index: int, end: int, into: list[Statement]) -> int:
        """`try`, `finally`, `unsafe` and the like."""
        if self._texts[index + 1] != "{":
            return self._simple(index, end, into)
        body, index = self._nested(index + 1, end)
        into.append(body)
        while index < end and self._texts[index] in ("catch", "__except"):
            body.is_tried = True
            handler, index = self._nested(self._stretch.find("{", index, end), end)
            into.append(If(None, handler))
        if index + 1 < end and self._texts[index : index + 2] == ("finally", "{"):
            return self._braces(index + 1, end, into)
        return index

    def _using(self, index: int, end: int, into: list[Statement]) -> int:
        """C#'s `using`, `lock` and `fixed`."""
        if self._texts[index + 1] != "(":
            return self._simple(index + (self._texts[index] == "using"), end, into)
        first, stop, index = self._parenthesis(index + 1, end)
        body, index = self._nested(index, end)
        into.append(Block([self.cutter.code(first, stop, "statement"), *body.statements]))
        return index

    def _leave(self, index: int, end: int, into: list[Statement]) -> int:
        """`co_return`, `discard` and `yield break`, respelt so that their tokens show a return."""
        word = index + (self._texts[index] == "yield")
        stop = simple.statement_end(self._stretch, index, end)
        is_bare = stop == word + 1 and (word > index or self._stretch.language in SHADER_LANGUAGES)
        if not is_bare and self._texts[word] != "co_return":
            return self._simple(index, end, into)
        into.append(self.cutter.code(word, stop, "statement", (word, "return")))
        return stop + (self._texts[stop] == ";")

    def _simple(self, index: int, end: int, into: list[Statement]) -> int:
        stretch, cutter = self._stretch, self.cutter
        if index >= end:
            return end
        if self._is_csharp and (local := simple.local_function(stretch, index, end)):
            into.insert(0, cutter.local_function(*local))  # It can be called before this line.
            return local[1].end
        stop = simple.macro_call_end(stretch, index) if is_word(self._texts[index]) else None
        if stop is not None and stop < end:
            return self._macro(index, stop, end, into)
        stop = simple.statement_end(stretch, index, end)
        record = simple.record_body(stretch, index, stop)
        if record is None:
            if index < stop:
                # With no `;`, all but a macro's call is only the start of a statement.
                is_cut = stop < end and self._texts[stop] != ";" and self._texts[stop - 1] != ")"
                into.append(cutter.code(index, stop, "unparsed" if is_cut else "statement"))
        else:
            if self._texts[record[0]] == "enum":
                into += simple.enumerators(stretch, cutter, record[1])
            if variables := simple.record_variables(stretch, cutter, index, stop, *record):
                into.append(variables)
        return stop + (self._texts[stop] == ";")

    def _macro(self, index: int, stop: int, end: int, into: list[Statement]) -> int:
        """An unknown macro. A block that it governs may run any number of times."""
        call = self.cutter.code(index, stop, "expression")
        if self._texts[stop] == "{":
            body, stop = self._nested(stop, end)
            if stop < end and self._texts[stop] == "else":
                otherwise, stop = self._nested(stop + 1, end)
                into.append(If(call, body, otherwise))
            else:
                into.append(Loop(body, condition=call))
            return stop
        if self._texts[stop] in _TAKES_HINT and self._texts[index - 1] in (")", "else"):
            return self._statement(stop, end, into)
        into.append(call)
        return stop


_AWAITED = ("using", "foreach")
_READERS: dict[str, Reader] = {
    ";": Splitter._empty,
    "{": Splitter._braces,
    "if": Splitter._if,
    "for": Splitter._for,
    "while": Splitter._while,
    "do": Splitter._do,
    "switch": Splitter._switch,
    "case": Splitter._stray_case,
    "co_return": Splitter._leave,
    "discard": Splitter._leave,
    "try": Splitter._scope,
    "__try": Splitter._scope,
    "__finally": Splitter._scope,
}
_CSHARP_READERS: dict[str, Reader] = {
    **_READERS,
    "foreach": Splitter._for,
    "yield": Splitter._leave,
    **dict.fromkeys(("unsafe", "checked", "unchecked"), Splitter._scope),
    **dict.fromkeys(("using", "lock", "fixed"), Splitter._using),
}
