"""Recordings. Only `recogniser` may be imported without the audio extra."""

RATE = 16_000
LANGUAGES = ("en", "vi")
