"""Drafts and scores as tables for a terminal."""

from collections.abc import Iterable, Iterator, Sequence
from typing import TYPE_CHECKING, TextIO

from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

from clinscribe.entities.result import Entity, TaggedTranscript
from clinscribe.export.markdown import heading
from clinscribe.export.plain import printable
from clinscribe.flowsheet.result import Chart, Observation
from clinscribe.flowsheet.row import Row
from clinscribe.flowsheet.sheet import Flowsheet
from clinscribe.orders.result import Order, OrderSheet
from clinscribe.record.result import Note, Statement
from clinscribe.runtime.extractor import Draft
from clinscribe.transcript import Evidence

if TYPE_CHECKING:
    from clinscribe.entities.score import Score as EntityScore
    from clinscribe.flowsheet.score import Score as ChartScore
    from clinscribe.orders.score import Score as OrderScore
    from clinscribe.record.score import Score as RecordScore
    from clinscribe.scoring.counts import Counts

_WIDTH_IN_A_FILE = 120
_UNSAID = "(the LLM gave words that nobody said)"


class Tables:
    def __init__(self, file: TextIO) -> None:
        self._console = Console(file=file, width=None if file.isatty() else _WIDTH_IN_A_FILE)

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
        self._line(f"\n{len(flowsheet)} rows", "bold")

    def orders_score(self, score: OrderScore) -> None:
        self._table(("Transcript", "Error", "Gold", "Predicted"), score.mistakes)
        figures = (
            (
                name.capitalize(),
                f"{100 * f1:.1f}",
                " to ".join(f"{100 * end:.1f}" for end in score.intervals[name]),
                *(f"{100 * shares[name]:.1f}" if name in shares else "" for shares in (score.precision, score.recall)),
            )
            for name, f1 in score.f1.items()
        )
        self._table(("Measure", "F1", "95% interval", "Precision", "Recall"), figures)

    def record_score(self, score: RecordScore) -> None:
        self._table(("Field", "F1"), ((field, f"{100 * f1:.1f}") for field, f1 in score.fields.items()))
        for what, names in (("No prediction for", score.missing), ("Fields in no gold record", score.unexpected)):
            if names:
                self._line(f"\n{what}: {', '.join(names)}")
        spread = (
            "" if score.standard_deviation is None else f" (standard deviation {100 * score.standard_deviation:.1f})"
        )
        self._line(
            f"\nWeighted F1 {100 * score.weighted_f1:.1f}{spread}; ROUGE-1 {100 * score.rouge_1:.1f}, "
            f"ROUGE-2 {100 * score.rouge_2:.1f}, ROUGE-L {100 * score.rouge_l:.1f}; records: {score.records}",
            "bold",
        )
        self._line("F1 is clipped overlap of lower-case words and single Chinese characters.")

    def entities_score(self, score: EntityScore) -> None:
        columns = ("F1", "Precision", "Recall", "Right", "Extra", "Missed")
        for title, lines in (
            ("Type", score.by_type),
            ("Assertion", score.assertions),
            ("Measure", {"Exact span": score.spans, "SLUE": score.slue}),
        ):
            self._table((title, *columns), ((name, *_figures(counts)) for name, counts in lines.items()))
        if score.missing:
            self._line("")
            self._line(f"No prediction for: {', '.join(score.missing)}")
        low, high = score.interval
        shares = {"word error rate": score.word_error_rate, "right assertions": score.assertion_accuracy}
        self._line("")
        self._line(
            f"Exact-span F1 {100 * score.spans.f1:.1f} (95% interval {100 * low:.1f} to {100 * high:.1f}); "
            f"SLUE F1 {100 * score.slue.f1:.1f}"
            + "".join(f"; {name} {share:.1%}" for name, share in shares.items() if share is not None),
            "bold",
        )

    def flowsheet_score(self, score: ChartScore) -> None:
        overall, (low, high) = score.overall, score.interval
        named = {row: f"{score.names[row]} ({row})" if row in score.names else row for row in score.by_row}
        worst_first = sorted(score.by_row.items(), key=lambda item: -item[1].extra - item[1].missed)
        self._table(
            ("Row", "F1", "Right", "Extra", "Missed"),
            ((named[row], f"{100 * counts.f1:.1f}", *map(str, counts)) for row, counts in worst_first),
        )
        self._table(
            ("Transcript", "Error", "Row", "Value"),
            ((error.transcript, error.kind, named[error.row], str(error.value)) for error in score.mistakes),
        )
        self._line(
            f"\nF1 {100 * overall.f1:.1f} (95% interval {100 * low:.1f} to {100 * high:.1f}), "
            f"precision {100 * overall.precision:.1f}, recall {100 * overall.recall:.1f}; "
            f"{overall.right} right, {overall.extra} extra, {overall.missed} missed",
            "bold",
        )

    def _line(self, text: str, style: str = "") -> None:
        self._console.print(Text(printable(text), style), soft_wrap=True)

    def _table(self, headings: Sequence[str], lines: Iterable[Sequence[str]], if_empty: str = "") -> None:
        cells = list(lines)
        filled = [column for column in range(len(headings)) if any(line[column] for line in cells)]
        table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True)
        for column in filled:
            table.add_column(headings[column], overflow="fold", style="yellow" if headings[column] == "Check" else "")
        for line in cells:
            table.add_row(*(Text(printable(line[column])) for column in filled))
        if cells:
            self._console.print("", table)
        elif if_empty:
            self._line(if_empty)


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


def _figures(counts: Counts) -> tuple[str, ...]:
    return *(f"{100 * share:.1f}" for share in (counts.f1, counts.precision, counts.recall)), *map(str, counts)


def _trust(found: Observation | Order | Entity) -> tuple[str, str]:
    return _sure(found), _flags(found)


def _flags(found: Observation | Order | Entity | Statement) -> str:
    return ", ".join(found.flags).replace("_", " ")


def _sure(found: Observation | Order | Entity) -> str:
    return "" if found.confidence is None else f"{min(int(100 * found.confidence), 99)}%"


def _placed_quotes(evidence: Iterable[Evidence]) -> str:
    return ", ".join(dict.fromkeys(f'"{each.quote}" (turn {each.turn})' for each in evidence))


def _quotes(evidence: Iterable[Evidence]) -> str:
    return " ".join(f'"{each.quote}"' for each in evidence)
