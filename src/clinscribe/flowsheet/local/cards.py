"""Rows as the model reads them: by name and options, never by id.

A card is a row's name with some of its options. A row has several if it has synonyms or a long list of options.
A target is one thing that speech can point to: an option, or the row itself if it takes a number or text.
"""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from clinscribe.flowsheet.row import Row
from clinscribe.language.amounts import find_amounts
from clinscribe.language.vocabulary import stems, table
from clinscribe.language.words import split_words
from clinscribe.runtime.pieces import Floats

_MAX_OPTIONS = 14
_MAX_PHRASE_WORDS = 20
_BELOW = re.compile(r"<|≤|\b(less|under|below|fewer|up to)\b")
_ABOVE = re.compile(r">|≥|\b(more|greater|over|above|longer)\b")
_INCLUSIVE = re.compile(r"[≤≥=]|\b(or|up to)\b")
_BETWEEN = re.compile(r"(\d+(?:\.\d+)?) (?:% )?(?:-|to) (\d+(?:\.\d+)?)")


@dataclass(frozen=True)
class Phrase:
    """A name or an option, with what can be compared to speech without a model."""

    words: tuple[str, ...]
    stems: frozenset[str]
    numbers: frozenset[float]
    interval: tuple[float, float] | None
    sides: frozenset[str]


@lru_cache(maxsize=50_000)
def phrase(text: str) -> Phrase:
    words = split_words(text.replace("_", " "))[:_MAX_PHRASE_WORDS]
    said = tuple(word.text for word in words) or ("?",)
    numbers = [amount.value for amount in find_amounts(words, 0, len(words))]
    return Phrase(said, stems_of(said), frozenset(numbers), _interval(" ".join(said), numbers), sides_of(said))


def stems_of(words: Iterable[str]) -> frozenset[str]:
    return frozenset().union(*map(stems, words))


def sides_of(words: Sequence[str]) -> frozenset[str]:
    # "2 L" is litres, and "L/min" too.
    neighbours = zip(("", *words), words, (*words[1:], ""), strict=False)
    said = stems_of(w for before, w, after in neighbours if w != "l" or not (before[-1:].isdigit() or after == "/"))
    return frozenset(side for side, cues in _side_stems().items() if cues & said)


@lru_cache(maxsize=1)
def _side_stems() -> dict[str, frozenset[str]]:
    return {side: stems_of(cues) for side, cues in table("words")["sides"].items()}


def _interval(text: str, numbers: list[float]) -> tuple[float, float] | None:
    if between := _BETWEEN.search(text):
        return float(between[1]), float(between[2])
    margin = 0 if _INCLUSIVE.search(text) else 1e-6
    if numbers and _BELOW.search(text):
        return -math.inf, numbers[-1] - margin
    if numbers and _ABOVE.search(text):
        return numbers[-1] + margin, math.inf
    return None


@dataclass(frozen=True)
class Card:
    """Its slots, counted from `first_slot`, are: the whole name, each of `name_words`, and each option."""

    row: Row
    name: Phrase
    name_words: tuple[str, ...]
    options: tuple[str, ...]
    first_slot: int
    first_target: int


class Deck:
    """All the cards of a flowsheet, as flat arrays.

    Slot `i` is the mean of the encoded words `slot_words[slot_starts[i]:slot_starts[i + 1]]`.
    """

    def __init__(self, rows: Iterable[Row]) -> None:
        self.cards: list[Card] = []
        self.texts: list[list[str]] = []
        self._word_count = 0
        self._slots: list[range] = []
        self._targets: list[tuple[int, int, int]] = []
        for row in rows:
            chunks = -(-len(row.options) // _MAX_OPTIONS) or 1
            size = -(-len(row.options) // chunks)
            for name in (row.name, *row.synonyms):
                for chunk in range(chunks):
                    self._add(row, name, row.options[chunk * size : (chunk + 1) * size])
        self.slot_words = np.array([word for slot in self._slots for word in slot])
        self.slot_starts = np.cumsum([0, *map(len, self._slots)])
        self.target_card, self.target_slot, self.target_name_slot = np.array(self._targets).T
        self.first_targets = np.array([card.first_target for card in self.cards])
        self._postings = self._index_stems()

    def _add(self, row: Row, written_name: str, options: tuple[str, ...]) -> None:
        name = phrase(written_name)
        text = [*phrase(row.group).words[:6], "|"] if row.group else []
        first_name_word = self._word_count + len(text)
        unit = ("(", *phrase(row.unit).words, ")") if row.unit and row.unit not in written_name else ()
        text += (*name.words, *unit)
        kept = {index: word for index, word in enumerate(text, self._word_count) if word not in "()[]:,|"}
        first_slot = len(self._slots)
        self._slots.append(range(first_name_word, first_name_word + len(name.words)))
        self._slots += (range(index, index + 1) for index in kept)
        card = len(self.cards)
        self.cards.append(Card(row, name, tuple(kept.values()), options, first_slot, len(self._targets)))
        if not options:
            self._targets.append((card, first_slot, first_slot))
        for position, option in enumerate(options):
            text.append(";" if position else ":")
            start = self._word_count + len(text)
            text += phrase(option).words
            self._targets.append((card, len(self._slots), first_slot))
            self._slots.append(range(start, self._word_count + len(text)))
        self.texts.append(text)
        self._word_count += len(text)

    def _index_stems(self) -> dict[str, tuple[np.ndarray, Floats]]:
        """For each stem, the targets that hold it and its share of their name or option. Rare stems weigh more."""
        spread = Counter(
            stem for card in self.cards for stem in card.name.stems.union(*(phrase(o).stems for o in card.options))
        )
        rarity = {stem: math.log(1 + len(self.cards) / count) for stem, count in spread.items()}
        shares: defaultdict[str, defaultdict[int, float]] = defaultdict(lambda: defaultdict(float))
        for card in self.cards:
            for target, option in enumerate(card.options or (None,), card.first_target):
                for part in (card.name, card.name if option is None else phrase(option)):
                    total = sum(rarity[stem] for stem in sorted(part.stems))
                    for stem in part.stems:
                        shares[stem][target] += rarity[stem] / total / 2
        return {
            stem: (np.array(list(held)), np.array(list(held.values()), dtype=np.float32))
            for stem, held in shares.items()
        }

    def has_word(self, word: str) -> bool:
        """Whether a row's name or an option holds it, in any form."""
        return not self._postings.keys().isdisjoint(stems(word))

    def row_of(self, target: int) -> Row:
        return self.cards[self.target_card[target]].row

    def overlap(self, said: frozenset[str]) -> Floats:
        """How much of each target's wording was said, from 0 to 1."""
        result = np.zeros(len(self.target_card), dtype=np.float32)
        for stem in sorted(said & self._postings.keys()):
            targets, shares = self._postings[stem]
            result[targets] += shares
        return result
