"""The sibling and upward cells against their equations, applied one node at a time."""

import pytest
import torch
from example_trees import TAGS, WORDS, embedding, trees
from hypothesis import given, settings
from hypothesis import strategies as st
from torch.testing import assert_close

from treeprune.models.neural.network import Architecture, Network

SIZE = 3
ZERO = (torch.zeros(SIZE), torch.zeros(SIZE))


def node_inputs(network, seed, tree):
    words = network.word_vectors + network.word_changes[seed]
    tags = network.tag_vectors + network.tag_changes[seed]
    leaves = tree.leaves()
    return [
        words[WORDS.index(label.lower()) + 1 if label.lower() in WORDS else 0]
        if node in leaves
        else tags[TAGS.index(label) + 1 if label in TAGS else 0]
        for node, label in enumerate(tree.labels)
    ]


def with_siblings(encoder, seed, tree, inputs):
    w, u, b = (weights[seed] for weights in (encoder.cell.w, encoder.cell.u, encoder.cell.b))
    states = {-1: ZERO}
    for node, parent in enumerate(tree.parents):
        earlier = [n for n in range(node) if tree.parents[n] == parent]
        (h_p, c_p), (h_s, c_s) = states[parent], states[earlier[-1]] if earlier else ZERO
        i, f_p, f_s, r, o = (inputs[node] @ w + h_p @ u[:SIZE] + h_s @ u[SIZE:] + b).chunk(5)
        c = i.sigmoid() * r.tanh() + f_p.sigmoid() * c_p + f_s.sigmoid() * c_s
        states[node] = o.sigmoid() * c.tanh(), c
    return [torch.cat(states[leaf]) for leaf in tree.leaves()]


def child_sum(cell, seed, tree, inputs, node):
    w, u, b = cell.w[seed], cell.u[seed], cell.b[seed]
    below = [child_sum(cell, seed, tree, inputs, child) for child in tree.children()[node]]
    _, i, r, o = (inputs[node] @ w + sum((h for h, _ in below), ZERO[0]) @ u + b).chunk(4)
    c = i.sigmoid() * r.tanh()
    for h, memory in below:
        c = c + (inputs[node] @ w + h @ u + b)[:SIZE].sigmoid() * memory
    return o.sigmoid() * c.tanh(), c


def up_and_down(encoder, seed, tree, inputs):
    passes, words, children = encoder.passes, len(tree.leaves()), tree.children()
    if passes.positions:
        for node, span in enumerate(tree.spans()):
            row = children[tree.parents[node]] if node else [0]
            shares = [span.start / words, span.stop / words, len(span) / words]
            place = torch.tensor([node == row[0], node == row[-1], *shares])
            inputs[node] = torch.cat([inputs[node], place])
    up = [child_sum(passes.up, seed, tree, inputs, node)[0] for node in range(len(tree))]
    if passes.down is None:
        return [torch.cat([up[tree.parents[leaf]], up[0]]) for leaf in tree.leaves()]
    cell = torch.nn.LSTMCell(passes.down.w.shape[1], SIZE)
    weights = {
        "weight_ih": passes.down.w[seed].T,
        "weight_hh": passes.down.u[seed].T,
        "bias_ih": passes.down.b[seed],
        "bias_hh": torch.zeros(4 * SIZE),
    }
    states = {-1: ZERO}
    for node, parent in enumerate(tree.parents):
        arguments = torch.cat([inputs[node], up[node]]), states[parent]
        states[node] = torch.func.functional_call(cell, weights, arguments)
    return [torch.cat(states[leaf]) for leaf in tree.leaves()]


@pytest.mark.parametrize(
    ("name", "options", "oracle"),
    [
        ("parent_sibling", {}, with_siblings),
        ("bidirectional", {}, up_and_down),
        ("bidirectional", {"positions": False}, up_and_down),
        ("bidirectional", {"top_down": False}, up_and_down),
    ],
)
@settings(max_examples=12)
@given(forest=st.lists(trees(), min_size=1, max_size=3))
def test_outputs_and_gradients_follow_the_equations(name, options, oracle, forest):
    architecture = Architecture(name, "binary", SIZE, options, tune_words=True, learn_tags=True)
    network = Network(architecture, embedding(), seeds=[0, 1])
    network.use_compiled_cells()
    for changes in (network.word_changes, network.tag_changes):
        changes.data.normal_(generator=torch.Generator().manual_seed(2))
    states = [
        [s for t in forest for s in oracle(network.encoder, n, t, node_inputs(network, n, t))]
        for n in range(2)
    ]
    expected = network.head(torch.stack([torch.stack(seed) for seed in states]))
    outputs = network(network.batch(forest))
    assert_close(outputs, expected, atol=1e-5, rtol=1e-4)
    ours, theirs = (
        torch.autograd.grad(result.square().sum(), list(network.parameters()))
        for result in (outputs, expected)
    )
    assert_close(ours, theirs, atol=1e-4, rtol=1e-4)
