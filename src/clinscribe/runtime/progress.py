"""Progress bars, which only a terminal gets."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache
from typing import Any


@contextmanager
def progress(title: str, total: Callable[[], float], is_wanted: bool) -> Iterator[Callable[[float], None]]:
    """Gives a function that takes how much is done."""
    if not (is_wanted and sys.stderr.isatty()):
        yield lambda _: None
        return
    from rich.markup import escape
    from rich.progress import Progress

    with Progress(console=_console(), transient=True, redirect_stdout=False) as bar:
        task = bar.add_task(escape(title), total=total())
        yield lambda done: bar.update(task, completed=done)


@cache
def _console() -> Any:
    """One for all, so that a recording's bar can stand below its batch's."""
    from rich.console import Console

    return Console(stderr=True)
