import json
import os
import subprocess
from contextlib import ExitStack
from functools import cache
from pathlib import Path
from subprocess import PIPE

import pytest
from ehr import fhir_server
from hypothesis import settings
from scripted import serving
from serving import running

from clinscribe import LLM, EntityExtractor, FlowsheetExtractor, OrderExtractor, RecordExtractor

# The model hub's client overflows on a very long time-out, which some networks set.
os.environ["HF_HUB_ETAG_TIMEOUT"] = "300"
if "PYTEST_XDIST_WORKER" in os.environ:
    # Each worker has a core. Threads that spin while they wait for one would slow the other's tests many times over.
    os.environ.update(CLINSCRIBE_THREADS="1", OMP_NUM_THREADS="1", MKL_NUM_THREADS="1")

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=150)
settings.load_profile("seeded")


@pytest.fixture(scope="session", autouse=True)
def private_cache(tmp_path_factory):
    os.environ["CLINSCRIBE_CACHE"] = str(tmp_path_factory.mktemp("cache"))


@pytest.fixture(scope="session")
def ward(private_cache):
    return FlowsheetExtractor()


@pytest.fixture(scope="session")
def orders():
    return OrderExtractor()


@pytest.fixture(scope="session")
def scribe():
    return RecordExtractor()


@pytest.fixture(scope="session")
def tagger(private_cache):
    return EntityExtractor()


@pytest.fixture
def scripted():
    """Starts a chat server that answers by a function, and gives an LLM on it, with the server as `llm.server`."""
    with ExitStack() as servers:

        def start(answer, **settings):
            server = servers.enter_context(serving(answer if callable(answer) else lambda _: answer))
            llm = LLM(server.url, "scripted", **{"retries": 0, **settings})
            llm.server = server
            return llm

        yield start


@pytest.fixture(scope="session")
def shared():
    folder = Path(__file__).parents[2] / "shared"
    if not folder.is_dir():
        pytest.skip("needs the shared data beside the checkout")
    return folder


@pytest.fixture(scope="session")
def fhir_faults():
    """Gives a resource's faults against the R4 definitions."""
    folder = Path(__file__).parent / "fhir"
    if not (folder / "node_modules").is_dir():
        pytest.skip("needs the FHIR definitions: run `make fhir`")
    with subprocess.Popen(["node", folder / "validate.js"], stdin=PIPE, stdout=PIPE, text=True) as validator:

        def faults(resource):
            print(json.dumps(resource), file=validator.stdin, flush=True)
            return json.loads(validator.stdout.readline())

        yield faults


@pytest.fixture(scope="session")
def ehr():
    with fhir_server() as server:
        yield server


@pytest.fixture(scope="module")
def service(tmp_path_factory, private_cache, ehr):
    with running(
        tmp_path_factory.mktemp("service") / "data", "--fhir-url", ehr.url, "--speech-model", "tiny"
    ) as started:
        yield started


@pytest.fixture(scope="session")
def spoken(tmp_path_factory):
    """Gives the path of a recording of some words, in a synthetic voice that sounds the same each time."""
    from piper_tts import SynthesisConfig
    from speaking import speak

    @cache
    def spoken(text):
        path = tmp_path_factory.mktemp("sound") / "speech.wav"
        speak(text, path, settings=SynthesisConfig(noise_scale=0, noise_w_scale=0, length_scale=1.15))
        return path

    return spoken


def pytest_collection_modifyitems(items):
    """The slowest files go first, so that one worker is not left with them at the end."""
    items.sort(key=lambda item: item.path.name not in ("test_training.py", "test_real_llm.py"))
