import pytest

from treeprune.corpora.corpus import Corpus, Example
from treeprune.evaluation.baselines import trivial_baselines
from treeprune.trees.brackets import parse_tree


def test_first_words_takes_its_length_from_the_training_set():
    tree = parse_tree("(S (X a) (X b) (X c) (X d))")
    train = (Example("1", tree, (True, False, False, False)),)
    test = (Example("2", tree, (False, True, True, False)),)
    scores = trivial_baselines(Corpus("Toy", train, test, test, "given", ""))
    assert scores["copy"]["test"]["accuracy"] == 50
    assert scores["copy"]["test"]["f1"] == pytest.approx(200 / 3)
    assert scores["first_words"]["test"]["compression_rate"] == 25
    assert scores["first_words"]["test"]["f1_at_gold_length"] == 50
