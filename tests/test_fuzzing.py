"""A short, seeded run of each fuzz target, and what longer runs have found."""

import tracemalloc
from random import Random

import numpy as np
import pytest
from fuzz_inputs import as_file, reshaped, seeds
from fuzz_targets import TARGETS
from safetensors.numpy import save_file

from clinscribe.runtime.borrowed import blocks


@pytest.mark.parametrize("target", TARGETS)
def test_changed_inputs_are_read_or_refused(target):
    rng, inputs = Random(0), list(seeds(target))
    for _ in range(30 if target == "speech" else 600):
        inputs.append(reshaped(rng.choice(inputs), rng))
        TARGETS[target](*as_file(inputs[-1]))


def test_preparing_a_base_model_does_not_load_its_whole_vocabulary(tmp_path):
    table = np.arange(5_000_000, dtype=np.float32).reshape(-1, 100) % 7
    save_file({"words": table}, tmp_path / "base")
    tracemalloc.start()
    kept, _ = blocks(tmp_path / "base", ["words"], {"words/rows": np.array([3, 40_000])})
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert kept == table[[3, 40_000]].astype(np.float16).tobytes() and peak < table.nbytes / 10
