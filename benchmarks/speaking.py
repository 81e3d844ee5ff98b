"""Synthetic speech, in Piper's voices."""

import wave
from functools import cache

from huggingface_hub import hf_hub_download
from piper_tts import PiperVoice

VOICES = {"ljspeech": "en/en_US/ljspeech/medium", "john": "en/en_US/john/medium", "cori": "en/en_GB/cori/high"}


@cache
def _voice(name):
    stem = f"{VOICES[name]}/{'-'.join(VOICES[name].split('/')[1:])}"
    model, settings = (hf_hub_download("rhasspy/piper-voices", stem + end) for end in (".onnx", ".onnx.json"))
    return PiperVoice.load(model, settings)


def speak(text, path, voice="ljspeech", settings=None):
    """Writes a WAV file, and gives its length in seconds."""
    with wave.open(str(path), "wb") as file:
        _voice(voice).synthesize_wav(text, file, settings)
        return file.getnframes() / file.getframerate()
