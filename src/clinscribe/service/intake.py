"""A request to extract, as JSON or as a form with a file."""

import io
from dataclasses import dataclass, replace
from datetime import datetime
from itertools import islice
from pathlib import PurePath
from typing import Any, Literal

from anyio import to_thread
from fastapi import Request
from pydantic import Field
from starlette.datastructures import UploadFile

from clinscribe.errors import InputError
from clinscribe.export.filing import reference
from clinscribe.reading.audio.recogniser import Recogniser, is_recording
from clinscribe.reading.decoding import decoded, parse_json
from clinscribe.reading.inputs import read_file
from clinscribe.reading.jsonl import parse_time, transcript_of
from clinscribe.runtime.extractor import Draft
from clinscribe.service.clinic import Clinic
from clinscribe.service.editing import zoned
from clinscribe.service.engines import Ward
from clinscribe.service.fields import Fields
from clinscribe.service.review import Task
from clinscribe.transcript import Failure, Transcript

_ONLY_FOR = {"flowsheet": "flowsheet", "template": "record"}


class Asked(Fields):
    task: Task
    patient: str | None = Field(None, description="As Patient/ID. A draft needs one.")
    transcript: str | list[dict[str, Any]] | None = Field(None, description="Text, or turns as in JSON Lines")
    encounter: str | None = None
    at: str | None = Field(None, description="When it was spoken. A draft's default is now.")
    flowsheet: str | None = None
    template: str | None = None
    language: Literal["en", "vi"] | None = None


_SCHEMA = Asked.model_json_schema()
_FILE = {"file": {"type": "string", "format": "binary", "description": "A transcript or recording"}}
BODY = {
    "requestBody": {
        "required": True,
        "content": {
            "application/json": {"schema": _SCHEMA},
            "multipart/form-data": {"schema": {**_SCHEMA, "properties": _SCHEMA["properties"] | _FILE}},
        },
    }
}


@dataclass(frozen=True)
class Extracted:
    """`source` is for the audit trail: what else shaped the draft, beside its engine."""

    task: Task
    draft: Draft
    ward: Ward | None
    sound: bytes | None
    source: dict[str, Any]


async def extracted(request: Request, clinic: Clinic, to_keep: bool) -> Extracted:
    if "multipart" not in request.headers.get("content-type", ""):
        body = await request.body()
        return await clinic.text.run(lambda: _extracted(clinic, _asked(parse_json(decoded(body))), None, to_keep))
    async with request.form(max_files=1, max_fields=20, max_part_size=5_000_000) as form:
        upload = next((each for each in form.values() if isinstance(each, UploadFile)), None)
        asked = _asked({name: each for name, each in form.items() if isinstance(each, str) and each})
        is_sound = upload is not None and await to_thread.run_sync(is_recording, upload.file, upload.filename or "")
        return await (clinic.sound if is_sound else clinic.text).run(lambda: _extracted(clinic, asked, upload, to_keep))


def _asked(fields: object) -> Asked:
    asked = Asked.checked(fields)
    for name, task in _ONLY_FOR.items():
        if getattr(asked, name) and asked.task != task:
            raise InputError(f"`{name}` has no use in the task {asked.task}. Leave it out.")
    return asked


def _extracted(clinic: Clinic, asked: Asked, upload: UploadFile | None, to_keep: bool) -> Extracted:
    if (upload is None) == (asked.transcript is None):
        raise InputError("Give either `transcript` or a `file`.")
    # The file's own name may name the patient, and would appear in messages.
    name = f"upload{PurePath(upload.filename or '').suffix[:8]}" if upload else "transcript"
    is_sound = bool(upload and is_recording(upload.file, name))
    if to_keep and (asked.patient or is_sound):
        reference("Patient", asked.patient or "")  # refused before minutes are spent on a recording
    ward = clinic.engines.ward(asked.flowsheet) if asked.task == "flowsheet" else None
    extractor = clinic.engines.extractor(asked.task, ward, asked.template, asked.language)
    source: dict[str, Any] = {"flowsheet": ward.name} if ward else {}
    if ward and not clinic.settings.llm:  # counted now, since the ward may learn more while this is extracted
        source["examples"] = len(ward.examples)
    vocabulary = ward.local.flowsheet.terms() if ward and is_sound else ()
    recogniser = Recogniser(clinic.settings.speech_model, language=asked.language, vocabulary=vocabulary)
    if isinstance(asked.transcript, list):
        transcript = transcript_of({"transcript": asked.transcript}, name)
    else:
        file = upload.file if upload else io.BytesIO((asked.transcript or "").encode(errors="replace"))
        transcript = _only(*islice(read_file(file, name, "transcript", recogniser), 2))
    draft = extractor.extract(_filed(transcript, asked, to_keep))
    if not (upload and is_sound):
        return Extracted(asked.task, draft, ward, None, source)
    upload.file.seek(0)
    return Extracted(
        asked.task, draft, ward, upload.file.read(), {**source, "recogniser": f"whisper {recogniser.model}"}
    )


def _only(first: Transcript | Failure, *others: Transcript | Failure) -> Transcript:
    if isinstance(first, Failure):
        raise InputError(first.error)
    if others:
        raise InputError("It holds several transcripts. A draft is for one patient, so send each alone.")
    return first


def _filed(transcript: Transcript, asked: Asked, to_keep: bool) -> Transcript:
    def agreed[T](name: str, *values: T | None) -> T | None:
        if len(given := {value for value in values if value}) > 1:
            raise InputError(f"`{name}` differs from the transcript's own. Remove the one that is wrong.")
        return given.pop() if given else None

    patient, encounter = (
        agreed(
            name,
            *(each and reference(name.title(), each) for each in (getattr(asked, name), getattr(transcript, name))),
        )
        for name in ("patient", "encounter")
    )
    at = agreed("at", *(zoned(each) for each in (asked.at and parse_time(asked.at), transcript.at) if each))
    if to_keep and not patient:
        raise InputError("A draft needs its `patient`, as Patient/ID.")
    return replace(
        transcript, patient=patient, encounter=encounter, at=at or (zoned(datetime.now()) if to_keep else None)
    )
