"""Which of an order's parts hold, when some were corrected or said twice."""

from collections.abc import Sequence
from itertools import pairwise

from clinscribe.language.talk import Talk
from clinscribe.language.vocabulary import cues, ends_with_any, holds_any
from clinscribe.orders.local.parts import Part, meaning

DOSING = ("dose", "step", "freq", "dur")

_CORRECTION_REACH = 6
_WIDEST_GAP = 8  # words between the parts of one course


def replaced_parts(talk: Talk, parts: Sequence[Part]) -> list[Part]:
    replaced = [part for part in parts if part.role == "old"]
    for role in ("dose", "strength", "route", "freq", "dur", "site", "when"):
        for earlier, later in pairwise(part for part in parts if part.role == role):
            if _is_rejected(talk, later):
                replaced.append(later)
            if _is_rejected(talk, earlier) or _is_corrected(talk, earlier, later):
                replaced.append(earlier)
    return list(dict.fromkeys(replaced))


def _words(talk: Talk, start: int, end: int) -> list[str]:
    return [word for word in talk.said[max(start, 0) : end] if word[0].isalnum()]


def _is_rejected(talk: Talk, part: Part) -> bool:
    before = _words(talk, part.start - 2, part.start)
    return (part.role in DOSING and before[-1:] == ["from"]) or ends_with_any(before, cues("rejections"))


def _is_corrected(talk: Talk, earlier: Part, later: Part) -> bool:
    denial = " ".join(["not", *_words(talk, earlier.start, earlier.end)])
    if holds_any(_words(talk, earlier.end, later.end), [denial]):
        return True  # "daily. No, not daily, weekly"
    if _is_rejected(talk, later):
        return False
    between = _words(talk, max(earlier.end, later.start - _CORRECTION_REACH), later.start)
    if holds_any(between, cues("order_corrections")) and not holds_any(between, ("and actually", "then")):
        return not meaning(talk, earlier) <= meaning(talk, later)
    # One part of the body on the other side, with nothing to say that both are meant.
    differs_in_side = meaning(talk, earlier) ^ meaning(talk, later) == {"left", "right"}
    return differs_in_side and {"and", "also", "too", "both", "well", "plus"}.isdisjoint(
        talk.said[earlier.end : later.end + 2]
    )


def without_repeats(talk: Talk, parts: Sequence[Part]) -> list[Part]:
    """Drops a part that says no more than another of its role, unless it is a step of a course such as a taper."""
    kept = _course(talk, [part for part in parts if part.role in DOSING])
    for part in sorted(parts, key=lambda part: -len(meaning(talk, part))):
        if not any(part.role == other.role and meaning(talk, part) <= meaning(talk, other) for other in kept):
            kept.append(part)
    return sorted(kept, key=lambda part: part.start)


def _course(talk: Talk, parts: Sequence[Part]) -> list[Part]:
    """The longest run of parts that has steps, with the words that lead from one to the next."""
    runs: list[list[Part]] = []
    for part in parts:
        if not runs or part.start - runs[-1][-1].end > _WIDEST_GAP:
            runs.append([])
        else:
            between = range(runs[-1][-1].end, part.start)
            runs[-1] += [Part("step", at, at + 1) for at in between if talk.said[at] == "then"][:1]
        runs[-1].append(part)

    def has_steps(run: list[Part]) -> bool:
        doses = {frozenset(meaning(talk, part)) for part in run if part.role == "dose"}
        roles = [part.role for part in run]
        return len(doses) > 1 or ("step" in roles and len(set(roles)) < len(roles))

    return max(filter(has_steps, reversed(runs)), key=len, default=[])
