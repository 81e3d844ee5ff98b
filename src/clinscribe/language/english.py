"""Finds speech that is not in English, which a model would pass over as if it held nothing."""

from collections.abc import Callable, Container, Iterable, Sequence
from functools import cache
from typing import Any

from clinscribe.errors import InputError
from clinscribe.language.talk import Extent, Talk
from clinscribe.language.vocabulary import cues
from clinscribe.language.word import Word

_FEWEST_LETTERS = 20
_PLAINLY_ENGLISH = 0.8
_ENGLISH_GLUE, _LONG = 0.1, 30
_HARDLY = 0.001


def foreign_passages(talk: Talk, named: Iterable[Extent], is_common: Callable[[str], bool]) -> list[range]:
    """The sentences in another language, as with an interpreter. If they are most of the talk, that is an error."""
    foreign = foreign_sentences(talk.words, {at for name in named for at in range(name.start, name.end)}, is_common)
    if 2 * sum(map(len, foreign)) > len(talk.words):
        raise InputError("The speech is not in English, the only language that this model knows. Translate it.")
    return foreign


def foreign_sentences(words: Sequence[Word], names: Container[int], is_common: Callable[[str], bool]) -> list[range]:
    """The words at `names`, such as drugs and tests, belong to no language. Short sentences are judged together."""

    def is_not_english(part: range) -> bool:
        return is_foreign([words[at].text for at in part if words[at].text[0].isalpha() and at not in names], is_common)

    ends = [at + 1 for at, word in enumerate(words) if word.ends_sentence or at + 1 == len(words)]
    sentences = map(range, [0, *ends], ends, strict=False)
    return [*filter(is_not_english, sentences)] or [*filter(is_not_english, [range(len(words))])]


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
