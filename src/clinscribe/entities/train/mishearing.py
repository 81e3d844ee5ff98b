"""Simulated recogniser errors: wrong tones, similar syllables, dropped words and inserted ones."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from random import Random

from clinscribe.entities.passage import UNLABELLED, Line, Part
from clinscribe.entities.syllables import TONES, Syllable, rough_sound, table

# Of all errors. The rest are substitutions, of which half change only the tone.
_DROPPED, _INSERTED = 0.25, 0.15


class Mishearing:
    """A recogniser writes only words that it knows, so Vietnamese errors are drawn from `vocabulary`."""

    def __init__(self, vocabulary: Iterable[str], language: str | None, rng: Random) -> None:
        self._rng, self._is_vietnamese = rng, language == "vi"
        self._spellings = {syllable: word for word in sorted(set(vocabulary)) if (syllable := Syllable.of(word))}
        self._fillers = table("vietnamese")["fillers"] if self._is_vietnamese else ["uh", "um", "the", "a", "and"]
        self._rhymes = defaultdict[tuple[str, str], list[str]](list)
        for syllable, word in self._spellings.items():
            self._rhymes[syllable.vowel, syllable.final].append(word)

    def __call__(self, line: Line, rate: float) -> Line:
        """`rate` is the chance of an error at each word."""
        return tuple(part for said in line for part in self._misheard(said, rate) if part.words) or line

    def _misheard(self, part: Part, rate: float) -> Iterator[Part]:
        heard: list[str] = []
        for word in part.words:
            draw = self._rng.random() / rate if rate and word.isalpha() else 1
            if draw < _INSERTED:
                filler = self._rng.choice(self._fillers)
                if not heard:
                    yield Part((filler,))
                heard += [filler, word] if heard else [word]
            elif draw >= _INSERTED + _DROPPED:
                heard.append(self._similar(word) if draw < 1 else word)
        # A misheard term is still that term, until too little of it is left to tell.
        is_lost = part.is_entity and self._is_vietnamese and not set(heard) & set(part.words)
        if is_lost and len(heard) > 1 and [*map(rough_sound, heard)] == [*map(rough_sound, part.words)]:
            yield Part(tuple(heard), UNLABELLED)
        else:
            yield Part(tuple(heard)) if is_lost else part._replace(words=tuple(heard))

    def _similar(self, word: str) -> str:
        if self._is_vietnamese and (syllable := Syllable.of(word)):
            tones = [syllable._replace(tone=tone) for tone in TONES]
            sounds = [
                syllable._replace(**{field: other})
                for field in ("initial", "vowel", "final")
                for group in table("vietnamese")[f"{field}s"]
                if getattr(syllable, field) in group
                for other in group
            ]
            for alike in self._rng.sample([tones, sounds], 2):
                if found := [self._spellings[each] for each in alike if each in self._spellings and each != syllable]:
                    return self._rng.choice(found)
            if found := [other for other in self._rhymes[syllable.vowel, syllable.final] if other != word]:
                return self._rng.choice(found)
        at = self._rng.randrange(len(word) // 2, len(word))
        return word[:at] + self._rng.choice([vowel for vowel in "aeiou" if vowel != word[at]]) + word[at + 1 :]
