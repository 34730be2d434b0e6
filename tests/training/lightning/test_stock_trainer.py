"""The module and the data module under Trainers that know nothing of treeprune."""

import csv
import inspect
import shutil
import sys
from statistics import fmean

import pytest
import pytorch_lightning as pl
import torch
from lightning_fabric.plugins.environments.lightning import find_free_network_port
from pytorch_lightning.callbacks import EarlyStopping, ModelCheckpoint
from pytorch_lightning.loggers import CSVLogger
from torch.testing import assert_close

from treeprune import BestPerSeed, CompressionModule, InputError, TreeDataModule
from treeprune.files.locations import packaged
from treeprune.models.storage import load_model
from treeprune.runs.folder import read_run
from treeprune.training.config.composing import Composer

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning", "ignore::FutureWarning")
VECTORS = {"name": "word2vec", "epochs": 2}


@pytest.fixture(autouse=True)
def in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture(scope="module")
def data():
    return TreeDataModule(train_share=0.3, batch_size=16)


def small(model="td_tree_lstm", **options):
    return CompressionModule(model, **{"memory_size": 8, "embedding": VECTORS} | options)


def trainer(**options):
    quiet = {"logger": False, "enable_progress_bar": False, "enable_model_summary": False}
    saves = any(isinstance(own, ModelCheckpoint) for own in options.get("callbacks", ()))
    return pl.Trainer(**quiet | {"accelerator": "cpu", "enable_checkpointing": saves} | options)


def fitted(module, data, **options):
    trainer(**{"max_epochs": 2} | options).fit(module, data)
    return module


def weights(module, position=slice(None)):
    return {name: p.detach()[position] for name, p in module.network.named_parameters()}


@pytest.fixture(params=["td_tree_lstm", "pretrained"])
def any_family(request, tiny_encoder):
    if request.param == "td_tree_lstm":
        return {"model": {"name": request.param, "dropout": 0.1}, "seeds": [3, 5]}
    keys = {"encoder": str(tiny_encoder), "rank": 2, "dropout": 0.1, "rate_share": 0.5}
    return {"model": {"name": request.param, **keys}, "seeds": [3]}


def test_every_argument_has_the_configs_default():
    for model in ("td_tree_lstm", "pretrained"):
        settings, module = Composer().settings([f"model={model}"]), CompressionModule(model)
        config = settings.model_dump()
        assert module.builder.model.section() == config["model"]
        assert module.builder.embedding.section() == config["embedding"]
        assert module.hparams.optimizer == settings.optimizer.choice()
        for key in ("learning_rate", "weight_decay"):
            assert module.hparams[key] == config["optimizer"][key]
        for key in ("memory_size", "scheduler", "start_from", "seed"):
            assert module.hparams[key] == config[key]
    config = Composer().settings([]).model_dump()
    for kind in (TreeDataModule, BestPerSeed):
        for name, parameter in inspect.signature(kind).parameters.items():
            if name not in ("corpus", "also_train_on", "keys"):
                assert parameter.default == config[name]


def test_a_stock_trainer_gives_what_the_command_does(train):
    (folder,) = train("train_share=1", "seeds=2", "patience=1", "trainer.max_epochs=5").folders
    module, data, own = (
        small(seeds=2),
        TreeDataModule(),
        trainer(max_epochs=5, callbacks=[BestPerSeed(patience=1)]),
    )
    own.fit(module, data)
    (scores,) = own.test(module, data, verbose=False)
    results = read_run(folder).seeds
    for result in results:
        ours = {name: scores[f"seed_{result.seed}/test/{name}"] for name in result.test}
        assert ours == pytest.approx(result.test)
    assert scores["test/f1"] == pytest.approx(fmean(result.test["f1"] for result in results))
    module.save("model")
    best = folder / f"seed_{read_run(folder).best_seed.seed}" / "model"
    assert_close(load_model(best).state_dict(), load_model(folder.cwd() / "model").state_dict())


