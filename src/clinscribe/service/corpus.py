"""Signed drafts as labelled transcripts, in each task's gold format."""

from contextlib import suppress
from typing import Any

from clinscribe.errors import InputError
from clinscribe.flowsheet.gold import LabelledChart, entries_in
from clinscribe.flowsheet.sheet import Flowsheet
from clinscribe.service.review import Review

_LABELS = {
    "flowsheet": ("observations", "observations", ("id", "name", "value_type", "value")),
    "orders": ("orders", "expected_orders", ("order_type", "description", "reason", "provenance")),
    "entities": ("entities", "entities", ("type", "text", "turn", "start", "end", "assertion")),
}


def labelled(review: Review) -> dict[str, Any] | None:
    """None if every value was rejected, as when it was filed under the wrong patient: that says nothing of speech."""
    if review.items and all(item.decision == "rejected" for item in review.items):
        return None
    result = review.standing().to_dict()
    turns = [{"turn_id": t.number, "speaker": t.role or t.speaker, "transcript": t.text} for t in review.base.turns]
    line = {"id": result["id"], "transcript": turns}
    if review.task == "record":
        return {**line, "record": result["record"]}
    listed, name, keys = _LABELS[review.task]
    return {**line, name: [{key: each[key] for key in keys} for each in result[listed]]}


def example(review: Review, flowsheet: Flowsheet) -> LabelledChart | None:
    """None if it charts a row that the flowsheet no longer has."""
    if line := labelled(review):
        with suppress(InputError):
            return LabelledChart(line["id"], entries_in(line, flowsheet), review.transcript)
    return None
