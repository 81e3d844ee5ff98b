"""WebVTT and SRT."""

import html
import re
from collections.abc import Iterator

from clinscribe.errors import InputError
from clinscribe.reading.cues import Cue
from clinscribe.reading.speakers import label_of, speakers_among
from clinscribe.reading.stamps import TIME, seconds_in

SUFFIXES = (".vtt", ".srt")
MAX_CHARACTERS = 10_000_000

_TIMES = re.compile(rf"({TIME})\s{{0,9}}--?>\s{{0,9}}({TIME})(?:\s+\w+:\S+)*")
_VOICE = re.compile(r"<v(?:\.[\w.-]{1,80})?(?:\s([^<>]{0,200}))?>", re.IGNORECASE)
# Only known tags: "refill <3 seconds, sats >94" is speech.
_MARKUP = re.compile(r"</?(?:[vcibu]|font|lang|ruby|rt)(?:[.\s][^<>]{0,200})?>|<[\d:]{4,9}\.\d{3}>|\{\\\w{1,9}\}", re.I)
_NO_CUE = re.compile(r"(?:WEBVTT|NOTE|STYLE|REGION)\b", re.IGNORECASE)


def looks_like_captions(text: str) -> bool:
    opening = [line.strip() for line in text[:2000].splitlines() if line.strip()][:6]
    return bool(opening) and (opening[0].upper().startswith("WEBVTT") or any(map(_TIMES.fullmatch, opening)))


def cues_in(text: str) -> list[Cue]:
    if len(text) > MAX_CHARACTERS:
        raise InputError(f"It is over the limit of {MAX_CHARACTERS:,} characters of captions. Split it.")
    cues = list(_lines(text))
    labels = [None if cue.speaker else label_of(cue.text) for cue in cues]
    speakers = speakers_among(labels, [cue.text for cue in cues])
    speaker = None
    for at, (cue, label) in enumerate(zip(cues, labels, strict=True)):
        if label and label.name in speakers:
            cue = cue._replace(text=label.rest, speaker=label.name)
        speaker = cue.speaker or speaker
        cues[at] = cue._replace(speaker=speaker)
    return cues


def _lines(text: str) -> Iterator[Cue]:
    """A cue for each line and voice, since speakers may share a caption."""
    lines = ["", *map(str.strip, text.splitlines()), ""]
    seconds, is_skipped = None, False
    for number, line in enumerate(lines[1:-1], 1):
        is_first = not lines[number - 1]
        # A number straight after the times is what was said. Some programs put a blank line after every line.
        is_counter = line.isdecimal() and "->" not in (lines[number - 1] or lines[number - 2])
        is_id = "->" in lines[number + 1] and (is_counter or (is_first and " " not in line))
        is_id |= is_counter and is_first and "->" in "".join(lines[number + 1 : number + 3])
        if times := _TIMES.fullmatch(line):
            start, end = map(seconds_in, times.groups())
            seconds, is_skipped = (start, max(start, end)), False
        elif is_first and _NO_CUE.match(line) and (not seconds or line.split()[0].isupper()):
            is_skipped = True
        elif "-->" in line and re.match(r"[\d:]{2}|-->", line):
            raise InputError(f"The times on line {number} are damaged. Write them like 00:01:02.000 --> 00:01:05.000.")
        elif line and seconds and not (is_skipped or is_id):
            if is_first and (is_counter or lines[number + 1].startswith("00:")):
                raise InputError(f"The caption at line {number} has no times. Export the file again.")
            unvoiced, *voiced = _VOICE.split(line)
            for speaker, said in zip([None, *voiced[::2]], [unvoiced, *voiced[1::2]], strict=True):
                if said or speaker:
                    name = html.unescape(speaker).strip() if speaker else None
                    yield Cue(html.unescape(_MARKUP.sub("", said)), name, seconds)
    if not seconds:
        raise InputError("It holds no captions. Export it again, or if it is plain text, name it .txt.")
