"""A turn's words, each with its place in the user's own text."""

import re
import unicodedata
from functools import lru_cache
from typing import NamedTuple

from clinscribe.language.word import CHARACTERS

_ACCENTS = "\u0300-\u036f"
_INVISIBLE = "\u00ad\u200b-\u200f\u2060\ufeff"
_LETTER = rf"[^\W_{CHARACTERS}]"
# A decimal point or comma stays in its number, so that no span can hold half of a dose.
_WORD = re.compile(
    rf"(?:(?<![\w.{_ACCENTS}])\.(?=\d))?{_LETTER}(?:{_LETTER}|[{_ACCENTS}]|[{_INVISIBLE}]+(?={_LETTER})|(?<=\d)[.,](?=\d))*"
    rf"|[^\s{_INVISIBLE}]"
)
_SAME = str.maketrans("’‘“”–—−ð", "''\"\"---đ")
# Vietnamese puts the tone on either vowel of a final oa, oe or uy.
_LATE_TONE = re.compile("(?<!q)(?:(o)([ae])|(u)(y))([\u0300\u0301\u0303\u0309\u0323])$")


class Token(NamedTuple):
    """`text` is the same for every letter case and Unicode form."""

    text: str
    start: int
    end: int


def tokens(text: str) -> list[Token]:
    return [Token(_plain(match[0]), *match.span()) for match in _WORD.finditer(text)]


def words(text: str) -> list[str]:
    return [token.text for token in tokens(text)]


@lru_cache(maxsize=50_000)
def _plain(word: str) -> str:
    word = re.sub(f"[{_INVISIBLE}]", "", word).encode(errors="replace").decode()  # JSON may hold half an emoji
    apart = unicodedata.normalize("NFD", word.casefold()).translate(_SAME)
    return unicodedata.normalize("NFC", _LATE_TONE.sub(r"\1\3\5\2\4", apart))
