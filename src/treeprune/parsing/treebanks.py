"""The parser's data: MASC, and the part of GUM that is open to commercial use."""

import re
from collections.abc import Container, Iterator
from dataclasses import dataclass

from treeprune.errors import InputError
from treeprune.files.archives import corpus_files
from treeprune.trees.brackets import parse_trees
from treeprune.trees.tree import Tree

OPEN_GENRES = frozenset(
    "academic bio conversation court interview news speech textbook vlog voyage".split()  # noqa: SIM905
)


@dataclass(frozen=True)
class Treebank:
    train: list[Tree]
    validation: list[Tree]
    test: list[Tree]


def read_treebank() -> Treebank:
    """Train on MASC and GUM's open training documents; validate and test on GUM's own splits."""
    gum = {path.stem: text for path, text in corpus_files("gum", r"splits\.md|const/.*\.ptb")}
    documents = gum_splits(gum.get("splits", ""), gum, "const")

    def trees(names: list[str]) -> list[Tree]:
        return [tree for name in names for tree in _trees(name, gum[name])]

    open_documents = [name for name in documents["train"] if name.split("_")[1] in OPEN_GENRES]
    files = sorted((path.stem, text) for path, text in corpus_files("masc", r".*\.mrg"))
    masc = [tree for file in files for tree in _trees(*file)]
    if not masc:
        raise InputError("MASC has no .mrg files. See docs/models.md.")
    held_out = (trees(documents[split]) for split in ("validation", "test"))
    return Treebank(masc + trees(open_documents), *held_out)


def gum_splits(listing: str, present: Container[str], folders: str) -> dict[str, list[str]]:
    """Read the names of each split's documents from the text of splits.md."""
    sections = {part.split()[0]: part for part in listing.split("\n## ")[1:]}
    splits = {
        ours: [name for name in re.findall(r"GUM_\w+", sections.get(theirs, "")) if name in present]
        for ours, theirs in (("train", "train"), ("validation", "dev"), ("test", "test"))
    }
    if not all(splits.values()):
        raise InputError(f"GUM needs its splits.md and the files in {folders}. See docs/models.md.")
    return splits


def _trees(name: str, text: str) -> Iterator[Tree]:
    for _, tree in parse_trees(text.split("\n"), name):
        # MASC marks speakers' turns and its own mark-up as CODE.
        keep = [tag != "CODE" for tag in tree.word_tags()]
        if any(keep):
            yield tree.pruned(keep)


def with_whole_hyphenated_words(tree: Tree) -> Tree:
    """Join "well", "-", "known", which both treebanks split and our tokens do not."""
    words, tags, leaves = tree.words(), tree.word_tags(), tree.leaves()
    phrase = [tree.parents[tree.parents[leaf]] for leaf in leaves]
    labels, keep = list(tree.labels), [True] * len(words)
    for n in range(1, len(words) - 1):
        if tags[n] == "HYPH" and phrase[n - 1] == phrase[n] == phrase[n + 1]:
            labels[leaves[n + 1]] = labels[leaves[n - 1]] + words[n] + words[n + 1]
            keep[n - 1] = keep[n] = False
    joined = Tree(tuple(labels), tree.parents).pruned(keep)
    return joined if all(keep) else _without_lone_modifier_phrases(joined)


def _without_lone_modifier_phrases(tree: Tree) -> Tree:
    """Remove the phrase around a noun's hyphenated modifier. It is tagged JJ unless a name."""
    labels, parents, removed = list(tree.labels), list(tree.parents), set()
    for node, span in tree.phrases().items():
        is_lone = len(span) == 1 and tree.labels[tree.parents[node]] == "NP"
        if is_lone and labels[node] in ("NML", "ADJP") and "-" in labels[node + 2][1:]:
            labels[node + 1] = labels[node + 1] if labels[node + 1].startswith("NNP") else "JJ"
            parents[node + 1] = parents[node]
            removed.add(node)
    nodes = [node for node in range(len(tree)) if node not in removed]
    position = {-1: -1} | {node: index for index, node in enumerate(nodes)}
    return Tree(tuple(labels[n] for n in nodes), tuple(position[parents[n]] for n in nodes))
