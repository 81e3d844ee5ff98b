"""A prescription's details as a Dosage. Words are coded only where all of them are understood."""

import re

from clinscribe.export.codes import codes, ucum_of
from clinscribe.export.fhir.elements import SNOMED, Json, concept, quantity
from clinscribe.orders.result import Details, Order

_UNITS = {"hour": "h", "day": "d", "week": "wk", "month": "mo"}
_UNIT = "|".join(_UNITS)
_COUNT = r"[1-9]\d{0,2}"
_REWORDED = {
    r"\bonce\b": "1 times",
    r"\btwice\b": "2 times",
    r"^(qd|od)$": "daily",
    r"^(bid|bd)$": "2 times daily",
    r"^(tid|tds)$": "3 times daily",
    r"^(qid|qds)$": "4 times daily",
    r"^(?:q ?(\d+) ?h|(\d+) hourly)$": r"every \1\2 hours",
    r"\bother day\b": "2 days",
    r"\bdaily\b": "a day",
    r"\b(week|month)ly\b": r"a \1",
    r"^(nightly|every night|qhs)$": "a day at night",
    r"^every (morning|evening)$": r"a day in the \1",
}
_WHEN = {"at night": "NIGHT", "at bedtime": "HS", "in the morning": "MORN", "in the evening": "EVE"}
_FREQUENCY = re.compile(
    rf"(?:(?P<times>{_COUNT}) times? )?(?:an?|per|each|every) "
    rf"(?:(?P<period>{_COUNT})(?: (?:to|-) (?P<most>{_COUNT}))? )?"
    rf"(?P<unit>{_UNIT})s?(?: (?P<when>{'|'.join(_WHEN)}))?"
)


def dosage(order: Order) -> Json:
    details, is_doubtful = order.details, "check_dosing" in order.flags
    route = str(details.get("route", ""))
    code = next((code for code, names in codes("routes").items() if route.lower() in names), None)
    repeat = {**_repeat(str(details.get("frequency", ""))), "boundsDuration": _duration(str(details.get("duration")))}
    return {
        "text": order.description,
        "additionalInstruction": [{"text": details.get(key)} for key in ("dosing", "note", "condition", "timing")],
        "timing": {"repeat": None if is_doubtful else repeat, "code": {"text": details.get("frequency")}},
        "asNeededBoolean": True if details.get("as_needed") else None,
        "site": {"text": site_of(details)},
        "route": concept(SNOMED, code, text=route) if code else {"text": route},
        "doseAndRate": [] if is_doubtful else [_dose(details)],
    }


def site_of(details: Details) -> str:
    return " ".join(str(details[key]) for key in ("side", "site") if key in details)


def _dose(details: Details) -> Json:
    """A number with no unit stays in the text alone."""
    dose, most, unit = details.get("dose"), details.get("dose_max"), str(details.get("unit", ""))
    if not (isinstance(dose, int | float) and unit) or "dosing" in details:
        return {}
    low = quantity(dose, unit, ucum_of(unit))
    return {"doseRange": {"low": low, "high": {**low, "value": most}}} if most else {"doseQuantity": low}


def _repeat(frequency: str) -> Json:
    said = frequency.lower().replace(".", "") if not re.search(r"\d\.\d", frequency) else ""
    for pattern, meaning in _REWORDED.items():
        said = re.sub(pattern, meaning, said)
    if not (match := _FREQUENCY.fullmatch(said)):
        return {}
    return {
        "frequency": int(match["times"] or 1),
        "period": int(match["period"] or 1),
        "periodMax": match["most"] and int(match["most"]),
        "periodUnit": _UNITS[match["unit"]],
        "when": [_WHEN.get(match["when"])],
    }


def _duration(text: str) -> Json | None:
    match = re.fullmatch(rf"(?:(?P<count>{_COUNT})|an?) (?P<unit>{_UNIT})s?", text.lower())
    return match and quantity(int(match["count"] or 1), None, _UNITS[match["unit"]])
