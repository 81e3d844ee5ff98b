"""Lists what was heard but is not an order."""

from collections import defaultdict
from collections.abc import Iterable, Mapping

from clinscribe.language.talk import Extent, Talk
from clinscribe.orders.labels import ACTIONS, ORDER_TYPES, STATUSES, WITHDRAWALS
from clinscribe.orders.local.engine import Hearing
from clinscribe.orders.local.items import Item
from clinscribe.orders.local.mentions import Mention
from clinscribe.orders.local.parts import find_parts
from clinscribe.orders.local.withdrawals import Withdrawal
from clinscribe.transcript import SetAside

_UNSURE_FROM = 0.25
_WHY = {"taking": "current", "talk": "discussed"}


def leftovers(
    talk: Talk, hearing: Hearing, items: Iterable[Item], withdrawn: Mapping[Item, Withdrawal]
) -> list[SetAside]:
    """One entry for each name and reason."""
    aside: dict[tuple[str, tuple[str, ...]], list[Extent]] = defaultdict(list)
    for item, withdrawal in withdrawn.items():
        aside[withdrawal.why, item.orders[0].name] += [*item.orders, withdrawal]
    accounted = {mention for item in items for mention in (*item.orders, *item.others)}
    for mention in hearing.mentions:
        if mention not in accounted or mention.is_allergy:
            why = why_not_ordered(mention)
            aside[why, mention.name].append(mention)
            if why in WITHDRAWALS and mention in hearing.readings:
                parts = find_parts(talk, [hearing.readings[mention]])
                aside[why, mention.name] += (part for part in parts if part.role == "withdrawal")
    explained = {name for why, name in aside if why != "discussed"}
    return [
        SetAside(why, talk.quotes(extents))
        for (why, name), extents in aside.items()
        if why != "discussed" or name not in explained
    ]


def why_not_ordered(mention: Mention) -> str:
    if mention.ordered >= _UNSURE_FROM and mention.chance(*WITHDRAWALS) <= 0.5:
        return "unsure" if mention.kind in ORDER_TYPES else mention.kind
    status = mention.likeliest(*STATUSES[len(ACTIONS) :])
    return _WHY.get(status, status)
