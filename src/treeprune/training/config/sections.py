"""The keys of each model and embedding."""

from typing import Annotated, Any, ClassVar, Literal

from pydantic import BaseModel, ConfigDict, Field

Count = Annotated[int, Field(ge=1)]
Positive = Annotated[float, Field(gt=0)]


class Section(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, strict=True, allow_inf_nan=False)


class ModelSettings(Section):
    name: str
    dropout: Annotated[float, Field(ge=0, lt=1)]

    @property
    def needs_trees(self) -> bool:
        return True

    def options(self) -> dict[str, Any]:
        """The keys that only this model has."""
        return self.model_dump(exclude={"name", "dropout"})


class BidirectionalSettings(ModelSettings):
    top_down: bool = True
    positions: bool = True


class PretrainedSettings(ModelSettings):
    encoder: Annotated[str, Field(min_length=1)]
    revision: str | None
    rank: Count | None
    tune_embeddings: bool
    tree_pass: bool
    window: Annotated[int, Field(ge=16)]
    by_annotator: bool
    rate_share: Annotated[float, Field(ge=0, lt=1)]

    @property
    def needs_trees(self) -> bool:
        return self.tree_pass


class StatisticalSettings(ModelSettings):
    dropout: Annotated[float, Field(ge=0, le=0, exclude=True)] = 0.0
    syntax_from: str | None
    discourse_from: str | None
    also_read: list[str]
    language_model_path: str | None
    beam: Count
    sentences: Count
    constraints: bool


class KernelSettings(StatisticalSettings):
    nodes: Literal["all", "choices"]
    gaps: bool
    fragments: bool
    decay: Annotated[float, Field(gt=0, le=1)]
    longest: Count
    points: Annotated[int, Field(ge=100)]
    search_points: Annotated[int, Field(ge=100)]
    each_kernel: bool


MODEL_SETTINGS: dict[str, type[ModelSettings]] = {
    "bidirectional": BidirectionalSettings,
    "pretrained": PretrainedSettings,
    "noisy_channel": StatisticalSettings,
    "tree_kernel": KernelSettings,
}


class EmbeddingSettings(Section):
    OF_THE_NETWORK: ClassVar[set[str]] = {"tune", "learn_tags"}

    name: str
    norm: Positive
    tune: bool = False
    learn_tags: bool = False

    def options(self) -> dict[str, Any]:
        """The keys that make the vectors."""
        return self.model_dump(exclude={"name", *self.OF_THE_NETWORK})


class Word2VecSettings(EmbeddingSettings):
    name: Literal["word2vec", "fasttext"]
    epochs: Count
    window: Count
    negative: Count
    min_count: Count
    skip_gram: bool
    size: Count | None = None


class FastTextSettings(Word2VecSettings):
    buckets: Count


class VectorFileSettings(EmbeddingSettings):
    path: str | None
    most: Count


EMBEDDING_SETTINGS: dict[str, type[EmbeddingSettings]] = {
    "word2vec": Word2VecSettings,
    "fasttext": FastTextSettings,
    "file": VectorFileSettings,
}
