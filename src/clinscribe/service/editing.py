"""Applies a clinician's changes to a review."""

from dataclasses import replace
from datetime import datetime
from itertools import pairwise
from typing import Annotated, Any

from pydantic import Field

from clinscribe.errors import InputError
from clinscribe.export.filing import Filing, reference
from clinscribe.flowsheet.result import Observation
from clinscribe.flowsheet.sheet import Flowsheet
from clinscribe.orders.result import Order
from clinscribe.reading.decoding import naming
from clinscribe.reading.jsonl import parse_time
from clinscribe.record.result import Note
from clinscribe.service.corrections import EntityFields, ObservationFields, OrderFields, StatementFields, editable
from clinscribe.service.fields import Fields
from clinscribe.service.review import Decision, Finding, Item, Review, Task
from clinscribe.transcript import Evidence

MAX_ITEMS = 50_000

FIELDS: dict[Task, type[Fields]] = {
    "flowsheet": ObservationFields,
    "orders": OrderFields,
    "record": StatementFields,
    "entities": EntityFields,
}


class Span(Fields):
    turn: int
    start: Annotated[int, Field(ge=0)]
    end: int


class ItemChange(Fields):
    """With a `key` it changes that item. Without, it adds one. Giving `fields` accepts the item too."""

    key: Annotated[int, Field(ge=0)] | None = None
    decision: Decision | None = None
    fields: dict[str, Any] | None = None
    evidence: Annotated[list[Span], Field(max_length=20)] | None = None
    set_aside: Annotated[int, Field(ge=0)] | None = None


class Changes(Fields):
    """`version` is the one that was being looked at. If the draft has moved on since, nothing is changed."""

    version: int
    patient: str | None = None
    encounter: str | None = None
    at: str | None = None
    items: Annotated[list[ItemChange], Field(max_length=5000)] = []


def zoned(at: datetime) -> datetime:
    if not 1900 < at.year < 2200:
        raise InputError("`at` is not a usable time. Write it like 2027-01-31T14:30.")
    return (at if at.tzinfo else at.astimezone()).replace(microsecond=0)


def edited(review: Review, changes: Changes, flowsheet: Flowsheet | None) -> Review:
    base, items = review.base, [*review.items]
    if changes.patient is not None:
        base = replace(base, patient=reference("Patient", changes.patient))
    if "encounter" in changes.model_fields_set:
        base = replace(base, encounter=changes.encounter and reference("Encounter", changes.encounter))
    if changes.at is not None:
        base = replace(base, at=zoned(parse_time(changes.at)))
    is_retimed = str(base.at) != str(review.base.at)  # the same moment in another zone may be another day
    review = replace(review, base=base)
    for position, change in enumerate(changes.items):
        with naming(f"items[{position}]" if changes.items[1:] else "That cannot be saved"):
            if change.key is None and len(items) < MAX_ITEMS:
                added = _changed(review, None, change, flowsheet)
                if added.set_aside is None or added not in items:  # or a double click would add it twice
                    items.append(added)
            elif change.key is not None and change.key < len(items):
                items[change.key] = _changed(review, items[change.key], change, flowsheet)
            else:
                raise InputError("The draft has no item with this key, or can hold no more.")
    if is_retimed:
        decided = {change.key for change in changes.items if change.decision}
        items = [_retimed(review, item, key in decided) for key, item in enumerate(items)]
    if review.task == "entities":
        spans = sorted((e.turn, e.start, e.end) for i in items if i.decision != "rejected" for e in i.finding.evidence)
        if any(first[0] == second[0] and second[1] < first[2] for first, second in pairwise(spans)):
            raise InputError("Two entities would overlap. Reject one of them first.")
    return replace(review, items=tuple(items))


def _changed(review: Review, item: Item | None, change: ItemChange, flowsheet: Flowsheet | None) -> Item:
    if item and change.fields is None and change.evidence is None:
        return replace(item, decision=change.decision or item.decision)
    before = item.finding if item else None
    given = change.fields or {}
    kept = editable(before, FIELDS[review.task]) if before else {}
    if isinstance(before, Observation) and given.get("id", before.id) != before.id:
        del kept["unit"]
    fields = FIELDS[review.task].checked({**kept, **given})
    finding = _written(fields, review, before, _evidence(review, before, change), flowsheet)
    if isinstance(finding, Observation) and finding.time != (isinstance(before, Observation) and before.time or None):
        finding = _day_checked(review, finding)
    # A value that is flagged after the clinician's own edit asks for a second look, as any other does.
    decision = change.decision or ("pending" if finding.flags else "accepted")
    if not item:
        return Item(finding, decision, "added", change.set_aside)
    if before and editable(finding, type(fields)) == kept and finding.evidence == before.evidence:
        return replace(item, decision=change.decision or "accepted")
    return Item(finding, decision, "added" if item.origin == "added" else "edited", item.set_aside)


def _retimed(review: Review, item: Item, is_decided: bool) -> Item:
    """An accepted value that now falls on the day before asks for a second look."""
    if not isinstance(item.finding, Observation):
        return item
    finding = _day_checked(review, item.finding)
    is_reopened = item.decision == "accepted" and not is_decided and set(finding.flags) > set(item.finding.flags)
    return replace(item, finding=finding, decision="pending" if is_reopened else item.decision)


def _day_checked(review: Review, observation: Observation) -> Observation:
    filing = Filing(review.base)
    others = tuple(flag for flag in observation.flags if flag != "day_before")
    is_day_before = filing.time_of(observation).date() < filing.at.date()
    return replace(observation, flags=(*others, "day_before") if is_day_before else others)


def _evidence(review: Review, before: Finding | None, change: ItemChange) -> tuple[Evidence, ...]:
    if change.set_aside is not None and change.set_aside >= len(review.base.set_aside):
        raise InputError("Nothing was set aside at this position.")
    if change.evidence is None:
        aside = review.base.set_aside[change.set_aside].evidence if change.set_aside is not None else ()
        return before.evidence if before else aside
    turns = {turn.number: turn for turn in review.base.turns}
    if not all(span.turn in turns and span.start < span.end <= len(turns[span.turn].text) for span in change.evidence):
        raise InputError("Its evidence lies outside the transcript.")
    return tuple(
        Evidence(s.turn, s.start, s.end, turns[s.turn].text[s.start : s.end], turns[s.turn].seconds_of(s.start, s.end))
        for s in change.evidence
    )


def _written(
    fields: Fields, review: Review, before: Finding | None, evidence: tuple[Evidence, ...], flowsheet: Flowsheet | None
) -> Finding:
    match fields, review.base:
        case ObservationFields() as observation, _ if flowsheet:
            return observation.written(flowsheet, evidence)
        case OrderFields() as order, _:
            return order.written(before if isinstance(before, Order) else None, evidence)
        case StatementFields() as statement, Note() as note:
            return statement.written(note.fields, evidence)
    assert isinstance(fields, EntityFields)
    return fields.written(evidence)
