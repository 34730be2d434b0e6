"""Time each kernel's Gram matrix beside scikit-learn's rbf_kernel on as many points.

    python benchmarks/kernel_speed.py [--points 20000]

The points are nodes of the parses of Google's training sentences.
"""

import argparse
import time
from collections.abc import Callable
from functools import partial

import numpy as np
from sklearn.metrics.pairwise import rbf_kernel

from treeprune import content_kernel, global_kernel, position_kernel
from treeprune.corpora.loading import load_corpus
from treeprune.corpora.sources import Google
from treeprune.models.statistical.scores import choices

KERNELS = {
    "position, contiguous": position_kernel,
    "position, with gaps": partial(position_kernel, gaps=True),
    "content, whole subtrees": content_kernel,
    "content, fragments": partial(content_kernel, fragments=True),
    "global features": global_kernel,
}


def seconds(kernel: Callable, points: object) -> float:
    """The best of three, after one small call that compiles."""
    kernel(points[:100])
    times = []
    for _ in range(3):
        start = time.perf_counter()
        kernel(points)
        times.append(time.perf_counter() - start)
    return min(times)


def main() -> None:
    arguments = argparse.ArgumentParser(description=__doc__)
    arguments.add_argument("--points", type=int, default=20_000)
    count = arguments.parse_args().points
    trees = [example.tree for example in load_corpus(Google(), annotator=1, parser="auto").train]
    points = [(tree, node) for tree in trees for node in choices(tree)][:count]
    vectors = np.random.default_rng(0).normal(size=(len(points), 10)).astype(np.float32)
    baseline = seconds(rbf_kernel, vectors)
    print(f"{len(points)} points; rbf_kernel on 10 features in float32: {baseline:.2f} s")
    for name, kernel in KERNELS.items():
        own = seconds(kernel, points)
        print(f"{name}: {own:.2f} s, {own / baseline:.1f} times as long")


if __name__ == "__main__":
    main()
