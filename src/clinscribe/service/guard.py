"""What every request passes: its token, its size, the headers of its answer, and a log line with no patient data."""

import logging
import secrets
import time
import traceback
from base64 import urlsafe_b64decode
from collections.abc import Callable
from contextlib import suppress

from anyio import to_thread
from starlette.datastructures import Headers, MutableHeaders
from starlette.exceptions import HTTPException
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from clinscribe.reading.decoding import MAX_FILE_BYTES
from clinscribe.service.users import User, digest

MAX_JSON_BYTES = 20_000_000

_HEADERS = {
    "Content-Security-Policy": "default-src 'self'; media-src blob:; base-uri 'none'; frame-ancestors 'none'",
    "Cache-Control": "no-store",
    "Referrer-Policy": "no-referrer",
    "X-Content-Type-Options": "nosniff",
}

log = logging.getLogger("clinscribe")


def log_failure(error: Exception) -> None:
    """Its message may quote speech, so only its kind and place are logged."""
    log.error("%s\n%s", type(error).__name__, "".join(traceback.format_tb(error.__traceback__)))


class Guard:
    def __init__(self, app: ASGIApp, token: str, owner: User, holding: Callable[[str], User | None]) -> None:
        self._app, self._digest, self._owner, self._holding = app, digest(token), owner, holding

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "lifespan":
            return await self._app(scope, receive, send)
        started, status = time.perf_counter(), 0

        async def answer(message: Message) -> None:
            nonlocal status
            if message["type"].endswith("http.response.start"):
                status = message["status"]
                for name, value in _HEADERS.items():
                    MutableHeaders(scope=message).setdefault(name, value)
            await send(message)

        try:
            await self._serve(scope, receive, answer)
        except Exception as error:
            log_failure(error)
            if not status and scope["type"] == "http":
                await JSONResponse({"detail": "The service failed. Its log says where."}, 500)(scope, receive, answer)
        # The route's pattern, since a path or query may name a patient.
        route = getattr(scope.get("route"), "path", "-")
        log.info(
            "%s %s %s %.0f ms", scope.get("method", "WS"), route, status or "-", 1000 * (time.perf_counter() - started)
        )
        return None

    async def _serve(self, scope: Scope, receive: Receive, send: Send) -> None:
        headers = Headers(scope=scope)
        if scope["path"].startswith("/v1"):
            token = _token(headers, scope.get("subprotocols", []))
            is_owner = secrets.compare_digest(digest(token), self._digest)
            scope["user"] = self._owner if is_owner else await to_thread.run_sync(self._holding, token)
            if not scope["user"]:
                detail = {"detail": "Give a valid token, as Authorization: Bearer TOKEN."}
                return await JSONResponse(detail, 401, {"WWW-Authenticate": "Bearer"})(scope, receive, send)
        left = limit = MAX_JSON_BYTES if "multipart" not in headers.get("content-type", "") else MAX_FILE_BYTES
        length = headers.get("content-length", "")

        async def limited() -> Message:
            nonlocal left
            if not (length.isdecimal() and int(length) > limit):
                message = await receive()
                if (left := left - len(message.get("body", b""))) >= 0:
                    return message
            raise HTTPException(413, f"The request is over the limit of {limit // 10**6} MB. Split it.")

        return await self._app(scope, limited, send)


def _token(headers: Headers, subprotocols: list[str]) -> str:
    """A browser cannot set a WebSocket's headers, so it offers the token as a subprotocol, in base64url."""
    for offered in subprotocols:
        if offered.startswith("bearer."):
            with suppress(ValueError):
                return urlsafe_b64decode(offered.removeprefix("bearer.") + "==").decode()
    scheme, _, token = headers.get("authorization", "").partition(" ")
    return token.strip() if scheme.lower() == "bearer" else ""
