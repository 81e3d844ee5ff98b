import json
import shutil
import signal
import sqlite3
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress
from importlib.resources import files
from unittest.mock import Mock

import httpx2
import pytest
from saved import TIMED
from serving import TOKEN, client_for, running
from websockets.exceptions import InvalidStatus
from websockets.sync.client import connect

from clinscribe import InputError
from clinscribe.entities.gold import read_labelled
from clinscribe.flowsheet.gold import read_charts
from clinscribe.flowsheet.sheet import Flowsheet
from clinscribe.orders.gold import read_visits
from clinscribe.orders.result import Order, OrderSheet
from clinscribe.record.gold import read_records
from clinscribe.service.database import Database
from clinscribe.service.editing import Changes, edited
from clinscribe.service.engines import Engines
from clinscribe.service.review import Review
from clinscribe.transcript import Engine

DICTATION = "Pulse 82. Resps 160. Temp was 39 last night."
VISIT = "Doctor: This is gout. Stop the ibuprofen. Start prednisolone 30 mg daily. You don't need an MRI."


class Draft:
    """Follows one draft's versions, as a client does."""

    def __init__(self, client, transcript=DICTATION, task="flowsheet", patient="Patient/1", **more):
        self.client = client
        self.take(client.post("/drafts", json={"task": task, "patient": patient, "transcript": transcript, **more}))

    def take(self, response):
        assert response.is_success, response.text
        self.now = response.json()
        self.path = f"/drafts/{self.now['id']}"
        return self

    def patch(self, *items, **more):
        return self.client.patch(self.path, json={"version": self.now["version"], "items": items, **more})

    def edit(self, *items):
        return self.take(self.patch(*items))

    def post(self, action, **body):
        return self.client.post(f"{self.path}/{action}", json=body)

    def get(self, part):
        return self.client.get(f"{self.path}/{part}")

    def sign(self):
        self.edit(
            *(
                {"key": item["key"], "decision": "accepted"}
                for item in self.now["items"]
                if item["decision"] == "pending"
            )
        )
        return self.take(self.post("sign", version=self.now["version"]))

    @property
    def values(self):
        return {each["id"]: each["value"] for each in self.now["observations"]}


def add_user(service, name):
    command = [sys.executable, "-m", "clinscribe", "users", "add", name, "--practitioner", "9", "--data", service.data]
    return subprocess.run(command, capture_output=True, text=True, check=True).stdout.strip()


def test_a_draft_is_stored_and_its_flagged_value_waits_for_a_decision(service):
    draft = Draft(service.client)
    assert draft.values == {"heart_rate": 82, "respiratory_rate": 160}
    assert [item["decision"] for item in draft.now["items"]] == ["accepted", "pending"]
    assert service.client.get(draft.path).json() == draft.now
    assert (
        service.client.get("/drafts", params={"patient": "1", "limit": 1}).json()["drafts"][0]["id"] == draft.now["id"]
    )
    assert draft.post("sign", version=1).status_code == 409


def test_every_route_but_health_and_the_page_needs_a_token(service):
    with client_for(service.url, "wrong") as stranger:
        paths = stranger.get(f"{service.url}openapi.json").json()["paths"]
        for path, methods in paths.items():
            statuses = {stranger.request(method, service.url + path[1:]).status_code for method in methods}
            assert statuses == ({200} if path == "/health" else {401})
    assert len(paths) > 12
    with pytest.raises(InvalidStatus, match="401"):
        connect(f"ws{service.url[4:]}v1/live", proxy=None)


def test_a_signature_has_an_author_and_the_trail_holds_the_whole_story(service):
    draft = Draft(service.client).edit({"key": 1, "fields": {"value": 16}})
    with client_for(service.url, add_user(service, "Nia Rees")) as draft.client:
        assert draft.sign().now["signed_by"] == "Nia Rees"
        assert draft.get("export").json()["entry"][0]["resource"]["performer"][0]["reference"] == "Practitioner/9"
        assert draft.client.get("/corpus/orders").status_code == 403
        add_user(service, "Nia Rees")
        assert draft.get("audit").status_code == 401
    created, edit, _, signed, _ = service.client.get(f"{draft.path}/audit").json()["events"]
    assert created["details"]["transcript"][0]["transcript"] == DICTATION
    assert created["details"]["engine"] == draft.now["engine"]
    [change] = edit["details"]["items"]
    assert (edit["user"], change["before"]["finding"]["value"], change["after"]["finding"]["value"]) == (
        "Ada Obi",
        160,
        16,
    )
    assert (signed["user"], signed["action"]) == ("Nia Rees", "signed")


