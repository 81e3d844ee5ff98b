"""clinscribe serve"""

import getpass
import logging
import os
import socket
from argparse import Namespace
from collections.abc import Callable, Iterable
from importlib.util import find_spec
from pathlib import Path

from clinscribe.cli.llm import llm_of
from clinscribe.cli.output import say
from clinscribe.cli.rows import flowsheet_of
from clinscribe.cli.users import data_folder
from clinscribe.errors import InputError
from clinscribe.flowsheet.sheet import Flowsheet
from clinscribe.record.template import Template
from clinscribe.service.users import new_token

_MOST_BYTES_IN_A_MESSAGE = 1_000_000


def run(options: Namespace) -> int:
    if not all(map(find_spec, ("fastapi", "uvicorn", "python_multipart", "websockets"))):
        raise InputError("The service needs the serve extra. In clinscribe's folder, run: pip install '.[serve]'")
    import uvicorn

    from clinscribe.service.app import create_app
    from clinscribe.service.clinic import Settings

    def flowsheet(path: Path) -> Flowsheet:
        return flowsheet_of(Namespace(flowsheet=path, columns=options.columns)) or Flowsheet.bundled()

    given = os.environ.get("CLINSCRIBE_TOKEN", "").strip()
    settings = Settings(
        data=data_folder(options),
        token=given or new_token(),
        owner=options.user or getpass.getuser(),
        flowsheets=_by_name(options.flowsheet, flowsheet),
        templates=_by_name(options.template, Template.read),
        fhir_url=options.fhir_url,
        row_system=options.row_system,
        speech_model=options.speech_model,
        llm=llm_of(options),
        queue=options.queue,
    )
    listener = _listening(options.host, options.port)
    config = uvicorn.Config(
        create_app(settings),
        log_level="warning",
        access_log=False,
        ws_max_size=_MOST_BYTES_IN_A_MESSAGE,
        timeout_graceful_shutdown=10,
        ssl_certfile=options.certificate,
    )
    try:
        config.load()
    except OSError:
        raise InputError(f"{options.certificate} is not a PEM file with a certificate and its key.") from None
    logging.basicConfig(format="%(asctime)s %(message)s")
    logging.getLogger("clinscribe").setLevel(logging.INFO)
    host = f"[{options.host}]" if ":" in options.host else options.host
    address = f"http{'s' * bool(options.certificate)}://{host}:{listener.getsockname()[1]}/"
    say(f"Drafts are kept in {settings.data}. Open {address}" + ("" if given else f"#token={settings.token}"))
    if not options.certificate and listener.getsockname()[0] not in ("127.0.0.1", "::1"):
        say("Other machines can reach this address, and it is not encrypted. Give --certificate, or use a TLS proxy.")
    uvicorn.Server(config).run([listener])
    return 0


def _by_name[T](paths: Iterable[Path], read: Callable[[Path], T]) -> dict[str, T]:
    named: dict[str, T] = {}
    for path in paths:
        if path.stem in named:
            raise InputError(f"Two files are called {path.stem}. Rename one, since that is how it is chosen.")
        named[path.stem] = read(path)
    return named


def _listening(host: str, port: int) -> socket.socket:
    try:
        listener = socket.create_server(
            (host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET, backlog=2048
        )
    except (OSError, OverflowError) as error:
        raise InputError(f"The service cannot listen on {host}, port {port}: {error}. Choose another.") from None
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener
