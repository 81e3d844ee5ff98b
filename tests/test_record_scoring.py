import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from clinscribe import InputError
from clinscribe.cli.main import main
from clinscribe.record.gold import LabelledRecord, read_records
from clinscribe.record.score import rouge, score, tokens


def records(*fields):
    return [LabelledRecord(str(id), record) for id, record in enumerate(fields, 1)]


def test_each_field_counts_by_its_length_in_characters():
    gold = records({"complaint": "knee pain", "plan": "Ice", "allergies": ""})
    result = score(gold, records({"complaint": "Left knee pain.", "plan": "rest", "allergies": "latex"}))
    assert result.fields == {"complaint": pytest.approx(0.8), "plan": 0}
    assert result.weighted_f1 == pytest.approx(0.8 * 9 / 12)
    assert result.standard_deviation is None


def test_a_missing_prediction_and_an_empty_gold_both_score_nothing():
    result = score(records({"plan": "rest"}, {"plan": ""}, {"plan": "ice"}), records({"plan": "rest"}, {"plan": ""}))
    assert result.weighted_f1 == pytest.approx(1 / 3)
    assert result.standard_deviation == pytest.approx((1 / 3) ** 0.5)
    assert result.missing == ["3"]


def test_saying_a_word_again_earns_nothing():
    assert score(records({"plan": "rest"}), records({"plan": "rest rest rest"})).weighted_f1 == pytest.approx(0.5)


def test_chinese_is_counted_by_character():
    assert tokens("发热3日，CRP升高。") == ["发", "热", "3", "日", "crp", "升", "高"]


def test_rouge_counts_words_pairs_and_order():
    assert rouge("no fever or cough", "no cough or fever") == (1, 0, 0.5)
    assert rouge("left knee pain", "knee pain") == pytest.approx((0.8, 2 / 3, 0.8))


@given(st.lists(st.sampled_from("abcd"), max_size=25), st.lists(st.sampled_from("abcd"), min_size=1, max_size=25))
def test_rouge_l_agrees_with_the_textbook_table(first, second):
    row = [0] * (len(second) + 1)
    for a in first:
        above, row = row, [0]
        for at, b in enumerate(second):
            row.append(above[at] + 1 if a == b else max(above[at + 1], row[-1]))
    assert rouge(" ".join(first), " ".join(second))[2] == pytest.approx(2 * row[-1] / (len(first) + len(second)))


def test_predictions_from_another_template_are_refused():
    with pytest.raises(InputError, match="same --template"):
        score(records({"plan": "rest"}), records({"subjective": "rest"}))


def test_a_line_without_a_record_is_named(tmp_path):
    (tmp_path / "gold.jsonl").write_text('{"id": 1, "record": {"age": 41}}\n{"id": 2, "note": "Rest."}')
    with pytest.raises(InputError, match="line 2: It has no record"):
        read_records(tmp_path / "gold.jsonl")


def test_the_command_prints_every_measure(tmp_path, capsys):
    gold, predicted = tmp_path / "gold.jsonl", tmp_path / "predicted.jsonl"
    gold.write_text('{"id": "a", "record": {"Plan": "Rest and ice."}}\n{"id": "b", "record": {"Plan": "Rest."}}')
    predicted.write_text('{"id": "a", "record": {"plan": "Rest and ice."}}\n{"id": "b", "error": "unreadable"}')
    assert main(["score", "record", str(gold), str(predicted)]) == 0
    printed = capsys.readouterr().out
    assert "Weighted F1 50.0 (standard deviation 70.7); ROUGE-1 50.0" in printed
    assert "No prediction for: b" in printed
    assert main(["score", "record", str(gold), str(predicted), "--format", "json"]) == 0
    assert json.loads(capsys.readouterr().out)["fields"] == {"Plan": 0.5}
