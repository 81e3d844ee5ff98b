"""Finds the words that take an order back, where the reader has left it standing."""

from bisect import bisect_left
from collections.abc import Sequence
from typing import NamedTuple

from clinscribe.language.talk import Talk
from clinscribe.orders.labels import ORDER_TYPES, STATUSES, WITHDRAWALS
from clinscribe.orders.local.engine import Hearing
from clinscribe.orders.local.items import Item
from clinscribe.orders.local.mentions import Mention
from clinscribe.orders.local.parts import find_parts

_PLAINLY_NEW = 0.8
_REACH_BACK, _REACH_AHEAD = 80, 8


class Withdrawal(NamedTuple):
    why: str
    start: int
    end: int


def find_withdrawals(talk: Talk, hearing: Hearing, items: Sequence[Item]) -> dict[Item, Withdrawal]:
    found = {item: each for item in items if (each := _by_name(item) or _by_stopping(talk, hearing, item))}
    ordering = {mention: item for item in items for mention in item.orders}
    for words in hearing.withdrawing:
        # "Forget that" takes back the last order before it, unless it has already been heeded.
        first, last = (
            bisect_left(hearing.mentions, at, key=lambda mention: mention.start)
            for at in (words.start - _REACH_BACK, words.stop + _REACH_AHEAD)
        )
        near = hearing.mentions[first:last]
        before = [m for m in near if m.start < words.start and (m in ordering or _is_other_order(m))]
        is_heeded = any(m.chance(*WITHDRAWALS) > 0.3 or ordering.get(m) in found for m in near)
        if before and before[-1] in ordering and not is_heeded:
            item = ordering[before[-1]]
            if item.orders[-1].start < words.start and item.action != "stop":
                found[item] = Withdrawal("retracted", words.start, words.stop)
    return found


def _is_other_order(mention: Mention) -> bool:
    return mention.kind not in ORDER_TYPES and mention.ordered > 0.5


def _by_name(item: Item) -> Withdrawal | None:
    # "Avoid it from now on" agrees with a stop.
    against = [status for status in WITHDRAWALS if status != "not_needed" or item.action != "stop"]
    for other in item.others:
        if other.start > item.orders[-1].start and other.chance(*against) > 0.5:
            return Withdrawal(other.likeliest(*against), other.start, other.end)
    return None


def _by_stopping(talk: Talk, hearing: Hearing, item: Item) -> Withdrawal | None:
    """A drug that is prescribed and stopped in one visit was never started."""
    last = item.orders[-1]
    earlier = (mention for mention in (*item.orders, *item.others) if mention.start < last.start)
    if item.action == "stop" and any(mention.as_spoken[STATUSES.index("new")] > _PLAINLY_NEW for mention in earlier):
        parts = find_parts(talk, [hearing.readings[last]])
        if not any(part.role in ("when", "if") and abs(part.start - last.end) < _REACH_AHEAD for part in parts):
            return Withdrawal("retracted", last.start, last.end)
    return None
