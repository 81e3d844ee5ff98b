"""Prints SIMORD's visits in the corpus format, with this project's labels on their words.

Usage: python corpus/orders/simord/apply.py simord/train.jsonl [simord/dev.jsonl] > simord.txt
"""

import json
import sys
from itertools import chain
from pathlib import Path

from clinscribe import Transcript


def main(*paths):
    labels = json.loads(Path(__file__).with_name("labels.json").read_text(encoding="utf-8"))
    for visit in chain.from_iterable(map(Transcript.read_many, paths)):
        print("==", visit.id)
        for turn in visit.turns:
            # Brackets and bars are the format's own marks.
            text = turn.text.translate(str.maketrans("[]|", "   "))
            for number, start, end, label in reversed(labels[visit.id]):
                if number == turn.number:
                    text = f"{text[:start]}[{text[start:end]}|{label}]{text[end:]}"
            if text.strip():
                print(f"{turn.speaker[0] if turn.speaker in ('DOCTOR', 'PATIENT') else 'O'}: {text}")


if __name__ == "__main__":
    main(*sys.argv[1:])