def test_the_file_itself_refuses_to_change_the_trail_or_a_signed_draft(service):
    Draft(service.client).sign()
    with closing(sqlite3.connect(service.data / "clinscribe.db")) as database:
        for change in (
            "DELETE FROM events",
            "UPDATE details SET content = ''",
            "DELETE FROM details",
            "UPDATE drafts SET patient = ''",
        ):
            with pytest.raises(sqlite3.IntegrityError):
                database.execute(change)


def test_of_many_who_edit_one_version_only_one_succeeds(service):
    draft = Draft(service.client)
    with ThreadPoolExecutor(8) as pool:
        answers = [*pool.map(lambda value: draft.patch({"key": 0, "fields": {"value": value}}), range(90, 98))]
    assert sorted(answer.status_code for answer in answers) == [200] + [409] * 7
    assert draft.post("sign", version=1).status_code == 409


@pytest.mark.parametrize(
    "fields",
    [
        {"value": "fast"},
        {"value": True},
        {"id": "nowhere"},
        {"time": "25:00"},
        {"unit": "kg"},
        {"id": "oxygen_device", "value": "Secret"},
    ],
)
def test_a_value_that_does_not_fit_its_row_is_refused(service, fields):
    answer = Draft(service.client, "Pulse 82.").patch({"key": 0, "fields": fields})
    assert answer.status_code == 422 and "Secret" not in answer.text


def test_what_was_set_aside_is_added_with_its_evidence(service):
    draft = Draft(service.client)
    [[fields]] = draft.get("suggestions").json()
    assert draft.edit({"set_aside": 0, "fields": fields}).values["temperature"] == 39
    assert draft.now["observations"][-1]["evidence"][0]["quote"] == "Temp was 39 last night"


def test_an_orders_description_and_details_never_disagree(service):
    draft = Draft(service.client, VISIT, "orders")
    details = draft.now["orders"][1]["details"]
    assert (
        draft.edit({"key": 1, "fields": {"details": details | {"dose": 20}}}).now["orders"][1]["description"]
        == "prednisolone 20 mg daily"
    )
    assert draft.edit({"key": 1, "fields": {"description": "prednisolone 5 mg"}}).now["orders"][1]["details"] == {}
    assert draft.patch({"key": 0, "fields": {"description": "ibuprofen"}}).status_code == 422
    assert draft.get("suggestions").json() == [[]]  # the turn speaks of stopping, so nothing is guessed


def test_sending_is_recorded_and_a_retry_files_nothing_twice(service, ehr):
    draft = Draft(service.client, patient="retry")
    assert draft.post("send").status_code == 409
    draft.sign()
    ehr.faults += [500, 200, "no answer"]
    assert [draft.post("send").status_code for _ in range(5)] == [502, 502, 502, 200, 200]
    assert [each["status"] for each in ehr.about("retry")] == ["final", "final"]
    outcomes = [event["action"] for event in draft.get("audit").json()["events"] if event["action"].endswith("sent")]
    assert outcomes == ["not_sent"] * 3 + ["sent"]


def test_a_signed_draft_is_fixed_and_an_amendment_corrects_the_ehr(service, ehr, fhir_faults):
    draft = Draft(service.client, "Pulse 82. Resps 16. Temp 37.", patient="amend").sign()
    draft.post("send")
    assert draft.patch({"key": 0, "decision": "rejected"}).status_code == 409
    assert service.client.delete(draft.path).status_code == 409
    original, amendment = draft.path, draft.post("amendments", reason="Misheard")
    assert draft.post("amendments", reason="Again").status_code == 409
    draft.take(amendment).edit({"key": 0, "fields": {"value": 92}}, {"key": 1, "decision": "rejected"}).sign().post(
        "send"
    )
    assert [(each["status"], each["valueQuantity"]["value"]) for each in ehr.about("amend")] == [
        ("amended", 92),
        ("entered-in-error", 16),
        ("final", 37),
    ]
    assert fhir_faults(draft.get("export").json()) == []
    assert [line.split("|")[11] for line in draft.get("export?format=hl7").text.split("\r") if line[:3] == "OBX"] == [
        *"CFD"
    ]
    assert service.client.get(original).json()["status"] == "amended"


