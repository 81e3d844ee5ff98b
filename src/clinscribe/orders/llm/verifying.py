"""From an LLM's proposals to orders: one for each test, each once, and only those that hold."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import pairwise

from clinscribe.language.grounding import Stretch
from clinscribe.language.talk import Talk
from clinscribe.language.vocabulary import cues
from clinscribe.orders.labels import STATUSES
from clinscribe.orders.llm.opinion import Opinion, Proposal
from clinscribe.orders.local.engine import Hearing
from clinscribe.orders.local.guards import guard
from clinscribe.orders.local.mentions import Mention
from clinscribe.orders.local.repeats import distinct
from clinscribe.orders.result import Order
from clinscribe.transcript import SetAside


def verify(talk: Talk, proposals: Sequence[Proposal], hearing: Hearing) -> tuple[list[Order], list[SetAside]]:
    single = (each for proposal in proposals for each in _one_test_each(talk, proposal))
    # Excerpts overlap, so a mention may be proposed twice.
    fullest = sorted(single, key=lambda each: (-len(each.parts), each.excerpt))
    by_place: defaultdict[int, list[Proposal]] = defaultdict(list)
    for proposal in fullest:
        if all(other.excerpt == proposal.excerpt for other in by_place[proposal.name.start]):
            by_place[proposal.name.start].append(proposal)
    proposals = [proposal for start in sorted(by_place) for proposal in by_place[start]]
    guard(talk, [proposal.name for proposal in proposals])
    opinion = Opinion(talk, proposals, hearing)

    written, aside = [], []
    for proposal in proposals:
        if why := opinion.why_not(proposal):
            aside.append(SetAside(why, talk.quotes([proposal.name])))
        else:
            order, dropped = opinion.write(proposal)
            written.append(order)
            aside += dropped
    orders, repeated = distinct(written)
    aside += (SetAside("repeated", order.evidence) for order in repeated)
    return [*_with_conflicts(orders)], aside + opinion.passed_over()


def _one_test_each(talk: Talk, proposal: Proposal) -> Iterator[Proposal]:
    """ "A CBC, BMP and lipids" is three orders. "Culture and sensitivity" is one."""
    name, said = proposal.name, talk.said
    breaks = [
        at
        for at in range(name.start + 1, name.end - 1)
        if name.kind == "lab"
        and said[at] in cues("between_tests")
        and " ".join(said[at - 1 : at + 2]).replace("&", "and") not in cues("paired_tests")
        and said[at - 1] not in cues("test_qualifiers")
        and not (said[at - 1] in "abcde" and said[at + 1] in "bcde")  # as in "hepatitis B and C"
    ]
    for before, end in pairwise([name.start - 1, *breaks, name.end]):
        start = next((at for at in range(before + 1, end) if not breaks or _opens_a_name(said[at], at + 1 < end)), end)
        if start < end:
            yield replace(
                proposal, name=Mention.certain(talk, Stretch(start, end), name.kind, name.likeliest(*STATUSES))
            )


def _opens_a_name(word: str, has_more: bool) -> bool:
    return word[0].isalnum() and not (has_more and word in cues("before_a_name") | {"some", "also"})


def _with_conflicts(orders: Sequence[Order]) -> Iterator[Order]:
    drugs = Counter(str(order.details["drug"]).lower() for order in orders if "drug" in order.details)
    for order in orders:
        is_twice = drugs[str(order.details.get("drug")).lower()] > 1
        yield replace(order, confidence=None, flags=tuple(dict.fromkeys((*order.flags, *["conflicting"] * is_twice))))
