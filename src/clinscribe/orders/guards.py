"""Plain words that overrule the networks: what is said to be stopped or not given is never an order to give it."""

from collections.abc import Iterable

import numpy as np

from clinscribe.language.vocabulary import cues
from clinscribe.orders.labels import STATUSES
from clinscribe.orders.mentions import Mention
from clinscribe.orders.talk import Talk

_REACH = 8


def guard(talk: Talk, mentions: Iterable[Mention]) -> None:
    for mention in mentions:
        if mention.chance("new", "change", "renew") > max(mention.chance("stop"), 0.25):
            before = talk.said[max(mention.start - _REACH, 0) : mention.start]
            while before and before[-1] in cues("before_a_name"):
                before.pop()
            if _ends_with(before, "refusing"):
                _settle(mention, "not_needed")
            elif mention.kind == "medication" and _ends_with(before, "stopping") and _is_meant(before):
                _settle(mention, "stop")


def _ends_with(words: list[str], kind: str) -> bool:
    return any(" ".join(words[-size:]) in cues(kind) for size in (1, 2, 3, 4))


def _is_meant(before: list[str]) -> bool:
    """Unlike "don't stop" and "if you stop"."""
    return (cues("negations") | {"dont", "if", "when", "before", "why"}).isdisjoint(before[-4:])


def _settle(mention: Mention, status: str) -> None:
    """Its chance of being an order goes to that status."""
    statuses = np.where([name in ("new", "change", "renew") for name in STATUSES], 0, mention.statuses)
    statuses[STATUSES.index(status)] += 1 - statuses.sum()
    mention.statuses = mention.as_spoken = statuses
