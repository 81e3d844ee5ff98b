"""Results go to standard output or a file, and messages to standard error."""

import io
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TextIO

from clinscribe.errors import InputError
from clinscribe.export.plain import printable


def say(message: str) -> None:
    print(f"clinscribe: {printable(message)}", file=sys.stderr)


@contextmanager
def destination(path: Path | None = None, replace: bool = False, append: bool = False) -> Iterator[TextIO]:
    if path is None:
        if isinstance(sys.stdout, io.TextIOWrapper):
            sys.stdout.reconfigure(encoding=None if sys.stdout.isatty() else "utf-8", errors="backslashreplace")
        yield sys.stdout
        sys.stdout.flush()
        return
    if path.is_file() and path.stat().st_size and not replace:
        raise InputError(f"{path} already exists. Choose another name, or pass --force to replace it.")
    path.touch(mode=0o600)
    with path.open("a" if append else "w", encoding="utf-8", errors="backslashreplace") as file:
        yield file
