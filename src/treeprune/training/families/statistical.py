"""Models that have no epochs: a channel with its language model, fitted one seed at a time."""

import logging
from collections.abc import Callable, Mapping, Sequence
from dataclasses import asdict, dataclass, field, replace
from functools import cached_property, partial
from pathlib import Path
from typing import Annotated, ClassVar

from pydantic import Field

from treeprune.corpora.corpus import Corpus
from treeprune.decoding.systems import SystemScorer
from treeprune.errors import InputError
from treeprune.files.locations import fingerprint
from treeprune.files.text import read_lines
from treeprune.keys import Count, make
from treeprune.models.statistical.scores import Channel
from treeprune.models.statistical.system import Search, System
from treeprune.models.storage import load_model, save_model
from treeprune.registry import MODELS, register
from treeprune.runs.folder import LANGUAGE_TEXT, SeedResult, seed_folder
from treeprune.training.families.channels import (
    Accuracies,
    KernelKeys,
    count_channel,
    fit_kernel_channel,
    lent_corpus,
)
from treeprune.training.families.compressors import CompressorFamily, Task
from treeprune.training.families.language import LanguageText, fit_language, gather_text
from treeprune.training.families.search_tuning import tuned_for_headlines, tuned_for_sentences
from treeprune.training.lightning.batches import DataNeeds
from treeprune.training.lightning.fitting import Fitter
from treeprune.training.lightning.loggers import log_results

log = logging.getLogger(__name__)
TUNED_ON = 150
"""The search is tuned on at most so many validation rows."""
KEYS_OF_NETWORKS = (
    *("embedding", "memory_size", "head", "batch_size", "patience"),
    *("optimizer", "scheduler", "trainer", "callbacks"),
)


@register("model", "noisy_channel")
@dataclass(frozen=True, kw_only=True)
class NoisyChannelKeys:
    family: ClassVar[str] = "statistical"

    dropout: Annotated[float, Field(ge=0, le=0, exclude=True)] = 0.0
    syntax_from: str | None = None
    discourse_from: str | None = None
    also_read: list[str] = field(default_factory=list)
    language_model_path: str | None = None
    beam: Count = 16
    sentences: Count = 3
    constraints: bool = True

    def fit_channel(self, corpora: Mapping[str, Corpus], seed: int) -> tuple[Channel, Accuracies]:
        return count_channel(corpora), []


@register("model", "tree_kernel")
@dataclass(frozen=True, kw_only=True)
class TreeKernelKeys(KernelKeys, NoisyChannelKeys):
    beam: Count = 8

    def fit_channel(self, corpora: Mapping[str, Corpus], seed: int) -> tuple[Channel, Accuracies]:
        return fit_kernel_channel(self, corpora, seed)


@register("family", "statistical")
class StatisticalFamily(CompressorFamily):
    def __init__(self, task: Task, fitter: Fitter) -> None:
        super().__init__(task, fitter)
        self.keys: NoisyChannelKeys = make(MODELS, task.model)
        task.data.serve(DataNeeds())
        if task.module_arguments["start_from"] or fitter.hardware.world_size() > 1:
            raise InputError(
                f"model={task.model.name} trains anew, on one device. Leave out start_from and ddp."
            )

    def unused_keys(self) -> list[str]:
        return list(KEYS_OF_NETWORKS)

    def check_sources(self) -> None:
        if self.keys.language_model_path:
            next(read_lines(Path(self.keys.language_model_path)), None)

    def checksums(self) -> dict[str, Callable[[], str]]:
        def of_lent(level: str) -> str:
            return fingerprint([self._corpora[level].checksum, self._corpora[level].trees_checksum])

        levels = [level for level in ("syntax", "discourse") if getattr(self.keys, f"{level}_from")]
        lent = {f"model.{level}_from": partial(of_lent, level) for level in levels}
        text = {LANGUAGE_TEXT: lambda: fingerprint(asdict(self._text))}
        return {**super().checksums(), **lent, **text}

    def fit_seeds(self, seeds: Sequence[int]) -> None:
        (seed,), keys, tester = seeds, self.keys, self.tester()
        corpus, folder = tester.corpus, seed_folder(self.folder, seed) / "model"
        with self.fitter.loggers(seeds) as loggers:
            language = fit_language(self._text, keys.language_model_path)
            channel, accuracies = keys.fit_channel(self._corpora, seed)
            search = Search(keys.beam, keys.sentences, keys.constraints)
            system = System(self.task.model.name, channel, language, search)
            log.info("Tuning the language model's weight and the length on validation.")
            examples = corpus.validation[:: -(-len(corpus.validation) // TUNED_ON)]
            if corpus.opening:
                search = tuned_for_headlines(system, examples)
            else:
                search = tuned_for_sentences(system, examples, self.task.target_rate or "gold")
            save_model(folder, SystemScorer(replace(system, search=search)), opening=corpus.opening)
            model = load_model(folder)
            begun = SeedResult(seed, 0, tester.validate(model), {}, [], nodes=accuracies)
            log_results(loggers, [tester.test(model, begun)], step=0)

    @cached_property
    def _text(self) -> LanguageText:
        data = self.task.data
        return gather_text(
            data.source, data.read(), self.keys.also_read, is_a_fold=bool(data.folds)
        )

    @cached_property
    def _corpora(self) -> dict[str, Corpus]:
        corpus, parser = self.task.data.read(), self.task.data.parser
        return {
            "syntax": lent_corpus(self.keys.syntax_from, corpus, parser, documents=False),
            "discourse": lent_corpus(self.keys.discourse_from, corpus, parser, documents=True),
        }
