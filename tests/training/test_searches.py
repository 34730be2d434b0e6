"""Sweepers other than the grid."""

from types import SimpleNamespace

import hydra_plugins
import optuna
import pytest
from hydra.core.config_store import ConfigStore
from hydra.core.plugins import Plugins
from hydra.plugins.sweeper import Sweeper

from treeprune import InputError
from treeprune.runs.folder import read_run
from treeprune.training.lightning.checkpoint import Resumable

SEARCH = ["hydra/sweeper=optuna", "hydra.sweeper.n_trials=4", "hydra.sweeper.random_trials=2"]
SEARCH += ["train_share=0.2", "trainer.max_epochs=2", "embedding.epochs=1", "output_dir=search"]
SEARCH += ["memory_size=int(interval(2,6))", "model.dropout=0", "model=lstm,td_tree_lstm"]


def test_a_search_that_is_stopped_finishes_without_repeating_a_trial(train, tmp_path, monkeypatch):
    save, epochs = Resumable.on_train_epoch_end, []

    def save_and_count(callback, trainer, module):
        save(callback, trainer, module)
        epochs.append((callback.path.parent, trainer.current_epoch))
        if len(epochs) == 5:
            raise KeyboardInterrupt

    monkeypatch.setattr(Resumable, "on_train_epoch_end", save_and_count)
    with pytest.raises(KeyboardInterrupt):
        train(*SEARCH, small=[])
    runs = [read_run(folder) for folder in train(*SEARCH, small=[]).folders]
    assert len(runs) == 4
    assert sorted(epochs) == sorted((run.path, epoch) for run in runs for epoch in (0, 1))
    study = optuna.load_study(study_name=None, storage=f"sqlite:///{tmp_path}/search/search.db")
    for trial, run in zip(study.trials, runs, strict=True):
        assert trial.params["optimizer.learning_rate"] == run.config["optimizer"]["learning_rate"]
        scores = run.seeds[0].validation
        keeps_enough = scores["compression_rate"] >= scores["gold_compression_rate"] / 2
        assert trial.value == (scores["t"] if keeps_enough else scores["compression_rate"] - 100)
        assert run.config["model"]["dropout"] == 0


def test_a_space_with_an_impossible_end_is_refused_at_once(train, tmp_path):
    with pytest.raises(InputError, match=r"model\.dropout=1\.0 is impossible"):
        train(*SEARCH, "model.dropout=interval(0,1)", small=[])
    assert not list(tmp_path.iterdir())


def test_any_sweeper_gets_the_selection_metric(train, monkeypatch):
    scores = []

    class Two(Sweeper):
        __module__, __qualname__ = "hydra_plugins.two", "Two"

        def setup(self, *, hydra_context, task_function, config):
            self.launcher = Plugins.instance().instantiate_launcher(
                hydra_context, task_function, config
            )

        def sweep(self, arguments):
            jobs = [[*arguments, f"seed={seed}"] for seed in (0, 1)]
            scores.extend(own.return_value for own in self.launcher.launch(jobs, 0))

    monkeypatch.setattr(hydra_plugins, "two", SimpleNamespace(Two=Two), raising=False)
    Plugins.instance().register(Two)
    ConfigStore.instance().store("two", {"_target_": "hydra_plugins.two.Two"}, "hydra/sweeper")
    folders = train("-m", "hydra/sweeper=two", "select_by=f1").folders
    assert sorted(scores) == sorted(read_run(own).seeds[0].validation["f1"] for own in folders)
    assert len(scores) == 2
