"""Test stored models on a corpus, and write that as a run folder of its own."""

import logging
import shutil
from collections.abc import Sequence
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

from treeprune.corpora.corpus import Corpus
from treeprune.corpora.sources import Custom, CustomForTesting, Source
from treeprune.errors import InputError, unknown_name
from treeprune.evaluation.metrics import find_metrics
from treeprune.files.locations import file_checksum, fingerprint
from treeprune.files.records import read_records
from treeprune.keys import choose, make
from treeprune.models.storage import load_model, locate_model, read_opening
from treeprune.registry import CORPORA, METRICS
from treeprune.runs.claim import Inputs, check_folder, claimed, write_config
from treeprune.runs.folder import (
    CONFIG,
    REFERENCES,
    Run,
    SeedResult,
    criterion,
    is_finished,
    read_config,
    read_run,
    seed_folder,
)
from treeprune.runs.identity import configuration
from treeprune.training.config.composing import Composer, parse_overrides, resolved
from treeprune.training.config.settings import CorpusSettings, parse_corpus_settings
from treeprune.training.corpora import read_corpus
from treeprune.training.families.testing import Tester
from treeprune.training.lightning.processes import Hardware

log = logging.getLogger(__name__)
_OF_THE_CORPUS = ("corpus", "annotator", "parser", "folds", "fold")
_KEYS = (*_OF_THE_CORPUS, "metrics", "label", "output_dir", "trainer")


def evaluate_run(name: str, overrides: Sequence[str]) -> Path:
    """`name` is a finished run, a model's folder or packaged. Return the new run's folder."""
    path = Path(name).expanduser()
    run = read_run(path.resolve()) if name != "packaged" and (path / CONFIG).exists() else None
    settings = _settings(run, overrides)
    corpus = _read(settings, run)
    if run:
        models = {own.seed: locate_model(seed_folder(run.path, own.seed)) for own in run.seeds}
    else:
        models = {
            0: locate_model(name, packaged_as="headliner" if corpus.opening else "compressor")
        }
    first = next(iter(models.values()))
    if bool(read_opening(first)) != bool(corpus.opening):
        kinds = ("documents", "sentences") if read_opening(first) else ("sentences", "documents")
        raise InputError("{} learnt from {}, and this corpus holds {}.".format(name, *kinds))

    (hardware := Hardware(settings.device)).check()
    device = "cuda" if hardware.uses_gpu() else "cpu"
    config, inputs = _identity(name, run, settings, corpus)
    checksums = {"models": lambda: fingerprint(list(map(file_checksum, models.values())))}
    digest = fingerprint([configuration(config), checksums["models"]()])[:6]
    default = f"runs/{Path(name).resolve().name}-on-{settings.corpus['name']}-{digest}"
    folder = Path(settings.output_dir or default)
    if run and folder.resolve() == run.path:
        raise InputError(f"{folder} is the run itself. Choose another output_dir.")
    check_folder(folder, config)
    tester = Tester(folder, corpus, find_metrics(config["metrics"]))
    data = {"checksum": corpus.checksum, "parser": corpus.parser}
    with claimed(
        folder, config, Inputs(data, checksums | {"trees": lambda: corpus.trees_checksum})
    ):
        if is_finished(folder):
            # A label changes no result, so a finished evaluation may take a new one.
            if read_config(folder).get("label") != config["label"]:
                write_config(folder, config)
            log.info("%s is finished already.", folder.name)
            return folder
        earlier = {own.seed: own for own in run.seeds} if run else {}
        for seed, source in models.items():
            model = load_model(source)
            embedding = model.embedding()
            model = model.for_inference(device if model.tests_on_gpu else "cpu")
            # With its own copy of the model, the folder is whole wherever it goes.
            copy = seed_folder(folder, seed) / "model"
            shutil.copytree(source, copy, copy_function=shutil.copyfile, dirs_exist_ok=True)
            begun = earlier.get(seed, SeedResult(seed, 0, {}, {}, []))
            tester.test(model, replace(begun, validation=tester.validate(model)))
        unused = run.unused_keys if run else None
        tester.finish(
            list(models), embedding, select_by=criterion(config), unused_keys=unused, inputs=inputs
        )
    log.info("The evaluation is in %s.", folder)
    return folder


