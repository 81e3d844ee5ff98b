"""Writes each item up as an order, and lists what was heard but is not one."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence

from clinscribe.orders.details import description, details
from clinscribe.orders.items import Item
from clinscribe.orders.labels import ACTIONS, DESCRIBING, ORDER_TYPES, STATUSES, WITHDRAWALS
from clinscribe.orders.last_word import replaced_parts, without_repeats
from clinscribe.orders.local import Reading
from clinscribe.orders.mentions import Mention
from clinscribe.orders.parts import Part, find_parts
from clinscribe.orders.reasons import choose_reason
from clinscribe.orders.repeats import days_until, distinct, overlap
from clinscribe.orders.result import Order
from clinscribe.orders.talk import Talk
from clinscribe.transcript import Evidence, SetAside

_UNSURE_FROM = 0.25
_SURE_DOSE = 0.7
_WHY = {"taking": "current", "talk": "discussed"}

Spans = Iterable[Mention | Part]


class Writer:
    def __init__(self, talk: Talk, readings: Mapping[Mention, Reading]) -> None:
        self._talk, self._readings = talk, readings
        self._aside: dict[tuple[str, object], list[Mention | Part]] = defaultdict(list)

    def write(self, items: Sequence[Item], mentions: Sequence[Mention]) -> tuple[list[Order], list[SetAside]]:
        orders = []
        for item in items:
            if withdrawal := item.withdrawal:
                self._aside[withdrawal.likeliest(*WITHDRAWALS), withdrawal.name] += [*item.orders, withdrawal]
            else:
                orders.append(self._order(item))
        standing = distinct(orders)
        accounted = {mention for item in items for mention in (*item.orders, *item.others) if not self._warns(mention)}
        for mention in mentions:
            if mention not in accounted:
                self._set_aside(mention)
        explained = {name for why, name in self._aside if why != "discussed"}
        kept = [
            (why, spans) for (why, name), spans in self._aside.items() if why != "discussed" or name not in explained
        ]
        chosen = set(map(id, standing))
        repeated = [SetAside("repeated", order.evidence) for order in orders if id(order) not in chosen]
        kept.sort(key=lambda entry: min(span.start for span in entry[1]))
        return standing, [SetAside(why, self._evidence(spans)) for why, spans in kept] + repeated

    @staticmethod
    def _warns(mention: Mention) -> bool:
        return mention.chance("allergy") > 0.5

    def _set_aside(self, mention: Mention) -> None:
        status = mention.likeliest(*STATUSES[len(ACTIONS) :])
        why = _WHY.get(status, status)
        if mention.ordered >= _UNSURE_FROM:
            why = "unsure" if mention.kind in ORDER_TYPES else mention.kind
        self._aside[why, mention.name].append(mention)
        if status in WITHDRAWALS and mention in self._readings:
            parts = find_parts(self._talk, [self._readings[mention]])
            self._aside[why, mention.name] += (part for part in parts if part.role == "withdrawal")

    def _order(self, item: Item) -> Order:
        talk, action = self._talk, item.action
        readings = [self._readings[mention] for mention in item.standing]
        found = find_parts(talk, readings)
        replaced = replaced_parts(talk, found)
        parts = without_repeats(talk, [part for part in found if part.role in DESCRIBING and part not in replaced])
        # A dose would make a stop read as a prescription, yet it may mean that only one of the day's doses stops.
        withheld = [part for part in parts if action == "stop" and part.role in ("dose", "step", "freq", "prn")]
        parts = [part for part in parts if part not in withheld]
        superseded: list[Mention | Part] = [*item.orders[: -len(item.standing)]]
        if item.orders[0].kind == "followup":
            due = {p: days for p in parts if p.role == "when" and (days := days_until(talk.wording(p.start, p.end)))}
            surest = max(due, key=lambda part: part.chance, default=None)
            superseded += (part for part in due if surest and not overlap(due[part], due[surest]))
            parts = [part for part in parts if part not in due or part == surest]
        for why, spans in (("unsure", withheld), ("superseded", superseded)):
            if spans:
                self._aside[why, item.orders[0]] += spans
        name = max(item.standing, key=lambda m: m.ordered + 0.3 * any(0 <= part.start - m.end < 4 for part in parts))
        for part in replaced:
            is_former = action == "change" and part.role == "old"
            self._aside["past" if is_former else "corrected", part].append(part)

        reason = choose_reason(talk, readings)
        evidence = self._evidence([name, *parts, *([Part("why", reason.start, reason.stop)] if reason else [])])
        structured = details(talk, name, parts)
        is_given = name.kind == "medication" and action != "stop"
        flags = {
            "dose_missing": is_given and "dose" not in structured and "dosing" not in structured,
            "unit_missing": is_given and "dose" in structured and "unit" not in structured,
            "check_dosing": "dosing" in structured
            or withheld
            or any(p.role == "dose" and p.chance < _SURE_DOSE for p in parts),
            "conditional": "condition" in structured,
            "conflicting": superseded,
            "allergy": any(map(self._warns, item.others)),
        }
        return Order(
            name.kind,
            action,
            description(talk, name, action, parts),
            talk.wording(reason.start, reason.stop) if reason else None,
            tuple(dict.fromkeys(each.turn for each in evidence)),
            structured,
            round(item.confidence, 3),
            tuple(flag for flag, is_raised in flags.items() if is_raised),
            evidence,
        )

    def _evidence(self, spans: Spans) -> tuple[Evidence, ...]:
        """Spans that touch make one quote."""
        runs: list[list[int]] = []
        for start, end in sorted((span.start, span.end) for span in spans):
            if runs and all(word.text == "," for word in self._talk.words[runs[-1][1] : start]):
                runs[-1][1] = max(runs[-1][1], end)
            else:
                runs.append([start, end])
        return tuple(each for start, end in runs for each in self._talk.evidence(start, end) if each.quote)
