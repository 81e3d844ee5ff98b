"""Prints the time and peak memory of transcribing a short recording and a long one."""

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
    for model, repeats in (("small", 1), ("small", 3)):
        with wave.open(str(once)) as source, wave.open(str(repeated), "wb") as target:
            target.setparams(source.getparams())
            sound, minutes = source.readframes(-1), repeats * source.getnframes() / source.getframerate() / 60
            for _ in range(repeats):
                target.writeframes(sound)
        done = run("-m", "clinscribe", "transcribe", repeated, "--speech-model", model, CLINSCRIBE_REMEMBER="0")
        show(model, f"{minutes:.0f}", duration(done.seconds), f"{done.megabytes:.0f} MB")
