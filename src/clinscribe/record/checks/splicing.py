"""Checks that only an LLM's English needs, since it may add more words and join them more freely."""

from itertools import pairwise

from clinscribe.language.vocabulary import cues, holds_any, stems
from clinscribe.record.checks.evidence import Claim
from clinscribe.record.lexicon import denies, table

_FURTHEST_JOIN, _IN_A_CLAUSE = 25, 4  # words


def changes_meaning(claim: Claim) -> bool:
    return _adds_an_act(claim) or _drops_an_act(claim) or _skips_an_amount(claim) or _drops_good_news(claim)


def _adds_an_act(claim: Claim) -> bool:
    """ "Continue", "declined" or "allergy" may be added only where something was said that means it."""
    said = {word for stretch in claim.quoted for word in claim.talk.said[slice(*stretch)]}
    added = {word.text for word in claim.words if word.at is None} - said
    acts = (act for act in table("terms")["acts"] if added.intersection(act["written"].split()))
    return any(
        ("said" in act and said.isdisjoint(act["said"].split())) or said.intersection(act.get("unless", "").split())
        for act in acts
    )


def _drops_an_act(claim: Claim) -> bool:
    """What was said to be stopped, refused or an allergy must stay so."""
    said, named = claim.talk.said, (at for at in claim.places if stems(claim.talk.said[at]))
    leading = {said[before] for at in named for before in claim.before(at, _IN_A_CLAUSE) if before not in claim.places}
    return not denies(claim.texts) and any(
        not leading.isdisjoint(act["said"].split()) and set(claim.texts).isdisjoint(act["written"].split())
        for act in table("terms")["kept"]
    )


def _skips_an_amount(claim: Claim) -> bool:
    """A number or a frequency is joined to a word across another one, which is the likelier to belong there."""
    talk, often = claim.talk, table("terms")["frequencies"].split()

    def is_amount(at: int) -> bool:
        return talk.words[at].number is not None or talk.said[at] in often

    for first, second in pairwise(word.at for word in claim.words if word.at is not None):
        if not 1 < second - first <= _FURTHEST_JOIN or not (is_amount(second) or talk.said[second] in ("a", "per")):
            continue
        is_replaced = holds_any(talk.said[first + 1 : second], (*cues("order_corrections"), "no", "not", "from"))
        taken = {talk.said[at] for at in claim.places}
        if not is_replaced and any(is_amount(at) and talk.said[at] not in taken for at in range(first + 1, second)):
            return True
    return False


def _drops_good_news(claim: Claim) -> bool:
    """ "My chest is fine" lends no word to "chest pain"."""
    said, sound = claim.talk.said, cues("sound") | {"okay", "good"}
    is_called_sound = (
        said[at + 1 : at + 2] in (["is"], ["are"], ["feels"], ["feel"]) and not sound.isdisjoint(said[at + 2 : at + 3])
        for at in claim.places
        if stems(said[at])
    )
    return any(is_called_sound) and sound.isdisjoint(claim.texts) and not denies(claim.texts)
