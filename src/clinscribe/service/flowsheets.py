"""Each ward's flowsheet, by name. One that is replaced stays for the drafts that were made on it."""

import re
from functools import lru_cache

from clinscribe.errors import InputError
from clinscribe.flowsheet.sheet import Flowsheet
from clinscribe.service.database import Database

BUNDLED = "general"


class Flowsheets:
    def __init__(self, database: Database) -> None:
        self._run = database.run
        self._read = lru_cache(maxsize=32)(self._parse)

    def put(self, name: str, flowsheet: Flowsheet) -> None:
        if not re.fullmatch(r"\w[\w .()&-]{0,79}", name):
            raise InputError("A flowsheet's name has up to 80 letters, digits, spaces and dashes. Rename it.")
        latest = self._run("SELECT rows FROM flowsheets WHERE name = ? ORDER BY id DESC LIMIT 1", name)
        if [[flowsheet.to_json()]] != [[*row] for row in latest]:
            self._run("INSERT INTO flowsheets (name, rows) VALUES (?, ?)", name, flowsheet.to_json())

    def latest(self) -> dict[str, int]:
        """The hospital's own come before the bundled one."""
        query = "SELECT name, max(id) FROM flowsheets GROUP BY name ORDER BY name = ?, name"
        return {row["name"]: row[1] for row in self._run(query, BUNDLED)}

    def choose(self, name: str | None) -> tuple[str, int]:
        """No name serves only where it can mean just one."""
        latest = self.latest()
        chosen = name or (next(iter(latest)) if len(latest.keys() - {BUNDLED}) <= 1 else None)
        if chosen not in latest:
            raise InputError(f"Give `flowsheet` as one of: {', '.join(latest)}.")
        return chosen, latest[chosen]

    def of(self, id: int | None) -> Flowsheet | None:
        return None if id is None else self._read(id)

    def _parse(self, id: int) -> Flowsheet:
        [[rows]] = self._run("SELECT rows FROM flowsheets WHERE id = ?", id)
        return Flowsheet.parse(rows.encode(), "rows.json")
