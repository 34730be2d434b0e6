import re
from pathlib import Path

from treeprune.corpora import sources
from treeprune.models.neural import encoders
from treeprune.runs.folder import read_run

PAGE = (Path(__file__).parents[2] / "docs" / "architecture.md").read_text("utf-8")


def test_the_architectures_new_model_and_corpus_train(train, tmp_path, monkeypatch):
    for registry in (encoders.ENCODERS, sources.CORPORA):
        monkeypatch.setattr(registry, "_classes", dict(registry._classes))
    blocks = re.findall(r"```python\n(.*?)```", PAGE, re.DOTALL)
    for module, code in zip((encoders, sources), blocks, strict=True):
        exec(code, dict(vars(module)))
    for name, content in re.findall(r"`(conf/\S+)`[^\n]*\n```yaml\n(.*?)```", PAGE, re.DOTALL):
        (tmp_path / name).parent.mkdir(parents=True)
        (tmp_path / name).write_text(content)
    (folder,) = train("--config-dir", "conf", "model=near_ancestors", "corpus=sport").folders
    first, *_, last = read_run(folder).seeds[0].history
    assert last["train/loss"] < first["train/loss"]
