"""A consultation's words as the record model reads them, in any language."""

import re
import unicodedata
from collections.abc import Mapping

import numpy as np

from clinscribe.language.talk import Talk
from clinscribe.language.tidying import close_sentence
from clinscribe.language.word import CHARACTERS, Word
from clinscribe.runtime.pieces import Floats
from clinscribe.transcript import Transcript

FEATURE_COUNT = 3

_TOKEN = re.compile(rf"\d+(?:[.,]\d+)*|(?:[^\W\d_{CHARACTERS}][\u0300-\u036f]*)+|\S")
_MARKS = {"。": ".", "、": ","}


def hear(transcript: Transcript, english: bool, speakers: Mapping[str, int]) -> Talk:
    """English is tidied. Other languages stay as they are, since "um" and "ten" are words in some of them."""
    if english:
        return Talk.of(transcript)
    words: list[Word] = []
    hints, hint = {}, 0
    for turn in transcript.turns:
        hints[turn.number] = hint = speakers.get(turn.speaker, 0) if turn.speaker else hint
        for match in _TOKEN.finditer(turn.text):
            if text := unicodedata.normalize("NFKC", _MARKS.get(match[0], match[0])).lower().strip():
                words.append(Word(text, turn.number, *match.span()))
        if words:
            close_sentence(words)
    return Talk(words, {turn.number: turn.text for turn in transcript.turns}, frozenset(), hints)


def features(said: list[str], speakers: Floats) -> Floats:
    """For each word: who said it, how near the start, and whether it and the word before were said together earlier."""
    first: dict[tuple[str, str], int] = {}
    repeated = [first.setdefault(pair, at) < at for at, pair in enumerate(zip(["", *said], said, strict=False))]
    return np.stack([speakers, np.exp(-np.arange(len(said)) / 60), repeated], 1).astype(np.float32)
