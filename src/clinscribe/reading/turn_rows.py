"""Tables and JSON with a line for each turn, gathered into a record for each conversation."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain

from clinscribe.errors import InputError
from clinscribe.reading.cues import Cue, turns_of
from clinscribe.reading.jsonl import Found, Record, optional_text
from clinscribe.reading.stamps import TIME, are_offsets, seconds_in
from clinscribe.reading.tables import Table, folded
from clinscribe.transcript import Seconds, Timing, Turn

_NAMES = {
    "text": "text, transcript, transcription, utterance, content, dialogue, dialog, dictation, speech, sentence",
    "speaker": "speaker, role, speaker name, speaker label, speaker id, speaker role, participant, who",
    "start": "start, start time, begin, begin time, start s, start sec, start seconds, start ms, offset, xmin",
    "end": "end, end time, stop, end s, end sec, end seconds, end ms, xmax",
    "time": "time, timestamp, time stamp, timecode",
    "at": "at, recorded at, spoken at, datetime, date time",
    "turn_id": "turn id, turn, turn number",
    "conversation": "conversation id, conversation, dialogue id, transcript id, visit id, visit, file, recording, "
    "session, session id, call id, case id, consultation id, meeting id",
    "patient": "patient, patient id, mrn",
    "encounter": "encounter, encounter id",
    "whose": "patient name, pt name, bed, bed number, room, nhs number",
}
_IDENTIFYING = ("conversation", "id", "patient", "encounter", "whose", "at")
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
        if not text and len(filled := [cell for cell in cells if cell.strip()]) == 1 and len(filled[0].split()) > 3:
            known, record, text = dict.fromkeys(known), dict.fromkeys(record), filled[0]  # a remark below the table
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
        rows.append((place, {**_known(record), "id": record.get("id")}))
    for own in _conversations(rows):
        name, id, patient, encounter, _, at = (own[0][1].get(key) for key in _IDENTIFYING)
        filing = {"id": name or id, "patient": patient, "encounter": encounter, "at": at}
        try:
            yield own[0][0], {**filing, "transcript": [turn.to_dict() for turn in _turns(own)], "is_gathered": True}
        except _LineError as error:
            yield error.args


def _conversations(rows: list[tuple[str, Record]]) -> Iterable[list[tuple[str, Record]]]:
    """Two patients must never be merged, so any column that might tell them apart does."""
    is_dialogue = len({str(row.get("speaker")) for _, row in rows}) > 1
    ids = [str(row["id"]) for _, row in rows]
    is_counted = is_dialogue and any(ids == [*map(str, range(first, first + len(ids)))] for first in (0, 1))
    if is_counted or ("end" in rows[0][1] and len(set(ids)) == len(ids)):
        for _, row in rows:
            row["id"] = None  # it is the turn's own
    conversations = defaultdict(list)
    last: Record = {}
    for place, row in rows:
        given = {key: str(row[key]) for key in _IDENTIFYING if row.get(key) is not None}
        if is_dialogue and "at" in given:
            given["at"] = re.sub(r"\d\d?:\d\d.*", "", given["at"])  # each turn may have its own time of day
        # Spreadsheets often say whose speech it is only on its first line.
        last = last if given.items() <= last.items() else given
        conversations[tuple(last.items())].append((place, row))
    return conversations.values()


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
    stamps = [str(row.get("start") or row.get("time") or 0) for _, row in rows]
    if spans and "end" not in rows[0][1] and not are_offsets(stamps, [len(cue.text.split()) for cue in cues]):
        # The time of day, which belongs to the reading if one nurse is speaking.
        is_dialogue, spans = len({cue.speaker for cue in cues}) > 1, []
        cues = [Cue(c.text if is_dialogue else f"{s} {c.text}", c.speaker) for s, c in zip(stamps, cues, strict=True)]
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
    match = re.fullmatch(rf"({TIME}|\d{{1,12}}(?:[.,]\d+)?(?:[eE][-+]?0?\d)?)\s?s?", str(time).strip())
    return seconds_in(match[1]) if match else None
