"""What the order task returns."""

from dataclasses import dataclass
from typing import Any

from clinscribe.runtime.extractor import Draft
from clinscribe.transcript import Evidence, plain

Details = dict[str, str | float | bool]


@dataclass(frozen=True)
class Order:
    """`details` has only what was said. `provenance` is the turns of the evidence. `flags` ask for a second look.

    An LLM gives no `confidence`.
    """

    order_type: str
    action: str
    description: str
    reason: str | None
    provenance: tuple[int, ...]
    details: Details
    confidence: float | None
    flags: tuple[str, ...]
    evidence: tuple[Evidence, ...]


@dataclass(frozen=True)
class OrderSheet(Draft):
    orders: tuple[Order, ...] = ()

    def _findings(self) -> dict[str, Any]:
        return {"orders": [*map(plain, self.orders)]}

    def to_submission(self) -> list[dict[str, Any]]:
        """This visit's entry in a MEDIQA-OE submission."""
        return [
            {
                "order_type": order.order_type,
                "description": order.description,
                "reason": order.reason or "",
                "provenance": list(order.provenance),
            }
            for order in self.orders
        ]
