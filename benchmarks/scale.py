"""Prints the command line's time and memory on a long batch, and on inputs that are past a limit."""

import json
import os
import resource
import subprocess
import sys
import time
import zipfile
from itertools import cycle, islice
from pathlib import Path
from tempfile import TemporaryDirectory

from reporting import read_options, show

CAP = 2 * 2**30


def run(*arguments):
    """Its seconds, the peak memory of its largest process, and its last message."""
    started = time.perf_counter()
    process = subprocess.Popen(
        [sys.executable, "-m", "clinscribe", *arguments],
        stdout=subprocess.DEVNULL,
        stderr=subprocess.PIPE,
        text=True,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_DATA, (CAP, CAP)),
    )
    messages = process.stderr.read().splitlines()
    _, _, usage = os.wait4(process.pid, 0)
    return f"{time.perf_counter() - started:.1f} s", f"{usage.ru_maxrss / 1024:.0f} MB", "".join(messages[-1:])


def repeated(path, opening, piece, megabytes, closing=""):
    """Written in parts, since a child process is charged with this one's peak memory."""
    with path.open("w") as file:
        file.writelines([opening, *[piece * (10**6 // len(piece))] * megabytes, closing])
    return path


def past_limits(folder):
    yield "190 MB of speech", "orders", repeated(folder / "long.txt", "", "Pulse 80.\n", 190)
    yield "190 MB of captions", "orders", repeated(folder / "a.srt", "", "1\n0:01,0 --> 0:02,0\nHello.\n\n", 190)
    yield "190 MB of turns in CSV", "orders", repeated(folder / "a.csv", "speaker,text\n", "Doctor,Hello.\n", 190)
    yield "JSON, 10 million deep", "orders", repeated(folder / "deep.json", "", "[", 10)
    yield "JSON, 2 million deep", "orders", repeated(folder / "deep.json", "", "[", 2)
    yield "190 MB of JSON strings", "orders", repeated(folder / "wide.json", "[", '"ab",', 190, "1]")
    yield "A flowsheet of 190 MB", "rows", repeated(folder / "rows.csv", "id,name,type\n", "1,Pulse,numeric\n", 190)
    with zipfile.ZipFile(folder / "a.docx", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.write(folder / "long.txt", "word/document.xml")
    yield "A Word file that unpacks to 190 MB", "orders", folder / "a.docx"


def main():
    dictations = (read_options(__doc__).shared / "cases/ward/dictations.jsonl").read_text().splitlines()
    with TemporaryDirectory() as name:
        folder = Path(name)
        show("Past a limit", "Refused in", "Peak memory", "Message")
        for title, *arguments in past_limits(folder):
            show(title, *run(*arguments))
        show("Orders", "Time", "Peak memory", "")
        for count, jobs in ((1000, "1"), (1000, "2"), (10_000, "2")):
            lines = (json.dumps({"transcript": json.loads(line)["transcript"]}) for line in cycle(dictations))
            (folder / "batch.jsonl").write_text("\n".join(islice(lines, count)))
            show(
                f"{count:,} transcripts, --jobs {jobs}",
                *run("orders", folder / "batch.jsonl", "--format", "jsonl", "--jobs", jobs),
            )


if __name__ == "__main__":
    main()
