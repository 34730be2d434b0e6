"""How well limits are kept and used on raw sentences, and the F1 at each reference's length.

python benchmarks/compress_limits.py $TREEPRUNE_DATA/google/test.jsonl
"""

import argparse
import json
import math
import re
from fractions import Fraction
from pathlib import Path
from statistics import fmean

from treeprune import Compressor
from treeprune.evaluation.metrics import bag_f1

AROUND = "\"'`“”‘’«»()[]{},.;:!?…—–-"


def has_broken_word(output: str, source: str) -> bool:
    words = iter(word.strip(AROUND) for word in source.lower().split())
    return not all(word in words for w in output.lower().split() if (word := w.strip(AROUND)))


def tokens(text: str) -> list[str]:
    return re.findall(r"\w+|[^\w\s]", text.lower())


def at_lengths(compressor, sources, lengths, constraints: bool) -> list[str]:
    outputs = {}
    for length in set(lengths):
        rows = [n for n, own in enumerate(lengths) if own == length]
        texts = [sources[n] for n in rows]
        results = compressor.compress_all(texts, max_words=length, constraints=constraints)
        outputs.update(zip(rows, results, strict=True))
    return [outputs[n].text for n in range(len(sources))]


def main() -> None:
    arguments = argparse.ArgumentParser(description=__doc__)
    arguments.add_argument("rows", type=Path, help='JSON Lines with "text" and "summaries"')
    arguments.add_argument("--model", default="packaged")
    options = arguments.parse_args()
    rows = [json.loads(row) for row in options.rows.read_text("utf-8").splitlines()]
    sources, references = [row["text"] for row in rows], [row["summaries"][0] for row in rows]
    compressor = Compressor.load(options.model)

    print(f"{'limit':16}{'exceeded':>9}{'broken':>8}{'empty':>7}{'used %':>8}")
    for name, value in [("ratio", 0.3), ("ratio", 0.5), ("ratio", 0.8), ("max_bytes", 75)]:
        outputs = [result.text for result in compressor.compress_all(sources, **{name: value})]
        if name == "ratio":
            allowed = [math.ceil(Fraction(str(value)) * len(text.split())) for text in sources]
            sizes = [len(text.split()) for text in outputs]
        else:
            allowed, sizes = [value] * len(sources), [len(text.encode()) for text in outputs]
        used = [size / most for size, most in zip(sizes, allowed, strict=True)]
        print(
            f"{f'{name} {value}':16}{sum(share > 1 for share in used):9}"
            f"{sum(map(has_broken_word, outputs, sources)):8}"
            f"{sum(not text for text in outputs):7}{100 * fmean(used):8.1f}"
        )

    lengths = [len(reference.split()) for reference in references]
    systems = {
        name: at_lengths(compressor, sources, lengths, constraints)
        for name, constraints in [("compress", True), ("no constraints", False)]
    }
    first_words = [" ".join(text.split()[:n]) for text, n in zip(sources, lengths, strict=True)]
    print(f"\n{'at the reference length':24}{'F1':>6}{'rate':>7}")
    for name, outputs in (systems | {"first words": first_words, "copy": sources}).items():
        f1 = fmean(map(bag_f1, map(tokens, outputs), map(tokens, references)))
        rate = fmean(len(tokens(o)) / len(tokens(s)) for o, s in zip(outputs, sources, strict=True))
        print(f"{name:24}{f1:6.1f}{100 * rate:7.1f}")


if __name__ == "__main__":
    main()
