import re
from functools import partial
from pathlib import Path

import pytest
import torch

from treeprune import InputError
from treeprune.files.locations import packaged
from treeprune.runs.folder import read_run
from treeprune.training.config.composing import Composer

OPTIONS = sorted(f"{path.parent.name}={path.stem}" for path in packaged("conf").glob("*/*.yaml"))
# The parsers and several processes have tests of their own.
OPTIONS = [option for option in OPTIONS if not option.endswith(("_parser", "ddp_cpu"))]
NEEDS = {
    "corpus=custom": [f"corpus.path='{packaged('data') / 'demo' / 'demo.jsonl'}'"],
    "corpus=articles": ["corpus.path=corpora/wikinews"],
    "embedding=file": ["embedding.path=vectors.txt"],
}


@pytest.mark.parametrize("option", OPTIONS)
def test_every_option_and_experiment_trains(
    stand_in_corpora, tiny_encoder, train, tmp_path, option
):
    arguments = [option, *NEEDS.get(option, []), "seeds=1", "trainer.max_epochs=2"]
    settings = Composer().settings(arguments)
    if settings.start_from not in (None, "parser", "packaged"):
        assert f"experiment={Path(settings.start_from).name}" in OPTIONS
    if settings.model.name == "pretrained":
        arguments += [f"model.encoder='{tiny_encoder}'", "start_from=null", "epoch_size=150"]
        arguments += ["optimizer.learning_rate=3e-3"]
    if settings.corpus["name"] == "google":
        arguments += ["corpus.small=true", "corpus.large=0", "corpus.rest=false"]
    if settings.model.name == "tree_kernel":
        arguments += ["model.points=100", "model.search_points=100"]
    if is_counted := settings.model.name in ("tree_kernel", "noisy_channel"):
        arguments.append("model.beam=1")
    if option.startswith("experiment="):
        arguments.append("parser=auto")
    if option == "embedding=file":
        (tmp_path / "vectors.txt").write_text("the 1 0\nsaid 0 1\n")
        train = partial(train, small=["memory_size=8"])
    if option in ("trainer=gpu", "trainer=ddp") and not torch.cuda.is_available():
        with pytest.raises(InputError, match="needs a CUDA GPU"):
            train(*arguments)
        return
    (folder,) = train(*arguments).folders
    (seed,) = read_run(folder).seeds
    if is_counted:
        # The stand-in GUM teaches nothing about the discourse parser's trees.
        least = 0 if settings.model.discourse_from else 50
        assert seed.test.get("rouge_1", seed.test["f1_at_gold_length"]) > least
    else:
        first, second = seed.history
        assert second["train/loss"] < first["train/loss"]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("memory_sise=3", 'Did you mean "memory_size"?'),
        ("trainer.max_epoch=3", 'Did you mean "trainer.max_epochs"?'),
        ("+colour=red", 'Unknown key "colour"'),
        ("+corpus.pth=x", 'Unknown key "corpus.pth"'),
        ("corpus.path=x", "or corpus=custom"),
        ("learning_rate=1", 'Did you mean "optimizer.learning_rate"?'),
        ("corpus=custom", "needs a path"),
        ("model=tree", "Choose from: bidirectional, bilstm, lstm"),
        ("model.name=tree", "Choose from: bidirectional, bilstm, lstm"),
        ("model=pretrained model.rank=0", "model.rank=0 is impossible"),
        ("model=pretrained head=vectorial", "needs head=binary"),
        ("model.rank=8", "Add model=pretrained"),
        ("target_rate=0.7", "give a percentage"),
        ("parser=none", "reads trees"),
        ("also_train_on=[clspokn]", 'Did you mean "clspoken"?'),
        ("corpus=google corpus.large=7", "it is a share"),
        ("memory_size=0", "memory_size=0 is impossible"),
        ("memory_size=big", "memory_size=big is impossible"),
        ("seeds=true", "seeds=True is impossible"),
        ("optimizer.learning_rate=nan", "optimizer.learning_rate=nan is impossible"),
        ("annotator=2", "no annotator 2"),
        ("seed=1,2", "Add -m"),
        ("seed", "Write KEY=VALUE"),
        ("output_dir=a=b", "quote it twice"),
        ("seed=${nothing}", "nothing"),
        ("--seeds", "no option --seeds"),
        ("-m memory_size=4,-1", "memory_size=-1 is impossible"),
        ("-m annotator=1,2", "no annotator 2"),
    ],
)
def test_a_mistake_is_named_before_any_work(train, tmp_path, arguments, message):
    with pytest.raises(InputError, match=re.escape(message)) as error:
        train(*arguments.split())
    assert "\n" not in str(error.value)
    assert not list(tmp_path.iterdir())


def test_a_mistake_exits_with_2_and_one_line(fresh_treeprune):
    result = fresh_treeprune("train", "head=binray")
    assert (result.returncode, result.stdout) == (2, "")
    assert result.stderr.count("\n") == 1


@pytest.mark.parametrize("command", [[], ["train"], ["reproduce"], ["report"], ["score"], ["data"]])
def test_help_imports_nothing_heavy(fresh_treeprune, command):
    result = fresh_treeprune(*command, "--help", env={"PYTHONPROFILEIMPORTTIME": "1"})
    assert result.returncode == 0
    assert "Usage: treeprune" in result.stdout
    assert not re.search(r"\| +(torch|pytorch_lightning|wandb)$", result.stderr, re.MULTILINE)


def test_cfg_shows_the_composed_config(treeprune):
    assert "memory_size: 7" in treeprune("train", "--cfg", "job", "memory_size=7").stdout
