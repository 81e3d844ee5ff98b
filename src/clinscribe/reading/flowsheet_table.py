"""A flowsheet exported as a table, with a line for each row or for each option."""

import ast
import json
import re
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from clinscribe.errors import InputError
from clinscribe.language.vocabulary import table as data_file
from clinscribe.reading import office, tables
from clinscribe.reading.decoding import decoded, naming
from clinscribe.reading.tables import Table, folded

_NUMBER = r"-?\d+(?:[.,]\d+)?"
_NUMBERED_OPTION = re.compile(r"(option|choice|value|answer) ?\d+")
_NO_VALUE = ("null", "nan", "n/a", "-", "#n/a")
_FOOTER = re.compile(r"\b(page \d+|printed|generated|exported|total rows|\d+ rows)\b|^totals?\b", re.IGNORECASE)
_DATE = re.compile(r"\d{4}-\d\d-\d\d 00:00:00")
_UNTYPED = (
    "Some rows have no type in words. Such a row is a choice if it has options, a number if it has a unit or a range, "
    "and otherwise text."
)
_PER_OPTION = ("options", "codes")

Entry = dict[str, Any]
Columns = dict[str, list[int]]


@dataclass
class _Row:
    place: str
    cells: dict[str, str] = field(default_factory=dict)
    options: dict[str, str] = field(default_factory=dict)


def entries_in(data: bytes, mapped: Mapping[str, str], notes: list[str]) -> list[tuple[str, Entry]]:
    """Each row with its place, in the form of a JSON flowsheet. What was assumed is added to `notes`."""
    if unknown := mapped.keys() - _known("headings").keys():
        raise InputError(f"A column cannot be mapped to {min(unknown)}. Use {', '.join(_known('headings'))}.")

    def is_header(cells: list[str]) -> bool:
        columns = _columns(cells, mapped)
        return ("name" in columns and len(columns) > 1) or {"id", "options"} <= columns.keys()

    if office.kind_of(data) == "xlsx":
        sheets = {name: [*tables.tables_in({name: rows}, is_header)] for name, rows in office.sheets_in(data).items()}
        found = [table for own in sheets.values() for table in own]
        notes += (f"Sheet {name} is left out: no header was recognised." for name, own in sheets.items() if not own)
    else:
        found = [*filter(None, [tables.table_in(decoded(data), is_header)])]
    used = {name for each in found for name in _columns(each.header, mapped)}
    if found and (missing := mapped.keys() - used):
        raise InputError(f"No column is headed {mapped[min(missing)]}. Check the mapping of {min(missing)}.")
    if "name" not in used:
        raise InputError(
            "No header was recognised. Name your columns, like --columns 'id=Code,name=Title,value_type=Kind,"
            "options=Choices'."
        )
    rows: dict[str, _Row] = {}
    for each in found:
        _gather(each, _columns(each.header, mapped), rows, notes)
    if "id" not in used:
        notes.append("There is no column of ids, so each row's name is its id.")
    if any(row.cells.get("value_type", "0").isdecimal() for row in rows.values()):
        notes.append(_UNTYPED)
    separators = _separators(rows.values())
    return [(row.place, _entry(id, row, separators)) for id, row in rows.items()]


def _known(part: str) -> dict[str, list[str]]:
    return data_file("flowsheet_columns", Path(__file__).parent)[part]


def _columns(header: list[str], mapped: Mapping[str, str]) -> Columns:
    free = {folded(heading): at for at, heading in reversed([*enumerate(header)]) if heading.strip()}
    columns = {name: [free.pop(folded(heading))] for name, heading in mapped.items() if folded(heading) in free}
    # Beside a column that holds one option, "Code" is that option's. Beside "Value" or "Code", so is a spare "Label".
    is_per_option = not free.keys().isdisjoint(("option", "choice", "answer", "value"))
    for name, headings in _known("headings").items():
        if name == "id" and is_per_option:
            headings = [each for each in headings if each != "code"]
        elif name == "options" and not free.keys().isdisjoint(("value", "code")):
            headings = [*(each for each in headings if each != "value"), "label", "display", "value"]
        if name not in mapped and (heading := next((each for each in headings if each in free), None)):
            columns[name] = [free.pop(heading)]
    numbered = sorted(at for heading, at in free.items() if _NUMBERED_OPTION.fullmatch(heading))
    return {"options": numbered, **columns} if numbered else columns


