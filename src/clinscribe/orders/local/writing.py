"""Writes an item up as an order."""

from collections.abc import Sequence

from clinscribe.language.talk import Extent, Talk
from clinscribe.language.vocabulary import cues
from clinscribe.orders.labels import DESCRIBING
from clinscribe.orders.local.details import description, details
from clinscribe.orders.local.items import Item
from clinscribe.orders.local.last_word import replaced_parts, without_repeats
from clinscribe.orders.local.parts import Part
from clinscribe.orders.local.repeats import days_until, overlap
from clinscribe.orders.result import Order
from clinscribe.transcript import SetAside

_SURE_DOSE = 0.7


def write_order(
    talk: Talk, item: Item, reason: range | None, found: Sequence[Part], quoted: Sequence[Extent] = ()
) -> tuple[Order, list[SetAside]]:
    """The order, and the parts of it that do not hold."""
    kind, action = item.orders[0].kind, item.action
    replaced = replaced_parts(talk, found)
    parts = without_repeats(talk, [part for part in found if part.role in DESCRIBING and part not in replaced])
    parts = [_with_by(talk, part) for part in parts]
    # A dose would make a stop read as a prescription, yet it may mean that only one of the day's doses stops.
    withheld = [part for part in parts if action == "stop" and part.role in ("dose", "step", "freq", "prn")]
    repeated, rivals = _other_intervals(talk, parts) if kind == "followup" else ([], [])
    parts = [part for part in parts if part not in withheld + repeated + rivals]
    superseded: list[Extent] = [*item.orders[: -len(item.standing)], *rivals]

    name = max(item.standing, key=lambda m: m.ordered + 0.3 * any(0 <= part.start - m.end < 4 for part in parts))
    evidence = talk.quotes(
        [name, item.standing[0], *parts, *quoted, *([Part("why", reason.start, reason.stop)] if reason else [])]
    )
    said = details(talk, name, parts)
    is_given = kind == "medication" and action != "stop"
    is_doubtful = any(part.role == "dose" and part.chance < _SURE_DOSE for part in parts)
    flags = {
        "dose_missing": is_given and "dose" not in said and "dosing" not in said,
        "unit_missing": is_given and "dose" in said and "unit" not in said,
        "check_dosing": "dosing" in said or withheld or is_doubtful or (is_given and _is_divided(talk, name, parts)),
        "conditional": "condition" in said,
        "conflicting": superseded,
        "allergy": any(other.is_allergy for other in item.others),
    }
    order = Order(
        kind,
        action,
        description(talk, name, action, parts),
        talk.wording(reason.start, reason.stop) if reason else None,
        tuple(dict.fromkeys(each.turn for each in evidence)),
        said,
        round(item.confidence, 3),
        tuple(flag for flag, is_raised in flags.items() if is_raised),
        evidence,
    )
    former = [part for part in replaced if action == "change" and part.role == "old"]
    corrected = [part for part in replaced if part not in former]
    dropped: dict[str, Sequence[Extent]] = {
        "past": former,
        "corrected": corrected,
        "unsure": withheld,
        "superseded": superseded,
    }
    return order, [SetAside(why, talk.quotes(extents)) for why, extents in dropped.items() if extents]


def _with_by(talk: Talk, part: Part) -> Part:
    """In "go up by 10 mg", the number is not the dose."""
    is_step = part.role == "dose" and talk.said[max(part.start - 1, 0)] == "by"
    return part._replace(start=part.start - 1) if is_step else part


def _is_divided(talk: Talk, name: Extent, parts: Sequence[Part]) -> bool:
    """Whether words beside the dose change what it means: "half a tablet of 25 mg", "in two divided doses"."""
    doses = [part for part in parts if part.role == "dose"]
    start, end = min(each.start for each in (name, *doses)), max(each.end for each in (name, *doses))
    near = (at for at in range(max(start - 4, 0), min(end + 7, len(talk.said))) if talk.said[at] in cues("dividing"))
    return bool(doses) and any(all(not dose.start <= at < dose.end for dose in doses) for at in near)


def _other_intervals(talk: Talk, parts: Sequence[Part]) -> tuple[list[Part], list[Part]]:
    """A visit keeps its surest interval. These are the others that agree with it, and those that do not."""
    due = {
        part: days for part in parts if part.role == "when" and (days := days_until(talk.wording(part.start, part.end)))
    }
    if not due:
        return [], []
    surest = due.pop(max(due, key=lambda part: part.chance))
    return [part for part in due if overlap(due[part], surest)], [
        part for part in due if not overlap(due[part], surest)
    ]
