"""The extractors, each made when it is first needed. A ward's learns from its signed charts."""

from collections.abc import Callable, Mapping
from concurrent.futures import Future, ThreadPoolExecutor, wait
from dataclasses import dataclass, field
from threading import RLock
from typing import TYPE_CHECKING, Any

from clinscribe.entities.extractor import EntityExtractor
from clinscribe.errors import InputError
from clinscribe.flowsheet.extractor import FlowsheetExtractor
from clinscribe.flowsheet.gold import LabelledChart
from clinscribe.orders.extractor import OrderExtractor
from clinscribe.record.extractor import RecordExtractor
from clinscribe.record.template import Template
from clinscribe.runtime.extractor import Extractor
from clinscribe.service.corpus import example
from clinscribe.service.flowsheets import Flowsheets
from clinscribe.service.guard import log_failure
from clinscribe.service.review import Task
from clinscribe.service.store import Store

if TYPE_CHECKING:
    from clinscribe.runtime.chat.llm import LLM

MOST_EXAMPLES = 200
# A draft waits this long for the chart that was signed just before it to be learned.
_SECONDS_TO_WAIT = 3


@dataclass
class Ward:
    name: str
    flowsheet_id: int
    local: FlowsheetExtractor
    examples: dict[str, LabelledChart] = field(default_factory=dict)
    learning: Future[None] | None = None


class Engines:
    def __init__(
        self, store: Store, flowsheets: Flowsheets, templates: Mapping[str, Template], llm: LLM | None
    ) -> None:
        self._store, self._flowsheets, self.templates, self._llm = store, flowsheets, templates, llm
        self._made: dict[object, Any] = {}
        self._wards: dict[str, Ward] = {}
        self._lock, self._learner = RLock(), ThreadPoolExecutor(1)

    def ward(self, name: str | None) -> Ward:
        name, id = self._flowsheets.choose(name)
        with self._lock:
            if name not in self._wards or self._wards[name].flowsheet_id != id:
                self._wards[name] = Ward(name, id, FlowsheetExtractor(self._flowsheets.of(id)))
                self.learn(name)
            ward = self._wards[name]
        wait([ward.learning] if ward.learning else [], _SECONDS_TO_WAIT)
        return ward

    def extractor(self, task: Task, ward: Ward | None, template: str | None, language: str | None) -> Extractor[Any]:
        llm = self._llm
        if ward and not llm:
            return ward.local
        if ward:
            return self._once(ward.flowsheet_id, lambda: FlowsheetExtractor(ward.local.flowsheet, llm=llm))
        if task == "orders":
            return self._once(task, lambda: OrderExtractor(llm=llm))
        if task == "entities":
            return self._once((task, language), lambda: EntityExtractor(language, llm=llm))
        name = template or next(iter(self.templates))
        if name not in self.templates:
            raise InputError(f"Give `template` as one of: {', '.join(self.templates)}.")
        return self._once((task, name), lambda: RecordExtractor(self.templates[name], llm=llm))

    def local_orders(self) -> OrderExtractor:
        return self._once("local orders" if self._llm else "orders", OrderExtractor)

    def learn(self, name: str) -> None:
        """In the background. A lesson that has not begun yet will see this chart too."""
        with self._lock:
            ward = self._wards.get(name)
            if ward and (not ward.learning or ward.learning.running() or ward.learning.done()):
                ward.learning = self._learner.submit(self._teach, ward)

    def close(self) -> None:
        self._learner.shutdown(cancel_futures=True)

    def _teach(self, ward: Ward) -> None:
        try:
            examples = {
                id: chart
                for id in self._store.signed("flowsheet", ward.name, MOST_EXAMPLES)
                if (chart := ward.examples.get(id) or example(self._store.get(id).review, ward.local.flowsheet))
            }
            ward.local, ward.examples = ward.local.taught([*examples.values()]), examples
        except Exception as error:  # no request waits for the result, so nothing else would report it
            log_failure(error)

    def _once[T](self, key: object, make: Callable[[], T]) -> T:
        with self._lock:
            if key not in self._made:
                self._made[key] = make()
            return self._made[key]
