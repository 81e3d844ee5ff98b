"""Whether the speech bears out an order that an LLM proposed, by its words and by the local model's reading."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace

from clinscribe.language.amounts import find_amounts
from clinscribe.language.grounding import Stretch
from clinscribe.language.talk import Extent, Talk
from clinscribe.orders.labels import ORDER_TYPES, WITHDRAWALS
from clinscribe.orders.local.engine import Hearing
from clinscribe.orders.local.guards import is_told_not_to_stop
from clinscribe.orders.local.items import ORDERED_FROM, Item, find_items
from clinscribe.orders.local.last_word import replaced_parts
from clinscribe.orders.local.leftovers import why_not_ordered
from clinscribe.orders.local.mentions import Mention
from clinscribe.orders.local.parts import Part, find_parts, meaning, whole
from clinscribe.orders.local.withdrawals import find_withdrawals
from clinscribe.orders.local.writing import write_order
from clinscribe.orders.result import Order
from clinscribe.transcript import SetAside

# The local model's chances.
_UNCONFIRMED, _LIKELY, _SURE = 0.05, 0.7, 0.9
_NEVER_ORDERS = (*WITHDRAWALS, "allergy", "other_person", "past")
_OF_ONE_DRUG = ("dose", "strength", "route", "freq", "dur")
_NUMBER_REACH, _CORRECTION_REACH = 3, 12  # words
_NEAREST_NAMESAKES = 4  # on each side


@dataclass(frozen=True, eq=False)
class Proposal:
    """`unsaid` counts its details and quotes that were never said. `excerpt` is its part of a long visit."""

    name: Mention
    parts: list[Part]
    reason: Stretch | None
    quotes: list[Stretch]
    unsaid: int
    excerpt: int


class Opinion:
    """The local model misses orders that an LLM finds, so it overrules only where it is sure."""

    def __init__(self, talk: Talk, proposals: Sequence[Proposal], hearing: Hearing) -> None:
        self._talk, self._hearing = talk, hearing
        self._heard_at = {at: each for each in hearing.mentions for at in range(each.start, each.end)}
        self._drugs = [each for each in hearing.mentions if each.kind == "medication"]
        self._heard: defaultdict[tuple[str, ...], list[Mention]] = defaultdict(list)
        for mention in hearing.mentions:
            self._heard[mention.name].append(mention)
        withdrawn = find_withdrawals(talk, hearing, find_items(talk, hearing.mentions, hearing.readings))
        self._withdrawn = {each: withdrawal.why for item, withdrawal in withdrawn.items() for each in item.orders}
        self._names = [proposal.name for proposal in proposals]
        self._not_ordered: defaultdict[tuple[str, ...], list[Proposal]] = defaultdict(list)
        for proposal in proposals:
            self._not_ordered[proposal.name.name] += [proposal] * (not proposal.name.ordered)

    def _own(self, name: Mention) -> list[Mention]:
        """The local model's mentions of these very words."""
        return [*dict.fromkeys(self._heard_at[at] for at in range(name.start, name.end) if at in self._heard_at)]

    def _namesakes(self, name: Mention) -> list[Mention]:
        return [each for own in self._own(name) for each in _around(self._heard[own.name], own, _NEAREST_NAMESAKES)]

    def why_not(self, proposal: Proposal) -> str | None:
        name = proposal.name
        if name.ordered < ORDERED_FROM or name.kind not in ORDER_TYPES:
            return why_not_ordered(name)
        for later in self._not_ordered[name.name]:
            if (
                later.name.start > name.start
                and later.name.chance(*WITHDRAWALS)
                and self._is_at_its_site(later, proposal)
            ):
                return later.name.likeliest(*WITHDRAWALS)
        own, is_stop = self._own(name), bool(name.chance("stop"))
        opposite = ("new", "change", "renew") if is_stop else ("stop",)
        agreeing = [each for each in self._namesakes(name) if each.ordered - each.chance(*opposite) >= ORDERED_FROM]
        if is_stop and is_told_not_to_stop(self._talk, name):
            return "unsupported"
        if any(each.start >= name.start and each not in self._withdrawn for each in agreeing):
            return None
        if withdrawn := [self._withdrawn[each] for each in own if each in self._withdrawn]:
            return withdrawn[0]
        if any(each.chance(*opposite) >= _LIKELY for each in own):
            return "unsupported"
        refused = (each for each in own if each.chance(*_NEVER_ORDERS) >= _SURE and not agreeing)
        return next((each.likeliest(*_NEVER_ORDERS) for each in refused), None)

    def _is_at_its_site(self, later: Proposal, proposal: Proposal) -> bool:
        its, own = (
            {stem for part in each.parts if part.role == "site" for stem in meaning(self._talk, part)}
            for each in (later, proposal)
        )
        return its <= own

    def write(self, proposal: Proposal) -> tuple[Order, list[SetAside]]:
        talk, name, namesakes = self._talk, proposal.name, self._namesakes(proposal.name)
        heard = [self._hearing.readings[each] for each in namesakes if each in self._hearing.readings]
        seen = find_parts(talk, heard) if heard else []
        parts = [self._whole(part, proposal, seen) for part in proposal.parts]
        faults = {part: why for part in parts if (why := self._fault(part, name, seen))}
        kept = [part for part in parts if part not in faults]
        reason = range(*proposal.reason) if proposal.reason and not self._is_denied(proposal.reason) else None
        others = [*(each.name for each in self._not_ordered[name.name]), *namesakes]
        order, aside = write_order(talk, Item([name], others), reason, kept, proposal.quotes)
        is_unseen = any(part.role == "dose" and not any(_overlap(part, each) for each in seen) for part in kept)
        flags = {
            "check_dosing": name.kind == "medication" and (proposal.unsaid or faults or is_unseen),
            "unconfirmed": all(each.ordered < _UNCONFIRMED for each in namesakes),
        }
        raised = (*order.flags, *(flag for flag, is_raised in flags.items() if is_raised))
        aside += (SetAside(why, talk.quotes([part])) for part, why in faults.items())
        return replace(order, flags=tuple(dict.fromkeys(raised))), aside

    def _is_denied(self, reason: Stretch) -> bool:
        before = self._talk.said[max(reason.start - 3, 0) : reason.start]
        return [word for word in before if word not in ("have", "any", "a", "an")][-1:] in (["no"], ["don't"], ["not"])

    def _whole(self, part: Part, proposal: Proposal, seen: Sequence[Part]) -> Part:
        """ "2 puffs" is not all of "1 to 2 puffs", nor "a day" of "three times a day"."""
        others: list[Extent] = [proposal.name, *(each for each in proposal.parts if each != part)]
        taken = {at for each in others for at in range(each.start, each.end)}
        for each in seen:
            if (
                each.role == part.role in ("dose", "freq")
                and _overlap(each, part)
                and taken.isdisjoint(range(*each[1:3]))
            ):
                part = part._replace(start=min(part.start, each.start), end=max(part.end, each.end))
        near = range(max(part.start - _NUMBER_REACH, 0), min(part.end + _NUMBER_REACH, len(self._talk.words)))
        return whole(self._talk, part, set(near) - taken)

    def _fault(self, part: Part, name: Mention, seen: Sequence[Part]) -> str | None:
        """The speaker may have corrected it, or said it of something else."""
        talk = self._talk
        rivals = [each for each in seen if each.role == part.role and not _overlap(each, part)]
        is_old = any(each.role == "old" and each.chance >= _SURE and _overlap(each, part) for each in seen)
        pairs = (sorted([part, each], key=lambda one: one.start) for each in (*rivals, *self._later_doses(part)))
        if is_old or any(part in replaced_parts(talk, pair) for pair in pairs):
            return "corrected"
        is_seen = any(_overlap(each, part) or meaning(talk, each) == meaning(talk, part) for each in seen)
        if name.kind != "medication" or part.role not in _OF_ONE_DRUG or is_seen:
            return None
        nearest = min(_around(self._drugs, part, 1), key=lambda each: _distance(talk, each, part), default=name)
        is_anothers = nearest not in self._namesakes(name) and _distance(talk, nearest, part) < _distance(
            talk, name, part
        )
        return "unsupported" if is_anothers or any(each.chance >= _LIKELY for each in rivals) else None

    def _later_doses(self, part: Part) -> list[Part]:
        """Those that follow before anything else is named."""
        reach = range(part.end, min(part.end + _CORRECTION_REACH, len(self._talk.words)))
        end = next((at for at in reach if at in self._heard_at), reach.stop) if part.role == "dose" else part.end
        amounts = find_amounts(self._talk.words, part.end, end)
        return [Part("dose", a.start, a.end) for a in amounts if not (a.unit and a.unit.of.dimension == "time")]

    def passed_over(self) -> list[SetAside]:
        """What the local model heard and the LLM did not list."""
        listed = {own.name for name in self._names for own in self._own(name)}
        unlisted: defaultdict[tuple[str, tuple[str, ...]], list[Mention]] = defaultdict(list)
        for mention in self._hearing.mentions:
            if mention.name not in listed:
                unlisted[self._withdrawn.get(mention) or why_not_ordered(mention), mention.name].append(mention)
        return [SetAside(why, self._talk.quotes(mentions)) for (why, _), mentions in unlisted.items()]


def _around(mentions: Sequence[Mention], words: Extent, count: int) -> Sequence[Mention]:
    at = bisect_left(mentions, words.start, key=lambda mention: mention.start)
    return mentions[max(at - count, 0) : at + count]


def _distance(talk: Talk, name: Mention, part: Part) -> float:
    """A detail mostly follows its drug, except as in "10 mg of"."""
    if name.start < part.start:
        return part.start - name.end
    return 0 if talk.said[part.end : name.start] == ["of"] else 3 * (name.start - part.end) + 2


def _overlap(first: Extent, second: Extent) -> bool:
    return first.start < second.end and second.start < first.end
