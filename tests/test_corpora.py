"""The corpus downloader, against invented stand-ins in the publishers' layouts on a loopback mirror."""

import csv
import io
import json
import threading
import zipfile
from http.server import BaseHTTPRequestHandler, HTTPServer

import corpora
import corpora_layouts
import pytest

from clinscribe import Flowsheet, Transcript
from clinscribe.entities.gold import read_labelled
from clinscribe.flowsheet.gold import read_charts
from clinscribe.orders.gold import read_visits
from clinscribe.record.gold import read_records

SYNUR = "huggingface.co/datasets/microsoft/SYNUR/resolve/main"
ORDERS, ACI, PRIMOCK, MTS, IMCS = (
    f"raw.githubusercontent.com/{path}"
    for path in (
        "jpcorb20/mediqa-oe/HEAD/data/orders_data.json",
        "wyim/aci-bench/HEAD/data/challenge_data",
        "babylonhealth/primock57/HEAD",
        "abachaa/MTS-Dialog/HEAD/Main-Dataset/MTS-Dialog",
        "lemuria-wchen/imcs21/HEAD/dataset",
    )
)
MACCROBAT = "ndownloader.figshare.com/files/21489405"
DIALOGUE = "[doctor] i'm dr. oak . what hurts ?\n[patient_guest] his toe .\nlet's x-ray it ."
NOTE = (
    "CC:\n\nSore toe.\n\nASSESSMENT AND PLAN\n\nBruised toe.\n• Additional Testing: X-ray.\n\nINSTRUCTIONS\n\nRest.\n"
)


def table(*rows):
    text = io.StringIO()
    csv.writer(text).writerows([rows[0], *(row.values() for row in rows)])
    return text.getvalue()


def text_grid(*said):
    intervals = (f'intervals [1]:\n\txmin = {at}\n\txmax = {at + 1}\n\ttext = "{text}"\n' for at, text in said)
    return 'File type = "ooTextFile"\nxmin = 0\nxmax = 20\ntiers? <exists>\n' + "".join(intervals)


def case_reports():
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w") as archive:
        for number in range(110, 100, -1):
            archive.writestr(f"{number}.txt", "A beekeeper fainted.\nShe took 2.5 mg of bisoprolol.\n")
            entities = "T1\tDosage 30 36\t2.5 mg\nT2\tLab_value 30 33\t2.5\nT3\tMedication 40 50\tbisoprolol\n"
            archive.writestr(f"{number}.ann", entities + "E1\tMedication:T3\n")
    return content.getvalue()


def stand_ins():
    def visit(id):
        order = {"order_type": "imaging", "description": "x-ray", "reason": "", "provenance": [4]}
        return {"id": id, "expected_orders": [order]}

    def chat(turns):
        return {"dialogue": [{"speaker": "患者", "sentence": "脚趾疼"}] * turns, "report": [{"主诉": "趾痛。"}, {}]}

    pulse = {"id": "1", "name": "Pulse", "value_type": "NUMERIC"}
    chart = {"id": "7", "transcript": "[Clinician] Pulse 71.", "observations": json.dumps([pulse | {"value": 71}])}
    section = {"ID": 0, "section_header": "CC", "section_text": "Toe. ", "dialogue": "Doctor: Yes?\r\nPatient: My toe."}
    files = {
        f"{SYNUR}/synur_schema.json": [pulse],
        f"{SYNUR}/data/mediqa_synur_train-00000-of-00001.jsonl": chart,
        f"{SYNUR}/data/mediqa_synur_dev-00000-of-00001.jsonl": chart,
        ORDERS: {
            "train": [visit("acibench_D2N902_aci_train"), visit("primock57_9_1"), visit("acibench_D2N901_aci_train")],
            "dev": [visit("primock57_9_12"), visit("acibench_D2N903_virtassist_clef_taskC_test3")],
        },
        f"{MTS}-TrainingSet.csv": "\ufeff" + table(section),
        f"{MTS}-ValidationSet.csv": table(section),
        f"{IMCS}/train.json": {"1": chat(21), "2": chat(3), corpora_layouts.IMCS_DEV[1]: chat(21)},
        f"{IMCS}/dev.json": {"3": chat(21), corpora_layouts.IMCS_DEV[0]: chat(21)},
        MACCROBAT: case_reports(),
    }
    for file, ids in (("train", ["D2N901", "D2N902"]), ("clef_taskC_test3", ["D2N903", "D2N904"])):
        rows = [{"dataset": "aci", "encounter_id": id} for id in ids]
        files[f"{ACI}/{file}.csv"] = table(*(row | {"dialogue": DIALOGUE, "note": NOTE} for row in rows))
        patient = {"patient_gender": "male", "patient_age": "19", "cc": "stubbed toe"}
        files[f"{ACI}/{file}_metadata.csv"] = table(*(row | patient for row in rows))
    for name in ("day9_consultation01", "day9_consultation12"):
        files[f"{PRIMOCK}/notes/{name}.json"] = {"note": "Toe pain 2/7"}
        files[f"{PRIMOCK}/transcripts/{name}_doctor.TextGrid"] = text_grid((0, "Yes?"), (10, "OK. And it throbs?"))
        patient = text_grid((0, ""), (2, 'My <UNSURE>big</UNSURE> ""toe"" <UNIN/> hurts. A lot.'), (4, "<UNIN/>"))
        files[f"{PRIMOCK}/transcripts/{name}_patient.TextGrid"] = patient
    return files


