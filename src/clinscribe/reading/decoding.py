"""Files to bytes, bytes to text, and text to JSON."""

import json
import os
import re
import sys
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from pathlib import Path
from typing import IO, Any

from bs4.dammit import UnicodeDammit

from clinscribe.errors import InputError

MAX_FILE_BYTES = 200_000_000
MAX_JSON_PARTS, MAX_JSON_DEPTH = 15_000_000, 200

_NOT_READ = {
    rb"%PDF-": "a PDF. Save it as text or .docx",
    rb"\xd0\xcf\x11\xe0": "an old or password-protected Office file. Save it as .docx or .xlsx, with no password",
    rb"\{\\rtf": "RTF. Save it as text or .docx",
    rb"(?i)(\xef\xbb\xbf)?\s{0,9}<(\?xml|!doctype|html)": "XML or HTML. Save it as text, CSV or JSON",
    rb"\x1f\x8b": "compressed. Unpack it",
}


@contextmanager
def opened(path: str | Path) -> Iterator[IO[bytes]]:
    """A file, or standard input for `-`."""
    try:
        with nullcontext(sys.stdin.buffer) if str(path) == "-" else Path(path).open("rb") as file:
            yield file
    except OSError as error:
        if str(path).count(" ") > 1 and not os.path.lexists(path):
            raise InputError("An input is not a file. If it is the speech itself, pass it on standard input.") from None
        raise InputError(f"{path} cannot be read: {error.strerror}. Check the path.") from None


@contextmanager
def naming(place: object) -> Iterator[None]:
    """Puts the file or line before any complaint about it."""
    try:
        yield
    except InputError as error:
        raise InputError(f"{place}: {error}") from None


def limited(file: IO[bytes]) -> bytes:
    data = file.read(MAX_FILE_BYTES + 1)
    if len(data) > MAX_FILE_BYTES:
        raise InputError(f"It is over the limit of {MAX_FILE_BYTES // 10**6} MB. Split it.")
    return data


def read_bytes(path: str | Path) -> bytes:
    with opened(path) as file, naming(path):
        return limited(file)


def read_text(path: str | Path) -> str:
    data = read_bytes(path)
    with naming(path):
        return decoded(data)


def decoded(data: bytes) -> str:
    for opening, what in _NOT_READ.items():
        if re.match(opening, data):
            raise InputError(f"It is {what}.")
    text = UnicodeDammit(data, user_encodings=["utf-8", "windows-1252"]).unicode_markup or ""
    if "\0" in text:
        raise InputError(f"It is not a text file: byte {data.find(0) + 1} is zero. Save it as text, in UTF-8.")
    if not text.strip():
        raise InputError("It is empty. Check that it was saved.")
    return text


def parse_json(text: str) -> Any:
    # A list or an object takes about three times the memory of any other value.
    containers = text.count("[") + text.count("{")
    if 3 * containers + text.count(",") > MAX_JSON_PARTS:
        raise InputError(f"The JSON is over the limit of about {MAX_JSON_PARTS:,} values. Use JSON Lines.")
    try:
        value = json.loads(text)
        if containers <= MAX_JSON_DEPTH or _is_shallow(value):
            return value
    except json.JSONDecodeError as error:
        place = f"line {error.lineno}, column {error.colno}" if "\n" in text.strip() else f"column {error.colno}"
        raise InputError(f"The JSON is broken at {place} ({error.msg}). Correct it or export it again.") from None
    except ValueError:
        raise InputError("The JSON holds too long a number. Export it again.") from None
    except RecursionError:
        pass
    raise InputError(f"The JSON is nested too deeply: the limit is {MAX_JSON_DEPTH} levels. Export it again.")


def _is_shallow(value: Any) -> bool:
    level = [value] if isinstance(value, dict | list) else []
    for _ in range(MAX_JSON_DEPTH):
        members = (member for each in level for member in (each.values() if isinstance(each, dict) else each))
        level = [member for member in members if isinstance(member, dict | list)]
    return not level
