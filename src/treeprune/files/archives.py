"""Read a corpus's files from its folder or archive. Nothing is ever unpacked to disk."""

import lzma
import re
import tarfile
from collections.abc import Iterator
from pathlib import Path, PurePath

from treeprune.errors import InputError
from treeprune.files import limits
from treeprune.files.locations import data_folder
from treeprune.files.text import decode_text, read_text


def corpus_files(corpus: str, pattern: str) -> Iterator[tuple[PurePath, str]]:
    """Yield the path and text of each matching file in TREEPRUNE_DATA's NAME/ or NAME.tar.xz."""
    folder = (data_folder() or Path("$TREEPRUNE_DATA")) / corpus
    archive, wanted = folder.with_suffix(".tar.xz"), re.compile(f"(.*/)?({pattern})")
    if folder.is_dir():
        for path in folder.rglob("*"):
            if wanted.fullmatch(path.as_posix()):
                yield path, read_text(path)
    elif archive.is_file():
        try:
            yield from _members(archive, wanted)
        except (tarfile.TarError, lzma.LZMAError, EOFError, OSError) as error:
            raise InputError(f"{archive} is cut off or damaged. Get it again.") from error
    else:
        raise InputError(f"Put {corpus.upper()} in {folder}. docs/models.md gives its source.")


def _members(archive: Path, wanted: re.Pattern[str]) -> Iterator[tuple[PurePath, str]]:
    unpacked = 0
    with tarfile.open(archive) as members:
        for member in members:
            if (unpacked := unpacked + member.size) > limits.UNPACKED_BYTES:
                most, advice = limits.UNPACKED_BYTES, "Unpack it yourself."
                raise limits.too_large(archive, "the unpacked archive", most, "bytes", advice)
            # Links are skipped, so none can lead to a file outside the archive.
            if member.isfile() and wanted.fullmatch(member.name):
                file = members.extractfile(member)
                yield PurePath(member.name), decode_text(file, member.name)  # type: ignore[arg-type]