def test_an_amendment_does_not_restart_an_order_that_the_ehr_has_completed(service, ehr):
    draft = Draft(service.client, VISIT, "orders", "done").sign()
    draft.post("send")
    ehr.about("done")[1]["status"] = "completed"
    draft.take(draft.post("amendments", reason="Not hers")).edit({"key": 0, "decision": "rejected"}).sign().post("send")
    assert [each["status"] for each in ehr.about("done")] == ["entered-in-error", "completed"]


def test_nothing_of_a_deleted_draft_an_extraction_or_a_bad_request_is_kept_or_logged(service):
    draft = Draft(service.client, "Pulse 82, says Zebulon.", patient="Zebulon")
    service.client.get("/drafts", params={"patient": "Zebulon"})
    assert service.client.post("/extract", json={"task": "orders", "transcript": f"Zebulon. {VISIT}"}).json()["orders"]
    refused = service.client.post("/drafts", json={"task": "Zebulon", "transcript": ["Zebulon"]})
    assert refused.status_code == 422 and "Zebulon" not in refused.text
    assert service.client.delete(draft.path).status_code == 204
    assert [(event["action"], event["details"]) for event in draft.get("audit").json()["events"]] == [
        ("created", None),
        ("deleted", None),
    ]
    assert "DELETE /v1/drafts/{id} 204" in service.log.read_text()
    assert not any(b"Zebulon" in path.read_bytes() for path in (service.log, *service.data.iterdir()))
    assert {path.stat().st_mode & 0o77 for path in (service.data, *service.data.iterdir())} == {0}


def test_an_uploaded_file_is_read_and_two_patients_in_one_are_refused(service):
    def upload(name, content):
        return service.client.post("/drafts", data={"task": "orders", "patient": "1"}, files={"file": (name, content)})

    draft = upload("teams.vtt", TIMED["teams.vtt"].encode()).json()
    assert draft["orders"][0]["evidence"][0]["seconds"] and draft["speakers"][0]["role"] == "clinician"
    assert "several transcripts" in upload("a.csv", b"id,text\n1,Hello\n2,Goodbye").json()["detail"]
    assert service.client.post("/drafts", content=b" " * 21_000_000).status_code == 413


@pytest.mark.parametrize(
    "task, read",
    [("flowsheet", read_charts), ("orders", read_visits), ("record", read_records), ("entities", read_labelled)],
)
def test_signed_drafts_export_as_a_corpus_that_training_reads(service, tmp_path, task, read):
    signed, unsigned = Draft(service.client, f"{VISIT} Pulse 82.", task).sign(), Draft(service.client, VISIT, task)
    (tmp_path / "signed.jsonl").write_text(service.client.get(f"/corpus/{task}?flowsheet=general").text)
    ids = [each.id for each in read(tmp_path / "signed.jsonl")]
    assert signed.now["id"] in ids and unsigned.now["id"] not in ids
    assert all(signed.get(f"export?format={form}").is_success for form in ("fhir", "csv", "html", "jsonl"))


def test_live_dictation_reports_rows_as_they_are_said(service):
    with connect(
        f"ws{service.url[4:]}v1/live", additional_headers={"Authorization": f"Bearer {TOKEN}"}, proxy=None
    ) as socket:
        answers = []
        for message in ({"text": "Pulse 82"}, {"text": ", sorry, 92."}, {"finish": True}):
            socket.send(json.dumps(message))
            answers.append(json.loads(socket.recv()))
    assert [[change["change"] for change in answer["changes"]] for answer in answers] == [["added"], ["corrected"], []]
    assert answers[-1]["chart"]["observations"][0]["value"] == 92


