"""How the time and memory of `treeprune compress` grow with one record, and with one sentence.

python benchmarks/growth.py $TREEPRUNE_DATA/google/test.jsonl
"""

import argparse
import json
import re
import resource
import time
from concurrent.futures import ProcessPoolExecutor
from itertools import cycle, islice
from pathlib import Path


def measure(words: list[str], sizes: list[int]) -> None:
    from treeprune import Compressor

    compressor = Compressor.load()
    compressor.compress(" ".join(words[:500]), ratio=0.5)
    for size in sizes:
        start = time.perf_counter()
        compressor.compress(" ".join(islice(cycle(words), size)), ratio=0.5)
        megabytes = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
        print(
            f"  {size} words: {time.perf_counter() - start:.1f} s, {megabytes:.0f} MB", flush=True
        )


def main() -> None:
    arguments = argparse.ArgumentParser(description=__doc__)
    arguments.add_argument("sentences", type=Path, help='JSON Lines with a "text" field')
    arguments.add_argument("--words", type=int, nargs="+", default=[4000, 40_000])
    options = arguments.parse_args()
    rows = options.sentences.read_text("utf-8").splitlines()
    prose = " ".join(json.loads(row)["text"] for row in rows)
    for name, text in {"one record": prose, "one sentence": re.sub("[.!?]", "", prose)}.items():
        print(name, flush=True)
        with ProcessPoolExecutor(1) as fresh:
            fresh.submit(measure, text.split(), options.words).result()


if __name__ == "__main__":
    main()
