"""A seed's test outputs, beside their sources and references."""

from pathlib import Path
from typing import NamedTuple

from treeprune.evaluation.matching import match_outputs, read_references
from treeprune.evaluation.metrics import Comparison, sentence_metrics
from treeprune.runs.folder import PREDICTIONS, REFERENCES, seed_folder


class Sentence(NamedTuple):
    id: str
    source: str
    output: str
    reference: str

    @property
    def accuracy(self) -> float:
        pair = Comparison(self.source.split(), self.reference.split(), self.output.split())
        return sentence_metrics(pair)["accuracy"]


def read_sentences(run: Path, seed: int) -> list[Sentence]:
    references = read_references(run / REFERENCES)
    pairs = match_outputs(seed_folder(run, seed) / PREDICTIONS, references)
    return [Sentence(gold.id, gold.source, output.text, gold.text) for gold, output in pairs]
