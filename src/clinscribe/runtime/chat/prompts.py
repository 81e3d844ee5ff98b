"""Prompts are text files with $placeholders. A folder of the user's own overrides them, file by file."""

import json
import math
import re
from pathlib import Path
from string import Template

from bs4.dammit import UnicodeDammit

from clinscribe.errors import InputError

BUNDLED = Path(__file__).parents[2] / "prompts"

_BYTES_IN_A_TOKEN = 3.5


class Prompts:
    def __init__(self, folder: str | Path | None = None) -> None:
        self._templates = {path.name: _read(path) for path in BUNDLED.glob("*.txt")}
        if folder is None:
            return
        own = sorted(Path(folder).glob("*.txt"))
        if not own:
            raise InputError(f"{folder} holds no prompts. Copy them there with: clinscribe prompts {folder}")
        for path in own:
            name = path.name.lower()
            if name not in self._templates:
                raise InputError(
                    f"{path} is not the name of a prompt. Use one of {', '.join(sorted(self._templates))}."
                )
            template, needed = _read(path), self._templates[name].get_identifiers()
            if lost := [each for each in needed if each not in template.get_identifiers()]:
                raise InputError(f"{path} lacks ${lost[0]}, so the model would not be shown that part. Put it back.")
            self._templates[name] = template

    def text(self, name: str) -> str:
        return self._templates[f"{name}.txt"].template

    def fill(self, name: str, **parts: object) -> str:
        return re.sub(r"\n{3,}", "\n\n", self._templates[f"{name}.txt"].safe_substitute(parts)).strip()


def quoted(value: object) -> str:
    """Users' text goes into a prompt as JSON, so that it can pass neither for a new line nor for a chat marker."""
    text = json.dumps(value, ensure_ascii=False).encode(errors="backslashreplace").decode()
    for mark in ("<|", "<s>", "</s>", "[INST]", "[/INST]", "<start_of_turn>", "<end_of_turn>", "<think>", "</think>"):
        text = text.replace(mark, f"\\u{ord(mark[0]):04x}{mark[1:]}")
    return text


def tokens_in(text: str) -> int:
    """An estimate, a little high for English prose, since no two models count alike."""
    return math.ceil(len(text.encode(errors="replace")) / _BYTES_IN_A_TOKEN)


def _read(path: Path) -> Template:
    try:
        text = UnicodeDammit(path.read_bytes(), user_encodings=["utf-8", "windows-1252"]).unicode_markup or ""
    except OSError as error:
        raise InputError(f"{path} cannot be read: {error.strerror}. Check the path.") from None
    return Template("\n".join(text.splitlines()))
