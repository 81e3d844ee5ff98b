"""A consultation's words as the model reads them, however they were transcribed."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from clinscribe.language.numbers import in_words
from clinscribe.language.speech import Speech
from clinscribe.language.vocabulary import cues
from clinscribe.language.word import Word
from clinscribe.runtime.pieces import Floats
from clinscribe.transcript import Transcript

_CLINICIAN = re.compile(r"doctor|dr\b|physician|clinician|provider", re.IGNORECASE)
_PATIENT = re.compile(r"patient", re.IGNORECASE)


@dataclass(frozen=True)
class Talk(Speech):
    """Speaker labels are often swapped or missing, so they are only a hint: 1 the clinician, -1 the patient."""

    hints: dict[int, int]

    @classmethod
    def of(cls, transcript: Transcript) -> "Talk":
        speech = Speech.of(transcript)
        labelled = {turn.number for turn in transcript.turns if turn.speaker}
        # In text with neither labels nor sentences, line breaks are all there is. Elsewhere they may be wrapping.
        is_bare = not labelled and not any(word.ends_sentence for word in speech.words)
        hints, hint = {}, 0
        for turn in transcript.turns:
            if turn.speaker:
                hint = bool(_CLINICIAN.match(turn.speaker)) - bool(_PATIENT.match(turn.speaker))
            hints[turn.number] = hint
        words = _tidied(_parted(_undotted(speech.words), speech.turns), set(speech.turns) if is_bare else labelled)
        return cls(words, speech.turns, frozenset(), hints)

    @cached_property
    def said(self) -> list[str]:
        return [word.text for word in self.words]

    def wording(self, start: int, end: int, in_digits: bool = False) -> str:
        """These words as they were written, without the fillers and commas between them."""
        text, previous = "", None
        for word in self.words[start:end]:
            if word.text not in (",", "...", ".", "?", "!", '"'):
                touches = previous and (previous.turn, previous.end) == (word.turn, word.start)
                written = word.text if in_digits and word.spelled else self.turns[word.turn][word.start : word.end]
                text += written if touches or not text else f" {written}"
                previous = word
        return text

    @cached_property
    def speakers(self) -> Floats:
        return np.array([self.hints[word.turn] for word in self.words], dtype=np.float32)


def _undotted(words: list[Word]) -> list[Word]:
    """The stops in "b.i.d." end no sentence."""
    said = "".join("x" if len(w.text) == 1 and w.text.isalpha() else w.text if w.text == "." else " " for w in words)
    joined, done = [], 0
    for match in re.finditer(r"(?:x\.)+x\.?", said):
        letters = words[match.start() : match.end()]
        if letters[-1].turn == letters[0].turn and letters[-1].end - letters[0].start == len(letters):
            text = "".join(letter.text for letter in letters[::2])
            joined += [*words[done : match.start()], letters[0]._replace(text=text, end=letters[-1].end)]
            done = match.end()
    return joined + words[done:]


def _parted(words: list[Word], turns: dict[int, str]) -> Iterator[Word]:
    """Parts a dose from the count after it, where the two sound like one number."""
    for word, following in zip(words, [*words[1:], None], strict=False):
        count = int(word.number or 0) % 10 if word.spelled and word.text.isdecimal() else 0
        is_counted = following and following.text in cues("counted") and (count == 1 or following.text == "times")
        dose, _, last = turns[word.turn][word.start : word.end].rpartition(" ")
        if count and is_counted and dose and last.lower() == in_words(str(count)):
            rest = int(word.text) - count
            yield word._replace(text=str(rest), number=rest, end=word.start + len(dose.rstrip()))
            yield word._replace(text=str(count), number=count, start=word.end - len(last))
        else:
            yield word


def _tidied(words: Iterable[Word], opening_turns: set[int]) -> list[Word]:
    """Ends each speaker's turn with a full stop, drops murmurs and stray marks, and mends "do n't" and "gon na"."""
    tidy: list[Word] = []
    murmurs, halves = cues("murmurs"), cues("split_words")
    murmured = False
    for word in words:
        if tidy and word.turn != tidy[-1].turn and word.turn in opening_turns:
            _close(tidy)
        is_unit = bool(tidy) and tidy[-1].number is not None  # "4 mm"
        murmured = (word.text in murmurs and not is_unit) or (murmured and word.text in ("-", ","))
        if murmured or (word.is_punctuation and (not tidy or tidy[-1].ends_sentence)):
            continue
        if tidy and tidy[-1].turn == word.turn and (word.text == "n't" or f"{tidy[-1].text} {word.text}" in halves):
            tidy[-1] = tidy[-1]._replace(text=tidy[-1].text + word.text, end=word.end)
        else:
            tidy.append(word)
    if tidy:
        _close(tidy)
    return tidy


def _close(words: list[Word]) -> None:
    if not words[-1].ends_sentence:
        words.append(Word(".", words[-1].turn, words[-1].end, words[-1].end))
