"""Pool runs of one configuration, and choose among configurations on validation."""

import logging
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from typing import Any

from treeprune.evaluation.metrics import selection_key
from treeprune.files.locations import fingerprint, packaged
from treeprune.runs.folder import (
    LANGUAGE_TEXT,
    Baselines,
    CorpusFacts,
    Run,
    SeedResult,
    Spread,
    criterion,
    read_config,
    spread,
)
from treeprune.runs.folds import pooled_baselines, pooled_facts, pooled_result
from treeprune.runs.identity import configuration, flattened
from treeprune.runs.sentences import Sentence, read_sentences

log = logging.getLogger(__name__)
# Runs that recorded no unused keys can only be of these models, or of ones that use all.
_OF_NETWORKS = [
    "embedding",
    "memory_size",
    "head",
    "batch_size",
    "patience",
    "optimizer",
    "trainer",
]
_UNRECORDED = {
    "pretrained": ["embedding", "memory_size"],
    "noisy_channel": _OF_NETWORKS,
    "tree_kernel": _OF_NETWORKS,
}


@dataclass(frozen=True)
class Group:
    """Runs of one configuration on the same data: stacked or not, and of one fold or several."""

    runs: tuple[Run, ...]

    @cached_property
    def folds(self) -> dict[int, list[Run]]:
        """The runs of each fold, in order. Without cross-validation all are of fold 0."""
        found: dict[int, list[Run]] = {}
        for run in self.runs:
            found.setdefault(run.config.get("fold", 0), []).append(run)
        return dict(sorted(found.items()))

    @cached_property
    def parts(self) -> dict[int, list[tuple[Run, SeedResult]]]:
        """Each seed's run and result in each fold, for the seeds that every fold has.

        A seed that was trained twice is taken from the run with more seeds.
        """
        by_fold = [
            {own[1].seed: own for own in _each_seed_once(sorted(runs, key=lambda r: -len(r.seeds)))}
            for runs in self.folds.values()
        ]
        shared = [seed for seed in by_fold[0] if all(seed in own for own in by_fold)]
        return {seed: [own[seed] for own in by_fold] for seed in shared}

    @cached_property
    def seeds(self) -> tuple[SeedResult, ...]:
        """Each seed's result, over the sentences of all folds."""
        return tuple(map(pooled_result, self.parts.values()))

    @property
    def title(self) -> str:
        """The test set's name in tables."""
        run = self.runs[0]
        if not (count := run.config.get("folds")):
            return run.corpus.title
        if len(self.folds) == count:
            return f"{run.corpus.title}, {count} folds"
        numbers = "+".join(map(str, self.folds))
        return f"{run.corpus.title}, fold {numbers} of {count}"

    @property
    def trained_on(self) -> str:
        """The training corpus's name in tables. Each fold's model is tested elsewhere alone."""
        run = self.runs[0]
        source = run.config.get("trained_on") or {}
        if count := source.get("folds"):
            return f"{run.trained_on}, fold {source.get('fold', 0)} of {count}"
        return run.trained_on

    @cached_property
    def baselines(self) -> Baselines:
        return pooled_baselines([runs[0] for runs in self.folds.values()])

    @property
    def facts(self) -> CorpusFacts:
        """The corpus's counts, over all folds."""
        return pooled_facts([runs[0].corpus for runs in self.folds.values()])

    @cached_property
    def settings(self) -> dict[str, Any]:
        """The keys that the model uses, as on the command line, such as `model.dropout`.

        Keys at a value that switches nothing on, such as `train_share=1.0`, are left out.
        """
        run = self.runs[0]
        # The default schedule tells no runs apart, but a table of schedules must still name it.
        schedule = {key: run.config[key] for key in ["scheduler"] if key in run.config}
        return self._used(_without_fold(run.config) | schedule)

    @cached_property
    def all_settings(self) -> dict[str, Any]:
        """The settings, with the keys that switch nothing on, and with `trained_on`."""
        run = self.runs[0]
        # A run from before a key existed did what the key's neutral value does.
        used = self._used(run.config | _neutral_defaults() | run.config)
        kept = {key: value for key, value in used.items() if _changes_results(key)}
        del kept["fold"]
        return kept | {"trained_on": self.trained_on}

    def _used(self, config: dict[str, Any]) -> dict[str, Any]:
        run = self.runs[0]
        if config.get("trained_on"):
            config = config | {"trained_on": self.trained_on}
        flat = {key.removesuffix(".name"): value for key, value in flattened(config).items()}
        if (unused := run.unused_keys) is None:
            unused = _UNRECORDED.get(str(flat.get("model")), [])
            unused = ["embedding"] if flat.get("model.tree_pass") else unused
        return {key: value for key, value in flat.items() if key.split(".")[0] not in unused}

    @property
    def checksum(self) -> str:
        """Tell apart groups of equal settings, whose data or other inputs differ."""
        run = self.runs[0]
        return fingerprint([run.data_checksum, run.inputs]) if run.inputs else run.data_checksum

    def spread(self, split: str) -> Spread:
        return spread(self.seeds, split)

    def best(self) -> tuple[Run, SeedResult]:
        """Return the best seed on validation, and the run that holds it in the first fold."""
        by = criterion(self.runs[0].config)
        result = max(self.seeds, key=lambda result: selection_key(result.validation, by))
        return self.parts[result.seed][0][0], result

    def sentences(self, seed: int) -> list[Sentence]:
        """Return every test sentence, as one seed compressed it."""
        return [each for run, _ in self.parts[seed] for each in read_sentences(run.path, seed)]

    def samples(self, count: int) -> list[Sentence]:
        """Return evenly spaced test sentences, as the best seed compressed them."""
        sentences = self.sentences(self.best()[1].seed)
        return sentences[:: max(len(sentences) // max(count, 1), 1)][:count]


def pool(runs: Iterable[Run]) -> list[Group]:
    """Group runs of equal configuration, data and parser, in order of first appearance."""
    alike: dict[str, list[Run]] = {}
    for run in runs:
        key = fingerprint([_without_fold(run.config), run.data_checksum, run.parser])
        alike.setdefault(key, []).append(run)
    pooled = [same for own in alike.values() for same in _by_inputs(own)]
    groups = [Group(tuple(sorted(same, key=lambda run: run.path))) for same in pooled]
    # Folds that share no seed cannot be pooled, so each stands alone.
    return [
        own
        for group in groups
        for own in ([group] if group.parts else map(Group, map(tuple, group.folds.values())))
    ]


def _without_fold(config: dict[str, Any]) -> dict[str, Any]:
    return {key: value for key, value in configuration(config).items() if key != "fold"}


@cache
def _neutral_defaults() -> dict[str, Any]:
    defaults = read_config(packaged("conf"))
    return {key: value for key, value in defaults.items() if not configuration({key: value})}


@cache
def _changes_results(key: str) -> bool:
    """Ask `configuration` whether it would keep this key at some value."""
    section, _, inner = key.partition(".")
    return bool(flattened(configuration({section: {inner: ...} if inner else ...})))


def _by_inputs(runs: list[Run]) -> list[list[Run]]:
    """A run that recorded no inputs joins the others, unless they disagree among themselves."""
    parts: dict[str | None, list[Run]] = {}
    for run in runs:
        inputs = dict(run.inputs or {})
        if run.config.get("folds"):
            inputs.pop(LANGUAGE_TEXT, None)  # It differs from fold to fold.
        parts.setdefault(fingerprint(inputs) if inputs else None, []).append(run)
    return list(parts.values()) if len(parts.keys() - {None}) > 1 else [runs]


def select(groups: Iterable[Group]) -> Group:
    """Choose the best candidate on validation, comparing them on the seeds that they all share."""
    return select_with_evidence(groups)[0]


def select_with_evidence(groups: Iterable[Group]) -> tuple[Group, list[SeedResult]]:
    """Return what `select` does, with the chosen group's results that it was compared by."""
    # Ties go to the smaller memory, and never to whichever folder was listed first.
    candidates = sorted(
        groups, key=lambda group: (group.settings.get("memory_size", 0), repr(group.settings))
    )
    shared = set.intersection(*({result.seed for result in group.seeds} for group in candidates))
    if not shared:
        log.warning("warning: the candidates share no seed, so each is judged on its own seeds.")
    entries = [(group, _evidence(group, shared)) for group in candidates]
    criteria = {criterion(group.runs[0].config) for group in candidates}
    by = criteria.pop() if len(criteria) == 1 else "t"
    return max(entries, key=lambda entry: _validation_key(entry[1], by))


def _evidence(group: Group, shared: set[int]) -> list[SeedResult]:
    # Stacking changes rounding, which training magnifies. Reading a seed from its smallest run
    # means that training the winner again, with more seeds, cannot change who won.
    smallest = _each_seed_once(sorted(group.runs, key=lambda run: len(run.seeds)))
    results = group.seeds if len(group.folds) > 1 else [result for _, result in smallest]
    return [result for result in results if not shared or result.seed in shared]


def _validation_key(seeds: Sequence[SeedResult], by: str) -> tuple[bool, float]:
    return selection_key({name: s["mean"] for name, s in spread(seeds, "validation").items()}, by)


def _each_seed_once(runs: Iterable[Run]) -> list[tuple[Run, SeedResult]]:
    first: dict[int, tuple[Run, SeedResult]] = {}
    for run in runs:
        for result in run.seeds:
            first.setdefault(result.seed, (run, result))
    return [first[seed] for seed in sorted(first)]
