import shutil
import subprocess
from pathlib import Path

import nbformat
import pytest
from nbclient import NotebookClient
from nbformat.v4 import new_code_cell

NOTEBOOKS = Path(__file__).parents[1] / "notebooks"
SHOWS = {
    "compress.ipynb": "<svg",
    "extending.ipynb": "The bakery",
    "kernels.ipynb": "'subject', ",
    "paper.ipynb": "<iframe",
    "table_iv.ipynb": "wrongly dropped: [(",
}


def test_the_notebooks_run_on_small_settings_and_the_latex_compiles(tmp_path, monkeypatch):
    """They share a kernel, and so its slow imports, but none sees another's names."""
    small = "corpus=demo parser=given seeds=2 memory_size=8 trainer.max_epochs=2 embedding.epochs=2"
    monkeypatch.setenv("TREEPRUNE_NOTEBOOK_OVERRIDES", small)
    notebooks = {path.name: nbformat.read(path, 4) for path in sorted(NOTEBOOKS.glob("*.ipynb"))}
    cells = [new_code_cell("import gc; gc.set_threshold(100_000, 50)")]
    for notebook in notebooks.values():
        cells += [new_code_cell("%reset -f"), *notebook.cells]
    whole = nbformat.v4.new_notebook()
    whole.cells = cells
    NotebookClient(whole, resources={"metadata": {"path": str(tmp_path)}}).execute()
    for name, notebook in notebooks.items():
        shown = str([cell.get("outputs") for cell in notebook.cells]).replace("\\'", "'")
        assert SHOWS[name] in shown, name

    sweep = tmp_path / "runs" / "notebook-paper"
    assert b"/Type3" not in (sweep / "plot.pdf").read_bytes()
    assert (sweep / "errors.html").exists()
    if not shutil.which("pdflatex"):
        pytest.skip("the notebooks ran, but compiling their table needs pdflatex")
    paper = r"\documentclass{article}\usepackage{booktabs,graphicx}\begin{document}\input{table}"
    (sweep / "paper.tex").write_text(paper + r"\end{document}")
    subprocess.run(["pdflatex", "-halt-on-error", "paper"], cwd=sweep, check=True, input=b"")
