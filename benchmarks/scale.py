"""Prints the command line's time and memory on inputs that are past a limit, near one, and many."""

import json
import resource
import zipfile
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

from reporting import duration, read_options, run, show
from speed_inputs import USUAL_WORDS, large_flowsheet, texts

CAP = 2 * 2**30


def command(*arguments, given="", **environment):
    done = run("-m", "clinscribe", *arguments, given=given, may_fail=True, **environment)
    return done.seconds, f"{done.megabytes:.0f} MB", done.messages.rpartition("\n")[2]


def repeated(path, opening, piece, megabytes, closing=""):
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


def refusals(folder, _):
    show("Past a limit", "Refused in", "Peak memory", "Message")
    for title, *arguments in past_limits(folder):
        taken, *rest = command(*arguments)
        show(title, duration(taken), *rest)


def growth(folder, shared):
    """Each near its limit, and at a tenth of that."""

    def compare(title, attempts):
        (small, *_), (large, *rest) = attempts
        show(title, duration(small), duration(large), f"{large / small:.1f}", *rest)

    show("Input", "A tenth", "The whole", "Times longer", "Peak memory", "Message")
    for task in USUAL_WORDS:
        speech = (texts(task, words, 1, shared)[0] for words in (10_000, 100_000))
        compare(f"{task}, 100,000 words", (command(task, "-", "--format", "jsonl", given=text) for text in speech))
    for size in (1000, 10_000):
        (folder / f"{size}.json").write_text(large_flowsheet(size).to_json(), encoding="utf-8")
    charting = partial(command, "flowsheet", "-", given=texts("flowsheet", 200, 1, shared)[0], CLINSCRIBE_CACHE=folder)
    for title in ("10,000 rows, first use", "10,000 rows, indexed"):
        compare(title, (charting("--flowsheet", folder / f"{size}.json") for size in (1000, 10_000)))


def batches(folder, shared):
    show("Orders in 45 words", "Time", "Largest process", "Message")
    for count, jobs in ((1000, "1"), (1000, "2"), (10_000, "2")):
        lines = (json.dumps({"transcript": text}) for text in texts("orders", 45, count, shared))
        (folder / "batch.jsonl").write_text("\n".join(lines))
        taken, *rest = command("orders", folder / "batch.jsonl", "--format", "jsonl", "--jobs", jobs)
        show(f"{count:,} transcripts, --jobs {jobs}", duration(taken), *rest)


def main():
    parts = {part.__name__: part for part in (refusals, growth, batches)}
    options = read_options(__doc__, parts)
    resource.setrlimit(resource.RLIMIT_DATA, (CAP, CAP))
    with TemporaryDirectory() as folder:
        for name in options.parts or parts:
            parts[name](Path(folder), options.shared)


if __name__ == "__main__":
    main()
