"""Compare headlines by ROUGE, and by how they read.

    python benchmarks/headline_quality.py $TREEPRUNE_DATA/wikinews/test.jsonl RUN ...

Beside the runs' own headlines it scores the first 75 bytes, the first sentence through `compress`,
and the packaged model. Grammar is judged from the text alone, in two ways: by the parse of the
sentence that the words came from, and by a fresh parse of the headline, which no rule has read.
"""

import argparse
import json
import random
import re
from collections.abc import Iterator
from itertools import pairwise
from pathlib import Path
from statistics import fmean

from treeprune import Compressor, Headliner, Tree
from treeprune.corpora.alignment import align
from treeprune.decoding.rules.syntax import CLAUSES, FINITE, Syntax
from treeprune.evaluation.rouge import ROUGE_NAMES, first_bytes, mean_rouge
from treeprune.evaluation.significance import estimate_means
from treeprune.parsing.storage import load_parser
from treeprune.runs.folder import read_run, seed_folder
from treeprune.text.sentences import split_sentences
from treeprune.text.tokens import plain_forms, tokenize


def rows_of(path: Path) -> list[dict]:
    return [json.loads(line) for line in path.read_text("utf-8").splitlines()]


def systems(rows: list[dict], runs: list[Path]) -> Iterator[tuple[str, list[str]]]:
    texts = [row["text"] for row in rows]
    yield "the first 75 bytes", [first_bytes(text) for text in texts]
    firsts = [" ".join(text[: split_sentences(text)[0][-1].end].split()) for text in texts]
    yield "compress", [each.text for each in Compressor.load().compress_all(firsts, max_bytes=75)]
    for run in runs:
        predictions = rows_of(seed_folder(run, read_run(run).best_seed.seed) / "predictions.jsonl")
        by_id = {row["id"]: row["headline"] for row in predictions}
        yield run.name, [by_id[row["id"]] for row in rows]
    yield "packaged", [each.text for each in Headliner.load().headline_all(texts)]


def words_of(text: str) -> list[str]:
    """Whole words: what stands between spaces, less the punctuation around it."""
    bare = (re.sub(r"^[\W_]+|[\W_]+$", "", word) for word in text.lower().split())
    return [word for word in bare if word]


def has_clause(tree: Tree, kept: list[bool]) -> bool:
    """Whether some clause keeps the head of its subject and its finite verb."""
    syntax = Syntax(tree)

    def is_kept(verb: int) -> bool:
        """In "has closed", "closed" will do. "Was" in "was closed" has to stay."""
        is_perfect = syntax.lower[verb] in ("has", "have") and syntax.tags[verb + 1 :][:1] == [
            "VBN"
        ]
        return kept[verb] or (is_perfect and kept[verb + 1] and syntax.lower[verb + 1] != "been")

    for node in syntax.phrases:
        if syntax.labels[node] in CLAUSES and (subject := syntax.subject(node)) is not None:
            heads = syntax.head_words(syntax.head_child(node))
            has_verb = any(syntax.tags[n] in FINITE and is_kept(n) for n in heads)
            if has_verb and any(kept[n] for n in syntax.head_words(subject)):
                return True
    return False


def judge(headline: str, text: str, parser) -> dict[str, float]:
    kept = align(words_of(text), words_of(headline))
    is_whole = kept is not None and len(headline.encode()) <= 75
    if kept is None:
        headline = headline.rpartition(" ")[0]
        kept = align(words_of(text), words_of(headline))
    runs = sum(after and not before for before, after in pairwise([False, *kept]))
    stays, characters = iter(kept), [False] * len(text)
    for word in re.finditer(r"\S+", text):
        if words_of(word[0]) and next(stays):
            characters[word.start() : word.end()] = [True] * len(word[0])
    sources = [own for own in split_sentences(text) if any(characters[t.start] for t in own)]
    own = tokenize(headline)
    *trees, fresh = parser.parse([plain_forms([t.text for t in s]) for s in [*sources, own]])
    keeps = ([characters[token.start] for token in tokens] for tokens in sources)
    return {
        "subject and verb": 100 * any(map(has_clause, trees, keeps)),
        "in a fresh parse": 100 * has_clause(fresh, [True] * len(own)),
        "words a run": sum(kept) / runs,
        "bytes": len(headline.encode()),
        "fits, in whole words": 100 * is_whole,
    }


def main() -> None:
    arguments = argparse.ArgumentParser(description=__doc__)
    arguments.add_argument("articles", type=Path)
    arguments.add_argument("runs", type=Path, nargs="*")
    options = arguments.parse_args()
    rows, parser = rows_of(options.articles), load_parser("packaged")
    for name, headlines in systems(rows, options.runs):
        pairs = list(zip(headlines, rows, strict=True))
        rouge = [mean_rouge([headline], [row["summaries"]]) for headline, row in pairs]
        estimates = estimate_means({key: [each[key] for each in rouge] for key in ROUGE_NAMES})
        judged = [judge(headline, row["text"], parser) for headline, row in pairs]
        shares = {key: f"{fmean(each[key] for each in judged):.1f}" for key in judged[0]}
        print(
            f"{name}:", ", ".join(f"{key} {value}" for key, value in (estimates | shares).items())
        )
    print("\nFive of the packaged model's, at random:")
    for headline, row in random.Random(0).sample(pairs, 5):
        print(f"{headline} | {row['summaries'][0]}")


if __name__ == "__main__":
    main()
