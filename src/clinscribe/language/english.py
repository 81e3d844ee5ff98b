"""Finds speech that is not in English, which a model would pass over as if it held nothing."""

from collections.abc import Callable, Iterable, Sequence
from functools import cache
from typing import Any

from clinscribe.errors import InputError
from clinscribe.language.talk import Extent, Talk
from clinscribe.language.vocabulary import cues

_FEWEST_LETTERS = 20
_PLAINLY_ENGLISH = 0.8
_ENGLISH_GLUE, _LONG = 0.1, 30
_HARDLY = 0.001


def foreign_passages(talk: Talk, named: Iterable[Extent], is_common: Callable[[str], bool]) -> list[range]:
    """The sentences in another language, as with an interpreter. If they are most of the talk, that is an error."""
    names = {at for name in named for at in range(name.start, name.end)}

    def is_not_english(words: range) -> bool:
        # Names of drugs and tests belong to no language.
        return is_foreign([talk.said[at] for at in words if talk.said[at][0].isalpha() and at not in names], is_common)

    ends = [at + 1 for at, word in enumerate(talk.words) if word.ends_sentence]
    foreign = [*filter(is_not_english, map(range, [0, *ends], ends, strict=False))]
    if 2 * sum(map(len, foreign)) > len(talk.words) or (not foreign and is_not_english(range(len(talk.words)))):
        raise InputError("The speech is not in English, the only language that this model knows. Translate it.")
    return foreign


def is_foreign(plain: Sequence[str], is_common: Callable[[str], bool]) -> bool:
    """Whether these words, in lower case and without medical names, are in another language."""
    english = sum(word.isascii() and is_common(word.partition("'")[0]) for word in plain)
    if english >= _PLAINLY_ENGLISH * len(plain) or len("".join(plain).encode()) < _FEWEST_LETTERS:
        return False
    glue = sum(word in cues("only_english") for word in plain)
    if glue >= _ENGLISH_GLUE * len(plain):
        return False
    if not glue and len(plain) >= _LONG:
        return True  # which also catches what the identifier does not know, such as Hindi in Latin letters
    ranked = _identifier().rank(" ".join(plain))
    # Medicine borrows its Latin.
    return bool(dict(ranked)["en"] < _HARDLY and ranked[0][0] != "la")


@cache
def _identifier() -> Any:
    """Half a second to load, so plainly English text never asks for it."""
    from py3langid.langid import MODEL_FILE, LanguageIdentifier

    return LanguageIdentifier.from_model_file(MODEL_FILE, norm_probs=True)
