"""A stand-in for a FHIR server, which takes transactions of PUTs."""

import json
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        entries = json.loads(self.rfile.read(int(self.headers["Content-Length"])))["entry"]
        fault = self.server.faults.pop(0) if self.server.faults else None
        if fault in (None, "no answer"):
            self.server.resources |= {entry["request"]["url"]: entry["resource"] for entry in entries}
        if fault != "no answer":
            confirmed = [] if fault else [{"response": {"status": "200 OK"}}] * len(entries)
            self.send_response(fault or 200)
            self.end_headers()
            self.wfile.write(json.dumps({"resourceType": "Bundle", "entry": confirmed}).encode())

    def log_message(self, *_):
        pass


@contextmanager
def fhir_server():
    """Each of `faults` spoils one request: a status to answer with, or "no answer" after filing it."""
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.resources, server.faults, server.url = {}, [], f"http://127.0.0.1:{server.server_port}/fhir"
        server.about = lambda id: [
            r for r in server.resources.values() if r.get("subject") == {"reference": f"Patient/{id}"}
        ]
        Thread(target=server.serve_forever, daemon=True).start()
        yield server
        server.shutdown()
