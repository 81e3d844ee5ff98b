"""Scores as tables for a terminal."""

from typing import TYPE_CHECKING

from clinscribe.export.terminal import Terminal

if TYPE_CHECKING:
    from clinscribe.entities.score import Score as EntityScore
    from clinscribe.flowsheet.score import Score as ChartScore
    from clinscribe.orders.score import Score as OrderScore
    from clinscribe.record.score import Score as RecordScore
    from clinscribe.scoring.counts import Counts


class Tables(Terminal):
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
                self._paragraph(f"{what}: {', '.join(names)}")
        spread = (
            "" if score.standard_deviation is None else f" (standard deviation {100 * score.standard_deviation:.1f})"
        )
        self._paragraph(
            f"Weighted F1 {100 * score.weighted_f1:.1f}{spread}; ROUGE-1 {100 * score.rouge_1:.1f}, "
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
            self._paragraph(f"No prediction for: {', '.join(score.missing)}")
        low, high = score.interval
        shares = {"word error rate": score.word_error_rate, "right assertions": score.assertion_accuracy}
        self._paragraph(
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
        self._paragraph(
            f"F1 {100 * overall.f1:.1f} (95% interval {100 * low:.1f} to {100 * high:.1f}), "
            f"precision {100 * overall.precision:.1f}, recall {100 * overall.recall:.1f}; "
            f"{overall.right} right, {overall.extra} extra, {overall.missed} missed",
            "bold",
        )


def _figures(counts: Counts) -> tuple[str, ...]:
    return *(f"{100 * share:.1f}" for share in (counts.f1, counts.precision, counts.recall)), *map(str, counts)
