import copy

import pytest
import torch
from transformers import BertConfig, BertModel

from treeprune.parsing.integers import IntegerLinear, suits
from treeprune.parsing.packing import pack_matrices


@pytest.mark.skipif(not suits(torch.empty(16, 2)), reason="for processors with only AVX2")
@pytest.mark.parametrize(("rows", "inputs", "threads"), [(4, 2, 1), (132, 384, 1), (12, 1536, 2)])
def test_integers_give_the_product_of_floats(rows, inputs, threads, monkeypatch):
    torch.manual_seed(0)
    monkeypatch.setattr(torch, "get_num_threads", lambda: threads)
    weight, bias, states = torch.randn(48, inputs), torch.randn(48), torch.randn(rows, inputs)
    # The largest sum that there can be, a row of zeros, and one of a single huge value.
    states[0], states[1], states[2, 0] = 50 * weight[0], 0, 1e6
    error = IntegerLinear(weight, bias)(states) - (states @ weight.T + bias)
    assert (error.abs() <= 1e-4 * states.norm(dim=1)[:, None] * weight.norm(dim=1)).all()


@torch.no_grad()
def test_a_packed_bert_gives_the_states_of_the_plain_one():
    torch.manual_seed(0)
    sizes = {"hidden_size": 32, "intermediate_size": 64, "num_attention_heads": 2}
    plain = BertModel(BertConfig(vocab_size=50, num_hidden_layers=2, **sizes)).eval()
    packed = copy.deepcopy(plain)
    pack_matrices(packed)
    ids, mask = torch.randint(50, (3, 9)), torch.arange(9) < torch.tensor([[9], [2], [5]])
    ours, theirs = (m(ids, attention_mask=mask.long()).last_hidden_state for m in (packed, plain))
    assert ours[mask].allclose(theirs[mask], atol=1e-3)
