"""Finds the speech in a channel, and packs it into the 30 seconds that Whisper reads at once."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from faster_whisper.vad import VadOptions, get_speech_timestamps

from clinscribe.reading.audio import RATE
from clinscribe.runtime.pieces import Floats

_WINDOW = 29 * RATE
_SEARCHED_AT_ONCE = 60 * RATE
_DETECTION = VadOptions(min_silence_duration_ms=200, speech_pad_ms=300, max_speech_duration_s=20)


class Phrase(NamedTuple):
    """Speech between two pauses. `start` counts samples in the recording, and `pause` those before its first sound."""

    start: int
    samples: Floats
    pause: int


@dataclass(frozen=True)
class Window:
    phrases: list[Phrase]

    def __len__(self) -> int:
        return sum(len(phrase.samples) for phrase in self.phrases)

    @property
    def samples(self) -> Floats:
        return np.concatenate([phrase.samples for phrase in self.phrases])

    def in_recording(self, start: float, end: float) -> tuple[float, float]:
        """A word's seconds in the recording. It is kept to one phrase, so that it never spans a long silence."""
        edges = np.cumsum([0, *(len(phrase.samples) for phrase in self.phrases)]) / RATE
        at = int((np.minimum(edges[1:], end) - np.maximum(edges[:-1], start)).argmax())
        first, last = np.clip([start, end], edges[at], edges[at + 1]) - edges[at] + self.phrases[at].start / RATE
        return round(float(first), 2), round(float(last), 2)

    def split(self, shortest: float, longest: float) -> tuple[Window, Window]:
        """At the longest pause that leaves the first part between these numbers of samples, or the nearest to that."""
        ends = np.cumsum([len(phrase.samples) for phrase in self.phrases[:-1]])
        at = 1 + max(
            range(len(ends)),
            key=lambda at: (ends[at] <= longest, min(ends[at], shortest), self.phrases[at + 1].pause),
        )
        return Window(self.phrases[:at]), Window(self.phrases[at:])


def windows_in(blocks: Iterable[Floats], channels: int) -> Iterator[tuple[int, Window]]:
    """Each with the number of its channel."""
    listeners = [Listener() for _ in range(channels)]
    for block in blocks:
        yield from ((at, window) for at, listener in enumerate(listeners) for window in listener.hear(block[at]))
    yield from ((at, window) for at, listener in enumerate(listeners) for window in listener.finish())


class Listener:
    """Holds at most a minute and a half of sound, however long the recording."""

    def __init__(self) -> None:
        self._unsearched, self._start = np.zeros(0, np.float32), 0
        self._held = Window([])

    def hear(self, samples: Floats) -> Iterator[Window]:
        self._unsearched = np.concatenate([self._unsearched, samples])
        if len(self._unsearched) >= _SEARCHED_AT_ONCE:
            yield from self._search(len(self._unsearched) - RATE)

    def finish(self) -> Iterator[Window]:
        yield from self._search(len(self._unsearched))
        if self._held.phrases:
            yield self._held

    def _search(self, until: int) -> Iterator[Window]:
        """A phrase that ends after `until` may go on, so it waits for more sound."""
        sound = self._unsearched
        for span in get_speech_timestamps(sound, _DETECTION) if sound.any() else ():
            start, end = span["start"], span["end"]
            if end > until:
                until = min(start, until)
                break
            last = self._held.phrases[-1] if self._held.phrases else Phrase(0, sound[:0], 0)
            silence = self._start + start - last.start - len(last.samples)
            pause = silence + _quiet(last.samples[::-1]) + _quiet(sound[start:end])
            self._held.phrases.append(Phrase(self._start + start, sound[start:end].copy(), pause))
            while len(self._held) > _WINDOW:
                full, self._held = self._held.split(0.7 * _WINDOW, _WINDOW)
                yield full
        self._unsearched, self._start = sound[until:], self._start + until


def _quiet(samples: Floats) -> int:
    """How many samples pass before the first loud one."""
    return int((np.abs(samples) > 0.1 * np.abs(samples).max()).argmax()) if len(samples) else 0
