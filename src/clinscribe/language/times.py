"""Clock times as they are spoken."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from clinscribe.language.word import Word

_NAMED = {"noon": 12, "midday": 12, "midnight": 0}
_MORNING = {"am", "a", "morning"}
_LATER = {"pm", "p", "afternoon", "evening"}
_NIGHT = {"night", "tonight", "overnight"}
_MINUTES = {"half": 30, "quarter": 15, "0.25": 15, "5": 5, "10": 10, "15": 15, "20": 20, "25": 25}
_DIRECTIONS = {"past": 1, "after": 1, "to": -1, "till": -1, "til": -1, "before": -1, "of": -1}
_RELATIVE = {"ago", "later", "earlier", "hour", "min", "mins", "post", "-", *_DIRECTIONS} - {"of"}
_DAY = 24 * 60


class Clock(NamedTuple):
    """`is_sure` is false for "at two", which may be 02:00 or 14:00."""

    minutes: int
    is_sure: bool

    def __str__(self) -> str:
        return f"{self.minutes // 60:02}:{self.minutes % 60:02}"

    def before(self, minutes: int) -> Clock:
        """Settled as the latest such time that is not after the moment of speaking, give or take half an hour."""
        if self.is_sure:
            return self
        readings = (self.minutes, (self.minutes + _DAY // 2) % _DAY)
        return Clock(min(readings, key=lambda reading: (minutes + 30 - reading) % _DAY), True)


def plain_times(words: Sequence[Word]) -> Iterator[int]:
    """The words that can only be telling the time: "at 0400", "at 8:15", "at noon", "at six pm", "At two, ..."."""
    for at, word in enumerate(words[:-1]):
        if word.text not in ("at", "@"):
            continue
        end = at + 1
        while end < min(at + 3, len(words)) and words[end].text.isdecimal():
            end += 1
        first, following = words[at + 1].text, words[end].text if end < len(words) else ""
        opens_sentence = at == 0 or words[at - 1].ends_sentence
        if first in _NAMED or re.fullmatch(r"0\d{3}|\d\d?:\d\d", first):
            yield from (at, at + 1)
        elif end > at + 1 and following in ("am", "pm", "o'clock"):
            yield from range(at, end + 1)
        elif end == at + 2 and following == "," and opens_sentence and float(first) <= 12:
            yield from (at, at + 1)


def read_clock(words: Sequence[Word]) -> Clock | None:
    """None for anything but a time of day, such as "two hours ago"."""
    offset, said = _offset(["2" if word.text == "o2" else word.text for word in words if word.text != "minutes"])
    numbers = [part for word in said for part in word.replace(".", ":").split(":") if part.isdecimal()]
    if _RELATIVE.intersection(said):
        return None
    if named := next((word for word in said if word in _NAMED), None):
        return Clock((_NAMED[named] * 60 + offset) % _DAY, True)
    if not 1 <= len(numbers) <= 3 or len("".join(numbers)) > 5:
        return None
    zeros = sum(word.text in ("oh", "o2") for word in words)
    is_military = numbers[0].startswith("0") or len(numbers[0]) == 4 or zeros > 0
    if zeros == 2 and len(numbers) == 1:
        numbers = ["0", *numbers]
    elif numbers[0] == "0" and len(numbers) > 1 and len(numbers[1]) != 2:
        numbers = numbers[1:]
    hour, minute = divmod(int(numbers[0]), 100) if len(numbers[0]) > 2 else (int(numbers[0]), int([*numbers, "0"][1]))
    if hour > 24 or minute > 59:
        return None
    is_later = _is_after_noon(said, hour, offset) if 1 <= hour <= 12 else None
    if is_later is not None:
        hour = hour % 12 + 12 * is_later
    return Clock((hour * 60 + minute + offset) % _DAY, is_military or is_later is not None or hour > 12)


def _is_after_noon(said: list[str], hour: int, offset: int) -> bool | None:
    if _LATER.intersection(said):
        return True
    if _NIGHT.intersection(said):
        return 6 <= hour < 12
    if _MORNING.intersection(said[1:]):
        return hour == 12 and offset < 0
    return None


def _offset(said: list[str]) -> tuple[int, list[str]]:
    """The minutes in "half past", "quarter to" or "ten past", and the words that remain."""
    for at, word in enumerate(said[:-1]):
        if (minutes := _MINUTES.get(word)) and said[at + 1] in _DIRECTIONS:
            return minutes * _DIRECTIONS[said[at + 1]], ["at", *said[at + 2 :]]
        if word == "half":
            return 30, said[at:]
    return 0, said
