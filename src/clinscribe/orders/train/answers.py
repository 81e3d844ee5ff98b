"""What the networks should say about a training example. Where labels are loose, several answers are allowed."""

from collections.abc import Sequence
from dataclasses import dataclass
from difflib import SequenceMatcher

import numpy as np

from clinscribe.language.talk import Talk
from clinscribe.language.words import split_words
from clinscribe.orders.gold import LabelledOrder
from clinscribe.orders.labels import ACTIONS, KINDS, LONGEST_REASON, ORDER_TYPES, ROLES, STATUSES, WITHDRAWALS
from clinscribe.orders.local.context import Context
from clinscribe.orders.local.mentions import Mention, find_mentions
from clinscribe.orders.train.corpus import Mark, final_status
from clinscribe.orders.train.lessons import Example
from clinscribe.runtime.pieces import Floats, Ints
from clinscribe.training.labels import UNKNOWN

# Labelled visits miss some real orders, so their silence counts for less than their word.
_WEIGHT_OF_SILENCE = 0.5


@dataclass
class Answer:
    """`reason` is None where nothing is known, and empty where it is known that no reason was given."""

    mention: Mention
    as_spoken: Sequence[str]
    in_the_end: Sequence[str]
    weight: float = 1
    reason: range | None = None
    details: Sequence[Mark] | None = None
    same: Ints | None = None  # for each word that opens another mention

    def roles(self, context: Context) -> Ints:
        roles = np.full(len(context.index), UNKNOWN if self.details is None else 0)
        for mark in self.details or ():
            roles[(context.index >= mark.start) & (context.index < mark.end)] = _role_of(mark)
        return roles

    def sameness(self, context: Context) -> Ints:
        return np.full(len(context.index), UNKNOWN) if self.same is None else self.same[context.index]

    def reason_ends(self, context: Context) -> tuple[int, int]:
        """Its first and last word in the context. Pointing at the mention itself means that none was given."""
        if not self.reason:
            return UNKNOWN if self.reason is None else context.own, UNKNOWN
        start, end = context.place(self.reason[0]), context.place(self.reason[-1])
        return (UNKNOWN, UNKNOWN) if start is None else (start, UNKNOWN if end is None else end)


def word_tags(example: Example) -> Ints:
    """Each word's kind, its role, and whether it opens a mention."""
    kinds, roles, opens = tags = np.full((3, len(example.talk.words)), UNKNOWN)
    if example.orders is None:
        kinds[:] = roles[:] = 0
    for mark in example.marks:
        if mark.kind:
            kinds[mark.start : mark.end], opens[mark.start : mark.end] = KINDS.index(mark.kind), 0
            opens[mark.start] = 1
        else:
            roles[mark.start : mark.end] = _role_of(mark)
    return tags


def _role_of(detail: Mark) -> int:
    return ROLES.index("withdrawal" if detail.label in WITHDRAWALS else detail.label)


def marked_answers(talk: Talk, tags: Floats, marks: Sequence[Mark]) -> list[Answer]:
    mentions = {mark: Mention.at(talk, tags, mark.start, mark.end, mark.kind) for mark in marks if mark.kind}
    things, numbers = np.full(len(talk.words), UNKNOWN), {mark.keys: mark.start for mark in mentions}
    things[[mark.start for mark in mentions]] = [numbers[mark.keys] for mark in mentions]
    answers = []
    for mark, mention in mentions.items():
        answer = Answer(mention, [mark.label], [final_status(mark, marks)])
        answer.same = np.where(things == UNKNOWN, UNKNOWN, things == things[mark.start])
        answer.same[mark.start] = UNKNOWN
        if mark.label in ACTIONS and mark.kind in ORDER_TYPES:
            answer.details = [detail for detail in marks if not detail.kind and mark.keys[0] in detail.keys]
            reasons = [range(d.start, d.end)[:LONGEST_REASON] for d in answer.details if d.label == "why"]
            if answer.in_the_end[0] in ACTIONS:
                answer.reason = min(reasons, key=lambda words: abs(words.start - mark.start), default=range(0))
        answers.append(answer)
    # The reader must also know the encoder's own false alarms.
    named = {at for mark in mentions for at in range(mark.start, mark.end)}
    false = [found for found in find_mentions(talk, tags) if named.isdisjoint(range(found.start, found.end))]
    return answers + [Answer(mention, ["talk"], ["talk"]) for mention in false[: 2 + len(talk.words) // 50]]


def placed_answers(talk: Talk, tags: Floats, orders: Sequence[LabelledOrder]) -> list[Answer]:
    """Each order goes to the likeliest mention in its own turns. Mentions that fit no order are not orders."""
    mentions = [mention for mention in find_mentions(talk, tags) if mention.kind in ORDER_TYPES]
    answers, explained = [], set()
    for order in orders:
        words = {word.text for word in split_words(order.description) if not word.is_punctuation}
        fitting = [
            mention
            for mention in mentions
            if (words & set(mention.name) and mention.kind != "followup")
            or mention.kind == order.order_type == "followup"
        ]
        explained.update(fitting)
        cited = [mention for mention in fitting if talk.words[mention.start].turn in order.provenance]
        if cited:
            mention = max(cited, key=lambda m: m.ordered + 2 * len(words & set(m.name)) / len(m.name))
            # An order that the model firmly reads as something else is more often a loose label than a lesson.
            weight = 1 if mention.ordered > 0.02 else _WEIGHT_OF_SILENCE
            answers.append(Answer(mention, ACTIONS, ACTIONS, weight, _placed_reason(talk, order, mention)))
    others = STATUSES[len(ACTIONS) :]
    return answers + [Answer(m, others, others, _WEIGHT_OF_SILENCE) for m in mentions if m not in explained]


def _placed_reason(talk: Talk, order: LabelledOrder, mention: Mention) -> range | None:
    reason = [word.text for word in split_words(order.reason)]
    if not reason:
        return range(0)
    cited = [word.text if word.turn in order.provenance else "" for word in talk.words]
    _, first, size = SequenceMatcher(None, cited, reason, autojunk=False).find_longest_match()
    if 2 * size < len(reason):
        return None
    starts = (at for at in range(len(cited)) if cited[at : at + size] == reason[first : first + size])
    start = min(starts, key=lambda at: abs(at - mention.start))
    return range(start, start + min(size, LONGEST_REASON))
