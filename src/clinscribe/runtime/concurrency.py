"""Doing several slow things at once."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future
from threading import Thread


def in_order[T, R](work: Callable[[T], R], items: Iterable[T], at_once: int) -> Iterator[R]:
    """Like `map`. The threads are daemons, unlike an executor's, so that Ctrl-C does not wait for a hung server."""
    if at_once == 1:
        yield from map(work, items)
        return
    yield from as_ready((_started(work, item) for item in items), at_once)


def as_ready[R](futures: Iterable[Future[R]], at_once: int) -> Iterator[R]:
    """Their results, in order. What is done is given before the next is asked for, which may be slow."""
    running: deque[Future[R]] = deque()
    for future in futures:
        running.append(future)
        while running and (len(running) == at_once or running[0].done()):
            yield running.popleft().result()
    while running:
        yield running.popleft().result()


def _started[T, R](work: Callable[[T], R], item: T) -> Future[R]:
    future: Future[R] = Future()
    Thread(target=_settle, args=(future, work, item), daemon=True).start()
    return future


def _settle[T, R](future: Future[R], work: Callable[[T], R], item: T) -> None:
    try:
        future.set_result(work(item))
    except BaseException as error:
        future.set_exception(error)
