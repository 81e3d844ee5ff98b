"""clinscribe transcribe"""

import json
from argparse import Namespace

from clinscribe.cli.extraction import read_inputs, refuse_overwriting
from clinscribe.cli.output import destination, say
from clinscribe.cli.rows import flowsheet_of
from clinscribe.export.plain import printable
from clinscribe.transcript import Failure, Transcript


def run(options: Namespace) -> int:
    flowsheet = flowsheet_of(options)
    refuse_overwriting(options.output, *options.inputs, options.flowsheet)
    transcripts = read_inputs(options, flowsheet.terms() if flowsheet else ())
    form = options.format or ("jsonl" if options.output and options.output.suffix.lower() == ".jsonl" else "text")
    failed, written = False, 0
    with destination(options.output, options.force) as file:
        for transcript in transcripts:
            if isinstance(transcript, Transcript) and form != "jsonl" and written:
                # Read back, they would be taken for one patient's.
                transcript = Failure(transcript.id, f"{transcript.id} is left out. For several, use --format jsonl.")
            if isinstance(transcript, Failure):
                failed = True
                say(transcript.error)
            else:
                written += 1
                print(_written(transcript, form), file=file, flush=True)
    return int(failed)


def _written(transcript: Transcript, form: str) -> str:
    if form == "text":
        return "\n".join(printable(f"{t.speaker}: " * bool(t.speaker) + t.text) for t in transcript.turns)
    return json.dumps(transcript.to_dict())
