"""Writes the record model's training text: the scenes twice over, generated ones, and the labelled consultations.

Usage: python corpus/record/assemble.py OUTPUT [DATA [SPLIT...]]
DATA holds aci/, primock/ and mts/. Without it, only this project's own text is written.
SPLIT is train (the default) or dev.
"""

import json
import re
import sys
import tomllib
from collections import defaultdict
from itertools import groupby, product
from pathlib import Path
from random import Random

from clinscribe.training.noise import one_wording

HERE = Path(__file__).parent
WORD = re.compile(r"[a-z]+|\d+", re.IGNORECASE)
# Real speech is scarce, and is what the model is for.
READINGS = {"aci": 2, "primock": 2, "mts": 1}


def lines_of(turns):
    """Labels cite these lines: a turn's sentences, with short ones joined and long ones cut."""
    lines = []
    for speaker, text in turns:
        parts = []
        for sentence in re.split(r"(?<=[.?!])\s+", text.strip()):
            words = sentence.split()
            count = -(-len(words) // 32)
            for at in range(count):
                part = words[len(words) * at // count : len(words) * (at + 1) // count]
                if parts and len(parts[-1]) + len(part) <= 20:
                    parts[-1] += part
                else:
                    parts.append(part)
        lines += [f"{speaker}: " * bool(speaker and not at) + " ".join(part) for at, part in enumerate(parts)]
    return lines


def own_visits(name):
    """The consultations in a file of the order corpus, by their place in it, without that corpus's labels."""
    [path] = (HERE.parent / "orders").glob(f"*/{name}")
    visits = []
    for line in path.read_text(encoding="utf-8").splitlines():
        if line.startswith("=="):
            visits.append([])
        elif line.strip() and not line.startswith("#"):
            line = re.sub(r"<([^<>~]*)~[^<>]*>", r"\1", re.sub(r"\[([^|\]]*)\|[^\]]*\]", r"\1", line))
            visits[-1].append((line[0], line[2:]) if re.match("[DPO]:", line) else ("", line))
    return {str(number): lines_of(turns) for number, turns in enumerate(visits, 1)}


def public_visits(path):
    visits = map(json.loads, path.read_text(encoding="utf-8").splitlines())
    return {
        visit["id"].split("-")[-1] if "mts" in visit["id"] else visit["id"]: lines_of(_turns(visit)) for visit in visits
    }


def _turns(visit):
    if isinstance(visit["transcript"], list):
        for role, turns in groupby(visit["transcript"], lambda turn: _role(turn["speaker"])):
            yield role, " ".join(turn["transcript"] for turn in turns)
        return
    for line in visit["transcript"].splitlines():
        label = re.match(r"\s*(?:\[(\w+)\]|(\w+):)\s*(.*)", line)
        yield (_role(label[1] or label[2]), label[3]) if label else ("", line)


def _role(speaker):
    return "D" if speaker.lower().startswith(("doctor", "guest_clin")) else "P" if speaker.lower() == "patient" else "O"


def labelled(label_file, visits):
    """`{7-9}` in a statement stands for the visit's words 7 to 9, so that public text need not be kept here."""
    for block in label_file.read_text(encoding="utf-8").split("== ")[1:]:
        key, *labels = block.strip().splitlines()
        lines, statements = visits[key], defaultdict(list)
        words = WORD.findall(" ".join(lines))

        def spoken(match, words=words):
            return " ".join(words[int(match[1]) : int(match[2] or match[1]) + 1]).lower()

        for label in filter(None, labels):
            number, statement = label.split(" ", 1)
            statements[int(number)].append("> " + re.sub(r"\{(\d+)(?:-(\d+))?\}", spoken, statement))
        yield f"== {key}"
        for number, line in enumerate(lines, 1):
            yield from (line, *statements[number])


def framed(count, rng):
    frames = tomllib.loads((HERE / "frames.toml").read_text(encoding="utf-8"))
    names = {
        kind: (HERE.parent / f"orders/names/{kind}.txt").read_text("utf-8").splitlines()
        for kind in ("med", "lab", "img")
    }
    lists = frames["lists"] | {"drug": names["med"], "test": names["lab"] + 3 * names["img"]}
    for number in range(count):
        chosen = {f"{kind}{at}": each for kind in lists for at, each in enumerate(rng.sample(lists[kind], 3), 1)}
        yield f"== {number}\n{one_wording(rng.choice(frames['frames']), rng).format_map(chosen)}\n"


def main(output, data=None, *splits):
    Path(output).mkdir(parents=True, exist_ok=True)
    Path(output, "frames.txt").write_text("".join(framed(3200, Random(0))), encoding="utf-8")
    for scenes in (HERE / "scenes").glob("*.txt"):
        Path(output, scenes.name).write_text(2 * f"{scenes.read_text(encoding='utf-8')}\n", encoding="utf-8")
    sources = [(file.name, file, own_visits(file.name)) for file in sorted((HERE / "labels").glob("*.txt"))]
    for corpus, split in product(READINGS if data else (), splits or ["train"]):
        name, visits = f"{corpus}_{split}", public_visits(Path(data, corpus, f"{split}.jsonl"))
        sources += [(f"{name}_{n + 1}.txt", HERE / "public" / f"{name}.txt", visits) for n in range(READINGS[corpus])]
    for name, label_file, visits in sources:
        Path(output, name).write_text("\n".join(labelled(label_file, visits)) + "\n", encoding="utf-8")


if __name__ == "__main__":
    main(*sys.argv[1:])
