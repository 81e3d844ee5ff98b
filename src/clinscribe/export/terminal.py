"""Lines and tables for a terminal."""

from collections.abc import Iterable, Sequence
from typing import TextIO

from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

from clinscribe.export.plain import printable

_WIDTH_IN_A_FILE = 120


class Terminal:
    def __init__(self, file: TextIO) -> None:
        self._console = Console(file=file, width=None if file.isatty() else _WIDTH_IN_A_FILE)

    def _line(self, text: str, style: str = "") -> None:
        self._console.print(Text(printable(text), style), soft_wrap=True)

    def _paragraph(self, text: str, style: str = "") -> None:
        self._line("")
        self._line(text, style)

    def _table(self, headings: Sequence[str], lines: Iterable[Sequence[str]], if_empty: str = "") -> None:
        cells = list(lines)
        filled = [column for column in range(len(headings)) if any(line[column] for line in cells)]
        table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True)
        for column in filled:
            table.add_column(headings[column], overflow="fold", style="yellow" if headings[column] == "Check" else "")
        for line in cells:
            table.add_row(*(Text(printable(line[column])) for column in filled))
        if cells:
            self._console.print("", table)
        elif if_empty:
            self._line(if_empty)
