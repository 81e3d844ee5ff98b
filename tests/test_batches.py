import json
import signal
import subprocess
import sys
import time
import tracemalloc

import pytest
from reporting import CASES

from clinscribe import Failure, FlowsheetExtractor, OrderExtractor, RecordExtractor, Transcript
from clinscribe.cli.main import main

VISITS = [
    {"id": f"visit {n}", "transcript": f"Doctor: Start prednisolone {n} mg daily. Pulse {50 + n % 70}."}
    for n in range(1, 601)
]


@pytest.fixture
def batch(tmp_path):
    lines = [json.dumps(visit) for visit in VISITS]
    (tmp_path / "visits.jsonl").write_text("\n".join([*lines[:2], "{broken", *lines[2:]]))
    return tmp_path / "visits.jsonl"


def interrupted(*arguments):
    """Killed when it has written a few drafts, and then left with half a line."""
    output = arguments[-1]
    with subprocess.Popen([sys.executable, "-m", "clinscribe", *arguments], stderr=subprocess.DEVNULL) as process:
        while not output.exists() or output.read_bytes().count(b"\n") < 20:
            assert process.poll() is None
            time.sleep(0.01)
        process.send_signal(signal.SIGSTOP)  # or it might finish first
        assert main([*map(str, arguments)]) == 1  # a second run is kept out
        process.kill()
    with output.open("a") as file:
        file.write("half a li")
    return [*map(str, arguments)]


@pytest.mark.parametrize("name", ["drafts.jsonl", "drafts.csv"])
def test_an_interrupted_run_resumes_with_nothing_lost_or_doubled(batch, capsys, name):
    whole, resumed = batch.with_name(f"whole {name}"), batch.with_name(name)
    assert main(["orders", str(batch), "--jobs", "1", "-o", str(whole)]) == 1
    assert main(interrupted("orders", batch, "-o", resumed)) == 1
    messages = capsys.readouterr().err
    assert "Another run" in messages and "Resuming" in messages and resumed.read_bytes() == whole.read_bytes()
    assert {path.name for path in batch.parent.iterdir()} == {batch.name, whole.name, name, f"{name}.cut"}


@pytest.mark.parametrize("changed", ["visits.jsonl", "drafts.jsonl"])
def test_a_run_does_not_resume_if_its_input_or_its_output_has_changed(batch, capsys, changed):
    output = batch.with_name("drafts.jsonl")
    command = interrupted("orders", batch, "-o", output)
    batch.with_name(changed).write_text(batch.with_name(changed).read_text().replace("visit 1", "other 1"))
    left = output.read_bytes()
    assert main(command) == 1
    assert "already exists" in capsys.readouterr().err and output.read_bytes() == left


@pytest.mark.parametrize("task", ["ward", "orders", "scribe", "tagger"])
def test_a_result_does_not_depend_on_its_batch_or_its_process(request, monkeypatch, task):
    extractor, speech = request.getfixturevalue(task), [visit["transcript"] for visit in VISITS[:6]]
    monkeypatch.setattr("clinscribe.runtime.extractor._SECONDS_BEFORE_PROCESSES", -1)
    transcripts = [Transcript.parse(" ".join(speech[:count])) for count in range(1, 7)]
    *together, failed = extractor.extract_many([*transcripts, Failure("x", "It is empty.")], jobs=2)
    assert together == [extractor.extract(each) for each in transcripts] and failed.error == "It is empty."


def test_json_lines_are_read_in_flat_memory(tmp_path):
    line = json.dumps({"transcript": "Pulse 80. " * 500})
    (tmp_path / "many.jsonl").write_text(f"{line}\n" * 2000)
    next(Transcript.read_many(tmp_path))
    tracemalloc.start()
    count = sum(isinstance(each, Transcript) for each in Transcript.read_many(tmp_path))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert count == 2000 and peak < 100 * len(line)


def test_models_are_listed_with_whether_they_need_pulling(tmp_path, monkeypatch, capsys):
    monkeypatch.setenv("CLINSCRIBE_CACHE", str(tmp_path))
    assert main(["models", "list"]) == 0
    states = {line.split()[0]: line.split(maxsplit=2)[2] for line in capsys.readouterr().out.splitlines()}
    assert (states["orders"], states["entities/vi"], states["whisper/small"]) == ("ready", "not pulled", "not pulled")


def test_ray_actors_give_the_same_results(batch, orders, monkeypatch):
    monkeypatch.setenv("RAY_USAGE_STATS_ENABLED", "0")
    ray = pytest.importorskip("ray")
    from clinscribe.ray_data import Extracting

    with ray.init(
        address="local",
        _node_ip_address="127.0.0.1",
        num_cpus=3,
        include_dashboard=False,
        object_store_memory=200_000_000,
    ):
        lines = ray.data.read_text(str(batch)).limit(30)
        pool = ray.data.ActorPoolStrategy(size=2)
        rows = lines.map(Extracting, fn_constructor_args=[OrderExtractor], compute=pool).take_all()
    found = {row["id"]: json.loads(row["text"]) for row in rows}
    assert "broken" in found.pop("")["error"] and len(found) == 29
    for visit in VISITS[:29]:
        expected = orders.extract(Transcript.parse(visit["transcript"], visit["id"])).to_dict()
        assert found[visit["id"]] == json.loads(json.dumps(expected))


@pytest.mark.parametrize("task", [FlowsheetExtractor, OrderExtractor, RecordExtractor])
def test_a_result_does_not_depend_on_the_number_of_threads(task, monkeypatch):
    speech = (CASES / "timing.txt").read_text(encoding="utf-8")[:4000] + "\nLet's get a chest x-ray."
    drafts = []
    for threads in "14":
        monkeypatch.setenv("CLINSCRIBE_THREADS", threads)
        drafts.append(task().extract(speech))
    assert drafts[0] == drafts[1]
