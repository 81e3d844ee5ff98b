"""For each thing set aside, the value that adding it would give."""

import re
from typing import Any

from clinscribe.errors import InputError
from clinscribe.language.vocabulary import cues
from clinscribe.record.result import Note
from clinscribe.service.corrections import ObservationFields, OrderFields, editable
from clinscribe.service.engines import Engines
from clinscribe.service.store import Stored
from clinscribe.transcript import SetAside, Turn

_MOST, _LONGEST_QUOTE = 200, 400
_NOTHING_TO_ADD = ("heading", "not_clinical", "other_language", "allergy")


def suggestions(stored: Stored, engines: Engines) -> list[list[dict[str, Any]]]:
    """For each, the `fields` of the new items. There are none where there is no good guess."""
    return [
        _fields(stored, item, engines) if at < _MOST and item.evidence and item.why not in _NOTHING_TO_ADD else []
        for at, item in enumerate(stored.review.base.set_aside)
    ]


def _fields(stored: Stored, item: SetAside, engines: Engines) -> list[dict[str, Any]]:
    review, said = stored.review, " ".join(each.quote for each in item.evidence)
    if len(said) > _LONGEST_QUOTE or not said.strip():
        return []
    if review.task == "flowsheet":
        ward = engines.ward(stored.summary["flowsheet"])
        found = ward.local.likeliest(said) if ward.flowsheet_id == stored.flowsheet_id else ()
        return [editable(each, ObservationFields) for each in found]
    if review.task == "orders":
        if _may_be_a_stop(item, review.base.turns):
            return []
        try:
            orders = engines.local_orders().extract(f"Doctor: I am ordering {said}.").orders
        except InputError:  # too few words to be known for English
            return []
        return [{**editable(orders[0], OrderFields), "description": None, "reason": None}] if len(orders) == 1 else []
    if isinstance(review.base, Note):
        turn = item.evidence[0].turn
        placed = [
            (each.finding.evidence[0].turn, vars(each.finding)["field"])
            for each in review.items
            if each.finding.evidence
        ]
        _, field = min(placed, key=lambda pair: abs(pair[0] - turn), default=(0, review.base.fields[0]))
        return [{"field": field, "text": said[0].upper() + said[1:]}]
    return []


def _may_be_a_stop(item: SetAside, turns: tuple[Turn, ...]) -> bool:
    """Then the clinician must say which it is: the guess would be a new order."""
    numbers = {each.turn for each in item.evidence}
    said = " ".join(turn.text for turn in turns if turn.number in numbers).lower()
    return any(re.search(rf"\b{re.escape(cue.removesuffix('e'))}", said) for cue in (*cues("stopping"), "held", "off"))
