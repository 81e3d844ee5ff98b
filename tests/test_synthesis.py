import json
import re

import pytest
from scripted import Response

from clinscribe import Flowsheet, FlowsheetExtractor, InputError, LLMError, Row, synthesize
from clinscribe.cli.main import main
from clinscribe.flowsheet.gold import Entry, LabelledChart
from clinscribe.synthesis.audit import agreement

SEED = "Mrs Okafor in bed nine has a pulse of 88 this morning and says that she feels sick."
PULSE = Flowsheet([Row("pulse", "Pulse", "NUMERIC")])


def concept(name, value_type, *options):
    return {"name": name, "group": "General", "value_type": value_type, "unit": None, "options": options}


def writer(request):
    """Plays every stage. Its dictations say the scenario's pulse."""
    [key] = request.body["response_format"]["json_schema"]["schema"]["required"][-1:]
    if key == "values":
        ids = request.body["response_format"]["json_schema"]["schema"]["properties"]["values"]["required"]
        return {"patient": "Day two after surgery.", "values": dict.fromkeys(ids) | {"pulse": 70, "nausea": "Mild"}}
    if key == "dictation":
        return {"dictation": f"Um, okay, so the pulse is {re.search(r'"Pulse", "(\d+)', request.prompt)[1]}."}
    if request.prompt.startswith("Chart one"):
        pulse = re.search(r"pulse is (\d+)", request.part("Segment"))
        return {"observations": [{"quote": pulse[0], "status": "current", "row": "pulse", "value": pulse[1]}]}
    if key == "observations":
        mined = [("pulse of 88", "Pulse", "88"), ("feels sick", "Nausea", "yes"), ("is on fire", "Fire", "yes")]
        return {"observations": [dict(zip(("quote", "name", "value"), each, strict=True)) for each in mined]}
    if request.prompt.startswith("Turn these"):
        return {"concepts": [concept("Pulse", "NUMERIC"), concept("Nausea", "SINGLE_SELECT", "Mild")]}
    expanded = [concept("nausea", "SINGLE_SELECT", "mild", "Severe"), concept("Stool", "STRING")]
    return {"concepts": {"concepts": expanded}, "openings": {"openings": []}}.get(key, {"quality": 4, "realism": 3})


def lines(path):
    return [json.loads(line) for line in path.read_text().splitlines()]


def test_seeds_become_a_flowsheet_and_labelled_dictations_that_serve_as_examples(scripted, tmp_path):
    assert synthesize(scripted(writer), tmp_path, [SEED], count=3) == []
    assert [each["name"] for each in lines(tmp_path / "observations.jsonl")[0]["observations"]] == ["Pulse", "Nausea"]
    flowsheet = Flowsheet.read(tmp_path / "flowsheet.json")
    assert [(row.id, row.options) for row in flowsheet] == [
        ("pulse", ()),
        ("nausea", ("Mild", "Severe")),
        ("stool", ()),
    ]
    labelled = lines(tmp_path / "labels.jsonl")
    assert [each["observations"][0]["value"] for each in labelled] == [70] * 3
    assert labelled[0]["to_verify"]["only_in_scenario"] == [{"id": "nausea", "name": "Nausea", "value": "Mild"}]
    assert (labelled[0]["verified"], labelled[0]["origin"]) == (False, "model-written and model-labelled")
    assert FlowsheetExtractor(flowsheet, examples=tmp_path / "labels.jsonl").extract("Pulse 64.").values("pulse") == [
        64
    ]


def test_a_rerun_resumes_follows_a_correction_and_loses_no_experts_work(scripted, tmp_path):
    llm = scripted(writer)
    synthesize(llm, tmp_path, flowsheet=PULSE, count=2)
    assert llm.server.requests[2].prompt.count('\n"') == 5
    scenarios, labels = tmp_path / "scenarios.jsonl", tmp_path / "labels.jsonl"
    labels.write_text(
        labels.read_text().replace('"verified": false', '"verified": false, "by": "JB"').strip(), encoding="utf-16"
    )
    llm.server.requests.clear()
    synthesize(llm, tmp_path, count=2)
    assert not llm.server.requests

    scenarios.write_text(scenarios.read_text().replace("70", "55", 1))
    synthesize(llm, tmp_path, count=3)
    assert {each["id"]: (each["observations"][0]["value"], each.get("by")) for each in lines(labels)} == {
        "synthetic-1": (55, None),
        "synthetic-2": (70, "JB"),
        "synthetic-3": (70, None),
    }
    assert [each.get("by") for each in lines(tmp_path / "superseded.jsonl")] == [None, "JB"]


def test_a_rejected_scenario_is_not_made_again_and_verified_labels_stay(scripted, tmp_path):
    synthesize(scripted(writer), tmp_path, flowsheet=PULSE, count=2)
    scenarios, labels = tmp_path / "scenarios.jsonl", tmp_path / "labels.jsonl"
    scenarios.write_text(scenarios.read_text().replace('"patient"', '"rejected": true, "patient"'))
    labels.write_text(labels.read_text().replace('"verified": false', '"verified": true', 1))
    llm = scripted(writer)
    synthesize(llm, tmp_path, count=2)
    assert [each["id"] for each in lines(labels)] == ["synthetic-1"] and not llm.server.requests


def test_it_stops_for_review_and_names_a_correction_that_does_not_fit(scripted, tmp_path):
    synthesize(scripted(writer), tmp_path, flowsheet=PULSE, count=1, until="scenarios")
    assert sorted(path.name for path in tmp_path.iterdir()) == ["flowsheet.json", "scenarios.jsonl"]
    (tmp_path / "scenarios.jsonl").write_text('{"id": "mine", "observations": [{"id": "pulse", "value": "fast"}]}')
    with pytest.raises(InputError, match="line 1: Its value for row pulse"):
        synthesize(scripted(writer), tmp_path)


@pytest.mark.parametrize("copy", [SEED[10:], "So the pulse is 70 for Okafor."])
def test_a_dictation_that_copies_a_seed_is_never_kept(scripted, tmp_path, copy):
    llm = scripted(lambda request: {"dictation": copy} if request.prompt.startswith("Write") else writer(request))
    [failure] = synthesize(llm, tmp_path, [SEED], flowsheet=PULSE, count=1)
    assert "copies" in failure.error and not any("Okafor" in path.read_text() for path in tmp_path.iterdir())


def test_a_server_that_fails_ends_the_run_with_its_work_kept(scripted, tmp_path):
    llm = scripted(lambda request: Response({}, 500) if request.prompt.startswith("Write") else writer(request))
    with pytest.raises(LLMError, match="500"):
        synthesize(llm, tmp_path, flowsheet=PULSE, count=2)
    assert len(lines(tmp_path / "scenarios.jsonl")) == 2


def test_agreement_is_cohens_kappa():
    def rater(answers):
        return [LabelledChart(str(at), (Entry("nausea", answer),)) for at, answer in enumerate(answers)]

    # Both say yes 20 times and no 15 times, and they differ 5 and 10 times: 0.7 observed, 0.5 by chance.
    agreed = agreement(rater("y" * 25 + "n" * 25), rater("y" * 20 + "n" * 5 + "y" * 10 + "n" * 15))
    assert (agreed.cells, agreed.accuracy, agreed.kappa) == (50, 0.7, pytest.approx(0.4))


def test_the_commands_write_audit_and_measure_a_corpus(scripted, tmp_path, capsys):
    (tmp_path / "seed.txt").write_text(SEED)
    llm = ["--llm-url", scripted(writer).server.url, "--llm-model", "scripted"]
    labels, rows = str(tmp_path / "made/labels.jsonl"), str(tmp_path / "made/flowsheet.json")
    assert main(["synthesize", str(tmp_path / "seed.txt"), "-o", str(tmp_path / "made"), "--count", "2", *llm]) == 0
    assert main(["audit", labels, "--against", str(tmp_path / "made/scenarios.jsonl"), "--format", "json", *llm]) == 0
    audit = json.loads(capsys.readouterr().out)
    assert (audit["size"]["mean_words"], audit["agreement"]["accuracy"], audit["judge"]["realism"]) == (7, 0.5, 3)
    assert main(["measure", "flowsheet", labels, "--flowsheet", rows, "--format", "json", *llm]) == 0
    measured = json.loads(capsys.readouterr().out)
    assert (measured["f1"], measured["llm"]["unparseable_rate"]) == (1, 0) and measured["llm"]["prompt_tokens"] > 0


def test_a_name_is_guarded_even_if_it_is_part_of_a_word_on_the_flowsheet(scripted, tmp_path):
    copy = {"dictation": "So the pulse is 70 for Lee."}
    llm = scripted(lambda request: copy if request.prompt.startswith("Write") else writer(request))
    flowsheet = Flowsheet([*PULSE, Row("sleep", "Sleep", "STRING")])
    [failure] = synthesize(llm, tmp_path, ["Mr Lee has a pulse of 88."], flowsheet=flowsheet, count=1)
    assert "copies" in failure.error
