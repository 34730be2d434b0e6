"""Plugins, as docs/extending.md writes them."""

import json
import re
import shlex
import subprocess
import sys
from functools import partial
from pathlib import Path

import pytest
from example_plugins import OWN_TRAINER, PAGE, PLUGINS, forget_plugins
from joblib.externals.loky import get_reusable_executor
from offline_wandb import assert_one_group_with_the_averages_of
from safetensors.torch import load_file
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator
from torch.testing import assert_close

from treeprune import BinaryHead, CompressionModule, Compressor, InputError, register
from treeprune.files.locations import packaged
from treeprune.models.scorer import Scorer, at_threshold
from treeprune.models.storage import Kind, load_model, save_model
from treeprune.registry import REGISTRIES, _plugin_modules
from treeprune.reports.report import write_report
from treeprune.runs.folder import SeedResult, read_run
from treeprune.training.config.composing import Composer
from treeprune.training.families.compressors import CompressorFamily


def write_pairs(path):
    rows = map(json.loads, (packaged("data") / "demo/demo.jsonl").read_text("utf-8").splitlines())
    lines = [f"{row['text']} ||| {row['summaries'][0]}" for row in rows]
    path.write_text("\n".join(lines[:30]), "utf-8")


@pytest.mark.filterwarnings("ignore")
def test_the_pages_own_trainer_runs(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    exec(OWN_TRAINER)
    assert 0 < len(capsys.readouterr().out.splitlines()[-1].split()) <= 3


def test_the_pages_commands_run(plugins, treeprune, tmp_path, small):
    write_pairs(tmp_path / "pairs.txt")
    for command in re.findall(r"^treeprune (.*)", PAGE, re.MULTILINE):
        result = treeprune(*shlex.split(command), *[*small, "logger=none"] * ("train" in command))
        assert result.returncode == 0, result.stderr
    assert "names_kept" in result.stdout
    assert "head.gamma" in result.stdout
    run = read_run(tmp_path / "mine")
    assert run.config["model"] == {"name": "near_ancestors", "dropout": 0.0, "depth": 3}
    files = "mine/seed_0/predictions.jsonl", "mine/references.jsonl"
    scored = treeprune("score", *files, "--metrics", "names_kept", "--format", "json")
    expected = run.seeds[0].test["names_kept"]
    assert json.loads(scored.stdout)["metrics"]["names_kept"] == pytest.approx(expected)


def test_without_its_plugin_a_run_reports_and_its_model_names_the_module(
    plugins, train, treeprune, monkeypatch
):
    (folder,) = train("head=focal", "select_by=names_kept", "seeds=2").folders
    for result in read_run(folder).seeds:
        best = max(row["validation/names_kept"] for row in result.history)
        assert result.validation["names_kept"] == best
    monkeypatch.delenv("TREEPRUNE_PLUGINS")
    forget_plugins()
    assert "names_kept" in treeprune("report", folder).stdout
    with pytest.raises(InputError, match='head "focal" from the module my_plugins'):
        Compressor.load(folder)
    assert "my_plugins" not in sys.modules


def test_ordinary_layers_train_in_turn_and_repeat(plugins, train):
    (both,) = train("model=word_mlp", "seeds=2").folders
    (alone,) = train("model=word_mlp", "seed=1").folders
    assert_close(*(load_file(run / "seed_1/model/weights.safetensors") for run in (both, alone)))
    first, *_, last = read_run(alone).seeds[0].history
    assert last["train/loss"] < first["train/loss"]
    assert Compressor.load(both).compress("It rained hard today.", max_words=2).text
    REGISTRIES["model"]["word_mlp"].stacks = True
    with pytest.raises(InputError, match="set stacks = False"):
        train("model=word_mlp", "seeds=3")


def test_a_head_changes_a_pretrained_encoders_loss(plugins, train, tiny_encoder):
    options = ["model=pretrained", f"model.encoder='{tiny_encoder}'", "epoch_size=32"]
    plain, same, focal = (
        read_run(train(*options, "trainer.max_epochs=1", *head).folders[0]).seeds[0].history[0]
        for head in ([], ["head=focal", "head.gamma=0"], ["head=focal"])
    )
    assert plain == same
    assert focal["train/loss"] < plain["train/loss"] / 2


def test_stored_weights_take_other_head_keys_but_no_other_shape(plugins, train):
    options = ["head=focal", "trainer.max_epochs=1"]
    (first,) = train(*options, "callbacks=model_checkpoint").folders
    (second,) = train(*options, "head.gamma=3", f"start_from='{first}'").folders
    assert load_model(second / "seed_0/model").head.gamma == 3
    load = partial(CompressionModule.load_from_checkpoint, next(first.rglob("*.ckpt")))
    assert load(head={"name": "focal", "gamma": 5}).network.head.gamma == 5
    for other in ({"memory_size": 9}, {"head": "vectorial"}, {"seeds": [1]}):
        with pytest.raises(InputError, match="This checkpoint has the"):
            load(**other)


def test_odd_signatures_have_the_keys_that_a_config_can_spell(plugins):
    @register("head", "odd")
    class Odd(BinaryHead):
        def __init__(self, generators, hidden, size, act=abs, weights: "Unknown" = (1,), n=2):  # noqa: F821
            super().__init__(generators, hidden, size)

    assert Composer().settings(["head=odd"]).head == {"name": "odd", "weights": [1], "n": 2}


def test_a_metrics_file_is_an_input_and_its_scores_must_be_numbers(plugins, train, tmp_path):
    @register("metric", "from_file")
    def from_file(pair, score_path: str = "score.txt"):
        return float(Path(score_path).read_text())

    (tmp_path / "score.txt").write_text("1")
    train("metrics=from_file", "trainer.max_epochs=1")
    (tmp_path / "score.txt").write_text("nan")
    with pytest.raises(InputError, match=r"other content in metrics\.from_file\.score_path"):
        train("metrics=from_file", "trainer.max_epochs=1")
    with pytest.raises(InputError, match="The metric from_file is nan"):
        train("metrics=from_file")
    with pytest.raises(InputError, match="another meaning"):
        register("metric", "loss")


def test_a_new_family_and_kind_need_only_their_names(plugins, train):
    @register("model", "first_half")
    class FirstHalf(Scorer):
        family = kind = "first_half"

        def __init__(self):
            super().__init__()

        def predict(self, trees, hints=None):
            sources = [tree.words() for tree in trees]
            return [at_threshold(s, [1 - n / len(s) for n in range(len(s))]) for s in sources]

    @register("kind", "first_half")
    class Stored(Kind):
        version = 1

        def save(self, folder, model, position):
            return {}

        def load(self, folder, config):
            return FirstHalf()

    @register("family", "first_half")
    class Fitted(CompressorFamily):
        def unused_keys(self):
            return ["memory_size"]

        def fit_seeds(self, seeds):
            model, tester = FirstHalf(), self.tester()
            save_model(self.folder / f"seed_{seeds[0]}" / "model", model)
            tester.test(model, SeedResult(seeds[0], 0, tester.validate(model), {}, []))

    (folder,) = train("-m", "model=first_half").folders
    assert "first_half" in write_report(folder)
    assert Compressor.load(folder).compress("a b c d e", constraints=False).text == "a b c"


def test_a_plugins_own_yaml_goes_before_its_defaults(plugins, tmp_path):
    (tmp_path / "conf" / "head").mkdir(parents=True)
    (tmp_path / "conf/head/focal.yaml").write_text("name: focal\ngamma: 5\n")
    assert Composer().settings(["head=focal"]).head == {"name": "focal", "gamma": 5.0}


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("head=focal head.gama=1", 'Did you mean "head.gamma"?'),
        ("head=focal +head.alpha=1", 'Unknown key "head.alpha"'),
        ("head=focal head.gamma=high", "head.gamma=high is impossible"),
        ("head.gamma=1", "Add head=focal"),
        ("corpus=my_pairs", "corpus.path"),
        ("metrics=names_kept metrics.names_kept.shortest=x", "shortest=x is impossible"),
    ],
)
def test_a_mistake_in_a_plugins_key_is_named(plugins, train, arguments, message):
    with pytest.raises(InputError, match=re.escape(message)):
        train(*arguments.split())


