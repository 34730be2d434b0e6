"""Word vectors as text: word2vec's and fastText's .vec with a header, or GloVe's without."""

from collections.abc import Container
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from treeprune.errors import InputError, place
from treeprune.files.text import read_lines, unpacked_name


def read_vectors(
    path: Path, *, first: int, wanted: Container[str]
) -> dict[str, NDArray[np.float32]]:
    """Stream the file, and keep its `first` words and the `wanted` ones, lower-cased.

    If a word has several spellings, the first is kept, as these files list frequent words first.
    """
    if unpacked_name(path).suffix.lower() in (".bin", ".model", ".kv"):
        raise InputError(
            f"{path} is binary. Give the vectors as text: gensim writes it with "
            "save_word2vec_format(FILE), and fastText's downloads have a .vec file."
        )
    vectors: dict[str, NDArray[np.float32]] = {}
    size = 0
    for number, line in enumerate(read_lines(path), start=1):
        # str.split would be wrong here, since a word may contain or be a no-break space.
        fields = [field for field in line.replace("\t", " ").split(" ") if field]
        if not fields:
            continue
        if not size and len(fields) == 2 and all(map(str.isdecimal, fields)):
            size = int(fields[1])
            continue
        size = size or len(fields) - 1
        if not 0 < size < len(fields) or (len(fields) > size + 1 and _is_number(fields[-size - 1])):
            raise _malformed_line(path, number, size)
        word = " ".join(fields[:-size]).lower()
        if word not in vectors and (len(vectors) < first or word in wanted):
            try:
                vectors[word] = np.array(fields[-size:], np.float32)
            except ValueError as error:
                raise _malformed_line(path, number, size) from error
            if not np.isfinite(vectors[word]).all():
                raise _malformed_line(path, number, size)
    if not vectors:
        raise InputError(f"{path} holds no word vectors.")
    return vectors


def _is_number(text: str) -> bool:
    return "." in text and text.lstrip("-").replace(".", "", 1).isdecimal()


def _malformed_line(path: Path, line: int, size: int) -> InputError:
    return InputError(
        f"{place(path, line)}: a line must hold a word and then {size or 'its'} finite numbers, "
        "parted by spaces."
    )
