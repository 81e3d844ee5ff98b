"""What fuzzing starts from, and changes to it that keep its shape. An input's first byte chooses its file's suffix."""

import json

import saved
from reporting import CASES

from clinscribe.language.numbers import NUMBER_NAMES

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
_SEEDS = {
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


def _with_one_value_changed(value, rng):
    if not (isinstance(value, dict | list) and value) or rng.random() < 0.1:
        return rng.choice(ODD_VALUES)
    key = rng.choice(list(value) if isinstance(value, dict) else range(len(value)))
    value[key] = _with_one_value_changed(value[key], rng)
    if rng.random() < 0.1:
        del value[key]
    return value


def seeds(target):
    for file, text in _SEEDS[target]:
        yield bytes([next((at for at, each in enumerate(SUFFIXES) if file.endswith(each)), 0)]) + text.encode()


def as_file(data):
    """Its content and name."""
    suffix, content = SUFFIXES[sum(data[:1]) % len(SUFFIXES)], data[1:]
    return saved.docx(content.decode(errors="replace") or " ") if suffix == ".docx" else content, f"file{suffix}"


def reshaped(data, rng):
    """With another value somewhere in its JSON, or else other words."""
    try:
        return data[:1] + json.dumps(_with_one_value_changed(json.loads(data[1:]), rng)).encode()
    except ValueError, RecursionError:
        words = data[1:].split(b" ")
        at = rng.randrange(len(words) + 1)
        words[at : at + rng.choice((0, 1, 9))] = [word.encode() for word in rng.choices(WORDS, k=rng.randrange(4))]
        return data[:1] + b" ".join(words)
