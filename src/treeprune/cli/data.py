"""`treeprune data`: list, download, describe and mine corpora."""

import json
import re
from pathlib import Path
from typing import Annotated

import typer

from treeprune.cli import streams
from treeprune.errors import InputError
from treeprune.registry import CORPORA

_TRAINING_KEY = re.compile(r"corpus\.(skip_unaligned|summary_path|\w+_field)(=true)?")

app = typer.Typer(add_completion=False, rich_markup_mode=None, pretty_exceptions_enable=False)


@app.callback(invoke_without_command=True)
def _data(context: typer.Context) -> None:
    """List, download, describe and mine corpora."""
    if context.invoked_subcommand is None:
        list_corpora()


@app.command("list")
def list_corpora() -> None:
    """List the corpora, and whether their files are here."""
    rows = [(name, CORPORA[name].availability(), CORPORA[name].about) for name in CORPORA]
    for name, status, about in [("corpus", "files", "about"), *rows]:
        typer.echo(f"{name:<15}{status:<16}{about}")


@app.command()
def download(
    names: Annotated[
        list[str] | None, typer.Argument(metavar="[CORPUS]...", help="Default: all public ones.")
    ] = None,
) -> None:
    """Download public corpora that are not here yet, and print where their files are."""
    public = [name for name in CORPORA if CORPORA[name].public_files]
    for name in names or []:
        if not CORPORA[name].public_files:
            raise InputError(f"{name} needs no download. Choose from: {', '.join(public)}.")
    printed: set[Path] = set()
    for name in names or public:
        for part, _ in CORPORA[name]().parts(1):
            for path in [path for path in part.files() if path not in printed]:
                typer.echo(path)
                printed.add(path)


@app.command()
def describe(
    corpus: Annotated[str, typer.Argument(help="A corpus's name, or your own file or folder.")],
    annotator: Annotated[int, typer.Option(help="Whose compressions, from 1.")] = 1,
    skip_unaligned: Annotated[
        bool, typer.Option("--skip-unaligned", help="Leave out rows that are not deletions.")
    ] = False,
    documents: Annotated[
        bool, typer.Option("--documents", help="Your rows are whole documents, not sentences.")
    ] = False,
    summary_path: Annotated[
        str | None, typer.Option(metavar="FILE", help="The compressions of a text file's lines.")
    ] = None,
    text_field: Annotated[
        str | None, typer.Option(metavar="NAME", help="The field that holds the sentence.")
    ] = None,
    summary_field: Annotated[
        str | None, typer.Option(metavar="NAME", help="The field that holds the compression.")
    ] = None,
) -> None:
    """Check a corpus, and print the size and gold compression rate of each split."""
    from treeprune.corpora.description import describe_documents, summarise
    from treeprune.corpora.document_sources import Articles, Documents
    from treeprune.corpora.given_trees import read_given_trees, tree_file
    from treeprune.corpora.pairs import read_pairs
    from treeprune.corpora.sources import Custom

    if corpus in ("custom", "articles"):
        call = "treeprune data describe FILE_OR_FOLDER" + " --documents" * (corpus == "articles")
        raise InputError(f"Name your corpus by its path: {call}.")
    path = Path(corpus)
    is_path = corpus not in CORPORA and (path.exists() or path.suffix or path.name != corpus)
    own = {"summary_path": summary_path, "text_field": text_field, "summary_field": summary_field}
    if not is_path and any(own.values()):
        raise InputError(f"{corpus} is no file of yours. Leave out the path and field options.")
    source = (
        Custom(path=corpus, skip_unaligned=skip_unaligned, **own)
        if is_path
        else CORPORA[corpus](**({"skip_unaligned": True} if skip_unaligned else {}))
    )
    if isinstance(whole := Articles(path=corpus) if documents and is_path else source, Documents):
        typer.echo(describe_documents(whole))
        return
    try:
        pairs = read_pairs(source, annotator=annotator)
    except InputError as error:
        hint = " If the rows are whole documents, pass --documents." * bool(is_path)
        is_about_rows = "Unaligned" in str(error) or 'has no "' in str(error)
        message = _TRAINING_KEY.sub(_as_option, str(error)) + hint * is_about_rows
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
    lines += [
        f"{s.split:<12}{s.sentences:>9}{s.mean_length:>13.1f}{s.gold_compression_rate:>11.2f}"
        for s in summarise(pairs)
    ]
    typer.echo("\n".join(lines))


@app.command()
def mine(
    files: Annotated[
        list[Path],
        typer.Argument(
            metavar="FILE...", help='Rows with a "text" and its abstracts, "summaries".'
        ),
    ],
    output: streams.Output = None,
) -> None:
    """Find compression pairs in documents and their abstracts, and report the yield."""
    from treeprune.corpora import mining
    from treeprune.corpora.articles import read_articles

    streams.check_paths(files, output)
    counts = mining.Yield()
    rows = mining.mine((each for path in files for each in read_articles(path)), counts)
    streams.write_out((json.dumps(row, ensure_ascii=False) + "\n" for row in rows), output)
    typer.echo(counts, err=True)


def _as_option(key: re.Match[str]) -> str:
    """Advice names the keys of `train`, which are options here."""
    return "--" + key[1].replace("_", "-")
