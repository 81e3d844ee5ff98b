"""Parts that several resources share."""

from collections.abc import Iterable
from typing import Any, NamedTuple

from clinscribe.export.plain import printable
from clinscribe.transcript import Evidence

LOINC, SNOMED, UCUM = "http://loinc.org", "http://snomed.info/sct", "http://unitsofmeasure.org"
TERMS = "http://terminology.hl7.org/CodeSystem"

Json = dict[str, Any]


class Made(NamedTuple):
    resource: Json
    evidence: tuple[Evidence, ...]


def concept(system: str, code: str, display: str | None = None, text: str | None = None) -> Json:
    return {"coding": [{"system": system, "code": code, "display": display}], "text": text}


def quantity(value: float, unit: str | None, ucum: str | None) -> Json:
    return {"value": value, "unit": unit or ucum, "system": ucum and UCUM, "code": ucum}


def cautions(flags: Iterable[str]) -> list[Json]:
    named = ", ".join(dict.fromkeys(flags)).replace("_", " ")
    return [{"text": f"Flagged for a second look: {named}"}] if named else []


def pruned(value: Any) -> Any:
    """FHIR forbids nulls, empty parts and control characters."""
    if isinstance(value, dict):
        return {key: kept for key, item in value.items() if (kept := pruned(item)) not in (None, "", [], {})}
    if isinstance(value, list):
        return [kept for item in value if (kept := pruned(item)) not in (None, "", [], {})]
    return " ".join(printable(value).split()) if isinstance(value, str) else value
