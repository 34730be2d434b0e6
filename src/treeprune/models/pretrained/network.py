"""A pretrained encoder with a binary head, and optionally a pass over the tree."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import Self

import torch
from torch import Tensor, nn

from treeprune.files.hub import BaseModel
from treeprune.models.neural.two_way import TwoWayPass, WholeForest, build_whole_forest
from treeprune.models.neural.vocabulary import Vocabulary
from treeprune.models.pretrained.base import open_base
from treeprune.models.pretrained.subwords import Subwords
from treeprune.models.scorer import Hint, Prediction, Scorer, at_threshold
from treeprune.parsing.packing import pack_matrices
from treeprune.trees.batching import batches_by_length
from treeprune.trees.tree import Tree

RATE_KNOTS = 11
BATCH_WORDS = 400
"""A batch is small enough for its activations to stay in the processor's cache."""
CALL_SUBWORDS = 2048
"""A very long sentence has hundreds of windows, whose attention would take gigabytes at once."""


@dataclass(frozen=True)
class Design:
    base_model: BaseModel
    window: int
    annotators: tuple[str, ...] = ()
    """The annotators who have a vector of their own. The first is the default."""
    reads_rate: bool = False
    tree_size: int | None = None
    """The units of the tree pass, if there is one."""
    tags: tuple[str, ...] = ()


@dataclass(frozen=True)
class SubwordBatch:
    trees: Sequence[Tree]
    ids: Tensor
    mask: Tensor
    places: Tensor
    """[2, words]: the window and column of each word."""
    annotators: Tensor
    """[windows, annotators], one-hot or zero."""
    rates: Tensor
    """[windows, RATE_KNOTS], the weights of the two nearest knots, or zero."""
    forest: WholeForest | None


class TreePass(nn.Module):
    """This pass adds to each word's log-odds. It starts at zero, so a trained encoder is unhurt."""

    def __init__(self, seed: int, state_size: int, tags: int, size: int) -> None:
        super().__init__()
        self.words = nn.Linear(state_size, size)
        self.tags = nn.Parameter(torch.randn(1 + tags, size) / 2)
        self.passes = TwoWayPass([torch.Generator().manual_seed(seed)], size, size)
        self.out = nn.Parameter(torch.zeros(2 * size, 1))

    def forward(self, forest: WholeForest, states: Tensor) -> Tensor:
        inputs = self.tags.index_select(0, forest.symbols)
        inputs = inputs.index_copy(0, forest.outputs, self.words(states).to(inputs.dtype))
        logits: Tensor = self.passes(forest, inputs) @ self.out
        return logits


class PretrainedNetwork(Scorer):
    """A hint adds a vector to every subword's embedding: the rate's, or else the annotator's."""

    kind = "pretrained"
    tests_on_gpu = True

    def __init__(self, design: Design, seed: int = 0) -> None:
        super().__init__()
        self.design, self.reads_rate = design, design.reads_rate
        self.untouched: set[str] = set()
        """The parameters that are still the base model's, and so are not stored."""
        self.encoder, tokenizer = open_base(design.base_model)
        # Some encoders keep two positions for padding.
        positions = getattr(self.encoder.config, "max_position_embeddings", design.window + 2) - 2
        self.subwords = Subwords(tokenizer, min(design.window, positions))
        self.vocabulary = Vocabulary(design.tags, ())
        state_size = self.encoder.config.hidden_size
        input_size = self.encoder.get_input_embeddings().weight.shape[1]
        self.annotator_vectors = nn.Parameter(torch.zeros(len(design.annotators), input_size))
        self.rate_vectors = nn.Parameter(torch.zeros(RATE_KNOTS, input_size))
        with torch.random.fork_rng([]):
            torch.default_generator.manual_seed(seed)
            self.head = nn.Linear(state_size, 1)
            size = design.tree_size
            self.tree = TreePass(seed, state_size, len(design.tags), size) if size else None

    def batch(self, trees: Sequence[Tree], hints: Sequence[Hint] | None = None) -> SubwordBatch:
        ids, mask, owners, places = self.subwords.encode([tree.words() for tree in trees])
        annotators = torch.zeros(len(trees), len(self.design.annotators))
        rates = torch.zeros(len(trees), RATE_KNOTS)
        knots = torch.arange(RATE_KNOTS)
        for row, hint in enumerate(hints or [Hint()] * len(trees)):
            if self.reads_rate and hint.rate is not None:
                rates[row] = (1 - (knots - min(hint.rate, 1) * knots[-1]).abs()).clamp(min=0)
            elif known := self.design.annotators:
                annotators[row, known.index(hint.annotator) if hint.annotator in known else 0] = 1
        forest = None
        if self.tree:
            symbols = self.vocabulary.number_tags(label for tree in trees for label in tree.labels)
            forest = build_whole_forest(trees, symbols).to(self.device)
        tensors = (ids, mask, places, annotators[owners], rates[owners])
        ids, mask, places, annotators, rates = (tensor.to(self.device) for tensor in tensors)
        return SubwordBatch(trees, ids, mask, places, annotators, rates, forest)

    def forward(self, batch: SubwordBatch) -> Tensor:
        hints = batch.annotators @ self.annotator_vectors + batch.rates @ self.rate_vectors
        inputs = self.encoder.get_input_embeddings()(batch.ids) + hints[:, None]
        step = len(inputs) if self.training else max(1, CALL_SUBWORDS // inputs.shape[1])
        calls = zip(inputs.split(step), batch.mask.split(step), strict=True)
        outputs = (self.encoder(inputs_embeds=part, attention_mask=mask) for part, mask in calls)
        states = torch.cat([output.last_hidden_state for output in outputs])
        states = states[batch.places[0], batch.places[1]]
        logits: Tensor = self.head(states)[None]
        return logits + self.tree(batch.forest, states) if self.tree else logits

    def read(self, batch: SubwordBatch, outputs: Tensor) -> Iterator[list[Prediction]]:
        scores = iter(outputs[0, :, 0].sigmoid().tolist())
        sources = (tree.words() for tree in batch.trees)
        yield [at_threshold(source, list(islice(scores, len(source)))) for source in sources]

    def shift(self, logits: float, position: int = 0) -> None:
        self.head.bias.data += logits

    def for_inference(self, device: torch.device | str = "cpu") -> Self:
        pack_matrices(self.to(device).encoder)
        return self

    def groups(self, trees: Sequence[Tree]) -> Sequence[Sequence[int]]:
        return batches_by_length([len(tree.leaves()) for tree in trees], BATCH_WORDS)