@pytest.fixture
def files():
    return stand_ins()


@pytest.fixture
def run(files, tmp_path, monkeypatch):
    class Mirror(BaseHTTPRequestHandler):
        def do_GET(self):
            body = files.get(self.path[1:])
            self.send_response(404 if body is None else 200)
            self.end_headers()
            body = body if isinstance(body, str | bytes) else json.dumps(body)
            self.wfile.write(body.encode() if isinstance(body, str) else body)

        def log_message(self, *_):
            pass

    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with HTTPServer(("127.0.0.1", 0), Mirror) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield lambda *names: corpora.main(
            [str(tmp_path), "--mirror", f"http://127.0.0.1:{server.server_port}/", *names]
        )
        server.shutdown()


@pytest.fixture
def data(tmp_path):
    return tmp_path / "data"


def said(transcript):
    return [turn.text for turn in transcript.turns]


def test_synur_is_read_with_its_schema(run, data):
    run("synur")
    [chart] = read_charts(data / "synur/dev.jsonl", Flowsheet.read(data / "synur/schema.json"))
    assert (chart.id, chart.entries) == ("7", (("1", 71),))


def test_simord_numbers_the_sentences_of_both_its_sources(run, data):
    run("simord")
    aci, primock, _ = read_visits(data / "simord/train.jsonl", with_transcripts=True)
    assert said(aci.transcript) == ["i'm dr. oak .", "what hurts ?", "his toe .", "let's x-ray it ."]
    assert [turn.speaker.upper() for turn in aci.transcript.turns] == ["DOCTOR", "DOCTOR", "PATIENT", "DOCTOR"]
    assert aci.orders[0].provenance == (aci.transcript.turns[-1].number,)
    assert said(primock.transcript) == ["Yes?", 'My big "toe" hurts.', "A lot.", "OK. And it throbs?"]


def test_aci_and_primock_hold_only_simords_visits(run, data):
    run("aci", "primock")
    assert [each.id for each in read_records(data / "aci/train.jsonl")] == ["D2N901", "D2N902"]
    assert [each.id for each in Transcript.read_many(data / "primock/dev.jsonl")] == ["primock57_9_12"]
    [visit] = read_records(data / "aci/dev.jsonl", with_transcripts=True)
    assert {field: text for field, text in visit.record.items() if text} == {
        "age": "19",
        "gender": "male",
        "chief_complaint": "Sore toe.",
        "preliminary_diagnosis": "Bruised toe.",
        "treatment_recommendations": "• Additional Testing: X-ray.\nRest.",
    }


def test_a_note_with_no_complaint_takes_it_from_the_metadata(run, files, data):
    files[f"{ACI}/train.csv"] = files[f"{ACI}/train.csv"].replace("CC:", "HPI:")
    run("aci")
    assert read_records(data / "aci/train.jsonl")[0].record["chief_complaint"] == "stubbed toe"


def test_mts_is_read_as_records(run, data):
    run("mts")
    [visit] = read_records(data / "mts/train.jsonl", with_transcripts=True)
    assert (visit.id, visit.record, said(visit.transcript)) == (
        "mts-TrainingSet-0",
        {"CC": "Toe."},
        ["Yes?", "My toe."],
    )


