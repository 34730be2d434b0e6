"""Make the page of a run's errors, or of two runs side by side."""

from dataclasses import dataclass, field
from html import escape
from os.path import normpath
from pathlib import Path

from treeprune.errors import InputError
from treeprune.files.writing import write_text
from treeprune.reports.error_analysis.evidence import gather
from treeprune.reports.error_analysis.rendering import render
from treeprune.runs.folder import CONFIG, is_finished


@dataclass(frozen=True)
class ErrorPage:
    """An error page is one self-contained HTML document, which shows itself in a notebook."""

    html: str = field(repr=False)
    path: Path | None = None
    """This is the file that it was written to, if any."""

    def _repr_html_(self) -> str:
        # A frame keeps our styles and the notebook's apart, and two pages from one another.
        return (
            '<iframe title="Error analysis" sandbox="allow-scripts" width="100%" height="900" '
            f'style="border: 0" srcdoc="{escape(self.html)}"></iframe>'
        )


def error_page(
    run: str | Path, other_run: str | Path | None = None, *, output: str | Path | None = None
) -> ErrorPage:
    """Analyse a finished run's errors on its test set, and write the page to `output` if given.

    `other_run` must have been tested on the same rows. The page then shows where the two differ.
    """
    path = None if output is None else Path(output)
    if path is not None:
        _check_output(path)
    page = render(gather([Path(own) for own in (run, other_run) if own is not None]))
    if path is not None:
        write_text(path, page)
    return ErrorPage(page, path)


def _check_output(path: Path) -> None:
    if path.is_dir():
        raise InputError(f"{path} is a folder. Name a file, such as {path / 'errors.html'}.")
    # None of a run's own files is HTML.
    if path.suffix.lower() not in (".html", ".htm"):
        as_written, real = Path(normpath(path.absolute())), path.parent.resolve() / path.name
        folders = {*as_written.parents, *real.parents}
        if any(is_finished(folder) and (folder / CONFIG).exists() for folder in folders):
            raise InputError(
                f"{path} is in a run's folder, and could replace one of its files. "
                "End the name in .html, or write the page elsewhere."
            )
