"""Times that are written beside speech."""

from collections.abc import Sequence
from itertools import pairwise
from statistics import median

TIME = r"\d{1,3}:\d{1,2}(?::\d{1,2})?(?:[.,]\d{1,7})?"


def seconds_in(time: str) -> float:
    return round(sum(float(part) * 60**at for at, part in enumerate(time.replace(",", ".").split(":")[::-1])), 3)


def are_offsets(stamps: Sequence[str], words: Sequence[int]) -> bool:
    """Whether they count from the start of a recording, and are not what the ward's clock showed.

    `words` counts what was said after each.
    """
    if not all(":" in stamp and stamp[-2:].isdigit() and not {*".,"} & {*stamp} for stamp in stamps):
        return True
    times = [*map(seconds_in, stamps)]
    if all(stamp.count(":") == 2 for stamp in stamps):
        return times[0] < 3600 and (times[0] == 0 or any(time % 60 for time in times))
    # Rounds are made on the quarter hour, and leave gaps that a few words could not fill.
    spare = [later - time - count for (time, later), count in zip(pairwise(times), words, strict=False)]
    is_spoken = bool(spare) and times == sorted(times) and median(spare) < 10
    return (is_spoken and times[0] < 300) or times == [0]
