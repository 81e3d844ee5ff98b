"""The front door of the order task."""

from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from clinscribe.language.english import foreign_passages
from clinscribe.language.talk import Talk
from clinscribe.orders.gold import read_visits
from clinscribe.orders.local.engine import read
from clinscribe.orders.local.guards import guard
from clinscribe.orders.local.items import find_items
from clinscribe.orders.local.leftovers import leftovers
from clinscribe.orders.local.parts import find_parts
from clinscribe.orders.local.reasons import choose_reasons
from clinscribe.orders.local.repeats import distinct
from clinscribe.orders.local.withdrawals import find_withdrawals
from clinscribe.orders.local.writing import write_order
from clinscribe.orders.result import Order, OrderSheet
from clinscribe.runtime.extractor import Extractor, refuse_examples
from clinscribe.runtime.model import Model
from clinscribe.transcript import SetAside, Transcript, in_spoken_order

if TYPE_CHECKING:
    from clinscribe.runtime.chat.examples import Shots
    from clinscribe.runtime.chat.llm import LLM


class OrderExtractor(Extractor[OrderSheet]):
    """Finds the orders in consultations. Making one loads the model, so keep it.

    With an `llm`, that model proposes the orders, and the local one checks them.
    """

    _draft = OrderSheet

    def __init__(
        self,
        *,
        examples: str | Path | None = None,
        model: str | Path | None = None,
        llm: LLM | None = None,
        shots: Shots | None = None,
    ) -> None:
        if not llm:
            refuse_examples(examples, "orders", "corpus/orders ")
        self._model, self.llm = Model("orders", model), llm
        self._remake = partial(OrderExtractor, model=model)
        self.engine = (llm or self._model).engine
        if llm:
            from clinscribe.orders.llm.engine import LLMEngine  # its libraries would slow the local engine's start

            visits = read_visits(examples, with_transcripts=True) if examples else []
            self._llm_engine = LLMEngine(llm, self._model, visits, shots)

    def _extract(self, transcript: Transcript) -> OrderSheet:
        talk = Talk.of(transcript)
        orders, set_aside = self._llm_engine.orders(transcript, talk) if self.llm else self._locally(talk)
        return OrderSheet(transcript.id, self.engine, tuple(orders), set_aside=in_spoken_order(set_aside))

    def _locally(self, talk: Talk) -> tuple[list[Order], list[SetAside]]:
        hearing = read(talk, self._model)
        foreign = foreign_passages(talk, hearing.mentions, self._model.piecer.is_whole)
        unread = {at for passage in foreign for at in passage}
        hearing.mentions = [mention for mention in hearing.mentions if mention.start not in unread]
        guard(talk, hearing.mentions)
        items = find_items(talk, hearing.mentions, hearing.readings)
        withdrawn = find_withdrawals(talk, hearing, items)
        reasons = choose_reasons(talk, [item for item in items if item not in withdrawn], hearing.readings)
        written = [
            write_order(talk, item, reason, find_parts(talk, [hearing.readings[each] for each in item.standing]))
            for item, reason in reasons.items()
        ]
        orders, repeated = distinct([order for order, _ in written])
        return orders, [
            *leftovers(talk, hearing, items, withdrawn),
            *(part for _, parts in written for part in parts),
            *(SetAside("repeated", order.evidence) for order in repeated),
            *(SetAside("other_language", talk.evidence(passage.start, passage.stop)) for passage in foreign),
        ]
