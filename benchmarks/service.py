"""Prints the service's figures in docs/benchmarks.md: a minute's load, overload, and a kill during writes."""

import json
import statistics
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from itertools import cycle, islice
from pathlib import Path
from tempfile import TemporaryDirectory
from threading import Timer

import httpx2
from reporting import read_options, show
from serving import client_for, running


def crowd(service, clients, seconds, dictations):
    """Each client makes one draft after another. Gives every answer, with how long it took."""
    until = time.perf_counter() + seconds

    def nurse(number):
        answers = []
        with client_for(service.url) as client, suppress(httpx2.TransportError):
            for said in islice(cycle(dictations), number, None):
                if (started := time.perf_counter()) > until:
                    break
                answers.append((None, 0))  # stands for a request that gets no answer
                answer = client.post("/drafts", json={"task": "flowsheet", "patient": "1", "transcript": said})
                answers[-1] = (answer, time.perf_counter() - started)
                time.sleep(int(answer.headers.get("Retry-After", 0)))
        return answers

    with ThreadPoolExecutor(clients) as pool:
        return [each for answers in pool.map(nurse, range(clients)) for each in answers]


def main():
    ward = read_options(__doc__).shared / "cases/ward"
    dictations = [json.loads(line)["transcript"] for line in (ward / "dictations.jsonl").read_text().splitlines()]
    with TemporaryDirectory() as folder:
        data, options = Path(folder, "data"), ("--flowsheet", ward / "flowsheet.json")
        show("Clients", "Seconds", "Answers", "Median", "95th percentile")
        with running(data, *options) as service:
            crowd(service, 1, 0.1, dictations)
            for clients, seconds in ((1, 5), (20, 60), (100, 10)):
                answers = crowd(service, clients, seconds, dictations)
                counts = Counter(answer.status_code if answer is not None else "none" for answer, _ in answers)
                cuts = statistics.quantiles([1000 * took for a, took in answers if a and a.is_success], n=20)
                show(clients, seconds, dict(counts), f"{cuts[9]:.0f} ms", f"{cuts[18]:.0f} ms")
            Timer(5, service.process.kill).start()
            acknowledged = [a.json() for a, _ in crowd(service, 20, 60, dictations) if a and a.is_success]
        with running(data, *options) as service:
            kept = sum(service.client.get(f"/drafts/{draft['id']}").json() == draft for draft in acknowledged)
        print(f"After a kill during writes, {kept} of {len(acknowledged)} acknowledged drafts are there, unchanged.")


if __name__ == "__main__":
    main()
