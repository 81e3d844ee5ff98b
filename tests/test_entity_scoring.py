import json
from random import Random

import pytest

from clinscribe import InputError
from clinscribe.entities.gold import parse_labelled, read_labelled
from clinscribe.entities.passage import Part, said
from clinscribe.entities.score import score
from clinscribe.entities.syllables import Syllable
from clinscribe.entities.train.mishearing import Mishearing


def sentence(words, labels, **more):
    return parse_labelled(json.dumps({"words": words.split(), "labels": labels.split(), **more}), "gold")


def test_the_scorer_agrees_with_the_published_script(shared):
    expected = json.loads((shared / "data/scoring/expected.json").read_text())["entities.jsonl"]
    predicted = read_labelled(shared / "data/scoring/entities.jsonl", needs_transcripts=False)
    result = score(read_labelled(shared / "data" / expected["gold"]), predicted)
    assert result.spans.f1 == pytest.approx(expected["span_f1"], abs=1e-9)
    assert result.slue.f1 == pytest.approx(expected["slue_f1"], abs=1e-9)


def test_a_wrong_edge_costs_the_span_but_only_a_syllable_of_slue():
    gold = sentence("bị ung thư phổi ba năm", "0 B-DISEASE I-DISEASE I-DISEASE B-TIME I-TIME")
    result = score(gold, sentence("bị ung thư phổi ba năm", "0 B-DISEASE I-DISEASE 0 B-TIME I-TIME"))
    assert (result.spans, result.slue) == ((1, 1, 1), (4, 0, 1))
    assert {type: counts.f1 for type, counts in result.by_type.items()} == {"DISEASE": 0, "TIME": 1}
    assert result.word_error_rate == 0


def test_a_stray_inside_label_opens_a_span():
    [labelled] = sentence("a b c d", "I-X I-X I-Y B-Y")
    assert [(entity.type, entity.text) for entity in labelled.entities] == [("X", "a b"), ("Y", "c"), ("Y", "d")]


def test_recogniser_output_is_aligned_with_the_reference():
    gold = sentence("tôi bị đau đầu và sốt cao", "0 0 B-D I-D 0 B-D 0")
    result = score(gold, sentence("à thì tôi bị đau đâu sốt cao", "0 0 0 0 B-D I-D B-D 0"))
    assert result.word_error_rate == pytest.approx(4 / 7)
    assert result.slue == (2, 1, 1)
    assert result.spans.right >= 1
    assert score(gold, sentence("à thì tôi bị đau đầu và sốt", "0 0 0 0 B-D I-D 0 B-D")).spans == (2, 0, 0)


def test_a_missing_or_failed_prediction_is_all_missed():
    gold = sentence("sốt", "B-D", id="a") + sentence("ho", "B-D", id="b") + sentence("đau", "B-D", id="c")
    result = score(gold, sentence("sốt", "B-D", id="a") + parse_labelled('{"id": "b", "error": "x"}', "predicted"))
    assert (result.spans, result.missing) == ((1, 0, 2), ["b", "c"])


def test_assertions_are_scored_where_the_gold_has_them():
    def line(*assertions):
        places = ({"type": "problem", "start": 3, "end": 8}, {"type": "problem", "start": 12, "end": 17})
        entities = [place | {"assertion": said} for place, said in zip(places, assertions, strict=True)]
        return parse_labelled(json.dumps({"id": "a", "transcript": "No fever or cough", "entities": entities}), "x")

    result = score(line("absent", "absent"), line("absent", "present"))
    assert (result.spans.f1, result.assertion_accuracy) == (1, 0.5)


def test_files_without_ids_must_have_the_same_number_of_sentences():
    with pytest.raises(InputError, match="2 gold sentences and 1 predicted"):
        score(sentence("sốt", "B-D") * 2, sentence("sốt", "B-D"))


@pytest.mark.parametrize(
    "line, cause",
    [
        ({"words": ["a", "b"], "labels": ["O"]}, "2 words and 1 labels"),
        ({"words": ["a"], "labels": [7]}, "Label 1"),
        ({"transcript": "gout", "entities": [{"type": "x", "start": 2, "end": 9}]}, "does not fit"),
        ({"transcript": "gout", "entities": [{"type": "x"}]}, "no place"),
        ({"transcript": "gout"}, "no entities"),
    ],
)
def test_bad_labels_name_their_line_and_cause(line, cause):
    with pytest.raises(InputError, match=f"line 1: .*{cause}"):
        parse_labelled(json.dumps(line), "gold")


def test_simulated_errors_are_wrong_tones_and_similar_syllables_at_the_asked_rate():
    vocabulary = ["sốt", "sột", "xốt", "sốc", "phổi"]
    mishear = Mishearing(vocabulary, "vi", Random(0))
    heard = [said(mishear((Part(("sốt",)), Part((".",))), 0.3))[:-1] for _ in range(3000)]
    assert sum(words != ("sốt",) for words in heard) / len(heard) == pytest.approx(0.3, abs=0.03)
    assert {len(words) for words in heard} == {0, 1, 2}
    assert {words[0] for words in heard if len(words) == 1} == {"sốt", "sột", "xốt", "sốc"}
    assert Syllable.of("sột")._replace(tone="") == Syllable("s", "ô", "t", "")