def test_a_ward_learns_from_its_signed_charts_and_no_other_ward_does(tmp_path):
    rows = b"id,name,type,options\n1,Pulse,number,\n2,Heart rate,number,"
    with running(tmp_path / "data", token="") as service:
        assert service.link.startswith("http://127.0.0.1:") and "#token=" in service.link
        for ward in ("east", "west"):
            assert service.client.put(f"/flowsheets/{ward}", files={"file": ("rows.csv", rows)}).json()["twins"] == [
                ["1", "2"]
            ]
        assert Draft(service.client, "Pulse 70.", flowsheet="east").values == {"1": 70}
        for pulse in (80, 96):
            draft = Draft(service.client, f"Pulse {pulse}.", flowsheet="east")
            rejected = ({"key": item["key"], "decision": "rejected"} for item in draft.now["items"])
            draft.edit(*rejected, {"fields": {"id": "2", "value": pulse}}).sign()
        assert [Draft(service.client, "Pulse 70.", flowsheet=ward).values for ward in ("east", "west")] == [
            {"2": 70},
            {"1": 70},
        ]


def test_overload_is_refused_and_a_kill_loses_no_acknowledged_draft(tmp_path):
    answers = []

    def post(service):
        with suppress(httpx2.TransportError):
            while True:
                answers.append(
                    service.client.post("/drafts", json={"task": "flowsheet", "patient": "1", "transcript": DICTATION})
                )
                if sum(answer.is_success for answer in answers) >= 20:
                    service.process.send_signal(signal.SIGKILL)

    with running(tmp_path / "data", "--queue", "1") as service, ThreadPoolExecutor(12) as pool:
        [*pool.map(post, [service] * 12)]
    assert {(answer.status_code, answer.headers.get("Retry-After")) for answer in answers} == {(201, None), (503, "2")}
    with running(tmp_path / "data") as service:
        for draft in (answer.json() for answer in answers if answer.is_success):
            assert service.client.get(f"/drafts/{draft['id']}").json() == draft


def test_a_file_of_a_later_format_is_refused(tmp_path):
    with closing(Database(tmp_path)) as database:
        database.run("PRAGMA user_version = 99")
    with pytest.raises(InputError, match="format 99"):
        Database(tmp_path)


def test_a_blood_pressure_is_added_whole_with_its_time_and_only_once(service):
    draft = Draft(
        service.client, "Pulse 80. Blood pressure at 2 pm yesterday was 150 over 90.", at="2027-01-31T08:00-05:00"
    )
    added = [{"set_aside": 0, "fields": fields} for fields in draft.get("suggestions").json()[0]]
    items = draft.edit(*added).edit(*added).now["items"][1:]
    assert [(item["finding"]["value"], item["taken_at"], item["decision"]) for item in items] == [
        (value, "2027-01-30T14:00:00-05:00", "pending") for value in (150, 90)
    ]


def test_an_allergy_is_still_flagged_after_the_dose_is_edited(service):
    draft = Draft(service.client, "Patient: I am allergic to amoxicillin.\nDoctor: Start amoxicillin 500 mg.", "orders")
    [item] = draft.edit({"key": 0, "fields": {"details": {"drug": "amoxicillin", "dose": 250}}}).now["items"]
    assert (item["decision"], item["finding"]["flags"]) == ("pending", ["allergy", "unit_missing"])


def test_an_amended_time_withdraws_what_was_filed_at_the_old_one(service):
    draft = Draft(service.client, "Pulse 82.", at="2027-01-31T08:00-05:00").sign()
    draft.take(draft.post("amendments", reason="Earlier")).take(draft.patch(at="2027-01-31T06:00-05:00")).sign()
    results = [line.split("|") for line in draft.get("export?format=hl7").text.split("\r") if line[:3] == "OBX"]
    assert [(each[11], each[14][8:12]) for each in results] == [("F", "0600"), ("D", "0800")]


def test_a_doubtful_dose_stays_flagged_until_the_dosing_itself_is_edited():
    details = {"drug": "metformin", "dose": 1000, "unit": "mg", "frequency": "a day"}
    order = Order("medication", "new", "metformin 1000 mg a day", None, (), details, 0.9, ("check_dosing",), ())
    review = Review.of("orders", OrderSheet("1", Engine("test", "1"), (order,)))

    def flags_after(**fields):
        return edited(review, Changes(version=1, items=[{"key": 0, "fields": fields}]), None).items[0].finding.flags

    assert flags_after(reason="diabetes") == flags_after(details=details | {"route": "oral"}) == ("check_dosing",)
    assert flags_after(details=details | {"dose": 500, "frequency": "twice a day"}) == ()


