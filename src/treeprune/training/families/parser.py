"""Train the packaged parser: benepar's heads and a low-rank adapter on a small encoder."""

import logging
import random
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from statistics import fmean
from typing import Annotated, Any

import torch
from pydantic import Field
from pytorch_lightning import LightningModule
from torch import Tensor
from torch.nn.functional import cross_entropy, pad
from torch.nn.utils.rnn import pad_sequence

from treeprune.evaluation.brackets import bracket_metrics
from treeprune.files.adapters import add_adapter, with_stored_names
from treeprune.files.hub import BaseModel, weights_checksum
from treeprune.files.locations import fingerprint
from treeprune.files.writing import write_json
from treeprune.keys import Count, Positive, Section, Seed, parse_section
from treeprune.parsing.chart import labelled_spans
from treeprune.parsing.network import new_parser, score_spans, span_indices
from treeprune.parsing.parser import Parser
from treeprune.parsing.storage import ParserConfig, load_parser, save_parser
from treeprune.parsing.treebanks import read_treebank, with_whole_hyphenated_words
from treeprune.registry import register
from treeprune.runs.claim import Inputs
from treeprune.runs.folder import SCORES
from treeprune.text.tokens import plain_forms
from treeprune.training.families.family import Family
from treeprune.training.lightning.batches import InOrder
from treeprune.training.lightning.checkpoint import Resumable
from treeprune.training.lightning.diagnostics import Diagnostics
from treeprune.training.lightning.fitting import Fitter
from treeprune.training.lightning.loggers import HistoryRecorder
from treeprune.training.lightning.schedules import rate_factor
from treeprune.trees.batching import batches_by_length
from treeprune.trees.tree import Tree

log = logging.getLogger(__name__)
IGNORED = -100
RAREST_LABEL = 3
WARM_UP = 0.05


class ParserKeys(Section):
    encoder: str
    revision: str
    rank: Count
    width: Annotated[int, Field(ge=2)]
    epochs: Count
    learning_rate: Positive
    batch_words: Count
    longest_sentence: Annotated[int, Field(ge=1, le=150)]
    seed: Seed


@register("family", "parser")
class ParserFamily(Family):
    def __init__(self, section: Mapping[str, Any], fitter: Fitter) -> None:
        self.keys, self.fitter = parse_section(ParserKeys, section, "parser_training"), fitter
        self._checkpoint = fitter.folder / "checkpoint.safetensors"

    def read(self, load: object = None) -> Inputs:
        self._treebank, longest = read_treebank(), self.keys.longest_sentence
        self._train = [tree for tree in self._treebank.train if len(tree.leaves()) <= longest]
        trees = [*self._train, *self._treebank.validation, *self._treebank.test]
        checksums = {
            "trees": lambda: fingerprint([[tree.labels, tree.parents] for tree in trees]),
            "parser_training.encoder": lambda: str(self._base().sha256),
        }
        return Inputs({}, checksums)

    def fit(self) -> None:
        keys, trees = self.keys, self._train
        counts = Counter(label for tree in trees for label in labelled_spans(tree).values())
        config = ParserConfig(
            base_model=self._base(),
            width=keys.width,
            tags=sorted({"JJ"} | {tag for tree in trees for tag in tree.word_tags()}),
            labels=["", *sorted(name for name, count in counts.items() if count >= RAREST_LABEL)],
        )
        module = ParserModule(config, keys, trees, self._treebank.validation[::4])
        with self.fitter.loggers([keys.seed]) as loggers:
            self.fitter.fit(
                module,
                None,
                resumable=Resumable(self._checkpoint, partial(_restore_version_1, module)),
                loggers=loggers,
                callbacks=[
                    Diagnostics([keys.seed]),
                    HistoryRecorder(lambda: {keys.seed: module.history}),
                ],
                shown="validation/bracket_f1",
                max_epochs=keys.epochs,
                gradient_clip_val=1.0,
                reload_dataloaders_every_n_epochs=1,
            )
        save_parser(self.fitter.folder / "model", config, with_stored_names(module.trained()))

    def finish(self) -> None:
        device = "cuda" if self.fitter.hardware.uses_gpu() else "cpu"
        stored = load_parser(str(self.fitter.folder / "model"), device=device)
        splits = {"validation": self._treebank.validation, "test": self._treebank.test}
        results = {name: _evaluate(stored, gold) for name, gold in splits.items()}
        sizes = {"train": len(self._train)} | {name: len(gold) for name, gold in splits.items()}
        write_json(self.fitter.folder / SCORES, {"format_version": 1, "sentences": sizes} | results)
        self._checkpoint.unlink(missing_ok=True)

    def _base(self) -> BaseModel:
        base = BaseModel(self.keys.encoder, self.keys.revision)
        return replace(base, sha256=weights_checksum(base.folder()))


