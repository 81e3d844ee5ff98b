"""A chart as an HL7 v2.5.1 ORU^R01 message, with the hospital's row ids in OBX-3."""

from collections.abc import Iterator
from datetime import datetime

from clinscribe.errors import InputError
from clinscribe.export.filing import Filing, numbered
from clinscribe.export.plain import printable
from clinscribe.flowsheet.result import Chart, Observation
from clinscribe.language.numbers import in_digits

# A flowsheet knows a value by its row and its time. The number tells apart those that share both.
Key = tuple[tuple[str, str], int]

_ESCAPES = str.maketrans({"\\": "\\E\\", "|": "\\F\\", "^": "\\S\\", "&": "\\T\\", "~": "\\R\\"})


def to_hl7(filing: Filing) -> str:
    """Segments end in a carriage return. The control id is the same whenever the same values are sent."""
    signature, now = filing.signature, _keyed(filing)
    before = {key: each for earlier in filing.earlier for key, each in _keyed(earlier).items()}
    status = "P" if not signature else "C" if filing.earlier else "F"

    def standing(key: Key) -> str:
        is_same = key not in before or (before[key].value, before[key].unit) == (now[key].value, now[key].unit)
        return "F" if status == "C" and is_same else status

    results = [(key, each, standing(key)) for key, each in now.items()]
    results += ((key, each, "D") for key, each in before.items() if signature and key not in now)
    control = filing.id_of("ORU", results, filing.encounter).replace("-", "")[:20]
    sent = _time(signature.at if signature else datetime.now().astimezone())
    header = {2: "^~\\&", 3: "CLINSCRIBE", 7: sent, 9: "ORU^R01^ORU_R01", 10: control, 11: "P", 12: "2.5.1"}
    order = f"{filing.id_of('OBR').replace('-', '')[:20]}^CLINSCRIBE"
    segments = [
        _segment("MSH", {number - 1: text for number, text in (header | {18: "UNICODE UTF-8"}).items()}),
        _segment("PID", {1: "1", 3: _id(filing.patient), 5: "^^^^^^U"}),
        *([_segment("PV1", {1: "1", 2: "U", 19: _id(filing.encounter)})] if filing.encounter else []),
        _segment("OBR", {1: "1", 3: order, 4: "FLOWSHEET^Flowsheet^L", 7: _time(filing.at), 25: status}),
    ]
    for number, (((_, taken), nth), each, state) in enumerate(results, 1):
        segments += _result(filing, each, {1: str(number), 4: str(nth), 11: state, 14: taken})
    return "".join(f"{segment}\r" for segment in segments)


def _keyed(filing: Filing) -> dict[Key, Observation]:
    if not isinstance(filing.draft, Chart):
        raise InputError("HL7 v2 is for flowsheets. Use FHIR for the other tasks.")
    return dict(numbered(((each.id, _time(filing.time_of(each))), each) for each in filing.draft.observations))


def _result(filing: Filing, each: Observation, fields: dict[int, str]) -> Iterator[str]:
    row, signature = filing.row_of(each), filing.signature
    if row.options:
        chosen = each.value if isinstance(each.value, list) else [str(each.value)]
        kind, value = "CWE", "~".join(_parts(row.code_of(option), option, "L") for option in chosen)
    elif isinstance(each.value, int | float):
        kind, value = "NM", in_digits(each.value)
    else:
        kind, value = "ST", _parts(str(each.value))
    code = _parts(row.id, row.name, "L", *((row.loinc, row.name, "LN") if row.loinc else ()))
    observer = f"{_id(signature.practitioner or '')}^{_parts(signature.name)}" if signature else ""
    yield _segment("OBX", fields | {2: kind, 3: code, 5: value, 6: _parts(each.unit or ""), 16: observer})
    if each.flags:
        yield _segment("NTE", {1: "1", 3: f"Flagged for a second look: {', '.join(each.flags).replace('_', ' ')}"})


def _segment(name: str, fields: dict[int, str]) -> str:
    return "|".join([name, *(fields.get(number, "") for number in range(1, max(fields) + 1))]).rstrip("|")


def _parts(*texts: str) -> str:
    return "^".join(printable(text).translate(_ESCAPES) for text in texts)


def _id(reference: str) -> str:
    return _parts(reference.rpartition("/")[2])


def _time(at: datetime) -> str:
    return at.strftime("%Y%m%d%H%M%S%z")
