"""Each naming of a drug, test, return visit, referral or procedure, from the encoder's tags."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from clinscribe.language.talk import Extent, Talk
from clinscribe.language.vocabulary import stems
from clinscribe.orders.labels import ACTIONS, KIND, KINDS, OPENS, STATUS, STATUSES
from clinscribe.runtime.odds import softmax
from clinscribe.runtime.pieces import Floats

_NAMED = 0.4
_OPENS_FROM = -1.5  # two tests in one order are worse than one test in two


@dataclass(eq=False)
class Mention:
    """Words `start` to `end` (exclusive). Each of STATUSES has a chance `as_spoken`, and one at the visit's end."""

    start: int
    end: int
    kind: str
    name: tuple[str, ...]
    stems: frozenset[str]
    as_spoken: Floats
    statuses: Floats

    @classmethod
    def at(cls, talk: Talk, tags: Floats, start: int, end: int, kind: str) -> Mention:
        return cls._of(talk, start, end, kind, softmax(tags[start:end, STATUS].mean(0)))

    @classmethod
    def certain(cls, talk: Talk, words: Extent, kind: str, status: str) -> Mention:
        return cls._of(talk, words.start, words.end, kind, np.equal(STATUSES, status).astype(np.float32))

    @classmethod
    def _of(cls, talk: Talk, start: int, end: int, kind: str, statuses: Floats) -> Mention:
        name = tuple(word.text for word in talk.words[start:end] if not word.is_punctuation)
        return cls(start, end, kind, name, content_of(name), statuses, statuses)

    def chance(self, *statuses: str) -> float:
        return float(sum(self.statuses[STATUSES.index(status)] for status in statuses))

    @property
    def ordered(self) -> float:
        return float(self.statuses[: len(ACTIONS)].sum())

    @property
    def is_allergy(self) -> bool:
        return self.chance("allergy") > 0.5

    def likeliest(self, *statuses: str) -> str:
        return max(statuses, key=self.chance)


def content_of(words: Iterable[str]) -> frozenset[str]:
    return frozenset(stem for word in words for stem in stems(word) if len(stem) > 2)


def find_mentions(talk: Talk, tags: Floats) -> list[Mention]:
    kinds = softmax(tags[:, KIND])
    spans: list[list[int]] = []
    for at in np.flatnonzero(1 - kinds[:, 0] > _NAMED).tolist():
        if spans and spans[-1][1] == at and (tags[at, OPENS] < _OPENS_FROM or _is_one_word(talk, at)):
            spans[-1][1] += 1
        elif not talk.words[at].is_punctuation:
            spans.append([at, at + 1])
    mentions = []
    for start, end in spans:
        while talk.words[end - 1].is_punctuation:
            end -= 1
        kind = KINDS[1 + int(kinds[start:end, 1:].sum(0).argmax())]
        mentions.append(Mention.at(talk, tags, start, end, kind))
    return mentions


def _is_one_word(talk: Talk, at: int) -> bool:
    """As in "a1c" and "x-ray"."""
    before, word = talk.words[at - 1 : at + 1]
    return before.end == word.start and before.turn == word.turn and before.text not in (",", "/", "+", "&", ";")
