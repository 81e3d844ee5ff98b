"""The quantities in one statement, each with its unit."""

from collections.abc import Sequence
from typing import NamedTuple

from clinscribe.language.units import Unit, parse_unit, unit_at
from clinscribe.language.word import Word

_SHARING = ("by", "x", "×", "to", "-")
_BOUNDS = ("<", ">", "≤", "≥", "than", "under", "below", "above")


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
    said = [word.text for word in local] + [""] * 6
    amounts: list[Amount] = []
    index = 0
    while index < len(local):
        found = _amount_at(local, said, index)
        index = found.end if found else index + 1
        if found:
            found = found._replace(start=found.start + start, head=found.head + start, end=found.end + start)
            amounts.append(_signed(words, found, start))
    # The last of "20 by 30 mm" or "2 to 3 liters" gives its unit to the others.
    for at in reversed(range(len(amounts) - 1)):
        first, second = amounts[at : at + 2]
        if not first.unit and second.start == first.end + 1 and words[first.end].text in _SHARING:
            amounts[at] = first._replace(unit=second.unit)
    return amounts


def is_approximate(words: Sequence[Word], amount: Amount) -> bool:
    """A bound or one end of a range: "under 30", "2 to 3", "in the 80s"."""
    before = [word.text for word in words[max(amount.start - 2, 0) : amount.start]]
    after = words[amount.end : amount.end + 2]
    is_lower_end = len(after) == 2 and after[0].text in ("-", "to") and (after[1].number or 0) > abs(amount.value)
    is_upper_end = len(before) == 2 and before[1] in ("-", "to") and words[amount.start - 2].number is not None
    is_decade = bool(after) and after[0].text == "s" and amount.value % 10 == 0
    return is_lower_end or is_upper_end or is_decade or (bool(before) and before[-1] in _BOUNDS)


def _amount_at(words: Sequence[Word], said: list[str], head: int) -> Amount | None:
    if words[head].number is not None:
        value, end = _joined(words, said, head)
    elif said[head] in ("a", "an") and len(said[head + 1]) > 2 and unit_at(said, head + 1):
        value, end = 1, head + 1
    else:
        return None
    link = end + (said[end] == "-")
    if value < 1:
        link += said[link] == "of"
        link += said[link] in ("a", "an")
    found = unit_at(said, link)
    # In "120/80 HR 72", those letters are the heart rate.
    if not found or (said[link] == "hr" and said[link + 1].isdecimal()):
        return Amount(value, None, head, head, end)
    unit, end = found
    value, end = _with_remainder(words, said, value, unit, end)
    return Amount(value, unit, head, head, end)


def _joined(words: Sequence[Word], said: list[str], head: int) -> tuple[float, int]:
    word, value = words[head], words[head].number or 0
    if (fraction := typed_fraction(said, head)) and unit_at(said, head + 3):
        return fraction, head + 3
    if not word.text.isdecimal():
        return value, head + 1
    if (fraction := typed_fraction(said, head + 1)) and (fraction == 0.5 or unit_at(said, head + 4)):
        return value + fraction, head + 4
    at = head + 1 + (said[head + 1] == "and" and value % 100 == 0)
    if at >= len(words) or not words[at].spelled:
        return value, head + 1
    following = words[at].number or 0
    # In "one twenty-gauge IV", the twenty belongs to the word after it.
    is_compound = said[at + 1] == "-" and words[at + 1].start == words[at].end and said[at + 2].isalpha()
    if word.spelled and not is_compound and at == head + 1 and 1 <= value < 50 and 10 <= following < 100:
        return round(value * 100 + following, 6), at + 1
    # "2½", or a spelled number that a line break parted: "ninety | four".
    is_parted = word.spelled and words[at].turn != word.turn
    room = 100 if value % 100 == 0 else 10 if value % 10 == 0 and value > 10 else 1
    if (is_parted and value and following < room) or (words[at].start == word.end and following < 1):
        return round(value + following, 6), at + 1
    return value, head + 1


def typed_fraction(said: Sequence[str], at: int) -> float | None:
    """Only the usual ones: "4/10" and "4/5" are scores."""
    parts = list(said[at : at + 3])
    return (
        int(parts[0]) / int(parts[2])
        if "".join(parts) in ("1/2", "1/3", "2/3", "1/4", "3/4") and len(parts) == 3
        else None
    )


def _with_remainder(words: Sequence[Word], said: list[str], value: float, unit: Unit, end: int) -> tuple[float, int]:
    at = end + (said[end] in ("and", ","))
    if at >= len(words) or unit.per or not said[at][0].isdecimal() or (rest := words[at].number) is None:
        return value, end
    following = unit_at(said, at + 1)
    if said[end] == "and" and rest == 0.5 and not following:
        return value + rest, at + 1
    is_height = unit.of.symbol == "m" and at == end and value <= 2 and 10 <= rest < 100
    smaller = parse_unit("cm" if is_height else unit.of.then or "")
    if smaller and rest * smaller.of.size < unit.of.size:
        total = value + rest * smaller.of.size / unit.of.size
        if following and following[0] == smaller:
            return total, following[1]
        # "Five foot six" and "seven pounds four", but not "a hundred feet, one assist".
        if not following and at == end and value < (8 if unit.of.symbol == "ft" else 40):
            return total, at + 1
    return value, end


def _signed(words: Sequence[Word], amount: Amount, first: int) -> Amount:
    head = amount.head
    if head == first or words[head].number is None:
        return amount
    sign = words[head - 1]
    stands_apart = head == 1 or words[head - 2].end != sign.start or words[head - 2].text in (":", "=", "(")
    is_minus = sign.text == "-" and stands_apart and sign.end == words[head].start
    if is_minus or sign.text in ("minus", "negative", "neg"):
        return amount._replace(value=-amount.value, start=head - 1)
    return amount
