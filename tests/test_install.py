"""The product as a hospital gets it: installed outside the checkout, and then run with no network."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
UV = [sys.executable, "-m", "uv", "--quiet"]
OFFLINE = ["unshare", "--map-root-user", "--net"]
SPEECH = {
    "flowsheet": ("Pulse eighty-two.", "observations"),
    "orders": ("Let's get a chest x-ray.", "orders"),
    "record": ("Doctor: Any fever?\nPatient: No, none.", "statements"),
    "entities": ("No fever, but my father had epilepsy.\ntôi bị đau đầu ba ngày", "entities"),
}


def installed(requirement, folder):
    subprocess.run([*UV, "venv", "--python", sys.executable, folder / "venv"], check=True)
    subprocess.run([*UV, "pip", "install", "--python", folder / "venv", requirement], check=True)
    return folder / "venv/bin/clinscribe"


def assert_every_task_runs(command, folder, environment=None):
    for task, (speech, findings) in SPEECH.items():
        arguments = [*command, task, "-", "--format", "jsonl"]
        printed = subprocess.check_output(arguments, input=speech.encode(), cwd=folder, env=environment)
        assert json.loads(printed)[findings]


def test_from_a_git_address(tmp_path):
    if not (ROOT / ".git").exists():
        pytest.skip("needs a git checkout")
    assert_every_task_runs([installed(f"clinscribe @ git+{ROOT.as_uri()}", tmp_path)], tmp_path)


def test_from_a_wheel_with_models_carried_to_a_machine_with_no_network(tmp_path, spoken):
    if subprocess.run(" ".join([*OFFLINE, "true"]), shell=True).returncode:
        pytest.skip("needs Linux's network namespaces")
    subprocess.run([*UV, "build", "--wheel", "--out-dir", tmp_path, ROOT], check=True)
    [wheel] = tmp_path.glob("*.whl")
    program = installed(f"{wheel}[audio]", tmp_path)
    outside = os.environ | {"CLINSCRIBE_CACHE": str(tmp_path / "pulled")}
    subprocess.run([program, "models", "pull", "--speech-model", "tiny"], check=True, env=outside)

    inside = {"PATH": os.environ["PATH"], "HOME": str(tmp_path), "CLINSCRIBE_CACHE": str(tmp_path / "carried")}
    (tmp_path / "pulled").rename(tmp_path / "carried")
    assert_every_task_runs([*OFFLINE, program], tmp_path, inside)
    recording = spoken("Her heart rate is eighty two.")
    assert b"82" in subprocess.check_output(
        [*OFFLINE, program, "flowsheet", recording, "--speech-model", "tiny"], env=inside
    )
