"""Prints the time and peak memory of transcribing a short recording and a long one."""

import subprocess
import sys
import wave
from pathlib import Path
from tempfile import TemporaryDirectory

from reporting import CASES, show
from scale import run

# In a process of its own, since a child is charged with its parent's peak memory.
SPEAK = "import sys, speaking; speaking.speak(sys.stdin.read(), sys.argv[1])"

with TemporaryDirectory() as folder:
    once, repeated = Path(folder, "once.wav"), Path(folder, "repeated.wav")
    speech = (CASES / "timing.txt").read_text()[:3000]
    subprocess.run([sys.executable, "-c", SPEAK, once], input=speech, text=True, cwd=CASES.parent, check=True)
    show("Model", "Minutes", "Time", "Peak memory", "")
    for model, repeats in (("small", 1), ("small", 3)):
        with wave.open(str(once)) as source, wave.open(str(repeated), "wb") as target:
            target.setparams(source.getparams())
            sound, minutes = source.readframes(-1), repeats * source.getnframes() / source.getframerate() / 60
            for _ in range(repeats):
                target.writeframes(sound)
        show(model, f"{minutes:.0f}", *run("transcribe", repeated, "--speech-model", model))
