import re
from pathlib import Path

import pytest
import torch

from treeprune import InputError
from treeprune.files.locations import packaged
from treeprune.keys import default_keys
from treeprune.registry import EMBEDDINGS, HEADS, MODELS
from treeprune.runs.folder import read_run
from treeprune.training.config.composing import Composer, resolved
from treeprune.training.config.settings import own_section, parse_settings
from treeprune.training.run import plan_own_section, plan_run

OPTIONS = sorted(f"{path.parent.name}={path.stem}" for path in packaged("conf").glob("*/*.yaml"))
NEEDS = {"corpus=custom": ["corpus.path=a.jsonl"], "embedding=file": ["embedding.path=a.txt"]}


@pytest.mark.parametrize("option", OPTIONS)
def test_every_option_and_experiment_is_a_run_that_can_start(option, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    composer, arguments = Composer(), [option, *NEEDS.get(option, [])]
    if family := own_section(config := resolved(composer.compose(arguments))):
        assert plan_own_section(family, config).folder.name == option.partition("=")[2]
        return
    settings = parse_settings(config)
    assert plan_run(settings).folder.name == settings.run_name
    if settings.start_from not in (None, "parser", "packaged"):
        assert f"experiment={Path(settings.start_from).name}" in OPTIONS


@pytest.mark.parametrize("registry", [MODELS, HEADS, EMBEDDINGS])
def test_our_files_give_the_defaults_of_the_signatures(registry):
    for name in registry.built_in:
        section = resolved(Composer().compose([f"{registry.role}={name}"]))[registry.role]
        assert section == {"name": name} | default_keys(registry, name)


@pytest.mark.parametrize(
    "options",
    [
        "model=parent_sibling corpus=google",
        "model=bidirectional embedding=fasttext embedding.tune=true corpus=clarke_lapata",
    ],
)
def test_a_run_learns(stand_in_corpora, train, options):
    (folder,) = train(*options.split(), "trainer.max_epochs=2").folders
    first, second = read_run(folder).seeds[0].history
    assert second["train/loss"] < first["train/loss"]


def test_a_system_learns_from_other_corpora(stand_in_corpora, train):
    small = ["model.points=100", "model.search_points=100", "model.beam=1"]
    (folder,) = train("experiment=headlines_paper", "parser=auto", "train_share=1", *small).folders
    learnt_from = {(row["level"], row["corpus"]) for row in read_run(folder).seeds[0].nodes}
    assert learnt_from == {("syntax", "Google"), ("discourse", "GUM")}


@pytest.mark.skipif(torch.cuda.is_available(), reason="needs a machine without a GPU")
@pytest.mark.parametrize("option", ["trainer=gpu", "trainer=ddp", "trainer.cuda_graphs=true"])
def test_a_missing_gpu_is_named(train, option):
    with pytest.raises(InputError, match="needs a CUDA GPU"):
        train(option)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("memory_sise=3", 'Did you mean "memory_size"?'),
        ("trainer.max_epoch=3", 'Did you mean "trainer.max_epochs"?'),
        ("epochs=3", 'Did you mean "trainer.max_epochs"?'),
        ("+trainer.max_step=3", 'Did you mean "trainer.max_steps"?'),
        ("trainer.max_steps=3", "+trainer.max_steps="),
        ("trainer.precision=7", "Precision 7 is invalid"),
        ("+trainer.logger=false", "with the group logger="),
        ("+optimizer.beta=[0.9,0.9]", 'Did you mean "optimizer.betas"?'),
        ("optimizer=sgd optimizer.momentum=-1", "Invalid momentum"),
        ("+optimizer._target_=torch.optim.Adan", "Cannot import optimizer._target_"),
        ("scheduler=cosin", 'Did you mean "cosine"?'),
        ("scheduler=cosine scheduler.warmup=2", "scheduler.warmup=2 is impossible"),
        ("scheduler=plateau scheduler.monitor=f11", 'Did you mean "f1"?'),
        ("+scheduler._target_=torch.optim.lr_scheduler.StepLR", "step_size"),
        ("+callbacks.mine._target_=os.nothing", "Cannot import callbacks.mine._target_"),
        ("+callbacks.mine._target_=pathlib.Path", "is no pytorch_lightning Callback"),
        ("callbacks=early_stopping +callbacks.early_stopping.patiense=1", "patience"),
        ("callbacks=early_stopping callbacks.early_stopping.mode=up", "Cannot make callbacks"),
        ("callbacks=early_stopping callbacks.early_stopping.monitor=val/f1", "validation/f1"),
        ("folds=3 fold=3", "give 0 to 2"),
        ("train_share=2", "train_share=2.0 is impossible"),
        ("+logger.projet=a", 'Did you mean "logger.project"?'),
        ("select_by=f11", 'Did you mean "f1"?'),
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
