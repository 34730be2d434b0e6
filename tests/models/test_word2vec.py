import pytest
import torch

from treeprune.models.neural.word2vec import word2vec_embedding
from treeprune.trees.brackets import parse_tree

TREES = [parse_tree("(S (D The) (N cat) (V sat))"), parse_tree("(S (D the) (N dog) (V sat))")]
OPTIONS = {"epochs": 5, "window": 2, "negative": 2, "min_count": 2, "skip_gram": False, "norm": 3}


def test_vectors_are_as_wide_as_the_tags_and_have_the_given_norm():
    embedding = word2vec_embedding(TREES, seed=0, **OPTIONS)
    assert embedding.vocabulary.tags == ("D", "N", "ROOT", "S", "V")
    assert embedding.vocabulary.words == ("sat", "the")
    assert embedding.word_vectors.shape == (3, 5)
    assert embedding.word_vectors.norm(dim=1).tolist() == pytest.approx([3, 3, 3])


def test_vectors_depend_on_the_seed_and_not_on_the_cache(tmp_path, monkeypatch):
    def vectors(cache, seed):
        monkeypatch.setenv("TREEPRUNE_CACHE", str(tmp_path / cache))
        return word2vec_embedding(TREES, seed=seed, **OPTIONS).word_vectors

    assert torch.equal(vectors("a", 0), vectors("b", 0))
    assert not torch.equal(vectors("a", 0), vectors("a", 1))
    assert len(list(tmp_path.glob("a/word2vec/*.safetensors"))) == 2
