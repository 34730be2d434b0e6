"""What outputs keep of a sentence's grammar under tight limits, with and without the rules.

    python benchmarks/tight_budgets.py packaged runs/parts/RUN ...

The judge is GUM's own dependency annotation of its test documents, which neither a model nor a
rule reads. GUM must be in TREEPRUNE_DATA; see docs/models.md.
"""

import argparse
import re
from dataclasses import dataclass

import numpy as np
from scipy.stats import binomtest

from treeprune import Compressor
from treeprune.files.archives import corpus_files

SHORTEST = 15


@dataclass(frozen=True)
class Word:
    start: int
    head: int
    """A position, or -1 for the root."""
    relation: str
    is_finite: bool


def gum_test_sentences() -> list[tuple[str, list[Word]]]:
    """Declarative sentences of at least SHORTEST words that have a subject and a finite verb."""
    files = {path.stem: text for path, text in corpus_files("gum", r"splits\.md|dep/.*\.conllu")}
    sentences = []
    for name in re.findall(r"GUM_\w+", files["splits"].split("## test")[1].split("\n## ")[0]):
        for block in files.get(name, "").split("\n\n"):
            if "# s_type = decl" not in block:
                continue
            text, words, position = re.search(r"^# text = (.*)", block, re.MULTILINE)[1], [], 0
            for row in (line.split("\t") for line in block.splitlines()):
                if row[0].isdecimal() and (start := text.find(row[1], position)) >= 0:
                    position = start + len(row[1])
                    words.append(Word(start, int(row[6]) - 1, row[7], "=Fin" in row[5]))
                elif row[0].isdecimal():
                    break
            else:
                if len(text.split()) >= SHORTEST and has_clause(words, [True] * len(words)):
                    sentences.append((text, words))
    return sentences


def has_clause(words: list[Word], kept: list[bool]) -> bool:
    """Whether some predicate stays with its subject and a finite verb: itself, or its auxiliary."""
    pairs = [(n, word) for n, word in enumerate(words) if kept[n]]
    subjects = {word.head for _, word in pairs if word.relation.startswith(("nsubj", "csubj"))}
    finite = {
        word.head if word.relation.startswith(("aux", "cop")) else n
        for n, word in pairs
        if word.is_finite
    }
    return any(kept[predicate] for predicate in subjects & finite)


def breaks_phrase(words: list[Word], kept: list[bool]) -> bool:
    """Whether an article, adjective, preposition or the like stays without the word it leans on."""
    leaning = ("det", "amod", "case", "nummod", "nmod:poss", "aux", "cop", "mark", "compound")
    return any(
        kept[n] and word.relation.startswith(leaning) and not kept[word.head]
        for n, word in enumerate(words)
    )


def share(flags: list[bool]) -> str:
    low, high = binomtest(sum(flags), len(flags)).proportion_ci(method="wilson")
    return f"{100 * np.mean(flags):.1f} [{100 * low:.1f}, {100 * high:.1f}]"


def main() -> None:
    arguments = argparse.ArgumentParser(description=__doc__)
    arguments.add_argument("models", nargs="+")
    arguments.add_argument("--ratio", type=float, default=0.3)
    options = arguments.parse_args()
    sentences = gum_test_sentences()
    print(f"{len(sentences)} sentences at --ratio {options.ratio}; percent, with 95% intervals")
    for model in options.models:
        compressor = Compressor.load(model)
        for constraints in (False, True):
            texts = (text for text, _ in sentences)
            results = compressor.compress_all(texts, ratio=options.ratio, constraints=constraints)
            clauses, broken = [], []
            for (text, words), result in zip(sentences, results, strict=True):
                characters = np.zeros(len(text), bool)
                for token in result.tokens:
                    characters[token.start : token.end] = token.keep
                kept = [bool(characters[word.start]) for word in words]
                clauses.append(has_clause(words, kept))
                broken.append(breaks_phrase(words, kept))
            print(
                f"{model}, {'with' if constraints else 'no'} rules: "
                f"subject and verb {share(clauses)}, a broken phrase {share(broken)}"
            )


if __name__ == "__main__":
    main()
