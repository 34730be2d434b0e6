"""Other cuts of a corpus: folds for cross-validation, and shares of its training split."""

from dataclasses import replace

import numpy as np

from treeprune.corpora.articles import letters
from treeprune.corpora.corpus import Corpus, Example
from treeprune.corpora.splits import SPLITS
from treeprune.errors import InputError
from treeprune.files.locations import fingerprint

VALIDATION_SHARE = 0.1


def check_fold(folds: int | None, fold: int) -> None:
    if folds is not None and folds < 2:
        raise InputError(f"folds={folds} is impossible: give 2 or more, or null.")
    if fold not in range(folds or 1):
        choices = f"0 to {folds - 1}" if folds else "folds=N too"
        raise InputError(f"fold={fold} is impossible: give {choices}.")


def with_fold(corpus: Corpus, folds: int, fold: int) -> Corpus:
    """Deal all three splits' documents into folds, and test on one of them.

    A tenth of the other folds' sentences, in whole documents, are the validation set.
    """
    examples = _with_distinct_ids(corpus)
    sizes: dict[str, int] = {}
    for unit in map(_unit, examples):
        sizes[unit] = sizes.get(unit, 0) + 1
    if len(sizes) < folds + 2:
        raise InputError(f"folds={folds} is impossible: {corpus.title} has {len(sizes)} documents.")
    units, totals, split_of = sorted(sizes, key=fingerprint), [0] * folds, {}
    # The largest documents go first, each to the smallest fold, which leaves the folds even.
    for unit in sorted(units, key=lambda unit: -sizes[unit]):
        smallest = totals.index(min(totals))
        totals[smallest] += sizes[unit]
        split_of[unit] = "test" if smallest == fold else "train"
    wanted = VALIDATION_SHARE * (len(examples) - totals[fold])
    for unit in [unit for unit in units if split_of[unit] == "train"][:-1]:
        if wanted > 0:
            split_of[unit], wanted = "validation", wanted - sizes[unit]
    train, validation, test = (
        tuple(example for example in examples if split_of[_unit(example)] == split)
        for split in SPLITS
    )
    return replace(corpus, train=train, validation=validation, test=test)


def with_train_share(corpus: Corpus, share: float, seed: int) -> Corpus:
    """Keep a share of the training pairs. Under one seed, smaller shares nest in larger ones."""
    # The second number sets this order apart from that of the batches.
    order = np.random.default_rng([seed, 2**31]).permutation(len(corpus.train))
    kept = sorted(order[: max(1, round(share * len(order)))])
    return replace(corpus, train=tuple(corpus.train[index] for index in kept))


def _unit(example: Example) -> str:
    """Without documents, equal sentences stay together."""
    return example.document or letters("".join(example.source))


def _with_distinct_ids(corpus: Corpus) -> list[Example]:
    """The files of the three splits may each number their rows from 1."""
    pairs = [(split, example) for split in SPLITS for example in getattr(corpus, split)]
    if len({example.id for _, example in pairs}) == len(pairs):
        return [example for _, example in pairs]
    return [replace(example, id=f"{split}/{example.id}") for split, example in pairs]
