"""Finds orders that only say another again: "some labs" beside a named test, or "see you then" after "in two weeks"."""

from collections.abc import Sequence

from clinscribe.language.vocabulary import cues, table
from clinscribe.language.words import split_words
from clinscribe.orders.result import Order

_SAME_INTERVAL = 0.7  # "three or four weeks" is "a month"


def distinct(orders: Sequence[Order]) -> list[Order]:
    """Of orders that are one, the fullest is kept."""
    kept: dict[str, Order] = {}
    intervals: list[float] = []
    types_kept = set()
    for order in sorted(orders, key=lambda o: (_is_vague(o), -len(o.details), o.reason is None, -o.confidence)):
        days = _days(order)
        is_same_visit = days and any(min(days, other) > _SAME_INTERVAL * max(days, other) for other in intervals)
        if not is_same_visit and not (_is_vague(order) and (order.order_type, order.action) in types_kept):
            kept.setdefault(f"{order.order_type} {order.description.lower()}", order)
            types_kept.add((order.order_type, order.action))
            intervals += [days] if days else []
    chosen = set(map(id, kept.values()))
    return [order for order in orders if id(order) in chosen]


def _is_vague(order: Order) -> bool:
    if order.order_type == "followup":
        return not _days(order)
    name = order.details.get("drug") or order.details.get("test") or order.details.get("modality")
    return str(name).lower() in cues("general_orders")


def _days(order: Order) -> float | None:
    """Roughly how far off a return visit is."""
    lengths, rough_counts = table("words")["days_in"], table("words")["rough_counts"]
    count = None
    for word in split_words(str(order.details.get("interval", ""))):
        if length := lengths.get(word.text.removesuffix("s")):
            return (count or 1) * length
        count = word.number or rough_counts.get(word.text) or count
    return None
