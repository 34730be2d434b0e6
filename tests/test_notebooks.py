from pathlib import Path

import nbformat
import pytest
from nbclient import NotebookClient

NOTEBOOKS = Path(__file__).parents[1] / "notebooks"


def run_notebook(name, folder):
    notebook = nbformat.read(NOTEBOOKS / name, as_version=4)
    NotebookClient(notebook, resources={"metadata": {"path": str(folder)}}).execute()
    return str([cell.get("outputs") for cell in notebook.cells])


SHOWS = {
    "table_iv.ipynb": "wrongly dropped: [(",
    "extending.ipynb": "The bakery",
    "compress.ipynb": "<svg",
    "sweep.ipynb": "Best on validation",
    "kernels.ipynb": "'subject', ",
}


@pytest.mark.parametrize("name", sorted(path.name for path in NOTEBOOKS.glob("*.ipynb")))
def test_a_notebook_runs_on_small_settings(tmp_path, monkeypatch, name):
    small = "corpus=demo seeds=2 memory_size=8 trainer.max_epochs=2 embedding.epochs=2"
    monkeypatch.setenv("TREEPRUNE_NOTEBOOK_OVERRIDES", small)
    assert SHOWS[name] in run_notebook(name, tmp_path).replace("\\'", "'")
