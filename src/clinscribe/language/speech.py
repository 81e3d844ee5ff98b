"""A transcript as one run of words."""

from dataclasses import dataclass

from clinscribe.language.word import Word
from clinscribe.language.words import split_words
from clinscribe.transcript import Evidence, Transcript


@dataclass(frozen=True)
class Speech:
    """A statement may run over a line break, as in wrapped text, but not over a change of speaker."""

    words: list[Word]
    turns: dict[int, str]
    speaker_changes: frozenset[int]

    @classmethod
    def of(cls, transcript: Transcript) -> Speech:
        words: list[Word] = []
        changes, speaker = set(), None
        for turn in transcript.turns:
            if turn.speaker not in (None, speaker):
                speaker = turn.speaker
                changes.add(len(words))
            words += split_words(turn.text, turn.number)
        return cls(words, {turn.number: turn.text for turn in transcript.turns}, frozenset(changes))

    def evidence(self, start: int, end: int) -> tuple[Evidence, ...]:
        """For words `start` to `end`: one quote from each turn that they touch."""
        extents: dict[int, tuple[int, int]] = {}
        for word in self.words[start:end]:
            extents[word.turn] = (extents.get(word.turn, (word.start,))[0], word.end)
        return tuple(Evidence(turn, a, b, self.turns[turn][a:b]) for turn, (a, b) in extents.items())
