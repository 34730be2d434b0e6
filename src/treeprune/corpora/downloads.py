"""Find public corpus files in TREEPRUNE_DATA or in the cache, or else download them."""

import errno
import io
import logging
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from treeprune.errors import InputError
from treeprune.files import limits
from treeprune.files.locations import cache_folder, cached, data_folder, packaged
from treeprune.files.records import read_json
from treeprune.registry import CORPORA

log = logging.getLogger(__name__)

_TIMEOUT_SECONDS = 30


class _BoundedFile(io.FileIO):
    def write(self, content: Any) -> int:
        if self.tell() + len(content) > limits.DOWNLOAD_BYTES:
            raise OSError(errno.EFBIG, f"it has more than {limits.DOWNLOAD_BYTES:,} bytes")
        return super().write(content)


@dataclass(frozen=True)
class PublicFile:
    name: str
    """The name is the file's path under TREEPRUNE_DATA."""
    url: str
    sha256: str

    def find(self) -> Path | None:
        """Return the path of the local copy, or None if there is none."""
        folder = data_folder()
        if folder is not None and not folder.is_dir():
            raise InputError(f"TREEPRUNE_DATA is {folder}, which is no folder. Mend or unset it.")
        places = [folder / self.name] if folder else []
        places.append(cache_folder() / self._name_in_cache)
        return next((path for path in places if path.exists()), None)

    def fetch(self) -> Path:
        return self.find() or cached(self._name_in_cache, self._download)

    @property
    def _name_in_cache(self) -> str:
        return f"corpora/{self.sha256[:12]}/{Path(self.name).name}"

    def _download(self, target: Path) -> None:
        import pooch  # It brings in requests, which a run on local files never needs.

        log.info("Downloading %s", self.url)
        pooch.get_logger().setLevel(logging.WARNING)

        def download(url: str, path: str, owner: object) -> None:
            with _BoundedFile(path, "w") as file:
                pooch.HTTPDownloader(timeout=_TIMEOUT_SECONDS)(url, file, owner)

        try:
            pooch.retrieve(
                self.url,
                known_hash=f"sha256:{self.sha256}",
                fname=target.name,
                path=target.parent,
                downloader=download,
            )
        except OSError as error:
            status = getattr(getattr(error, "response", None), "status_code", None)
            cause = f"HTTP {status}" if status else error.strerror or "the connection failed"
            raise self._failure(cause) from error
        except ValueError as error:
            raise self._failure("what arrived has the wrong checksum") from error

    def _failure(self, cause: str) -> InputError:
        folder = data_folder()
        target = folder / self.name if folder else f"DIR/{self.name}, then set TREEPRUNE_DATA=DIR"
        return InputError(
            f"Cannot download {self.name}: {cause}. Get {self.url} and put it at {target}."
        )


def public_file(name: str) -> PublicFile:
    """Look up a file's pinned address and checksum."""
    return PublicFile(name, **read_json(packaged("data") / "downloads.json")[name])


def download_corpora(names: Sequence[str]) -> Iterator[Path]:
    """Download the files that these corpora lack, and yield the path of each of their files once.

    Without names, every public corpus is downloaded.
    """
    public = [name for name in CORPORA if CORPORA[name].public_files]
    for name in names:
        if not CORPORA[name].public_files:
            raise InputError(f"{name} needs no download. Choose from: {', '.join(public)}.")
    seen: set[Path] = set()
    for name in names or public:
        for part, _ in CORPORA[name]().parts(1):
            new = [path for path in part.files() if path not in seen]
            seen.update(new)
            yield from new
