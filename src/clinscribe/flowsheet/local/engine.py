"""The local engine: cut a dictation into statements, retrieve rows for each, and score every value they could take."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field

import numpy as np

from clinscribe.flowsheet.local import retrieval
from clinscribe.flowsheet.local.cards import Deck
from clinscribe.flowsheet.local.pairs import IMPLIED, Heard, Pair, PairBatch, batch_pairs
from clinscribe.flowsheet.local.statements import CURRENT, OPENS, TAG_COUNT, Statement, cut
from clinscribe.flowsheet.local.values import number_for, text_for
from clinscribe.flowsheet.row import Row, ValueType
from clinscribe.flowsheet.sheet import Flowsheet
from clinscribe.flowsheet.unit_rows import without_unit_rows
from clinscribe.language.amounts import Amount
from clinscribe.language.speech import Speech
from clinscribe.language.units import Unit
from clinscribe.runtime.cache import cached
from clinscribe.runtime.concurrency import in_order
from clinscribe.runtime.model import Model
from clinscribe.runtime.odds import probability, softmax
from clinscribe.runtime.pieces import Floats

_MAX_CARDS, _ALWAYS_READ = 12, 2
_MAX_RETRIEVAL_GAP, _MIN_RETRIEVAL = 5.0, 4.0
_HARDLY_CURRENT = 0.03
_NEAREST = 3
_MIN_LOGIT = -5.0
_STATEMENTS_AT_ONCE = 128


@dataclass
class Candidate:
    """One value that one statement might give a row. `confidence` is set by the judge."""

    statement: int
    row: Row
    target: int
    value: float | str
    logit: float
    row_logit: float
    position_features: Floats
    name_features: Floats
    amount: Amount | None = None
    unit: Unit | None = None
    unit_label: str | None = None
    flags: tuple[str, ...] = ()
    row_vector: Floats = field(default_factory=lambda: np.zeros(0, np.float32))
    retrieval: float = 0
    retrieval_gap: float = 0
    confidence: float = 0


@dataclass
class Reading:
    """All that the networks make of a dictation. `standings` holds each word's probabilities."""

    dictation: Speech
    statements: list[Statement]
    standings: Floats
    vectors: Floats
    word_vectors: Floats
    candidates: list[Candidate] = field(default_factory=list)
    withdrawn: set[int] = field(default_factory=set)  # statements that a later one corrected
    units: dict[str, str] | None = None  # an LLM's options for the rows that hold a unit

    def set_confidences(self, odds: Floats) -> None:
        for candidate, confidence in zip(self.candidates, probability(odds).tolist(), strict=True):
            candidate.confidence = confidence

    def standing(self, statement: int) -> Floats:
        said = self.statements[statement]
        return self.standings[said.start : said.end].mean(0)


# For each of some statements, the targets that it should be read against whatever retrieval thinks.
Suggest = Callable[[Reading, slice], list[list[int]]]


