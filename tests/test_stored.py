"""A database that an earlier release wrote. Everything asserted is in the file, so no model's output matters."""

import hashlib
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest
from serving import client_for, running

SAMPLE = Path(__file__).parent / "stored" / "clinscribe_1.sql"
NIAS_TOKEN = "f86af96df9bf14a7ebdf87db0a69c3ae926d8652a9bce2f6"
DELETED = "9bc6220f-6668-49d6-8787-76a574a933b7"
DICTATION = "Pulse 82. Resps 160. At 07:30 breath sounds have crackles and wheezes. Temp was 39 last night."


@pytest.fixture(scope="module")
def restored(tmp_path_factory, private_cache, ehr):
    data = tmp_path_factory.mktemp("stored") / "data"
    data.mkdir()
    with closing(sqlite3.connect(data / "clinscribe.db")) as database:
        database.executescript(SAMPLE.read_text(encoding="utf-8"))
    with running(data, "--fhir-url", ehr.url) as service:
        yield service


@pytest.fixture(scope="module")
def drafts(restored):
    """Each draft as it was first loaded, by its patient's id and its status."""
    listed = restored.client.get("/drafts").json()["drafts"]
    return {
        (each["patient"].removeprefix("Patient/"), each["status"]): restored.client.get(f"/drafts/{each['id']}").json()
        for each in listed
    }


@pytest.fixture
def get(restored):
    return lambda draft, part: restored.client.get(f"/drafts/{draft['id']}/{part}").raise_for_status()


def picked(entries, *keys):
    return [tuple(entry[key] for key in keys) for entry in entries]


def test_every_draft_is_listed_with_its_signer_and_still_exports(drafts, get):
    assert picked(drafts.values(), "task", "status", "pending", "signed_by", "delivery") == [
        ("flowsheet", "draft", 1, None, None),
        ("entities", "draft", 0, None, None),
        ("record", "draft", 0, None, None),
        ("orders", "signed", 0, "Ada Obi", None),
        ("flowsheet", "signed", 0, "Nia Rees", None),
        ("flowsheet", "amended", 0, "Nia Rees", "sent"),
    ]
    for draft in (each for each in drafts.values() if each["status"] != "amended"):
        assert all(get(draft, f"export?format={form}").text for form in ("fhir", "csv", "html", "jsonl"))


def test_a_chart_keeps_its_values_decisions_and_evidence_through_an_amendment(drafts):
    first, second = drafts["chart", "amended"], drafts["chart", "signed"]
    assert (first["amendment"], second["amends"]) == (second["id"], first["id"])
    assert (second["encounter"], second["at"]) == ("Encounter/e1", "2027-01-31T08:00:00-05:00")
    assert second["transcript"][0]["transcript"] == DICTATION
    assert picked(first["observations"], "name", "value", "unit", "time") == [
        ("Pulse", 82, "bpm", None),
        ("Respiratory rate", 16, None, None),
        ("Breath sounds", ["Crackles", "Wheezes"], None, "07:30"),
        ("Temperature", 39, "C", None),
    ]
    assert picked(second["items"], "decision", "origin", "set_aside") == [
        ("accepted", "edited", None),
        ("rejected", "edited", None),
        ("accepted", "proposed", None),
        ("accepted", "added", 0),
    ]
    assert second["observations"][0]["value"] == 92
    assert second["observations"][0]["evidence"] == [{"turn": 1, "start": 0, "end": 8, "quote": "Pulse 82"}]


