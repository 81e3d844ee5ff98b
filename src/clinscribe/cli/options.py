"""The commands and their options."""

import argparse
from collections.abc import Mapping
from pathlib import Path

from clinscribe import __version__
from clinscribe.errors import InputError
from clinscribe.synthesis import STAGES

_TASKS = ("flowsheet", "orders", "record", "entities")
_LLM_EXAMPLES = "labelled visits to show an LLM; the local engine learns from them with `clinscribe train`"
_ROWS = "your rows: JSON, CSV, Excel or a FHIR Questionnaire (default: the bundled general ward)"
_COLUMNS = "for a table with unusual headings: id=Code,name=Title,value_type=Kind,options=Choices"
_ROW_SYSTEM = "for FHIR: the code system of your row ids"
_DATA = "where the service keeps its drafts (default: your user data folder)"
_SPEECH = "Whisper for recordings: tiny, base, small (the default) or a folder"
_HABITS = "labelled charts to learn your hospital's habits from"
_TYPES = "entities: a YAML file that renames or drops the types of a corpus"
_LABELS = "for an LLM: the types to find, as names with commas between, or a file of names and descriptions"


def parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="clinscribe", description="Clinical speech to chart-ready drafts, with evidence for every value."
    )
    parser.add_argument("--version", action="version", version=f"clinscribe {__version__}")
    commands = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")

    def command(name: str, purpose: str) -> argparse.ArgumentParser:
        return commands.add_parser(name, help=purpose, description=purpose)

    flowsheet = command("flowsheet", "Chart a nurse's dictation on a flowsheet.")
    _add_flowsheet_options(flowsheet, _ROWS)
    _add_extraction_options(flowsheet, _HABITS, "hl7")
    flowsheet.add_argument("--row-system", metavar="URI", help=_ROW_SYSTEM)

    orders = command("orders", "Find the medication, lab, imaging and follow-up orders in a consultation.")
    _add_extraction_options(orders, _LLM_EXAMPLES, "mediqa")

    record = command("record", "Write a consultation up as a medical record.")
    record.add_argument("--template", metavar="NAME|FILE", help="consultation (the default), soap, or your own fields")
    _add_extraction_options(record, _LLM_EXAMPLES, "markdown")

    entities = command("entities", "Find problems, drugs, tests and other entities in English or Vietnamese speech.")
    entities.add_argument("--language", type=str.lower, choices=("en", "vi"), help="default: detected, turn by turn")
    entities.add_argument("--labels", metavar="NAMES|FILE", help=_LABELS)
    _add_extraction_options(entities, _LLM_EXAMPLES, "conll")

    transcribe = command("transcribe", "Write out a recording, or show how any transcript file is read.")
    _add_input_options(transcribe, "text", "jsonl")
    transcribe.add_argument("--language", type=str.lower, choices=("en", "vi"), help="default: detected")
    _add_flowsheet_options(transcribe, "listen for this flowsheet's terms")
    transcribe.add_argument("--force", action="store_true", help="let -o replace an existing file")

    live = command("live", "Chart a dictation from standard input as it arrives, with a JSON line for each change.")
    _add_flowsheet_options(live, _ROWS)
    live.add_argument("--examples", type=Path, metavar="FILE", help=_HABITS)
    live.add_argument("--model", type=Path, metavar="DIR", help="a model made by `clinscribe train`")
    live.add_argument("--at", metavar="TIME", help="when it is spoken, as 2027-01-31T14:30")

    add = command("rows", "Show how a flowsheet is understood, and warn of twin rows.").add_argument
    add("flowsheet", nargs="?", type=Path, metavar="FILE", help=_ROWS)
    add("--columns", metavar="MAP", help=_COLUMNS)
    add("--format", choices=("table", "json"), default="table", help="json writes a flowsheet that you can edit")

    serve = command("serve", "Run the service and its review page. Needs the serve extra.")
    add = serve.add_argument
    add("--port", type=int, default=8000, metavar="N", help="default: 8000")
    add("--host", default="127.0.0.1", help="default: this machine only")
    add("--certificate", type=Path, metavar="FILE", help="serve HTTPS, with the certificate and key in this PEM file")
    add("--data", type=Path, metavar="DIR", help=_DATA)
    add("--user", metavar="NAME", help="who signs with the service's own token (default: your login name)")
    add("--flowsheet", type=Path, action="append", default=[], metavar="FILE", help="a ward's rows; may be repeated")
    add("--columns", metavar="MAP", help=_COLUMNS)
    add("--template", type=Path, action="append", default=[], metavar="FILE", help="a note's fields; may be repeated")
    add("--fhir-url", metavar="URL", help="where signed drafts are sent, with any token in CLINSCRIBE_FHIR_TOKEN")
    add("--row-system", metavar="URI", help=_ROW_SYSTEM)
    add("--speech-model", metavar="NAME|DIR", help=_SPEECH)
    add("--queue", type=_positive, default=64, metavar="N", help="transcripts that may wait (default: 64)")
    _add_llm_options(serve)

    add = command("users", "Give clinicians their own tokens for the service.").add_argument
    add("action", choices=("add", "remove", "list"))
    add("name", nargs="?", metavar="NAME", help="the name that they sign with")
    add("--practitioner", metavar="Practitioner/ID", help="their id in the EHR")
    add("--data", type=Path, metavar="DIR", help=_DATA)

    add = command("models", "List the models, or download those that are fetched on first use.").add_argument
    add("action", choices=("list", "pull"))
    add("--speech-model", choices=("tiny", "base", "small"), help="the Whisper model to pull (default: small)")

    score = command("score", "Compare predictions with gold labels.")
    _add_scoring_options(score)
    score.add_argument(
        "predicted", type=Path, metavar="PREDICTED", help="the output of --format jsonl, mediqa or conll"
    )

    measure = command("measure", "Run an engine on labelled transcripts, and print its scores, failures and tokens.")
    _add_scoring_options(measure)
    _add_flowsheet_options(measure, "flowsheet: the rows that the labels were made on")
    add = measure.add_argument
    add("--template", metavar="NAME|FILE", help="record: the fields (an LLM's default: those of the labels)")
    add("--language", type=str.lower, choices=("en", "vi"), help="entities: default, detected")
    add("--labels", metavar="NAMES|FILE", help="entities: the types for an LLM (default: those of the labels)")
    add("-o", "--output", type=Path, metavar="FILE", help="keep the predictions here, as JSON Lines")
    _add_engine_options(measure, "other labelled transcripts, as the task takes them")

    train = command("train", "Train a model. Needs the train extra.")
    add = train.add_argument
    add("task", choices=_TASKS)
    add(
        "corpus",
        nargs="+",
        type=Path,
        metavar="CORPUS",
        help="corpus files and folders, or labelled JSON Lines or CoNLL",
    )
    add("-o", "--output", type=Path, required=True, metavar="DIR", help="a new or empty folder for the model")
    _add_flowsheet_options(train, "flowsheet: the rows that the JSON Lines charts were made on")
    add("--types", type=Path, metavar="FILE", help=_TYPES)
    add("--base", metavar="NAME|DIR", help="the pretrained encoder (default: as for the bundled model)")
    add("--llm-base", metavar="NAME|DIR", help="record: tune this causal language model with LoRA instead")
    add("--template", metavar="NAME|FILE", help="with --llm-base: the fields (default: those of the records)")
    add("--prompts", type=Path, metavar="DIR", help="with --llm-base: your own record_code.txt")
    add("--layers", type=_positive, metavar="N", help="entities: how many of the encoder's layers to use (default: 4)")
    add("--steps", type=_positive, metavar="N", help="training steps (default: as for the bundled model)")
    add("--seed", type=int, default=0)

    synthesize = command("synthesize", "Have an LLM write labelled nursing dictations about invented patients.")
    add = synthesize.add_argument
    add("seeds", nargs="*", metavar="SEED", help="a few dictations, as files or folders, to draw rows and manner from")
    add("-o", "--output", type=Path, required=True, metavar="DIR", help="a file for each stage; a rerun resumes")
    _add_flowsheet_options(synthesize, "start from these rows, so that no seed is needed")
    add("--count", type=_positive, default=20, metavar="N", help="how many dictations (default: 20)")
    add("--until", choices=STAGES, default=STAGES[-1], help="stop after this stage, to correct its file")
    add("--seed", type=int, default=0, help="decides the rows and seed dictations that each prompt shows")
    _add_llm_options(synthesize)

    audit = command("audit", "Check a corpus of dictations: its size, its labels' agreement, and an LLM's marks.")
    add = audit.add_argument
    add("corpus", type=Path, metavar="CORPUS", help="dictations as JSON Lines, with or without labels")
    add("--against", type=Path, metavar="FILE", help="a second set of labels for the same dictations")
    add("--format", choices=("table", "json"), default="table")
    _add_llm_options(audit)

    command("prompts", "Copy the LLM's prompts, to read or edit.").add_argument("folder", type=Path, metavar="DIR")
    return parser


