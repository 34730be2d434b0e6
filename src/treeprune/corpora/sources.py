"""The corpora of sentences that `corpus=NAME` can choose."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import ClassVar

from treeprune.corpora import google, splits
from treeprune.corpora.downloads import public_file
from treeprune.corpora.rows import Row, bare_name, parallel_file, read_parallel_rows, read_rows
from treeprune.errors import InputError
from treeprune.files.locations import packaged
from treeprune.files.records import JSON_SUFFIXES, read_json
from treeprune.files.tables import TABLE_SUFFIXES
from treeprune.files.text import unpacked_name
from treeprune.registry import register

_ROW_SUFFIXES = JSON_SUFFIXES + TABLE_SUFFIXES


@dataclass(frozen=True, kw_only=True)
class Source:
    """A source says where a corpus's rows are and how they are split. Its fields are its keys."""

    about: ClassVar[str] = "A plugin"
    public_files: ClassVar[tuple[str, ...]] = ()
    """The names of its files in data/downloads.json."""
    summary_order: ClassVar[tuple[int, ...] | None] = (0,)
    """Each annotator's index in a row's summaries; None for as many as the rows have, in order."""
    is_tokenised: ClassVar[bool] = True
    """Whether spaces part the tokens, and compressions spell them exactly as their sources do."""
    repeats_sentences: ClassVar[bool] = False
    """Whether a held-out sentence may also be among the training rows, which must then lose it."""

    has_documents: ClassVar[bool] = True
    """Whether an id such as A1G.11.0 may be read as a document's name and a sentence's number."""
    needed_splits: ClassVar[tuple[str, ...]] = splits.SPLITS

    skip_unaligned: bool = False

    def title(self, annotator: int) -> str:
        """Return the corpus's name in tables."""
        return type(self).__name__

    def split(self, path: Path, rows: Sequence[Row]) -> list[str]:
        """Name the split of each row of one file."""
        if any(row.split for row in rows):
            return splits.split_by_field(rows)
        return splits.split_by_hash(rows)

    def rows(self, path: Path) -> list[Row]:
        return read_rows(path)

    @classmethod
    def is_downloaded(cls) -> bool:
        return all(public_file(name).find() for name in cls.public_files)

    @classmethod
    def availability(cls) -> str:
        """Say whether the files are on this machine, without downloading any."""
        if not cls.public_files:
            return "local"
        return "ready" if cls.is_downloaded() else "not downloaded"

    def parts(self, annotator: int) -> "list[tuple[Source, int]]":
        """List the corpora and annotators whose pairs make up this one, each in its own splits."""
        return [(self, annotator)]

    def files(self) -> list[Path]:
        """Return the files of rows, downloaded if need be."""
        if not self.public_files:
            raise InputError(f"The corpus {type(self).__name__} has no files. Give it files().")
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


@register("corpus", "demo")
@dataclass(frozen=True, kw_only=True)
class Demo(Source):
    about = "Made-up news sentences, model-labelled; packaged"

    def files(self) -> list[Path]:
        return [packaged("data") / "demo" / "demo.jsonl"]


@register("corpus", "clwritten")
@dataclass(frozen=True, kw_only=True)
class CLWritten(Source):
    about = "Clarke and Lapata's written news"
    public_files = ("clarke-lapata/bnc.jsonl",)

    def split(self, path: Path, rows: Sequence[Row]) -> list[str]:
        return splits.split_by_list(rows, _listed_documents("clwritten"))


@register("corpus", "clspoken")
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


@dataclass(frozen=True, kw_only=True)
class Pool(Source):
    """Several tokenised corpora as one, with a pair for every annotator's compression."""

    members: ClassVar[tuple[type[Source], ...]]

    def parts(self, annotator: int) -> list[tuple[Source, int]]:
        if annotator != 1:
            raise InputError(
                f"{self.title(annotator)} pools all its annotators, so it has no annotator "
                f"{annotator}. Leave annotator at 1."
            )
        return [
            (member(), number)
            for member in self.members
            for number, _ in enumerate(member.summary_order or (0,), start=1)
        ]


