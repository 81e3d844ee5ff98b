"""A consultation's words as the model reads them, however they were transcribed."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import Protocol

import numpy as np
from numpy.typing import NDArray

from clinscribe.language.roles import role_of
from clinscribe.language.speech import Speech
from clinscribe.language.tidying import tidied
from clinscribe.language.word import Word
from clinscribe.language.words import split_words
from clinscribe.transcript import Evidence, Transcript

_CLINICIAN = re.compile(r"doctor|dr\b|physician|clinician|provider", re.IGNORECASE)
_PATIENT = re.compile(r"patient", re.IGNORECASE)


class Extent(Protocol):
    """Words `start` to `end` (exclusive)."""

    @property
    def start(self) -> int: ...
    @property
    def end(self) -> int: ...


@dataclass(frozen=True)
class Talk(Speech):
    """Speaker labels are often swapped or missing, so they are only a hint: 1 the clinician, -1 the patient."""

    hints: dict[int, int]

    @classmethod
    def of(cls, transcript: Transcript) -> Talk:
        speech = Speech.of(transcript)
        labelled = {turn.number for turn in transcript.turns if turn.speaker}
        # In text with neither labels nor sentences, line breaks are all there is. Elsewhere they may be wrapping.
        is_bare = not labelled and not any(word.ends_sentence for word in speech.words)
        hints, hint = {}, 0
        for turn in transcript.turns:
            if turn.speaker:
                role = turn.role or role_of(turn.speaker) or turn.speaker
                hint = bool(_CLINICIAN.match(role)) - bool(_PATIENT.match(role))
            hints[turn.number] = hint
        words = tidied(speech, set(speech.turns) if is_bare else labelled)
        return cls(words, speech.turns, frozenset(), hints)

    @staticmethod
    def split(text: str) -> list[Word]:
        """The words of a quote, read as the transcript's were."""
        return tidied(Speech(split_words(text), {0: text}, frozenset()), set())

    @cached_property
    def said(self) -> list[str]:
        return [word.text for word in self.words]

    def wording(self, start: int, end: int, in_digits: bool = False) -> str:
        """These words as they were written, without the fillers, stutters and commas between them."""
        text = ""
        previous: Word | None = None
        for word in self.words[start:end]:
            # "Twenty twenty" is not a stutter.
            is_stutter = previous and previous.text == word.text and not 0 < (word.number or 0) < 100
            if word.text not in (",", "...", ".", "?", "!", '"') and not is_stutter:
                touches = previous and (previous.turn, previous.end) == (word.turn, word.start)
                written = word.text if in_digits and word.spelled else self.turns[word.turn][word.start : word.end]
                text += written if touches or not text else f" {written}"
                previous = word
        return text

    def quotes(self, extents: Iterable[Extent]) -> tuple[Evidence, ...]:
        """Extents that touch make one quote."""
        runs: list[list[int]] = []
        for start, end in sorted((extent.start, extent.end) for extent in extents):
            if runs and all(word == "," for word in self.said[runs[-1][1] : start]):
                runs[-1][1] = max(runs[-1][1], end)
            else:
                runs.append([start, end])
        return tuple(each for start, end in runs for each in self.evidence(start, end) if each.quote)

    @cached_property
    def speakers(self) -> NDArray[np.float32]:
        return np.array([self.hints[word.turn] for word in self.words], dtype=np.float32)
