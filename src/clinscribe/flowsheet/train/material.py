"""What `clinscribe train flowsheet` learns from."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from clinscribe.errors import InputError
from clinscribe.flowsheet.gold import Entry, LabelledChart, read_charts
from clinscribe.flowsheet.local.engine import LocalEngine
from clinscribe.flowsheet.local.judge import clues
from clinscribe.flowsheet.score import loosely
from clinscribe.flowsheet.sheet import Flowsheet
from clinscribe.flowsheet.train.corpus import Ward, charts_of
from clinscribe.language.speech import Speech
from clinscribe.runtime.model import Model
from clinscribe.runtime.pieces import Floats
from clinscribe.training.files import corpus_files


@dataclass
class Material:
    """The networks learn from `wards` and `charted`. The judge learns from `tuning`, which they never see."""

    wards: list[Ward] = field(default_factory=list)
    tuning: list[Ward] = field(default_factory=list)
    charted: list[tuple[Flowsheet, list[LabelledChart]]] = field(default_factory=list)

    @classmethod
    def gather(cls, paths: Iterable[Path], flowsheet: Flowsheet | None) -> Material:
        material = cls()
        for file in corpus_files(paths):
            if file.suffix.lower() == ".txt":
                (material.tuning if file.parent.name == "tuning" else material.wards).append(Ward.read(file))
            elif flowsheet:
                material.charted.append((flowsheet, read_charts(file, flowsheet)))
            else:
                raise InputError(f"{file} is read as labelled charts, which need their rows. Pass --flowsheet.")
        if not material.wards:
            raise InputError("Training needs corpus text, which shows where statements lie. Add corpus/flowsheet.")
        return material


def judged_cases(wards: Iterable[Ward], model: Model) -> tuple[Floats, Floats]:
    """The clues of every candidate in these wards, and whether it was right."""
    lines: list[Floats] = []
    right: list[bool] = []
    for ward in wards:
        engine = LocalEngine(ward.flowsheet(), model)
        for chart in charts_of(ward):
            assert chart.transcript
            reading = engine.read(Speech.of(chart.transcript))
            charted = set(map(loosely, chart.entries))
            lines.extend(clues(reading))
            right += (loosely(Entry(found.row.id, found.value)) in charted for found in reading.candidates)
    return np.array(lines), np.array(right, dtype=np.float32)
