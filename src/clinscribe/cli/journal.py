"""Lets a run that was interrupted carry on, from a note beside its output of how far it got."""

import hashlib
import os
import struct
import zlib
from argparse import Namespace
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import BinaryIO, TextIO

from clinscribe import __version__
from clinscribe.cli.output import destination, say
from clinscribe.errors import InputError
from clinscribe.reading.inputs import files_in

# The run's digest, then its drafts, bytes and their checksum so far, and whether any failed.
_NOTE = struct.Struct("<32sQQI?")
_CHANGE_NOTHING = ("force", "jobs", "llm_concurrency", "llm_retries", "llm_timeout")


class Journal:
    """Only the same command on unchanged files resumes, and only if the output is as it was left."""

    def __init__(self, options: Namespace, also_read: Iterable[Path | None], can_resume: bool = True) -> None:
        self._output, self._force = options.output, options.force
        self.done, self.failed, self._size, self._checksum = 0, False, 0, 0
        self._path: Path | None = None
        is_file = self._output and (self._output.is_file() if self._output.exists() else self._output.parent.is_dir())
        if can_resume and is_file and (digest := _digest(options, [*options.inputs, *filter(None, also_read)])):
            self._digest, self._path = digest, self._output.with_name(f".{self._output.name[:200]}.resume")

    @contextmanager
    def held(self) -> Iterator[None]:
        """Keeps a second run out, and then finds how far the last one got."""
        with ExitStack() as stack:
            if self._path:
                from filelock import FileLock, Timeout

                lock = self._path.with_suffix(".lock")
                try:
                    stack.enter_context(FileLock(lock, blocking=False))
                    stack.callback(lock.unlink, missing_ok=True)
                    self._recall(self._path)
                except Timeout:
                    raise InputError(f"Another run is writing {self._output}. Wait for it to end.") from None
                except OSError:  # the output may be writable where its folder is not
                    self._path = None
            yield

    @contextmanager
    def writing(self) -> Iterator[TextIO]:
        if self.done:
            say(f"Resuming {self._output} after {self.done:,} transcripts." + " Some of them failed." * self.failed)
            self._cut_tail()
        with destination(self._output, self._force or bool(self.done), append=bool(self.done)) as file:
            if not self._path:
                yield file
                return
            self._path.touch(mode=0o600)
            with self._path.open("r+b", buffering=0) as self._note, self._output.open("rb") as self._written:
                self._written.seek(self._size)
                self._save()
                yield file
        self._path.unlink(missing_ok=True)

    def _cut_tail(self) -> None:
        """It is most likely half a draft, but someone may have added it."""
        with self._output.open("r+b") as file:
            file.seek(self._size)
            if tail := file.read():
                kept = self._output.with_name(f"{self._output.name}.cut")
                kept.touch(mode=0o600)
                with kept.open("ab") as aside:
                    aside.write(tail)
                say(f"What followed the last whole draft is moved to {kept}.")
                file.truncate(self._size)

    def advance(self, has_failed: bool) -> None:
        """After a draft is written and flushed."""
        self.done, self.failed = self.done + 1, self.failed or has_failed
        if self._path:
            added = self._written.read()
            self._size, self._checksum = self._size + len(added), zlib.crc32(added, self._checksum)
            self._save()

    def _save(self) -> None:
        self._note.seek(0)
        self._note.write(_NOTE.pack(self._digest, self.done, self._size, self._checksum, self.failed))

    def _recall(self, path: Path) -> None:
        with suppress(OSError, struct.error), self._output.open("rb") as file:
            digest, done, size, checksum, failed = _NOTE.unpack(path.read_bytes())
            if done and digest == self._digest and _checksum(file, size) == checksum:
                self.done, self.failed, self._size, self._checksum = done, failed, size, checksum


def _checksum(file: BinaryIO, size: int) -> int:
    checksum = 0
    while size and (block := file.read(min(size, 1 << 20))):
        checksum, size = zlib.crc32(block, checksum), size - len(block)
    return checksum


def _digest(options: Namespace, paths: list[str | Path]) -> bytes | None:
    """None if an input is a pipe, which may give other speech next time."""
    settings = {name: value for name, value in vars(options).items() if name not in _CHANGE_NOTHING}
    digest = hashlib.sha256(ascii((__version__, Path.cwd(), settings)).encode())
    for path in (Path(each) for given in paths for each in files_in(given)):
        with suppress(OSError):
            if str(path) == "-" or (path.exists() and not path.is_file() and not path.is_dir()):
                return None
            digest.update(
                ascii((path, path.stat().st_size, path.stat().st_mtime_ns, os.access(path, os.R_OK))).encode()
            )
    return digest.digest()
