"""One run, from settings to a finished folder."""

import logging
from collections.abc import Callable
from functools import partial
from statistics import fmean

from treeprune.corpora.corpus import Corpus, Example
from treeprune.corpora.document_sources import Documents
from treeprune.corpora.mixing import mix, named_source
from treeprune.errors import unknown_name
from treeprune.evaluation.baselines import trivial_baselines
from treeprune.models.neural.encoders import ENCODERS
from treeprune.models.neural.heads import HEADS
from treeprune.models.neural.vocabulary import UNKNOWN, Embedding
from treeprune.runs.claim import check_folder, claimed
from treeprune.runs.folder import (
    METRICS,
    CorpusFacts,
    is_finished,
    read_seed,
    seed_folder,
    write_references,
    write_summary,
)
from treeprune.training.config.sections import MODEL_SETTINGS, StatisticalSettings
from treeprune.training.config.settings import Settings
from treeprune.training.documents import load_any
from treeprune.training.families.stacked import check_sources, make_embedding
from treeprune.training.lightning.fitting import train_stack
from treeprune.training.lightning.processes import check_hardware, is_leader, on_each_device

log = logging.getLogger(__name__)


def check_run(settings: Settings) -> None:
    """Raise for any mistake that shows without reading the corpus."""
    if settings.model.name not in (models := {*ENCODERS, *MODEL_SETTINGS}):
        raise unknown_name("model", settings.model.name, models)
    HEADS[settings.head.name]
    check_folder(settings)


def read_corpus(settings: Settings, load: Callable[..., Corpus] = load_any) -> Corpus:
    source, parser = settings.source(), settings.parser
    if parser == "auto" and not (settings.model.needs_trees or isinstance(source, Documents)):
        parser = "none"
    corpus = load(source, annotator=settings.annotator, parser=parser)
    others = [
        load(other, annotator=annotator, parser=parser)
        for other, annotator in map(named_source, settings.also_train_on)
    ]
    return mix(corpus, others) if others or source.repeats_sentences else corpus


def train_run(settings: Settings) -> None:
    """Train whatever the run's folder still lacks."""
    check_hardware(settings.trainer)
    if not is_finished(settings.folder):
        check_sources(settings)
    corpus, folder = read_corpus(settings), settings.folder
    if not is_leader(settings.trainer):
        _train_stacks(settings, corpus, make_embedding(settings, corpus))
        return
    with claimed(settings, corpus):
        if is_finished(folder):
            log.info("%s is finished already.", folder.name)
            return
        unit = "documents" if corpus.opening else "sentences"
        log.info("Training %s on %d %s.", folder.name, len(corpus.train), unit)
        embedding = make_embedding(settings, corpus)
        on_each_device(settings.trainer, partial(_train_stacks, settings, corpus, embedding))
        write_references(folder, map(_reference_row, corpus.test))
        write_summary(
            folder,
            seeds=[read_seed(folder, seed) for seed in settings.seed_range],
            corpus=_facts(corpus, embedding),
            data_checksum=corpus.checksum,
            parser=corpus.parser,
            baselines=trivial_baselines(corpus),
            select_by=settings.select_by,
        )


def _train_stacks(settings: Settings, corpus: Corpus, embedding: Embedding | None) -> None:
    seeds = settings.seed_range
    stacks = settings.model.name in ENCODERS and ENCODERS[settings.model.name].stacks
    size = (settings.trainer.stack or len(seeds)) if stacks else 1
    for stack in [seeds[start : start + size] for start in range(0, len(seeds), size)]:
        if all((seed_folder(settings.folder, seed) / METRICS).exists() for seed in stack):
            continue
        if isinstance(settings.model, StatisticalSettings):
            # Imported here so that only these models pay for loading scikit-learn.
            from treeprune.training.families.statistical import train_system

            train_system(settings, corpus, stack[0])
        else:
            train_stack(settings, corpus, embedding, stack)


def _reference_row(example: Example) -> dict[str, object]:
    row = {"id": example.id, "text": " ".join(example.source)}
    headlines = {"headlines": example.headlines} if example.headlines else {}
    return {**row, "summaries": [" ".join(example.reference)], **headlines}


def _facts(corpus: Corpus, embedding: Embedding | None) -> CorpusFacts:
    sentences = {split: len(getattr(corpus, split)) for split in ("train", "validation", "test")}
    if embedding is None:
        return CorpusFacts(corpus.title, sentences, 0, 0, 0, 0.0)
    vocabulary = embedding.vocabulary
    test_words = vocabulary.number_words(word for row in corpus.test for word in row.source)
    return CorpusFacts(
        title=corpus.title,
        sentences=sentences,
        tags=len(vocabulary.tags),
        words=len(vocabulary.words),
        vector_size=embedding.word_vectors.shape[1],
        unknown_word_share=100 * fmean(word == UNKNOWN for word in test_words),
    )
