"""Word and Excel files."""

import io
import warnings
import zipfile
import zlib
from collections.abc import Iterator
from datetime import timedelta
from typing import Any
from xml.etree import ElementTree

from clinscribe.errors import InputError
from clinscribe.reading.tables import MAX_CELLS

MAX_UNPACKED_BYTES = 100_000_000

_WORD, _EXCEL = "word/document.xml", "xl/workbook.xml"
_BREAKS = {"tab": "\t", "br": "\n", "cr": "\n", "noBreakHyphen": "-"}
# In the Symbol font, what is stored as "mg" shows as micrograms.
_SYMBOLS = {0x6D: "µ", 0xA3: "≤", 0xB3: "≥", 0xB0: "°", 0xB1: "±", 0xB4: "×", 0xAD: "↑", 0xAF: "↓", 0xAE: "→"}
_UNSHOWN = ("pPr", "del", "moveFrom", "Fallback")


def kind_of(data: bytes) -> str | None:
    """docx, xlsx, or None for what is no zip file."""
    if not data.startswith(b"PK\3\4"):
        return None
    try:
        archive = zipfile.ZipFile(io.BytesIO(data))
    except zipfile.BadZipFile, NotImplementedError, ValueError:
        raise InputError("It is cut short or damaged: its list of contents cannot be read. Save it again.") from None
    if sum(member.file_size for member in archive.infolist()) > MAX_UNPACKED_BYTES:
        raise InputError(f"It unpacks to over the limit of {MAX_UNPACKED_BYTES // 10**6} MB. Split it.")
    if {_WORD, _EXCEL}.isdisjoint(archive.namelist()):
        raise InputError("It is an archive, but not of Word or Excel. Unpack it, or save it as .docx or .xlsx.")
    return "docx" if _WORD in archive.namelist() else "xlsx"


def document_text(data: bytes) -> str:
    """A line for each paragraph or table row. Not by python-docx, which leaves out tracked insertions."""
    try:
        return "".join(_shown(ElementTree.fromstring(zipfile.ZipFile(io.BytesIO(data)).read(_WORD))))
    except ElementTree.ParseError as error:
        raise InputError(f"Its {_WORD} is damaged at line {error.position[0]}. Save it again.") from None
    except zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, ValueError, LookupError:
        raise InputError(f"Its {_WORD} cannot be unpacked. Save it again.") from None


def _shown(element: ElementTree.Element) -> Iterator[str]:
    tag = element.tag.rpartition("}")[2]
    if tag == "t":
        yield element.text or ""
    elif tag == "sym":
        code = next((value for key, value in element.attrib.items() if key.endswith("char")), "0")
        yield _SYMBOLS.get(int(code, 16) % 256, "\ufffd")
    elif tag == "r" and any("Symbol" in font.attrib.values() for font in element.findall("{*}rPr/{*}rFonts")):
        yield from (_SYMBOLS.get(ord(sign) % 256, sign) for child in element for text in _shown(child) for sign in text)
    elif tag == "tr":
        yield "\t".join(" ".join("".join(_shown(cell)).split()) for cell in element.findall("{*}tc")) + "\n"
    elif tag not in _UNSHOWN and not (tag == "r" and _is_struck(element)):
        for child in element:
            yield from _shown(child)
        yield "\n" if tag == "p" else _BREAKS.get(tag, "")


def _is_struck(run: ElementTree.Element) -> bool:
    strikes = (*run.findall("{*}rPr/{*}strike"), *run.findall("{*}rPr/{*}dstrike"))
    return any({"0", "false"}.isdisjoint(strike.attrib.values()) for strike in strikes)


def sheets_in(data: bytes) -> dict[str, list[list[str]]]:
    """Each visible sheet's cells, as text."""
    import openpyxl

    sheets: dict[str, list[list[str]]] = {}
    count, place = 0, "Its workbook"
    try:
        with warnings.catch_warnings(action="ignore"):
            for sheet in openpyxl.load_workbook(io.BytesIO(data), read_only=True, data_only=True).worksheets:
                place = f"Its sheet {sheet.title}"
                sheet.reset_dimensions()  # some programs write the wrong size
                for row in sheet.iter_rows() if sheet.sheet_state == "visible" else ():
                    if (count := count + len(row) + 1) > MAX_CELLS:
                        raise InputError(f"It is over the limit of {MAX_CELLS:,} cells. Split it.")
                    sheets.setdefault(sheet.title, []).append([*map(_written, row)])
    except InputError:
        raise
    except Exception:  # openpyxl passes on whatever its parsers raise
        raise InputError(f"{place} is damaged. Save it again.") from None
    return sheets


def _written(cell: Any) -> str:
    value = cell.value
    if isinstance(value, timedelta):
        return str(value.total_seconds())
    if isinstance(value, int | float) and not isinstance(value, bool):
        if "%" in cell.number_format:
            return f"{100 * value:g}%"
        if value == int(value):
            return str(int(value)).zfill(len(cell.number_format) if not cell.number_format.strip("0") else 0)
    return "" if value is None else str(value)
