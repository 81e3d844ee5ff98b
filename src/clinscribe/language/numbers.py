"""Numbers spelled in words, as far as they have only one reading.

"One twenty" stays two words here, because "times one, twenty gauge" sounds the same. `amounts` joins such
neighbours once it is known that they belong to one statement.
"""

from collections.abc import Sequence

from clinscribe.language.vocabulary import cues
from clinscribe.language.word import Word

_DIGIT_NAMES = ["zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine"]
_TEEN_NAMES = ["ten", "eleven", "twelve", "thirteen", "fourteen"]
_TEEN_NAMES += ["fifteen", "sixteen", "seventeen", "eighteen", "nineteen"]
_TENS_NAMES = ["twenty", "thirty", "forty", "fifty", "sixty", "seventy", "eighty", "ninety"]
_DIGITS = {name: value for value, name in enumerate(_DIGIT_NAMES)} | {"nought": 0}
_TEENS = {name: value for value, name in enumerate(_TEEN_NAMES, 10)}
_TENS = {name: 10 * value for value, name in enumerate(_TENS_NAMES, 2)}
NUMBER_NAMES = frozenset([*_DIGITS, *_TEENS, *_TENS, "hundred", "thousand"])
_OH = ("oh", "o")
_PARTS = {"half": 2, "third": 3, "thirds": 3, "quarter": 4, "quarters": 4, "fourths": 4}
_COUNTS = {"half": 0.5, "quarter": 0.25, "once": 1, "twice": 2, "twos": 2, "threes": 3, "fours": 4, "fives": 5}
_OPENERS = {*_DIGITS, *_TEENS, *_TENS, *_OH, "a", "hundred", "thousand", "point"}

Parse = tuple[float, int]  # a value, and the index after its last word


def in_digits(value: float) -> str:
    return f"{value:.6f}".rstrip("0").rstrip(".")


def read_spelled_numbers(words: Sequence[Word]) -> list[Word]:
    said = [word.text for word in words] + [""] * 6
    result: list[Word] = []
    index = 0
    while index < len(words):
        word = words[index]
        if gas := _gas(said, index):
            result.append(word._replace(text=gas, end=words[index + 1].end))
            index += 2
        elif parse := _number(said, index, word):
            value, end = parse
            text = "0" * (word.text in _OH and value >= 1) + in_digits(round(value, 4))
            result.append(Word(text, word.turn, word.start, words[end - 1].end, value, spelled=True))
            index = end
        else:
            result.append(word._replace(number=_COUNTS[word.text]) if word.text in _COUNTS else word)
            index += 1
    return result


def _gas(said: list[str], at: int) -> str | None:
    if said[at + 1] != "two" or said[at + 2] == "hundred":
        return None
    if said[at] == "oh" and said[at + 2] not in ("thirty", "liters", "litres", "out"):
        return "o2"
    return said[at] + "2" if said[at] in cues("gases") else None


def _number(said: list[str], at: int, word: Word) -> Parse | None:
    if word.text.isdecimal() and word.number is not None:
        scale = {"hundred": 100, "thousand": 1000}.get(said[at + 1], 1)
        value, end = _with_fraction(said, word.number * scale, at + 1 + (scale > 1))
        return (value, end) if end > at + 1 else None
    if word.text not in _OPENERS or (at and said[at - 1] in ("couple", "few", "several")):
        return None
    if part := _part(said, at):
        return part
    if word.text == "point":
        is_noun = at > 0 and said[at - 1] in ("this", "that", "some", "set", "which", "pin")
        return None if is_noun else _decimals(said, at)
    if word.text in _OH:
        if said[at + 1] == "point":
            return _decimals(said, at + 1)
        is_clock = said[at + 1] in _DIGITS and said[at + 2] in ("hundred", "fifteen", "thirty", "forty")
        return _whole(said, at + 1) if is_clock else None
    whole = _whole(said, at)
    return _with_fraction(said, *whole) if whole else None


def _skip(said: list[str], at: int, *links: str) -> int:
    return at + (said[at] in links)


def _below_hundred(said: list[str], at: int) -> Parse | None:
    if said[at] in _TENS:
        unit = _skip(said, at + 1, "-")
        if _DIGITS.get(said[unit]) and not _continues_as_hundreds(said, unit):
            return _TENS[said[at]] + _DIGITS[said[unit]], unit + 1
        return _TENS[said[at]], at + 1
    value = _DIGITS.get(said[at], _TEENS.get(said[at]))
    return None if value is None else (value, at + 1)


def _continues_as_hundreds(said: list[str], at: int) -> bool:
    """In "one forty one thirteen" and "eighty one twenty over sixty", the "one" opens the next number."""
    if said[at] != "one":
        return False
    if said[at + 1] in _OH:
        return said[at + 2] in _DIGITS and said[at + 3] not in ("sat", "sats")
    following = _TEENS.get(said[at + 1]) or _TENS.get(said[at + 1])
    if not following:
        return False
    in_a_row = at >= 2 and said[at - 2] == "one"
    return in_a_row or (following < 70 and said[at + 2 + (said[at + 2] in _DIGITS)] == "over")


