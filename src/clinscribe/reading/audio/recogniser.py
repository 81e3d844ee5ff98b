"""The front door of speech recognition."""

import os
import re
from collections.abc import Iterable, Iterator
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from threading import Lock
from typing import IO, TYPE_CHECKING

from clinscribe.errors import InputError
from clinscribe.reading.audio import DEFAULT_MODEL, LANGUAGES, RATE
from clinscribe.reading.cues import Cue, merged, turns_of
from clinscribe.runtime.concurrency import in_order
from clinscribe.runtime.progress import progress
from clinscribe.transcript import Turn

if TYPE_CHECKING:
    from clinscribe.reading.audio.decoder import Decoder
    from clinscribe.reading.audio.voice import Window

SUFFIXES = (".wav", ".mp3", ".m4a", ".mp4", ".aac", ".flac", ".ogg", ".oga", ".opus", ".webm", ".aiff")

# The last is an MP3 or AAC frame. FF FE would be one too, but is UTF-16's mark.
_OPENING = re.compile(
    rb"(RIFF|RF64)....WAVE|FORM....AIF|ID3[\2-\4]|fLaC|OggS|\x1aE\xdf\xa3|\0...ftyp|\xff[\xe2-\xfb]", re.DOTALL
)
_MOST_WORKERS = _MOST_THREADS = 4


def is_recording(file: IO[bytes], name: str | Path) -> bool:
    start = file.tell()
    opening = file.read(12)
    file.seek(start)
    return bool(_OPENING.match(opening)) or (bool(opening) and Path(name).suffix.lower() in SUFFIXES)


class Recogniser:
    """Transcribes recordings with Whisper, which it loads when it first hears speech. Threads may share one.

    `vocabulary` holds terms to listen for, as a flowsheet's `terms` does. `progress` shows a bar on a terminal.
    A recording is not heard twice in one process, or with `use_cache` in several.
    """

    def __init__(
        self,
        model: str | Path | None = None,
        *,
        language: str | None = None,
        vocabulary: Iterable[str] = (),
        progress: bool = False,
        use_cache: bool = False,
    ) -> None:
        self.model, self.language = model or DEFAULT_MODEL, language and language.lower()
        self.vocabulary, self._progress, self._use_cache = tuple(vocabulary), progress, use_cache
        if self.language not in (None, *LANGUAGES):
            raise InputError("The language is not en or vi. Leave it out, and it is detected.")

    def turns(self, file: IO[bytes], name: str = "") -> tuple[Turn, ...]:
        if not (find_spec("faster_whisper") and find_spec("cryptography")):
            raise InputError("A recording needs the audio extra. In clinscribe's folder, run: pip install '.[audio]'")
        from clinscribe.reading.audio.memory import Memory
        from clinscribe.reading.audio.whisper import identity_of

        memory = Memory(file, (identity_of(self.model), self.language), self._use_cache)
        if not (words := memory.recall(self.vocabulary)):
            words = self._words(file, name)
            memory.keep(self.vocabulary, words)
        return turns_of(words)

    def _words(self, file: IO[bytes], name: str) -> list[Cue]:
        from clinscribe.reading.audio.sound import Sound
        from clinscribe.reading.audio.voice import windows_in

        sound = Sound(file)
        channels: list[list[Cue]] = [[] for _ in range(sound.channels)]
        with progress(f"Transcribing {name}", lambda: sound.seconds, self._progress) as show:
            for (channel, window), words in self._heard(windows_in(sound, sound.channels)):
                channels[channel] += words
                show(window.phrases[-1].start / RATE)
        if not any(channels):
            raise InputError(f"No speech was found in its {sound.seconds:.0f} s of sound. Check the microphone.")
        return merged(channels)

    def _heard(self, windows: Iterable[tuple[int, Window]]) -> Iterator[tuple[tuple[int, Window], list[Cue]]]:
        def hear(placed: tuple[int, Window]) -> tuple[tuple[int, Window], list[Cue]]:
            with _loading:
                decoder = _decoder(self.model)
            return placed, decoder.words(placed[1], self.language, self.vocabulary)

        # One more than there are workers, so that none waits while the next window is found.
        return in_order(hear, windows, _workers() + 1)


@cache
def default_recogniser() -> Recogniser:
    return Recogniser()


_loading = Lock()


@cache
def _decoder(model: str | Path) -> Decoder:
    from clinscribe.reading.audio.decoder import Decoder
    from clinscribe.reading.audio.whisper import model_folder

    return Decoder(model_folder(model), _workers(), min(_cores(), _MOST_THREADS))


def _workers() -> int:
    """More than the cores could serve in full, since much of the work on one window keeps only one core busy."""
    return min(_cores(), max(2, _cores() // _MOST_THREADS), _MOST_WORKERS)


def _cores() -> int:
    return os.process_cpu_count() or 1
