"""JSON Lines: a transcript on each line. A JSON list, or one indented object, reads the same."""

import re
import warnings
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from datetime import datetime
from pathlib import Path
from typing import Any

import dateutil.parser

from clinscribe.errors import InputError
from clinscribe.reading import vendors
from clinscribe.reading.cues import turns_of
from clinscribe.reading.decoding import naming, parse_json
from clinscribe.reading.node import Node
from clinscribe.transcript import Timing, Transcript, Turn

Record = dict[str, Any]
# A record's place in its file, and the record or what is wrong with it.
Found = tuple[str, Record | InputError]

WHOLE = "from line 1"  # the place of a record that is the whole file

_SPLIT = re.compile(r"(train|dev|val|test|eval)[a-z]*[\W_]?\d?", re.IGNORECASE)


def looks_like_json(text: str) -> bool:
    return bool(re.match(r'\s*(\[\s*)?\{\s*"', text))


def records(text: str) -> Iterator[Found]:
    """Each record with its place in the file. A bad one is yielded as its error, so that the rest are still read."""
    # Not splitlines(): JSON strings may hold characters that it would take for line ends.
    lines = text.replace("\r\n", "\n").replace("\r", "\n").split("\n")
    opening, *others = filter(None, map(str.strip, [*lines, "}"]))
    is_indented = opening.endswith(("{", "[")) or (opening.endswith(",") and others[0].startswith('"'))
    whole = _parse(text)
    if isinstance(whole, list) and whole and not any(isinstance(item, dict) for item in whole):
        yield WHOLE, checked(None)
    elif isinstance(whole, list):
        yield from ((f"item {number}", checked(item)) for number, item in enumerate(whole, 1))
    elif isinstance(whole, dict) and (splits := _splits(whole)):
        for name, items in splits.items():
            yield from ((f"{name}, item {number}", checked(item)) for number, item in enumerate(items, 1))
    elif is_indented or isinstance(whole, dict):
        yield WHOLE, checked(whole)
    else:
        yield from ((f"line {number}", record_in(line)) for number, line in enumerate(lines, 1) if line.strip())


def read_all[T](path: str | Path, found: Iterable[Found], read: Callable[[Record, str], T], noun: str) -> list[T]:
    """`read` is given each record and its id. Labels are of no use in part, so one bad record fails the file."""
    result: list[T] = []
    for place, record in found:
        with naming(f"{path}, {place}"):
            if isinstance(record, InputError):
                raise record
            result.append(read(record, record_id(record, default=str(len(result) + 1))))
    if not result:
        raise InputError(f"{path} holds no {noun}s. Give one on each line.")
    return result


def _splits(whole: Record) -> dict[str, list[Any]]:
    """MEDIQA-OE's file is an object from `train` and `dev` to their visits."""
    splits = {name: items for name, items in whole.items() if _SPLIT.fullmatch(name) and isinstance(items, list)}
    has_ids = any(isinstance(item, dict) and "id" in map(str.lower, item) for each in splits.values() for item in each)
    return splits if has_ids and "transcript" not in whole else {}


def record_in(line: str) -> Record | InputError:
    return checked(_parse(line))


def _parse(text: str) -> Any:
    try:
        return parse_json(text)
    except InputError as error:
        return error


def checked(value: Any) -> Record | InputError:
    if isinstance(value, dict):
        return {key.strip().lower(): item for key, item in value.items()}
    return value if isinstance(value, InputError) else InputError("This is not a JSON object. Give one for each line.")


def record_id(record: Record, default: str) -> str:
    return optional_text(record, "id") or default


def transcript_of(record: Record, id: str) -> Transcript:
    body, words = record.get("transcript"), record.get("words")
    if isinstance(body, str):
        transcript = Transcript.parse(body, id)
    elif isinstance(body, list):
        transcript = Transcript(tuple(_turn(entry, position) for position, entry in enumerate(body, 1)), id)
    elif words and isinstance(words, list) and all(isinstance(word, str) for word in words):
        transcript = Transcript((Turn(1, " ".join(words), is_split=True),), id)
    elif read := vendors.reader_of(Node(record)):
        transcript = Transcript(turns_of(read(Node(record))), id)
    elif isinstance(record.get("text"), str):
        transcript = Transcript.parse(record["text"], id)
    else:
        raise InputError(
            "It has no transcript. Give `transcript` as text or a list of turns, or `words`, "
            f"or the JSON of {vendors.NAMES}."
        )
    patient, encounter, at = (optional_text(record, key) for key in ("patient", "encounter", "at"))
    return replace(transcript, patient=patient, encounter=encounter, at=parse_time(at) if at else None)


def parse_time(text: str) -> datetime:
    """Any usual spelling of a date with its time. One that has two readings is refused."""
    starts_with_year = re.match(r"\s*\d{4}", text)
    # Whatever is not given comes from the default, so two defaults show up a missing part.
    guesses = ((False, datetime(2000, 1, 1, 1)), (not starts_with_year, datetime(2004, 3, 3, 3)))
    try:
        with warnings.catch_warnings(action="ignore"):
            first, second = (dateutil.parser.parse(text[:100], default=d, dayfirst=f) for f, d in guesses)
        if first == second:
            return first
    except ValueError, OverflowError:
        pass
    raise InputError(
        "`at` is not a date with a time, or its day and month are ambiguous. Write it like 2027-01-31T14:30."
    )


def optional_text(record: Record, key: str) -> str | None:
    value = record.get(key)
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    if value is not None and not isinstance(value, str | int):
        raise InputError(f"`{key}` is not text. Put it in quotes.")
    return None if value is None else str(value)


def _turn(entry: Any, position: int) -> Turn:
    fields = checked(entry)
    if isinstance(fields, InputError) or not isinstance(text := fields.get("transcript", fields.get("text")), str):
        raise InputError(f"Turn {position} has no text. Give each turn as {{turn_id, speaker, transcript}}.")
    number = (optional_text(fields, "turn_id") or str(position)).strip()
    if not number.isdecimal() or len(number) > 18:
        raise InputError(f"Turn {position} has a turn_id that is not a whole number. Number the turns.")
    timings = _timings(Node(fields, f"transcript[{position - 1}]"), len(text))
    speaker, is_heading = (
        optional_text(fields, "speaker") or optional_text(fields, "role"),
        fields.get("heading") is True,
    )
    return Turn(int(number), text, speaker, timings=timings, is_heading=is_heading)


def _timings(turn: Node, length: int) -> tuple[Timing, ...]:
    timings: list[Timing] = []
    for timing in turn["timings"]:
        start, end, first, last, confidence = ([each.number() for each in timing] + [None] * 5)[:5]
        if start is None or end is None or not (timings[-1].end if timings else 0) <= start <= end <= length:
            raise timing.error("does not fit the turn's text")
        timings.append(Timing(int(start), int(end), None if first is None else (first, last or first), confidence))
    first, last = (turn[key].value for key in ("start", "end"))
    if not timings and isinstance(first, int | float) and isinstance(last, int | float) and 0 <= first <= last < 1e6:
        return (Timing(0, length, (first, last)),)
    return tuple(timings)
