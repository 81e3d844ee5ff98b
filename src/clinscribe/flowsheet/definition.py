"""Rows from a flowsheet's file, in any of its forms."""

import re
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from clinscribe.errors import InputError
from clinscribe.flowsheet.row import Row, ValueType
from clinscribe.reading import flowsheet_table, office, questionnaire
from clinscribe.reading.decoding import decoded, naming, parse_json
from clinscribe.reading.jsonl import looks_like_json
from clinscribe.reading.node import Node


def rows_in(data: bytes, name: str | Path, columns: Mapping[str, str], notes: list[str]) -> Iterator[Row]:
    text = "" if office.kind_of(data) else decoded(data)
    if text and (Path(name).suffix.lower() == ".json" or looks_like_json(text)):
        if columns:
            raise InputError("JSON has no columns to map. Leave the mapping out.")
        entries = _entries(parse_json(text), notes)
    else:
        entries = flowsheet_table.entries_in(data, columns, notes)
    for place, entry in entries:
        with naming(place):
            yield _row(entry)


def _entries(document: Any, notes: list[str]) -> list[tuple[str, Any]]:
    if "resourceType" in Node(document):
        return questionnaire.entries_in(Node(document), notes)
    if not isinstance(document, list):
        raise InputError("This is not a list of rows, each with id, name and value_type, nor a FHIR Questionnaire.")
    return [(f"row {position}", entry) for position, entry in enumerate(document, 1)]


def _row(entry: Any) -> Row:
    if not isinstance(entry, dict):
        raise InputError("It is not an object. Give it an id, a name and a value_type.")
    fields = {key.strip().lower(): value for key, value in entry.items() if value not in (None, "", [])}
    id, name, kind = (_text(key, fields.get(key)) for key in ("id", "name", "value_type"))
    kind = re.sub(r"[ -]", "_", kind.strip().upper())
    if kind not in ValueType.__members__:
        raise InputError(f"It has an unknown value_type. Use one of {', '.join(ValueType)}.")
    value_type = ValueType(kind)
    notes = {key: _text(key, fields[key]).strip() for key in ("unit", "group", "loinc", "ucum") if key in fields}
    options = _options(fields) if value_type.is_select else {}
    conditions = fields.get("only_if", {})
    if not isinstance(conditions, dict):
        raise InputError('Its only_if is not an object. Write it like {"row id": ["Yes"]}.')
    return Row(
        id,
        name,
        value_type,
        tuple(options),
        range=_range(fields.get("range")),
        synonyms=tuple(dict.fromkeys(_texts("synonyms", fields.get("synonyms", [])))),
        codes=tuple(options.values()) if [*options] != [*options.values()] else (),
        only_if=tuple((row, _texts("only_if", answers)) for row, answers in conditions.items()),
        **notes,
    )


def _text(key: str, value: Any) -> str:
    if isinstance(value, bool) or not isinstance(value, str | int | float) or not str(value).strip():
        raise InputError(f"It has a missing or unusable {key}. Give it as text.")
    return str(value)


def _texts(key: str, values: Any) -> tuple[str, ...]:
    if not isinstance(values, list):
        raise InputError(f"Its {key} is not a list. Put its entries in square brackets.")
    return tuple(_text(key, value) for value in values if value != "")


def _options(fields: Mapping[str, Any]) -> dict[str, str]:
    labels = _texts("value_enum", fields.get("value_enum", []))
    codes = _texts("value_codes", fields.get("value_codes", [])) or labels
    if len(codes) != len(labels):
        raise InputError(f"It has {len(labels)} options but {len(codes)} value_codes. Give a code for each.")
    return dict(zip(labels, codes, strict=True))


def _range(bounds: Any) -> tuple[float, float] | None:
    if bounds is None:
        return None
    try:
        low, high = bounds if isinstance(bounds, list) else [None]
        low, high = float("-inf" if low is None else low), float("inf" if high is None else high)
        if low <= high:
            return low, high
    except TypeError, ValueError, OverflowError:
        pass
    raise InputError("It has an unusable range. Give it as [lowest, highest].")
