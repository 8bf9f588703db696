"""Builders for types, declarations and signatures, which arrive as flat runs of parts."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import NamedTuple

from shaderlint.syntax.cfamily.build_expressions import Arguments, Named, separate, type_named
from shaderlint.syntax.cfamily.words import (
    CALLING_CONVENTION,
    NEVER_TYPES,
    TYPE_KEYWORDS,
    Spelling,
)
from shaderlint.syntax.ir import (
    Assign,
    Attribute,
    Binary,
    Call,
    Construct,
    Declarator,
    Declare,
    Index,
    Member,
    Name,
    Node,
    Number,
    Signature,
    TypeName,
)
from shaderlint.syntax.lalr import ParseError

_NO_QUALIFIERS: frozenset[str] = frozenset()


class Dimensions(NamedTuple):
    sizes: tuple[Node | None, ...]


class Attributes(NamedTuple):
    listed: tuple[Attribute, ...]


class TemplateHead(NamedTuple):
    parameters: tuple[Declarator, ...]


Part = Node | str | Dimensions | Attributes | TemplateHead
Initializer = Node | Arguments | None


class Parts:
    """`static const T* const name[4] : SEMANTIC`, sorted by what each part is."""

    __slots__ = (
        "attributes",
        "dimensions",
        "first",
        "last",
        "modifiers",
        "shared_dimensions",
        "stated",
        "template",
        "words",
        "words_before_pointer",
    )

    def __init__(self, first: int, last: int, given: Iterable[Part]) -> None:
        self.first = first
        self.last = last
        self.words: list[Name] = []
        self.words_before_pointer = 0
        self.modifiers = ""
        self.dimensions: tuple[Node | None, ...] = ()
        self.shared_dimensions: tuple[Node | None, ...] = ()
        self.attributes: tuple[Attribute, ...] = ()
        self.template: tuple[Declarator, ...] = ()
        self.stated: TypeName | None = None
        for part in given:
            if isinstance(part, Name):
                self.words.append(part)
                self.words_before_pointer += not self.modifiers
                self.shared_dimensions = self.dimensions
            elif isinstance(part, str):
                self.modifiers += part
            elif isinstance(part, Dimensions):
                self.dimensions += part.sizes
            elif isinstance(part, Attributes):
                self.attributes += part.listed
            elif isinstance(part, TemplateHead):
                self.template += part.parameters
            elif isinstance(part, TypeName):
                self.stated = part
            else:
                raise ParseError(first)

    def specify(self, named: bool) -> tuple[TypeName | None, frozenset[str]]:
        """The type without its pointers and dimensions, and all the other words."""
        words = self.words[:-1] if named else self.words
        if len(words) == 1 and _may_be_type(words[0]):
            return self.stated or type_named(words[0]), _NO_QUALIFIERS
        chosen = _type_words(words[: self.words_before_pointer])
        # In `T* const p`, what is pointed at can change.
        own = [
            w for at, w in enumerate(words) if at < self.words_before_pointer or w.name != "const"
        ]
        qualifiers = frozenset([word.name for word in own if word not in chosen])
        if self.stated or not chosen:
            return self.stated, qualifiers
        if len(chosen) == 1:
            return type_named(chosen[0]), qualifiers
        spelt = " ".join(word.name for word in chosen)
        return TypeName(chosen[0].first, chosen[-1].last, spelt), qualifiers

    def decorate(
        self, base: TypeName | None, shared: tuple[Node | None, ...] = ()
    ) -> TypeName | None:
        if base is None or not (self.modifiers or self.dimensions or shared):
            return base
        return TypeName(
            base.first,
            base.last,
            base.name,
            base.scope,
            base.arguments,
            base.pointer or "*" in self.modifiers,
            "&" in self.modifiers,
            base.dimensions + shared + self.dimensions,
        )

    def ends_in_name(self) -> bool:
        """False for a parameter that has only a type."""
        if not self.words:
            return False
        spelt = self.words[-1].name
        if spelt in TYPE_KEYWORDS or spelt in ("const", "volatile", "__restrict__", "__restrict"):
            return False
        if self.modifiers:
            return self.words_before_pointer < len(self.words)
        return bool(self.stated) or any(map(_may_be_type, self.words[:-1]))


def _may_be_type(word: Name) -> bool:
    return word.name not in NEVER_TYPES or bool(word.scope or word.type_arguments)


def _type_words(words: Sequence[Name]) -> list[Name]:
    if keywords := [word for word in words if word.name in TYPE_KEYWORDS]:
        return keywords
    candidates = [word for word in words if _may_be_type(word)]
    if len(candidates) > 1 and CALLING_CONVENTION.fullmatch(candidates[-1].name):
        candidates.pop()
    return candidates[-1:]


def parts(texts: Spelling, first: int, last: int, *given: Part) -> Parts:
    if len(given) > 256:
        raise ParseError(first)
    return Parts(first, last, given)


def modifier(texts: Spelling, first: int, last: int, at: int) -> str:
    return texts[at]


def dimension(texts: Spelling, first: int, last: int, size: Node | None) -> Dimensions:
    return Dimensions((size,))


def whole_type(texts: Spelling, first: int, last: int, *given: Part) -> TypeName:
    found = parts(texts, first, last, *given)
    base = found.specify(named=False)[0] or TypeName(first, last, "auto")
    return replace(found.decorate(base) or base, first=first, last=last)


def stated_type(texts: Spelling, first: int, last: int, stated: TypeName) -> TypeName:
    return stated


def _attribute(first: int, last: int, name: str, given: Iterable[Node | Named]) -> Attribute:
    items = [
        Named(item.target.name, item.value)
        if isinstance(item, Assign) and isinstance(item.target, Name)
        else item
        for item in given
    ]
    return Attribute(first, last, name, *separate(items))


def _as_attribute(node: Node) -> Attribute:
    head = node.callee if isinstance(node, Call) else node
    if not isinstance(head, (Name, Member)):
        raise ParseError(node.first)
    if not isinstance(node, Call):
        return Attribute(node.first, node.last, head.name)
    if node.names:
        return Attribute(node.first, node.last, head.name, node.arguments, node.names)
    return _attribute(node.first, node.last, head.name, node.arguments)


def attributes(texts: Spelling, first: int, last: int, *items: Node | Named) -> Attributes:
    return Attributes(tuple(map(_as_attribute, separate(items)[0])))


def keyword_attribute(texts: Spelling, first: int, last: int, at: int, given: Arguments) -> Part:
    if texts[at] != "__attribute__":
        return Attributes((_attribute(at, last, texts[at], given.values),))
    listed = list(given.values)
    while listed and isinstance(pair := listed[-1], Binary):
        listed[-1:] = pair.right, pair.left
    return Attributes(tuple(map(_as_attribute, reversed(listed))))


def semantic(texts: Spelling, first: int, last: int, at: int) -> Attributes:
    return Attributes((Attribute(at, at, "semantic", (Name(at, at, texts[at]),)),))


def bit_field(texts: Spelling, first: int, last: int, width: int) -> Attributes:
    return Attributes(())


def _initial_value(given: Initializer, declared: TypeName | None) -> Node | None:
    if isinstance(given, Arguments):
        return Construct(given.first, given.last, declared, given.values, given.names)
    return given


def declaration(texts: Spelling, first: int, last: int, *items: tuple[Parts, Initializer]) -> Node:
    head = items[0][0]
    if not head.words or (len(items) == 1 and items[0][1] is None and _only_qualifies(head)):
        return Declare(first, last, (), frozenset(w.name for w in head.words), head.attributes)
    base, qualifiers = head.specify(named=True)
    leading = tuple([each for each in head.attributes if each.first < head.words[-1].first])
    declarators = []
    for found, given in items:
        if not found.words:
            raise ParseError(found.first)
        if isinstance(given, Arguments) and _is_prototype(texts, base, found, given):
            continue
        is_head = found is head
        declared = found.decorate(base, () if is_head else head.shared_dimensions)
        value = _initial_value(given, declared)
        name = found.words[-1]
        end = last if found is items[-1][0] else found.last if value is None else value.last
        listed = found.attributes if is_head else leading + found.attributes
        declarators.append(
            Declarator(found.first, end, name.name, name.last, declared, value, qualifiers, listed)
        )
    return Declare(first, last, tuple(declarators), qualifiers, leading)


def _is_prototype(texts: Spelling, base: TypeName | None, found: Parts, given: Arguments) -> bool:
    if texts[given.first] != "(":
        return False
    if not given.values or (base is not None and base.name == "void" and not found.modifiers):
        return True
    return any(
        isinstance(each, TypeName) or (isinstance(each, Name) and each.name in TYPE_KEYWORDS)
        for each in given.values
    )


def _only_qualifies(head: Parts) -> bool:
    """`layout(…) in`, `precision highp float` and `struct Forward` declare no variable."""
    words = head.words
    if len(words) == 1:
        return words[0].name in ("in", "out", "uniform", "buffer") and not head.stated
    return words[0].name == "precision" or words[-1].name in TYPE_KEYWORDS


def bindings(texts: Spelling, first: int, last: int, head: Parts, *rest: int | Initializer) -> Node:
    base, qualifiers = head.specify(named=False)
    whole = rest[-1]
    if isinstance(whole, Arguments) and len(whole.values) == 1:
        whole = whole.values[0]
    if not isinstance(whole, Node):
        raise ParseError(last)
    declarators = []
    for position, at in enumerate(at for at in rest if isinstance(at, int)):
        value = Index(whole.first, whole.last, whole, (Number(at, at, position, "int"),))
        declarators.append(
            Declarator(at, at, texts[at], at, head.decorate(base), value, qualifiers)
        )
    return Declare(first, last, tuple(declarators), qualifiers)


def alias(texts: Spelling, first: int, last: int, at: int, target: TypeName) -> Node:
    qualifiers = frozenset(("typedef",))
    declared = Declarator(first, last, texts[at], at, target, None, qualifiers)
    return Declare(first, last, (declared,), qualifiers)


def parameter(
    texts: Spelling, first: int, last: int, found: Parts, value: Node | None
) -> Declarator:
    words = found.words
    named = found.ends_in_name()
    base, qualifiers = found.specify(named)
    spelt, at = (words[-1].name, words[-1].last) if named else ("", found.last)
    qualifiers |= {"..."} if named and texts[at - 1] == "..." else set()
    return Declarator(
        first, last, spelt, at, found.decorate(base), value, qualifiers, found.attributes
    )


def parameters(texts: Spelling, first: int, last: int, *listed: Declarator) -> list[Declarator]:
    """`(void)` has no parameters, and C's `...` is none either."""
    return [each for each in listed if each.name or texts[each.last] not in ("void", "...")]


