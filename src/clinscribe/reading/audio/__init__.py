"""Recordings. Only `recogniser` and `whisper` may be imported without the audio extra."""

RATE = 16_000
DEFAULT_MODEL = "small"
LANGUAGES = ("en", "vi")
