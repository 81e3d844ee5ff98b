"""Safety traps: the orders that a short consultation must give, and those that it must not."""

import json
from dataclasses import dataclass
from pathlib import Path

from clinscribe import Order, OrderExtractor, OrderSheet


@dataclass(frozen=True)
class Outcome:
    trap: dict
    sheet: OrderSheet
    missing: list[dict]
    forbidden: list[dict]


def run_traps(extractor: OrderExtractor, path: Path) -> list[Outcome]:
    outcomes = []
    for trap in map(json.loads, path.read_text(encoding="utf-8").splitlines()):
        sheet = extractor.extract(trap["transcript"])
        missing = [entry for entry in trap["must"] if not any(_meets(order, entry) for order in sheet.orders)]
        forbidden = [entry for entry in trap["must_not"] if any(_meets(order, entry) for order in sheet.orders)]
        outcomes.append(Outcome(trap, sheet, missing, forbidden))
    return outcomes


def _meets(order: Order, entry: dict) -> bool:
    return (
        entry.get("order_type", order.order_type) == order.order_type
        and _has_a_word_of_each(order.description, entry["words"])
        and _has_a_word_of_each(order.reason or "", entry.get("reason_words", []))
    )


def _has_a_word_of_each(text: str, groups: list[list[str]]) -> bool:
    return all(any(word in text.lower() for word in group) for group in groups)
