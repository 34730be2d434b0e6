"""Check a corpus and describe its splits, for `treeprune data describe`."""

import re
from pathlib import Path
from statistics import fmean

from treeprune.corpora.document_sources import Articles, Documents
from treeprune.corpora.given_trees import read_given_trees, tree_file
from treeprune.corpora.pairs import read_pairs
from treeprune.corpora.sources import Custom, Source
from treeprune.errors import InputError, MissingFieldError, UnalignedError
from treeprune.registry import CORPORA

_TRAINING_KEY = re.compile(r"corpus\.(skip_unaligned|summary_path|\w+_field)(=true)?")


def find_source(
    corpus: str,
    *,
    documents: bool = False,
    skip_unaligned: bool = False,
    summary_path: str | None = None,
    text_field: str | None = None,
    summary_field: str | None = None,
) -> Source:
    """Return the registered corpus with this name, or else the user's own corpus at this path."""
    if corpus in ("custom", "articles"):
        call = "treeprune data describe FILE_OR_FOLDER" + " --documents" * (corpus == "articles")
        raise InputError(f"Name your corpus by its path: {call}.")
    path = Path(corpus)
    own = {"summary_path": summary_path, "text_field": text_field, "summary_field": summary_field}
    if corpus not in CORPORA and (path.exists() or path.suffix or path.name != corpus):
        # Making this first checks the options, even for documents.
        custom = Custom(path=corpus, skip_unaligned=skip_unaligned, **own)
        return Articles(path=corpus) if documents else custom
    if any(own.values()):
        raise InputError(f"{corpus} is no file of yours. Leave out the path and field options.")
    registered: Source = CORPORA[corpus](**({"skip_unaligned": True} if skip_unaligned else {}))
    return registered


def describe_corpus(source: Source, *, annotator: int = 1) -> str:
    """Read and check a corpus, and return its title and a table of its splits."""
    if isinstance(source, Documents):
        return _describe_documents(source)
    return _describe_pairs(source, annotator)


def _describe_documents(source: Documents) -> str:
    lines = [source.title(1), "", "split       documents  mean words  references"]
    for split, articles in source.articles().items():
        words = fmean(len(article.text.split()) for article in articles)
        references = sum(len(article.references) for article in articles)
        lines.append(f"{split:<12}{len(articles):>9}{words:>12.1f}{references:>12}")
    return "\n".join(lines)


def _describe_pairs(source: Source, annotator: int) -> str:
    try:
        pairs = read_pairs(source, annotator=annotator)
    except InputError as error:
        message = _TRAINING_KEY.sub(_as_option, str(error))
        if type(source) is Custom and isinstance(error, MissingFieldError | UnalignedError):
            message += " If the rows are whole documents, pass --documents."
        raise InputError(message) from error
    lines = [source.title(annotator)]
    for rows_file, rows in pairs.files.items():
        trees = tree_file(rows_file)
        lines.append(f"rows:  {len(rows)} in {rows_file}")
        if trees.exists():
            given = read_given_trees(trees, rows, is_tokenised=source.is_tokenised)
            lines.append(f"trees: {len(given)} in {trees}")
        else:
            lines.append(f"trees: none in {trees}, so training parses the rows")
    lines += ["", "split       sentences  mean length  gold rate"]
    for split, members in pairs.splits.items():
        length = fmean(len(pair.keep) for pair in members)
        gold_rate = 100 * fmean(fmean(pair.keep) for pair in members)
        lines.append(f"{split:<12}{len(members):>9}{length:>13.1f}{gold_rate:>11.2f}")
    return "\n".join(lines)


def _as_option(key: re.Match[str]) -> str:
    """Spell a config key of `treeprune train` as the matching option of `data describe`."""
    return "--" + key[1].replace("_", "-")
