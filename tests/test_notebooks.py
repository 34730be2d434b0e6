from pathlib import Path

import nbformat
from nbclient import NotebookClient

NOTEBOOKS = Path(__file__).parents[1] / "notebooks"


def run_notebook(name, folder):
    notebook = nbformat.read(NOTEBOOKS / name, as_version=4)
    NotebookClient(notebook, resources={"metadata": {"path": str(folder)}}).execute()
    return str([cell.get("outputs") for cell in notebook.cells])


def test_the_table_iv_notebook_runs_on_small_settings(tmp_path, monkeypatch):
    small = "corpus=demo seeds=2 memory_size=8 trainer.max_epochs=2 embedding.epochs=2"
    monkeypatch.setenv("TREEPRUNE_NOTEBOOK_OVERRIDES", small)
    assert "wrongly dropped: [(" in run_notebook("table_iv.ipynb", tmp_path)
