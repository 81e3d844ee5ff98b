"""The sounds of a Vietnamese syllable."""

import re
import unicodedata
from functools import partial
from pathlib import Path
from typing import NamedTuple

from clinscribe.language import vocabulary

table = partial(vocabulary.table, folder=Path(__file__).parent / "data")

TONES = ("", "\u0300", "\u0301", "\u0303", "\u0309", "\u0323")
_TONE = re.compile(f"[{''.join(TONES)}]")
_SHAPE = re.compile(
    "(ngh|ng|nh|ch|gh|gi|kh|ph|qu|th|tr|[bcdđghklmnprstvx]|)([aăâeêioôơuưy]{1,3})(ng|nh|ch|[cmnpt]|)",
)


class Syllable(NamedTuple):
    initial: str
    vowel: str
    final: str
    tone: str

    @classmethod
    def of(cls, word: str) -> Syllable | None:
        apart = unicodedata.normalize("NFD", word)
        shape = _SHAPE.fullmatch(unicodedata.normalize("NFC", _TONE.sub("", apart)))
        return cls(shape[1], shape[2], shape[3], "".join(_TONE.findall(apart))) if shape else None


def unaccented(word: str) -> str:
    letters = unicodedata.normalize("NFD", word.replace("đ", "d"))
    return "".join(letter for letter in letters if not unicodedata.combining(letter))


def rough_sound(word: str) -> str:
    """The same for syllables that differ only in accents, or in a consonant that is often misheard."""
    if not (syllable := Syllable.of(word)):
        return unaccented(word)
    sounds = table("vietnamese")
    initial, final = (
        next((group[0] for group in sounds[kind] if sound in group), sound)
        for kind, sound in (("initials", syllable.initial), ("finals", syllable.final))
    )
    return unaccented(initial + syllable.vowel + final)
