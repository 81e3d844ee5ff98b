"""The routes of a draft's life: made, edited, signed, exported, sent and amended."""

import json
from collections.abc import Iterator
from typing import Annotated, Any, Literal

from anyio import to_thread
from fastapi import APIRouter, Query, Request, Response
from fastapi.responses import JSONResponse, StreamingResponse

from clinscribe.export.filing import Filing, reference
from clinscribe.export.formats import FOR_AN_EHR, written
from clinscribe.flowsheet.result import Observation
from clinscribe.service.clinic import Clinic, TheClinic, TheUser
from clinscribe.service.corpus import labelled
from clinscribe.service.editing import Changes
from clinscribe.service.fields import Fields, Words
from clinscribe.service.intake import BODY, extracted
from clinscribe.service.refusals import Conflict, Forbidden
from clinscribe.service.review import Review, Task
from clinscribe.service.store import Status
from clinscribe.service.suggestions import suggestions

router = APIRouter(prefix="/v1")

Format = Literal["fhir", "hl7", "csv", "html", "jsonl", "markdown", "conll"]

_FILES = {
    "fhir": ("application/fhir+json", "json"),
    "hl7": ("x-application/hl7-v2+er7; charset=utf-8", "hl7"),
    "csv": ("text/csv", "csv"),
    "html": ("text/html", "html"),
    "jsonl": ("application/jsonl", "jsonl"),
    "markdown": ("text/markdown", "md"),
    "conll": ("text/plain", "conll"),
}


class Json(JSONResponse):
    """In ASCII, since a transcript may hold half of a surrogate pair."""

    def render(self, content: Any) -> bytes:
        return json.dumps(content, separators=(",", ":")).encode()


class Signing(Fields):
    version: int


class Amending(Fields):
    reason: Words


def _shown(clinic: Clinic, id: str, status: int = 200) -> Json:
    """The task's own output, for what stands now, and then the state of the review."""
    stored = clinic.store.get(id)
    review = stored.review.to_dict()
    state = {name: review[name] for name in ("transcript", "set_aside", "fields") if name in review}
    items = [{"key": key, **item} for key, item in enumerate(review["items"])]
    filing = Filing(stored.review.base)
    for shown, item in zip(items, stored.review.items, strict=True):
        if isinstance(item.finding, Observation):
            shown["taken_at"] = filing.time_of(item.finding).isoformat()
    has = {"items": items, "has_recording": clinic.store.has_recording(stored)}
    return Json({**stored.review.standing().to_dict(), **stored.summary, **state, **has}, status)


@router.post("/extract", openapi_extra=BODY, summary="Extract, and store nothing")
async def extract(request: Request, clinic: TheClinic) -> Json:
    return Json((await extracted(request, clinic, to_keep=False)).draft.to_dict())


@router.post("/drafts", status_code=201, openapi_extra=BODY, summary="Make a draft from a transcript or recording")
async def create(request: Request, clinic: TheClinic, user: TheUser) -> Json:
    made = await extracted(request, clinic, to_keep=True)

    def keep() -> Json:
        flowsheet_id = made.ward.flowsheet_id if made.ward else None
        id = clinic.store.create(Review.of(made.task, made.draft), user, flowsheet_id, made.sound, made.source)
        response = _shown(clinic, id, 201)
        response.headers["Location"] = f"/v1/drafts/{id}"
        return response

    return await to_thread.run_sync(keep)


@router.get("/drafts", summary="List drafts, newest first")
def listed(
    clinic: TheClinic,
    patient: str | None = None,
    task: Task | None = None,
    status: Status | None = None,
    before: Annotated[int | None, Query(ge=0, lt=2**62, description="The `next` of the page before")] = None,
    limit: Annotated[int, Query(ge=1, le=500)] = 50,
) -> Json:
    found = clinic.store.listed(
        limit + 1, before, patient=patient and reference("Patient", patient), task=task, status=status
    )
    return Json({"drafts": found[:limit], "next": found[limit - 1]["position"] if found[limit:] else None})


@router.get("/drafts/{id}", summary="Get a draft")
def get(id: str, clinic: TheClinic) -> Json:
    return _shown(clinic, id)


