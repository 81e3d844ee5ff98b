"""Bytes to text, and text to JSON."""

import json
import os
import sys
from contextlib import nullcontext
from pathlib import Path
from typing import Any

from bs4.dammit import UnicodeDammit

from clinscribe.errors import InputError

MAX_FILE_BYTES = 200_000_000


def read_text(path: str | Path) -> str:
    """The text of a file, or of standard input for `-`."""
    try:
        with nullcontext(sys.stdin.buffer) if str(path) == "-" else Path(path).open("rb") as file:
            data = file.read(MAX_FILE_BYTES + 1)
    except OSError as error:
        if str(path).count(" ") > 1 and not os.path.lexists(path):
            raise InputError("An input is not a file. If it is the speech itself, pass it on standard input.") from None
        raise InputError(f"{path} cannot be read: {error.strerror}. Check the path.") from None
    if len(data) > MAX_FILE_BYTES:
        raise InputError(f"{path} is over the limit of {MAX_FILE_BYTES // 10**6} MB. Split it.")
    text = UnicodeDammit(data, user_encodings=["utf-8", "windows-1252"]).unicode_markup or ""
    if "\0" in text:
        raise InputError(f"{path} is not a text file. Save it as plain text or JSON, in UTF-8.")
    if not text.strip():
        raise InputError(f"{path} is empty. Check that it was saved.")
    return text


def parse_json(text: str) -> Any:
    try:
        return json.loads(text)
    except json.JSONDecodeError as error:
        place = f"line {error.lineno}, column {error.colno}" if "\n" in text.strip() else f"column {error.colno}"
        raise InputError(f"The JSON is broken at {place} ({error.msg}). Correct it or export it again.") from None
    except RecursionError, ValueError:
        raise InputError("The JSON is nested too deeply or holds too long a number. Export it again.") from None
