"""Plain text: a turn on each line, which may open with a time and a speaker."""

import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise, takewhile
from typing import NamedTuple

from clinscribe.language.vocabulary import table
from clinscribe.reading.speakers import Label, label_of, speakers_among
from clinscribe.reading.stamps import TIME, are_offsets, seconds_in
from clinscribe.transcript import MAX_CHARACTERS, Timing, Turn

_SPAN = rf"(?P<start>{TIME})(?:\s{{0,3}}(?:-->|[-–])\s{{0,3}}(?P<end>{TIME}))?(?P<half>\s?[ap]m\b)?"
_LEADING = re.compile(rf"\s{{0,9}}[\[(]?{_SPAN}[\])]?(?:\s{{0,3}}[-–|]\s)?(?:\s+|$|(?<=[\])]))", re.IGNORECASE)
# "Doctor (0:03): ...", or a line of its own above the speech, as Teams and Otter write it: "Ana Diaz   0:03".
_AFTER_NAME = re.compile(rf"(?P<name>[^:\t]{{1,50}}?)\s{{0,9}}[\[(]?(?<!\d){_SPAN}[\])]?\s{{0,3}}(?::\s*|\t|$)")
_YEAR = re.compile(r"\b(?:19|20)\d\d\b")
_PLACE_OR_DATE = re.compile(
    r"\b(?:ward|bed|room|unit|bay|page) \w+"
    r"|(?:\d\d?(?:\w\w)?[ ,/.-]{1,2}){0,2}(?:[a-z]{3,9} )?(?:19|20)\d\d[\d_:T./ -]*"
    r"|\b(?:Dr|Mrs?|Ms)\.",
    re.IGNORECASE,
)
_MOST_HEADINGS = 15


class _Line(NamedTuple):
    text: str
    label: Label | None
    stamp: re.Match[str] | None
    after_stamp: str


def turns_in(text: str) -> tuple[Turn, ...]:
    """A turn's number is that of its line, not counting blank ones, and its text is the end of that line."""
    if len(text) > 4 * MAX_CHARACTERS:
        return (Turn(1, text),)  # to be refused at once
    lines = [_line(line) for line in text.splitlines() if line.strip()]
    headings = len([*takewhile(_is_heading, lines[:-1][:_MOST_HEADINGS])])
    speech = lines[headings:]
    speakers = speakers_among([line.label for line in speech], [line.after_stamp for line in speech])
    is_timed = _is_timed(speech)
    turns = [Turn(number, line.text, is_heading=True) for number, line in enumerate(lines[:headings], 1)]
    stamps: dict[int, re.Match[str]] = {}
    speaker = stamp = None
    for number, line in enumerate(speech, headings + 1):
        said = line.text
        label = line.label if line.label and line.label.name in speakers else None
        # A time of day belongs to a nurse's reading. Before a speaker in a conversation, it is when they spoke.
        if not line.stamp or is_timed or (label and (len(speakers) > 1 or line.stamp.re is _AFTER_NAME)):
            speaker, said = (label.name, label.rest) if label else (speaker, line.after_stamp)
            stamp = line.stamp or stamp
        if said.strip():
            if stamp and is_timed:
                stamps[len(turns)] = stamp
            turns.append(Turn(number, said, speaker))
            speaker = stamp = None
    return _timed(turns, stamps)


def _line(text: str) -> _Line:
    if stamp := _LEADING.match(text):
        return _Line(text, label_of(text[stamp.end() :]), stamp, text[stamp.end() :])
    if (stamp := _AFTER_NAME.match(text)) and (label := label_of(f"{stamp['name'].strip('[] ')}:")):
        is_set_off = text[0] == "[" or (stamp.end() == len(text) and text[stamp.end("name") :].startswith("  "))
        if is_set_off or label.form != "handle":
            return _Line(
                text, Label(label.name, text[stamp.end() :], "sure" if is_set_off else label.form), stamp, text
            )
    return _Line(text, label_of(text), None, text)


def _is_heading(line: _Line) -> bool:
    """Only what is plainly about the file. "Allergies: penicillin" may be the first thing said."""
    known, text = table("speakers"), line.text.strip(" \t#*=_-")
    key, colon, value = text.partition(":")
    if not text or (colon and key.strip("* ").lower() in known["heading_keys"] and len(value) < 100):
        return True
    words = re.findall(r"[^\W\d]+", text.lower())
    if _YEAR.search(text) and re.search(r"\d[/.-]\d|[a-z]{3}", text.lower()) and set(words) <= {*known["date_words"]}:
        return True
    undated = _PLACE_OR_DATE.sub("", text[:200])
    is_spoken = re.search(r"[.?!,]\s+[a-z]|[.?!]$|\d|^[a-z]", undated) or (line.label and line.label.form == "sure")
    return len(words) <= 12 and not is_spoken and not {*known["title_words"]}.isdisjoint(words)


def _is_timed(lines: Sequence[_Line]) -> bool:
    starts = [at for at, line in enumerate(lines) if line.stamp]
    stamps = [line.stamp for line in lines if line.stamp]
    if not stamps or any(stamp["half"] for stamp in stamps):
        return False
    if "-->" in stamps[0][0] or (stamps[0].re is _AFTER_NAME and seconds_in(stamps[0]["start"]) < 300):
        return True
    words = [sum(len(line.text.split()) for line in lines[at:end]) for at, end in pairwise(starts)]
    return are_offsets([stamp["start"] for stamp in stamps], words)


def _timed(turns: list[Turn], stamps: dict[int, re.Match[str]]) -> tuple[Turn, ...]:
    """A stamp serves the lines down to the next, and ends where that starts."""
    for first, following in pairwise([*stamps, len(turns)]):
        stamp, later = stamps[first], stamps.get(following, stamps[first])
        start, end = seconds_in(stamp["start"]), seconds_in(stamp["end"] or later["start"])
        for at in range(first, following):
            turns[at] = replace(turns[at], timings=(Timing(0, len(turns[at].text), (start, max(start, end))),))
    # Recognisers that time each line also break sentences between lines, under one label.
    for at in range(1, len(turns)):
        is_broken = turns[at - 1].text.rstrip()[-1:].isalnum() and not turns[at].text.lstrip()[:1].isupper()
        if at in stamps and is_broken and turns[at].speaker == _speaker_at(turns, at - 1):
            turns[at] = replace(turns[at], speaker=None)
    return tuple(turns)


def _speaker_at(turns: Sequence[Turn], at: int) -> str | None:
    return next((turn.speaker for turn in turns[max(at - 50, 0) : at + 1][::-1] if turn.speaker), None)
