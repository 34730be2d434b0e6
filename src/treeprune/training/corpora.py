"""The corpus that a run trains on: sentences or documents, with any others mixed in."""

from collections.abc import Callable, Sequence

from treeprune.corpora.corpus import Corpus
from treeprune.corpora.document_sources import Documents
from treeprune.corpora.loading import load_corpus
from treeprune.corpora.mixing import mix, named_source
from treeprune.corpora.resplitting import with_fold, with_train_share
from treeprune.corpora.sources import Source
from treeprune.training.documents import load_documents


def load_any(source: Source, *, annotator: int, parser: str) -> Corpus:
    if isinstance(source, Documents):
        return load_documents(source, annotator=annotator, parser=parser)
    return load_corpus(source, annotator=annotator, parser=parser)


def sharing_loader() -> Callable[..., Corpus]:
    """Return a `load_any` that reads each corpus once. A plugin's source need not be hashable."""
    loaded: dict[str, Corpus] = {}

    def load(source: Source, *, annotator: int, parser: str) -> Corpus:
        if (key := repr((type(source), vars(source), annotator, parser))) not in loaded:
            loaded[key] = load_any(source, annotator=annotator, parser=parser)
        return loaded[key]

    return load


def read_corpus(
    source: Source,
    *,
    annotator: int,
    parser: str,
    also_train_on: Sequence[str],
    folds: int | None = None,
    fold: int = 0,
    train_share: float = 1.0,
    data_seed: int = 0,
    load: Callable[..., Corpus] = load_any,
) -> Corpus:
    corpus = load(source, annotator=annotator, parser=parser)
    if folds:
        corpus = mix(with_fold(corpus, folds, fold), [])
    if train_share < 1:
        corpus = with_train_share(corpus, train_share, data_seed)
    others = [
        load(other, annotator=number, parser=parser)
        for other, number in map(named_source, also_train_on)
    ]
    return mix(corpus, others) if others or source.repeats_sentences else corpus
