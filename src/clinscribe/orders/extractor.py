"""The front door of the order task."""

from pathlib import Path

from clinscribe.errors import InputError
from clinscribe.language.english import foreign_passages
from clinscribe.language.talk import Talk
from clinscribe.orders.guards import guard
from clinscribe.orders.items import find_items
from clinscribe.orders.leftovers import leftovers
from clinscribe.orders.local import read
from clinscribe.orders.reasons import choose_reasons
from clinscribe.orders.repeats import distinct
from clinscribe.orders.result import OrderSheet
from clinscribe.orders.withdrawals import find_withdrawals
from clinscribe.orders.writing import write_order
from clinscribe.runtime.extractor import Extractor
from clinscribe.runtime.model import Model
from clinscribe.transcript import SetAside, Transcript


class OrderExtractor(Extractor[OrderSheet]):
    """Finds the orders in consultations. Making one loads the model, so keep it."""

    _draft = OrderSheet

    def __init__(self, *, examples: str | Path | None = None, model: str | Path | None = None) -> None:
        if examples is not None:
            raise InputError(
                "The local order engine takes no examples. To adapt it, train on them: "
                "clinscribe train orders corpus/orders EXAMPLES -o DIR, and then pass --model DIR."
            )
        self._model = Model("orders", model)
        self.engine = self._model.engine

    def _extract(self, transcript: Transcript) -> OrderSheet:
        talk = Talk.of(transcript)
        hearing = read(talk, self._model)
        foreign = foreign_passages(talk, hearing.mentions, self._model.piecer.is_whole)
        unread = {at for passage in foreign for at in passage}
        hearing.mentions = [mention for mention in hearing.mentions if mention.start not in unread]
        guard(talk, hearing.mentions)
        items = find_items(talk, hearing.mentions, hearing.readings)
        withdrawn = find_withdrawals(talk, hearing, items)
        reasons = choose_reasons(talk, [item for item in items if item not in withdrawn], hearing.readings)
        written = [write_order(talk, item, reason, hearing.readings) for item, reason in reasons.items()]
        orders, repeated = distinct([order for order, _ in written])
        set_aside = [
            *leftovers(talk, hearing, items, withdrawn),
            *(part for _, parts in written for part in parts),
            *(SetAside("repeated", order.evidence) for order in repeated),
            *(SetAside("other_language", talk.evidence(passage.start, passage.stop)) for passage in foreign),
        ]
        set_aside.sort(key=lambda item: (item.evidence[0].turn, item.evidence[0].start))
        return OrderSheet(transcript.id, self.engine, tuple(orders), set_aside=tuple(set_aside))
