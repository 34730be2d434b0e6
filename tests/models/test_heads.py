import math

import pytest
import torch

from treeprune.models.neural.heads import NO_WORD, BinaryHead, VectorialHead
from treeprune.models.neural.network import Architecture, Network
from treeprune.models.neural.vocabulary import Embedding, Vocabulary
from treeprune.trees.brackets import parse_tree

DICTIONARY = torch.tensor([[-1.0, -1.0], [1.0, -1.0], [-1.0, 1.0]])


def test_binary_head_is_cross_entropy_with_a_threshold_at_one_half():
    head = BinaryHead([torch.Generator()], 4, 2)
    outputs, words = torch.tensor([[[0.0], [math.log(3)], [-0.01]]]), torch.tensor([1, 2, 1])
    losses = head.losses(outputs, words, torch.tensor([True, False, True]), DICTIONARY)
    assert losses[0, :2].tolist() == pytest.approx([math.log(2), math.log(4)])
    assert head.emit(outputs, words, DICTIONARY).tolist() == [[1, 2, NO_WORD]]


def test_vectorial_head_aims_at_the_word_or_at_all_ones():
    head = VectorialHead([torch.Generator()], 4, 2)
    outputs, words = torch.tensor([[[3.0, -3.0], [3.0, 3.0]]]), torch.tensor([1, 1])
    losses = head.losses(outputs, words, torch.tensor([True, False]), DICTIONARY)
    assert losses.tolist() == [[4, 4]]
    assert head.probabilities(outputs, words, DICTIONARY)[0].tolist() == pytest.approx([0.75, 0.25])


def test_vectorial_head_emits_dictionary_words_and_copies_unknown_ones():
    embedding = Embedding(Vocabulary(("ROOT", "X"), ("cat", "dog")), DICTIONARY)
    network = Network(Architecture("td_tree_lstm", "vectorial", 2), embedding, seeds=[0])
    batch = network.batch([parse_tree("(ROOT (X Cat) (X cat) (X Okapi) (X dog))")])
    outputs = torch.tensor([[[9.0, -8.0], [-0.1, 0.2], [-2.0, -1.0], [5.0, 4.0]]])
    ((prediction,),) = network.read(batch, outputs)
    assert prediction.words == ["Cat", "dog", "Okapi"]
    assert prediction.keep == [True, True, True, False]
