"""Prints F1 on a ward's later dictations, before and after its earlier ones are corrected and signed in the service."""

from collections import defaultdict
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

from flowsheet_accuracy import OWN_WARDS
from reporting import CASES, read_options, show
from serving import running

from clinscribe import Flowsheet
from clinscribe.flowsheet.gold import LabelledChart, entries_in, read_charts
from clinscribe.flowsheet.score import score
from clinscribe.flowsheet.train.corpus import Ward, charts_of


def corrections(chart, flowsheet):
    """The labels, as a nurse would enter them."""
    values = defaultdict(list)
    for row, value in chart.entries:
        values[row].append(value if flowsheet[row].value_type == "NUMERIC" else str(value))
    for id, own in values.items():
        row = flowsheet[id]
        fitting = [v for v in own if (v in row.options if row.options else row.value_type == "STRING" or v != str(v))]
        for value in [fitting] if row.value_type == "MULTI_SELECT" and fitting else fitting:
            yield {"fields": {"id": id, "value": value}, "decision": "accepted"}


def with_twins(flowsheet, charts):
    """A ward with a habit: every third row has a twin further down, and its nurses chart in that."""
    twins = {row.id: replace(row, id=f"{row.id} twin") for row in flowsheet.rows[::3]}

    def moved(entry):
        return entry._replace(row=twins[entry.row].id) if entry.row in twins else entry

    return Flowsheet([*flowsheet, *twins.values()]), [replace(c, entries=(*map(moved, c.entries),)) for c in charts]


def measure(client, name, flowsheet, charts):
    def post(path, **body):
        return client.post(path, json=body).raise_for_status().json()

    def asked(chart):
        return {"task": "flowsheet", "flowsheet": name, "transcript": chart.transcript.to_dict()["transcript"]}

    def f1():
        found = [LabelledChart(each.id, entries_in(post("/extract", **asked(each)), flowsheet)) for each in later]
        overall = score(later, found, loose_text=True).overall
        return f"{100 * overall.f1:.1f} ({overall.extra + overall.missed} errors)"

    client.put(f"/flowsheets/{name}", files={"file": ("rows.json", flowsheet.to_json().encode())}).raise_for_status()
    earlier, later = charts[: len(charts) // 2], charts[len(charts) // 2 :]
    before = f1()
    for chart in earlier:
        draft = post("/drafts", patient="1", **asked(chart))
        items = [{"key": item["key"], "decision": "rejected"} for item in draft["items"]]
        changes = {"version": 1, "items": [*items, *corrections(chart, flowsheet)]}
        client.patch(f"/drafts/{draft['id']}", json=changes).raise_for_status()
        post(f"/drafts/{draft['id']}/sign", version=2)
    show(name, len(earlier), len(later), before, f1())


def main():
    shared = read_options(__doc__).shared
    show("Ward", "Signed", "Later", "F1 before", "F1 after")
    with TemporaryDirectory() as folder, running(Path(folder, "data")) as service:
        flowsheet = Flowsheet.read(shared / "cases/ward/flowsheet.json")
        charts = read_charts(shared / "cases/ward/dictations.jsonl", flowsheet)
        measure(service.client, "Medical-surgical", flowsheet, charts)
        measure(service.client, "Medical-surgical with twins", *with_twins(flowsheet, charts))
        for ward in (Ward.read(CASES / f"{name}.txt") for name in OWN_WARDS):
            measure(service.client, ward.name, ward.flowsheet(), charts_of(ward))


if __name__ == "__main__":
    main()
