"""What the reader sees of a consultation for one mention. Its size is bounded, so that time grows with length alone."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from clinscribe.language.talk import Talk
from clinscribe.orders.labels import ROLE, ROLES
from clinscribe.orders.local.mentions import Mention
from clinscribe.runtime.odds import softmax
from clinscribe.runtime.pieces import Floats, Ints

FEATURE_COUNT = 12

_BEFORE, _AFTER = 110, 120
_REASON_REACH, _REASON_WORDS = 3000, 36
_NAMESAKES, _RIVALS = 3, 4


@dataclass(frozen=True)
class Context:
    """`index` gives the words' places in the consultation."""

    mention: Mention
    index: Ints
    features: Floats

    @property
    def own(self) -> int:
        """Where the mention starts."""
        return int(np.searchsorted(self.index, self.mention.start))

    def place(self, word: int) -> int | None:
        at = int(np.searchsorted(self.index, word))
        return at if at < len(self.index) and self.index[at] == word else None


class Contexts:
    """The words nearby, and from further off: likely reasons, the same name again, and orders of the same kind."""

    def __init__(self, talk: Talk, tags: Floats, mentions: Sequence[Mention]) -> None:
        self._talk = talk
        self._reasons = softmax(tags[:, ROLE])[:, ROLES.index("why")]
        self._by_stem: dict[str, list[Mention]] = defaultdict(list)
        self._by_kind: dict[str, list[Mention]] = defaultdict(list)
        for mention in mentions:
            for stem in mention.stems or mention.name:
                self._by_stem[stem].append(mention)
            if mention.ordered > 0.2:
                self._by_kind[mention.kind].append(mention)

    def around(self, mention: Mention) -> Context:
        start, end = mention.start, mention.end
        namesakes = {
            other
            for stem in mention.stems or mention.name
            for other in _nearest(self._by_stem[stem], start, _NAMESAKES)
        }
        first = max(start - _REASON_REACH, 0)
        reasons = self._reasons[first : end + _REASON_REACH].copy()
        reasons[max(start - _BEFORE - first, 0) : end + _AFTER - first] = 0
        likeliest = np.argsort(-reasons, kind="stable")[:_REASON_WORDS]
        spans = [
            (start - _BEFORE, end + _AFTER),
            *((other.start - 8, other.end + 14) for other in namesakes),
            *((other.start - 2, other.end + 2) for other in _nearest(self._by_kind[mention.kind], start, _RIVALS)),
            *((at - 1, at + 2) for at in likeliest[reasons[likeliest] > 0.02] + first),
        ]
        index = np.unique(np.concatenate([np.arange(*span) for span in spans]))
        index = index[(index >= 0) & (index < len(self._talk.words))]

        alike = np.zeros(len(index))  # 1 in a mention that shares a word with this one, 2 if it has the same name
        for other in namesakes:
            at = int(np.searchsorted(index, other.start))
            alike[at : at + other.end - other.start] = 1 + (other.name == mention.name)

        distance = np.maximum(start - index, index - end + 1).clip(0, 1000)
        speakers = self._talk.speakers[index]
        columns = (
            distance == 0,
            index < start,
            index >= end,
            np.log1p(distance) / 4,
            np.exp(-distance / 4),
            np.exp(-distance / 25),
            np.diff(index, prepend=index[0]) > 1,
            alike > 0,
            alike > 1,
            speakers > 0,
            speakers < 0,
            np.abs(speakers - self._talk.speakers[start]) / 2,
        )
        return Context(mention, index, np.stack(columns, 1).astype(np.float32))


def _nearest(mentions: list[Mention], start: int, count: int) -> list[Mention]:
    at = bisect_left(mentions, start, key=lambda mention: mention.start)
    return mentions[max(at - count, 0) : at + count + 1]


def batch_contexts(contexts: Sequence[Context], words: int = 4000) -> Iterator[tuple[list[Context], Ints, Floats]]:
    """Contexts of like length, with their word places and features padded to one length."""
    waiting = sorted(contexts, key=lambda context: -len(context.index))
    while waiting:
        width = len(waiting[0].index)
        group = [context for context in waiting[: max(words // width, 1)] if len(context.index) > 0.6 * width]
        index = np.zeros((len(group), width), dtype=np.int64)
        features = np.zeros((len(group), width, FEATURE_COUNT), dtype=np.float32)
        for line, context in enumerate(group):
            index[line, : len(context.index)] = context.index
            features[line, : len(context.index)] = context.features
        yield group, index, features
        del waiting[: len(group)]
