"""What the benchmark commands share: timers, options and table lines."""

import argparse
import os
import statistics
import subprocess
import sys
import time
from pathlib import Path

CASES = Path(__file__).parent / "cases"


def read_options(purpose, tasks=()):
    parser = argparse.ArgumentParser(description=purpose)
    if tasks:
        parser.add_argument("task", choices=tasks)
    parser.add_argument("--shared", type=Path, default=Path(__file__).parents[2] / "shared")
    parser.add_argument("--model", type=Path)
    return parser.parse_args()


def show(*cells):
    print(f"| {' | '.join(map(str, cells))} |", flush=True)


def show_traps(name, outcomes):
    complete = sum(not outcome.missing for outcome in outcomes)
    forbidden = sum(bool(outcome.forbidden) for outcome in outcomes)
    show(name, len(outcomes), forbidden, f"{complete} ({100 * complete / len(outcomes):.0f}%)")


def seconds(work, *arguments, **named):
    started = time.perf_counter()
    work(*arguments, **named)
    return time.perf_counter() - started


def command(*arguments):
    """The median time of five runs, and the peak memory."""
    times = []
    for _ in range(5):
        started = time.perf_counter()
        process = subprocess.Popen([sys.executable, "-m", "clinscribe", *arguments], stdout=subprocess.DEVNULL)
        _, status, usage = os.wait4(process.pid, 0)
        assert status == 0
        times.append(time.perf_counter() - started)
    return f"{statistics.median(times):.2f} s, {usage.ru_maxrss / 1024:.0f} MB"
