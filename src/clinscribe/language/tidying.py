"""Mends the ways in which transcripts of one consultation differ."""

import re
from collections.abc import Iterable, Iterator
from itertools import pairwise

from clinscribe.language.numbers import in_words
from clinscribe.language.speech import Speech
from clinscribe.language.vocabulary import cues
from clinscribe.language.word import Word
from clinscribe.language.words import split_words

_DOTTED = re.compile(r"(?<![\w.])(?:[a-z]\.)+[a-z]\b\.?", re.IGNORECASE)
_PARTS = ("25", "75")
_DIGIT_NAMES = [in_words(str(digit)) for digit in range(1, 10)]


def tidied(speech: Speech, opening_turns: set[int]) -> list[Word]:
    """Each turn that is followed by one of `opening_turns` ends in a full stop."""
    return _fluent(_parted(_with_decimals(_undotted(speech)), speech.turns), opening_turns)


def _undotted(speech: Speech) -> Iterator[Word]:
    """The stops in "b.i.d." end no sentence."""
    done = (-1, 0)
    for word in speech.words:
        if word.turn == done[0] and word.start < done[1]:
            continue
        if len(word.text) == 1 and (dotted := _DOTTED.match(speech.turns[word.turn], word.start)):
            done = (word.turn, dotted.end())
            yield word._replace(text=dotted[0].replace(".", "").lower(), end=dotted.end())
        else:
            yield word


def _with_decimals(words: Iterable[Word]) -> list[Word]:
    """Some recognisers write "two . five" for 2.5. But "an eight . two days ago" is two sentences."""
    joined: list[Word] = []
    for word, following in pairwise([*words, Word("", 0, 0, 0)]):
        whole, point = joined[-2:] if len(joined) > 1 else (word, word)
        is_apart = point.text == "." and whole.turn == word.turn and whole.end < point.start
        is_apart &= following.text.removesuffix("s") not in (*cues("counted"), *cues("dose_forms"))
        if (
            is_apart
            and whole.text.isdecimal()
            and word.text.isdecimal()
            and (len(word.text) == 1 or word.text in _PARTS)
        ):
            number = f"{whole.text}.{word.text}"
            joined[-2:] = [whole._replace(text=number, end=word.end, number=float(number), spelled=True)]
        else:
            joined.append(word)
    return joined


def _parted(words: list[Word], turns: dict[int, str]) -> Iterator[Word]:
    """Parts a dose from the count after it, where the two sound like one number: "forty three times a day"."""
    for at, word in enumerate(words):
        dose, _, last = turns[word.turn][word.start : word.end].lower().rpartition(" ")
        is_compound = word.spelled and dose and last in _DIGIT_NAMES and not dose.endswith((" and", "point", " oh"))
        if is_compound and _is_count(word, [following.text for following in words[at + 1 : at + 4]]):
            for part in (
                *split_words(dose),
                split_words(last)[0]._replace(start=len(dose) + 1, end=word.end - word.start),
            ):
                yield part._replace(turn=word.turn, start=word.start + part.start, end=word.start + part.end)
        else:
            yield word


def _is_count(word: Word, after: list[str]) -> bool:
    """Whether the number's last word belongs to the words after it."""
    first, second, third = [*after, "", "", ""][:3]
    if first == "times":
        return not second.isdecimal()  # "twenty five times three days"
    if first == "hourly":
        return word.text not in ("24", "48", "72")
    if first in cues("dose_forms"):
        # "Twenty eight tablets" is a quantity to dispense, and 81 is aspirin's strength.
        return word.text[-2:-1] == "0" or (word.text[-1] == "1" and not first.endswith("s") and word.text != "81")
    return first in ("or", "to") and second.isdecimal() and third == "times"


def _fluent(words: Iterable[Word], opening_turns: set[int]) -> list[Word]:
    """Ends each speaker's turn with a full stop, drops murmurs and stray marks, and mends "do n't" and "gon na"."""
    tidy: list[Word] = []
    murmurs, halves = cues("murmurs"), cues("split_words")
    murmured = False
    for word in words:
        if tidy and word.turn != tidy[-1].turn and word.turn in opening_turns:
            close_sentence(tidy)
        is_unit = bool(tidy) and tidy[-1].number is not None  # "4 mm"
        murmured = (word.text in murmurs and not is_unit) or (murmured and word.text in ("-", ","))
        if murmured or (word.is_punctuation and (not tidy or tidy[-1].ends_sentence)):
            continue
        if tidy and tidy[-1].turn == word.turn and (word.text == "n't" or f"{tidy[-1].text} {word.text}" in halves):
            tidy[-1] = tidy[-1]._replace(text=tidy[-1].text + word.text, end=word.end)
        else:
            tidy.append(word)
    if tidy:
        close_sentence(tidy)
    return tidy


def close_sentence(words: list[Word]) -> None:
    if not words[-1].ends_sentence:
        words.append(Word(".", words[-1].turn, words[-1].end, words[-1].end))
