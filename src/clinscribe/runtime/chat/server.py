"""One OpenAI-compatible server: its address, the dialect that it takes, and how it fails."""

import json
import os
import re
import time
from collections.abc import Sequence
from contextlib import suppress
from typing import Any, NamedTuple
from urllib.parse import SplitResult, parse_qsl, urlsplit

import httpx2
import openai

from clinscribe.errors import InputError, LLMError, TooLong
from clinscribe.runtime.chat.replies import Schema, is_reasoning, unbounded

KEY = "CLINSCRIBE_LLM_KEY"

_MOST_BYTES = 5_000_000
_SECONDS_TO_CONNECT = 10
_SENT_HEADERS = ("host", "accept", "accept-encoding", "connection", "content-type", "content-length")
_READ_BY_THE_CLIENT = "x-stainless-raw-response"
# Tried in turn. The last two leave the form to the prompt.
_FORMS = ("bounded schema", "schema", "json", "text")
_OVERFLOW = re.compile(r"context.(?:length|size|window)|too (?:long|large)|too many tokens|maximum.{0,30}(?:len|tok)")
_REMEDIES = {
    401: f"Set {KEY} to this server's key.",
    403: f"Check that {KEY} may use this model.",
    404: "Check --llm-model, and that --llm-url ends as the server's does, usually in /v1.",
    429: "Lower --llm-concurrency, or check the quota.",
}

Message = dict[str, str]


class Reply(NamedTuple):
    """Token counts are None where the server gave none."""

    text: str
    is_cut: bool
    is_refused: bool
    has_reasoned: bool
    prompt_tokens: int | None
    reply_tokens: int | None


class Server:
    def __init__(self, url: str, model: str, timeout: float, retries: int) -> None:
        address = _address(url)
        self._model, self._timeout, self.name = model, timeout, address.netloc
        query = dict(parse_qsl(address.query))
        is_azure = "api-version" in query or (address.hostname or "").endswith((".azure.com", ".azure.us"))
        key = os.environ.get(KEY, "").strip()
        if not (key.isascii() and key.isprintable()):
            raise InputError(f"{KEY} holds a character that no key has. Set it again.")
        self._credentials = {} if not key else {"api-key": key} if is_azure else {"authorization": f"Bearer {key}"}
        self._dropped: set[str] = {_FORMS[0]} if is_azure else set()
        # A redirect, or a proxy for plain HTTP, would take speech to an address that the user did not give.
        try:
            http = httpx2.Client(
                follow_redirects=False, trust_env=address.scheme == "https", event_hooks={"request": [self._sign]}
            )
        except ImportError, OSError, ValueError, httpx2.InvalidURL:
            raise InputError(
                "The proxy or certificates cannot be used. Check HTTPS_PROXY, ALL_PROXY and SSL_CERT_FILE."
            ) from None
        self._client = openai.OpenAI(
            api_key="unused",
            base_url=address._replace(query="", fragment="").geturl(),
            default_query=query,
            timeout=httpx2.Timeout(timeout, connect=min(timeout, _SECONDS_TO_CONNECT)),
            max_retries=retries,
            http_client=http,
        )

    def _sign(self, request: httpx2.Request) -> None:
        """The client adds headers from OPENAI_* variables, which are another service's secrets."""
        for name in set(request.headers).difference(_SENT_HEADERS, [_READ_BY_THE_CLIENT]):
            del request.headers[name]
        request.headers.update({"user-agent": "clinscribe", **self._credentials})

    def complete(self, messages: Sequence[Message], schema: Schema | None, limit: int, temperature: float) -> Reply:
        """A setting that the server refuses by name is left out from then on."""
        unlimited = False
        while True:
            dropped = set(self._dropped)
            form = next(form for form in _FORMS if form not in dropped) if schema else "text"
            settings: dict[str, Any] = {} if "temperature" in dropped else {"temperature": temperature}
            if not unlimited:
                settings["max_completion_tokens" if "max_tokens" in dropped else "max_tokens"] = limit
            try:
                return reply_in(self._post(messages=messages, **settings, **_response_format(form, schema)))
            except openai.APIStatusError as error:
                status, complaint = error.status_code, _complaint(error.body or error.message).lower()
            is_refused = status in (400, 413, 415, 422, 500, 501)
            if is_refused and (status == 413 or _OVERFLOW.search(complaint)):
                if unlimited or not re.search("max_\\w*tokens|completion|output", complaint):
                    raise TooLong("it is over the server's context")
                unlimited = True  # the prompt may fit, if not with all the room that was kept for the reply
            elif is_refused and (setting := _refused_setting(complaint, settings, form)):
                self._dropped.add(setting)
            elif "content_filter" in complaint:
                raise LLMError("The server's content filter refused the request. Ask its owner to allow clinical text.")
            else:
                remedy = _REMEDIES.get(status, "Give its final address." if status < 400 else "See the server's log.")
                # Its own message may repeat the prompt.
                raise LLMError(f"The LLM server at {self.name} answered with status {status}. {remedy}")

    def _post(self, **request: Any) -> bytes:
        late = f"The LLM server at {self.name} gave no answer in {self._timeout:g} s. Check it, or raise --llm-timeout."
        body = bytearray()
        try:
            with self._client.chat.completions.with_streaming_response.create(model=self._model, **request) as response:
                # The client's time-out is for silence, and would never end a reply that trickles.
                deadline = time.monotonic() + self._timeout
                for chunk in response.iter_bytes():
                    body += chunk
                    if time.monotonic() > deadline:
                        raise LLMError(late)
                    if len(body) > _MOST_BYTES:
                        raise LLMError(f"The reply is over {_MOST_BYTES // 10**6} MB. Check --llm-url.")
        except openai.APITimeoutError, httpx2.TimeoutException:
            raise LLMError(late) from None
        except UnicodeError:
            raise LLMError("The request cannot be written. Unset OPENAI_CUSTOM_HEADERS, which is not used.") from None
        except openai.APIConnectionError, httpx2.HTTPError:
            raise LLMError(
                f"The connection to {self.name} failed. Check --llm-url, and that the LLM server is running."
            ) from None
        return bytes(body)


