"""Varied wording, and text as a recogniser might write it. The models never see case or fillers."""

import re
from random import Random

from clinscribe.language.numbers import in_words

NUMBER = re.compile(r"(?<![\w.:,])(?!0\d)\d{1,4}(?:\.\d+)?(?![\w:]|[.,]\d)")
_PUNCTUATION = re.compile(r"(?<!\d)[.,;:?!]|[.,;:?!](?!\d)")
ALTERNATIVES = re.compile(r"<([^<>]*~[^<>]*)>")


def one_wording(text: str, rng: Random) -> str:
    """Chooses among each `<a~b>`."""
    return ALTERNATIVES.sub(lambda match: rng.choice(match[1].split("~")), text)


class Recogniser:
    """Each one has its own habits: it may spell numbers out, leave out punctuation, or mishear long words."""

    def __init__(self, rng: Random) -> None:
        self._rng = rng
        self._spells, self._strips, self._mishears = rng.random() < 0.35, rng.random() < 0.3, rng.random() < 0.15

    def __call__(self, text: str) -> str:
        if self._spells:
            if "temp" in text.lower() and self._rng.random() < 0.3:
                text = re.sub(r"(?<=\d\d)\.(?=[1-9]\b)", " ", text)
            text = re.sub(r"(?<=\d\d)/(?=\d\d)", " over ", text)
            text = NUMBER.sub(lambda match: in_words(match[0], shorthand=self._rng.random() < 0.75), text)
        if self._strips:
            text = _PUNCTUATION.sub(" ", text)
        if self._mishears:
            text = re.sub(r"[a-z]{7,}", lambda match: self._misheard(match[0]), text)
        return text

    def _misheard(self, word: str) -> str:
        if self._rng.random() > 0.1 or word.endswith(("teen", "ty", "hundred", "thousand")):
            return word
        at = self._rng.randrange(3, len(word) - 2)
        return word[:at] + self._rng.choice((" " + word[at], "", self._rng.choice("aeiou"))) + word[at + 1 :]
