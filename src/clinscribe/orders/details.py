"""An order's description and structured details, from the words chosen for it."""

from collections.abc import Sequence

from clinscribe.language.amounts import Amount, find_amounts
from clinscribe.language.numbers import in_digits
from clinscribe.language.vocabulary import cues
from clinscribe.orders.mentions import Mention
from clinscribe.orders.parts import Part
from clinscribe.orders.result import Details
from clinscribe.orders.talk import Talk

_NAME_KEYS = {"medication": "drug", "lab": "test", "imaging": "modality"}
# In the order that a prescription is written.
_KEYS = {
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
        is_step = part.role in ("freq", "dur") and _is_schedule(parts)
        return list(_KEYS).index("dose" if is_step else part.role), part.start

    pieces = [((-1, 0), talk.wording(name.start, name.end))]
    pieces += [(place(part), talk.wording(part.start, part.end)) for part in parts]
    return "stop " * (action == "stop") + " ".join(text for _, text in sorted(pieces))


def details(talk: Talk, name: Mention, parts: Sequence[Part]) -> Details:
    found: Details = {}
    if name.kind in _NAME_KEYS:
        found[_NAME_KEYS[name.kind]] = talk.wording(name.start, name.end)
    for role, key in _KEYS.items():
        chosen = [part for part in parts if part.role == role]
        if not chosen or (role in ("freq", "dur") and _is_schedule(parts)):
            continue
        if role == "dose":
            steps = (part for part in parts if part.role in ("dose", "freq", "dur"))
            dose = _dose(talk, chosen[0]) if len(chosen) == 1 else None
            found |= dose or {"dosing": ", ".join(_plain(talk, part) for part in (steps if chosen[1:] else chosen))}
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
    return sum(part.role == "dose" for part in parts) > 1


def _plain(talk: Talk, part: Part, trimmed: bool = False) -> str:
    """With its numbers in digits."""
    at = part.start
    while trimmed and at < part.end - 1 and talk.said[at] in cues("lead_ins"):
        at += 1
    pieces = []
    for amount in find_amounts(talk.words, at, part.end):
        if all(word.spelled for word in talk.words[amount.head : amount.head + 2]) and amount.value >= 100:
            pieces += [talk.wording(at, amount.head, in_digits=True), in_digits(amount.value)]  # "two fifty"
            at = amount.head + 2
    return " ".join(filter(None, [*pieces, talk.wording(at, part.end, in_digits=True)]))


def _dose(talk: Talk, part: Part) -> Details | None:
    """None unless the words are one amount or one range, and nothing else that could alter it."""
    amounts = [
        a for a in find_amounts(talk.words, part.start, part.end) if not (a.unit and a.unit.of.dimension == "time")
    ]
    if not amounts or len(amounts) > 2 or (amounts[1:] and not _is_range(talk, *amounts)):
        return None
    if talk.said[part.start : amounts[0].start] not in ([], ["a"], ["about"], ["just"], ["only"]):
        return None  # "up to 40", "an extra 20"
    last = amounts[-1]
    rest = [word for word in talk.said[last.end : part.end] if word not in ("-", "a", "an", "of")]
    if len(rest) > (0 if last.unit else 1) and rest not in (["tablet"], ["dose"]):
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
    sides = {"left": "left", "right": "right"} | dict.fromkeys(cues("both_sides"), "both")
    said = [word for part in parts for word in talk.said[part.start : part.end]]
    named = {sides[word] for word in said if word in sides}
    places = []
    for part in parts:
        start = part.start
        while start < part.end and (
            talk.said[start] in cues("lead_ins") or (len(named) == 1 and talk.said[start] in sides)
        ):
            start += 1
        places.append(talk.wording(start, part.end))
    found = {"site": ", ".join(filter(None, places)), "side": named.pop() if len(named) == 1 else ""}
    return {key: value for key, value in found.items() if value}
