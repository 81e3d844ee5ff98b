"""Keeps slow work to what the cores can do, and refuses more than can wait."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

from anyio import CapacityLimiter, to_thread

from clinscribe.service.refusals import Overloaded


class Gate:
    """Used only from the event loop."""

    def __init__(self, at_once: int, waiting: int) -> None:
        self._threads, self._room = CapacityLimiter(at_once), at_once + waiting

    @contextmanager
    def admitted(self) -> Iterator[None]:
        if not self._room:
            raise Overloaded("The service is busy. Try again shortly.")
        self._room -= 1
        try:
            yield
        finally:
            self._room += 1

    async def run[T](self, work: Callable[[], T]) -> T:
        with self.admitted():
            return await to_thread.run_sync(work, limiter=self._threads)
