"""Runs the two networks: the encoder finds mentions, and the reader looks again at each that might be an order."""

from dataclasses import dataclass

import numpy as np

from clinscribe.language.talk import Talk
from clinscribe.orders import labels
from clinscribe.orders.labels import ORDER_TYPES, ROLE, ROLES, STATUS, TAG_COUNT
from clinscribe.orders.local.context import Context, Contexts, batch_contexts
from clinscribe.orders.local.mentions import Mention, find_mentions
from clinscribe.runtime.model import Model
from clinscribe.runtime.odds import probability, softmax
from clinscribe.runtime.pieces import Floats

_WORTH_READING = 0.03
_PLAINLY_WITHDRAWS = 0.5


@dataclass(frozen=True)
class Reading:
    """The reader's output for each word of one mention's context."""

    context: Context
    output: Floats

    @property
    def roles(self) -> Floats:
        return softmax(self.output[:, ROLE])

    def sameness(self, other: Mention) -> float | None:
        """The chance that the other mention is of the same thing, or None if it was out of sight."""
        at = self.context.place(other.start)
        return None if at is None else float(probability(self.output[at, labels.SAME]))


@dataclass
class Hearing:
    """`withdrawing` are the runs of words that take something back without naming it."""

    mentions: list[Mention]
    readings: dict[Mention, Reading]
    withdrawing: list[range]


def read(talk: Talk, model: Model) -> Hearing:
    if not talk.words:
        return Hearing([], {}, [])
    encoded = model.encode([talk.said])
    tags = encoded[:, -TAG_COUNT:]
    mentions = find_mentions(talk, tags)
    around = Contexts(talk, tags, mentions).around
    contexts = [around(m) for m in mentions if m.kind in ORDER_TYPES and m.ordered > _WORTH_READING]
    readings = {}
    for group, index, features in batch_contexts(contexts):
        for context, output in zip(group, model.run("reader", words=encoded[index], features=features), strict=True):
            context.mention.statuses = softmax(output[context.own, STATUS])
            readings[context.mention] = Reading(context, output[: len(context.index)])
    withdraws = softmax(tags[:, ROLE])[:, ROLES.index("withdrawal")] > _PLAINLY_WITHDRAWS
    edges = np.flatnonzero(np.diff(withdraws, prepend=False, append=False)).tolist()
    return Hearing(mentions, readings, [*map(range, edges[::2], edges[1::2], strict=True)])
