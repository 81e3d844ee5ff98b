"""An order's description and structured details, from the words chosen for it."""

from collections.abc import Sequence
from itertools import pairwise

from clinscribe.language.amounts import Amount, find_amounts
from clinscribe.language.talk import Talk
from clinscribe.language.vocabulary import cues
from clinscribe.orders.local.last_word import DOSING
from clinscribe.orders.local.mentions import Mention
from clinscribe.orders.local.parts import Part
from clinscribe.orders.result import Details

_NAME_KEYS = {"medication": "drug", "lab": "test", "imaging": "modality"}
# In the order that a prescription is written.
KEYS = {
    "strength": "strength",
    "form": "form",
    "dose": "dose",
    "route": "route",
    "site": "site",
    "freq": "frequency",
    "prn": "as_needed",
    "dur": "duration",
    "when": "timing",
    "note": "note",
    "if": "condition",
}


def description(talk: Talk, name: Mention, action: str, parts: Sequence[Part]) -> str:
    def place(part: Part) -> tuple[int, int]:
        if part.role == "site" and name.kind != "medication" and talk.said[part.start] not in cues("lead_ins"):
            return -2, part.start
        # The steps of a taper keep their own frequencies and durations.
        is_step = part.role in DOSING and _is_schedule(parts)
        return list(KEYS).index("dose" if is_step else part.role), part.start

    pieces = [((-1, 0), talk.wording(name.start, name.end))]
    pieces += [(place(part), talk.wording(part.start, part.end)) for part in parts]
    return "stop " * (action == "stop") + " ".join(text for _, text in sorted(pieces))


def details(talk: Talk, name: Mention, parts: Sequence[Part]) -> Details:
    found: Details = {}
    if name.kind in _NAME_KEYS:
        found[_NAME_KEYS[name.kind]] = talk.wording(name.start, name.end)
    if _is_schedule(parts):
        found["dosing"] = " ".join(_plain(talk, part) for part in parts if part.role in DOSING)
        parts = [part for part in parts if part.role not in DOSING]
    for role, key in KEYS.items():
        chosen = [part for part in parts if part.role == role]
        if not chosen:
            continue
        if role == "dose":
            found |= _dose(talk, chosen[0]) or {"dosing": _plain(talk, chosen[0])}
        elif role == "prn":
            found[key] = True
        elif role == "site":
            found |= _site(talk, chosen)
        else:
            is_interval = role == "when" and name.kind == "followup"
            texts = (_plain(talk, part, trimmed=is_interval or role == "dur") for part in chosen)
            found["interval" if is_interval else key] = ", ".join(texts)
    return found


def _is_schedule(parts: Sequence[Part]) -> bool:
    return sum(part.role == "dose" for part in parts) > 1 or any(part.role == "step" for part in parts)


def _plain(talk: Talk, part: Part, trimmed: bool = False) -> str:
    """With its numbers in digits, unless two in a row leave doubt about how they join."""
    start = part.start
    while trimmed and start < part.end - 1 and talk.said[start] in cues("lead_ins"):
        start += 1
    is_clear = not any(first.spelled and second.spelled for first, second in pairwise(talk.words[start : part.end]))
    return talk.wording(start, part.end, in_digits=is_clear)


def _dose(talk: Talk, part: Part) -> Details | None:
    """None unless the words are one amount or one range, and nothing else that could alter it."""
    found = find_amounts(talk.words, part.start, part.end)
    amounts = [amount for amount in found if not (amount.unit and amount.unit.of.dimension == "time")]
    start = part.start
    if amounts[1:] and amounts[0].value == amounts[1].value >= 100 and amounts[0].end == amounts[1].start:
        start = amounts.pop(0).end  # a stutter
    if not amounts or len(amounts) > 2 or (amounts[1:] and not _is_range(talk, *amounts)):
        return None
    if talk.said[start : amounts[0].start] not in ([], ["a"], ["about"], ["just"], ["only"]):
        return None  # "up to 40", "an extra 20"
    last = amounts[-1]
    rest = [word for word in talk.said[last.end : part.end] if word not in ("-", "a", "an", "of")]
    if rest[1:] or not cues("dose_forms").issuperset(rest):
        return None
    # "Two fifty" is 250, but "ten forty" may be a combination, and "one ten milligram tablet" is one tablet.
    is_joined = talk.words[last.head].spelled and last.value >= 100 > (talk.words[last.head].number or 0)
    if is_joined and (rest or last.value >= 1000):
        return None
    dose: Details = {"dose": _number(amounts[0])}
    if amounts[1:]:
        dose["dose_max"] = _number(last)
    if last.unit or rest:
        dose["unit"] = str(last.unit or rest[0])
    return dose


def _is_range(talk: Talk, low: Amount, high: Amount) -> bool:
    is_linked = talk.said[low.end : high.start] in (["to"], ["or"], ["-"])
    return is_linked and low.value < high.value <= 4 * low.value and low.unit in (None, high.unit)


def _number(amount: Amount) -> float:
    return int(amount.value) if amount.value == int(amount.value) else amount.value


def _site(talk: Talk, parts: Sequence[Part]) -> Details:
    """A side is given only where it opens the one place that was named."""
    found: Details = {"site": ", ".join(_plain(talk, part, trimmed=True) for part in parts)}
    first, _, place = str(found["site"]).partition(" ")
    side = {"left": "left", "right": "right"}.get(first.lower()) or "both" * (first.lower() in cues("both_sides"))
    if not side or parts[1:] or {"and", "or", "on", "at", "there", "over"} & set(place.lower().split()):
        return found
    return {"site": place, "side": side} if place else {"side": side}
