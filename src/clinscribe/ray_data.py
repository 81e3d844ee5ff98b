"""Extractors as Ray Data actors, for archives that are too large for one machine."""

import json
import os
from collections.abc import Callable
from typing import Any

from clinscribe.errors import InputError
from clinscribe.reading import jsonl
from clinscribe.runtime.extractor import Extractor
from clinscribe.transcript import Failure, Transcript


class Extracting:
    """For `Dataset.map`, over the `text` of JSON Lines. Each row's `text` becomes a line of `--format jsonl`.

    Ray does not keep the order, so every line needs its `id`.
    """

    def __init__(self, make: Callable[[], Extractor[Any]]) -> None:
        os.environ.setdefault("CLINSCRIBE_THREADS", "1")  # an actor has one core
        self._extractor = make()

    def __call__(self, row: dict[str, Any]) -> dict[str, str]:
        draft = self._extractor.attempt(_transcript(row["text"].removeprefix("\ufeff")))
        return {"id": draft.id, "text": json.dumps(draft.to_dict())}


def _transcript(line: str) -> Transcript | Failure:
    id = ""
    try:
        if isinstance(record := jsonl.record_in(line), InputError):
            raise record
        if not (id := jsonl.record_id(record, default="")):
            raise InputError("A line has no `id`. Give each its own.")
        return jsonl.transcript_of(record, id)
    except InputError as error:
        return Failure(id, str(error))