class ParserModule(LightningModule):
    def __init__(
        self,
        config: ParserConfig,
        keys: ParserKeys,
        train: Sequence[Tree],
        validation: Sequence[Tree],
    ) -> None:
        super().__init__()
        self.keys, self._train, self._validation = keys, train, validation
        torch.manual_seed(keys.seed)
        encoder = str(config.base_model.folder())
        network = new_parser(encoder, tags=config.tags, labels=config.labels, width=config.width)
        add_adapter(network.pretrained_model, rank=keys.rank)
        # Nearly every span has no label; starting there saves the first steps.
        torch.nn.init.constant_(network.f_label[-1].bias, -7)
        # It stays in evaluation mode: so few epochs need no dropout, which is slow on a CPU.
        self.network, self._parser = network.eval(), Parser(network)
        self.history: list[dict[str, float]] = []
        self.strict_loading = False
        self._losses: list[float] = []

    def trained(self) -> list[tuple[str, Tensor]]:
        return [(name, p) for name, p in self.network.named_parameters() if p.requires_grad]

    def configure_optimizers(self) -> torch.optim.Optimizer:
        parameters = [parameter for _, parameter in self.trained()]
        return torch.optim.AdamW(parameters, betas=(0.9, 0.98), fused=True)

    def train_dataloader(self) -> Iterable[list[Tree]]:
        chance = random.Random(f"{self.keys.seed} {self.current_epoch}")
        # Users' hyphenated words come whole and the treebanks' come split, so learn both.
        trees = [
            with_whole_hyphenated_words(t) if chance.random() < 0.5 else t for t in self._train
        ]
        lengths = [len(tree.leaves()) + 2 + chance.random() for tree in trees]
        batches = batches_by_length(lengths, self.keys.batch_words)
        chance.shuffle(batches)
        return InOrder([[trees[index] for index in batch] for batch in batches])

    def val_dataloader(self) -> Iterable[Sequence[Tree]]:
        return InOrder([self._validation])

    def transfer_batch_to_device(self, batch: Any, *_: Any) -> Any:
        return batch

    def on_train_batch_start(self, batch: Any, batch_idx: int) -> None:
        epochs = self.current_epoch + (batch_idx + 0.5) / self.trainer.num_training_batches
        factor = rate_factor("linear", epochs / self.keys.epochs, WARM_UP)
        self.trainer.optimizers[0].param_groups[0]["lr"] = self.keys.learning_rate * factor

    def training_step(self, batch: Sequence[Tree], batch_idx: int) -> Tensor:
        loss = _loss(self._parser, batch) / self.keys.batch_words
        self._losses.append(loss.item())
        return loss

    def validation_step(self, batch: Sequence[Tree], batch_idx: int) -> None:
        if not self._losses:
            return
        scores = _evaluate(self._parser, batch)
        row = {"train/loss": fmean(self._losses)} | {
            f"validation/{k}": v for k, v in scores.items()
        }
        self.log_dict(row, batch_size=1)
        self.history.append({"epoch": self.current_epoch + 1} | row)
        self._losses = []
        shown = self.current_epoch + 1, row["train/loss"], scores["bracket_f1"]
        log.info("Epoch %d: loss %.3f, F1 %.1f on a quarter of validation.", *shown)

    def on_save_checkpoint(self, checkpoint: dict[str, Any]) -> None:
        checkpoint["state_dict"] = {f"network.{name}": p for name, p in self.trained()}
        checkpoint["history"] = self.history

    def on_load_checkpoint(self, checkpoint: dict[str, Any]) -> None:
        self.history = checkpoint["history"]


def _restore_version_1(
    module: ParserModule, tensors: dict[str, Tensor], notes: dict[str, str]
) -> int:
    module.network.load_state_dict(tensors, strict=False)
    return int(notes["epochs"])


def _loss(parser: Parser, trees: Sequence[Tree]) -> Tensor:
    """Sum the cross-entropy of every span's label and every word's tag.

    It gives each span a gradient in each step, which benepar's margin loss does not.
    """
    network = parser.network
    spans, tags = score_spans(network, parser.encode([plain_forms(t.words()) for t in trees]))
    gold_spans, gold_tags = [], []
    for tree in trees:
        words = len(tree.leaves())
        chart = torch.zeros(words, words, dtype=torch.long)
        for span, label in labelled_spans(tree).items():
            chart[span] = network.label_vocab.get(label, IGNORED)
        gold_spans.append(chart[tuple(span_indices(words))])
        gold_tags.append(torch.tensor([network.tag_vocab[tag] for tag in tree.word_tags()]))
    return _summed_entropy(pad(spans, (1, 0)), gold_spans) + _summed_entropy(tags, gold_tags)


def _summed_entropy(scores: Tensor, gold: list[Tensor]) -> Tensor:
    targets = pad_sequence(gold, batch_first=True, padding_value=IGNORED).to(scores.device)
    return cross_entropy(scores.flatten(0, 1), targets.flatten(), reduction="sum")


def _evaluate(parser: Parser, gold: Sequence[Tree]) -> dict[str, float]:
    return bracket_metrics(parser.parse([plain_forms(tree.words()) for tree in gold]), gold)