def test_a_plugin_that_is_missing_or_takes_our_name_is_refused(treeprune):
    result = treeprune("data", "list", env={"TREEPRUNE_PLUGINS": "no_such_plugin"})
    assert (result.returncode, result.stderr.count("\n")) == (2, 1)
    assert "no_such_plugin" in result.stderr
    with pytest.raises(InputError, match="already registered"):
        register("head", "binary")(type("Mine", (), {}))


def test_an_installed_plugin_sweeps_in_workers_which_also_share_out_seeds(
    train, tmp_path, monkeypatch, request, capfd
):
    package, site = tmp_path / "package", tmp_path / "site"
    package.mkdir()
    (package / "my_plugins.py").write_text(PLUGINS)
    build = '[build-system]\nrequires = ["hatchling"]\nbuild-backend = "hatchling.build"\n'
    build += '[tool.hatch.build]\ninclude = ["*.py"]\n[project]\nname = "mine"\nversion = "1"\n'
    (package / "pyproject.toml").write_text(build + re.search(r"```toml\n(.*?)```", PAGE, re.S)[1])
    install = [
        "install",
        "--quiet",
        "--no-index",
        "--no-build-isolation",
        "--target",
        site,
        package,
    ]
    subprocess.run([sys.executable, "-m", "pip", *install], check=True)

    monkeypatch.syspath_prepend(site)
    monkeypatch.setenv("TREEPRUNE_CACHE", str(tmp_path / "cache"))
    _plugin_modules.cache_clear()
    request.addfinalizer(_plugin_modules.cache_clear)
    request.addfinalizer(forget_plugins)
    request.addfinalizer(lambda: get_reusable_executor().shutdown())
    workers = ["-m", "hydra/launcher=local", "hydra.launcher.n_jobs=2"]
    sweep = "head=focal head.gamma=0.5,3 logger=tensorboard trainer.gradient_clip_val=1"
    assert not train(*workers, *sweep.split(), "scheduler=cosine", "embedding.epochs=300").failures
    # Jobs that start together make their word vectors once.
    assert capfd.readouterr().err.count("Training word vectors") == 1
    curves = []
    for folder in tmp_path.glob("runs/demo*"):
        events = EventAccumulator(str(folder / "tensorboard" / "seeds_0-0")).Reload()
        (seed,) = read_run(folder).seeds
        curves.append([event.value for event in events.Scalars("train/loss")])
        assert curves[-1] == pytest.approx([row["train/loss"] for row in seed.history])
        assert events.Scalars("test/f1")[0].value == pytest.approx(seed.test["f1"])
    assert len(curves) == 2
    assert curves[0] != curves[1]

    halves = train(*workers, "seed=0,5", "seeds=5", "logger=wandb", "output_dir=halves").folders
    assert_one_group_with_the_averages_of(train("seeds=10").folders[0], halves)
