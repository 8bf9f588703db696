import warnings

import pytest

from shaderlint.syntax.python.unit import read_unit
from tests.syntax.scripts.showing import show, texts_written, written


def read(source):
    return read_unit(source, "/p/main.py")


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ("k[grid, (8, 8)](a, *b, n=1)", "k[grid, {8, 8}](a, ...b, n: 1)"),
        ("a, b = c = f()", "{a, b} = c = f()"),
        ("n //= 2", "n //= 2"),
        ("n: int = 4", "n = 4"),
        ("0 <= i < n and not z", "(((0 <= i) && (i < n)) && !z)"),
        ("a if p is None else b[1:n]", "((p == null) ? a : Opaque(b, Opaque(1, n)))"),
        ("{'x': 1, **rest}", "{x: 1, ...rest}"),
        ("assert n % 64 == 0, 'pad'", "assert(((n % 64) == 0))"),
        ("raise E()", "throw E()"),
        ("s = 'a%d' 'b' % n", "s = ('a%db' % n)"),
        ("f'{{ {n // 2} }} {x:.1f}'", "Template('{', ' ', (n // 2), ' }', ' ', Opaque(x))"),
        ("[f(i) for i in v]", "Mapped(i = v, f(i))"),
        ("for i in range(0, n, 2): f(i)", "{loop let i = range(0, n, 2) {f(i)}; i = Opaque()}"),
        (
            "for k, v in d: pass",
            "{loop let k = d[0], v = d[1] {}; k = Opaque(); v = Opaque()}",
        ),
        ("with open(p) as f: s = f.read()", "{f = open(p); s = f.read()}"),
        ("try: a()\nexcept E: b()\nfinally: c()", "{{a()}; if ? {b()}; c()}"),
        ("if a: f()\nelif b: g()", "if a {f()} else {if b {g()}}"),
        ("match m:\n case 1 | 2: f()\n case _: g()", "switch m [1, 2] {f()} [] {g()}"),
        ("run(lambda n=2: n + 1, 3)", "run(#0, 3) where (n = 2) {return (n + 1)}"),
    ],
)
def test_statement(source, expected):
    assert show(read(source).top_level.body) == f"{{{expected}}}"


def test_class():
    unit = read(
        "class Blur(base.Pass):\n"
        "    TILE = 8\n"
        "    def __init__(self, n: int): self.n = n\n"
        "    @property\n"
        "    def groups(me): return me.n // Blur.TILE\n"
        "    @staticmethod\n"
        "    def up(a, b):\n"
        "        def inner(): go()\n"
    )
    record, constructor = unit.named("Blur")
    assert (record.bases, [show(field) for field in record.fields]) == (["Pass"], ["TILE = 8"])
    assert show(constructor) == "Blur(n: int) {this.n = n}"
    [groups] = unit.named("groups")
    assert (groups.is_property, groups.scope) == (True, ("Blur",))
    assert show(groups) == "groups() {return (this.n // Blur.TILE)}"
    assert [show(each) for each in unit.mentioning("go")] == [
        "up(a, b) {let inner = #0 where inner() {go()}}"
    ]


def test_default_of_a_dataclass_field_is_not_its_value():
    [field] = read("@dataclass\nclass Config:\n    block: int = 64").named("block")
    assert show(field) == "block: int = Opaque(64)"


def test_decorator():
    [function] = read("@cuda.jit(device=True)\ndef f(a): pass").named("f")
    [attribute] = function.signature.attributes
    assert (attribute.name, attribute.names) == ("jit", ("device",))
    assert function.head.texts[attribute.first : attribute.first + 3] == ["cuda", ".", "jit"]


def test_module_variables_and_mentions():
    unit = read("import go\nW, H = SIZE\nif fast:\n    N = 1\nelse:\n    N = 2\ndef f(): W # H")
    assert [show(each) for each in unit.named("H")] == ["H = SIZE[1]"]
    assert [show(each) for each in unit.named("N")] == ["N = 1", "N = 2"]
    assert [each.name for each in unit.mentioning("W")] == ["<top>", "f"]
    assert [each.name for each in unit.mentioning("H")] == ["<top>"]
    assert not unit.mentioning("go")
    assert unit.declared_names == {"W", "H", "N", "f"}


def test_imports():
    unit = read(
        "import a.b, c.d as e\nfrom ..k import x as y\nfrom gl import *\ndef f():\n import z"
    )
    found = [unit.imported(name)[:2] for name in "aeyz"]
    assert found == [("a", None), ("c.d", None), ("..k", "x"), ("z", None)]
    assert [each.module for each in unit.wildcard_imports] == ["gl"]


def test_strings_are_placed_after_wide_characters():
    source = "f('×é😀', r'''a\n\\b''', f'''é\n{n} b{d[\"k\"]}''' 'c')"
    assert texts_written(source, read(source)) == [
        *("'×é😀'", "r'''a\n\\b'''"),
        *("é\n", " b", '"k"', "c"),
    ]


def test_parentheses_count_in_the_parent():
    source = "x = (n + 63) // (64)"
    [code] = read(source).top_level.body.statements
    assert written(source, code, code.node.value) == "(n + 63) // (64)"


def test_syntax_error_costs_one_top_level_statement():
    source = "A = 1\ndef broken(:\n    pass\n@jit\ndef f():\n    return (1,\n2)\nB = 'é' + A\n"
    unit = read(source)
    assert show(unit.top_level.body) == "{A = 1; Unparsed(); B = ('é' + A)}"
    [function] = unit.named("f")
    assert source[function.place.start : function.place.end] == "f"
    assert function.signature.attributes[0].name == "jit"


def test_nested_comparisons_do_not_double_the_tree():
    [code] = read("0 < (" * 14 + "n" + ") < 9" * 14).top_level.body.statements
    assert len(list(code.node.walk())) < 500


def test_no_warnings_escape():
    with warnings.catch_warnings(action="error"):
        assert show(read("x = '\\d' if 1 is 1else f'{2if a else 3}'").named("x")[0])
