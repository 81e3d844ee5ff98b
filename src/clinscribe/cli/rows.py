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
    pairs = [pair.partition("=") for pair in (options.columns or "").split(",") if pair.strip()]
    if not all(heading.strip() for _, _, heading in pairs) or (pairs and not options.flowsheet):
        raise InputError(
            "--columns maps a flowsheet's headings. Give a flowsheet, and write it like id=Code,name=Title."
        )
    if not options.flowsheet:
        return None
    flowsheet = Flowsheet.read(options.flowsheet, {name.strip().lower(): heading for name, _, heading in pairs})
    for note in flowsheet.notes:
        say(f"{options.flowsheet}: {note}")
    return flowsheet
