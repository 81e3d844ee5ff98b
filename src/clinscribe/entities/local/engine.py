"""The local engine: one language's model, run over turns of any length."""

from collections.abc import Iterator, Sequence
from itertools import groupby
from pathlib import Path

import numpy as np
from safetensors.numpy import load_file

from clinscribe.entities.local.choosing import best_spans
from clinscribe.entities.local.hints import hints, words_left
from clinscribe.entities.local.lexicon import Lexicon
from clinscribe.entities.result import ASSERTIONS, Entity
from clinscribe.entities.words import Token
from clinscribe.runtime.model import Model
from clinscribe.runtime.odds import softmax
from clinscribe.runtime.pieces import Floats
from clinscribe.transcript import Turn

# Words read at a time, and those on each side that are only context. A margin is longer than any entity.
_STRETCH, _MARGIN = 400, 40


class Tagger:
    def __init__(self, folder: str | Path) -> None:
        self.model = Model("entities", folder)
        settings = self.model.settings
        self.language: str | None = settings["language"]
        self._types, self._asserts = settings["types"], settings["asserts"]
        self._lexicon = Lexicon(
            load_file(self.model.folder / "lexicon.safetensors"), self.language, settings["longest"]
        )

    def entities(self, turns: Sequence[tuple[Turn, Sequence[Token]]]) -> Iterator[Entity]:
        words = [(turn, token) for turn, tokens in turns for token in tokens]
        done = 0
        while done < len(words):
            first, last = max(done - _MARGIN, 0), done + _STRETCH
            stretch = words[first : last + _MARGIN]
            if last + _MARGIN >= len(words):
                last = len(words)
            lines = [[token.text for _, token in line] for _, line in groupby(stretch, lambda word: word[0].number)]
            chances, assertions = self._read(lines)
            chances[: done - first] = 0
            for span in best_spans(chances):
                if first + span.start >= last:
                    break
                (turn, opening), (_, closing) = stretch[span.start], stretch[span.end - 1]
                said = softmax(assertions[span.start : span.end].mean(0))
                assertion = ASSERTIONS[said.argmax()] if self._asserts else None
                confidence = round(span.confidence * (float(said.max()) if assertion else 1), 3)
                text = turn.text[opening.start : closing.end]
                yield Entity(
                    self._types[span.type], text, turn.number, opening.start, closing.end, assertion, confidence
                )
                done = first + span.end
            done = max(done, last)

    def _read(self, lines: Sequence[Sequence[str]]) -> tuple[Floats, Floats]:
        """The chance of each type for each span, and each word's scores for the assertions."""
        by_word, by_span = hints(lines, self._lexicon)
        vectors = self.model.encode(lines)
        scores = self.model.run("spanner", vectors=vectors[None], word_hints=by_word[None], span_hints=by_span[None])[0]
        longest = self._lexicon.longest
        width = longest * (len(self._types) + 1)
        chances = softmax(scores[:, :width].reshape(len(scores), longest, -1))[..., 1:]
        chances[np.arange(longest) >= words_left(lines)[:, None]] = 0
        return chances, scores[:, width : width + len(ASSERTIONS)]
