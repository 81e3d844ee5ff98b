"""Checks that a statement denies what the speech denies, and nothing else."""

from itertools import dropwhile, takewhile

from clinscribe.language.vocabulary import cues
from clinscribe.record.checks.evidence import Claim
from clinscribe.record.lexicon import denies, listed

_CLOSE, _IN_A_LIST = 6, 18


def added_negation(claim: Claim) -> bool:
    """The statement denies something that neither its own clause nor the reply denies."""
    following = [*dropwhile(lambda word: not denies([word.text]), claim.words)]
    if not following or following[0].at is not None:
        return False
    said = claim.talk.said
    denied = next((w.at for w in following if w.at is not None and _is_content(w.text)), claim.places[-1])
    clause = [
        word
        for side in (claim.before(denied, _IN_A_LIST), range(denied + 1, claim.stretches[-1].end))
        for word in takewhile(lambda word: word not in listed("contrasts"), map(said.__getitem__, side))
    ]
    reply = _reply(claim)
    if denies(heard := [*clause, said[denied], *reply]) or not listed("implied_negations").isdisjoint(heard):
        return False
    # "Fever or cough?" "Just the cough."
    others = {word for word in clause if _is_content(word)}.difference(claim.texts)
    return {"just", "only"}.isdisjoint(reply[:2]) or others.isdisjoint(reply)


def lost_negation(claim: Claim) -> bool:
    """A word is taken from just after a negation, and the statement denies nothing."""
    if denies(claim.texts) or not listed("written_negations").isdisjoint(claim.texts):
        return False
    return any(_is_negated(claim, at) for at in claim.places if _is_content(claim.talk.said[at]))


def wrong_answer(claim: Claim) -> bool:
    """A question is no fact until it is answered, and then only the way that it was answered."""
    if claim.reply is None:
        return False
    reply, said = _reply(claim), claim.talk.said
    is_denial = denies(claim.texts) or "declines" in claim.texts
    refuses = denies(reply[: 3 if reply[:1] in (["i"], ["i've"]) else 1])
    if claim.texts[0] in ("will", "continue"):
        return refuses and not is_denial and said[claim.stretches[-1].end - 1] == "?"
    if any(denies([word]) and listed("unsure") & {*reply[at + 1 : at + 3]} for at, word in enumerate(reply[:3])):
        return listed("unsure").isdisjoint(claim.texts) and "of" not in reply[:6]  # but "not that I know of"
    if reply and denies(said[at] for at in claim.before(claim.places[-1], _IN_A_LIST)):
        return False  # "No fever?" is as well confirmed by "no" as by "yes"
    named = [at for at in range(*claim.reply) if said[at] in claim.texts and _is_content(said[at])]
    verdicts = {_verdict(claim, at) for at in named}
    if is_denial:
        agrees = not listed("agreeing").isdisjoint(reply[:1]) and not denies(reply)
        opens_with_it = bool(reply) and reply[0] in claim.texts and _is_content(reply[0]) and not denies(reply[:3])
        return not reply or "yes" in verdicts or agrees or opens_with_it or reply[:2] == ["no", "yes"]
    # "Nausea or diarrhea?" "Just the diarrhea."
    is_too_much = reply[:1] in (["just"], ["only"]) and bool(named) and not {"or", "and"}.isdisjoint(claim.texts)
    return not reply or "no" in verdicts or is_too_much or (refuses and not named)


def _verdict(claim: Claim, at: int) -> str | None:
    """What a reply says of one thing that it names: "tingling, yes", "just the cough", "no fever"."""
    said = claim.talk.said
    following = [word for word in said[at + 1 : at + 4] if word != ","][:2]
    if following[:1] in (["yes"], ["yeah"]) or {"just", "only"} & {said[before] for before in claim.before(at, 2)}:
        return "yes"
    return "no" if _is_negated(claim, at) else None


def _reply(claim: Claim) -> list[str]:
    words = (word for word in claim.talk.said[slice(*claim.reply or (0, 0))] if word[0].isalnum())
    return [*dropwhile(listed("interjections").__contains__, words)]


def _is_content(word: str) -> bool:
    return word[0].isalnum() and word not in cues("function_words") and word not in listed("clause_openers")


def _is_negated(claim: Claim, at: int) -> bool:
    """A negation reaches over linking words and along a list. Without punctuation, it seldom reaches further."""
    said, in_a_list = claim.talk.said, False
    if [word for word in said[at + 1 : at + 4] if word not in (",", ":")][:2] in (["no", "."], ["none", "."]):
        return True
    for before in claim.before(at, _CLOSE):
        word = said[before]
        if word == "except" and word not in claim.texts:
            return not denies(said[earlier] for earlier in claim.before(before, _IN_A_LIST))
        if denies([word]):
            is_slip = word == "no" and before > 1 and (said[at][0].isdecimal() or said[at] in ("left", "right"))
            return said[before - 1] != "why" and word != "free" and not is_slip
        in_a_list |= word == "or"
        if word == "," and said[before - 1] in ("really", "wasn't", "haven't", "don't", "didn't"):
            continue  # a hesitation
        if word in listed("clause_openers") or not (in_a_list or word in listed("negation_links")):
            break
    return False
