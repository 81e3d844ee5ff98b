"""One word of speech."""

from typing import NamedTuple

# Chinese and Japanese are written without spaces, so each of their characters counts as a word.
CHARACTERS = "\u3040-\u30ff\u3400-\u9fff\uf900-\ufaff"


class Word(NamedTuple):
    """`text` is normalised; `start` and `end` count characters in the turn as it was given."""

    text: str
    turn: int
    start: int
    end: int
    number: float | None = None
    spelled: bool = False

    @property
    def is_punctuation(self) -> bool:
        return self.text in (".", ",", ";", ":", "!", "?", "...", "-", '"', "(", ")")

    @property
    def ends_sentence(self) -> bool:
        return self.text in (".", "!", "?")
