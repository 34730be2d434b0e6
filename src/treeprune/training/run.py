"""One run, from settings to a finished folder."""

import logging
from functools import partial
from statistics import fmean

from treeprune.corpora.corpus import Corpus
from treeprune.corpora.loading import load_corpus
from treeprune.evaluation.baselines import trivial_baselines
from treeprune.models.neural.encoders import ENCODERS
from treeprune.models.neural.heads import HEADS
from treeprune.models.neural.vocabulary import UNKNOWN, Embedding, Vocabulary
from treeprune.models.neural.word2vec import word2vec_embedding
from treeprune.runs.folder import (
    METRICS,
    CorpusFacts,
    is_finished,
    read_seed,
    seed_folder,
    write_references,
    write_summary,
)
from treeprune.training.claim import check_folder, claimed
from treeprune.training.fitting import train_stack
from treeprune.training.processes import check_hardware, is_leader, on_each_device
from treeprune.training.settings import Settings

log = logging.getLogger(__name__)


def check_run(settings: Settings) -> None:
    """Raise for any mistake that shows without reading the corpus."""
    ENCODERS[settings.model.name]
    HEADS[settings.head.name]
    check_folder(settings)


def read_corpus(settings: Settings) -> Corpus:
    return load_corpus(settings.source(), annotator=settings.annotator, parser=settings.parser)


def make_embedding(settings: Settings, corpus: Corpus) -> Embedding:
    options = settings.embedding.model_dump(exclude={"name"})
    trees = [example.tree for example in corpus.train]
    return word2vec_embedding(trees, seed=settings.data_seed, **options)


def train_run(settings: Settings) -> None:
    """Train whatever the run's folder still lacks."""
    check_hardware(settings.trainer)
    corpus, folder = read_corpus(settings), settings.folder
    if not is_leader(settings.trainer):
        _train_stacks(settings, corpus, make_embedding(settings, corpus))
        return
    with claimed(settings, corpus):
        if is_finished(folder):
            log.info("%s is finished already.", folder.name)
            return
        log.info("Training %s on %d sentences.", folder.name, len(corpus.train))
        embedding = make_embedding(settings, corpus)
        on_each_device(settings.trainer, partial(_train_stacks, settings, corpus, embedding))
        write_references(
            folder,
            (
                {"id": row.id, "text": " ".join(row.source), "summaries": [" ".join(row.reference)]}
                for row in corpus.test
            ),
        )
        write_summary(
            folder,
            seeds=[read_seed(folder, seed) for seed in settings.seed_range],
            corpus=_facts(corpus, embedding.vocabulary),
            data_checksum=corpus.checksum,
            parser=corpus.parser,
            baselines=trivial_baselines(corpus),
        )


def _train_stacks(settings: Settings, corpus: Corpus, embedding: Embedding) -> None:
    seeds = settings.seed_range
    size = (settings.trainer.stack or len(seeds)) if ENCODERS[settings.model.name].stacks else 1
    for stack in [seeds[start : start + size] for start in range(0, len(seeds), size)]:
        if not all((seed_folder(settings.folder, seed) / METRICS).exists() for seed in stack):
            train_stack(settings, corpus, embedding, stack)


def _facts(corpus: Corpus, vocabulary: Vocabulary) -> CorpusFacts:
    test_words = vocabulary.number_words(word for row in corpus.test for word in row.source)
    return CorpusFacts(
        title=corpus.title,
        sentences={split: len(getattr(corpus, split)) for split in ("train", "validation", "test")},
        tags=len(vocabulary.tags),
        words=len(vocabulary.words),
        vector_size=len(vocabulary.tags),
        unknown_word_share=100 * fmean(word == UNKNOWN for word in test_words),
    )
