"""GUM's documents, with their parses, discourse trees and summaries."""

import re
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import accumulate

from treeprune.errors import InputError
from treeprune.files.archives import corpus_files
from treeprune.parsing.treebanks import gum_splits
from treeprune.trees.brackets import parse_trees
from treeprune.trees.discourse import merge_units
from treeprune.trees.discourse_files import parse_dis
from treeprune.trees.tree import Tree

_PARTS = {"ptb": "const", "conllu": "dep", "dis": "rst/lisp_nary"}
_SUMMARY = re.compile(r"^# meta::summary\d* = (?:\([\w.-]+\) )?(.+)", re.MULTILINE)
_TITLE = re.compile(r"^# meta::title = (.+)", re.MULTILINE)


@dataclass(frozen=True)
class GumDocument:
    name: str
    title: str
    summaries: tuple[str, ...]
    sentences: Sequence[Tree]
    starts_paragraph: Sequence[bool]
    opens_with_heading: bool
    discourse: Tree
    """The discourse tree has one leaf for each sentence."""

    @property
    def genre(self) -> str:
        return self.name.split("_")[1]


def read_gum() -> dict[str, list[GumDocument]]:
    """Read the documents of the train, validation and test splits."""
    wanted = "|".join(rf"{folder}/[^/]*\.{suffix}" for suffix, folder in _PARTS.items())
    files: dict[str, dict[str, str]] = defaultdict(dict)
    for path, text in corpus_files("gum", rf"splits\.md|{wanted}"):
        files[path.stem][path.suffix[1:]] = text
    whole = {name for name, parts in files.items() if parts.keys() == _PARTS.keys()}
    splits = gum_splits(files["splits"].get("md", ""), whole, ", ".join(_PARTS.values()))
    return {split: [_document(n, files[n]) for n in names] for split, names in splits.items()}


def _document(name: str, files: dict[str, str]) -> GumDocument:
    sentences = [tree for _, tree in parse_trees(files["ptb"].split("\n"), f"{name}.ptb")]
    units = parse_dis(files["dis"], f"{name}.dis")
    blocks = [block for block in files["conllu"].split("\n\n") if "# sent_id" in block]
    ends = list(accumulate(len(tree.leaves()) for tree in sentences))
    *starts, words = accumulate((len(unit.split()) for unit in units.words()), initial=0)
    if len(blocks) != len(sentences) or [words] != ends[-1:] or not {*ends} <= {*starts, words}:
        raise InputError(f"The files of {name} differ in their sentences. Get GUM again.")
    title = _TITLE.search(files["conllu"])
    return GumDocument(
        name=name,
        title=title[1] if title else "",
        summaries=tuple(_SUMMARY.findall(files["conllu"])),
        sentences=sentences,
        starts_paragraph=["# newpar" in block for block in blocks],
        opens_with_heading="# newpar_block = head" in blocks[0],
        discourse=merge_units(units, [bisect_right(ends, start) for start in starts]),
    )
