"""The words that a statement may use: joining words, and forms of the words that were said."""

import re
from collections.abc import Iterable, Mapping, Sequence
from functools import cache, lru_cache, partial
from pathlib import Path
from typing import Any

import numpy as np
from Stemmer import Stemmer

from clinscribe.language import vocabulary
from clinscribe.language.vocabulary import cues
from clinscribe.record.local.passages import SENTENCES, WHOLE_VISIT
from clinscribe.runtime.pieces import Ints

DATA = Path(__file__).parent / "data"
ENDINGS = ("", "s", "ed", "ing")
FORM_COUNT = len(ENDINGS) + 2  # as it was said, with each ending, and as a note writes it
UNDO = "undo"
NOTHING_MORE, FULL_STOP = 0, 1

_ENDING = re.compile(r"(?<=...)(?:(?<!s)s|ed|ing)$|'s$")


table = partial(vocabulary.table, folder=DATA)


@cache
def listed(kind: str) -> frozenset[str]:
    """One of the lists in cues.toml."""
    return frozenset(table("cues")[kind])


def denies(words: Iterable[str]) -> bool:
    return any(word in cues("negations") or word in listed("negations") for word in words)


class Lexicon:
    """The writer's choices are numbered: `own` first, then each form of each word in its window."""

    def __init__(
        self,
        english: bool,
        fields: Sequence[str],
        joining: Sequence[str],
        spellings: Sequence[str],
        summarises: bool,
        **_: object,
    ) -> None:
        """`spellings` are the words that statements are known to use, commonest first, with their capitals."""
        self.english, self.fields = english, list(fields)
        self.reach = WHOLE_VISIT if summarises else SENTENCES
        self.own = ["<nothing more>", "<full stop>", *(f"<{field}>" for field in fields), *joining]
        self.field_choices = slice(2, 2 + len(fields))
        self.joining = {word: at for at, word in enumerate(joining, self.field_choices.stop)}
        self.spellings = {word.lower(): word for word in spellings}
        self._stemmer = Stemmer("english")
        self._inflected = {self._family(word): word for word in reversed(self.spellings) if word.isalpha()}
        self.forms = lru_cache(maxsize=50_000)(self._forms)

    def _family(self, word: str) -> tuple[str, str, str]:
        """The stem alone would join "medical" and "medication"."""
        ending = _ENDING.search(word)
        root = re.sub(r"(.)\1$", r"\1", _ENDING.sub("", word).removesuffix("e"))
        return self._stemmer.stemWord(word), re.sub("y$", "i", root), ending[0] if ending else ""

    def _forms(self, word: str) -> tuple[str, ...]:
        """A form that does not exist is empty."""
        if word == ",":
            return ("",) * FORM_COUNT  # a note's commas are its own
        stem, root, _ = self._family(word)
        inflected = (self._inflected.get((stem, root, ending), "") if self.english else "" for ending in ENDINGS)
        return (word, *("" if form == word else form for form in inflected), table("wording")["written"].get(word, ""))

    def numbered_forms(self, said: Sequence[str]) -> Ints:
        """Equal words get equal numbers, and a joining word gets that of its own choice. -1 is no word."""
        numbers = {"": -1} | {word: at for at, word in enumerate(self.own)}
        return np.array([[numbers.setdefault(f, len(numbers)) for f in self.forms(w)] for w in said], dtype=np.int64)

    @classmethod
    def of(cls, settings: Mapping[str, Any]) -> Lexicon:
        return cls(**settings)
