"""Word vectors from the training sentences alone."""

import logging
import zlib
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import torch

from treeprune.files.locations import cached, fingerprint
from treeprune.files.weights import pack_weights, read_weights
from treeprune.models.neural.vocabulary import UNKNOWN, Embedding, Vocabulary
from treeprune.trees.tree import Tree

log = logging.getLogger(__name__)


def word2vec_embedding(
    trees: Sequence[Tree],
    *,
    seed: int,
    epochs: int,
    window: int,
    negative: int,
    min_count: int,
    skip_gram: bool,
    norm: float,
) -> Embedding:
    """Train word2vec with negative sampling, or fetch it from the cache.

    Words seen fewer than min_count times train the vector for unknown words.
    """
    counts = Counter(word.lower() for tree in trees for word in tree.words())
    vocabulary = Vocabulary(
        tags=tuple(sorted({tag for tree in trees for tag in tree.tags()})),
        words=tuple(sorted(word for word, count in counts.items() if count >= min_count)),
    )
    sentences = [vocabulary.number_words(tree.words()) for tree in trees]
    options = {
        "vector_size": len(vocabulary.tags),
        "seed": seed,
        "epochs": epochs,
        "window": window,
        "negative": negative,
        "sg": int(skip_gram),
    }

    def train(path: Path) -> None:
        from gensim.models import Word2Vec

        log.info("Training word vectors for %d epochs; they are cached for next time.", epochs)
        # gensim repeats only with one worker and a fixed hash.
        trained = Word2Vec(sentences, min_count=1, workers=1, hashfxn=_hash, **options).wv
        vectors = np.zeros((1 + len(vocabulary.words), len(vocabulary.tags)), np.float32)
        vectors[UNKNOWN] = trained.vectors.mean(axis=0)
        vectors[trained.index_to_key] = trained.vectors
        path.write_bytes(pack_weights({"vectors": torch.from_numpy(vectors)}))

    path = cached(f"word2vec/{fingerprint([sentences, options])[:32]}.safetensors", train)
    vectors = read_weights(path)[0]["vectors"]
    return Embedding(vocabulary, norm * torch.nn.functional.normalize(vectors, dim=1))


def _hash(text: str) -> int:
    return zlib.crc32(text.encode())