def test_lightnings_callbacks_and_loggers_see_the_metrics(data, tmp_path):
    stopping = EarlyStopping("validation/t", mode="max", patience=1, min_delta=9)
    saving = ModelCheckpoint(monitor="train/loss")
    own = trainer(max_epochs=9, callbacks=[stopping, saving], logger=CSVLogger(tmp_path))
    own.fit(module := small(seeds=2), data)
    assert own.current_epoch == 2
    assert "epoch=1" in saving.best_model_path
    with next(tmp_path.rglob("metrics.csv")).open() as file:
        rows = [row for row in csv.DictReader(file) if row["validation/f1"]]
    assert len(rows) == 2
    seeds = [float(rows[1][f"seed_{seed}/validation/f1"]) for seed in (0, 1)]
    assert float(rows[1]["validation/f1"]) == pytest.approx(fmean(seeds))
    before = {name: tensor.clone() for name, tensor in weights(module).items()}
    (again,) = own.validate(module, data, verbose=False)
    assert again["validation/f1"] == pytest.approx(fmean(seeds))
    assert_close(weights(module), before, atol=0, rtol=0)


def test_a_checkpoint_loads_without_its_corpus_and_predicts_the_same(any_family, tmp_path):
    shutil.copytree(packaged("data") / "demo", "mine")
    data = TreeDataModule(tmp_path / "mine" / "demo.jsonl")
    module, own = small(**any_family), trainer(fast_dev_run=2)
    own.fit(module, data)
    own.save_checkpoint("last.ckpt")
    rows = [row for batch in trainer().predict(module, data) for row in batch]
    assert len(rows) == len(data.read().test) * len(module.seeds)
    shutil.rmtree("mine")
    loaded = CompressionModule.load_from_checkpoint("last.ckpt", weights_only=True)
    assert [row for batch in trainer().predict(loaded, data) for row in batch] == rows
    loaded.save("model", seed=3)
    (first,) = load_model(tmp_path / "model").predict([data.read().test[0].tree])
    assert first.probabilities == pytest.approx(rows[0]["probabilities"], abs=1e-3)


@pytest.mark.parametrize("name", ["epoch=0-step=4", "epoch=1-step=6"])
def test_ckpt_path_goes_on_to_the_same_weights(data, any_family, name):
    options = {"max_epochs": 3, "limit_train_batches": 4, "val_check_interval": 2}
    options |= {"limit_val_batches": 1}
    saving = ModelCheckpoint("saved", save_top_k=-1)
    arguments = any_family | {"scheduler": "cosine"}
    whole = fitted(small(**arguments), data, callbacks=[BestPerSeed("last"), saving], **options)
    resumed, best = small(**arguments), BestPerSeed("last")
    trainer(callbacks=[best], **options).fit(resumed, data, ckpt_path=f"saved/{name}.ckpt")
    assert_close(weights(resumed), weights(whole), atol=0, rtol=0)
    assert best.curves[0].epochs == [0.5, 1, 1.5, 2, 2.5, 3]


@pytest.mark.parametrize("model", ["td_tree_lstm", "parent_sibling", "bidirectional", "bilstm", ""])
def test_bf16_trains_nearly_the_same_and_says_that_it_is_not_compiled(
    data, tiny_encoder, model, caplog
):
    model = model or {"name": "pretrained", "encoder": str(tiny_encoder), "tree_pass": True}
    losses = [
        fitted(small(model), data, fast_dev_run=2, precision=precision).validation_results[0][
            "loss"
        ]
        for precision in ("32-true", "bf16-mixed")
    ]
    assert losses[0] != losses[1] == pytest.approx(losses[0], rel=0.02)
    is_compiled = model in ("td_tree_lstm", "bidirectional", "bilstm")
    assert ("cannot serve precision=bf16-mixed" in caplog.text) == is_compiled


def test_accumulation_steps_on_the_mean_of_its_batches_gradients(data):
    options = {"optimizer": "sgd", "learning_rate": 0.1, "weight_decay": 0.0}
    limits = {"max_epochs": 1, "limit_train_batches": 2, "accumulate_grad_batches": 2}
    module, start = fitted(small(**options), data, **limits), small(**options)
    start.build(fresh := TreeDataModule(train_share=0.3, batch_size=16))
    for batch in list(fresh.train_dataloader())[:2]:
        keep = torch.tensor([stays for row in batch.examples for stays in row.keep]).float()
        torch.nn.functional.binary_cross_entropy_with_logits(start(batch)[0, :, 0], keep).backward()
    expected = {name: p - 0.1 * p.grad / 2 for name, p in start.network.named_parameters()}
    assert_close(weights(module), expected)


