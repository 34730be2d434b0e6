import sys

import pytest
import torch

from treeprune import Compressor
from treeprune.compression.overlap import overlapped


@pytest.fixture
def two_threads():
    before, interval = torch.get_num_threads(), sys.getswitchinterval()
    torch.set_num_threads(2)
    yield
    assert (torch.get_num_threads(), sys.getswitchinterval()) == (2, pytest.approx(interval))
    torch.set_num_threads(before)


def test_stages_share_the_threads_and_pass_errors_on(two_threads):
    results = overlapped([1, 2, 3], lambda n: 10 * n, lambda n: n + torch.get_num_threads())
    assert results == [11, 21, 31]
    with pytest.raises(ZeroDivisionError):
        overlapped([1, 0, 3], lambda n: 1 / n, str)


def test_many_texts_come_back_in_order(two_threads, monkeypatch):
    monkeypatch.setattr("treeprune.compression.compressor.PART_CHARACTERS", 100)
    texts = [f"The {'very ' * (n % 3)}old council approved {n} plans on Monday." for n in range(8)]
    compressor = Compressor.load()
    together = [result.text for result in compressor.compress_all(texts, max_words=5)]
    assert together == [compressor.compress(text, max_words=5).text for text in texts]
