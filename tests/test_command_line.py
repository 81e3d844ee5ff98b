import json
import shutil
import subprocess
import sys

import pytest

from clinscribe.runtime.model import SHIPPED


@pytest.fixture
def run(tmp_path):
    def run(*arguments, said="", python=()):
        command = [sys.executable, *python, "-m", "clinscribe", *arguments]
        return subprocess.run(command, input=said, capture_output=True, encoding="utf-8", cwd=tmp_path)

    return run


def test_the_table_shows_values_with_their_words_and_needs_no_pytorch(run):
    result = run("flowsheet", "-", said="Pulse eighty-two. \x1b[2J[red]Bye[/red]", python=("-X", "importtime"))
    assert any("Heart rate" in line and "82" in line and "eighty-two" in line for line in result.stdout.splitlines())
    assert "\x1b" not in result.stdout
    assert "onnxruntime" in result.stderr and "| torch" not in result.stderr


def test_one_bad_line_fails_alone(run, tmp_path):
    lines = ['{"id": "a", "transcript": "Pulse 80."}', '{"id": "b"}', '{"id": "c", "transcript": "Pulse 90."}']
    (tmp_path / "shift.jsonl").write_text("\n".join(lines))
    result = run("flowsheet", "shift.jsonl", "--format", "jsonl")
    first, bad, last = map(json.loads, result.stdout.splitlines())
    assert result.returncode == 1 and "line 2" in result.stderr
    assert (first["observations"][0]["value"], last["observations"][0]["value"]) == (80, 90)
    assert bad["id"] == "b" and bad["error"] and "observations" not in bad
    assert bad["engine"]["name"] == "clinscribe-flowsheet"


def test_drafts_can_be_written_and_scored_but_not_overwritten(run, tmp_path):
    gold = [{"id": "heart_rate", "value": 80}, {"id": "nausea", "value": "No"}]
    (tmp_path / "gold.jsonl").write_text(json.dumps({"id": "a", "transcript": "Pulse 80.", "observations": gold}))
    assert run("flowsheet", "gold.jsonl", "-o", "drafts.jsonl").returncode == 0
    assert "F1 66.7" in run("score", "flowsheet", "gold.jsonl", "drafts.jsonl").stdout
    assert "--force" in run("flowsheet", "gold.jsonl", "-o", "drafts.jsonl").stderr
    assert "among the inputs" in run("flowsheet", "gold.jsonl", "-o", "gold.jsonl", "--force").stderr


def test_orders_are_shown_with_their_reason_and_what_was_set_aside(run):
    said = "Doctor: For your gout, start allopurinol.\nDoctor: You don't need an x-ray."
    result = run("orders", "-", said=said, python=("-X", "importtime"))
    lines = result.stdout.splitlines()
    assert any("allopurinol" in line and "gout" in line and "dose missing" in line for line in lines)
    assert any("not needed" in line and '"x-ray" (turn 2)' in line for line in lines)
    assert not any(f"| {library}" in result.stderr for library in ("torch", "scipy", "py3langid"))


def test_orders_are_scored_alike_as_lines_and_as_a_submission(run, tmp_path):
    gold = [{"order_type": "lab", "description": "lipid panel", "reason": None, "provenance": [7]}]
    turns = [{"turn_id": 7, "speaker": "DOCTOR", "transcript": "I'll order a lipid panel and a TSH."}]
    (tmp_path / "gold.jsonl").write_text(json.dumps({"id": "Visit_1", "transcript": turns, "expected_orders": gold}))
    run("orders", "gold.jsonl", "-o", "drafts.jsonl")
    run("orders", "gold.jsonl", "-o", "team.json", "--format", "mediqa")
    assert json.loads((tmp_path / "team.json").read_text())["Visit_1"][0] == gold[0] | {"reason": ""}
    lines, submission = (run("score", "orders", "gold.jsonl", name).stdout for name in ("drafts.jsonl", "team.json"))
    assert lines == submission and "66.7" in lines and "tsh" in lines.lower()


def test_a_failed_visit_is_not_submitted_as_one_without_orders(run):
    result = run("orders", "-", "--format", "mediqa", said="Je vais vous prescrire un antibiotique pendant sept jours.")
    assert (result.returncode, json.loads(result.stdout)) == (1, {}) and "not in English" in result.stderr


def test_a_patient_is_filed_on_one_transcript_only(run, tmp_path):
    (tmp_path / "a.txt").write_text("At two, pulse 80.")
    line = json.loads(
        run("flowsheet", "a.txt", "--patient", "Patient/7", "--at", "2027-01-31T15:00", "--format", "jsonl").stdout
    )
    assert (line["patient"], line["observations"][0]["time"]) == ("Patient/7", "14:00")
    refused = run("flowsheet", "a.txt", "a.txt", "--patient", "Patient/7")
    assert refused.returncode == 1 and not refused.stdout and "several" in refused.stderr


@pytest.mark.parametrize(
    "arguments, cause",
    [
        (["missing.txt"], "missing.txt cannot be read"),
        (["a.txt", "--flowsheet", "a.txt"], "No header was recognised"),
        (["a.txt", "--examples", "a.txt"], "a.txt: It holds no labels"),
        (["a.txt", "--model", "nowhere"], "No flowsheet model"),
        (["a.txt", "-o", "nowhere/out.txt"], "cannot be written"),
    ],
)
def test_bad_input_gets_one_line_without_the_speech(run, tmp_path, arguments, cause):
    (tmp_path / "a.txt").write_text("Mrs Secret has a pulse of 80.")
    result = run("flowsheet", *arguments)
    [line] = result.stderr.splitlines()
    assert result.returncode == 1 and cause in line and "Secret" not in line


def test_a_damaged_model_is_refused(run, tmp_path):
    shutil.copytree(SHIPPED / "flowsheet", tmp_path / "model")
    (tmp_path / "model/reader.onnx").write_bytes(b"cut short")
    assert "reader.onnx is damaged" in run("flowsheet", "-", "--model", "model", said="Pulse 80.").stderr