def test_orders_a_note_and_entities_are_whole(drafts):
    orders, note, tagged = drafts["orders", "signed"], drafts["record", "draft"], drafts["entities", "draft"]
    assert picked(orders["orders"], "action", "description", "reason", "provenance") == [
        ("stop", "stop ibuprofen", None, [3]),
        ("new", "prednisolone 30 mg daily", "gout", [3]),
    ]
    assert orders["orders"][1]["details"] == {"drug": "prednisolone", "dose": 30, "unit": "mg", "frequency": "daily"}
    assert [(each["why"], each["evidence"][0]["quote"]) for each in orders["set_aside"]] == [("not_needed", "MRI")]
    assert picked(orders["speakers"], "speaker", "role") == [("Speaker 1", "clinician"), ("Speaker 2", "patient")]
    assert orders["engine"] == {"name": "clinscribe-orders", "version": "ec59fb575cc3"}
    assert (len(note["fields"]), len(note["statements"])) == (14, 7)
    assert note["record"]["review_of_systems"] == "Denies fever."
    assert picked(note["evidence"]["review_of_systems"], "turn", "quote") == [(2, "No fever.")]
    assert tagged["transcript"][0]["transcript"] == "This is gout, Zoë. No fever."
    assert picked(tagged["entities"], "text", "start", "assertion") == [("gout", 8, "present"), ("fever", 22, "absent")]


def test_a_recording_keeps_its_sound_and_its_times(drafts, get):
    draft = drafts["recording", "draft"]
    assert hashlib.sha256(get(draft, "recording").content).hexdigest().startswith("62ba0d27612a972e")
    assert draft["observations"][0]["evidence"][0]["seconds"] == [0, 1.4]
    assert draft["transcript"][0]["timings"][-1] == [18, 21, 1.04, 1.4, 0.909]


def test_a_replaced_flowsheet_stays_with_the_drafts_made_on_it(restored, drafts, get):
    old, new = (get(drafts[key], "rows").json() for key in (("chart", "signed"), ("recording", "draft")))
    assert [row["name"] for row in new] == [*(row["name"] for row in old), "Pain score"]
    assert old[3]["value_enum"] == ["Clear", "Crackles", "Wheezes"]
    assert restored.client.get("/setup").json()["flowsheets"] == ["east", "general"]


def test_the_trail_is_whole_and_still_cannot_be_changed(restored, drafts, get):
    events = get(drafts["chart", "amended"], "audit").json()["events"]
    actions = ["created", "edited", "edited", "signed", "sending", "sent", "amendment_opened"]
    assert picked(events, "action", "user") == [(action, "Nia Rees") for action in actions]
    change = events[1]["details"]["items"][0]
    assert (change["before"]["finding"]["value"], change["after"]["finding"]["value"]) == (160, 16)
    assert events[-1]["details"]["reason"] == "Misheard"
    erased = get({"id": DELETED}, "audit").json()["events"]
    assert picked(erased, "action", "details") == [("created", None), ("deleted", None)]
    with closing(sqlite3.connect(restored.data / "clinscribe.db")) as database, pytest.raises(sqlite3.IntegrityError):
        database.execute("DELETE FROM events")


def test_an_amendment_is_sent_to_the_ids_that_the_ehr_already_holds(restored, drafts, ehr):
    restored.client.post(f"/drafts/{drafts['chart', 'signed']['id']}/send").raise_for_status()
    assert picked(ehr.about("chart"), "id", "status") == [
        ("33013961-a5b2-5868-9223-cc9780e32f1d", "amended"),
        ("4744d707-62a2-549d-bd48-922a33a27c4a", "entered-in-error"),
    ]


def test_a_stored_user_edits_and_signs_a_stored_draft(restored, drafts, get):
    draft = drafts["recording", "draft"]
    with client_for(restored.url, NIAS_TOKEN) as nia:
        changes = {"version": 1, "items": [{"key": 0, "fields": {"value": 74}}]}
        nia.patch(f"/drafts/{draft['id']}", json=changes).raise_for_status()
        nia.post(f"/drafts/{draft['id']}/sign", json={"version": 2}).raise_for_status()
    pulse = get(draft, "export").json()["entry"][0]["resource"]
    assert (pulse["status"], pulse["valueQuantity"]["value"]) == ("final", 74)
    assert pulse["performer"] == [{"reference": "Practitioner/9", "display": "Nia Rees"}]


def test_a_whole_dose_gains_no_trailing_zero(drafts, get):
    orders = drafts["orders", "signed"]
    assert ",30,,mg," in get(orders, "export?format=csv").text
    assert '"value": 30,' in get(orders, "export?format=fhir").text
