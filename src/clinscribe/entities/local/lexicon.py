"""How each known term is usually labelled. The network takes this as a hint, not as a rule."""

import hashlib
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray
from Stemmer import Stemmer

from clinscribe.entities.passage import UNLABELLED, Passage, placed
from clinscribe.entities.syllables import rough_sound, table
from clinscribe.language.numbers import NUMBER_NAMES
from clinscribe.runtime.cache import Arrays
from clinscribe.runtime.pieces import Floats

Terms = Mapping[str, Sequence[tuple[str, ...]]]

_SPELLINGS = ("exact", "rough")
_MIXER = np.uint64(0x9E3779B97F4A7C15)
_LISTED = 1.5  # a term list counts for this many labelled uses
_LIKELY = 0.3
_PLACES = 4  # a word is alone in its term, or its first, middle or last


@dataclass(frozen=True)
class Lexicon:
    """Terms are kept as hashes, so that a model holds no sentence or name from its corpus in readable form."""

    arrays: Arrays
    language: str | None
    longest: int

    @classmethod
    def learn(
        cls, passages: Sequence[Passage], terms: Terms, types: Sequence[str], language: str | None, longest: int
    ) -> Lexicon:
        # An entry of no weight, so that a lexicon is never empty.
        words = [""]
        uses: list[tuple[int, int, int, float]] = [(0, 1, 0, 0)]
        covered: list[tuple[int, int]] = []
        for passage in passages:
            for _, part in placed(passage):
                if part.type:
                    covered.append((len(words), len(part.words)))
                if part.type and part.type != UNLABELLED:
                    uses.append((len(words), len(part.words), types.index(part.type), 1))
                words += part.words
            words.append("")
        is_free = np.ones((len(words), longest), dtype=bool)
        for start, length in covered:
            for inside in range(length):
                is_free[start + inside, : length - inside] = False
        for type, listed in terms.items():
            for term in listed:
                uses.append((len(words), len(term), types.index(type), _LISTED))
                words += term
        starts, lengths, kinds, weights = map(np.array, zip(*(use for use in uses if use[1] <= longest), strict=True))
        arrays: Arrays = {}
        for spelling, hashes in zip(_SPELLINGS, _hashes(words, language, longest), strict=True):
            keys, rows = np.unique(hashes[starts, lengths - 1], return_inverse=True)
            counts = np.zeros((len(keys), len(types)))
            np.add.at(counts, (rows, kinds), weights)
            found, is_known = _find(keys, hashes[: len(is_free)][is_free])
            seen = counts.sum(1) + np.bincount(found[is_known], minlength=len(keys))
            hints = np.column_stack([counts / (seen[:, None] + 0.5), np.minimum(np.log1p(seen) / 5, 1)])
            arrays |= {f"{spelling}.keys": keys, f"{spelling}.hints": np.round(255 * hints).astype(np.uint8)}
        return cls(arrays, language, longest)

    def hints(self, words: Sequence[str]) -> tuple[Floats, Floats]:
        """For each span, by its first word and its length, and for each word, by its place in the terms around it."""
        layers = []
        for spelling, hashes in zip(_SPELLINGS, _hashes(words, self.language, self.longest), strict=True):
            rows, is_known = _find(self.arrays[f"{spelling}.keys"], hashes)
            is_known &= np.add.outer(np.arange(len(words)), np.arange(self.longest)) < len(words)
            layers.append(self.arrays[f"{spelling}.hints"][rows] * is_known[..., None])
        layers.append(layers[0] * _outermost(layers[0][..., :-1].max(-1) > 255 * _LIKELY)[..., None])
        by_span = np.concatenate(layers, -1) / np.float32(255)

        by_word = np.zeros((len(words), _PLACES, by_span.shape[-1]), dtype=np.float32)
        by_word[:, 0] = by_span[:, 0]
        for start, extra in zip(*np.nonzero(layers[1][:, 1:, -1]), strict=True):
            last = start + extra + 1
            for place in (by_word[start, 1], by_word[start + 1 : last, 2], by_word[last, 3]):
                np.maximum(place, by_span[start, extra + 1], out=place)
        return by_span, by_word.reshape(len(words), -1)


def _outermost(is_term: NDArray[np.bool]) -> NDArray[np.bool]:
    """The terms that lie inside no other."""
    ends = np.where(is_term, np.add.outer(np.arange(len(is_term)), np.arange(is_term.shape[1])), -1)
    furthest = ends.max(1)
    before = np.concatenate([[-1], np.maximum.accumulate(furthest)[:-1]])
    return is_term & (ends == furthest[:, None]) & (ends > before[:, None])


def _find(keys: NDArray[np.uint64], wanted: NDArray[np.uint64]) -> tuple[NDArray[np.intp], NDArray[np.bool]]:
    rows = np.searchsorted(keys, wanted) % len(keys)
    return rows, keys[rows] == wanted


def _hashes(words: Sequence[str], language: str | None, longest: int) -> NDArray[np.uint64]:
    """By spelling, first word and length."""
    alone = np.array([_word_hashes(word, language) for word in words] + [(0, 0)] * longest, dtype=np.uint64).T
    spans = [alone[:, : len(words)]]
    for extra in range(1, longest):
        spans.append(spans[-1] * _MIXER + alone[:, extra : extra + len(words)])
    return np.stack(spans, -1)


@lru_cache(maxsize=50_000)
def _word_hashes(word: str, language: str | None) -> tuple[int, ...]:
    rough = rough_sound(word) if language == "vi" else Stemmer("english").stemWord(word)
    # Any number stands for every other, so that a few amounts teach the shape of all.
    is_number = word in (table("vietnamese")["numbers"] if language == "vi" else NUMBER_NAMES)
    rough = "0" if is_number else re.sub(r"\d[\d.,]*", "0", rough)
    spellings = (spelling.encode() for spelling in (word, rough))
    return tuple(int.from_bytes(hashlib.blake2b(spelling, digest_size=8).digest()) for spelling in spellings)
