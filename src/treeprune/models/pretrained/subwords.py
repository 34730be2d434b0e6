"""Words as an encoder's subwords, in overlapping windows where a sentence is too long."""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import accumulate, chain
from typing import Any

import torch
from torch import Tensor

MOST_SUBWORDS_A_WORD = 16
_WORD_CHARACTERS = 40
_SPELLING = {"``": '"', "''": '"', "`": "'", "---": "--", "-LRB-": "(", "-RRB-": ")"}
_UNSPACED = frozenset(",.;:?!")


def windows(subwords: int, size: int) -> Iterator[tuple[range, range]]:
    """Yield each window, and the part of it that no other window has nearer its middle."""
    margin = size // 4
    done = 0
    while done < subwords:
        start = max(0, min(done - margin, subwords - size))
        stop = min(start + size, subwords)
        answered = stop if stop == subwords else stop - margin
        yield range(start, stop), range(done, answered)
        done = answered


class Subwords:
    def __init__(self, tokenizer: Any, window: int) -> None:
        """`window` counts the encoder's start and stop tokens."""
        self.tokenizer, self.window = tokenizer, window
        probe = tokenizer("a", return_special_tokens_mask=True)
        ordinary = [n for n, special in enumerate(probe["special_tokens_mask"]) if not special]
        self.start = probe["input_ids"][: ordinary[0]]
        self.stop = probe["input_ids"][ordinary[-1] + 1 :]
        self.size = window - len(self.start) - len(self.stop)
        self.of_word = lru_cache(maxsize=100_000)(self._of_word)

    def __deepcopy__(self, memo: object) -> "Subwords":
        return self

    def __reduce__(self) -> tuple[Any, ...]:
        return Subwords, (self.tokenizer, self.window)

    def _of_word(self, word: str) -> list[int]:
        """Return at least one subword, so that every word has a state."""
        if word == "<unk>" and self.tokenizer.unk_token_id is not None:
            return [self.tokenizer.unk_token_id]
        text = " " * (word not in _UNSPACED) + _SPELLING.get(word, word)[:_WORD_CHARACTERS]
        ids: list[int] = self.tokenizer(text, add_special_tokens=False)["input_ids"]
        return ids[:MOST_SUBWORDS_A_WORD] or self.tokenizer("-")["input_ids"][len(self.start) :][:1]

    def encode(self, sentences: Sequence[Sequence[str]]) -> tuple[Tensor, Tensor, Tensor, Tensor]:
        """Return the ids and their mask, [windows, subwords]; each window's sentence; and for each
        word the window and column of its last subword, [2, words].
        """
        rows: list[list[int]] = []
        owners, places = [], []
        for owner, words in enumerate(sentences):
            pieces = list(map(self.of_word, words))
            ids = list(chain.from_iterable(pieces))
            place_of: list[tuple[int, int]] = []
            for window, own in windows(len(ids), self.size):
                place_of += [(len(rows), len(self.start) + n - window.start) for n in own]
                rows.append([*self.start, *ids[window.start : window.stop], *self.stop])
                owners.append(owner)
            places += [place_of[end - 1] for end in accumulate(map(len, pieces))]
        width, pad = max(map(len, rows)), self.tokenizer.pad_token_id or 0
        padded = torch.tensor([row + [pad] * (width - len(row)) for row in rows])
        mask = torch.arange(width) < torch.tensor([len(row) for row in rows])[:, None]
        return padded, mask.long(), torch.tensor(owners), torch.tensor(places).T
