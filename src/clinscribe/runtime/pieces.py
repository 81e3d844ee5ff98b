"""Words as the encoder's word pieces, and its outputs as words again."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import starmap
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from tokenizers import Tokenizer

from clinscribe.errors import ModelError
from clinscribe.language.vocabulary import spell_out
from clinscribe.language.word import CHARACTERS

Floats = NDArray[np.float32]
Ints = NDArray[np.int64]

_MAX_PIECES_IN_A_WORD = 10
# MPNet has both spellings, and was trained with the first.
_SPECIAL = (("<s>", "[CLS]"), ("</s>", "[SEP]"), ("[UNK]", "<unk>"))


@dataclass(frozen=True)
class Batch:
    """Windows padded to one length. Piece `source[i]` of the flattened batch is a part of word `word[i]`."""

    ids: Ints
    mask: Floats
    source: Ints
    word: Ints
    share: Floats


@dataclass(frozen=True)
class _Window:
    ids: list[int]
    first_kept: int
    owners: list[int]


class Piecer:
    def __init__(self, tokenizer_file: Path, length: int = 160, margin: int = 24, spells_out: bool = True) -> None:
        """A window has at most `length` pieces, of which `margin` at each end are only context.

        `spells_out` follows each English abbreviation with its meaning.
        """
        self._length, self._margin, self._spells_out = length, margin, spells_out
        self._tokenizer = Tokenizer.from_file(str(tokenizer_file))
        self._tokenizer.no_padding()
        self._tokenizer.no_truncation()
        self._open, self._close, self._unknown = starmap(self._special, _SPECIAL)
        self._pieces = lru_cache(maxsize=50_000)(self._split)

    def _special(self, *names: str) -> int:
        for id in map(self._tokenizer.token_to_id, names):
            if id is not None:
                return id
        raise ModelError(f"The tokenizer has no {names[0]}. Use a base model of the BERT or RoBERTa kind.")

    def _split(self, word: str) -> list[int]:
        # SentencePiece would put a space before each Chinese character.
        if re.fullmatch(f"[{CHARACTERS}]", word) and (id := self._tokenizer.token_to_id(word)) is not None:
            return [id]
        ids = self._tokenizer.encode(spell_out(word) if self._spells_out else word, add_special_tokens=False).ids
        return ids[:_MAX_PIECES_IN_A_WORD] or [self._unknown]

    def is_whole(self, word: str) -> bool:
        """Whether the word is common enough to be a piece by itself."""
        return self._tokenizer.token_to_id(word) is not None

    def batches(self, texts: Sequence[Sequence[str]], size: int = 640) -> Iterator[Batch]:
        """Words are numbered through all the texts. Windows of like length go together, to save padding."""
        windows: list[_Window] = []
        sizes: list[int] = []
        for text in texts:
            pieces = [self._pieces(word) for word in text]
            owners = [index for index, word in enumerate(pieces, len(sizes)) for _ in word]
            windows += self._windows([id for word in pieces for id in word], owners)
            sizes += map(len, pieces)
        shares = np.reciprocal(np.array(sizes, dtype=np.float32))
        group: list[_Window] = []
        for window in sorted(windows, key=lambda window: -len(window.ids)):
            width = len(group[0].ids) if group else 0
            if group and (width * (len(group) + 1) > size or len(window.ids) < 0.8 * width):
                yield _pad(group, shares)
                group = []
            group.append(window)
        if group:
            yield _pad(group, shares)

    def _windows(self, ids: list[int], owners: list[int]) -> Iterator[_Window]:
        """Each piece is read from exactly one window, where it has context on both sides."""
        margin = self._margin
        inner = len(ids) - 2 * margin
        count = max(1, -(-inner // (self._length - 2 * margin)))
        edges = [0, *(margin + inner * step // count for step in range(1, count)), len(ids)]
        for start, end in zip(edges, edges[1:], strict=False):
            first = max(0, start - margin)
            yield _Window([self._open, *ids[first : end + margin], self._close], start - first + 1, owners[start:end])


def _pad(windows: list[_Window], shares: Floats) -> Batch:
    width = len(windows[0].ids)
    ids = np.zeros((len(windows), width), dtype=np.int64)
    mask = np.zeros(ids.shape, dtype=np.float32)
    source: list[int] = []
    for line, window in enumerate(windows):
        ids[line, : len(window.ids)] = window.ids
        mask[line, : len(window.ids)] = 1
        first = line * width + window.first_kept
        source += range(first, first + len(window.owners))
    word = np.array([owner for window in windows for owner in window.owners], dtype=np.int64)
    return Batch(ids, mask, np.array(source, dtype=np.int64), word, shares[word])
