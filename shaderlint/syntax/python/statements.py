"""Python's functions and blocks."""

from __future__ import annotations

import ast
from bisect import bisect_left
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace

from shaderlint.syntax import ir
from shaderlint.syntax.code import Block, Case, Code, If, Loop, Statement, Switch
from shaderlint.syntax.definitions import Function
from shaderlint.syntax.lalr import too_deep
from shaderlint.syntax.plain import PlainFunction
from shaderlint.syntax.python.expressions import Lowering, Span, decorator_names, stored_names
from shaderlint.syntax.python.lexer import PythonTokens
from shaderlint.syntax.python.parsing import Located, Offsets
from shaderlint.syntax.script.outline import place_of_token
from shaderlint.syntax.script.tokens import MAX_NESTING
from shaderlint.syntax.script.unknowns import assigned_unknown, unknown_test, unparsed
from shaderlint.syntax.text_tokens import PlainCode

Def = ast.FunctionDef | ast.AsyncFunctionDef
_Lower = Callable[[Lowering], ir.Node]


@dataclass(frozen=True, slots=True)
class Reader:
    tokens: PythonTokens
    offsets: Offsets
    scope: tuple[str, ...] = ()
    receiver: str = ""
    """The enclosing method's first parameter."""
    hoist: Callable[[Reader, ast.stmt, Code | None], None] | None = None
    """At module level, takes each definition and import, and is shown each assignment."""

    def extent(self, node: Located) -> Span:
        """Its first and last token in the file, decorators included."""
        start, end = self.offsets.span(node)
        starts = self.tokens.starts
        first = bisect_left(starts, start)
        if isinstance(node, (Def, ast.ClassDef)) and node.decorator_list:
            first = self.extent(node.decorator_list[0])[0]
            while first and self.tokens.texts[first] != "@":
                first -= 1
        return first, bisect_left(starts, end) - 1

    def name_token(self, node: Def | ast.ClassDef) -> int:
        keyword = bisect_left(self.tokens.starts, self.offsets.span(node)[0])
        return keyword + 1 + isinstance(node, ast.AsyncFunctionDef)

    def code(
        self,
        extent: Span,
        roots: Iterable[ast.AST | None],
        lower: _Lower,
        ending: Sequence[str] = (),
    ) -> Code:
        """`ending` adds tokens that the source only implies."""
        first, last = extent
        lambdas = _lambdas(roots) if "lambda" in self.tokens.texts[first : last + 1] else []
        indices: list[int] = []
        for nested in lambdas:
            keyword, end = self.extent(nested)
            indices += range(first, keyword + 1)
            first = end + 1
        indices += range(first, last + 1)
        texts = [self.tokens.texts[index] for index in indices]
        if self.receiver in texts:
            texts = [
                "this" if text == self.receiver and before != "." else text
                for before, text in zip(("", *texts), texts, strict=False)
            ]

        def parse(code: Code) -> ir.Node:
            starts = [self.tokens.starts[index] for index in indices]
            positions: dict[ast.AST, int] = {node: at for at, node in enumerate(lambdas)}
            try:
                node = lower(Lowering(self.tokens, self.offsets, starts, positions, self.receiver))
            except RecursionError:
                return unparsed(code)
            return unparsed(code) if too_deep(node) else node

        functions = [self._lambda(node) for node in lambdas]
        return PlainCode(self.tokens, indices, parse, functions, [*texts, *ending])

    def _expression(self, node: ast.expr) -> Code:
        return self.code(self.extent(node), (node,), lambda lowering: lowering.expression(node))

    def _lambda(self, node: ast.Lambda) -> Function:
        keyword, result = self.extent(node)[0], self.extent(node.body)

        def head() -> Code:
            extent = keyword, result[0] - 1
            return self.code(extent, (node.args,), lambda lowering: lowering.signature(node, False))

        def returned(lowering: Lowering) -> ir.Node:
            return ir.Jump(*lowering.whole, "return", lowering.expression(node.body))

        def body() -> Block:
            return Block([self.code(result, (node.body,), returned, ("return",))])

        place = place_of_token(self.tokens, keyword)
        return PlainFunction("", self.scope, self.tokens.path, place, head, body)

    def function(self, node: Def, in_class: bool = False) -> Function:
        decorators = decorator_names(node)
        positional = [*node.args.posonlyargs, *node.args.args]
        is_method = in_class and bool(positional) and "staticmethod" not in decorators
        inner = replace(
            self, receiver=positional[0].arg if is_method else self.receiver, hoist=None
        )

        name = node.name
        if in_class and name == "__init__":
            name = self.scope[-1]
        elif in_class and "setter" in decorators:
            name = f"set {name}"

        def head() -> Code:
            return inner.code(
                (self.extent(node)[0], self.extent(node.body[0])[0] - 1),
                (*node.decorator_list, node.args, node.returns),
                lambda lowering: lowering.signature(node, is_method),
            )

        return PlainFunction(
            name,
            self.scope,
            self.tokens.path,
            place_of_token(self.tokens, self.name_token(node)),
            head,
            lambda: inner.block(node.body),
            in_class and ("property" in decorators or "cached_property" in decorators),
        )

    def block(self, nodes: Sequence[ast.stmt], depth: int = 0) -> Block:
        if depth > MAX_NESTING and nodes:
            first, last = self.extent(nodes[0])[0], self.extent(nodes[-1])[1]
            return Block([PlainCode(self.tokens, range(first, last + 1), unparsed)])
        statements = [self._statement(node, depth + 1) for node in nodes]
        return Block([statement for statement in statements if statement is not None])

    def _statement(self, node: ast.stmt, depth: int) -> Statement | None:
        match node:
            case ast.Pass() | ast.Expr(ast.Constant()) | ast.AnnAssign(value=None):
                return None
            case ast.FunctionDef() | ast.AsyncFunctionDef() | ast.ClassDef() if not self.hoist:
                return self._local_definition(node)
            case ast.If(test, then, otherwise):
                condition, taken = self._expression(test), self.block(then, depth)
                return If(condition, taken, self.block(otherwise, depth) if otherwise else None)
            case ast.For() | ast.AsyncFor() | ast.While():
                return self._loop(node, depth)
            case ast.With() | ast.AsyncWith():
                entered = [self._with(item) for item in node.items]
                return Block([*entered, *self.block(node.body, depth).statements])
            case ast.Try() | ast.TryStar():
                return self._try(node, depth)
            case ast.Match(subject, cases):
                arms = [self._case(case, depth) for case in cases]
                return Switch(self._expression(subject), arms, falls_through=False)
        if isinstance(node, (Def, ast.ClassDef, ast.Import, ast.ImportFrom)):
            if self.hoist:
                self.hoist(self, node, None)
            return None
        code = self.code(self.extent(node), (node,), lambda lowering: lowering.statement(node))
        if self.hoist:
            self.hoist(self, node, code)
        return code

    def _local_definition(self, node: Def | ast.ClassDef) -> Code:
        if isinstance(node, ast.ClassDef):
            inner = replace(self, scope=(node.name,))
            functions = [inner.function(each, True) for each in node.body if isinstance(each, Def)]
            value: ir.Node = ir.Opaque(
                0, 1, tuple(ir.Lambda(0, 1, at) for at in range(len(functions)))
            )
        else:
            functions, value = [self.function(node)], ir.Lambda(0, 1, 0)
        declare = ir.Declare(0, 1, (ir.Declarator(0, 1, node.name, 1, None, value),))
        name = self.name_token(node)
        return PlainCode(self.tokens, (name - 1, name), lambda _: declare, functions)

    def _loop(self, node: ast.For | ast.AsyncFor | ast.While, depth: int) -> Statement:
        after: list[Statement] = []
        if isinstance(node, ast.While):
            loop = Loop(self.block(node.body, depth), condition=self._expression(node.test))
        else:
            target, collection = node.target, node.iter

            def declare(lowering: Lowering) -> ir.Node:
                declarators = lowering.declarators(target, lowering.expression(collection))
                return ir.Declare(*lowering.whole, declarators)

            extent = self.extent(target)[0], self.extent(collection)[1]
            each = self.code(extent, (target, collection), declare)
            loop = Loop(self.block(node.body, depth), each=each)
            # The loop's variables outlive it.
            after += (self._overwritten(name, name.id) for name in stored_names(target))
        if node.orelse:
            after.append(If(None, self.block(node.orelse, depth)))
        return Block([loop, *after]) if after else loop

    def _overwritten(self, where: Located, name: str) -> Code:
        return assigned_unknown(self.tokens, self.extent(where)[0], name)

    def _with(self, item: ast.withitem) -> Code:
        value, target = item.context_expr, item.optional_vars
        if target is None and isinstance(value, (ast.Name, ast.Attribute)):

            def enter(lowering: Lowering) -> ir.Node:
                method = ir.Member(*lowering.whole, lowering.expression(value), "__enter__")
                return ir.Call(*lowering.whole, method, ())

            return self.code(self.extent(value), (value,), enter)
        if target is None:
            return self._expression(value)
        return self.code(
            (self.extent(value)[0], self.extent(target)[1]),
            (item,),
            lambda lowering: ir.Assign(
                *lowering.whole, "", lowering.expression(target), lowering.expression(value)
            ),
            ("=",),
        )

    def _try(self, node: ast.Try | ast.TryStar, depth: int) -> Statement:
        handlers = [self._handler(handler, depth) for handler in node.handlers]
        outcomes: Sequence[Statement] = [If(None, handler) for handler in handlers]
        if node.orelse:
            outcomes = _one_of([*handlers, self.block(node.orelse, depth)]).statements
        body, final = self.block(node.body, depth), self.block(node.finalbody, depth)
        body.is_tried = bool(handlers)
        return Block([body, *outcomes, *final.statements])

    def _handler(self, node: ast.ExceptHandler, depth: int) -> Block:
        caught = [self._overwritten(node.type, node.name)] if node.type and node.name else []
        return Block([*caught, *self.block(node.body, depth).statements])

    def _case(self, case: ast.match_case, depth: int) -> Case:
        pattern = case.pattern
        options = pattern.patterns if isinstance(pattern, ast.MatchOr) else [pattern]
        values = [option.value for option in options if isinstance(option, ast.MatchValue)]
        if case.guard is None and len(values) == len(options):
            labels = [self._expression(value) for value in values]
        elif case.guard is None and isinstance(pattern, ast.MatchAs) and pattern.pattern is None:
            labels = []
        else:
            labels = [unknown_test(self.tokens, self.extent(pattern)[0])]
        captures = [self._overwritten(where, name) for where, name in _captures(pattern)]
        return Case(labels, Block([*captures, *self.block(case.body, depth).statements]))


def _captures(pattern: ast.pattern) -> Iterator[tuple[ast.pattern, str]]:
    for node in ast.walk(pattern):
        if isinstance(node, (ast.MatchAs, ast.MatchStar)) and node.name:
            yield node, node.name
        elif isinstance(node, ast.MatchMapping) and node.rest:
            yield node, node.rest


def _one_of(blocks: Sequence[Block]) -> Block:
    """Runs exactly one. Halving keeps the tree shallow."""
    if len(blocks) == 1:
        return blocks[0]
    middle = len(blocks) // 2
    return Block([If(None, _one_of(blocks[:middle]), _one_of(blocks[middle:]))])


def _lambdas(roots: Iterable[ast.AST | None]) -> list[ast.Lambda]:
    """The outermost ones, in source order."""
    found: list[ast.Lambda] = []
    pending = [root for root in roots if root is not None]
    while pending:
        node = pending.pop()
        if isinstance(node, ast.Lambda):
            found.append(node)
        elif not isinstance(node, ast.JoinedStr):
            pending += ast.iter_child_nodes(node)
    return sorted(found, key=lambda node: (node.lineno, node.col_offset))