class LocalEngine:
    def __init__(self, flowsheet: Flowsheet, model: Model) -> None:
        self.model = model
        self.deck = Deck(without_unit_rows(flowsheet))
        key = (model.engine, self.deck.texts, self.deck.slot_starts.tolist())
        self._slots = cached("flowsheet", key, self._encode_slots)["slots"]
        self._targets = retrieval.target_vectors(self.deck, self._slots)
        self._names = retrieval.unit_length(self._slots[[card.first_slot for card in self.deck.cards]])
        self.width: int = self._slots.shape[1]

    def _encode_slots(self) -> dict[str, np.ndarray]:
        deck = self.deck
        words = self.model.encode(deck.texts)[deck.slot_words, :-TAG_COUNT]
        sums = np.add.reduceat(words, deck.slot_starts[:-1])
        return {"slots": sums / np.diff(deck.slot_starts).astype(np.float32)[:, None]}

    def scores(self, heard: list[Heard], vectors: Floats) -> Floats:
        return retrieval.target_scores(vectors, self._targets, retrieval.overlaps(self.deck, heard))

    def nearest(self, reading: Reading, which: slice) -> list[list[int]]:
        """Each statement's closest targets."""
        scores = self.scores([Heard(statement) for statement in reading.statements[which]], reading.vectors[which])
        return np.argsort(-scores, axis=1)[:, :_NEAREST].tolist()

    def read(self, dictation: Speech) -> Reading:
        return self.weigh(self.listen(dictation))

    def listen(self, dictation: Speech) -> Reading:
        """The statements, as yet with no candidates."""
        if not dictation.words:
            return Reading(dictation, [], np.zeros((0, OPENS), np.float32), self._targets[:0], self._targets[:0])
        encoded = self.model.encode([[word.text for word in dictation.words]])
        words, tags = encoded[:, :-TAG_COUNT], encoded[:, -TAG_COUNT:]
        statements = cut(dictation.words, tags, dictation.speaker_changes)
        sums = np.array([words[said.start : said.end].sum(0) for said in statements]).reshape(-1, words.shape[1])
        return Reading(dictation, statements, softmax(tags[:, :OPENS]), retrieval.unit_length(sums), words)

    def weigh(self, reading: Reading, suggest: Suggest | None = None) -> Reading:
        for first in range(0, len(reading.statements), _STATEMENTS_AT_ONCE):
            reading.candidates += self._candidates(reading, slice(first, first + _STATEMENTS_AT_ONCE), suggest)
        reading.candidates.sort(key=lambda candidate: (candidate.statement, candidate.target))
        return reading

    def _candidates(self, reading: Reading, which: slice, suggest: Suggest | None) -> Iterator[Candidate]:
        heard = [Heard(statement) for statement in reading.statements[which]]
        first, words = which.start, reading.word_vectors
        overlap = retrieval.overlaps(self.deck, heard)
        scores = retrieval.target_scores(reading.vectors[which], self._targets, overlap)
        best = scores.max(1)
        by_card, is_worded = retrieval.card_scores(self.deck, scores), retrieval.card_scores(self.deck, overlap) > 0
        suggested = suggest(reading, which) if suggest else [[] for _ in heard]
        lines, pairs = [], []
        for line, each in enumerate(heard):
            current = reading.standing(first + line)[CURRENT]
            near = _worth_reading(by_card[line], is_worded[line], current) if each.has_content else []
            for card in dict.fromkeys([*near, *self.deck.target_card[suggested[line]]]):
                lines.append(line)
                pairs.append(Pair(each, self.deck.cards[card]))

        def read(batch: PairBatch) -> tuple[PairBatch, Floats]:
            is_word = batch.index < len(words)
            inputs = self._slots[np.where(is_word, 0, batch.index - len(words))]
            inputs[is_word] = words[batch.index[is_word]]
            return batch, self.model.run("reader", vectors=inputs, features=batch.features)

        for batch, logits in in_order(read, batch_pairs(pairs, len(words)), self.model.threads):
            for member, outputs, features in zip(batch.members, logits, batch.features, strict=True):
                line = lines[member]
                for candidate in _values(first + line, pairs[member], outputs, features, reading.dictation):
                    if candidate.logit > _MIN_LOGIT or candidate.target in suggested[line]:
                        candidate.retrieval = float(scores[line, candidate.target])
                        candidate.retrieval_gap = candidate.retrieval - float(best[line])
                        candidate.row_vector = self._names[self.deck.target_card[candidate.target]]
                        yield candidate


def _worth_reading(scores: Floats, is_worded: np.ndarray, current: float) -> list[int]:
    """The cards closest to a statement, less those that the reader would almost surely turn down."""
    near = np.flatnonzero(scores > scores.max() - _MAX_RETRIEVAL_GAP)
    near = near[np.argsort(-scores[near], kind="stable")[:_MAX_CARDS]]
    is_likely = (is_worded[near] | (scores[near] > _MIN_RETRIEVAL)) & (current > _HARDLY_CURRENT)
    is_likely[:_ALWAYS_READ] = True
    return near[is_likely].tolist()


def _values(statement: int, pair: Pair, outputs: Floats, features: Floats, dictation: Speech) -> Iterator[Candidate]:
    card, heard, name = pair.card, pair.heard, pair.name_position
    row, logits = card.row, outputs[:, 0].tolist()

    def candidate(value: float | str, logit: float, at: int, option: int = 0) -> Candidate:
        target = card.first_target + option
        return Candidate(statement, row, target, value, logit, logits[name], features[at].copy(), features[name].copy())

    if row.value_type.is_select:
        for index, option in enumerate(card.options):
            at = pair.first_option_position + index
            yield candidate(option, logits[at], at, index)
    elif row.value_type == ValueType.NUMERIC:
        for amount in heard.statement.amounts:
            if number := number_for(row, amount, heard.statement):
                found = candidate(number.value, logits[heard.position(amount)], heard.position(amount))
                found.amount, found.unit, found.flags = amount, number.unit, number.flags
                yield found
        likeliest = int(outputs[name, 1:].argmax())
        yield candidate(IMPLIED[likeliest], float(outputs[name, 1 + likeliest]), name)
    else:
        start, end = _likeliest_run(outputs[heard.inside, 0])
        said = heard.statement
        if text := text_for(row, said, said.start + start, said.start + end, dictation.turns):
            yield candidate(text, logits[name], name)


def _likeliest_run(logits: Floats) -> tuple[int, int]:
    """The run of at least one word whose logits have the greatest sum."""
    sums = np.concatenate([[0], np.cumsum(logits)])
    end = 1 + int((sums[1:] - np.minimum.accumulate(sums[:-1])).argmax())
    return int(sums[:end].argmin()), end
