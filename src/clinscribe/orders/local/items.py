"""Joins the mentions of one thing, and lets the last word on it decide."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from clinscribe.language.talk import Talk
from clinscribe.language.vocabulary import cues
from clinscribe.orders.labels import ACTIONS, ROLE, ROLES
from clinscribe.orders.local.engine import Reading
from clinscribe.orders.local.mentions import Mention

ORDERED_FROM = 0.5


@dataclass(frozen=True, eq=False)
class Item:
    """Something that was ordered. `orders` are the mentions that order it, in the order spoken."""

    orders: list[Mention]
    others: list[Mention]

    @property
    def standing(self) -> list[Mention]:
        """The orders since it was last stopped, or since it was last given if it ends up stopped."""
        stops = [order.likeliest(*ACTIONS) == "stop" for order in self.orders]
        first = max((at + 1 for at, stop in enumerate(stops) if stop != stops[-1]), default=0)
        return self.orders[first:]

    @property
    def action(self) -> str:
        return max(ACTIONS, key=lambda action: sum(order.chance(action) for order in self.standing))

    @property
    def confidence(self) -> float:
        return max(order.ordered for order in self.standing)


def _have_one_name(first: Mention, second: Mention) -> bool:
    """Or one is the other's initials, or takes it back by a part of its name."""
    for short, long in ((first, second), (second, first)):
        if short.chance("retracted", "declined") > 0.5 and set(short.name) <= set(long.name):
            return True
    initials = [("".join(word[0] for word in mention.name),) for mention in (first, second)]
    return first.name in (second.name, initials[1]) or second.name == initials[0]


def _site(talk: Talk, reading: Reading) -> set[str]:
    """The part of the body that is named right beside the mention."""
    mention, context = reading.context.mention, reading.context
    near = range(max(context.own - 2, 0), min(context.own + mention.end - mention.start + 4, len(context.index)))
    said = (talk.said[context.index[at]] for at in near if reading.output[at, ROLE].argmax() == ROLES.index("site"))
    return set(said) - cues("lead_ins")


def find_items(talk: Talk, mentions: Sequence[Mention], readings: Mapping[Mention, Reading]) -> list[Item]:
    by_start = {mention.start: mention for mention in mentions}
    namesakes: dict[tuple[str, ...], list[Mention]] = defaultdict(list)
    for mention in mentions:
        namesakes[mention.name].append(mention)

    def sameness(first: Mention, second: Mention) -> float:
        if first.kind != second.kind:
            return 0
        views = (readings[a].sameness(b) for a, b in ((first, second), (second, first)) if a in readings)
        seen = [view for view in views if view is not None]
        if not seen:
            return float(first.name == second.name and first.kind == "medication")
        # Two x-rays may share a name, but a drug or a test is seldom ordered twice over.
        chance = sum(seen) / len(seen)
        if first.kind == "imaging":
            sites = [_site(talk, readings[mention]) for mention in (first, second) if mention in readings]
            return chance**8 if len(sites) == 2 and all(sites) and sites[0].isdisjoint(sites[1]) else chance
        return chance**0.2 if first.kind in ("medication", "lab") and _have_one_name(first, second) else chance

    def in_sight(mention: Mention) -> Iterator[Mention]:
        yield from (by_start[word] for word in readings[mention].context.index.tolist() if word in by_start)
        yield from namesakes[mention.name] if mention.kind == "medication" else ()

    def is_order(mention: Mention) -> bool:
        return mention in readings and mention.ordered >= ORDERED_FROM

    items, taken = [], set()
    for surest in sorted(filter(is_order, mentions), key=lambda mention: -mention.ordered):
        if surest not in taken:
            joined = {other for other in in_sight(surest) if other not in taken and sameness(surest, other) > 0.5}
            members = sorted({surest, *joined}, key=lambda mention: mention.start)
            taken.update(members)
            items.append(Item([*filter(is_order, members)], [m for m in members if not is_order(m)]))
    return sorted(items, key=lambda item: item.orders[0].start)