def _whole(said: list[str], at: int) -> Parse | None:
    total = 0.0
    head = _below_hundred(said, at)
    if head:
        value, end = head
        oh = _skip(said, end, "-")
        if (1 <= value < 20 and said[oh] in _OH) or (value, said[oh]) == (1, "zero"):
            digit = _skip(said, oh + 1, "-")
            if said[digit] in _DIGITS and said[digit + 1] not in ("hundred", "sat", "sats"):
                return value * 100 + _DIGITS[said[digit]], digit + 1
    else:
        value, end = 1, _skip(said, at, "a")
        if said[end] not in ("hundred", "thousand"):
            return None
    for name, size in (("thousand", 1000), ("hundred", 100)):
        scale = _skip(said, end, "-")
        if said[scale] != name:
            continue
        total, value, end = total + value * size, 0, scale + 1
        start = _skip(said, end, "and") + (size == 1000 and said[end] == "," and said[end + 2] == "hundred")
        rest = _below_hundred(said, start)
        if not rest or (start == end and _opens_another_number(said, start, size)):
            break
        value, end = rest
    return total + value, end


def _opens_another_number(said: list[str], at: int, size: int) -> bool:
    """Whether the words after "hundred" are a reading of their own: "oh eight hundred one twenty over eighty"."""
    if at >= 3 and said[at - 3] in (*_OH, "zero"):
        return True
    if said[at] not in _DIGITS:
        return False
    following = said[at + 1]
    return following in _TENS or following in _TEENS or following in _OH or (following, size) == ("hundred", 100)


def _with_fraction(said: list[str], value: float, end: int) -> Parse:
    extra = _decimals(said, end, is_large=value >= 20) if said[end] == "point" else None
    if said[end] == "and":
        extra = _part(said, end + 1)
    return (round(value + extra[0], 6), extra[1]) if extra else (value, end)


def _part(said: list[str], at: int) -> Parse | None:
    count = 1 if said[at] == "a" else _DIGITS.get(said[at])
    name = _skip(said, at + 1, "-")
    if count and count < _PARTS.get(said[name], 0):
        return count / _PARTS[said[name]], name + 1
    return None


def _decimals(said: list[str], point: int, is_large: bool = False) -> Parse | None:
    """A large reading has one decimal, unless it is a weight: "thirty seven point two two liters" is two numbers."""
    end = point + 1
    if said[end].isdecimal():
        return float("." + said[end]), end + 1
    if (pair := _below_hundred(said, end)) and pair[0] >= 10:
        return pair[0] / 100, pair[1]
    stands_alone = point == 0 or said[point - 1] not in (*_DIGITS, *_TEENS, *_TENS) or said[point - 1] == "zero"
    if stands_alone and (said[end], said[end + 2]) in (("one", "five"), ("three", "five")) and said[end + 1] in _TENS:
        return round(_DIGITS[said[end]] / 10 + (_TENS[said[end + 1]] + 5) / 1000, 3), end + 3
    digits = ""
    while len(digits) < 4 and (said[end] in _DIGITS or said[end] in _OH):
        opens_next = said[end + 1] in _TENS or said[end + 1] in _TEENS or said[end + 1] in ("hundred", "point", "plus")
        opens_next |= is_large and said[end + 1].isalpha() and not said[end + 1].startswith(("k", "pound", "lb"))
        if (digits if is_large else digits.strip("0")) and (opens_next or said[end] in _OH):
            break
        digits += str(_DIGITS.get(said[end], 0))
        end += 1
    return (float("." + digits), end) if digits else None


def in_words(digits: str, shorthand: bool = False) -> str:
    """A number below 10,000 as it is said. With `shorthand`, 120 is "one twenty"."""
    whole, _, decimals = digits.partition(".")
    hundreds, rest = divmod(int(whole), 100)
    tens, ones = divmod(rest, 10)
    if rest < 20:
        said = (_DIGIT_NAMES + _TEEN_NAMES)[rest]
    else:
        said = _TENS_NAMES[tens - 2] + (f" {_DIGIT_NAMES[ones]}" if ones else "")
    if hundreds and rest and shorthand and hundreds < 20:
        said = f"{in_words(str(hundreds))} {'oh ' * (rest < 10)}{said}"
    elif hundreds:
        scale = f"{in_words(str(hundreds))} hundred" if hundreds % 10 else f"{in_words(str(hundreds // 10))} thousand"
        said = f"{scale} and {said}" if rest else scale
    return " ".join([said, "point", *(_DIGIT_NAMES[int(digit)] for digit in decimals)]) if decimals else said
