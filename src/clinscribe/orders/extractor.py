"""The front door of the order task."""

from pathlib import Path

from clinscribe.errors import InputError
from clinscribe.orders.english import foreign_passages
from clinscribe.orders.items import find_items
from clinscribe.orders.local import read
from clinscribe.orders.result import OrderSheet
from clinscribe.orders.talk import Talk
from clinscribe.orders.writing import Writer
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
        mentions, readings = read(talk, self._model)
        foreign = foreign_passages(talk, mentions, self._model.piecer.is_whole)
        unread = {at for passage in foreign for at in passage}
        mentions = [mention for mention in mentions if mention.start not in unread]
        orders, set_aside = Writer(talk, readings).write(find_items(talk, mentions, readings), mentions)
        set_aside += (SetAside("other_language", talk.evidence(each.start, each.stop)) for each in foreign)
        return OrderSheet(transcript.id, self.engine, tuple(orders), set_aside=tuple(set_aside))
