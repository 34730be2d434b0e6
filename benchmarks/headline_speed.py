"""Time a headline for a 600-word article once the model is loaded, and for 10,000 sentences.

python benchmarks/headline_speed.py $TREEPRUNE_DATA/wikinews/test.jsonl
"""

import argparse
import json
import time
from pathlib import Path
from statistics import median

from treeprune import Headliner

WORDS = 600


def main() -> None:
    arguments = argparse.ArgumentParser(description=__doc__)
    arguments.add_argument("articles", type=Path, help='JSON Lines with a "text" field')
    arguments.add_argument("--model", default="packaged")
    options = arguments.parse_args()
    texts = [json.loads(row)["text"] for row in options.articles.read_text("utf-8").splitlines()]
    texts = sorted(texts, key=lambda text: abs(len(text.split()) - WORDS))[:30]
    headliner = Headliner.load(options.model)

    def seconds(text: str) -> float:
        start = time.perf_counter()
        headliner.headline(text)
        return time.perf_counter() - start

    print(f"the first call, which loads compiled code: {seconds('It rained all day.'):.2f} s")
    times, sizes = list(map(seconds, texts)), [len(text.split()) for text in texts]
    print(
        f"{len(texts)} articles of {min(sizes)} to {max(sizes)} words: "
        f"median {median(times):.2f} s, slowest {max(times):.2f} s"
    )
    print(f"10,000 sentences: {seconds('The council met again on Monday. ' * 10_000):.2f} s")


if __name__ == "__main__":
    main()
