"""What must hold for any bytes that a parser is given. `fuzz.py` searches for exceptions, and the tests replay them."""

import io
import json
import math
import tempfile
from contextlib import suppress
from functools import cache
from pathlib import Path

from clinscribe import (
    EntityExtractor,
    Filing,
    Flowsheet,
    FlowsheetExtractor,
    InputError,
    LLMError,
    OrderExtractor,
    RecordExtractor,
    Template,
    Transcript,
)
from clinscribe.entities.gold import read_labelled
from clinscribe.export.formats import written
from clinscribe.flowsheet.gold import read_charts
from clinscribe.flowsheet.local.cards import Deck
from clinscribe.flowsheet.twins import twins
from clinscribe.language.amounts import find_amounts, is_approximate
from clinscribe.language.talk import Talk
from clinscribe.language.times import plain_times, read_clock
from clinscribe.language.units import parse_unit
from clinscribe.language.words import split_words
from clinscribe.orders.gold import read_visits
from clinscribe.reading.audio.recogniser import is_recording
from clinscribe.reading.inputs import read_file
from clinscribe.reading.jsonl import parse_time, transcript_of
from clinscribe.record.gold import read_records
from clinscribe.record.llm.code_style import CodePrompt
from clinscribe.runtime.chat.quoting import QUOTES
from clinscribe.runtime.chat.replies import TEXT_OR_NULL, list_of, read_json, shape, without_reasoning
from clinscribe.runtime.chat.server import reply_in


def transcripts(data, name):
    file = io.BytesIO(data)
    try:
        found = [] if is_recording(file, name) else list(read_file(file, name, "visit"))
    except InputError:
        return
    for transcript in (each for each in found if isinstance(each, Transcript)):
        line = json.loads(json.dumps(transcript.to_dict(), allow_nan=False))
        assert [turn.text for turn in transcript_of(line, "visit").turns] == [turn.text for turn in transcript.turns]


def flowsheets(data, name):
    try:
        flowsheet = Flowsheet.parse(data, name)
    except InputError:
        return
    again = Flowsheet.parse(flowsheet.to_json().encode(), "rows.json")
    assert [(row.id, row.options) for row in again] == [(row.id, row.options) for row in flowsheet]
    twins(flowsheet)
    Deck(flowsheet)


def labels(data, name):
    with tempfile.TemporaryDirectory() as folder:
        (path := Path(folder, name)).write_bytes(data)
        for read in (Template.read, read_charts, read_visits, read_records, read_labelled):
            with suppress(InputError):
                read(path)


def numbers(data, _):
    text = data.decode(errors="replace")
    words = split_words(text)
    assert all(0 <= word.start < word.end <= len(text) for word in words)
    for amount in find_amounts(words, 0, len(words)):
        assert math.isfinite(amount.value) and 0 <= amount.start <= amount.head < amount.end <= len(words)
        is_approximate(words, amount)
    clock = read_clock(words)
    assert not clock or 0 <= clock.minutes < 24 * 60
    assert all(at < len(words) for at in plain_times(words))
    Talk.split(text)
    parse_unit(text)
    with suppress(InputError):
        parse_time(text).isoformat()


def replies(data, _):
    text = data.decode(errors="replace")
    with suppress(LLMError):
        assert isinstance(reply_in(data).text, str)
    with suppress(LLMError):
        assert isinstance(read_json(text, shape(orders=list_of(shape(quotes=QUOTES, reason=TEXT_OR_NULL)))), dict)
    with suppress(LLMError):
        assert all(_code_prompt().parse(without_reasoning(text)).values())


def speech(data, _):
    """All the way to a draft and its exports, which takes in every rule that reads words."""
    for extractor in _extractors():
        draft = extractor.attempt(data.decode(errors="replace"))
        turns = {turn.number: turn.text for turn in draft.turns}
        for item in draft.set_aside:
            assert all(turns[each.turn][each.start : each.end] == each.quote for each in item.evidence)
        json.dumps(draft.to_dict(), allow_nan=False)
        for form in ("csv", "html"):
            written(Filing(draft, getattr(extractor, "flowsheet", None)), form)


@cache
def _code_prompt():
    return CodePrompt(Template.read("soap"), "$fields $dialogue")


@cache
def _extractors():
    return FlowsheetExtractor(), OrderExtractor(), RecordExtractor(), EntityExtractor()


TARGETS = {target.__name__: target for target in (transcripts, flowsheets, labels, numbers, replies, speech)}
