"""Finds orders that only say another again: "some labs" beside a named test, or "see you then" after "in two weeks"."""

from collections.abc import Sequence

from clinscribe.language.vocabulary import cues, table
from clinscribe.language.words import split_words
from clinscribe.orders.result import Order

_SLACK = 1.1  # four weeks is a month


def distinct(orders: Sequence[Order]) -> tuple[list[Order], list[Order]]:
    """Those kept and those dropped. Of orders that are one, the fullest is kept."""
    kept: dict[tuple[str, str], Order] = {}
    visits: set[tuple[float, float]] = set()
    covered: set[tuple[object, ...]] = set()
    for order in sorted(orders, key=lambda o: (_is_vague(o), -len(o.details), o.reason is None, -(o.confidence or 0))):
        days, kind = days_until(str(order.details.get("interval", ""))), (order.order_type, order.action)
        if days and any(overlap(days, other) for other in visits):
            continue
        timing = order.details.get("timing")
        if not (_is_vague(order) and (*kind, timing if _is_definite(timing) else None) in covered):
            kept.setdefault((order.order_type, order.description.lower()), order)
            covered |= {(*kind, None), (*kind, timing)}
            visits |= {days} if days else set()
    chosen = set(map(id, kept.values()))
    return [order for order in orders if id(order) in chosen], [order for order in orders if id(order) not in chosen]


def overlap(first: tuple[float, float], second: tuple[float, float]) -> bool:
    return first[0] <= _SLACK * second[1] and second[0] <= _SLACK * first[1]


def _is_vague(order: Order) -> bool:
    if order.order_type == "followup":
        return not _is_definite(order.details.get("interval"))
    name = order.details.get("drug") or order.details.get("test") or order.details.get("modality")
    return str(name).lower() in cues("general_orders") and order.details.keys().isdisjoint({"dose", "dosing", "site"})


def _is_definite(time: object) -> bool:
    said = {word.text.removesuffix("s") for word in split_words(str(time))}
    return bool(said & {*table("words")["days_in"], *cues("named_times")})


def days_until(interval: str) -> tuple[float, float] | None:
    """The soonest and the latest that a return visit is due."""
    counts: list[float] = []
    for word in split_words(interval):
        if length := table("words")["days_in"].get(word.text.removesuffix("s")):
            return min(counts, default=1) * length, max(counts, default=1) * length
        if count := word.number or table("words")["rough_counts"].get(word.text):
            counts.append(count)
    return None
