"""Speech as a list of words that remember where they were said."""

import re
import unicodedata
from collections.abc import Iterator
from itertools import takewhile

from clinscribe.language.numbers import read_spelled_numbers
from clinscribe.language.vocabulary import abbreviations, cues
from clinscribe.language.word import Word

_LETTERS = r"(?:[^\W\d_¼-¾⅓⅔][\u0300-\u036f]*)+"
_TOKEN = re.compile(
    rf"""(?P<clock>\d{{1,2}}:\d\d(?!\d))
       | (?P<grouped>[1-9]\d{{0,2}}(?:,\d{{3}}){{1,3}}(?:\.\d+)?(?![\d%]))
       | (?P<number>\d+[.·]\d+ | \d+,\d(?![\d/]|,\d) | 0,\d+ | \d+,\d\d(?=\s?(?:kg|mg|mcg|g|l|cm|m)\b)
                 | (?<![\w.])\.\d+ | \d+)
       | (?P<word>{_LETTERS}(?:['’](?:s|t|d|m|ll|ve|re|clock)\b)?)
       | \.{{2,}} | '' | \S""",
    re.VERBOSE | re.IGNORECASE,
)
_LETTERS_THEN_DIGITS = re.compile(r"[a-z]{1,8}\d[a-z\d]{0,4}\b", re.IGNORECASE)
_SIGNS = {"’": "'", "–": "-", "−": "-", "—": ",", "…": "...", "º": "°", "”": '"', "''": '"', "℃": "c", "℉": "f"}
_FRACTION_SIGNS = {"½": 0.5, "¼": 0.25, "¾": 0.75, "⅓": 1 / 3, "⅔": 2 / 3}
_LONGEST_NUMBER = 15


def split_words(text: str, turn: int = 0) -> list[Word]:
    """Lower-case words, numbers and punctuation, without fillers. Spelled numbers become digits."""
    fillers = cues("fillers")
    words: list[Word] = []
    after_filler = False
    for word in _tokens(text, turn):
        if word.text in fillers or (after_filler and word.text in (",", "...")):
            after_filler = True
        else:
            after_filler = False
            words.append(word)
    return read_spelled_numbers(_join_letters(words))


def _join_letters(words: list[Word]) -> list[Word]:
    """Recognisers write an acronym letter by letter: "b p", "s c d"."""
    joined: list[Word] = []
    at = 0
    while at < len(words):
        letters = [word.text for word in takewhile(lambda word: re.fullmatch("[a-z]", word.text), words[at : at + 6])]
        known = (size for size in range(len(letters), 1, -1) if "".join(letters[:size]) in abbreviations())
        is_plain = len(letters) > 2 and letters[0] not in "ai" and letters[-1] not in "aio"
        size = next(known, len(letters) if is_plain else 1)
        joined.append(
            words[at]._replace(text="".join(letters[:size]), end=words[at + size - 1].end) if size > 1 else words[at]
        )
        at += size
    return joined


def _tokens(text: str, turn: int) -> Iterator[Word]:
    position = 0
    while match := _TOKEN.search(text, position):
        start, position = match.span()
        said, number = match[0], None
        if match.lastgroup == "word":
            mixed = _LETTERS_THEN_DIGITS.match(text, start)
            if mixed and mixed[0].lower() in abbreviations():
                said, position = mixed[0], mixed.end()
        elif match.lastgroup in ("grouped", "number") and len(said) <= _LONGEST_NUMBER:
            said = said.replace(",", "" if match.lastgroup == "grouped" else ".").replace("·", ".")
            number = float(said)
        elif said in _FRACTION_SIGNS:
            number = _FRACTION_SIGNS[said]
            yield Word(f"{number:.2g}", turn, start, position, number, spelled=True)
            continue
        elif unicodedata.category(said[0]) in ("Cf", "Cc", "Cs"):
            continue
        said = _SIGNS.get(said) or unicodedata.normalize("NFKC", said).lower().replace("’", "'").strip()
        if said:
            yield Word(said, turn, start, position, number)
