"""Puts English statements into one patient's voice. The model calls every patient "he"."""

from collections.abc import Iterator, Sequence
from itertools import pairwise

from clinscribe.record.alignment import Taken
from clinscribe.record.lexicon import listed

_PRONOUNS = {
    "male": {},
    "female": {"he": "she", "his": "her", "him": "her", "himself": "herself"},
    "": {"he": "the patient", "his": "their", "him": "the patient", "himself": "themselves"},
}
_PLURALS = {"is": "are", "was": "were", "has": "have", "does": "do", "goes": "go", "gets": "get", "feels": "feel"}
_UNCHANGING = ("had", "did", "can", "cannot", "could", "will", "would", "should", "may", "might", "got", "went", "fell")
_PATIENT = Taken("the patient")
_REPORTING = (
    "reports",
    "states",
    "notes",
    "describes",
    "denies",
    "presents",
    "rates",
    "thinks",
    "believes",
    "complains",
)


def voiced(field: str, statements: Sequence[Sequence[Taken]], gender: str) -> Iterator[list[Taken]]:
    """`gender` is male, female or empty. Without one, sentences go without pronouns, as chart notes often do."""
    was_subject = was_discussed = False
    for at, given in enumerate(statements):
        words = list(given)
        is_subject = words[0].text == "he"
        if field == "examination":
            words = words[_opens(words, "there is some", "there are some", "there is", "there are") :]
        if _opens(words, "discussed that") and not was_discussed:
            words[1:1], was_discussed = [Taken("with"), _PATIENT], True
        if is_subject and not gender:
            words = _without_subject(words, opens=not at)
        elif is_subject and not was_subject:
            # After a sentence about something else, a pronoun would be unclear.
            words = _attributed(words) if field == "present_illness" and at else [_PATIENT, *words[1:]]
        was_subject = is_subject
        if not gender:
            words = _with_they(words, is_named=is_subject)
        yield [*_with_pronouns(words, gender)]


def _opens(words: Sequence[Taken], *phrases: str) -> int:
    """The length of the phrase that the statement opens with, or 0."""
    text = " ".join(word.text for word in words)
    return next((len(phrase.split()) for phrase in phrases if text.startswith(f"{phrase} ")), 0)


def _attributed(words: list[Taken]) -> list[Taken]:
    if words[1].text in _REPORTING or _opens(words, "he is a", "he is an"):
        return [_PATIENT, *words[1:]]
    return [_PATIENT, Taken("reports"), Taken("that"), *words]


def _without_subject(words: list[Taken], opens: bool) -> list[Taken]:
    if attribution := _opens(words, *(f"he {verb} that he" for verb in _REPORTING[:3])):
        words = words[attribution - 1 :]
    if _opens(words, "he was advised", "he was encouraged", "he was instructed"):
        return words[2:]
    # "Is tired" and "Can walk" would read as questions.
    if opens or words[1].text in ("is", "was", "can", "could", "did", "may", "would", "should", "will"):
        return [_PATIENT, *words[1:]]
    return words[1:]


def _with_they(words: list[Taken], is_named: bool) -> list[Taken]:
    """Once a sentence is about the patient, "he" is "they", where the verb's plural is sure."""
    for at, (word, verb) in enumerate(pairwise(words)):
        if word.text == "he":
            if is_named and (verb.text in _PLURALS or verb.text in _UNCHANGING or verb.text.endswith("ed")):
                words[at], words[at + 1] = Taken("they"), Taken(_PLURALS.get(verb.text, verb.text))
            is_named = True
    return words


def _with_pronouns(words: Sequence[Taken], gender: str) -> Iterator[Taken]:
    for word, following in zip(words, [*words[1:], Taken("")], strict=True):
        needs_owner = following.text in listed("relatives") or following.text in ("own", "")
        if gender or word.text != "his" or needs_owner:
            yield Taken(pronoun) if (pronoun := _PRONOUNS[gender].get(word.text)) else word
