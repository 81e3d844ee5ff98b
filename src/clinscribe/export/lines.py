"""A draft of any task as lines of the same few columns, for a spreadsheet or a page."""

from collections.abc import Iterator
from typing import NamedTuple

from clinscribe.entities.result import TaggedTranscript
from clinscribe.export.filing import Filing
from clinscribe.export.markdown import heading
from clinscribe.flowsheet.result import Chart
from clinscribe.orders.result import OrderSheet
from clinscribe.record.result import Note
from clinscribe.runtime.extractor import Draft
from clinscribe.transcript import Evidence


class Line(NamedTuple):
    """`columns` are the task's own. `summary` is the few that a reader needs."""

    columns: dict[str, str | float | None]
    summary: tuple[str, str, str]
    confidence: float | None
    flags: tuple[str, ...]
    evidence: tuple[Evidence, ...]


COLUMNS = {
    Chart: ("row_id", "name", "value", "unit", "time"),
    OrderSheet: (
        "order_type",
        "action",
        "description",
        "reason",
        "dose",
        "dose_max",
        "unit",
        "route",
        "frequency",
        "duration",
    ),
    Note: ("field", "text"),
    TaggedTranscript: ("type", "text", "assertion"),
}


def withdrawn_lines(filing: Filing) -> list[Line]:
    """What the version before had, and this amendment has not."""
    standing = {line.summary for line in lines_of(filing.draft)}
    return [line for each in filing.earlier[-1:] for line in lines_of(each.draft) if line.summary not in standing]


def lines_of(draft: Draft) -> Iterator[Line]:
    match draft:
        case Chart():
            for each in draft.observations:
                value = "; ".join(each.value) if isinstance(each.value, list) else each.value
                own = {"row_id": each.id, "name": each.name, "value": value, "unit": each.unit, "time": each.time}
                summary = (each.name, f"{value} {each.unit or ''}".strip(), f"at {each.time}" if each.time else "")
                yield Line(own, summary, each.confidence, each.flags, each.evidence)
        case OrderSheet():
            for order in draft.orders:
                kind = f"Medication, {order.action}" if order.order_type == "medication" else heading(order.order_type)
                summary = (
                    kind.replace("Followup", "Follow-up"),
                    order.description,
                    f"Reason: {order.reason}" if order.reason else "",
                )
                yield Line({**order.details, **vars(order)}, summary, order.confidence, order.flags, order.evidence)
        case Note():
            for said in (said for field in draft.fields for said in draft.statements_in(field)):
                yield Line(vars(said), (heading(said.field), said.text, ""), said.confidence, said.flags, said.evidence)
        case TaggedTranscript():
            for entity in draft.entities:
                summary = (entity.type, entity.text, (entity.assertion or "").replace("_", " "))
                yield Line(vars(entity), summary, entity.confidence, entity.flags, entity.evidence)
