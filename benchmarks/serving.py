"""A real `clinscribe serve`, on a free port of this machine."""

import os
import re
import subprocess
import sys
import time
from contextlib import contextmanager
from types import SimpleNamespace

import httpx2

TOKEN = "the-owners-token"


@contextmanager
def running(data, *options, token=TOKEN):
    log = data.with_suffix(".log")
    command = [
        sys.executable,
        "-m",
        "clinscribe",
        "serve",
        "--port",
        "0",
        "--data",
        data,
        "--user",
        "Ada Obi",
        *options,
    ]
    with (
        log.open("w") as file,
        subprocess.Popen(command, stderr=file, env=os.environ | {"CLINSCRIBE_TOKEN": token}) as process,
    ):
        try:
            while not (link := re.search(r"Open (http\S+)\n", log.read_text())):
                assert process.poll() is None, log.read_text()
                time.sleep(0.05)
            url, _, generated = link[1].partition("#token=")
            with client_for(url, token or generated) as client:
                yield SimpleNamespace(url=url, link=link[1], client=client, process=process, data=data, log=log)
        finally:
            process.terminate()


def client_for(url, token=TOKEN):
    return httpx2.Client(
        base_url=f"{url}v1", headers={"Authorization": f"Bearer {token}"}, timeout=120, trust_env=False
    )
