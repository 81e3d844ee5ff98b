import json
import subprocess
import sys
from collections import Counter

import pytest

from clinscribe import InputError, LiveChart, Transcript
from clinscribe.flowsheet.sheet import BUNDLED

DICTATION = BUNDLED.with_name("example.txt").read_text()
SMALL_TALK = "We talked about her garden and the weather for a while, and about the football. "


def reported(changes):
    return [(change.kind, change.observation.id, change.observation.value) for change in changes]


def test_rows_are_added_corrected_and_withdrawn_as_they_are_spoken(ward):
    live = LiveChart(ward)
    assert live.add(" ") == []
    assert reported(live.add("Pulse eighty-two")) == [("added", "heart_rate", 82)]
    assert reported(live.add(", sorry, ninety-two.")) == [("corrected", "heart_rate", 92)]
    assert reported(live.add(" Temp 39")) == [("added", "temperature", 39)]
    assert reported(live.add(" was last night's.")) == [("withdrawn", "temperature", 39)]
    assert live.finish() == []
    with pytest.raises(InputError, match="finished"):
        live.add("More.")


@pytest.mark.parametrize(
    "size, text", [(90, DICTATION), (250, DICTATION.replace(". ", ".\r\nNurse: ") + SMALL_TALK * 9)]
)
def test_the_changes_add_up_to_the_one_shot_chart(ward, size, text):
    live, shown = LiveChart(ward, "transcript"), Counter()
    turns = {turn.number: turn.text for turn in Transcript.parse(text).turns}
    changes = [change for at in range(0, len(text), size) for change in live.add(text[at : at + size])]
    for change in changes + live.finish():
        shown[change.observation.id, str(change.observation.value)] += -1 if change.kind == "withdrawn" else 1
        if change.replaces:
            shown[change.replaces.id, str(change.replaces.value)] -= 1
        assert all(turns[each.turn][each.start : each.end] == each.quote for each in change.observation.evidence)
    assert live.chart == ward.extract(text)
    assert shown == Counter((each.id, str(each.value)) for each in live.chart.observations)


def test_an_update_reads_a_bounded_tail_yet_corrects_what_was_said_long_ago(ward, monkeypatch):
    live, lengths, extract = LiveChart(ward), [], ward.extract
    monkeypatch.setattr(ward, "extract", lambda said: lengths.append(len(said.turns[0].text)) or extract(said))
    live.add("Pulse 82. ")
    assert [change for text in [SMALL_TALK * 3] * 10 + ["um " * 100] * 10 for change in live.add(text)] == []
    assert reported(live.add("Correction, the pulse is 92.")) == [("corrected", "heart_rate", 92)]
    assert max(lengths) < 2000


def test_the_live_command_reports_a_row_before_the_dictation_ends():
    command = [sys.executable, "-m", "clinscribe", "live"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as process:
        print("Pulse 82.", file=process.stdin, flush=True)
        assert json.loads(process.stdout.readline())["observation"]["value"] == 82
        rest, _ = process.communicate("Resps 16.")
    assert [each["value"] for each in json.loads(rest.splitlines()[-1])["chart"]["observations"]] == [82, 16]
