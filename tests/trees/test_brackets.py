import pytest
from hypothesis import given
from hypothesis import strategies as st

from treeprune import InputError
from treeprune.trees.brackets import format_tree, parse_tree, parse_trees, read_trees
from treeprune.trees.tree import Tree

SENTENCE = (
    "(S (NP (DT The) (NN board)) (PRN (-LRB- -LRB-) (ADVP (RB mostly)) (-RRB- -RRB-)) "
    "(VP (VBD agreed) (S (VP (TO to) (VP (VB leave))))) (. .))"
)
CLEAN = f"(ROOT {SENTENCE})"
TREEBANK_STYLE = """\
( (S
    (NP-SBJ-1 (DT The) (NN board) )
    (PRN (-LRB- -LRB-) (ADVP=2 (RB
        mostly) ) (-RRB- -RRB-) )
    (VP (VBD agreed)
      ( (S
        (NP-SBJ (-NONE- *-1) )
        (VP (TO to)
\u00a0\u00a0        (VP (VB leave) )))))
    (. .) ))
"""


def test_nodes_are_in_preorder():
    assert parse_tree("(S (NP (PRP It)) (VBD rose))") == Tree(
        ("ROOT", "S", "NP", "PRP", "It", "VBD", "rose"), (-1, 0, 1, 2, 3, 1, 5)
    )


@pytest.mark.parametrize(
    "text",
    [CLEAN, SENTENCE, f"({SENTENCE})", f"(TOP {SENTENCE})", f"( {CLEAN} )", TREEBANK_STYLE],
    ids=["clean", "no root", "unlabelled", "TOP", "wrapped", "treebank"],
)
def test_every_style_gives_the_same_tree(text):
    tree = parse_tree(text)
    assert " ".join(tree.words()) == "The board ( mostly ) agreed to leave ."
    assert format_tree(tree) == CLEAN


@pytest.mark.parametrize("text", ["(ROOT)", "()", "(())", "( (S (NP (-NONE- *))))"])
def test_the_empty_tree(text):
    assert format_tree(parse_tree(text)) == "(ROOT)"


def test_words_survive_writing_and_reading():
    words = ["a)", "[{(", "well-known", "x=1", "ROOT", "-NONE-"]
    tree = parse_tree("(S" + " (NN x)" * len(words) + ")").with_words(words)
    assert parse_tree(format_tree(tree)) == tree


def test_trees_come_with_their_first_lines(tmp_path):
    path = tmp_path / "trees.ptb"
    path.write_text(f"\n{TREEBANK_STYLE}\n{CLEAN} {CLEAN}", encoding="utf-16")
    assert [line for line, _ in read_trees(path)] == [2, 13, 13]


def test_depth_is_no_obstacle():
    text = "(ROOT " + "(S " * 20_000 + "deep" + ")" * 20_001
    assert format_tree(parse_tree(text)) == text


def test_a_sentence_that_closed_early_inside_its_wrapper_keeps_its_words():
    assert parse_tree("( (S (NP (PRP It)))\n  (VP (VBD rose))))").words() == ["It", "rose"]


@pytest.mark.parametrize(
    ("lines", "message"),
    [
        ([CLEAN, CLEAN[:-2]], "line 2: the tree is not closed. Add 2"),
        ([CLEAN[:-1], CLEAN], "line 1: the tree is not closed before the next starts on line 2"),
        ([f"({SENTENCE}", f"({SENTENCE}))"], "line 1: the tree is not closed before"),
        ([CLEAN, CLEAN + ")"], r'line 2: "\)" is outside any tree'),
        ([f"({SENTENCE}))"], r'line 1: "\)" is outside any tree'),
        (["", "The board agreed ."], 'line 2: "The" is outside any tree'),
        (["(S", "(NP) (VB go))"], r"line 2: \(NP\) is empty"),
        (["(S ((NN dog)))"], "line 1: .*unlabelled bracket"),
        (["( (NN dog) barks)"], 'line 1: "barks" has no tag'),
    ],
)
def test_a_malformed_tree_is_named_by_its_line(lines, message):
    with pytest.raises(InputError, match=f"^trees, {message}"):
        list(parse_trees(lines, "trees"))


@given(st.lists(st.sampled_from(["(", ")", ")", "(S ", "(NN a)", "(-NONE- *)", " b ", "\n "])))
def test_any_text_gives_trees_that_read_back_or_our_error(pieces):
    try:
        trees = list(parse_trees(f"(S {''.join(pieces)})".split("\n"), "trees"))
    except InputError:
        return
    assert all(parse_tree(format_tree(tree)) == tree for _, tree in trees)
