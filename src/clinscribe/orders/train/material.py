"""What `clinscribe train orders` learns from."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path

from clinscribe.errors import InputError
from clinscribe.orders.gold import LabelledVisit, read_visits
from clinscribe.orders.train.corpus import Script, read_scripts
from clinscribe.orders.train.variations import Names
from clinscribe.reading.decoding import read_text
from clinscribe.training.files import corpus_files

_NAME_LISTS = {"med": "medication", "lab": "lab", "img": "imaging"}


@dataclass
class Material:
    scripts: list[Script] = field(default_factory=list)
    names: Names = field(default_factory=dict)
    visits: list[LabelledVisit] = field(default_factory=list)

    @classmethod
    def gather(cls, paths: Iterable[Path]) -> Material:
        material = cls()
        for file in corpus_files(paths):
            if file.suffix.lower() != ".txt":
                material.visits += read_visits(file, with_transcripts=True)
            elif file.parent.name == "names" and file.stem in _NAME_LISTS:
                names = (line.strip() for line in read_text(file).splitlines())
                material.names.setdefault(_NAME_LISTS[file.stem], []).extend(n for n in names if n and n[0] != "#")
            else:
                material.scripts += read_scripts(file)
        if not material.scripts:
            raise InputError("Training needs corpus text, which shows the words of each order. Add corpus/orders.")
        return material
