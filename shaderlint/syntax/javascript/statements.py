"""Splits JavaScript into statements."""

from __future__ import annotations

from collections.abc import Collection, Iterator

from shaderlint.syntax.code import Block, Case, Code, If, Loop, Statement, Switch
from shaderlint.syntax.javascript.annotations import skip_angles, skip_type
from shaderlint.syntax.javascript.functions import Reader
from shaderlint.syntax.javascript.skimmer import Skimmer
from shaderlint.syntax.script.tokens import MAX_NESTING
from shaderlint.syntax.script.unknowns import assigned_unknown, declared_unknown

Split = tuple[Statement | None, int]
"""A statement, if there is one to run, and the token after it."""


def split(reader: Reader, first: int, limit: int, parameters: Collection[str]) -> Block:
    splitter = Splitter(reader)
    body = splitter.block(first, limit)
    return Block([*splitter.hoisted(parameters), *body.statements])


class Splitter:
    """Splits one function. A `var` in a block is an assignment to a variable of the function."""

    def __init__(self, reader: Reader) -> None:
        self.reader = reader
        self.tokens = reader.tokens
        self._depth = 0
        self._outermost: set[str] = set()
        """The names declared so far outside every block."""
        self._hoisted: dict[str, int] = {}

    def hoisted(self, parameters: Collection[str] = ()) -> Iterator[Code]:
        """The declarations that go before the statements split so far."""
        for name, token in self._hoisted.items():
            if name not in parameters:
                code = Skimmer(self.reader)
                code.emit(token, "MODIFIER", "var")
                code.emit(token)
                yield code.code()

    def _names_in(self, target: int) -> list[int]:
        """The tokens that a name or a pattern binds."""
        kinds = self.tokens.kinds
        return [
            at
            for at in range(target, self.tokens.skip(target))
            if kinds[at] == "NAME"
            and (at == target or (kinds[at + 1] != ":" and kinds[at - 1] not in ("=", ".")))
        ]

    def _hoist(self, target: int) -> None:
        for token in self._names_in(target):
            if self.tokens.texts[token] not in self._outermost:
                self._hoisted.setdefault(self.tokens.texts[token], token)

    def block(self, index: int, limit: int) -> Block:
        statements = []
        while index < limit:
            statement, index = self.statement(index, limit)
            if statement is not None:
                statements.append(statement)
        return Block(statements)

    def statement(self, index: int, limit: int) -> Split:
        if index >= limit or self.tokens.kinds[index] == ";":
            return None, index + 1
        if self._depth > MAX_NESTING:
            rest = Skimmer(self.reader)
            rest.reject(index, limit)
            return rest.code(), limit
        self._depth += 1
        statement, end = self._statement(index, limit)
        self._depth -= 1
        return statement, max(end, index + 1)

    def _statement(self, index: int, limit: int) -> Split:
        tokens = self.tokens
        kind = tokens.kinds[index]
        if kind == "{":
            end = tokens.partners.get(index, limit)
            return self.block(index + 1, end), end + 1
        if kind == "do":
            return self._do(index, limit)
        if kind == "try":
            return self._try(index, limit)
        if kind == "NAME" and tokens.kinds[index + 1] == ":":
            return self.statement(index + 2, limit)
        if kind in ("if", "for", "while", "switch"):
            opener = index + 1 + (tokens.kinds[index + 1] == "await")
            if tokens.kinds[opener] == "(" and opener in tokens.partners:
                return self._controlled(kind, opener, limit)
        return self.definition(index, limit) or self._simple(index, limit)

    def _body(self, index: int, limit: int) -> tuple[Block, int]:
        statement, end = self.statement(index, limit)
        if isinstance(statement, Block):
            return statement, end
        return Block([] if statement is None else [statement]), end

    def _controlled(self, keyword: str, opener: int, limit: int) -> Split:
        closer = self.tokens.partners[opener]
        if keyword == "switch":
            return self._switch(opener, closer)
        body, end = self._body(closer + 1, limit)
        if keyword == "for":
            return self._for(opener + 1, closer, body), end
        condition = self._clause(opener + 1, closer)
        if keyword == "while":
            return Loop(body, condition=condition), end
        if end < limit and self.tokens.kinds[end] == "else":
            otherwise, end = self._body(end + 1, limit)
            return If(condition, body, otherwise), end
        return If(condition, body), end

    def _clause(self, first: int, limit: int) -> Code | None:
        if first >= limit:
            return None
        clause = Skimmer(self.reader)
        if self.declares(first):
            end = self.declaration(clause, first, limit, nested=True)[1]
        else:
            end = clause.expression(first, limit)
        clause.reject(end, limit)
        return clause.code()

    def _for(self, first: int, limit: int, body: Block) -> Statement:
        tokens = self.tokens
        semicolons, index = [], first
        while index < limit:
            if tokens.kinds[index] == ";":
                semicolons.append(index)
            index = tokens.skip(index)
        if len(semicolons) == 2:
            one, two = semicolons
            start, condition = self._clause(first, one), self._clause(one + 1, two)
            return Loop(body, start, condition, self._clause(two + 1, limit))
        each, index = Skimmer(self.reader), first
        if self.declares(first):
            each.emit(first, "MODIFIER")
            index += 1
        target, index = index, each.binding(index, limit)
        if index < limit:
            each.emit(index, tokens.texts[index])
            each.reject(each.expression(index + 1, limit), limit)
        loop = Loop(body, each=each.code("each"))
        if tokens.kinds[first] == "var":
            self._hoist(target)
        elif target > first:
            return loop
        # The loop's variables outlive it.
        names = self._names_in(target)
        return Block([loop, *(assigned_unknown(tokens, at, tokens.texts[at]) for at in names)])

    def _do(self, keyword: int, limit: int) -> Split:
        body, end = self._body(keyword + 1, limit)
        if end >= limit or self.tokens.kinds[end : end + 2] != ["while", "("]:
            return body, end
        after = self.tokens.skip(end + 1)
        loop = Loop(body, condition=self._clause(end + 2, after - 1), tests_first=False)
        return loop, after + (self.tokens.kinds[after] == ";")

    def _try(self, keyword: int, limit: int) -> Split:
        kinds = self.tokens.kinds
        body, end = self._body(keyword + 1, limit)
        parts: list[Statement] = [body]
        if end < limit and kinds[end] == "catch":
            body.is_tried = True
            start = self.tokens.skip(end + 1) if kinds[end + 1] == "(" else end + 1
            names = self._names_in(end + 2) if start > end + 2 else []
            handler, end = self._body(start, limit)
            caught = [declared_unknown(self.tokens, name) for name in names]
            parts.append(If(None, Block([*caught, *handler.statements])))
        if end < limit and kinds[end] == "finally":
            last, end = self._body(end + 1, limit)
            parts.append(last)
        return Block(parts), end

    def _switch(self, opener: int, closer: int) -> Split:
        kinds, subject = self.tokens.kinds, self._clause(opener + 1, closer)
        if subject is None or kinds[closer + 1] != "{":
            return subject, closer + 1
        index, limit = closer + 2, self.tokens.skip(closer + 1) - 1
        cases: list[Case] = []
        statements: list[Statement] = []
        while index < limit:
            if kinds[index] in ("case", "default"):
                label, is_default = Skimmer(self.reader), kinds[index] == "default"
                index = label.expression(index + 1, limit)
                index += kinds[index] == ":"
                statements = []
                cases.append(Case([] if is_default else [label.code()], Block(statements)))
                continue
            statement, index = self.statement(index, limit)
            if statement is not None:
                statements.append(statement)
        return Switch(subject, cases), limit + 1

    def _simple(self, index: int, limit: int) -> Split:
        code = Skimmer(self.reader)
        if self.tokens.kinds[index] in ("return", "throw", "break", "continue"):
            code.emit(index)
            index += 1
            if not self.tokens.starts_line(index):
                index = code.expression(index, limit)
            end = code.finish(index, limit)
        else:
            end = code.statement(index, limit)
        return code.code(), end

    def declares(self, index: int) -> bool:
        tokens = self.tokens
        if tokens.texts[index] == "let":
            return tokens.kinds[index + 1] in ("NAME", "[", "{")
        return tokens.kinds[index] in ("const", "var") or self.introduces("using", index)

    def introduces(self, word: str, index: int) -> bool:
        """Whether a word that may also be a name is a keyword here."""
        tokens = self.tokens
        return (
            tokens.texts[index] == word
            and tokens.is_word(index + 1)
            and tokens.texts[index + 1] not in ("in", "instanceof", "as")
            and not tokens.starts_line(index + 1)
        )

    def declaration(
        self, code: Skimmer, keyword: int, limit: int, *, nested: bool = False
    ) -> tuple[list[int], int]:
        """The first token of each name or pattern, and the end."""
        targets, index = [], keyword
        is_hoisted = nested and self.tokens.kinds[keyword] == "var"
        code.emit(keyword, "HOISTED" if is_hoisted else "MODIFIER")
        while index + 1 < limit:
            targets.append(index + 1)
            if is_hoisted:
                self._hoist(index + 1)
            elif not nested:
                self._outermost.update(self.tokens.texts[at] for at in self._names_in(index + 1))
            index = code.binding(index + 1, limit)
            if index >= limit or self.tokens.kinds[index] != ",":
                return targets, index
            code.emit(index)
        return targets, limit

    def definition(self, index: int, limit: int) -> Split | None:
        """A statement that brings in a name, if one is here."""
        tokens = self.tokens
        if (end := self.type_end(index, limit)) > index:
            return None, end
        index = self.reader.skip_decorators(index)
        index += self.introduces("abstract", index)
        code = Skimmer(self.reader)
        if index >= limit:
            return None
        if self.declares(index):
            end = self.declaration(code, index, limit, nested=self._depth > 1)[1]
            end = code.finish(end, limit)
            return code.code(), end
        if self.starts_function(index):
            function, name, end = self.reader.declared_function(index, limit)
            if function is None:
                return None, end
            self.bind(code, index, name)
            code.emit_function(name, function)
            return code.code(), end
        if tokens.kinds[index : index + 2] == ["class", "NAME"]:
            self.bind(code, index, index + 1)
            end = code.class_expression(index, limit)
            return (code.code(), end) if end > index else None
        return None

    def starts_function(self, index: int) -> bool:
        return self.tokens.kinds[index + self.introduces("async", index)] == "function"

    def bind(self, code: Skimmer, keyword: int, name: int, text: str = "") -> None:
        code.emit(keyword, "MODIFIER", "const")
        code.emit(name, "NAME", text)
        code.imply(name, "=")

    def enum_keyword(self, index: int) -> int | None:
        index += self.tokens.kinds[index] == "const"
        return index if self.introduces("enum", index) else None

    def type_end(self, index: int, limit: int) -> int:
        """Skips a declaration that has nothing to run."""
        tokens = self.tokens
        if self.introduces("type", index):
            equals = skip_angles(tokens, index + 2)
            return skip_type(tokens, equals + 1) if tokens.kinds[equals] == "=" else index
        is_ambient = self.introduces("declare", index)
        if (
            is_ambient
            or self.introduces("interface", index)
            or self.enum_keyword(index) is not None
        ):
            index += 1
            while index < limit and tokens.kinds[index] != ";":
                after = max(tokens.skip(index), skip_angles(tokens, index))
                if (tokens.kinds[index] == "{" and not is_ambient) or (
                    is_ambient and tokens.starts_line(after) and tokens.is_word(after)
                ):
                    return after
                index = after
        return index
