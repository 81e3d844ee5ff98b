"""Clock times as they are spoken."""

from collections.abc import Sequence
from typing import NamedTuple

from clinscribe.language.word import Word

_NAMED = {"noon": 12, "midday": 12, "midnight": 0}
_MORNING = {"am", "a", "morning"}
_LATER = {"pm", "p", "afternoon", "evening", "tonight"}
_DAY = 24 * 60


class Clock(NamedTuple):
    """`is_sure` is false for "at two", which may be 02:00 or 14:00."""

    minutes: int
    is_sure: bool

    def __str__(self) -> str:
        return f"{self.minutes // 60:02}:{self.minutes % 60:02}"

    def before(self, minutes: int) -> "Clock":
        """Settled as the latest such time that is not after the moment of speaking, give or take half an hour."""
        if self.is_sure:
            return self
        readings = (self.minutes, (self.minutes + _DAY // 2) % _DAY)
        return Clock(min(readings, key=lambda reading: (minutes + 30 - reading) % _DAY), True)


def read_clock(words: Sequence[Word]) -> Clock | None:
    said = ["2" if word.text == "o2" else word.text for word in words]
    offset, said = _offset(said)
    numbers = [part for word in said for part in word.replace(".", ":").split(":") if part.isdecimal()]
    if named := next((word for word in said if word in _NAMED), None):
        return Clock((_NAMED[named] * 60 + offset) % _DAY, True)
    if not 1 <= len(numbers) <= 3 or len("".join(numbers)) > 5:
        return None
    is_military = numbers[0].startswith("0") or len(numbers[0]) == 4 or bool({"oh", "o2"} & {w.text for w in words})
    if numbers[0] == "0" and len(numbers) > 1 and len(numbers[1]) != 2:
        numbers = numbers[1:]
    hour, minute = divmod(int(numbers[0]), 100) if len(numbers[0]) > 2 else (int(numbers[0]), int([*numbers, 0][1]))
    if hour > 24 or minute > 59:
        return None
    is_morning, is_later = bool(_MORNING.intersection(said[1:])), bool(_LATER.intersection(said))
    if 1 <= hour <= 12 and (is_morning or is_later):
        hour = hour % 12 + 12 * is_later
    return Clock((hour * 60 + minute + offset) % _DAY, is_military or is_morning or is_later or hour > 12)


def _offset(said: list[str]) -> tuple[int, list[str]]:
    """The minutes in "half past", "quarter to" or "ten past", and the words that remain."""
    parts = {"half": 30, "quarter": 15, "0.25": 15}
    for at, word in enumerate(said[:-1]):
        minutes = parts.get(word, int(word) if word.isdecimal() and len(word) <= 2 else None)
        if minutes and said[at + 1] in ("past", "after", "to", "till"):
            return minutes if said[at + 1] in ("past", "after") else -minutes, said[at + 1 :]
        if word == "half":
            return 30, said[at:]
    return 0, said