def _cells(table: Table, columns: Columns) -> Iterator[tuple[str, dict[str, str]]]:
    """Only those that are filled."""
    for place, line in table.lines:
        if len(line) > len(table.header):
            raise InputError(f"{place} has more cells than the header. Put text that holds a separator in quotes.")
        cells = {
            name: "\n".join(line[at].strip() for at in own if at < len(line)).strip() for name, own in columns.items()
        }
        if _DATE.fullmatch(cells.get("options", "")):
            raise InputError(
                f"{place} has an option that Excel turned into a date. Format it as text, and type it again."
            )
        is_empty = {n: c in ("", "NULL") or (n not in _PER_OPTION and c.lower() in _NO_VALUE) for n, c in cells.items()}
        yield place, {name: cell for name, cell in cells.items() if not is_empty[name]}


def _mend_numbers(lines: list[dict[str, str]]) -> None:
    """A program may write the id 8 as 8.0. Where a limit has a decimal comma, "5.000" is five thousand."""
    for key in ("id", "codes"):
        if all(re.fullmatch(r"\d+\.0", cells[key]) for cells in lines if key in cells):
            for cells in (cells for cells in lines if key in cells):
                cells[key] = cells[key].removesuffix(".0")
    limits = [(cells, key) for cells in lines for key in ("lowest", "highest") if key in cells]
    if any(re.search(r",\d\d?$", cells[key]) for cells, key in limits):
        for cells, key in limits:
            cells[key] = re.sub(r"\.(?=\d{3}\b)", "", cells[key])


def _gather(table: Table, columns: Columns, rows: dict[str, _Row], notes: list[str]) -> None:
    """Lines with one id are one row, as are those under a merged or unrepeated id."""
    lines = [*_cells(table, columns)]
    _mend_numbers([cells for _, cells in lines])
    groups = [cells["group"] for _, cells in lines if "group" in cells]
    # A group that is written only once, from the top, heads the rows below it.
    is_merged = bool(groups) and len(set(groups)) == len(groups) > 1 and "group" in lines[0][1]
    row, heading = None, ""
    for place, cells in lines:
        option, code = (cells.pop(name, "") for name in _PER_OPTION)
        name, is_short = cells.get("name"), len(cells) + bool(option) <= 2
        if (
            (is_short or not name)
            and not (name and "id" in cells)
            and _FOOTER.search(" ".join([*cells.values(), option]))
        ):
            notes.append(f"{place} was read as a footer, not a row.")
            continue
        is_alone = len(cells) <= 1 and not option and {"id", "value_type"} & columns.keys() and "name" in columns
        if is_alone or folded(cells.get("value_type", "")) in _known("types")["HEADING"]:
            heading, row = name or next(iter(cells.values()), ""), None
            notes.append(f"{place} was read as a heading, not a row.")
            continue
        heading = cells.get("group", heading) if is_merged else heading
        if "id" in cells or (name and "id" not in columns):
            id = cells.get("id") or ": ".join(filter(None, (cells.get("group", heading), name)))
            row = rows.setdefault(id, _Row(place))
        elif not row or name not in (None, row.cells.get("name")):
            raise InputError(f"{place} has no id. Give each row its own.")
        for key, cell in cells.items():
            if row.cells.setdefault(key, cell).casefold() != cell.casefold() and key in ("name", "value_type", "unit"):
                raise InputError(f"{place} has the id of {row.place}, but another {key}. Give each row its own id.")
        if heading:
            row.cells.setdefault("group", heading)
        if option:
            row.options.setdefault(option, code)


def _separators(rows: Iterable[_Row]) -> list[str]:
    """What may part the options in a cell. A comma does only where nothing else does: "Alert, confused; Drowsy"."""
    lists = [row.options for row in rows if row.options and not _is_placeholder(row)]
    cells = [cell for options in lists for cell in options]
    marks = [mark for mark in "\n|;" if any(mark in cell for cell in cells)]
    has_line_for_each = any(len(options) > 1 for options in lists)
    if has_line_for_each:
        return marks if sum(";" in cell for cell in cells) > len(cells) / 2 else ["\n", "|"]
    return marks or [next((mark for mark in (",", " / ") if any(mark in cell for cell in cells)), "/")]