def test_a_values_time_is_judged_by_the_time_of_speaking_that_is_saved_with_it(service):
    draft = Draft(service.client, "Pulse 82.", at="2027-01-31T15:00-05:00")
    added = {"fields": {"id": "temperature", "value": 37, "time": "14:00"}}
    item = draft.take(draft.patch(added, at="2027-01-31T08:00-05:00")).now["items"][-1]
    assert (item["taken_at"], item["finding"]["flags"]) == ("2027-01-30T14:00:00-05:00", ["day_before"])


def test_an_upload_cannot_take_the_name_that_a_restart_gives_back_to_the_bundled_flowsheet(service):
    answer = service.client.put("/flowsheets/general", files={"file": ("rows.csv", b"id,name,type\n1,Pulse,number")})
    assert answer.status_code == 409 and "another name" in answer.text


def test_changing_only_the_time_of_speaking_judges_each_values_day_again(service):
    draft = Draft(service.client, "Pulse 82.", at="2027-01-31T15:00-05:00")
    added = {"fields": {"id": "temperature", "value": 37, "time": "14:00"}}
    draft.edit(added, added | {"decision": "rejected"})

    def spoken_at(time, *items):
        now = draft.take(draft.patch(*items, at=f"2027-01-31T{time}-05:00")).now
        return [(item["decision"], *item["finding"]["flags"]) for item in now["items"]]

    assert spoken_at("08:00") == [("accepted",), ("pending", "day_before"), ("rejected", "day_before")]
    assert spoken_at("15:00") == [("accepted",), ("pending",), ("rejected",)]
    assert spoken_at("08:00", {"key": 1, "decision": "accepted"})[1] == ("accepted", "day_before")
    assert spoken_at("09:00")[1] == ("accepted", "day_before")


def test_a_failure_to_learn_is_logged_without_its_message(caplog):
    store = Mock(**{"signed.side_effect": ValueError("Zebulon")})
    flowsheets = Mock(**{"choose.return_value": ("east", 1), "of.return_value": Flowsheet.bundled()})
    with closing(Engines(store, flowsheets, {}, None)) as engines:
        engines.ward("east").learning.exception()
    assert "ValueError" in caplog.text and "in _teach" in caplog.text and "Zebulon" not in caplog.text


def test_the_trail_counts_only_the_examples_that_shaped_a_draft(tmp_path, scripted):
    def source(service):
        return Draft(service.client, "Pulse 70.").get("audit").json()["events"][0]["details"]["source"]

    with running(tmp_path / "data") as service:
        Draft(service.client, "Pulse 82.").sign()
        Draft(service.client, "Pulse 96.").edit({"key": 0, "decision": "rejected"}).sign()
        local = source(service)
    url = scripted({"observations": []}).server.url
    with running(tmp_path / "data", "--llm-url", url, "--llm-model", "scripted") as service:
        assert (local, source(service)) == ({"flowsheet": "general", "examples": 1}, {"flowsheet": "general"})


@pytest.mark.skipif(not shutil.which("node"), reason="needs Node.js")
def test_the_entity_editor_saves_the_assertion_that_it_was_given():
    script = """
        import { EDITORS } from "./editors.js";
        const createElement = () => ({
          classList: { add() {} },
          setAttribute(name, value) { this[name] = value; },
          replaceChildren(...children) { this.children = children; },
        });
        globalThis.document = { createElement };
        const saved = (found) => {
          const { body, read } = EDITORS.entities(found, { draft: { items: [] }, quote: "gout" });
          const options = body.at(-1).children[1].children;
          const { value } = options.find((option) => "selected" in option) ?? options[0];
          return read(new Map([["words", "gout"], ["assertion", value]])).fields.assertion;
        };
        const entity = { type: "problem", text: "gout" };
        console.log(JSON.stringify([{ ...entity, assertion: null }, { ...entity, assertion: "past" }, {}].map(saved)));
    """
    printed = subprocess.check_output(["node", "-e", script], cwd=files("clinscribe.service") / "page")
    assert json.loads(printed) == [None, "past", "present"]
