"""Prints the time that the LLM engine adds to its server's, against a server that answers at once with nothing."""

import statistics

from reporting import CASES, duration, run, seconds, show
from scripted import serving

from clinscribe import LLM, EntityExtractor, FlowsheetExtractor, OrderExtractor, RecordExtractor

TASKS = {
    "flowsheet": FlowsheetExtractor,
    "orders": OrderExtractor,
    "record": RecordExtractor,
    "entities": EntityExtractor,
}
WORDS = (CASES / "timing.txt").read_text(encoding="utf-8").split()


def nothing(request):
    return {key: [] for key in request.body["response_format"]["json_schema"]["schema"]["required"]}


def main():
    small, large = " ".join(WORDS[:200]), " ".join((WORDS * 100)[:10_000])
    show("Task", "Library, 200 words", "Library, 10,000 words", "Command, 200 words")
    with serving(nothing) as server:
        for task, make in TASKS.items():
            extract = make(llm=LLM(server.url, "instant", context=32_768)).extract
            usual = statistics.median(seconds(extract, small) for _ in range(5))
            whole = run("-m", "clinscribe", task, "-", "--llm-url", server.url, "--llm-model", "instant", given=small)
            show(task, *map(duration, (usual, seconds(extract, large), whole.seconds)))


if __name__ == "__main__":
    main()
