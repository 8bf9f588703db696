import pytest

from shaderlint.syntax.cfamily.dialects import GRAMMARS, STARTS, builders
from shaderlint.syntax.tables import load_table

# `new T(a)` gives its parentheses to the constructor, not to a call of the new object.
# `throw ...` is no C++ on either reading.
INTENDED_CONFLICTS = {"csharp": [("primary", "(")], "cuda": [("assignment", "...")]}
TUPLES = {"declarator", "configuration", "arm", "pattern", "conjunction"}


@pytest.mark.parametrize("grammar", GRAMMARS.values())
def test_no_conflict_is_settled_by_accident(grammar):
    assert load_table(grammar, STARTS).conflicts == INTENDED_CONFLICTS.get(grammar, [])


@pytest.mark.parametrize(("language", "grammar"), GRAMMARS.items())
def test_imported_rules_and_terminals_keep_their_names(language, grammar):
    table = load_table(grammar, STARTS)
    assert not [kind for row in table.actions for kind in row if "__" in kind]
    needed = {
        name for _, _, name, steps, passes in table.productions if not passes or len(steps) != 1
    }
    assert needed - set(vars(builders(language))) - {""} <= TUPLES
