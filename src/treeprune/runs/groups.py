"""Pool runs of one configuration, and choose among configurations on validation."""

import logging
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

from treeprune.evaluation.metrics import selection_key
from treeprune.files.locations import fingerprint
from treeprune.runs.folder import Run, SeedResult, Spread, criterion, spread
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
    """Runs of one configuration on the same data, stacked or not."""

    runs: tuple[Run, ...]

    @property
    def members(self) -> list[tuple[Run, SeedResult]]:
        """Each seed once, in order. A seed trained twice is taken from the run with more seeds."""
        return _each_seed_once(sorted(self.runs, key=lambda run: -len(run.seeds)))

    @property
    def seeds(self) -> tuple[SeedResult, ...]:
        return tuple(result for _, result in self.members)

    @property
    def settings(self) -> dict[str, Any]:
        """The keys that the model uses, as on the command line, such as `model.dropout`."""
        run = self.runs[0]
        # The default schedule tells no runs apart, but a table of schedules must still name it.
        schedule = {key: run.config[key] for key in ["scheduler"] if key in run.config}
        named = flattened(configuration(run.config) | schedule).items()
        flat = {key.removesuffix(".name"): value for key, value in named}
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
        """Return the best seed on validation, and the run that holds it."""
        by = criterion(self.runs[0].config)
        return max(self.members, key=lambda member: selection_key(member[1].validation, by))

    def samples(self, count: int) -> list[Sentence]:
        """Return evenly spaced test sentences, as the best seed compressed them."""
        run, result = self.best()
        sentences = read_sentences(run.path, result.seed)
        return sentences[:: max(len(sentences) // max(count, 1), 1)][:count]


def pool(runs: Iterable[Run]) -> list[Group]:
    """Group runs of equal configuration, data and parser, in order of first appearance."""
    alike: dict[str, list[Run]] = {}
    for run in runs:
        key = fingerprint([configuration(run.config), run.data_checksum, run.parser])
        alike.setdefault(key, []).append(run)
    pooled = [same for own in alike.values() for same in _by_inputs(own)]
    return [Group(tuple(sorted(same, key=lambda run: run.path))) for same in pooled]


def _by_inputs(runs: list[Run]) -> list[list[Run]]:
    """A run that recorded no inputs joins the others, unless they disagree among themselves."""
    parts: dict[str | None, list[Run]] = {}
    for run in runs:
        parts.setdefault(fingerprint(run.inputs) if run.inputs else None, []).append(run)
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
    members = _each_seed_once(sorted(group.runs, key=lambda run: len(run.seeds)))
    return [result for _, result in members if not shared or result.seed in shared]


def _validation_key(seeds: Sequence[SeedResult], by: str) -> tuple[bool, float]:
    return selection_key({name: s["mean"] for name, s in spread(seeds, "validation").items()}, by)


def _each_seed_once(runs: Iterable[Run]) -> list[tuple[Run, SeedResult]]:
    first: dict[int, tuple[Run, SeedResult]] = {}
    for run in runs:
        for result in run.seeds:
            first.setdefault(result.seed, (run, result))
    return [first[seed] for seed in sorted(first)]
