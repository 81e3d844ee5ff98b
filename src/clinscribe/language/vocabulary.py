"""The data files that hold clinical knowledge."""

import tomllib
from collections.abc import Iterable
from functools import cache, lru_cache
from pathlib import Path
from typing import Any

from Stemmer import Stemmer

DATA = Path(__file__).parent / "data"


@cache
def table(name: str, folder: Path = DATA) -> dict[str, Any]:
    return tomllib.loads((folder / f"{name}.toml").read_text(encoding="utf-8"))


@cache
def abbreviations() -> dict[str, str]:
    lines = (DATA / "abbreviations.txt").read_text(encoding="utf-8").splitlines()
    entries = (line.split(" = ") for line in lines if line and not line.startswith("#"))
    return dict(entries)


def spell_out(word: str) -> str:
    """The word followed by its meaning, if it is an abbreviation."""
    meaning = abbreviations().get(word)
    return f"{word} {meaning}" if meaning else word


@cache
def cues(kind: str) -> frozenset[str]:
    """One of the lists in words.toml."""
    return frozenset(table("words")[kind])


def holds_any(words: Iterable[str], phrases: Iterable[str]) -> bool:
    """Whether one of the phrases is among these words, whole and in order."""
    said = f" {' '.join(words)} "
    return any(f" {phrase} " in said for phrase in phrases)


def ends_with_any(words: Iterable[str], phrases: Iterable[str]) -> bool:
    said = f" {' '.join(words)}"
    return any(said.endswith(f" {phrase}") for phrase in phrases)


@lru_cache(maxsize=50_000)
def stems(word: str) -> frozenset[str]:
    """What a word is matched by: the stems of its meaning, less function words."""
    parts = abbreviations().get(word, word).split()
    content = [part for part in parts if part[0].isalpha() and part not in cues("function_words")]
    return frozenset(Stemmer("english").stemWords(content))
