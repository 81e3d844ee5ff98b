import json

import pytest
from hypothesis import given
from hypothesis import strategies as st
from saved import SERVICES, TIMED, TURNS, UNTIMED, docx

from clinscribe import Failure, InputError, Transcript
from clinscribe.orders.gold import read_visits

FILES = TIMED | UNTIMED


@pytest.fixture
def read(tmp_path):
    def read(name, content):
        (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        return Transcript.read(tmp_path / name)

    return read


def spoken(transcript):
    return [turn.text for turn in transcript.turns if not turn.is_heading]


def test_every_shared_format_gives_the_same_two_orders(shared, orders):
    sheets = list(orders.extract_many(Transcript.read_many(shared / "cases/formats")))
    found = {tuple(order.description for order in sheet.orders) for sheet in sheets}
    assert len(sheets) >= 14
    assert found == {("amoxicillin 500 mg three times a day for five days", "chest x-ray")}


@pytest.mark.parametrize("name", FILES)
def test_each_format_gives_the_same_turns_and_finds_the_clinician(read, orders, name):
    transcript = read(name, FILES[name])
    assert spoken(transcript) == [text for _, text in TURNS]
    sheet = orders.extract(transcript)
    assert [order.description for order in sheet.orders] == ["nitrofurantoin 100 mg twice a day"]
    doctor, patient = [turn for turn in sheet.turns if turn.speaker][:2]
    if doctor.speaker not in ("Doctor", "CLINICIAN_0"):
        assert sheet.to_dict()["speakers"] == [
            {"speaker": doctor.speaker, "role": "clinician", "inferred": True},
            {"speaker": patient.speaker, "role": "patient", "inferred": True},
        ]
    start, end = sheet.to_dict()["orders"][0]["evidence"][0].get("seconds", (None, None))
    assert (9 <= start <= 10.5 and 12 <= end <= 16) if name in TIMED else start is None


@pytest.mark.parametrize("name", ["teams.vtt", "film.srt", "table.tsv", "names.txt", "aws.json"])
@pytest.mark.parametrize("encoding, line_end", [("utf-16", "\r\n"), ("utf-8-sig", "\r"), ("cp1252", "\n")])
def test_encoding_line_ending_and_name_make_no_difference(read, name, encoding, line_end):
    assert read("unnamed", FILES[name].replace("\n", line_end).encode(encoding)).turns == read(name, FILES[name]).turns


def test_a_transcript_that_is_written_out_reads_back_with_its_times(read):
    first = read("aws.json", FILES["aws.json"])
    again = read("again.jsonl", json.dumps(first.to_dict()))
    assert again == first
    assert [turn.timings for turn in again.turns] == [turn.timings for turn in first.turns]


@pytest.mark.parametrize(
    "notes",
    [
        "Pulse: 82\nPain: she says it's a 7, can you check?\nPulse: 90\nPain: I make it 3",
        "08:00 pulse 80\n12:00 pulse 96",
        "00:00 pulse 80\n00:15 pulse 84\n00:30 pulse 96",
        "[yesterday] pulse 120\n[today] pulse 80",
        "Assessment: I think you have gout.\nPlan: we will start colchicine.",
        "Pulse at 8:00\n80",
        "00:32 BP 120/80, pulse 72.\n04:10 BP 90/50, pulse 118.",
        "Nursing dictation bed 4 BP 120/80\nPulse 72",
    ],
)
def test_a_nurses_labels_and_clock_times_stay_speech(notes):
    turns = Transcript.parse(notes).turns
    assert [(turn.speaker, turn.text, turn.timings) for turn in turns] == [(None, x, ()) for x in notes.splitlines()]


def test_a_title_is_set_aside_and_keeps_its_turn_number(ward):
    chart = ward.extract("Dictation for bed 38\nDate: 14 March 2025\n\nPulse 82.")
    assert [(each.id, each.evidence[0].turn) for each in chart.observations] == [("heart_rate", 3)]
    assert [item.why for item in chart.set_aside] == ["heading", "heading"]


def test_a_listeners_okay_does_not_part_a_dose_from_its_unit(read):
    cues = [("Doctor", "Take aspirin 75"), ("Patient", "Okay."), ("Doctor", "mg a day. Keep sats &gt;94 and <3 s.")]
    text = "WEBVTT\n\n" + "".join(f"00:0{n}.0 --> 00:0{n}.9\n<v {who}>{said}\n\n" for n, (who, said) in enumerate(cues))
    assert spoken(read("visit.vtt", text)) == ["Take aspirin 75 mg a day. Keep sats >94 and <3 s.", "Okay."]


def test_a_word_file_gives_tracked_insertions_and_tables_but_not_deletions(read):
    edited = "<w:p><w:r><w:t>Doctor: Take </w:t></w:r><w:del><w:r><w:delText>50</w:delText></w:r></w:del>"
    edited += "<w:ins><w:r><w:t>25 mg.</w:t></w:r></w:ins></w:p>"
    cells = "".join(f"<w:tc><w:p><w:r><w:t>{text}</w:t></w:r></w:p></w:tc>" for text in ("Patient", "I will."))
    turns = read("visit.docx", docx(edited, f"<w:tbl><w:tr>{cells}</w:tr></w:tbl>")).turns
    assert [(turn.speaker, turn.text) for turn in turns] == [("Doctor", "Take 25 mg."), ("Patient", "I will.")]


def test_a_table_of_several_patients_gives_a_transcript_for_each(tmp_path):
    (tmp_path / "turns.csv").write_text("patient,speaker,text\n7,Nurse,Pulse 80.\n8,Nurse,Pulse 60.\n7,Nurse,Temp 37.")
    (tmp_path / "whole.csv").write_text('id,transcript\na,"Nurse: Pulse 80.\nPatient: Good."\nb,Pulse 60.')
    assert [(each.patient or each.id, spoken(each)) for each in Transcript.read_many(tmp_path)] == [
        ("7", ["Pulse 80.", "Temp 37."]),
        ("8", ["Pulse 60."]),
        ("a", ["Pulse 80.", "Good."]),
        ("b", ["Pulse 60."]),
    ]


def test_the_mediqa_file_is_read_with_all_its_splits(tmp_path):
    def visit(id):
        return {
            "id": id,
            "expected_orders": [],
            "transcript": [{"turn_id": 4, "speaker": "DOCTOR", "transcript": "Hi"}],
        }

    (tmp_path / "oe.json").write_text(json.dumps({"train": [visit("A"), visit("B")], "dev": [visit("C")]}))
    assert [each.id for each in Transcript.read_many(tmp_path / "oe.json")] == ["A", "B", "C"]
    assert [each.id for each in read_visits(tmp_path / "oe.json")] == ["A", "B", "C"]


def test_a_number_that_the_service_doubted_is_charted_and_flagged(read, ward):
    said = [("Pulse", 0.5), ("82,", 0.99), ("resps", 0.99), ("sixteen.", 0.4)]
    words = [{"word": word, "start": at, "end": at + 1, "probability": sure} for at, (word, sure) in enumerate(said)]
    chart = ward.extract(read("bed.json", json.dumps({"text": "Pulse 82, resps sixteen.", "words": words})))
    assert [(o.value, o.flags, o.evidence[0].seconds) for o in chart.observations] == [
        (82, (), (0, 2)),
        (16, ("unsure_number",), (2, 4)),
    ]


@pytest.mark.parametrize(
    "name, content, message",
    [
        ("a.vtt", "WEBVTT\n\n00:01.000 --> soon\nSecret", "times on line 3 are damaged"),
        ("a.srt", "1\n00:00:01,0 --> 00:00:02,0\nHi\n\n2\nSecret", "line 5 has no times"),
        ("a.json", '{"segments": [{"start": "x", "text": "Secret"}]}', r"`segments\[0\].start` is not a number"),
        ("a.json", '{"segments": [\n{"text": "Secret', "broken at line 2"),
        ("a.json", '{"sentences": ["Secret"]}', "from line 1: It has no transcript.*Deepgram"),
        ("a.json", '{"status": "error", "text": null, "audio_url": "x"}', "`status` says .* did not complete"),
        ("a.csv", 'speaker,text\nDoctor,Hi\nDoctor,"Secret\nPatient,Yes', "line 3 is not closed"),
        ("a.csv", "when,what\n3,Secret", "no column of speech"),
        ("a.docx", docx("Secret")[:150], "cut short"),
        ("a.docx", docx("<w:p>"), "document.xml is damaged at line 1"),
        ("a.txt", b"%PDF-1.7 Secret", "It is a PDF"),
    ],
    ids=range(11),
)
def test_a_damaged_or_unknown_file_is_named_with_the_place_and_cause(read, name, content, message):
    with pytest.raises(InputError, match=f"{name}.*{message}") as raised:
        read(name, content)
    assert "Secret" not in str(raised.value)


@given(st.sampled_from(sorted(FILES)), st.data())
def test_a_file_with_any_damage_is_read_or_refused_with_a_message(tmp_path_factory, name, data):
    content = FILES[name] if isinstance(FILES[name], bytes) else FILES[name].encode()
    start = data.draw(st.integers(0, len(content)))
    patch = data.draw(st.binary(max_size=3) | st.sampled_from([b"\n", b'"', b":", b"-->", b"\t", b"[", b"9" * 400]))
    path = tmp_path_factory.getbasetemp() / name
    path.write_bytes(content[:start] + patch + content[start + data.draw(st.integers(0, 40)) :])
    for found in Transcript.read_many(path):
        assert name in found.error if isinstance(found, Failure) else found.turns


@given(st.sampled_from(sorted(SERVICES)), st.data())
def test_a_service_file_with_any_value_replaced_is_read_or_refused(tmp_path_factory, name, data):
    document = node = json.loads(json.dumps(SERVICES[name]))
    while True:
        key = data.draw(st.sampled_from(sorted(node) if isinstance(node, dict) else range(len(node))))
        if not isinstance(node[key], dict | list) or data.draw(st.integers(0, 4)) == 0:
            break
        node = node[key]
    node[key] = data.draw(st.sampled_from([None, "", "x", -1, 1e308, 10**400, [], [3], {}, {"a": 1}, True]))
    path = tmp_path_factory.getbasetemp() / "service.json"
    path.write_text(json.dumps(document))
    for found in Transcript.read_many(path):
        assert (
            "service.json" in found.error
            if isinstance(found, Failure)
            else json.dumps(found.to_dict(), allow_nan=False)
        )


def test_a_caption_that_is_only_a_number_is_speech(read):
    cues = "".join(
        f"00:0{at}.0 --> 00:0{at}.9\n{said}\n\n" for at, said in enumerate(["Heart rate is", "82", "today."])
    )
    assert spoken(read("bed.vtt", f"WEBVTT\n\n{cues}")) == ["Heart rate is 82 today."]


def test_a_drug_before_a_colon_is_not_a_speaker():
    visit = Transcript.parse("Doctor: How are you?\nPatient: My head hurts.\nMetformin: you can stop that.")
    assert (visit.turns[2].speaker, visit.turns[2].text) == (None, "Metformin: you can stop that.")


@pytest.mark.parametrize("guest", ["john smith", "15551234567", "John's iPhone"])
def test_a_callers_handle_is_a_speaker(read, guest):
    said = ["Dr. Diaz: How are you?", f"{guest}: My knee hurts.", "Dr. Diaz: Since when?"]
    text = "WEBVTT\n\n" + "".join(f"{n}\n00:0{n}.0 --> 00:0{n}.9\n{line}\n\n" for n, line in enumerate(said))
    assert [turn.speaker for turn in read("zoom.vtt", text).turns] == ["Dr. Diaz", guest, "Dr. Diaz"]


@pytest.mark.parametrize(
    "column, values", [("id", (1045, 1046)), ("Bed", (1, 2)), ("at", ("2027-01-08T08:00", "2027-01-08T20:00"))]
)
def test_lines_that_may_be_about_two_patients_or_shifts_are_not_merged(tmp_path, column, values):
    (tmp_path / "a.csv").write_text(f"{column},speaker,text\n" + "".join(f"{each},Nurse,Pulse 80\n" for each in values))
    assert [spoken(each) for each in Transcript.read_many(tmp_path)] == [["Pulse 80"], ["Pulse 80"]]


def test_words_symbol_for_micro_is_kept(read):
    micro = '<w:r><w:rPr><w:rFonts w:ascii="Symbol"/></w:rPr><w:t>m</w:t></w:r>', '<w:r><w:sym w:char="F06D"/></w:r>'
    lines = (f"<w:p><w:r><w:t>Digoxin 125 </w:t></w:r>{sign}<w:r><w:t>g</w:t></w:r></w:p>" for sign in micro)
    assert spoken(read("visit.docx", docx(*lines))) == ["Digoxin 125 µg"] * 2


def test_a_lone_line_of_words_keeps_its_id_and_a_services_file_takes_its_name(read):
    assert read("a.jsonl", '{"id": "bed-6", "words": ["pulse", "80"]}').id == "bed-6"
    assert read("visit.json", FILES["assemblyai.json"]).id == "visit"
