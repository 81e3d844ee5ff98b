"""The LLM engine: the model points to each order's words, and code writes the order from them."""

from collections.abc import Iterator, Sequence

from clinscribe.language.grounding import Ground, Stretch
from clinscribe.language.talk import Talk
from clinscribe.orders.gold import LabelledOrder, LabelledVisit
from clinscribe.orders.labels import ACTIONS, DESCRIBING, KINDS, STATUSES
from clinscribe.orders.llm.opinion import Proposal
from clinscribe.orders.llm.verifying import verify
from clinscribe.orders.local.details import KEYS
from clinscribe.orders.local.engine import Hearing, read
from clinscribe.orders.local.mentions import Mention, content_of
from clinscribe.orders.local.parts import Part, find_parts
from clinscribe.orders.result import Order
from clinscribe.runtime.chat.examples import Example, Examples, Shots
from clinscribe.runtime.chat.excerpts import Excerpt
from clinscribe.runtime.chat.llm import LLM
from clinscribe.runtime.chat.quoting import MOST_QUOTES, QUOTES, Entry, Questioner, Sight, cited, only_turns
from clinscribe.runtime.chat.replies import TEXT, TEXT_OR_NULL, list_of, named, one_of, shape
from clinscribe.runtime.model import Model
from clinscribe.transcript import UNGROUNDED, SetAside, Transcript

_LONGEST_SPEECH = 12_000  # tokens
_AROUND_A_QUOTE = 30  # words
_SHORT_VISIT = 12  # turns

_ROLES = {KEYS[role]: role for role in DESCRIBING}
_STATUSES = [status for status in STATUSES if status not in ("corrected", "taking", "talk")]
_ORDER = shape(
    quotes=QUOTES,
    status=one_of(_STATUSES),
    order_type=one_of(KINDS[1:]),
    name=TEXT,
    details=list_of(shape(kind=one_of(_ROLES), words=TEXT)),
    reason=TEXT_OR_NULL,
)


class LLMEngine:
    def __init__(self, llm: LLM, model: Model, visits: Sequence[LabelledVisit], shots: Shots | None) -> None:
        self._model = model
        shown = [example for visit in visits for example in self._example(visit)]
        examples = Examples(shown, shots, llm, is_wanted=bool(visits))
        self._questioner = Questioner(
            llm, "orders", "orders", _ORDER, examples, _LONGEST_SPEECH, kinds=", ".join(_ROLES)
        )

    def orders(self, transcript: Transcript, talk: Talk) -> tuple[list[Order], list[SetAside]]:
        ground = Ground(talk.words, Talk.split)
        proposals, aside = [], []
        for number, (excerpt, entries) in enumerate(self._questioner.entries(transcript)):
            sight = Sight(ground, excerpt)
            for entry in entries:
                found = _proposal(talk, sight, entry, number)
                if isinstance(found, SetAside):
                    aside.append(found)
                else:
                    proposals.append(found)
                    aside += [UNGROUNDED] * found.unsaid
        orders, refused = verify(talk, proposals, read(talk, self._model))
        return orders, aside + refused

    def _example(self, visit: LabelledVisit) -> Iterator[Example]:
        """Labels give a description as one text, so the local model parts it into a name and details."""
        if not visit.transcript:
            return
        turns = [turn.number for turn in visit.transcript.turns if turn.text.strip()]
        wanted = [turn for order in visit.orders for turn in order.provenance if turn in turns]
        is_short = len(turns) <= _SHORT_VISIT or not visit.orders
        shown = only_turns(visit.transcript, turns[:_SHORT_VISIT] if is_short else wanted or turns)
        talk = Talk.of(shown)
        ground, hearing = Ground(talk.words, Talk.split), read(talk, self._model)
        entries = [_entry(talk, ground, hearing, order) for order in visit.orders]
        if all(entries):  # one with an order missing would teach the model to miss them
            yield Example(visit.transcript, Excerpt.of(shown).text, {"orders": entries})


def _proposal(talk: Talk, sight: Sight, entry: Entry, excerpt: int) -> Proposal | SetAside:
    if not (quotes := sight.quotes(entry["quotes"])):
        return UNGROUNDED
    kind, status = named(entry["order_type"]).replace("_", ""), named(entry["status"])
    if kind not in KINDS[1:] or status not in STATUSES:
        return SetAside("invalid", talk.quotes(quotes))
    around = [quote.widened(_AROUND_A_QUOTE) for quote in quotes]

    def place(words: str, near: int, *scopes: list[Stretch]) -> Stretch | None:
        found = sight.ground.preferring(words, quotes, around, *scopes)
        return min(found, key=lambda each: abs(each.start - near), default=None)

    if not (name := place(entry["name"], quotes[0].start)):
        return SetAside("unsupported", talk.quotes(quotes))
    details = [
        (_ROLES.get(named(each["kind"]), "note"), place(each["words"], name.end))
        for each in entry["details"]
        if each["words"].strip()
    ]
    parts = sorted({Part(role, *found) for role, found in details if found}, key=lambda part: part.start)
    for part in parts:  # a name that holds its dose would say it twice
        if name.start < part.start < name.end:
            name = Stretch(name.start, part.start)
        elif part.start <= name.start < part.end < name.end:
            name = Stretch(part.end, name.end)
    parts = [part for part in parts if part.end <= name.start or name.end <= part.start]
    reason = place(entry["reason"] or "", name.start, [sight.whole])
    unsaid = sum(not found for _, found in details) + bool(entry["reason"] and not reason)
    unsaid += any(not sight.places(each["quote"], each["turn"]) for each in entry["quotes"][:MOST_QUOTES])
    return Proposal(Mention.certain(talk, name, kind, status), parts, reason, quotes, unsaid, excerpt)


def _entry(talk: Talk, ground: Ground, hearing: Hearing, order: LabelledOrder) -> Entry | None:
    described = content_of(word.text for word in Talk.split(order.description))
    name = max(
        (each for each in hearing.readings if each.stems & described),
        key=lambda each: (talk.words[each.start].turn in order.provenance, len(each.stems & described), each.ordered),
        default=None,
    )
    found = Stretch(name.start, name.end) if name else ground.find(order.description, ground.whole)
    if not found:
        return None
    parts = [part for part in find_parts(talk, [hearing.readings[name]]) if part.role in DESCRIBING] if name else []
    reason = ground.find(order.reason, ground.whole)
    turns = dict.fromkeys(
        talk.words[at].turn for at in (found.start, *(p.start for p in parts), (reason or found).start)
    )
    is_drug = name and order.order_type == "medication"
    return {
        "quotes": cited(talk, map(ground.turn, list(turns)[:MOST_QUOTES])),
        "status": name.likeliest(*ACTIONS) if name and is_drug else "new",
        "order_type": order.order_type,
        "name": talk.wording(*found),
        "details": [{"kind": KEYS[part.role], "words": talk.wording(part.start, part.end)} for part in parts],
        "reason": talk.wording(*reason) if reason else None,
    }
