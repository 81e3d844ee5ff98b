"""Checks a statement against the speech. Its words were all said, but they may have been put together wrongly."""

from collections.abc import Callable
from itertools import pairwise, zip_longest

from clinscribe.language.units import Unit, unit_at
from clinscribe.record.checks.evidence import Claim
from clinscribe.record.checks.meaning import lost_condition, lost_hedge, wrong_person, wrong_time
from clinscribe.record.checks.polarity import added_negation, lost_negation, wrong_answer
from clinscribe.record.lexicon import listed, table

_CORRECTED_WITHIN = 12


class Checker:
    """`is_common` tells everyday words from drugs' names. Most checks need to know the language."""

    def __init__(self, english: bool, is_common: Callable[[str], bool]) -> None:
        self._is_common = is_common
        self._checks: dict[str, Callable[[Claim], bool]] = {
            "negation": added_negation,
            "side": _wrong_side,
            "lost negation": lost_negation,
        }
        if english:
            self._checks |= {
                "answer": wrong_answer,
                "number": _wrong_number,
                "drug": self._wrong_drug,
                "person": wrong_person,
                "condition": lost_condition,
                "time": wrong_time,
                "hedge": lost_hedge,
            }

    def fault(self, claim: Claim) -> str | None:
        """The first kind of thing that the statement gets wrong."""
        return next((kind for kind, check in self._checks.items() if check(claim)), None)

    def _wrong_drug(self, claim: Claim) -> bool:
        """A dose is taken from beside one drug's name, and written beside another's."""
        said, is_named = claim.talk.said, False
        for word, following in pairwise(claim.words):
            if word.at is not None and self._is_name(word.text):
                is_named = True
            elif is_named and word.at is not None and word.text[0].isdecimal():
                beside = [*claim.before(word.at, 3)]
                if said[word.at + 2 : word.at + 3] == ["of"]:
                    beside = [*claim.after(word.at, 4)]
                owner = next((at for at in beside if self._is_name(said[at])), None)
                is_dose = following.text in listed("dose_units")
                if is_dose and owner is not None and said[owner] not in claim.texts:
                    return True
        return False

    def _is_name(self, word: str) -> bool:
        return len(word) > 4 and word.isalpha() and not self._is_common(word) and word not in listed("dose_units")


def _wrong_side(claim: Claim) -> bool:
    """A side must have been said, must not have been corrected, and must not belong to something else."""
    sides, said = {word: side for side, names in table("cues")["sides"].items() for word in names}, claim.talk.said
    spoken = [at for part in claim.stretches for at in range(*part) if said[at] in sides and said[at - 1] != "all"]
    for word, following in zip_longest(claim.words, claim.words[1:]):
        if word.text not in sides:
            continue
        others = [at for at in spoken if sides[said[at]] != sides[word.text]]
        if word.at is None:
            return len(others) == len(spoken)
        part = following.at if following and following.at != word.at + 1 else None
        if claim.is_rejected(word.at) or any(
            claim.is_corrected(word.at, other) or (part and other not in claim.places and 0 < part - other <= 2)
            for other in others
        ):
            return True
    return False


def _wrong_number(claim: Claim) -> bool:
    """A number must be taken whole, with its own sign and unit, and not be one that was corrected or replaced."""
    spoken, said = claim.talk.words, claim.talk.said
    for position, (word, following) in enumerate(zip_longest(claim.words, claim.words[1:])):
        if (at := word.at) is None or spoken[at].number is None:
            continue
        left_out = [n for n in (*claim.before(at, 1), *claim.after(at, 1)) if n not in claim.places]
        is_part = any(spoken[n].spelled and spoken[at].spelled and said[n] != word.text for n in left_out)
        is_unsigned = at - 1 in left_out and said[at - 1] in ("minus", "negative")
        later = (n for n in range(at + 1, min(at + _CORRECTED_WITHIN + 1, len(said))) if spoken[n].number is not None)
        is_corrected = any(said[n] != word.text and claim.is_corrected(at, n) for n in later)
        was_former = at - 1 in left_out and said[at - 1] == "from" and claim.texts[position - 1] == "to"
        if is_part or is_unsigned or is_corrected or was_former or claim.is_rejected(at):
            return True
        if following and following.at != at + 1:
            own, given = _unit(said[at + 1 : at + 5]), _unit([following.text])
            if following.text[0].isdecimal() or (own and given and own != given):
                return True
    return False


def _unit(words: list[str]) -> Unit | None:
    found = unit_at(words, 0)
    return found[0] if found else None
