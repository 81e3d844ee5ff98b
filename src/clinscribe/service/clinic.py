"""The service's settings, and the parts that its routes share."""

import os
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from fastapi import Depends
from starlette.requests import HTTPConnection

from clinscribe.flowsheet.sheet import Flowsheet
from clinscribe.record.template import BUNDLED as BUNDLED_TEMPLATES
from clinscribe.record.template import Template
from clinscribe.service.database import Database
from clinscribe.service.engines import Engines
from clinscribe.service.flowsheets import BUNDLED, Flowsheets
from clinscribe.service.gate import Gate
from clinscribe.service.sending import Sender
from clinscribe.service.store import Store
from clinscribe.service.users import User, Users

if TYPE_CHECKING:
    from clinscribe.runtime.chat.llm import LLM

_RECORDINGS_WAITING, _LIVE_DICTATIONS = 4, 64


@dataclass(frozen=True)
class Settings:
    """`owner` is the name that `token` signs with. `queue` is how many transcripts may wait their turn."""

    data: Path
    token: str = field(repr=False)
    owner: str
    flowsheets: Mapping[str, Flowsheet] = field(default_factory=dict)
    templates: Mapping[str, Template] = field(default_factory=dict)
    fhir_url: str | None = None
    row_system: str | None = None
    speech_model: str | None = None
    llm: LLM | None = None
    queue: int = 64


class Clinic:
    def __init__(self, settings: Settings) -> None:
        self.settings, self.database = settings, Database(settings.data)
        self.users, self.flowsheets = Users(self.database), Flowsheets(self.database)
        for name, flowsheet in {BUNDLED: Flowsheet.bundled(), **settings.flowsheets}.items():
            self.flowsheets.put(name, flowsheet)
        self.store = Store(self.database, self.flowsheets)
        bundled = {name: Template.read(name) for name in BUNDLED_TEMPLATES if name not in settings.templates}
        self.engines = Engines(self.store, self.flowsheets, {**settings.templates, **bundled}, settings.llm)
        self.sender = Sender(self.store, settings.fhir_url, settings.row_system) if settings.fhir_url else None
        at_once = settings.llm.concurrency if settings.llm else min(os.process_cpu_count() or 1, 8)
        # Recordings have a queue of their own, so that an hour of sound does not hold up a dictation.
        self.text, self.sound = Gate(at_once, settings.queue), Gate(1, _RECORDINGS_WAITING)
        self.live = Gate(_LIVE_DICTATIONS, 0)

    def close(self) -> None:
        self.engines.close()
        self.database.close()


async def _clinic(connection: HTTPConnection) -> Clinic:
    return connection.app.state.clinic


async def _user(connection: HTTPConnection) -> User:
    return connection.user


TheClinic = Annotated[Clinic, Depends(_clinic)]
TheUser = Annotated[User, Depends(_user)]
