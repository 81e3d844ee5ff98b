"""Against llama.cpp itself. The model is too small to be accurate, so these check the protocol and the promises."""

import json
from functools import partial

import pytest
from llama import BASE, PROGRAM, running, write_gguf
from quoted import places

from clinscribe import (
    LLM,
    EntityExtractor,
    Flowsheet,
    FlowsheetExtractor,
    OrderExtractor,
    RecordExtractor,
    Row,
    synthesize,
)
from clinscribe.cli.main import main
from clinscribe.errors import TooLong
from clinscribe.runtime.chat.replies import TEXT, shape

pytest.importorskip("peft", reason="needs the train extra")
pytestmark = pytest.mark.skipif(not PROGRAM, reason="needs llama-server: run `make llama`")

SPEECH = "Take amoxicillin."
PULSE = Flowsheet([Row("pulse", "Pulse", "NUMERIC")])


@pytest.fixture(scope="module")
def url(tmp_path_factory):
    with running(write_gguf(tmp_path_factory.mktemp("llama") / "base.gguf"), context=2048) as url:
        yield url


@pytest.mark.parametrize("task", [partial(FlowsheetExtractor, PULSE), OrderExtractor, RecordExtractor, EntityExtractor])
def test_each_task_gets_valid_json_and_quotes_only_what_was_said(url, task):
    llm = LLM(url, "smollm", max_tokens=700)
    [draft] = task(llm=llm).extract_many([SPEECH])
    assert all(SPEECH[start:end] == quote for _, start, end, quote in places(draft.to_dict()))
    assert llm.usage.replies > llm.usage.unparseable and not llm.usage.is_estimated
    assert not draft.error or "cut short" in draft.error  # this model may ramble when it is asked again


def test_the_pipeline_reaches_its_labels_or_names_the_stage_that_failed(url, tmp_path):
    """Replies are sampled, so any stage may fail. A request that the server rejects would raise."""
    llm, stages = LLM(url, "smollm", max_tokens=150), ["scenarios", "dictations", "labels"]
    failures = synthesize(llm, tmp_path, flowsheet=PULSE, count=1)
    made = {file.stem for file in tmp_path.glob("*.jsonl") if file.read_text()}
    unmade = [stage for stage in stages if stage not in made]
    assert [failure.error.partition(",")[0] for failure in failures] == unmade[:1]
    assert unmade == stages[len(made) :] and llm.usage.replies >= max(len(made), 1)


def test_a_prompt_over_the_real_context_is_known_to_be_too_long(url):
    with pytest.raises(TooLong, match="server's context"):
        LLM(url, "smollm").ask("pulse 82, " * 1000, shape(answer=TEXT), "")


def test_a_tuned_adapter_is_served_and_writes_what_it_learned(tmp_path):
    visits = [("Patient: I have a cough.", "Reports a cough."), ("Patient: I have a rash.", "Reports a rash.")]
    lines = (json.dumps({"transcript": said, "record": {"Complaint": text}}) for said, text in visits)
    (tmp_path / "pairs.jsonl").write_text("\n".join(lines))
    arguments = [tmp_path / "pairs.jsonl", "--llm-base", BASE, "--steps", "10", "-o", tmp_path / "adapter"]
    assert main(["train", "record", *map(str, arguments)]) == 0
    with running(write_gguf(tmp_path / "tuned.gguf", tmp_path / "adapter"), context=1024) as url:
        note = RecordExtractor(llm=LLM(url, "tuned"), model=tmp_path / "adapter").extract(visits[1][0])
    assert note.record == {"Complaint": "Reports a rash."}
