"""A corpus as training sees it."""

from dataclasses import dataclass
from itertools import compress

from treeprune.text.opening import ParsedArticle
from treeprune.trees.tree import Tree


@dataclass(frozen=True, slots=True)
class Example:
    """A sentence with one annotator's compression, as a choice for each word of its tree."""

    id: str
    tree: Tree
    keep: tuple[bool, ...]
    annotator: str | None = None
    """Whose compression it is, such as CLSpoken2."""
    article: ParsedArticle | None = None
    """In a corpus of documents, `tree` is this one's DS tree and `keep` is derived."""
    headlines: tuple[str, ...] = ()
    """The article's references, as people wrote them."""
    document: str | None = None
    """The document that a sentence is from, if the corpus says."""

    @property
    def source(self) -> list[str]:
        return self.tree.words()

    @property
    def reference(self) -> list[str]:
        return list(compress(self.source, self.keep))


@dataclass(frozen=True)
class Corpus:
    title: str
    """The name in tables, such as CLSpoken2."""
    train: tuple[Example, ...]
    validation: tuple[Example, ...]
    test: tuple[Example, ...]
    parser: str
    """Where the trees came from: `given`, `none` or a parser's name."""
    checksum: str
    """SHA-256 over the three splits' ids, words and references. Trees are not part of it."""
    added_checksums: tuple[str, ...] = ()
    """The checksums of the corpora whose training pairs were added to its own."""
    trees_checksum: str = ""
    """SHA-256 over the given trees, or over the weights of the parser that made them."""
    opening: int | None = None
    """In a corpus of documents, the words that a model reads of each."""
