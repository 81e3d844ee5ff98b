"""A hospital's flowsheet: the rows that can be charted."""

import json
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path

from clinscribe.errors import InputError
from clinscribe.flowsheet.definition import rows_in
from clinscribe.flowsheet.row import Row
from clinscribe.reading.decoding import naming, read_bytes

MAX_ROWS = 10_000
MAX_OPTIONS = 100_000
BUNDLED = Path(__file__).parent / "data" / "ward.json"


class Flowsheet:
    """`notes` say what was assumed or left out in reading its file."""

    def __init__(self, rows: Iterable[Row], notes: Iterable[str] = ()) -> None:
        self.rows, self.notes = tuple(rows), tuple(notes)
        if not self.rows:
            raise InputError("The flowsheet has no rows. Give a list of rows, each with id, name and value_type.")
        if len(self.rows) > MAX_ROWS or sum(len(row.options) for row in self.rows) > MAX_OPTIONS:
            raise InputError(
                f"The flowsheet is over the limit of {MAX_ROWS:,} rows or {MAX_OPTIONS:,} options. Give one ward's."
            )
        self._by_id = {row.id: row for row in self.rows}
        if len(self._by_id) < len(self.rows):
            [(repeated, _)] = Counter(row.id for row in self.rows).most_common(1)
            raise InputError(f"Several rows have the id {repeated}. Give each row its own id.")

    @classmethod
    def read(cls, path: str | Path, columns: Mapping[str, str] | str | None = None) -> Flowsheet:
        """From JSON, CSV, Excel or a FHIR Questionnaire. `columns` gives a field's heading, where that is unusual."""
        return cls.parse(read_bytes(path), path, columns)

    @classmethod
    def parse(cls, data: bytes, name: str | Path, columns: Mapping[str, str] | str | None = None) -> Flowsheet:
        """From a file's content. As text, `columns` is written id=Code,name=Title."""
        if isinstance(columns, str):
            pairs = (pair.partition("=") for pair in columns.split(",") if pair.strip())
            columns = {field.strip().lower(): heading for field, _, heading in pairs}
        notes: list[str] = []
        with naming(name):
            return cls([*rows_in(data, name, columns or {}, notes)], notes)

    @classmethod
    def bundled(cls) -> Flowsheet:
        """A general adult ward."""
        return cls.read(BUNDLED)

    def to_json(self) -> str:
        """As `read` takes it, with a row on each line."""
        return "[\n" + ",\n".join(json.dumps(row.to_dict(), ensure_ascii=False) for row in self.rows) + "\n]\n"

    def terms(self) -> list[str]:
        """Its names, and then its options, for a `Recogniser` to listen for."""
        names = (name for row in self.rows for name in (row.name, *row.synonyms))
        return [*dict.fromkeys([*names, *(option for row in self.rows for option in row.options)])]

    def __getitem__(self, id: str) -> Row:
        return self._by_id[id]

    def __contains__(self, id: str) -> bool:
        return id in self._by_id

    def __iter__(self) -> Iterator[Row]:
        return iter(self.rows)

    def __len__(self) -> int:
        return len(self.rows)
