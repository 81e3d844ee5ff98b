import json

import pytest

from clinscribe import InputError
from clinscribe.flowsheet.gold import Entry, LabelledChart, read_charts
from clinscribe.flowsheet.score import score


def chart(id, *entries):
    return LabelledChart(id, tuple(Entry(*entry) for entry in entries))


def test_it_agrees_with_the_benchmarks_own_script(shared):
    expected = json.loads((shared / "data/scoring/expected.json").read_text())["flowsheet.jsonl"]
    result = score(
        read_charts(shared / "data" / expected["gold"]), read_charts(shared / "data/scoring/flowsheet.jsonl")
    )
    for measure in ("precision", "recall", "f1"):
        assert getattr(result.overall, measure) == pytest.approx(expected[measure], abs=1e-6)
    assert result.interval[0] < expected["f1"] < result.interval[1]


def test_a_gold_value_matches_once_and_a_missing_chart_is_all_missed():
    gold = [chart("a", ("pulse", 80.0), ("scale", "Celsius")), chart("b", ("pulse", 60.0))]
    result = score(gold, [chart("a", ("pulse", 80), ("pulse", 80), ("scale", "C"))])
    assert result.overall == (2, 1, 1)
    assert result.by_row == {"pulse": (1, 1, 1), "scale": (1, 0, 0)}
    assert result.mistakes == [("a", "extra", "pulse", 80), ("b", "missed", "pulse", 60)]


def test_loose_text_forgives_case_and_punctuation_but_not_a_sign():
    gold = [chart("a", ("told", "Dr. Rao"), ("station", "+2"))]
    predicted = [chart("a", ("told", "dr rao"), ("station", "-2"))]
    assert score(gold, predicted).overall.right == 0
    assert score(gold, predicted, loose_text=True).overall.right == 1


def test_predictions_for_another_set_are_refused():
    with pytest.raises(InputError, match="no gold chart"):
        score([chart("a")], [chart("b")])
