"""The corpora that `corpus=NAME` can choose. Each has a class here and conf/corpus/NAME.yaml."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import ClassVar

from treeprune.corpora import splits
from treeprune.corpora.downloads import public_file
from treeprune.corpora.rows import Row, bare_name
from treeprune.files.errors import InputError
from treeprune.files.locations import packaged
from treeprune.files.records import read_json
from treeprune.files.registry import Registry


@dataclass(frozen=True, kw_only=True)
class Source(ABC):
    """Where a corpus's rows are and how they are split. The fields are the YAML file's keys."""

    about: ClassVar[str]
    public_files: ClassVar[tuple[str, ...]] = ()
    """Names in data/downloads.json."""
    summary_order: ClassVar[tuple[int, ...] | None] = (0,)
    """Each annotator's index in a row's summaries; None for as many as the rows have, in order."""

    skip_unaligned: bool = False

    @abstractmethod
    def title(self, annotator: int) -> str:
        """The name in tables."""

    @abstractmethod
    def split(self, path: Path, rows: Sequence[Row]) -> list[str]:
        """Name the split of each row of one file."""

    def files(self) -> list[Path]:
        """The files of rows, downloaded if need be."""
        return [public_file(name).fetch() for name in self.public_files]

    def summary_index(self, annotator: int) -> int:
        order = self.summary_order
        if annotator < 1:
            raise InputError(f"There is no annotator {annotator}. Annotators count from 1.")
        if order is None:
            return annotator - 1
        if annotator > len(order):
            choices = ", ".join(str(number + 1) for number in range(len(order)))
            raise InputError(
                f"{type(self).__name__} has no annotator {annotator}. Choose from: {choices}."
            )
        return order[annotator - 1]


CORPORA: Registry[Source] = Registry("corpus")


@CORPORA.register("demo")
@dataclass(frozen=True, kw_only=True)
class Demo(Source):
    about = "Made-up news sentences, model-labelled; packaged"

    def title(self, annotator: int) -> str:
        return "Demo"

    def files(self) -> list[Path]:
        return [packaged("data") / "demo" / "demo.jsonl"]

    def split(self, path: Path, rows: Sequence[Row]) -> list[str]:
        return splits.split_by_field(rows)


@CORPORA.register("clwritten")
@dataclass(frozen=True, kw_only=True)
class CLWritten(Source):
    about = "Clarke and Lapata's written news"
    public_files = ("clarke-lapata/bnc.jsonl",)

    def title(self, annotator: int) -> str:
        return "CLWritten"

    def split(self, path: Path, rows: Sequence[Row]) -> list[str]:
        return splits.split_by_list(rows, _listed_documents("clwritten"))


@CORPORA.register("clspoken")
@dataclass(frozen=True, kw_only=True)
class CLSpoken(Source):
    about = "Clarke and Lapata's broadcast news, with three annotators"
    public_files = ("clarke-lapata/broadcast.jsonl",)
    # Bacciu and Bruno's numbering, which their gold compression rates identify.
    summary_order = (2, 0, 1)

    def title(self, annotator: int) -> str:
        return f"CLSpoken{annotator}"

    def split(self, path: Path, rows: Sequence[Row]) -> list[str]:
        return splits.split_by_list(rows, _listed_documents("clspoken"))


@CORPORA.register("custom")
@dataclass(frozen=True, kw_only=True)
class Custom(Source):
    about = "Your own JSON Lines, with trees beside them"
    summary_order = None

    path: str | None = None

    def __post_init__(self) -> None:
        if not self.path:
            raise InputError("The custom corpus needs a path. Pass corpus.path=FILE_OR_FOLDER.")

    def title(self, annotator: int) -> str:
        return self._location.resolve().name if self._is_folder else bare_name(self._location)

    def files(self) -> list[Path]:
        return splits.split_files(self._location) if self._is_folder else [self._location]

    def split(self, path: Path, rows: Sequence[Row]) -> list[str]:
        if self._is_folder and (split := splits.split_of_file(path)):
            return [split] * len(rows)
        if any(row.split for row in rows):
            return splits.split_by_field(rows)
        return splits.split_by_hash(rows)

    @property
    def _location(self) -> Path:
        return Path(str(self.path)).expanduser()

    @property
    def _is_folder(self) -> bool:
        return self._location.is_dir()


def _listed_documents(corpus: str) -> dict[str, list[str]]:
    documents: dict[str, list[str]] = read_json(packaged("data") / "splits.json")[corpus]
    return documents
