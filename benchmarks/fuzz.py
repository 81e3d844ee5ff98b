"""Searches for inputs that break a parser, guided by coverage. Needs atheris, from the bench extra.

Usage: python benchmarks/fuzz.py TARGET SECONDS
Each kind of failure is printed once, with its input, to be added to tests/test_fuzzing.py.
"""

import sys
import tempfile
import traceback
from pathlib import Path
from random import Random

import atheris

with atheris.instrument_imports(include=["clinscribe"]):
    from fuzz_inputs import as_file, reshaped, seeds
    from fuzz_targets import TARGETS


def mutated(data, longest, seed):
    """Changed bytes seldom leave JSON whole or spell a number, so half the changes are to a value or a word."""
    rng = Random(seed)
    return atheris.Mutate(data, longest) if rng.random() < 0.5 else reshaped(data, rng)[:longest]


def main(target, seconds):
    seen = set()

    def attempt(data):
        try:
            TARGETS[target](*as_file(data))
        except Exception as error:
            frames = traceback.extract_tb(error.__traceback__)
            own = [frame for frame in frames if "site-packages" not in frame.filename][-1]
            if (kind := (type(error).__name__, Path(own.filename).name, own.lineno)) not in seen:
                seen.add(kind)
                print(*kind, as_file(data), flush=True)

    with tempfile.TemporaryDirectory() as folder:
        for number, seed in enumerate(seeds(target)):
            Path(folder, str(number)).write_bytes(seed)
        limits = [f"-max_total_time={seconds}", "-max_len=4000", "-timeout=30", f"-artifact_prefix={folder}/"]
        atheris.Setup([sys.argv[0], folder, *limits], attempt, custom_mutator=mutated)
        atheris.Fuzz()


if __name__ == "__main__":
    main(*sys.argv[1:])
