"""A file of names with descriptions, in any usual form: a template's fields, or a set of labels."""

import csv
import re
import tomllib
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any, NamedTuple

import yaml

from clinscribe.errors import InputError
from clinscribe.reading.decoding import naming, parse_json, read_text
from clinscribe.reading.jsonl import checked, optional_text

MAX_CHARACTERS = 100_000

_NAME_KEYS = ("name", "field", "field name", "field_name", "section", "label")
_LIST_KEYS = ("fields", "field", "sections", "labels")


class Definition(NamedTuple):
    name: str
    description: str
    sources: tuple[str, ...] | None


def read_definitions(path: str | Path) -> list[Definition]:
    text = read_text(path)
    with naming(path):
        if len(text) > MAX_CHARACTERS:
            raise InputError(f"It is over the limit of {MAX_CHARACTERS:,} characters. Is it the right file?")
        return list(_fields(_parsed(text, Path(path).suffix.lower())))


def _parsed(text: str, suffix: str) -> Any:
    text = text.replace("\r\n", "\n").replace("\r", "\n")
    try:
        if suffix == ".toml":
            return tomllib.loads(text)
        if suffix in (".yaml", ".yml"):
            return yaml.load(text, yaml.BaseLoader)
    except (tomllib.TOMLDecodeError, yaml.YAMLError, RecursionError) as error:
        raise InputError(f"It is broken ({' '.join(str(error).split())[:200]}). Correct it.") from None
    if suffix == ".json" or text.lstrip()[0] in "{[":
        return parse_json(text)
    return [*_rows([line for line in text.splitlines() if line.strip() and not line.lstrip().startswith(("#", "```"))])]


def _rows(lines: list[str]) -> Iterator[dict[str, str]]:
    """A field on each line, with its description after a colon or in the second column."""
    separator = max(":\t;,", key=lambda mark: sum(bool(re.match(f'("[^"]*"|[^:\t;,]*){mark}', line)) for line in lines))
    if separator == ":":
        yield from (
            {"name": name, "description": rest.strip()} for name, _, rest in (line.partition(":") for line in lines)
        )
        return
    try:
        rows = [
            [*map(str.strip, row)] for row in csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True)
        ]
    except csv.Error as error:
        raise InputError(f"It is broken ({error}). Check its quotation marks.") from None
    for at, row in enumerate(rows):
        header = [cell.lower() for cell in row]
        if "description" in header[1:] or not set(_NAME_KEYS).isdisjoint(header):
            header = header if "description" in header else [header[0], "description", *header[2:]]
            yield from (dict(zip(header, cells, strict=False)) for cells in rows[at + 1 :] if any(cells))
            return
        if sum(map(bool, row)) > 1:
            break  # only a title comes before a header, so a later "Name" is a field
    yield from ({"name": name, "description": f"{separator} ".join(rest)} for name, *rest in rows if name)


def _fields(content: Any) -> Iterable[Definition]:
    if isinstance(content, dict):
        lists = (value for key, value in content.items() if key.lower() in _LIST_KEYS)
        content = next((value for value in lists if isinstance(value, dict | list)), content)
    if isinstance(content, dict):
        content = [
            {**entry, "name": name} if isinstance(entry, dict) else {"name": name, "description": entry}
            for name, entry in content.items()
        ]
    if not isinstance(content, list):
        raise InputError("It holds no fields. Give each field's name, with a description.")
    return (_field({"name": entry} if isinstance(entry, str) else entry, at) for at, entry in enumerate(content, 1))


def _field(entry: Any, position: int) -> Definition:
    keys = checked(entry)
    if isinstance(keys, InputError):
        raise InputError(f"Field {position} is neither a name nor a name with a description.")
    sources = keys.get("from")
    if isinstance(sources, str):
        sources = re.findall(r"[^,;\s]+", sources) or None
    if sources is not None and not (isinstance(sources, list) and all(isinstance(each, str) for each in sources)):
        raise InputError(f"`from` in field {position} is not a list of names.")
    name = next(filter(None, (optional_text(keys, key) for key in _NAME_KEYS)), "")
    return Definition(
        " ".join(name.split()), optional_text(keys, "description") or "", sources if sources is None else (*sources,)
    )
