"""Searches for inputs that break a parser, guided by coverage. Needs atheris, from the bench extra.

Usage: python benchmarks/fuzz.py TARGET SECONDS
Each kind of failure is printed once, with its input, to be added to tests/test_fuzzed.py.
"""

import json
import sys
import tempfile
import traceback
from pathlib import Path
from random import Random

import atheris
from reporting import CASES

with atheris.instrument_imports(include=["clinscribe"]):
    from fuzz_targets import TARGETS

    from clinscribe.language.numbers import NUMBER_NAMES

sys.path.append(str(Path(__file__).parents[1] / "tests"))
import saved  # noqa: E402

SUFFIXES = (".txt", ".json", ".jsonl", ".csv", ".tsv", ".vtt", ".srt", ".conll", ".toml", ".yaml", ".docx")
ODD_VALUES = [None, True, "", " ", [], {}, [[]], [{}], [None], -1, 0, 1e308, 10**30, "NaN", "²", "\ud83d", "1", 2.5]
WORDS = [*sorted(NUMBER_NAMES), *"point oh a and half quarter past to over minus at am pm noon by of per".split()]  # noqa: SIM905
WORDS += [*"- / . , : ? ½ ² ① ٣ 0 1 12 120 0800 2.5 mg foot kg hours times tablets sorry no not left".split(), "\n"]  # noqa: SIM905

ROW = {"id": "1", "name": "Pain", "value_type": "SINGLE_SELECT", "value_enum": ["0-3", "> 3"], "only_if": {"2": ["x"]}}
ITEM = {"linkId": "1", "text": "Pain", "type": "choice", "answerOption": [{"valueCoding": {"code": "a"}}]}
CONDITION = {"question": "1", "operator": "=", "answerCoding": {"code": "a"}}
BOUND = {"url": "minValue", "valueDecimal": 1}
WEIGHT = {"linkId": "2", "type": "decimal", "enableWhen": [CONDITION], "extension": [BOUND], "code": [{"code": "1"}]}
ORDER = {"order_type": "lab", "description": "cbc", "reason": None, "provenance": [1]}
REPLY = '{"orders": [{"quotes": [{"turn": 1, "quote": "cbc"}], "reason": null}]}'
TURN = {"turn_id": 1, "speaker": "A", "transcript": "No fever.", "timings": [[0, 2, 0.5, 1, 0.9]]}
SENTENCES = (CASES / "timing.txt").read_text(encoding="utf-8").split(". ")[:40] + [text for _, text in saved.TURNS]
SEEDS = {
    "transcripts": [
        *((name, text) for name, text in (saved.TIMED | saved.UNTIMED).items() if isinstance(text, str)),
        (".jsonl", json.dumps({"id": 1, "at": "2027-01-31 14:30", "patient": "1", "transcript": [TURN]})),
        (".docx", '<w:p><w:r><w:rPr><w:strike/></w:rPr><w:sym w:char="F06D"/><w:t>a</w:t></w:r></w:p>'),
        (".conll", "# id = 1\nno\tO\nfever\tB-problem\n"),
    ],
    "flowsheets": [
        (".json", json.dumps([ROW, {"id": 2, "name": "Weight (kg)", "value_type": "NUMERIC", "range": [1, 9]}])),
        (".json", json.dumps({"resourceType": "Questionnaire", "item": [{"type": "group", "item": [ITEM, WEIGHT]}]})),
        (".csv", 'id,name,type,options,unit,range,group\n1,Pulse,numeric,,bpm,30 to 200,V\n2,Pain,list,"1, a|2, b"\n'),
        (".csv", "Title\nRow ID;Name;Option;Code;Min;Max\n1.0;Pain;Mild;1\n;;['a', 'b'];2|3\n2.0;Temp;;;35,5;1.000\n"),
    ],
    "labels": [
        (".jsonl", json.dumps({"id": 1, "transcript": "a", "observations": [{"id": 1, "value": ["a", 2]}]})),
        (".jsonl", json.dumps({"transcript": "a", "expected_orders": [ORDER], "record": {"plan": "Rest."}})),
        (".jsonl", json.dumps({"words": ["no", "fever"], "labels": ["O", "B-problem"]})),
        (".jsonl", json.dumps({"transcript": "fever", "entities": [{"type": "a", "start": 0, "end": 5}]})),
        (".json", json.dumps({"visit": [ORDER]})),
        (".yaml", "fields:\n- name: Plan\n  description: Next steps\n  from: [a]\n"),
        (".toml", '[Plan]\ndescription = "Next steps"\n'),
        (".csv", "name,description\nPlan,Next steps\n"),
    ],
    "numbers": [(".txt", text) for text in (*SENTENCES, "31 Jan 2027 2:30 pm +01:00", "mL/kg/hr")],
    "replies": [
        (".txt", REPLY),
        (".txt", f"<think>Hmm</think>```json\n{REPLY}```"),
        (".txt", json.dumps({"choices": [{"message": {"content": [{"text": "a"}]}}], "usage": {"prompt_tokens": 1}})),
        (".txt", '```python\nrecord = Consultation(plan="Rest.")\nrecord.assessment: str = 1\n```'),
    ],
    "speech": [(".txt", text) for text in (*SENTENCES, saved.UNTIMED["initials.txt"], "tôi bị đau đầu ba ngày")],
}


def with_one_value_changed(value, rng):
    if not (isinstance(value, dict | list) and value) or rng.random() < 0.1:
        return rng.choice(ODD_VALUES)
    key = rng.choice(list(value) if isinstance(value, dict) else range(len(value)))
    value[key] = with_one_value_changed(value[key], rng)
    if rng.random() < 0.1:
        del value[key]
    return value


def mutated(data, longest, seed):
    """Changed bytes seldom leave JSON whole or spell a number, so half the changes are to a value or a word."""
    rng = Random(seed)
    if rng.random() < 0.5:
        return atheris.Mutate(data, longest)
    try:
        changed = json.dumps(with_one_value_changed(json.loads(data[1:]), rng)).encode()
    except ValueError, RecursionError:
        words = data[1:].split(b" ")
        at = rng.randrange(len(words) + 1)
        words[at : at + rng.choice((0, 1, 9))] = [word.encode() for word in rng.choices(WORDS, k=rng.randrange(4))]
        changed = b" ".join(words)
    return (data[:1] + changed)[:longest]


def main(name, seconds):
    seen = set()

    def attempt(data):
        """The first byte chooses the file's suffix."""
        suffix, content = SUFFIXES[sum(data[:1]) % len(SUFFIXES)], data[1:]
        content = saved.docx(content.decode(errors="replace") or " ") if suffix == ".docx" else content
        try:
            TARGETS[name](content, f"file{suffix}")
        except Exception as error:
            frames = traceback.extract_tb(error.__traceback__)
            own = [frame for frame in frames if "site-packages" not in frame.filename][-1]
            if (kind := (type(error).__name__, Path(own.filename).name, own.lineno)) not in seen:
                seen.add(kind)
                print(*kind, suffix, content, flush=True)

    with tempfile.TemporaryDirectory() as folder:
        for number, (file, text) in enumerate(SEEDS[name]):
            suffix = next((at for at, each in enumerate(SUFFIXES) if file.endswith(each)), 0)
            Path(folder, str(number)).write_bytes(bytes([suffix]) + text.encode())
        limits = [f"-max_total_time={seconds}", "-max_len=4000", "-timeout=10", f"-artifact_prefix={folder}/"]
        atheris.Setup([sys.argv[0], folder, *limits], attempt, custom_mutator=mutated)
        atheris.Fuzz()


if __name__ == "__main__":
    main(*sys.argv[1:])
