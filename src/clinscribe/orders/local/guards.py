"""Plain words that overrule the networks: what is said to be stopped or not given is never an order to give it."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from clinscribe.language.talk import Talk
from clinscribe.language.vocabulary import cues, ends_with_any
from clinscribe.orders.labels import STATUSES
from clinscribe.orders.local.mentions import Mention

_REACH, _ANSWER_REACH = 8, 40
_FIRM = 0.9


def guard(talk: Talk, mentions: Sequence[Mention]) -> None:
    for mention, following in zip(mentions, [*(later.start for later in mentions[1:]), len(talk.words)], strict=False):
        after = talk.said[mention.end : min(mention.end + _ANSWER_REACH, following)]
        is_request = mention.ordered < _FIRM and mention.chance("new", "renew", "talk") > 0.5
        if is_request and _turns_it_down(after):
            _settle(mention, "declined", ("new", "renew", "talk"))
        elif mention.chance("new", "change", "renew") > max(mention.chance("stop"), 0.25):
            before = _leading_up(talk, mention)
            if ends_with_any(before, cues("refusing")):
                _settle(mention, "not_needed")
            elif mention.kind == "medication" and ends_with_any(before, cues("stopping")) and _is_meant(before):
                _settle(mention, "stop")


def is_told_not_to_stop(talk: Talk, mention: Mention) -> bool:
    before = _leading_up(talk, mention)
    return ends_with_any(before, cues("stopping")) and not _is_meant(before)


def _leading_up(talk: Talk, mention: Mention) -> list[str]:
    before = talk.said[max(mention.start - _REACH, 0) : mention.start]
    while before and before[-1] in cues("before_a_name"):
        before.pop()
    return before


def _turns_it_down(words: list[str]) -> bool:
    negations = cues("negations") - {"no"}
    return any(
        word in cues("providing")
        and following in ("it", "that", "those", "them")
        and not negations.isdisjoint(_past_helpers(words[:at]))
        for at, (word, following) in enumerate(pairwise(words))
    )


def _past_helpers(before: list[str]) -> list[str]:
    """The word that governs a verb: "not" in "not going to prescribe", but "we" in "why don't we order"."""
    return [word for word in before if word not in ("going", "gonna", "to", "be", "able", "want")][-1:]


def _is_meant(before: list[str]) -> bool:
    """Unlike "don't stop" and "if you stop"."""
    return (cues("negations") | {"dont", "if", "when", "before", "why"}).isdisjoint(before[-4:])


def _settle(mention: Mention, status: str, overruled: Sequence[str] = ("new", "change", "renew")) -> None:
    """The chances of the overruled statuses go to this one."""
    statuses = np.where([name in overruled for name in STATUSES], 0, mention.statuses)
    statuses[STATUSES.index(status)] += 1 - statuses.sum()
    mention.statuses = mention.as_spoken = statuses
