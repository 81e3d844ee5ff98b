"""CoNLL: a word on each line with its BIO label last, and a blank line after each sentence."""

import re
from collections.abc import Iterator
from itertools import islice

from clinscribe.errors import InputError
from clinscribe.reading.jsonl import Found

SUFFIXES = (".conll", ".bio", ".iob")
LABEL = re.compile(r"[O0]|([BIESLU])[-_](.+)", re.IGNORECASE)

_ID = re.compile(r"#\s*(?:sent_)?id\s*=\s*(.*\S)")
_NO_WORD = re.compile(r"-DOCSTART-.*|#\s*\w+\s*=\s.*|(word|token)s?\W+(label|tag|ner)\w*", re.IGNORECASE)
_SAMPLED_LINES, _FEWEST_LINES = 200, 5


def looks_like_conll(text: str) -> bool:
    """Speech may end a few lines with "B-12" or a score of 0, but never nearly all with O or B-something."""
    lines = list(
        islice(filter(_is_row, (match[0].strip() for match in re.finditer(r"[^\r\n]+", text))), _SAMPLED_LINES)
    )
    rows = [*map(_columns, lines)]
    labels = [row[-1] for row in rows if len(row) == len(rows[len(rows) // 2]) > 1 and LABEL.fullmatch(row[-1])]
    fewest = 2 if all("\t" in line for line in lines) else _FEWEST_LINES
    is_typed = any(re.match(r"[BSU][-_][^\W\d]{2}", label, re.IGNORECASE) for label in labels)
    return len(labels) >= max(0.8 * len(rows), fewest) and (is_typed or labels.count("O") >= _FEWEST_LINES)


def records(text: str) -> Iterator[Found]:
    """Each sentence as `words` and `labels`, with the `id` of a `# id = ...` line above it."""
    sentence: dict[int, list[str]] = {}
    id = None
    for number, line in enumerate((*map(str.strip, text.splitlines()), ""), 1):
        if named := _ID.fullmatch(line):
            id = named[1]
        elif _is_row(line):
            sentence[number] = _columns(line)
        elif sentence and not line:
            yield _record(sentence, id)
            sentence, id = {}, None


def _columns(line: str) -> list[str]:
    if "\t" in line:
        return re.split(r"\s*\t\s*", line)
    columns = line.split()
    as_csv = re.fullmatch(r"(.+)[,;](O|[BI]-.+)", line)
    return list(as_csv.groups()) if as_csv and len(columns) == 1 else columns


def _is_row(line: str) -> bool:
    is_comment = line.startswith("# ") and not LABEL.fullmatch(line.split()[-1])
    return bool(line) and not is_comment and not _NO_WORD.fullmatch(line)


def _record(sentence: dict[int, list[str]], id: str | None) -> Found:
    rows = list(sentence.values())
    place, width = f"line {min(sentence)}", max(map(len, rows))
    if width == 1:
        return place, {"id": id, "words": [row[0] for row in rows]}
    for number, row in sentence.items():
        if len(row) < 2 or not LABEL.fullmatch(row[-1]):
            return f"line {number}", InputError("It has no BIO label. End it with O, B-type or I-type.")
        if len(row) != len(rows[0]):
            return f"line {number}", InputError("It has other columns than the line above. Separate them with tabs.")
    is_numbered = width > 2 and all(row[0] == str(at) for at, row in enumerate(rows, int(rows[0][0] != "0")))
    return place, {"id": id, "words": [row[is_numbered] for row in rows], "labels": [row[-1] for row in rows]}