def _settings(run: Run | None, overrides: Sequence[str]) -> CorpusSettings:
    """Start from the run's own corpus, unless the overrides choose one."""
    keys = [override.key_or_group for override in parse_overrides(overrides)]
    for key in [key for key in keys if key.partition(".")[0] not in _KEYS]:
        raise unknown_name("key for evaluate", key, _KEYS)
    own = run.config if run else {}
    is_chosen = "corpus" in keys or not run
    chosen = [] if is_chosen else [f"corpus={own['corpus']['name']}"]
    config = resolved(Composer().compose([*chosen, *overrides]), allow_missing=not is_chosen)
    if run:
        kept = ["label", "metrics"] if is_chosen else ["label", "metrics", *_OF_THE_CORPUS[1:]]
        config |= {key: own[key] for key in kept if key in own and key not in keys}
        if not is_chosen:
            given = [key.removeprefix("corpus.") for key in keys if key.startswith("corpus.")]
            config["corpus"] = own["corpus"] | {key: config["corpus"][key] for key in given}
        if "parser" not in keys and (is_chosen or config["parser"] == "auto"):
            # The model gets the kind of trees that it learnt from, where the corpus has them.
            config["parser"] = "auto" if run.parser == "given" else run.parser
        for metric in [metric for metric in config["metrics"] if metric not in METRICS]:
            raise InputError(
                f'The run has the plugin metric "{metric}". Name its module in TREEPRUNE_PLUGINS, '
                "or pass metrics=none."
            )
    return parse_corpus_settings(config)


def _read(settings: CorpusSettings, run: Run | None) -> Corpus:
    def read(source: Source, parser: str, annotator: int = settings.annotator) -> Corpus:
        cut: dict[str, Any] = {"folds": settings.folds, "fold": settings.fold}
        return read_corpus(source, annotator=annotator, parser=parser, also_train_on=(), **cut)

    def is_what_the_run_split(source: Custom) -> bool:
        """The run's own file is known by its content, wherever it now lies, or by its path."""
        if not (run and run.corpus.sentences["train"] and run.config["corpus"]["name"] == "custom"):
            return False
        if source.path == run.config["corpus"]["path"]:
            return True
        tested = {row.fields["text"] for row in read_records(run.path / REFERENCES)}
        whole = read(CustomForTesting(**asdict(source)), "none", 1)
        rows = [*whole.train, *whole.validation, *whole.test]
        has_the_test_set = tested <= {" ".join(row.source) for row in rows}
        return has_the_test_set and len(rows) >= sum(run.corpus.sentences.values())

    source = make(CORPORA, choose(CORPORA, settings.corpus))
    if type(source) is Custom and not settings.folds and not is_what_the_run_split(source):
        source = CustomForTesting(**asdict(source))
    corpus = read(source, settings.parser)
    if not corpus.train:
        log.info("All %d rows of %s are the test set.", len(corpus.test), corpus.title)
    if run and (settings.corpus == run.config["corpus"] or corpus.checksum == run.data_checksum):
        before = run.config.get("folds"), run.config.get("fold", 0)
        if before != (settings.folds, settings.fold):
            log.warning("warning: with other folds, the model may have trained on the test set.")
        elif settings.annotator == run.config["annotator"] and corpus.checksum != run.data_checksum:
            log.warning("warning: the corpus has changed since %s was made.", run.path)
    return corpus


def _identity(
    name: str, run: Run | None, settings: CorpusSettings, corpus: Corpus
) -> tuple[dict[str, Any], dict[str, str] | None]:
    """Return the new run's config and inputs. On its own corpus a run keeps both, and so pools."""
    tested = settings.model_dump(exclude={"output_dir", "device"})
    if not run:
        model = "packaged" if name == "packaged" else str(Path(name).expanduser().resolve())
        config = {"model": {"name": model}, "seed": 0, "seeds": 1}
        return tested | config | {"trained_on": {"title": "its own data"}}, None
    if corpus.checksum == run.data_checksum:
        same = ["corpus", "parser"] if corpus.parser == run.parser else ["corpus"]
        return run.config | tested | {key: run.config[key] for key in same}, run.inputs
    keys = {
        key: run.config[key]
        for key in ("corpus", "annotator", "folds", "fold")
        if run.config.get(key)
    }
    trained_on = run.config.get("trained_on") or {"title": run.corpus.title, **keys}
    inputs = {"training data": run.data_checksum} | (run.inputs or {})
    return run.config | tested | {"trained_on": trained_on}, inputs