@register("corpus", "clarke_lapata")
@dataclass(frozen=True, kw_only=True)
class ClarkeLapata(Pool):
    about = "clwritten and clspoken together, with every annotator"
    members = (CLWritten, CLSpoken)
    public_files = CLWritten.public_files + CLSpoken.public_files

    def title(self, annotator: int) -> str:
        return "Clarke-Lapata"


@register("corpus", "google")
@dataclass(frozen=True, kw_only=True)
class Google(Source):
    about = "Filippova and Altun's news sentences, compressed after their headlines"
    public_files = (google.EVALUATION,)
    is_tokenised = False
    repeats_sentences = True
    has_documents = False

    skip_unaligned: bool = True
    small: bool = True
    large: float = 0.0
    rest: bool = False

    def __post_init__(self) -> None:
        if not 0 <= self.large <= 1:
            raise InputError(
                f"corpus.large={self.large} is impossible: it is a share, from 0 to 1."
            )
        if self.rest and self.large in (0, 1):
            raise InputError("corpus.rest=true needs a corpus.large between 0 and 1.")
        if not (self.small or self.large):
            raise InputError("Nothing is left to train on. Set corpus.small or corpus.large.")

    def files(self) -> list[Path]:
        return google.google_files(small=self.small, large=bool(self.large))

    def rows(self, path: Path) -> list[Row]:
        return google.google_rows(path, small=self.small, large=self.large, rest=self.rest)

    @classmethod
    def is_downloaded(cls) -> bool:
        return google.has_copies() or super().is_downloaded()


@register("corpus", "custom")
@dataclass(frozen=True, kw_only=True)
class Custom(Source):
    about = "Your own pairs, as JSON Lines, CSV, TSV or two text files"
    summary_order = None
    is_tokenised = False

    path: str | None = None
    summary_path: str | None = None
    text_field: str | None = None
    summary_field: str | None = None

    def __post_init__(self) -> None:
        if not self.path:
            raise InputError("The custom corpus needs a path. Pass corpus.path=FILE_OR_FOLDER.")
        if self.summary_path and (self._is_folder or _suffix(self._location) in _ROW_SUFFIXES):
            raise InputError(
                f"corpus.summary_path goes with a text file of sentences, which {self.path} is "
                "not. Leave it out."
            )

    def title(self, annotator: int) -> str:
        return self._location.resolve().name if self._is_folder else bare_name(self._location)

    def files(self) -> list[Path]:
        return splits.split_files(self._location) if self._is_folder else [self._location]

    def split(self, path: Path, rows: Sequence[Row]) -> list[str]:
        if self._is_folder and (split := splits.split_of_file(path)):
            return [split] * len(rows)
        return super().split(path, rows)

    def rows(self, path: Path) -> list[Row]:
        beside = Path(self.summary_path).expanduser() if self.summary_path else parallel_file(path)
        if beside:
            return read_parallel_rows(path, beside)
        if _suffix(path) == ".txt" and path.exists():
            raise InputError(
                f"{path} is plain text. Name the file of its compressions with "
                "corpus.summary_path=FILE or, if it holds both, end its name in .tsv or .jsonl."
            )
        return read_rows(path, text_field=self.text_field, summary_field=self.summary_field)

    @property
    def _location(self) -> Path:
        return Path(str(self.path)).expanduser()

    @property
    def _is_folder(self) -> bool:
        return self._location.is_dir()


@dataclass(frozen=True, kw_only=True)
class CustomForTesting(Custom):
    """A file of the user's own that names at most one split is a test set as a whole."""

    needed_splits = ("test",)

    def title(self, annotator: int) -> str:
        """Files called test.jsonl are told apart by their folders."""
        name = super().title(annotator)
        if not self._is_folder and splits.split_of_file(self._location):
            name = f"{self._location.resolve().parent.name}/{name}"
        return f"{name}, annotator {annotator}" if annotator > 1 else name

    def split(self, path: Path, rows: Sequence[Row]) -> list[str]:
        names_splits = self._is_folder or len({row.split for row in rows}) > 1
        return super().split(path, rows) if names_splits else ["test"] * len(rows)


def _suffix(path: Path) -> str:
    return unpacked_name(path).suffix.lower()


def _listed_documents(corpus: str) -> dict[str, list[str]]:
    documents: dict[str, list[str]] = read_json(packaged("data") / "splits.json")[corpus]
    return documents
