"""A prompt of the terms that Whisper is least likely to know."""

import re
from collections.abc import Sequence
from functools import lru_cache
from typing import Any

# More would slow each window, and measured no better.
_MOST_TOKENS = 110
_ECHOED_TERMS = 4


@lru_cache(maxsize=16)
def rare_terms(vocabulary: tuple[str, ...], tokenizer: Any) -> list[str]:
    """The first terms that have a word of several tokens. They hold no digits, so no number can come from them."""

    def length(text: str) -> int:
        return len(tokenizer.encode(f" {text}", add_special_tokens=False).ids)

    terms, seen, used = [], set[str](), 0
    for term in vocabulary:
        words = [w if w.isupper() else w.lower() for w in re.findall(r"\b[A-Za-z]+\b", re.sub(r"\(.*", "", term[:80]))]
        if rare := {word for word in words if length(word) > 1} - seen:
            if (used := used + length(" ".join(words)) + 1) > _MOST_TOKENS:
                break
            seen |= rare
            terms.append(" ".join(words))
    return terms


def prompt_of(terms: Sequence[str]) -> str | None:
    return f"Nurse's notes: {', '.join(terms)}." if terms else None


def is_echo(text: str, terms: Sequence[str]) -> bool:
    """Where it can make nothing of the sound, Whisper may read its prompt back."""
    runs = (", ".join(terms[at : at + _ECHOED_TERMS]) for at in range(len(terms) - _ECHOED_TERMS + 1))
    return any(run.lower() in text.lower() for run in runs)
