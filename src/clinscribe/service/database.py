"""One SQLite file, which only its owner can read. A write is on the disk before it is acknowledged."""

import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from threading import RLock
from typing import Any

from clinscribe.errors import InputError

FILE = "clinscribe.db"

_MIGRATIONS = ("schema.sql",)
_SETTINGS = ("journal_mode = WAL", "synchronous = FULL", "foreign_keys = ON", "secure_delete = ON")


class Database:
    def __init__(self, folder: Path) -> None:
        path = folder / FILE
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        path.touch(mode=0o600)
        for file in folder.glob(f"{FILE}*"):  # SQLite gives its own files the mode of this one
            file.chmod(0o600)
        self._lock = RLock()
        try:
            self._connection = sqlite3.connect(path, timeout=30, autocommit=True, check_same_thread=False)
            self._connection.row_factory = sqlite3.Row
            for setting in _SETTINGS:
                self.run(f"PRAGMA {setting}")
            with self.transaction():
                [[version]] = self.run("PRAGMA user_version")
                if version > len(_MIGRATIONS):
                    raise InputError(f"{path} has format {version}, from a later clinscribe. Upgrade clinscribe.")
                for number, name in enumerate(_MIGRATIONS[version:], version + 1):
                    self._connection.executescript(Path(__file__).with_name(name).read_text(encoding="utf-8"))
                    self.run(f"PRAGMA user_version = {number}")
        except sqlite3.DatabaseError as error:
            raise InputError(f"{path} cannot be opened: {error}. Restore it from a backup.") from None

    def run(self, statement: str, *values: Any) -> list[sqlite3.Row]:
        with self._lock:
            return self._connection.execute(statement, values).fetchall()

    @contextmanager
    def transaction(self) -> Iterator[None]:
        with self._lock:
            self.run("BEGIN IMMEDIATE")
            try:
                yield
                self.run("COMMIT")
            finally:
                if self._connection.in_transaction:
                    self.run("ROLLBACK")

    def forget(self) -> None:
        """Leaves no copy of deleted rows in the write-ahead log."""
        self.run("PRAGMA wal_checkpoint(TRUNCATE)")

    def close(self) -> None:
        with self._lock:
            self._connection.close()
