"""Labelled visits: a consultation's record, as text for each field."""

from dataclasses import dataclass
from pathlib import Path

from clinscribe.errors import InputError
from clinscribe.reading import formats, jsonl
from clinscribe.reading.decoding import parse_json
from clinscribe.transcript import Transcript


@dataclass(frozen=True)
class LabelledRecord:
    id: str
    record: dict[str, str]
    transcript: Transcript | None = None


def read_records(path: str | Path, with_transcripts: bool = False) -> list[LabelledRecord]:
    def labelled(line: jsonl.Record, id: str) -> LabelledRecord:
        return LabelledRecord(id, _fields(line), jsonl.transcript_of(line, id) if with_transcripts else None)

    return jsonl.read_all(path, formats.read_records(path), labelled, "record")


def _fields(line: jsonl.Record) -> dict[str, str]:
    record = {} if line.get("error") else line.get("record")
    if record is None and (section := jsonl.optional_text(line, "section_header")):  # as in MTS-Dialog
        record = {section: line.get("section_text")}
    if isinstance(record, str) and record.lstrip().startswith("{"):
        record = parse_json(record)
    if not isinstance(record, dict):
        raise InputError('It has no record. Give `record` as {"field": "text"}.')
    return {name.strip(): jsonl.optional_text(record, name) or "" for name in record}
