"""A chart as Observations."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from urllib.parse import quote

from clinscribe.export.codes import Vital, codes, ucum_of, vital_of
from clinscribe.export.fhir.elements import LOINC, TERMS, Json, Made, cautions, concept, quantity
from clinscribe.export.filing import Filing, numbered
from clinscribe.flowsheet.result import Chart, Observation
from clinscribe.flowsheet.row import Row

ROW_SYSTEM = "urn:clinscribe:flowsheet-row"

_PARTS = ("systolic", "diastolic")
_NUMBER = r"\d{1,3}(?:\.\d+)?"


def observations(filing: Filing, chart: Chart, system: str) -> Iterator[Made]:
    """Each member of a list is an Observation of its own. A blood pressure's two rows are one."""
    pressures = defaultdict[object, dict[str, Observation]](dict)
    for key, each in numbered(((each.id, each.time), each) for each in chart.observations):
        row = filing.row_of(each)
        vital = vital_of(row)
        code = _code(row, system)
        if vital and vital.name in _PARTS and _measured(vital, each, str(each.value)):
            cell = (each.time, key[1], row.group)
            pressures[cell if vital.name not in pressures[cell] else (*cell, row.id)][vital.name] = each
        elif vital and (coded := _as_vital(vital, each, code)):
            yield _made(filing, key, [each], coded)
        elif row.options:
            for option in each.value if isinstance(each.value, list) else [str(each.value)]:
                value = concept(f"{system}:{quote(row.id, safe='')}", row.code_of(option), option, option)
                own = (key, option) if isinstance(each.value, list) else key
                yield _made(filing, own, [each], {"code": code, "valueCodeableConcept": value})
        elif isinstance(each.value, int | float):
            ucum = row.ucum if row.ucum and each.unit == row.written_unit else ucum_of(each.unit)
            yield _made(filing, key, [each], {"code": code, "valueQuantity": quantity(each.value, each.unit, ucum)})
        else:
            yield _made(filing, key, [each], {"code": code, "valueString": f"{each.value} {each.unit or ''}"})
    for place, parts in pressures.items():
        components = {name: (each, str(each.value), _code(filing.row_of(each), system)) for name, each in parts.items()}
        yield _made(filing, place, [*parts.values()], _panel({"text": "Blood pressure"}, components))


def _made(filing: Filing, key: object, sources: Sequence[Observation], content: Json) -> Made:
    resource = {
        "resourceType": "Observation",
        "id": filing.id_of("Observation", key),
        "status": "preliminary",
        "category": [concept(f"{TERMS}/observation-category", "exam", "Exam")],
        **content,
        "effectiveDateTime": filing.time_of(sources[0]).isoformat(),
        "note": cautions(flag for each in sources for flag in each.flags),
    }
    return Made(resource, tuple(dict.fromkeys(quote for each in sources for quote in each.evidence)))


def _code(row: Row, system: str) -> Json:
    codings = [{"system": LOINC, "code": row.loinc}] * bool(row.loinc and not vital_of(row))
    return {"coding": [*codings, {"system": system, "code": row.id, "display": row.name}], "text": row.name}


def _with_loinc(name: str, code: Json) -> Json:
    vital = codes("vitals")[name]
    standard = {"system": LOINC, "code": vital["loinc"][0], "display": vital["display"]}
    return {**code, "coding": [standard, *code.get("coding", [])]}


def _measured(vital: Vital, each: Observation, number: str) -> Json | None:
    is_number = isinstance(each.value, int | float) or re.fullmatch(_NUMBER, number)
    if not is_number or not (measured := vital.measured(float(number), each.unit)):
        return None
    value, ucum = measured
    return quantity(
        int(value) if value.is_integer() else value, each.unit if ucum_of(each.unit) == ucum else None, ucum
    )


def _as_vital(vital: Vital, each: Observation, code: Json) -> Json | None:
    """None if it cannot meet the profile, as with a weight in no unit."""
    if vital.name != "blood_pressure":
        value = _measured(vital, each, str(each.value))
        return value and {**_profiled("vitalsigns"), "code": _with_loinc(vital.name, code), "valueQuantity": value}
    match = re.fullmatch(rf"({_NUMBER}) ?(?:/|over) ?({_NUMBER})(?: ?mmHg)?", str(each.value).strip())
    if not match or not _measured(vital, each, match[1]):
        return None
    return _panel(code, {name: (each, number, {}) for name, number in zip(_PARTS, match.groups(), strict=True)})


def _panel(code: Json, parts: dict[str, tuple[Observation, str, Json]]) -> Json:
    components = []
    for name in _PARTS:
        if name in parts:
            each, number, own = parts[name]
            value = _measured(Vital(name, codes("vitals")[name]["units"]), each, number)
            components.append({"code": _with_loinc(name, own), "valueQuantity": value})
        else:
            unsaid = concept(f"{TERMS}/data-absent-reason", "unknown", "Unknown")
            components.append({"code": _with_loinc(name, {}), "dataAbsentReason": unsaid})
    return {**_profiled("vitalsigns", "bp"), "code": _with_loinc("blood_pressure", code), "component": components}


def _profiled(*profiles: str) -> Json:
    return {
        "meta": {"profile": [f"http://hl7.org/fhir/StructureDefinition/{name}" for name in profiles]},
        "category": [concept(f"{TERMS}/observation-category", "vital-signs", "Vital Signs")],
    }
