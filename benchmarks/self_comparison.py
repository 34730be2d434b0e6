"""Count how often `report --compare` finds a configuration different from itself.

    python benchmarks/self_comparison.py FOLDER ...

It takes the configuration with the most seeds under the folders, and compares random disjoint
sets of its seeds. Every finding is false. It exits with 1 if any share is above 10%.
"""

import argparse
import random
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np

from treeprune.reports.comparisons import comparison_table
from treeprune.reports.names import short_names
from treeprune.runs.discovery import find_run_folders, read_runs
from treeprune.runs.groups import Group, pool

LEVEL = 0.05
MOST_FALSE = 0.10


def with_seeds(group: Group, seeds: list[int]) -> Group:
    parts = (part for seed in seeds for part in group.parts[seed])
    return Group(tuple(replace(run, seeds=(result,)) for run, result in parts))


def main() -> None:
    arguments = argparse.ArgumentParser(description=__doc__)
    arguments.add_argument("folders", type=Path, nargs="+")
    arguments.add_argument("--comparisons", type=int, default=100)
    arguments.add_argument("--seeds", type=int, default=3, help="on each side")
    options = arguments.parse_args()
    runs, _ = read_runs([run for folder in options.folders for run in find_run_folders(folder)])
    group = max(pool(runs), key=lambda group: len(group.parts), default=None)
    if group is None or len(group.parts) < 2 * options.seeds:
        arguments.error(f"no configuration there has {2 * options.seeds} finished seeds")
    chance, tests = random.Random(0), []
    for _ in range(options.comparisons):
        seeds = chance.sample(sorted(group.parts), 2 * options.seeds)
        table = comparison_table(with_seeds(group, seeds[::2]), with_seeds(group, seeds[1::2]))
        tests.append({row["metric"]: row["difference"] for row in table.rows})
    shares = {
        f"{metric}, before correction": np.mean([t[metric].p_uncorrected < LEVEL for t in tests])
        for metric in tests[0]
    }
    shares["any metric, after correction"] = np.mean(
        [any(each.p < LEVEL for each in test.values()) for test in tests]
    )
    print(
        f"{short_names([group])[0]} on {group.title}: {len(tests)} comparisons of "
        f"{options.seeds} seeds with {options.seeds} others, out of {len(group.parts)}. "
        f"The share with p < {LEVEL}:"
    )
    for name, share in shares.items():
        print(f"{share:4.0%}  {name}")
    sys.exit(int(max(shares.values()) > MOST_FALSE))


if __name__ == "__main__":
    main()
