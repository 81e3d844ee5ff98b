"""Tells Vietnamese from English, turn by turn, as a visit with an interpreter needs."""

from collections import Counter
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from clinscribe.entities.syllables import Syllable, table
from clinscribe.language.vocabulary import cues

LANGUAGES = ("en", "vi")

_SHORT = 7  # longer words are no syllables, and drug names belong to no language
_PLAIN = 3  # words that show a language beyond doubt


class _Clues(NamedTuple):
    """Counts of short words: all, those shaped as a Vietnamese syllable, and those that only one language has."""

    words: int
    syllables: int
    vietnamese: int
    english: int

    @classmethod
    def of(cls, line: Sequence[str]) -> _Clues:
        english = sum(word in cues("only_english") or word in table("english")["common"] for word in line)
        short = [word for word in line if word.isalpha() and len(word) < _SHORT]
        syllables = [word for word in short if Syllable.of(word)]
        accented = sum(not word.isascii() for word in syllables)
        unaccented = sum(word in table("vietnamese")["unaccented"] for word in syllables)
        return cls(len(short), len(syllables), accented + (unaccented if unaccented > 1 else 0), english)

    @property
    def language(self) -> str | None:
        # An English sentence may hold a Vietnamese name.
        if self.vietnamese > self.english and self.syllables >= (0.7 if self.english else 0.5) * self.words:
            return "vi"
        return "en" if self.english and self.english >= 0.1 * self.words else None


def languages(lines: Sequence[Sequence[str]]) -> list[str]:
    """What is not Vietnamese is taken for English. A turn that shows neither goes with the turn before it."""
    clues = [*map(_Clues.of, lines)]
    shown = [each.language for each in clues]
    if "en" in shown and not any(each.language == "vi" and each.vietnamese >= _PLAIN for each in clues):
        return ["en"] * len(lines)
    shown = [
        language or ("en" if each.words - each.syllables >= max(_PLAIN, each.syllables) else None)
        for language, each in zip(shown, clues, strict=True)
    ]
    current = next(filter(None, shown), "en")
    return [current := language or current for language in shown]


def main_language(lines: Iterable[Sequence[str]]) -> str | None:
    """None for a corpus in another language, or in both."""
    words = Counter[str | None]()
    for line in lines:
        words[_Clues.of(line).language] += len(line)
    first, second = sorted(LANGUAGES, key=lambda language: -words[language])
    return first if words[first] > max(words[None], 10 * words[second]) else None
