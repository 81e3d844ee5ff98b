"""Checks a statement against the speech. Its words were all said, but they may have been put together wrongly."""

from collections.abc import Callable, Iterator
from itertools import pairwise, takewhile, zip_longest

from clinscribe.language.units import Unit, unit_at
from clinscribe.language.vocabulary import cues
from clinscribe.record.evidence import Claim
from clinscribe.record.lexicon import listed, table
from clinscribe.record.polarity import added_negation, lost_negation, wrong_answer

_NEAR, _IN_A_CLAUSE = 8, 14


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
                "person": _wrong_person,
                "condition": _lost_condition,
                "start": _false_start,
            }

    def fault(self, claim: Claim) -> str | None:
        """The first kind of thing that the statement gets wrong."""
        return next((kind for kind, check in self._checks.items() if check(claim)), None)

    def _wrong_drug(self, claim: Claim) -> bool:
        """A dose is taken from beside one drug's name, and written beside another's."""
        said, name = claim.talk.said, None
        for word, following in pairwise(claim.words):
            if word.at is not None and self._is_name(word.text):
                name = word.at
            elif name is not None and word.at is not None and word.text[0].isdecimal():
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
        later = (n for n in range(at + 1, min(at + _NEAR + 1, len(said))) if spoken[n].number is not None)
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
    found = unit_at([*words, *[""] * 6], 0)
    return found[0] if found else None


def _wrong_person(claim: Claim) -> bool:
    """What is said of a relative must name one. A child may be the patient, so the model alone judges those."""
    if not listed("relatives").isdisjoint(claim.texts):
        return False
    said = claim.talk.said
    first = next((at for at in claim.places if said[at] not in cues("function_words")), claim.places[0])
    for at in claim.before(first, _NEAR):
        if said[at] in listed("relatives") - listed("children"):
            verb = next((word for word in said[at + 1 : at + 6] if word not in (",", "he", "she", "also", "who")), "")
            return verb in listed("having")
        if said[at] in listed("clause_openers") - {"and", "he", "she"}:
            break
    # The answer to "Anything in the family?" is the patient's own only if they say so.
    lead = said[max(first - _IN_A_CLAUSE, 0) : first]
    since = lead[lead.index("family") :] if "family" in lead else ["i"]
    return claim.texts[:4] == ["he", "has", "a", "history"] and {"i", "i've", "i'm", "you", "your"}.isdisjoint(since)


def _false_start(claim: Claim) -> bool:
    """A drug that goes on is not started."""
    said = {word for stretch in claim.stretches for word in claim.talk.said[slice(*stretch)]}
    says_start = claim.texts[:2] == ["will", "start"]
    return says_start and listed("starting").isdisjoint(said) and not listed("continuing").isdisjoint(said)


def _lost_condition(claim: Claim) -> bool:
    """What will be done only on a condition must keep it."""
    opening = claim.texts[2:3] if claim.texts[:2] == ["he", "was"] else claim.texts[:1]
    if listed("orders").isdisjoint(opening) or not listed("hedges").isdisjoint(claim.texts):
        return False
    said = claim.talk.said

    def in_clause(positions: Iterator[int]) -> Iterator[int]:
        return takewhile(lambda at: said[at] not in ("so", "okay", "but", "alright", "and"), positions)

    # A condition that follows counts only in a sentence that is seen to end: in run-on speech it may open the next.
    following = [*claim.after(claim.places[-1], _NEAR)]
    following = following[:2] if len(following) < _NEAR else []
    reach = _IN_A_CLAUSE * (2 if "call" in claim.texts or "touch" in claim.texts else 1)
    return any(
        (said[at] in listed("conditions") or said[at : at + 2] in (["should", "it"], ["should", "that"]))
        and said[at - 1] not in ("see", "know", "check", "out", "me", "even", "sure")
        and listed("courtesies").isdisjoint(said[at + 1 : at + 4])
        for at in (*in_clause(claim.before(claim.places[0], reach)), *in_clause(iter(following)))
    )
