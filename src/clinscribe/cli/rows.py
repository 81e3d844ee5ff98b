"""clinscribe rows, and how every command reads its flowsheet."""

from argparse import Namespace

from clinscribe.cli.output import destination, say
from clinscribe.errors import InputError
from clinscribe.flowsheet.sheet import Flowsheet


def run(options: Namespace) -> int:
    from clinscribe.export.table import Tables
    from clinscribe.flowsheet.twins import twins

    flowsheet = flowsheet_of(options) or Flowsheet.bundled()
    with destination() as file:
        if options.format == "json":
            file.write(flowsheet.to_json())
        else:
            Tables(file).flowsheet(flowsheet)
    for rows in twins(flowsheet):
        named = ", ".join(f"{row.name} ({row.id})" for row in rows)
        say(f"Twin rows: {named}. Speech cannot tell them apart. Remove one, or give each a group or a fuller name.")
    return 0


def flowsheet_of(options: Namespace) -> Flowsheet | None:
    if not options.flowsheet:
        if options.columns:
            raise InputError("--columns maps a flowsheet's headings. Give the flowsheet too.")
        return None
    flowsheet = Flowsheet.read(options.flowsheet, options.columns)
    for note in flowsheet.notes:
        say(f"{options.flowsheet}: {note}")
    return flowsheet
