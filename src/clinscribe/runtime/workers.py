"""Extraction in a process for each core. This file must not import NumPy, whose threads are set at its import."""

import os
import pickle
import signal
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from functools import cache
from multiprocessing import get_context, parent_process
from threading import Thread
from typing import Any

from clinscribe.errors import ModelError
from clinscribe.runtime.concurrency import as_ready

_maker = b""


def in_processes(make: Callable[[], Any], placed: Iterable[tuple[int, Any]], jobs: int) -> Iterator[Any]:
    """Each process makes its own extractor. Drafts come in order, and only a few are ever waiting."""
    pool = ProcessPoolExecutor(jobs, get_context("spawn"), _start, (pickle.dumps(make),))
    try:
        yield from as_ready((pool.submit(_attempt, each) for each in placed), 8 * jobs)
    except BrokenProcessPool:
        raise ModelError("A worker process ended, perhaps for want of memory. Run again with fewer jobs.") from None
    finally:
        pool.terminate_workers()


def _start(maker: bytes) -> None:
    global _maker
    _maker = maker
    os.environ.update(CLINSCRIBE_THREADS="1", OPENBLAS_NUM_THREADS="1")
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    Thread(target=_end_with_parent, daemon=True).start()


def _end_with_parent() -> None:
    if parent := parent_process():
        parent.join()
        os._exit(1)


@cache
def _extractor() -> Any:
    return pickle.loads(_maker)()


def _attempt(placed: tuple[int, Any]) -> Any:
    return _extractor().attempt(placed[1], str(placed[0]))
