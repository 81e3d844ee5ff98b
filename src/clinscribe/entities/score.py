"""The entity measures: exact spans, VietMed-NER's SLUE, and the word error rate of the predictions' text."""

import unicodedata
from bisect import bisect_left, bisect_right
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np
from rapidfuzz.distance import Levenshtein

from clinscribe.entities.gold import Labelled
from clinscribe.entities.passage import UNLABELLED
from clinscribe.entities.result import Entity
from clinscribe.entities.words import tokens, words
from clinscribe.errors import InputError
from clinscribe.scoring.counts import Counts, intervals
from clinscribe.scoring.pairing import paired_by_id
from clinscribe.transcript import Transcript


@dataclass(frozen=True)
class Score:
    """`assertions` is over the right spans that have one. The word error rate needs the predictions' text."""

    spans: Counts
    interval: tuple[float, float]
    by_type: dict[str, Counts]
    slue: Counts
    assertions: dict[str, Counts]
    word_error_rate: float | None
    missing: list[str]

    @property
    def assertion_accuracy(self) -> float | None:
        return Counts.total([*self.assertions.values()]).recall if self.assertions else None

    def to_dict(self) -> dict[str, Any]:
        return {
            "span_f1": self.spans.f1,
            "slue_f1": self.slue.f1,
            "word_error_rate": self.word_error_rate,
            "assertion_accuracy": self.assertion_accuracy,
            "span_f1_interval": self.interval,
            "span": self.spans.to_dict(),
            "slue": self.slue.to_dict(),
            "by_type": {type: counts.to_dict() for type, counts in self.by_type.items()},
            "by_assertion": {name: counts.to_dict() for name, counts in self.assertions.items()},
            "missing": self.missing,
        }


class _Placed(NamedTuple):
    wanted: dict[tuple[str, *tuple[int, ...]], Entity]
    found: dict[tuple[str, *tuple[int, ...]], Entity]


def score(gold: Sequence[Labelled], predicted: Sequence[Labelled]) -> Score:
    pairs = paired_by_id(gold, _named_as_gold(gold, predicted), "sentence")
    by_type, by_assertion = defaultdict[str, list[Counts]](list), defaultdict[str, list[Counts]](list)
    spans, slue, errors, said = [], [], 0, 0
    for truth, given in pairs:
        truth, guess = truth.renamed({UNLABELLED: None}), given or Labelled(truth.id, ())
        wanted, found = _placed(truth, guess)
        for place, entity in (wanted | found).items():
            is_wanted, is_found = place in wanted, place in found
            by_type[entity.type].append(Counts(is_wanted and is_found, not is_wanted, not is_found))
            if is_wanted and is_found and entity.assertion and (assertion := wanted[place].assertion):
                is_right = assertion == entity.assertion
                by_assertion[assertion].append(Counts(right=is_right, missed=not is_right))
                if not is_right:
                    by_assertion[entity.assertion].append(Counts(extra=1))
        spans.append(_overlap(wanted, found))
        # Another text may cut or spell the same words in another way.
        split = _syllables if _share_offsets(truth, guess) else _spoken
        slue.append(_overlap(_tagged(truth, truth, split), _tagged(guess, truth, split)))
        if truth.transcript and guess.transcript:
            reference, heard = (
                _spoken(" ".join(turn.text for turn in each.turns)) for each in (truth.transcript, guess.transcript)
            )
            errors += Levenshtein.distance(reference, heard)
            said += len(reference)
    return Score(
        Counts.total(spans),
        intervals(np.array(spans), lambda sums: [Counts(*sums).f1])[0],
        {type: Counts.total(by_type[type]) for type in sorted(by_type)},
        Counts.total(slue),
        {name: Counts.total(by_assertion[name]) for name in sorted(by_assertion)},
        errors / said if said else None,
        [truth.id for truth, guess in pairs if not guess or guess.has_failed],
    )


def _named_as_gold(gold: Sequence[Labelled], predicted: Sequence[Labelled]) -> Sequence[Labelled]:
    """Sentences without ids, as in CoNLL, are paired in order."""
    if any(each.has_id for each in gold) and any(each.has_id for each in predicted):
        return predicted
    if len(gold) != len(predicted):
        raise InputError(
            f"There are {len(gold)} gold sentences and {len(predicted)} predicted, and no ids to pair them by. "
            "Check that the two files belong together."
        )
    return [replace(guess, id=truth.id) for truth, guess in zip(gold, predicted, strict=True)]


def _share_offsets(truth: Labelled, guess: Labelled) -> bool:
    return not (truth.transcript and guess.transcript) or truth.transcript.turns == guess.transcript.turns


def _placed(truth: Labelled, guess: Labelled) -> _Placed:
    """Entities by type and place. Where the texts differ, the place is found by aligning their words."""
    reference, heard = truth.transcript, guess.transcript
    if not (reference and heard) or _share_offsets(truth, guess):
        return _Placed(
            {(entity.type, entity.turn, entity.start, entity.end): entity for entity in truth.entities},
            {(entity.type, entity.turn, entity.start, entity.end): entity for entity in guess.entities},
        )
    (wanted_words, wanted), (found_words, found) = _by_word(reference, truth.entities), _by_word(heard, guess.entities)
    aligned = {
        edit.dest_start + at: edit.src_start + at
        for edit in Levenshtein.opcodes(wanted_words, found_words)
        if edit.tag in ("equal", "replace")
        for at in range(edit.dest_end - edit.dest_start)
    }
    return _Placed(
        {(entity.type, first, last): entity for entity, first, last in wanted},
        {(e.type, aligned.get(first, -1 - first), aligned.get(last, -1 - last)): e for e, first, last in found},
    )


def _by_word(transcript: Transcript, entities: Iterable[Entity]) -> tuple[list[str], list[tuple[Entity, int, int]]]:
    """The words, and each entity with its first and last."""
    order = {turn.number: position for position, turn in enumerate(transcript.turns)}
    found = [(order[turn.number], token) for turn in transcript.turns for token in tokens(turn.text)]
    starts, ends = [(turn, token.start) for turn, token in found], [(turn, token.end) for turn, token in found]
    return [token.text for _, token in found], [
        (entity, bisect_right(ends, (turn, entity.start)), bisect_left(starts, (turn, entity.end)) - 1)
        for entity in entities
        for turn in [order[entity.turn]]
    ]


def _tagged(labelled: Labelled, truth: Labelled, split: Callable[[str], list[str]]) -> list[tuple[str, str]]:
    """An entity that came without its text is read from the gold's."""
    turns = {turn.number: turn.text for turn in truth.transcript.turns} if truth.transcript else {}
    return [
        (entity.type, syllable)
        for entity in labelled.entities
        for syllable in split(entity.text or turns.get(entity.turn, "")[entity.start : entity.end])
    ]


def _syllables(text: str) -> list[str]:
    return unicodedata.normalize("NFC", text).casefold().split()


def _spoken(text: str) -> list[str]:
    return [word for word in words(text) if word[-1].isalnum()]


def _overlap(wanted: Iterable[Hashable], found: Iterable[Hashable]) -> Counts:
    truth, guess = Counter(iter(wanted)), Counter(iter(found))
    return Counts((truth & guess).total(), (guess - truth).total(), (truth - guess).total())
