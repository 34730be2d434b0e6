import numpy as np
import torch
from example_trees import embedding
from hypothesis import given
from hypothesis import strategies as st

from treeprune.models.neural.compiled.passes import tanh
from treeprune.models.neural.compiled.product import multiply, padded
from treeprune.models.neural.compiled.unfolding import Buffers
from treeprune.models.neural.network import Architecture, Network
from treeprune.trees.brackets import parse_tree


@given(rows=st.integers(0, 20), depth=st.integers(1, 40), columns=st.integers(1, 50))
def test_product_equals_numpy_and_writes_only_its_rows(rows, depth, columns):
    random = np.random.default_rng(0)
    left = random.random((rows, depth), np.float32)
    right = random.random((depth, columns), np.float32)
    result = np.full((rows + 6, padded(columns)), -1, np.float32)
    multiply(left, Buffers().packed(right), result[:rows])
    np.testing.assert_allclose(result[:rows, :columns], left @ right, rtol=1e-5)
    assert (result[rows:] == -1).all()


def test_tanh_is_exact_to_rounding_and_passes_nan_on():
    points = np.concatenate([np.linspace(-12, 12, 4001), [-np.inf, 1e30, np.nan]])
    np.testing.assert_allclose([tanh(np.float32(x)) for x in points], np.tanh(points), atol=1e-6)


def test_the_number_of_threads_changes_nothing():
    network = Network(Architecture("td_tree_lstm", "binary", 9), embedding(), seeds=range(5))
    network.use_compiled_cells()
    batch = network.batch([parse_tree("(S (NP (X the) (X cat)) (VP (X sat)))")])
    before, gradients = torch.get_num_threads(), []
    for threads in (1, 3):
        torch.set_num_threads(threads)
        gradients.append(torch.autograd.grad(network(batch).sum(), network.encoder.cell.u)[0])
    torch.set_num_threads(before)
    assert torch.equal(*gradients)
