"""Prints the time and peak memory of transcribing short recordings and long ones, up to nearly four hours."""

import wave
from pathlib import Path
from tempfile import TemporaryDirectory

from reporting import CASES, duration, run, show
from speaking import speak

with TemporaryDirectory() as folder:
    once, repeated = Path(folder, "once.wav"), Path(folder, "repeated.wav")
    speech = (CASES / "timing.txt").read_text()[:3000]
    speak(speech, once)
    show("Model", "Minutes", "Time", "Peak memory")
    for model, most_minutes in (("small", 4), ("small", 12), ("tiny", 24), ("tiny", 240)):
        with wave.open(str(once)) as source, wave.open(str(repeated), "wb") as target:
            target.setparams(source.getparams())
            sound, length = source.readframes(-1), source.getnframes() / source.getframerate() / 60
            repeats = int(most_minutes / length)
            for _ in range(repeats):
                target.writeframes(sound)
        done = run("-m", "clinscribe", "transcribe", repeated, "--speech-model", model, CLINSCRIBE_REMEMBER="0")
        show(model, f"{repeats * length:.0f}", duration(done.seconds), f"{done.megabytes:.0f} MB")
