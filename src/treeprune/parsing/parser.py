"""Parse any list of words: in batches, and in pieces where it is too long."""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import islice

import numpy as np
import torch
from torch import Tensor

from treeprune.parsing.chart import best_spans, tree_of_spans
from treeprune.parsing.network import ChartParser, score_spans, span_indices
from treeprune.trees.batching import batches_by_length
from treeprune.trees.tree import Tree, join_trees

PIECE_WORDS = 150
PIECE_SUBWORDS = 400
WORD_CHARACTERS = 40
BATCH_WORDS = 300
"""Batches are small enough for their activations to stay in the processor's cache."""
_BREAKS = ((".", "?", "!", ";"), (",", ":", "--", "---"))
_ENCODER_SPELLING = {"``": '"', "''": '"', "`": "'", "---": "--"}


class Parser:
    def __init__(self, network: ChartParser) -> None:
        self.network = network
        self._readable = lru_cache(maxsize=50_000)(self._make_readable)

    def parse(self, sentences: Sequence[Sequence[str]]) -> list[Tree]:
        """Return a tree for each sentence, with its words as given. No sentence may be empty."""
        cut = [list(self._pieces(words)) for words in sentences]
        pieces = [piece for sentence in cut for piece in sentence]
        trees: dict[int, Tree] = {}
        self.network.eval()
        for batch in batches_by_length([len(piece) for piece in pieces], BATCH_WORDS):
            trees.update(zip(batch, self._parse_batch([pieces[n] for n in batch]), strict=True))
        in_order = (trees[n] for n in range(len(pieces)))
        return [join_trees(list(islice(in_order, len(sentence)))) for sentence in cut]

    def encode(self, sentences: Sequence[Sequence[str]]) -> dict[str, Tensor]:
        retokenizer = self.network.retokenizer
        readable = [[self._readable(word)[0] for word in words] for words in sentences]
        encoded = [retokenizer(words, _spaces_after(words)) for words in readable]
        return dict(retokenizer.pad(encoded, return_tensors="pt"))

    def _make_readable(self, word: str) -> tuple[str, int]:
        """Return a word's spelling for the encoder and its number of subwords, which is never 0."""
        word = _ENCODER_SPELLING.get(word, word)[:WORD_CHARACTERS]
        word = "".join(filter(str.isprintable, word))
        subwords = len(self.network.retokenizer.tokenizer.tokenize(word))
        return (word, subwords) if subwords else ("-", 1)

    def _pieces(self, words: Sequence[str]) -> Iterator[Sequence[str]]:
        """Cut a sentence into pieces that fit the encoder.

        Each cut is at the strongest punctuation in the second half of the piece, if there is any.
        """
        start = 0
        while start < len(words):
            sizes = np.cumsum([self._readable(w)[1] for w in words[start : start + PIECE_WORDS]])
            stop = start + max(1, int((sizes <= PIECE_SUBWORDS).sum()))
            if stop < len(words):
                late = range(stop, (start + stop) // 2, -1)
                stop = next((n for marks in _BREAKS for n in late if words[n - 1] in marks), stop)
            yield words[start:stop]
            start = stop

    @torch.no_grad()
    def _parse_batch(self, sentences: Sequence[Sequence[str]]) -> list[Tree]:
        label_scores, tag_scores = score_spans(self.network, self.encode(sentences))
        gains, labels = (part.cpu().numpy() for part in label_scores.max(dim=-1))
        label_names, tag_names = self.network.decoder.label_from_index, self.network.tag_from_index
        longest = max(map(len, sentences))
        cells = tuple(span_indices(longest).numpy())
        gain_chart = np.zeros((longest, longest), np.float32)
        label_chart = np.zeros((longest, longest), np.int64)
        trees = []
        for words, gain, label, tags in zip(
            sentences, gains, labels, tag_scores.argmax(dim=-1).tolist(), strict=True
        ):
            n = len(words)
            gain_chart[cells], label_chart[cells] = gain, label + 1
            named = gain_chart > 0
            named[0, n - 1] = True
            spans = [
                (*span, label_names[label_chart[span]] if named[span] else "")
                for span in best_spans(gain_chart[:n, :n].copy())
            ]
            trees.append(tree_of_spans(spans, words, [tag_names[tag] for tag in tags]))
        return trees


def _spaces_after(words: Sequence[str]) -> list[bool]:
    """Put a space after each word except before punctuation, as some encoders see spaces."""
    return [following not in (",", ".", ";", ":", "?", "!") for following in [*words[1:], ""]]
