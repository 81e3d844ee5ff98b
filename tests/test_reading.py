import json
from datetime import datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st

from clinscribe import Failure, Flowsheet, InputError, Transcript, Turn
from clinscribe.flowsheet.gold import read_charts
from clinscribe.reading.jsonl import parse_time

PULSE = {"id": "1", "name": "Pulse", "value_type": "NUMERIC"}
KEYS = "id transcript words turn_id speaker at name value_type value_enum range unit observations value"
LEAVES = st.none() | st.booleans() | st.integers() | st.floats() | st.text() | st.sampled_from(["NUMERIC", "STRING"])
JSON = st.recursive(LEAVES, lambda inner: st.lists(inner) | st.dictionaries(st.sampled_from(KEYS.split()), inner))


def test_each_line_is_a_turn_and_its_tag_is_the_speaker():
    assert Transcript.parse("Nurse: Any pain?\n\n[patient] None.\nPulse: 82").turns == (
        Turn(1, "Any pain?", "Nurse"),
        Turn(2, "None.", "patient"),
        Turn(3, "Pulse: 82", None),
    )


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_a_file_reads_the_same_in_any_usual_encoding(tmp_path, encoding):
    text = "She’s 37.2°C and drinking café au lait.\r\nPulse 80.\r\n"
    (tmp_path / "bed4.txt").write_bytes(text.encode(encoding))
    assert Transcript.read(tmp_path / "bed4.txt") == Transcript.parse(text, "bed4")


@pytest.mark.parametrize("text, encoding", [("HR↑ BP↓\n", "utf-8"), ("T 38.5°C", "cp1252"), ("1½ L out", "cp1252")])
def test_a_very_short_file_is_not_mistaken_for_another_encoding(tmp_path, text, encoding):
    (tmp_path / "bed4.txt").write_bytes(text.encode(encoding))
    assert Transcript.read(tmp_path / "bed4.txt").turns[0].text == text.strip()


def test_speech_given_in_place_of_a_path_is_not_repeated():
    [failure] = Transcript.read_many("Mrs Secret has a pulse of 82. " * 20)
    assert "Secret" not in failure.id + failure.error


def test_json_lines_take_text_turns_or_words(tmp_path):
    lines = [
        {"id": "a", "transcript": "Pulse 80.", "patient": "Patient/7", "at": "2027-01-31T14:30"},
        {"id": 2, "transcript": [{"turn_id": 9, "speaker": "nurse", "transcript": "Pulse 81."}]},
        {"id": "c", "words": ["pulse", "82"]},
    ]
    (tmp_path / "shift.jsonl").write_text("\n\n".join(map(json.dumps, lines)))
    first, second, third = Transcript.read_many(tmp_path)
    assert (first.patient, first.at.hour) == ("Patient/7", 14)
    assert (second.id, second.turns) == ("2", (Turn(9, "Pulse 81.", "nurse"),))
    assert third.turns == (Turn(1, "pulse 82"),)


@pytest.mark.parametrize("written", ["2027-01-31T14:30", "31/01/2027 14:30", "1/31/2027 2:30 PM", "31 Jan 2027 14:30"])
def test_the_time_of_speaking_may_be_spelled_in_any_usual_way(written):
    assert parse_time(written) == datetime(2027, 1, 31, 14, 30)


@pytest.mark.parametrize("written", ["02/03/2027 14:30", "2027-01-31", "14:30", "soon"])
def test_an_ambiguous_or_partial_time_is_refused(written):
    with pytest.raises(InputError, match="Write it like"):
        parse_time(written)


def test_a_bad_line_is_named_without_its_words_and_the_rest_are_read(tmp_path):
    (tmp_path / "shift.jsonl").write_text('{"transcript": "Mrs Secret\n{"id": "b", "transcript": "Pulse 80."}\n')
    bad, good = Transcript.read_many(tmp_path / "shift.jsonl")
    assert "line 1" in bad.error and "Secret" not in bad.error
    assert good.id == "b"


@pytest.mark.parametrize(
    "content, cause",
    [
        (b"", "is empty"),
        (b" \n\n", "is empty"),
        (b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR" + bytes(range(256)), "not a text file"),
        (b"pulse " * 200_000, "over the limit"),
    ],
    ids=["empty", "blank", "picture", "too long"],
)
def test_an_unusable_transcript_says_why(tmp_path, content, cause):
    (tmp_path / "bed4.txt").write_bytes(content)
    with pytest.raises(InputError, match=cause):
        Transcript.read(tmp_path / "bed4.txt")


@pytest.mark.parametrize(
    "rows, cause",
    [
        ([PULSE, PULSE], "Several rows have the id 1"),
        ([PULSE | {"value_type": "SINGLE_SELECT"}], "has no options"),
        ([PULSE | {"value_type": "DATE"}], "unknown value_type"),
        ([PULSE | {"range": [300, 0]}], "unusable range"),
        ([{"id": "1"}], "unusable name"),
        ([], "no rows"),
        ([PULSE | {"id": id} for id in range(10_001)], "over the limit"),
    ],
)
def test_an_unusable_flowsheet_says_why(tmp_path, rows, cause):
    (tmp_path / "rows.json").write_text(json.dumps(rows))
    with pytest.raises(InputError, match=cause):
        Flowsheet.read(tmp_path / "rows.json")


def test_the_bundled_flowsheet_codes_its_vital_signs():
    flowsheet = Flowsheet.bundled()
    assert len(flowsheet) == 150
    assert (flowsheet["heart_rate"].loinc, flowsheet["heart_rate"].ucum) == ("8867-4", "/min")


@given(st.binary() | JSON.map(lambda value: json.dumps(value).encode()))
def test_any_file_is_read_or_refused_with_a_message(tmp_path_factory, content):
    path = tmp_path_factory.getbasetemp() / "any.json"
    path.write_bytes(content)
    found = list(Transcript.read_many(path))
    assert found and all(item.error if isinstance(item, Failure) else item.turns for item in found)
    for read in (Flowsheet.read, read_charts):
        try:
            assert len(read(path)) > 0
        except InputError as error:
            assert str(path) in str(error)


@pytest.mark.parametrize("depth", [201, 100_000])
def test_json_past_the_depth_limit_is_refused(tmp_path, depth):
    def nested(levels):
        (tmp_path / "visit.json").write_text(f'{{"transcript": "Pulse 80.", "notes": {"[" * levels}{"]" * levels}}}')
        return Transcript.read(tmp_path / "visit.json")

    assert nested(199).turns[0].text == "Pulse 80."
    with pytest.raises(InputError, match="the limit is 200 levels"):
        nested(depth - 1)