def refuse_other_tasks_options(options: argparse.Namespace, only_for: Mapping[str, str]) -> None:
    for name, task in only_for.items():
        if getattr(options, name) and options.task != task:
            used = f"{options.command} {options.task}"
            raise InputError(f"--{name.replace('_', '-')} has no use in `{used}`. Leave it out.")


def _add_scoring_options(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("task", choices=_TASKS)
    add("gold", type=Path, metavar="GOLD", help="labels as JSON Lines, or for entities as CoNLL")
    add("--loose-text", action="store_true", help="flowsheet: compare text without case or punctuation")
    add("--types", type=Path, metavar="FILE", help=_TYPES)
    add("--format", choices=("table", "json"), default="table")


def _add_flowsheet_options(parser: argparse.ArgumentParser, purpose: str) -> None:
    parser.add_argument("--flowsheet", type=Path, metavar="FILE", help=purpose)
    parser.add_argument("--columns", metavar="MAP", help=_COLUMNS)


def _add_extraction_options(parser: argparse.ArgumentParser, examples: str, *formats: str) -> None:
    _add_input_options(parser, "table", "jsonl", "csv", "html", "fhir", *formats)
    parser.set_defaults(row_system=None)
    parser.add_argument("--jobs", type=_positive, metavar="N", help="processes for a long batch (default: one a core)")
    _add_engine_options(parser, examples)


def _add_input_options(parser: argparse.ArgumentParser, *formats: str) -> None:
    add = parser.add_argument
    parser.set_defaults(formats=formats)
    add("inputs", nargs="+", metavar="INPUT", help="a transcript or recording, a folder, or - for standard input")
    add("--format", choices=formats, help=f"default: as the name of -o suggests, or {formats[0]}")
    add("-o", "--output", type=Path, metavar="FILE", help="write here instead of standard output")
    add("--patient", metavar="Patient/ID", help="whose chart this is (one transcript only)")
    add("--encounter", metavar="ID", help="which stay or visit (one transcript only)")
    add("--at", metavar="TIME", help="when it was spoken, as 2027-01-31T14:30 (one transcript only)")
    add("--speech-model", metavar="NAME|DIR", help=_SPEECH)


def _add_engine_options(parser: argparse.ArgumentParser, examples: str) -> None:
    add = parser.add_argument
    add("--force", action="store_true", help="let -o replace an existing file")
    add("--examples", type=Path, metavar="FILE", help=examples)
    add("--model", type=Path, metavar="DIR", help="a model made by `clinscribe train` (default: the bundled one)")
    add = _add_llm_options(parser).add_argument
    add("--shots", type=_positive, metavar="N", help="the most examples in a prompt (default: 3)")
    add("--shot-choice", choices=("nearest", "random"), help="which examples (default: nearest)")


def _add_llm_options(parser: argparse.ArgumentParser) -> argparse._ArgumentGroup:
    group = parser.add_argument_group("LLM", "Speech is sent only to --llm-url. A key is read from CLINSCRIBE_LLM_KEY.")
    add = group.add_argument
    add("--llm-url", metavar="URL", help="an OpenAI-compatible server, such as http://localhost:8080/v1")
    add("--llm-model", metavar="NAME", help="the model's name on that server")
    add("--llm-context", type=_positive, metavar="TOKENS", help="its context (default: found out as it is needed)")
    add("--llm-max-tokens", type=_positive, metavar="N", help="the longest reply (default: by the speech's length)")
    add("--llm-concurrency", type=_positive, metavar="N", help="requests at once (default: 4)")
    add("--llm-timeout", type=float, metavar="SECONDS", help="for one request (default: 180)")
    add("--llm-retries", type=int, metavar="N", help="after a time-out, 429 or server error (default: 2)")
    add("--prompts", type=Path, metavar="DIR", help="your own prompts, from `clinscribe prompts DIR`")
    return group


def _positive(text: str) -> int:
    if not text.isdecimal() or int(text) < 1:
        raise argparse.ArgumentTypeError("give a whole number above 0")
    return int(text)
