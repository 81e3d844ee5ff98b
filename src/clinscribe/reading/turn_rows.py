"""Tables and JSON with a line for each turn, gathered into a record for each conversation."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain

from clinscribe.errors import InputError
from clinscribe.reading.cues import Cue, turns_of
from clinscribe.reading.jsonl import Found, Record, optional_text
from clinscribe.reading.tables import Table, folded
from clinscribe.reading.text import TIME, seconds_in
from clinscribe.transcript import Seconds, Timing, Turn

_NAMES = {
    "text": "text, transcript, transcription, utterance, content, dialogue, dialog, dictation, speech, sentence, message",
    "speaker": "speaker, role, speaker name, speaker label, speaker id, speaker role, participant, who",
    "start": "start, start time, begin, begin time, start s, start sec, start seconds, start ms, offset, xmin",
    "end": "end, end time, stop, end s, end sec, end seconds, end ms, xmax",
    "time": "time, timestamp, time stamp, timecode",
    "turn_id": "turn id, turn, turn number",
    "conversation": "conversation id, conversation, dialogue id, transcript id, visit id, visit, file, recording",
    "patient": "patient, patient id, mrn",
    "encounter": "encounter, encounter id",
}
_KEYS = {name: key for key, names in _NAMES.items() for name in names.split(", ")}
_LABELS = ("observations", "orders", "expected orders", "record")
# No one speaks so slowly, so such times are in milliseconds.
_MOST_SECONDS_A_WORD = 40


def is_header(cells: list[str], is_surely_a_table: bool) -> bool:
    """Speech may hold the word "text" between commas, so a file of unknown kind needs a second known column."""
    keys = {_KEYS.get(name, name) for name in map(folded, cells)}
    has_more = len(keys & {*_NAMES, "id"}) > 1
    if "id" in keys and not keys.isdisjoint(_LABELS):
        return True
    return "text" in keys and (has_more or (is_surely_a_table and (len(cells) == 1 or sum(map(bool, cells)) > 1)))


def records_of(table: Table) -> Iterator[Found]:
    names = [folded(cell).replace(" ", "_") for cell in table.header]
    for place, cells in table.lines:
        if len(cells) > len(names) and _KEYS.get(folded(table.header[-1])) == "text":
            gap = table.separator + " " * (table.separator in ",;")
            rest = re.sub(rf"(?<=\d){re.escape(gap)}(?=\d)", table.separator, gap.join(cells[len(names) - 1 :]))
            cells = [*cells[: len(names) - 1], rest]
        if len(cells) > len(names):
            yield place, InputError("It has more cells than the header. Put text that holds a separator in quotes.")
            continue
        record: Record = {
            name: cell.strip() or None for name, cell in zip(names, cells + [""] * len(names), strict=False)
        }
        known = _known(record)
        text = known.get("text") or ""
        yield place, {**known, **record, "text" if {"speaker", "start"} & known.keys() else "transcript": text}


def gathered(found: Iterable[Found]) -> Iterator[Found]:
    """Records that are whole transcripts pass unchanged."""
    rest = iter(found)
    if not (first := next(rest, None)):
        return
    if isinstance(first[1], InputError) or not _is_turn(first[1]):
        yield from chain([first], rest)
        return
    rows = []
    for place, record in chain([first], rest):
        if isinstance(record, InputError):
            yield place, record  # a conversation without one of its turns could mislead
            return
        rows.append((place, {**_known(record), "id": record.get("id"), "at": record.get("at")}))
    ids = [str(row["id"]) for _, row in rows if row["id"] is not None]
    counts_turns = len(set(ids)) == len(ids) and ("start" in rows[0][1] or all(map(str.isdecimal, ids)))
    conversations = defaultdict(list)
    key: list[str | None] = [None] * 4
    for place, row in rows:
        given = (row.get("conversation"), None if counts_turns else row["id"], row.get("patient"), row.get("encounter"))
        # Spreadsheets often name a conversation only on its first line.
        key = key if all(each is None for each in given) else [None if each is None else str(each) for each in given]
        conversations[tuple(key)].append((place, row))
    for (name, id, patient, encounter), own in conversations.items():
        filing = {"id": name or id, "patient": patient, "encounter": encounter, "at": own[0][1]["at"]}
        try:
            yield own[0][0], {**filing, "transcript": [turn.to_dict() for turn in _turns(own)], "is_gathered": True}
        except _LineError as error:
            yield error.args


class _LineError(Exception):
    """Holds a place and its InputError."""


def _known(record: Record) -> Record:
    known: Record = {}
    for name, value in record.items():
        if (key := _KEYS.get(folded(name))) and known.get(key) is None:
            known[key] = value
    return known


def _is_turn(record: Record) -> bool:
    known = _known(record)
    is_whole = "transcript" in record and "text" not in record and "turn_id" not in record
    return isinstance(known.get("text"), str) and not is_whole and bool({"speaker", "start", "turn_id"} & known.keys())


def _turns(rows: Sequence[tuple[str, Record]]) -> Sequence[Turn]:
    cues, numbers = [], []
    for place, row in rows:
        try:
            if "text" not in row:
                raise InputError("It has no text. Give each turn its `text`.")
            cues.append(Cue(optional_text(row, "text") or "", optional_text(row, "speaker"), _span(row)))
            numbers.append(optional_text(row, "turn_id") or "")
        except InputError as error:
            raise _LineError(place, error) from None
    spans = [cue.seconds for cue in cues if cue.seconds]
    if spans and "start" not in rows[0][1] and spans[0][0] >= 60:
        cues = [cue._replace(seconds=None) for cue in cues]  # the time of day
    elif spans and max(end for _, end in spans) > _MOST_SECONDS_A_WORD * sum(len(cue.text.split()) for cue in cues):
        is_counted = ":" not in str(rows[0][1].get("start"))
        cues = [
            c._replace(seconds=(c.seconds[0] / 1000, c.seconds[1] / 1000)) if c.seconds and is_counted else c
            for c in cues
        ]
    are_numbered = all(number.isdecimal() and len(number) < 18 for number in numbers)
    if spans and not are_numbered and "end" in rows[0][1]:
        return turns_of(cues)
    return [
        Turn(int(number) if are_numbered else at, text, speaker, timings=(Timing(0, len(text), span),) * bool(span))
        for at, (number, (text, speaker, span, _)) in enumerate(zip(numbers, cues, strict=True), 1)
    ]


def _span(row: Record) -> Seconds | None:
    start, end, time = (_seconds(row.get(key)) for key in ("start", "end", "time"))
    if start is None and row.get("start") and not re.search(r"\d{4}.*\d:\d\d", str(row["start"])):
        raise InputError("Its start is not a time. Give it in seconds, or like 00:01:02.5.")
    start = time if start is None else start
    return None if start is None else (start, max(start, end or 0))


def _seconds(time: object) -> float | None:
    match = re.fullmatch(rf"({TIME}|\d{{1,12}}(?:[.,]\d+)?)\s?s?", str(time).strip())
    return seconds_in(match[1]) if match else None
