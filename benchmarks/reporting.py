"""What the benchmark commands share: timers, options and table lines."""

import argparse
import os
import subprocess
import sys
import time
from pathlib import Path
from typing import NamedTuple

CASES = Path(__file__).parent / "cases"


def read_options(purpose, parts=()):
    parser = argparse.ArgumentParser(description=purpose)
    if parts:
        parser.add_argument("parts", nargs="*", choices=parts, help="default: all")
    else:
        parser.add_argument("--model", type=Path)
    parser.add_argument("--shared", type=Path, default=Path(__file__).parents[2] / "shared")
    return parser.parse_args()


def has_shared(options, folder):
    if not (is_there := (options.shared / folder).is_dir()):
        print(f"Skipped: there is no {options.shared / folder}", file=sys.stderr)
    return is_there


def may_score_dev(options, corpus):
    """The bundled models have trained on the development sets, so their scores there would mean nothing."""
    if not options.model:
        print(f"Skipped: {corpus} dev needs --model, for a model that was trained without it", file=sys.stderr)
    return bool(options.model) and has_shared(options, f"data/{corpus}")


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


class Run(NamedTuple):
    output: str
    messages: str
    started: float
    seconds: float
    megabytes: float


def run(*arguments, given="", may_fail=False, **environment):
    """Runs Python in a fresh process, with `given` on its standard input."""
    command = [sys.executable, Path(__file__).with_name("launcher.py"), *arguments]
    environment = os.environ | {"PYTHONDONTWRITEBYTECODE": ""} | environment  # an installed package has its bytecode
    done = subprocess.run(command, input=given, capture_output=True, text=True, env=environment)
    messages, _, figures = done.stderr.rpartition("\n")
    if done.returncode and not may_fail:
        sys.exit(messages)
    return Run(done.stdout, messages.strip(), *map(float, figures.split()))


def duration(taken):
    return f"{1000 * taken:.0f} ms" if taken < 1 else f"{taken:.1f} s"
