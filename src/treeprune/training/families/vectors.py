"""The word vectors that `embedding=NAME` can choose. Each class's fields are its keys."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from treeprune.errors import InputError
from treeprune.files.vectors import read_vectors
from treeprune.keys import Count, Positive
from treeprune.models.neural import embeddings
from treeprune.models.neural.vocabulary import Embedding
from treeprune.registry import register
from treeprune.trees.tree import Tree


@dataclass(frozen=True, kw_only=True)
class WordVectors:
    norm: Positive = 3.0
    tune: bool = False
    learn_tags: bool = False

    def check(self) -> None:
        """Raise if a file that the vectors come from is missing or unreadable."""

    def make(self, trees: Sequence[Tree], seed: int) -> Embedding:
        raise NotImplementedError

    def _keys_of_the_vectors(self) -> dict[str, Any]:
        return {k: v for k, v in asdict(self).items() if k not in ("tune", "learn_tags")}


@register("embedding", "word2vec")
@dataclass(frozen=True, kw_only=True)
class Word2Vec(WordVectors):
    epochs: Count = 1000
    window: Count = 5
    negative: Count = 5
    min_count: Count = 2
    skip_gram: bool = False
    size: Count | None = None

    def make(self, trees: Sequence[Tree], seed: int) -> Embedding:
        return embeddings.word2vec_embedding(trees, seed=seed, **self._keys_of_the_vectors())


@register("embedding", "fasttext")
@dataclass(frozen=True, kw_only=True)
class FastText(Word2Vec):
    epochs: Count = 100
    buckets: Count = 20000

    def make(self, trees: Sequence[Tree], seed: int) -> Embedding:
        return embeddings.fasttext_embedding(trees, seed=seed, **self._keys_of_the_vectors())


@register("embedding", "file")
@dataclass(frozen=True, kw_only=True)
class VectorFile(WordVectors):
    path: str | None = None
    most: Count = 20000

    def __post_init__(self) -> None:
        if not self.path:
            raise InputError("embedding=file needs a path. Pass embedding.path=FILE.")

    def check(self) -> None:
        read_vectors(Path(str(self.path)), first=1, wanted=())

    def make(self, trees: Sequence[Tree], seed: int) -> Embedding:
        return embeddings.file_embedding(trees, **self._keys_of_the_vectors())
