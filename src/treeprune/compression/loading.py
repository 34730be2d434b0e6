"""Open any model folder as a Scorer."""

from pathlib import Path

from treeprune.files.records import read_json
from treeprune.files.weights import reading_model
from treeprune.models.scorer import Scorer
from treeprune.models.storage import load_model


def load_scorer(folder: Path) -> Scorer:
    with reading_model(folder):
        is_statistical = read_json(folder / "config.json")["kind"] == "statistical"
    if not is_statistical:
        return load_model(folder)
    # Imported here so that only this kind pays for loading SciPy and the kernels.
    from treeprune.decoding.systems import SystemScorer
    from treeprune.models.statistical.system import load_system

    return SystemScorer(load_system(folder))
