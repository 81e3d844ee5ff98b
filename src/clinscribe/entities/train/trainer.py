"""Trains an entity model. A small network learns over a pretrained encoder, and then the two learn together."""

import string
import tempfile
from collections.abc import Callable, Iterator, Sequence
from itertools import batched, islice
from pathlib import Path
from random import Random

import numpy as np
import torch
from safetensors.numpy import save
from torch import Tensor

from clinscribe.entities.passage import placed, said, teaches_assertions
from clinscribe.entities.result import ASSERTIONS
from clinscribe.entities.train.lessons import Lesson, lessons
from clinscribe.entities.train.material import Material
from clinscribe.entities.train.variation import versions
from clinscribe.runtime.model import write_settings
from clinscribe.training.adapted import AdaptedEncoder
from clinscribe.training.base import LARGER_BASE, LARGER_MULTILINGUAL_BASE, REVISIONS
from clinscribe.training.borrowing import borrow
from clinscribe.training.export import export
from clinscribe.training.loop import fit
from clinscribe.training.losses import choice_loss
from clinscribe.training.spanner import Spanner

Report = Callable[[str], None]
Lines = Sequence[tuple[str, ...]]

_WINDOW = {"length": 96, "margin": 12, "spells_out": False}
_ALWAYS_READ = string.ascii_lowercase + string.digits + string.punctuation + "°µμ±×≥≤"
_BATCH_WORDS, _EPOCHS, _FEWEST_STEPS = 2000, 8, 100
_TUNING_SHARE = 0.4  # of the steps, each on half as many words


def train(
    material: Material,
    folder: Path,
    base: str | None = None,
    steps: int | None = None,
    layers: int = 4,
    seed: int = 0,
    report: Report = print,
) -> None:
    torch.manual_seed(seed)
    base, rng = base or (LARGER_BASE if material.language == "en" else LARGER_MULTILINGUAL_BASE), Random(seed)
    wordings = versions(material, rng)
    lines = list(dict.fromkeys(said(line) for each in wordings for passage in each for line in passage))
    parts = [part for passage in material.passages for _, part in placed(passage)]
    steps = steps or max(_EPOCHS * sum(len(part.words) for part in parts) // _BATCH_WORDS, _FEWEST_STEPS)
    report(f"Learning {sum(part.is_entity for part in parts):,} entities of these types: {', '.join(material.types)}.")
    folder.mkdir(parents=True, exist_ok=True)
    alphabet = set(_ALWAYS_READ).union(*(word for line in lines for word in line))
    encoder = AdaptedEncoder(base, layers, alphabet, _WINDOW, folder)

    recalled = _read_once(encoder, lines, report)
    supply = lessons(material, wordings, _BATCH_WORDS, rng)
    network = _network(material, recalled(rng.choices(lines, k=300)), next(supply))
    losses = _losses(network, recalled, material)
    fit([(network.parameters(), 2e-3)], islice(supply, steps), losses, steps, report, [(network.matrices(), 3e-3)])

    report("Tuning the encoder too.")
    supply = lessons(material, versions(material, rng), _BATCH_WORDS // 2, rng)
    _tune(encoder, network, material, supply, max(int(_TUNING_SHARE * steps), 1), report)
    _save(encoder, network, material, folder, base, {"steps": steps, "seed": seed})


@torch.no_grad()
def _read_once(encoder: AdaptedEncoder, lines: Lines, report: Report) -> Callable[[Lines], Tensor]:
    """While the encoder rests, its output is kept, on disk for corpora of any size."""
    total, done, kept = sum(map(len, lines)), 0, {}
    with tempfile.TemporaryFile() as file:
        store = np.memmap(file, np.float16, "w+", shape=(total, encoder.words(lines[:1]).shape[1]))
    for group in batched(lines, 2000, strict=False):
        encoded = encoder.words(group)
        store[done : done + len(encoded)] = encoded.numpy()
        for line in group:
            kept[line] = store[done : done + len(line)]
            done += len(line)
        report(f"Read {done:,} of {total:,} words.")
    return lambda wanted: torch.from_numpy(np.concatenate([kept[line] for line in wanted])).float()


def _network(material: Material, sample: Tensor, lesson: Lesson) -> Spanner:
    classes, widths = len(material.types) + 1, (lesson.word_hints.shape[-1], lesson.span_hints.shape[-1])
    return Spanner(sample, *widths, material.longest, classes, len(ASSERTIONS) + classes)


def _losses(
    network: Spanner, read: Callable[[Lines], Tensor], material: Material
) -> Callable[[Lesson], dict[str, Tensor]]:
    classes = len(material.types) + 1

    def losses(lesson: Lesson) -> dict[str, Tensor]:
        word_hints, span_hints, spans, types, assertions = map(torch.from_numpy, lesson[1:])
        words = read(lesson.lines)
        vectors = torch.zeros(*types.shape, words.shape[1])
        vectors[word_hints.any(-1)] = words
        scores = network(vectors, word_hints, span_hints).flatten(0, 1)
        by_span, by_assertion, by_type = scores.split([material.longest * classes, len(ASSERTIONS), classes], -1)
        parts = {
            "spans": choice_loss(by_span.reshape(-1, classes), spans.flatten()),
            "words": 0.3 * choice_loss(by_type, types.flatten()),
            "assertions": choice_loss(by_assertion, assertions.flatten()),
        }
        return {name: loss / _BATCH_WORDS for name, loss in parts.items()}

    return losses


def _tune(
    encoder: AdaptedEncoder, network: Spanner, material: Material, supply: Iterator[Lesson], steps: int, report: Report
) -> None:
    rates, losses = (
        [(encoder.parameters(), 1e-3), (network.parameters(), 5e-4)],
        _losses(network, encoder.words, material),
    )
    fit(rates, islice(supply, steps), losses, steps, report, [(network.matrices(), 8e-4)])


def _save(
    encoder: AdaptedEncoder, network: Spanner, material: Material, folder: Path, base: str, run: dict[str, int]
) -> None:
    inputs = {
        "vectors": torch.ones(2, 40, network.vectors.in_features),
        "word_hints": torch.ones(2, 40, network.word_hints.in_features),
        "span_hints": torch.ones(2, 40, material.longest, network.span_hints.in_features),
    }
    export(network, inputs, folder / "spanner.onnx", bits=8, quantised=("MatMul", "LSTM"))
    (folder / "lexicon.safetensors").write_bytes(save(material.lexicon(material.passages, material.terms).arrays))
    settings = {
        "base": Path(base).name,
        **run,
        "window": _WINDOW,
        "language": material.language,
        "types": material.types,
        "longest": material.longest,
        "asserts": any(map(teaches_assertions, material.passages)),
    }
    rows, adapters = encoder.save(folder)
    # A base that is pinned can be fetched again, so the model need not carry it.
    if base in REVISIONS and not Path(base).is_dir():
        settings["borrowed"] = borrow(folder, base, rows, adapters)
    write_settings(folder, "entities", settings)
