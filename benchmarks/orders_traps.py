"""Safety traps: the orders that a short consultation must give, and those that it must not."""

from pathlib import Path

from traps import Outcome, outcomes

from clinscribe import Order, OrderExtractor


def run_traps(extractor: OrderExtractor, path: Path) -> list[Outcome]:
    return outcomes(extractor, path, lambda entry, sheet: [any(_meets(order, entry) for order in sheet.orders)])


def _meets(order: Order, entry: dict) -> bool:
    return (
        entry.get("order_type", order.order_type) == order.order_type
        and _has_a_word_of_each(order.description, entry["words"])
        and _has_a_word_of_each(order.reason or "", entry.get("reason_words", []))
    )


def _has_a_word_of_each(text: str, groups: list[list[str]]) -> bool:
    return all(any(word in text.lower() for word in group) for group in groups)
