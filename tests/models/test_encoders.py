"""Every encoder against torch.nn.LSTM, on the plain path and on the compiled one."""

import pytest
import torch
from example_trees import TAGS, WORDS, embedding, trees
from hypothesis import given, settings
from hypothesis import strategies as st
from torch.func import functional_call
from torch.testing import assert_close

from treeprune.models.neural.network import Architecture, Network
from treeprune.trees.brackets import parse_tree

VECTORS = embedding().word_vectors


def word_vector(word):
    return VECTORS[WORDS.index(word.lower()) + 1 if word.lower() in WORDS else 0]


def tag_vector(tag):
    return torch.tensor([float(tag == known) for known in TAGS])


def last_state(cell, seed, inputs):
    lstm = torch.nn.LSTM(cell.w.shape[1], cell.u.shape[1])
    weights = {
        "weight_ih_l0": cell.w[seed].T,
        "weight_hh_l0": cell.u[seed].T,
        "bias_ih_l0": cell.b[seed],
        "bias_hh_l0": torch.zeros_like(cell.b[seed]),
    }
    _, (h, c) = functional_call(lstm, weights, torch.stack(inputs))
    return torch.cat([h[0], c[0]])


def along_root_paths(encoder, seed, tree):
    for leaf in tree.leaves():
        path, node = [word_vector(tree.labels[leaf])], leaf
        while (node := tree.parents[node]) >= 0:
            path.insert(0, tag_vector(tree.labels[node]))
        yield last_state(encoder.cell, seed, path)


def left_to_right(encoder, seed, tree):
    inputs = [word_vector(word) for word in tree.words()]
    for n in range(len(inputs)):
        yield last_state(encoder.cell, seed, inputs[: n + 1])


def both_ways(encoder, seed, tree):
    pairs = zip(tree.words(), tree.word_tags(), strict=True)
    inputs = [torch.cat([word_vector(word), tag_vector(tag)]) for word, tag in pairs]
    for n in range(len(inputs)):
        forwards = last_state(encoder.cells[0], seed, inputs[: n + 1])
        yield torch.cat([forwards, last_state(encoder.cells[1], seed, inputs[n:][::-1])])


ORACLES = {"td_tree_lstm": along_root_paths, "lstm": left_to_right, "bilstm": both_ways}


def states_of(network, forest):
    forests = network.batch(forest).forests
    return network.encoder(forests, network.tag_vectors, network.word_vectors)


@pytest.mark.parametrize("compiled", [False, True])
@pytest.mark.parametrize("name", ORACLES)
@settings(max_examples=20)
@given(forest=st.lists(trees(), min_size=1, max_size=4), size=st.sampled_from([1, 5, 16, 19]))
def test_states_and_gradients_equal_torch_lstm(name, compiled, forest, size):
    network = Network(Architecture(name, "binary", size), embedding(), seeds=[0, 1])
    if compiled:
        network.use_compiled_cells()
    encoder = network.encoder
    states = states_of(network, forest)
    expected = torch.stack(
        [
            torch.stack([state for tree in forest for state in ORACLES[name](encoder, seed, tree)])
            for seed in range(2)
        ]
    )
    assert_close(states, expected, atol=1e-5, rtol=1e-4)

    direction = torch.randn(states.shape, generator=torch.Generator().manual_seed(0))
    ours, theirs = (
        torch.autograd.grad(result, list(encoder.parameters()), direction, materialize_grads=True)
        for result in (states, expected)
    )
    assert_close(ours, theirs, atol=1e-4, rtol=1e-4)


def test_equal_root_paths_are_computed_once():
    network = Network(Architecture("td_tree_lstm", "binary", 2), embedding(), seeds=[0])
    tree = parse_tree("(ROOT (NP (X the) (X cat) (X the)))")
    (forest,) = network.batch([tree, tree]).forests
    assert forest.node_starts == (0, 1, 2, 3, 5)
    assert forest.outputs.tolist() == [3, 4, 3, 3, 4, 3]


def test_two_compiled_passes_can_wait_for_their_gradients_together():
    first, second = parse_tree("(S (X a) (NP (X cat)))"), parse_tree("(VP (X sat))")
    gradients = []
    for compiled in (False, True):
        network = Network(Architecture("td_tree_lstm", "binary", 7), embedding(), seeds=[0, 1, 2])
        if compiled:
            network.use_compiled_cells()
        total = states_of(network, [first]).sum() + states_of(network, [second]).square().sum()
        gradients.append(torch.autograd.grad(total, list(network.encoder.parameters())))
    assert_close(*gradients)
