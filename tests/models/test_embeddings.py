import gzip

import pytest
import torch
from gensim.models import FastText

from treeprune import InputError
from treeprune.models.neural.embeddings import (
    fasttext_embedding,
    file_embedding,
    word2vec_embedding,
)
from treeprune.models.neural.network import Architecture, Network
from treeprune.trees.brackets import parse_tree
from treeprune.trees.tree import flat_tree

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


def test_fasttext_gives_an_unknown_word_gensims_vector():
    embedding = fasttext_embedding(TREES, seed=0, buckets=50, size=7, **OPTIONS)
    sentences = [[word.lower() for word in tree.words()] for tree in TREES]
    options = {"epochs": 5, "window": 2, "negative": 2, "bucket": 50, "vector_size": 7}
    theirs = FastText(sentences, min_count=1, workers=1, seed=0, **options).wv
    network = Network(Architecture("lstm", "binary", 2), embedding, seeds=[0])
    sentences = [flat_tree(["the", word]) for word in ("Cats", "zebra")]
    spelt = network.batch(sentences).spelt
    for ours, word in zip(spelt.tolist(), ["cats", "zebra"], strict=True):
        assert ours == pytest.approx(3 * theirs.get_vector(word, norm=True), abs=1e-5)
    cats, zebra = network.predict(sentences)
    assert cats.probabilities[1] != zebra.probabilities[1]
    assert network.predict(sentences[1:])[0].probabilities == pytest.approx(zebra.probabilities)


@pytest.mark.parametrize(
    "content",
    [
        b"4 2\nThe 3 4 \nthe 1 0\nzebra 1 1\ncat 0 -2\n",
        b"\xef\xbb\xbfThe\t3.0\t4.0\r\n\r\n. . . 1.0 1.0\r\ncat\t0\t-2e0",
        gzip.compress(b"the 3 4\ncat 0 -2\n", mtime=0),
    ],
    ids=["word2vec", "glove", "packed"],
)
def test_a_vector_file_gives_its_first_words_and_the_training_words(tmp_path, content):
    (tmp_path / "vectors.txt").write_bytes(content)
    embedding = file_embedding(TREES, path=str(tmp_path / "vectors.txt"), norm=5, most=1)
    assert embedding.vocabulary.words == ("the", "cat")
    assert embedding.word_vectors[1:].tolist() == [[3, 4, 0, 0, 0], [0, -5, 0, 0, 0]]


@pytest.mark.parametrize("line", ["cat 1", "cat 1 x", "cat 1 nan", "cat 0.5 0.5 0.5"])
def test_a_bad_vector_is_named_by_its_line(tmp_path, line):
    (tmp_path / "vectors.txt").write_text(f"the 3 4\n{line}\n")
    with pytest.raises(InputError, match=r"vectors\.txt, line 2"):
        file_embedding(TREES, path=str(tmp_path / "vectors.txt"), norm=1, most=9)
