"""Drafts and flowsheets as tables for a terminal."""

from collections.abc import Iterable, Iterator

from clinscribe.entities.result import Entity, TaggedTranscript
from clinscribe.export.markdown import heading
from clinscribe.export.terminal import Terminal
from clinscribe.flowsheet.result import Chart, Observation
from clinscribe.flowsheet.row import Row
from clinscribe.flowsheet.sheet import Flowsheet
from clinscribe.orders.result import Order, OrderSheet
from clinscribe.record.result import Note, Statement
from clinscribe.runtime.extractor import Draft
from clinscribe.transcript import Evidence

_UNSAID = "(the LLM gave words that nobody said)"


class Tables(Terminal):
    def draft(self, draft: Draft) -> None:
        if draft.error:
            self._line(f"{draft.title}: FAILED. {draft.error}", "bold red")
        else:
            self._line(f"{draft.title}: draft, to be reviewed and signed", "bold")
            if roles := draft.inferred_roles:
                self._line(f"Roles were inferred: {'; '.join(f'{name}, {role}' for name, role in roles.items())}")
            if isinstance(draft, Chart):
                headings = ("Row", "Value", "Time", "Sure", "Check", "Evidence")
                self._table(headings, map(_observation, draft.observations), "Nothing was charted.")
            elif isinstance(draft, OrderSheet):
                headings = ("Type", "Order", "Reason", "Sure", "Check", "Turns")
                self._table(headings, map(_order, draft.orders), "No orders were found.")
            elif isinstance(draft, Note):
                self._table(
                    ("Field", "Statement", "Check", "Turns"), _statements(draft), "Nothing was found to record."
                )
            elif isinstance(draft, TaggedTranscript):
                columns = ("Turn", "Type", "Text", "Assertion", "Sure", "Check")
                self._table(columns, map(_entity, draft.entities), "No entities were found.")
            # A few words are hard to find by eye in a long visit.
            quotes = _quotes if isinstance(draft, Chart) else _placed_quotes
            reasons = ((item.why.replace("_", " "), quotes(item.evidence) or _UNSAID) for item in draft.set_aside)
            self._table(("Set aside", "Evidence"), reasons)
        self._line("")

    def flowsheet(self, flowsheet: Flowsheet) -> None:
        self._table(("Id", "Group", "Name", "Type", "Unit", "Range", "Options [stored code]"), map(_row, flowsheet))
        self._paragraph(f"{len(flowsheet)} rows", "bold")


def _row(row: Row) -> tuple[str, ...]:
    options = (f"{each} [{row.code_of(each)}]" if row.codes else each for each in row.options)
    bounds = " to ".join(f"{bound:g}" for bound in row.range or ())
    kind = row.value_type.lower().replace("_", " ")
    return row.id, row.group or "", row.name, kind, row.written_unit or "", bounds, " | ".join(options)


def _observation(observation: Observation) -> tuple[str, ...]:
    value = "; ".join(observation.value) if isinstance(observation.value, list) else str(observation.value)
    return (
        observation.name,
        f"{value} {observation.unit or ''}".strip(),
        observation.time or "",
        *_trust(observation),
        _quotes(observation.evidence),
    )


def _order(order: Order) -> tuple[str, ...]:
    kind = "follow-up" if order.order_type == "followup" else order.order_type
    return (
        f"{kind}, {order.action}" if kind == "medication" else kind,
        order.description,
        order.reason or "",
        *_trust(order),
        ", ".join(map(str, order.provenance)),
    )


def _statements(note: Note) -> Iterator[tuple[str, ...]]:
    for field in note.fields:
        if field in note.unfilled:
            yield heading(field), "(the model cannot fill this field)", "", ""
        for at, statement in enumerate(note.statements_in(field)):
            turns = dict.fromkeys(str(each.turn) for each in statement.evidence)
            yield "" if at else heading(field), statement.text, _flags(statement), ", ".join(turns)


def _entity(entity: Entity) -> tuple[str, ...]:
    return str(entity.turn), entity.type, entity.text, (entity.assertion or "").replace("_", " "), *_trust(entity)


def _trust(found: Observation | Order | Entity) -> tuple[str, str]:
    return "" if found.confidence is None else f"{min(int(100 * found.confidence), 99)}%", _flags(found)


def _flags(found: Observation | Order | Entity | Statement) -> str:
    return ", ".join(found.flags).replace("_", " ")


def _placed_quotes(evidence: Iterable[Evidence]) -> str:
    return ", ".join(dict.fromkeys(f'"{each.quote}" (turn {each.turn})' for each in evidence))


def _quotes(evidence: Iterable[Evidence]) -> str:
    return " ".join(f'"{each.quote}"' for each in evidence)
