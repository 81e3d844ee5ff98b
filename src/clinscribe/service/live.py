"""Live dictation over a WebSocket. Nothing is stored."""

import json
from contextlib import suppress
from functools import partial

from fastapi import APIRouter, WebSocket, WebSocketDisconnect
from pydantic import ValidationError

from clinscribe.errors import ClinscribeError
from clinscribe.flowsheet.live import LiveChart
from clinscribe.reading.jsonl import parse_time
from clinscribe.service.clinic import Clinic, TheClinic
from clinscribe.service.fields import Fields
from clinscribe.service.refusals import Overloaded

router = APIRouter(prefix="/v1")

_SUBPROTOCOL = "clinscribe"
_BAD_MESSAGE, _TRY_LATER = 1008, 1013


class Said(Fields):
    text: str = ""
    finish: bool = False


@router.websocket("/live")
async def live(socket: WebSocket, clinic: TheClinic, flowsheet: str | None = None, at: str | None = None) -> None:
    await socket.accept(_SUBPROTOCOL if _SUBPROTOCOL in socket.scope["subprotocols"] else None)
    with suppress(WebSocketDisconnect):
        try:
            with clinic.live.admitted():
                await _follow(socket, clinic, flowsheet, at)
            await socket.close()
        except (ClinscribeError, ValidationError, KeyError) as error:
            reason = str(error) if isinstance(error, ClinscribeError) else 'Send {"text": "..."} or {"finish": true}.'
            await socket.send_json({"error": reason})
            await socket.close(_TRY_LATER if isinstance(error, Overloaded) else _BAD_MESSAGE)


async def _follow(socket: WebSocket, clinic: Clinic, flowsheet: str | None, at: str | None) -> None:
    ward = await clinic.text.run(lambda: clinic.engines.ward(flowsheet))
    chart = LiveChart(ward.local, at=parse_time(at) if at else None)
    while not chart.chart:
        said = Said.model_validate_json(await socket.receive_text())
        changes = await clinic.text.run(partial(chart.add, said.text)) if said.text else []
        changes += await clinic.text.run(chart.finish) if said.finish else []
        whole = {"chart": chart.chart.to_dict()} if chart.chart else {}
        await socket.send_text(json.dumps({"changes": [change.to_dict() for change in changes], **whole}))
