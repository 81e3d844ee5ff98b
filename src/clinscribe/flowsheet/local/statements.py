"""A dictation cut into statements, by the tags that the encoder gives each word."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from clinscribe.language.amounts import Amount, find_amounts
from clinscribe.language.times import plain_times
from clinscribe.language.vocabulary import cues
from clinscribe.language.word import Word
from clinscribe.runtime.pieces import Floats

STANDINGS = ("current", "not_clinical", "past", "planned", "conditional", "other_person", "corrected", "declined")
CURRENT, NOT_CLINICAL = 0, 1
# The columns of a word's tags: its standing, whether it opens a statement, and whether it tells the time.
OPENS, CLOCK = len(STANDINGS), len(STANDINGS) + 1
TAG_COUNT = len(STANDINGS) + 2

MAX_WORDS = 28
_ITEM = r"(?:(?!(?:is|are|was|has|but|with|and|or) )[a-z]+ ){1,3}"
_LIST = re.compile(rf"{_ITEM}(?:, {_ITEM})+(?:, )?(?:and|or) {_ITEM}(?=[.,;] |$)")
# Added to the log odds that a word opens a statement.
_READINESS, _AFTER_A_STOP = 0.5, 2.0


@dataclass(frozen=True)
class Statement:
    """Words `start` to `end` (exclusive) of a dictation. `clock` lists those that tell the time."""

    dictation: Sequence[Word]
    start: int
    end: int
    clock: tuple[int, ...] = ()

    @property
    def words(self) -> Sequence[Word]:
        return self.dictation[self.start : self.end]

    @cached_property
    def amounts(self) -> list[Amount]:
        """The time is cut out first, so that "at six ninety four on room air" holds 94 and not 694."""
        amounts, start = [], self.start
        for end in (*self.clock, self.end):
            amounts += find_amounts(self.dictation, start, end) if start < end else []
            start = end + 1
        return amounts


def cut(words: Sequence[Word], tags: Floats, forced: frozenset[int] = frozenset()) -> list[Statement]:
    """Every word lands in one statement, less the punctuation between statements. `forced` words open one."""
    follows_stop = np.array([False, *(word.ends_sentence for word in words[:-1])])
    opens = tags[:, OPENS] + _READINESS + _AFTER_A_STOP * follows_stop
    for start, end in _denied_lists(words):
        opens[start:end] = np.minimum(opens[start:end], 0)
    starts = [0] + [index for index in range(1, len(words)) if opens[index] > 0 or index in forced]
    pending = list(zip(starts, [*starts[1:], len(words)], strict=True))[::-1]
    statements = []
    timed = set(plain_times(words))
    while pending:
        start, end = pending.pop()
        while start < end and words[start].is_punctuation and not _is_sign(words, start):
            start += 1
        while start < end and words[end - 1].is_punctuation:
            end -= 1
        if end - start > MAX_WORDS:
            split = start + 2 + int(np.argmax(opens[start + 2 : start + MAX_WORDS - 1]))
            pending += [(split, end), (start, split)]
        elif start < end:
            clock = tuple(index for index in range(start, end) if tags[index, CLOCK] > 0 or index in timed)
            statements.append(Statement(words, start, end, clock))
    return statements


def _denied_lists(words: Sequence[Word]) -> Iterator[tuple[int, int]]:
    """Each must stay one statement, or its later items would read as present: "denies pain, nausea or cough"."""
    said = [word.text for word in words]
    denials = cues("list_denials")
    for at in range(len(words)):
        if cue := next(
            (cue for cue in denials if cue.startswith(said[at]) and " ".join(said[at : at + 3]).startswith(cue)), None
        ):
            start = at + len(cue.split())
            if found := _LIST.match(" ".join(said[start : start + MAX_WORDS // 2 + 4]) + " "):
                yield start, start + len(found[0].split())


def _is_sign(words: Sequence[Word], at: int) -> bool:
    return words[at].text == "-" and at + 1 < len(words) and words[at + 1].start == words[at].end
