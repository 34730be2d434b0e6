"""`treeprune data`: list, download and describe corpora."""

from pathlib import Path
from typing import Annotated

import typer

from treeprune.files.errors import InputError

app = typer.Typer(add_completion=False, rich_markup_mode=None, pretty_exceptions_enable=False)


@app.callback(invoke_without_command=True)
def _data(context: typer.Context) -> None:
    """List, download and describe corpora."""
    if context.invoked_subcommand is None:
        list_corpora()


@app.command("list")
def list_corpora() -> None:
    """List the corpora, and whether their files are here."""
    from treeprune.corpora.description import availability
    from treeprune.corpora.sources import CORPORA

    rows = [(name, availability(CORPORA[name]), CORPORA[name].about) for name in CORPORA]
    for name, status, about in [("corpus", "files", "about"), *rows]:
        typer.echo(f"{name:<12}{status:<16}{about}")


@app.command()
def download(
    names: Annotated[
        list[str] | None, typer.Argument(metavar="[CORPUS]...", help="Default: all public ones.")
    ] = None,
) -> None:
    """Download public corpora that are not here yet, and print where their files are."""
    from treeprune.corpora.downloads import public_file
    from treeprune.corpora.sources import CORPORA

    public = [name for name in CORPORA if CORPORA[name].public_files]
    for name in names or []:
        if not CORPORA[name].public_files:
            raise InputError(f"{name} needs no download. Choose from: {', '.join(public)}.")
    for name in names or public:
        for file in CORPORA[name].public_files:
            typer.echo(public_file(file).fetch())


@app.command()
def describe(
    corpus: Annotated[str, typer.Argument(help="A corpus's name, or your own file or folder.")],
    annotator: Annotated[int, typer.Option(help="Whose compressions, from 1.")] = 1,
    skip_unaligned: Annotated[
        bool, typer.Option("--skip-unaligned", help="Leave out rows that are not deletions.")
    ] = False,
) -> None:
    """Check a corpus, and print the size and gold compression rate of each split."""
    from treeprune.corpora.description import summarise
    from treeprune.corpora.given_trees import read_given_trees, tree_file
    from treeprune.corpora.pairs import read_pairs
    from treeprune.corpora.sources import CORPORA, Custom

    if corpus in CORPORA and CORPORA[corpus] is Custom:
        raise InputError("Name your corpus by its path: treeprune data describe FILE_OR_FOLDER.")
    path = Path(corpus)
    is_path = corpus not in CORPORA and (path.exists() or path.suffix or path.name != corpus)
    source = (
        Custom(path=corpus, skip_unaligned=skip_unaligned)
        if is_path
        else CORPORA[corpus](skip_unaligned=skip_unaligned)
    )
    pairs = read_pairs(source, annotator=annotator)
    lines = [source.title(annotator)]
    for rows_file, rows in pairs.files.items():
        trees = tree_file(rows_file)
        count = len(read_given_trees(trees, rows)) if trees.exists() else "none"
        lines += [f"rows:  {len(rows)} in {rows_file}", f"trees: {count} in {trees}"]
    lines += ["", "split       sentences  mean length  gold rate"]
    lines += [
        f"{s.split:<12}{s.sentences:>9}{s.mean_length:>13.1f}{s.gold_compression_rate:>11.2f}"
        for s in summarise(pairs)
    ]
    typer.echo("\n".join(lines))
