"""The reader's input: one statement, in its context, beside one card."""

import math
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from enum import IntEnum, auto
from functools import lru_cache

import numpy as np

from clinscribe.flowsheet.local.cards import Card, Phrase, phrase, sides_of, stems_of
from clinscribe.flowsheet.local.statements import Statement
from clinscribe.flowsheet.row import ValueType
from clinscribe.language.amounts import Amount
from clinscribe.language.units import convert
from clinscribe.language.vocabulary import cues, stems
from clinscribe.runtime.pieces import Floats, Ints

# Numbers that speech can give without saying them: "denies pain", "had a bowel movement", "ate everything".
IMPLIED = (0.0, 1.0, 100.0)
# The reader's first output at each position is "this is charted". At the name's slot, the others are IMPLIED.
OUTPUT_COUNT = 1 + len(IMPLIED)

_WORDS_BEFORE, _WORDS_AFTER = 7, 3
_WORDS_OF_TOPIC = 30
_BATCH_POSITIONS = 600
_SLASHES = ("/", "over", "on", "of")


class Feature(IntEnum):
    """What is known about a position without a model. Changing this list means training again."""

    BEFORE = 0
    INSIDE = auto()
    AFTER = auto()
    NAME = auto()
    NAME_WORD = auto()
    OPTION = auto()
    NUMERIC = auto()
    SINGLE_SELECT = auto()
    MULTI_SELECT = auto()
    STRING = auto()
    NEAR_START = auto()
    NEAR_END = auto()
    IN_NAME = auto()
    IN_OPTIONS = auto()
    AMOUNT = auto()
    SIZE = auto()
    FRACTIONAL = auto()
    UNIT_FITS = auto()
    UNIT_CLASHES = auto()
    SAID = auto()
    SAID_NEARBY = auto()
    ALL_SAID = auto()
    OWN_WORDS_SAID = auto()
    NUMBER_FITS = auto()
    NUMBER_CLASHES = auto()
    INTERVAL_FITS = auto()
    SIDE_FITS = auto()
    SIDE_CLASHES = auto()
    BOTH_SIDES = auto()
    SIDE_FITS_NEARBY = auto()
    SIDE_CLASHES_NEARBY = auto()
    SAID_EARLIER = auto()
    NEGATIVE = auto()
    AFTER_NEGATION = auto()
    BOTH_NEGATIVE = auto()
    HAS_NEGATION = auto()
    CLOCK = auto()
    ABOVE_SLASH = auto()
    BELOW_SLASH = auto()
    AFTER_NAME = auto()
    BEFORE_NAME = auto()
    ONLY_AMOUNT = auto()


class Heard:
    """A statement with its context, prepared once for all the cards that it meets."""

    def __init__(self, statement: Statement, first_word: int = 0) -> None:
        self.statement = statement
        start, end = statement.start, statement.end
        self.first = max(0, start - _WORDS_BEFORE)
        said = [word.text for word in statement.dictation[self.first : end + _WORDS_AFTER]]
        self.inside = slice(start - self.first, end - self.first)
        self.word_stems = [stems(word) for word in said]
        self.stems, self.stems_nearby = stems_of(said[self.inside]), stems_of(said)
        self.sides, self.sides_nearby = sides_of(said[self.inside]), sides_of(said[: self.inside.start])
        self.stems_earlier = stems_of(w.text for w in statement.dictation[max(0, start - _WORDS_OF_TOPIC) : start])
        self.numbers = {amount.value for amount in statement.amounts}
        self.index = np.arange(len(said)) + self.first + first_word

        self.features = features = np.zeros((len(said), len(Feature)), dtype=np.float32)
        features[: self.inside.start, Feature.BEFORE] = 1
        features[self.inside, Feature.INSIDE] = 1
        features[self.inside.stop :, Feature.AFTER] = 1
        features[:, Feature.NEAR_START] = 2 / (2 + abs(np.arange(len(said)) - self.inside.start))
        features[:, Feature.NEAR_END] = 2 / (2 + abs(np.arange(len(said)) - self.inside.stop + 1))
        features[[index - self.first for index in statement.clock], Feature.CLOCK] = 1

        reach = 0.0
        negated: set[str] = set()
        for at, word in enumerate(said):
            reach = 0 if word in (".", "but") or at == self.inside.start and reach < 0.7 else reach
            features[at, Feature.AFTER_NEGATION] = reach
            if reach > 0.4 and self.inside.start <= at < self.inside.stop:
                negated |= self.word_stems[at]
            features[at, Feature.NEGATIVE] = word in cues("negations")
            reach = 1 if word in cues("negations") else 0.8 * reach
        self.negated = negated
        self.has_negation = not cues("negations").isdisjoint(said[self.inside])

        for amount, following in zip(statement.amounts, statement.amounts[1:], strict=False):
            between = [word.text for word in statement.dictation[amount.end : following.start] if word.text != "out"]
            if len(between) == 1 and between[0] in _SLASHES and not following.unit or between in (["/"], ["over"]):
                features[self.position(amount), Feature.ABOVE_SLASH] = 1
                features[self.position(following), Feature.BELOW_SLASH] = 1
        for amount in statement.amounts:
            at = self.position(amount)
            features[at, Feature.ONLY_AMOUNT] = len(statement.amounts) == 1
            features[at, Feature.AMOUNT] = 1
            features[at, Feature.SIZE] = min(math.log10(1 + abs(amount.value)), 4) / 2
            features[at, Feature.FRACTIONAL] = amount.value % 1 != 0

    @property
    def has_content(self) -> bool:
        return bool(self.stems or self.numbers)

    def position(self, amount: Amount) -> int:
        return amount.head - self.first


