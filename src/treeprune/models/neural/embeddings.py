"""Word vectors from the training sentences alone, or from a user's file."""

import logging
import zlib
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import normalize, pad

from treeprune.files.locations import cached, fingerprint
from treeprune.files.vectors import read_vectors
from treeprune.files.weights import pack_weights, read_weights
from treeprune.models.neural.vocabulary import NGRAM_SIZES, UNKNOWN, Embedding, Vocabulary
from treeprune.trees.tree import Tree

log = logging.getLogger(__name__)


def word2vec_embedding(
    trees: Sequence[Tree], *, min_count: int, norm: float, size: int | None = None, **training: Any
) -> Embedding:
    """Train word2vec with negative sampling, or fetch it from the cache.

    Words seen fewer than min_count times train the vector for unknown words.
    """
    vocabulary = _vocabulary(trees, min_count)
    sentences = [vocabulary.number_words(tree.words()) for tree in trees]
    options = _gensim_options(size or len(vocabulary.tags), **training)

    def train(path: Path) -> None:
        from gensim.models import Word2Vec

        trained = _trained(Word2Vec, sentences, min_count=1, **options)
        vectors = np.zeros((1 + len(vocabulary.words), trained.vector_size), np.float32)
        vectors[UNKNOWN] = trained.vectors.mean(axis=0)
        vectors[trained.index_to_key] = trained.vectors
        path.write_bytes(pack_weights({"vectors": torch.from_numpy(vectors)}))

    path = cached(f"word2vec/{fingerprint([sentences, options])[:32]}.safetensors", train)
    vectors = read_weights(path)[0]["vectors"]
    return Embedding(vocabulary, _widened(norm * normalize(vectors, dim=1), vocabulary))


def fasttext_embedding(
    trees: Sequence[Tree],
    *,
    min_count: int,
    norm: float,
    buckets: int,
    size: int | None = None,
    **training: Any,
) -> Embedding:
    """Train FastText, which also gives an unknown word a vector, from its character n-grams."""
    vocabulary = _vocabulary(trees, min_count)
    sentences = [[word.lower() for word in tree.words()] for tree in trees]
    options = _gensim_options(size or len(vocabulary.tags), **training)
    options |= {"bucket": buckets, "min_n": NGRAM_SIZES[0], "max_n": NGRAM_SIZES[-1]}

    def train(path: Path) -> None:
        from gensim.models import FastText

        trained = _trained(FastText, sentences, min_count=1, **options)
        vectors = np.stack([trained.vectors.mean(axis=0), *(trained[w] for w in vocabulary.words)])
        tables = {"vectors": vectors, "ngrams": trained.vectors_ngrams}
        path.write_bytes(pack_weights({k: torch.from_numpy(table) for k, table in tables.items()}))

    key = fingerprint([sentences, min_count, options])[:32]
    tables = read_weights(cached(f"fasttext/{key}.safetensors", train))[0]
    vectors = _widened(norm * normalize(tables["vectors"], dim=1), vocabulary)
    return Embedding(vocabulary, vectors, _widened(tables["ngrams"], vocabulary))


def file_embedding(trees: Sequence[Tree], *, path: str, norm: float, most: int) -> Embedding:
    """The file's first `most` words, and any later ones that the training sentences have."""
    seen = _vocabulary(trees, min_count=1)
    found = read_vectors(Path(path), first=most, wanted=frozenset(seen.words))
    vocabulary = Vocabulary(seen.tags, tuple(found))
    missing = len(vocabulary.unknown(seen.words))
    log.info("%s lacks %d of the %d training words.", path, missing, len(seen.words))
    vectors = torch.from_numpy(np.stack(list(found.values())))
    vectors = torch.cat([vectors.mean(dim=0, keepdim=True), vectors])
    return Embedding(vocabulary, _widened(norm * normalize(vectors, dim=1), vocabulary))


def ngram_means(words: Sequence[str], ngram_vectors: Tensor) -> Tensor:
    """FastText's direction for each word: [words, width]."""
    from gensim.models.fasttext import ft_ngram_hashes

    sizes = NGRAM_SIZES[0], NGRAM_SIZES[-1]
    buckets = [ft_ngram_hashes(word, *sizes, len(ngram_vectors)) for word in words]
    return normalize(torch.stack([ngram_vectors[own].sum(dim=0) for own in buckets]), dim=1)


def _vocabulary(trees: Sequence[Tree], min_count: int) -> Vocabulary:
    counts = Counter(word.lower() for tree in trees for word in tree.words())
    return Vocabulary(
        tags=tuple(sorted({tag for tree in trees for tag in tree.tags()})),
        words=tuple(sorted(word for word, count in counts.items() if count >= min_count)),
    )


def _gensim_options(
    size: int, *, seed: int, epochs: int, window: int, negative: int, skip_gram: bool
) -> dict[str, int]:
    return {
        "vector_size": size,
        "seed": seed,
        "epochs": epochs,
        "window": window,
        "negative": negative,
        "sg": int(skip_gram),
    }


def _trained(model: Any, sentences: Sequence[Sequence[object]], **options: int) -> Any:
    log.info(
        "Training word vectors for %d epochs; they are cached for next time.", options["epochs"]
    )
    # gensim repeats only with one worker and a fixed hash.
    return model(sentences, workers=1, hashfxn=_hash, **options).wv


def _widened(vectors: Tensor, vocabulary: Vocabulary) -> Tensor:
    return pad(vectors, (0, max(0, len(vocabulary.tags) - vectors.shape[1])))


def _hash(text: str) -> int:
    return zlib.crc32(text.encode())
