"""Who may use the service. Only a digest of each token is kept."""

import hashlib
import secrets
from typing import NamedTuple

from clinscribe.errors import InputError
from clinscribe.export.filing import reference
from clinscribe.service.database import Database


class User(NamedTuple):
    """The owner is whoever holds the service's own token."""

    name: str
    practitioner: str | None = None
    is_owner: bool = False


def new_token() -> str:
    return secrets.token_hex(24)


def digest(token: str) -> str:
    return hashlib.sha256(token.encode(errors="replace")).hexdigest()


class Users:
    def __init__(self, database: Database) -> None:
        self._run = database.run

    def add(self, name: str, practitioner: str | None = None) -> str:
        """Their token. Adding a user again ends the token that they had."""
        name, token = " ".join(name.split()), new_token()
        if not 0 < len(name) <= 100 or not name.isprintable():
            raise InputError("A user's name has from 1 to 100 characters. Give the name that they sign with.")
        self._run(
            "INSERT INTO users VALUES (?, ?, ?) ON CONFLICT (name) DO UPDATE SET token_digest = excluded.token_digest,"
            " practitioner = coalesce(excluded.practitioner, practitioner)",
            name,
            digest(token),
            practitioner and reference("Practitioner", practitioner),
        )
        return token

    def remove(self, name: str) -> None:
        if not self._run("UPDATE users SET token_digest = NULL WHERE name = ? RETURNING name", name):
            raise InputError(f"There is no user {name}. List them with: clinscribe users list")

    def all(self) -> list[User]:
        return [User(*row) for row in self._run("SELECT name, practitioner FROM users WHERE token_digest NOT NULL")]

    def holding(self, token: str) -> User | None:
        found = self._run("SELECT name, practitioner FROM users WHERE token_digest = ?", digest(token))
        return User(*found[0]) if found else None
