"""A template: the fields that a note should have."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from clinscribe.errors import InputError
from clinscribe.reading.decoding import naming
from clinscribe.reading.definitions import read_definitions
from clinscribe.record.lexicon import DATA

MAX_FIELDS = 200
BUNDLED = ("consultation", "soap")


@dataclass(frozen=True)
class Field:
    """`sources` names the model's fields that fill it. If it is None, the name and description decide."""

    name: str
    description: str = ""
    sources: tuple[str, ...] | None = None


@dataclass(frozen=True)
class Template:
    fields: tuple[Field, ...]

    def __post_init__(self) -> None:
        names = [field.name.strip().casefold() for field in self.fields]
        if not 0 < len(names) <= MAX_FIELDS:
            raise InputError(f"A template has from 1 to {MAX_FIELDS} fields, and this one has {len(names)}.")
        for position, name in enumerate(names, 1):
            if not name or name in names[: position - 1]:
                raise InputError(f"Field {position} has no name, or that of an earlier one. Give each its own.")

    @classmethod
    def read(cls, name: str | Path) -> Template:
        """A bundled template by its name, or a file."""
        path = DATA / f"{name.lower()}.toml" if isinstance(name, str) and name.lower() in BUNDLED else Path(name)
        if not path.suffix and not path.exists():
            raise InputError(f"There is no template {name}. Give {' or '.join(BUNDLED)}, or the path of a file.")
        definitions = read_definitions(path)
        with naming(f"The template {path}"):
            return cls(tuple(Field(*definition) for definition in definitions))

    @classmethod
    def for_fields(cls, names: Sequence[str]) -> Template:
        """The default: `consultation`, unless the model was trained on other fields."""
        consultation = cls.read(BUNDLED[0])
        is_usual = {field.name for field in consultation.fields}.issuperset(names)
        return consultation if is_usual else cls(tuple(map(Field, names)))
