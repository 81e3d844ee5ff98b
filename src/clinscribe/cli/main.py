"""Runs a command. Each command's code is imported only when it runs."""

import gc
import os
import sys
from collections.abc import Sequence
from importlib import import_module
from types import ModuleType

from clinscribe.cli.options import parser
from clinscribe.cli.output import say
from clinscribe.errors import ClinscribeError


def main(arguments: Sequence[str] | None = None) -> int:
    options = parser().parse_args(arguments)
    try:
        return int(_imported(options.command).run(options))
    except ClinscribeError as error:
        say(str(error))
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    except OSError as error:
        say(f"{error.filename or 'The output'} cannot be written: {error.strerror}. Check the path and the disk.")
    except KeyboardInterrupt:
        return 130
    return 1


def _imported(command: str) -> ModuleType:
    """Modules are never garbage, and searching them for it, then and at exit, only slows a short run."""
    if (name := f"clinscribe.cli.{command}") not in sys.modules:
        gc.disable()
        try:
            import_module(name)
            gc.freeze()
        finally:
            gc.enable()
    return sys.modules[name]
