"""Speech and flowsheets of an exact size, from text that no timing was tuned on."""

from dataclasses import replace
from itertools import cycle, islice

from flowsheet_accuracy import OWN_WARDS
from orders_accuracy import own_visits
from reporting import CASES

from clinscribe import Flowsheet, Transcript
from clinscribe.flowsheet.train.corpus import Ward, charts_of

USUAL_WORDS = {"flowsheet": 200, "orders": 1300, "record": 1300, "entities": 1300}


def texts(task, words, count, shared):
    lines = cycle(_dictations(shared) if task == "flowsheet" else _visits(shared))
    return [_next_words(lines, words) for _ in range(count)]


def large_flowsheet(size):
    """The corpus wards side by side. Many rows are near twins, so the reader has more to do than on a real one."""
    wards = map(Ward.read, sorted((CASES.parents[1] / "corpus/flowsheet/wards").glob("*.txt")))
    rows = enumerate(cycle((ward.name, row) for ward in wards for row in ward.flowsheet()))
    return Flowsheet(replace(row, id=f"{name}.{row.id}.{number}") for number, (name, row) in islice(rows, size))


def _dictations(shared):
    public = shared / "data/synur/dev.jsonl"
    own = (chart.transcript for name in OWN_WARDS for chart in charts_of(Ward.read(CASES / f"{name}.txt")))
    return _turns(Transcript.read_many(public) if public.is_file() else own)


def _visits(shared):
    """SIMORD's if they are at hand. Ours have more orders for each word, and so take longer."""
    public = shared / "data/simord/dev.jsonl"
    return _turns(Transcript.read_many(public) if public.is_file() else (each.transcript for each in own_visits()))


def _turns(transcripts):
    return [(f"{turn.speaker}: " * bool(turn.speaker), turn.text) for each in transcripts for turn in each.turns]


def _next_words(lines, words):
    taken = []
    while words > 0:
        speaker, text = next(lines)
        said = text.split()[:words]
        taken.append(speaker + " ".join(said))
        words -= len(said)
    return "\n".join(taken)
