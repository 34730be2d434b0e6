import pytest

from treeprune.decoding.document import Document
from treeprune.decoding.rules.constraints import document_rules
from treeprune.decoding.rules.overruling import OVERRULING_MARGIN
from treeprune.decoding.units import matched_pairs, split_units
from treeprune.text.tokens import tokenize
from treeprune.trees.brackets import parse_tree
from treeprune.trees.tree import join_trees


def size_of_rules(text):
    tokens = tuple(tokenize(text))
    words = [token.text for token in tokens]
    pieces = [words[start : start + 100] for start in range(0, len(words), 100)]
    flat = [
        parse_tree(f"(ROOT (S {'(NN x) ' * len(piece)}))").with_words(piece) for piece in pieces
    ]
    document = Document(text, tokens, (join_trees(flat),), (0.5,) * len(tokens))
    pairs = matched_pairs(text, tokens)
    rules = document_rules(document, split_units(text, tokens, pairs), pairs, OVERRULING_MARGIN)
    return sum(len(rule.given) + len(rule.needs) for rule in rules)


@pytest.mark.parametrize(
    ("first", "then"), [("U.S. dogs ", ""), ("( dogs ", ") "), ("dogs ran ", ", ")]
)
def test_a_sentence_twice_as_long_has_not_much_more_than_twice_the_rules(first, then):
    short, long = (size_of_rules(f"So {first * n}{then * n}ran.") for n in (800, 1600))
    assert 0 < long < 2.5 * short