def _address(url: str) -> SplitResult:
    with suppress(ValueError, httpx2.InvalidURL):
        address = urlsplit(url.strip())
        if address.username is not None:
            raise InputError(f"The LLM address holds a password. Take it out, and put the key in {KEY}.")
        if address.scheme in ("http", "https") and address.port != 0 and httpx2.URL(address.geturl()).host:
            return address._replace(path=address.path.rstrip("/").removesuffix("/chat/completions") or "/v1")
    raise InputError("The LLM address is not a URL. Write it like http://localhost:8080/v1.")


def _response_format(form: str, schema: Schema | None) -> dict[str, Any]:
    if form not in _FORMS[:2]:
        return {"response_format": {"type": "json_object"}} if form == "json" else {}
    nested = {"name": "reply", "strict": True, "schema": schema if form == _FORMS[0] else unbounded(schema)}
    return {"response_format": {"type": "json_schema", "json_schema": nested}}


def _complaint(body: object) -> str:
    """Servers lay an error out in many ways, and some repeat the request in it."""
    if isinstance(body, dict):
        return _complaint([value for key, value in body.items() if key not in ("input", "messages", "body")])
    return " ".join(map(_complaint, body)) if isinstance(body, list) else str(body)


def _refused_setting(complaint: str, settings: dict[str, Any], form: str) -> str | None:
    if form != "text" and re.search("response_format|schema|json_object|grammar|structured", complaint):
        return form
    return next((name for name in ("max_tokens", "temperature") if name in settings and name in complaint), None)


def reply_in(body: bytes) -> Reply:
    try:
        whole = json.loads(body)
        choice = whole["choices"][0]
        message, ending = choice["message"], choice.get("finish_reason")
        content = message.get("content") or ""
        text = content if isinstance(content, str) else "".join(part.get("text") or "" for part in content)
        usage = whole["usage"] if isinstance(whole.get("usage"), dict) else {}
    except ValueError, LookupError, TypeError, AttributeError, RecursionError:
        raise LLMError("The server's answer is not a chat completion. Check --llm-url, and the server's log.") from None
    counts = (usage.get(name) for name in ("prompt_tokens", "completion_tokens"))
    return Reply(
        text,
        ending in ("length", "max_tokens", "abort", "error"),
        ending == "content_filter" or bool(message.get("refusal")),
        bool(message.get("reasoning") or message.get("reasoning_content")) or is_reasoning(text) or not text.strip(),
        *(count if isinstance(count, int) and count > 0 else None for count in counts),
    )
