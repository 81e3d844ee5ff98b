"""Puts the service together."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from pathlib import Path
from typing import Annotated, Any

from fastapi import APIRouter, Depends, FastAPI, Form, Request, UploadFile
from fastapi.exceptions import RequestValidationError
from fastapi.security import HTTPBearer
from fastapi.staticfiles import StaticFiles

from clinscribe import __version__
from clinscribe.errors import ClinscribeError, InputError, LLMError
from clinscribe.flowsheet.sheet import Flowsheet
from clinscribe.flowsheet.twins import twins
from clinscribe.service import drafts, live
from clinscribe.service.clinic import Clinic, Settings, TheClinic, TheUser
from clinscribe.service.drafts import Json
from clinscribe.service.fields import problems
from clinscribe.service.flowsheets import BUNDLED
from clinscribe.service.guard import Guard
from clinscribe.service.refusals import Conflict, Forbidden, Overloaded, Refusal
from clinscribe.service.users import User

_SECONDS_TO_RETRY = "2"

setup = APIRouter(prefix="/v1")


@setup.get("/setup", summary="Who you are, and the flowsheets and templates to choose from")
def described(clinic: TheClinic, user: TheUser) -> dict[str, Any]:
    choices = {"flowsheets": [*clinic.flowsheets.latest()], "templates": [*clinic.engines.templates]}
    return {"user": user._asdict(), **choices, "can_send": bool(clinic.sender)}


@setup.put("/flowsheets/{name}", summary="Add or replace a ward's flowsheet")
def put_flowsheet(
    name: str, file: UploadFile, clinic: TheClinic, user: TheUser, columns: Annotated[str, Form()] = ""
) -> Json:
    if not user.is_owner:
        raise Forbidden("Only the service's own token may change flowsheets.")
    if name == BUNDLED:  # the next start would put the bundled rows back
        raise Conflict(f"{BUNDLED} is the bundled flowsheet. Give yours another name.")
    flowsheet = Flowsheet.parse(file.file.read(), file.filename or name, columns)
    clinic.flowsheets.put(name, flowsheet)
    alike = [[row.id for row in rows] for rows in twins(flowsheet)]
    return Json({"name": name, "rows": len(flowsheet), "notes": flowsheet.notes, "twins": alike})


def create_app(settings: Settings) -> FastAPI:
    clinic = Clinic(settings)

    @asynccontextmanager
    async def lifespan(_: FastAPI) -> AsyncIterator[None]:
        yield
        clinic.close()

    # FastAPI's own pages of docs load their scripts from another host.
    app = FastAPI(title="clinscribe", version=__version__, lifespan=lifespan, docs_url=None, redoc_url=None)
    app.state.clinic = clinic
    app.add_middleware(
        Guard, token=settings.token, owner=User(settings.owner, is_owner=True), holding=clinic.users.holding
    )
    app.add_exception_handler(ClinscribeError, _refused)
    app.add_exception_handler(RequestValidationError, _refused)
    for router in (drafts.router, setup):
        app.include_router(router, dependencies=[Depends(HTTPBearer(auto_error=False))])  # for OpenAPI; Guard checks
    app.include_router(live.router)

    @app.get("/health", summary="Whether the service is up")
    async def health() -> dict[str, str]:
        return {"status": "ok", "version": __version__}

    app.mount("/", StaticFiles(directory=Path(__file__).with_name("page"), html=True))
    return app


async def _refused(_: Request, error: Exception) -> Json:
    if isinstance(error, RequestValidationError):
        return Json({"detail": problems(error.errors())}, 422)
    if isinstance(error, Refusal):
        status = error.status
    else:
        status = 422 if isinstance(error, InputError) else 502 if isinstance(error, LLMError) else 500
    headers = {"Retry-After": _SECONDS_TO_RETRY} if isinstance(error, Overloaded) else None
    return Json({"detail": str(error)}, status, headers)
