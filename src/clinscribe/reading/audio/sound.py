"""A recording as samples, a few seconds at a time, with one channel for each speaker that it keeps apart."""

import os
from collections.abc import Iterable, Iterator
from itertools import chain
from typing import IO, Any

import av
import numpy as np

from clinscribe.errors import InputError
from clinscribe.reading.audio import RATE
from clinscribe.runtime.pieces import Floats

MAX_HOURS = 8

# Naming them keeps FFmpeg from following a playlist to other files or hosts.
_CONTAINERS = "wav,w64,aiff,mp3,aac,mov,flac,ogg,matroska"
_MOMENT = RATE // 10
_BLOCK = 50 * _MOMENT
# A side has a moment to itself if it is this many times louder than the other.
_APART = 3.0
_TOO_LONG = f"The recording is over the limit of {MAX_HOURS} hours. Split it."


class Sound:
    """Making one reads the whole recording, so that damage shows before any time is spent on its words."""

    def __init__(self, file: IO[bytes]) -> None:
        self._file = file
        _check_length(file)
        levels = np.concatenate([np.zeros((3, 0)), *(_levels(np.vstack([b, b.mean(0)])) for b in self._blocks())], 1)
        self.seconds: float = len(levels[0]) * _MOMENT / RATE
        if not self.seconds:
            raise InputError("The recording holds no sound. Check that it was saved.")
        sides, both = levels[:2], levels[2]
        is_loud = sides > np.maximum(0.1 * np.quantile(sides, 0.98, axis=1, keepdims=True), 0.003)
        is_alone = is_loud & (sides > _APART * sides[::-1])
        # In ordinary stereo a side may have a click to itself, but most of the sound is on both.
        alone, loud = is_alone.sum(1), is_loud.any(0).sum()
        self.channels = 2 if alone.min() >= 3 and (alone.min() >= 0.02 * loud or alone.sum() > 0.5 * loud) else 1
        if self.channels == 2:
            # How much of each side's voice the other microphone picks up.
            self._bleed = np.array(
                [np.quantile(sides[1 - s, at] / sides[s, at], 0.25) for s, at in enumerate(is_alone)]
            )
        # Sides in opposite phase cancel when mixed.
        is_mixable = both.sum() > 0.4 * sides.sum(1).max()
        self._mix = np.array([[0.5, 0.5]] if is_mixable else np.eye(2)[[sides.sum(1).argmax()]], np.float32)

    def __iter__(self) -> Iterator[Floats]:
        """Arrays of shape (channels, samples)."""
        for block in self._blocks():
            yield self._mix @ block if self.channels == 1 else self._without_bleed(block)

    def _without_bleed(self, block: Floats) -> Floats:
        levels = _levels(block)
        is_echo = levels < (np.minimum(2.5 * self._bleed, 1)[:, None] * levels)[::-1]
        return block * np.repeat(~is_echo, _MOMENT, axis=1)

    def _blocks(self) -> Iterator[Floats]:
        """Two channels, in whole moments."""
        held: list[Floats] = []
        count = 0
        for samples in self._decoded():
            held.append(samples)
            count += samples.shape[1]
            if count >= _BLOCK:
                joined, count = np.concatenate(held, 1), count % _MOMENT
                whole, rest = np.split(joined, [joined.shape[1] - count], axis=1)
                held = [rest]
                yield whole
        if count:
            yield np.pad(np.concatenate(held, 1), ((0, 0), (0, -count % _MOMENT)))

    def _decoded(self) -> Iterator[Floats]:
        self._file.seek(0)
        seconds, promised = 0.0, None
        try:
            with av.open(self._file, "r", container_options={"format_whitelist": _CONTAINERS}) as container:
                if not container.streams.audio:
                    raise InputError("The file has no sound track. Give a recording of speech.")
                stream = container.streams.audio[0]
                promised = float(stream.duration * stream.time_base) if stream.duration and stream.time_base else 0
                # These two only estimate their length.
                promised *= container.format.name not in ("mp3", "aac")
                if promised > 3600 * MAX_HOURS:
                    raise InputError(_TOO_LONG)
                resampler = av.AudioResampler("fltp", "stereo", RATE)
                for frame in chain(_frames(container.demux(stream)), [None]):
                    for resampled in resampler.resample(frame):
                        seconds += resampled.samples / RATE
                        if seconds > 3600 * MAX_HOURS:
                            raise InputError(_TOO_LONG)
                        yield np.nan_to_num(np.asarray(resampled.to_ndarray(), np.float32), posinf=0, neginf=0)
        except (av.FFmpegError, ValueError) as error:
            place = "in its header" if promised is None else f"at {seconds:.1f} s"
            cause = getattr(error, "strerror", None) or "its format changes"
            raise InputError(f"The recording is damaged {place} ({cause}). Export it again.") from None
        if seconds < 0.98 * promised - 1:
            raise InputError(f"The recording stops at {seconds:.1f} s of {promised:.1f} s. Copy it again.")


def _frames(packets: Iterable[Any]) -> Iterator[av.AudioFrame]:
    for packet in packets:
        try:
            yield from packet.decode()
        except av.InvalidDataError:
            if b"ID3" not in bytes(packet):  # the tag between two MP3s that were joined
                raise


def _check_length(file: IO[bytes]) -> None:
    """FFmpeg takes a WAV file that was cut short for a whole one. A recorder that streams leaves its size unset."""
    size = file.seek(0, os.SEEK_END)
    file.seek(0)
    header = file.read(8)
    promised = int.from_bytes(header[4:], "little")
    if header.startswith(b"RIFF") and 1.01 * size + 100 < promised < 0x7FFF0000:
        raise InputError(f"The recording stops at byte {size:,} of {promised:,}. Copy it again.")


def _levels(block: Floats) -> Floats:
    return np.sqrt(np.square(block.reshape(len(block), -1, _MOMENT)).mean(2))
