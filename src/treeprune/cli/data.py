"""`treeprune data`: list, download, describe and mine corpora."""

import json
from pathlib import Path
from typing import Annotated

import typer

from treeprune.cli import streams
from treeprune.registry import CORPORA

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
    from treeprune.corpora.downloads import download_corpora

    for path in download_corpora(names or []):
        typer.echo(path)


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
    from treeprune.corpora.description import describe_corpus, find_source

    source = find_source(
        corpus,
        documents=documents,
        skip_unaligned=skip_unaligned,
        summary_path=summary_path,
        text_field=text_field,
        summary_field=summary_field,
    )
    typer.echo(describe_corpus(source, annotator=annotator))


@app.command()
def mine(
    files: Annotated[
        list[Path],
        typer.Argument(
            metavar="FILE...", help='Rows with a "text" and its abstracts, "summaries".'
        ),
    ],
    output: streams.OutputPath = None,
) -> None:
    """Find compression pairs in documents and their abstracts, and report the yield."""
    from treeprune.corpora import mining
    from treeprune.corpora.articles import read_articles

    streams.check_paths(files, output)
    counts = mining.MiningCounts()
    rows = mining.mine((each for path in files for each in read_articles(path)), counts)
    streams.write_out((json.dumps(row, ensure_ascii=False) + "\n" for row in rows), output)
    typer.echo(counts, err=True)
