import math

import numpy as np
import pytest
from sklearn.calibration import CalibratedClassifierCV
from sklearn.frozen import FrozenEstimator
from sklearn.model_selection import PredefinedSplit, cross_val_predict
from sklearn.svm import SVC

from treeprune import parse_tree
from treeprune.models.statistical.noisy_channel import NoisyChannel, count_expansions
from treeprune.models.statistical.svm_fitting import Sample, held_out_decisions, platt_sigmoid

CAR = parse_tree("(NP (DT the) (JJ old) (NN car))")


def test_expansions_approach_their_relative_frequencies():
    plain = parse_tree("(NP (DT the) (NN car))")
    pairs = [(CAR, [True, False, True])] * 1000 + [(plain, [True, True])] * 3000
    channel = NoisyChannel(count_expansions(pairs, discourse=False))
    assert channel.expansion(("NP", "DT", "JJ", "NN"), (True, False, True)) == pytest.approx(
        0.25, 0.01
    )
    assert channel.expansion(("NP", "DT", "NN"), (True, True)) == pytest.approx(0.75, 0.01)
    assert 0 < channel.expansion(("NP", "DT", "NN", "PP"), (True, True, False)) < 0.001


def test_a_pruning_scores_its_rules_and_nothing_of_the_guide():
    pairs = [(CAR, [True, False, True])] * 3000 + [(CAR, [True, True, True])] * 1000
    (scores,) = NoisyChannel(count_expansions(pairs, discourse=False)).score([CAR])

    def probability(keep):
        kept, children = CAR.kept_nodes(keep), CAR.children()
        nodes = [node for node in range(len(CAR)) if kept[node] and children[node]]
        rules = (scores.rule(node, tuple(kept[c] for c in children[node])) for node in nodes)
        return math.exp(sum(rules) + sum(scores.weights[node] for node in nodes))

    # By Bayes' rule, p(short) p(long | short) / p(long) is p(short | long).
    assert probability([True, False, True]) == pytest.approx(0.75, 0.01)
    assert probability([True, True, True]) == pytest.approx(0.25, 0.01)


def test_discourse_rules_are_counted_apart_from_syntax():
    tree = parse_tree("(ROOT (Nuc:span (S (N a) (V b))) (Sat:cause (S (N c))))")
    counts = count_expansions([(tree, [True, True, False])], discourse=True)
    assert counts == {(("ROOT", "Nuc:span", "Sat:cause"), (True, False)): 1}


@pytest.fixture
def blobs():
    chance = np.random.default_rng(0)
    vectors = chance.normal(size=(200, 3))
    return vectors, vectors[:, 0] + chance.normal(size=200) > 0.3


def test_platt_scaling_is_scikit_learns(blobs):
    svm = SVC().fit(*blobs)
    theirs = CalibratedClassifierCV(FrozenEstimator(svm)).fit(*blobs).predict_proba(blobs[0])[:, 1]
    decisions = svm.decision_function(blobs[0])
    slope, offset = platt_sigmoid(decisions, blobs[1])
    assert 1 / (1 + np.exp(-slope * decisions - offset)) == pytest.approx(theirs, abs=1e-4)


def test_folds_keep_groups_whole_and_decide_as_scikit_learn_does(blobs):
    vectors, labels = blobs
    groups = [
        [((CAR, n), labels[n]) for n in range(start, start + 5)] for start in range(0, 200, 5)
    ]
    sample = Sample.of(groups, 150)
    rows = [node for _, node in sample.points]
    assert len({(row // 5, fold) for row, fold in zip(rows, sample.folds, strict=True)}) == 30
    gram = (vectors[rows] @ vectors[rows].T).astype(np.float32)
    folds = PredefinedSplit(sample.folds)
    theirs = cross_val_predict(
        SVC(kernel="precomputed"), gram, labels[rows], cv=folds, method="decision_function"
    )
    assert held_out_decisions(gram, sample, 1.0) == pytest.approx(theirs, abs=1e-6)