def template(texts: Spelling, first: int, last: int, *listed: Declarator) -> TemplateHead:
    return TemplateHead(tuple(_template_parameter(texts, each) for each in listed))


def _template_parameter(texts: Spelling, found: Declarator) -> Declarator:
    kind = TypeName(found.first, found.first, "typename")
    if found.qualifiers & {"typename", "class"} and not found.name:
        # `class T` read as an unnamed parameter of the type T.
        named = found.type is not None and not found.type.scope
        name = found.type.name if found.type and named else ""
        return Declarator(found.first, found.last, name, found.name_token, kind, found.value)
    if found.type is None or (texts.language == "slang" and texts[found.first] == found.name):
        # `typename... Ts` or `T : IInterface`
        return replace(found, type=kind, qualifiers=_NO_QUALIFIERS)
    if texts.language in ("csharp", "slang") and found.type and not found.name:
        return Declarator(found.first, found.last, found.type.name, found.first, kind, found.value)
    return found


def signature(
    texts: Spelling,
    first: int,
    last: int,
    head: Parts,
    listed: list[Declarator],
    *trailers: int | TypeName | Attributes | TemplateHead,
) -> Node:
    base, qualifiers = head.specify(named=True)
    returns = head.decorate(base)
    found = list(head.attributes)
    for trailer in trailers:
        if isinstance(trailer, TypeName):
            returns = trailer
        elif isinstance(trailer, Attributes):
            found += trailer.listed
    qualifiers |= {texts[at] for at in trailers if isinstance(at, int)}
    return Signature(first, last, tuple(listed), returns, qualifiers, tuple(found), head.template)
