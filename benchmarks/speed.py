"""Times every task through every interface, then what a user might pick instead. Run it on an idle Linux machine.

The peers need the bench and train extras, and a llama-server on the PATH that was built for this processor.
The one from `make llama` uses no AVX, and would flatter us.
"""

import json
import os
import sys
import tempfile
from itertools import pairwise
from pathlib import Path
from statistics import median
from typing import NamedTuple

import llama
import numpy as np
import serving
from huggingface_hub import hf_hub_download
from reporting import duration, read_options, run, seconds, show
from speed_inputs import USUAL_WORDS, texts
from tokenizers import Tokenizer

PARAMETERS = 3.8e9
OVER_FP32 = 4  # allowed to the LLM, for eight-bit arithmetic
PEERS = [
    ("flowsheet", "llm", "Our LLM engine"),
    ("flowsheet", "langextract", "LangExtract"),
    ("orders", "llm", "Our LLM engine"),
    ("orders", "langextract", "LangExtract"),
    ("record", "llm", "Our LLM engine"),
    ("entities", "llm", "Our LLM engine"),
    ("entities", "medspacy", "medspaCy"),
    ("entities", "transformers", "transformers pipeline"),
]


class Timing(NamedTuple):
    cold: float
    warm: float
    megabytes: float
    answered: str = ""

    def __str__(self):
        return f"{duration(self.cold)} | {duration(self.warm)} | {self.megabytes:.0f}"


def in_library(contender, task, speech, *url):
    """Cold is from the start of a process to its first result."""
    script = Path(__file__).with_name("speed_contenders.py")
    finished = run(script, contender, task, *url, given=json.dumps(speech))
    answered, ends = zip(*json.loads(finished.output), strict=True)
    warm = median(end - start for start, end in pairwise(ends))
    return Timing(ends[0] - finished.started, warm, finished.megabytes, f"{sum(answered)} of {len(answered)}")


def by_command(task, speech):
    """Cold is with an empty cache, though with nothing to download."""
    with tempfile.TemporaryDirectory() as cache:
        first, *later = (run("-m", "clinscribe", task, "-", given=text, CLINSCRIBE_CACHE=cache) for text in speech)
    return Timing(first.seconds, median(each.seconds for each in later), later[-1].megabytes)


def by_service(task, speech):
    """Cold is the first request, which loads the model."""
    with tempfile.TemporaryDirectory() as folder, serving.running(Path(folder, "data")) as service:

        def ask(text):
            service.client.post("/extract", json={"task": task, "transcript": text}).raise_for_status()

        service.client.get("/drafts")
        cold, *warm = (seconds(ask, text) for text in speech)
        status = Path(f"/proc/{service.process.pid}/status").read_text()
    return Timing(cold, median(warm), int(status.partition("VmHWM:")[2].split()[0]) / 1024)


def matrix_rate():
    """Operations a second in fp32, on all cores, at its best."""
    matrix = np.ones((2048, 2048), np.float32)
    return 2 * len(matrix) ** 3 / min(seconds(np.matmul, matrix, matrix) for _ in range(15))


def time_interfaces(shared):
    show(
        "Task",
        "Words",
        *(f"{way}{part}" for way in ("Library", "Command", "Service") for part in (", cold", ", warm", ", MB")),
    )
    for task, usual in USUAL_WORDS.items():
        for words, count in ((usual // 10, 12), (usual, 12), (usual * 10, 3)):
            speech = texts(task, words, count, shared)
            timings = in_library("local", task, speech), by_command(task, speech[:4]), by_service(task, speech)
            show(task, f"{words:,}", *timings)
    print("--help:", duration(median(run("-m", "clinscribe", "--help").seconds for _ in range(9))))


def time_bound(shared):
    """The matrix rate is measured on each side of our own timing, and the better one counts."""
    tokenizer = Tokenizer.from_file(hf_hub_download(llama.BASE, "tokenizer.json"))
    show("Task", "Words", "Tokens", "GFLOP/s", "Least for 3.8B", "clinscribe", "Times faster")
    for task, words in USUAL_WORDS.items():
        speech = texts(task, words, 25, shared)
        before, own, after = matrix_rate(), in_library("local", task, speech).warm, matrix_rate()
        tokens, rate = median(len(tokenizer.encode(text).ids) for text in speech[1:]), max(before, after)
        bound = 2 * PARAMETERS * tokens / (OVER_FP32 * rate)
        show(
            task,
            f"{words:,}",
            f"{tokens:,.0f}",
            f"{rate / 1e9:.0f}",
            *map(duration, (bound, own)),
            f"{bound / own:.0f}",
        )


def time_peers(shared):
    show("Task", "Peer", "Cold", "Warm", "MB", "Gave a result", "clinscribe, warm", "Times faster")
    with tempfile.TemporaryDirectory() as folder:
        weights = llama.write_gguf(Path(folder, "small.gguf"))
        with llama.running(weights, context=8192, settings=()) as url:
            for task, contender, name in PEERS:
                is_llm = contender in ("llm", "langextract")
                speech = texts(task, USUAL_WORDS[task], 3 if is_llm else 6, shared)
                peer, own = in_library(contender, task, speech, *[url] * is_llm), in_library("local", task, speech)
                show(task, name, peer, peer.answered, duration(own.warm), f"{peer.warm / own.warm:.1f}")


def main():
    parts = {"interfaces": time_interfaces, "bound": time_bound, "peers": time_peers}
    options = read_options(__doc__, parts=parts)
    print(f"{os.process_cpu_count()} cores, Python {sys.version.split()[0]}")
    for task in USUAL_WORDS:  # so that no timing holds a download
        run("-m", "clinscribe", task, "-", given="Pulse 80.")
    for name in options.parts or parts:
        parts[name](options.shared)


if __name__ == "__main__":
    main()
