"""Remembers what was heard in a recording for a day, so that a second task need not wait for Whisper.

The words are encrypted with a key that is made from the recording, so only someone who has the sound can read them.
"""

import hashlib
import json
import os
import time
from base64 import urlsafe_b64encode
from collections import deque
from collections.abc import Sequence
from contextlib import suppress
from functools import lru_cache
from io import BufferedIOBase
from pathlib import Path
from typing import IO, cast

from cryptography.fernet import Fernet, InvalidToken

from clinscribe import __version__
from clinscribe.reading.cues import Cue
from clinscribe.runtime.cache import cache_folder, replacing

_SECONDS_KEPT, _SECONDS_BETWEEN_SWEEPS = 24 * 3600, 3600

_latest: deque[tuple[str, bytes]] = deque(maxlen=16)


class Memory:
    def __init__(self, file: IO[bytes], settings: object, on_disk: bool) -> None:
        """`settings` stand, by their repr, for all else that the words depend on."""
        # Personalised, so that a published checksum of the recording does not give the key away.
        seeded = hashlib.blake2b(ascii((__version__, settings)).encode(), person=b"clinscribe")
        file.seek(0)
        digest = hashlib.file_digest(cast(BufferedIOBase, file), lambda: seeded)
        self._name, self._cipher = digest.hexdigest()[:64], Fernet(urlsafe_b64encode(digest.digest()[32:]))
        self._is_on = os.environ.get("CLINSCRIBE_REMEMBER") != "0"
        self._path = cache_folder() / "heard" / self._name if on_disk else None
        if self._path:
            _forget_old(self._path.parent, time.time() // _SECONDS_BETWEEN_SWEEPS)

    def recall(self, vocabulary: Sequence[str]) -> list[Cue] | None:
        """Any earlier hearing will do, unless it listened for other terms: a user who changes them wants them tried."""
        with suppress(OSError, KeyError, InvalidToken):
            sealed = self._path.read_bytes() if self._path else dict(_latest.copy())[self._name]
            terms, words = json.loads(self._cipher.decrypt(sealed, _SECONDS_KEPT))
            if self._is_on and (not terms or list(vocabulary) in ([], terms)):
                return [Cue(text, speaker, seconds and tuple(seconds), sure) for text, speaker, seconds, sure in words]
        return None

    def keep(self, vocabulary: Sequence[str], words: Sequence[Cue]) -> None:
        """A cache that is unusable only costs time."""
        sealed = self._cipher.encrypt(json.dumps([vocabulary, words]).encode())
        if self._is_on and self._path:
            with suppress(OSError), replacing(self._path) as file:
                file.write(sealed)
        elif self._is_on:
            _latest.append((self._name, sealed))


@lru_cache(maxsize=1)
def _forget_old(folder: Path, _period: float) -> None:
    """Once in a period, or a batch would look at every kept file for each of its recordings."""
    for path in folder.glob("*"):
        with suppress(OSError):
            if path.stat().st_mtime < time.time() - _SECONDS_KEPT:
                path.unlink()
