"""Sends a signed draft to the configured FHIR server. Each attempt is recorded before it is made."""

import os
from contextlib import suppress
from threading import Lock
from typing import Any

import httpx2

from clinscribe.errors import InputError
from clinscribe.export.fhir.bundle import to_fhir
from clinscribe.service.refusals import Conflict, NotDelivered, Overloaded
from clinscribe.service.store import Store
from clinscribe.service.users import User

_FHIR = "application/fhir+json"
_SECONDS = 30


class Sender:
    def __init__(self, store: Store, url: str, row_system: str | None) -> None:
        self._store, self._url, self._row_system, self._turn = store, url, row_system, Lock()
        try:
            address = httpx2.URL(url)
        except httpx2.InvalidURL:
            address = httpx2.URL()
        if address.scheme not in ("http", "https") or not address.host or address.userinfo:
            raise InputError(
                "--fhir-url is not an address like https://ehr.example/fhir. A token goes in CLINSCRIBE_FHIR_TOKEN."
            )
        headers = {"Accept": _FHIR, "Content-Type": _FHIR}
        if token := os.environ.get("CLINSCRIBE_FHIR_TOKEN", "").strip():
            headers["Authorization"] = f"Bearer {token}"
        # A redirect, or a proxy for plain HTTP, would take the chart to an address that was not given.
        self._client = httpx2.Client(headers=headers, timeout=_SECONDS, trust_env=address.scheme == "https")

    def send(self, id: str, user: User) -> None:
        """One at a time, so that a version cannot overtake its amendment."""
        if not self._turn.acquire(timeout=5):
            raise Overloaded("Another draft is still being sent. Try again shortly.")
        try:
            self._send(id, user)
        finally:
            self._turn.release()

    def _send(self, id: str, user: User) -> None:
        store = self._store
        stored = store.get(id)
        if stored.summary["delivery"] == "sent":
            return
        if stored.summary["status"] != "signed":
            raise Conflict("Only a signed draft is sent, and only its latest version.")
        # A version that was only downloaded may have been loaded by hand.
        tried = [each for each in store.earlier(stored) if each.summary["delivery"] or store.was_exported(each)]
        delivered = max((at for at, each in enumerate(tried) if each.summary["delivery"] == "sent"), default=None)
        bundle = to_fhir(store.filing(stored, tried), row_system=self._row_system, delivered=delivered)
        store.note(id, user, "sending", {"server": self._url, "resources": len(bundle.get("entry", ()))})
        problem, answer = self._post(bundle) if "entry" in bundle else (None, None)
        store.note(id, user, "not_sent" if problem else "sent", {"problem": problem, "answer": answer})
        if problem:
            raise NotDelivered(f"{problem} It is safe to send it again.")

    def _post(self, bundle: dict[str, Any]) -> tuple[str | None, str | None]:
        """What went wrong, if anything did, and the server's own words, which may hold patient data."""
        try:
            response = self._client.post(self._url, json=bundle)
        except (httpx2.HTTPError, UnicodeError) as error:
            return f"The FHIR server gave no answer ({type(error).__name__}).", None
        if not response.is_success:
            return f"The FHIR server refused it with status {response.status_code}.", response.text[:5000]
        with suppress(ValueError, LookupError, TypeError, AttributeError):
            outcomes = [entry["response"]["status"].startswith("2") for entry in response.json()["entry"]]
            if outcomes == [True] * len(bundle["entry"]):
                return None, None
        return "The FHIR server did not confirm every resource.", response.text[:5000]