def _is_placeholder(row: _Row) -> bool:
    return len(row.options) == 1 and next(iter(row.options)).lower() in _NO_VALUE


def _split(cell: str, separators: Iterable[str]) -> list[str]:
    if cell.startswith("[") and cell.endswith("]"):
        for parse in (json.loads, ast.literal_eval):
            with suppress(ValueError, SyntaxError, RecursionError, MemoryError, TypeError):
                return [*map(str, parse(cell))]
    mark = next((mark for mark in separators if mark in cell), "\n")
    return [part.strip() for part in re.split(rf"{re.escape(mark)}(?![^()\n]{{0,80}}\))", cell) if part.strip()]


def _options(row: _Row, separators: list[str]) -> Iterator[tuple[str, str]]:
    for cell, codes in () if _is_placeholder(row) else row.options.items():
        labels = _split(cell, separators)
        stored = _split(codes, [*separators, ";", ","]) if len(labels) > 1 else [codes]
        if codes and len(stored) != len(labels):
            raise InputError(f"It has {len(labels)} options but {len(stored)} codes. Give a code for each.")
        coded = [match for label in labels if (match := re.fullmatch(r"(-?\d+)(, | ?= ?)(.+)", label))]
        if not codes and len(coded) == len(labels) > 1:
            # REDCap writes "1, Mild". "1=Mild" is how many flowsheets show the option itself.
            yield from ((match[3] if "," in match[2] else match[0], match[1]) for match in coded)
        else:
            yield from zip(labels, stored if codes else labels, strict=True)


def _entry(id: str, row: _Row, separators: list[str]) -> Entry:
    with naming(row.place):
        cells, options, bounds = row.cells, dict(_options(row, separators)), _range(row.cells)
        kind = _kind(cells, bool(options), bool(bounds or "unit" in cells))
    if kind == "YES_NO":
        kind, options = "SINGLE_SELECT", options or {"Yes": "Yes", "No": "No"}
    if kind == "SINGLE_SELECT" and cells.get("multiple", "").lower() in ("y", "yes", "true", "1", "x"):
        kind = "MULTI_SELECT"
    return {
        **cells,
        "id": id,
        "value_type": kind,
        "value_enum": [*options],
        "value_codes": [*options.values()],
        "range": bounds,
        "synonyms": _split(cells.get("synonyms", ""), "\n|;,"),
    }


def _kind(cells: Mapping[str, str], has_options: bool, is_measured: bool) -> str:
    if cells.get("value_type", "0").isdecimal():
        return "SINGLE_SELECT" if has_options else "NUMERIC" if is_measured else "STRING"
    written = re.sub(r"^\d+ | type$", "", folded(cells["value_type"]))
    for kind, names in _known("types").items():
        if written in names:
            return "SINGLE_SELECT" if kind == "STRING" and has_options else kind
    raise InputError(
        f"The type {cells['value_type'][:40]} is unknown. Use numeric, text, single select or multi select."
    )


def _range(cells: Mapping[str, str]) -> list[str | None] | None:
    low, high = cells.get("lowest"), cells.get("highest")
    if written := cells.get("range"):
        bound = rf"({_NUMBER}|null|None)"
        match = re.fullmatch(rf"\[?\s*{bound}\s*(?:to|[-–;,|]|\.\.)\s*{bound}\s*\]?[^\d]*", written)
        if not match:
            raise InputError("Its range cannot be read. Write it like 30 to 45.")
        low, high = (None if bound.isalpha() else bound for bound in match.groups())
    return [bound and _in_digits(bound) for bound in (low, high)] if low or high else None


def _in_digits(number: str) -> str:
    """A limit of "1,000" is a thousand, and "36,5" has a decimal comma."""
    return re.sub(r"(?<!^0)[,\s'](?=\d{3}(?!\d))", "", number).replace(",", ".").replace("−", "-")
