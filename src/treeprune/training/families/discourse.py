"""Train the packaged discourse parser on GUM, and score it beside a right-branching tree."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from scipy.sparse import csr_matrix
from sklearn.linear_model import LogisticRegression

from treeprune.files.locations import fingerprint
from treeprune.files.writing import write_json
from treeprune.keys import Positive, Section, parse_section
from treeprune.parsing.discourse import (
    DiscourseParser,
    Division,
    divisions,
    load_discourse_parser,
)
from treeprune.parsing.discourse_features import BUCKETS, Features
from treeprune.parsing.gum import GumDocument, read_gum
from treeprune.parsing.treebanks import OPEN_GENRES
from treeprune.registry import register
from treeprune.runs.claim import Inputs
from treeprune.runs.folder import SCORES
from treeprune.training.families.family import Family
from treeprune.training.lightning.fitting import Fitter


class DiscourseKeys(Section):
    span_c: Positive
    label_c: Positive


@register("family", "discourse")
class DiscourseFamily(Family):
    def __init__(self, section: Mapping[str, Any], fitter: Fitter) -> None:
        self.keys = parse_section(DiscourseKeys, section, "discourse_training")
        self.folder = fitter.folder

    def read(self, load: object = None) -> Inputs:
        self._gum = read_gum()
        return Inputs({}, {"GUM": lambda: fingerprint(repr(self._gum))})

    def fit(self) -> None:
        _fit(_open_documents(self._gum), self.keys).save(self.folder / "model")

    def finish(self) -> None:
        _write_scores(self._gum, self.folder)


def _open_documents(gum: Mapping[str, list[GumDocument]]) -> list[GumDocument]:
    return [document for document in gum["train"] if document.genre in OPEN_GENRES]


def _write_scores(gum: dict[str, list[GumDocument]], folder: Path) -> None:
    documents = _open_documents(gum)
    parser = load_discourse_parser(folder / "model")
    commonest = Counter(d[3:] for each in documents for d in divisions(each.discourse))
    label = commonest.most_common(1)[0][0]

    def right_branching(document: GumDocument) -> list[Division]:
        stop = len(document.sentences)
        return [Division(start, start + 1, stop, *label) for start in range(stop - 1)]

    systems = {
        "parser": lambda document: parser.divide(_features(document, paragraphs=True)),
        "without_paragraphs": lambda document: parser.divide(_features(document, paragraphs=False)),
        "right_branching": right_branching,
    }
    results = {
        split: {name: parseval(gum[split], system) for name, system in systems.items()}
        for split in ("validation", "test")
    }
    sizes = {split: len(own) for split, own in (gum | {"train": documents}).items()}
    write_json(folder / SCORES, {"format_version": 1, "documents": sizes} | results)


def _features(document: GumDocument, *, paragraphs: bool) -> Features:
    breaks = [not n or (paragraphs and own) for n, own in enumerate(document.starts_paragraph)]
    return Features([tree.words() for tree in document.sentences], breaks)


def _fit(documents: Sequence[GumDocument], keys: DiscourseKeys) -> DiscourseParser:
    spans, is_gold, parts, labels = [], [], [], []
    for document in documents:
        gold = {(each.start, each.stop): each for each in divisions(document.discourse)}
        # Much text comes without its paragraphs, so each document is learnt both ways.
        for features in (_features(document, paragraphs=each) for each in (True, False)):
            for start, stop, own in features.of_spans():
                spans.append(own)
                is_gold.append((start, stop) in gold)
            parts += [features.of_division(*each[:3]) for each in gold.values()]
            labels += [(each.nuclearity, each.relation) for each in gold.values()]
    names = sorted(set(labels))
    weights = _weights(parts, [names.index(label) for label in labels], keys.label_c)
    # Of two labels, scikit-learn scores only the second.
    weights = np.vstack([-weights, weights]) if len(names) == 2 else weights
    return DiscourseParser(_weights(spans, is_gold, keys.span_c)[0], weights.T, names)


def _weights(rows: Sequence[list[int]], answers: Sequence[int], c: float) -> np.ndarray:
    ends = np.cumsum([0, *map(len, rows)])
    matrix = csr_matrix((np.ones(ends[-1]), np.concatenate(rows), ends), (len(rows), BUCKETS))
    model = LogisticRegression(C=c, fit_intercept=False, max_iter=1000)
    return np.asarray(model.fit(matrix, answers).coef_)


def parseval(
    documents: Sequence[GumDocument], system: Callable[[GumDocument], Sequence[Division]]
) -> dict[str, float]:
    """Compute F1 over binary trees' inner nodes. Both have as many, so it is also the recall."""
    right, total = Counter[str](), 0
    for document in documents:
        gold = {(each.start, each.stop): each for each in divisions(document.discourse)}
        total += len(gold)
        for ours in system(document):
            if theirs := gold.get((ours.start, ours.stop)):
                right["span"] += 1
                right["nuclearity"] += ours.nuclearity == theirs.nuclearity
                right["relation"] += ours.relation == theirs.relation
    return {name: 100 * right[name] / total for name in ("span", "nuclearity", "relation")}
