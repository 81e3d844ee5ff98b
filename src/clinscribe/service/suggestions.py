"""For each thing set aside, the value that adding it would give."""

from typing import Any

from clinscribe.errors import InputError
from clinscribe.record.result import Note
from clinscribe.service.corrections import ObservationFields, OrderFields, editable
from clinscribe.service.engines import Engines
from clinscribe.service.store import Stored
from clinscribe.transcript import SetAside

_MOST, _LONGEST_QUOTE = 200, 400
_NOTHING_TO_ADD = ("heading", "not_clinical", "other_language")


def suggestions(stored: Stored, engines: Engines) -> list[dict[str, Any] | None]:
    """Each is the `fields` of a new item, or None where there is no good guess."""
    return [
        _fields(stored, item, engines) if at < _MOST and item.evidence and item.why not in _NOTHING_TO_ADD else None
        for at, item in enumerate(stored.review.base.set_aside)
    ]


def _fields(stored: Stored, item: SetAside, engines: Engines) -> dict[str, Any] | None:
    review, said = stored.review, " ".join(each.quote for each in item.evidence)
    if len(said) > _LONGEST_QUOTE or not said.strip():
        return None
    if review.task == "flowsheet":
        ward = engines.ward(stored.summary["flowsheet"])
        found = ward.local.likeliest(said) if ward.flowsheet_id == stored.flowsheet_id else ()
        return editable(found[0], ObservationFields) if found else None
    if review.task == "orders":
        try:
            orders = engines.local_orders().extract(f"Doctor: I am ordering {said}.").orders
        except InputError:  # too few words to be known for English
            return None
        return {**editable(orders[0], OrderFields), "description": None, "reason": None} if len(orders) == 1 else None
    if isinstance(review.base, Note):
        turn = item.evidence[0].turn
        placed = [
            (each.finding.evidence[0].turn, vars(each.finding)["field"])
            for each in review.items
            if each.finding.evidence
        ]
        _, field = min(placed, key=lambda pair: abs(pair[0] - turn), default=(0, review.base.fields[0]))
        return {"field": field, "text": said[0].upper() + said[1:]}
    return None
