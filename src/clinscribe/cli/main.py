"""The commands and their options. Each command's code is imported only when it runs."""

import argparse
import os
import sys
from collections.abc import Sequence
from importlib import import_module
from pathlib import Path

from clinscribe import __version__
from clinscribe.cli.output import say
from clinscribe.errors import ClinscribeError

_TASKS = ("flowsheet", "orders", "record", "entities")
_NO_EXAMPLES = "not taken by the local engine: adapt it with `clinscribe train`"
_TYPES = "entities: a YAML file that renames or drops the types of a corpus"


def main(arguments: Sequence[str] | None = None) -> int:
    options = _parser().parse_args(arguments)
    try:
        return int(import_module(f"clinscribe.cli.{options.command}").run(options))
    except ClinscribeError as error:
        say(str(error))
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    except OSError as error:
        say(f"{error.filename or 'The output'} cannot be written: {error.strerror}. Check the path and the disk.")
    except KeyboardInterrupt:
        return 130
    return 1


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="clinscribe", description="Clinical speech to chart-ready drafts, with evidence for every value."
    )
    parser.add_argument("--version", action="version", version=f"clinscribe {__version__}")
    commands = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")

    def command(name: str, purpose: str) -> argparse.ArgumentParser:
        return commands.add_parser(name, help=purpose, description=purpose)

    flowsheet = command("flowsheet", "Chart a nurse's dictation on a flowsheet.")
    add = flowsheet.add_argument
    add("--flowsheet", type=Path, metavar="FILE", help="your rows, as JSON (default: the bundled general ward)")
    _add_extraction_options(flowsheet, "labelled charts to learn your hospital's habits from")

    orders = command("orders", "Find the medication, lab, imaging and follow-up orders in a consultation.")
    _add_extraction_options(orders, _NO_EXAMPLES, "mediqa")

    record = command("record", "Write a consultation up as a medical record.")
    record.add_argument("--template", metavar="NAME|FILE", help="consultation (the default), soap, or your own fields")
    _add_extraction_options(record, _NO_EXAMPLES, "markdown")

    entities = command("entities", "Find problems, drugs, tests and other entities in English or Vietnamese speech.")
    entities.add_argument("--language", type=str.lower, choices=("en", "vi"), help="default: detected, turn by turn")
    _add_extraction_options(entities, _NO_EXAMPLES, "conll", "html")

    add = command("score", "Compare predictions with gold labels.").add_argument
    add("task", choices=_TASKS)
    add("gold", type=Path, metavar="GOLD", help="labels as JSON Lines, or for entities as CoNLL")
    add("predicted", type=Path, metavar="PREDICTED", help="the output of --format jsonl, mediqa or conll")
    add("--loose-text", action="store_true", help="flowsheet: compare text without case or punctuation")
    add("--types", type=Path, metavar="FILE", help=_TYPES)
    add("--format", choices=("table", "json"), default="table")

    add = command("train", "Train a model. Needs the train extra.").add_argument
    add("task", choices=_TASKS)
    add(
        "corpus",
        nargs="+",
        type=Path,
        metavar="CORPUS",
        help="corpus files and folders, or labelled JSON Lines or CoNLL",
    )
    add("-o", "--output", type=Path, required=True, metavar="DIR", help="a new or empty folder for the model")
    add("--flowsheet", type=Path, metavar="FILE", help="flowsheet: the rows that the JSON Lines charts were made on")
    add("--types", type=Path, metavar="FILE", help=_TYPES)
    add("--base", metavar="NAME|DIR", help="the pretrained encoder (default: as for the bundled model)")
    add("--layers", type=_positive, metavar="N", help="entities: how many of the encoder's layers to use (default: 4)")
    add("--steps", type=_positive, metavar="N", help="training steps (default: as for the bundled model)")
    add("--seed", type=int, default=0)
    return parser


def _add_extraction_options(parser: argparse.ArgumentParser, examples: str, *formats: str) -> None:
    add = parser.add_argument
    add(
        "inputs", nargs="+", metavar="INPUT", help="a text, JSON Lines or CoNLL file, a folder, or - for standard input"
    )
    add("--examples", type=Path, metavar="FILE", help=examples)
    add("--model", type=Path, metavar="DIR", help="a model made by `clinscribe train` (default: the bundled one)")
    add("--format", choices=("table", "jsonl", *formats), help="default: as the name of -o suggests, or table")
    add("-o", "--output", type=Path, metavar="FILE", help="write here instead of standard output")
    add("--force", action="store_true", help="let -o replace an existing file")
    add("--patient", metavar="Patient/ID", help="whose chart this is (one transcript only)")
    add("--encounter", metavar="ID", help="which stay or visit (one transcript only)")
    add("--at", metavar="TIME", help="when it was spoken, as 2027-01-31T14:30 (one transcript only)")


def _positive(text: str) -> int:
    if not text.isdecimal() or int(text) < 1:
        raise argparse.ArgumentTypeError("give a whole number above 0")
    return int(text)
