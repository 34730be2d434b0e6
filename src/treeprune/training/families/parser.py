"""Train the packaged parser: benepar's heads and a low-rank adapter on a small encoder."""

import logging
import random
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import torch
from peft import LoraConfig, inject_adapter_in_model
from torch import Tensor
from torch.nn.functional import cross_entropy, pad
from torch.nn.utils.rnn import pad_sequence

from treeprune.evaluation.brackets import bracket_metrics
from treeprune.files.hub import BaseModel, weights_checksum
from treeprune.files.weights import pack_weights, read_weights
from treeprune.files.writing import write_bytes, write_json
from treeprune.parsing.chart import labelled_spans
from treeprune.parsing.network import new_parser, score_spans, span_indices
from treeprune.parsing.parser import Parser
from treeprune.parsing.storage import ParserConfig, load_parser, save_parser
from treeprune.parsing.treebanks import read_treebank, with_whole_hyphenated_words
from treeprune.runs.claim import claim_parser_folder
from treeprune.text.tokens import plain_forms
from treeprune.training.config.settings import ParserSettings
from treeprune.training.lightning.checkpoint import adam_tensors, take_adam_state
from treeprune.trees.batching import batches_by_length
from treeprune.trees.tree import Tree

log = logging.getLogger(__name__)
IGNORED = -100
RAREST_LABEL = 3
WARM_UP = 0.05


def train_parser(settings: ParserSettings, folder: Path) -> Path:
    """Train what remains, test the stored weights, and return the file of their scores."""
    treebank = read_treebank()
    claim_parser_folder("parser_training", settings, folder)
    scores, checkpoint = folder / "scores.json", folder / "checkpoint.safetensors"
    if scores.exists():
        return scores
    trees = [tree for tree in treebank.train if len(tree.leaves()) <= settings.longest_sentence]
    base = BaseModel(settings.encoder, settings.revision)
    counts = Counter(label for tree in trees for label in labelled_spans(tree).values())
    config = ParserConfig(
        base_model=replace(base, sha256=weights_checksum(base.folder())),
        width=settings.width,
        tags=sorted({"JJ"} | {tag for tree in trees for tag in tree.word_tags()}),
        labels=["", *sorted(label for label, count in counts.items() if count >= RAREST_LABEL)],
    )
    parser = _adapted_parser(config, settings)
    trained = {name: p for name, p in parser.network.named_parameters() if p.requires_grad}
    optimizer = torch.optim.AdamW(trained.values(), betas=(0.9, 0.98), fused=True)
    first_epoch = 0
    if checkpoint.exists():
        tensors, notes = read_weights(checkpoint)
        optimizer.load_state_dict(optimizer.state_dict() | {"state": take_adam_state(tensors)})
        parser.network.load_state_dict(tensors, strict=False)
        first_epoch = int(notes["epochs"])

    for epoch in range(first_epoch, settings.epochs):
        loss = _train_epoch(parser, optimizer, trees, settings, epoch)
        state = pack_weights(trained | adam_tensors(optimizer), {"epochs": str(epoch + 1)})
        write_bytes(checkpoint, state)
        f1 = _evaluate(parser, treebank.validation[::4])["bracket_f1"]
        log.info("Epoch %d: loss %.3f, F1 %.1f on a quarter of validation.", epoch + 1, loss, f1)

    save_parser(folder / "model", config, {_stored_name(name): p for name, p in trained.items()})
    stored = load_parser(str(folder / "model"), device=parser.network.device)
    splits = {"validation": treebank.validation, "test": treebank.test}
    results = {name: _evaluate(stored, gold) for name, gold in splits.items()}
    sizes = {"train": len(trees)} | {name: len(gold) for name, gold in splits.items()}
    write_json(scores, {"format_version": 1, "sentences": sizes} | results)
    checkpoint.unlink()
    return scores


def _adapted_parser(config: ParserConfig, settings: ParserSettings) -> Parser:
    torch.manual_seed(settings.seed)
    encoder = str(config.base_model.folder())
    network = new_parser(encoder, tags=config.tags, labels=config.labels, width=config.width)
    # With alpha equal to the rank, a weight is simply its own plus up @ down.
    adapter = LoraConfig(r=settings.rank, lora_alpha=settings.rank, target_modules="all-linear")
    inject_adapter_in_model(adapter, network.pretrained_model)
    # Nearly every span has no label; starting there saves the first steps.
    torch.nn.init.constant_(network.f_label[-1].bias, -7)
    return Parser(network.to("cuda" if torch.cuda.is_available() else "cpu"))


def _stored_name(name: str) -> str:
    return name.replace("lora_A.default.weight", "weight.down").replace(
        "lora_B.default.weight", "weight.up"
    )


def _train_epoch(
    parser: Parser, optimizer: Any, trees: Sequence[Tree], settings: ParserSettings, epoch: int
) -> float:
    chance = random.Random(f"{settings.seed} {epoch}")
    # Users' hyphenated words come whole and the treebanks' come split, so learn both.
    trees = [with_whole_hyphenated_words(t) if chance.random() < 0.5 else t for t in trees]
    lengths = [len(tree.leaves()) + 2 + chance.random() for tree in trees]
    batches = batches_by_length(lengths, settings.batch_words)
    chance.shuffle(batches)
    # The network stays in evaluation mode: so few epochs need no dropout, which is slow on a CPU.
    parser.network.eval()
    total = 0.0
    for step, batch in enumerate(batches):
        done = (epoch + (step + 0.5) / len(batches)) / settings.epochs
        optimizer.param_groups[0]["lr"] = settings.learning_rate * min(done / WARM_UP, 1 - done)
        loss = _loss(parser, [trees[index] for index in batch]) / settings.batch_words
        optimizer.zero_grad()
        loss.backward()
        torch.nn.utils.clip_grad_norm_(optimizer.param_groups[0]["params"], 1.0)
        optimizer.step()
        total += loss.item()
    return total / len(batches)


def _loss(parser: Parser, trees: Sequence[Tree]) -> Tensor:
    """Cross-entropy of every span's label and every word's tag.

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
