"""Stand-ins for an LLM that answer from gold labels. They use none of the product's models.

The labels do not say where a value was spoken, so an oracle quotes the sentence that shares most words with it.
"""

import json
import re
from difflib import SequenceMatcher
from functools import cache
from itertools import batched

from clinscribe.flowsheet.local.cards import stems_of
from clinscribe.language.amounts import find_amounts
from clinscribe.language.words import split_words

_LONGEST_SENTENCE = 30  # words
_SENTENCES_IN_A_SEGMENT = 3


def sentences(text):
    split = (sentence.split() for sentence in re.split(r"(?<=[^.][.!?])\s+", text))
    return [" ".join(part) for words in split for part in batched(words, _LONGEST_SENTENCE, strict=False)]


@cache
def terms(text):
    words = split_words(text)
    numbers = {word.number for word in words} | {each.value for each in find_amounts(words, 0, len(words))}
    return stems_of(word.text for word in words) | numbers - {None}


def shown_rows(request):
    return [json.loads(line)[0] for line in request.prompt.splitlines() if line.startswith('["')]


class ChartOracle:
    """Set `chart` before each dictation. It gives a value only in a segment whose prompt shows the value's row."""

    def __init__(self, flowsheet):
        self.flowsheet, self.chart = flowsheet, None

    def __call__(self, request):
        if request.prompt.startswith("Cut this"):
            openings = sentences(request.part("Dictation"))[::_SENTENCES_IN_A_SEGMENT]
            return {"openings": [" ".join(each.split()[:6]) for each in openings]}
        spoken = sentences(" ".join(turn.text for turn in self.chart.transcript.turns))
        own, rows = sentences(request.part("Segment")), shown_rows(request)
        observations = []
        for entry in self.chart.entries:
            quote = max(own, key=lambda sentence: self.likeness(entry, sentence))
            best = max(self.likeness(entry, sentence) for sentence in spoken)
            if entry.row in rows and self.likeness(entry, quote) >= 0.6 * best:
                observations.append({"quote": quote, "status": "current", "row": entry.row, "value": entry.value})
        return {"observations": observations}

    def likeness(self, entry, sentence):
        said = terms(sentence)
        value = {entry.value} if isinstance(entry.value, float) else terms(entry.value) - terms("yes no")
        name = terms(self.flowsheet[entry.row].name)
        return sum(weight * len(said & each) / max(len(each), 1) for weight, each in ((3, value), (2, name)))


class OrderOracle:
    """Set `visit` before each consultation. An order's name is the run of its description that its turns say best."""

    visit = None

    def __call__(self, request):
        lines = re.findall(r'^\[(\d+)\][^"]*(".*")$', request.prompt.rpartition("\nConsultation:")[2], re.MULTILINE)
        shown = {int(number): json.loads(text) for number, text in lines}
        everything = {turn.number: turn.text for turn in self.visit.transcript.turns}
        orders = []
        for order in self.visit.orders:
            cited = {turn: everything[turn] for turn in order.provenance if turn in everything}
            turn, name = _best_run(order.description, cited)
            if not name:
                turn, name = _best_run(order.description, everything)
            if name and turn in shown:
                reason_turn, reason = _best_run(order.reason, cited)
                turns = [each for each in dict.fromkeys([turn, reason_turn, *cited]) if each in shown][:5]
                orders.append(
                    {
                        "quotes": [{"turn": each, "quote": shown[each]} for each in turns],
                        "status": "stop" if re.match("stop|discontinue", order.description.lower()) else "new",
                        "order_type": order.order_type,
                        "name": name,
                        "details": [],
                        "reason": reason or None,
                    }
                )
        return {"orders": orders}


def _best_run(text, turns):
    wanted, runs = re.findall(r"[\w'-]+", text.lower()), [(None, "")]
    for number, spoken in turns.items():
        said = re.findall(r"[\w'-]+", spoken.lower())
        for _, start, size in SequenceMatcher(None, wanted, said, autojunk=False).get_matching_blocks():
            runs.append((number, " ".join(said[start : start + size])))
    return max(runs, key=lambda run: (len(terms(run[1])), len(run[1])))
