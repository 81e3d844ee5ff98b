"""Runs Whisper on one window of speech."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
from faster_whisper import WhisperModel
from faster_whisper.tokenizer import Tokenizer

from clinscribe.errors import ModelError
from clinscribe.reading.audio import LANGUAGES, RATE
from clinscribe.reading.audio.hint import is_echo, prompt_of, rare_terms
from clinscribe.reading.audio.voice import Window
from clinscribe.reading.cues import Cue

_FRAMES_A_SECOND = 100
# Whisper learned on 30 seconds. Half of that is three times as quick; on much less, it starts to repeat itself.
_FEWEST_FRAMES, _SPARE_FRAMES, _MOST_FRAMES = 1500, 200, 3000
_MOST_TOKENS_A_SECOND = {"en": 8}
_LONGEST_WORD = 3.0
_BEAM = 3


class Decoder:
    def __init__(self, folder: Path, workers: int, threads: int) -> None:
        try:
            self._whisper = WhisperModel(
                str(folder), "cpu", compute_type="int8", cpu_threads=threads, num_workers=workers
            )
        except Exception:  # CTranslate2 and the tokenizer raise many unrelated kinds
            raise ModelError(f"The speech model in {folder} is damaged. Delete that folder, and run again.") from None

    def words(self, window: Window, language: str | None, vocabulary: tuple[str, ...]) -> list[Cue]:
        """Whisper may loop, or skip what it finds hard. Either way, it does better on a half at a time."""
        words, is_whole = self._attempt(window, language, rare_terms(vocabulary, self._whisper.hf_tokenizer))
        if is_whole:
            return words
        if len(window.phrases) > 1:
            halves = window.split(len(window) / 3, 2 * len(window) / 3)
            return [word for half in halves for word in self.words(half, language, vocabulary)]
        return max(words, self._attempt(window, language, [], is_last_try=True)[0], key=len)

    def _attempt(
        self, window: Window, language: str | None, terms: list[str], is_last_try: bool = False
    ) -> tuple[list[Cue], bool]:
        whisper, seconds = self._whisper, len(window) / RATE
        frames = int(seconds * _FRAMES_A_SECOND)
        size = _MOST_FRAMES if is_last_try else min(max(frames + _SPARE_FRAMES, _FEWEST_FRAMES), _MOST_FRAMES)
        padded = np.pad(window.samples, (0, size * RATE // _FRAMES_A_SECOND - len(window)))
        encoded = whisper.encode(whisper.feature_extractor(padded)[:, :size])
        language = language or self._language(encoded)
        tokenizer = Tokenizer(whisper.hf_tokenizer, whisper.model.is_multilingual, "transcribe", language)
        prompt = whisper.get_prompt(tokenizer, [], True, hotwords=prompt_of(terms) if language == "en" else None)
        most = min(int(16 + _MOST_TOKENS_A_SECOND.get(language, 14) * seconds), whisper.max_length // 2)
        [result] = whisper.model.generate(
            encoded,
            [prompt],
            beam_size=_BEAM,
            max_length=min(2 * max(most, len(prompt)), whisper.max_length),
            no_repeat_ngram_size=6 * is_last_try,
            return_scores=True,
            return_no_speech_prob=True,
        )
        tokens = [token for token in result.sequences_ids[0] if token < tokenizer.eot]
        if result.no_speech_prob > 0.6 and result.scores[0] < -1:
            return [], True
        if not tokens or (len(tokens) >= most and not is_last_try) or is_echo(tokenizer.decode(tokens), terms):
            return [], False
        words = list(_whole_words(whisper.find_alignment(tokenizer, [tokens], encoded, max(frames, 2))[0]))
        spans = [word.seconds or (0, 0) for word in words]
        is_whole = bool(words) and max(*(end - start for start, end in spans), seconds - spans[-1][1]) < _LONGEST_WORD
        return [w._replace(seconds=window.in_recording(*s)) for w, s in zip(words, spans, strict=True)], is_whole

    def _language(self, encoded: Any) -> str:
        """Told the wrong language, Whisper translates. So another is written down as it is, if it plainly is one."""
        if not self._whisper.model.is_multilingual:
            return "en"
        chances = {code.strip("<|>"): chance for code, chance in self._whisper.model.detect_language(encoded)[0]}
        likeliest = max(chances, key=chances.__getitem__)
        return likeliest if chances[likeliest] > 0.9 else max(LANGUAGES, key=chances.__getitem__)


def _whole_words(pieces: list[dict[str, Any]]) -> Iterator[Cue]:
    """Whisper parts "98.6" at its point. A word is as sure as its least sure piece, punctuation apart."""
    groups: list[list[dict[str, Any]]] = []
    for piece in pieces:
        if piece["word"].startswith(" ") or not groups:
            groups.append([])
        groups[-1].append(piece)
    for group in groups:
        spoken = [piece for piece in group if re.search(r"\w", piece["word"])] or group
        seconds = (float(spoken[0]["start"]), float(spoken[-1]["end"]))
        sure = round(float(min(piece["probability"] for piece in spoken)), 3)
        yield Cue("".join(piece["word"] for piece in group).strip(), None, seconds, sure)
