"""The last three stages: a scenario on the flowsheet, its dictation, and the dictation's labels."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import islice
from random import Random
from typing import Any, NamedTuple

from clinscribe.errors import InputError, InvalidReply
from clinscribe.flowsheet.extractor import FlowsheetExtractor
from clinscribe.flowsheet.gold import Entry, LabelledChart, entries_in
from clinscribe.flowsheet.llm.engine import rows_text
from clinscribe.flowsheet.llm.verifying import as_stored
from clinscribe.flowsheet.row import Row, ValueType
from clinscribe.flowsheet.score import loosely
from clinscribe.flowsheet.sheet import Flowsheet
from clinscribe.language.words import split_words
from clinscribe.reading import jsonl
from clinscribe.runtime.chat.llm import LLM
from clinscribe.runtime.chat.prompts import quoted
from clinscribe.runtime.chat.replies import TEXT, Schema, list_of, one_of, shape
from clinscribe.transcript import Transcript

ORIGIN = "model-written and model-labelled"

_SEEDS_SHOWN = 5
_TOPICS, _ROWS_IN_A_TOPIC, _MOST_OPTIONS = 4, 6, 30
_SHORTEST, _COPIED_RUN = 5, 10  # words
# A long number, a name after a title, or the second of two capitalised words.
_IDENTIFIER = re.compile(r"(\d{5,})|\b(?i:mrs?|ms|dr)\.? (\w{3,})|\b[A-Z][a-z]+ ([A-Z][a-z]{2,})")
_VARIED = 0.9
_COURSES = ("improving", "stable", "getting worse", "newly admitted", "nearly ready to go home")


class Scenario(NamedTuple):
    patient: str
    entries: tuple[Entry, ...]


def invent(llm: LLM, rows: Sequence[Row], rng: Random) -> jsonl.Record:
    """Rows that stand together on a flowsheet are mostly about one thing, so a few runs of them are drawn."""
    starts = (rng.randrange(len(rows)) for _ in range(_TOPICS))
    places = sorted({(start + step) % len(rows) for start in starts for step in range(_ROWS_IN_A_TOPIC)})
    drawn = [_with_few_options(rows[at], rng) for at in places]

    def scenario(reply: Any) -> jsonl.Record:
        filled = ((row, [*_values(row, reply["values"][row.id])]) for row in drawn)
        observations = [
            {"id": row.id, "name": row.name, "value": values if row.value_type == ValueType.MULTI_SELECT else values[0]}
            for row, values in filled
            if values
        ]
        if not observations:
            raise InvalidReply("it has no value that fits its row")
        return {"patient": reply["patient"].strip(), "observations": observations}

    shown = rows_text(drawn)
    prompt = llm.prompts.fill("synthesis_scenario", patient=f"who is {rng.choice(_COURSES)}", rows=shown)
    values = shape(**{row.id: {"anyOf": [_schema(row), {"type": "null"}]} for row in drawn})
    return llm.ask(prompt, shape(patient=TEXT, values=values), "", scenario, _VARIED)


def scenario_in(flowsheet: Flowsheet, line: jsonl.Record, _: str) -> Scenario:
    entries = entries_in(line, flowsheet)
    for entry in entries:
        if not as_stored(flowsheet[entry.row], entry.written):
            raise InputError(f"Its value for row {entry.row} does not fit that row. Correct it, or the flowsheet.")
    return Scenario(jsonl.optional_text(line, "patient") or "", entries)


class Dictating:
    def __init__(self, llm: LLM, flowsheet: Flowsheet, seeds: Sequence[str]) -> None:
        self._llm, self._flowsheet, self._seeds = llm, flowsheet, seeds
        self._runs = {run for seed in seeds for run in _runs(seed)}
        self._identifiers = {each for seed in seeds for each in _identifiers(seed)} - _words(rows_text(flowsheet))

    def dictate(self, scenario: Scenario, rng: Random) -> jsonl.Record:
        seeds = rng.sample(self._seeds, min(_SEEDS_SHOWN, len(self._seeds)))
        rows = ((self._flowsheet[entry.row], entry.written) for entry in scenario.entries)
        prompt = self._llm.prompts.fill(
            "synthesis_dictation",
            seeds="\n".join(map(quoted, seeds)),
            patient=quoted(scenario.patient),
            findings="\n".join(quoted([row.name, f"{value} {row.unit or ''}".strip()]) for row, value in rows),
        )
        return self._llm.ask(prompt, shape(dictation=TEXT), "", self._checked, _VARIED)

    def _checked(self, reply: Any) -> jsonl.Record:
        """A seed may be a real patient's, so a reply may repeat neither a passage nor what looks like a name."""
        text = reply["dictation"].strip()
        if len(text.split()) < _SHORTEST:
            raise InvalidReply("the dictation is too short")
        if self._identifiers & _words(text) or not self._runs.isdisjoint(_runs(text)):
            raise InvalidReply("the dictation copies from another patient's")
        return {"transcript": text}


def label(extractor: FlowsheetExtractor, text: str, scenario: Scenario | None) -> jsonl.Record:
    """A dictation strays from its scenario, so it is labelled afresh. A nurse should look first where they differ."""
    chart = extractor.extract(text)
    found = {loosely(entry): entry for entry in LabelledChart.of(chart).entries}
    meant = {loosely(entry): entry for entry in scenario.entries} if scenario else found

    def only_in(own: dict[Entry, Entry], other: dict[Entry, Entry]) -> list[dict[str, Any]]:
        entries = (own[key] for key in own if key not in other)
        return [{"id": row, "name": extractor.flowsheet[row].name, "value": value} for row, value in entries]

    line = chart.to_dict()
    return {
        "transcript": text,
        **{key: line[key] for key in ("observations", "set_aside", "engine")},
        "to_verify": {"only_in_scenario": only_in(meant, found), "only_in_labels": only_in(found, meant)},
        "verified": False,
        "origin": ORIGIN,
    }


def spoken(transcript: Transcript) -> str:
    return "\n".join(turn.text.strip() for turn in transcript.turns)


def _with_few_options(row: Row, rng: Random) -> Row:
    return replace(row, options=(*rng.sample(row.options, _MOST_OPTIONS),)) if row.options[_MOST_OPTIONS:] else row


def _schema(row: Row) -> Schema:
    if row.value_type == ValueType.NUMERIC:
        return {"type": "number"}
    return list_of(one_of(row.options), 3) if row.value_type == ValueType.MULTI_SELECT else one_of(row.options)


def _values(row: Row, given: Any) -> Iterator[float | str]:
    members = [] if given is None else given if isinstance(given, list) else [given]
    for value in dict.fromkeys(filter(None, (as_stored(row, str(member).strip()) for member in members))):
        if row.value_type != ValueType.NUMERIC:
            yield value
        elif not row.range or row.range[0] <= float(value) <= row.range[1]:
            yield int(float(value)) if float(value).is_integer() else float(value)


def _words(text: str) -> set[str]:
    return set(re.findall(r"\w+", text.casefold()))


def _identifiers(text: str) -> set[str]:
    return {word.casefold() for match in _IDENTIFIER.finditer(text) for word in match.groups() if word}


def _runs(text: str) -> Iterator[tuple[str, ...]]:
    words = [word.text for word in split_words(text) if word.text[0].isalnum()]
    return zip(*(islice(words, at, None) for at in range(_COPIED_RUN)), strict=False)
