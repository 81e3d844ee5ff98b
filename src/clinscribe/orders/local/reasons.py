"""Chooses the words that say why something was ordered."""

from collections.abc import Mapping, Sequence

import numpy as np

from clinscribe.language.talk import Talk
from clinscribe.orders.labels import LONGEST_REASON, REASON_END, REASON_START
from clinscribe.orders.local.engine import Reading
from clinscribe.orders.local.items import Item
from clinscribe.orders.local.mentions import Mention
from clinscribe.runtime.odds import softmax

_STARTS, _ENDS = 8, 3
_ENOUGH = 0.2


def choose_reasons(talk: Talk, items: Sequence[Item], readings: Mapping[Mention, Reading]) -> dict[Item, range | None]:
    """What a drug is being given for is seldom why another is stopped, though it is often the nearest problem."""
    reasons = {item: _reason(talk, [readings[mention] for mention in item.standing]) for item in items}
    treated = {why for item, why in reasons.items() if item.orders[0].kind == "medication" and item.action != "stop"}
    return {item: None if item.action == "stop" and why in treated else why for item, why in reasons.items()}


def _reason(talk: Talk, readings: Sequence[Reading]) -> range | None:
    """The span that agrees best with all the likely ones, since a problem that is named twice splits its chances."""
    chances: dict[range, float] = {}
    for reading in readings:
        index, mention = reading.context.index, reading.context.mention
        starts = softmax(reading.output[:, REASON_START])
        for start in np.argsort(-starts)[:_STARTS].tolist():
            ends = softmax(reading.output[start : start + LONGEST_REASON, REASON_END])
            for length in np.argsort(-ends)[:_ENDS].tolist():
                span = range(int(index[start]), int(index[start + length]) + 1)
                if len(span) == length + 1 and (span.stop <= mention.start or span.start >= mention.end):
                    chances[span] = chances.get(span, 0) + float(starts[start] * ends[length]) / len(readings)
    likely = sorted(chances, key=lambda span: -chances[span])[: _STARTS * _ENDS]
    bags = {span: {talk.said[at] for at in span if not talk.words[at].is_punctuation} for span in likely}

    def agreement(span: range) -> float:
        mine = bags[span]
        return sum(chances[other] * 2 * len(mine & bag) / max(len(mine) + len(bag), 1) for other, bag in bags.items())

    best = max(likely, key=agreement, default=None)
    return best if best and agreement(best) >= _ENOUGH else None