@dataclass(frozen=True)
class Pair:
    """Its positions are the heard words, then the card's slots."""

    heard: Heard
    card: Card

    @property
    def name_position(self) -> int:
        return len(self.heard.index)

    @property
    def first_option_position(self) -> int:
        return self.name_position + 1 + len(self.card.name_words)

    def __len__(self) -> int:
        return self.first_option_position + len(self.card.options)


@dataclass(frozen=True)
class PairBatch:
    """`index` points into the vectors of all words, followed by those of all slots."""

    members: list[int]
    index: Ints
    features: Floats


def batch_pairs(pairs: Sequence[Pair], word_count: int) -> Iterator[PairBatch]:
    order = sorted(range(len(pairs)), key=lambda member: -len(pairs[member]))
    start = 0
    while start < len(order):
        width = len(pairs[order[start]])
        members = order[start : start + max(1, _BATCH_POSITIONS // width)]
        start += len(members)
        index = np.zeros((len(members), width), dtype=np.int64)
        features = np.zeros((len(members), width, len(Feature)), dtype=np.float32)
        for line, member in enumerate(members):
            pair = pairs[member]
            name, end = pair.name_position, len(pair)
            index[line, :name] = pair.heard.index
            index[line, name:end] = np.arange(end - name) + word_count + pair.card.first_slot
            _describe(pair, features[line, :end])
        yield PairBatch(members, index, features)


def _describe(pair: Pair, features: Floats) -> None:
    heard, card = pair.heard, pair.card
    name, first_option = pair.name_position, pair.first_option_position
    option_stems, own_stems = _option_stems(card.options)
    features[:name] = heard.features
    features[name, Feature.NAME] = 1
    features[name + 1 : first_option, Feature.NAME_WORD] = 1
    features[first_option:, Feature.OPTION] = 1
    features[:, Feature[card.row.value_type]] = 1

    naming = [at for at, word in enumerate(heard.word_stems) if word & card.name.stems]
    features[naming, Feature.IN_NAME] = 1
    for at, word in enumerate(heard.word_stems):
        if word & option_stems:
            features[at, Feature.IN_OPTIONS] = 1
    wanted = card.row.measured_in if card.row.value_type == ValueType.NUMERIC else None
    for amount in heard.statement.amounts:
        at = heard.position(amount)
        features[at, Feature.AFTER_NAME] = max((2 / (1 + at - word) for word in naming if word < at), default=0)
        features[at, Feature.BEFORE_NAME] = max((2 / (1 + word - at) for word in naming if word > at), default=0)
        if wanted and amount.unit:
            fits = convert(amount.value, amount.unit, wanted) is not None
            features[at, Feature.UNIT_FITS if fits else Feature.UNIT_CLASHES] = 1
        if any(amount.value in phrase(option).numbers for option in card.options):
            features[at, Feature.IN_OPTIONS] = 1

    _compare(heard, card.name, features[name])
    for at, name_word in enumerate(card.name_words, name + 1):
        _compare_stems(heard, stems(name_word), features[at])
    for at, (option, own) in enumerate(zip(card.options, own_stems, strict=True), first_option):
        _compare(heard, phrase(option), features[at])
        if own & heard.stems:
            features[at, Feature.OWN_WORDS_SAID] = len(own & heard.stems) / len(own)


@lru_cache(maxsize=20_000)
def _option_stems(options: tuple[str, ...]) -> tuple[frozenset[str], list[frozenset[str]]]:
    """The stems of all options, and for each option those that no other has."""
    spread = Counter(stem for option in options for stem in phrase(option).stems)
    return frozenset(spread), [frozenset(s for s in phrase(option).stems if spread[s] == 1) for option in options]


def _compare_stems(heard: Heard, written: frozenset[str], features: Floats) -> None:
    if nearby := written & heard.stems_nearby:
        features[Feature.SAID] = len(written & heard.stems) / len(written)
        features[Feature.SAID_NEARBY] = len(nearby) / len(written)
        features[Feature.ALL_SAID] = written <= heard.stems
        features[Feature.AFTER_NEGATION] = not written.isdisjoint(heard.negated)
    if earlier := written & heard.stems_earlier:
        features[Feature.SAID_EARLIER] = len(earlier) / len(written)


def _compare(heard: Heard, written: Phrase, features: Floats) -> None:
    _compare_stems(heard, written.stems, features)
    features[Feature.HAS_NEGATION] = heard.has_negation
    if not cues("negations").isdisjoint(written.words):
        features[Feature.NEGATIVE] = 1
        features[Feature.BOTH_NEGATIVE] = heard.has_negation
    if written.numbers and heard.numbers:
        shared = len(written.numbers & heard.numbers) / len(written.numbers)
        features[Feature.NUMBER_FITS] = shared
        features[Feature.NUMBER_CLASHES] = not shared
        if written.interval:
            low, high = written.interval
            features[Feature.INTERVAL_FITS] = 1 if any(low <= number <= high for number in heard.numbers) else -1
    if sides := written.sides - {"both"}:
        features[Feature.BOTH_SIDES] = "both" in heard.sides
        for said, fits, clashes in (
            (heard.sides - {"both"}, Feature.SIDE_FITS, Feature.SIDE_CLASHES),
            (heard.sides_nearby - {"both"}, Feature.SIDE_FITS_NEARBY, Feature.SIDE_CLASHES_NEARBY),
        ):
            if said:
                features[fits if said & sides else clashes] = 1
