"""Random trees, and a tiny embedding for them."""

import torch
from hypothesis import strategies as st

from treeprune.models.neural.vocabulary import Embedding, Vocabulary
from treeprune.trees.brackets import parse_tree

TAGS = ("NP", "ROOT", "S", "VP", "X")
WORDS = ("a", "cat", "sat", "the")


def _brackets(tags, words):
    tag = st.sampled_from(tags)
    word = st.builds("({} {})".format, tag, st.sampled_from(words))
    return st.recursive(
        word,
        lambda below: st.builds(
            "({} {})".format, tag, st.lists(below, min_size=1, max_size=3).map(" ".join)
        ),
        max_leaves=8,
    )


def trees(tags=("NP", "S", "VP", "X", "UNSEEN"), words=(*WORDS, "The", "unseen")):
    return _brackets(tags, words).map(lambda text: parse_tree(f"(ROOT {text})"))


def embedding():
    vectors = torch.randn(1 + len(WORDS), len(TAGS), generator=torch.Generator().manual_seed(1))
    return Embedding(Vocabulary(TAGS, WORDS), vectors)
