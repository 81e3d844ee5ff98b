"""The quantities in one statement, each with its unit."""

from collections.abc import Sequence
from typing import NamedTuple

from clinscribe.language.units import Unit, parse_unit, unit_at
from clinscribe.language.word import Word


class Amount(NamedTuple):
    """Words `start` to `end` (exclusive) say it, unit included. `head` is the first word that holds a number."""

    value: float
    unit: Unit | None
    start: int
    head: int
    end: int


def find_amounts(words: Sequence[Word], start: int, end: int) -> list[Amount]:
    """Neighbouring numbers join only inside `start` to `end`: "one twenty", "minus two", "five foot six"."""
    local = words[start:end]
    said = [word.text for word in local] + [""] * 4
    amounts = []
    index = 0
    while index < len(local):
        found = _amount_at(local, said, index)
        if found:
            amounts.append(found._replace(start=found.start + start, head=found.head + start, end=found.end + start))
        index = found.end if found else index + 1
    return amounts


def _amount_at(words: Sequence[Word], said: list[str], head: int) -> Amount | None:
    value, end = words[head].number, head + 1
    if value is None:
        is_one_of = said[head] in ("a", "an") and said[end] not in ("'", '"') and len(said[end]) > 2
        if not (is_one_of and unit_at(said, end)):
            return None
        value = 1
    elif _is_hundreds_shorthand(words, head):
        value, end = round(value * 100 + (words[end].number or 0), 6), end + 1
    elif said[end : end + 3] == ["1", "/", "2"] or said[end] == "1⁄2":
        value, end = value + 0.5, end + (1 if said[end] == "1⁄2" else 3)
    elif said[head : head + 3] in (["1", "/", "2"], ["1", "/", "4"], ["3", "/", "4"]) and unit_at(said, head + 3):
        value, end = value / float(said[head + 2]), head + 3

    unit = None
    link = said[end] == "-" or (value < 1 and said[end] in ("a", "an"))
    if found := unit_at(said, end + link):
        unit, end = found
        value, end = _with_remainder(words, said, value, unit, end)
    if _is_negative(words, head):
        return Amount(-value, unit, head - 1, head, end)
    return Amount(value, unit, head, head, end)


def _is_hundreds_shorthand(words: Sequence[Word], at: int) -> bool:
    if at + 1 == len(words) or not (words[at].spelled and words[at].text.isdecimal()):
        return False
    following = words[at + 1]
    if not following.spelled or following.turn != words[at].turn:
        return False
    return 1 <= int(words[at].text) < 50 and 10 <= (following.number or 0) < 100


def _with_remainder(words: Sequence[Word], said: list[str], value: float, unit: Unit, end: int) -> tuple[float, int]:
    at = end + (said[end] in ("and", ","))
    rest = words[at].number if at < len(words) else None
    if rest is None or unit.per:
        return value, end
    following = unit_at(said, at + 1)
    if said[end] == "and" and rest == 0.5 and not following:
        return value + rest, at + 1
    smaller = parse_unit(unit.of.then or "")
    if unit.of.symbol == "m" and at == end and value <= 2 and 10 <= rest < 100:
        smaller = parse_unit("cm")
    if smaller and rest * smaller.of.size < unit.of.size:
        if following and following[0] == smaller:
            return value + rest * smaller.of.size / unit.of.size, following[1]
        if not following and at == end:
            return value + rest * smaller.of.size / unit.of.size, at + 1
    return value, end


def _is_negative(words: Sequence[Word], head: int) -> bool:
    if head == 0 or words[head].number is None:
        return False
    sign = words[head - 1]
    if sign.text == "-":
        stands_apart = head == 1 or words[head - 2].end != sign.start
        return stands_apart and sign.end == words[head].start
    return sign.text in ("minus", "negative", "neg")