def test_imcs_keeps_our_dev_visits_out_of_training(run, data):
    run("imcs")
    train, dev = (read_records(data / f"imcs/{split}.jsonl", with_transcripts=True) for split in ("train", "dev"))
    assert [(visit.id, visit.record) for visit in train] == [("1", {"主诉": "趾痛。"})]
    assert [visit.id for visit in dev] == corpora_layouts.IMCS_DEV[:2]


def test_vietmed_joins_shards_and_takes_800_test_sentences(run, files, data):
    pyarrow, parquet = pytest.importorskip("pyarrow"), pytest.importorskip("pyarrow.parquet")
    home, row = "datasets/leduckhai/VietMed-NER", {"words": ["đau", "chân"], "tags": [0, 1], "labels": ["0", "B-ORGAN"]}
    shards = {"train-00000-of-00002": 2, "train-00001-of-00002": 1, "validation-00000-of-00001": 1, "test-00000": 801}
    files[f"huggingface.co/api/{home}"] = {"siblings": [{"rfilename": f"data/{name}.parquet"} for name in shards]}
    for name, count in shards.items():
        parquet.write_table(pyarrow.Table.from_pylist([row] * count), content := io.BytesIO())
        files[f"huggingface.co/{home}/resolve/main/data/{name}.parquet"] = content.getvalue()
    run("vietmed")
    last = [read_labelled(data / f"vietmed/{name}.jsonl")[-1] for name in ("train", "dev", "unseen")]
    assert [each.id for each in last] == ["train-0002", "dev-0000", "test-0799"]
    assert [(entity.type, entity.text) for entity in last[0].entities] == [("ORGAN", "chân")]


def test_maccrobat_is_split_by_report(run, data):
    run("maccrobat")
    assert read_labelled(data / "maccrobat/train.jsonl")[-1].id == "108-001"
    _, sentence = read_labelled(data / "maccrobat/dev.jsonl")
    assert sentence.id == "109-001"
    assert [(each.type, each.text) for each in sentence.entities] == [
        ("Dosage", "2.5 mg"),
        ("Medication", "bisoprolol"),
    ]


def test_other_data_is_not_passed_off_as_ours(run, files, data, monkeypatch, capsys):
    assert run("mts") == corpora.DIFFERS
    assert "train.jsonl DIFFERS from ours: 1 records, where we had 1,201" in capsys.readouterr().out

    for path in data.glob("mts/*"):
        monkeypatch.setitem(corpora.EXPECTED, f"mts/{path.name}", corpora.fingerprint([json.loads(path.read_bytes())]))
    assert run("mts") == 0
    printed = capsys.readouterr()
    assert "Ben Abacha" in printed.out and "CC BY 4.0" in printed.out and not printed.err

    files[f"{MTS}-ValidationSet.csv"] = files[f"{MTS}-ValidationSet.csv"].replace("toe", "heel")
    assert run("mts") == corpora.DIFFERS
    assert capsys.readouterr().err.endswith("cannot be compared with ours: mts/dev.jsonl\n")


@pytest.mark.parametrize(
    "name, address, body, message",
    [
        ("mts", f"{MTS}-ValidationSet.csv", None, "ValidationSet.csv answered 404"),
        ("mts", f"{MTS}-ValidationSet.csv", "<html>Sign in</html>", "nothing was found for dev.jsonl"),
        ("aci", ORDERS, '{"train": [', "not laid out as expected"),
        ("maccrobat", MACCROBAT, case_reports()[:300], "not laid out as expected"),
    ],
    ids=["missing", "a login page", "cut JSON", "cut archive"],
)
def test_a_failing_corpus_leaves_nothing_and_the_rest_go_on(run, files, data, capsys, name, address, body, message):
    files[address] = body
    assert run(name, "synur") == corpora.FAILED
    errors = capsys.readouterr().err
    assert f"{name} failed." in errors and message in errors
    assert [path.name for path in data.iterdir()] == ["synur"]


def test_a_file_that_cannot_be_written_leaves_no_part_behind(run, data):
    (data / "mts/train.jsonl").mkdir(parents=True)
    assert run("mts") == corpora.FAILED
    assert [path.name for path in (data / "mts").iterdir()] == ["train.jsonl"]