@router.patch("/drafts/{id}", summary="Accept, reject, correct or add values")
def edit(id: str, changes: Changes, clinic: TheClinic, user: TheUser) -> Json:
    clinic.store.edit(id, changes, user)
    return _shown(clinic, id)


@router.delete("/drafts/{id}", status_code=204, summary="Delete an unsigned draft, with its speech")
def delete(id: str, clinic: TheClinic, user: TheUser, version: int | None = None) -> None:
    clinic.store.delete(id, version, user)


@router.post("/drafts/{id}/sign", summary="Sign the version that was reviewed")
def sign(id: str, signing: Signing, clinic: TheClinic, user: TheUser) -> Json:
    clinic.store.sign(id, signing.version, user)
    if ward := clinic.store.get(id).summary["flowsheet"]:
        clinic.engines.learn(ward)
    return _shown(clinic, id)


@router.post("/drafts/{id}/amendments", status_code=201, summary="Open a new draft that amends a signed one")
def amend(id: str, amending: Amending, clinic: TheClinic, user: TheUser) -> Json:
    return _shown(clinic, clinic.store.amend(id, amending.reason, user), 201)


@router.post("/drafts/{id}/send", summary="Send a signed draft to the FHIR server")
def send(id: str, clinic: TheClinic, user: TheUser) -> Json:
    if not clinic.sender:
        raise Conflict("No FHIR server is configured. Start the service with --fhir-url.")
    clinic.sender.send(id, user)
    return _shown(clinic, id)


@router.get("/drafts/{id}/export", summary="Export a draft")
def export(id: str, clinic: TheClinic, user: TheUser, format: Format = "fhir") -> Response:
    store = clinic.store
    stored = store.get(id)
    if stored.summary["status"] == "amended":
        raise Conflict("It has been amended. Export the amendment; this version stays in the audit trail.")
    if format in FOR_AN_EHR and stored.summary["amends"] and not stored.signature:
        raise Conflict("Until it is signed, an amendment would turn signed values back into drafts. Sign it first.")
    text = written(store.filing(stored, store.earlier(stored)), format, row_system=clinic.settings.row_system)
    store.note(id, user, "exported", {"format": format, "version": stored.summary["version"]})
    kind, suffix = _FILES[format]
    content = text.encode("utf-8-sig" if format == "csv" else "utf-8", "replace")
    return Response(content, 200, {"Content-Disposition": f'attachment; filename="{stored.id}.{suffix}"'}, kind)


@router.get("/drafts/{id}/audit", summary="What was said, proposed, edited and signed, and by whom")
def audit(id: str, clinic: TheClinic) -> Json:
    return Json({"events": clinic.store.trail(id)})


@router.get("/drafts/{id}/recording", summary="The recording, as it was uploaded")
def recording(id: str, clinic: TheClinic) -> Response:
    return Response(clinic.store.recording(clinic.store.get(id)), media_type="application/octet-stream")


@router.get("/drafts/{id}/rows", summary="The rows that a chart was made on")
def rows(id: str, clinic: TheClinic) -> Json:
    return Json([row.to_dict() for row in clinic.flowsheets.of(clinic.store.get(id).flowsheet_id) or ()])


@router.get("/drafts/{id}/suggestions", summary="For each thing set aside, the fields that would add it")
async def suggest(id: str, clinic: TheClinic) -> Json:
    return Json(await clinic.text.run(lambda: suggestions(clinic.store.get(id), clinic.engines)))


@router.get("/corpus/{task}", summary="Signed drafts as training data, in JSON Lines")
def corpus(task: Task, clinic: TheClinic, user: TheUser, flowsheet: str | None = None) -> StreamingResponse:
    if not user.is_owner:
        raise Forbidden("Only the service's own token may export every patient's speech.")
    ids = clinic.store.signed(task, clinic.flowsheets.choose(flowsheet)[0] if task == "flowsheet" else None)
    clinic.store.note("corpus", user, "exported", {"task": task, "drafts": ids})

    def lines() -> Iterator[str]:
        yield from (json.dumps(line) + "\n" for id in ids if (line := labelled(clinic.store.get(id).review)))

    return StreamingResponse(lines(), media_type="application/jsonl")
