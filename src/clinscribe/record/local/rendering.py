"""A statement's words as a sentence of the note: capitals, spaces, numbers and units."""

import re
from collections.abc import Iterator, Sequence

from clinscribe.language.talk import Talk
from clinscribe.language.units import unit_at
from clinscribe.language.vocabulary import cues
from clinscribe.language.word import CHARACTERS
from clinscribe.record.alignment import Taken
from clinscribe.record.lexicon import Lexicon

_NUMBER = r"(?<![\w./])(\d+(?:\.\d+)?)"
_TIDYING = [
    (r"\b(?:belly|tummy|abdomen) pain", "abdominal pain"),
    (r"\bcat scan", "CT scan"),
    (
        r"^(heart|lung|neck|chest|eye|ear|skin|back|(?:left |right )?(?:knee|hip|shoulder|foot)) exam\b",
        r"\1 examination",
    ),
    (r"(?<![\w.])\.(?=\d)", "0."),
    (rf"{_NUMBER} ?(?:milligrams?|mgs?|m g)\b", r"\1 mg"),
    (rf"{_NUMBER} ?micrograms?\b", r"\1 mcg"),
    (rf"{_NUMBER} ?millilit(?:er|re)s?\b", r"\1 mL"),
    (rf"{_NUMBER} ?centimet(?:er|re)s?\b", r"\1 cm"),
    (rf"{_NUMBER} ?millimet(?:er|re)s?\b(?! of)", r"\1 mm"),
    (rf"{_NUMBER} (?:percent|per cent)\b", r"\1%"),
    (r"(?<![\w./])([5-9]\d|[12]\d\d) over ([3-9]\d|1[0-5]\d)\b(?! (?:day|week|month|year|minute|hour))", r"\1/\2"),
    (r"(?<![\w./])(\d+) out of (5|6|10)\b(?! (?:day|time|night|pe))", r"\1/\2"),
    (r"(?<![\w./])([1-4]) plus\b(?! \d)", r"\1+"),
    (
        r"(?<=\d)[ -]+(year|month|week|day)s?[ -]+old(?= (?:\w+ )?(?:male|female|man|woman|boy|girl|patient))",
        r"-\1-old",
    ),
    (r"\ba(?= [aeio][a-z]{4})(?! eu| every| about| again)", "an"),
    (r"\ba(?= (?:[AEFHIMNORSX][A-Z]{1,2}|x-ray)\b)", "an"),
    (r"\ban(?= [b-dfgj-np-tv-z][aeiou][a-z]{2})", "a"),
]
_CHARACTER = re.compile(f"[{CHARACTERS}]")


class Renderer:
    def __init__(self, talk: Talk, lexicon: Lexicon) -> None:
        self._talk, self._lexicon = talk, lexicon
        self._has_case = not all(text.isupper() or not text.strip() for text in talk.turns.values())

    def sentence(self, words: Sequence[Taken]) -> str:
        text, previous = "", None
        for word in self._with_numbers(words) if self._lexicon.english else words:
            text += " " * self._is_spaced(previous, word) + self._spelled(word)
            previous = word
        if _CHARACTER.search(text):
            return f"{text.replace(',', '，')}。"
        for pattern, written in _TIDYING if self._lexicon.english else ():
            text = re.sub(pattern, written, text)
        return f"{text[0].upper()}{text[1:].removesuffix('.')}."

    def _with_numbers(self, words: Sequence[Taken]) -> Iterator[Taken]:
        """Spelled numbers become digits where they have one reading, and otherwise stay as they were said."""
        texts, skip = [*(word.text for word in words), *[""] * 8], False
        spelled = [word.at is not None and self._talk.words[word.at].spelled for word in words] + [False]
        for at, word in enumerate(words):
            if skip or not spelled[at] or not word.text[0].isdecimal():
                yield from [word] * (not skip)
                skip = False
            elif skip := spelled[at + 1] and not spelled[at + 2] and _is_one_number(texts[at - 1], *texts[at : at + 3]):
                yield Taken(word.text + texts[at + 1])
            elif spelled[at + 1] or spelled[at - 1] or _reads_better_in_words(texts, at):
                assert word.at is not None
                yield word._replace(text=self._talk.wording(word.at, word.at + 1).lower())
            else:
                yield word

    def _spelled(self, word: Taken) -> str:
        if word.at is not None and not word.form:
            spoken = self._talk.words[word.at]
            written = self._talk.turns[spoken.turn][spoken.start : spoken.end]
            if written.isnumeric() and not written.isdecimal():
                return written  # "½" and "⁹"
            opens = not word.at or self._talk.words[word.at - 1].ends_sentence or not spoken.start
            is_capitalised = self._has_case and written.lower() == word.text and written != word.text
            if is_capitalised and not (opens and written[1:].islower()):
                return written if len(written) > 1 or not opens else word.text
        return self._lexicon.spellings.get(word.text, word.text) if len(word.text) > 1 else word.text

    def _is_spaced(self, previous: Taken | None, word: Taken) -> bool:
        if previous is None or word.text in (",", ":", "-", "/", "%", ".") or previous.text in ("-", "/"):
            return False
        if previous.at is not None and word.at == previous.at + 1:
            first, second = self._talk.words[previous.at], self._talk.words[word.at]
            if (first.turn, first.end) == (second.turn, second.start):
                return False
        return not _CHARACTER.search(previous.text + word.text)


def _is_one_number(before: str, first: str, second: str, following: str) -> bool:
    """ "One twenty" and "twenty nineteen" are, but not "ten fifteen minutes" or "one twenty milligram tablet"."""
    unit = unit_at([following], 0)
    is_time = before in ("at", "around", "until") and second in ("15", "30", "45") or following in ("am", "pm")
    if is_time or following == "-" or (unit and not following.endswith("s")) or not 10 <= float(second) < 100:
        return False
    return (
        first in ("1", "2")
        or (first in ("19", "20") and before in ("in", "since", "from", *cues("named_times")) and not unit)
        or (len(first) == 1 and following.startswith("mil"))
    )


def _reads_better_in_words(texts: Sequence[str], at: int) -> bool:
    """ "The other one", "a third" and "half a tablet" do, but not "one week" or "half a milligram"."""
    is_quantity = unit_at(texts, at + 1) or texts[at + 1] in ("plus", "month", "year", "to") or texts[at - 1] == "type"
    return len(texts[at].partition(".")[2]) > 3 or (float(texts[at]) <= 1 and texts[at] != "0" and not is_quantity)
