"""A discourse parser over sentences: one linear model finds spans, and another labels them."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch

from treeprune.files.locations import packaged
from treeprune.files.weights import pack_weights, read_model_config, read_weights, reading_model
from treeprune.files.writing import write_bytes, write_json
from treeprune.parsing.discourse_features import Features
from treeprune.trees.brackets import ROOT
from treeprune.trees.discourse import NUCLEUS, SATELLITE, SENTENCE, SPAN, nuclearity
from treeprune.trees.tree import Tree

FORMAT_VERSION = 1
KIND = "discourse_parser"


class Division(NamedTuple):
    start: int
    cut: int
    stop: int
    nuclearity: str
    """NS, SN or NN."""
    relation: str


@dataclass(frozen=True)
class DiscourseParser:
    span_weights: np.ndarray
    """[features]."""
    label_weights: np.ndarray
    """[features, labels]."""
    labels: Sequence[tuple[str, str]]

    def divide(self, features: Features) -> list[Division]:
        """The tree with the most right spans, in expectation, by CKY."""
        count = len(features.words)
        best, cuts = np.zeros((count + 1, count + 1)), {}
        for start, stop, own in features.of_spans():
            best[start, stop] = 1 / (1 + np.exp(-self.span_weights[own].sum()))
        for size in range(2, count + 1):
            for start, stop in zip(range(count), range(size, count + 1), strict=False):
                options = best[start, start + 1 : stop] + best[start + 1 : stop, stop]
                cuts[start, stop] = start + 1 + int(options.argmax())
                best[start, stop] += options.max()
        found, pending = [], [(0, count)]
        for start, stop in pending:
            if cut := cuts.get((start, stop)):
                scores = self.label_weights[features.of_division(start, cut, stop)].sum(axis=0)
                found.append(Division(start, cut, stop, *self.labels[scores.argmax()]))
                pending += [(start, cut), (cut, stop)]
        return found

    def parse(self, sentences: Sequence[Sequence[str]], starts_paragraph: Sequence[bool]) -> Tree:
        return tree_of(self.divide(Features(sentences, starts_paragraph)), len(sentences))

    def save(self, folder: Path) -> None:
        weights = {"span_weights": self.span_weights, "label_weights": self.label_weights}
        halves = {name: torch.from_numpy(array).half() for name, array in weights.items()}
        write_bytes(folder / "weights.safetensors", pack_weights(halves))
        config = {"format_version": FORMAT_VERSION, "kind": KIND, "labels": self.labels}
        write_json(folder / "config.json", config)


def packaged_folder() -> Path:
    return packaged("data") / "models" / "discourse"


def load_discourse_parser(folder: Path | None = None) -> DiscourseParser:
    folder = folder or packaged_folder()
    with reading_model(folder):
        config = read_model_config(folder, kind=KIND, version=FORMAT_VERSION)
        weights, _ = read_weights(folder / "weights.safetensors")
        arrays = {name: tensor.float().numpy() for name, tensor in weights.items()}
        return DiscourseParser(**arrays, labels=[tuple(label) for label in config["labels"]])


def divisions(tree: Tree) -> Iterator[Division]:
    """A tree as divisions in two. Satellites part first, and equal nuclei from the left."""
    spans = tree.spans()
    for children in tree.children():
        while len(children) > 1:
            start, stop = spans[children[0]].start, spans[children[-1]].stop
            first, last = (nuclearity(tree.labels[children[n]]) == SATELLITE for n in (0, -1))
            if last and not first:
                *children, parted = children
                cut, kind = spans[parted].start, "NS"
            else:
                parted, *children = children
                cut, kind = spans[parted].stop, "SN" if first else "NN"
            yield Division(start, cut, stop, kind, tree.labels[parted].partition(":")[2])


def tree_of(found: Sequence[Division], sentences: int) -> Tree:
    """Nuclei in one relation become siblings, as they are in the treebank."""
    by_span = {(division.start, division.stop): division for division in found}
    labels, parents = [ROOT], [-1]
    pending = [(0, sentences, 0, None if found else SPAN)]
    while pending:
        start, stop, parent, tag = pending.pop()
        division = by_span.get((start, stop))
        joint = f"{NUCLEUS}:{division.relation}" if division else ""
        if tag and not (division and division.nuclearity == "NN" and tag == joint):
            labels.append(tag)
            parents.append(parent)
            parent = len(labels) - 1
        if division is None:
            labels.append(SENTENCE)
            parents.append(parent)
            continue
        nucleus = joint if division.nuclearity == "NN" else SPAN
        left, right = (
            nucleus if kind == "N" else f"{SATELLITE}:{division.relation}"
            for kind in division.nuclearity
        )
        pending += [(division.cut, stop, parent, right), (start, division.cut, parent, left)]
    return Tree(tuple(labels), tuple(parents))
