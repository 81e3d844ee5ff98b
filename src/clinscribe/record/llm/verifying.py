"""Checks a statement that an LLM wrote. It must use the speakers' words, and pass the local engine's own checks."""

import re
from collections.abc import Callable, Collection, Iterator, Sequence
from functools import cache, cached_property, lru_cache
from itertools import islice
from typing import NamedTuple

import numpy as np
from Stemmer import Stemmer

from clinscribe.language.amounts import find_amounts
from clinscribe.language.english import is_foreign
from clinscribe.language.grounding import Stretch
from clinscribe.language.numbers import in_digits
from clinscribe.language.units import unit_at
from clinscribe.language.vocabulary import abbreviations, cues
from clinscribe.language.word import Word
from clinscribe.record.alignment import Aligner, Taken
from clinscribe.record.checks.evidence import Claim
from clinscribe.record.checks.splicing import changes_meaning
from clinscribe.record.checks.support import Checker
from clinscribe.record.hearing import hear
from clinscribe.record.identity import Fact, Identity
from clinscribe.record.lexicon import denies, listed, table
from clinscribe.transcript import Transcript, Turn

_AROUND_A_QUOTE, _LONGEST_STATEMENT = 30, 120  # words
_TO_TELL_THE_LANGUAGE = 300  # words


class Support(NamedTuple):
    """`stretches` are the evidence, and `places` the words that the statement took. Both may be empty."""

    holds: bool
    stretches: list[Stretch]
    places: Sequence[int] = ()
    takes_back: bool = False


class Verifier:
    """For one visit."""

    def __init__(self, transcript: Transcript, is_common: Callable[[str], bool]) -> None:
        plain = hear(transcript, False, {})
        opening = [*islice(filter(str.isalpha, plain.said), _TO_TELL_THE_LANGUAGE)]
        self.english = not is_foreign(opening, is_common)
        self.talk = hear(transcript, True, {}) if self.english else plain
        self._checker = Checker(self.english, is_common)
        self._unasked = np.zeros(len(self.talk.words), dtype=np.float32)

    def split(self, text: str) -> list[Word]:
        return hear(Transcript((Turn(1, text),)), self.english, {}).words

    @cached_property
    def _facts(self) -> dict[str, Fact]:
        """A note may give the age or gender anywhere."""
        return {fact.text: fact for fact in Identity(self.talk).facts().values()} if self.english else {}

    def support(self, text: str, quotes: Sequence[Stretch] | None, sight: Stretch) -> Support:
        """Without `quotes`, the statement may rest on anything in `sight`."""
        refused = Support(False, list(quotes or ()))
        written = [
            word.text for word in self.split(re.sub(r"(?i)\b(no) one\b", r"\1", text)) if word.text not in '.;?!"()'
        ]
        if quotes == [] or len(written) > _LONGEST_STATEMENT:
            return refused
        scopes = [quote.widened(_AROUND_A_QUOTE) for quote in quotes] if quotes else [sight]
        words = self._aligned(written, scopes)
        facts = [self._facts[word.text] for word in words if word.at is None and word.text in self._facts]
        unsaid = [word.text for word in words if word.at is None and word.text not in self._facts]
        stated = [fact.stretch for fact in facts]
        if not any(word.at is not None and self._is_content(word.text) for word in words):
            is_only_facts = bool(facts) and not any(map(self._is_content, unsaid))
            return Support(True, stated) if is_only_facts else refused
        claim = Claim.of(self.talk, words, self._unasked)
        is_faulty = self._checker.fault(claim) or (self.english and changes_meaning(claim))
        # The aligner does not reach from one quote to a distant other.
        quoted = {root for start, end in quotes or () for word in self.talk.said[start:end] for root in _roots(word)}
        added = (word for word in unsaid if not (word.isalpha() and _roots(word)[0] in quoted and self.english))
        holds = not is_faulty and not any(map(self._is_content, added))
        takes_back = denies(claim.texts) or not (listed("stopping") | listed("undoing")).isdisjoint(claim.texts)
        return Support(holds, [*(quotes or ()), *claim.quoted, *stated], claim.places, takes_back)

    def _is_content(self, word: str) -> bool:
        return word[0].isalnum() and word not in _note_words(self.english)

    def _aligned(self, written: Sequence[str], scopes: Sequence[Stretch]) -> list[Taken]:
        first, last = (
            min(scope.start for scope in scopes),
            min(max(scope.end for scope in scopes), len(self.talk.words)),
        )
        said = [""] * (last - first)
        for start, end in scopes:
            said[start - first : end - first] = self.talk.said[start:end]
        if self.english:
            written = [*self._as_spoken(written, said, self.talk.words[first:last])]
        aligned = Aligner(said, _Forms(written, self.english)).align(written)
        return [word if word.at is None else word._replace(at=word.at + first) for word in aligned]

    def _as_spoken(self, written: Sequence[str], said: Sequence[str], words: Sequence[Word]) -> Iterator[str]:
        """ "140" may have been "one forty", and "hypertension" may have been "high blood pressure"."""
        heard = f" {' '.join(said)} "
        joined = {
            in_digits(amount.value): " ".join(w.text for w in words[amount.start : amount.end] if w.number is not None)
            for amount in find_amounts(words, 0, len(words))
            if amount.value >= 0
        }
        for word in written:
            ways = [word, joined.get(word), abbreviations().get(word), *table("terms")["said_as"].get(word, ())]
            spoken = next((way for way in ways if way and f" {way} " in heard), word)
            yield from ["he"] if word == "she" else ["his"] if word == "her" else spoken.split()


class _Forms:
    """For the aligner: which of a statement's words each spoken word could have become."""

    def __init__(self, written: Sequence[str], english: bool) -> None:
        self._written = {word: _roots(word)[:1] if english else (word,) for word in written if word != ","}
        self._english = english
        self.joining: Collection[str] = _note_words(english)

    def forms(self, word: str) -> tuple[str, ...]:
        roots = _roots(word) if self._english and word else (word,)
        return word if word != "," else "", *(each for each, [root] in self._written.items() if root in roots)


@lru_cache(maxsize=50_000)
def _roots(word: str) -> tuple[str, ...]:
    """Its own, and then those of the ways in which a note may write it."""
    if unit := unit_at([word], 0):
        return (str(unit[0]),)
    others = [table("wording")["written"].get(word, word), *abbreviations().get(word, "").split()]
    return tuple(Stemmer("english").stemWords([word.removesuffix("'s"), *others]))


@cache
def _note_words(english: bool) -> frozenset[str]:
    if not english:
        return frozenset(table("terms")["added_elsewhere"].split())
    listed_words = (table("wording")["joining"] + table("terms")["added"]).split()
    return frozenset([*listed_words, *cues("function_words"), ",", "-", "/", ":"])
