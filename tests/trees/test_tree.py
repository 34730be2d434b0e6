from itertools import compress, product

from treeprune.trees.tree import Tree

# (ROOT (S (NP (JJ Old) (NNS dogs)) (VP (VBP nap))))
TREE = Tree(
    ("ROOT", "S", "NP", "JJ", "Old", "NNS", "dogs", "VP", "VBP", "nap"),
    (-1, 0, 1, 2, 3, 2, 5, 1, 7, 8),
)


def test_the_parts_of_a_tree():
    assert TREE.leaves() == [4, 6, 9]
    assert TREE.words() == ["Old", "dogs", "nap"]
    assert TREE.word_tags() == ["JJ", "NNS", "VBP"]
    assert TREE.tags() == ["ROOT", "S", "NP", "JJ", "NNS", "VP", "VBP"]
    assert TREE.children() == [[1], [2, 7], [3, 5], [4], [], [6], [], [8], [9], []]


def test_new_words_leave_the_tags_alone():
    changed = TREE.with_words(["a", "b", "c"])
    assert (changed.words(), changed.tags()) == (["a", "b", "c"], TREE.tags())


def test_pruning_cuts_branches_that_lose_all_their_words():
    assert TREE.pruned([False, False, True]) == Tree(
        ("ROOT", "S", "VP", "VBP", "nap"), (-1, 0, 1, 2, 3)
    )
    assert TREE.pruned([False] * 3) == Tree(("ROOT",), (-1,))
    assert TREE.pruned([True] * 3) == TREE


def test_every_pruning_has_just_the_kept_words():
    for keep in product([False, True], repeat=3):
        assert TREE.pruned(keep).words() == list(compress(["Old", "dogs", "nap"], keep))
