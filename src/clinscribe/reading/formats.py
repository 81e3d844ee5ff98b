"""Tells a file's format by its content, and gives its records."""

import re
from codecs import BOM_UTF8
from collections.abc import Iterator
from functools import partial
from itertools import chain, islice
from pathlib import Path
from typing import IO

from clinscribe.errors import InputError
from clinscribe.reading import captions, conll, jsonl, office, tables, turn_rows
from clinscribe.reading.cues import turns_of
from clinscribe.reading.decoding import decoded, naming, read_bytes
from clinscribe.reading.speakers import label_of, speakers_among
from clinscribe.reading.stamps import TIME
from clinscribe.reading.text import turns_in
from clinscribe.transcript import Turn

_LONGEST_LINE = 50_000_000
_NO_HEADER = "It has no column of speech. Head one `text` or `transcript`, and one `speaker` if there are speakers."


def content_of(data: bytes, name: str | Path) -> Iterator[jsonl.Found] | tuple[Turn, ...]:
    """Records, or the turns of a file that can only hold one transcript."""
    suffix, kind = Path(name).suffix.lower(), office.kind_of(data)
    if kind == "xlsx":
        found = [*tables.tables_in(office.sheets_in(data), partial(turn_rows.is_header, is_surely_a_table=True))]
        if not found:
            raise InputError(_NO_HEADER)
        return chain.from_iterable(turn_rows.gathered(turn_rows.records_of(table)) for table in found)
    if not kind and suffix in (".docx", ".xlsx") and not data.startswith(b"\xd0\xcf"):
        raise InputError(f"It does not start as a {suffix} file does. Save it again, or correct its name.")
    text = office.document_text(data) if kind else decoded(data)
    if suffix in captions.SUFFIXES or captions.looks_like_captions(text):
        return turns_of(captions.cues_in(text))
    if records := records_in(text, name):
        return turn_rows.gathered(records)
    is_table = suffix in tables.SUFFIXES
    if kind and not all("\t" in line for line in text.splitlines() if line.strip()):
        return turns_in(text)  # a table's reader would pass over the paragraphs around it
    if table := tables.table_in(text, partial(turn_rows.is_header, is_surely_a_table=is_table)):
        return turn_rows.gathered(turn_rows.records_of(table))
    return _without_header(text) if is_table else turns_in(text)


def streamed(file: IO[bytes]) -> Iterator[jsonl.Found] | None:
    """A line at a time, if the file opens with two lines of JSON Lines. Otherwise it is left where it was."""
    start = file.tell()
    lines = (line.strip().removeprefix(BOM_UTF8) for line in iter(lambda: file.readline(_LONGEST_LINE), b""))
    opening = [*islice(filter(None, islice(lines, 9)), 2)]
    file.seek(start)
    if len(opening) < 2 or not all(re.fullmatch(rb'\{ ?"[^\r]*\}', line) for line in opening):
        return None
    return turn_rows.gathered(_lines(file))


def _lines(file: IO[bytes]) -> Iterator[jsonl.Found]:
    for number, line in enumerate(iter(lambda: file.readline(_LONGEST_LINE), b""), 1):
        if len(line) == _LONGEST_LINE:
            raise InputError(
                f"Line {number} is over the limit of {_LONGEST_LINE // 10**6} MB. Nothing after it is read."
            )
        try:
            if line.strip():
                yield f"line {number}", jsonl.record_in(decoded(line))
        except InputError as error:
            yield f"line {number}", error


def records_in(text: str, name: str | Path) -> Iterator[jsonl.Found] | None:
    """None unless the file is JSON or CoNLL."""
    suffix = Path(name).suffix.lower()
    if suffix in (".json", ".jsonl", ".ndjson") or jsonl.looks_like_json(text):
        return jsonl.records(text)
    return conll.records(text) if suffix in conll.SUFFIXES or conll.looks_like_conll(text) else None


def read_records(path: str | Path) -> Iterator[jsonl.Found]:
    """Those of a labelled file."""
    data = read_bytes(path)
    with naming(path):
        content = content_of(data, path)
        if isinstance(content, tuple):
            raise InputError("It holds no labels. Give JSON Lines, or a table with a transcript on each line.")
        return content


def _without_header(text: str) -> Iterator[jsonl.Found] | tuple[Turn, ...]:
    first = re.match(r'\s*"?([^",;\t\n]{1,50})"?([,;\t])', text)
    if not first or ":" in first[1]:
        return turns_in(text)
    lines = [*tables.table_under(["speaker", "text"], text, first[2]).lines]
    said = [f"{cells[0]}: {' '.join(cells[1:])}" for _, cells in lines]
    has_times = all(re.fullmatch(TIME, cells[1]) for _, cells in lines if cells[1:])
    if has_times or not speakers_among([*map(label_of, said)], said) >= {cells[0].strip() for _, cells in lines}:
        raise InputError(_NO_HEADER)
    return turn_rows.gathered(turn_rows.records_of(tables.Table(["speaker", "text"], iter(lines), first[2])))
