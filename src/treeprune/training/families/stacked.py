"""The network that a config describes, new or with an earlier run's weights."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

import torch
from torch import Tensor

from treeprune.corpora.corpus import Corpus
from treeprune.errors import InputError
from treeprune.files.hub import BaseModel
from treeprune.files.text import read_lines
from treeprune.files.vectors import read_vectors
from treeprune.files.weights import read_weights
from treeprune.models.neural import embeddings
from treeprune.models.neural.network import Architecture, Network
from treeprune.models.neural.vocabulary import Embedding
from treeprune.models.scorer import Scorer
from treeprune.models.storage import load_model, locate_model
from treeprune.parsing.storage import PACKAGED, locate_parser
from treeprune.training.config.sections import (
    PretrainedSettings,
    StatisticalSettings,
    VectorFileSettings,
)
from treeprune.training.config.settings import FROM_PARSER, Settings

if TYPE_CHECKING:
    from treeprune.models.pretrained.network import PretrainedNetwork


def check_sources(settings: Settings) -> None:
    """Raise if the encoder, the earlier run or the vector file is missing or doesn't fit."""
    if isinstance(model := settings.model, PretrainedSettings):
        from treeprune.models.pretrained.base import pin

        _earlier_encoder(settings, pin(model.encoder, model.revision))
    elif isinstance(model, StatisticalSettings):
        if model.language_model_path:
            next(read_lines(Path(model.language_model_path)), None)
    elif settings.start_from:
        _earlier_network(settings)
    elif isinstance(settings.embedding, VectorFileSettings):
        read_vectors(Path(str(settings.embedding.path)), first=1, wanted=())


def make_embedding(settings: Settings, corpus: Corpus) -> Embedding | None:
    """None for a model that brings its own, or needs none."""
    if isinstance(settings.model, PretrainedSettings | StatisticalSettings):
        return None
    if settings.start_from:
        return _earlier_network(settings).embedding()
    trees, options = [example.tree for example in corpus.train], settings.embedding.options()
    if settings.embedding.name == "file":
        return embeddings.file_embedding(trees, **options)
    if settings.embedding.name == "fasttext":
        return embeddings.fasttext_embedding(trees, seed=settings.data_seed, **options)
    return embeddings.word2vec_embedding(trees, seed=settings.data_seed, **options)


def stacked_network(settings: Settings, embedding: Embedding, seeds: Sequence[int]) -> Network:
    network = Network(_architecture(settings), embedding, seeds)
    if settings.start_from:
        earlier = dict(_earlier_network(settings).named_parameters())
        for name, parameter in network.named_parameters():
            if name in earlier:
                parameter.data.copy_(earlier[name].detach())
    if settings.trainer.compiled:
        network.use_compiled_cells()
    return network


def _architecture(settings: Settings) -> Architecture:
    return Architecture(
        settings.model.name,
        settings.head.name,
        settings.memory_size,
        options=settings.model.options(),
        tune_words=settings.embedding.tune,
        learn_tags=settings.embedding.learn_tags,
    )


def _earlier_network(settings: Settings) -> Network:
    earlier, wanted = load_model(locate_model(str(settings.start_from))), _architecture(settings)
    if not isinstance(earlier, Network):
        raise _other_model(settings, "is a pretrained encoder. Add model=pretrained")
    for key, found in vars(earlier.architecture).items():
        # Vectors that were frozen may begin to learn.
        if found != getattr(wanted, key) and found is not False:
            raise _other_model(settings, f"has the {key} {found}. Choose the same")
    return earlier


def _other_model(settings: Settings, fault: str) -> InputError:
    return InputError(f"start_from={settings.start_from} {fault}, or start from another run.")


def pretrained_network(settings: Settings, corpus: Corpus, seed: int) -> Scorer:
    # Imported here so that only this model pays for loading transformers.
    from treeprune.models.pretrained.base import pin
    from treeprune.models.pretrained.network import Design, PretrainedNetwork
    from treeprune.models.pretrained.tuning import inherit, prepare_tuning

    model = settings.model
    assert isinstance(model, PretrainedSettings)
    annotators = (str(example.annotator) for example in corpus.train)
    design = Design(
        base_model=pin(model.encoder, model.revision),
        window=model.window,
        annotators=tuple(dict.fromkeys(annotators)) if model.by_annotator else (),
        reads_rate=model.rate_share > 0,
    )
    earlier = _earlier_encoder(settings, design.base_model)
    if model.tree_pass:
        tags = sorted({tag for example in corpus.train for tag in example.tree.tags()})
        design = replace(design, tree_size=settings.memory_size, tags=tuple(tags))
        if earlier and earlier.design.tree_size == design.tree_size:
            design = replace(design, tags=earlier.design.tags)

    network = PretrainedNetwork(design, seed)
    start: dict[str, Tensor] = {}
    if earlier:
        inherit(network, earlier)
        start = earlier.encoder.state_dict()
    elif settings.start_from:
        start = _parser_encoder(network.encoder.state_dict())
    prepare_tuning(
        network, start, rank=model.rank, tune_embeddings=model.tune_embeddings, seed=seed
    )
    for module in network.modules():
        if isinstance(module, torch.nn.Dropout):
            module.p = model.dropout
    return network.train()


def _earlier_encoder(settings: Settings, base: BaseModel) -> "PretrainedNetwork | None":
    from treeprune.models.pretrained.base import parser_base
    from treeprune.models.pretrained.network import PretrainedNetwork

    earlier, tuned = None, parser_base() if settings.start_from else base
    if settings.start_from not in (None, FROM_PARSER):
        found = load_model(locate_model(str(settings.start_from)))
        if not isinstance(found, PretrainedNetwork):
            raise _other_model(settings, "is no pretrained encoder. Choose its model")
        earlier, tuned = found, found.design.base_model
    if tuned != base:
        keys = f"model.encoder={tuned.name} model.revision={tuned.revision}"
        raise _other_model(settings, f"tuned another encoder. Pass {keys}")
    return earlier


def _parser_encoder(weights: dict[str, Tensor]) -> dict[str, Tensor]:
    """The encoder as the packaged parser's adapter changes it."""
    adapter, _ = read_weights(locate_parser(PACKAGED))
    return {
        name: weight + adapter[f"{stem}.up"].float() @ adapter[f"{stem}.down"].float()
        for name, weight in weights.items()
        if f"{(stem := f'pretrained_model.{name}')}.up" in adapter
    }
