"""Charts and scores as tables for a terminal."""

from collections.abc import Iterable, Sequence
from typing import TextIO

from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

from clinscribe.export.plain import printable
from clinscribe.flowsheet.result import Chart, Observation
from clinscribe.flowsheet.score import Score
from clinscribe.transcript import Evidence

_WIDTH_IN_A_FILE = 120


class Tables:
    def __init__(self, file: TextIO) -> None:
        self._console = Console(file=file, width=None if file.isatty() else _WIDTH_IN_A_FILE)

    def chart(self, chart: Chart) -> None:
        title = " · ".join(filter(None, (chart.id, chart.patient, chart.encounter)))
        if chart.error:
            self._line(f"{title}: FAILED. {chart.error}", "bold red")
        else:
            self._line(f"{title}: draft, to be reviewed and signed", "bold")
            if not chart.observations:
                self._line("Nothing was charted.")
            self._table(("Row", "Value", "Time", "Sure", "Check", "Evidence"), map(_observation, chart.observations))
            reasons = ((item.why.replace("_", " "), _quotes(item.evidence)) for item in chart.set_aside)
            self._table(("Set aside", "Evidence"), reasons)
        self._line("")

    def score(self, score: Score) -> None:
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

    def _table(self, headings: Sequence[str], lines: Iterable[Sequence[str]]) -> None:
        cells = list(lines)
        filled = [column for column in range(len(headings)) if any(line[column] for line in cells)]
        table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True)
        for column in filled:
            table.add_column(headings[column], overflow="fold", style="yellow" if headings[column] == "Check" else "")
        for line in cells:
            table.add_row(*(Text(printable(line[column])) for column in filled))
        if cells:
            self._console.print("", table)


def _observation(observation: Observation) -> tuple[str, ...]:
    value = "; ".join(observation.value) if isinstance(observation.value, list) else str(observation.value)
    return (
        observation.name,
        f"{value} {observation.unit or ''}".strip(),
        observation.time or "",
        f"{min(int(100 * observation.confidence), 99)}%",
        ", ".join(observation.flags).replace("_", " "),
        _quotes(observation.evidence),
    )


def _quotes(evidence: Iterable[Evidence]) -> str:
    return " ".join(f'"{each.quote}"' for each in evidence)
