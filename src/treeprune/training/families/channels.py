"""Fit a channel to a corpus's decisions: count its rules, or train its two SVMs."""

import logging
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Annotated, Any, Literal

from pydantic import Field

from treeprune.corpora.corpus import Corpus, Example
from treeprune.corpora.mixing import mix, named_source
from treeprune.errors import InputError
from treeprune.keys import Count
from treeprune.models.statistical.noisy_channel import NoisyChannel, count_expansions
from treeprune.models.statistical.scores import (
    Channel,
    Labelled,
    choices,
    is_discourse,
    kept_sentences,
)
from treeprune.models.statistical.svm import (
    KERNELS,
    KernelChannel,
    Mixture,
    NodeClassifier,
    in_lower_case,
)
from treeprune.models.statistical.svm_fitting import (
    Sample,
    SentenceNodes,
    fit_classifier,
    majority_guesses,
)
from treeprune.training.corpora import load_any
from treeprune.trees.discourse import has_discourse
from treeprune.trees.tree import Tree

log = logging.getLogger(__name__)
Accuracies = list[dict[str, Any]]
"""The rows of our Table 1."""


@dataclass(frozen=True, kw_only=True)
class KernelKeys:
    """How the two SVMs are fitted."""

    nodes: Literal["all", "choices"] = "choices"
    gaps: bool = False
    fragments: bool = True
    decay: Annotated[float, Field(gt=0, le=1)] = 0.5
    longest: Count = 4
    points: Annotated[int, Field(ge=100)] = 20000
    search_points: Annotated[int, Field(ge=100)] = 2000
    each_kernel: bool = False


def count_channel(corpora: Mapping[str, Corpus]) -> Channel:
    """`corpora` has one corpus for syntax and one for discourse."""
    counts = (
        count_expansions(_labelled(own.train, level), discourse=level == "discourse")
        for level, own in corpora.items()
    )
    return NoisyChannel(sum(counts, Counter()))


def fit_kernel_channel(
    keys: KernelKeys, corpora: Mapping[str, Corpus], seed: int
) -> tuple[Channel, Accuracies]:
    fitted = [_fit_level(keys, level, own, seed) for level, own in corpora.items()]
    return KernelChannel(*(each for each, _ in fitted)), [r for _, rows in fitted for r in rows]


def lent_corpus(name: str | None, corpus: Corpus, parser: str, *, documents: bool) -> Corpus:
    """Read another corpus, less the training pairs that this one holds out."""
    if name is None:
        return corpus
    source, annotator = named_source(name, documents=documents)
    other = load_any(source, annotator=annotator, parser=parser)
    if documents and other.opening is None:
        raise InputError(f"model.discourse_from takes a corpus of documents, and {name} is none.")
    return replace(other, train=mix(replace(corpus, train=()), [other]).train)


def _labelled(examples: Sequence[Example], level: str) -> Iterator[Labelled]:
    for example in examples:
        if level == "syntax":
            yield from kept_sentences(example.tree, example.keep)
        elif has_discourse(example.tree):
            yield example.tree, example.keep


def _points(tree: Tree, kept: Sequence[bool], nodes: str) -> list[int]:
    """The paper learns from all nodes, though only those whose parent stays are asked about."""
    if nodes == "all":
        return [node for node, below in enumerate(tree.children()) if node and below]
    return [node for node in choices(tree) if kept[tree.parents[node]]]


def _groups(examples: Sequence[Example], level: str, nodes: str) -> list[SentenceNodes]:
    """Pairs on one sentence, by several annotators, are one group."""
    groups: dict[tuple[str, ...], list[Any]] = {}
    for example in examples:
        for tree, keep in _labelled([example], level):
            kept, shown = tree.kept_nodes(keep), in_lower_case(tree) if level == "syntax" else tree
            groups.setdefault(tuple(example.source), []).extend(
                ((shown, node), kept[node])
                for node in _points(tree, kept, nodes)
                if level == "syntax" or is_discourse(tree, node)
            )
    return [group for group in groups.values() if group]


def _fit_level(
    model: KernelKeys, level: str, corpus: Corpus, seed: int
) -> tuple[NodeClassifier | None, Accuracies]:
    groups = _groups(corpus.train, level, model.nodes)
    if len(groups) < 2 or len({label for group in groups for _, label in group}) < 2:
        if corpus.opening:
            log.warning("warning: %s has no %s choices to learn from.", corpus.title, level)
        return None, []
    if (available := sum(map(len, groups))) > model.points:
        log.info("Sampling %d of the %d %s nodes (model.points).", model.points, available, level)
    sample = Sample.of(groups, model.points, seed)
    search = Sample.of(groups, min(model.points, model.search_points), seed)
    test = Sample.of(held_out) if (held_out := _groups(corpus.test, level, model.nodes)) else None

    def row(name: str, scores: dict[str, float]) -> dict[str, Any]:
        facts = {"level": level, "corpus": corpus.title, "points": len(sample.points)}
        return facts | {"classifier": name} | scores

    rows = []
    for name, by_tag in (("majority", False), ("tag alone", True)):
        parts = {"training": sample} | ({"held_out": test} if test else {})
        guesses = {
            k: majority_guesses(sample, own.points, by_tag=by_tag) for k, own in parts.items()
        }
        rows.append(row(name, {key: parts[key].accuracy(guesses[key]) for key in parts}))
    start = Mixture(level == "discourse", model.gaps, model.fragments, model.decay, model.longest)
    for kernels in [*[(name,) for name in KERNELS] * model.each_kernel, KERNELS]:
        log.info("Fitting the %s SVM on %s.", level, " + ".join(kernels))
        classifier, scores = fit_classifier(replace(start, kernels=kernels), sample, search)
        if test:
            scores["held_out"] = test.accuracy(classifier.decisions(test.points) > 0)
        rows.append(row(" + ".join(kernels), scores))
    return classifier, rows
