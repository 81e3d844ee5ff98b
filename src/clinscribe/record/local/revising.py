"""Reads the statements together: nothing that was taken back, nothing against the rest, and nothing twice."""

import re
from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import pairwise

from clinscribe.language.talk import Talk
from clinscribe.language.vocabulary import stems
from clinscribe.record.lexicon import UNDO, denies, listed
from clinscribe.record.local.choosing import Choice

_COMPLAINT, _PLAN, _FAMILY, _ALLERGIES = "chief_complaint", "treatment_recommendations", "family_history", "allergies"
_SYMPTOMS = (_COMPLAINT, "present_illness", "review_of_systems")
_DENIAL = re.compile(r"(?:he )?(?:denies|has not had|no family history of) (.+)")
_NO_ALLERGIES = re.compile(r"(?:he )?(?:(?:has )?no|denies)(?: any)?(?: known)? allergies")
_RETRACTION_REACH = 40


def revise(choices: Sequence[Choice], talk: Talk) -> list[Choice]:
    for choice in [*_taken_back_by_name(choices), *_taken_back_at_once(choices, talk)]:
        choice.why = "retracted"
    kept = [choice for choice in choices if choice.field != UNDO or choice.why == "unclear"]
    for why, find in (
        ("conflicting", _contradicted),
        ("conflicting", _denying_a_named_allergy),
        ("conflicting", _on_the_other_side),
        ("repeated", _repeats),
    ):
        for choice in [*find([choice for choice in kept if not choice.why])]:
            choice.why = why
    return kept


def _taken_back_by_name(choices: Sequence[Choice]) -> Iterator[Choice]:
    """What already says to stop or avoid the thing stands."""
    for at, undoing in enumerate(choices):
        says_forget = undoing.field == _PLAN and not listed("undoing").isdisjoint(undoing.claim.texts[:5])
        if says_forget or (undoing.field == UNDO and not undoing.why):
            named = {(stem, False) for stem, denied in undoing.content if not denied} - {
                ("forget", False),
                ("cancel", False),
            }
            standing = (choice for choice in choices[:at] if choice.field != UNDO and not choice.why)
            earlier = [choice for choice in standing if named and named <= choice.content and not choice.stance.stops]
            yield from (choice for choice in earlier if choice.field == earlier[-1].field)


def _taken_back_at_once(choices: Sequence[Choice], talk: Talk) -> Iterator[Choice]:
    """ "Cancel that" takes back the last plan, unless it only corrects a detail within one."""
    plans = sorted((c for c in choices if c.field == _PLAN and c.why != "minor"), key=lambda c: c.claim.places[0])
    starts = [plan.claim.places[0] for plan in plans]
    for at in range(1, len(talk.said)):
        cues = {" ".join(talk.said[at : at + size]) for size in (2, 3)} & listed("second_thoughts")
        if cues and talk.speakers[at] >= 0 and talk.said[at - 1] not in ("don't", "not", "you", "to", "won't", "if"):
            last = plans[: bisect_left(starts, at)][-1:]
            yield from (plan for plan in last if 0 < at - plan.claim.places[-1] < _RETRACTION_REACH)


def _contradicted(choices: Sequence[Choice]) -> Iterator[Choice]:
    """A plain denial of what is reported elsewhere. Keeping it would hide the finding."""
    reported: dict[tuple[bool, str], list[list[str]]] = defaultdict(list)
    related = [choice for choice in choices if choice.field in (*_SYMPTOMS, _FAMILY)]
    for choice in related:
        said = [stem for stem in _stems(choice.claim.texts) if (stem, True) not in choice.content]
        for stem in set(said):
            reported[choice.field == _FAMILY, stem].append(said)
    for choice in related:
        denial = _DENIAL.fullmatch(" ".join(choice.claim.texts))
        for item in re.split(" , | or ", denial[1]) if denial else ():
            phrase = _stems(item.removeprefix("or ").removeprefix("any ").split())
            others = reported[choice.field == _FAMILY, phrase[0]] if phrase and phrase != ["pain"] else []
            if any(f" {' '.join(phrase)} " in f" {' '.join(other)} " for other in others):
                yield choice


def _denying_a_named_allergy(choices: Sequence[Choice]) -> Iterator[Choice]:
    """A narrower denial, such as "no drug allergies" or "no other allergies", may be true beside one."""
    own = {choice: " ".join(choice.claim.texts) for choice in choices if choice.field == _ALLERGIES}
    if any("allerg" in text and not denies(text.partition("allerg")[0].split()) for text in own.values()):
        yield from (choice for choice, text in own.items() if _NO_ALLERGIES.fullmatch(text))


def _stems(words: Sequence[str]) -> list[str]:
    return [stem for word in words for stem in sorted(stems(word))]


def _on_the_other_side(choices: Sequence[Choice]) -> Iterator[Choice]:
    """A complaint about one side, where the rest of the visit is about the other."""
    counts = Counter(pair for choice in choices if choice.field != _COMPLAINT for pair in pairwise(choice.claim.texts))
    other = {"left": "right", "right": "left"}
    for choice in choices:
        sided = (pair for pair in pairwise(choice.claim.texts) if pair[0] in other and choice.field == _COMPLAINT)
        if any(counts[other[side], part] > 2 * counts[side, part] + 1 for side, part in sided):
            yield choice


def _repeats(choices: Sequence[Choice]) -> Iterator[Choice]:
    """A statement goes if a fuller one in its field has all its words."""
    holding: dict[tuple[str, object], list[Choice]] = defaultdict(list)
    for choice in sorted(choices, key=lambda choice: (-len(choice.content), -choice.confidence)):
        lists = [holding[choice.field, stem] for stem in choice.content]
        if any(choice.content <= other.content and choice.stance == other.stance for other in min(lists, key=len)):
            yield choice
        else:
            for others in lists:
                others.append(choice)
