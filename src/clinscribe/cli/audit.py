"""clinscribe audit"""

import json
from argparse import Namespace
from dataclasses import asdict

from clinscribe.cli.llm import llm_of
from clinscribe.cli.output import destination, say
from clinscribe.flowsheet.gold import read_charts
from clinscribe.reading.formats import read_records
from clinscribe.reading.inputs import transcripts_in
from clinscribe.synthesis.audit import Agreement, Judgement, Size, agreement, judged, size_of


def run(options: Namespace) -> int:
    llm, transcripts = llm_of(options), transcripts_in(options.corpus)
    lines = (line for _, line in read_records(options.corpus) if isinstance(line, dict))
    is_labelled = options.against or any("observations" in line for line in lines)
    charts = read_charts(options.corpus) if is_labelled else []
    size = size_of(transcripts, charts)
    agreed = agreement(charts, read_charts(options.against)) if options.against else None
    judgement = judged(llm, transcripts) if llm else None
    with destination() as file:
        if options.format == "json":
            parts = {"size": size, "agreement": agreed, "judge": judgement}
            print(json.dumps({name: asdict(part) for name, part in parts.items() if part}, indent=2), file=file)
        else:
            print(*filter(None, (_size(size), agreed and _agreement(agreed), _marks(judgement))), sep="\n", file=file)
    for message in [*judgement.errors, str(llm.usage)] if llm and judgement else []:
        say(message)
    return int(bool(judgement and judgement.errors))


def _size(size: Size) -> str:
    spread = "" if size.standard_deviation is None else f", standard deviation {size.standard_deviation:.1f}"
    return (
        f"Dictations: {size.dictations:,}\n"
        f"Words in each: mean {size.mean_words:.1f}{spread}, median {size.median_words:g}, "
        f"from {size.shortest:,} to {size.longest:,}\n"
        f"Observations: {size.observations:,}, in {size.rows_used:,} rows"
    )


def _agreement(agreed: Agreement) -> str:
    kappa = "undefined" if agreed.kappa is None else f"{agreed.kappa:.3f}"
    return (
        f"Agreement: accuracy {agreed.accuracy:.1%}, Cohen's kappa {kappa}, "
        f"over {agreed.cells:,} cells in {agreed.dictations:,} dictations"
    )


def _marks(judgement: Judgement | None) -> str | None:
    if not (judgement and judgement.marks):
        return None
    return (
        f"As judged by the LLM, from 1 to 4: quality {judgement.quality:.2f}, realism {judgement.realism:.2f}, "
        f"over {len(judgement.marks):,} dictations"
    )
