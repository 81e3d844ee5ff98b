"""Checks that an English statement keeps whose fact it is, whether it still holds, and how firmly it was meant."""

from collections.abc import Iterable, Iterator
from itertools import pairwise, takewhile

from clinscribe.language.vocabulary import cues, holds_any
from clinscribe.record.checks.evidence import Claim
from clinscribe.record.lexicon import listed

_NEAR, _IN_A_CLAUSE = 8, 14
_FIRST_PERSON = frozenset(("i", "i've", "i'm", "mine"))


def wrong_person(claim: Claim) -> bool:
    """A child may be the patient, so the model alone judges what is said of children."""
    said, others = claim.talk.said, listed("relatives") - listed("children")
    if not listed("relatives").isdisjoint(claim.texts):
        # "My mother has glaucoma, and I have cataracts."
        relative = max((at for at in claim.places if said[at] in others), default=len(said))
        since = said[relative : claim.places[-1]]
        is_own = any(a == "mine" or (a in _FIRST_PERSON and b in ("have", "had", "take")) for a, b in pairwise(since))
        return is_own and claim.texts[0] == "his" and "he" not in claim.texts
    following = [said[at].removesuffix("'s") for at in claim.after(claim.places[-1], 3)]
    if following[:2] in (["is", "my"], ["are", "my"]) and not others.isdisjoint(following):
        return True
    first = next((at for at in claim.places if said[at] not in cues("function_words")), claim.places[0])
    for at in claim.before(first, _NEAR):
        if said[at] in others:
            verb = next((word for word in said[at + 1 : at + 6] if word not in (",", "he", "she", "also", "who")), "")
            return verb in listed("having")
        if said[at] in listed("clause_openers") - {"and", "he", "she"}:
            break
    # The answer to "Anything in the family?" is the patient's own only if they say so.
    lead = said[max(first - _IN_A_CLAUSE, 0) : first]
    is_unclaimed = "family" in lead and (_FIRST_PERSON | {"you", "your"}).isdisjoint(lead[lead.index("family") :])
    return is_unclaimed and claim.texts[:4] == ["he", "has", "a", "history"]


def wrong_time(claim: Claim) -> bool:
    """A drug that goes on is not started, and one that was given up is not taken."""
    said = [word for stretch in claim.stretches for word in claim.talk.said[slice(*stretch)]]
    if claim.texts[:2] == ["will", "start"]:
        return listed("starting").isdisjoint(said) and not listed("continuing").isdisjoint(said)
    lead = claim.talk.said[max(claim.places[0] - 4, 0) : claim.places[-1]]
    was_given_up = holds_any(lead, (cue for cue in listed("given_up") if cue not in " ".join(claim.texts)))
    return claim.texts[:2] in (["he", "takes"], ["he", "smokes"]) and was_given_up


def lost_hedge(claim: Claim) -> bool:
    """What might be done is no plan, and what the patient fears is no diagnosis."""
    lead = [claim.talk.said[at] for at in claim.before(claim.places[0], 4)]
    if claim.texts[0] == "likely":
        return claim.talk.speakers[claim.places[0]] < 0 and not listed("guessing").isdisjoint(lead)
    is_firm = claim.texts[0] == "will" and (listed("hedges") | listed("maybe")).isdisjoint(claim.texts)
    return is_firm and not listed("maybe").isdisjoint(lead)


def lost_condition(claim: Claim) -> bool:
    """What will be done only on a condition must keep it."""
    opening = claim.texts[2:3] if claim.texts[:2] == ["he", "was"] else claim.texts[:1]
    if listed("orders").isdisjoint(opening) or not listed("hedges").isdisjoint(claim.texts):
        return False
    said = claim.talk.said

    def in_clause(positions: Iterable[int]) -> Iterator[int]:
        return takewhile(lambda at: said[at] not in ("so", "okay", "but", "alright", "and"), positions)

    # A condition that follows counts only in a sentence that is seen to end: in run-on speech it may open the next.
    following = [*claim.after(claim.places[-1], _NEAR)]
    following = following[:2] if len(following) < _NEAR else []
    # Advice to call comes after a list of warning signs.
    reach = _IN_A_CLAUSE * (2 if "call" in claim.texts or "touch" in claim.texts else 1)
    return any(
        (said[at] in listed("conditions") or said[at : at + 2] in (["should", "it"], ["should", "that"]))
        and said[at - 1] not in ("see", "know", "check", "out", "me", "even", "sure")
        and listed("courtesies").isdisjoint(said[at + 1 : at + 4])
        for at in (*in_clause(claim.before(claim.places[0], reach)), *in_clause(following))
    )