def test_clipping_is_pytorchs_for_each_seed(data):
    options = {"optimizer": "sgd", "learning_rate": 1.0, "weight_decay": 0.0, "seeds": 2}
    module, start = (
        fitted(small(**options), data, max_steps=1, gradient_clip_val=0.01),
        small(**options),
    )
    start.build(data)
    for seed in (0, 1):
        steps = [
            (p - weights(start, seed)[name]).flatten() for name, p in weights(module, seed).items()
        ]
        assert torch.cat(steps).norm() == pytest.approx(0.01, rel=1e-3)


def test_a_plateau_is_pytorchs_own_for_each_seed_of_a_stack(data):
    class OneSeed(CompressionModule):
        def configure_optimizers(self):
            adam = torch.optim.Adam(self.parameters(), lr=0.05, weight_decay=1e-6)
            plateau = torch.optim.lr_scheduler.ReduceLROnPlateau(adam, "max", 0.5, patience=0)
            return {"optimizer": adam, "lr_scheduler": plateau, "monitor": "validation/t"}

    scheduler = {"name": "plateau", "monitor": "t", "patience": 0}
    stack = small(seeds=3, learning_rate=0.05, scheduler=scheduler)
    rates = fitted(stack, data, max_epochs=7, gradient_clip_val=0.1).plateaus.rates()
    assert len(set(rates.values())) > 1, "the seeds' rates should part"
    for seed in (0, 1, 2):
        alone = OneSeed(memory_size=8, embedding=VECTORS, seed=seed)
        fitted(alone, data, max_epochs=7, gradient_clip_val=0.1)
        assert alone.trainer.optimizers[0].param_groups[0]["lr"] == rates[seed]
        assert_close(weights(alone, 0), weights(stack, seed), atol=1e-3, rtol=0)


@pytest.mark.skipif(sys.platform != "linux", reason="forks")
def test_ddp_trains_what_one_process_does_though_a_parameter_is_unused(monkeypatch):
    monkeypatch.setenv("MASTER_PORT", str(find_free_network_port()))
    # This size leaves a last batch of one sentence in validation.
    data = TreeDataModule(train_share=0.3, batch_size=43)
    outcomes = []
    for options in ({}, {"devices": 2, "strategy": "ddp_fork"}):
        module = small("lstm", seeds=2, embedding=VECTORS | {"learn_tags": True})
        (own := trainer(max_epochs=2, **options)).fit(module, data)
        outcomes.append((weights(module), *own.test(module, data, verbose=False)))
    (alone, scores), (together, shared_scores) = outcomes
    assert shared_scores == pytest.approx(scores, rel=1e-4)
    assert_close(together, alone, atol=1e-4, rtol=0)


def test_a_subclass_keeps_its_own_arguments_and_callbacks_find_the_network(data):
    class Mine(CompressionModule):
        def __init__(self, note="none", **options):
            super().__init__(**options)

    averaging = pl.callbacks.WeightAveraging()
    own = trainer(max_epochs=1, callbacks=[averaging])
    own.fit(Mine(note="kept", memory_size=4, embedding=VECTORS), data)
    own.save_checkpoint("last.ckpt")
    assert Mine.load_from_checkpoint("last.ckpt", weights_only=True).hparams.note == "kept"


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: small("lstn"), 'Did you mean "lstm"'),
        (lambda: small("noisy_channel"), "is no network"),
        (lambda: small("pretrained", seeds=2), "one seed at a time"),
        (lambda: small(seeds=[1, 1]), "each once"),
        (lambda: small(head={"name": "binary", "gamma": 1}), 'Unknown key "head.gamma"'),
        (lambda: small(learning_rate=0), "learning_rate=0 is impossible"),
        (lambda: small().save("model"), "no network yet"),
        (lambda: TreeDataModule("clspokn"), 'Did you mean "clspoken"'),
        (lambda: TreeDataModule(batch_size=0), "batch_size=0 is impossible"),
        (lambda: TreeDataModule(batchsize=3), "batchsize"),
    ],
)
def test_a_mistake_is_named(make, message):
    with pytest.raises(InputError, match=message):
        make()


def test_making_a_data_module_reads_nothing():
    missing = TreeDataModule("no/such.jsonl")
    with pytest.raises(InputError, match=r"such\.jsonl"):
        missing.prepare_data()
