"""CSV, TSV and Excel: the lines under a header, whatever stands above it."""

import csv
import io
import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from itertools import islice
from typing import NamedTuple

from clinscribe.errors import InputError
from clinscribe.reading.decoding import MAX_FILE_BYTES

SUFFIXES = (".csv", ".tsv")
MAX_LINES, MAX_CELLS = 500_000, 5_000_000

_SEPARATORS = ",;\t|"
_MOST_LINES_ABOVE = 40

IsHeader = Callable[[list[str]], bool]
csv.field_size_limit(max(csv.field_size_limit(), MAX_FILE_BYTES))


class Table(NamedTuple):
    """`lines` have their places. One with more cells than the header has a separator in unquoted text."""

    header: list[str]
    lines: Iterator[tuple[str, list[str]]]
    separator: str = ""


def folded(heading: str) -> str:
    """ "Row ID", "row_id" and "RowId" are all "row id"."""
    parted = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", heading[:200].replace("(s)", "s").replace("#", " number "))
    return " ".join(re.findall(r"[^\W_]+", parted.lower()))


def table_in(text: str, is_header: IsHeader) -> Table | None:
    for at, line in enumerate(islice(io.StringIO(text[:200_000], newline=None), _MOST_LINES_ABOVE)):
        readings = []
        for separator in _SEPARATORS:
            with suppress(csv.Error):
                readings.append((next(csv.reader([line], delimiter=separator, skipinitialspace=True)), separator))
        for cells, separator in sorted(readings, key=lambda reading: -len(reading[0])):
            if is_header(cells):
                return table_under(cells, text, separator, at + 1)
    return None


def table_under(header: list[str], text: str, separator: str, lines_above: int = 0) -> Table:
    return Table(header, _filled(_parsed(text, lines_above, separator), header), separator)


def tables_in(sheets: dict[str, list[list[str]]], is_header: IsHeader) -> Iterator[Table]:
    for name, rows in sheets.items():
        for at, cells in enumerate(rows[:_MOST_LINES_ABOVE], 1):
            if is_header(cells):
                placed = [(f"sheet {name}, row {n}", row[: len(cells)]) for n, row in enumerate(rows[at:], at + 1)]
                yield Table(cells, _filled(placed, cells))
                break


def _parsed(text: str, above: int, separator: str) -> Iterator[tuple[str, list[str]]]:
    if max(map(text.count, "\r\n")) > MAX_LINES or text.count(separator) > MAX_CELLS:
        raise InputError(f"It is over the limit of {MAX_LINES:,} lines or {MAX_CELLS:,} cells. Split it.")
    lines = [match[0] for match in re.finditer(r"[^\r\n]+(?:\r\n?|\n)?|\r\n?|\n", text)][above:]
    # Tab-separated files are often written with no quoting, so a quotation mark there may be speech.
    for mark in ('"', None)[: 1 + (separator == "\t")]:
        reader = csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True, quotechar=mark)
        rows, number = [], above + 1
        with suppress(csv.Error):
            for cells in reader:
                rows.append((f"line {number}", cells))
                number = above + reader.line_num + 1
            return iter(rows)
    raise InputError(f"A quotation mark on line {number} is not closed, or is not doubled. Correct it.")


def _filled(lines: Iterable[tuple[str, list[str]]], header: list[str]) -> Iterator[tuple[str, list[str]]]:
    """Without empty lines, or the header where a later page repeats it."""
    for place, cells in lines:
        while len(cells) > len(header) and not cells[-1].strip():
            cells.pop()
        if cells != header and any(map(str.strip, cells)):
            yield place, cells
