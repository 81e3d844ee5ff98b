"""Assertions that the words beside an entity plainly rule out."""

from collections.abc import Container, Sequence

from clinscribe.entities.syllables import table
from clinscribe.language.grounding import Stretch
from clinscribe.language.vocabulary import cues
from clinscribe.language.word import Word

_LONGEST_LIST, _TO_AN_ANSWER = 15, 40  # words


def is_denied(words: Sequence[Word], place: Stretch, in_entities: Container[int]) -> bool:
    """A denial reaches over linking words, and along a list of entities that has an "or"."""
    listed, in_a_list = table("denials"), False
    for at in reversed(range(max(place.start - _LONGEST_LIST, 0), place.start)):
        word = words[at].text
        in_a_list |= word == "or"
        if words[at].turn != words[place.start].turn:
            break
        if word in listed["denials"] or (word == "t" and words[at - 2].text in listed["contracted"]):
            return True
        if not (word in listed["links"] or (in_a_list and (word == "," or at in in_entities))):
            break
    return False


def is_undenied(words: Sequence[Word], place: Stretch) -> bool:
    """In English, nothing nearby that could make it absent."""
    near = {word.text for word in words[max(place.start - _TO_AN_ANSWER, 0) : place.end + _TO_AN_ANSWER]}
    is_english = not near.isdisjoint({"i", *cues("only_english")})
    return is_english and near.isdisjoint({*cues("negations"), *table("denials")["implied"]})
