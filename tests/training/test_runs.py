import json
import shutil

import pytest
from safetensors.torch import load_file
from torch.testing import assert_close

from treeprune import InputError, TreepruneError
from treeprune.corpora.loading import load_corpus
from treeprune.corpora.sources import Demo
from treeprune.evaluation.metrics import corpus_metrics
from treeprune.evaluation.predictions import compare
from treeprune.files.locations import packaged
from treeprune.models.storage import load_model
from treeprune.reports.report import write_report
from treeprune.runs.folder import read_run
from treeprune.training.command import run_command
from treeprune.training.lightning.curves import Curve
from treeprune.trees.brackets import read_trees

EAGER = ["train_share=1", "optimizer.learning_rate=0.05", "trainer.max_epochs=12"]


def weights(folder, seed):
    return load_file(folder / f"seed_{seed}" / "model" / "weights.safetensors")


@pytest.mark.parametrize(
    "options",
    [["trainer.gradient_clip_val=0.1"], ["model=bilstm", "head=vectorial", "model.dropout=0.2"]],
)
def test_a_seed_is_the_same_alone_or_stacked(train, options):
    options = [*options, *EAGER, "patience=2"]
    (stacked,) = train("seeds=3", *options).folders
    results = read_run(stacked).seeds
    assert len({len(result.history) for result in results}) > 1, "the seeds should stop apart"
    for result in results:
        (alone,) = train(f"seed={result.seed}", *options).folders
        assert len(read_run(alone).seeds[0].history) == len(result.history)
        assert_close(weights(alone, result.seed), weights(stacked, result.seed), atol=1e-3, rtol=0)


def test_the_plain_path_trains_the_same_model(train):
    (fast,), (plain,) = train().folders, train("trainer.compiled=false", "output_dir=plain").folders
    assert_close(weights(fast, 0), weights(plain, 0), atol=1e-4, rtol=0)


def test_the_saved_model_is_that_of_the_best_epoch(train):
    (folder,) = train(*EAGER, "patience=2").folders
    (result,) = read_run(folder).seeds
    assert result.best_epoch == len(result.history) - 2
    examples = load_corpus(Demo(), annotator=1, parser="given").validation
    predictions = load_model(folder / "seed_0" / "model").predict([e.tree for e in examples])
    metrics = corpus_metrics(list(map(compare, examples, predictions)))
    assert metrics == pytest.approx(result.validation)


def test_selection_passes_over_epochs_that_delete_nearly_everything():
    epochs = [(0.6, 90), (9.0, 5), (0.7, 35), (0.7, 80)]
    rows = [{"t": t, "compression_rate": rate, "gold_compression_rate": 70} for t, rate in epochs]
    curve = Curve(0, [0.0] * 4, rows)
    assert curve.best == 2
    assert [curve.has_stalled(patience) for patience in (1, 2, None)] == [True, False, False]


def test_the_pruned_trees_hold_the_compressions(train):
    (folder,) = train(*EAGER).folders
    rows = (folder / "seed_0" / "predictions.jsonl").read_text("utf-8").splitlines()
    pruned = [" ".join(tree.words()) for _, tree in read_trees(folder / "seed_0/predictions.ptb")]
    assert pruned == [json.loads(row)["compression"] for row in rows]


def test_a_run_never_overwrites_another(train, tmp_path):
    train("output_dir=mine")
    summary = tmp_path / "mine" / "summary.json"
    written = summary.stat().st_mtime_ns
    train("output_dir=mine")
    for change in ("memory_size=9", "seed=1", "head=vectorial"):
        with pytest.raises(InputError, match="holds another run"):
            train("output_dir=mine", change)
    with pytest.raises(InputError, match="holds a single run"):
        train("-m", "output_dir=mine", "seed=1,2")
    with pytest.raises(InputError, match="neither empty nor a run folder"):
        train("output_dir=.")
    assert summary.stat().st_mtime_ns == written


def test_relative_paths_are_the_users_and_changed_data_is_noticed(train, tmp_path):
    shutil.copytree(packaged("data") / "demo", tmp_path / "my data")
    arguments = ["-m", "corpus=custom", "corpus.path='my data/demo.jsonl'", "output_dir='a, é'"]
    (folder,) = train(*arguments).folders
    assert folder.parent == tmp_path / "a, é"
    rows = tmp_path / "my data" / "demo.jsonl"
    rows.write_text(rows.read_text("utf-8").replace('"train"', '"test"', 1), "utf-8")
    with pytest.raises(InputError, match="corpus has changed"):
        train(*arguments)


def test_a_runs_config_repeats_it(train):
    (first,) = train("model=lstm", "seed=3").folders
    (again,) = run_command(["--config-path", str(first), "output_dir=again"]).folders
    assert read_run(again).seeds == read_run(first).seeds


def test_a_sweep_reports_the_same_whether_seeds_are_stacked_or_jobs(train, tmp_path):
    sweep = ["-m", "memory_size=4,6", "train_share=1", "trainer.max_epochs=1"]
    train(*sweep, "seeds=2", "output_dir=stacked")
    assert len(train(*sweep, "seed=0,1", "output_dir=jobs").folders) == 4
    stacked, jobs = (write_report(tmp_path / name, "markdown") for name in ("stacked", "jobs"))
    assert "±" in stacked
    assert stacked.replace("stacked", "jobs") == jobs


def test_a_loss_that_is_not_finite_fails_its_job_alone(train, tmp_path):
    outcome = train("-m", "head=vectorial", "optimizer.learning_rate=1e30,0.01")
    (failure,) = outcome.failures
    assert "not finite" in failure.message
    assert len(outcome.folders) == 1
    assert failure.folder.name in write_report(tmp_path / "runs")
    with pytest.raises(TreepruneError, match="not finite"):
        train("head=vectorial", "optimizer.learning_rate=1e30")
